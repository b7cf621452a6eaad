//! Which structs and records of a whole program may be laid out as values, and which of their fields left out.
//!
//! A copy of an object differs from the object only to code that changes one of them or looks at its address. So a type
//! with which the program does neither needs no objects.

use dino_arena::Name;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::structures::{Kind, Structures};
use super::{Leaf, Usage};
use crate::ir::{Alias, Scalar};

/// The default changes nothing.
#[derive(Default, Serialize, Deserialize)]
pub struct Plan {
    /// By the symbols of the types.
    choices: FxHashMap<Name, Choice>,
    /// Whether a sum's tag may share a word with a reference, which a debugger shows less well.
    pub packs_tags: bool,
}

/// For one struct or record.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    /// Present if it is a value, provided that it fits.
    pub room: Option<Room>,
    /// The positions of the fields that are left out, in order.
    pub unread: Vec<usize>,
}

/// How many scalars a value may have before a pointer to it is cheaper.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Room {
    plain: usize,
    /// Each reference that is copied may have to be saved for the collector, or take a barrier.
    with_references: usize,
}

impl Room {
    /// For a type that is made again and again, so that each value spares an allocation.
    const USUAL: Self = Self { plain: 8, with_references: 4 };
    /// For a type whose copies would swell other things.
    const TIGHT: Self = Self { plain: 4, with_references: 2 };
    /// For a type that is made a few times and then handed around, as settings are.
    const SHARED: Self = Self { plain: 2, with_references: 2 };

    pub fn fits(self, leaves: &[Leaf]) -> bool {
        let has_references = leaves.iter().any(|leaf| leaf.scalar == Scalar::Ref);
        leaves.len() <= if has_references { self.with_references } else { self.plain }
    }
}

impl Plan {
    /// `repeated` has the classes of the fields of all the objects that are made in a loop. Absent if only the default
    /// will do.
    pub fn new(types: &Structures, usage: &Usage, repeated: &FxHashSet<Alias>) -> Option<Self> {
        let needs = Needs::of(types, usage)?;
        let candidates = FxHashSet::from_iter(usage.made.keys().copied().filter(|&ty| !needs.object(ty)));
        let parts_as_values = |ty| if candidates.contains(&ty) { types.fields(ty) } else { types.parts(ty) };
        let stored = reached(&usage.in_buffers, parts_as_values);
        let among_variants = held_inline(types, stored.iter().filter(|ty| types.kind(**ty) == Kind::Sum));
        let in_fields = held_inline(types, usage.made.keys().flat_map(|&ty| types.fields(ty)));
        let in_themselves = in_cycles(&candidates, parts_as_values);
        let choose = |(&ty, class): (&Name, &Option<Alias>)| {
            let room = match class {
                _ if !candidates.contains(&ty) || in_themselves.contains(&ty) => None,
                Some(class) if !repeated.contains(class) => Some(Room::SHARED),
                // Each element of a list of unions is as large as the largest member.
                _ if among_variants.contains(&ty) => Some(Room::TIGHT),
                // It seems to live in a list, and to be referred to from elsewhere.
                _ if usage.in_buffers.contains(&ty) && in_fields.contains(&ty) => Some(Room::TIGHT),
                _ => Some(Room::USUAL),
            };
            // A list always has its buffer and its length, which come first.
            let fields = if types.kind(ty) == Kind::List { 2 } else { 0 }..types.fields(ty).len();
            let unread = Vec::from_iter(fields.filter(|&field| !needs.field(ty, field)));
            (room.is_some() || !unread.is_empty()).then_some((ty, Choice { room, unread }))
        };
        Some(Self { choices: usage.made.iter().filter_map(choose).collect(), packs_tags: true })
    }

    /// Whether code that has this usage cannot tell the plan from the default.
    pub fn suits(&self, types: &Structures, usage: &Usage) -> bool {
        let shows = |needs: &Needs, (&ty, Choice { room, unread }): (&Name, &Choice)| {
            room.is_some() && needs.object(ty) || unread.iter().any(|&field| needs.field(ty, field))
        };
        self.is_default()
            || Needs::of(types, usage).is_some_and(|needs| !self.choices.iter().any(|it| shows(&needs, it)))
    }

    /// Whether code that has asked only about `types` is the same by both.
    pub fn agrees_with(&self, other: &Self, types: &FxHashSet<Name>) -> bool {
        self.packs_tags == other.packs_tags && types.iter().all(|&ty| self.choice(ty) == other.choice(ty))
    }

    pub(super) fn is_default(&self) -> bool {
        !self.packs_tags
    }

    /// Absent if the type is as the language describes it.
    pub(super) fn choice(&self, ty: Name) -> Option<&Choice> {
        self.choices.get(&ty)
    }
}

/// What must stay as the language describes it.
struct Needs<'a> {
    usage: &'a Usage,
    identified: FxHashSet<Name>,
    /// These are objects with all their fields.
    whole: FxHashSet<Name>,
}

impl<'a> Needs<'a> {
    /// Absent if everything must, since functions are compared: their bits depend on the layout of all that they capture.
    fn of(types: &Structures, usage: &'a Usage) -> Option<Self> {
        let has = |set: &FxHashSet<Name>, kind| set.iter().any(|&ty| types.kind(ty) == kind);
        let mut identified = held_inline(types, &usage.compared);
        if has(&identified, Kind::Interface) {
            identified.extend(held_inline(types, &usage.in_interfaces));
        }
        if has(&identified, Kind::Function) {
            return None;
        }
        let mut whole = held_inline(types, &usage.exposed);
        let kinds_in = |ty| types.fields(ty).iter().map(|&field| types.kind(field));
        // A field may be there only to keep alive what C has a pointer to.
        let lends_memory = usage.calls_c && has(&whole, Kind::Pointer);
        let may_hold_lent = |ty| lends_memory && kinds_in(ty).any(|kind| kind != Kind::Scalar);
        let is_built_in = |ty| types.kind(ty) == Kind::BuiltIn;
        // The owner of a buffer is taken to be that of the object whose field it is.
        let gives_owner = |ty| usage.checks_owners && kinds_in(ty).any(|kind| kind == Kind::Buffer);
        whole.extend(usage.made.keys().copied().filter(|&ty| is_built_in(ty) || may_hold_lent(ty) || gives_owner(ty)));
        Some(Self { usage, identified, whole })
    }

    /// An interface holds an object as it is, and would have to allocate for a value at each conversion.
    fn object(&self, ty: Name) -> bool {
        let reasons = [&self.usage.changed, &self.identified, &self.whole, &self.usage.in_interfaces];
        reasons.iter().any(|types| types.contains(&ty))
    }

    fn field(&self, ty: Name, field: usize) -> bool {
        self.usage.read.contains(&(ty, field)) || self.whole.contains(&ty)
    }
}

/// `roots`, the parts that lie in them whatever the plan, and so on.
fn held_inline<'a>(types: &'a Structures, roots: impl IntoIterator<Item = &'a Name>) -> FxHashSet<Name> {
    reached(roots, |ty| types.parts(ty))
}

fn reached<'a>(roots: impl IntoIterator<Item = &'a Name>, next: impl Fn(Name) -> &'a [Name]) -> FxHashSet<Name> {
    let (mut pending, mut seen) = (Vec::from_iter(roots), FxHashSet::default());
    while let Some(&ty) = pending.pop() {
        if seen.insert(ty) {
            pending.extend(next(ty));
        }
    }
    seen
}

/// Those that lead back to themselves, among all that `roots` lead to.
fn in_cycles<'a>(roots: &'a FxHashSet<Name>, next: impl Fn(Name) -> &'a [Name]) -> FxHashSet<Name> {
    let edges = reached(roots, &next).into_iter().flat_map(|ty| next(ty).iter().map(move |&part| (ty, part)));
    let graph = DiGraphMap::<Name, ()>::from_edges(edges);
    let is_cycle = |group: &Vec<Name>| group.len() > 1 || graph.contains_edge(group[0], group[0]);
    kosaraju_scc(&graph).into_iter().filter(is_cycle).flatten().collect()
}

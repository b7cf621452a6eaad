//! Which structs and records of a whole program may be laid out as values, and which of their fields left out.
//!
//! A copy of an object differs from the object only to code that changes one of them or looks at its address. So a type
//! with which the program does neither needs no objects.

use dino_hir::{Definition, Program, Ty, TyKind};
use dino_nir::{Def, DefKind, LangItem};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cycles::{Cycles, inline_parts};
use super::{Leaf, Usage};
use crate::ir::{Alias, Scalar};

/// The default changes nothing.
#[derive(Default)]
pub struct Plan {
    values: FxHashMap<Ty, Room>,
    unread: FxHashSet<(Ty, usize)>,
    /// Whether a sum's tag may share a word with a reference, which a debugger shows less well.
    pub packs_tags: bool,
}

/// How many scalars a value may have before a pointer to it is cheaper.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    pub fn new(program: &dyn Program, usage: &Usage, repeated: &FxHashSet<Alias>) -> Option<Self> {
        let mut types = Types::new(program);
        let needs = Needs::of(&mut types, usage)?;
        let (mut plan, mut candidates) = (Self { packs_tags: true, ..Self::default() }, Vec::new());
        for &ty in usage.made.keys() {
            // A list always has its buffer and its length, which come first.
            let fields = if types.lang(ty) == Some(LangItem::List) { 2 } else { 0 }..types.fields(ty).len();
            plan.unread.extend(fields.filter(|&field| !needs.field(ty, field)).map(|field| (ty, field)));
            candidates.extend((!needs.object(ty)).then_some(ty));
        }
        let among_variants = types.among_variants(&usage.in_buffers, &candidates);
        let fields = Vec::from_iter(usage.made.keys().flat_map(|&ty| types.fields(ty)));
        let in_fields = types.held_inline(fields);
        for ty in types.without_cycles(candidates) {
            let room = match usage.made[&ty] {
                Some(class) if !repeated.contains(&class) => Room::SHARED,
                // Each element of a list of unions is as large as the largest member.
                _ if among_variants.contains(&ty) => Room::TIGHT,
                // It seems to live in a list, and to be referred to from elsewhere.
                _ if usage.in_buffers.contains(&ty) && in_fields.contains(&ty) => Room::TIGHT,
                _ => Room::USUAL,
            };
            plan.values.insert(ty, room);
        }
        Some(plan)
    }

    /// Whether code that has this usage cannot tell the plan from the default.
    pub fn suits(&self, program: &dyn Program, usage: &Usage) -> bool {
        Needs::of(&mut Types::new(program), usage).is_some_and(|needs| {
            !self.values.keys().any(|&ty| needs.object(ty)) && !self.unread.iter().any(|it| needs.field(it.0, it.1))
        })
    }

    /// Present if `ty` is a value, provided that it fits.
    pub fn room(&self, ty: Ty) -> Option<Room> {
        self.values.get(&ty).copied()
    }

    pub fn keeps(&self, ty: Ty, field: usize) -> bool {
        !self.unread.contains(&(ty, field))
    }
}

/// What must stay as the language describes it.
struct Needs<'a> {
    usage: &'a Usage,
    identified: FxHashSet<Ty>,
    /// These are objects with all their fields.
    whole: FxHashSet<Ty>,
}

impl<'a> Needs<'a> {
    /// Absent if everything must, since functions are compared: their bits depend on the layout of all that they capture.
    fn of(types: &mut Types, usage: &'a Usage) -> Option<Self> {
        let mut identified = types.held_inline(usage.compared.iter().copied());
        if identified.iter().any(|&ty| types.is_interface(ty)) {
            identified.extend(types.held_inline(usage.in_interfaces.iter().copied()));
        }
        if identified.iter().any(|&ty| matches!(types.program.kind(ty), TyKind::Function(..))) {
            return None;
        }
        let mut whole = types.held_inline(usage.exposed.iter().copied());
        // A field may be there only to keep alive what C has a pointer to.
        let lends_memory = usage.calls_c && whole.iter().any(|&ty| types.lang(ty) == Some(LangItem::Pointer));
        let may_hold_lent = |ty| lends_memory && !types.fields(ty).into_iter().all(|it| types.is_scalar(it));
        let is_built_in = |ty| types.lang(ty).is_some_and(|item| item != LangItem::List);
        // The owner of a buffer is taken to be that of the object whose field it is.
        let is_buffer = |ty| types.lang(ty) == Some(LangItem::Buffer);
        let gives_owner = |ty| usage.checks_owners && types.fields(ty).into_iter().any(is_buffer);
        whole.extend(usage.made.keys().copied().filter(|&ty| is_built_in(ty) || may_hold_lent(ty) || gives_owner(ty)));
        Some(Self { usage, identified, whole })
    }

    /// An interface holds an object as it is, and would have to allocate for a value at each conversion.
    fn object(&self, ty: Ty) -> bool {
        let reasons = [&self.usage.changed, &self.identified, &self.whole, &self.usage.in_interfaces];
        reasons.iter().any(|types| types.contains(&ty))
    }

    fn field(&self, ty: Ty, field: usize) -> bool {
        self.usage.read.contains(&(ty, field)) || self.whole.contains(&ty)
    }
}

/// Questions about the structure of types.
struct Types<'p> {
    program: &'p dyn Program,
    boxed: Cycles,
}

impl<'p> Types<'p> {
    fn new(program: &'p dyn Program) -> Self {
        Self { program, boxed: Cycles::default() }
    }

    /// Of a struct or a record.
    fn fields(&self, ty: Ty) -> Vec<Ty> {
        match self.program.kind(ty) {
            TyKind::Record(fields) => fields.iter().map(|field| field.1).collect(),
            _ => match &*self.program.definition(ty) {
                Definition::Struct { fields, .. } => fields.iter().map(|field| field.1).collect(),
                _ => unreachable!("only structs and records are noted as made"),
            },
        }
    }

    /// Those that lie in a value of `ty` whatever the plan.
    fn parts(&mut self, ty: Ty) -> Vec<Ty> {
        let program = self.program;
        let is_boxed = self.is_enum(ty) && self.boxed.contains(program, ty, &mut |ty| inline_parts(program, ty));
        if is_boxed { Vec::new() } else { inline_parts(program, ty) }
    }

    /// Those that lie in it if all of `values` are values.
    fn parts_with(&mut self, ty: Ty, values: &FxHashSet<Ty>) -> Vec<Ty> {
        if values.contains(&ty) { self.fields(ty) } else { self.parts(ty) }
    }

    /// `roots`, their parts, and so on.
    fn held_inline(&mut self, roots: impl IntoIterator<Item = Ty>) -> FxHashSet<Ty> {
        reached(roots, |ty| self.parts(ty))
    }

    /// All that would lie in a variant of a union or an enum, in one of `elements`.
    fn among_variants(&mut self, elements: &FxHashSet<Ty>, candidates: &[Ty]) -> FxHashSet<Ty> {
        let values = candidates.iter().copied().collect();
        let mut stored = reached(elements.iter().copied(), |ty| self.parts_with(ty, &values));
        stored.retain(|&ty| self.is_enum(ty) || matches!(self.program.kind(ty), TyKind::Union(_)));
        self.held_inline(stored)
    }

    /// Leaves out those that would lie in themselves.
    fn without_cycles(&mut self, mut candidates: Vec<Ty>) -> Vec<Ty> {
        let (program, values, mut cycles) = (self.program, candidates.iter().copied().collect(), Cycles::default());
        candidates.retain(|&ty| !cycles.contains(program, ty, &mut |ty| self.parts_with(ty, &values)));
        candidates
    }

    fn is_scalar(&self, ty: Ty) -> bool {
        matches!(self.program.kind(ty), TyKind::Bool | TyKind::Char | TyKind::Number(_))
    }

    fn is_enum(&self, ty: Ty) -> bool {
        self.def(ty).is_some_and(|def| def.kind == DefKind::Enum)
    }

    fn is_interface(&self, ty: Ty) -> bool {
        self.def(ty).is_some_and(|def| def.kind == DefKind::Interface)
    }

    fn lang(&self, ty: Ty) -> Option<LangItem> {
        self.def(ty)?.lang
    }

    fn def(&self, ty: Ty) -> Option<Def> {
        if let TyKind::Named(def, _) = self.program.kind(ty) { Some(self.program.names().def(def)) } else { None }
    }
}

fn reached(roots: impl IntoIterator<Item = Ty>, mut next: impl FnMut(Ty) -> Vec<Ty>) -> FxHashSet<Ty> {
    let (mut pending, mut seen) = (Vec::from_iter(roots), FxHashSet::default());
    while let Some(ty) = pending.pop() {
        if seen.insert(ty) {
            pending.extend(next(ty));
        }
    }
    seen
}

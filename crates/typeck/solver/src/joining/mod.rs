//! The type of values that cannot be made equal: `Result`s and tuples join by their parts, and others form a union.

mod agreement;
pub mod cycles;
pub mod results;

use dino_arena::deep;
use dino_nir::{DefKind, PkgId};
use dino_types::{Foreign, Head, JoinedPart, Joining, Members, Term, Terms};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;

use self::agreement::Agreement;
use crate::messages::Clue;
use crate::{Origin, Purpose, Solver, flows, unions, widening};

/// The known operands of one join.
pub struct Operands {
    sources: Vec<unions::Source>,
    members: Members,
    part: JoinedPart,
    /// Other operands are still unknown.
    is_partial: bool,
    agreement: Agreement,
}

impl Operands {
    pub fn new(solver: &mut Solver, sources: &[unions::Source], part: JoinedPart, is_partial: bool) -> Operands {
        let types: Terms = sources.iter().map(|(term, _)| *term).collect();
        let whole = types.iter().map(|term| solver.store.members(*term));
        let nil = whole.clone().any(|members| members.nil);
        let (known, open): (IndexSet<Term>, IndexSet<Term>) =
            (whole.clone().flat_map(|it| it.known).collect(), whole.flat_map(|it| it.open).collect());
        let members = Members { known: known.into_iter().collect(), open: open.into_iter().collect(), nil };
        let agreement = if members.known.len() < 2 { Agreement::default() } else { Agreement::of(solver, &[], &types) };
        Operands { sources: sources.to_vec(), members, part, is_partial, agreement }
    }

    pub fn differ(&self) -> bool {
        self.agreement.differs
    }

    /// Whether they are all `Result`s, or all tuples of one length.
    pub fn join_by_parts(&self, solver: &Solver) -> bool {
        let mut kinds = self.members.known.iter().map(|member| self.kind_with_parts(solver, *member));
        kinds.next().flatten().is_some_and(|first| kinds.all(|kind| kind == Some(first)))
    }

    /// Whether they differ, in a way that this join allows.
    pub fn can_unite(&self, solver: &Solver) -> bool {
        self.differ() && (self.join_by_parts(solver) || self.may_form_union(solver))
    }

    /// Whether they agree only because the `T` of a `T?` is still unknown, as that of `[cat].first()` is beside a dog.
    /// It looks into `Result`s and tuples too.
    pub fn will_unite(&self, solver: &mut Solver) -> bool {
        !self.differ() && self.holds_of_a_part(solver, &mut FxHashSet::default(), Self::hides_union)
    }

    /// Whether they may form a union with a `T` that only the caller knows, as that of `list.first()` is in a function
    /// that is passed `[cat]`.
    pub fn awaits_caller(&self, solver: &mut Solver) -> bool {
        solver.agenda.top().purpose == Purpose::Probe
            && self.holds_of_a_part(solver, &mut FxHashSet::default(), Self::has_callers_member)
    }

    fn hides_union(&self, solver: &mut Solver) -> Option<bool> {
        let coming = flows::known_upstream(solver, Term::NEVER, self.as_sources(&self.members.open), true);
        (!coming.is_empty()).then(|| {
            let sources = [self.as_sources(&self.members.known), coming].concat();
            Operands::new(solver, &sources, self.part, false).can_unite(solver)
        })
    }

    fn has_callers_member(&self, solver: &mut Solver) -> Option<bool> {
        let is_given = |var: &Term| solver.store.as_var(*var).is_some_and(|var| var.foreign == Foreign::Input);
        let Members { known, open, .. } = &self.members;
        open.iter().any(is_given).then(|| known.iter().all(|member| is_users_data(solver, *member)))
    }

    fn as_sources(&self, terms: &[Term]) -> Vec<unions::Source> {
        terms.iter().map(|term| (*term, self.sources[0].1)).collect()
    }

    /// What `test` says of operands with several members, or if it says nothing, of one of the parts that they join by.
    fn holds_of_a_part(
        &self,
        solver: &mut Solver,
        seen: &mut FxHashSet<Terms>,
        test: fn(&Self, &mut Solver) -> Option<bool>,
    ) -> bool {
        let Members { known, open, .. } = &self.members;
        if known.len() + open.len() < 2 {
            return false;
        }
        if let Some(holds) = test(self, solver) {
            return holds;
        }
        if known.iter().all(|it| it.is_ground()) || !self.join_by_parts(solver) || !seen.insert(known.clone()) {
            return false;
        }
        let head = solver.store.head(known[0]).unwrap_or(Head::Error);
        (0..solver.store.args(known[0]).len()).any(|position| {
            let parts: Terms = known.iter().map(|whole| solver.store.args(*whole)[position]).collect();
            let parts = flows::known_upstream(solver, Term::NEVER, self.as_sources(&parts), true);
            let parts = Operands::new(solver, &parts, part_of(solver, self.part, head, position), false);
            deep(|| parts.holds_of_a_part(solver, seen, test))
        })
    }

    /// For operands that look like `widest`: that, with room for the differences that may yet show in their parts.
    pub fn leave_room(&self, solver: &mut Solver, widest: Term) -> Term {
        let is_whole = solver.store.members(widest).known.len() == 1;
        let is_settled = !self.differ() && self.agreement.unsure.is_empty() && !self.is_partial;
        if !is_settled && (is_whole || self.differ()) && self.join_by_parts(solver) {
            let joined = self.by_parts(solver, &self.members.known);
            return solver.store.union(Members { known: [joined][..].into(), ..solver.store.members(widest) }.iter());
        }
        self.mark_unsure(solver);
        widest
    }

    /// Records that look alike are made equal before all their fields are known. Such a field may become a union.
    pub fn mark_unsure(&self, solver: &mut Solver) {
        if self.may_form_union(solver) && !self.join_by_parts(solver) {
            let part = JoinedPart { joining: Joining::Any, ..self.part };
            self.agreement.unsure.iter().for_each(|slot| mark(solver, *slot, part));
        }
    }

    /// The type of operands that [`Operands::can_unite`].
    pub fn unite(&self, solver: &mut Solver, at: Origin) -> Term {
        let mut literals = self.members.known.clone();
        literals.retain(|member| solver.store.as_literal(*member).is_some());
        for pair in literals.windows(2) {
            // Two that have no type in common stay apart.
            _ = solver.unify(pair[0], pair[1], at);
        }
        let (mut members, mut alike) = (Terms::new(), IndexMap::<_, Terms>::new());
        for &member in &self.members.known {
            match self.kind_with_parts(solver, member) {
                Some(kind) => alike.entry(kind).or_default().push(member),
                None => members.push(settled(solver, member)),
            }
        }
        for (source, span) in self.sources.iter().filter(|_| !at.item.package.is_builtin()) {
            let members = solver.store.members(*source).known;
            for member in solver.store.approximate(&members) {
                solver.note(Clue::Member { item: at.item, member, joined_at: *span });
            }
        }
        for group in alike.values() {
            // Those that one union holds already stay apart.
            let holds_all = |(source, _): &unions::Source| {
                let held = solver.store.members(*source).known;
                group.iter().all(|member| held.contains(member))
            };
            match self.sources.iter().any(holds_all) && group.len() > 1 {
                true => members.extend_from_slice(group),
                false => members.push(self.by_parts(solver, group)),
            }
        }
        solver.store.union(Members { known: members, ..self.members.clone() }.iter())
    }

    /// Of functions that differ only in their results, the one to which all convert.
    pub fn widest_function(&self, solver: &mut Solver) -> Option<Term> {
        let known = &self.members.known;
        let is_function = |member: &Term| solver.store.head(*member) == Some(Head::Function);
        if !self.differ() || !known.iter().all(is_function) {
            return None;
        }
        let widest = known.iter().copied().reduce(|a, b| if widening::may_fit(solver, b, a) { a } else { b })?;
        Some(solver.store.union(Members { known: [widest][..].into(), ..self.members.clone() }.iter()))
    }

    fn kind_with_parts(&self, solver: &Solver, member: Term) -> Option<(Head, usize)> {
        let (head, args) = solver.store.parts(member)?;
        let is_tuple = head == Head::Tuple && !args.is_empty() && self.part.joining != Joining::Places;
        (is_tuple || head == solver.lang.result).then_some((head, args.len()))
    }

    fn may_form_union(&self, solver: &Solver) -> bool {
        let mut known = self.members.known.iter().copied();
        match self.part.joining {
            Joining::Branches => known.all(|member| is_users_data(solver, member)),
            Joining::Elements => {
                !known.clone().all(|member| solver.store.numbers(member).is_some())
                    && known.all(|member| member != Term::UNIT && solver.store.head(member) != Some(solver.lang.result))
            }
            Joining::Places | Joining::Any | Joining::Errors => true,
        }
    }

    /// One type for `Result`s, or for tuples of one length. A part in which they may differ is a new variable, which
    /// gets its type when they are converted.
    fn by_parts(&self, solver: &mut Solver, alike: &[Term]) -> Term {
        let head = solver.store.head(alike[0]).unwrap_or(Head::Error);
        let arity = solver.store.args(alike[0]).len();
        let part_at = |position: usize| {
            let parts: Terms = alike.iter().map(|whole| solver.store.args(*whole)[position]).collect();
            let mut part = part_of(solver, self.part, head, position);
            let agreement = Agreement::of(solver, &parts, &[]);
            let awaits_errors = self.is_partial && part.joining == Joining::Errors;
            if !agreement.differs && agreement.unsure.is_empty() && !awaits_errors {
                return parts[0];
            }
            // In a cycle, the code of other items gives operands too.
            part.until = if self.is_partial { u32::MAX } else { part.until };
            let var = solver.store.fresh();
            mark(solver, var, part);
            var
        };
        let parts: Terms = (0..arity).map(part_at).collect();
        solver.store.con(head, parts)
    }
}

/// A join whose operands are all written by `at`.
pub fn ending_at(joining: Joining, at: Origin) -> JoinedPart {
    JoinedPart { joining, until: at.order.1 }
}

/// Leaves to a join those parts of its `Result`s and tuples that are only in the result of the call that is asked
/// about.
pub fn mark_outputs(solver: &mut Solver, joined: Term, whole: JoinedPart) {
    let (mut pending, mut seen) = (vec![(joined, whole)], FxHashSet::default());
    while let Some((term, part)) = pending.pop() {
        let term = solver.store.resolve(term);
        if solver.store.as_var(term).is_some_and(|var| var.foreign == Foreign::Output) {
            mark(solver, term, part);
        }
        for member in solver.store.members(term).known.into_iter().filter(|it| !it.is_ground() && seen.insert(*it)) {
            let Some((head, args)) = solver.store.parts(member) else { continue };
            if head == Head::Tuple || head == solver.lang.result {
                pending.extend((0..).zip(args.iter()).map(|(at, arg)| (*arg, part_of(solver, part, head, at))));
            }
        }
    }
}

fn mark(solver: &mut Solver, var: Term, part: JoinedPart) {
    solver.store.mark(var, |var| var.joined = var.joined.max(Some(part)));
}

/// How the parts at `position` of `Result`s or tuples join.
fn part_of(solver: &Solver, whole: JoinedPart, head: Head, position: usize) -> JoinedPart {
    match whole.joining {
        _ if head == solver.lang.result && position == 1 => JoinedPart { joining: Joining::Errors, until: u32::MAX },
        Joining::Places | Joining::Errors => JoinedPart { joining: Joining::Any, ..whole },
        _ => whole,
    }
}

/// How a variable that is a part of a join takes the values that flow into it.
pub fn joined_part(solver: &Solver, term: Term) -> Option<JoinedPart> {
    solver.store.as_var(solver.store.resolve(term)).filter(|var| var.literal.is_none())?.joined
}

/// Whether the resolved term is a variable that only what is put into it decides, as the element of `[1]` is.
pub fn is_slot(solver: &Solver, term: Term) -> bool {
    solver.store.is_unknown(term) && !flows::may_be_learned(solver, term)
}

/// A struct, an enum or a record, but none of those that the language is made of, such as `str`.
pub fn is_users_data(solver: &Solver, member: Term) -> bool {
    match solver.store.head(member) {
        Some(Head::Named(def)) => def.package != PkgId::PRIM && solver.names.def(def).kind != DefKind::Primitive,
        head => matches!(head, Some(Head::Record(_))),
    }
}

/// A member of a new union, with the types that it would have by itself, so that equal members are seen to be.
fn settled(solver: &mut Solver, member: Term) -> Term {
    let mut pending = solver.store.variables([member]);
    while let Some(var) = pending.pop() {
        if solver.store.settle(var) || solver.store.resolve(var) != var || !is_slot(solver, var) {
            continue;
        }
        if let ([(only, span)], None) = (&flows::sources_of(solver, var, None).0[..], joined_part(solver, var))
            && !solver.store.is_unknown(*only)
            && *only != Term::NIL
            && solver.store.unify(*only, var, *span).is_ok()
        {
            pending.extend(solver.store.variables([*only]));
        }
    }
    solver.store.ground(member).unwrap_or(member)
}

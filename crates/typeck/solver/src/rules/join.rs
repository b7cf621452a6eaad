//! The one type of several branches, results or elements.

use dino_diagnostics::Span;
use dino_types::{Head, Joining, Term, Terms};

use crate::joining::{Operands, cycles, ending_at, results};
use crate::{Constraint, Goal, Origin, Purpose, Solver, Step, Tier, flows, joining, unions};

pub fn solve_join(solver: &mut Solver, constraint: &mut Constraint, allowed: Tier) -> Step {
    let target = solver.store.resolve(constraint.output());
    if !solver.store.is_unknown(target) {
        keep_room(solver, constraint, target);
        return convert_sources(solver, constraint, None);
    }
    let Goal::Join(join) = &mut constraint.goal else { return Step::Done };
    let is_known = |pair: &[Term]| match solver.store.resolve(pair[1]) {
        Term::LIVE => !solver.store.is_unknown(pair[0]) || solver.store.resolve(pair[0]) == target,
        guard => guard.is_ground(),
    };
    join.known += constraint.inputs[2 * join.known..].chunks(2).take_while(|pair| is_known(pair)).count();
    let all_known = 2 * join.known == constraint.inputs.len();
    let is_result = |source: &Term| solver.store.head(solver.store.resolve(*source)) == Some(solver.lang.result);
    let has_result = *join.has_result.get_or_insert_with(|| constraint.inputs.iter().any(is_result));
    let (joining, differs) = (join.joining, join.differs);
    let tier = match () {
        () if !all_known => tier_of_partial_join(solver, constraint, has_result, allowed),
        () if differs && flows::expected_union(solver, target).is_none() => Tier::Likely,
        () => Tier::Certain,
    };
    if allowed < tier {
        return Step::Wait(Some(tier));
    }
    let sources = flows::live_sources(solver, constraint);
    let mut known = flows::known_upstream(solver, target, sources.clone(), true);
    cycles::add_coming_members(solver, target, &sources, &mut known);
    let (joined, because) = match (unions::join(&mut solver.store, target, &known), sources.first()) {
        (Some(joined), _) => joined,
        // Each source is the target itself, which the caller is yet to give.
        (None, Some(_)) if all_known && flows::is_input(&solver.store, target) => return Step::Done,
        (None, _) if all_known => return solver.produce(constraint, Term::NEVER),
        (None, _) if allowed < Tier::Loose => return Step::Wait(Some(Tier::Loose)),
        (None, _) => match sources.iter().find(|(term, _)| *term != target && solver.store.is_unknown(*term)) {
            Some(first) => *first,
            None => return Step::BLOCKED,
        },
    };
    let operands = Operands::new(solver, &known, ending_at(joining, constraint.at), !all_known);
    if allowed < Tier::Backward && operands.will_unite(solver) {
        return Step::Wait(Some(Tier::Backward));
    }
    if allowed < Tier::Likely && operands.awaits_caller(solver) {
        return Step::Wait(Some(Tier::Likely));
    }
    let (looks_alike, can_unite) = (unions::absorbs(&solver.store, joined, &known), operands.can_unite(solver));
    let joined = if looks_alike && (!can_unite || operands.join_by_parts(solver)) {
        operands.widest_function(solver).unwrap_or_else(|| operands.leave_room(solver, joined))
    } else if can_unite && (joining > Joining::Elements || allowed == Tier::Results) {
        operands.unite(solver, constraint.at)
    } else if let Some(union) = flows::expected_union(solver, target) {
        union
    } else if looks_alike && is_expected_to_be_nilable(solver, target) {
        joined
    } else if allowed < Tier::Likely {
        // The place that the value goes to may yet turn out to be a union.
        if let Goal::Join(join) = &mut constraint.goal {
            join.differs = all_known;
        }
        return Step::Wait(Some(Tier::Likely));
    } else if can_unite {
        operands.unite(solver, constraint.at)
    } else if !all_known && allowed < Tier::Backward {
        // A join further upstream may allow the union.
        return Step::Wait(Some(Tier::Backward));
    } else {
        operands.widest_function(solver).unwrap_or(joined)
    };
    solver.equate(joined, target, constraint.at.with_span(because));
    convert_sources(solver, constraint, Some(because))
}

/// When a join may go on without its unknown sources. It looks no further than it takes to tell that of `allowed`.
fn tier_of_partial_join(solver: &Solver, join: &Constraint, has_result: bool, allowed: Tier) -> Tier {
    if has_result && (allowed < Tier::Results || results::gives_only_results(solver, join)) {
        return Tier::Results;
    }
    if allowed < Tier::Likely || allowed >= Tier::Partial {
        return Tier::Likely;
    }
    let undecided = join.inputs.chunks(2).filter(|pair| solver.store.resolve(pair[1]) != Term::DEAD).flatten();
    let (target, has_nil) = (solver.store.resolve(join.output()), |source| solver.store.members(source).nil);
    flows::partial_tier(solver, target, &undecided.copied().collect::<Terms>(), has_nil)
}

/// A caller asks again with what it has learned, such as that the result is a `Result`. The parts that it does not know
/// yet are still the join's to decide.
fn keep_room(solver: &mut Solver, constraint: &Constraint, target: Term) {
    let Goal::Join(join) = &constraint.goal else { return };
    if solver.agenda.top().purpose == Purpose::Probe && !target.is_ground() {
        let part = ending_at(join.joining, constraint.at);
        let mut known = flows::live_sources(solver, constraint);
        known.retain(|(term, _)| !solver.store.is_unknown(*term));
        Operands::new(solver, &known, part, false).mark_unsure(solver);
        joining::mark_outputs(solver, target, part);
    }
}

/// Whether the value of `target` goes to a `T?` with a known `T`, which then says what its parts are.
fn is_expected_to_be_nilable(solver: &Solver, target: Term) -> bool {
    solver.sleepers(target).any(|(_, other)| {
        let Goal::Convert(_) = other.goal else { return false };
        let to = solver.store.resolve(other.inputs[1]);
        solver.store.resolve(other.inputs[0]) == target
            && solver.store.head(to) == Some(Head::Union)
            && solver.store.members(to).open.is_empty()
    })
}

fn convert_sources(solver: &mut Solver, constraint: &Constraint, because: Option<Span>) -> Step {
    let Goal::Join(join) = &constraint.goal else { return Step::Done };
    for (pair, span) in constraint.inputs.chunks(2).zip(join.spans.iter()) {
        solver.convert(pair[0], constraint.output(), Origin { span: *span, guard: pair[1], ..constraint.at }, because);
    }
    Step::Done
}

/// Lets the join that decides the resolved variable see the union that it now goes to.
pub fn wake_join(solver: &mut Solver, target: Term) {
    let decides =
        |other: &Constraint| matches!(other.goal, Goal::Join(_)) && solver.store.resolve(other.output()) == target;
    let join = solver.sleepers(target).find(|(_, other)| decides(other)).map(|(id, _)| id);
    join.into_iter().for_each(|join| solver.store.wake(join));
}

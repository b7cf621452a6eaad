//! A nil that a signature adds to an unknown, though no value of that type need be nil. It is left out if a use would
//! refuse it.

use std::iter::zip;

use dino_types::{Fit, Head, Shape, Store, Term, Terms, Trial};

use crate::rules::nil_taking;
use crate::{Constraint, Goal, Solver, SpareNil, Step, Tier};

/// For a conversion between resolved types. `None` unless a closure that is also called goes to a `fn(…) -> T?`, and
/// its result is still unknown.
pub fn pass_closure(solver: &mut Solver, constraint: &Constraint, from: Term, to: Term) -> Option<Step> {
    let store = &solver.store;
    let ((Head::Function, parts), (Head::Function, places)) = (store.parts(from)?, store.parts(to)?) else {
        return None;
    };
    let ((result, params), (place, wanted)) = (parts.split_last()?, places.split_last()?);
    let (result, place, members) = (store.resolve(*result), *place, store.members(*place));
    let is_called = store.is_unknown(result) && store.as_var(result)?.called_result;
    let adds_nil = members.nil && members.len() > 1 && !members.open.contains(&result);
    if !is_called || !adds_nil || Trial::exact().equal(store, from, to) == Fit::No {
        return None;
    }
    let pairs: Vec<_> = params.iter().copied().zip(wanted.iter().copied()).collect();
    pairs.into_iter().for_each(|(param, wanted)| solver.equate(param, wanted, constraint.at));
    solver.require(Goal::SpareNil(SpareNil::Result), &[place], &[result], constraint.at);
    Some(Step::Done)
}

/// A callee cannot see into the closures among the `terms` of its call. This marks each of their parameters that it
/// has `learned` to be optional, and that refuses nil, and tells whether there was one.
pub fn mark_refusals(solver: &mut Solver, terms: &[Term], learned: &Shape) -> bool {
    let params = |store: &Store, term: Term| match store.parts(store.resolve(term)) {
        Some((Head::Function, parts)) => Terms::from_slice(&parts[..parts.len() - 1]),
        _ => Terms::new(),
    };
    if terms.iter().all(|term| params(&solver.store, *term).is_empty()) {
        return false;
    }
    let mut optional: Terms = solver.store.scratch(|store| {
        let learned = store.instantiate(learned);
        let pairs = terms.iter().zip(learned).flat_map(|(own, new)| zip(params(store, *own), params(store, new)));
        pairs.filter(|(_, new)| store.members(*new).nil).map(|(own, _)| store.resolve(own)).collect()
    });
    optional.retain(|var| solver.store.as_var(*var).is_some_and(|var| !var.refuses_nil));
    optional.retain(|var| nil_taking::is_refused_onward(solver, *var));
    optional.iter().for_each(|var| solver.store.mark(*var, |var| var.refuses_nil = true));
    !optional.is_empty()
}

pub fn solve_spare_nil(solver: &mut Solver, constraint: &Constraint, kind: SpareNil, allowed: Tier) -> Step {
    let (other, var, at) = (constraint.inputs[0], solver.store.resolve(constraint.output()), constraint.at);
    let is_open = solver.store.is_unknown(var);
    let tier = match () {
        () if is_open && solver.store.is_unknown(other) => Tier::Likely,
        // By then all the uses have been seen.
        () if is_open && solver.store.members(other).nil => Tier::Outer,
        () => Tier::Certain,
    };
    if allowed < tier {
        return Step::Wait(Some(tier));
    }
    let is_left_out = !is_open || (tier > Tier::Certain && nil_taking::is_refused_onward(solver, var));
    match kind {
        SpareNil::Result if is_left_out => solver.convert(var, other, at, None),
        SpareNil::Result => solver.equate(var, other, at),
        SpareNil::FirstItem(param) => {
            let place = if is_left_out { solver.store.nilable(var) } else { var };
            solver.convert(other, place, at, param);
        }
    }
    // What flows into the variable has been waiting for this.
    if is_open {
        solver.store.sleepers(var).to_vec().into_iter().for_each(|sleeper| solver.store.wake(sleeper));
    }
    Step::Done
}

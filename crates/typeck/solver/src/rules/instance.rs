//! A call of a generic function: when it asks the callee, and what it does with the answer.

use std::rc::Rc;

use dino_types::{MAX_TYPE_PARTS, Shape, Term, Terms};

use crate::rules::probe::{Answer, Asked, Outcome, ProbeKey, is_wide, probe, scheme_of};
use crate::rules::{index, spare_nil};
use crate::{
    CallStep, Constants, Constraint, Goal, Purpose, Solver, Step, Target, Tier, Use, flows, messages, parameters,
};

/// A key with more open parts than this is costly to copy at each level of calls.
const LARGE_KEY: usize = 200;
/// How many parts of large keys one call may lead to copying.
const MAX_COPIED: usize = 50 * MAX_TYPE_PARTS;

pub fn solve_instance(solver: &mut Solver, constraint: &Constraint, usage: &Use, allowed: Tier) -> Step {
    let (terms, at): (Terms, _) =
        (constraint.inputs.iter().chain(&constraint.outputs).copied().collect(), constraint.at);
    if !solver.is_lenient && terms.iter().any(|term| solver.store.resolve(*term) == Term::ERROR) {
        return solver.fill_outputs(constraint, Term::ERROR);
    }
    let params = &constraint.inputs[constraint.inputs.len() - usage.constants.len()..];
    if params.iter().any(|param| solver.store.resolve(*param) == Term::NEVER) {
        // A result that has the type of another argument gets it from there.
        let is_tied =
            solver.store.variables(params.iter().copied()).contains(&solver.store.resolve(constraint.output()));
        return if is_tied { Step::Done } else { solver.fill_outputs(constraint, Term::NEVER) };
    }
    if allowed == Tier::Certain
        && is_wide(&solver.store.variables(terms.iter().copied()))
        && flows::has_unjoined_part(solver, &terms)
    {
        return Step::Postpone(Tier::Ready);
    }
    // The callee would go on without a branch that the argument is about to decide.
    if (Tier::PartialEarly..Tier::Backward).contains(&allowed)
        && flows::awaits_argument(solver, params, constraint.output())
    {
        return Step::Wait(Some(Tier::Backward));
    }
    // Or else the callee would make up a type for them from their uses.
    if allowed >= Tier::Loose {
        flows::results_never_given(solver, params).into_iter().for_each(|var| solver.store.bind_never(var));
    }
    let Some(types) = key_types(solver, &terms) else {
        return solver.fail(constraint, messages::type_too_large(at.span));
    };
    let has_constants = usage.constants.iter().any(|constants| !matches!(constants, Constants::Any));
    // With every type known there is nothing to learn, and the instance itself is checked later.
    if types.is_ground() && !has_constants {
        return Step::Done;
    }
    let known = solver.items.index_params(usage.callee);
    let Some(index_params) = known.or_else(|| Some(scheme_of(solver, usage.callee)?.index_params.clone())) else {
        return if types.is_ground() { Step::Done } else { Step::BLOCKED };
    };
    if types.is_ground() && index_params.is_empty() {
        return Step::Done;
    }
    let asked = if solver.agenda.top().is_foresight { Asked::Foreseen } else { Asked::Types };
    let mut key =
        ProbeKey { callee: usage.callee, asked, types, constants: Rc::default(), edition: solver.items.edition() };
    loop {
        let answer = match probe(solver, &key, allowed, at.span) {
            None => return Step::BLOCKED,
            Some(Outcome::Answer(answer)) => answer,
            Some(Outcome::Shared(shared)) => {
                terms.iter().zip(shared).for_each(|(own, shared)| solver.equate(*own, shared, at));
                return Step::Done;
            }
        };
        if !answer.failures.is_empty() && usage.how.may_widen && call_wider(solver, constraint, usage, &terms) {
            return Step::Done;
        }
        if answer.learned.as_ref().is_some_and(|learned| spare_nil::mark_refusals(solver, &terms, learned)) {
            return solve_instance(solver, constraint, usage, allowed);
        }
        // The same failure reads better once the literals in the arguments have their types.
        if !answer.failures.is_empty()
            && !solver.is_lenient
            && allowed < Tier::Backward
            && flows::has_unjoined_part(solver, &terms)
        {
            return Step::Wait(Some(Tier::Backward));
        }
        if !answer.needs_constants {
            return accept(solver, constraint, usage, &terms, &answer, &key);
        }
        let values = (0..).zip(&usage.constants).map(|(position, constants)| match index_params.contains(&position) {
            true => index::constant_values(solver, constants, params[position as usize], at, allowed),
            false => Ok(None),
        });
        key.constants = match values.collect() {
            Ok(constants) => constants,
            Err(step) => return step,
        };
    }
}

/// Replaces a call by one with wider [`parameters`], and tells whether there is one.
fn call_wider(solver: &mut Solver, constraint: &Constraint, usage: &Use, terms: &[Term]) -> bool {
    let at = constraint.at;
    let Some(wider) = parameters::widened(solver, usage.callee, terms, at.span) else { return false };
    terms.iter().zip(&wider).for_each(|(arg, param)| solver.convert(*arg, *param, at, None));
    solver.record(at, Target::Item(usage.callee, Rc::default()), &wider, usage.how);
    solver.require(Goal::Instance(Rc::new(usage.clone())), &wider[..wider.len() - 1], &constraint.outputs, at);
    true
}

/// `None` if the types have grown past what may be copied.
fn key_types(solver: &mut Solver, terms: &[Term]) -> Option<Rc<Shape>> {
    let mut types = solver.store.shape(terms);
    if solver.agenda.top().purpose != Purpose::Probe {
        solver.probes.copied = 0;
    } else if types.node_count() > LARGE_KEY {
        // A type with no variables is one id, however large it grows.
        solver.store.variables(terms.iter().copied()).into_iter().for_each(|var| _ = solver.store.settle(var));
        types = solver.store.shape(terms);
        solver.probes.copied += if types.node_count() > LARGE_KEY { types.node_count() } else { 0 };
    }
    (types.node_count() <= MAX_TYPE_PARTS && solver.probes.copied <= MAX_COPIED).then(|| Rc::new(types))
}

fn accept(
    solver: &mut Solver,
    constraint: &Constraint,
    usage: &Use,
    terms: &[Term],
    answer: &Answer,
    key: &ProbeKey,
) -> Step {
    let at = constraint.at;
    if !answer.failures.is_empty() {
        let call = CallStep { span: at.span, caller: at.item, callee: solver.name_of(usage.callee) };
        let failures: Vec<_> =
            answer.failures.iter().map(|it| it.through(solver, call, Some(usage.callee), terms)).collect();
        solver.agenda.top_mut().failures.extend(failures);
    }
    if !answer.failures.is_empty() && !solver.is_lenient {
        solver.record(at, Target::Failed, &[], usage.how);
        for var in solver.store.variables(terms.iter().copied()) {
            solver.store.bind(var, Term::ERROR, at.span);
        }
        return Step::Done;
    }
    if !key.constants.is_empty() {
        solver.record(at, Target::Item(usage.callee, key.constants.clone()), terms, usage.how);
    }
    if let Some(learned) = &answer.learned {
        for (own, learned) in terms.iter().zip(solver.store.instantiate(learned)) {
            solver.equate(learned, *own, at);
        }
    }
    answer.next.map_or(Step::Done, |tier| Step::Wait(Some(tier)))
}

//! Whether the uses of a parameter with no written type, or of another unknown, are sure to refuse a nil.

use std::rc::Rc;

use dino_nir::{BinaryOp, DefId};
use dino_types::{Fit, Term, Trial};
use rustc_hash::FxHashSet;

use crate::rules::probe;
use crate::{Callee, Constraint, Goal, Solver, members};

/// How many functions, or variables, a value is followed through.
const MAX_FOLLOWED: usize = 32;

/// Whether the body of `function` uses the parameter in a way that `value`, which may be nil, does not allow, itself or
/// in the functions that it passes it to. A use that a test guards is of a narrowed type, and so does not count.
pub fn refuses(solver: &mut Solver, function: DefId, position: usize, value: Term) -> bool {
    let (mut pending, mut seen) = (vec![(function, position)], FxHashSet::default());
    while let Some((function, position)) = pending.pop().filter(|_| seen.len() < MAX_FOLLOWED) {
        let Some(scheme) = seen.insert((function, position)).then(|| probe::look_into(solver, function)).flatten()
        else {
            continue;
        };
        let param = scheme.signature.params()[position];
        if param.is_ground() && !admits_nil(solver, param) {
            return true;
        }
        for requirement in scheme.group.constraints.iter().filter(|it| it.at.guard == Term::LIVE && !param.is_ground())
        {
            if let Goal::Instance(usage) = &requirement.goal {
                let params = &requirement.inputs[requirement.inputs.len() - usage.constants.len()..];
                pending.extend((0..params.len()).filter(|at| params[*at] == param).map(|at| (usage.callee, at)));
            } else if requirement.inputs.first() == Some(&param) && fails_for(solver, requirement, value) {
                return true;
            }
        }
    }
    false
}

/// The same, of the constraints that wait for the resolved variable.
pub fn is_refused_by_a_use(solver: &mut Solver, var: Term, value: Term) -> bool {
    let uses = solver.sleepers(var).map(|(_, it)| it).filter(|it| solver.store.resolve(it.at.guard) == Term::LIVE);
    uses.cloned().collect::<Vec<_>>().iter().any(|constraint| {
        let is_var = |solver: &Solver, term: &Term| solver.store.resolve(*term) == var;
        let Goal::Instance(usage) = &constraint.goal else {
            return constraint.inputs.first().is_some_and(|it| is_var(solver, it))
                && fails_for(solver, constraint, value);
        };
        let args = &constraint.inputs[constraint.inputs.len() - usage.constants.len()..];
        (0..args.len()).any(|at| is_var(solver, &args[at]) && refuses(solver, usage.callee, at, value))
    })
}

/// The same, also of the variables and branches that its value goes to.
pub fn is_refused_onward(solver: &mut Solver, var: Term) -> bool {
    let (mut pending, mut seen) = (vec![var], FxHashSet::from_iter([var]));
    while let Some(var) = pending.pop().filter(|_| seen.len() < MAX_FOLLOWED) {
        let value = solver.store.nilable(var);
        if solver.store.as_var(var).is_some_and(|var| var.refuses_nil) || is_refused_by_a_use(solver, var, value) {
            return true;
        }
        let store = &solver.store;
        let is_var = |term: &Term| store.resolve(*term) == var;
        let takes_it = |pair: &[Term]| is_var(&pair[0]) && store.resolve(pair[1]) == Term::LIVE;
        for (_, it) in solver.sleepers(var).filter(|(_, it)| store.resolve(it.at.guard) == Term::LIVE) {
            let next = match it.goal {
                Goal::Binary(BinaryOp::Eq | BinaryOp::Ne, _) => continue,
                Goal::Binary(..) if is_var(&it.inputs[1]) && store.numbers(store.resolve(it.inputs[0])).is_some() => {
                    return true;
                }
                Goal::Convert(_) if is_var(&it.inputs[0]) && !admits_nil(solver, it.inputs[1]) => return true,
                Goal::Convert(_) if is_var(&it.inputs[0]) => it.inputs[1],
                Goal::First { adds_nil: false } if is_var(&it.inputs[0]) => it.output(),
                Goal::Join(_) if it.inputs.chunks(2).any(takes_it) => it.output(),
                _ => continue,
            };
            pending.extend(Some(store.resolve(next)).filter(|next| store.is_unknown(*next) && seen.insert(*next)));
        }
    }
    false
}

/// Whether the two functions are inferred together. One whose body is still being read is in a cycle with all that is.
pub fn in_one_cycle(solver: &mut Solver, a: DefId, b: DefId) -> bool {
    let group = |function: DefId| Some(probe::look_into(solver, function)?.group.clone());
    match [a, b].map(group) {
        [Some(a), Some(b)] => Rc::ptr_eq(&a, &b),
        [a, b] => a.is_none() && b.is_none(),
    }
}

/// For a requirement of which `value` would be the first input.
fn fails_for(solver: &mut Solver, requirement: &Constraint, value: Term) -> bool {
    let method = match &requirement.goal {
        Goal::Convert(_) => return requirement.inputs[1].is_ground() && !admits_nil(solver, requirement.inputs[1]),
        Goal::Apply(_) | Goal::Copy(_) => return true,
        Goal::Field(name, _) => *name,
        Goal::Call(call) if let Callee::Method(name) = call.callee => name,
        Goal::Binary(BinaryOp::Eq | BinaryOp::Ne, _) => return false,
        Goal::Binary(op, _) => op.method().into(),
        Goal::Index { .. } | Goal::Store(_) => "index".into(),
        Goal::Iterate => "iter".into(),
        _ => return false,
    };
    !members::METHODS_OF_NIL.contains(&method.as_str())
        && members::methods_of(solver, value, method, requirement.at.item).is_empty()
}

fn admits_nil(solver: &Solver, ty: Term) -> bool {
    Trial::exact().admits_nil(&solver.store, ty) != Fit::No
}

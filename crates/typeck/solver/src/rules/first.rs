//! A variable's type is that of its first value.

use dino_types::{Foreign, Term};

use crate::{Constraint, Goal, Solver, Step, Tier};

pub fn solve_first(solver: &mut Solver, constraint: &Constraint, adds_nil: bool, allowed: Tier) -> Step {
    let (value, variable) = (solver.store.resolve(constraint.inputs[0]), constraint.output());
    if solver.store.is_unknown(value) && allowed < Tier::Loose {
        return Step::Wait(Some(Tier::Loose));
    }
    let mut literals = solver.store.variables([value]);
    literals
        .retain(|var| solver.store.as_var(*var).is_some_and(|it| it.literal.is_some() && it.foreign == Foreign::No));
    // A literal that other constraints share, as in `let g = gcd(10, n)`, gets its type from them if it can.
    let tiers = literals.iter().flat_map(|literal| {
        solver.sleepers(*literal).map(|(_, other)| match other.goal {
            Goal::Convert(_) if solver.store.is_unknown(other.inputs[0]) => Tier::Backward,
            _ => Tier::Likely,
        })
    });
    if let Some(tier) = tiers.max().filter(|tier| allowed < *tier) {
        return Step::Wait(Some(tier));
    }
    for literal in literals {
        solver.store.settle(literal);
    }
    let declared = match value {
        Term::NIL => solver.store.open_nil(),
        _ if adds_nil => solver.store.nilable(value),
        _ => value,
    };
    match solver.store.is_unknown(variable) {
        true => solver.equate(declared, variable, constraint.at),
        false => solver.convert(value, variable, constraint.at, None),
    }
    Step::Done
}

//! A rule for each kind of constraint. It finishes the constraint, or says what kind of guess it could go on with.

mod access;
mod call;
mod convert;
mod copy;
mod dispatch;
mod first;
mod function_value;
mod index;
mod insist;
mod instance;
mod interface;
mod join;
mod link;
mod method;
mod miss;
mod nil_taking;
mod operator;
mod parts;
pub(crate) mod probe;
mod protocol;
mod raise;
mod refine;
mod reflection;
mod spare_nil;

use dino_diagnostics::Diagnostic;
use dino_types::Term;

use crate::{Constraint, Goal, Solver, Step, Tier};
pub use call::fail_undecided;
pub use index::waits_for_constants;
pub use probe::{Probes, apply_requirements};
pub use raise::close;

/// Takes the constraint as far as it can go with guesses up to `allowed`.
pub fn run(solver: &mut Solver, constraint: &mut Constraint, allowed: Tier) -> Step {
    dino_diagnostics::focus_on(constraint.at.span);
    match solver.store.resolve(constraint.at.guard) {
        Term::LIVE => {}
        // Guards that a dead constraint would have decided are dead too.
        guard if guard.is_ground() => return solver.fill_outputs(constraint, Term::NEVER),
        _ => return Step::BLOCKED,
    }
    let outer = solver.conversions.asker.replace(constraint.at.item);
    let step = match constraint.goal.clone() {
        Goal::Equal => convert::solve_equal(solver, constraint, allowed),
        Goal::Convert(_) | Goal::Matches => convert::solve_conversion(solver, constraint, allowed),
        Goal::Supplies(method) => interface::solve_supplies(solver, constraint, method, allowed),
        Goal::Destructure { refutable } => access::solve_destructure(solver, constraint, refutable, allowed),
        Goal::Join(_) => join::solve_join(solver, constraint, allowed),
        Goal::First { adds_nil } => first::solve_first(solver, constraint, adds_nil, allowed),
        Goal::Call(call) => call::solve_call(solver, constraint, &call, allowed),
        Goal::Value(call) => function_value::solve_value(solver, constraint, &call, allowed),
        Goal::Apply(arguments) => function_value::solve_apply(solver, constraint, &arguments),
        Goal::Instance(usage) => instance::solve_instance(solver, constraint, &usage, allowed),
        Goal::Binary(op, role) => operator::solve_binary(solver, constraint, op, role, allowed),
        Goal::Unary(op) => operator::solve_unary(solver, constraint, op),
        Goal::Gives(protocol, method) => protocol::solve_gives(solver, constraint, protocol, method, allowed),
        Goal::Field(name, access) => access::solve_field(solver, constraint, name, access),
        Goal::Copy(names) => copy::solve_copy(solver, constraint, &names),
        Goal::Select { fields, rest, refutable } => access::solve_select(solver, constraint, &fields, rest, refutable),
        Goal::Index { constants, keeps_miss } => {
            index::solve_index(solver, constraint, &constants, keeps_miss, allowed)
        }
        Goal::Store(constants) => index::solve_index(solver, constraint, &constants, false, allowed),
        Goal::Mutate(holders) => index::solve_mutate(solver, constraint, &holders),
        Goal::Iterate => access::solve_iterate(solver, constraint),
        Goal::RangeBound => access::solve_range_bound(solver, constraint),
        Goal::ShiftCount => operator::solve_shift_count(solver, constraint),
        Goal::Unwrap | Goal::Try => access::solve_unwrap(solver, constraint),
        Goal::Refine(refinement) => refine::solve_refine(solver, constraint, refinement, allowed),
        Goal::Insist(taker) => insist::solve_insist(solver, constraint, &taker, allowed),
        Goal::SpareNil(kind) => spare_nil::solve_spare_nil(solver, constraint, kind, allowed),
        Goal::Test => refine::solve_test(solver, constraint, allowed),
        Goal::Reflect(intrinsic) => reflection::solve_reflect(solver, constraint, intrinsic),
        Goal::AnyLive => refine::solve_any_live(solver, constraint),
        Goal::Record(target, how) => {
            solver.record(constraint.at, target, &constraint.inputs, how);
            Step::Done
        }
        Goal::Fail(diagnostic) => solver.fail(constraint, Diagnostic::clone(&diagnostic)),
    };
    solver.conversions.asker = outer;
    solver.check_type_size(constraint.at);
    step
}

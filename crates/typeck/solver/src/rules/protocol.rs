//! The user's `eq`, `lt`, `hash` and `to_str`, where it is the language that calls them.
//!
//! Such a method is chosen whatever it gives, and is then held to the protocol's result. Otherwise one with a wrong
//! result would just not fit, and the derived one would run in its place.

use dino_diagnostics::{Code, Diagnostic};
use dino_hir::Protocol;
use dino_nir::DefId;
use dino_types::{NumberSet, Term};

use crate::overload::Request;
use crate::{Call, Constraint, Failure, Goal, Origin, Solver, Step, Tier, overload};

/// The call, marked as one of `protocol` if it may reach a method of the user's.
pub fn marked(call: &Call, protocol: Option<Protocol>, methods: &[DefId]) -> Call {
    Call { protocol: protocol.filter(|_| methods.iter().any(|method| !method.package.is_builtin())), ..call.clone() }
}

/// The types by which to choose among `methods`. One with the right result goes before any other.
pub fn request<'a>(solver: &mut Solver, constraint: &'a Constraint, call: &Call, methods: &[DefId]) -> Request<'a> {
    let Some(protocol) = call.protocol else { return Request::of(constraint, call) };
    let exact = Request { result: solver.lang.result_of(protocol), ..Request::of(constraint, call) };
    if overload::may_fit(solver, methods, exact) { exact } else { Request { result: solver.store.fresh(), ..exact } }
}

/// Gives the call its result, and requires that of the method to agree.
pub fn require_result(solver: &mut Solver, constraint: &Constraint, protocol: Protocol, method: DefId, result: Term) {
    if protocol != Protocol::Hash {
        solver.produce(constraint, solver.lang.result_of(protocol));
    }
    let outputs = if protocol == Protocol::Hash { &constraint.outputs[..] } else { &[] };
    solver.require(Goal::Gives(protocol, method), &[result], outputs, constraint.at);
}

pub fn solve_gives(
    solver: &mut Solver,
    constraint: &Constraint,
    protocol: Protocol,
    method: DefId,
    allowed: Tier,
) -> Step {
    let (result, expected) = (constraint.inputs[0], solver.lang.result_of(protocol));
    if solver.store.is_unknown(result) {
        if allowed < Tier::Loose {
            return Step::Wait(Some(Tier::Loose));
        }
        solver.equate(expected, result, constraint.at);
    }
    let result = match solver.known_operand(constraint) {
        Ok(result) => result,
        Err(step) => return step,
    };
    if protocol == Protocol::Hash && solver.store.restrict(result, NumberSet::INTEGERS) {
        return solver.produce(constraint, result);
    }
    if result == expected {
        return Step::Done;
    }
    let failure = Failure::new(method, wrong_result(solver, protocol, method, result, constraint.at));
    solver.agenda.top_mut().failures.push(failure);
    solver.fill_outputs(constraint, Term::ERROR)
}

fn wrong_result(solver: &Solver, protocol: Protocol, method: DefId, result: Term, at: Origin) -> Diagnostic {
    let (def, found) = (solver.names.def(method), solver.spell(result));
    let needed = match protocol {
        Protocol::Hash => "an integer".to_owned(),
        _ => format!("`{}`", solver.spell(solver.lang.result_of(protocol))),
    };
    let mut diagnostic = Diagnostic::error(Code::TypeMismatch, format!("`{}` must give {needed}", def.name))
        .label(def.span, format!("this gives `{found}`"))
        .help(match result {
            Term::UNIT => "remove the last `;` of its body: otherwise the value is `()`".to_owned(),
            _ => format!("make it give {needed}, or give it a name that the language does not call"),
        });
    if !at.item.package.is_builtin() {
        diagnostic = diagnostic.label(at.span, "the language calls it here");
    }
    diagnostic
}

//! What `receiver.name(…)` calls: a method, a derived one, one of `Iter`, or a field.

use std::rc::Rc;

use dino_arena::Name;
use dino_diagnostics::{Code, Diagnostic};
use dino_hir::{Protocol, Role};
use dino_nir::{BinaryOp, DefId, LangItem, Release};
use dino_types::{Head, NumberSet, Term};

use crate::messages::missing;
use crate::overload::Request;
use crate::rules::{call, dispatch, insist, operator, protocol};
use crate::{Call, Callee, Constraint, Goal, How, Origin, Solver, Step, Target, Tier, members, overload};

pub fn call_method(solver: &mut Solver, constraint: &Constraint, call: &Call, name: Name, allowed: Tier) -> Step {
    let (request, at) = (Request::of(constraint, call), constraint.at);
    let receiver = solver.store.resolve(request.args[0]);
    if solver.store.is_unknown(receiver) {
        return Step::BLOCKED;
    }
    if call.type_args > 0 {
        return call_with_type_args(solver, constraint, call, name, allowed);
    }
    let is_number = solver.store.numbers(receiver).is_some();
    let operator = BinaryOp::ALL.into_iter().find(|op| request.args.len() == 2 && name == op.method());
    if let Some(op) = operator.filter(|op| is_number || op.is_comparison()) {
        return operator::solve_binary(solver, constraint, op, call.role, allowed);
    }
    if solver.store.as_literal(receiver).is_some() && name == "to_str" && request.args.len() == 1 {
        solver.record(at, Target::Protocol(Protocol::ToStr), request.args, How::plain(call.role));
        return solver.produce(constraint, solver.lang.str);
    }
    if let Some(step) = type_literal_receiver(solver, receiver, name, request, at, allowed) {
        return step;
    }
    let receiver = solver.store.resolve(receiver);
    let mut methods = members::methods_of(solver, receiver, name, at.item);
    // A message names all the candidates, so the others are left out only if one of these may fit.
    let likely = overload::index::likely_candidates(solver, &methods, request.args);
    if likely.len() < methods.len() && overload::may_fit(solver, &likely, request) {
        methods = likely;
    }
    methods.retain(|method| members::extends(solver, *method, receiver));
    if call.role == Role::Main && gives_way(solver, &methods, receiver, name, request.args.len(), at) {
        return match members::field_type(solver, receiver, name) {
            Some(_) => call_field(solver, constraint, call, receiver, name),
            None => call_through_iter(solver, constraint, call),
        };
    }
    let derived = derived_method(solver, receiver, name, request.args.len(), at);
    let is_by_language = call.role != Role::Main || at.item.package.is_builtin();
    let protocol =
        derived.filter(|protocol| is_by_language && !matches!(protocol, Protocol::HashInto | Protocol::Write));
    let marked = protocol.map(|protocol| protocol::marked(call, Some(protocol), &methods));
    let call = marked.as_ref().unwrap_or(call);
    let request = protocol::request(solver, constraint, call, &methods);
    match derived {
        _ if !methods.is_empty() && (derived.is_none() || overload::may_fit(solver, &methods, request)) => {
            call::call_one_of(solver, constraint, call, &methods, allowed)
        }
        Some(protocol) => {
            solver.record(at, Target::Derived(protocol), &[receiver], How::plain(call.role));
            solver.produce(constraint, solver.lang.result_of(protocol))
        }
        None if members::borrows_from_iter(solver, receiver, name, at.item) && call.role == Role::Main => {
            call_through_iter(solver, constraint, call)
        }
        None if let Some(step) = dispatch::receiver(solver, constraint, call, name) => step,
        None => call_field(solver, constraint, call, receiver, name),
    }
}

/// Narrows a literal to the types that have the method, and when it may, to the first with which the call fits.
pub fn type_literal_receiver(
    solver: &mut Solver,
    receiver: Term,
    name: Name,
    request: Request,
    at: Origin,
    allowed: Tier,
) -> Option<Step> {
    let fitting = solver.store.as_literal(receiver)?.iter().filter_map(|number| {
        let methods = members::methods_of(solver, Term::number(number), name, at.item);
        let args = [&[Term::number(number)], &request.args[1..]].concat();
        Some((number, overload::oldest_that_may_fit(solver, &methods, Request { args: &args, ..request })?))
    });
    let fitting: Vec<_> = Release::oldest(&Vec::from_iter(fitting), |(_, since)| since);
    let fitting: NumberSet = fitting.into_iter().map(|(number, _)| number).collect();
    if solver.store.restrict(receiver, fitting) && fitting.only().is_none() && allowed < Tier::Likely {
        return Some(Step::Wait(Some(Tier::Likely)));
    }
    solver.store.settle(solver.store.resolve(receiver));
    None
}

/// Whether `std` has gained all of a type's `methods` since the call meant a field, or a method of `Iter`.
fn gives_way(solver: &mut Solver, methods: &[DefId], receiver: Term, name: Name, count: usize, at: Origin) -> bool {
    let since = methods.iter().map(|method| solver.written(*method).since).min();
    let Some(since) = since.filter(|since| since.is_addition()) else { return false };
    if let Some(field) = members::field_type(solver, receiver, name) {
        return solver.store.is_unknown(field)
            || solver.store.head(solver.store.resolve(field)) == Some(Head::Function);
    }
    let iter = solver.store.con(solver.lang.iter, [Term::UNIT]);
    let is_iter = solver.store.head(receiver) == Some(solver.lang.iter);
    (!is_iter && members::has_next(solver, receiver, at.item))
        && members::methods_of(solver, iter, name, at.item).iter().any(|method| {
            let written = solver.written(*method);
            written.since < since && written.counts().contains(&count)
        })
}

/// Only a method that is written somewhere has type parameters.
fn call_with_type_args(solver: &mut Solver, constraint: &Constraint, call: &Call, name: Name, allowed: Tier) -> Step {
    let (request, at) = (Request::of(constraint, call), constraint.at);
    if let Some(step) = type_literal_receiver(solver, solver.store.resolve(request.args[0]), name, request, at, allowed)
    {
        return step;
    }
    let receiver = solver.store.resolve(request.args[0]);
    let mut methods = members::methods_of(solver, receiver, name, at.item);
    methods.retain(|method| members::extends(solver, *method, receiver));
    let diagnostic = match () {
        () if !methods.is_empty() => return call::call_one_of(solver, constraint, call, &methods, allowed),
        () if members::borrows_from_iter(solver, receiver, name, at.item) => {
            return call_through_iter(solver, constraint, call);
        }
        () if let Some(step) = dispatch::receiver(solver, constraint, call, name) => return step,
        () if members::field_type(solver, receiver, name).is_some()
            || derived_method(solver, receiver, name, request.args.len(), at).is_some() =>
        {
            Diagnostic::error(Code::WrongArgumentCount, format!("`{name}` takes no type arguments"))
                .label(at.span, format!("it is given {}", call.type_args))
        }
        () => return call_field(solver, constraint, call, receiver, name),
    };
    solver.fail(constraint, diagnostic)
}

/// A method that the type has by its structure.
fn derived_method(solver: &mut Solver, receiver: Term, name: Name, arity: usize, at: Origin) -> Option<Protocol> {
    let method = match (name.as_str(), arity) {
        ("to_str", 1) => Protocol::ToStr,
        ("hash", 1) => Protocol::Hash,
        ("_hash_into", 2) => Protocol::HashInto,
        ("_write_to", 2) => Protocol::Write,
        _ => return None,
    };
    // An opaque type is written by its own `to_str`, and hashed by its own `hash`.
    let is_served = method
        .served_by()
        .is_some_and(|own| !members::methods_of(solver, receiver, own.method().into(), at.item).is_empty());
    let has_text = matches!(method, Protocol::ToStr | Protocol::Write) && solver.store.is_interface(receiver);
    (is_served || has_text || members::has_structure(solver, receiver)).then_some(method)
}

/// Makes the same call on an `Iter` of the receiver.
fn call_through_iter(solver: &mut Solver, constraint: &Constraint, call: &Call) -> Step {
    let (at, iter) = (constraint.at, solver.store.patient());
    let callee = Callee::Items(solver.names.lang(LangItem::IterFromNext).into_iter().collect());
    let wrap = Call::of(callee, 1, at.span, Role::Iterator);
    solver.require(Goal::Call(Rc::new(wrap)), &constraint.inputs[..1], &[iter], at);
    let inputs = [&[iter], &constraint.inputs[1..]].concat();
    solver.require(Goal::Call(Rc::new(call.clone())), &inputs, &constraint.outputs, at);
    Step::Done
}

fn call_field(solver: &mut Solver, constraint: &Constraint, call: &Call, receiver: Term, name: Name) -> Step {
    let at = constraint.at;
    let Some(field) = members::field_type(solver, receiver, name).filter(|_| call.role == Role::Main) else {
        let diagnostic =
            missing::no_method(solver, constraint.inputs[0], name, call.arguments.len(), call.operator.as_deref(), at);
        return solver.fail(constraint, diagnostic);
    };
    if let Some(diagnostic) = members::private_field(solver, receiver, name, at) {
        return solver.fail(constraint, diagnostic);
    }
    let field = if call.is_field_tested { insist::without_nil(solver, field) } else { field };
    let inputs = [&[field], &Request::of(constraint, call).args[1..]].concat();
    solver.require(Goal::Apply(call.arguments[1..].into()), &inputs, &constraint.outputs, at);
    Step::Done
}

//! Calls of named functions, from the candidates to the callee's signature.

use std::rc::Rc;

use dino_arena::Name;
use dino_diagnostics::{Code, Diagnostic};
use dino_nir::{BinaryOp, DefId, LangItem, PkgId};
use dino_types::Term;

use crate::messages::{candidates, missing};
use crate::overload::{Choice, Request, count};
use crate::rules::{dispatch, method, protocol, reflection};
use crate::{
    Call, Callee, Candidates, Constraint, Goal, How, Origin, Solver, SpareNil, Step, Target, Tier, Use, members,
    messages, overload,
};

pub fn solve_call(solver: &mut Solver, constraint: &Constraint, call: &Call, allowed: Tier) -> Step {
    let request = Request::of(constraint, call);
    let operands = if let Callee::Method(_) = call.callee { &request.args[..1] } else { &[] };
    if let Some(step) = solver.skip_unreached(constraint, operands) {
        return step;
    }
    match &call.callee {
        Callee::Items(set) => call_one_of(solver, constraint, call, set, allowed),
        Callee::Method(name) => method::call_method(solver, constraint, call, *name, allowed),
        Callee::Member(name) => match static_members(solver, constraint, *name) {
            Ok(members) => call_one_of(solver, constraint, call, &members, allowed),
            Err(step) => step,
        },
    }
}

/// Makes `callee` the function that the constraint calls, with the constraint's inputs in the order that it takes.
pub fn commit(solver: &mut Solver, constraint: &Constraint, call: &Call, callee: DefId, how: How) -> Step {
    let (request, at) = (Request::of(constraint, call), Origin { captured: Term::UNIT, ..constraint.at });
    let callee = count::form_for(solver, callee, request.args.len());
    if let Some(diagnostic) = misuse(solver, call, callee, request, at) {
        return solver.fail(constraint, diagnostic);
    }
    let Some(callable) = solver.items.clone().callable(solver, callee) else {
        return solver.fill_outputs(constraint, Term::ERROR);
    };
    let (signature, how) = (&callable.signature, How { may_widen: callable.may_widen, ..how });
    let written = solver.written(callee);
    for (slot, generic) in written.captured_in(signature) {
        let handed = members::field_type(solver, solver.store.resolve(constraint.at.captured), slot);
        let ty = handed.unwrap_or_else(|| solver.module_variable(solver.names.def(callee).module, slot));
        solver.equate(ty, generic, at);
    }
    let generics = &signature.generics()[..written.declared_generics()];
    for (given, generic) in request.type_args.iter().rev().zip(generics.iter().rev()) {
        solver.equate(*given, *generic, at);
    }
    if let Some(owner) = request.owner {
        solver.equate(owner, signature.owner(), at);
    }
    for (position, (arg, param)) in request.args.iter().zip(signature.params()).enumerate() {
        let at = at.with_span(call.arguments[position].span);
        let because = written.param_spans.get(position).copied();
        if callable.sole_uses.get(position) == Some(&true) {
            pass_generic(solver, *arg, *param, at);
        } else if position == 0 && solver.names.def(callee).lang == Some(LangItem::Successors) {
            solver.require(Goal::SpareNil(SpareNil::FirstItem(because)), &[*arg], generics, at);
        } else {
            solver.convert(*arg, *param, at, because);
        }
    }
    // `prim` declares a shift once, for any type of count.
    let is_shift = |name: Name| name == BinaryOp::Shl.method() || name == BinaryOp::Shr.method();
    if callee.package == PkgId::PRIM && !written.has_body && is_shift(solver.name_of(callee)) {
        solver.require(Goal::ShiftCount, &request.args[1..], &[], at);
    }
    if let Some(intrinsic) = written.reflection {
        reflection::require(solver, intrinsic, generics, at);
    }
    let (result, output) = (signature.result(), constraint.output());
    if let Some(protocol) = call.protocol {
        protocol::require_result(solver, constraint, protocol, callee, result);
    } else if solver.store.is_unknown(output) || solver.store.is_unknown(result) {
        solver.produce_in(output, result, at);
    } else {
        solver.convert(result, output, at, None);
    }
    solver.record(at, Target::Item(callee, Rc::default()), &signature.terms, how);
    if callable.has_requirements {
        let constants = call.arguments.iter().map(|argument| argument.constants.clone()).collect();
        let inputs = &signature.terms[..signature.terms.len() - 1];
        solver.require(Goal::Instance(Rc::new(Use { callee, constants, how })), inputs, &[result], at);
    }
    Step::Done
}

pub fn fail_undecided(solver: &mut Solver, constraint: &Constraint) {
    let (Goal::Call(call) | Goal::Value(call)) = &constraint.goal else {
        let diagnostic = Diagnostic::error(Code::AmbiguousOverload, "the result of this call is not decided")
            .label(constraint.at.span, "it depends on the type that is expected here")
            .help("say which type is wanted, as in `let n: int = …`");
        solver.fail(constraint, diagnostic);
        return;
    };
    let (request, item) = (Request::of(constraint, call), constraint.at.item);
    let candidates = match &call.callee {
        Callee::Items(set) => Candidates::from_slice(set),
        Callee::Method(name) => members::methods_of(solver, solver.store.resolve(request.args[0]), *name, item),
        Callee::Member(name) => static_members(solver, constraint, *name).unwrap_or_default(),
    };
    let diagnostic = candidates::ambiguous(solver, &describe_callee(solver, call), &candidates, request, constraint.at);
    solver.fail(constraint, diagnostic);
}

pub fn describe_callee(solver: &Solver, call: &Call) -> String {
    match (&call.callee, call.operator) {
        (_, Some(operator)) => format!("`{operator}`"),
        (Callee::Items(set), _) => format!("`{}`", solver.name_of(set[0])),
        (Callee::Method(name) | Callee::Member(name), _) => format!("`{name}`"),
    }
}

pub fn call_one_of(solver: &mut Solver, constraint: &Constraint, call: &Call, set: &[DefId], allowed: Tier) -> Step {
    let (request, how) = (Request::of(constraint, call), How::plain(call.role));
    if call.operator.is_none() {
        let given = request.args.len();
        if let Some(only) = count::sole_candidate(solver, set, given) {
            // A plain function with no overloads is never chosen for each member.
            let may_split = !matches!(call.callee, Callee::Items(_))
                && request.args.iter().any(|arg| solver.store.members(*arg).len() > 1)
                && !overload::may_fit(solver, set, Request { widens: true, ..request });
            let split = may_split.then(|| call_for_members(solver, constraint, call, set)).flatten();
            return split.unwrap_or_else(|| commit(solver, constraint, call, only, how));
        }
        if count::is_one_function_and_additions(solver, set) && !count::counts_of(solver, set).contains(&given) {
            let has_receiver = matches!(call.callee, Callee::Method(_));
            let diagnostic = candidates::wrong_count(solver, set, given, has_receiver, constraint.at);
            return solver.fail(constraint, diagnostic);
        }
    }
    let chosen =
        [false, true].into_iter().find_map(|widens| call_chosen(solver, constraint, call, set, how, widens, allowed));
    chosen.or_else(|| call_for_members(solver, constraint, call, set)).unwrap_or_else(|| {
        let diagnostic = candidates::no_overload(solver, &describe_callee(solver, call), set, request, constraint.at);
        solver.fail(constraint, diagnostic)
    })
}

/// For a call that fits none of `set`: one for each member of a union among its operands.
fn call_for_members(solver: &mut Solver, constraint: &Constraint, call: &Call, set: &[DefId]) -> Option<Step> {
    match call.callee {
        Callee::Method(name) if let Some(step) = dispatch::receiver(solver, constraint, call, name) => Some(step),
        _ => dispatch::argument(solver, constraint, call, set),
    }
}

/// Gives `None` if no candidate fits.
pub fn call_chosen(
    solver: &mut Solver,
    constraint: &Constraint,
    call: &Call,
    set: &[DefId],
    how: How,
    widens: bool,
    allowed: Tier,
) -> Option<Step> {
    let request = Request { widens, ..protocol::request(solver, constraint, call, set) };
    let choice = overload::choose(solver, set, request, allowed);
    let skipped = solver.skip_unreached(constraint, request.args);
    skipped.or_else(|| match choice {
        Choice::Winner(winner) => Some(commit(solver, constraint, call, winner, how)),
        Choice::Wait(tier) => Some(Step::Wait(tier)),
        Choice::NoneFits => None,
        Choice::Ambiguous(fitting) => {
            let diagnostic =
                candidates::ambiguous(solver, &describe_callee(solver, call), &fitting, request, constraint.at);
            Some(solver.fail(constraint, diagnostic))
        }
    })
}

pub fn static_members(solver: &mut Solver, constraint: &Constraint, name: Name) -> Result<Candidates, Step> {
    let owner = solver.store.resolve(constraint.inputs[constraint.inputs.len() - 1]);
    if let Some(step) = solver.skip_unreached(constraint, &[owner]) {
        return Err(step);
    }
    if solver.store.as_var(owner).is_some() {
        return Err(Step::BLOCKED);
    }
    let mut members = members::members_of(solver, owner, name, constraint.at.item);
    members.retain(|member| members::extends(solver, *member, owner));
    if members.is_empty() {
        let diagnostic = missing::no_member(solver, owner, name, constraint.at);
        return Err(solver.fail(constraint, diagnostic));
    }
    Ok(members)
}

/// Gives a type parameter that nothing else in the signature mentions the type of its argument.
fn pass_generic(solver: &mut Solver, arg: Term, param: Term, at: Origin) {
    let arg = if solver.store.resolve(arg) == Term::NIL { solver.store.open_nil() } else { arg };
    solver.equate(arg, param, at);
    solver.store.mark(arg, |literal| literal.firm = true);
}

#[inline(never)]
fn misuse(solver: &mut Solver, call: &Call, callee: DefId, request: Request, at: Origin) -> Option<Diagnostic> {
    let (written, def) = (solver.written(callee), solver.names.def(callee));
    let what = || format!("`{}`", def.name);
    // The function for a default hands on all its generics, with those of its `impl` block.
    let is_from_default = solver.names.def(at.item).default_of == Some(def.default_of.unwrap_or(callee));
    let generics = if is_from_default { written.declared_generics() } else { written.own_generics };
    let is_member = !matches!(call.callee, Callee::Items(_));
    let diagnostic = match () {
        () if written.broken => return None,
        () if is_member && def.name.starts_with('_') && !members::shares_privacy(at.item, callee) => {
            messages::private(def.name, at.span)
        }
        () if written.arity != request.args.len() => {
            candidates::wrong_count(solver, &[callee], request.args.len(), matches!(call.callee, Callee::Method(_)), at)
        }
        () if ![0, written.own_generics, generics].contains(&request.type_args.len()) => {
            let message = format!("{} takes {}", what(), messages::count(written.own_generics, "type argument"));
            Diagnostic::error(Code::WrongArgumentCount, message)
                .label(at.span, format!("it is given {}", request.type_args.len()))
        }
        () => return None,
    };
    Some(if callee.package.is_builtin() { diagnostic } else { diagnostic.label(def.span, "it is defined here") })
}

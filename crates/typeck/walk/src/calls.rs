//! Calls, and functions and constants as values.

use std::rc::Rc;

use dino_hir::Role;
use dino_nir::{DefId, ExprId, ExprKind, Ident, TypeId};
use dino_solver::messages::Clue;
use dino_solver::overload::count;
use dino_solver::{Argument, Call, Callee, Goal, Origin, Taker};
use dino_types::{Term, Terms};

use crate::sinks::Sink;
use crate::walker::Walker;
use crate::{captured, constants, control, expr, forms, insist, paths, shaped, sinks, written};

pub fn call(walker: &mut Walker, expr: ExprId, callee: ExprId, args: &[ExprId]) -> Term {
    if let ExprKind::Variant(path) = walker.code.exprs[callee].kind {
        return shaped::construct_variant(walker, expr, path, args);
    }
    let Some((named, extra, type_args)) = named_callee(walker, callee) else {
        let function = insist::infer_operand(walker, callee);
        let (mut inputs, arguments) = arguments(walker, args, None);
        for (position, (arg, ty)) in args.iter().zip(&mut inputs).enumerate() {
            *ty = insist::given_to(walker, *arg, *ty, Taker::Parameter(position), &[function]);
        }
        inputs.insert(0, function);
        let at = walker.site(expr);
        let param = forms::as_local(walker.code, callee).filter(|local| walker.variables.is_param(*local));
        if let Some(param) = param.filter(|_| walker.solver.store.is_unknown(function)) {
            walker.solver.note(Clue::CalledParam { param: walker.code.locals[param].span, call: at.span });
        }
        if let Some(local) = forms::as_local(walker.code, callee)
            && let Some(first_call) = walker.variables.note_call(local, at.span)
        {
            let variable = walker.code.locals[local].span;
            for arg in args.iter().map(|arg| walker.code.exprs[*arg].span) {
                walker.solver.note(Clue::LaterClosureArg { arg, first_call, variable });
            }
        }
        let result = walker.derive(Goal::Apply(arguments.into()), &inputs, at);
        return after_call(walker, result);
    };
    let only = match &named {
        Callee::Items(set) => count::sole_candidate(walker.solver, set, args.len()),
        _ => None,
    };
    let (mut inputs, arguments) = arguments(walker, args, only);
    inputs.extend(extra);
    let at = walker.site(expr);
    let result = require_call(
        walker,
        Call { arguments, type_args, ..Call::of(named, 0, at.span, Role::Main) },
        args,
        inputs,
        at,
    );
    // Under an undecided `is` the call is held, but the code after it must know whether it is reached.
    let never_returns = only.is_some_and(|def| walker.solver.written(def).fixed_result() == Some(Term::NEVER));
    after_call(walker, if never_returns { Term::NEVER } else { result })
}

pub fn method_call(
    walker: &mut Walker,
    expr: ExprId,
    receiver: ExprId,
    name: Ident,
    type_args: &[TypeId],
    args: &[ExprId],
) -> Term {
    let is_field_tested = paths::is_field_present(walker, receiver, name.name);
    let args = [&[receiver], args].concat();
    let (mut inputs, arguments) = arguments(walker, &args, None);
    inputs.extend(written::lower_all(walker, type_args));
    let at = walker.site(expr).with_span(name.span.to(walker.span(expr)));
    let call = Call {
        callee: Callee::Method(name.name),
        arguments,
        type_args: type_args.len(),
        role: Role::Main,
        operator: None,
        protocol: None,
        is_field_tested,
    };
    let result = require_call(walker, call, &args, inputs, at);
    after_call(walker, result)
}

pub fn item_value(walker: &mut Walker, expr: ExprId, def: DefId) -> Term {
    if let Some(handed) = captured::global(walker, def) {
        return handed;
    }
    let at = walker.site(expr);
    let call = Call::of(Callee::Items(Rc::new([def])), 0, at.span, Role::Main);
    walker.derive(Goal::Call(Rc::new(call)), &[], at)
}

pub fn function_value(walker: &mut Walker, expr: ExprId) -> Term {
    let Some((callee, inputs, type_args)) = named_callee(walker, expr) else { return Term::ERROR };
    let call = Call { type_args, ..Call::of(callee, 0, walker.span(expr), Role::Main) };
    let (value, at) = (walker.solver.store.fresh(), walker.site(expr));
    walker.require(Goal::Value(Rc::new(call)), &inputs, &[value], at);
    value
}

/// The functions that a path names, with its type arguments and then its owner, and how many type arguments.
fn named_callee(walker: &mut Walker, callee: ExprId) -> Option<(Callee, Terms, usize)> {
    match &walker.code.exprs[callee].kind {
        ExprKind::Functions { set, type_args } => {
            Some((Callee::Items(set.clone()), written::lower_all(walker, type_args), type_args.len()))
        }
        ExprKind::Member { ty, name, type_args } => {
            let mut inputs = written::lower_all(walker, type_args);
            inputs.push(written::lower(walker, *ty));
            Some((Callee::Member(name.name), inputs, type_args.len()))
        }
        _ => None,
    }
}

fn arguments(walker: &mut Walker, args: &[ExprId], callee: Option<DefId>) -> (Terms, Vec<Argument>) {
    let written = callee.map(|def| walker.solver.written(def));
    let walk = |(position, arg): (usize, &ExprId)| {
        let expected = written.as_ref().and_then(|written| written.fixed_param(position));
        let ty = match expected {
            Some(param) if control::is_branching(&walker.code.exprs[*arg].kind) => {
                sinks::send(walker, *arg, Sink::Place(param, None));
                param
            }
            _ => expr::infer_expecting(walker, *arg, expected),
        };
        (ty, Argument { span: walker.span(*arg), constants: constants::constants_of(walker, *arg) })
    };
    args.iter().enumerate().map(walk).unzip()
}

/// The result is not patient: the place that it goes to may choose the overload, or a literal's type.
fn require_call(walker: &mut Walker, call: Call, args: &[ExprId], mut inputs: Terms, at: Origin) -> Term {
    let call = Rc::new(call);
    insist::arguments(walker, &call, args, &mut inputs);
    let result = walker.solver.store.fresh();
    walker.require(Goal::Call(call), &inputs, &[result], at);
    result
}

fn after_call(walker: &mut Walker, result: Term) -> Term {
    if walker.solver.store.resolve(result) != Term::NEVER || !walker.is_surely_live() && result != Term::NEVER {
        return result;
    }
    walker.flow.reachable = false;
    Term::NEVER
}

//! The type of each kind of expression.

use std::rc::Rc;

use dino_arena::deep;
use dino_hir::Role;
use dino_nir::{BinaryOp, ExprId, ExprKind, Literal, Number, Segment, TypeId};
use dino_solver::messages::Clue;
use dino_solver::{Access, Call, Goal};
use dino_types::{NumberSet, Term};

use crate::sinks::Sink;
use crate::walker::Walker;
use crate::{
    calls, conditions, constants, control, copies, flow, insist, literals, paths, place, script, shaped, sinks,
    variables, written,
};

pub fn infer_expr(walker: &mut Walker, expr: ExprId) -> Term {
    infer_expecting(walker, expr, None)
}

/// `expected` is the type of the place that the value is sure to go to. The caller still converts it.
pub fn infer_expecting(walker: &mut Walker, expr: ExprId, expected: Option<Term>) -> Term {
    let span = walker.span(expr);
    dino_diagnostics::focus_on(span);
    if control::is_branching(&walker.code.exprs[expr].kind) {
        let ty = sinks::joined(walker, span, |walker, sink| sinks::send(walker, expr, sink));
        return if walker.tables.exprs[expr] == Term::NEVER { Term::NEVER } else { ty };
    }
    if conditions::is_test(walker.code, expr) {
        let (yes, no) = conditions::condition(walker, expr);
        walker.flow = flow::merge(walker, yes, no, span);
        return Term::BOOL;
    }
    walker.enter(expr);
    let ty = deep(|| infer_plain(walker, expr, expected));
    walker.tables.exprs[expr] = ty;
    paths::note_read(walker, expr);
    ty
}

pub fn binary(walker: &mut Walker, expr: ExprId, op: BinaryOp, operands: [Term; 2], role: Role) -> Term {
    let at = walker.site(expr);
    if op.is_comparison() {
        walker.require(Goal::Binary(op, role), &operands, &[Term::BOOL], at);
        return Term::BOOL;
    }
    walker.derive(Goal::Binary(op, role), &operands, at)
}

fn infer_plain(walker: &mut Walker, expr: ExprId, expected: Option<Term>) -> Term {
    let span = walker.span(expr);
    match &walker.code.exprs[expr].kind {
        ExprKind::Literal(literal) => literals::literal(walker, literal),
        ExprKind::Interpolation(segments) => interpolation(walker, segments),
        ExprKind::Local(local) => {
            variables::require_assigned(walker, *local, span, "read");
            flow::narrowed(walker, *local)
        }
        ExprKind::Global(def) | ExprKind::Const(def) => calls::item_value(walker, expr, *def),
        ExprKind::Functions { .. } | ExprKind::Member { .. } => calls::function_value(walker, expr),
        ExprKind::Variant(path) => shaped::variant_value(walker, expr, *path),
        ExprKind::Call { callee, args } => calls::call(walker, expr, *callee, args),
        ExprKind::MethodCall { receiver, name, type_args, args } => {
            calls::method_call(walker, expr, *receiver, *name, type_args, args)
        }
        ExprKind::Tuple(elements) => literals::tuple(walker, elements, expected),
        ExprKind::List(_) | ExprKind::Repeat { .. } | ExprKind::Map(_) | ExprKind::Set(_) => {
            literals::collection(walker, expr, expected)
        }
        ExprKind::Record(fields) => literals::record(walker, fields, expected),
        ExprKind::Construct { constructor, fields } => shaped::construct(walker, expr, *constructor, fields),
        &ExprKind::Copy { ty, base, base_is_first, ref fields } => {
            let parts = copies::Parts { base, base_is_first, fields };
            match ty {
                Some(ty) => copies::of_struct(walker, ty, parts, span),
                None => copies::of_record(walker, parts, expected),
            }
        }
        ExprKind::Range { start, end, .. } => literals::range(walker, *start, *end, span),
        ExprKind::Field { base, name } => {
            let base = insist::infer_receiver(walker, *base, &name.name);
            let at = walker.site(expr).with_span(name.span);
            walker.derive(Goal::Field(name.name, Access::Read), &[base], at)
        }
        ExprKind::Index { base, index } => {
            let operands = insist::infer_indexing(walker, *base, *index, false);
            element(walker, expr, *index, operands)
        }
        ExprKind::Unary { op, operand } => {
            let (operand, at) = (insist::infer_receiver(walker, *operand, op.method()), walker.site(expr));
            walker.derive(Goal::Unary(*op), &[operand], at)
        }
        ExprKind::Binary { op, left, right } => {
            let operands = [infer_expr(walker, *left), infer_expr(walker, *right)];
            let operands = insist::operands(walker, *op, [*left, *right], operands);
            binary(walker, expr, *op, operands, Role::Main)
        }
        ExprKind::Unwrap(operand) => {
            let (operand, at) = (infer_expr(walker, *operand), walker.site(expr));
            walker.derive(Goal::Unwrap, &[operand], at)
        }
        ExprKind::Try(operand) => {
            let (operand, at) = (infer_expr(walker, *operand), walker.site(expr));
            let (value, exit) = (walker.solver.store.patient(), walker.solver.store.patient());
            walker.require(Goal::Try, &[operand], &[value, exit], at);
            walker.solver.note(Clue::Question(span, walker.sinks.leaves()));
            match script::is_at_top(walker) {
                true => script::fail_with(walker, expr, exit, span),
                false => sinks::feed(walker, exit, span, walker.sinks.result()),
            }
            value
        }
        ExprKind::Cast { value, ty } => cast(walker, *value, *ty),
        ExprKind::Assign { place, op, value } => place::assign(walker, expr, *place, *op, *value),
        ExprKind::Closure(closure) => control::closure(walker, closure, span, false),
        // The `Optional` around it has given it its type.
        ExprKind::Present => walker.tables.exprs[expr],
        ExprKind::Error => Term::ERROR,
        _ => control::infer_control(walker, expr),
    }
}

pub fn element(walker: &mut Walker, expr: ExprId, index: ExprId, operands: [Term; 2]) -> Term {
    let goal = Goal::Index {
        constants: constants::constants_of(walker, index),
        keeps_miss: walker.usage.keeps_miss.contains(&expr),
    };
    let at = walker.site(expr);
    walker.derive(goal, &operands, at)
}

fn interpolation(walker: &mut Walker, segments: &[Segment]) -> Term {
    for segment in segments {
        let Segment::Value { value, format } = segment else { continue };
        let needs_number = format.needs_number();
        let ty = if needs_number { insist::infer_operand(walker, *value) } else { infer_expr(walker, *value) };
        let at = walker.site(*value);
        let call = Call::method("to_str", 1, at.span, Role::ToStr);
        walker.require(Goal::Call(Rc::new(call)), &[ty], &[walker.solver.lang.str], at);
        format.amounts().for_each(|amount| sinks::send(walker, *amount, Sink::Place(Term::INT, None)));
    }
    walker.solver.lang.str
}

fn cast(walker: &mut Walker, value: ExprId, ty: TypeId) -> Term {
    let (from, to) = (insist::infer_operand(walker, value), written::lower(walker, ty));
    // As in Rust, `65 as char` starts from a `u8`, and a literal too large for `int` from a `uint`.
    let start = match walker.code.exprs[value].kind {
        ExprKind::Literal(Literal::Int(_, None)) if to == Term::CHAR => Some(Number::U8),
        ExprKind::Literal(Literal::Int(value, None)) if value > i64::MAX.into() => Some(Number::Uint),
        _ => None,
    };
    if let Some(start) = start {
        walker.solver.store.restrict(from, NumberSet::of(&[start]));
    }
    to
}

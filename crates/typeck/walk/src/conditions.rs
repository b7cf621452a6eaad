//! Expressions whose two outcomes narrow differently.

use dino_arena::deep;
use dino_diagnostics::Span;
use dino_nir::{BinaryOp, Code, ExprId, ExprKind, LogicalOp, TypeKind, UnaryOp};
use dino_solver::Goal;
use dino_solver::messages::Clue;
use dino_types::Term;

use crate::flow::{FactKind, Flow};
use crate::sinks::Sink;
use crate::walker::Walker;
use crate::{expr, flow, forms, paths, pattern, sinks, written};

/// The flows in which a `bool` expression is true and false.
pub fn condition(walker: &mut Walker, expr: ExprId) -> (Flow, Flow) {
    let (code, span) = (walker.code, walker.span(expr));
    if !is_test(code, expr) {
        sinks::send(walker, expr, Sink::Place(Term::BOOL, None));
        return (walker.flow.clone(), walker.flow.clone());
    }
    walker.enter(expr);
    walker.tables.exprs[expr] = Term::BOOL;
    deep(|| match code.exprs[expr].kind {
        ExprKind::Unary { op, operand } => {
            let at = walker.site(expr);
            walker.require(Goal::Unary(op), &[Term::BOOL], &[Term::BOOL], at);
            let (yes, no) = condition(walker, operand);
            (no, yes)
        }
        ExprKind::Logical { op, left, right } => {
            let (yes, no) = condition(walker, left);
            let (onward, decided) = if op == LogicalOp::And { (yes, no) } else { (no, yes) };
            walker.flow = onward;
            let (yes, no) = condition(walker, right);
            if op == LogicalOp::And {
                (yes, flow::merge(walker, decided, no, span))
            } else {
                (flow::merge(walker, decided, yes, span), no)
            }
        }
        ExprKind::Binary { op, left, right } => {
            expr::infer_expr(walker, left);
            expr::infer_expr(walker, right);
            let operand = forms::compared_with_nil(code, op, left, right).unwrap_or(left);
            nil_test(walker, operand, op == BinaryOp::Eq, span)
        }
        ExprKind::Is { value, ty } => {
            let (subject, tested, local) =
                (expr::infer_expr(walker, value), written::lower(walker, ty), forms::as_local(walker.code, value));
            walker.tables.tested.push((ty, tested));
            // The test needs no narrower value, and a chain of tests would give later stages a new union for each.
            if let Some(local) = local.filter(|_| subject != Term::NEVER) {
                walker.tables.exprs[value] = walker.tables.locals[local];
            }
            if let TypeKind::Nil = code.types[ty].kind {
                return nil_test(walker, value, true, span);
            }
            let test = flow::test(walker, subject, tested, span);
            let (mut yes, mut no) = flow::split(walker, local, [FactKind::Is(test.yes), FactKind::Is(test.no)], span);
            (yes.guard, no.guard) = (test.yes_guard, test.no_guard);
            (yes, no)
        }
        ExprKind::Let { pattern, value } => {
            let subject = bound_value(walker, value, span);
            let no = walker.flow.clone();
            pattern::refutable(walker, pattern, subject, value);
            (walker.flow.clone(), no)
        }
        _ => (walker.flow.clone(), walker.flow.clone()),
    })
}

fn nil_test(walker: &mut Walker, operand: ExprId, holds_for_nil: bool, span: Span) -> (Flow, Flow) {
    let outcomes = [FactKind::Nil(holds_for_nil), FactKind::Nil(!holds_for_nil)];
    let (mut yes, mut no) = flow::split(walker, forms::as_local(walker.code, operand), outcomes, span);
    paths::note_test(walker, operand, if holds_for_nil { &mut no } else { &mut yes });
    (yes, no)
}

/// The type of the value in the condition `let x = value`, which is at `span`. If that is `a && b` and `a` is no
/// `bool`, a comma was meant.
fn bound_value(walker: &mut Walker, value: ExprId, span: Span) -> Term {
    let (mut first, mut gap) = (value, None);
    while let ExprKind::Logical { op: LogicalOp::And, left, right } = walker.code.exprs[first].kind {
        let [whole, before, after] = [first, left, right].map(|expr| walker.span(expr));
        let has_parentheses = whole != before.to(after);
        (first, gap) = (left, (!has_parentheses).then_some(Span { start: before.end, end: after.start, ..whole }));
    }
    if first == value || walker.span(value).end != span.end {
        return expr::infer_expr(walker, value);
    }
    let first_span = walker.span(first);
    walker.solver.note(Clue::BoundBeforeAnd { value: first_span, and: gap });
    let (ty, store) = (expr::infer_expr(walker, value), &walker.solver.store);
    let found = store.resolve(walker.tables.exprs[first]);
    let is_bool = matches!(found, Term::BOOL | Term::NEVER) || !store.members(found).open.is_empty();
    if is_bool || !walker.is_surely_live() { ty } else { Term::ERROR }
}

/// Whether the expression is a `bool` that can narrow.
pub fn is_test(code: &Code, mut expr: ExprId) -> bool {
    loop {
        match code.exprs[expr].kind {
            ExprKind::Unary { op: UnaryOp::Not, operand } => expr = operand,
            ExprKind::Binary { op, left, right } => return forms::compared_with_nil(code, op, left, right).is_some(),
            ExprKind::Logical { .. } | ExprKind::Is { .. } | ExprKind::Let { .. } => return true,
            _ => return false,
        }
    }
}

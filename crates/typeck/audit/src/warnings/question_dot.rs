//! `[question-dot]`: `a?.b ?? c`, which reads as it does in TypeScript, but returns from the function when `a` is nil.

use dino_diagnostics::{Code, Diagnostic, Span};
use dino_nir::{ExprId, ExprKind};

use super::View;

pub(super) fn find(view: View) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for expr in view.code.exprs.values() {
        let ExprKind::Coalesce { value, fallback } = expr.kind else { continue };
        for link in std::iter::successors(Some(value), |link| left_of(view, *link)) {
            if let ExprKind::Field { base: left, .. } | ExprKind::MethodCall { receiver: left, .. } =
                view.code.exprs[link].kind
                && let ExprKind::Try(operand) = view.code.exprs[left].kind
                && view.type_of(operand).is_some_and(|ty| view.program.may_be_nil(ty))
                // `(a?).b` says that the `?` is meant.
                && view.span(link).start == view.span(left).start
            {
                let question = Span { start: view.span(left).end - 1, ..view.span(left) };
                found.push(warning(question, view.span(fallback)));
            }
        }
    }
    found
}

/// What a postfix operator is applied to.
fn left_of(view: View, expr: ExprId) -> Option<ExprId> {
    match view.code.exprs[expr].kind {
        ExprKind::Field { base: left, .. }
        | ExprKind::Index { base: left, .. }
        | ExprKind::MethodCall { receiver: left, .. }
        | ExprKind::Call { callee: left, .. }
        | ExprKind::Try(left)
        | ExprKind::Unwrap(left) => Some(left),
        _ => None,
    }
}

fn warning(question: Span, fallback: Span) -> Diagnostic {
    Diagnostic::warning(Code::QuestionDot, "`?.` returns from the function, and does not go on to the `??`")
        .label(question, "this returns nil")
        .label(fallback, "so this is not the value then")
        .help("write `&.` to skip the rest of the chain when the value is nil")
        .fix(question, "&")
}

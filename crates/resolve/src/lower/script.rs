//! The statements of a script, as a `main` that gives the exit status.

use dino_diagnostics::Span;
use dino_nir::*;
use dino_syntax::ast;

use super::Lowerer;

/// `{ { statements… } 0 }`
pub(super) fn body(lowerer: &mut Lowerer, body: ast::BlockId) -> ExprId {
    let (statements, span) = (vec![Statement::Expr(lowerer.block(body))], lowerer.file[body].span);
    let tail = Some(success(lowerer, span));
    lowerer.add_expr(ExprKind::Block { scope: lowerer.names.scope, statements, tail }, span)
}

/// `return` takes a status, nothing, or an `Ok(…)` or `Err(…)`, which it treats as `?` does.
pub(super) fn exit(lowerer: &mut Lowerer, value: Option<ExprId>, span: Span) -> ExprKind {
    let Some(value) = value else { return ExprKind::Return(Some(success(lowerer, span))) };
    let is_result = |ty| lowerer.cx.defs.def(ty).lang == Some(LangItem::Result);
    let is_of_result = |variant| lowerer.cx.defs.def(variant).parent.is_some_and(is_result);
    let callee = match lowerer.code.exprs[value].kind {
        ExprKind::Call { callee, .. } => Some(&lowerer.code.exprs[callee].kind),
        _ => None,
    };
    if !matches!(callee, Some(ExprKind::Variant(path)) if is_of_result(path.def)) {
        return ExprKind::Return(Some(value));
    }
    let statements = vec![Statement::Expr(lowerer.add_expr(ExprKind::Try(value), span))];
    let status = success(lowerer, span);
    let tail = Some(lowerer.add_expr(ExprKind::Return(Some(status)), span));
    ExprKind::Block { scope: lowerer.names.scope, statements, tail }
}

fn success(lowerer: &mut Lowerer, after: Span) -> ExprId {
    lowerer.add_expr(ExprKind::Literal(Literal::Int(0, Some(Number::Int))), Span { start: after.end, ..after })
}

//! `[unused-result]`: an error that nothing looks at.

use dino_diagnostics::{Code, Diagnostic};
use dino_hir::{Ty, TyKind};
use dino_nir::{DefId, ExprId, ExprKind, PatKind, Statement};

use super::View;

/// A `Result` may hold itself through a union.
const MAX_NESTING: usize = 8;

const DROPPED: &str = "this `Result` is dropped, so its error goes unnoticed";
const DROPPED_INSIDE: &str = "the `Result` inside this `Ok` is dropped, so its error goes unnoticed";
const HELP: &str = "pass the error on with `?`, stop on it with `!`, or ignore it with `let _ = …`";

pub(super) fn dropped(view: View, item: DefId) -> Vec<Diagnostic> {
    let mut found: Vec<_> = dropped_values(view).into_iter().filter_map(|value| unused(view, value)).collect();
    let def = view.program.names().def(item);
    if def.name == "main" && def.parent == Some(item.package.root()) {
        found.extend(inside_result_of_main(view));
    }
    found.extend(inside_ok_patterns(view));
    found
}

/// The expressions whose value goes nowhere, each of a branching one's by itself.
fn dropped_values(view: View) -> Vec<ExprId> {
    let mut pending = Vec::new();
    for expr in view.code.exprs.values() {
        match &expr.kind {
            ExprKind::Block { statements, .. } => pending.extend(
                statements.iter().filter_map(|it| if let Statement::Expr(expr) = it { Some(*expr) } else { None }),
            ),
            ExprKind::Loop { body, .. } | ExprKind::While { body, .. } | ExprKind::For { body, .. } => {
                pending.push(*body);
            }
            ExprKind::If { then, otherwise: None, .. } => pending.push(*then),
            _ => {}
        }
    }
    last_values(view, pending)
}

fn last_values(view: View, mut pending: Vec<ExprId>) -> Vec<ExprId> {
    let mut values = Vec::new();
    while let Some(expr) = pending.pop() {
        match &view.code.exprs[expr].kind {
            ExprKind::Block { tail, .. } => pending.extend(*tail),
            ExprKind::If { then, otherwise: Some(otherwise), .. } => pending.extend([*then, *otherwise]),
            ExprKind::Match { arms, .. } => pending.extend(arms.iter().map(|arm| arm.value)),
            _ => values.push(expr),
        }
    }
    values
}

fn unused(view: View, value: ExprId) -> Option<Diagnostic> {
    let ty = view.type_of(value)?;
    warning(view, if comes_out_of_ok(view, value) { DROPPED_INSIDE } else { DROPPED }, value, ty)
}

fn comes_out_of_ok(view: View, value: ExprId) -> bool {
    let (ExprKind::Try(operand) | ExprKind::Unwrap(operand)) = view.code.exprs[value].kind else { return false };
    view.type_of(operand).is_some_and(|ty| parts(view, ty).is_some())
}

/// The program's end looks only at the outer `Result`.
fn inside_result_of_main(view: View) -> Vec<Diagnostic> {
    let inner = |value: ExprId| {
        let ExprKind::Call { callee, ref args } = view.code.exprs[value].kind else { return None };
        let (ExprKind::Variant(_), &[inner]) = (&view.code.exprs[callee].kind, &args[..]) else { return None };
        let (ty, _) = parts(view, view.type_of(value)?).filter(|(ty, _)| view.type_of(inner) == Some(*ty))?;
        warning(view, DROPPED_INSIDE, inner, ty)
    };
    last_values(view, vec![view.body.body.value]).into_iter().filter_map(inner).collect()
}

/// `Ok(_)`, where the `_` is itself a `Result`.
fn inside_ok_patterns(view: View<'_>) -> impl Iterator<Item = Diagnostic> {
    view.code.pats.iter().filter_map(move |(id, pat)| {
        let PatKind::Variant { path, fields: Some(fields), .. } = &pat.kind else { return None };
        let ignored = &view.code.pats[*fields.first()?];
        let (inner, _) = parts(view, view.body.pats[id]).filter(|_| matches!(ignored.kind, PatKind::Wildcard))?;
        depth_of_errors(view, inner, MAX_NESTING).filter(|_| view.program.names().def(path.def).name == "Ok")?;
        let warning = Diagnostic::warning(Code::UnusedResult, DROPPED_INSIDE)
            .label(ignored.span, format!("this is `{}`", view.program.type_name(inner)));
        Some(warning.help("match `Ok(Ok(_))` and `Ok(Err(why))`, or use `?` where the `Ok` is made"))
    })
}

/// None if the value can hold no error.
fn warning(view: View, message: &str, value: ExprId, ty: Ty) -> Option<Diagnostic> {
    let depth = depth_of_errors(view, ty, MAX_NESTING)?;
    let label = format!("this is `{}`", view.program.type_name(ty));
    let warning = Diagnostic::warning(Code::UnusedResult, message).label(view.span(value), label).help(HELP);
    let takes_postfix = matches!(
        view.code.exprs[value].kind,
        ExprKind::Call { .. }
            | ExprKind::MethodCall { .. }
            | ExprKind::Try(_)
            | ExprKind::Unwrap(_)
            | ExprKind::Local(_)
            | ExprKind::Field { .. }
    );
    // A `?` would change the function's type, and a `!` on a union would panic for its nil.
    let layers = std::iter::successors(parts(view, ty), |(inner, _)| parts(view, *inner)).take(MAX_NESTING).count();
    Some(if takes_postfix && depth <= layers { warning.fix(view.after(value), "!".repeat(depth)) } else { warning })
}

/// How many `Result`s have to be taken apart to see every error that the type can hold, if it can hold one.
fn depth_of_errors(view: View, ty: Ty, nesting: usize) -> Option<usize> {
    let depth = |member: &Ty| {
        let (value, error) = parts(view, *member)?;
        let inner = depth_of_errors(view, value, nesting.checked_sub(1)?);
        Some(inner.or((view.program.kind(error) != TyKind::Never).then_some(0))? + 1)
    };
    view.program.kind(ty).members(ty).iter().filter_map(depth).max()
}

/// The value and the error of a `Result`.
fn parts(view: View, ty: Ty) -> Option<(Ty, Ty)> {
    let args = view.program.kind(ty).type_args();
    view.program.is_result(ty).then(|| (args[0], args[1]))
}

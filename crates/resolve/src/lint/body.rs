//! The warnings that one body is enough for.

use std::rc::Rc;

use dino_diagnostics::{Code as Lint, Diagnostic};
use dino_nir::{Body, Code, ExprId, ExprKind, Local, Statement};
use rustc_hash::FxHashSet;

pub(super) fn unused_variables(header: &Code, defaults: &[Rc<Body>], body: &Code) -> Vec<Diagnostic> {
    let mut reads = vec![0_i64; body.locals.len()];
    let mut named_elsewhere = FxHashSet::default();
    for expr in body.exprs.values() {
        match expr.kind {
            ExprKind::Local(local) => reads[local.0 as usize] += 1,
            ExprKind::Assign { place, .. } if let ExprKind::Local(local) = body.exprs[place].kind => {
                reads[local.0 as usize] -= 1;
            }
            ExprKind::Dead(ref names) => named_elsewhere.extend(names.iter().copied()),
            _ => {}
        }
    }
    for code in defaults.iter().map(|default| &default.code).chain([header]) {
        for expr in code.exprs.values() {
            match expr.kind {
                // A parameter that is only handed on with the default has the span of its declaration.
                ExprKind::Local(param) if expr.span != code.locals[param].span => {
                    named_elsewhere.insert(code.locals[param].name);
                }
                ExprKind::Dead(ref names) => named_elsewhere.extend(names.iter().copied()),
                _ => {}
            }
        }
    }
    let warning = |(local, reads): (&Local, i64)| {
        let name = local.name;
        let is_silenced = local.allow_unused || local.shared.is_some() || name.starts_with('_') || name == "self";
        (reads == 0 && !is_silenced && !named_elsewhere.contains(&name)).then(|| {
            let fate = if local.reassigned { "assigned but never read" } else { "never used" };
            let help = match name.starts_with(char::is_uppercase) {
                true => format!("no constant or variant `{name}` is in scope, so this makes a variable"),
                false => format!("remove it, or call it `_{name}` if it is meant to stay"),
            };
            let warning = Diagnostic::warning(Lint::UnusedVariable, format!("the variable `{name}` is {fate}"));
            warning.label(local.span, fate).help(help)
        })
    };
    body.locals.values().zip(reads).filter_map(warning).collect()
}

/// One warning for each block that goes on after it has been left.
pub(super) fn unreachable_code(code: &Code) -> Vec<Diagnostic> {
    // Children precede their parents in the arena, so one pass finds the expressions that always leave.
    let mut leaves: Vec<bool> = Vec::with_capacity(code.exprs.len());
    let mut warnings = Vec::new();
    for expr in code.exprs.values() {
        let left = |expr: &ExprId| leaves[expr.0 as usize];
        leaves.push(match &expr.kind {
            ExprKind::Return(_) | ExprKind::Break { .. } | ExprKind::Continue(_) => true,
            ExprKind::If { then, otherwise: Some(otherwise), .. } => left(then) && left(otherwise),
            ExprKind::Match { arms, .. } => !arms.is_empty() && arms.iter().all(|arm| left(&arm.value)),
            ExprKind::Block { statements, tail, .. } => {
                let steps = statements.iter().map(|statement| match *statement {
                    Statement::Let { pattern, value, .. } => (value, code.pats[pattern].span),
                    Statement::Expr(expr) | Statement::Defer(expr) => (Some(expr), code.exprs[expr].span),
                });
                let steps = steps.chain(tail.map(|tail| (Some(tail), code.exprs[tail].span)));
                let mut after = steps.skip_while(|(value, _)| !value.as_ref().is_some_and(left));
                let exit = after.next();
                // The status that ends a script is not written.
                let next = after.next().filter(|(_, span)| span.start < span.end);
                warnings.extend(exit.zip(next).map(|((_, exit), (_, next))| {
                    Diagnostic::warning(Lint::UnreachableCode, "this code never runs")
                        .label(next, "unreachable")
                        .label(exit, "this leaves the block first")
                        .help("remove it")
                }));
                exit.is_some()
            }
            _ => false,
        });
    }
    warnings
}

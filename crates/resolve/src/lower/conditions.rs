//! The conditions of an `if` or a `while`, which become one chain of `&&`.

use dino_diagnostics::{Code, Diagnostic, Span};
use dino_nir::*;
use dino_syntax::ast::{self, Condition, PatternKind};
use rustc_hash::FxHashSet;

use super::{Lowerer, dead};
use crate::scopes::Wanted;
use crate::walk::{self, Node};

/// Gives their value too, if that is constant. The variables of each `let` stay in scope.
pub(super) fn chain(lowerer: &mut Lowerer, conditions: &[Condition]) -> (ExprId, Option<bool>) {
    let (mut all, mut known) = (None, Some(true));
    for condition in Vec::from_iter(conditions.iter().flat_map(|condition| mended(lowerer, *condition))) {
        let right = link(lowerer, condition, known != Some(false));
        known = if known == Some(true) { lowerer.fold().truth_of(right) } else { known };
        all = Some(all.map_or(right, |left: ExprId| {
            let span = lowerer.code.exprs[left].span.to(lowerer.code.exprs[right].span);
            lowerer.add_expr(ExprKind::Logical { op: LogicalOp::And, left, right }, span)
        }));
    }
    (all.expect("the parser gives at least one condition"), known)
}

fn link(lowerer: &mut Lowerer, condition: Condition, is_live: bool) -> ExprId {
    match condition {
        Condition::Expr(expr) if is_live => lowerer.expr(expr),
        Condition::Expr(expr) => lowerer.dead(Node::Expr(expr), lowerer.file[expr].span),
        Condition::Let { pattern, value } if is_live || lowerer.observer.sees_dead_branches() => {
            let span = lowerer.file[pattern].span.to(lowerer.file[value].span);
            let value = lowerer.expr(value);
            let (pattern, _) = lowerer.binding_pattern(pattern);
            lowerer.add_expr(ExprKind::Let { pattern, value }, span)
        }
        Condition::Let { pattern, value } => {
            let names = [Node::Pattern(pattern), Node::Expr(value)].map(|it| dead::names_in(lowerer.file, it));
            lowerer.add_expr(ExprKind::Dead(names.concat()), lowerer.file[pattern].span.to(lowerer.file[value].span))
        }
    }
}

/// `let x = f() && x > 0` binds the value of the `&&`. Where that is sure to be an error, it is reported, and read
/// as the list that was meant.
fn mended(lowerer: &Lowerer, condition: Condition) -> Vec<Condition> {
    let Condition::Let { pattern, mut value } = condition else { return vec![condition] };
    let (mut later, mut first_and) = (Vec::new(), None);
    while let ast::ExprKind::Binary { op: ast::BinaryOp::And, op_span, left, right } = lowerer.file[value].kind {
        later.push(right);
        (value, first_and) = (left, Some(op_span));
    }
    let Some(and) = first_and.filter(|_| takes_apart(lowerer, pattern) || is_needed_by(lowerer, pattern, &later))
    else {
        return vec![condition];
    };
    let end = lowerer.file[value].span.end;
    lowerer.report(
        Diagnostic::error(Code::Syntax, "`&&` cannot join a condition to a `let`")
            .label(and, "what follows this is part of the value that is bound")
            .help("put a comma between conditions: `if let x = f(), x > 0 { … }`")
            .fix(Span { start: if and.start == end + 1 { end } else { and.start }, ..and }, ","),
    );
    [Condition::Let { pattern, value }].into_iter().chain(later.into_iter().rev().map(Condition::Expr)).collect()
}

fn takes_apart(lowerer: &Lowerer, pattern: ast::PatternId) -> bool {
    use PatternKind::*;
    matches!(lowerer.file[pattern].kind, Tuple(_) | List(_) | Variant { .. } | Fields { .. })
}

/// Whether `exprs` use a name that only `pattern` could give them.
fn is_needed_by(lowerer: &Lowerer, pattern: ast::PatternId, exprs: &[ast::ExprId]) -> bool {
    let Some(name) = walk::binder_in(lowerer.file, Node::Pattern(pattern)) else { return false };
    let (mut used, mut bound) = (FxHashSet::default(), FxHashSet::default());
    for &expr in exprs {
        walk::descend(lowerer.file, Node::Expr(expr), &mut |node| {
            bound.extend(walk::binder_in(lowerer.file, node).map(|it| it.name));
            if let Node::Expr(expr) = node {
                used.extend(walk::lone_name(lowerer.file, expr).map(|it| it.name));
            }
            true
        });
    }
    used.contains(&name.name)
        && !bound.contains(&name.name)
        && lowerer.names.value(&[name], Role::Operand, Wanted::Value).is_err()
}

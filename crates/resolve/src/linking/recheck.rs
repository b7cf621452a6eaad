//! Goes over a decoded item for what resolving it copied from its dependencies, which may have changed since.
//!
//! What can be worked out again is. The rest is refused: a dead branch was never resolved, so it cannot come to life.

use std::cell::RefCell;
use std::collections::BTreeSet;

use dino_arena::Name;
use dino_diagnostics::Span;
use dino_nir::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Stale, joined};
use crate::constants::{Arms, Extensions, Folder, Setting};
use crate::context::Context;
use crate::definitions::Place;
use crate::scopes::Defs;

pub(super) struct Recheck<'a> {
    cx: Context<'a>,
    item: DefId,
    changes: &'a RefCell<FxHashMap<Span, String>>,
}

impl<'a> Recheck<'a> {
    pub fn new(cx: Context<'a>, item: DefId, changes: &'a RefCell<FxHashMap<Span, String>>) -> Self {
        Self { cx, item, changes }
    }

    /// Checks that a path still names `expected`.
    pub fn path(&self, place: Place, path: &[Name], role: Role, expected: &[DefId]) -> Result<(), Stale> {
        let found = self.cx.paths(place, None).named(&self.idents(path), role).unwrap_or(Defs::None);
        // `std` may gain overloads.
        let own =
            |defs: &[DefId]| defs.iter().copied().filter(|def| !def.package.is_builtin()).collect::<BTreeSet<_>>();
        if !found.is_empty() && own(&found) == own(expected) {
            return Ok(());
        }
        let shown = |defs: &[DefId]| {
            let paths: BTreeSet<_> = defs.iter().map(|def| format!("`{}`", self.cx.defs.shown_path(*def))).collect();
            if paths.is_empty() { "nothing that it can use".to_owned() } else { Vec::from_iter(paths).join(" and ") }
        };
        let (path, then, now) = (joined(path), shown(expected), shown(&found));
        Err(Stale::new(format!("was built when `{path}` named {then}, and it now names {now}")))
    }

    /// Gives the literal that stands for `declared(path)` today's answer.
    pub fn declared(
        &self,
        place: Place,
        path: &[Name],
        self_type: Option<DefId>,
        code: &mut Code,
        node: ExprId,
    ) -> Result<(), Stale> {
        let now = self.cx.paths(place, self_type).is_declared(&self.idents(path));
        let Some(&Expr { kind: ExprKind::Literal(Literal::Bool(then)), span }) = code.exprs.get(node) else {
            return Err(Stale::damaged());
        };
        if then != now {
            code.exprs[node].kind = ExprKind::Literal(Literal::Bool(now));
            self.changes.borrow_mut().insert(span, format!("`declared({})` is now `{now}`", joined(path)));
        }
        Ok(())
    }

    /// A variant with named fields is no value by itself, which only the resolver checks.
    pub fn variants(&self, code: &Code) -> Result<(), Stale> {
        for expr in code.exprs.values() {
            if let ExprKind::Variant(VariantPath { def, .. }) = expr.kind
                && def.package != self.item.package
                && self.cx.items.variant_shape(def) == Some(VariantShape::Named)
            {
                let problem = format!("was built before `{}` had named fields", self.cx.defs.shown_path(def));
                return Err(Stale { problem, at: Some(expr.span) });
            }
        }
        Ok(())
    }

    /// Checks that each dead branch is still ruled out, and forgets the value of a condition that has changed.
    pub fn branches(&self, code: &mut Code) -> Result<(), Stale> {
        let is_dead = |expr: ExprId| matches!(code.exprs[expr].kind, ExprKind::Dead(_));
        let is_decided = |expr: &Expr| {
            matches!(
                expr.kind,
                ExprKind::If { known: Some(_), .. } | ExprKind::While { known: Some(_), .. } | ExprKind::Dead(_)
            )
        };
        if !code.exprs.values().any(is_decided) {
            return Ok(());
        }
        let (setting, folder) = (self.setting(self.item), Folder::of(code));
        let fold = folder.on(code, setting);
        let mut changed = Vec::new();
        for (id, expr) in code.exprs.iter() {
            // The condition, the value that it had, and whether a branch was left out on the strength of that.
            let (condition, then, has_dead) = match expr.kind {
                ExprKind::If { condition, known: Some(known), then, otherwise } => {
                    (condition, known, is_dead(then) || otherwise.is_some_and(is_dead))
                }
                ExprKind::While { condition, known: Some(known), body, .. } => (condition, known, is_dead(body)),
                ExprKind::Logical { op, left, right } if is_dead(right) => (left, op == LogicalOp::Or, true),
                ExprKind::Match { subject, ref arms } if arms.iter().any(|arm| is_dead(arm.value)) => {
                    // A variable is no dependency's to change, and format 1 took one to leave the subject an `int`.
                    let is_test = |pattern: &PatId| !matches!(code.pats[*pattern].kind, PatKind::Bind(_));
                    let mut judge =
                        Arms::new(fold.subject(subject, arms.iter().map(|arm| arm.pattern).filter(is_test)));
                    for (position, arm) in arms.iter().enumerate() {
                        let may_match = judge.may_match(&fold, arm.pattern);
                        if judge.may_run(&fold, arm.guard) && is_dead(arm.value)
                            || may_match && arm.guard.is_some_and(is_dead)
                        {
                            let tests = arms[..=position]
                                .iter()
                                .flat_map(|arm| arm.guard.map(Node::Expr).into_iter().chain([Node::Pat(arm.pattern)]));
                            return Err(self.revived(code, tests.chain([Node::Expr(subject)]).collect(), expr.span));
                        }
                    }
                    continue;
                }
                _ => continue,
            };
            match fold.truth_of(condition) == Some(then) {
                true => {}
                false if has_dead => {
                    return Err(self.revived(code, vec![Node::Expr(condition)], code.exprs[condition].span));
                }
                false => changed.push(id),
            }
        }
        for id in changed {
            if let ExprKind::If { known, .. } | ExprKind::While { known, .. } = &mut code.exprs[id].kind {
                *known = None;
            }
        }
        Ok(())
    }

    /// Of a constant.
    pub fn value_of(&self, body: &Body, annotation: Option<&TypeKind>) -> Option<Constant> {
        Folder::default().on(&body.code, self.setting(self.item)).value_as(body.value, annotation)
    }

    fn revived(&self, code: &Code, tests: Vec<Node>, at: Span) -> Stale {
        let mut causes = BTreeSet::new();
        self.causes(self.item, code, tests, &mut FxHashSet::default(), &mut causes);
        let mut problem = "left out a branch that a constant condition no longer rules out".to_owned();
        if !causes.is_empty() {
            problem += &format!(": {}", Vec::from_iter(causes).join(", "));
        }
        Stale { problem, at: Some(at) }
    }

    /// What the nodes take from other packages, through variables and the package's own constants.
    fn causes(
        &self,
        item: DefId,
        code: &Code,
        mut pending: Vec<Node>,
        constants: &mut FxHashSet<DefId>,
        causes: &mut BTreeSet<String>,
    ) {
        let (cx, folder, mut seen) = (self.cx, Folder::of(code), FxHashSet::default());
        let fold = folder.on(code, self.setting(item));
        while let Some(node) = pending.pop() {
            if !seen.insert(node) {
                continue;
            }
            code.each_child(node, |child| pending.push(child));
            let id = match node {
                Node::Expr(id) => id,
                Node::Pat(_) => continue,
                Node::Type(ty) => {
                    causes.extend(self.foreign_alias(&code.types[ty].kind));
                    continue;
                }
            };
            causes.extend(self.changes.borrow().get(&code.exprs[id].span).cloned());
            if let ExprKind::Local(local) = code.exprs[id].kind
                && let Some((value, ty)) = folder.fixed(local)
            {
                pending.extend(ty.map(Node::Type).into_iter().chain([Node::Expr(value)]));
            }
            let Some(def) = fold.constant_named(id).filter(|def| constants.insert(*def)) else { continue };
            if def.package != item.package {
                let now = match fold.value_of(id) {
                    Some(Constant::Bool(value)) => format!("is now `{value}`"),
                    Some(Constant::Int(value)) => format!("is now `{value}`"),
                    Some(Constant::Str(value)) => format!("is now `{value:?}`"),
                    None => "is no longer a `bool`, an `int` or a `str`".to_owned(),
                };
                causes.insert(format!("`{}` {now}", cx.defs.shown_path(def)));
            } else if let Some(body) = cx.items.constant_value(def).ok().and_then(|_| cx.items.constant_body(def)) {
                let header = cx.items.header(def);
                causes.extend(header.code.types.values().filter_map(|ty| self.foreign_alias(&ty.kind)));
                dino_arena::deep(|| self.causes(def, &body.code, vec![Node::Expr(body.value)], constants, causes));
            }
        }
    }

    fn foreign_alias(&self, ty: &TypeKind) -> Option<String> {
        let (&TypeKind::Named { def, .. }, defs) = (ty, self.cx.defs) else { return None };
        let is_foreign_alias = def.package != self.item.package && defs.def(def).kind == DefKind::Alias;
        let target = self.cx.lookups.behind_aliases(def).filter(|_| is_foreign_alias)?;
        Some(format!("`{}` is now `{}`", defs.shown_path(def), defs.def(target).name))
    }

    fn setting(&self, item: DefId) -> Setting<'a> {
        Setting { cx: self.cx, self_type: self.cx.defs.self_type(item), extensions: Extensions::OfItem(item) }
    }

    fn idents(&self, path: &[Name]) -> Vec<Ident> {
        let span = self.cx.defs.def(self.item).span;
        path.iter().map(|&name| Ident { name, span }).collect()
    }
}

//! The `match`, with its guards.

use super::patterns::{Patterns, Role};
use super::{Access, Dice, Generator};
use crate::model::{DataKind, Expr, Literal, Op, Pattern, Type};

impl Generator {
    pub(super) fn matching(&mut self, ty: &Type, depth: usize) -> Expr {
        let subject = self.subject_type();
        let (mut patterns, mut operands) = (Vec::new(), vec![self.expr(&subject, depth)]);
        let mut add_arm = |this: &mut Self, may_be_guarded: bool, make: &dyn Fn(&mut Patterns) -> Pattern| {
            this.scoped(|this| {
                let pattern = make(&mut this.patterns());
                let is_guarded =
                    may_be_guarded && this.rng.chance(if matches!(pattern, Pattern::Or(_)) { 75 } else { 35 });
                operands.push(if is_guarded { this.guard(&pattern, depth) } else { Literal::Bool(true).into() });
                operands.push(this.arm(ty, depth));
                patterns.push(pattern);
            });
        };
        let has_nil_arm = self.rng.chance(50) && self.patterns().nil_arm(&subject, 3).is_some();
        if let Some(pattern) = has_nil_arm.then(|| self.patterns().nil_arm(&subject, 3)).flatten() {
            add_arm(self, false, &|_| pattern.clone());
        }
        for _ in 0..self.rng.usize(..3 - usize::from(has_nil_arm)) {
            add_arm(self, true, &|it| it.pattern(&subject, Role::TestsAndBinds, 3));
        }
        let has_cases = subject.is_union() || self.program.kind(&subject) == Some(DataKind::Enum);
        if has_cases && self.rng.chance(60) {
            let has_nil = subject.present().is_some();
            let is_nil_first = has_nil && self.rng.chance(40);
            if is_nil_first {
                add_arm(self, false, &|_| Pattern::Literal(Literal::Nil));
                let present = subject.without(&Type::Nil);
                // Typed arms before it may have taken other members too.
                let access = if present.is_union() { Access::Narrowed } else { Access::ReadOnly };
                add_arm(self, false, &|it| Pattern::Present(it.variables.declare(&present, access), subject.clone()));
            } else {
                for case in self.patterns().cases(&subject) {
                    add_arm(self, false, &|it| it.case(&subject, &case, Role::Binds, 2));
                }
                if has_nil {
                    add_arm(self, false, &|_| Pattern::Literal(Literal::Nil));
                }
            }
        } else {
            add_arm(self, false, &|it| it.pattern(&subject, Role::Binds, 1));
        }
        Op::Match(patterns).of(ty, operands)
    }

    fn subject_type(&mut self) -> Type {
        let can_be_matched = |it: &Type| {
            it.is_printable() && !matches!(it, Type::Map(..) | Type::Set(_) | Type::Unfilled(_) | Type::Parameter)
        };
        let ty = if self.rng.chance(35) { self.union() } else { self.type_where(can_be_matched) };
        if self.rng.chance(15) { Type::Tuple(vec![ty.clone(), ty]) } else { ty }
    }

    /// One with effects often shows what was bound, and so how often it runs.
    fn guard(&mut self, pattern: &Pattern, depth: usize) -> Expr {
        if self.rng.chance(35) {
            return self.comparison(0);
        }
        let bound =
            self.variables.visible.iter().rfind(|it| it.ty.is_printable() && pattern.variables().contains(&it.id));
        let mut statements = Vec::from_iter(bound.map(|it| Op::Print.statement([it.read()])));
        self.scoped(|this| {
            if statements.is_empty() || this.rng.chance(50) {
                statements.push(this.statement(depth.min(1)));
            }
            Expr::block(statements, this.comparison(0))
        })
    }
}

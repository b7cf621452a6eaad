//! Statements, branches and loops.

use super::terms::{assign, block, push, update, when};
use super::{Access, Dice, Generator, Variable, empty, joined, operations, tasks};
use crate::model::{Annotation, Binary, Expr, INT, Method, Op, Pattern, Type, VarId};

impl Generator {
    pub(super) fn block(&mut self, ty: &Type, depth: usize) -> Expr {
        if self.rng.chance(6) {
            return self.deferring(ty, depth);
        }
        self.scoped(|this| {
            let statements = (0..this.rng.usize(1..=depth.max(2))).map(|_| this.statement(depth)).collect();
            Expr::block(statements, this.expr(ty, depth.saturating_sub(1)))
        })
    }

    fn deferring(&mut self, ty: &Type, depth: usize) -> Expr {
        // No jump leaves a `defer`.
        let outer = std::mem::take(&mut self.body);
        let deferred = self.scoped(|this| this.statement(depth.saturating_sub(1)));
        self.body = outer;
        Op::Defer.of(ty, [block([deferred]), self.block(ty, depth)])
    }

    /// What it declares stays in scope.
    pub(super) fn statement(&mut self, depth: usize) -> Expr {
        let inner = depth.saturating_sub(1);
        if tasks::is_wanted(self, 20) {
            return tasks::statement(self, inner);
        }
        let made = match self.rng.u8(..25) {
            0..3 => Some(self.declaration(inner)),
            3..10 => self.assignment(inner),
            10 | 11 => self.collection_change(inner),
            12 | 13 => self.any_call(inner).map(shown),
            14 => self.apply(|_| true, inner).map(shown),
            15 | 16 if inner > 0 => Some(self.branch(&Type::Unit, inner)),
            17 | 18 if inner > 0 => Some(self.repetition(inner)),
            19 | 20 => self.conditional_jump(inner),
            21 => Some(Op::Churn.statement([])),
            22 if self.rng.chance(50) => Some(empty::inspection(self, inner)),
            23 => joined::shown(self, &Type::Unit, inner),
            _ => None,
        };
        made.unwrap_or_else(|| {
            let ty = self.type_where(Type::is_printable);
            shown(self.expr(&ty, inner))
        })
    }

    pub(super) fn declaration(&mut self, depth: usize) -> Expr {
        let ty = self.any_type();
        let value = self.expr(&ty, depth);
        let annotation = self.rng.pick(&[Annotation::Written, Annotation::Omitted]);
        let pattern = match self.rng.chance(20) {
            true => self.patterns().irrefutable(&ty),
            false => Pattern::Bind(self.variables.declare(&ty, Access::Assignable)),
        };
        Op::Let(pattern, annotation).statement([value])
    }

    pub(super) fn branch(&mut self, ty: &Type, depth: usize) -> Expr {
        match self.rng.u8(..4) {
            0 if self.rng.chance(25) => self.conditions(ty, depth),
            0 => Op::If.of(ty, [self.expr(&Type::Bool, depth + 1), self.arm(ty, depth), self.arm(ty, depth)]),
            1 => self.narrowing(ty, depth),
            _ => self.matching(ty, depth),
        }
    }

    pub(super) fn arm(&mut self, ty: &Type, depth: usize) -> Expr {
        if *ty == Type::Unit { self.block(ty, depth) } else { self.expr(ty, depth) }
    }

    fn conditions(&mut self, ty: &Type, depth: usize) -> Expr {
        let bound = self.type_where(Type::can_be_member);
        let (first, optional) = (self.comparison(depth), self.expr(&bound.optional(), depth));
        let (id, last, then) = self.scoped(|this| {
            (this.variables.declare(&bound, Access::ReadOnly), this.comparison(depth), this.arm(ty, depth))
        });
        Op::Conditions(id).of(ty, [first, optional, last, then, self.arm(ty, depth)])
    }

    fn narrowing(&mut self, ty: &Type, depth: usize) -> Expr {
        let union = self.union();
        let (subject, member, id) =
            (self.expr(&union, depth), self.rng.pick(union.members()), self.variables.fresh_name());
        let [then, otherwise] = [member.clone(), union.without(&member)].map(|narrowed| {
            self.scoped(|this| {
                let variable = Variable { id, ty: narrowed, access: Access::ReadOnly };
                this.variables.visible.extend((variable.ty != Type::Nil).then_some(variable));
                this.arm(ty, depth)
            })
        });
        Op::Narrow(id, member).of(ty, [subject, then, otherwise])
    }

    /// A small one, to anything at hand.
    pub(super) fn change(&mut self) -> Expr {
        let made = if self.rng.chance(30) { self.collection_change(1) } else { None };
        made.or_else(|| self.assignment(0)).unwrap_or(Expr::unit())
    }

    /// To the newest variable, or to a part of it.
    pub(super) fn change_to_newest(&mut self) -> Expr {
        let others = Vec::from_iter(self.variables.visible.drain(..self.variables.visible.len().saturating_sub(1)));
        let places = Vec::from_iter((0..3).filter_map(|_| self.place(1)));
        self.variables.visible.splice(..0, others);
        let deepest = places.into_iter().max_by_key(|place| place.descendants().len());
        deepest.map_or(Expr::unit(), |place| self.assignment_to(place, 0))
    }

    fn assignment(&mut self, depth: usize) -> Option<Expr> {
        let place = self.place(depth + 1)?;
        Some(self.assignment_to(place, depth))
    }

    fn assignment_to(&mut self, place: Expr, depth: usize) -> Expr {
        let compound = self.rng.chance(50).then(|| operations::operator(self, &place.ty, depth)).flatten();
        match compound {
            Some((op, value)) => update(op, place, value),
            None => {
                let value = self.expr(&place.ty, depth);
                assign(place, value)
            }
        }
    }

    fn collection_change(&mut self, depth: usize) -> Option<Expr> {
        let list = self.read(|it| matches!(it, Type::List(_) | Type::Set(_)), depth)?;
        if let Type::Set(element) = &list.ty {
            let element = self.expr(element, depth);
            return Some(shown(Op::Method(Method::Insert).of(&Type::Bool, [list, element])));
        }
        if self.rng.chance(15) {
            return Some(Op::Method(Method::Reverse).statement([list]));
        }
        let element = self.expr(list.ty.parts()[0], depth);
        Some(push(list, element))
    }

    fn repetition(&mut self, depth: usize) -> Expr {
        let (label, rounds) = (self.variables.fresh_name(), Expr::int(self.rng.pick(&[0, 1, 2, 3, 3, 5, 40])));
        self.scoped(|this| {
            if this.rng.chance(25) {
                let id = this.variables.declare(&INT, Access::ReadOnly);
                let counter = Op::Var(id).of(&INT, []);
                let start = Op::Let(Pattern::Bind(id), Annotation::Omitted).statement([Expr::int(0)]);
                let step = update(Binary::Add, counter.clone(), Expr::int(1));
                let condition = Op::Binary(Binary::Lt).of(&Type::Bool, [counter, rounds]);
                return Expr::block(
                    vec![start],
                    Op::While(label).statement([condition, Expr::block(vec![step], this.round(label, depth))]),
                );
            }
            let list = this.rng.chance(50).then(|| this.read(|it| matches!(it, Type::List(_)), depth)).flatten();
            let walked = list.unwrap_or(Expr::range(rounds));
            this.walk(label, walked, depth)
        })
    }

    /// What its pattern declares stays in scope.
    pub(super) fn walk(&mut self, label: VarId, list: Expr, depth: usize) -> Expr {
        let pattern = self.patterns().irrefutable(list.ty.parts()[0]);
        Op::For(label, pattern).statement([list, self.round(label, depth)])
    }

    fn round(&mut self, label: VarId, depth: usize) -> Expr {
        self.body.loops.push((label, None));
        let body = self.block(&Type::Unit, depth);
        self.body.loops.pop();
        body
    }

    /// An expression that control may leave in the middle.
    pub(super) fn early_exit(&mut self, ty: &Type, depth: usize) -> Option<Expr> {
        let may_return_nil = self.body.result.as_ref().is_some_and(|it| it.present().is_some());
        Some(match self.rng.u8(..4) {
            _ if may_return_nil && ty.can_be_member() => Op::Try.of(ty, [self.expr(&ty.optional(), depth)]),
            0 if ty.can_be_member() => {
                let leave = Op::Leave.of(ty, [self.jump(depth)?]);
                Op::Coalesce.of(ty, [self.expr(&ty.optional(), depth), leave])
            }
            1 if self.may_have_unreachable_values() => Op::Leave.of(ty, [self.jump(depth)?]),
            _ => {
                let label = self.variables.fresh_name();
                self.body.loops.push((label, Some(ty.clone())));
                let body = self.block(ty, depth + 1);
                self.body.loops.pop();
                Op::Loop(label).of(ty, [body])
            }
        })
    }

    fn conditional_jump(&mut self, depth: usize) -> Option<Expr> {
        let (mut jump, mut condition) = (self.jump(depth)?, self.comparison(depth));
        // Under a constant condition the jump is certain, and so stands for the value of the block around it.
        match condition.may_be_constant() {
            true if self.may_have_unreachable_values() => jump.wrap(Op::Leave),
            true => condition.wrap(Op::Opaque),
            false => {}
        }
        Some(when(condition, jump))
    }

    /// Only some programs do, since these must keep more of their annotations.
    fn may_have_unreachable_values(&self) -> bool {
        self.program.seed.is_multiple_of(3)
    }

    fn jump(&mut self, depth: usize) -> Option<Expr> {
        Some(match self.rng.choice(self.body.loops.clone()).filter(|_| self.rng.chance(80)) {
            Some((label, Some(ty))) => Op::Break(label).statement([self.expr(&ty, depth)]),
            Some((label, None)) => self.rng.pick(&[Op::Break(label), Op::Continue(label)]).statement([]),
            None => Op::Return.statement([self.expr(&self.body.result.clone()?, depth)]),
        })
    }
}

/// Prints the value, if that can be done.
fn shown(value: Expr) -> Expr {
    if value.ty.is_printable() { Op::Print.statement([value]) } else { block([value]) }
}

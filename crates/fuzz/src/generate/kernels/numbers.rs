//! The arithmetic in a loop.

use super::scope::{Counter, Scope};
use super::terms::{binary, by, cast, either, length, method, number};
use super::{Dice, Generator, call_to_new};
use crate::model::{Binary, Expr, INT, IntType, Literal, Method, Op, Type};

pub(super) struct Numbers<'a> {
    pub(super) maker: &'a mut Generator,
    pub(super) scope: &'a Scope,
}

/// An integer, and the least and the greatest that an analysis of ranges should find it can be.
struct Bounded(Expr, i128, i128);

impl Numbers<'_> {
    pub(super) fn value(&mut self, ty: &Type, depth: usize) -> Expr {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        match (self.maker.rng.u8(..20), ty) {
            (0 | 1, _) => self.leaf(ty),
            (2, _) => either(self.condition(), self.value(ty, depth), self.leaf(ty)),
            (3, _) if !self.scope.counters.is_empty() => self.through_a_function(ty, depth + 1),
            (4 | 5, &Type::Int(int)) => self.at_the_brink(int, depth),
            (6 | 7, &Type::Int(int)) => self.through_another_width(int, depth + 1),
            (8..14, Type::Int(int)) => self.integer_operation(*int, depth),
            (4..8, _) => {
                let tenth = if *ty == Type::F32 { Literal::F32(0.1) } else { Literal::Real(0.1) };
                binary(self.maker.rng.pick(&[Binary::Mul, Binary::Div]), self.value(ty, depth), tenth.into())
            }
            _ => {
                let op = self.maker.rng.pick(&[Binary::Add, Binary::Add, Binary::Add, Binary::Sub, Binary::Mul]);
                binary(op, self.value(ty, depth), self.operand(ty, depth))
            }
        }
    }

    pub(super) fn condition(&mut self) -> Expr {
        use Binary::*;
        let counter = self.scope.counter(self.maker).value;
        let left = match self.maker.rng.u8(..6) {
            0 => counter,
            1 => by(self.maker.rng.pick(&[Rem, BitAnd]), counter, 3),
            _ => self.scope.item(self.maker),
        };
        let right = self.operand(&left.ty, 0);
        binary(self.maker.rng.pick(&[Eq, Ne, Lt, Le, Gt, Ge]), left, right)
    }

    fn operand(&mut self, ty: &Type, depth: usize) -> Expr {
        if self.maker.rng.chance(25) {
            number(self.maker.rng.pick(&[0, 1, 1, 2, 3, 5, 100]), ty)
        } else {
            self.value(ty, depth)
        }
    }

    fn leaf(&mut self, ty: &Type) -> Expr {
        let value = match self.maker.rng.u8(..10) {
            0 | 1 => self.scope.counter(self.maker).value,
            2..4 => self.maker.rng.pick(&self.scope.scalars),
            _ => self.scope.item(self.maker),
        };
        cast(value, ty)
    }

    fn integer_operation(&mut self, int: IntType, depth: usize) -> Expr {
        use Binary::*;
        let (ty, maker) = (&Type::Int(int), &mut *self.maker);
        let (roll, divides) = (maker.rng.u8(..14), maker.rng.pick(&[Div, Rem]));
        let left = self.value(ty, depth);
        match roll {
            0..3 => by(divides, left, self.maker.rng.pick(&[2, 2, 3, 4, 7, 8, 10, if int.is_signed { -1 } else { 1 }])),
            3 => binary(divides, left, self.leaf(ty)),
            4 => by(
                self.maker.rng.pick(&[Shl, Shr, Shr]),
                left,
                self.maker.rng.pick(&[1, 2, 4, i128::from(int.bits) - 1]),
            ),
            5 if self.maker.rng.chance(50) => binary(self.maker.rng.pick(&[Shl, Shr]), left, self.leaf(&INT)),
            5..8 => binary(self.maker.rng.pick(&[BitAnd, BitOr, BitXor]), left, self.operand(ty, depth)),
            8 if int.is_signed => Op::Negate.of(ty, [left]),
            9 if int.is_signed => method(Method::Abs, [left]),
            8..11 => {
                let wrapping = self.maker.rng.pick(&[Method::WrappingAdd, Method::WrappingSub, Method::WrappingMul]);
                method(wrapping, [left, self.operand(ty, depth)])
            }
            11 => binary(Add, left, Op::Cast.of(ty, [self.condition()])),
            _ => method(self.maker.rng.pick(&[Method::Min, Method::Max]), [left, self.operand(ty, depth)]),
        }
    }

    /// Mostly in a wider type, and then cut or clamped.
    fn through_another_width(&mut self, int: IntType, depth: usize) -> Expr {
        let other = if self.maker.rng.chance(50) { INT } else { Type::Int(self.maker.rng.int_type()) };
        let (left, right) = (self.value(&other, depth - 1), self.leaf(&other));
        let weighted = by(Binary::Mul, left, self.maker.rng.pick(&[1, 2, 5, 127, 128, 129, 257, 32_768, 65_537]));
        let sum = binary(self.maker.rng.pick(&[Binary::Add, Binary::Sub]), weighted, right);
        let narrowed = match self.maker.rng.u8(..4) {
            0 => sum,
            1 => {
                by(self.maker.rng.pick(&[Binary::Shr, Binary::Div, Binary::Rem]), sum, self.maker.rng.pick(&[1, 3, 7]))
            }
            _ => method(Method::Clamp, [sum, number(int.least(), &other), number(int.greatest(), &other)]),
        };
        cast(narrowed, &Type::Int(int))
    }

    /// An operation that can just not overflow, or just can.
    fn at_the_brink(&mut self, int: IntType, depth: usize) -> Expr {
        let Bounded(value, least, greatest) = self.bounded(int, depth);
        let excess = self.maker.rng.i128(0..2);
        match self.maker.rng.u8(..5) {
            0 => by(Binary::Sub, value, least - int.least() + excess),
            1 => by(Binary::Mul, value, int.greatest() / greatest.max(1) + excess),
            2 => binary(Binary::Sub, number(int.least() + greatest - excess, &value.ty), value),
            _ => by(Binary::Add, value, int.greatest() - greatest + excess),
        }
    }

    fn bounded(&mut self, int: IntType, depth: usize) -> Bounded {
        let (ty, limit) = (&Type::Int(int), self.maker.rng.pick(&[1, 3, 4, 7, 100]));
        let value = self.value(ty, depth.min(1));
        let negative = |limit: i128| (-limit).max(int.least());
        match self.maker.rng.u8(..7) {
            0 => Bounded(by(Binary::BitAnd, value, limit), 0, limit),
            1 => Bounded(by(Binary::Rem, value, limit + 1), negative(limit), limit),
            2 => Bounded(by(Binary::Shr, value, 2), int.least() >> 2, int.greatest() >> 2),
            3 => Bounded(by(Binary::Div, value, 3), int.least() / 3, int.greatest() / 3),
            4 => Bounded(method(Method::Clamp, [value, number(-2, ty), number(limit, ty)]), negative(2), limit),
            5 => {
                let (declaration, held) = self.maker.variables.bound(value);
                let is_below = by(self.maker.rng.pick(&[Binary::Lt, Binary::Le]), held.clone(), limit);
                Bounded(Expr::block(vec![declaration], either(is_below, held, number(0, ty))), int.least(), limit)
            }
            _ => {
                let byte = IntType { bits: 8, is_signed: int.is_signed && self.maker.rng.chance(50) };
                Bounded(cast(cast(value, &Type::Int(byte)), ty), byte.least(), byte.greatest().min(int.greatest()))
            }
        }
    }

    /// The function has two lists and the counter.
    fn through_a_function(&mut self, ty: &Type, depth: usize) -> Expr {
        let (scope, counter) = (self.scope, self.scope.counter(self.maker).value);
        let arguments = vec![scope.list(self.maker), scope.list(self.maker), counter, scope.k.clone()];
        call_to_new(self.maker, arguments, |maker, parameters| {
            let (end, k) = (length(parameters[0].clone()), parameters[3].clone());
            let mut inner = Scope::new(&parameters[..2], [end.clone(), k.clone(), k], scope.is_plain);
            inner.counters.push(Counter { value: parameters[2].clone(), end });
            Numbers { maker, scope: &inner }.value(ty, depth)
        })
    }
}

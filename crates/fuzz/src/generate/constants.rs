//! Constant expressions of every integer type, as the indices of tuples.

use super::Generator;
use crate::evaluate::constant;
use crate::model::{Binary, Expr, IntType, Literal, Op, Type};

const OPERATORS: [Binary; 11] = {
    use Binary::*;
    [Add, Sub, Mul, Div, Rem, BitAnd, BitOr, BitXor, Shl, Shl, Shr]
};

impl Generator {
    /// It has that value only if each step is computed at the width of its type.
    pub(super) fn constant_worth(&mut self, wanted: usize) -> Expr {
        let int = self.int_type();
        loop {
            let formula = self.formula(int, 2);
            if let Some(value) = constant(&self.program, &formula) {
                let correction = Literal::Int(value ^ wanted as i128, int).into();
                return Op::Binary(Binary::BitXor).of(&Type::Int(int), [formula, correction]);
            }
        }
    }

    fn formula(&mut self, int: IntType, depth: usize) -> Expr {
        let ty = &Type::Int(int);
        match self.rng.u8(..10) {
            roll if depth == 0 || roll < 2 => self.literal(ty).into(),
            2 => Op::Not.of(ty, [self.formula(int, depth - 1)]),
            3 if int.is_signed => Op::Negate.of(ty, [self.formula(int, depth - 1)]),
            _ => {
                let op = self.pick(&OPERATORS);
                let right = match op {
                    Binary::Shl | Binary::Shr => Literal::Int(self.rng.i128(0..int.bits.into()), IntType::INT).into(),
                    _ => self.formula(int, depth - 1),
                };
                Op::Binary(op).of(ty, [self.formula(int, depth - 1), right])
            }
        }
    }
}

//! Constant expressions of every integer type, as the indices of tuples.

use super::{Dice, Generator};
use crate::evaluate::constant;
use crate::model::{Binary, Expr, IntType, Literal, Op, Type};

const OPERATORS: [Binary; 11] = {
    use Binary::*;
    [Add, Sub, Mul, Div, Rem, BitAnd, BitOr, BitXor, Shl, Shl, Shr]
};

/// It has that value only if each step is computed at the width of its type.
pub(super) fn worth(maker: &mut Generator, wanted: usize) -> Expr {
    let int = maker.rng.int_type();
    loop {
        let formula = formula(maker, int, 2);
        if let Some(value) = constant(&maker.program, &formula) {
            let correction = Literal::Int(value ^ wanted as i128, int).into();
            return Op::Binary(Binary::BitXor).of(&Type::Int(int), [formula, correction]);
        }
    }
}

fn formula(maker: &mut Generator, int: IntType, depth: usize) -> Expr {
    let ty = &Type::Int(int);
    match maker.rng.u8(..10) {
        roll if depth == 0 || roll < 2 => maker.rng.literal(ty).into(),
        2 => Op::Not.of(ty, [formula(maker, int, depth - 1)]),
        3 if int.is_signed => Op::Negate.of(ty, [formula(maker, int, depth - 1)]),
        _ => {
            let op = maker.rng.pick(&OPERATORS);
            let right = match op {
                Binary::Shl | Binary::Shr => Literal::Int(maker.rng.i128(0..int.bits.into()), IntType::INT).into(),
                _ => formula(maker, int, depth - 1),
            };
            Op::Binary(op).of(ty, [formula(maker, int, depth - 1), right])
        }
    }
}

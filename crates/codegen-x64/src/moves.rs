//! Copying scalars between places. None of this changes the flags, and only R11 is used on the way.
//!
//! In a register the bits above a scalar are zero. In memory it takes only its own bytes.

use dino_mir::{Scalar, Symbol};
use smallvec::SmallVec;

use crate::assembler::{Assembler, Reach};
use crate::bytes_of;
use crate::instructions::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    At(Place),
    Bits(u64),
    Address(Symbol, Reach),
}

#[derive(Clone, Copy)]
pub struct Move {
    pub to: Place,
    pub from: Value,
    pub scalar: Scalar,
}

pub fn copy(code: &mut Assembler, to: Place, from: Value, scalar: Scalar) {
    use Place::{Float, Memory, Register};
    let bytes = bytes_of(scalar);
    match (to, from) {
        _ if from == Value::At(to) => {}
        (Register(_), Value::At(from @ Register(_))) => code.op(MOV, to, from),
        (Register(_), Value::At(from @ Memory(..))) => code.op(LOAD_UNSIGNED.of(bytes), to, from),
        (Register(_), Value::At(from @ Float(_))) => code.op(FLOAT_TO_BITS.of(bytes), from, to),
        (Register(_), Value::Bits(bits)) => code.load_constant(to, bits),
        (Register(_), Value::Address(symbol, reach)) => code.load_address(to, symbol, reach),
        (Float(_), Value::At(from @ Register(_))) => code.op(FLOAT_FROM_BITS.of(bytes), to, from),
        (Float(_), Value::At(from @ Memory(..))) => code.op(LOAD_FLOAT.of(bytes), to, from),
        (Float(_), Value::At(from @ Float(_))) => code.op(MOVAPS, to, from),
        (Memory(..), Value::At(from @ Register(_))) => code.op(STORE.of(bytes), from, to),
        (Memory(..), Value::At(from @ Float(_))) => code.op(STORE_FLOAT.of(bytes), from, to),
        (Memory(..), Value::Bits(bits)) if bytes == 8 && i32::try_from(bits as i64).is_ok() => {
            code.unary(MOV_CONSTANT, to);
            code.raw(&(bits as u32).to_le_bytes());
        }
        _ => {
            copy(code, R11, from, scalar);
            copy(code, to, Value::At(R11), scalar);
        }
    }
}

/// As if all were read before any is written. None may write memory that one reads, or a register that addresses any.
pub fn copy_all(code: &mut Assembler, moves: impl IntoIterator<Item = Move>) {
    let (mut shuffled, mut loads) = (SmallVec::<[Move; 8]>::new(), SmallVec::<[Move; 8]>::new());
    for it in moves {
        match it.from {
            _ if it.to.is_memory() => copy(code, it.to, it.from, it.scalar),
            Value::At(from) if from == it.to => {}
            Value::At(from) if !from.is_memory() => shuffled.push(it),
            _ => loads.push(it),
        }
    }
    while let Some(&Move { from: first, scalar, .. }) = shuffled.first() {
        let is_read = |place| shuffled.iter().any(|it| it.from == Value::At(place));
        if let Some(free) = shuffled.iter().position(|it| !is_read(it.to)) {
            let Move { to, from, scalar } = shuffled.remove(free);
            copy(code, to, from, scalar);
        } else {
            // Only cycles are left.
            copy(code, R11, first, scalar);
            shuffled[0].from = Value::At(R11);
        }
    }
    loads.into_iter().for_each(|it| copy(code, it.to, it.from, it.scalar));
}

/// Clears the bits above a scalar. For a `Bool` this changes the flags.
pub fn truncate(code: &mut Assembler, place: Place, scalar: Scalar) {
    match (place, scalar) {
        (Place::Register(_), Scalar::Bool) => code.with_constant(AND, place, 1),
        (Place::Register(_), Scalar::I8 | Scalar::I16 | Scalar::I32) => {
            code.op(LOAD_UNSIGNED.of(bytes_of(scalar)), place, place);
        }
        (Place::Memory(..), Scalar::Bool) => {
            code.unary(AND_BYTE, place);
            code.raw(&[1]);
        }
        _ => {}
    }
}

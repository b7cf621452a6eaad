//! Operations on floats, and conversions to and from them.

use dino_mir::{BinaryOp, Comparison, Conversion, LocalId, Operand, Scalar, UnaryOp};

use crate::assembler::Assembler;
use crate::function::Emitter;
use crate::instructions::*;
use crate::moves::{Value, copy};
use crate::{bytes_of, integers};

pub fn unary(emit: &mut Emitter, result: LocalId, op: UnaryOp, operand: Operand) {
    let (out, scalar) = (emit.register_for(result, XMM0), emit.scalar(result));
    let sign = 1 << (8 * bytes_of(scalar) - 1);
    emit.load(out, operand);
    let mut mask = |op, bits| {
        copy(emit.code, XMM1, Value::Bits(bits), scalar);
        emit.code.op(op, out, XMM1);
    };
    match op {
        UnaryOp::Neg => mask(XORPS, sign),
        UnaryOp::Abs => mask(ANDPS, sign - 1),
        UnaryOp::Sqrt => emit.code.op(FLOAT_SQRT.of(bytes_of(scalar)), out, out),
        _ => unreachable!("{op:?} is for integers, or the C library"),
    }
    emit.write(result, Value::At(out));
}

pub fn binary(emit: &mut Emitter, result: LocalId, op: BinaryOp, left: Operand, right: Operand) {
    let op = match op {
        BinaryOp::Add => FLOAT_ADD,
        BinaryOp::Sub => FLOAT_SUB,
        BinaryOp::Mul => FLOAT_MUL,
        BinaryOp::Div => FLOAT_DIV,
        _ => unreachable!("{op:?} is for integers, or the C library"),
    };
    let (out, right) = (emit.register_for(result, XMM0), second(emit, right));
    emit.load(out, left);
    emit.code.op(op.of(bytes_of(emit.scalar(result))), out, right);
    emit.write(result, Value::At(out));
}

/// Gives what the flags say if it holds.
pub fn compare(emit: &mut Emitter, comparison: Comparison, left: Operand, right: Operand) -> Condition {
    // With the sides exchanged, a NaN makes the test for above fail, as it must.
    let (bytes, left) = (bytes_of(emit.body.scalar(left)), second(emit, left));
    emit.load(XMM0, right);
    if let Comparison::Eq | Comparison::Ne = comparison {
        emit.code.op(FLOAT_MASK.of(bytes), XMM0, left);
        emit.code.raw(&[0]);
        emit.code.op(FLOAT_TO_BITS.of(bytes), XMM0, RAX);
        emit.code.op(TEST, RAX, RAX);
    } else {
        emit.code.op(FLOAT_COMPARE.of(bytes), XMM0, left);
    }
    match comparison {
        Comparison::Eq => !Condition::EQUAL,
        Comparison::Ne => Condition::EQUAL,
        Comparison::Lt | Comparison::UnsignedLt => !Condition::BELOW_OR_EQUAL,
        Comparison::Le | Comparison::UnsignedLe => !Condition::BELOW,
    }
}

pub fn convert(emit: &mut Emitter, result: LocalId, conversion: Conversion, operand: Operand) {
    let (from, to) = (emit.body.scalar(operand), emit.scalar(result));
    if to.is_float() {
        let out = emit.register_for(result, XMM0);
        if from.is_float() {
            emit.load(out, operand);
            change_width(emit.code, out, from, to);
        } else {
            let signed = conversion == Conversion::SignedToFloat;
            integers::load_widened(emit, RAX, operand, signed);
            from_integer(emit.code, out, bytes_of(to), !signed && from == Scalar::I64);
        }
        return emit.write(result, Value::At(out));
    }
    emit.load(XMM0, operand);
    change_width(emit.code, XMM0, from, Scalar::F64);
    let bits = 8 * bytes_of(to);
    match conversion {
        Conversion::FloatToSigned => saturate(emit.code, -1 << (bits - 1), 1 << (bits - 1)),
        Conversion::FloatToUnsigned => saturate(emit.code, 0, 1 << bits),
        _ => emit.code.op(FLOAT_TO_INTEGER.of(8), RAX, XMM0),
    }
    integers::finish(emit, result, RAX);
}

/// Where an instruction can read it, which is XMM1 if it has to be loaded.
fn second(emit: &mut Emitter, operand: Operand) -> Place {
    if let Value::At(place) = emit.value(operand) { place } else { emit.in_register(operand, XMM1) }
}

fn change_width(code: &mut Assembler, register: Place, from: Scalar, to: Scalar) {
    if from != to {
        code.op(FLOAT_TO_OTHER_WIDTH.of(bytes_of(from)), register, register);
    }
}

/// From RAX. The instruction takes its top bit for a sign.
fn from_integer(code: &mut Assembler, out: Place, bytes: u32, top_bit_counts: bool) {
    // It keeps the rest of the register, and would wait for whatever wrote that.
    code.op(XORPS, out, out);
    code.op(FLOAT_FROM_INTEGER.of(bytes), out, RAX);
    if top_bit_counts {
        code.op(TEST, RAX, RAX);
        let skip = code.skip_if(!Condition::NEGATIVE);
        // Half of it, with the lost bit kept at the bottom, rounds the same way.
        code.op(MOV, RCX, RAX);
        code.with_constant(AND, RCX, 1);
        code.shift(Shift::Right, RAX, 1);
        code.op(OR.on_place, RAX, RCX);
        code.op(FLOAT_FROM_INTEGER.of(bytes), out, RAX);
        code.op(FLOAT_ADD.of(bytes), out, out);
        code.end_skip(skip);
    }
}

/// From the `f64` in XMM0 to RAX, for the integers from `least` up to, but not including, `end`.
fn saturate(code: &mut Assembler, least: i128, end: i128) {
    let load_limit = |code: &mut Assembler, it: i128| copy(code, XMM1, Value::Bits((it as f64).to_bits()), Scalar::F64);
    let done = code.label();
    for (limit, is_past, answer) in
        [(0, Condition::PARITY, 0), (least, Condition::BELOW_OR_EQUAL, least), (end, !Condition::BELOW, end - 1)]
    {
        load_limit(code, limit);
        code.load_constant(RAX, answer as u64);
        code.op(FLOAT_COMPARE.of(8), XMM0, XMM1);
        code.jump(Some(is_past), done);
    }
    code.op(FLOAT_TO_INTEGER.of(8), RAX, XMM0);
    if end > 1 << 63 {
        // From 2^63 on, that has given just the top bit.
        code.op(TEST, RAX, RAX);
        let skip = code.skip_if(!Condition::NEGATIVE);
        load_limit(code, 1 << 63);
        code.op(FLOAT_SUB.of(8), XMM0, XMM1);
        code.op(FLOAT_TO_INTEGER.of(8), RCX, XMM0);
        code.op(OR.on_place, RAX, RCX);
        code.end_skip(skip);
    }
    code.place(done);
}

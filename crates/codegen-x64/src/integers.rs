//! Operations on integers, `Bool`s and pointers. Each is done in 64 bits, and a narrower result is then cut to size.

use dino_mir::{BinaryOp, Comparison, LocalId, Operand, Scalar, UnaryOp};

use crate::assembler::Assembler;
use crate::bytes_of;
use crate::function::Emitter;
use crate::instructions::*;
use crate::moves::{Value, truncate};

pub fn unary(emit: &mut Emitter, result: LocalId, op: UnaryOp, operand: Operand) {
    let (out, bits) = (emit.register_for(result, RAX), 8 * bytes_of(emit.scalar(result)));
    emit.load(out, operand);
    let code = &mut *emit.code;
    // A search for a bit gives nothing but the flag for equal, if there is none.
    let mut search = |op: Op, if_zero: i64| {
        code.load_constant(RCX, if_zero as u64);
        code.op(op, out, out);
        code.op(CMOVE, out, RCX);
    };
    match op {
        UnaryOp::Not => code.with_constant(XOR, out, -1),
        UnaryOp::TrailingZeros => search(BSF, bits.into()),
        UnaryOp::LeadingZeros => {
            search(BSR, -1);
            code.unary(NEG, out);
            code.with_constant(ADD, out, bits as i32 - 1);
        }
        UnaryOp::CountOnes => count_ones(code, out),
        _ => unreachable!("{op:?} is for floats"),
    }
    finish(emit, result, out);
}

/// Not every x86-64 has an instruction for it. This adds neighbouring bits, then pairs, then nibbles, then all bytes.
fn count_ones(code: &mut Assembler, out: Place) {
    for (width, mask) in [(1, 0x5555_5555_5555_5555), (2, 0x3333_3333_3333_3333), (4, 0x0f0f_0f0f_0f0f_0f0f)] {
        code.load_constant(RDX, mask);
        code.op(MOV, RCX, out);
        code.shift(Shift::Right, RCX, width);
        code.op(AND.on_place, RCX, RDX);
        code.op(AND.on_place, out, RDX);
        code.op(ADD.on_place, out, RCX);
    }
    code.load_constant(RDX, 0x0101_0101_0101_0101);
    code.op(IMUL, out, RDX);
    code.shift(Shift::Right, out, 56);
}

pub fn binary(emit: &mut Emitter, result: LocalId, op: BinaryOp, left: Operand, right: Operand) {
    let (out, bytes) = (emit.register_for(result, RAX), bytes_of(emit.scalar(result)));
    let out = match op {
        BinaryOp::Shl => shift(emit, Shift::Left, 8, out, left, right),
        BinaryOp::Shr => shift(emit, Shift::SignedRight, 8, out, left, right),
        BinaryOp::UnsignedShr => shift(emit, Shift::Right, 8, out, left, right),
        BinaryOp::RotateLeft => shift(emit, Shift::RotateLeft, bytes, out, left, right),
        BinaryOp::Div | BinaryOp::Rem | BinaryOp::UnsignedDiv | BinaryOp::UnsignedRem => {
            let signed = matches!(op, BinaryOp::Div | BinaryOp::Rem);
            if signed {
                on_rax(emit, IDIV, signed, left, right, |code| code.raw(CQO));
            } else {
                on_rax(emit, DIV, signed, left, right, |code| code.load_constant(RDX, 0));
            }
            if matches!(op, BinaryOp::Div | BinaryOp::UnsignedDiv) { RAX } else { RDX }
        }
        BinaryOp::MulHigh if bytes == 8 => {
            on_rax(emit, MUL, false, left, right, |_| {});
            RDX
        }
        BinaryOp::MulHigh => {
            in_place(emit, BinaryOp::Mul, false, out, left, right);
            emit.code.shift(Shift::Right, out, 8 * bytes);
            out
        }
        _ => in_place(emit, op, false, out, left, right),
    };
    finish(emit, result, out);
}

/// Gives what the flags say if it has overflowed.
pub fn overflowing(
    emit: &mut Emitter,
    result: LocalId,
    op: BinaryOp,
    signed: bool,
    left: Operand,
    right: Operand,
) -> Condition {
    let bytes = bytes_of(emit.scalar(result));
    if bytes == 8 && !signed && op == BinaryOp::Mul {
        on_rax(emit, MUL, false, left, right, |_| {});
        finish(emit, result, RAX);
        return Condition::OVERFLOW;
    }
    let out = in_place(emit, op, signed, emit.register_for(result, RAX), left, right);
    let condition = match (bytes, signed) {
        (8, true) => Condition::OVERFLOW,
        (8, false) => Condition::BELOW,
        // The result is exact, so it fits if its low bits stand for all of it.
        _ => {
            emit.code.op(if signed { LOAD_SIGNED } else { LOAD_UNSIGNED }.of(bytes), RCX, out);
            emit.code.op(CMP.on_place, RCX, out);
            !Condition::EQUAL
        }
    };
    finish(emit, result, out);
    condition
}

/// Gives what the flags say if it holds.
pub fn compare(emit: &mut Emitter, comparison: Comparison, left: Operand, right: Operand) -> Condition {
    let signed = matches!(comparison, Comparison::Lt | Comparison::Le);
    let left = match emit.value(left) {
        Value::At(place @ Place::Register(_)) if !signed || bytes_of(emit.body.scalar(left)) == 8 => place,
        _ => load_widened(emit, RAX, left, signed),
    };
    apply(emit, CMP, left, right, signed);
    match comparison {
        Comparison::Eq => Condition::EQUAL,
        Comparison::Ne => !Condition::EQUAL,
        Comparison::Lt => Condition::LESS,
        Comparison::Le => Condition::LESS_OR_EQUAL,
        Comparison::UnsignedLt => Condition::BELOW,
        Comparison::UnsignedLe => Condition::BELOW_OR_EQUAL,
    }
}

pub fn convert(emit: &mut Emitter, result: LocalId, operand: Operand, signed: bool) {
    let out = load_widened(emit, emit.register_for(result, RAX), operand, signed);
    finish(emit, result, out);
}

pub fn offset(emit: &mut Emitter, result: LocalId, base: Operand, index: Operand, stride: u32) {
    let out = emit.register_for(result, RAX);
    if let Some(bytes) = small_constant(emit, index, true).and_then(|it| it.checked_mul(stride.try_into().ok()?)) {
        let base = emit.in_register(base, out);
        emit.code.op(LEA, out, base.at(bytes));
        return finish(emit, result, out);
    }
    emit.load(out, index);
    if !stride.is_power_of_two() {
        emit.code.load_constant(RCX, stride.into());
        emit.code.op(IMUL, out, RCX);
    } else if stride > 1 {
        emit.code.shift(Shift::Left, out, stride.ilog2());
    }
    apply(emit, ADD, out, base, false);
    finish(emit, result, out);
}

/// Gives `register`, with the operand's value in all its bits.
pub fn load_widened(emit: &mut Emitter, register: Place, operand: Operand, signed: bool) -> Place {
    emit.load(register, operand);
    match emit.body.scalar(operand) {
        Scalar::Bool if signed => emit.code.unary(NEG, register),
        scalar if signed && bytes_of(scalar) < 8 => emit.code.op(LOAD_SIGNED.of(bytes_of(scalar)), register, register),
        _ => {}
    }
    register
}

/// It leaves the flags alone, unless the result is a `Bool`.
pub fn finish(emit: &mut Emitter, result: LocalId, out: Place) {
    truncate(emit.code, out, emit.scalar(result));
    emit.write(result, Value::At(out));
}

/// For the operations whose low bits depend only on the low bits of their operands. Gives `out`.
fn in_place(emit: &mut Emitter, op: BinaryOp, signed: bool, out: Place, left: Operand, right: Operand) -> Place {
    load_widened(emit, out, left, signed);
    match op {
        BinaryOp::Add | BinaryOp::AddExact => apply(emit, ADD, out, right, signed),
        BinaryOp::Sub | BinaryOp::SubExact => apply(emit, SUB, out, right, signed),
        BinaryOp::And => apply(emit, AND, out, right, signed),
        BinaryOp::Or => apply(emit, OR, out, right, signed),
        BinaryOp::Xor => apply(emit, XOR, out, right, signed),
        BinaryOp::Mul | BinaryOp::MulExact => match small_constant(emit, right, signed) {
            Some(constant) => {
                emit.code.op(IMUL_CONSTANT, out, out);
                emit.code.raw(&constant.to_le_bytes());
            }
            None => {
                let right = second(emit, right, signed);
                emit.code.op(IMUL, out, right);
            }
        },
        _ => unreachable!("{op:?} is for floats"),
    }
    out
}

/// For the instructions that work on RAX and RDX. `prepare` comes just before it.
fn on_rax(emit: &mut Emitter, op: Unary, signed: bool, left: Operand, right: Operand, prepare: fn(&mut Assembler)) {
    load_widened(emit, RAX, left, signed);
    let right = second(emit, right, signed);
    prepare(emit.code);
    emit.code.unary(op, right);
}

fn shift(emit: &mut Emitter, shift: Shift, bytes: u32, out: Place, value: Operand, count: Operand) -> Place {
    load_widened(emit, out, value, matches!(shift, Shift::SignedRight));
    if let Value::Bits(count) = emit.value(count) {
        emit.code.unary(Unary(SHIFT_BY_CONSTANT.of(bytes), shift as u8), out);
        emit.code.raw(&[count as u8]);
    } else {
        emit.load(RCX, count);
        emit.code.unary(Unary(SHIFT_BY_CL.of(bytes), shift as u8), out);
    }
    out
}

fn apply(emit: &mut Emitter, op: Arithmetic, register: Place, operand: Operand, signed: bool) {
    match small_constant(emit, operand, signed) {
        Some(constant) => emit.code.with_constant(op, register, constant),
        None => {
            let operand = second(emit, operand, signed);
            emit.code.op(op.on_place, register, operand);
        }
    }
}

/// Where an instruction can read all 64 bits of an operand, which is RCX if it has to be loaded.
fn second(emit: &mut Emitter, operand: Operand, signed: bool) -> Place {
    match emit.value(operand) {
        Value::At(place) if bytes_of(emit.body.scalar(operand)) == 8 || !signed && !place.is_memory() => place,
        _ => load_widened(emit, RCX, operand, signed),
    }
}

/// One that an instruction can hold.
fn small_constant(emit: &Emitter, operand: Operand, signed: bool) -> Option<i32> {
    let Value::Bits(bits) = emit.value(operand) else { return None };
    let above = match emit.body.scalar(operand) {
        _ if !signed => 0,
        Scalar::Bool => 63,
        scalar => 64 - 8 * bytes_of(scalar),
    };
    i32::try_from((bits as i64) << above >> above).ok()
}

//! Both sides of a call, and the operations that the C library carries out.

use dino_mir::{BinaryOp, Body, Callee, Inst, LocalId, Operand, Rvalue, Scalar, Symbol, UnaryOp};
use smallvec::SmallVec;

use crate::assembler::Assembler;
use crate::bytes_of;
use crate::convention::Passing;
use crate::function::Emitter;
use crate::instructions::*;
use crate::moves::{Move, Value, copy_all, truncate};

const PAGE_BYTES: i32 = 4096;

/// The offsets in a function of the code after `push rbp`, and of that after `mov rbp, rsp`.
pub const PROLOGUE_STEPS: [u32; 2] = [1, 4];

/// Makes the frame, and brings the parameters to their homes.
pub fn enter(emit: &mut Emitter, passing: &Passing) {
    const RETURN_ADDRESS_AND_RBP: i32 = 16;
    emit.code.raw(PUSH_RBP);
    emit.code.op(STORE.of(8), RSP, RBP);
    reserve(emit.code, emit.frame.bytes);
    if let Some(slot) = emit.frame.results_address {
        emit.code.op(STORE.of(8), RDI, slot);
    }
    let seen_from_here = |place: &Place| match *place {
        Place::Memory(_, offset) => RBP.at(RETURN_ADDRESS_AND_RBP + offset),
        register => register,
    };
    receive(emit, (0..).map(LocalId).zip(passing.arguments.iter().map(seen_from_here)));
}

/// A large frame touches each of its pages, so that it cannot step over the one that guards the end of the stack.
fn reserve(code: &mut Assembler, bytes: i32) {
    if bytes >= PAGE_BYTES {
        let again = code.label();
        code.load_constant(R11, (bytes / PAGE_BYTES) as u64);
        code.place(again);
        code.with_constant(SUB, RSP, PAGE_BYTES);
        code.op(STORE.of(8), R11, RSP.at(0));
        code.with_constant(SUB, R11, 1);
        code.jump(Some(!Condition::EQUAL), again);
    }
    if bytes % PAGE_BYTES > 0 {
        code.with_constant(SUB, RSP, bytes % PAGE_BYTES);
    }
}

/// Gives the offset of the instruction that returns.
pub fn leave(emit: &mut Emitter, passing: &Passing, results: &[Operand]) -> u32 {
    if let Some(slot) = emit.frame.results_address {
        emit.code.op(MOV, RAX, slot);
    }
    let seen_from_here = |place: &Place| match (*place, passing.area) {
        (Place::Memory(_, offset), Some(area)) => RAX.at(offset - area),
        _ => *place,
    };
    hand_over(emit, passing.results.iter().map(seen_from_here).zip(results.iter().copied()));
    for (index, place) in passing.on_x87().rev() {
        emit.code.unary(Unary(X87.of(bytes_of(emit.body.scalar(results[index]))), X87_PUSH), place);
    }
    emit.code.raw(LEAVE);
    let offset = emit.code.offset();
    emit.code.raw(RET);
    offset
}

/// For a call that may need room on the stack.
pub fn passing_of(body: &Body, inst: &Inst) -> Option<Passing> {
    match inst {
        Inst::Call { results, args, .. } => Some(passing(body, args, results)),
        Inst::Guard { args, .. } => Some(passing(body, args, &[])),
        _ => None,
    }
}

fn passing(body: &Body, args: &[Operand], results: &[LocalId]) -> Passing {
    Passing::of(args.iter().map(|&arg| body.scalar(arg)), results.iter().map(|it| body.locals[it.0 as usize].scalar))
}

pub fn call(emit: &mut Emitter, callee: Callee, args: &[Operand], results: &[LocalId]) {
    let passing = passing(emit.body, args, results);
    let code_address = if let Callee::Indirect(address) = callee { Some((RAX, address)) } else { None };
    hand_over(emit, passing.arguments.iter().copied().zip(args.iter().copied()).chain(code_address));
    if let Some(area) = passing.area {
        emit.code.op(LEA, RDI, RSP.at(area));
    }
    match callee {
        Callee::Direct(symbol) => emit.code.call(symbol),
        Callee::Indirect(_) => emit.code.unary(CALL, RAX),
    }
    for (index, place) in passing.on_x87() {
        emit.code.unary(Unary(X87.of(bytes_of(emit.scalar(results[index]))), X87_POP), place);
    }
    receive(emit, results.iter().copied().zip(passing.results.iter().copied()));
}

pub fn call_handler(emit: &mut Emitter, handler: Symbol, args: &[Operand]) {
    hand_over(emit, passing(emit.body, args, &[]).arguments.into_iter().zip(args.iter().copied()));
    emit.code.call_by_relay(handler);
}

fn hand_over(emit: &mut Emitter, operands: impl Iterator<Item = (Place, Operand)>) {
    let moves = operands.map(|(to, it)| Move { to, from: emit.value(it), scalar: emit.body.scalar(it) });
    let moves = SmallVec::<[Move; 8]>::from_iter(moves);
    copy_all(emit.code, moves);
}

fn receive(emit: &mut Emitter, locals: impl Iterator<Item = (LocalId, Place)>) {
    let mut moves = SmallVec::<[Move; 8]>::new();
    for (local, from) in locals {
        let (Some(to), scalar) = (emit.place(local), emit.scalar(local)) else { continue };
        truncate(emit.code, from, scalar);
        moves.push(Move { to, from: Value::At(from), scalar });
    }
    copy_all(emit.code, moves);
}

/// The name of the C function that carries out an instruction. For floats it is that for `f64`.
pub fn library_function(body: &Body, inst: &Inst) -> Option<&'static str> {
    Some(match *inst {
        Inst::Copy { .. } => "memmove",
        Inst::Assign(_, Rvalue::Unary(op, _)) => match op {
            UnaryOp::Floor => "floor",
            UnaryOp::Ceil => "ceil",
            UnaryOp::Round => "round",
            UnaryOp::Trunc => "trunc",
            UnaryOp::Sin => "sin",
            UnaryOp::Cos => "cos",
            UnaryOp::Tan => "tan",
            UnaryOp::Exp => "exp",
            UnaryOp::Ln => "log",
            _ => return None,
        },
        Inst::Assign(_, Rvalue::Binary(BinaryOp::Rem, left, _)) if body.scalar(left).is_float() => "fmod",
        Inst::Assign(_, Rvalue::Binary(BinaryOp::Pow, ..)) => "pow",
        Inst::Assign(_, Rvalue::Binary(BinaryOp::Atan2, ..)) => "atan2",
        _ => return None,
    })
}

pub fn call_library(emit: &mut Emitter, name: &str, inst: &Inst) {
    let mut args = SmallVec::<[Operand; 3]>::new();
    inst.operands(|operand| args.push(*operand));
    let suffix = if emit.body.scalar(args[0]) == Scalar::F32 { "f" } else { "" };
    call(emit, Callee::Direct(Symbol::new(&format!("{name}{suffix}"))), &args, &inst.results());
}

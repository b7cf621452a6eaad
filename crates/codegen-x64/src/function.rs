//! The code of one function: its blocks in order, and how an instruction gets at its operands.

use std::ops::Range;

use dino_mir::{Body, Constant, Convention, Conversion, Copies, Function, Inst, Linkage, LocalId, Memory, Operand};
use dino_mir::{Position, Rvalue, Scalar, Symbol, Unit};
use rustc_hash::FxHashMap;

use crate::assembler::{Assembler, Reach};
use crate::control::Control;
use crate::convention::Passing;
use crate::frame::{Frame, Home};
use crate::instructions::*;
use crate::moves::{Value, copy};
use crate::{calls, floats, integers};

/// The symbols of a unit that are not [`Reach::Near`].
pub struct Reaches(FxHashMap<Symbol, Reach>);

impl Reaches {
    pub fn of(unit: &Unit) -> Self {
        let of_c = |it: &&Function| it.linkage == Linkage::Imported && it.signature.convention == Convention::C;
        let functions = unit.functions.iter().filter(of_c).map(|function| (function.symbol, Reach::InLibrary));
        let statics = unit.statics.iter().filter_map(|data| match data.copies {
            Copies::One => data.is_of_c().then_some((data.symbol, Reach::InLibrary)),
            Copies::PerThread | Copies::PerThreadOnDemand => Some((data.symbol, Reach::PerThread)),
        });
        Self(functions.chain(statics).collect())
    }
}

/// What a debugger needs to know of a function's code. Offsets are from the start of its section.
pub struct Generated<'a> {
    pub function: &'a Function,
    pub body: &'a Body,
    pub code: Range<u32>,
    pub rows: Vec<Row>,
    /// Those of the instructions that return.
    pub returns: Vec<u32>,
    /// See [`Frame::variables`].
    pub variables: Vec<Option<i32>>,
}

/// The code from `offset` up to the next row, which is never empty.
#[derive(Clone, Copy)]
pub struct Row {
    pub offset: u32,
    pub position: Position,
    pub starts_block: bool,
}

pub fn generate<'a>(code: &mut Assembler, function: &'a Function, reaches: &Reaches) -> Generated<'a> {
    let (body, signature) = (function.body.as_ref().expect("only a definition has code"), &function.signature);
    let passing = Passing::of(signature.params.iter().copied(), signature.results.iter().copied());
    let frame = Frame::of(body, &passing);
    code.align(16);
    let (start, mut control) = (code.offset(), Control::new(code, body, &passing));
    let mut emit = Emitter { code, body, frame: &frame, reaches, flags: Condition::EQUAL };
    calls::enter(&mut emit, &passing);

    let mut rows: Vec<Row> = Vec::new();
    for (index, block) in body.blocks.iter().enumerate() {
        control.start_block(emit.code, index);
        let mut starts_block = true;
        let mut note = |offset: u32, end: u32, position: Position| {
            if offset < end && (starts_block || rows.last().is_none_or(|last| last.position != position)) {
                rows.push(Row { offset, position, starts_block: std::mem::take(&mut starts_block) });
            }
        };
        for statement in &block.statements {
            let offset = emit.code.offset();
            match statement.inst {
                Inst::Guard { failed, handler, ref args } => {
                    control.guard(&mut emit, failed, (handler, args, statement.position))
                }
                ref inst => instruction(&mut emit, inst),
            }
            note(offset, emit.code.offset(), statement.position);
        }
        let offset = emit.code.offset();
        control.end_block(&mut emit, index);
        note(offset, emit.code.offset(), block.position);
    }
    Generated { function, body, code: start..code.offset(), rows, returns: control.returns, variables: frame.variables }
}

fn instruction(emit: &mut Emitter, inst: &Inst) {
    if let Some(name) = calls::library_function(emit.body, inst) {
        return calls::call_library(emit, name, inst);
    }
    match *inst {
        Inst::Assign(result, ref rvalue) => assign(emit, result, rvalue),
        Inst::Overflowing { result, overflowed, op, signed, left, right } => {
            let condition = integers::overflowing(emit, result, op, signed, left, right);
            emit.write_condition(overflowed, condition);
        }
        Inst::Store(memory, value) => {
            let place = emit.address(memory);
            emit.load(place, value);
        }
        Inst::Call { ref results, callee, ref args } => calls::call(emit, callee, args, results),
        Inst::Prefetch(address) => {
            let address = emit.in_register(address, RAX);
            emit.code.unary(PREFETCH, address.at(0));
        }
        Inst::Copy { .. } | Inst::Guard { .. } => unreachable!("it has been dealt with"),
        Inst::Heap(_) => unreachable!("it is never in a finished unit"),
    }
}

fn assign(emit: &mut Emitter, result: LocalId, rvalue: &Rvalue) {
    let is_float = |operand| emit.body.scalar(operand).is_float();
    match *rvalue {
        Rvalue::Use(operand) | Rvalue::Convert(Conversion::Bits, operand) => emit.write(result, emit.value(operand)),
        Rvalue::Unary(op, operand) if is_float(operand) => floats::unary(emit, result, op, operand),
        Rvalue::Unary(op, operand) => integers::unary(emit, result, op, operand),
        Rvalue::Binary(op, left, right) if is_float(left) => floats::binary(emit, result, op, left, right),
        Rvalue::Binary(op, left, right) => integers::binary(emit, result, op, left, right),
        Rvalue::Compare(comparison, left, right) => {
            let compare = if is_float(left) { floats::compare } else { integers::compare };
            let condition = compare(emit, comparison, left, right);
            emit.write_condition(result, condition);
        }
        Rvalue::Convert(Conversion::Unsigned, operand) => integers::convert(emit, result, operand, false),
        Rvalue::Convert(Conversion::Signed, operand) => integers::convert(emit, result, operand, true),
        Rvalue::Convert(conversion, operand) => floats::convert(emit, result, conversion, operand),
        Rvalue::Select { condition, then, otherwise } => {
            let (condition, otherwise) = (emit.in_register(condition, RDX), emit.in_register(otherwise, RCX));
            emit.load(RAX, then);
            emit.code.op(TEST, condition, condition);
            emit.code.op(CMOVE, RAX, otherwise);
            emit.write(result, Value::At(RAX));
        }
        Rvalue::Load(memory) => {
            let place = emit.address(memory);
            emit.write(result, Value::At(place));
        }
        Rvalue::Offset { base, index, stride, .. } => integers::offset(emit, result, base, index, stride),
        Rvalue::IsShared(_) => unreachable!("it is never in a finished unit"),
    }
}

/// Reads and writes the locals of a function.
pub struct Emitter<'a> {
    pub code: &'a mut Assembler,
    pub body: &'a Body,
    pub frame: &'a Frame,
    reaches: &'a Reaches,
    /// When the local whose home is the flags holds.
    flags: Condition,
}

impl Emitter<'_> {
    pub fn scalar(&self, local: LocalId) -> Scalar {
        self.body.locals[local.0 as usize].scalar
    }

    /// Absent if nothing reads it.
    pub fn place(&self, local: LocalId) -> Option<Place> {
        if let Home::At(place) = self.frame.homes[local.0 as usize] { Some(place) } else { None }
    }

    pub fn value(&self, operand: Operand) -> Value {
        match operand {
            Operand::Local(local) => Value::At(self.place(local).expect("a local is assigned before it is read")),
            Operand::Constant(Constant::Bits(_, bits)) => Value::Bits(bits),
            Operand::Constant(Constant::Address(symbol)) => {
                Value::Address(symbol, self.reaches.0.get(&symbol).copied().unwrap_or(Reach::Near))
            }
        }
    }

    pub fn load(&mut self, to: Place, operand: Operand) {
        copy(self.code, to, self.value(operand), self.body.scalar(operand));
    }

    /// Its own register, or `spare`, which is of the kind that is wanted.
    pub fn in_register(&mut self, operand: Operand, spare: Place) -> Place {
        match self.value(operand) {
            Value::At(place) if is_same_kind(place, spare) => place,
            _ => {
                self.load(spare, operand);
                spare
            }
        }
    }

    /// Where to work out a result: its own register, or `spare`.
    pub fn register_for(&self, result: LocalId, spare: Place) -> Place {
        self.place(result).filter(|place| is_same_kind(*place, spare)).unwrap_or(spare)
    }

    pub fn write(&mut self, result: LocalId, value: Value) {
        if let Some(place) = self.place(result) {
            copy(self.code, place, value, self.scalar(result));
        }
    }

    /// Sets the flags by a `Bool`, and gives what they then say if it is true.
    pub fn test(&mut self, condition: Operand) -> Condition {
        if matches!(condition, Operand::Local(local) if self.frame.homes[local.0 as usize] == Home::Flags) {
            return self.flags;
        }
        let register = self.in_register(condition, RAX);
        self.code.op(TEST, register, register);
        !Condition::EQUAL
    }

    fn write_condition(&mut self, result: LocalId, condition: Condition) {
        self.flags = condition;
        if self.place(result).is_some() {
            let register = self.register_for(result, RAX);
            self.code.set_al(condition);
            self.code.op(LOAD_UNSIGNED.of(1), register, RAX);
            self.write(result, Value::At(register));
        }
    }

    fn address(&mut self, memory: Memory) -> Place {
        let offset = i32::try_from(memory.offset).expect("no object has a field 2 GiB from its start");
        self.in_register(memory.base, RAX).at(offset)
    }
}

fn is_same_kind(one: Place, other: Place) -> bool {
    std::mem::discriminant(&one) == std::mem::discriminant(&other)
}

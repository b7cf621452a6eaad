//! Emits operations on typed values. It knows layouts and the runtime, but nothing of expressions.

mod arithmetic;
mod calls;
mod captured;
mod comparison;
mod convert;
mod derive;
mod dispatch;
mod foreign;
mod functions;
mod heap;
mod indexing;
mod interfaces;
mod intrinsics;
mod lists;
mod products;
mod reflection;
mod stacks;
mod sums;

use std::rc::Rc;

use dino_diagnostics::{FileId, Span};
use dino_hir::{InstanceId, Ty, TyKind};
use dino_nir::LangItem;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

pub use self::functions::Environment;
use super::Context;
use super::notes::{Emitted, Note, Notes};
use crate::builder::Builder;
use crate::ir::*;
use crate::layout::{Layout, Use};

/// The variants of `Result`.
pub const OK: usize = 0;
pub const ERR: usize = 1;

pub type Locals = SmallVec<[LocalId; 2]>;

/// One operand for each leaf of the type's layout. Nothing that runs later changes them.
#[derive(Clone)]
pub struct Value {
    pub ty: Ty,
    pub parts: Operands,
}

/// Where several paths meet, each with a value.
#[derive(Clone)]
pub struct Join {
    pub ty: Ty,
    locals: Locals,
    block: BlockId,
}

#[derive(Clone, Copy)]
pub enum Panic {
    Overflow,
    DivisionByZero,
    Nil,
    /// A constant, a function or a cast of a type that is `never` has been reached.
    NoType,
    SharedWrite,
    OutOfRange {
        index: Index,
        len: Operand,
    },
    /// For the length of a new list.
    NegativeCount(Operand),
}

/// An index of any integer type.
#[derive(Clone, Copy)]
pub struct Index {
    /// An `I64`. A `uint` that is too large for that is negative here, which every check refuses.
    pub bits: Operand,
    is_uint: bool,
}

/// Builds one function.
pub struct Emitter<'a, 'p> {
    pub(super) cx: &'a mut Context<'p>,
    pub code: Builder,
    /// Of the operation that is being emitted.
    pub span: Option<Span>,
    /// The hidden parameter that stands for every place in this function.
    location: Option<Operand>,
    /// What a call hands over for each variable that named functions capture: its value, or its cell.
    pub handed: FxHashMap<Span, Operands>,
    notes: Notes,
}

impl<'a, 'p> Emitter<'a, 'p> {
    pub(super) fn new(cx: &'a mut Context<'p>) -> Self {
        Self {
            cx,
            code: Builder::new(),
            span: None,
            location: None,
            handed: FxHashMap::default(),
            notes: Notes::default(),
        }
    }

    /// Parameters must be the first locals that are made.
    pub fn param(&mut self, ty: Ty) -> Value {
        Value::of_locals(ty, &self.locals(ty))
    }

    pub fn location_param(&mut self) {
        self.location = Some(self.code.local(Scalar::Ptr).into());
    }

    pub fn finish(self) -> Emitted {
        self.cx.report_oversized(self.span);
        Emitted { body: self.code.body, notes: self.notes }
    }

    pub fn note(&mut self, note: Note) {
        match note {
            _ if self.cx.request.optimizes_whole_program() => _ = self.notes.list.insert(note),
            Note::Needs(support) => self.cx.module.add(support),
            _ => {}
        }
    }

    pub fn note_use(&mut self, ty: Ty, what: Use) {
        self.note(Note::Uses(ty, what));
    }

    /// Says that any edit of the file may change the code.
    pub fn note_file(&mut self, file: FileId) {
        if self.cx.request.optimizes_whole_program() {
            self.notes.files.insert(file);
        }
    }

    /// The parts of an instance with no parameters, if it needs no code.
    pub fn constant(&mut self, id: InstanceId) -> Option<Operands> {
        let folded = self.cx.constant(id)?;
        self.notes.include(&folded.notes);
        Some(folded.parts.iter().map(|&part| Operand::Constant(part)).collect())
    }

    /// Says where in the source the operations that follow stand.
    pub fn at(&mut self, span: Span) {
        if self.span.is_some() {
            self.cx.report_oversized(self.span);
        }
        let start = self.cx.program.names().location(span).1;
        self.code.position = Position { line: start.line, column: start.column, ..self.code.position };
        self.span = Some(span);
    }

    /// What a panic here names.
    pub fn location(&mut self) -> Operand {
        match (self.location, self.span) {
            (Some(location), _) => location,
            (None, Some(span)) => {
                self.note_file(span.file);
                let (file, start) = self.cx.program.names().location(span);
                self.cx.module.statics.location(file.as_str(), start.line, start.column)
            }
            (None, None) => Operand::bits(Scalar::Ptr, 0),
        }
    }

    pub fn panic_if(&mut self, failed: Operand, panic: Panic) {
        if failed.as_bits() == Some(0) {
            return;
        }
        let (handler, mut args) = match panic {
            Panic::Overflow => (LangItem::PanicOverflow, Vec::new()),
            Panic::DivisionByZero => (LangItem::PanicDivisionByZero, Vec::new()),
            Panic::Nil => (LangItem::PanicNil, Vec::new()),
            Panic::NoType => (LangItem::PanicNoType, Vec::new()),
            Panic::SharedWrite => (LangItem::PanicSharedWrite, Vec::new()),
            Panic::OutOfRange { index, len } if index.is_uint => {
                (LangItem::PanicOutOfRangeUnsigned, vec![index.bits, len])
            }
            Panic::OutOfRange { index, len } => (LangItem::PanicOutOfRange, vec![index.bits, len]),
            Panic::NegativeCount(count) => (LangItem::PanicNegativeCount, vec![count]),
        };
        args.push(self.location());
        self.code.push(Inst::Guard { failed, handler: self.cx.declare_lang(handler), args });
    }

    pub fn layout(&mut self, ty: Ty) -> Rc<Layout> {
        self.cx.layouts.of(ty)
    }

    pub fn kind(&self, ty: Ty) -> TyKind {
        self.cx.program.kind(ty)
    }

    /// The type arguments of a struct or an enum.
    pub fn type_args(&self, ty: Ty) -> Rc<[Ty]> {
        self.kind(ty).type_args()
    }

    pub fn locals(&mut self, ty: Ty) -> Locals {
        self.layout(ty).leaves.iter().map(|leaf| self.code.local(leaf.scalar)).collect()
    }

    pub fn assign(&mut self, locals: &[LocalId], parts: &[Operand]) {
        locals.iter().zip(parts).for_each(|(&local, &part)| self.code.assign(local, part));
    }

    /// The value that `locals` have now, whatever is assigned to them later.
    pub fn snapshot(&mut self, ty: Ty, locals: &[LocalId]) -> Value {
        Value { ty, parts: locals.iter().map(|&local| self.code.variable(local.into()).into()).collect() }
    }

    /// All bits clear, which need not be a value of the type.
    pub fn zeros(&mut self, ty: Ty) -> Value {
        Value { ty, parts: self.layout(ty).leaves.iter().map(|leaf| Operand::bits(leaf.scalar, 0)).collect() }
    }

    pub fn unit(&self) -> Value {
        Value { ty: self.cx.types.unit, parts: Operands::new() }
    }

    pub fn nil(&self) -> Value {
        Value { ty: self.cx.types.nil, parts: Operands::new() }
    }

    pub fn bool(&self, operand: Operand) -> Value {
        Value::of_scalar(self.cx.types.bool, operand)
    }

    pub fn int(&self, operand: Operand) -> Value {
        Value::of_scalar(self.cx.types.int, operand)
    }

    pub fn str(&mut self, text: &str) -> Value {
        self.bytes(self.cx.types.str, text.as_bytes())
    }

    /// A `str` or a `bstr`.
    pub fn bytes(&mut self, ty: Ty, bytes: &[u8]) -> Value {
        Value { ty, parts: smallvec![self.cx.module.statics.bytes(bytes), Operand::int(bytes.len() as i64)] }
    }

    pub fn return_value(&mut self, value: Value) {
        self.code.terminate(Terminator::Return(value.parts));
    }

    pub fn join(&mut self, ty: Ty) -> Join {
        Join { ty, locals: self.locals(ty), block: self.code.block() }
    }

    /// Ends the block.
    pub fn arrive(&mut self, join: &Join, value: Value) -> Option<()> {
        let value = self.convert(value, join.ty)?;
        self.assign(&join.locals, &value.parts);
        self.code.jump(join.block);
        Some(())
    }

    pub fn joined(&mut self, join: &Join) -> Option<Value> {
        self.code.enter(join.block)?;
        Some(Value::of_locals(join.ty, &join.locals))
    }

    /// Emits both sides, and gives the value of the one that `condition` chooses.
    pub fn choose(
        &mut self,
        ty: Ty,
        condition: Operand,
        mut side: impl FnMut(&mut Self, bool) -> Option<Value>,
    ) -> Option<Value> {
        let (join, then, otherwise) = (self.join(ty), self.code.block(), self.code.block());
        self.code.branch(condition, then, otherwise);
        for (block, holds) in [(then, true), (otherwise, false)] {
            self.code.enter(block).and_then(|()| side(self, holds)).and_then(|value| self.arrive(&join, value));
        }
        self.joined(&join)
    }
}

impl Value {
    pub fn of_scalar(ty: Ty, operand: Operand) -> Self {
        Self { ty, parts: smallvec![operand] }
    }

    pub fn of_locals(ty: Ty, locals: &[LocalId]) -> Self {
        Self { ty, parts: locals.iter().map(|&local| local.into()).collect() }
    }

    /// Of a type with one leaf.
    pub fn scalar(&self) -> Operand {
        self.parts[0]
    }
}

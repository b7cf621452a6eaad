//! Chains of list methods that a release build runs as one loop, with no list in between.
//!
//! | Written | Runs as |
//! |---|---|
//! | `for` over `xs.enumerate()`, `xs.zip(ys)` or `text.chars()` | a walk over the lists or the text themselves |
//! | `xs.enumerate().map(f)`, `xs.zip(ys).map(f)` | that walk, which fills the result |
//! | `.map(f).sum()` of any of those, a list or a range | that walk, which adds up |

use dino_hir::{Role, Ty, TyKind};
use dino_nir::{ExprId, ExprKind, LangItem, Node};
use smallvec::SmallVec;

use super::Lowerer;
use super::disturbance::Search;
use super::loops::{For, Round};
use crate::ir::*;
use crate::lower::emit::{Emitter, Panic, Value};

/// What a loop walks.
pub enum Source {
    Whole(Value),
    Pairs(Pairs),
    Characters(Value),
}

pub struct Pairs {
    ty: Ty,
    len: Operand,
    /// Each with the type of its elements. Where there is one, the index comes before its element.
    buffers: Vec<(Operand, Ty)>,
}

/// What is done with the results of a `map`.
#[derive(Clone, Copy)]
pub enum Sink {
    Fill {
        buffer: Operand,
        count: LocalId,
    },
    /// An overflow counts only once the function has been called for all, as it would have been.
    Add {
        sum: LocalId,
        overflowed: LocalId,
    },
}

impl Lowerer<'_, '_> {
    /// `work` runs in each round. Unless it is known to leave the lists of a pair alone, the loop walks copies of them.
    pub fn source(&mut self, expr: ExprId, work: Option<&[Node]>) -> Option<Source> {
        if let Some(args) = self.link(expr, LangItem::Characters) {
            return self.converted(args[0]).map(Source::Characters);
        }
        let Some(args) = self.link(expr, LangItem::Pairing) else {
            return match self.kind(expr) {
                ExprKind::List(items) => self.walked_list(expr, items),
                _ => self.expr(expr),
            }
            .map(Source::Whole);
        };
        let lists = self.operands(&args)?;
        let watched = Vec::from_iter(lists.iter().map(|list| list.ty));
        let mut search = Search::new(self.emit.cx.program, &mut self.emit.cx.layouts, &watched);
        let stay = work.is_some_and(|work| work.iter().all(|&node| search.is_harmless(self.typed, node)));
        search.files.into_iter().for_each(|file| self.emit.note_file(file));
        self.at(expr);
        let ty = self.emit.type_args(self.ty(expr))[0];
        Pairs::of(&mut self.emit, ty, &lists, stay).map(Source::Pairs)
    }

    /// Absent unless `expr` ends such a chain.
    pub fn chain(&mut self, expr: ExprId) -> Option<Option<Value>> {
        if let Some(args) = self.link(expr, LangItem::Mapping) {
            return self.link(args[0], LangItem::Pairing).map(|_| self.mapped_pairs(expr, args[0], args[1]));
        }
        let mapping = self.link(expr, LangItem::Summing)?[0];
        let args = self.link(mapping, LangItem::Mapping)?;
        matches!(self.emit.kind(self.ty(expr)), TyKind::Number(_)).then(|| self.mapped_sum(expr, args[0], args[1]))
    }

    /// The receiver and the arguments, if `expr` calls that method of `prim` on the receiver as it is.
    fn link(&self, expr: ExprId, method: LangItem) -> Option<SmallVec<[ExprId; 4]>> {
        let program = self.emit.cx.program;
        let call = self.call_of(expr, Role::Main).filter(|_| self.emit.cx.request.optimizes_whole_program())?;
        let args = self.kind(expr).arguments()?;
        let is_plain =
            self.call_of(expr, Role::Iterator).is_none() && !self.typed.conversions.contains_key(args.first()?);
        (is_plain && program.names().def(program.signature(call.callee).item()?).lang == Some(method)).then_some(args)
    }

    fn source_and_function(&mut self, source: ExprId, function: ExprId) -> Option<(Source, Value)> {
        let is_written_here = matches!(self.kind(function), ExprKind::Closure(_) | ExprKind::Functions { .. });
        let source = self.source(source, is_written_here.then_some(&[Node::Expr(function)]))?;
        Some((source, self.converted(function)?))
    }

    fn mapped_pairs(&mut self, expr: ExprId, pairs: ExprId, function: ExprId) -> Option<Value> {
        let (source, function) = self.source_and_function(pairs, function)?;
        let Source::Pairs(Pairs { len, .. }) = source else { unreachable!("the link makes pairs") };
        self.at(expr);
        let element = self.emit.type_args(self.ty(expr))[0];
        let buffer = self.emit.new_buffer(element, len);
        let count = self.emit.code.variable(Operand::int(0));
        self.walk(expr, source, Round::Mapped(&function, Sink::Fill { buffer, count }))?;
        self.emit.list(self.ty(expr), buffer, len)
    }

    fn mapped_sum(&mut self, expr: ExprId, source: ExprId, function: ExprId) -> Option<Value> {
        let (source, function) = self.source_and_function(source, function)?;
        let zero = Operand::bits(self.emit.cx.layouts.scalars(self.ty(expr))[0], 0);
        let [sum, overflowed] = [zero, Operand::bool(false)].map(|first| self.emit.code.variable(first));
        self.walk(expr, source, Round::Mapped(&function, Sink::Add { sum, overflowed }))?;
        self.at(expr);
        self.emit.panic_if(overflowed.into(), Panic::Overflow);
        Some(self.emit.snapshot(self.ty(expr), &[sum]))
    }

    pub fn walk_pairs(&mut self, each: For, pairs: &Pairs) -> Option<()> {
        let round = |this: &mut Self, index| {
            let mut parts = Vec::from_iter((pairs.buffers.len() == 1).then(|| this.emit.int(index)));
            parts.extend(pairs.buffers.iter().map(|&(buffer, ty)| this.emit.buffer_get(ty, buffer, index)));
            let pair = this.emit.product(pairs.ty, parts)?;
            this.round(each, pair)
        };
        self.count_up_to(each.exit, |_| pairs.len, round)
    }

    pub fn walk_characters(&mut self, each: For, text: &Value) -> Option<()> {
        let ((bytes, byte), len) = (self.emit.items(text), self.emit.len(text));
        let (counter, head, at) = self.count_from(&self.emit.int(Operand::int(0)));
        let more = self.emit.code.compare(Comparison::Lt, at.scalar(), len);
        self.emit.code.require(more, each.exit)?;
        let first = self.emit.buffer_get(byte, bytes, at.scalar()).scalar();
        let code = &mut self.emit.code;
        let if_ascii = [
            code.convert(Conversion::Unsigned, first, Scalar::I32),
            code.binary(BinaryOp::AddExact, at.scalar(), Operand::int(1)),
        ];
        let [character, next] = if_ascii.map(|value| code.variable(value));
        let (condition, wide, decoded) = (code.compare_bits(Comparison::Lt, first, 0), code.block(), code.block());
        code.terminate(Terminator::Branch { condition, then: wide, otherwise: decoded, expected: Some(false) });
        code.enter(wide)?;
        let both = self.emit.call_lang(LangItem::DecodeWide, &[], &[&[bytes], &at.parts])?;
        self.emit.assign(&[character, next], &both.parts);
        self.emit.code.jump(decoded);
        self.emit.code.enter(decoded)?;
        let character = self.emit.snapshot(self.emit.cx.program.intern(TyKind::Char), &[character]);
        self.round(each, character)?;
        self.repeat_with(counter, next.into(), head)
    }
}

impl Pairs {
    /// Of the elements as they are now, which are copied unless they `stay` so.
    fn of(emit: &mut Emitter, ty: Ty, lists: &[Value], stay: bool) -> Option<Self> {
        let lengths = Vec::from_iter(lists.iter().map(|list| emit.len(list)));
        let len = lengths.into_iter().reduce(|first, second| {
            let is_less = emit.code.compare(Comparison::Lt, second, first);
            emit.code.select(is_less, second, first)
        })?;
        let buffer = |list| {
            let (items, element) = emit.items(list);
            if stay {
                return Some((items, element));
            }
            let copy = emit.new_buffer(element, len);
            emit.copy_items(element, [copy, Operand::int(0), items, Operand::int(0), len]).map(|()| (copy, element))
        };
        Some(Self { ty, len, buffers: lists.iter().map(buffer).collect::<Option<_>>()? })
    }
}

impl Sink {
    pub fn take(self, emit: &mut Emitter, result: &Value) {
        let (variable, next) = match self {
            Self::Fill { buffer, count } => {
                let index = emit.snapshot(emit.cx.types.int, &[count]).scalar();
                emit.buffer_set(buffer, index, result);
                (count, emit.code.binary(BinaryOp::AddExact, index, Operand::int(1)))
            }
            Self::Add { sum, .. } if emit.code.scalar(sum.into()).is_float() => {
                (sum, emit.code.binary(BinaryOp::Add, sum.into(), result.scalar()))
            }
            Self::Add { sum, overflowed } => {
                let is_signed = emit.is_signed(result.ty);
                let (next, now) = emit.code.overflowing(BinaryOp::Add, is_signed, sum.into(), result.scalar());
                let ever = emit.code.binary(BinaryOp::Or, overflowed.into(), now);
                emit.code.assign(overflowed, ever);
                (sum, next)
            }
        };
        emit.code.assign(variable, next);
    }
}

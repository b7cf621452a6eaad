//! `while` and `for`. Loops over ranges and lists are counted, in the form that optimisers know.

use std::rc::Rc;

use dino_hir::{Role, TyKind};
use dino_nir::{ExprId, LangField, LangItem, LoopId, Node, PatId};

use super::chains::{Sink, Source};
use super::control::Destination;
use super::{LoopExits, Lowerer};
use crate::ir::*;
use crate::lower::emit::{Panic, Value};

/// The code points that are not characters.
const SURROGATES: std::ops::Range<u64> = 0xd800..0xe000;

#[derive(Clone, Copy)]
pub struct For<'f> {
    pub expr: ExprId,
    pub round: Round<'f>,
    pub exit: BlockId,
}

/// What is done with each item.
#[derive(Clone, Copy)]
pub enum Round<'f> {
    Written {
        id: LoopId,
        pattern: PatId,
        body: ExprId,
    },
    /// It is passed to this function.
    Mapped(&'f Value, Sink),
}

impl Lowerer<'_, '_> {
    pub fn while_loop(&mut self, id: LoopId, condition: ExprId, known: Option<bool>, body: ExprId) -> Option<Value> {
        let (head, round, exit) = (self.emit.code.loop_head(), self.emit.code.block(), self.emit.code.block());
        self.loops
            .insert(id, LoopExits { on_break: Destination::Jump(exit), on_continue: head, deferred: self.deferred });
        self.branch(condition, known, round, exit);
        self.emit.code.enter(round).and_then(|()| self.lower_into(body, &Destination::Jump(head)));
        self.emit.code.enter(exit).map(|()| self.emit.unit())
    }

    pub fn for_loop(
        &mut self,
        expr: ExprId,
        id: LoopId,
        pattern: PatId,
        iterable: ExprId,
        body: ExprId,
    ) -> Option<Value> {
        let source = match self.source(iterable, Some(&[Node::Pat(pattern), Node::Expr(body)]))? {
            Source::Whole(source) => Source::Whole(self.stand_in(expr, source)?),
            made => made,
        };
        self.walk(expr, source, Round::Written { id, pattern, body }).map(|()| self.emit.unit())
    }

    pub fn walk(&mut self, expr: ExprId, source: Source, round: Round) -> Option<()> {
        let each = For { expr, round, exit: self.emit.code.block() };
        self.at(expr);
        match source {
            Source::Whole(source) => self.walk_whole(each, source),
            Source::Pairs(pairs) => self.walk_pairs(each, &pairs),
            Source::Characters(text) => self.walk_characters(each, &text),
        };
        self.emit.code.enter(each.exit)
    }

    fn walk_whole(&mut self, each: For, source: Value) -> Option<()> {
        let has_next = matches!(each.round, Round::Written { .. }) && self.call_of(each.expr, Role::Main).is_some();
        let is_dispatched = has_next && self.call_of(each.expr, Role::Iterator).is_some();
        match self.emit.layout(source.ty).lang.filter(|_| !has_next) {
            Some(LangItem::List | LangItem::Bstr) => self.walk_items(each, &source),
            Some(LangItem::Range) => self.walk_range(each, &source),
            Some(LangItem::RangeFrom) => self.walk_upwards(each, &source),
            Some(LangItem::Steps) => self.walk_steps(each, &source),
            _ if is_dispatched => self.walk_iter(each, |this| this.call(each.expr, Role::Main, vec![source])),
            Some(LangItem::Iter) => {
                let pull = self.emit.lang_field(&source, LangField::Pull);
                self.walk_iter(each, |this| this.emit.call_value(&pull, Vec::new()))
            }
            Some(table @ (LangItem::Map | LangItem::Set)) => self.walk_table(each, &source, table),
            _ => self.walk_by_next(each, &source),
        }
    }

    /// Runs one round, and goes on where the next is prepared.
    pub fn round(&mut self, each: For, item: Value) -> Option<()> {
        let (id, pattern, body) = match each.round {
            Round::Written { id, pattern, body } => (id, pattern, body),
            Round::Mapped(function, sink) => {
                return self.emit.call_value(function, vec![item]).map(|result| sink.take(&mut self.emit, &result));
            }
        };
        let (on_break, on_continue) = (Destination::Jump(each.exit), self.emit.code.block());
        self.loops.insert(id, LoopExits { on_break, on_continue, deferred: self.deferred });
        self.bind(pattern, item)?;
        self.lower_into(body, &Destination::Jump(on_continue));
        self.at(each.expr);
        self.emit.code.enter(on_continue)
    }

    /// Starts a loop with a counter. Gives the counter, the loop's head, and the counter's value in this round.
    pub fn count_from(&mut self, first: &Value) -> (LocalId, BlockId, Value) {
        let counter = self.emit.code.variable(first.scalar());
        let head = self.emit.code.loop_head();
        (counter, head, self.emit.snapshot(first.ty, &[counter]))
    }

    pub fn repeat_with(&mut self, counter: LocalId, next: Operand, head: BlockId) -> Option<()> {
        self.emit.code.assign(counter, next);
        self.emit.code.jump(head);
        Some(())
    }

    /// Of an integer or a character that is known not to be the greatest.
    fn successor(&mut self, value: &Value) -> Operand {
        let op = if self.emit.is_signed(value.ty) { BinaryOp::AddExact } else { BinaryOp::Add };
        let one = Operand::bits(self.emit.code.scalar(value.scalar()), 1);
        self.emit.code.binary(op, value.scalar(), one)
    }

    /// As `round`, for a counter, which also passes the gap in the characters.
    fn counted_round(&mut self, each: For, current: &Value) -> Option<()> {
        if self.emit.kind(current.ty) != TyKind::Char {
            return self.round(each, current.clone());
        }
        let code = &mut self.emit.code;
        let next = code.block();
        let past = code.binary(BinaryOp::Sub, current.scalar(), Operand::bits(Scalar::I32, SURROGATES.start));
        let gap = Operand::bits(Scalar::I32, SURROGATES.end - SURROGATES.start);
        let is_char = code.compare(Comparison::UnsignedLe, gap, past);
        code.require(is_char, next)?;
        self.round(each, current.clone()).inspect(|()| self.emit.code.jump(next));
        self.emit.code.enter(next)
    }

    /// Counts from 0 while below `len`, which is evaluated in each round.
    pub fn count_up_to(
        &mut self,
        exit: BlockId,
        len: impl FnOnce(&mut Self) -> Operand,
        round: impl FnOnce(&mut Self, Operand) -> Option<()>,
    ) -> Option<()> {
        let (counter, head, index) = self.count_from(&self.emit.int(Operand::int(0)));
        let len = len(self);
        let more = self.emit.code.compare(Comparison::Lt, index.scalar(), len);
        self.emit.code.require(more, exit)?;
        round(self, index.scalar())?;
        let next = self.successor(&index);
        self.repeat_with(counter, next, head)
    }

    fn walk_items(&mut self, each: For, sequence: &Value) -> Option<()> {
        self.count_up_to(
            each.exit,
            |this| this.emit.len(sequence),
            |this, index| {
                let item = this.emit.item(sequence, index);
                this.round(each, item)
            },
        )
    }

    fn walk_range(&mut self, each: For, range: &Value) -> Option<()> {
        let [start, end, inclusive] =
            [LangField::Start, LangField::End, LangField::Inclusive].map(|name| self.emit.lang_field(range, name));
        if inclusive.scalar().as_bits() == Some(0) {
            let (counter, head, current) = self.count_from(&start);
            let more = self.emit.less(&current, &end, false);
            self.emit.code.require(more, each.exit)?;
            self.counted_round(each, &current)?;
            let next = self.successor(&current);
            return self.repeat_with(counter, next, head);
        }
        let (up_to, below) = (self.emit.less(&start, &end, true), self.emit.less(&start, &end, false));
        let code = &mut self.emit.code;
        let any = code.select(inclusive.scalar(), up_to, below);
        code.require(any, each.exit)?;
        let before_end = code.binary(BinaryOp::Sub, end.scalar(), Operand::bits(code.scalar(end.scalar()), 1));
        let last = code.select(inclusive.scalar(), end.scalar(), before_end);
        let (counter, head, current) = self.count_from(&start);
        self.counted_round(each, &current)?;
        let more = self.emit.less(&current, &Value::of_scalar(end.ty, last), false);
        self.emit.code.require(more, each.exit)?;
        let next = self.successor(&current);
        self.repeat_with(counter, next, head)
    }

    fn walk_steps(&mut self, each: For, steps: &Value) -> Option<()> {
        let [first, last, step, is_empty] = [LangField::First, LangField::Last, LangField::Step, LangField::IsEmpty]
            .map(|name| self.emit.lang_field(steps, name));
        let code = &mut self.emit.code;
        let step = code.convert(Conversion::Signed, step.scalar(), code.scalar(first.scalar()));
        let any = code.unary(UnaryOp::Not, is_empty.scalar());
        code.require(any, each.exit)?;
        let (counter, head, current) = self.count_from(&first);
        if self.emit.cx.request.optimize && self.emit.is_signed(current.ty) {
            self.state_between(current.scalar(), first.scalar(), last.scalar())?;
        }
        self.round(each, current.clone())?;
        let more = self.emit.code.compare(Comparison::Ne, current.scalar(), last.scalar());
        self.emit.code.require(more, each.exit)?;
        let next = if self.emit.kind(current.ty) == TyKind::Char {
            let rank = self.across_surrogates(BinaryOp::Sub, current.scalar());
            let rank = self.emit.code.binary(BinaryOp::Add, rank, step);
            self.across_surrogates(BinaryOp::Add, rank)
        } else {
            self.emit.code.binary(BinaryOp::Add, current.scalar(), step)
        };
        self.repeat_with(counter, next, head)
    }

    /// Tells the optimiser that a signed `value` is from `first` to `last`, whichever is the greater.
    fn state_between(&mut self, value: Operand, first: Operand, last: Operand) -> Option<()> {
        let code = &mut self.emit.code;
        let (never, rises) = (code.block(), code.compare(Comparison::Le, first, last));
        let (low, high) = (code.select(rises, first, last), code.select(rises, last, first));
        [(low, value), (value, high)].into_iter().try_for_each(|(lesser, greater)| {
            let holds = code.compare(Comparison::Le, lesser, greater);
            code.require(holds, never)
        })
    }

    /// `Sub` turns a character into its rank among the characters, and `Add` turns that back.
    fn across_surrogates(&mut self, op: BinaryOp, number: Operand) -> Operand {
        let code = &mut self.emit.code;
        let is_past = code.compare(Comparison::UnsignedLe, Operand::bits(Scalar::I32, SURROGATES.start), number);
        let moved = code.binary(op, number, Operand::bits(Scalar::I32, SURROGATES.end - SURROGATES.start));
        code.select(is_past, moved, number)
    }

    fn walk_upwards(&mut self, each: For, range: &Value) -> Option<()> {
        let start = self.emit.lang_field(range, LangField::Start);
        let (counter, head, current) = self.count_from(&start);
        self.counted_round(each, &current)?;
        if self.emit.kind(current.ty) == TyKind::Char {
            let is_last = self.emit.code.compare_bits(Comparison::Eq, current.scalar(), char::MAX.into());
            self.emit.panic_if(is_last, Panic::Overflow);
        }
        let next = self.emit.checked(BinaryOp::Add, &current, Operand::bits(self.emit.code.scalar(start.scalar()), 1));
        self.repeat_with(counter, next, head)
    }

    fn walk_table(&mut self, each: For, table: &Value, known: LangItem) -> Option<()> {
        let args = self.emit.type_args(table.ty);
        let (version, next) = if known == LangItem::Map {
            (LangItem::MapVersion, LangItem::MapNext)
        } else {
            (LangItem::SetVersion, LangItem::SetNext)
        };
        let version = self.emit.call_lang(version, &args, &[&table.parts])?;
        let (counter, head, from) = self.count_from(&self.emit.int(Operand::int(0)));
        let entry = self.emit.call_lang(next, &args, &[&table.parts, &from.parts, &version.parts])?;
        let found = self.emit.code.compare(Comparison::Le, Operand::int(0), entry.scalar());
        self.emit.code.require(found, each.exit)?;
        let mut part = |name| self.emit.call_lang(name, &args, &[&table.parts, &entry.parts]);
        let item = if known == LangItem::Map {
            let pair = vec![part(LangItem::MapKeyAt)?, part(LangItem::MapValueAt)?];
            self.emit.product(self.emit.cx.program.intern(TyKind::Tuple(Rc::clone(&args))), pair)?
        } else {
            part(LangItem::SetItemAt)?
        };
        self.round(each, item)?;
        let next = self.successor(&entry);
        self.repeat_with(counter, next, head)
    }

    /// Each item comes in a tuple of one, so that a nil among them is not the end.
    fn walk_iter(&mut self, each: For, pull: impl FnOnce(&mut Self) -> Option<Value>) -> Option<()> {
        let head = self.emit.code.loop_head();
        let pulled = pull(self)?;
        let pulled =
            self.present(pulled, false, |this, _| this.deliver(this.emit.unit(), &Destination::Jump(each.exit)))?;
        let item = self.emit.field(&pulled, 0);
        let item = self.emit.returned(item)?;
        self.round(each, item)?;
        self.emit.code.jump(head);
        Some(())
    }

    fn walk_by_next(&mut self, each: For, iterator: &Value) -> Option<()> {
        let head = self.emit.code.loop_head();
        let item = self.call(each.expr, Role::Main, vec![iterator.clone()])?;
        let item =
            self.present(item, false, |this, _| this.deliver(this.emit.unit(), &Destination::Jump(each.exit)))?;
        self.round(each, item)?;
        self.emit.code.jump(head);
        Some(())
    }
}

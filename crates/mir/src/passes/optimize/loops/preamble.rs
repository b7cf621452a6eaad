//! The code that comes before a loop, and computes what is the same in all its rounds.

use dino_arena::deep;
use rustc_hash::FxHashMap;

use super::ahead::Ahead;
use crate::builder::Builder;
use crate::ir::*;
use crate::passes::optimize::ranges::{Interval, Node, Polynomial, Term, Value};

/// Where a value turns out to overflow or to be out of range, it jumps to `otherwise`.
pub struct Preamble<'a> {
    ahead: &'a Ahead<'a>,
    pub code: &'a mut Builder,
    otherwise: BlockId,
    built: FxHashMap<Value, Operand>,
}

impl<'a> Preamble<'a> {
    /// Goes on in the block that `code` is in.
    pub fn new(ahead: &'a Ahead, code: &'a mut Builder, otherwise: usize) -> Self {
        Self { ahead, code, otherwise: BlockId(otherwise as u32), built: FxHashMap::default() }
    }

    /// Goes on if `condition` holds, as it nearly always does.
    pub fn require(&mut self, condition: Operand) {
        let then = self.code.block();
        self.code.terminate(Terminator::Branch { condition, then, otherwise: self.otherwise, expected: Some(true) });
        // If the condition is known to fail, the rest is dropped by the next cleanup.
        self.code.enter(then);
    }

    /// `value` is one that [`Ahead::has`].
    pub fn value(&mut self, value: Value) -> Operand {
        if let Some(known) = self.built.get(&value).copied().or_else(|| self.ahead.held(value)) {
            return known;
        }
        let operand = deep(|| self.compute(value));
        self.built.insert(value, operand);
        operand
    }

    /// Whether a polynomial is known not to be negative. It is not if its terms overflow.
    pub fn is_not_negative(&mut self, polynomial: &Polynomial) -> Operand {
        // In this form it is a fact about the atom itself, which later passes can use.
        if let [Term { coefficient: -1, ref factors }] = polynomial.terms[..]
            && let [atom] = factors[..]
        {
            let atom = self.wide(atom);
            return self.code.compare(Comparison::Le, atom, Operand::int(polynomial.constant as i64));
        }
        let (sum, fits) = self.terms(polynomial);
        let holds = self.code.compare(Comparison::Le, Operand::int(-polynomial.constant as i64), sum);
        self.code.binary(BinaryOp::And, holds, fits)
    }

    /// The sum of a polynomial's terms, without its constant, and whether nothing in it has wrapped.
    pub fn terms(&mut self, polynomial: &Polynomial) -> (Operand, Operand) {
        let ranges = self.ahead.ranges;
        let (mut sum, mut fits, mut so_far) = (None, Operand::bool(true), Polynomial::default());
        let mut combine = |code: &mut Builder, op, left, right, is_safe: bool| {
            if is_safe {
                return code.binary(op, left, right);
            }
            let (result, overflowed) = code.overflowing(op, true, left, right);
            let is_exact = code.unary(UnaryOp::Not, overflowed);
            fits = code.binary(BinaryOp::And, fits, is_exact);
            result
        };
        let mut terms = polynomial.terms.clone();
        terms.sort_by_key(|term| term.coefficient < 0);
        for term in terms {
            let magnitude = (term.coefficient.abs() != 1).then(|| Operand::int(term.coefficient.abs() as i64));
            let factors: Vec<_> = term.factors.iter().map(|&atom| self.wide(atom)).chain(magnitude).collect();
            // With room to spare, since its sign is left out here.
            let is_safe = term.range(|atom| ranges.interval(atom)).is_within(Interval::of_bits(63));
            let multiply = |a, b| combine(self.code, BinaryOp::Mul, a, b, is_safe);
            let product = factors.into_iter().reduce(multiply).expect("a term has a factor");
            let op = if term.coefficient < 0 { BinaryOp::Sub } else { BinaryOp::Add };
            so_far.terms.push(term);
            sum = Some(match sum {
                None if op == BinaryOp::Add => product,
                _ => combine(
                    self.code,
                    op,
                    sum.unwrap_or(Operand::int(0)),
                    product,
                    ranges.range(&so_far).fits(Scalar::I64),
                ),
            });
        }
        (sum.unwrap_or(Operand::int(0)), fits)
    }

    /// Whether a load can be made with no more tests.
    pub fn is_free(&self, value: Value) -> bool {
        let Node::Load { base, .. } = self.ahead.ranges.values[value].node else { return false };
        let is_there = |part| self.built.contains_key(&part) || self.ahead.held(part).is_some();
        let is_field = || self.ahead.length_for(value).is_none() && (is_there(base) || self.is_free(base));
        self.ahead.has(value) && (is_there(value) || is_field())
    }

    fn wide(&mut self, value: Value) -> Operand {
        let operand = self.value(value);
        self.code.convert(Conversion::Signed, operand, Scalar::I64)
    }

    fn compute(&mut self, value: Value) -> Operand {
        let definition = self.ahead.ranges.values[value];
        let rvalue = match definition.node {
            Node::Exact(op, left, right) => {
                let (left, right) = (self.value(left), self.value(right));
                let (result, overflowed) = self.code.overflowing(op, true, left, right);
                let fits = self.code.unary(UnaryOp::Not, overflowed);
                self.require(fits);
                return result;
            }
            Node::Load { base, offset, alias, holds, .. } => {
                Rvalue::Load(Memory { base: self.address(base, self.ahead.length_for(value)), offset, alias, holds })
            }
            Node::IsShared(a) => Rvalue::IsShared(self.value(a)),
            Node::Unary(op, a) => Rvalue::Unary(op, self.value(a)),
            Node::Binary(op, a, b) => Rvalue::Binary(op, self.value(a), self.value(b)),
            Node::Compare(op, a, b) => Rvalue::Compare(op, self.value(a), self.value(b)),
            Node::Convert(conversion, a) => {
                let operand = self.value(a);
                return self.code.convert(conversion, operand, definition.scalar);
            }
            Node::Select(a, b, c) => {
                Rvalue::Select { condition: self.value(a), then: self.value(b), otherwise: self.value(c) }
            }
            node => unreachable!("{node:?} cannot be computed ahead"),
        };
        self.code.compute(definition.scalar, rvalue)
    }

    fn address(&mut self, address: Value, len: Option<Value>) -> Operand {
        let (buffer, index) = self.ahead.element(address);
        let (buffer, index) = (self.value(buffer), index.map_or(Operand::int(0), |index| self.value(index)));
        if let Some(len) = len.map(|len| self.value(len)) {
            let is_in_range = self.code.compare(Comparison::UnsignedLt, index, len);
            self.require(is_in_range);
        }
        match self.ahead.ranges.values[address].node {
            Node::Offset { stride, .. } => self.code.offset(Scalar::Ptr, buffer, index, stride),
            _ => buffer,
        }
    }
}

//! The intervals of a loop's values if some others, its *inputs*, are small. That shows how small they must be for
//! nothing to overflow.

use std::collections::BTreeMap;

use dino_arena::deep;
use rustc_hash::FxHashMap;

use super::{Interval, Node, Ranges, Value, counters};
use crate::ir::*;

pub struct Estimate<'a> {
    ranges: &'a Ranges<'a>,
    head: usize,
    /// What each input is taken to be within.
    small: Interval,
    /// At most so many rounds are run from when the variables that add things up are last tested.
    rounds: Option<i128>,
    known: FxHashMap<Value, Interval>,
    /// The inputs that were needed, each with what it must be within.
    pub inputs: BTreeMap<Value, Interval>,
}

impl<'a> Estimate<'a> {
    pub fn new(ranges: &'a Ranges, head: usize, small: Interval, rounds: Option<i128>) -> Self {
        Self { ranges, head, small, rounds, known: FxHashMap::default(), inputs: BTreeMap::new() }
    }

    /// Takes no more inputs to be small.
    pub fn close(&mut self) {
        (self.small, self.rounds) = (Interval::ALL, None);
    }

    /// Whether `condition` says that an operation has overflowed, and it cannot have.
    pub fn rules_out(&mut self, condition: Value) -> bool {
        let Node::Overflowed { op, signed, left, right } = self.ranges.values[condition].node else { return false };
        !Interval::can_overflow(op, signed, self.ranges.values[left].scalar, self.of(left), self.of(right))
    }

    pub fn of(&mut self, value: Value) -> Interval {
        if let Some(&interval) = self.known.get(&value) {
            return interval;
        }
        let plain = self.ranges.interval_at(value, self.head);
        // A variable may lead back to itself.
        self.known.insert(value, plain);
        let interval = deep(|| self.find(value, plain));
        self.known.insert(value, interval);
        interval
    }

    fn find(&mut self, value: Value, plain: Interval) -> Interval {
        use BinaryOp::*;
        let (ranges, definition) = (self.ranges, self.ranges.values[value]);
        let operands = match definition.node {
            _ if !definition.scalar.is_integer() || plain.single().is_some() => return plain,
            _ if ranges.is_fixed(value, self.head) => return self.input(value, plain, self.small),
            Node::Carried { .. } => return self.carried(value, plain),
            Node::Join => ranges.values.incoming[&value].iter().map(|path| path.1).collect(),
            // These keep little of what their operands are.
            Node::Binary(And | Rem | UnsignedRem, ..) if plain.is_within(Interval::of_bits(32)) => return plain,
            Node::Convert(Conversion::Signed | Conversion::Unsigned, from)
                if ranges.values[from].scalar < Scalar::I32 =>
            {
                return plain;
            }
            Node::Convert(Conversion::Signed | Conversion::Unsigned, _)
            | Node::Binary(Add | Sub | Mul | Div | UnsignedDiv | Shl | Shr, ..)
            | Node::Exact(..)
            | Node::Select(..) => definition.node.operands(),
            _ => return self.input(value, plain, self.small),
        };
        operands.into_iter().for_each(|operand| _ = self.of(operand));
        ranges.evaluate(value, |operand| self.so_far(operand)).clipped(plain)
    }

    /// A total that starts in the middle of its type, and takes small steps, stays inside it.
    fn carried(&mut self, value: Value, plain: Interval) -> Interval {
        let Some(rounds) = self.rounds else { return self.input(value, plain, self.small) };
        let asked = std::cell::RefCell::new(Vec::new());
        let ask = |atom| {
            asked.borrow_mut().push(atom);
            Interval::exactly(0)
        };
        if counters::steps(self.ranges, value, &ask) == Interval::ALL {
            return plain;
        }
        asked.into_inner().into_iter().for_each(|atom| _ = self.of(atom));
        let steps = counters::steps(self.ranges, value, &|atom| self.so_far(atom));
        let middle = Interval::of_bits(self.ranges.values[value].scalar.width() - 1);
        let start = self.input(value, plain, if steps.single().is_some() { self.small } else { middle });
        start.plus(steps.times(Interval::new(0, rounds))).clipped(plain)
    }

    fn input(&mut self, value: Value, plain: Interval, small: Interval) -> Interval {
        if plain.is_within(small) {
            return plain;
        }
        self.inputs.insert(value, small);
        plain.clipped(small)
    }

    fn so_far(&self, value: Value) -> Interval {
        self.known.get(&value).copied().unwrap_or_else(|| self.ranges.interval(value))
    }
}

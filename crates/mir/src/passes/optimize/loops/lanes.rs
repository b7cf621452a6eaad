//! Tells whether the rounds of a loop could run side by side, each in a lane of a vector.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::ir::*;
use crate::passes::optimize::nest::{Loop, Site};
use crate::passes::optimize::ranges::{Counter, Counters, Interval, Node, Polynomial, Ranges, Value, counters};

/// In elements, from one round to the next.
const MAX_PACE: i128 = 4;

/// A loop that counts, has no effect but on elements that lie in a row, and has no guard but against overflow.
pub struct Lanes<'a> {
    pub around: &'a Loop,
    pub counter: Counter,
    pub stores: Vec<Walk>,
    /// The conditions of its guards.
    pub overflows: Vec<Value>,
    /// The values that follow from what it loads.
    pub data: BTreeSet<Value>,
}

/// An access to the element at `start + pace * counter`.
pub struct Walk {
    pub site: Site,
    pub buffer: Value,
    pub stride: u32,
    pub start: Polynomial,
    pub pace: i128,
}

impl<'a> Lanes<'a> {
    pub fn all(ranges: &'a Ranges) -> Vec<Self> {
        let counters = Counters::of(ranges);
        ranges
            .nest
            .hot_inner_loops()
            .filter_map(|around| Self::of(ranges, around, counters.get(around.head)?))
            .collect()
    }

    /// Whether it may run for so many rounds.
    pub fn can_last(&self, ranges: &Ranges, rounds: i128) -> bool {
        let Counter { first, limit, step, .. } = self.counter;
        let span = Interval::exact(BinaryOp::Sub, ranges.interval(limit), ranges.interval(first));
        span.times(Interval::exactly(step)).high >= rounds
    }

    fn of(ranges: &Ranges, around: &'a Loop, counter: Counter) -> Option<Self> {
        let is_plain = |&block: &usize| !matches!(ranges.body.blocks[block].terminator, Terminator::Switch { .. });
        (around.exits(ranges.body).len() == 1 && around.blocks.iter().all(is_plain)).then_some(())?;
        let mut lanes = Self { around, counter, stores: Vec::new(), overflows: Vec::new(), data: BTreeSet::new() };
        let mut loads = Vec::new();
        for (site, inst) in around.insts(ranges.body) {
            let value = ranges.values.of(site)?;
            match (inst, ranges.values[value].node) {
                (Inst::Guard { .. }, Node::Overflowed { .. }) => lanes.overflows.push(value),
                (Inst::Store(..), _) => lanes.stores.push(lanes.walk(ranges, site, value).filter(|it| it.pace != 0)?),
                (Inst::Assign(..), _) if ranges.is_fixed(value, around.head) => {}
                (Inst::Assign(_, Rvalue::Load(_)), Node::Load { base, .. }) => {
                    loads.push(lanes.walk(ranges, site, base)?);
                    lanes.data.insert(value);
                }
                (Inst::Assign(_, Rvalue::Load(_)), _) => return None,
                (&Inst::Overflowing { overflowed, .. }, _) => {
                    let next = &ranges.body.blocks[site.block].statements.get(site.index + 1)?.inst;
                    matches!(*next, Inst::Guard { failed, .. } if failed == overflowed.into()).then_some(())?;
                    lanes.note(ranges, value)?
                }
                (Inst::Assign(..), _) => lanes.note(ranges, value)?,
                _ => return None,
            }
        }
        let feeds = |store: &Walk| loads.iter().any(|load| feeds_a_later_round(store, load, counter.step));
        (!lanes.stores.iter().any(feeds) && only_gathers(ranges, &lanes)).then_some(lanes)
    }

    /// Absent if vectors have no such operation.
    fn note(&mut self, ranges: &Ranges, value: Value) -> Option<()> {
        use BinaryOp::*;
        let definition = ranges.values[value];
        // No statement need stand for a variable.
        for operand in definition.node.operands().into_iter().filter(|&it| !ranges.is_fixed(it, self.around.head)) {
            if let Node::Join | Node::Carried { .. } = ranges.values[operand].node {
                self.note(ranges, operand)?;
            }
        }
        let has_vector_form = match definition.node {
            // The order in which floats are added must stay.
            Node::Carried { .. } => definition.scalar.is_integer() || definition.scalar == Scalar::Bool,
            Node::Binary(Div, ..) if definition.scalar.is_float() => true,
            // It is narrowed to a division of floats.
            Node::Binary(Div, _, divisor)
                if definition.scalar == Scalar::I64 && ranges.is_fixed(divisor, self.around.head) =>
            {
                ranges.interval_at(divisor, self.around.head).low >= 0
            }
            Node::Binary(Div | Rem | UnsignedDiv | UnsignedRem, _, divisor) => {
                ranges.polynomial(divisor).as_number().is_some_and(|divisor| divisor > 0)
            }
            Node::Binary(Shl | Shr | UnsignedShr, _, count) => ranges.is_fixed(count, self.around.head),
            Node::Binary(MulHigh | Pow | Atan2, ..) => false,
            Node::Unary(UnaryOp::Sin | UnaryOp::Cos | UnaryOp::Tan | UnaryOp::Exp | UnaryOp::Ln, _) => false,
            _ => true,
        };
        let is_data = match definition.node {
            Node::Carried { .. } => value != self.counter.value,
            Node::Join => true,
            node => node.operands().iter().any(|operand| self.data.contains(operand)),
        };
        self.data.extend(is_data.then_some(value));
        has_vector_form.then_some(())
    }

    /// Puts the loop's own counter in the place of a `second`, which moves as steadily.
    fn without(&self, ranges: &Ranges, index: &Polynomial, second: Value) -> Option<Polynomial> {
        let Node::Carried { first, .. } = ranges.values[second].node else { return None };
        let moved = self.counter.rounds(ranges)?.times(&counters::stride(ranges, second)?)?;
        let (factor, rest) = index.split(second)?;
        ranges.polynomial(first).plus(&moved)?.times(&factor)?.plus(&rest)
    }

    fn walk(&self, ranges: &Ranges, site: Site, address: Value) -> Option<Walk> {
        let (buffer, index, stride) = match ranges.values[address].node {
            Node::Offset { base, index, stride } => (base, ranges.polynomial(index).clone(), stride),
            _ => (address, Polynomial::default(), 0),
        };
        let second = index.atoms().find(|&atom| atom != self.counter.value && !ranges.is_fixed(atom, self.around.head));
        let index = match second {
            // A branch might keep an access in range by what it knows of a second counter.
            Some(second) if ranges.nest.is_in_every_round(self.around, site.block) => {
                self.without(ranges, &index, second)?
            }
            _ => index,
        };
        let (pace, start) = index.split(self.counter.value)?;
        let pace = pace.as_number().filter(|pace| pace.abs() <= MAX_PACE)?;
        let is_fixed = start.atoms().chain([buffer]).all(|value| ranges.is_fixed(value, self.around.head));
        is_fixed.then_some(Walk { site, buffer, stride, start, pace })
    }
}

/// Whether it seems to. Where two buffers or two rows turn out to be one, the back end's own test finds that.
fn feeds_a_later_round(store: &Walk, load: &Walk, step: i128) -> bool {
    let direction = store.pace * step;
    match load.start.minus(&store.start).and_then(|lead| lead.as_number()) {
        _ if store.buffer != load.buffer => false,
        _ if store.pace != load.pace => true,
        Some(lead) => lead * direction < 0 && lead % direction == 0,
        None => direction < 0,
    }
}

/// Whether no round needs a running total, as one that stores it does.
fn only_gathers(ranges: &Ranges, lanes: &Lanes) -> bool {
    use BinaryOp::*;
    let values = &ranges.values;
    let mut running = FxHashSet::default();
    for &value in &lanes.data {
        let is_running = match values[value].node {
            Node::Carried { .. } => counters::stride(ranges, value).is_none(),
            Node::Join => values.incoming[&value].iter().any(|path| running.contains(&path.1)),
            node => node.operands().iter().any(|operand| running.contains(operand)),
        };
        let is_scaled = matches!(
            values[value].node,
            Node::Exact(Mul, ..) | Node::Binary(Div | Rem | UnsignedDiv | UnsignedRem | Shl | Shr | UnsignedShr, ..)
        );
        if is_running && is_scaled {
            return false;
        }
        running.extend(is_running.then_some(value));
    }
    lanes.stores.iter().all(|store| !running.contains(&values.stored[&store.site]))
}

//! Decides whether a loop can run in batches with no guard, and how small its inputs must then be.

use std::collections::BTreeMap;

use crate::ir::*;
use crate::passes::optimize::loops::ahead::Ahead;
use crate::passes::optimize::loops::hoist::{input_bits, small};
use crate::passes::optimize::loops::lanes::{Lanes, Walk};
use crate::passes::optimize::loops::narrow::Narrowing;
use crate::passes::optimize::ranges::{Estimate, Interval, Node, Ranges, Value};

pub const MIN_ROUNDS: i64 = 24;
const MAX_ROUNDS: i64 = 512;
pub const UNDO_LOG_BYTES: u32 = 8192;
/// In statements.
const MAX_SIZE: usize = 600;

pub struct Batch<'a> {
    pub ranges: &'a Ranges<'a>,
    pub lanes: Lanes<'a>,
    pub ahead: Ahead<'a>,
    /// The most that it runs.
    pub rounds: i64,
    /// What each must be within for nothing to overflow.
    pub inputs: BTreeMap<Value, Interval>,
    pub narrowing: Narrowing,
}

impl<'a> Batch<'a> {
    pub fn of(ranges: &'a Ranges, lanes: Lanes<'a>) -> Option<Self> {
        (!lanes.overflows.is_empty() && lanes.around.statement_count(ranges.body) <= MAX_SIZE).then_some(())?;
        let (head, counter) = (lanes.around.head, lanes.counter);
        let bytes: i128 = lanes.stores.iter().map(|store| store.pace.abs() * i128::from(store.stride)).sum();
        let rounds = MAX_ROUNDS.min((i128::from(UNDO_LOG_BYTES) / bytes.max(1)) as i64 / 32 * 32);
        let is_long = rounds >= MIN_ROUNDS && lanes.can_last(ranges, MIN_ROUNDS.into());
        (is_long && ranges.values[counter.value].scalar == Scalar::I64).then_some(())?;
        can_be_undone(ranges, &lanes).then_some(())?;

        let mut estimate = widest_estimate(ranges, &lanes, rounds)?;
        estimate.close();
        let narrowing = Narrowing::of(ranges, &lanes, &mut estimate);
        let (ahead, inputs) = (Ahead::of(ranges, lanes.around), estimate.inputs);
        let of_stores = lanes.stores.iter().flat_map(|store| store.start.atoms().chain([store.buffer]));
        let fixed = inputs.keys().copied().filter(|&input| ranges.is_fixed(input, head));
        fixed.chain(of_stores).chain([counter.limit]).all(|value| ahead.has(value)).then_some(())?;
        Some(Self { ranges, lanes, ahead, rounds, inputs, narrowing })
    }
}

/// The estimate with the largest inputs at which nothing overflows, and nothing is divided in 64 bits.
fn widest_estimate<'a>(ranges: &'a Ranges, lanes: &Lanes, rounds: i64) -> Option<Estimate<'a>> {
    let (mut is_signed, mut widest) = (true, Scalar::I8);
    for &condition in &lanes.overflows {
        let Node::Overflowed { signed, left, .. } = ranges.values[condition].node else { return None };
        (is_signed, widest) = (is_signed && signed, widest.max(ranges.values[left].scalar));
    }
    let dividend = |(site, _)| match ranges.values[ranges.values.of(site).filter(|it| lanes.data.contains(it))?].node {
        Node::Binary(BinaryOp::Div | BinaryOp::Rem, operand, _) | Node::Convert(Conversion::SignedToFloat, operand) => {
            (ranges.values[operand].scalar == Scalar::I64).then_some(operand)
        }
        _ => None,
    };
    let dividends: Vec<Value> = lanes.around.insts(ranges.body).filter_map(dividend).collect();
    input_bits(widest).find_map(|bits| {
        let mut estimate = Estimate::new(ranges, lanes.around.head, small(bits, is_signed), Some(rounds.into()));
        let is_safe = lanes.overflows.iter().all(|&condition| estimate.rules_out(condition));
        (is_safe && dividends.iter().all(|&it| estimate.of(it).is_within(Interval::of_bits(31)))).then_some(estimate)
    })
}

/// Whether each store's elements are there for every round, also for one that skips the store.
///
/// Its guard was removed for every value of the counter, unless a branch on the counter or on a fixed value told which.
fn can_be_undone(ranges: &Ranges, Lanes { around, counter, stores, data, .. }: &Lanes) -> bool {
    let is_always_made = |store: &Walk| ranges.nest.is_in_every_round(around, store.site.block);
    let tells_nothing = |&block: &usize| match ranges.values.tested[block].map(|tested| ranges.values[tested].node) {
        _ if block == counter.test.0 || ranges.body.blocks[block].targets().any(|to| !around.contains(to)) => true,
        // This would tell that its left side is not negative.
        Some(Node::Compare(Comparison::UnsignedLt | Comparison::UnsignedLe, left, _))
            if ranges.values[left].scalar == Scalar::I64 =>
        {
            false
        }
        Some(Node::Compare(_, left, right)) => {
            let difference = ranges.polynomial(left).minus(ranges.polynomial(right));
            difference.is_some_and(|difference| difference.atoms().any(|atom| data.contains(&atom)))
        }
        tested => tested.is_none(),
    };
    stores.iter().all(is_always_made) || around.blocks.iter().all(tells_nothing)
}

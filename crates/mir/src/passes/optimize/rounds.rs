//! How often each block can run in one call of its function.

use super::nest::{Loop, Nest};
use super::ranges::{Counters, Ranges};
use crate::ir::*;

/// For each block. It is `u32::MAX` where no smaller bound is known.
pub fn most_rounds(function: &Function) -> Vec<u32> {
    let Some(body) = &function.body else { return Vec::new() };
    let Some(ranges) =
        Some(function).filter(|it| it.effort != Effort::None).and_then(|it| Ranges::of(it, &Default::default()))
    else {
        let has_loop = body.blocks.iter().enumerate().any(|(index, block)| block.targets().any(|next| next <= index));
        return vec![if has_loop { u32::MAX } else { 1 }; body.blocks.len()];
    };
    let (counters, mut rounds) = (Counters::of(&ranges), vec![1u32; body.blocks.len()]);
    for around in &ranges.nest.loops {
        let times = rounds_of(&ranges, &counters, around).unwrap_or(u32::MAX);
        around.blocks.iter().for_each(|&block| rounds[block] = rounds[block].saturating_mul(times));
    }
    rounds
}

/// For each block, whether it is in a loop and is expected to run there.
pub fn repeated_blocks(body: &Body) -> Vec<bool> {
    let nest = Nest::of(body);
    (0..body.blocks.len()).map(|block| nest.as_ref().is_some_and(|nest| nest.repeats(block))).collect()
}

fn rounds_of(ranges: &Ranges, counters: &Counters, around: &Loop) -> Option<u32> {
    let counter = counters.get(around.head).filter(|counter| !counter.may_wrap)?;
    let (first, limit) = (ranges.interval(counter.first), ranges.interval(counter.limit));
    let distance = if counter.step > 0 { limit.high - first.low } else { first.high - limit.low };
    u32::try_from((distance + counter.excess).max(1)).ok()
}

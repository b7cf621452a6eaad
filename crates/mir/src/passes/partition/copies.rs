//! Which callees from other units a function gets private copies of. The back end can inline those, and fit them to
//! their arguments.

use std::collections::{BTreeSet, VecDeque};

use super::places::{Place, Places};
use super::summary::{Call, Summaries};
use crate::ir::*;
use crate::module::Module;

/// The back end inlines one of about this size at every call.
const MAX_SMALL_SIZE: usize = 60;
/// It inlines a larger one only at its only call.
const MAX_LARGE_SIZE: usize = 400;
/// The copies for a function add up to its own size and this much more, besides those that are marked `#[inline]`.
const SPARE_ROOM: usize = 1000;

/// For a common function, the answer depends on nothing but its code and that of its callees.
pub fn wanted_by(
    function: Symbol,
    place: &Place,
    module: &Module,
    summaries: &Summaries,
    places: &Places,
) -> BTreeSet<Symbol> {
    let (routine, mut copies) = (&module.routines[&function], BTreeSet::new());
    if routine.function.effort != Effort::Full {
        return copies;
    }
    let is_rare = routine.function.inlining == Inlining::Cold || routine.function.never_returns;
    let is_common = matches!(place, Place::Common(_));
    // A common function is compiled once for many programs. What a program's own takes in, it pays for in each build.
    let is_worth_large = |callee, is_in_loop| match is_common {
        true => is_in_loop,
        false => summaries.has_one_call(callee) && !module.routines[&callee].is_of_runtime(),
    };
    let max_size = |callee, is_in_loop: bool| match !is_rare && (is_in_loop || routine.may_repeat) {
        true if is_worth_large(callee, is_in_loop) => MAX_LARGE_SIZE,
        true => MAX_SMALL_SIZE,
        false => 0,
    };
    let mut room = summaries[function].size + SPARE_ROOM;
    let mut pending = VecDeque::from([(function, false)]);
    while let Some((caller, is_caller_in_loop)) = pending.pop_front() {
        let (in_loops, others): (Vec<Call>, _) = summaries[caller].calls.iter().partition(|call| call.is_in_loop);
        for Call { callee, is_in_loop } in in_loops.into_iter().chain(others) {
            let Function { inlining, effort, never_returns, .. } = module.routines[&callee].function;
            // A function value must have one address.
            let can_copy = places[callee] != *place && summaries.is_only_called(callee) && !copies.contains(&callee);
            if !can_copy || places.is_head(callee) || never_returns || effort != Effort::Full {
                continue;
            }
            let (size, is_in_loop) = (summaries[callee].size, is_in_loop || is_caller_in_loop);
            match inlining {
                Inlining::Always => {}
                Inlining::Auto if size <= room.min(max_size(callee, is_in_loop)) => room -= size,
                Inlining::Auto | Inlining::Cold => continue,
            }
            copies.insert(callee);
            pending.push_back((callee, is_in_loop));
        }
    }
    copies
}

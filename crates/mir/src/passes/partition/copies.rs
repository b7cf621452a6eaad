//! Which callees from other units a function gets private copies of. The back end can inline those, and fit them to
//! their arguments.

use std::collections::{BTreeSet, VecDeque};

use super::places::{Place, Places};
use super::summary::{Call, Summaries};
use crate::ir::*;
use crate::module::Module;

/// The back end inlines one of about this size at every call.
const MAX_SMALL_SIZE: usize = 60;
/// For a call that is made again and again. The back end inlines it if the unit has no other.
const MAX_REPEATED_SIZE: usize = 300;
/// The copies for a function add up to its own size and this much more, besides those that are marked `#[inline]`.
const SPARE_ROOM: usize = 1000;

/// For a common function, the answer depends on nothing but its code and that of its callees.
pub fn wanted_by(function: Symbol, module: &Module, summaries: &Summaries, places: &Places) -> BTreeSet<Symbol> {
    let (routine, place) = (&module.routines[&function], &places[function]);
    let mut copies = BTreeSet::new();
    if routine.function.effort != Effort::Full {
        return copies;
    }
    let is_cold = routine.function.inlining == Inlining::Cold;
    let repeats = !matches!(place, Place::Common(_)) && routine.may_repeat;
    let mut room = summaries[function].size + SPARE_ROOM;
    let mut pending = VecDeque::from([(function, repeats)]);
    while let Some((caller, repeats)) = pending.pop_front() {
        let (in_loops, others): (Vec<Call>, _) = summaries[caller].calls.iter().partition(|call| call.is_in_loop);
        for Call { callee, is_in_loop } in in_loops.into_iter().chain(others) {
            let Function { inlining, effort, never_returns, .. } = module.routines[&callee].function;
            // A function value must have one address.
            let can_copy = places[callee] != *place && summaries.is_only_called(callee) && !copies.contains(&callee);
            if !can_copy || never_returns || effort != Effort::Full {
                continue;
            }
            let (size, repeats) = (summaries[callee].size, !is_cold && (repeats || is_in_loop));
            match inlining {
                Inlining::Always => {}
                Inlining::Auto if size <= room.min(if repeats { MAX_REPEATED_SIZE } else { MAX_SMALL_SIZE }) => {
                    room -= size;
                }
                Inlining::Auto | Inlining::Cold => continue,
            }
            copies.insert(callee);
            pending.push_back((callee, repeats));
        }
    }
    copies
}

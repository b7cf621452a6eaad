//! Ends each arm of an interpreter's `match` with its own copy of the code that picks the next arm.
//!
//! That saves a jump in each round, and the processor predicts each copy apart.

use rustc_hash::FxHashSet;

use super::nest::{Loop, Nest};
use crate::ir::*;

/// With fewer, the back end tests the cases one by one.
const MIN_ARMS: usize = 6;
const MAX_COPIED_STATEMENTS: usize = 32;
/// The number of copies times the number of arms.
const MAX_NEW_EDGES: usize = 2_000;

/// It gives the loop many entrances, so no pass that needs a [`Nest`] may follow it.
pub fn copy_into_arms(body: &mut Body) {
    let has_many_arms = body.blocks.iter().any(|block| block.targets().count() >= MIN_ARMS);
    let Some(nest) = has_many_arms.then(|| Nest::of(body)).flatten() else { return };
    let mut follows = Vec::from_iter(0..body.blocks.len());
    for around in nest.loops.iter().filter(|around| !nest.is_cold(around.head)) {
        let Some(path) = way_to_switch(body, &nest, around) else { continue };
        let ends_an_arm = |from: &usize| around.contains(*from) && !path.contains(from) && !nest.is_cold(*from);
        let mut ends = Vec::from_iter(nest.predecessors[path[0]].iter().copied().filter(ends_an_arm));
        ends.dedup();
        if ends.len() < 2 || ends.len() * body.blocks[path[path.len() - 1]].targets().count() > MAX_NEW_EDGES {
            continue;
        }
        for inst in path.iter().flat_map(|&block| &body.blocks[block].statements).map(|it| &it.inst) {
            inst.results().iter().for_each(|local| body.locals[local.0 as usize].single = false);
        }
        for end in ends {
            append_copy(body, &path, end);
            follows.resize(body.blocks.len(), end);
        }
    }
    body.sort_blocks_by(&follows);
}

/// The blocks that each round runs between one arm and the next, of which the last has the switch.
fn way_to_switch(body: &Body, nest: &Nest, around: &Loop) -> Option<Vec<usize>> {
    let ways_back = Vec::from_iter(nest.predecessors[around.head].iter().copied().filter(|&from| from >= around.head));
    // Where the arms meet before they go back, as for a last `pc += 1`.
    let mut path = if let [latch] = ways_back[..] { vec![latch] } else { Vec::new() };
    let mut block = around.head;
    loop {
        let is_inner = nest.around(block).is_some_and(|inner| inner.head != around.head);
        if is_inner || path.contains(&block) {
            return None;
        }
        path.push(block);
        let inside = FxHashSet::from_iter(body.blocks[block].targets().filter(|&to| around.contains(to)));
        if inside.len() >= MIN_ARMS {
            let statements: usize = path.iter().map(|&block| body.blocks[block].statements.len() + 1).sum();
            return (statements <= MAX_COPIED_STATEMENTS).then_some(path);
        }
        block = inside.iter().copied().next().filter(|_| inside.len() == 1 && path.len() < MAX_COPIED_STATEMENTS)?;
    }
}

fn append_copy(body: &mut Body, path: &[usize], end: usize) {
    let first = body.blocks.len();
    body.blocks[end].retarget(|to| if to == path[0] { first } else { to });
    for (step, &block) in path.iter().enumerate() {
        let mut copy = body.blocks[block].clone();
        copy.retarget(|to| if path.get(step + 1) == Some(&to) { first + step + 1 } else { to });
        body.blocks.push(copy);
    }
}

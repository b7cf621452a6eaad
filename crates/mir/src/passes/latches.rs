//! Gives each loop a single way back to its head.
//!
//! LLVM takes a loop with two for one loop inside another. So an `if` at the end of a `while` would stay a branch,
//! where it could be a conditional move.

use crate::ir::*;

/// It comes after the last cleanup, which would skip the empty blocks that it adds.
pub fn join(body: &mut Body) {
    // For each head, how many edges lead back to it, and the last block that has one.
    let mut ways_back = vec![(0, 0); body.blocks.len()];
    for (index, block) in body.blocks.iter().enumerate() {
        for head in block.terminator.successors().iter().map(|to| to.0 as usize).filter(|&to| to <= index) {
            ways_back[head] = (ways_back[head].0 + 1, index);
        }
    }
    // Each new block follows that last one, which keeps them in order.
    let mut joined = Vec::from_iter((0..).zip(ways_back).filter(|it| it.1.0 > 1).map(|(head, (_, last))| (last, head)));
    if joined.is_empty() {
        return;
    }
    joined.sort_unstable();
    let moved = |index: usize| BlockId((index + joined.partition_point(|&(last, _)| last < index)) as u32);
    let mut latches = vec![None; body.blocks.len()];
    for (earlier, &(last, head)) in joined.iter().enumerate() {
        latches[head] = Some(BlockId((last + earlier + 1) as u32));
    }
    let mut pending = joined.iter().peekable();
    for (index, mut block) in std::mem::take(&mut body.blocks).into_iter().enumerate() {
        block.terminator.successors_mut(|to| {
            let target = to.0 as usize;
            *to = latches[target].filter(|_| target <= index).unwrap_or_else(|| moved(target));
        });
        let position = block.position;
        body.blocks.push(block);
        while let Some(&(_, head)) = pending.next_if(|it| it.0 == index) {
            body.blocks.push(Block { statements: Vec::new(), terminator: Terminator::Jump(moved(head)), position });
        }
    }
}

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
    let count = body.blocks.len();
    let (mut follows, mut latches) = (Vec::from_iter(0..count), vec![None; count]);
    for (head, (_, last)) in ways_back.into_iter().enumerate().filter(|(_, (edges, _))| *edges > 1) {
        latches[head] = Some(BlockId(body.blocks.len() as u32));
        let (terminator, position) = (Terminator::Jump(BlockId(head as u32)), body.blocks[last].position);
        body.blocks.push(Block { statements: Vec::new(), terminator, position });
        follows.push(last);
    }
    if follows.len() == count {
        return;
    }
    for (index, block) in (0..).zip(&mut body.blocks[..count]) {
        block.terminator.successors_mut(|to| *to = latches[to.0 as usize].filter(|_| to.0 <= index).unwrap_or(*to));
    }
    body.sort_blocks_by(&follows);
}

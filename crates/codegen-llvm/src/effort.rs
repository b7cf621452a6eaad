//! Which functions are too long to optimise.
//!
//! LLVM's time grows with the square of a straight run of code. A function's longest path tells such a run from a
//! large `match`, which is cheap to optimise and may well be hot.

use dino_mir::{Block, Body, Effort, Function, Inst, Operand, Rvalue};

/// In statements. With no loop each runs at most once a call, so little is lost.
const LONGEST_PATH: usize = 4_000;
/// A function with a longer path is still optimised for the sake of a loop, up to this many statements in all.
const LARGEST_WITH_LOOPS: usize = 20_000;

pub fn of(function: &Function) -> Effort {
    if function.body.as_ref().is_some_and(is_too_long_to_optimize) { Effort::None } else { function.effort }
}

fn is_too_long_to_optimize(body: &Body) -> bool {
    let mut before = vec![0; body.blocks.len()];
    let (mut longest, mut has_loop) = (0, false);
    for (index, block) in body.blocks.iter().enumerate() {
        let length = before[index] + length_of(block);
        longest = longest.max(length);
        for next in block.terminator.successors().into_iter().map(|next| next.0 as usize) {
            // In reverse postorder only a loop jumps backwards.
            if next <= index {
                has_loop = true;
            } else {
                before[next] = before[next].max(length);
            }
        }
    }
    let size: usize = body.blocks.iter().map(length_of).sum();
    longest > LONGEST_PATH && (!has_loop || size > LARGEST_WITH_LOOPS)
}

/// An address in a static, as each location has, becomes no code.
fn length_of(block: &Block) -> usize {
    let is_constant = |inst: &Inst| {
        matches!(inst, Inst::Assign(_, Rvalue::Offset { base: Operand::Constant(_), index: Operand::Constant(_), .. }))
    };
    block.statements.iter().filter(|statement| !is_constant(&statement.inst)).count() + 1
}

#[cfg(test)]
mod tests {
    use dino_mir::{BlockId, Position, Terminator};

    use super::*;

    /// Each block jumps to the next, and the last as given.
    fn is_too_long(blocks: usize, last: Terminator) -> bool {
        let terminators = (1..blocks as u32).map(|next| Terminator::Jump(BlockId(next))).chain([last]);
        let block = |terminator| Block { statements: Vec::new(), terminator, position: Position::default() };
        is_too_long_to_optimize(&Body { blocks: terminators.map(block).collect(), ..Body::default() })
    }

    #[test]
    fn a_loop_earns_a_long_function_more_effort() {
        let sizes = [LONGEST_PATH, LONGEST_PATH + 1, LARGEST_WITH_LOOPS + 1];
        assert_eq!(sizes.map(|size| is_too_long(size, Terminator::Unreachable)), [false, true, true]);
        assert_eq!(sizes.map(|size| is_too_long(size, Terminator::Jump(BlockId(1)))), [false, false, true]);
    }
}

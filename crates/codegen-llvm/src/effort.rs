//! Which functions are too long to optimise.
//!
//! LLVM's time grows with the square of a straight run of code. A function's longest path tells such a run from a
//! large `match`, which is cheap to optimise and may well be hot.

use dino_mir::Body;

/// In statements. With no loop each runs at most once a call, so little is lost.
const LONGEST_WITHOUT_LOOPS: usize = 4_000;
const LONGEST_WITH_LOOPS: usize = 15_000;

pub fn is_too_long_to_optimize(body: &Body) -> bool {
    let mut before = vec![0; body.blocks.len()];
    let (mut longest, mut limit) = (0, LONGEST_WITHOUT_LOOPS);
    for (index, block) in body.blocks.iter().enumerate() {
        let length = before[index] + block.statements.len() + 1;
        longest = longest.max(length);
        for next in block.terminator.successors().into_iter().map(|next| next.0 as usize) {
            // In reverse postorder only a loop jumps backwards.
            if next <= index {
                limit = LONGEST_WITH_LOOPS;
            } else {
                before[next] = before[next].max(length);
            }
        }
    }
    longest > limit
}

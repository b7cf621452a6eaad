//! Which functions are too long to optimise.
//!
//! LLVM's time grows with the square of a straight run of code. A function's longest path tells such a run from a
//! large `match`, which is cheap to optimise and may well be hot.

use dino_mir::{Block, Body, Effort, Function, Inst, Operand, Rvalue};

/// In statements. With no loop each runs at most once a call, so little is lost.
const LONGEST_PATH: usize = 4_000;
/// A function with a longer path is still optimised for the sake of a loop, up to this many statements in all.
const LARGEST_WITH_LOOPS: usize = 20_000;
/// Inlining more calls than this on one path would make it too long.
const MOST_CALLS_ON_PATH: usize = 800;

/// What MIR asks for, or less.
pub fn of(function: &Function) -> Effort {
    function.body.as_ref().map_or(function.effort, |body| function.effort.min(affordable(body)))
}

fn affordable(body: &Body) -> Effort {
    // In reverse postorder only a loop jumps backwards.
    let leads_back = |(index, block): (u32, &Block)| block.terminator.successors().iter().any(|next| next.0 <= index);
    let is_worth_it = || {
        (0..).zip(&body.blocks).any(leads_back) && body.blocks.iter().map(length).sum::<usize>() <= LARGEST_WITH_LOOPS
    };
    if longest_path(body, length) > LONGEST_PATH && !is_worth_it() {
        Effort::None
    } else if longest_path(body, calls) > MOST_CALLS_ON_PATH {
        Effort::WithoutInlining
    } else {
        Effort::Full
    }
}

/// Of those that repeat no block.
fn longest_path(body: &Body, measure: fn(&Block) -> usize) -> usize {
    let (mut before, mut longest) = (vec![0; body.blocks.len()], 0);
    for (index, block) in body.blocks.iter().enumerate() {
        let length = before[index] + measure(block);
        longest = longest.max(length);
        for next in block.terminator.successors().into_iter().map(|next| next.0 as usize).filter(|&next| next > index) {
            before[next] = before[next].max(length);
        }
    }
    longest
}

/// An address in a static, as each location has, becomes no code.
fn length(block: &Block) -> usize {
    let is_constant = |inst: &Inst| {
        matches!(inst, Inst::Assign(_, Rvalue::Offset { base: Operand::Constant(_), index: Operand::Constant(_), .. }))
    };
    block.statements.iter().filter(|statement| !is_constant(&statement.inst)).count() + 1
}

fn calls(block: &Block) -> usize {
    block.statements.iter().filter(|statement| matches!(statement.inst, Inst::Call { .. })).count()
}

#[cfg(test)]
mod tests {
    use dino_mir::{BlockId, Callee, Position, Statement, Symbol, Terminator};

    use super::*;

    /// Each block has `insts` and jumps to the next, and the last ends as given.
    fn of_chain(blocks: usize, insts: &[Inst], last: Terminator) -> Effort {
        let terminators = (1..blocks as u32).map(|next| Terminator::Jump(BlockId(next))).chain([last]);
        let position = Position::default();
        let statements = Vec::from_iter(insts.iter().cloned().map(|inst| Statement { inst, position }));
        let block = |terminator| Block { statements: statements.clone(), terminator, position };
        affordable(&Body { blocks: terminators.map(block).collect(), ..Body::default() })
    }

    #[test]
    fn a_loop_earns_a_long_function_more_effort() {
        use Effort::{Full, None};
        let sizes = [LONGEST_PATH, LONGEST_PATH + 1, LARGEST_WITH_LOOPS + 1];
        assert_eq!(sizes.map(|size| of_chain(size, &[], Terminator::Unreachable)), [Full, None, None]);
        assert_eq!(sizes.map(|size| of_chain(size, &[], Terminator::Jump(BlockId(1)))), [Full, Full, None]);
    }

    #[test]
    fn nothing_is_inlined_into_a_long_run_of_calls() {
        let call = [Inst::Call { results: Default::default(), callee: Callee::Direct(Symbol::new("f")), args: vec![] }];
        let efforts =
            [MOST_CALLS_ON_PATH, MOST_CALLS_ON_PATH + 1].map(|it| of_chain(it, &call, Terminator::Unreachable));
        assert_eq!(efforts, [Effort::Full, Effort::WithoutInlining]);
    }
}

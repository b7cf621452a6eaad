//! Moves the checks of overflow out of the small arms of an `if`, so that the back end can choose with no branch.
//!
//! `if odd { n = 3 * n + 1; }` first computes `3 * n + 1`. Only if that overflows does it run as it was written.

use rustc_hash::FxHashMap;

use crate::ir::*;
use crate::passes::optimize::nest::Nest;

/// In both arms together. With more, the back end would keep the branch.
const MAX_OPERATIONS: usize = 4;
const SMALL_FACTOR_BITS: i64 = 4;

/// Gives whether it changed anything.
pub fn without_checks(body: &mut Body) -> bool {
    let (Some(nest), count) = (Nest::of(body), body.blocks.len()) else { return false };
    for test in (0..count).filter(|&block| nest.repeats(block)) {
        if let Some(arms) = small_checked_arms(body, &nest, test) {
            compute_first(body, test, &arms);
        }
    }
    body.blocks.len() > count
}

fn small_checked_arms(body: &Body, nest: &Nest, test: usize) -> Option<Vec<usize>> {
    let Terminator::Branch { expected: None, .. } = body.blocks[test].terminator else { return None };
    let after_arm = |block: usize| match body.blocks[block].terminator {
        Terminator::Jump(next) if nest.predecessors[block].len() == 1 => Some(next.0 as usize),
        _ => None,
    };
    let sides = Vec::from_iter(body.blocks[test].targets());
    let [first, second] = [sides[0], sides[1]].map(|side| after_arm(side).unwrap_or(side));
    let arms = Vec::from_iter(sides.into_iter().filter(|&side| first == second && after_arm(side).is_some()));
    let operations = arms.iter().map(|&arm| operations(&body.blocks[arm])).sum::<Option<usize>>()?;
    (operations <= MAX_OPERATIONS && arms.iter().any(|&arm| has_check(&body.blocks[arm]))).then_some(arms)
}

fn has_check(arm: &Block) -> bool {
    arm.statements.iter().any(|it| matches!(it.inst, Inst::Guard { .. }))
}

/// Absent unless all are quick, and do no harm when they were not meant to run. Each overflow must be a panic.
fn operations(arm: &Block) -> Option<usize> {
    let mut unchecked = None;
    let count = |statement: &Statement| match statement.inst {
        Inst::Overflowing { overflowed, .. } => unchecked.replace(overflowed.into()).is_none().then_some(1),
        Inst::Guard { failed, .. } => (unchecked.take() == Some(failed)).then_some(0),
        Inst::Assign(_, Rvalue::Use(_) | Rvalue::Convert(Conversion::Signed | Conversion::Unsigned, _)) => Some(0),
        Inst::Assign(_, Rvalue::Binary(op, _, right)) => {
            use BinaryOp::*;
            let is_quick = matches!(op.wrapping(), Add | Sub | Mul | And | Or | Xor);
            let is_shift = matches!(op, Div | UnsignedDiv) && right.as_bits().is_some_and(u64::is_power_of_two)
                || matches!(op, Shl | Shr | UnsignedShr) && right.as_bits().is_some();
            (is_quick || is_shift).then_some(1)
        }
        _ => None,
    };
    arm.statements.iter().map(count).sum::<Option<usize>>().filter(|_| unchecked.is_none())
}

fn compute_first(body: &mut Body, test: usize, arms: &[usize]) {
    let (terminator, position) = (body.blocks[test].terminator.clone(), body.blocks[test].position);
    let (mut unchecked, mut last) = (Block { statements: Vec::new(), terminator, position }, test);
    let as_written = append(body, unchecked.clone());
    for &arm in arms {
        let mut copy = body.blocks[arm].clone();
        // The back end does more with an arm that stays under its condition.
        if has_check(&copy) {
            copy.statements = move_ahead(body, copy.statements, &mut last, as_written);
        }
        let copy = append(body, copy).0 as usize;
        unchecked.retarget(|to| if to == arm { copy } else { to });
    }
    body.blocks[last].terminator = unchecked.terminator;
}

/// Computes `arm` into new locals at the end of the block `last`, which each check ends. Gives what takes the results.
fn move_ahead(body: &mut Body, arm: Vec<Statement>, last: &mut usize, on_overflow: BlockId) -> Vec<Statement> {
    let (mut computed, mut takers) = (FxHashMap::default(), Vec::new());
    for Statement { mut inst, position } in arm {
        inst.operands_mut(|it| *it = it.as_local().and_then(|local| computed.get(&local)).copied().unwrap_or(*it));
        match &mut inst {
            &mut Inst::Guard { failed: condition, .. } => {
                let next = append(body, Block { position, ..Block::default() });
                body.blocks[std::mem::replace(last, next.0 as usize)].terminator =
                    Terminator::Branch { condition, then: on_overflow, otherwise: next, expected: Some(false) };
                continue;
            }
            Inst::Assign(_, Rvalue::Binary(op, ..)) => *op = op.wrapping(),
            _ => {}
        }
        inst.results_mut(|result| {
            let new = body.new_local(body.scalar((*result).into()));
            takers.push(Statement { inst: Inst::Assign(*result, Rvalue::Use(new.into())), position });
            computed.insert(std::mem::replace(result, new), Operand::from(new));
        });
        let insts = with_rough_check(body, inst);
        body.blocks[*last].statements.extend(insts.into_iter().map(|inst| Statement { inst, position }));
    }
    takers
}

/// A product by a small number is quicker with no flag from the processor. Here a false alarm does no harm, so the flag
/// only says that the top bits of the other factor differ.
fn with_rough_check(body: &mut Body, inst: Inst) -> Vec<Inst> {
    let Inst::Overflowing { result, overflowed, op: BinaryOp::Mul, signed: true, left, right } = inst else {
        return vec![inst];
    };
    let is_small = |factor: Operand| factor.as_bits().is_some_and(|bits| bits < 1 << SMALL_FACTOR_BITS);
    if body.scalar(left) != Scalar::I64 || !is_small(left) && !is_small(right) {
        return vec![inst];
    }
    let (other, [top, above]) =
        (if is_small(left) { right } else { left }, [(); 2].map(|()| body.new_local(Scalar::I64)));
    vec![
        Inst::Assign(result, Rvalue::Binary(BinaryOp::Mul, left, right)),
        Inst::Assign(top, Rvalue::Binary(BinaryOp::Shr, other, Operand::int(63 - SMALL_FACTOR_BITS))),
        Inst::Assign(above, Rvalue::Binary(BinaryOp::Add, top.into(), Operand::int(1))),
        Inst::Assign(overflowed, Rvalue::Compare(Comparison::UnsignedLt, Operand::int(1), above.into())),
    ]
}

fn append(body: &mut Body, block: Block) -> BlockId {
    body.blocks.push(block);
    BlockId(body.blocks.len() as u32 - 1)
}

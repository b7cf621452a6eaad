//! Runs the first round of an inner loop apart, so that the other rounds need not repeat what it has found.
//!
//! In `table[i][j]` the row is the same for every `j`, but it may be loaded only after a check, and the checks must
//! keep their order. The back end therefore loads it in every round. After one whole round it is simply known.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::*;
use crate::passes::optimize::nest::Nest;

const MAX_LOOP_STATEMENTS: usize = 300;

/// Gives whether it changed anything.
pub fn inner_loops(body: &mut Body) -> bool {
    let count = body.blocks.len();
    for around in Nest::of(body).iter().flat_map(Nest::hot_inner_loops) {
        if let Some(later_rounds) = without_invariants(body, &around.blocks) {
            append_loop(body, &around.blocks, later_rounds);
        }
    }
    body.blocks.len() > count
}

/// Copies of the loop's blocks, without what every round does alike. Absent unless it has checks, and that saves
/// loading a row.
fn without_invariants(body: &Body, blocks: &[usize]) -> Option<Vec<Block>> {
    let insts = || blocks.iter().flat_map(|&block| &body.blocks[block].statements).map(|statement| &statement.inst);
    let mut written = FxHashSet::default();
    for (count, inst) in insts().enumerate() {
        match inst {
            _ if count == MAX_LOOP_STATEMENTS => return None,
            Inst::Store(Memory { alias: Alias::Class(class), .. }, _) => _ = written.insert(*class),
            // These may write anywhere, or collect.
            Inst::Store(..) | Inst::Copy { .. } | Inst::Call { .. } => return None,
            Inst::Heap(HeapOp::New { .. }) => return None,
            _ => {}
        }
    }
    insts().any(|inst| matches!(inst, Inst::Guard { .. })).then_some(())?;
    // How many statements of the loop assign each local that may change in it.
    let mut changing = FxHashMap::<LocalId, usize>::default();
    insts().flat_map(Inst::results).for_each(|local| *changing.entry(local).or_default() += 1);
    let (mut elements, mut saves_a_row) = (FxHashSet::default(), false);
    let mut keeps = |statement: &Statement| {
        let inst = &statement.inst;
        let mut is_invariant = match inst {
            Inst::Assign(_, Rvalue::Load(memory)) => matches!(memory.alias, Alias::Class(it) if !written.contains(&it)),
            _ => matches!(inst, Inst::Assign(..) | Inst::Overflowing { .. } | Inst::Guard { .. }),
        };
        inst.operands(|operand| is_invariant &= operand.as_local().is_none_or(|local| !changing.contains_key(&local)));
        if !is_invariant || !inst.results().iter().all(|local| changing[local] == 1) {
            return true;
        }
        inst.results().iter().for_each(|local| _ = changing.remove(local));
        match *inst {
            Inst::Assign(address, Rvalue::Offset { .. }) => _ = elements.insert(Operand::Local(address)),
            Inst::Assign(row, Rvalue::Load(memory)) => {
                saves_a_row |= elements.contains(&memory.base) && body.scalar(row.into()) == Scalar::Ref;
            }
            _ => {}
        }
        false
    };
    // A block is part of every whole round if no edge leads past it.
    let (mut copies, mut furthest) = (Vec::new(), blocks[0]);
    for &index in blocks {
        let mut block = body.blocks[index].clone();
        if furthest <= index {
            block.statements.retain(&mut keeps);
        }
        let inside = block.terminator.successors().into_iter().map(|to| to.0 as usize).filter(|to| blocks.contains(to));
        furthest = inside.map(|to| if to == blocks[0] { usize::MAX } else { to }).fold(furthest, usize::max);
        copies.push(block);
    }
    saves_a_row.then_some(copies)
}

/// The old blocks become the first round, so every edge into the loop stays right.
fn append_loop(body: &mut Body, blocks: &[usize], mut later_rounds: Vec<Block>) {
    let first_copy = body.blocks.len();
    let copy_of =
        |block: BlockId| blocks.binary_search(&(block.0 as usize)).map(|at| BlockId((first_copy + at) as u32));
    for (&index, copy) in blocks.iter().zip(&mut later_rounds) {
        copy.terminator.successors_mut(|to| *to = copy_of(*to).unwrap_or(*to));
        body.blocks[index].terminator.successors_mut(|to| {
            if to.0 as usize == blocks[0] {
                *to = BlockId(first_copy as u32);
            }
        });
    }
    body.blocks.append(&mut later_rounds);
}

//! Which references, or other chosen locals, are still to be read, at the start of each block and across each
//! instruction.

use std::collections::BTreeSet;

use super::lists::Lists;
use crate::ir::*;

pub struct Liveness {
    /// For each block, sorted.
    pub at_start: Lists<LocalId>,
    is_followed: Vec<bool>,
}

impl Liveness {
    pub fn of(body: &Body) -> Self {
        Self::of_locals(body, body.locals.iter().map(|local| local.scalar == Scalar::Ref).collect())
    }

    /// Walks back from the uses of each local, so the time follows the size of the answer.
    pub fn of_locals(body: &Body, is_followed: Vec<bool>) -> Self {
        let (mut read_first, mut assigned) = (Vec::new(), Vec::new());
        let mut last_assigned = vec![usize::MAX; body.locals.len()];
        for (index, block) in body.blocks.iter().enumerate() {
            let mut read = |last_assigned: &[usize], operand: &Operand| {
                if let Some(local) = followed(&is_followed, operand).filter(|it| last_assigned[it.0 as usize] != index)
                {
                    read_first.push((local.0, index));
                }
            };
            for Statement { inst, .. } in &block.statements {
                inst.operands(|operand| read(&last_assigned, operand));
                for local in inst.results().iter().filter(|local| is_followed[local.0 as usize]) {
                    last_assigned[local.0 as usize] = index;
                    assigned.push((local.0, index));
                }
            }
            block.terminator.operands(|operand| read(&last_assigned, operand));
        }

        let [read_first, assigned] = [read_first, assigned].map(|blocks| Lists::of(body.locals.len(), &blocks));
        let (predecessors, mut last_live) = (body.predecessors(), vec![None; body.blocks.len()]);
        let (mut live, mut pending) = (Vec::new(), Vec::<usize>::new());
        for (local, (read_first, assigned)) in (0..).map(LocalId).zip(read_first.iter().zip(assigned.iter())) {
            pending.extend(read_first);
            while let Some(index) = pending.pop() {
                if last_live[index].replace(local) != Some(local) {
                    live.push((index as u32, local));
                    pending.extend(predecessors[index].iter().filter(|block| assigned.binary_search(block).is_err()));
                }
            }
        }
        Self { at_start: Lists::of(body.blocks.len(), &live), is_followed }
    }

    /// Those that the blocks after `terminator` need, sorted.
    pub fn at_end(&self, terminator: &Terminator) -> Vec<LocalId> {
        let successors = terminator.successors();
        let mut live = Vec::from_iter(successors.iter().flat_map(|next| &self.at_start[next.0 as usize]).copied());
        live.sort();
        live.dedup();
        live
    }

    /// For each statement of a block that `wanted` accepts, the references that must survive a collection in it,
    /// sorted. A new object's fields are among them, since they are stored afterwards.
    pub fn across(&self, block: &Block, wanted: impl Fn(&Inst) -> bool) -> Vec<Option<Vec<LocalId>>> {
        let mut answers = vec![None; block.statements.len()];
        if !block.statements.iter().any(|statement| wanted(&statement.inst)) {
            return answers;
        }
        let mut live = BTreeSet::from_iter(self.at_end(&block.terminator));
        block.terminator.operands(|operand| live.extend(followed(&self.is_followed, operand)));
        for (Statement { inst, .. }, answer) in block.statements.iter().zip(&mut answers).rev() {
            inst.results().iter().for_each(|local| _ = live.remove(local));
            if matches!(inst, Inst::Heap(HeapOp::New { .. })) {
                inst.operands(|operand| live.extend(followed(&self.is_followed, operand)));
            }
            *answer = wanted(inst).then(|| live.iter().copied().collect());
            inst.operands(|operand| live.extend(followed(&self.is_followed, operand)));
        }
        answers
    }
}

fn followed(is_followed: &[bool], operand: &Operand) -> Option<LocalId> {
    operand.as_local().filter(|local| is_followed[local.0 as usize])
}

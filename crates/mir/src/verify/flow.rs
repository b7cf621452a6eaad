//! The order of blocks, and that each local has a value wherever it is read.

use smallvec::SmallVec;

use super::{Checked, require};
use crate::dominators::{Dominators, Predecessors};
use crate::ir::*;

pub fn check(body: &Body, params: usize) -> Checked {
    require(!body.blocks.is_empty() && params <= body.locals.len(), || "it lacks its entry or a parameter".into())?;
    for (index, block) in body.blocks.iter().enumerate() {
        let is_valid = |next: &BlockId| (1..body.blocks.len()).contains(&(next.0 as usize));
        require(block.terminator.successors().iter().all(is_valid), || {
            format!("b{index} jumps to the entry, or to a block that does not exist")
        })?;
    }
    let predecessors = body.predecessors();
    let dominators = Dominators::of(&predecessors)?;
    let assignments = Assignments::of(body, params, &dominators)?;
    assignments.check_single(body)?;
    assignments.check_paths(&predecessors)
}

struct Assignments {
    /// For each local, the block of each assignment, in order. The entry assigns the parameters.
    blocks: Vec<SmallVec<[usize; 2]>>,
    /// The reads that no one assignment is seen to dominate, each with its block.
    doubtful: Vec<(LocalId, usize)>,
}

impl Assignments {
    fn of(body: &Body, params: usize, dominators: &Dominators) -> Result<Self, String> {
        let mut this = Self { blocks: vec![SmallVec::new(); body.locals.len()], doubtful: Vec::new() };
        this.blocks[..params].iter_mut().for_each(|blocks| blocks.push(0));
        for (index, block) in body.blocks.iter().enumerate() {
            for Statement { inst, .. } in &block.statements {
                inst.operands(|operand| this.read(*operand, index, dominators));
                for local in inst.results() {
                    this.blocks
                        .get_mut(local.0 as usize)
                        .ok_or_else(|| format!("{local} is not declared"))?
                        .push(index);
                }
            }
            block.terminator.operands(|operand| this.read(*operand, index, dominators));
        }
        this.doubtful.sort_unstable();
        Ok(this)
    }

    fn read(&mut self, operand: Operand, block: usize, dominators: &Dominators) {
        let Operand::Local(local) = operand else { return };
        let so_far = self.blocks.get(local.0 as usize).map_or(&[][..], |blocks| blocks);
        if !so_far.last().into_iter().chain(so_far.first()).any(|&at| dominators.dominates(at, block)) {
            self.doubtful.push((local, block));
        }
    }

    fn check_single(&self, body: &Body) -> Checked {
        (0..).map(LocalId).zip(body.locals.iter().zip(&self.blocks)).try_for_each(|(id, (local, blocks))| {
            require(!local.single || blocks.len() == 1, || {
                format!("{id} is marked as assigned once, but is assigned {} times", blocks.len())
            })
        })
    }

    /// Walks back from each doubtful read, and must meet an assignment before the entry.
    fn check_paths(&self, predecessors: &Predecessors) -> Checked {
        let mut visited = vec![None; predecessors.len()];
        for &(local, read_in) in &self.doubtful {
            let assigned_in = self.blocks.get(local.0 as usize).ok_or_else(|| format!("{local} is not declared"))?;
            let mut pending = vec![read_in];
            while let Some(block) = pending.pop() {
                require(block != 0, || format!("b{read_in} can read {local} before it is assigned"))?;
                if visited[block].replace(local) != Some(local) {
                    pending.extend(predecessors[block].iter().filter(|from| assigned_in.binary_search(from).is_err()));
                }
            }
        }
        Ok(())
    }
}

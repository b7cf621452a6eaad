//! The loops of a body. Blocks are in reverse postorder, so only the edges of loops lead backwards.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::dominators::Dominators;
use crate::ir::*;

/// The blocks of each loop are listed, so the time to find them grows with their depth.
const MAX_LISTED_BLOCKS: usize = 100_000;

pub struct Nest {
    /// By their heads, so each comes before those inside it.
    pub loops: Vec<Loop>,
    pub predecessors: Vec<SmallVec<[usize; 2]>>,
    pub dominators: Dominators,
    /// For each block, the index of the smallest loop around it.
    innermost: Vec<Option<usize>>,
    /// For each block, whether only unexpected branches lead to it.
    is_cold: Vec<bool>,
}

pub struct Loop {
    pub head: usize,
    /// In order, with those of inner loops.
    pub blocks: Vec<usize>,
    pub parent: Option<usize>,
    /// How deep loops are nested inside it.
    pub height: usize,
}

/// Where a statement is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub block: usize,
    pub index: usize,
}

impl Nest {
    /// Absent if the body has no loop, or far too many.
    pub fn of(body: &Body) -> Option<Self> {
        let leads_back = |(index, block): (usize, &Block)| block.targets().any(|next| next <= index);
        body.blocks.iter().enumerate().any(leads_back).then_some(())?;
        let predecessors = body.predecessors();
        let dominators = Dominators::of(&predecessors).ok()?;
        let (mut loops, mut innermost) = (Vec::<Loop>::new(), vec![None; body.blocks.len()]);
        let mut room = MAX_LISTED_BLOCKS;
        for head in 0..body.blocks.len() {
            let mut pending: Vec<usize> = predecessors[head].iter().copied().filter(|&from| from >= head).collect();
            if pending.is_empty() {
                continue;
            }
            let this = Some(loops.len());
            let parent = std::mem::replace(&mut innermost[head], this);
            let mut blocks = vec![head];
            while let Some(block) = pending.pop() {
                if std::mem::replace(&mut innermost[block], this) != this {
                    blocks.push(block);
                    pending.extend(&predecessors[block]);
                }
            }
            room = room.checked_sub(blocks.len())?;
            blocks.sort_unstable();
            loops.push(Loop { head, blocks, parent, height: 0 });
        }
        for index in (0..loops.len()).rev() {
            if let Loop { parent: Some(parent), height, .. } = loops[index] {
                loops[parent].height = loops[parent].height.max(height + 1);
            }
        }
        Some(Self { loops, predecessors, dominators, innermost, is_cold: cold_blocks(body) })
    }

    pub fn around(&self, block: usize) -> Option<&Loop> {
        self.innermost[block].map(|index| &self.loops[index])
    }

    pub fn headed_by(&self, block: usize) -> Option<&Loop> {
        self.around(block).filter(|found| found.head == block)
    }

    /// Whether each round that is followed by another passes through `block`.
    pub fn is_in_every_round(&self, around: &Loop, block: usize) -> bool {
        self.predecessors[around.head].iter().all(|&from| from < around.head || self.dominators.dominates(block, from))
    }

    pub fn is_cold(&self, block: usize) -> bool {
        self.is_cold[block]
    }

    /// Whether it is in a loop, and is expected to run there.
    pub fn repeats(&self, block: usize) -> bool {
        self.around(block).is_some() && !self.is_cold(block)
    }

    /// The loops that hold no other, and are expected to run.
    pub fn hot_inner_loops(&self) -> impl Iterator<Item = &Loop> {
        self.loops.iter().filter(|found| found.height == 0 && !self.is_cold(found.head))
    }
}

impl Loop {
    pub fn contains(&self, block: usize) -> bool {
        self.blocks.binary_search(&block).is_ok()
    }

    pub fn insts<'a>(&'a self, body: &'a Body) -> impl Iterator<Item = (Site, &'a Inst)> {
        self.blocks.iter().flat_map(move |&block| {
            let statements = body.blocks[block].statements.iter().enumerate();
            statements.map(move |(index, statement)| (Site { block, index }, &statement.inst))
        })
    }

    pub fn statement_count(&self, body: &Body) -> usize {
        self.blocks.iter().map(|&block| body.blocks[block].statements.len() + 1).sum()
    }

    /// The edges that leave it. One to a block that is never reached only states a fact.
    pub fn exits(&self, body: &Body) -> Vec<(usize, usize)> {
        let edges = self.blocks.iter().flat_map(|&from| body.blocks[from].targets().map(move |to| (from, to)));
        edges.filter(|&(_, to)| !self.contains(to) && !body.blocks[to].is_never_reached()).collect()
    }

    /// Whether it has no call and makes no object.
    pub fn is_self_contained(&self, body: &Body) -> bool {
        !self.insts(body).any(|(_, inst)| matches!(inst, Inst::Call { .. } | Inst::Heap(HeapOp::New { .. })))
    }

    /// Whether it calls no other functions than those in `cold`.
    pub fn rarely_calls(&self, body: &Body, cold: &FxHashSet<Symbol>) -> bool {
        let mut calls = self.insts(body).map(|it| it.1).filter(|inst| matches!(inst, Inst::Call { .. }));
        calls.all(|call| call.direct_callee().is_some_and(|callee| cold.contains(&callee)))
    }

    /// Adds copies of its blocks to `blocks`, and gives the index of the head's. They leave to where it does.
    pub fn copy(&self, body: &Body, blocks: &mut Vec<Block>) -> usize {
        let first = blocks.len();
        for &block in &self.blocks {
            let mut copy = body.blocks[block].clone();
            copy.retarget(|to| self.blocks.binary_search(&to).map_or(to, |position| first + position));
            blocks.push(copy);
        }
        first
    }
}

impl Body {
    pub(super) fn inst_mut(&mut self, site: Site) -> &mut Inst {
        &mut self.blocks[site.block].statements[site.index].inst
    }

    /// The statement stays until the next cleanup, so that others keep their sites.
    pub(super) fn remove_guard(&mut self, site: Site) {
        let Inst::Guard { failed, .. } = self.inst_mut(site) else { return };
        let condition = std::mem::replace(failed, Operand::bool(false));
        let Some(before) = site.index.checked_sub(1).map(|index| self.inst_mut(Site { index, ..site })) else { return };
        if let Inst::Overflowing { result, overflowed, op, signed, left, right } = *before
            && condition == overflowed.into()
        {
            *before = Inst::Assign(result, Rvalue::Binary(if signed { op.exact() } else { op }, left, right));
            *self.inst_mut(site) = Inst::Assign(overflowed, Rvalue::Use(Operand::bool(false)));
        }
    }
}

impl Block {
    pub(super) fn targets(&self) -> impl Iterator<Item = usize> + use<> {
        self.terminator.successors().into_iter().map(|next| next.0 as usize)
    }

    pub(super) fn retarget(&mut self, new: impl Fn(usize) -> usize) {
        self.terminator.successors_mut(|to| *to = BlockId(new(to.0 as usize) as u32));
    }

    pub(super) fn is_never_reached(&self) -> bool {
        self.statements.is_empty() && matches!(self.terminator, Terminator::Unreachable)
    }
}

fn cold_blocks(body: &Body) -> Vec<bool> {
    let mut is_cold = vec![true; body.blocks.len()];
    is_cold[0] = false;
    for (index, block) in body.blocks.iter().enumerate() {
        match block.terminator {
            _ if is_cold[index] => {}
            Terminator::Branch { then, otherwise, expected: Some(expected), .. } => {
                is_cold[if expected { then } else { otherwise }.0 as usize] = false;
            }
            _ => block.targets().for_each(|next| is_cold[next] = false),
        }
    }
    is_cold
}

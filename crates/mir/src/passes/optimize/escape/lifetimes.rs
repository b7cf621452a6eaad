//! Finds which webs have two objects in use at once, and where an object that escapes can be made.
//!
//! It can be made late if it escapes as the last thing that its web does with it. No other name for it is then in use, so
//! nothing can tell it from the locals that it is copied from.

use rustc_hash::{FxHashMap, FxHashSet};

use super::webs::{Web, Webs};
use crate::ir::*;
use crate::passes::liveness::Liveness;

/// For each block and position in it, the locals whose objects are made just before that statement.
pub type Births = FxHashMap<(usize, usize), Vec<LocalId>>;

/// Refuses the webs that cannot be dissolved.
pub fn study(body: &Body, params: usize, webs: &mut Webs) -> Births {
    let is_plain = |web: &Web| web.is_refused || web.members.len() == 1 && web.escapes == 0;
    let mut is_followed = vec![false; body.locals.len()];
    let members = webs.all.iter().filter(|web| !is_plain(web)).flat_map(|web| &web.members);
    members.for_each(|local| is_followed[local.0 as usize] = true);
    if !is_followed.contains(&true) {
        return Births::default();
    }
    if webs.all.iter().any(|web| !web.is_refused && web.escapes > 0) {
        (params..body.locals.len()).for_each(|local| is_followed[local] |= body.locals[local].scalar == Scalar::Ptr);
    }
    let liveness = Liveness::of_locals(body, is_followed.clone());
    let (live, in_use, waiting, births, overlapping, refused) = Default::default();
    let mut walk = Walk { webs, is_followed, live, in_use, waiting, births, overlapping, refused };
    for (index, block) in body.blocks.iter().enumerate() {
        walk.block(index, block, &liveness);
    }
    let Walk { births, overlapping, refused, .. } = walk;
    overlapping.into_iter().for_each(|web| webs.all[web].overlaps = true);
    refused.into_iter().for_each(|web| webs.all[web].is_refused = true);
    webs.all.iter_mut().for_each(|web| web.is_refused |= web.overlaps && web.is_changed);
    births
}

/// Goes through each block from its end.
struct Walk<'a> {
    webs: &'a Webs,
    is_followed: Vec<bool>,
    live: FxHashSet<LocalId>,
    /// How many of `live` each web has. Under `None` are the pointers that the collector does not follow.
    in_use: FxHashMap<Option<usize>, usize>,
    /// By its web, each local that escapes later in the block, with no use of the web between.
    waiting: FxHashMap<usize, LocalId>,
    births: Births,
    overlapping: FxHashSet<usize>,
    refused: FxHashSet<usize>,
}

impl Walk<'_> {
    fn block(&mut self, index: usize, block: &Block, liveness: &Liveness) {
        (self.live, self.in_use) = Default::default();
        for next in block.terminator.successors() {
            liveness.at_start[next.0 as usize].iter().for_each(|&local| self.read(local.into()));
        }
        block.terminator.operands(|&operand| self.escape(operand));
        block.terminator.operands(|&operand| self.read(operand));
        for (position, Statement { inst, .. }) in block.statements.iter().enumerate().rev() {
            let mut read = Vec::new();
            match inst {
                Inst::Heap(HeapOp::Barrier { base, .. }) => read.push(*base),
                _ => inst.operands(|&operand| read.push(operand)),
            }
            let results = inst.results();
            for touched in read.iter().copied().chain(results.iter().map(|&local| local.into())) {
                self.webs.index(touched).into_iter().for_each(|web| self.make(web, (index, position + 1)));
            }
            results.into_iter().for_each(|local| self.assign(local));
            if let Inst::Heap(HeapOp::New { result, .. }) = *inst {
                self.overlapping.extend(self.webs.index(result.into()).filter(|&web| self.is_in_use(Some(web))));
            }
            let webs = self.webs;
            webs.escaping(inst, |operand| self.escape(operand));
            // An object that is stored in itself must exist before that store.
            if let Inst::Store(memory, value) = *inst {
                self.refused.extend(webs.index(value).filter(|&web| webs.index(memory.base) == Some(web)));
            }
            read.into_iter().for_each(|operand| self.read(operand));
        }
        let mut waiting = Vec::from_iter(self.waiting.keys().copied());
        waiting.sort_unstable();
        waiting.into_iter().for_each(|web| self.make(web, (index, 0)));
    }

    fn escape(&mut self, operand: Operand) {
        let (Some(web), Operand::Local(local)) = (self.webs.index(operand), operand) else { return };
        if self.is_in_use(Some(web)) || self.waiting.insert(web, local).is_some_and(|other| other != local) {
            self.refused.insert(web);
        }
    }

    /// As early in its block as can be, so that it does not come between a store and what keeps that safe.
    fn make(&mut self, web: usize, at: (usize, usize)) {
        let Some(local) = self.waiting.remove(&web) else { return };
        self.births.entry(at).or_default().push(local);
        // Such a pointer is not valid after an allocation.
        if self.is_in_use(None) {
            self.refused.insert(web);
        }
    }

    fn is_in_use(&self, web: Option<usize>) -> bool {
        self.in_use.get(&web).is_some_and(|&count| count > 0)
    }

    fn read(&mut self, operand: Operand) {
        if operand.as_local().is_some_and(|local| self.is_followed[local.0 as usize] && self.live.insert(local)) {
            *self.in_use.entry(self.webs.index(operand)).or_default() += 1;
        }
    }

    fn assign(&mut self, local: LocalId) {
        if self.live.remove(&local) {
            *self.in_use.entry(self.webs.index(local.into())).or_default() -= 1;
        }
    }
}

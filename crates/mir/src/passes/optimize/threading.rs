//! Lets a path that knows how a later test will come out go straight to the result.
//!
//! An inlined function that gives `T?` sets a tag on each of its ways out, and its caller tests the tag at once. With
//! those tests gone, a chain of iterators is a plain counted loop.

use rustc_hash::FxHashMap;

use crate::fold;
use crate::ir::*;
use crate::passes::cleanup;
use crate::passes::liveness::Liveness;

/// How many statements and blocks one path may copy.
const MAX_COPIED: usize = 24;
/// One path's copy can show another a constant.
const MAX_ROUNDS: usize = 2;
/// The live variables of a much larger body could take quadratic time to find.
const MAX_BLOCKS: usize = 4000;

pub fn run(function: &mut Function) {
    cleanup::function(function);
    if function.effort == Effort::None {
        return;
    }
    for _ in 0..MAX_ROUNDS {
        if !function.body.as_mut().is_some_and(|body| body.blocks.len() <= MAX_BLOCKS && thread(body)) {
            return;
        }
        cleanup::function(function);
        function.body.iter_mut().for_each(drop_unread_assignments);
        cleanup::function(function);
    }
}

/// Gives whether it changed anything.
fn thread(body: &mut Body) -> bool {
    let mut is_head = vec![false; body.blocks.len()];
    for (index, block) in body.blocks.iter().enumerate() {
        block.targets().filter(|&to| to <= index).for_each(|head| is_head[head] = true);
    }
    let mut is_changed = false;
    for index in 0..body.blocks.len() {
        if let Some((passed, target)) = shortcut(body, index, &is_head) {
            let copies = Vec::from_iter(passed.iter().flat_map(|&block| body.blocks[block].statements.clone()));
            body.blocks[index].statements.extend(copies);
            body.blocks[index].terminator = Terminator::Jump(target);
            is_changed = true;
        }
    }
    is_changed
}

/// The blocks that are sure to follow `start`, up to the last test that it decides, and where that leads.
///
/// The head of a loop is never among them, since the loop would get a second entrance.
fn shortcut(body: &Body, start: usize, is_head: &[bool]) -> Option<(Vec<usize>, BlockId)> {
    let Terminator::Jump(mut next) = body.blocks[start].terminator else { return None };
    let mut known = Known::default();
    body.blocks[start].statements.iter().for_each(|statement| known.learn(body, &statement.inst));
    let (mut passed, mut decided, mut room) = (Vec::new(), None, MAX_COPIED);
    while !known.0.is_empty() && !is_head[next.0 as usize] {
        let Block { statements, terminator, .. } = &body.blocks[next.0 as usize];
        let is_light = || statements.iter().all(|it| matches!(it.inst, Inst::Assign(..) | Inst::Guard { .. }));
        let Some(left) = room.checked_sub(statements.len() + 1).filter(|_| is_light()) else { break };
        room = left;
        passed.push(next.0 as usize);
        statements.iter().for_each(|statement| known.learn(body, &statement.inst));
        let mut terminator = terminator.clone();
        terminator.operands_mut(|operand| known.substitute(operand));
        next = match (&terminator, fold::destination(&terminator)) {
            (&Terminator::Jump(target), _) => target,
            (_, Some(target)) => decided.insert((passed.len(), target)).1,
            (_, None) => break,
        };
    }
    let (count, target) = decided?;
    passed.truncate(count);
    Some((passed, target))
}

/// The locals that hold constants.
#[derive(Default)]
struct Known(FxHashMap<LocalId, Operand>);

impl Known {
    fn learn(&mut self, body: &Body, inst: &Inst) {
        if let Inst::Assign(local, rvalue) = inst {
            let mut rvalue = rvalue.clone();
            rvalue.operands_mut(|operand| self.substitute(operand));
            if let Some(value @ Operand::Constant(_)) = fold::rvalue(body.scalar((*local).into()), &rvalue) {
                self.0.insert(*local, value);
                return;
            }
        }
        inst.results().iter().for_each(|local| _ = self.0.remove(local));
    }

    fn substitute(&self, operand: &mut Operand) {
        *operand = operand.as_local().and_then(|local| self.0.get(&local)).copied().unwrap_or(*operand);
    }
}

/// A variable that is left with one assignment can be replaced by its value.
fn drop_unread_assignments(body: &mut Body) {
    let mut is_followed = Vec::from_iter(body.locals.iter().map(|local| !local.single));
    let kept = body.variables.iter().filter(|variable| variable.is_kept).flat_map(|variable| &variable.parts);
    kept.flatten().filter_map(|part| part.as_local()).for_each(|local| is_followed[local.0 as usize] = false);
    let at_start = Liveness::of_locals(body, is_followed.clone()).at_start;
    // For each local, the block at whose present statement it is live.
    let mut live_in = vec![usize::MAX; body.locals.len()];
    for (index, block) in body.blocks.iter_mut().enumerate() {
        let read = |live_in: &mut [usize], it: &Operand| {
            it.as_local().into_iter().for_each(|it| live_in[it.0 as usize] = index)
        };
        block.targets().flat_map(|next| &at_start[next]).for_each(|local| live_in[local.0 as usize] = index);
        block.terminator.operands(|operand| read(&mut live_in, operand));
        block.statements.reverse();
        block.statements.retain(|Statement { inst, .. }| {
            if matches!(*inst, Inst::Assign(LocalId(local), _) if is_followed[local as usize] && live_in[local as usize] != index) {
                return false;
            }
            inst.results().iter().for_each(|local| live_in[local.0 as usize] = usize::MAX);
            inst.operands(|operand| read(&mut live_in, operand));
            true
        });
        block.statements.reverse();
    }
}

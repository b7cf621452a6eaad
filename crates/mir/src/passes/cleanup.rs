//! Cheap simplification, for every profile: the back end's time follows the amount that it is given.
//!
//! Every local is assigned on every path to a use of it, so one that has a single definition is dominated by it.

use crate::fold;
use crate::ir::*;

/// Folding can decide a branch, which can leave a local with one definition, and so on.
const MAX_ROUNDS: usize = 4;

pub fn function(function: &mut Function) {
    if let Some(body) = &mut function.body {
        run(body, function.signature.params.len());
    }
}

/// Leaves the blocks in reverse postorder, and [`Local::single`] correct.
pub fn run(body: &mut Body, params: usize) {
    simplify_blocks(body);
    for _ in 0..MAX_ROUNDS {
        mark_single(body, params);
        if !propagate(body) {
            break;
        }
        simplify_blocks(body);
    }
    remove_dead_code(body, params);
    simplify_blocks(body);
    mark_single(body, params);
}

/// Skips empty blocks, drops those that are not reached, and joins straight lines.
fn simplify_blocks(body: &mut Body) {
    let targets = final_targets(body);
    for block in &mut body.blocks {
        block.terminator.successors_mut(|target| *target = targets[target.0 as usize]);
        if let Some(target) = fold::destination(&block.terminator) {
            block.terminator = Terminator::Jump(target);
        }
    }
    let order = reverse_postorder(body);
    let mut entries = vec![0u32; body.blocks.len()];
    order
        .iter()
        .flat_map(|&index| body.blocks[index].terminator.successors())
        .for_each(|to| entries[to.0 as usize] += 1);

    let is_joined = |block: &Block| matches!(block.terminator, Terminator::Jump(next) if entries[next.0 as usize] == 1);
    if order.iter().copied().eq(0..body.blocks.len()) && !body.blocks.iter().any(is_joined) {
        return;
    }

    let mut old: Vec<Option<Block>> = std::mem::take(&mut body.blocks).into_iter().map(Some).collect();
    body.blocks.reserve_exact(order.len());
    let mut renamed = vec![BlockId(0); old.len()];
    for index in order {
        let Some(mut block) = old[index].take() else { continue };
        while let Terminator::Jump(next) = block.terminator
            && let Some(mut next) = old[next.0 as usize].take_if(|_| entries[next.0 as usize] == 1)
        {
            block.statements.append(&mut next.statements);
            (block.terminator, block.position) = (next.terminator, next.position);
        }
        renamed[index] = BlockId(body.blocks.len() as u32);
        body.blocks.push(block);
    }
    body.blocks.iter_mut().for_each(|block| block.terminator.successors_mut(|to| *to = renamed[to.0 as usize]));
}

/// Where a jump to each block ends up. A ring of empty blocks ends up at one of them, and so stays a loop.
fn final_targets(body: &Body) -> Vec<BlockId> {
    let mut targets: Vec<Option<BlockId>> = vec![None; body.blocks.len()];
    let mut path = Vec::new();
    for mut index in 0..body.blocks.len() {
        let end = loop {
            if let Some(known) = targets[index] {
                break known;
            }
            targets[index] = Some(BlockId(index as u32));
            path.push(index);
            match &body.blocks[index] {
                Block { statements, terminator: Terminator::Jump(next), .. } if statements.is_empty() => {
                    index = next.0 as usize
                }
                _ => break BlockId(index as u32),
            }
        };
        path.drain(..).for_each(|index| targets[index] = Some(end));
    }
    targets.into_iter().flatten().collect()
}

fn reverse_postorder(body: &Body) -> Vec<usize> {
    let mut seen = vec![false; body.blocks.len()];
    let (mut order, mut stack) = (Vec::with_capacity(seen.len()), Vec::with_capacity(seen.len()));
    stack.push((0, body.blocks[0].terminator.successors()));
    while let Some((index, successors)) = stack.last_mut() {
        match successors.pop().map(|next| next.0 as usize) {
            Some(next) if std::mem::replace(&mut seen[next], true) => {}
            Some(next) => stack.push((next, body.blocks[next].terminator.successors())),
            None => {
                order.push(*index);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}

fn mark_single(body: &mut Body, params: usize) {
    let mut definitions = vec![0u32; body.locals.len()];
    definitions[..params].fill(1);
    body.insts_mut().for_each(|inst| inst.results_mut(|local| definitions[local.0 as usize] += 1));
    body.locals.iter_mut().zip(definitions).for_each(|(local, count)| local.single = count == 1);
}

/// Replaces copies and constants by their values. Gives whether that decided a branch.
fn propagate(body: &mut Body) -> bool {
    let Body { locals, blocks, variables, .. } = body;
    let mut values: Vec<Option<Operand>> = vec![None; locals.len()];
    let substitute = |values: &[Option<Operand>], operand: &mut Operand| {
        *operand = operand.as_local().and_then(|local| values[local.0 as usize]).unwrap_or(*operand);
    };
    let mut decided = false;
    for block in blocks {
        block.statements.retain_mut(|Statement { inst, .. }| {
            inst.operands_mut(|operand| substitute(&values, operand));
            match *inst {
                Inst::Assign(local, ref mut rvalue) => {
                    let Local { scalar, single } = locals[local.0 as usize];
                    if let Some(value) = fold::rvalue(scalar, rvalue) {
                        *rvalue = Rvalue::Use(value);
                        let is_alike = |source: Local| source.single && source.scalar == scalar;
                        let is_stable = value.as_local().is_none_or(|source| is_alike(locals[source.0 as usize]));
                        values[local.0 as usize] = (single && is_stable).then_some(value);
                    }
                }
                Inst::Overflowing { result, overflowed, op, signed, left, right } => {
                    if let Some((value, did)) = fold::overflowing(op, signed, left, right) {
                        values[result.0 as usize] = Some(value);
                        values[overflowed.0 as usize] = Some(Operand::bool(did));
                    }
                }
                Inst::Call { ref mut callee, .. } => {
                    if let Callee::Indirect(Operand::Constant(Constant::Address(symbol))) = *callee {
                        *callee = Callee::Direct(symbol);
                    }
                }
                Inst::Guard { failed, .. } => return failed.as_bits() != Some(0),
                Inst::Heap(HeapOp::Barrier { value, .. }) => return value.as_constant().is_none(),
                _ => {}
            }
            true
        });
        block.terminator.operands_mut(|operand| substitute(&values, operand));
        decided |= fold::destination(&block.terminator).is_some();
    }
    let following = variables.iter_mut().filter(|variable| !variable.is_kept).flat_map(|variable| &mut variable.parts);
    following.flatten().for_each(|part| substitute(&values, part));
    decided
}

/// Drops the pure instructions whose results nothing needs, and numbers the remaining locals anew.
fn remove_dead_code(body: &mut Body, params: usize) {
    let mut uses = vec![0u32; body.locals.len()];
    uses[..params].fill(1);
    body.operands(|operand| operand.as_local().into_iter().for_each(|local| uses[local.0 as usize] += 1));
    let kept = body.variables.iter().filter(|variable| variable.is_kept).flat_map(|variable| &variable.parts);
    kept.flatten().filter_map(|part| part.as_local()).for_each(|local| uses[local.0 as usize] += 1);

    let mut is_defined = vec![false; body.locals.len()];
    is_defined[..params].fill(true);
    // The positions in one block, from the last.
    let mut dead = Vec::new();
    for block in body.blocks.iter_mut().rev() {
        for (position, Statement { inst, .. }) in block.statements.iter_mut().enumerate().rev() {
            let mut is_needed = !inst.is_pure();
            inst.results_mut(|local| is_needed |= uses[local.0 as usize] > 0);
            if is_needed {
                inst.results_mut(|local| is_defined[local.0 as usize] = true);
            } else {
                inst.operands(|operand| operand.as_local().into_iter().for_each(|local| uses[local.0 as usize] -= 1));
                dead.push(position);
            }
        }
        if !dead.is_empty() {
            let mut positions = 0..;
            block.statements.retain(|_| positions.next().is_some_and(|at| dead.pop_if(|next| *next == at).is_none()));
        }
    }
    if !is_defined.contains(&false) {
        return;
    }
    let is_gone = |part: &Operand| part.as_local().is_some_and(|local| !is_defined[local.0 as usize]);
    body.variables.iter_mut().for_each(|variable| _ = variable.parts.take_if(|parts| parts.iter().any(is_gone)));

    let mut renamed = vec![LocalId(u32::MAX); body.locals.len()];
    let defined = || (0..is_defined.len()).filter(|&index| is_defined[index]);
    (0..).zip(defined()).for_each(|(new, old)| renamed[old] = LocalId(new));
    body.locals = defined().map(|index| body.locals[index]).collect();
    body.rename_locals(|local| renamed[local.0 as usize]);
}

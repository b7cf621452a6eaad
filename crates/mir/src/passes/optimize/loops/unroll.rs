//! Writes out the rounds of a short loop that is inside another, as over the neighbours of a cell. The outer loop then
//! becomes an inner one, and sees which rows and weights are the same in all its rounds.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::*;
use crate::passes::optimize::nest::Loop;
use crate::passes::optimize::ranges::{Counter, Counters, Ranges};

const MAX_ROUNDS: i128 = 5;
/// In statements, for one loop and for a function.
const MAX_SIZE: usize = 1000;
const MAX_GROWTH: usize = 3000;

pub fn short_loops(ranges: &Ranges) -> Option<Body> {
    let (counters, mut room) = (Counters::of(ranges), MAX_GROWTH);
    let mut chosen = Vec::new();
    for around in ranges.nest.hot_inner_loops().filter(|it| it.parent.is_some() && it.is_self_contained(ranges.body)) {
        let Some(counter) = counters.get(around.head).filter(|_| around.exits(ranges.body).len() == 1) else {
            continue;
        };
        let Some(stays) = times_staying(ranges, counter) else { continue };
        let size = around.statement_count(ranges.body) * (stays + usize::from(counter.test.0 != around.head));
        if size <= MAX_SIZE.min(room) {
            room -= size;
            chosen.push((around, counter, stays));
        }
    }
    let mut body = (!chosen.is_empty()).then(|| ranges.body.clone())?;
    let shared = read_outside_their_loops(ranges);
    let mut renamed = FxHashSet::default();
    for (around, counter, stays) in chosen {
        let is_own = |local: &LocalId| ranges.body.locals[local.0 as usize].single && !shared.contains(local);
        let own: Vec<_> = around.insts(ranges.body).flat_map(|(_, inst)| inst.results()).filter(is_own).collect();
        write_out(ranges, &mut body, around, counter, stays, &own);
        renamed.extend(own);
    }
    let is_renamed = |part: &Operand| part.as_local().is_some_and(|local| renamed.contains(&local));
    body.variables.iter_mut().for_each(|variable| _ = variable.parts.take_if(|parts| parts.iter().any(is_renamed)));
    Some(body)
}

/// How often the counter passes its test.
fn times_staying(ranges: &Ranges, counter: Counter) -> Option<usize> {
    let (first, limit) = (ranges.interval(counter.first).single()?, ranges.interval(counter.limit).single()?);
    let stays = (limit - first) * counter.step + counter.excess;
    (0..=MAX_ROUNDS).contains(&stays).then_some(stays as usize)
}

fn read_outside_their_loops(ranges: &Ranges) -> FxHashSet<LocalId> {
    let head = |block| ranges.nest.around(block).map(|around| around.head);
    let (mut homes, mut shared) = (vec![None; ranges.body.locals.len()], FxHashSet::default());
    for (index, block) in ranges.body.blocks.iter().enumerate() {
        block
            .statements
            .iter()
            .flat_map(|it| it.inst.results())
            .for_each(|local| homes[local.0 as usize] = head(index));
        let mut read = |it: &Operand| shared.extend(it.as_local().filter(|it| homes[it.0 as usize] != head(index)));
        block.statements.iter().for_each(|statement| statement.inst.operands(&mut read));
        block.terminator.operands(read);
    }
    shared
}

/// Each copy has locals of its own in place of `own`, so that constants can be folded in it.
fn write_out(ranges: &Ranges, body: &mut Body, around: &Loop, counter: Counter, stays: usize, own: &[LocalId]) {
    let (first_copy, scalar) = (body.blocks.len(), ranges.values[counter.value].scalar);
    let position = |block: usize| around.blocks.partition_point(|&other| other < block);
    for round in 0..=stays {
        let head = around.copy(ranges.body, &mut body.blocks);
        let count = ranges.interval(counter.first).low + counter.step * round as i128;
        for (site, _) in around.insts(ranges.body).filter(|it| ranges.values.of(it.0) == Some(counter.value)) {
            if let Inst::Assign(_, rvalue) = &mut body.blocks[head + position(site.block)].statements[site.index].inst {
                *rvalue = Rvalue::Use(Operand::bits(scalar, count as u64));
            }
        }
        let test = &mut body.blocks[head + position(counter.test.0)];
        let onward = test.targets().find(|&to| (to >= head) == (round < stays)).expect("a test has two ways");
        test.terminator = Terminator::Jump(BlockId(onward as u32));

        let names: FxHashMap<_, _> = own.iter().map(|&it| (it, body.new_local(body.scalar(it.into())))).collect();
        let rename = |local: &mut LocalId| *local = names.get(local).copied().unwrap_or(*local);
        let read = |operand: &mut Operand| {
            if let Operand::Local(local) = operand {
                rename(local);
            }
        };
        let next_head = if round < stays { body.blocks.len() } else { head };
        for block in &mut body.blocks[head..] {
            block.retarget(|to| if to == head { next_head } else { to });
            block.terminator.operands_mut(read);
            for Statement { inst, .. } in &mut block.statements {
                inst.operands_mut(read);
                inst.results_mut(rename);
            }
        }
    }
    body.blocks[around.head] = Block { terminator: Terminator::Jump(BlockId(first_copy as u32)), ..Block::default() };
}

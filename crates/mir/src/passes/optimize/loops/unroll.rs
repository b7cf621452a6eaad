//! Writes out the rounds of a short loop, in two cases.
//!
//! One is inside another, as over the neighbours of a cell. The outer loop then becomes an inner one, and sees which rows
//! and weights are the same in all its rounds. The other walks a table of constants, as of directions. Each round then
//! has its constants, and branches of its own for the processor to learn.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Surroundings;
use crate::ir::*;
use crate::passes::optimize::nest::{Loop, Site};
use crate::passes::optimize::ranges::{Counter, Counters, Node, Ranges};

const MAX_ROUNDS: usize = 5;
const MAX_ROWS_OF_A_TABLE: usize = 8;
/// In statements, for one loop and for a function.
const MAX_SIZE: usize = 1000;
const MAX_GROWTH: usize = 3000;

struct Short<'a> {
    around: &'a Loop,
    counter: Counter,
    /// How often the counter passes its test.
    stays: usize,
    reads: Vec<TableRead<'a>>,
}

/// A load from the row of a table that the counter names.
struct TableRead<'a> {
    site: Site,
    table: &'a Static,
    stride: u32,
    offset: u32,
}

pub fn short_loops(ranges: &Ranges, surroundings: &Surroundings) -> Option<Body> {
    let (counters, mut room) = (Counters::of(ranges), MAX_GROWTH);
    let (mut chosen, mut heads) = (Vec::new(), FxHashSet::default());
    // Inner loops come first.
    for around in ranges.nest.loops.iter().rev().filter(|it| !ranges.nest.is_cold(it.head)) {
        let Some(short) = counters.get(around.head).and_then(|it| Short::of(ranges, around, it, surroundings)) else {
            continue;
        };
        let size = around.statement_count(ranges.body) * short.rounds();
        if size <= MAX_SIZE.min(room) && !around.blocks.iter().any(|block| heads.contains(block)) {
            room -= size;
            heads.insert(around.head);
            chosen.push(short);
        }
    }
    let mut body = (!chosen.is_empty()).then(|| ranges.body.clone())?;
    let (reads, mut renamed) = (count_reads(ranges.body.blocks.iter()), FxHashSet::default());
    for short in chosen {
        let inside = count_reads(short.around.blocks.iter().map(|&block| &ranges.body.blocks[block]));
        let is_own = |it: &LocalId| ranges.body.locals[it.0 as usize].single && inside.get(it) == reads.get(it);
        let own: Vec<_> = short.around.insts(ranges.body).flat_map(|(_, inst)| inst.results()).filter(is_own).collect();
        short.write_out(ranges, &mut body, &own, surroundings.target);
        renamed.extend(own);
    }
    let is_renamed = |part: &Operand| part.as_local().is_some_and(|local| renamed.contains(&local));
    body.variables.iter_mut().for_each(|variable| _ = variable.parts.take_if(|parts| parts.iter().any(is_renamed)));
    Some(body)
}

fn count_reads<'a>(blocks: impl Iterator<Item = &'a Block>) -> FxHashMap<LocalId, usize> {
    let mut reads = FxHashMap::default();
    let mut read = |it: &Operand| it.as_local().into_iter().for_each(|local| *reads.entry(local).or_default() += 1);
    for block in blocks {
        block.statements.iter().for_each(|statement| statement.inst.operands(&mut read));
        block.terminator.operands(&mut read);
    }
    reads
}

impl<'a> Short<'a> {
    fn of(ranges: &Ranges, around: &'a Loop, counter: Counter, surroundings: &Surroundings<'a>) -> Option<Self> {
        let (first, limit) = (ranges.interval(counter.first).single()?, ranges.interval(counter.limit).single()?);
        let stays = usize::try_from((limit - first) * counter.step + counter.excess).ok();
        let stays = stays.filter(|&stays| stays <= MAX_ROWS_OF_A_TABLE)?;
        let read = |(site, _)| TableRead::at(ranges, site, counter, surroundings);
        let reads: Vec<_> = around.insts(ranges.body).filter_map(read).collect();
        let walks_a_table = !reads.is_empty() && around.rarely_calls(ranges.body, &surroundings.callees.cold);
        let is_inner = around.height == 0 && around.parent.is_some() && stays <= MAX_ROUNDS;
        (walks_a_table || is_inner && around.is_self_contained(ranges.body) && around.exits(ranges.body).len() == 1)
            .then_some(Self { around, counter, stays, reads })
    }

    fn rounds(&self) -> usize {
        self.stays + usize::from(self.counter.test.0 != self.around.head)
    }

    /// Each copy has locals of its own in place of `own`, so that constants can be folded in it.
    fn write_out(&self, ranges: &Ranges, body: &mut Body, own: &[LocalId], target: &Target) {
        let &Self { around, counter, stays, .. } = self;
        let (first_copy, scalar) = (body.blocks.len(), ranges.values[counter.value].scalar);
        let position = |block: usize| around.blocks.partition_point(|&other| other < block);
        for round in 0..=stays {
            let head = around.copy(ranges.body, &mut body.blocks);
            let count = ranges.interval(counter.first).low + counter.step * round as i128;
            let copies = around.insts(ranges.body).filter(|it| ranges.values.of(it.0) == Some(counter.value));
            let counts = copies.map(|(site, _)| (site, Operand::bits(scalar, count as u64)));
            let row = self.reads.iter().filter_map(|read| Some((read.site, read.value(ranges, count, target)?)));
            for (site, known) in counts.chain(row) {
                if let Inst::Assign(_, rvalue) =
                    &mut body.blocks[head + position(site.block)].statements[site.index].inst
                {
                    *rvalue = Rvalue::Use(known);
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
        body.blocks[around.head] =
            Block { terminator: Terminator::Jump(BlockId(first_copy as u32)), ..Block::default() };
    }
}

impl<'a> TableRead<'a> {
    fn at(ranges: &Ranges, site: Site, counter: Counter, surroundings: &Surroundings<'a>) -> Option<Self> {
        let values = &ranges.values;
        let is_load =
            matches!(ranges.body.blocks[site.block].statements[site.index].inst, Inst::Assign(_, Rvalue::Load(_)));
        let Node::Load { base, offset, .. } = values[values.of(site).filter(|_| is_load)?].node else { return None };
        let Node::Offset { base, index, stride } = values[base].node else { return None };
        let Node::Constant(Constant::Address(table)) = values[base].node else { return None };
        let table = surroundings.statics.get(table).filter(|it| index == counter.value && !it.mutable)?;
        (table.contents.len() <= MAX_SIZE).then_some(Self { site, table, stride, offset })
    }

    /// Absent if the table has no such row.
    fn value(&self, ranges: &Ranges, row: i128, target: &Target) -> Option<Operand> {
        let offset = u32::try_from(row * i128::from(self.stride) + i128::from(self.offset)).ok()?;
        let value = Operand::Constant(self.table.constant_at(offset, target)?);
        (ranges.body.scalar(value) == ranges.values[ranges.values.of(self.site)?].scalar).then_some(value)
    }
}

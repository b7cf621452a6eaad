//! Runs a loop whose data might overflow in batches of rounds with no guard, so that it can be vectorised.
//!
//! A batch notes whether all that it loaded was too small for anything to overflow. If not, the batch is undone, and
//! the checked loop goes on from where it began. The checked loop also runs the last few rounds.

mod plan;

use std::collections::BTreeMap;

use self::plan::{Batch, MIN_ROUNDS, UNDO_LOG_BYTES};
use super::lanes::{Lanes, Walk};
use super::preamble::Preamble;
use crate::builder::Builder;
use crate::ir::*;
use crate::passes::optimize::nest::Site;
use crate::passes::optimize::ranges::{Interval, Node, Ranges, Value};
use crate::statics::Statics;

/// In statements, of all the loops that are copied in a function.
const MAX_GROWTH: usize = 2000;

/// Where a batch keeps the elements that it may overwrite. A batch makes no call, so a thread needs only one.
pub fn undo_log(statics: &mut Statics) -> Operand {
    statics.per_thread(Symbol::new("dino.undo_log"), 64, vec![Datum::Zeros(UNDO_LOG_BYTES)])
}

pub fn inner_loops(ranges: &Ranges, undo_log: Operand) -> Option<Body> {
    let mut room = MAX_GROWTH;
    let mut has_room = |batch: &Batch| {
        let size = batch.lanes.around.statement_count(ranges.body);
        room.checked_sub(size).inspect(|&left| room = left).is_some()
    };
    let batches: Vec<_> =
        Lanes::all(ranges).into_iter().filter_map(|it| Batch::of(ranges, it)).filter(&mut has_room).collect();
    let mut body = (!batches.is_empty()).then(|| ranges.body.clone())?;
    let first_start = body.blocks.len();
    let starts: BTreeMap<usize, usize> = batches.iter().map(|it| it.lanes.around.head).zip(first_start..).collect();
    for (index, block) in body.blocks.iter_mut().enumerate() {
        block.retarget(|to| starts.get(&to).copied().filter(|_| index < to).unwrap_or(to));
    }
    body.blocks.resize_with(first_start + batches.len(), Block::default);
    let mut code = Builder::resume(body);
    for (batch, start) in batches.iter().zip(first_start..) {
        code.enter(BlockId(start as u32));
        batch.emit(&mut code, undo_log);
    }
    Some(code.body)
}

impl Batch<'_> {
    fn emit(&self, code: &mut Builder, undo_log: Operand) {
        let Self { ranges, lanes: Lanes { around, counter, stores, .. }, .. } = self;
        let checked = BlockId(around.head as u32);
        code.position = ranges.body.blocks[around.head].position;
        let mut preamble = Preamble::new(&self.ahead, code, around.head);
        let limit = preamble.value(counter.limit);
        let places: Vec<_> = stores.iter().map(|it| (preamble.value(it.buffer), preamble.terms(&it.start).0)).collect();
        for (&input, &small) in self.inputs.iter().filter(|it| ranges.is_fixed(*it.0, around.head)) {
            let input = preamble.value(input);
            let holds = is_within(preamble.code, input, small);
            preamble.require(holds);
        }

        let next_batch = preamble.code.loop_head();
        let current = preamble.code.variable(counter.variable.into()).into();
        let (low, high) = if counter.step > 0 { (current, limit) } else { (limit, current) };
        let count = self.count(preamble.code, low, high, checked);
        for (&input, &small) in &self.inputs {
            if let (Node::Carried { variable, .. }, false) =
                (ranges.values[input].node, ranges.is_fixed(input, around.head))
            {
                let holds = is_within(preamble.code, variable.into(), small);
                preamble.require(holds);
            }
        }
        let assigned: Vec<LocalId> = around.insts(ranges.body).flat_map(|it| it.1.results()).collect();
        let variables = ranges.values.on_entry[&around.head].iter().map(|it| it.0).filter(|it| assigned.contains(it));
        let saved: Vec<_> = variables.map(|variable| (variable, code.variable(variable.into()))).collect();
        let mut logged = Vec::new();
        let mut free = 0;
        for (store, (buffer, start)) in stores.iter().zip(places) {
            let (elements, bytes) = self.overwritten(code, store, buffer, start, current, count);
            let log = code.offset(Scalar::Ptr, undo_log, Operand::int(free), 1);
            code.push(Inst::Copy { to: log, from: elements, bytes });
            logged.push(Inst::Copy { to: elements, from: log, bytes });
            free += self.rounds * store.pace.abs() as i64 * i64::from(store.stride);
        }

        let (condition, undo) = (self.rounds(code, count), code.block());
        code.terminate(Terminator::Branch { condition, then: next_batch, otherwise: undo, expected: Some(true) });
        code.enter(undo);
        logged.into_iter().for_each(|copy| code.push(copy));
        saved.into_iter().for_each(|(variable, copy)| code.assign(variable, copy.into()));
        code.jump(checked);
    }

    /// The number of rounds in the next batch. If too few are left, it goes on in the checked loop.
    fn count(&self, code: &mut Builder, low: Operand, high: Operand, checked: BlockId) -> Operand {
        let (is_short_of_it, left) = (code.compare(Comparison::Lt, low, high), code.binary(BinaryOp::Sub, high, low));
        let is_long = code.compare(Comparison::UnsignedLe, Operand::int(MIN_ROUNDS), left);
        let goes_on = code.binary(BinaryOp::And, is_short_of_it, is_long);
        code.require(goes_on, checked);
        let is_last = code.compare(Comparison::UnsignedLt, left, Operand::int(self.rounds));
        code.select(is_last, left, Operand::int(self.rounds))
    }

    /// The address and the size of all that lies from the batch's first such store to its last.
    fn overwritten(
        &self,
        code: &mut Builder,
        store: &Walk,
        buffer: Operand,
        start: Operand,
        current: Operand,
        count: Operand,
    ) -> (Operand, Operand) {
        let mut times_plus = |a, factor: i128, b| {
            let product = code.binary(BinaryOp::Mul, a, Operand::int(factor as i64));
            code.binary(BinaryOp::Add, product, b)
        };
        let (pace, stride) = (store.pace * self.lanes.counter.step, i128::from(store.stride));
        let start = times_plus(start, 1, Operand::int(store.start.constant as i64));
        let (first, steps) = (times_plus(current, store.pace, start), times_plus(count, 1, Operand::int(-1)));
        let lowest = times_plus(steps, pace.min(0), first);
        let bytes = times_plus(steps, pace.abs() * stride, Operand::int(stride as i64));
        (code.offset(Scalar::Ptr, buffer, lowest, store.stride), bytes)
    }

    /// Emits `count` rounds. Gives whether all their inputs were small.
    fn rounds(&self, code: &mut Builder, count: Operand) -> Operand {
        let Self { ranges, lanes: Lanes { around, counter, .. }, .. } = self;
        let is_gathered = |input: Value| {
            !ranges.is_fixed(input, around.head) && !matches!(ranges.values[input].node, Node::Carried { .. })
        };
        // For each width, all the bits of how far its inputs are above their least. They share one interval.
        let mut gathered: BTreeMap<Scalar, (LocalId, Interval)> = BTreeMap::new();
        for (&input, &small) in self.inputs.iter().filter(|it| is_gathered(*it.0)) {
            let scalar = ranges.values[input].scalar;
            let small = small.clipped(Interval::of_type(scalar));
            gathered.entry(scalar).or_insert_with(|| (code.variable(Operand::bits(scalar, 0)), small));
        }
        let (done, narrower) = (code.variable(Operand::int(0)), self.narrowing.begin(code));
        let (copies, next_round): (Vec<_>, _) = (around.blocks.iter().map(|_| code.block()).collect(), code.block());
        code.jump(copies[0]);
        for (&block, &copy) in around.blocks.iter().zip(&copies) {
            code.enter(copy);
            let mut original = ranges.body.blocks[block].clone();
            for (index, statement) in std::mem::take(&mut original.statements).into_iter().enumerate() {
                let (site, result) = (Site { block, index }, statement.inst.results().first().copied());
                if let Some(inst) = wrapping(statement.inst) {
                    narrower.emit(code, site, Statement { inst, position: statement.position });
                }
                let input = ranges.values.of(site).filter(|&it| self.inputs.contains_key(&it) && is_gathered(it));
                if let Some(result) = result.filter(|_| input.is_some()).map(Operand::Local) {
                    let (bits, small) = gathered[&code.scalar(result)];
                    let height =
                        code.binary(BinaryOp::Sub, result, Operand::bits(code.scalar(result), small.low as u64));
                    code.push(Inst::Assign(bits, Rvalue::Binary(BinaryOp::Or, bits.into(), height)));
                }
            }
            // The way out is not taken in these rounds, and neither is one that only states a fact.
            let inside = original.targets().find(|&to| around.contains(to)).expect("each block leads round the loop");
            if block == counter.test.0 || original.targets().any(|to| !around.contains(to)) {
                original.terminator = Terminator::Jump(BlockId(inside as u32));
            }
            let copy_of =
                |to| if to == around.head { next_round } else { copies[around.blocks.partition_point(|&it| it < to)] };
            original.retarget(|to| copy_of(to).0 as usize);
            code.terminate(original.terminator);
        }
        code.enter(next_round);
        code.push(Inst::Assign(done, Rvalue::Binary(BinaryOp::AddExact, done.into(), Operand::int(1))));
        let (is_done, after) = (code.compare(Comparison::Eq, done.into(), count), code.block());
        code.branch(is_done, after, copies[0]);
        code.enter(after);
        gathered.into_values().fold(Operand::bool(true), |all, (bits, small)| {
            let holds = code.compare_bits(Comparison::UnsignedLe, bits.into(), (small.high - small.low) as u64);
            code.binary(BinaryOp::And, all, holds)
        })
    }
}

/// The instruction in a form that may overflow, with no guard.
fn wrapping(inst: Inst) -> Option<Inst> {
    Some(match inst {
        Inst::Guard { .. } => return None,
        Inst::Overflowing { result, op, left, right, .. } => Inst::Assign(result, Rvalue::Binary(op, left, right)),
        Inst::Assign(result, Rvalue::Binary(op, left, right)) => {
            Inst::Assign(result, Rvalue::Binary(op.wrapping(), left, right))
        }
        // It may read what an earlier round has stored after an overflow.
        Inst::Assign(result, Rvalue::Load(memory @ Memory { holds: Holds::Within(..) | Holds::AtLeast(_), .. })) => {
            Inst::Assign(result, Rvalue::Load(Memory { holds: Holds::Anything, ..memory }))
        }
        inst => inst,
    })
}

fn is_within(code: &mut Builder, operand: Operand, interval: Interval) -> Operand {
    let scalar = code.scalar(operand);
    let Interval { low, high } = interval.clipped(Interval::of_type(scalar));
    let height = code.binary(BinaryOp::Sub, operand, Operand::bits(scalar, low as u64));
    code.compare_bits(Comparison::UnsignedLe, height, (high - low) as u64)
}

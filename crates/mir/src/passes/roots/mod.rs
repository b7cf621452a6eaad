//! Makes the collector's needs explicit: the shadow stack, allocation and write barriers.
//!
//! A function that can collect is given the first free slot of the shadow stack. Objects never move, so slots are only
//! written: just before a call that can collect, and only for the live references that are not there already. An
//! allocation writes them on its slow path alone.

mod allocation;
mod callback;
mod frame;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::frame::Frame;
use super::cleanup;
use super::liveness::Liveness;
use crate::Request;
use crate::builder::Builder;
use crate::ir::*;
use crate::layout::FIRST_IMMEDIATE;
use crate::module::{Module, ROOTS_END, ROOTS_START, RoutineKind};

/// With more references than this in use, each is written soon after it is assigned. Otherwise every call in a branch,
/// and every allocation, would have code to write them all.
const MANY_REFERENCES: usize = 48;

pub fn place(module: &mut Module, request: &Request) {
    let base = module.statics.shadow_stack_base(request.target);
    let callback_roots = module.statics.callback_roots(request.target);
    if request.is_parallel() {
        module.statics.define_runs(request.target);
    }
    let (target, has_runs) = (request.target, request.is_parallel());
    let shared_allocation = (!request.optimize).then(|| allocation::define_shared(module, request)).flatten();
    let mut bodies = Vec::new();
    for (index, routine) in module.routines.values_mut().enumerate() {
        let adds_param = routine.takes_shadow_stack() && routine.kind != RoutineKind::Allocator;
        let params = &mut routine.function.signature.params;
        let param = adds_param.then_some(LocalId(params.len() as u32));
        params.extend(adds_param.then_some(Scalar::Ptr));
        bodies.extend(routine.function.body.take().map(|body| (index, param, body)));
    }
    bodies.par_iter_mut().for_each(|(index, param, body)| {
        let routine = &module.routines[*index];
        param.iter().for_each(|&param| insert_param(body, param));
        if Some(routine.function.symbol) != shared_allocation {
            let start = match *param {
                _ if !routine.facts.collects => Start::OverCallers(base),
                Some(param) => Start::Local(param),
                None if routine.kind == RoutineKind::Callback => {
                    Start::Local(callback::borrow_shadow_stack(body, callback_roots))
                }
                None => Start::Base(base),
            };
            let (code, frame) = (Builder::resume(std::mem::take(body)), Frame::default());
            *body = Placer { module, target, has_runs, code, start, shared_allocation, frame, newest: None }.run();
        }
        cleanup::run(body, routine.function.signature.params.len());
    });
    bodies.into_iter().for_each(|(index, _, body)| module.routines[index].function.body = Some(body));
}

fn insert_param(body: &mut Body, position: LocalId) {
    body.locals.insert(position.0 as usize, Local { scalar: Scalar::Ptr, single: true });
    body.rename_locals(|local| LocalId(local.0 + u32::from(local >= position)));
}

/// Where a function's slots begin.
#[derive(Clone, Copy)]
enum Start {
    Local(LocalId),
    /// It has no callers with slots.
    Base(Memory),
    /// It never returns once it has allocated, so from then on, and no sooner, the slots of its callers are free.
    OverCallers(Memory),
}

struct Placer<'a> {
    module: &'a Module,
    target: &'a Target,
    /// Whether each thread allocates from runs of its own, and not from those in the shapes.
    has_runs: bool,
    code: Builder,
    start: Start,
    /// The function that stands for every allocation, where less code matters more than speed.
    shared_allocation: Option<Symbol>,
    frame: Frame,
    /// An object of this block that no collection has seen, so that a store in it needs no barrier.
    newest: Option<LocalId>,
}

impl Placer<'_> {
    fn run(mut self) -> Body {
        let body = &self.code.body;
        if !body.insts().any(|inst| matches!(inst, Inst::Heap(_) | Inst::Call { .. }) && self.is_concerned(inst)) {
            return self.code.body;
        }
        let liveness = Liveness::of(body);
        let loops = self.loops(&liveness);
        let mut frames: Vec<Option<Frame>> = vec![None; body.blocks.len()];
        for index in 0..frames.len() {
            let body = &self.code.body;
            let live = liveness.across(&body.blocks[index], |inst| self.module.can_collect(inst));
            let block = std::mem::take(&mut self.code.body.blocks[index]);
            self.code.enter(BlockId(index as u32));
            (self.frame, self.newest) = (frames[index].take().unwrap_or_default(), None);
            if let Some(head) = loops.get(&index) {
                self.frame.enter_loop(&head.invariants);
            }
            block.statements.into_iter().zip(live).for_each(|(statement, live)| self.statement(statement, live));

            self.code.position = block.position;
            self.save_if_many(&liveness.at_end(&block.terminator));
            if let Terminator::Jump(BlockId(next)) = block.terminator
                && !matches!(self.start, Start::OverCallers(_))
                && let Some(head) = loops.get(&(next as usize)).filter(|head| head.collects && next as usize > index)
            {
                self.save(&head.invariants);
            }
            for next in block.terminator.successors().iter().map(|next| next.0 as usize).filter(|&next| next > index) {
                frames[next].get_or_insert_with(|| self.frame.clone()).meet(&self.frame);
            }
            self.code.terminate(block.terminator);
        }
        self.code.body
    }

    /// By the block at its head.
    fn loops(&self, liveness: &Liveness) -> FxHashMap<usize, Loop> {
        let body = &self.code.body;
        let mut last_assigned = vec![0; body.locals.len()];
        let mut last_call = None;
        let mut collects = FxHashMap::default();
        for (index, block) in body.blocks.iter().enumerate() {
            for Statement { inst, .. } in &block.statements {
                inst.results().iter().for_each(|local| last_assigned[local.0 as usize] = index);
                last_call = if self.is_usual_collecting_call(inst) { Some(index) } else { last_call };
            }
            let heads = block.terminator.successors().into_iter().map(|next| next.0 as usize).filter(|&to| to <= index);
            collects.extend(heads.map(|head| (head, last_call >= Some(head))));
        }
        // No block of a loop comes before its head.
        let invariants = |head: usize| {
            liveness.at_start[head].iter().copied().filter(|local| last_assigned[local.0 as usize] < head).collect()
        };
        collects.into_iter().map(|(head, collects)| (head, Loop { invariants: invariants(head), collects })).collect()
    }

    fn is_concerned(&self, inst: &Inst) -> bool {
        inst.direct_callee().is_none_or(|callee| self.module.routines[&callee].takes_shadow_stack())
    }

    fn is_usual_collecting_call(&self, inst: &Inst) -> bool {
        let is_cold = |callee| self.module.routines[&callee].function.inlining == Inlining::Cold;
        matches!(inst, Inst::Call { .. }) && self.module.can_collect(inst) && !inst.direct_callee().is_some_and(is_cold)
    }

    /// `live` is present if it can collect.
    fn statement(&mut self, Statement { mut inst, position }: Statement, live: Option<Vec<LocalId>>) {
        self.code.position = position;
        let results = inst.results();
        self.newest.take_if(|newest| live.is_some() || results.contains(newest));
        let is_concerned = matches!(inst, Inst::Call { .. }) && self.is_concerned(&inst);
        match (&mut inst, live) {
            (Inst::Heap(HeapOp::New { result, shape, fields }), live) => {
                let live = live.unwrap_or_default();
                self.save_if_many(&live);
                self.allocate(*result, *shape, fields, &live);
                self.newest = Some(*result);
            }
            (&mut Inst::Heap(HeapOp::Barrier { base, offset, value, is_mixed: true }), _) => {
                self.barrier_if_object(base, offset, value)
            }
            (&mut Inst::Heap(HeapOp::Barrier { base, offset, .. }), _) => self.barrier(base, offset),
            (Inst::Call { callee: Callee::Direct(callee), .. }, Some(live)) if callee.as_str() == ROOTS_START => {
                let start = self.save(&live);
                self.code.assign(results[0], start);
            }
            (Inst::Call { callee: Callee::Direct(callee), .. }, Some(live)) if callee.as_str() == ROOTS_END => {
                let end = self.save_for_call(&live);
                self.code.assign(results[0], end);
            }
            (Inst::Call { args, .. }, live) if is_concerned => {
                args.push(live.map_or(Operand::bits(Scalar::Ptr, 0), |live| self.save_for_call(&live)));
                self.code.push(inst);
            }
            _ => self.code.push(inst),
        }
        results.into_iter().for_each(|local| self.frame.forget(local));
    }

    fn barrier(&mut self, base: Operand, offset: u32) {
        if self.newest.map(Operand::Local) != Some(base) {
            let barrier = self.module.write_barrier.expect("whoever emits a barrier declares its function");
            let slot = self.code.offset(Scalar::Ptr, base, Operand::int(offset.into()), 1);
            self.code.call(Callee::Direct(barrier), vec![slot], &[]);
        }
    }

    fn barrier_if_object(&mut self, base: Operand, offset: u32, value: Operand) {
        let (least, done) = (Operand::bits(Scalar::Ref, FIRST_IMMEDIATE), self.code.block());
        let is_object = self.code.compare(Comparison::UnsignedLe, least, value);
        if self.code.require(is_object, done).is_some() {
            self.barrier(base, offset);
            self.code.jump(done);
        }
        self.code.enter(done);
    }

    fn save_if_many(&mut self, live: &[LocalId]) {
        if live.len() > MANY_REFERENCES && !matches!(self.start, Start::OverCallers(_)) {
            self.save(live);
        }
    }

    /// Gives the first slot that is free during the call.
    fn save_for_call(&mut self, live: &[LocalId]) -> Operand {
        let start = self.save(live);
        self.code.offset(Scalar::Ptr, start, Operand::int(self.frame.len() as i64), self.target.pointer_bytes)
    }

    /// Gives the function's first slot.
    fn save(&mut self, live: &[LocalId]) -> Operand {
        let start = match self.start {
            Start::Local(local) => local.into(),
            Start::Base(base) | Start::OverCallers(base) => self.code.load(Scalar::Ptr, base),
        };
        for (slot, value) in self.frame.hold(live) {
            let memory = Memory::at(start, slot as u32 * self.target.pointer_bytes, Alias::shadow_stack());
            self.code.push(Inst::Store(memory, value));
        }
        start
    }
}

struct Loop {
    /// The references that are live in all of it and never assigned there, sorted.
    invariants: Vec<LocalId>,
    /// Whether it seems to collect in a usual round, so that saving them once before it pays.
    collects: bool,
}

//! Copies small functions into their callers.

use rustc_hash::FxHashMap;

use super::base_cases::base_cases;
use super::nest::Nest;
use super::{State, size};
use crate::builder::Builder;
use crate::ir::*;
use crate::module::{Module, Routine, RoutineKind};
use crate::passes::cleanup;

const MAX_SMALL_SIZE: usize = 32;
/// About the size of a call, so there is always room for it.
const MAX_TINY_SIZE: usize = 10;
/// A derived method with more calls than this is of a wide type, and has room for nothing larger.
const MAX_DERIVED_CALLS: usize = 48;
/// For a call in a loop, and for one there of a function that makes no call itself.
const MAX_SIZE_IN_LOOP: usize = 80;
const MAX_LEAF_SIZE_IN_LOOP: usize = 250;
/// Loops count for nothing in a function of this size.
const MAX_FAVOURED_CALLER_SIZE: usize = 2000;
/// For a function marked `#[inline]`.
const MAX_MARKED_SIZE: usize = 500;
/// The mark is dropped from a function into which more than this is copied.
const MAX_MARKED_GROWTH: usize = 1000;
/// Nothing more that is larger than a call is copied into a function of this size.
const MAX_CALLER_SIZE: usize = 8000;
/// A function is copied into itself while it stays this small, and at most so many times.
const MAX_UNROLLED_SIZE: usize = 200;
const MAX_UNROLLS: usize = 2;
/// Of a larger one the base cases are copied, if they are this small, and all the copies together this small.
const MAX_BASE_CASES_SIZE: usize = 48;
const MAX_BASE_CASES_GROWTH: usize = 2000;

/// Copies callees into one function, by what is known of them. The body of the caller has been taken out of the module.
#[derive(Clone, Copy)]
pub struct Inliner<'a> {
    pub module: &'a Module,
    pub states: &'a FxHashMap<Symbol, State>,
}

/// What it costs to inline a function that has been optimised.
#[derive(Clone, Copy)]
pub struct Cost {
    /// Absent if it calls a function that is not done, and so is recursive.
    size: Option<usize>,
    /// How much the back end is sure to copy in place of a call.
    forced: usize,
}

/// Otherwise a record of 500 strings would hold 500 copies of the loop that hashes one.
pub fn limit_wide_method(routine: &mut Routine) {
    let insts = routine.function.body.iter().flat_map(Body::insts);
    if routine.is_derived && insts.filter(|inst| matches!(inst, Inst::Call { .. })).count() > MAX_DERIVED_CALLS {
        routine.function.effort = Effort::WithoutInlining;
    }
}

pub fn is_ever_inlined(Routine { kind, function, .. }: &Routine) -> bool {
    let stays_apart = matches!(kind, RoutineKind::NoAlloc | RoutineKind::NoAllocUntilPanic | RoutineKind::Allocator);
    !stays_apart && function.inlining != Inlining::Cold && !function.never_returns
}

impl<'a> Inliner<'a> {
    /// Gives whether it inlined any.
    pub fn inline_calls(self, caller: &mut Function) -> bool {
        let has_calls = |body: &&Body| body.insts().any(|inst| matches!(inst, Inst::Call { .. }));
        let Some(body) = caller.body.as_ref().filter(has_calls) else { return false };
        let is_wide = caller.effort == Effort::WithoutInlining;
        let mut room = if is_wide { 0 } else { MAX_CALLER_SIZE.saturating_sub(size(body)) };
        let nest = Nest::of(body).filter(|_| caller.inlining != Inlining::Cold);
        let repeats = |block| nest.as_ref().is_some_and(|nest| nest.repeats(block));
        let has_call = |(index, block): (usize, &Block)| {
            block.statements.iter().any(|statement| self.inlinable(&statement.inst, room, repeats(index)).is_some())
        };
        if !body.blocks.iter().enumerate().any(has_call) {
            return false;
        }
        let choose = |block, inst: &Inst| {
            let (callee, size) = self.inlinable(inst, room, repeats(block))?;
            room = room.saturating_sub(size);
            Some(callee)
        };
        caller.body = caller.body.take().map(|body| replace_calls(body, choose));
        true
    }

    /// For a function that has had its last round.
    ///
    /// The back end copies an `#[inline]` function whatever its size, so a chain of them that each call the next twice
    /// would double at each link.
    pub fn conclude(self, function: &mut Function, written_size: usize) -> Cost {
        unroll_recursion(function);
        let states =
            || function.body.iter().flat_map(Body::insts).filter_map(|it| self.states.get(&it.direct_callee()?));
        let is_recursive = states().any(|state| matches!(state, State::Started));
        let forced_by = |state: &State| if let State::Done { cost, .. } = state { cost.forced } else { 0 };
        let own_size = function.body.as_ref().map_or(0, size);
        let is_marked = function.inlining == Inlining::Always;
        let (size, forced) = match is_marked.then(|| own_size + states().map(forced_by).sum::<usize>()) {
            Some(whole) if whole <= written_size + MAX_MARKED_GROWTH => (own_size, whole),
            Some(whole) => {
                function.inlining = Inlining::Auto;
                (whole, 0)
            }
            None => (own_size, 0),
        };
        Cost { size: (!is_recursive).then_some(size), forced }
    }

    /// The callee and its size, if this is a call that is worth inlining.
    fn inlinable(self, inst: &Inst, room: usize, repeats: bool) -> Option<(&'a Body, usize)> {
        let &Inst::Call { callee: Callee::Direct(callee), .. } = inst else { return None };
        let State::Done { cost: Cost { size: Some(size), .. }, .. } = *self.states.get(&callee)? else { return None };
        let callee = &Some(&self.module.routines[&callee]).filter(|routine| is_ever_inlined(routine))?.function;
        let body = callee.body.as_ref()?;
        let limit = match callee.inlining {
            Inlining::Always => MAX_MARKED_SIZE,
            _ if !repeats || MAX_CALLER_SIZE - room > MAX_FAVOURED_CALLER_SIZE => MAX_SMALL_SIZE,
            _ if size <= MAX_LEAF_SIZE_IN_LOOP && is_leaf(body) => MAX_LEAF_SIZE_IN_LOOP,
            _ => MAX_SIZE_IN_LOOP,
        };
        (size <= limit.min(room).max(MAX_TINY_SIZE)).then_some((body, size))
    }
}

/// Copies a recursive function, or its base cases, into itself, which spares most of its calls: those that end at
/// once.
fn unroll_recursion(function: &mut Function) {
    let symbol = function.symbol;
    let is_recursion = |inst: &Inst| inst.direct_callee() == Some(symbol) && matches!(inst, Inst::Call { .. });
    let is_wanted = function.inlining != Inlining::Cold && !function.never_returns;
    let original = function.body.as_ref().filter(|body| is_wanted && body.insts().any(is_recursion));
    let Some(original) = original.cloned() else { return };
    let growth = |body: &Body, copied: &Body| body.insts().filter(|it| is_recursion(it)).count() * size(copied);
    let can_unroll = |body: &Body| size(body) + growth(body, &original) <= MAX_UNROLLED_SIZE;
    if !can_unroll(&original) {
        let is_small = |it: &Body| size(it) <= MAX_BASE_CASES_SIZE && growth(&original, it) <= MAX_BASE_CASES_GROWTH;
        if let Some(cases) = base_cases(function).filter(is_small) {
            function.body = Some(replace_calls(original, |_, inst| is_recursion(inst).then_some(&cases)));
            cleanup::function(function);
        }
        return;
    }
    for _ in 0..MAX_UNROLLS {
        let Some(body) = function.body.take_if(|body| can_unroll(body)) else { return };
        function.body = Some(replace_calls(body, |_, inst| is_recursion(inst).then_some(&original)));
        cleanup::function(function);
    }
}

/// Whether it calls only on its way to a panic.
fn is_leaf(body: &Body) -> bool {
    let mut going_on = body.blocks.iter().filter(|block| !matches!(block.terminator, Terminator::Unreachable));
    going_on.all(|block| block.statements.iter().all(|statement| !matches!(statement.inst, Inst::Call { .. })))
}

/// Puts the body that `choose` gives for a call and its block in the place of that call.
fn replace_calls<'a>(body: Body, mut choose: impl FnMut(usize, &Inst) -> Option<&'a Body>) -> Body {
    let count = body.blocks.len();
    let mut code = Builder::resume(body);
    for index in 0..count {
        let block = std::mem::take(&mut code.body.blocks[index]);
        code.enter(BlockId(index as u32));
        for Statement { inst, position } in block.statements {
            code.position = position;
            match (choose(index, &inst), inst) {
                (Some(callee), Inst::Call { results, args, .. }) => splice(&mut code, callee.clone(), &args, &results),
                (_, inst) => code.push(inst),
            }
        }
        code.position = block.position;
        code.terminate(block.terminator);
    }
    code.body
}

/// Adds the callee's blocks, and goes on after them.
fn splice(code: &mut Builder, mut callee: Body, args: &[Operand], results: &[LocalId]) {
    let first_local = code.body.locals.len() as u32;
    callee.rename_locals(|local| LocalId(first_local + local.0));
    code.body.locals.extend(&callee.locals);
    let moved = code.body.adopt_scopes(&mut callee, code.position);
    (first_local..).zip(args).for_each(|(param, &arg)| code.assign(LocalId(param), arg));

    let blocks: Vec<BlockId> = callee.blocks.iter().map(|_| code.block()).collect();
    let after = code.block();
    code.jump(blocks[0]);
    for (Block { mut statements, mut terminator, position }, &block) in callee.blocks.into_iter().zip(&blocks) {
        code.enter(block);
        statements.iter_mut().for_each(|statement| statement.position = moved(statement.position));
        code.body.blocks[block.0 as usize].statements = statements;
        code.position = moved(position);
        terminator.successors_mut(|target| *target = blocks[target.0 as usize]);
        if let Terminator::Return(values) = terminator {
            results.iter().zip(values).for_each(|(&result, value)| code.assign(result, value));
            terminator = Terminator::Jump(after);
        }
        code.terminate(terminator);
    }
    code.enter(after);
}

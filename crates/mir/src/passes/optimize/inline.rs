//! Copies small functions into their callers.

use super::{Optimizer, State, size};
use crate::builder::Builder;
use crate::ir::*;
use crate::module::RoutineKind;

const MAX_SMALL_SIZE: usize = 32;
/// For a function marked `#[inline]`.
const MAX_MARKED_SIZE: usize = 500;
/// Nothing more is copied into a function of this size.
const MAX_CALLER_SIZE: usize = 8000;

impl Optimizer<'_> {
    /// Gives whether it inlined any.
    pub(super) fn inline_calls(&mut self, caller: Symbol) -> bool {
        let body = self.body(caller);
        let mut room = MAX_CALLER_SIZE.saturating_sub(size(body));
        if !body.insts().any(|inst| self.inlinable(inst, room).is_some()) {
            return false;
        }
        let Some(body) = self.module.routines[&caller].function.body.take() else { return false };
        let count = body.blocks.len();
        let mut code = Builder::resume(body);
        for index in 0..count {
            let block = std::mem::take(&mut code.body.blocks[index]);
            code.enter(BlockId(index as u32));
            for Statement { inst, position } in block.statements {
                code.position = position;
                match (self.inlinable(&inst, room), inst) {
                    (Some((callee, size)), Inst::Call { results, args, .. }) => {
                        room -= size;
                        splice(&mut code, self.body(callee).clone(), &args, &results);
                    }
                    (_, inst) => code.push(inst),
                }
            }
            code.position = block.position;
            code.terminate(block.terminator);
        }
        self.module.routines[&caller].function.body = Some(code.body);
        true
    }

    /// The callee and its size, if this is a call that is worth inlining.
    fn inlinable(&self, inst: &Inst, room: usize) -> Option<(Symbol, usize)> {
        let &Inst::Call { callee: Callee::Direct(callee), .. } = inst else { return None };
        let State::Done { size: Some(size) } = *self.states.get(&callee)? else { return None };
        let routine = &self.module.routines[&callee];
        let limit = match (routine.kind, routine.function.inlining) {
            (RoutineKind::NoAlloc | RoutineKind::Allocator, _) | (_, Inlining::Cold) => return None,
            _ if routine.function.never_returns => return None,
            (_, Inlining::Always) => MAX_MARKED_SIZE,
            (_, Inlining::Auto) => MAX_SMALL_SIZE,
        };
        (size <= limit.min(room)).then_some((callee, size))
    }
}

/// Adds the callee's blocks, all at the position of the call, and goes on after them.
fn splice(code: &mut Builder, mut callee: Body, args: &[Operand], results: &[LocalId]) {
    let first_local = code.body.locals.len() as u32;
    callee.rename_locals(|local| LocalId(first_local + local.0));
    code.body.locals.extend(&callee.locals);
    (first_local..).zip(args).for_each(|(param, &arg)| code.assign(LocalId(param), arg));

    let blocks: Vec<BlockId> = callee.blocks.iter().map(|_| code.block()).collect();
    let after = code.block();
    code.jump(blocks[0]);
    for (Block { statements, mut terminator, .. }, &block) in callee.blocks.into_iter().zip(&blocks) {
        code.enter(block);
        statements.into_iter().for_each(|statement| code.push(statement.inst));
        terminator.successors_mut(|target| *target = blocks[target.0 as usize]);
        if let Terminator::Return(values) = terminator {
            results.iter().zip(values).for_each(|(&result, value)| code.assign(result, value));
            terminator = Terminator::Jump(after);
        }
        code.terminate(terminator);
    }
    code.enter(after);
}

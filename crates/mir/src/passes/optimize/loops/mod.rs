//! Takes checks out of loops, and puts loops in a form that the back end can vectorise.

mod ahead;
mod batches;
mod extensions;
mod hoist;
mod lanes;
mod narrow;
mod peel;
mod preamble;
mod unroll;
mod version;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::ranges::Ranges;
use crate::ir::*;
use crate::module::Module;
use crate::passes::{cleanup, units};
use crate::{Linking, Request};

/// How many levels of loops are unrolled into the one around them.
const MAX_UNROLLED_DEPTH: usize = 2;

pub fn run(module: &mut Module, request: &Request) {
    let has_vectors = request.target.is("x86_64") || request.target.is("aarch64");
    let undo_log = has_vectors.then(|| batches::undo_log(&mut module.statics));
    let reached: FxHashSet<Symbol> = units::reached(module);
    let functions = module.routines.values_mut().map(|routine| &mut routine.function);
    let mut functions: Vec<_> = functions.filter(|function| reached.contains(&function.symbol)).collect();
    functions.par_iter_mut().for_each(|function| optimize(function, undo_log));
    match request.linking {
        Linking::WholeProgram => extensions::settle(module),
        Linking::Separate { .. } => functions.into_iter().for_each(|function| function.gains_from_extensions = false),
    }
}

/// `undo_log` is absent where the target has no vectors.
fn optimize(function: &mut Function, undo_log: Option<Operand>) {
    cleanup::function(function);
    if function.inlining != Inlining::Cold && function.effort == Effort::Full {
        _ = (0..MAX_UNROLLED_DEPTH).all(|_| apply(function, unroll::short_loops));
        apply(function, version::without_checks);
        if let Some(undo_log) = undo_log {
            let mut has_vector_work = false;
            apply(function, |ranges| {
                has_vector_work = extensions::has_vector_work(ranges);
                narrow::inner_loops(ranges)
            });
            let has_batches = apply(function, |ranges| batches::inner_loops(ranges, undo_log));
            function.gains_from_extensions = has_vector_work || has_batches;
        }
    }
    let Some(body) = &mut function.body else { return };
    if drop_stated_facts(body) {
        cleanup::function(function);
    }
    if function.body.as_mut().is_some_and(peel::inner_loops) {
        cleanup::function(function);
    }
}

/// `pass` gives a new body, if it has changed anything. Gives whether it has.
fn apply(function: &mut Function, pass: impl FnOnce(&Ranges) -> Option<Body>) -> bool {
    let Some(body) = Ranges::of(function).and_then(|ranges| pass(&ranges)) else { return false };
    function.body = Some(body);
    cleanup::function(function);
    true
}

/// Removes the branches that only told the range analysis what a counter can be.
fn drop_stated_facts(body: &mut Body) -> bool {
    let mut changed = false;
    for index in 0..body.blocks.len() {
        if let Terminator::Branch { then, otherwise, .. } = body.blocks[index].terminator
            && body.blocks[otherwise.0 as usize].is_never_reached()
        {
            body.blocks[index].terminator = Terminator::Jump(then);
            changed = true;
        }
    }
    changed
}

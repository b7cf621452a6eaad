//! Takes checks out of loops, and puts loops in a form that the back end can vectorise.

mod ahead;
mod batches;
mod callees;
mod choices;
mod extensions;
mod hoist;
mod lanes;
mod narrow;
mod peel;
mod preamble;
mod unroll;
mod version;

use std::cell::Cell;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::callees::Callees;
use super::ranges::Ranges;
use super::{flow, threading};
use crate::ir::*;
use crate::module::{Module, Routines};
use crate::passes::{cleanup, functions_mut};
use crate::statics::Statics;
use crate::{Linking, Request};

/// How many levels of loops are unrolled into the one around them.
const MAX_UNROLLED_DEPTH: usize = 2;

/// It gives a new body, if it has changed anything.
type Pass<'a> = &'a dyn Fn(&Ranges) -> Option<Body>;

/// What the passes know of the program around a function.
struct Surroundings<'a> {
    statics: &'a Statics,
    target: &'a Target,
    callees: Callees,
    /// Absent where the target has no vectors.
    undo_log: Option<Operand>,
}

pub fn run(module: &mut Module, reached: &FxHashSet<Symbol>, request: &Request) {
    chosen(&mut module.routines, reached).for_each(threading::run);
    // Threads copy objects as raw memory.
    if request.optimizes_whole_program() && !request.is_parallel() {
        flow::run(module, request.target);
    }
    let has_vectors = request.target.is("x86_64") || request.target.is("aarch64");
    let undo_log = has_vectors.then(|| batches::undo_log(&mut module.statics));
    let (statics, target, callees) = (&module.statics, request.target, Callees::of(module));
    let surroundings = Surroundings { statics, target, callees, undo_log };
    chosen(&mut module.routines, reached).for_each(|function| optimize(function, &surroundings));
    match request.linking {
        Linking::WholeProgram => extensions::settle(module),
        Linking::Separate { .. } => {
            module.routines.values_mut().for_each(|it| it.function.gains_from_extensions = false)
        }
    }
}

fn chosen<'a>(
    routines: &'a mut Routines,
    symbols: &FxHashSet<Symbol>,
) -> impl ParallelIterator<Item = &'a mut Function> {
    functions_mut(routines).filter(|function| symbols.contains(&function.symbol))
}

fn optimize(function: &mut Function, surroundings: &Surroundings) {
    cleanup::function(function);
    if function.inlining != Inlining::Cold && function.effort == Effort::Full {
        use_ranges(function, surroundings);
    }
    let Some(body) = &mut function.body else { return };
    if drop_stated_facts(body) {
        cleanup::function(function);
    }
    for pass in [peel::inner_loops, choices::without_checks] {
        if function.body.as_mut().is_some_and(pass) {
            cleanup::function(function);
        }
    }
}

/// Runs the passes that need the range analysis, which is repeated only when one of them has changed the body.
fn use_ranges(function: &mut Function, surroundings: &Surroundings) {
    let Surroundings { callees: Callees { cold, makers }, undo_log, .. } = surroundings;
    let gains = Cell::new(false);
    let others: [Pass; 3] = [
        &|ranges| version::without_checks(ranges, cold),
        &|ranges| {
            undo_log.as_ref()?;
            gains.set(extensions::has_vector_work(ranges));
            narrow::inner_loops(ranges)
        },
        &|ranges| batches::inner_loops(ranges, (*undo_log)?).inspect(|_| gains.set(true)),
    ];
    let (mut unrolls, mut others) = (0..MAX_UNROLLED_DEPTH, others.into_iter());
    let mut next_change = |ranges: Ranges| {
        unrolls.next().and_then(|_| unroll::short_loops(&ranges, surroundings)).or_else(|| {
            unrolls = 0..0;
            others.find_map(|pass| pass(&ranges))
        })
    };
    while let Some(body) = Ranges::of(function, makers).and_then(&mut next_change) {
        function.body = Some(body);
        cleanup::function(function);
    }
    function.gains_from_extensions = gains.get();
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

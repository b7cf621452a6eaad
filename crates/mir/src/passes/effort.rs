//! Finds the functions that are not worth the time to optimise them: those that are too wide, and those of a whole
//! program that cannot run for long.
//!
//! For the second, it counts how often each can be called at most. A loop multiplies that by its rounds. Recursion, a call through a
//! function value, and a loop of unknown length have no bound.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::liveness::Liveness;
use super::optimize::{most_rounds, size};
use super::{functions_mut, survey, units};
use crate::ir::*;
use crate::module::{Module, Routine};
use crate::statics::is_location;

/// A program whose own functions add up to no more than this size is quick to optimise as a whole.
pub const SMALL_PROGRAM: usize = 8000;
/// Code that runs at most this often is not worth optimising.
const FEW_TIMES: u32 = 1000;
/// A smaller function is optimised all the same, since its callers may learn from it. The second is for a small program.
const MIN_SIZE: usize = 24;
const MIN_SIZE_IN_SMALL_PROGRAM: usize = 400;

/// The work on a function grows with its blocks times the variables that are in use there. This is in scalars.
const MAX_LIVE_VARIABLES: usize = 300;

/// What one call of a function can lead to. Counts saturate.
#[derive(Default)]
struct Work {
    /// Whether it is reached, and is not common.
    is_own: bool,
    size: usize,
    /// How often each block runs.
    rounds: Vec<u32>,
    /// The position of the callee, and the block of the call.
    calls: Vec<(usize, usize)>,
    /// The functions and statics whose addresses it takes.
    addresses: Vec<Symbol>,
}

pub fn spare_wide_functions(module: &mut Module) {
    let is_wide = |body: &Body| {
        let variables = || body.locals.iter().map(|local| !local.single);
        let live = || Liveness::of_locals(body, variables().collect()).at_start;
        variables().filter(|&it| it).count() > MAX_LIVE_VARIABLES
            && live().iter().any(|it| it.len() > MAX_LIVE_VARIABLES)
    };
    let functions = functions_mut(&mut module.routines);
    functions.filter(|it| it.body.as_ref().is_some_and(is_wide)).for_each(|it| it.effort = Effort::None);
}

pub fn spare_brief_functions(module: &mut Module, reached: &FxHashSet<Symbol>) {
    let is_reached = |routine: &Routine| reached.contains(&routine.function.symbol);
    let mut work = survey(&module.routines, |it| if is_reached(it) { Work::of(module, it) } else { Work::default() });
    // The rounds of loops take long to find, and do not matter in a function that is called often without them.
    let least_counts = most_calls(module, &work);
    work.par_iter_mut().zip(least_counts).enumerate().for_each(|(index, (work, calls))| {
        if work.is_own && calls <= FEW_TIMES {
            work.rounds = most_rounds(&module.routines[index].function);
        }
    });
    let is_small = work.iter().filter(|work| work.is_own).map(|work| work.size).sum::<usize>() <= SMALL_PROGRAM;
    let min_size = if is_small { MIN_SIZE_IN_SMALL_PROGRAM } else { MIN_SIZE };
    let counts = most_calls(module, &work);
    for ((routine, calls), work) in module.routines.values_mut().zip(counts).zip(work).filter(|it| it.1.is_own) {
        routine.may_repeat = calls > FEW_TIMES;
        let is_brief = work.rounds.iter().all(|&rounds| calls.saturating_mul(rounds) <= FEW_TIMES);
        let can_be_light = routine.function.inlining != Inlining::Always && routine.function.effort != Effort::None;
        if is_brief && can_be_light && work.size >= min_size {
            routine.function.effort = Effort::Light;
        }
    }
}

/// For each routine. One is counted once all its callers are, so one that recursion leads to has no bound.
fn most_calls(module: &Module, work: &[Work]) -> Vec<u32> {
    let mut waiting = vec![0usize; work.len()];
    work.iter().flat_map(|work| &work.calls).for_each(|&(callee, _)| waiting[callee] += 1);
    let values = reached_by_address(module, work);
    // The runtime calls the entry through its address, but only once.
    let outside_calls = |Routine { function, .. }: &Routine| match function.signature.convention {
        Convention::C => 1,
        _ if values.contains(&function.symbol) => u32::MAX,
        _ => 0,
    };
    let mut counts: Vec<u32> = module.routines.values().map(outside_calls).collect();
    let mut ready = Vec::from_iter((0..work.len()).filter(|&index| waiting[index] == 0));
    while let Some(caller) = ready.pop() {
        for &(callee, block) in &work[caller].calls {
            counts[callee] = counts[callee].saturating_add(counts[caller].saturating_mul(work[caller].rounds[block]));
            waiting[callee] -= 1;
            ready.extend((waiting[callee] == 0).then_some(callee));
        }
    }
    counts.into_iter().zip(waiting).map(|(count, waiting)| if waiting == 0 { count } else { u32::MAX }).collect()
}

fn reached_by_address(module: &Module, work: &[Work]) -> FxHashSet<Symbol> {
    let mut pending = Vec::from_iter(work.iter().flat_map(|work| &work.addresses).copied());
    let mut seen = FxHashSet::default();
    while let Some(symbol) = pending.pop() {
        if seen.insert(symbol) {
            pending.extend(module.statics.get(symbol).into_iter().flat_map(units::symbols_in));
        }
    }
    seen
}

impl Work {
    /// As if each block of the program's own ran once.
    fn of(module: &Module, routine: &Routine) -> Self {
        let Some(body) = &routine.function.body else { return Self::default() };
        // A common one would call none of the program's own but through a value, and has full effort anyway.
        let is_own = !routine.is_common();
        let rounds = vec![if is_own { 1 } else { u32::MAX }; body.blocks.len()];
        let mut work = Self { is_own, size: size(body), rounds, ..Self::default() };
        for (index, block) in body.blocks.iter().enumerate() {
            let callees = block.statements.iter().filter_map(|statement| statement.inst.direct_callee());
            work.calls.extend(callees.filter_map(|it| module.routines.get_index_of(&it)).map(|callee| (callee, index)));
        }
        body.operands(|it| work.addresses.extend(it.as_address().filter(|&it| !is_location(it))));
        work
    }
}

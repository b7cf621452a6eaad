//! Finds the functions that are not worth the time to optimise them: those that are too wide, and those of a whole
//! program that cannot run for long.
//!
//! For the second, it counts how often each can be called at most. A loop multiplies that by its rounds. Recursion, a call through a
//! function value, and a loop of unknown length have no bound.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::liveness::Liveness;
use super::optimize::{most_rounds, size};
use super::units;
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
    size: usize,
    /// How often its busiest block runs.
    rounds: u32,
    calls: Vec<(Symbol, u32)>,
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
    let functions = module.routines.values_mut().map(|routine| &mut routine.function);
    functions.filter(|it| it.body.as_ref().is_some_and(is_wide)).for_each(|it| it.effort = Effort::None);
}

pub fn spare_brief_functions(module: &mut Module) {
    let work = |symbol| (symbol, Work::of(module, &module.routines[&symbol]));
    let work: FxHashMap<Symbol, Work> = units::reached(module).into_par_iter().map(work).collect();
    let own = Vec::from_iter(work.iter().filter(|(symbol, _)| !module.routines[*symbol].is_common()));
    let is_small = own.iter().map(|(_, work)| work.size).sum::<usize>() <= SMALL_PROGRAM;
    let min_size = if is_small { MIN_SIZE_IN_SMALL_PROGRAM } else { MIN_SIZE };
    let counts = most_calls(module, &work);
    for (symbol, work) in own {
        let (routine, calls) = (&mut module.routines[symbol], counts.get(symbol).copied().unwrap_or(u32::MAX));
        routine.may_repeat = calls > FEW_TIMES;
        let is_brief = calls.saturating_mul(work.rounds) <= FEW_TIMES;
        let can_be_light = routine.function.inlining != Inlining::Always && routine.function.effort != Effort::None;
        if is_brief && can_be_light && work.size >= min_size {
            routine.function.effort = Effort::Light;
        }
    }
}

/// A function is counted once all its callers are, so one that recursion leads to is left out.
fn most_calls(module: &Module, work: &FxHashMap<Symbol, Work>) -> FxHashMap<Symbol, u32> {
    let mut waiting: FxHashMap<Symbol, usize> = work.keys().map(|&symbol| (symbol, 0)).collect();
    work.values().flat_map(|work| &work.calls).for_each(|call| *waiting.entry(call.0).or_default() += 1);
    let values = reached_by_address(module, work);
    // The runtime calls the entry through its address, but only once.
    let outside_calls = |symbol: Symbol| match module.routines[&symbol].function.signature.convention {
        Convention::C => 1,
        _ if values.contains(&symbol) => u32::MAX,
        _ => 0,
    };
    let mut counts: FxHashMap<Symbol, u32> = waiting.keys().map(|&symbol| (symbol, outside_calls(symbol))).collect();
    let mut ready = Vec::from_iter(waiting.iter().filter(|it| *it.1 == 0).map(|it| *it.0));
    while let Some(caller) = ready.pop() {
        let calls = counts[&caller];
        for &(callee, times) in &work[&caller].calls {
            counts.entry(callee).and_modify(|count| *count = count.saturating_add(calls.saturating_mul(times)));
            let callers_left = waiting.entry(callee).and_modify(|count| *count -= 1).or_default();
            ready.extend((*callers_left == 0).then_some(callee));
        }
    }
    counts.retain(|symbol, _| waiting[symbol] == 0);
    counts
}

fn reached_by_address(module: &Module, work: &FxHashMap<Symbol, Work>) -> FxHashSet<Symbol> {
    let mut pending = Vec::from_iter(work.values().flat_map(|work| &work.addresses).copied());
    let mut seen = FxHashSet::default();
    while let Some(symbol) = pending.pop() {
        if seen.insert(symbol) {
            pending.extend(module.statics.get(symbol).into_iter().flat_map(units::symbols_in));
        }
    }
    seen
}

impl Work {
    fn of(module: &Module, routine: &Routine) -> Self {
        let Some(body) = &routine.function.body else { return Self::default() };
        // It would call none of the program's own but through a value, and has full effort anyway.
        let rounds =
            if routine.is_common() { vec![u32::MAX; body.blocks.len()] } else { most_rounds(&routine.function) };
        let has_body = |callee: &Symbol| module.routines[callee].function.body.is_some();
        let mut work = Self { size: size(body), ..Self::default() };
        for (block, times) in body.blocks.iter().zip(rounds) {
            let callees = block.statements.iter().filter_map(|statement| statement.inst.direct_callee());
            work.calls.extend(callees.filter(has_body).map(|callee| (callee, times)));
            work.rounds = work.rounds.max(times);
        }
        body.operands(|it| work.addresses.extend(it.as_address().filter(|&it| !is_location(it))));
        work
    }
}

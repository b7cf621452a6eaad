//! What is done to the bodies once all of them exist. Each has been through `cleanup` already.

mod agreement;
pub mod cleanup;
pub mod effects;
mod effort;
mod latches;
mod lists;
pub mod liveness;
mod locations;
mod optimize;
mod owners;
pub mod partition;
mod roots;
mod tasks;
pub mod units;

use dino_diagnostics::Diagnostic;
use rayon::prelude::*;

use crate::ir::{Effort, Function};
use crate::module::{Module, Routine, Routines};
use crate::verify::{self, Stage};
use crate::{Linking, Request};

/// Another core is not woken for fewer functions than this.
const MIN_SHARE: usize = 16;

/// Finds what each function needs, and refuses those that may not have it.
pub fn check(module: &mut Module, request: &Request) -> Result<(), Vec<Diagnostic>> {
    let verify = verifier(request);
    verify(module, Stage::BeforeRoots, "lowering");
    tasks::refuse_on_wasm(module, request)?;
    locations::remove_unused(module);
    effects::infer(module);
    effects::check_no_alloc(module)?;
    verify(module, Stage::BeforeRoots, "finding locations and effects");
    Ok(())
}

/// For a module that has passed [`check`].
pub fn finish(module: &mut Module, request: &Request) {
    let verify = verifier(request);
    if request.optimize {
        optimize::run(module);
        let reached = units::drop_unreached(module);
        effort::spare_wide_functions(module);
        if request.optimizes_whole_program() {
            owners::remove_outside_parallel_code(module);
            effort::spare_brief_functions(module, &reached);
        }
        verify(module, Stage::BeforeRoots, "inlining");
        // Last, since a function that has grown by it would no longer be inlined.
        optimize::optimize_loops(module, &reached, request);
        // Threads copy objects as raw memory, and a debugger is told where each field is.
        if request.optimizes_whole_program() && !request.is_parallel() && request.debug.is_none() {
            optimize::embed_objects(module, request.target);
        }
        // Copies of a merged function must agree on how it is called, however each was optimised.
        if let Linking::WholeProgram = request.linking {
            effects::infer(module);
        }
        verify(module, Stage::BeforeRoots, "optimising loops");
    }
    owners::expand(module);
    roots::place(module, request);
    verify(module, Stage::Finished, "placing roots");
    if request.optimize {
        // WebAssembly has no loop with two entrances.
        let may_copy_dispatch = !request.target.is("wasm");
        functions_mut(&mut module.routines).for_each(|Function { body, effort, .. }| {
            let Some(body) = body else { return };
            if *effort == Effort::Full && may_copy_dispatch {
                optimize::copy_dispatch_into_arms(body);
            }
            latches::join(body);
        });
    }
}

fn verifier(request: &Request) -> impl Fn(&Module, Stage, &str) {
    move |module, stage, pass| {
        if request.verify {
            verify::module(module, request.target, stage, pass);
        }
    }
}

/// Asks something of each routine, on all cores. The answers are in their order.
fn survey<T: Send>(routines: &Routines, ask: impl Fn(&Routine) -> T + Sync) -> Vec<T> {
    (0..routines.len()).into_par_iter().with_min_len(MIN_SHARE).map(|index| ask(&routines[index])).collect()
}

fn functions_mut(routines: &mut Routines) -> impl ParallelIterator<Item = &mut Function> {
    Vec::from_iter(routines.values_mut().map(|routine| &mut routine.function)).into_par_iter()
}

/// Gives a property to each of `seeds` and, through `dependents`, to all that have it because another does.
pub fn spread(seeds: impl IntoIterator<Item = usize>, dependents: &[impl AsRef<[usize]>]) -> Vec<bool> {
    let mut has = vec![false; dependents.len()];
    let mut pending: Vec<usize> = seeds.into_iter().collect();
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut has[index], true) {
            pending.extend(dependents[index].as_ref());
        }
    }
    has
}

/// Why a routine may have some property.
#[derive(Default)]
struct Causes {
    has_it_itself: bool,
    /// The positions of the routines from which it would get it.
    sources: Vec<usize>,
}

impl Causes {
    /// For each routine, whether it has the property.
    fn settle<'a>(all: impl ExactSizeIterator<Item = &'a Self>) -> Vec<bool> {
        let (mut seeds, mut dependents) = (Vec::new(), vec![Vec::new(); all.len()]);
        for (index, causes) in all.enumerate() {
            seeds.extend(causes.has_it_itself.then_some(index));
            causes.sources.iter().for_each(|&source| dependents[source].push(index));
        }
        spread(seeds, &dependents)
    }
}

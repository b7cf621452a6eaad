//! What is done to the bodies once all of them exist. Each has been through `cleanup` already.

pub mod cleanup;
mod effects;
mod liveness;
mod locations;
mod optimize;
mod roots;
pub mod units;

use dino_diagnostics::Diagnostic;

use crate::module::Module;
use crate::{Linking, Request};

pub fn run(module: &mut Module, request: &Request) -> Result<(), Vec<Diagnostic>> {
    locations::remove_unused(module);
    effects::infer(module);
    effects::check_no_alloc(module)?;
    if request.optimize {
        optimize::run(module);
        // Copies of a merged function must agree on how it is called, however each was optimised.
        if let Linking::WholeProgram = request.linking {
            effects::infer(module);
        }
    }
    roots::place(module, request);
    Ok(())
}

/// Gives a property to each of `seeds` and, through `dependents`, to all that have it because another does.
fn spread(seeds: impl IntoIterator<Item = usize>, dependents: &[impl AsRef<[usize]>]) -> Vec<bool> {
    let mut has = vec![false; dependents.len()];
    let mut pending: Vec<usize> = seeds.into_iter().collect();
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut has[index], true) {
            pending.extend(dependents[index].as_ref());
        }
    }
    has
}

//! Refuses a WebAssembly program that reaches tasks, since the engine lets no code copy its stack.

use dino_diagnostics::{Code, Diagnostic};

use super::spread;
use crate::module::Module;
use crate::{Request, Roots, symbols};

/// A library only notes which of its functions do. Tests are let through, so that those that need no task can run.
pub fn refuse_on_wasm(module: &mut Module, request: &Request) -> Result<(), Vec<Diagnostic>> {
    if !request.target.is("wasm") {
        return Ok(());
    }
    let mut seeds = Vec::new();
    let mut users = vec![Vec::new(); module.routines.len()];
    for (index, (symbol, routine)) in module.routines.iter().enumerate() {
        seeds.extend((routine.facts.switches_stacks || symbol.as_str() == symbols::CALL_MARKED).then_some(index));
        let mut named = Vec::new();
        routine.function.body.iter().for_each(|body| body.symbols(|symbol| named.push(symbol)));
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(symbol) = named.pop() {
            match module.routines.get_index_of(&symbol) {
                Some(used) => users[used].push(index),
                None if seen.insert(symbol) => {
                    named.extend(module.statics.get(symbol).into_iter().flat_map(super::units::symbols_in));
                }
                None => {}
            }
        }
    }
    for (routine, switches) in module.routines.values_mut().zip(spread(seeds, &users)) {
        routine.facts.switches_stacks = switches;
    }

    let switches = |symbol| module.routines[&symbol].facts.switches_stacks;
    if !matches!(request.roots, Roots::Program(_)) || !module.roots.iter().any(|&root| switches(root)) {
        return Ok(());
    }
    let error = Diagnostic::error(Code::Unsupported, "WebAssembly has no tasks")
        .help("build for another target, or do without `std::task`, `parallel::run` and channels");
    let call = module.library_calls.iter().filter(|call| switches(call.0)).min_by_key(|call| call.1);
    Err(vec![call.into_iter().fold(error, |error, call| error.label(call.1, "this call needs them"))])
}

//! Typed instances to machine-level functions with explicit memory.
//!
//! `lower` turns each instance into a body, by the layouts of `layout`. `passes` then works on the whole module:
//! it finds who needs a location and who can collect, places roots, and splits the result into units.

mod builder;
mod debug;
mod dominators;
mod fold;
mod foreign;
pub mod ir;
mod layout;
mod lower;
mod module;
mod passes;
mod piecemeal;
mod print;
mod request;
mod scopes;
mod statics;
mod verify;
mod visit;

use std::collections::BTreeSet;

use dino_diagnostics::Diagnostic;
use dino_hir::Program;
pub use dino_nir::symbols;
pub use foreign::*;
pub use ir::*;
pub use piecemeal::{Assembled, Needs, Piece, Piecemeal};
pub use request::*;

use self::layout::Plan;

/// Fails for a value over the size limit, and for `#[no_alloc]` code that allocates.
pub fn lower(program: &dyn Program, request: &Request) -> Result<Lowered, Vec<Diagnostic>> {
    let mut module = lower_with_best_plan(program, request)?.module;
    let libraries = BTreeSet::from_iter(module.libraries.iter().map(|(_, library)| library.to_string()));
    passes::finish(&mut module, request);
    let (units, exports) = match request.partition && request.optimizes_whole_program() {
        true => (passes::partition::split(module, request), Exports::new()),
        false => passes::units::split(module, request),
    };
    Ok(Lowered { units, exports, libraries: libraries.into_iter().collect() })
}

/// A whole program is lowered twice. The first time shows what it does with its types, and finds its errors.
fn lower_with_best_plan(program: &dyn Program, request: &Request) -> Result<lower::Output, Vec<Diagnostic>> {
    let lower_with = |plan: &Plan| {
        let mut output = lower::lower(program, request, plan)?;
        passes::check(&mut output.module, request).map(|()| output)
    };
    let first = lower_with(&Plan::default())?;
    if !request.optimizes_whole_program() {
        return Ok(first);
    }
    let repeated = passes::repetition::repeatedly_made(&first.module);
    let Some(plan) = Plan::new(program, &first.usage, &repeated) else { return Ok(first) };
    drop(first);
    // Other layouts can make `prim` take another branch, or a closure need an object where nothing may be allocated.
    match lower_with(&plan) {
        Ok(second) if plan.suits(program, &second.usage) => Ok(second),
        _ => lower_with(&Plan::default()),
    }
}

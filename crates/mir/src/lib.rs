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
mod whole;

use std::collections::BTreeSet;

use dino_diagnostics::Diagnostic;
use dino_hir::Program;
pub use dino_nir::symbols;
pub use foreign::*;
pub use ir::*;
pub use piecemeal::{Assembled, Needs, Piece, Piecemeal};
pub use request::*;
pub use statics::is_location;
pub use whole::{Failure, History, KeptCode, Relowered, lower_again};

use self::module::Module;

/// Fails for a value over the size limit, and for `#[no_alloc]` code that allocates.
pub fn lower(program: &dyn Program, request: &Request) -> Result<Lowered, Vec<Diagnostic>> {
    check_lang_items(program, request)?;
    if request.optimizes_whole_program() {
        return Ok(finish(whole::lower(program, request)?, request));
    }
    let mut module = lower::lower(program, request)?;
    passes::check(&mut module, request)?;
    Ok(finish(module, request))
}

fn check_lang_items(program: &dyn Program, request: &Request) -> Result<(), Vec<Diagnostic>> {
    // The precompiled code of `prim` and `std` has passed this check.
    if matches!(request.linking, Linking::Separate { precompiled } if !precompiled.is_empty()) {
        return Ok(());
    }
    let errors = dino_nir::check_lang_items(program.names());
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

fn finish(mut module: Module, request: &Request) -> Lowered {
    let libraries = BTreeSet::from_iter(module.libraries.iter().map(|(_, library)| library.to_string()));
    passes::finish(&mut module, request);
    let (units, exports) = match request.partition && request.optimizes_whole_program() {
        true => (passes::partition::split(module, request), Exports::new()),
        false => passes::units::split(module, request),
    };
    Lowered { units, exports, libraries: libraries.into_iter().collect() }
}

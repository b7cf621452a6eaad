//! Typed instances to machine-level functions with explicit memory.
//!
//! `lower` turns each instance into a body, by the layouts of `layout`. `passes` then works on the whole module:
//! it finds who needs a location and who can collect, places roots, and splits the result into units.

mod builder;
mod debug;
mod fold;
mod foreign;
pub mod ir;
mod layout;
mod lower;
mod module;
mod passes;
mod print;
mod request;
mod scopes;
mod statics;
mod verify;
mod visit;

use dino_diagnostics::Diagnostic;
use dino_hir::Program;
pub use dino_nir::symbols;
pub use foreign::*;
pub use ir::*;
pub use request::*;

/// Fails for a value over the size limit, and for `#[no_alloc]` code that allocates.
pub fn lower(program: &dyn Program, request: &Request) -> Result<Lowered, Vec<Diagnostic>> {
    let (mut module, libraries) = lower::lower(program, request)?;
    passes::run(&mut module, request)?;
    let (units, exports) = passes::units::split(module, request);
    Ok(Lowered { units, exports, libraries: libraries.into_iter().collect() })
}

//! Typed instances to machine-level functions with explicit memory.

pub mod ir;
mod request;

pub use ir::*;
pub use request::*;

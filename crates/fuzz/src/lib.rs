//! Tools that look for faults in `dinoc`; `docs/testing.md` says how to run them. They are no part of it.

pub mod differential;
pub mod evaluate;
pub mod generate;
pub mod model;
mod shrink;
pub mod source;

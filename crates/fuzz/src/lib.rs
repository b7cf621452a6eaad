//! Tools that look for faults in `dinoc`; `docs/testing.md` says how to run them. They are no part of it.

pub mod differential;
pub mod edits;
mod erase;
mod evaluate;
pub mod generate;
pub mod large;
pub mod model;
mod mutate;
pub mod pipeline;
pub mod planted;
pub mod rebuilds;
mod shrink;
pub mod source;
pub mod text;

//! One walk over a body, which gives each expression a type and states what the types must satisfy.
//!
//! The walk decides nothing that a constraint could. It looks at what is already known only to save work, and to see
//! that a call does not return.

mod body;
mod calls;
mod captured;
mod conditions;
mod constants;
mod control;
mod copies;
mod expr;
mod flow;
mod forms;
mod header;
mod insist;
mod literals;
mod nil_arms;
mod paths;
mod pattern;
mod place;
mod script;
mod shaped;
mod sinks;
mod tables;
#[cfg(test)]
mod tests;
mod tuple_arms;
mod usage;
mod variables;
mod walker;
mod written;

pub use body::{Walked, walk_body};
pub use header::HeaderReader;
pub use tables::Tables;
pub use walker::Scope;
pub use written::{Aliases, Rows};

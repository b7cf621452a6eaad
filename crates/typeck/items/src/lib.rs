//! What is known of each item, found when something needs it and then kept.
//!
//! [`Catalog`] answers the solver's questions by walking headers and bodies with that solver.

mod answers;
mod catalog;
mod data;
mod discovery;
mod group;
mod headers;
mod inferred;
mod inputs;
mod member_lists;
mod overloads;
mod schemes;
mod stored;
#[cfg(test)]
mod tests;
pub mod validate;

pub use answers::{Answers, Earlier};
pub use catalog::Catalog;
pub use group::{Member, Observer};
pub use inferred::Inferred;
pub use inputs::{GlobalType, Inputs};
pub use overloads::report_duplicates;
pub use stored::StoredSchemes;

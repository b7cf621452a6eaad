//! Types with variables in them, and what can be done with them without knowing the program.

mod ground;
mod ids;
mod interner;
mod lang;
mod literal;
mod members;
mod portable;
mod recursive;
mod relocatable;
mod shape;
mod spell;
mod store;
mod term;
mod term_map;
#[cfg(test)]
mod tests;
mod trial;
mod unify;

pub use ids::{HasIds, Id};
pub use lang::LangTypes;
pub use literal::NumberSet;
pub use members::Members;
pub use portable::Portable;
pub use relocatable::Relocatable;
pub use shape::{Placement, Shape, Snapshot};
pub use spell::{Spelling, Symbols};
pub use store::Store;
pub use term::{Args, Foreign, Head, JoinedPart, Joining, Sleeper, Term, Terms, Var};
pub use trial::{Fit, Trial};
pub use unify::Clash;

/// The most distinct parts that a type may have.
pub const MAX_TYPE_PARTS: usize = 10_000;

//! The solver: constraints that run when they can, sleep when they cannot, and guess only when all of them sleep.
//!
//! It knows no item's body. What it needs of an item it asks through [`Items`], whose answers are found by running the
//! same solver in a newer frame.

mod agenda;
mod constants;
mod constraint;
mod dispatch;
pub mod ending;
mod failure;
mod flows;
mod growth;
mod ids;
pub mod interfaces;
mod items;
mod joining;
pub mod members;
pub mod messages;
pub mod overload;
pub mod parameters;
pub mod reflection;
mod replies;
mod rules;
pub mod schedule;
mod site;
mod solver;
mod step;
#[cfg(test)]
mod tests;
mod unions;
mod widening;

pub use agenda::{Agenda, Frame, FrameId, Purpose};
pub use constants::{Constants, ParamValues};
pub use constraint::*;
pub use dispatch::{Dispatch, Operation};
pub use failure::{Blame, CallStep, Failure};
pub use growth::{Growth, MAX_GROWTH};
pub use items::*;
pub use replies::{Question, Reply};
pub use rules::{apply_requirements, close};
pub use site::{How, Site, Target};
pub use solver::{Options, Solver};
pub use step::{Step, Tier};

/// How many passes the solver may take over one group of functions, unless [`Options`] says otherwise.
const DEFAULT_MAX_PASSES: u32 = 10_000_000;

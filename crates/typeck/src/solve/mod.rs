//! The solver: constraints that run when they can, sleep when they cannot, and guess only when all of them sleep.

mod access;
mod call;
mod constants;
mod constraint;
mod convert;
mod failure;
mod frame;
mod index;
mod iterator;
mod join;
mod link;
mod lookup;
mod missing;
mod operator;
mod overload;
mod probe;
mod refine;
mod schedule;
mod stuck;

pub use call::wrong_count;
pub use constants::{Constants, ParamValues, fold};
pub use constraint::*;
pub use failure::{Failure, type_too_large};
pub use frame::{Frame, FrameId, Purpose, Slot};
pub use lookup::MemberCache;
pub use probe::Probes;

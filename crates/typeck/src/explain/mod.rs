//! What inference found, as text for people.

mod dump;
mod signature;
mod trace;

pub use signature::Shown;
pub use trace::Trace;

//! The language server: a thin layer over the resolver and the checker.
//!
//! An edit ends the `analysis`. The next question starts a fresh one, which the [`Host`] serves from the syntax trees
//! that it has kept, and which checks only the file that is asked about. Once the typing has paused, another thread
//! checks each open package whole (`problems`).

mod analysis;
mod callers;
mod client;
mod documents;
mod features;
mod host;
mod mentions;
mod problems;
mod requests;
mod server;
#[cfg(test)]
mod tests;
mod text;
mod transport;
mod workspace;

pub use host::{Host, Refusal, Session, Unsaved};
pub use server::{Ending, serve};

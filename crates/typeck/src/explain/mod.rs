//! What inference found, as text for people.

mod direct;
pub mod dump;
pub mod short;
pub mod signature;
pub mod trace;
mod written;

use std::fmt;

/// A signature, and what its variables must satisfy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spelled {
    pub text: String,
    pub requirements: Vec<String>,
}

impl fmt::Display for Spelled {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.requirements[..] {
            [] => formatter.write_str(&self.text),
            _ => write!(formatter, "{} where {}", self.text, self.requirements.join(", ")),
        }
    }
}

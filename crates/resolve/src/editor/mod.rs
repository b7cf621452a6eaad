//! What editors and the documentation ask about a package. These only read the other parts.

mod mentions;
pub(crate) mod outline;
mod visible;

pub(crate) use mentions::mentions;
pub use mentions::{Meaning, Mention};
pub(crate) use visible::{Listings, Visible};

//! Dependencies in git repositories.
//!
//! A manifest names a `source`, which `pins` ties to a commit with the help of the `lock` file. `checkouts` keeps the
//! files of each commit, and only `repository` runs `git`.

mod checkouts;
mod lock;
mod pins;
mod repository;
mod source;

pub use self::pins::{Access, Pins};
pub use self::source::{Reference, Source};

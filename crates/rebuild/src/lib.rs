//! What a build keeps for the next, and what an edit leaves of it.
//!
//! A [`Record`] has an [`outline`] of each file, the answers that its functions have given their callers, and the graph
//! of the instances. After an edit, [`changes`] finds the files that it may concern, and [`revision`] clears what came
//! from those. [`calls`] and [`code`] then walk the graph from its roots, and check and lower what they find cleared.
//! For a release build, [`whole`] takes the place of the second walk. A first build is the same walk of an empty record.

mod answers;
mod calls;
mod changes;
mod code;
mod encoding;
mod files;
mod graph;
mod outline;
mod recollection;
mod revision;
mod start;
mod summary;
#[cfg(test)]
mod tests;
mod whole;
mod words;

use dino_mir::KeptCode;
use serde::{Deserialize, Serialize};

pub use calls::{Calls, Traits};
pub use code::{UnitOfProgram, units};
pub use files::Workspace;
pub use revision::Revision;
pub use summary::Summary;
pub use whole::{WholeProgram, whole_program};

use crate::files::File;
use crate::graph::Graph;

/// What a successful build has found. It is of use only to the compiler that made it, with the same options, the same
/// compiled packages and the same modules.
#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    files: Vec<File>,
    graph: Graph,
    /// Of a release build.
    code: Option<KeptCode>,
}

/// The record cannot tell what a build from nothing would do, for this reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StartOver(pub &'static str);

impl StartOver {
    pub const ERROR: Self = Self("there is an error");
    pub const OTHER_FILES: Self = Self("it is made of other files");
    /// No build from nothing meets this.
    const NOT_FOUND: Self = Self("something that was kept is not found");
}

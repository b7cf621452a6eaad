//! What a REPL starts from.

use dino_mir::{Exports, Parallelism};

use super::Builder;
use super::precompiled::Part;
use crate::link::Libraries;
use crate::report::Result;
use crate::session::Session;

pub struct Prepared {
    /// Of the root package, against its compiled dependencies.
    pub session: Session,
    /// The object code of `prim` and `std`.
    pub builtins: Vec<u8>,
    pub builtin_exports: Exports,
    pub c_libraries: Libraries,
}

impl Builder<'_> {
    pub fn prepare_prompt(mut self) -> Result<Prepared> {
        self.builtins = Some(self.precompile_builtins()?);
        self.build_dependencies()?;
        let (session, c_libraries) = (self.quiet_session(self.project.root()), self.manifest_libraries());
        let mut core = self.precompile_parts(&[Part::Core], Parallelism::AtPrompt)?.remove(0);
        Ok(Prepared { session, builtins: core.files.remove(0).into_vec(), builtin_exports: core.exports, c_libraries })
    }
}

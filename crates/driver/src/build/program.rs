//! Compiling the root package to a program.

use std::collections::BTreeSet;
use std::path::Path;

use dino_mir::{Linking, Lowered};
use dino_typeck::Checker;

use super::Builder;
use super::library::{Object, exports_of};
use crate::digest::Digest;
use crate::inputs::Inputs;
use crate::link::link;
use crate::output::{self, Mode};
use crate::parallel;
use crate::report::Result;
use crate::session::{Checked, Session};

impl Builder<'_> {
    pub(super) fn build_program(&self, output: &Path) -> Result<()> {
        let root = self.project.root();
        let key = self.key(root);
        let is_current = |(inputs, program): (Inputs, Digest)| {
            output::holds(output, program, Mode::Executable) && inputs.are_unchanged()
        };
        if self.timings.time("cache", || self.cache.get_value(key).is_some_and(is_current)) {
            return Ok(());
        }
        let session = self.session(root);
        let checker = Checker::new(&session.resolver, self.settings.checker_options());
        let checked = self.check(root, &session, &checker)?;
        let program = self.write_program(&session, &checker, &checked, output)?;
        self.cache.put_value(key, &(session.modules.inputs(), program));
        // The process is about to end, which frees these faster than dropping them would.
        std::mem::forget(checker);
        std::mem::forget(session);
        Ok(())
    }

    /// Gives the digest of what it has written.
    pub(super) fn write_program(
        &self,
        session: &Session,
        checker: &Checker,
        checked: &Checked,
        output: &Path,
    ) -> Result<Digest> {
        let upstream = self.upstream_objects(self.project.root());
        let precompiled = &exports_of(&upstream);
        let linking = if self.builtins.is_some() { Linking::Separate { precompiled } } else { Linking::WholeProgram };
        let lowered = self.timings.time("mir", || self.settings.backend().lower(session, checker, checked, linking))?;
        let program = self.generate_and_link(&lowered, &upstream)?;
        output::write(output, &program, Mode::Executable)?;
        std::mem::forget(lowered);
        Ok(Digest::of_bytes(&program))
    }

    fn generate_and_link(&self, lowered: &Lowered, upstream: &[&Object]) -> Result<Vec<u8>> {
        let (backend, cache) = (self.settings.backend(), &self.cache);
        let generate = || parallel::map(&lowered.units, |unit| backend.cached_object(unit, cache));
        let generated = self.timings.time("codegen", generate);
        let objects: Vec<_> =
            upstream.iter().map(|object| &object.bytes).chain(&generated).map(Vec::as_slice).collect();
        let libraries = upstream.iter().flat_map(|object| &object.c_libraries).chain(&lowered.libraries);
        let libraries: BTreeSet<_> = libraries.map(String::as_str).collect();
        self.timings.time("link", || link(self.settings.target, &objects, &Vec::from_iter(libraries)))
    }
}

//! Compiling the root package to a program.

use std::cell::Cell;
use std::path::Path;

use super::{Builder, Profile};
use crate::digest::Digest;
use crate::inputs::Inputs;
use crate::link::{Libraries, Link, Object};
use crate::output::{self, Mode};
use crate::parallel;
use crate::rebuilding::{Attempt, Rebuilder};
use crate::report::Result;

impl Builder<'_> {
    pub(super) fn build_program(&self, output: &Path) -> Result<()> {
        let root = self.project.root();
        let key = Digest::of(&(self.key(root), self.manifest_libraries()));
        let is_current = |(inputs, program, _): &(Inputs, Digest, bool)| {
            // What a training run reads is not known.
            self.settings.training.is_none()
                && inputs.are_unchanged()
                && output::holds(output, *program, Mode::Executable)
        };
        let current = self.timings.time("cache", || self.cache.get_value(key).filter(is_current));
        let built = match (current, self.settings.profile) {
            (Some((.., true)), _) => return self.warn_of_program(),
            (Some((.., false)), _) => return Ok(()),
            (None, Profile::Debug) => self.write_debug_program(output)?,
            (None, Profile::Release) => self.write_release_program(output)?,
        };
        self.cache.put_value(key, &built);
        Ok(())
    }

    fn warn_of_program(&self) -> Result<()> {
        let (root, has_warned) = (self.project.root(), Cell::new(false));
        let warn = |attempt: &mut Attempt| self.check_build(root, attempt, &has_warned).map(drop);
        self.rebuilder("program").run(|| self.quiet_session(root), warn).map(drop)
    }

    pub(super) fn rebuilder(&self, purpose: &str) -> Rebuilder<'_> {
        let root = self.project.root();
        Rebuilder {
            cache: &self.cache,
            key: Digest::of(&("record", purpose, self.key(root))),
            libraries: self.summaries(root),
            takes_files_read: false,
            options: self.settings.checker_options(),
            timings: self.timings,
        }
    }

    pub(super) fn count_units(&self, generated: usize, all: usize) {
        self.timings.count(|| format!("generated {generated} of {all} units"));
    }

    pub(super) fn start_link(&self) -> Link<'_> {
        self.timings.time("link", || Link::start(self.settings.target, &self.settings.link, &self.manifest_libraries()))
    }

    /// Gives `inputs` with what the linker has read, and the digest of the program.
    pub(super) fn link_and_write(
        &self,
        link: Link,
        objects: &[Object],
        libraries: &Libraries,
        mut inputs: Inputs,
        output: &Path,
        meanwhile: impl FnOnce(),
    ) -> Result<(Inputs, Digest)> {
        // The linker reports one that cannot be read.
        libraries.candidates().for_each(|file| _ = inputs.read(&file));
        let link = || parallel::beside(|| link.finish(objects, libraries), meanwhile).0;
        let program = self.timings.time("link", link)?;
        Ok((inputs, self.timings.time("link", || output::install(&program.file, output))?))
    }

    /// Those of the manifests, and those that the code has `called`.
    pub(super) fn c_libraries<'a>(&self, called: impl IntoIterator<Item = &'a String>) -> Libraries {
        let mut libraries = self.manifest_libraries();
        libraries.names.extend(called.into_iter().cloned());
        libraries
    }

    /// A dependent's folders come before those of its dependencies, and each after its subfolder for the target.
    pub(super) fn manifest_libraries(&self) -> Libraries {
        let tables = || self.project.packages.values().rev().map(|package| &package.link);
        let folders =
            tables().flat_map(|table| &table.paths).flat_map(|it| [it.join(self.settings.target.triple()), it.clone()]);
        Libraries {
            names: tables().flat_map(|table| table.libraries.clone()).collect(),
            folders: folders.filter(|folder| folder.is_dir()).collect(),
        }
    }
}

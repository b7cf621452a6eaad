//! Compiling the root package to a program.

use std::path::Path;

use dino_mir::{Linking, Unit};
use dino_typeck::Checker;

use super::{Backend, Builder, Profile};
use crate::cache::Cache;
use crate::digest::Digest;
use crate::inputs::Inputs;
use crate::link::{Libraries, Link, Object};
use crate::output::{self, Mode};
use crate::parallel;
use crate::report::Result;
use crate::session::{Checked, Session};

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
            (Some((.., true)), Profile::Debug) => return self.warn_of_debug_program(),
            (Some((.., has_warnings)), _) => return self.warn_again(root, has_warnings),
            (None, Profile::Debug) => self.write_debug_program(output)?,
            (None, Profile::Release) => {
                let session = self.session(root);
                let checker = Checker::new(&session.resolver, self.settings.checker_options());
                let (checked, has_warnings) = self.check(root, &session, &checker)?;
                let (inputs, program) = self.write_release(&session, &checker, &checked, output)?;
                // The process is about to end, which frees these faster than dropping them would.
                std::mem::forget(checker);
                std::mem::forget(session);
                (inputs, program, has_warnings)
            }
        };
        self.cache.put_value(key, &built);
        Ok(())
    }

    /// Gives what it has read, and the digest of what it has written.
    pub(super) fn write_release(
        &self,
        session: &Session,
        checker: &Checker,
        checked: &Checked,
        output: &Path,
    ) -> Result<(Inputs, Digest)> {
        let link = self.start_link();
        // The counts of a training run are those of one unit.
        let partition = self.settings.training.is_none();
        let backend = Backend { partition, ..self.settings.backend().for_program(session, checker) };
        let lowered = self.timings.time("mir", || backend.lower(session, checker, checked, Linking::WholeProgram))?;
        let libraries = self.c_libraries(&lowered.libraries);
        let backend = match (&self.settings.training, &lowered.units[..]) {
            (Some(args), [whole]) => self.train(whole, &libraries, args)?,
            _ => self.settings.backend(),
        };
        let (own, common) = (&self.cache, &Cache::of_user());
        let object = |unit: &Unit| backend.cached_object(unit, if unit.is_common { common } else { own });
        let made = self.timings.time("codegen", || parallel::map(&lowered.units, object));
        self.count_units(made.iter().filter(|object| object.is_new).count(), made.len());
        std::mem::forget(lowered);
        let objects = Vec::from_iter(made.into_iter().map(|object| Object::Bytes(object.bytes.into())));
        self.link_and_write(link, &objects, &libraries, session.modules.inputs(), output, || {})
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

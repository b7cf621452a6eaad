//! Compiling the root package to a program.

use std::path::Path;

use dino_mir::{Linking, Lowered, Parallelism, Unit};
use dino_typeck::Checker;

use super::library::{Object, exports_of};
use super::precompiled::Part;
use super::{Backend, Builder, Profile};
use crate::cache::Cache;
use crate::digest::Digest;
use crate::inputs::Inputs;
use crate::link::{Libraries, link};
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
                && output::holds(output, *program, Mode::Executable)
                && inputs.are_unchanged()
        };
        if let Some((.., has_warnings)) = self.timings.time("cache", || self.cache.get_value(key).filter(is_current)) {
            return self.warn_again(root, has_warnings);
        }
        let session = self.session(root);
        let checker = Checker::new(&session.resolver, self.settings.checker_options());
        let (checked, has_warnings) = self.check(root, &session, &checker)?;
        let (inputs, program) = self.write_program(&session, &checker, &checked, output)?;
        self.cache.put_value(key, &(inputs, program, has_warnings));
        // The process is about to end, which frees these faster than dropping them would.
        std::mem::forget(checker);
        std::mem::forget(session);
        Ok(())
    }

    /// Gives what it has read, and the digest of what it has written.
    pub(super) fn write_program(
        &self,
        session: &Session,
        checker: &Checker,
        checked: &Checked,
        output: &Path,
    ) -> Result<(Inputs, Digest)> {
        // The counts of a training run are those of one unit.
        let partition = self.settings.profile == Profile::Release && self.settings.training.is_none();
        let backend = Backend { partition, ..self.settings.backend().for_program(session, checker) };
        let parts = self.builtins.as_ref().map(|_| Part::reached(&session.resolver, checker, backend.parallelism));
        let parts = self.precompile_parts(&parts.unwrap_or_default(), backend.parallelism)?;
        // The linker takes the first copy of a function, and a dependency's is not optimised.
        let mut upstream = Vec::from_iter(&parts);
        if backend.parallelism == Parallelism::Absent {
            upstream.extend(self.upstream_objects(self.project.root()));
        }
        let precompiled = &exports_of(&upstream);
        let linking = if self.builtins.is_some() { Linking::Separate { precompiled } } else { Linking::WholeProgram };
        let lowered = self.timings.time("mir", || backend.lower(session, checker, checked, linking))?;
        let libraries = self.c_libraries(&lowered, &upstream);
        let mut inputs = session.modules.inputs();
        // The linker reports one that cannot be read.
        libraries.candidates().for_each(|file| _ = inputs.read(&file));
        let program = self.generate_and_link(&lowered, &upstream, &libraries)?;
        output::write(output, &program, Mode::Executable)?;
        std::mem::forget(lowered);
        Ok((inputs, Digest::of_bytes(&program)))
    }

    fn generate_and_link(&self, lowered: &Lowered, upstream: &[&Object], libraries: &Libraries) -> Result<Vec<u8>> {
        let backend = match (&self.settings.training, &lowered.units[..]) {
            (Some(args), [whole]) => self.train(whole, libraries, args)?,
            _ => self.settings.backend(),
        };
        let (own, common) = (&self.cache, &Cache::of_user());
        let object = |unit: &Unit| backend.cached_object(unit, if unit.is_common { common } else { own });
        let (generated, are_new): (Vec<_>, Vec<bool>) =
            self.timings.time("codegen", || parallel::map(&lowered.units, object)).into_iter().unzip();
        self.timings
            .count(|| format!("generated {} of {} units", are_new.iter().filter(|it| **it).count(), are_new.len()));
        let objects: Vec<_> =
            upstream.iter().map(|object| &object.bytes).chain(&generated).map(Vec::as_slice).collect();
        self.timings.time("link", || link(self.settings.target, &self.settings.link, &objects, libraries))
    }

    fn c_libraries(&self, lowered: &Lowered, upstream: &[&Object]) -> Libraries {
        let mut libraries = self.manifest_libraries();
        let called = upstream.iter().flat_map(|object| &object.c_libraries).chain(&lowered.libraries);
        libraries.names.extend(called.cloned());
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

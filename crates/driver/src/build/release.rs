//! A release build of a program. It checks and lowers only what the edits since the last one affect, optimises all, and
//! generates the units that have changed.

use std::cell::Cell;
use std::path::Path;

use dino_mir::{Linking, Lowered, Parallelism, Request, Unit};
use dino_rebuild::WholeProgram;
use dino_typeck::Checker;

use super::backend::CachedObject;
use super::precompiled::parallelism_of;
use super::{Backend, Builder};
use crate::cache::Cache;
use crate::digest::Digest;
use crate::inputs::Inputs;
use crate::link::{Link, Object};
use crate::parallel;
use crate::rebuilding::Finished;
use crate::report::Result;
use crate::testing::{Test, check_suite};

impl Builder<'_> {
    /// Gives what it has read, the digest of what it has written, and whether there were warnings.
    pub(super) fn write_release_program(&self, output: &Path) -> Result<(Inputs, Digest, bool)> {
        let (root, has_warned) = (self.project.root(), Cell::new(false));
        self.terminal.progress("Compiling", &self.project.packages[root]);
        let rebuilder = self.rebuilder("program");
        let Finished { outcome: (link, lowered, has_warnings), inputs, kept } = rebuilder.run(
            || self.quiet_session(root),
            |attempt| {
                let (checked, calls, has_warnings) = self.check_build(root, attempt, &has_warned)?;
                let (session, checker, link) = (attempt.session, attempt.checker, self.start_link());
                let backend = self.whole_program_backend(parallelism_of(calls.traits));
                let lower = |request: &Request| {
                    dino_rebuild::whole_program(&mut attempt.revision, &calls, checker.instances(), request)
                };
                let lower = || backend.with_request(session, &checked, Linking::WholeProgram, lower);
                let program = session.stop_at_lowering_errors(checker, self.timings.time("mir", lower)?);
                let WholeProgram { lowered, fresh } = program?;
                self.timings.count(|| format!("lowered {fresh} instances"));
                Ok((link, lowered, has_warnings))
            },
        )?;
        let (inputs, program) = self.link_release(link, lowered, inputs, output, || rebuilder.keep(kept))?;
        Ok((inputs, program, has_warnings))
    }

    /// This keeps no record.
    pub(super) fn write_release_tests(&self, output: &Path) -> Result<(Inputs, Digest, Vec<Test>)> {
        let root = self.project.root();
        let session = self.session(root);
        let checker = Checker::new(&session.resolver, self.settings.checker_options());
        let check = || check_suite(&self.project.packages[root], &session, &checker);
        let (tests, checked) = self.timings.time("check", check)?;
        let link = self.start_link();
        let backend = self.whole_program_backend(Parallelism::Absent).for_program(&session, &checker);
        let lowered =
            self.timings.time("mir", || backend.lower(&session, &checker, &checked, Linking::WholeProgram))?;
        let (inputs, program) = self.link_release(link, lowered, session.modules.inputs(), output, || {})?;
        Ok((inputs, program, tests))
    }

    fn whole_program_backend(&self, parallelism: Parallelism) -> Backend {
        // The counts of a training run are those of one unit.
        Backend { parallelism, partition: self.settings.training.is_none(), ..self.settings.backend() }
    }

    /// Generates the units first.
    fn link_release(
        &self,
        link: Link,
        lowered: Lowered,
        inputs: Inputs,
        output: &Path,
        meanwhile: impl FnOnce(),
    ) -> Result<(Inputs, Digest)> {
        let libraries = self.c_libraries(&lowered.libraries);
        let backend = match (&self.settings.training, &lowered.units[..]) {
            (Some(args), [whole]) => self.train(whole, &libraries, args)?,
            _ => self.settings.backend(),
        };
        let (own, common) = (&self.cache, &Cache::of_user());
        let links_in_place = self.settings.links_in_place();
        let object = |unit: &Unit| {
            let cache = if unit.is_common { common } else { own };
            let CachedObject { key, bytes, is_new } = backend.cached_object(unit, cache);
            let file = (links_in_place && !is_new).then(|| cache.file(key)).flatten();
            (is_new, file.map_or(Object::Bytes(bytes.into()), Object::File))
        };
        let made = self.timings.time("codegen", || parallel::map(&lowered.units, object));
        self.count_units(made.iter().filter(|(is_new, _)| *is_new).count(), made.len());
        std::mem::forget(lowered);
        let objects = Vec::from_iter(made.into_iter().map(|(_, object)| object));
        self.link_and_write(link, &objects, &libraries, inputs, output, meanwhile)
    }
}

//! A debug build of a program, which checks and generates only what the edits since the last one affect.

use std::cell::Cell;
use std::path::Path;

use dino_mir::{Linking, Parallelism, Request};
use dino_rebuild::{Calls, StartOver, UnitOfProgram};

use super::backend::CachedObject;
use super::objects::{Objects, exports_of};
use super::precompiled::{Part, parallelism_of, traits_of};
use super::{Backend, Builder};
use crate::digest::Digest;
use crate::inputs::Inputs;
use crate::link::{Link, Object};
use crate::parallel;
use crate::project::Origin;
use crate::rebuilding::{Attempt, Finished, ObjectKeys, Rebuilder, Stop};
use crate::report::Result;
use crate::session::Checked;
use crate::testing::{Test, add_tests_folder, check_suite};

/// What is to be linked, but for the libraries that every program of the package has.
struct Generated {
    parallelism: Parallelism,
    parts: Vec<Objects>,
    objects: Vec<Object<'static>>,
    c_libraries: Vec<String>,
}

impl Builder<'_> {
    /// Gives what it has read, the digest of what it has written, and whether there were warnings.
    pub(super) fn write_debug_program(&self, output: &Path) -> Result<(Inputs, Digest, bool)> {
        let (root, has_warned) = (self.project.root(), Cell::new(false));
        self.terminal.progress("Compiling", &self.project.packages[root]);
        let (link, rebuilder) = (self.start_link(), self.rebuilder("program"));
        let finished = rebuilder.run(
            || self.quiet_session(root),
            |attempt| {
                let (checked, calls, has_warnings) = self.check_build(root, attempt, &has_warned)?;
                Ok((self.generate_units(attempt, &checked, &calls)?, has_warnings))
            },
        )?;
        self.link_debug(link, &rebuilder, finished, output)
    }

    pub(super) fn write_debug_tests(&self, output: &Path) -> Result<(Inputs, Digest, Vec<Test>)> {
        let package = &self.project.packages[self.project.root()];
        self.terminal.progress("Compiling", package);
        let start = || {
            let session = self.quiet_session(self.project.root());
            add_tests_folder(package, &session);
            session
        };
        let takes_files_read = matches!(package.origin, Origin::LoneFile(_));
        let (link, rebuilder) = (self.start_link(), Rebuilder { takes_files_read, ..self.rebuilder("tests") });
        let finished = rebuilder.run(start, |attempt| {
            let (session, checker) = (attempt.session, attempt.checker);
            let (tests, checked) = self.timings.time("check", || check_suite(package, session, checker))?;
            let conclude = || attempt.conclude(&|item| traits_of(&session.resolver, item), false);
            let (calls, found) = self.timings.time("check", conclude)?;
            session.count_work(package, checker, self.timings);
            Ok((self.generate_units(attempt, &checked, &session.judge_build(calls, found)?.0)?, tests))
        })?;
        self.link_debug(link, &rebuilder, finished, output)
    }

    fn generate_units(&self, attempt: &mut Attempt, checked: &Checked, calls: &Calls) -> Result<Generated, Stop> {
        let (session, checker, parallelism) = (attempt.session, attempt.checker, parallelism_of(calls.traits));
        let backend = Backend { parallelism, ..self.settings.backend() };
        let parts = self.precompile_parts(&Part::needed_for(calls.traits), parallelism)?;
        let linking = Linking::Separate { precompiled: &exports_of(&self.linked_with(&parts, parallelism)) };
        let lower = |request: &Request| dino_rebuild::units(&mut attempt.revision, calls, checker.instances(), request);
        let units = self.timings.time("mir", || backend.with_request(session, checked, linking, lower))?;
        let units = session.stop_at_lowering_errors(checker, units)?;

        let (keys, objects) = self.timings.time("codegen", || self.objects_of(&units, &backend, &attempt.objects))?;
        attempt.objects = units.iter().map(|unit| unit.name).zip(keys).collect();
        let c_libraries = units.iter().flat_map(|unit| &unit.libraries).map(|name| name.to_string()).collect();
        std::mem::forget(units);
        Ok(Generated { parallelism, parts, objects, c_libraries })
    }

    /// With their keys in the cache. `kept` has those of the last build, which may have been evicted since.
    fn objects_of(
        &self,
        units: &[UnitOfProgram],
        backend: &Backend,
        kept: &ObjectKeys,
    ) -> Result<(Vec<Digest>, Vec<Object<'static>>), StartOver> {
        let (cache, links_in_place) = (&self.cache, self.settings.links_in_place());
        let object = |unit: &UnitOfProgram| match (&unit.new, kept.get(&unit.name)) {
            (Some(unit), _) => {
                let CachedObject { key, bytes, is_new } = backend.cached_object(unit, cache);
                Some((is_new, (key, Object::Bytes(bytes.into()))))
            }
            (None, Some(&key)) if links_in_place => Some((false, (key, Object::File(cache.file(key)?)))),
            (None, key) => Some((false, (*key?, Object::Bytes(cache.get(*key?)?.into())))),
        };
        let made: Vec<_> = parallel::map(units, object)
            .into_iter()
            .collect::<Option<_>>()
            .ok_or(StartOver("an object has left the cache"))?;
        self.count_units(made.iter().filter(|(is_new, _)| *is_new).count(), made.len());
        Ok(made.into_iter().map(|(_, object)| object).unzip())
    }

    /// The linker takes the first copy of a function, and a dependency's is not optimised.
    fn linked_with<'a>(&'a self, parts: &'a [Objects], parallelism: Parallelism) -> Vec<&'a Objects> {
        let upstream = (parallelism == Parallelism::Absent).then(|| self.upstream_objects(self.project.root()));
        parts.iter().chain(upstream.into_iter().flatten()).collect()
    }

    /// Hands on the `T`.
    fn link_debug<T>(
        &self,
        link: Link,
        rebuilder: &Rebuilder,
        finished: Finished<(Generated, T)>,
        output: &Path,
    ) -> Result<(Inputs, Digest, T)> {
        let Finished { outcome: (Generated { parallelism, parts, objects, c_libraries }, more), inputs, kept } =
            finished;
        let upstream = self.linked_with(&parts, parallelism);
        let libraries = self.c_libraries(upstream.iter().flat_map(|objects| &objects.c_libraries).chain(&c_libraries));
        let files = upstream.iter().flat_map(|objects| &objects.files).map(|file| Object::Bytes(file[..].into()));
        let objects = Vec::from_iter(files.chain(objects));
        let (inputs, program) =
            self.link_and_write(link, &objects, &libraries, inputs, output, || rebuilder.keep(kept))?;
        Ok((inputs, program, more))
    }
}

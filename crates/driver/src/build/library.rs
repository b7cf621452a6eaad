//! Compiling libraries to `.dpk` archives with object code.

use std::cell::Cell;
use std::rc::Rc;

use dino_mir::Linking;
use dino_package::{Archive, Dependency};
use dino_rebuild::Summary;

use super::Builder;
use super::objects::{Compiled, Objects, exports_of};
use crate::digest::Digest;
use crate::inputs::Inputs;
use crate::parallel;
use crate::project::{Origin, PackageId};
use crate::rebuilding::Attempt;
use crate::report::Result;
use crate::session::{Checked, Session};

/// A dependency, ready to be compiled against.
pub(super) struct Library {
    pub archive: Rc<Archive>,
    /// Absent if it was made for other surroundings. Dependents then generate what they use of the library.
    pub compiled: Option<Compiled>,
    /// Of all that dependents take from it.
    pub interface: Digest,
}

impl Builder<'_> {
    pub(super) fn load_library(&self, id: PackageId) -> Result<Library> {
        let package = &self.project.packages[id];
        let archive = match &package.origin {
            Origin::Compiled { archive, .. } => archive.clone(),
            _ => Rc::new(Archive::open(self.build_library(id)?, &package.name)?),
        };
        let surroundings = self.surroundings(id).to_string();
        let code = archive.object_code().filter(|code| code.compiler == surroundings);
        let interface = Digest::of(&(archive.hash(), code.as_ref().map(|code| Digest::of_bytes(&code.bytes))));
        Ok(Library { interface, archive, compiled: code.and_then(Compiled::read) })
    }

    /// The bytes of the `.dpk`, from the cache if no input has changed.
    pub(super) fn build_library(&self, id: PackageId) -> Result<Vec<u8>> {
        let key = self.key(id);
        let cached = || {
            let (inputs, archive, has_warnings): (Inputs, Digest, bool) = self.cache.get_value(key)?;
            Some((self.cache.get(inputs.are_unchanged().then_some(archive)?)?, has_warnings))
        };
        if let Some((bytes, has_warnings)) = self.timings.time("cache", cached) {
            return self.warn_again(id, has_warnings).map(|()| bytes);
        }
        let session = self.session(id);
        let (bytes, has_warnings) = self.compile_library(id, &session)?;
        let archive = Digest::of_bytes(&bytes);
        self.cache.put(archive, &bytes);
        self.cache.put_value(key, &(session.modules.inputs(), archive, has_warnings));
        Ok(bytes)
    }

    fn compile_library(&self, id: PackageId, session: &Session) -> Result<(Vec<u8>, bool)> {
        let (library, compiled, has_warnings) =
            Attempt::alone(session, self.summaries(id), self.settings.checker_options(), |mut attempt| {
                let (checked, _, has_warnings) = self.check_build(id, &mut attempt, &Cell::new(false))?;
                let library = self.timings.time("export", || session.resolver.export(session.package));
                session.stop_at_errors(attempt.checker)?;
                let compiled = self.builtins.as_ref().map(|_| self.generate(id, attempt, &checked)).transpose()?;
                Ok((library, compiled, has_warnings))
            })?;
        let code = compiled.map(|compiled| compiled.store(self.settings.target, self.surroundings(id)));
        let dependency = |(key, id): &(dino_arena::Name, PackageId)| {
            let archive = &self.libraries[id].archive;
            Dependency { key: key.to_string(), package: archive.name().to_string(), hash: archive.hash() }
        };
        let dependencies: Vec<_> = self.project.packages[id].dependencies.iter().map(dependency).collect();
        let write = || dino_package::write(&library, &dependencies, code.as_ref());
        Ok((self.timings.time("export", write), has_warnings))
    }

    fn generate(&self, id: PackageId, attempt: Attempt, checked: &Checked) -> Result<Compiled> {
        let Attempt { session, checker, revision, .. } = attempt;
        let summary = Rc::new(self.timings.time("export", || Summary::of(revision, checker, &[session.package])));
        let (backend, precompiled) = (self.settings.backend(), &exports_of(&self.upstream_objects(id)));
        let lower = || backend.lower(session, checker, checked, Linking::Separate { precompiled });
        let lowered = self.timings.time("mir", lower)?;
        let cache = &self.cache;
        let generate = || parallel::map(&lowered.units, |unit| backend.cached_object(unit, cache).bytes);
        Ok(Compiled { objects: Objects::of(&lowered, self.timings.time("codegen", generate)), summary })
    }
}

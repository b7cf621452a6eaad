//! Building a project a package at a time, and only the packages that have changed.

mod backend;
mod debug;
mod library;
mod objects;
mod precompiled;
mod program;
mod prompt;
mod release;
mod test_program;
mod training;

use std::cell::Cell;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use dino_codegen_llvm::{Cpu, Optimization, System, Target};
use dino_diagnostics::Code;
use dino_mir::Parallelism;
use dino_rebuild::{Calls, Summary};
use dino_typeck::Checker;
use rustc_hash::FxHashMap;

pub use self::backend::Backend;
use self::library::Library;
use self::objects::{Compiled, Objects};
use self::precompiled::{Precompiled, traits_of};
pub use self::prompt::Prepared;
use crate::cache::Cache;
use crate::debug_sources::DebugInfo;
use crate::digest::Digest;
use crate::link;
use crate::output::{self, Mode};
use crate::project::{ARCHIVE_EXTENSION, Kind, Origin, PackageId, Project, target_folder};
use crate::rebuilding::{Attempt, Stop};
use crate::report::{Report, Result};
use crate::session::{Archives, Checked, Session};
use crate::terminal::Terminal;
use crate::timings::Timings;

#[derive(Clone, Debug, Hash)]
pub struct Settings {
    pub profile: Profile,
    pub debug_info: DebugInfo,
    pub target: Target,
    pub cpu: Cpu,
    pub link: link::Options,
    pub max_passes: Option<u32>,
    pub shuffle_seed: Option<u64>,
    /// The arguments of a run that the program is to be optimised for.
    pub training: Option<Vec<OsString>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Profile {
    Debug,
    Release,
}

pub struct Builder<'a> {
    project: &'a Project,
    settings: &'a Settings,
    terminal: &'a Terminal,
    timings: &'a Timings,
    cache: Cache,
    /// Of this compiler with its `prim` and `std`, and of the machine that the code is for.
    toolchain: Digest,
    /// Absent if the program is generated as a whole, so that no library needs object code.
    builtins: Option<Precompiled>,
    libraries: FxHashMap<PackageId, Library>,
}

impl<'a> Builder<'a> {
    pub fn new(project: &'a Project, settings: &'a Settings, terminal: &'a Terminal, timings: &'a Timings) -> Self {
        let cache = Cache::of_project(project);
        let toolchain = Digest::of(&(settings.backend().identity(), project.builtins.digest()));
        Self { project, settings, terminal, timings, cache, toolchain, builtins: None, libraries: FxHashMap::default() }
    }

    /// Makes `output` the program, or the `.dpk` of a library.
    pub fn build(&mut self, output: &Path) -> Result<()> {
        let root = self.project.root();
        let kind = self.project.packages[root].kind();
        if self.settings.profile == Profile::Debug || kind == Kind::Library {
            self.builtins = Some(self.precompile_builtins()?);
        }
        self.build_dependencies()?;
        match kind {
            Kind::Program => self.build_program(output),
            Kind::Library => output::write(output, &self.build_library(root)?, Mode::Data),
        }
    }

    /// Writes the `.dpk` of each dependency, so that a library in `folder` finds them beside it.
    pub fn write_dependencies(&self, folder: &Path) -> Result<()> {
        self.project.upstream(self.project.root()).into_iter().try_for_each(|id| {
            let file = folder.join(self.project.packages[id].name.as_str()).with_added_extension(ARCHIVE_EXTENSION);
            output::write(&file, self.libraries[&id].archive.bytes(), Mode::Data)
        })
    }

    /// A package with errors stops only those that depend on it.
    fn build_dependencies(&mut self) -> Result<()> {
        let mut failures = Vec::new();
        for id in self.project.upstream(self.project.root()) {
            if self.project.packages[id].dependencies.iter().all(|(_, needed)| self.libraries.contains_key(needed)) {
                match self.load_library(id) {
                    Ok(library) => _ = self.libraries.insert(id, library),
                    Err(report) => failures.push(report),
                }
            }
        }
        failures.into_iter().reduce(Report::followed_by).map_or(Ok(()), Err)
    }

    /// Of all that the package is built from, but for its source files.
    fn key(&self, id: PackageId) -> Digest {
        let package = &self.project.packages[id];
        let named =
            |&(key, id): &(dino_arena::Name, PackageId)| (key.as_str(), self.project.packages[id].name.as_str());
        let dependencies: Vec<_> = package.dependencies.iter().map(named).collect();
        let own = (package.name.as_str(), package.path(), package.kind(), dependencies);
        Digest::of(&(own, self.settings, self.surroundings(id)))
    }

    /// Of all that the package's object code relies on, outside the package.
    fn surroundings(&self, id: PackageId) -> Digest {
        let mut upstream: Vec<_> = self.project.upstream(id).iter().map(|id| self.libraries[id].interface).collect();
        upstream.sort_by_key(|digest| digest.0);
        Digest::of(&(self.toolchain, self.builtins.is_some(), upstream))
    }

    /// Starts to compile a package, against the archives of its dependencies.
    fn session(&self, id: PackageId) -> Session {
        self.terminal.progress("Compiling", &self.project.packages[id]);
        self.quiet_session(id)
    }

    fn quiet_session(&self, id: PackageId) -> Session {
        let archives = Archives {
            builtins: self.builtins.as_ref().map(|builtins| builtins.archives.clone()),
            packages: self.libraries.iter().map(|(&id, library)| (id, library.archive.clone())).collect(),
        };
        let session = self.timings.time("load", || Session::new(self.project, id, &archives));
        if let Some(seed) = self.settings.shuffle_seed {
            session.shuffle_files(seed, false);
        }
        session
    }

    /// Shows the warnings of the root package, and says whether there were any.
    fn check(&self, id: PackageId, session: &Session, checker: &Checker) -> Result<(Checked, bool)> {
        let checked = self.timings.time("check", || session.check_reached(checker));
        session.count_work(&self.project.packages[id], checker, self.timings);
        let (checked, warnings) = checked?;
        if id == self.project.root() {
            self.terminal.report(&warnings);
        }
        Ok((checked, !warnings.diagnostics.is_empty()))
    }

    /// As [`Builder::check`]. It shows them unless an earlier attempt `has_warned`.
    fn check_build(
        &self,
        id: PackageId,
        attempt: &mut Attempt,
        has_warned: &Cell<bool>,
    ) -> Result<(Checked, Calls, bool), Stop> {
        let (session, checker) = (attempt.session, attempt.checker);
        let (checked, concluded) = self.timings.time("check", || {
            (session.check_roots(checker), attempt.conclude(&|item| traits_of(&session.resolver, item), true))
        });
        let (calls, found) = concluded?;
        // The resolver gives it only for a body that is read.
        if found.iter().any(|it| it.code == Code::HiddenVariable) {
            attempt.revision.require_whole("it has a `hidden-variable` warning")?;
        }
        session.count_work(&self.project.packages[id], checker, self.timings);
        let ((checked, calls), warnings) = session.judge_build(checked.zip(calls), found)?;
        if id == self.project.root() && !has_warned.replace(true) {
            self.terminal.report(&warnings);
        }
        Ok((checked, calls, !warnings.diagnostics.is_empty()))
    }

    /// A build that has nothing to do shows the warnings all the same.
    fn warn_again(&self, id: PackageId, has_warnings: bool) -> Result<()> {
        if has_warnings && id == self.project.root() {
            let session = self.quiet_session(id);
            self.check(id, &session, &Checker::new(&session.resolver, self.settings.checker_options()))?;
        }
        Ok(())
    }

    /// What is compiled already of `std`, and then of the package's dependencies.
    fn upstream(&self, id: PackageId) -> impl Iterator<Item = &Compiled> {
        let dependencies = self.project.upstream(id).into_iter().filter_map(|id| self.libraries[&id].compiled.as_ref());
        self.builtins.iter().map(|builtins| &builtins.compiled).chain(dependencies)
    }

    /// The object code that the package links with, if it does no parallel work.
    fn upstream_objects(&self, id: PackageId) -> Vec<&Objects> {
        self.upstream(id).map(|compiled| &compiled.objects).collect()
    }

    fn summaries(&self, id: PackageId) -> Rc<[Rc<Summary>]> {
        self.upstream(id).map(|compiled| compiled.summary.clone()).collect()
    }
}

impl Settings {
    pub fn backend(&self) -> Backend {
        let is_debug = self.profile == Profile::Debug;
        let optimization = if is_debug { Optimization::None } else { Optimization::Full };
        let debug_info = self.debug_info != DebugInfo::None;
        let options =
            dino_codegen_llvm::Options { optimization, cpu: self.cpu.clone(), debug_info, ..Default::default() };
        let parallelism = Parallelism::Absent;
        Backend { target: self.target, options, debug_info: self.debug_info, parallelism, partition: false }
    }

    /// Only a linker of ELF is known to take a file of the cache, which has a checksum at its end.
    fn links_in_place(&self) -> bool {
        self.target.system == System::Linux
    }

    pub fn checker_options(&self) -> dino_typeck::Options {
        dino_typeck::Options { max_passes: self.max_passes, shuffle_seed: self.shuffle_seed, trace: false }
    }
}

impl Profile {
    pub fn name(self) -> &'static str {
        match self {
            Profile::Debug => "debug",
            Profile::Release => "release",
        }
    }
}

/// Where a build goes without `-o`. `named_target` is that of `--target`.
pub fn default_output(project: &Project, profile: Profile, named_target: Option<Target>) -> PathBuf {
    let root = &project.packages[project.root()];
    let Origin::Folder { folder, kind, .. } = &root.origin else {
        return Path::new(".").join(root.path().file_stem().unwrap_or_default());
    };
    let mut path = target_folder(folder);
    path.extend(named_target.map(Target::triple));
    path.extend([profile.name(), root.name.as_str()]);
    if *kind == Kind::Library { path.with_added_extension(ARCHIVE_EXTENSION) } else { path }
}

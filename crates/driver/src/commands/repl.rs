//! `dinoc repl`.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use dino_codegen_llvm::{Cpu, Jit, Target};
use dino_diagnostics::{Code, Diagnostic};
use dino_resolve::Sources;
use dino_typeck::Checker;

use super::Context;
use crate::build::{Builder, Prepared, Profile, Settings};
use crate::builtins::Builtins;
use crate::cli::ReplArgs;
use crate::debug_sources::DebugInfo;
use crate::link::{self, Libraries};
use crate::parallel;
use crate::project::{Origin, Package, Project, manifest};
use crate::report::{Report, Result, io_error};
use crate::session::Session;

impl Context {
    pub(super) fn repl(&self, args: &ReplArgs) -> Result<()> {
        let target = Target::host().ok_or_else(|| Diagnostic::error(Code::Io, "this machine cannot run Dino code"))?;
        let settings = Settings {
            profile: Profile::Debug,
            target,
            cpu: Cpu::Baseline,
            debug_info: DebugInfo::None,
            link: Default::default(),
            max_passes: None,
            shuffle_seed: None,
            training: None,
        };
        let project = self.timings.time("load", || project_at(args.path.as_deref()))?;
        let Prepared { session, builtins, builtin_exports, c_libraries } =
            Builder::new(&project, &settings, &self.terminal, &self.timings).prepare_prompt()?;
        let checker = Checker::new(&session.resolver, settings.checker_options());
        // An item's error is reported once, so none of the package's may be left for an entry to meet.
        self.timings.time("check", || checker.check_items(&session.all_items()));
        session.stop_at_errors(&checker)?;
        parallel::start_threads();
        let host = dino_repl::Host {
            resolver: &session.resolver,
            checker,
            package: session.package,
            target,
            builtins: &builtins,
            builtin_exports,
            c_libraries: c_libraries.names.into_iter().collect(),
            load_c_library: &|jit, name| load_c_library(jit, target, name, &c_libraries.folders),
            report: &|errors| self.terminal.report(&report_of_entry(&session, errors)),
        };
        dino_repl::run(host).map_err(|dino_repl::Failed| session.report(Vec::new()))
    }
}

/// The linker finds it, as it would for a program: `libNAME.so` may be a script that only a linker can read.
fn load_c_library(jit: &Jit, target: Target, name: &str, folders: &[PathBuf]) -> bool {
    let lists = ["LIBRARY_PATH", "LD_LIBRARY_PATH"].map(|variable| std::env::var_os(variable).unwrap_or_default());
    let listed = lists.iter().flat_map(std::env::split_paths).filter(|folder| folder.is_dir());
    let libraries =
        Libraries { names: [name.to_owned()].into(), folders: folders.iter().cloned().chain(listed).collect() };
    let Ok(scratch) = tempfile::tempdir() else { return false };
    let load = |file: &&PathBuf| match file.extension() {
        Some(ending) if ending == "a" => jit.add_archive(file).is_ok(),
        _ => jit.add_library(file).is_ok(),
    };
    link::files_to_load(target, &libraries, scratch.path()).is_ok_and(|files| files.iter().filter(load).count() > 0)
}

/// With no path, the package around the current folder, or else an empty one.
fn project_at(path: Option<&Path>) -> Result<Project> {
    let here = std::env::current_dir().map_err(|error| io_error("open", Path::new("."), &error))?;
    let is_in_package = here.ancestors().any(|folder| folder.join(manifest::FILE_NAME).exists());
    let project = path.or(is_in_package.then_some(&here)).map(Project::load).transpose()?;
    match project {
        // Entries cannot be part of `prim` or `std`.
        Some(project) if project.packages[project.root()].builtins_folder().is_none() => Ok(project),
        _ => {
            let package = Package::new("package".into(), Origin::LoneFile(here.join("<repl>")));
            Ok(Project { packages: [package].into_iter().collect(), builtins: Rc::new(Builtins::load()?) })
        }
    }
}

/// An entry is no file, so its name is not made a path.
fn report_of_entry(session: &Session, errors: Vec<Diagnostic>) -> Report {
    let mut report = session.report(errors);
    for id in report.diagnostics.iter().flat_map(|error| &error.labels).map(|label| label.span.file) {
        let file = session.modules.file(id);
        if session.modules.owner(id).is_none() && file.text.is_some() {
            report.sources[id] = file;
        }
    }
    report
}

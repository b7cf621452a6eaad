//! `dinoc run`.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use dino_diagnostics::{Code, Diagnostic};
use tempfile::TempDir;

use super::Context;
use super::build::settings;
use crate::build::{Builder, default_output};
use crate::cache::Cache;
use crate::cli::RunArgs;
use crate::digest::Digest;
use crate::project::{Kind, Origin};
use crate::report::{Result, io_error, shown};
use crate::runner::Runner;

/// A program that has been built and is about to run.
pub(super) struct Program {
    command: Command,
    /// Where it is, if the cache could not take it.
    temporary: Option<TempDir>,
}

impl Context {
    pub(super) fn build_to_run(&self, args: &RunArgs) -> Result<Program> {
        let settings = settings(&args.source, &args.machine)?;
        let runner = Runner::of(settings.target)?;
        let project = self.load_project(&args.source.path)?;
        let root = &project.packages[project.root()];
        if root.kind() == Kind::Library {
            let error = Diagnostic::error(Code::NoMain, format!("`{}` is a library, so it cannot be run", root.name));
            return Err(error.help("a program has a `src/main.dino` with `fn main()`").into());
        }
        let (path, temporary) = match &root.origin {
            Origin::LoneFile(file) => place_for_script(Digest::of(&(file, &settings)))?,
            _ => (default_output(&project, settings.profile, args.machine.target), None),
        };
        // A lone file is run as a script, whose output should be all that is seen.
        let is_script = matches!(root.origin, Origin::LoneFile(_));
        let terminal = &if is_script { self.terminal.without_progress() } else { self.terminal };
        Builder::new(&project, &settings, terminal, &self.timings).build(&path)?;
        terminal.progress("Running", shown(&path));
        let mut command = runner.command(&path);
        command.args(&args.args);
        Ok(Program { command, temporary })
    }
}

impl Program {
    /// Becomes the program, so that its status and signals are those of this process. Only if there is a temporary
    /// folder to remove does `dinoc` stay to wait for it.
    pub(super) fn start(mut self) -> Result<ExitCode> {
        let status = if self.temporary.is_some() { self.command.status() } else { Err(self.command.exec()) };
        let status = status.map_err(|error| io_error("run", self.command.get_program().as_ref(), &error))?;
        Ok(ExitCode::from(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8))
    }
}

fn place_for_script(key: Digest) -> Result<(PathBuf, Option<TempDir>)> {
    if let Some(path) = Cache::of_user().reserve(key) {
        return Ok((path, None));
    }
    let folder = tempfile::tempdir().map_err(|error| io_error("write in", &std::env::temp_dir(), &error))?;
    Ok((folder.path().join("program"), Some(folder)))
}

//! `--profile-with`: runs a build of the program that counts what it does, for the real build to go by.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::process::Stdio;

use dino_codegen_llvm::{Feedback, Output};
use dino_diagnostics::{Code, Diagnostic};
use dino_mir::Unit;

use super::{Backend, Builder};
use crate::link::{Libraries, Object};
use crate::report::{Result, io_error};
use crate::runner::Runner;

impl Builder<'_> {
    /// Gives a back end that knows what the program does with `args`. `unit` is the whole of it.
    pub(super) fn train(&self, unit: &Unit, libraries: &Libraries, args: &[OsString]) -> Result<Backend> {
        let (runner, mut backend) = (Runner::of(self.settings.target)?, self.settings.backend());
        let folder = tempfile::tempdir().map_err(|error| io_error("write in", &std::env::temp_dir(), &error))?;
        let counts = folder.path().join("counts");
        backend.options.feedback = Feedback::Collect(counts.as_os_str().as_bytes().to_vec());
        let link = self.start_link();
        let object = self.timings.time("codegen", || backend.emit(unit, Output::Object));
        let objects = [Object::Bytes(object.into())];
        let linked = self.timings.time("link", || link.finish(&objects, libraries))?;

        self.terminal.progress("Profiling", &self.project.packages[self.project.root()]);
        let run = || runner.command(&linked.file).args(args).stdout(Stdio::null()).status();
        let status = self.timings.time("profile", run).map_err(|error| io_error("run", &linked.file, &error))?;
        let refuse = |why: String, help: &str| {
            Diagnostic::error(Code::Io, format!("the run for `--profile-with` {why}, so nothing was built")).help(help)
        };
        if !status.success() {
            let why = match status.code() {
                Some(code) => format!("ended with status {code}"),
                None => format!("was ended by a {status}"),
            };
            return Err(refuse(why, "after `--`, give arguments with which the program succeeds").into());
        }
        let Some(feedback) = std::fs::read(&counts).ok().and_then(|bytes| Feedback::read(unit, &bytes)) else {
            let help = "the program must end by returning from `main` or by `std::process::exit`";
            return Err(refuse("wrote no profile".to_owned(), help).into());
        };
        backend.options.feedback = feedback;
        Ok(backend)
    }
}

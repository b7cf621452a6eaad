//! What each command does, and the status that it ends with.

mod build;
mod check;
mod clean;
mod completions;
mod dependencies;
mod doc;
mod emit;
mod explain;
mod fmt;
mod lsp;
mod new;
mod repl;
mod run;
mod targets;
mod test;
mod watch;

use std::path::Path;
use std::process::ExitCode;

use crate::cli::{Cli, Command};
use crate::project::Project;
use crate::project::git::Access;
use crate::report::{Blame, Result};
use crate::terminal::{Progress, Terminal};
use crate::timings::Timings;

pub fn execute(cli: &Cli) -> ExitCode {
    let progress = if cli.quiet { Progress::Hidden } else { Progress::Shown };
    let terminal = Terminal::new(cli.message_format, progress);
    let access = if cli.locked { Access::Locked(terminal) } else { Access::Free(terminal) };
    let context = Context { terminal, access, timings: Timings::new(cli.timings) };
    let outcome = context.dispatch(&cli.command);
    if let Err(report) = &outcome {
        context.terminal.report(report);
    }
    context.terminal.note(&context.timings);
    let start = |program: run::Program| program.start().inspect_err(|report| context.terminal.report(report));
    match outcome.and_then(|program| program.map_or(Ok(ExitCode::SUCCESS), start)) {
        Ok(status) => status,
        Err(report) if report.blame == Blame::CommandLine => ExitCode::from(2),
        Err(_) => ExitCode::FAILURE,
    }
}

struct Context {
    terminal: Terminal,
    access: Access,
    timings: Timings,
}

impl Context {
    /// Gives the program to start, for `run`.
    fn dispatch(&self, command: &Command) -> Result<Option<run::Program>> {
        match command {
            Command::Run(args) if args.watch => self.watch(&args.source.path, watch::Job::Program),
            Command::Test(args) if args.watch => self.watch(&test::path_of(args)?, watch::Job::Tests),
            Command::Run(args) => return self.build_to_run(args).map(Some),
            Command::New(args) => self.new_package(args),
            Command::Build(args) => self.build(args),
            Command::Test(args) => self.test(args),
            Command::Check(args) => self.check(args),
            Command::Types(args) => self.types(args),
            Command::Repl(args) => self.repl(args),
            Command::Fmt(args) => self.fmt(args),
            Command::Doc(args) => self.doc(args),
            Command::Add(args) => self.add(args),
            Command::Remove(args) => self.remove(args),
            Command::Update(args) => self.update(args),
            Command::Explain(args) => self.explain(args),
            Command::Lsp(_) => self.lsp(),
            Command::Clean(args) => self.clean(args),
            Command::Targets => self.targets(),
            Command::Completions(args) => self.completions(args),
        }?;
        Ok(None)
    }

    /// Fetches what is missing, and brings the lock file up to date.
    fn load_project(&self, path: &Path) -> Result<Project> {
        self.timings.time("load", || Project::load_with(path, self.access))
    }

    fn finished(&self, what: impl std::fmt::Display) {
        self.terminal.progress("Finished", format_args!("{what} in {:.2}s", self.timings.elapsed().as_secs_f64()));
    }
}

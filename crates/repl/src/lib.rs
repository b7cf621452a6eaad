//! `dinoc repl`: entries are checked by the compiler's own stages, compiled by LLVM's JIT, and run in this process.
//!
//! `terminal` or `pipe` reads an entry, and `steps` cuts it into items and globals. `scope` checks each step against
//! those before it, `loader` gives it code, and `runtime` runs that. `session` joins them.

mod advice;
mod command;
mod completion;
mod globals;
mod loader;
mod pipe;
mod runtime;
mod scope;
mod session;
mod steps;
mod terminal;

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use dino_codegen_llvm::{Jit, Target};
use dino_diagnostics::Diagnostic;
use dino_mir::Exports;
use dino_nir::PkgId;
use dino_resolve::Resolver;
use dino_typeck::Checker;

use crate::session::Session;

/// What the driver hands over.
pub struct Host<'a> {
    pub resolver: &'a Resolver,
    pub checker: Checker<'a>,
    /// The source package that entries are part of. All of it has been checked, with no errors.
    pub package: PkgId,
    /// This machine.
    pub target: Target,
    /// The object code of `prim` and `std`.
    pub builtins: &'a [u8],
    pub builtin_exports: Exports,
    /// The C libraries that manifests name.
    pub c_libraries: Vec<String>,
    /// Finds the C library of this name and adds it to the JIT, or says that it could not.
    pub load_c_library: &'a dyn Fn(&Jit, &str) -> bool,
    /// Shows errors to the user.
    pub report: &'a dyn Fn(Vec<Diagnostic>),
}

/// The input was a script, and one of its entries has failed; or it could not be read. That has been reported.
#[derive(Debug)]
pub struct Failed;

/// Answers the entries of standard input until it ends. It takes over the process's signals, so it can run only once.
pub fn run(host: Host) -> Result<(), Failed> {
    let report = host.report;
    let fail = |error| {
        report(vec![error]);
        Failed
    };
    let session = Session::start(host).map_err(fail)?;
    if io::stdin().is_terminal() {
        return terminal::converse(&session, history_file()).map_err(fail);
    }
    if pipe::read(&session, io::stdin().lock()).map_err(fail)? { Ok(()) } else { Err(Failed) }
}

fn history_file() -> Option<PathBuf> {
    let named = std::env::var_os("XDG_STATE_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    Some(named.or_else(|| Some(std::env::home_dir()?.join(".local/state")))?.join("dino/history"))
}

fn unreadable_input(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(dino_diagnostics::Code::Io, format!("cannot read standard input: {cause}"))
}

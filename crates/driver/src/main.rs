//! The `dinoc` command.

use std::process::ExitCode;

use clap::Parser;

/// It serves LLVM too, and takes about a fifth off a large build.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    dinoc::crash::report_panics();
    dinoc::commands::execute(&dinoc::cli::Cli::parse())
}

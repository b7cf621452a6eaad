//! The `dinoc` command.

use std::process::ExitCode;

use clap::Parser;

/// It serves LLVM too. Compiling makes many small allocations, at which it is faster than the C library's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    dinoc::crash::report_panics();
    dinoc::commands::execute(&dinoc::cli::Cli::parse())
}

//! The `dinoc` command.

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    dinoc::crash::report_panics();
    dinoc::commands::execute(&dinoc::cli::Cli::parse())
}

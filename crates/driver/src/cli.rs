//! The command line.

mod compiling;
mod packages;

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use dino_diagnostics::Code;

pub use self::compiling::{BuildArgs, CheckArgs, MachineArgs, RunArgs, SourceArgs, Stage, TestArgs, TypesArgs};
pub use self::packages::{AddArgs, NewArgs, RemoveArgs, UpdateArgs};
use crate::terminal::MessageFormat;

/// The compiler of Dino, a language that is written like a script and runs like C
#[derive(Debug, Parser)]
#[command(name = "dinoc", version, arg_required_else_help = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,

    /// Fail if dino.lock would have to change
    #[arg(long, global = true, help_heading = "Dependencies")]
    pub locked: bool,

    /// How diagnostics are written
    #[arg(long, global = true, value_enum, default_value_t, value_name = "FORMAT", help_heading = "Reporting")]
    pub message_format: MessageFormat,

    /// Show the time of each stage, and how much was read and checked
    #[arg(long, global = true, help_heading = "Reporting")]
    pub timings: bool,

    /// Show no progress
    #[arg(long, short, global = true, help_heading = "Reporting")]
    pub quiet: bool,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Make a package in a new folder
    New(NewArgs),
    /// Compile a program, or a library to a .dpk
    Build(BuildArgs),
    /// Build a program and run it
    Run(RunArgs),
    /// Run the #[test] functions in src and tests, and the examples in documentation comments
    Test(TestArgs),
    /// Check every item and lint, without generating code
    Check(CheckArgs),
    /// Show the inferred signature of every function, constant and global
    Types(TypesArgs),
    /// Enter code, and see each value with its type
    Repl(ReplArgs),
    /// Rewrite source files in the one style
    Fmt(FmtArgs),
    /// Write the documentation of a package, its dependencies and std to target/doc
    Doc(DocArgs),
    /// Add a dependency to dino.toml, or change where it comes from
    Add(AddArgs),
    /// Remove dependencies from dino.toml
    Remove(RemoveArgs),
    /// Pin git dependencies at the commits that their tags and branches stand for now
    Update(UpdateArgs),
    /// Say what a diagnostic's code means, with a wrong and a right example
    Explain(ExplainArgs),
    /// Serve an editor over standard input and output, in the Language Server Protocol
    Lsp(LspArgs),
    /// Remove a package's target folder
    Clean(CleanArgs),
    /// List the platforms to compile for, and what each needs installed
    Targets,
    /// Print the script by which a shell completes these commands
    Completions(CompletionsArgs),
}

#[derive(Debug, Args)]
pub struct ReplArgs {
    /// A .dino file, or a folder inside a package; if left out, the package around the current folder, if there is one
    pub path: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub struct FmtArgs {
    /// A .dino file, or a folder to search for them; if left out, the package around the current folder
    pub path: Option<PathBuf>,

    /// Change nothing, list the files that would change, and fail if there are any
    #[arg(long)]
    pub check: bool,
}

#[derive(Debug, Args)]
pub struct DocArgs {
    /// A .dino file, or a folder inside a package
    #[arg(default_value = ".")]
    pub path: PathBuf,

    /// Document only the standard library, which needs no package
    #[arg(long, conflicts_with = "path")]
    pub std: bool,

    /// Show the private items of a library too
    #[arg(long, conflicts_with = "std")]
    pub private: bool,
}

#[derive(Debug, Args)]
pub struct ExplainArgs {
    /// What stands in a diagnostic's brackets, such as maybe-nil; with none, the codes are listed
    #[arg(value_parser = code(), hide_possible_values = true)]
    pub code: Option<Code>,
}

#[derive(Debug, Args)]
pub struct LspArgs {
    /// Changes nothing; some editors add it
    #[arg(long, hide = true)]
    pub stdio: bool,
}

#[derive(Debug, Args)]
pub struct CleanArgs {
    /// A folder inside the package
    #[arg(default_value = ".")]
    pub path: PathBuf,
}

#[derive(Debug, Args)]
pub struct CompletionsArgs {
    /// The shell that will read it
    pub shell: clap_complete::Shell,
}

fn code() -> impl TypedValueParser<Value = Code> {
    PossibleValuesParser::new(Code::ALL.iter().map(|code| code.name()))
        .try_map(|name| Code::ALL.iter().copied().find(|code| code.name() == name).ok_or("there is no such code"))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn the_arguments_are_consistent() {
        super::Cli::command().debug_assert();
    }
}

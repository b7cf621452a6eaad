//! The arguments of the commands that check a program or compile it.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use dino_codegen_llvm::{Cpu, Target};

#[derive(Debug, Args)]
pub struct BuildArgs {
    #[command(flatten)]
    pub source: SourceArgs,

    #[command(flatten)]
    pub machine: MachineArgs,

    /// Where to write the result
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// Stop at a stage and write its result; text goes to standard output unless -o is given
    #[arg(long, value_name = "STAGE")]
    pub emit: Option<Stage>,

    /// Run the program once with the arguments after --, and optimise it for what it does then
    #[arg(long, requires = "release", conflicts_with = "emit")]
    pub profile_with: bool,

    /// The program's arguments, for --profile-with
    #[arg(last = true, requires = "profile_with")]
    pub args: Vec<OsString>,
}

#[derive(Debug, Args)]
pub struct RunArgs {
    #[command(flatten)]
    pub source: SourceArgs,

    #[command(flatten)]
    pub machine: MachineArgs,

    /// Stop the program and run it again whenever a source file changes
    #[arg(long)]
    pub watch: bool,

    /// The program's arguments
    #[arg(last = true)]
    pub args: Vec<OsString>,
}

#[derive(Debug, Args)]
pub struct TestArgs {
    /// A .dino file, or a folder inside a package; a lone word that is not a package's folder is the FILTER
    pub path: Option<PathBuf>,

    /// Run only the tests whose names contain this
    pub filter: Option<String>,

    #[command(flatten)]
    pub machine: MachineArgs,

    /// How many tests run at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,

    /// Show what the tests that pass have written, too
    #[arg(long)]
    pub show_output: bool,

    /// Print the names of the tests, and run none
    #[arg(long)]
    pub list: bool,

    /// Run the tests again whenever a source file changes
    #[arg(long)]
    pub watch: bool,
}

#[derive(Debug, Args)]
pub struct CheckArgs {
    #[command(flatten)]
    pub source: SourceArgs,

    /// Write the result of a stage to standard output
    #[arg(long, value_name = "STAGE", value_parser = checking_stage())]
    pub emit: Option<Stage>,
}

#[derive(Debug, Args)]
pub struct TypesArgs {
    #[command(flatten)]
    pub source: SourceArgs,

    /// Show each function for every use, with all its requirements
    #[arg(long)]
    pub general: bool,
}

#[derive(Debug, Args)]
pub struct SourceArgs {
    /// A .dino file, or a folder inside a package
    #[arg(default_value = ".")]
    pub path: PathBuf,

    /// Stop inferring a definition after this many passes
    #[arg(long, value_name = "N")]
    pub max_passes: Option<u32>,

    /// Take files, items and constraints in a shuffled order, which must change nothing
    #[arg(long, value_name = "N", hide = true)]
    pub shuffle_seed: Option<u64>,
}

#[derive(Debug, Args)]
pub struct MachineArgs {
    /// Optimise the whole program
    #[arg(long, short)]
    pub release: bool,

    /// Describe the program to debuggers and profilers, as a debug build always does
    #[arg(short = 'g', long)]
    pub debug_info: bool,

    /// The platform to compile for, if not this one
    #[arg(long, value_name = "TRIPLE", value_parser = parse_target)]
    pub target: Option<Target>,

    /// The oldest processor that must run the program
    #[arg(long, value_name = "CPU", default_value = "baseline", value_parser = cpu())]
    pub target_cpu: Cpu,

    /// Link with this program, which takes the arguments of cc, or for WebAssembly those of wasm-ld
    #[arg(long, value_name = "PROGRAM")]
    pub linker: Option<PathBuf>,

    /// Put the C libraries into the program, as a build for another Linux machine does unasked
    #[arg(long = "static")]
    pub is_static: bool,

    /// Load the C libraries when the program starts, as a build for this machine does unasked
    #[arg(long = "dynamic", conflicts_with = "is_static")]
    pub is_dynamic: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Stage {
    /// The syntax tree of each file that is read
    Ast,
    /// The items with their names resolved
    Nir,
    /// What each pass of inference learned
    Inference,
    /// The typed items
    Hir,
    /// The monomorphised functions
    Mir,
    /// LLVM's input, optimised with --release
    LlvmIr,
    /// Assembly
    Asm,
    /// An object file that holds all that the program reaches
    Obj,
}

fn checking_stage() -> impl TypedValueParser<Value = Stage> {
    let stages = [Stage::Ast, Stage::Nir, Stage::Inference, Stage::Hir];
    PossibleValuesParser::new(stages.iter().filter_map(Stage::to_possible_value))
        .try_map(|name| Stage::from_str(&name, false))
}

fn parse_target(triple: &str) -> Result<Target, String> {
    Target::from_triple(triple).ok_or_else(|| format!("the targets are {}", Target::ALL.map(Target::triple).join(", ")))
}

/// LLVM cannot be asked whether it knows a name, and aborts on one that it does not, so the choice is closed.
fn cpu() -> impl TypedValueParser<Value = Cpu> {
    PossibleValuesParser::new(["baseline", "native", "x86-64-v2", "x86-64-v3", "x86-64-v4"]).map(|name| match &*name {
        "baseline" => Cpu::Baseline,
        "native" => Cpu::Native,
        _ => Cpu::Named(name),
    })
}

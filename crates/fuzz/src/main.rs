//! The `dino-fuzz` command: long runs of what the tests run briefly.

use std::fs;
use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};
use dino_fuzz::differential::{Bench, Build, Target};
use dino_fuzz::generate::generate;

/// Looks for faults in dinoc.
#[derive(Parser)]
struct Cli {
    #[command(subcommand)]
    campaign: Campaign,
    /// The first seed
    #[arg(long, global = true, default_value_t = 0)]
    seed: u64,
    /// How many seeds to try
    #[arg(long, global = true, default_value_t = 100)]
    count: u64,
    /// Where to work, and to keep each failure under its seed
    #[arg(long, global = true, default_value = "target/fuzz")]
    out: PathBuf,
    /// The compiler to test
    #[arg(long, global = true, default_value = "target/release/dinoc")]
    dinoc: PathBuf,
}

#[derive(Subcommand)]
enum Campaign {
    /// Compares generated programs with their known results, in both profiles and both modes of the collector
    Programs(Programs),
}

#[derive(Args)]
struct Programs {
    /// Also builds for this target
    #[arg(long, requires = "runner")]
    target: Option<String>,
    /// The command that runs that target's programs
    #[arg(long, requires = "target")]
    runner: Option<String>,
    /// How many seconds to spend on making each failure smaller
    #[arg(long, default_value_t = 120)]
    shrink: u64,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let failures = match &cli.campaign {
        Campaign::Programs(options) => cli.programs(options),
    };
    println!("{failures} of {} failed", cli.count);
    if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

impl Cli {
    fn seeds(&self) -> Range<u64> {
        self.seed..self.seed + self.count
    }

    fn bench(&self, name: &str) -> Bench {
        Bench { dinoc: self.dinoc.clone(), folder: self.out.join(name), cache: self.out.join("cache") }
    }

    fn programs(&self, options: &Programs) -> usize {
        let target = options.target.clone().zip(options.runner.clone()).map(|(triple, runner)| Target { triple, runner });
        let fails = |&seed: &u64| {
            let mut builds = vec![Build::default(), Build { release: true, target: None }];
            builds.extend(target.clone().map(|target| Build { release: seed % 2 == 0, target: Some(target) }));
            let (bench, program) = (self.bench(&seed.to_string()), generate(seed));
            let Some(failure) = builds.iter().find_map(|build| bench.test(&program, build).err()) else {
                println!("seed {seed}: ok");
                _ = fs::remove_dir_all(&bench.folder);
                return false;
            };
            let failure = bench.shrink(program, failure, Duration::from_secs(options.shrink));
            println!("seed {seed}, kept in {}: {failure}", bench.folder.display());
            true
        };
        self.seeds().filter(fails).count()
    }
}

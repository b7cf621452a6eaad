//! The `dino-fuzz` command: long runs of what the tests run briefly.

use std::fs;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::{Args, Parser, Subcommand};
use dino_fuzz::differential::{Bench, Build, Depth, Failure, Form, Target};
use dino_fuzz::edits::try_edits;
use dino_fuzz::generate::{Kind, generate};
use dino_fuzz::large::{SHAPES, past_the_limits};
use dino_fuzz::pipeline;
use dino_fuzz::planted::{FAULTS, Fault, Finder};
use dino_fuzz::rebuilds::{Profiles, try_rebuilds};

const BATCH: NonZeroUsize = NonZeroUsize::new(100).unwrap();
const PLANTED_BATCH: usize = 25;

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
    /// Compares generated programs with their known results, in both modes of the collector
    Programs(Programs),
    /// Plants each of a few faults in a copy of this workspace, and tries up to `--count` programs to find it
    Planted {
        /// Only those whose names contain this
        #[arg(default_value = "")]
        filter: String,
    },
    /// Takes mutations of the programs in these folders to LLVM IR, with the compiler that is built into this command
    Mutants {
        #[arg(default_values = ["tests/conformance", "tests/programs"])]
        folders: Vec<PathBuf>,
        /// Also builds and runs those that compile, which must not crash
        #[arg(long)]
        run: bool,
    },
    /// Compares incremental and clean builds over `--count` edits of one project
    Edits,
    /// Compares `--count` incremental builds, checks and tests with clean ones, after edits that reach across modules
    Rebuilds {
        /// The profiles to build in
        #[arg(long, value_enum, default_value = "both")]
        profile: Profiles,
        /// How many projects to work on at once
        #[arg(long, default_value_t = NonZeroUsize::MIN)]
        jobs: NonZeroUsize,
    },
    /// Times the builds of large programs, and the refusal of those past the limits
    Large {
        /// Only those whose names contain this
        #[arg(default_value = "")]
        filter: String,
    },
}

#[derive(Args)]
struct Programs {
    /// What the programs hold
    #[arg(long, value_enum, default_value = "mixed")]
    kind: Kind,
    /// The profiles to build in
    #[arg(long, value_delimiter = ',', value_parser = ["debug", "release"], default_value = "debug,release")]
    profile: Vec<String>,
    /// Runs batches with and without their annotations by turns, and only checks the other form
    #[arg(long)]
    alternate: bool,
    /// Only checks the programs without their annotations, which finds the faults of inference in a tenth of the time
    #[arg(long, conflicts_with = "alternate")]
    only_check: bool,
    /// How many programs to build as one executable
    #[arg(long, default_value_t = BATCH)]
    batch: NonZeroUsize,
    /// Builds for this target, not for this machine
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
    if !cli.dinoc.is_file() {
        eprintln!("there is no compiler at {}: build it, or name one with `--dinoc`", cli.dinoc.display());
        return ExitCode::FAILURE;
    }
    let failures = match &cli.campaign {
        Campaign::Programs(options) => cli.programs(options),
        Campaign::Planted { filter } => FAULTS.iter().filter(|it| it.name.contains(filter) && !cli.finds(it)).count(),
        Campaign::Mutants { folders, run } => cli.mutants(folders, *run),
        Campaign::Edits => {
            try_edits(&cli.bench("edits"), cli.seed, cli.count).inspect_err(|it| println!("{it}")).is_err().into()
        }
        Campaign::Rebuilds { profile, jobs } => {
            let tally = try_rebuilds(&cli.bench("rebuilds"), cli.seed, cli.count, *profile, *jobs);
            println!("{tally}");
            tally.differences.len()
        }
        Campaign::Large { filter } => cli.large(filter),
    };
    println!("{failures} failed");
    if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

impl Programs {
    /// For the batch of this number.
    fn builds(&self, batch: usize) -> Vec<Build> {
        if self.only_check {
            return vec![Build { form: Form::Erased, depth: Depth::Check, ..Build::default() }];
        }
        let target = self.target.clone().zip(self.runner.clone()).map(|(triple, runner)| Target { triple, runner });
        let mut builds = Vec::new();
        for (turn, form) in [Form::Annotated, Form::Erased].into_iter().enumerate() {
            if self.alternate && batch % 2 != turn {
                builds.push(Build { form, depth: Depth::Check, ..Build::default() });
                continue;
            }
            let build =
                |profile| Build { release: profile == "release", form, depth: Depth::Run, target: target.clone() };
            builds.extend(self.profile.iter().map(build));
        }
        builds
    }
}

impl Cli {
    fn seeds(&self) -> Range<u64> {
        self.seed..self.seed + self.count
    }

    fn bench(&self, name: &str) -> Bench {
        Bench { dinoc: self.dinoc.clone(), folder: self.out.join(name), cache: self.out.join("cache") }
    }

    fn programs(&self, options: &Programs) -> usize {
        let mut count = 0;
        for (number, seeds) in Vec::from_iter(self.seeds()).chunks(options.batch.get()).enumerate() {
            let name = format!("{}-{}", seeds[0], seeds[seeds.len() - 1]);
            let mut programs = Vec::from_iter(seeds.iter().map(|&seed| generate(options.kind, seed)));
            let (bench, mut tested) = (self.bench(&name), programs.len());
            for build in options.builds(number) {
                if programs.is_empty() {
                    break;
                }
                let outcome = bench.test(&programs, &build).map(|count| tested = tested.min(count));
                let Err(failure) = outcome else { continue };
                println!("seeds {name}: {failure}");
                for (group, failure) in bench.failures(programs.clone(), failure) {
                    programs.retain(|it| group.iter().all(|failed| failed.seed != it.seed));
                    let kept = self.bench(&group[0].seed.to_string());
                    let failure = kept.shrink(&group, failure, Duration::from_secs(options.shrink));
                    println!("kept in {}: {failure}", kept.folder.display());
                    count += group.len();
                }
            }
            println!("seeds {name}: {} passed", tested.min(programs.len()));
            _ = fs::remove_dir_all(&bench.folder);
        }
        count
    }

    /// A program counts only if the sound compiler passes it.
    fn finds(&self, fault: &Fault) -> bool {
        let (sound, build) = (self.bench("sound"), Build { release: fault.is_in_optimizer(), ..Build::default() });
        let faulty = Bench { dinoc: fault.plant(".".as_ref(), &self.out.join("planted")), ..self.bench("faulty") };
        let Finder::Programs(kind) = fault.found_by else {
            let tally = try_rebuilds(&faulty, self.seed, self.count, Profiles::Debug, NonZeroUsize::MIN);
            println!("{}\n{tally}", fault.name);
            return !tally.differences.is_empty();
        };
        for seeds in Vec::from_iter(self.seeds()).chunks(PLANTED_BATCH) {
            let programs: Vec<_> = seeds.iter().map(|&seed| generate(kind, seed)).collect();
            if let Err(failure) = faulty.test(&programs, &build)
                && sound.test(&programs, &build).is_ok()
            {
                println!("{}\nfound by seed {}: {failure}", fault.name, seeds[seeds.len() - 1]);
                return true;
            }
        }
        println!("{}\nnot found", fault.name);
        false
    }

    fn mutants(&self, folders: &[PathBuf], run: bool) -> usize {
        let tally = pipeline::try_mutants(pipeline::corpus(folders), self.seeds(), &self.out);
        println!("{} compiled, {} were refused", tally.compiled.len(), tally.refused);
        let crashes = |(seed, text): &&(u64, String)| {
            let bench = self.bench(&format!("mutant-{seed}"));
            let outcome = bench.test_safety(text).inspect(|()| _ = fs::remove_dir_all(&bench.folder));
            outcome.inspect_err(|failure| println!("kept in {}: {failure}", bench.folder.display())).is_err()
        };
        tally.failures.len() + tally.compiled.iter().filter(|_| run).filter(crashes).count()
    }

    fn large(&self, filter: &str) -> usize {
        let (bench, mut failures) = (self.bench("large"), 0);
        let mut timed = |name: String, work: &dyn Fn() -> Result<(), Failure>| {
            if name.contains(filter) {
                _ = fs::remove_dir_all(&bench.folder);
                let start = Instant::now();
                let failure = work().err();
                println!("{:6.2} s  {name}", start.elapsed().as_secs_f64());
                failures += usize::from(failure.inspect(|it| println!("{it}")).is_some());
            }
        };
        for (release, profile) in [(false, "debug"), (true, "release")] {
            for shape in &SHAPES {
                let name = format!("{}: {}, {profile}", shape.name, shape.full_size);
                timed(name, &|| shape.test(shape.full_size, &bench, &Build { release, ..Build::default() }));
            }
        }
        for excess in past_the_limits() {
            timed(format!("refused: {}", excess.name), &|| excess.test(&bench));
        }
        failures
    }
}

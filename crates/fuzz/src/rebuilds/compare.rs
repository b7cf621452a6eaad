//! Runs a command of `dinoc` on a project, with its `target` folders and without, and compares the results.

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};

use super::project::{APP, PACKAGES};
use crate::differential::Bench;

/// The status of a bug in `dinoc`.
const CRASHED: i32 = 70;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verb {
    Build,
    Check,
    Test,
}

#[derive(Clone, Copy, Debug)]
pub struct Command {
    pub verb: Verb,
    pub package: usize,
    pub release: bool,
}

#[derive(PartialEq, Eq)]
struct Outcome {
    status: Option<i32>,
    stdout: String,
    stderr: String,
    /// The program or the library.
    product: Option<Vec<u8>>,
    /// How many instances a release build of a program has lowered.
    lowered: Option<usize>,
}

/// What both runs agree on.
pub struct Agreed {
    /// The first line of the first error.
    pub error: Option<String>,
    pub has_warnings: bool,
    /// Whether it is a release build that has lowered less than the clean one.
    pub has_kept_code: bool,
}

impl Command {
    /// If the runs differ, says how, and leaves what each gave in `evidence`.
    pub fn compare(self, project: &Bench, evidence: &Path) -> Result<Agreed, &'static str> {
        let incremental = self.run(project);
        // Debug information names the folder, so the clean build is made in the same one.
        let (target, aside) = (project.folder.join(PACKAGES[self.package]).join("target"), evidence.join("aside"));
        let had_target = fs::rename(&target, &aside).is_ok();
        let clean = self.run(project);
        _ = fs::remove_dir_all(&target);
        if had_target {
            fs::rename(&aside, &target).expect("a folder can be moved back");
        }
        let difference = match () {
            _ if [&incremental, &clean].iter().any(|it| matches!(it.status, None | Some(CRASHED))) => "dinoc crashed",
            _ if incremental.status != clean.status => "the statuses differ",
            _ if incremental.stderr != clean.stderr => "the diagnostics differ",
            _ if incremental.stdout != clean.stdout => "the tests' results differ",
            _ if incremental.product != clean.product => "the bytes differ",
            _ if clean.error().is_none() && clean.product.is_none() && self.verb != Verb::Check => "nothing was built",
            _ => {
                let has_warnings = clean.stderr.contains("warning[");
                let has_kept_code = incremental.lowered.zip(clean.lowered).is_some_and(|(some, all)| some < all);
                return Ok(Agreed { error: clean.error().map(str::to_owned), has_warnings, has_kept_code });
            }
        };
        incremental.keep(&evidence.join("incremental"));
        clean.keep(&evidence.join("clean"));
        Err(difference)
    }

    fn run(self, project: &Bench) -> Outcome {
        let mut command = project.dinoc_command();
        command.current_dir(&project.folder).args(self.to_string().split(' '));
        command.args((self.release && self.verb == Verb::Build).then_some("--timings"));
        let ran = command.output().expect("dinoc can be started");
        let [stdout, stderr] = [ran.stdout, ran.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let lowered = stderr.lines().find_map(|line| line.strip_prefix("lowered ")?.split(' ').next()?.parse().ok());
        let stderr = stderr.split_inclusive('\n').take_while(|line| !line.ends_with(" ms\n")).collect();
        let mut outcome = Outcome { status: ran.status.code(), stdout, stderr, product: None, lowered };
        // A build that fails leaves the product of an earlier one.
        if outcome.error().is_none() {
            outcome.product = self.product().and_then(|path| fs::read(project.folder.join(path)).ok());
        }
        outcome
    }

    fn product(self) -> Option<PathBuf> {
        let ending = match self.verb {
            Verb::Check => return None,
            Verb::Test => ".tests",
            Verb::Build if self.package == APP => "",
            Verb::Build => ".dpk",
        };
        let (name, profile) = (PACKAGES[self.package], if self.release { "release" } else { "debug" });
        Some(format!("{name}/target/{profile}/{name}{ending}").into())
    }
}

/// The arguments of `dinoc`.
impl fmt::Display for Command {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match self.verb {
            Verb::Build => "build",
            Verb::Check => "check",
            Verb::Test => "test --show-output",
        };
        let profile = if self.release && self.verb != Verb::Check { " --release" } else { "" };
        write!(formatter, "{verb} {} --quiet{profile}", PACKAGES[self.package])
    }
}

impl Outcome {
    fn error(&self) -> Option<&str> {
        self.stderr.lines().find(|line| line.starts_with("error"))
    }

    fn keep(&self, stem: &Path) {
        let text = format!("status {:?}\n{}{}", self.status, self.stderr, self.stdout);
        fs::write(stem.with_extension("txt"), text).expect("the outcome can be kept");
        self.product.iter().for_each(|bytes| fs::write(stem, bytes).expect("the product can be kept"));
    }
}

//! Building and running one case in a folder of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::time::Duration;

use assert_cmd::Command;
use dino_codegen_llvm::{System, Target};
use dinoc::runner::Runner;
use libtest_mimic::Failed;

use crate::discover::repository;
use crate::expectation::Expectation;

/// Only so that a hang ends as a failure.
/// The first case to need a module of `std` for a target compiles it.
const TIMEOUT: Duration = Duration::from_secs(400);

/// For each run of a case about parallel work.
const THREADS: [&str; 3] = ["1", "2", "8"];

pub type Files = Vec<(PathBuf, Vec<u8>)>;

#[derive(Clone)]
pub struct Case {
    pub name: String,
    /// The file or folder that `dinoc` is given.
    pub entry: PathBuf,
    pub files: Files,
    pub expected: Expectation,
    /// Whether it runs a second time, collecting at every allocation.
    pub stresses_collector: bool,
    pub has_snapshot: bool,
    /// Absent for this machine's own.
    pub target: Option<Target>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Profile {
    Debug,
    Release,
}

impl Profile {
    pub const ALL: [Profile; 2] = [Profile::Debug, Profile::Release];

    pub fn name(self) -> &'static str {
        if self == Profile::Debug { "debug" } else { "release" }
    }
}

impl Case {
    pub fn new(name: String, entry: PathBuf, files: Files) -> Self {
        let expected = Expectation::read(&files);
        let has_snapshot = !expected.marks.is_empty();
        Self { name, entry, has_snapshot, expected, files, stresses_collector: false, target: None }
    }

    pub fn run(&self, profile: Profile) -> Result<(), Failed> {
        let folder = tempfile::tempdir()?;
        let folder = folder.path();
        for (path, bytes) in &self.files {
            fs::create_dir_all(folder.join(path).parent().unwrap())?;
            fs::write(folder.join(path), bytes)?;
        }
        let rendered = || self.dinoc(folder, profile).output().map(|output| text(&output.stderr));
        let built = self.dinoc(folder, profile).args(["--message-format", "json"]).output()?;
        if let Err(why) = self.expected.compare_diagnostics(&text(&built.stdout)) {
            return Err(format!("{why}\n{}", rendered()?).into());
        }
        expect_status("dinoc", &built, self.expected.has_errors().into())?;
        if self.has_snapshot && profile == Profile::Debug {
            self.compare_snapshot(&rendered()?);
        }
        if self.expected.has_errors() || self.expected.is_check {
            return Ok(());
        }
        let runner = Runner::of(self.target.or_else(Target::host).unwrap()).map_err(|report| format!("{report:?}"))?;
        let is_under_qemu = self.target.is_some_and(|target| target.system == System::Linux);
        let program = || {
            let command = runner.command(&folder.join("program"));
            if is_under_qemu { with_few_addresses(&command) } else { Command::from_std(command) }
        };
        let threads = if self.name.contains("parallel") && self.target.is_none() { &THREADS[..] } else { &[""] };
        for stress in [""].into_iter().chain(self.stresses_collector.then_some("1")) {
            for count in threads {
                self.run_program(
                    program().current_dir(folder).env("DINO_GC_STRESS", stress).env("DINO_THREADS", count),
                )
                .map_err(|why| format!("with DINO_GC_STRESS={stress} DINO_THREADS={count}: {why}"))?;
            }
        }
        Ok(())
    }

    fn dinoc(&self, folder: &Path, profile: Profile) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dinoc"));
        command.current_dir(folder).timeout(TIMEOUT);
        command.env("DINO_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        match (self.expected.is_check, profile) {
            (true, _) => command.arg("check"),
            (false, Profile::Debug) => command.args(["build", "-o", "program"]),
            (false, Profile::Release) => command.args(["build", "-o", "program", "--release"]),
        };
        command.args(self.target.iter().flat_map(|target| ["--target", target.triple()]));
        command.arg("--quiet").arg(&self.entry);
        command
    }

    fn run_program(&self, command: &mut Command) -> Result<(), String> {
        let expected = &self.expected;
        command.args(&expected.args).write_stdin(expected.stdin.as_str()).timeout(TIMEOUT);
        // A case talks only to servers of its own.
        command.env("no_proxy", "*");
        let output = command.output().map_err(|error| error.to_string())?;
        expect_status("the program", &output, expected.status)?;
        let (stdout, stderr) = (text(&output.stdout), text(&output.stderr));
        if stdout != expected.stdout {
            let difference = similar::TextDiff::from_lines(&expected.stdout, &stdout);
            return Err(difference.unified_diff().header("expected", "printed").to_string());
        }
        match expected.stderr_parts.iter().find(|part| !stderr.contains(*part)) {
            Some(part) => Err(format!("standard error lacks {part:?}:\n{stderr}")),
            None => Ok(()),
        }
    }

    fn compare_snapshot(&self, rendered: &str) {
        let folder = repository().join("tests/snapshots");
        insta::with_settings!({snapshot_path => folder, prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(self.name.replace('/', "-"), rendered);
        });
    }
}

/// QEMU keeps a record of each reserved page, which for a heap of the usual size takes longer than most cases run.
fn with_few_addresses(command: &std::process::Command) -> Command {
    let mut limited = Command::new("prlimit");
    limited.args(["--as=4294967296", "--"]).arg(command.get_program()).args(command.get_args());
    limited
}

fn expect_status(who: &str, output: &Output, expected: i32) -> Result<(), String> {
    match output.status.code() == Some(expected) {
        true => Ok(()),
        false => Err(format!("{who} ended with {}, not {expected}:\n{}", output.status, text(&output.stderr))),
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

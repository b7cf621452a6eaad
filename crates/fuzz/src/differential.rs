//! Builds generated programs with `dinoc`, runs them, and compares what they do with what they must.

use std::fmt;
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::time::{Duration, Instant};

use assert_cmd::Command;
use walkdir::WalkDir;

use crate::erase::{erase, erase_and_confirm};
use crate::evaluate::{Expected, Panic, evaluate};
use crate::model::Program;
use crate::shrink::shrink;
use crate::source::{self, Files, HEADING, Project, ROOT_PACKAGE};

const BUILD_TIME: Duration = Duration::from_secs(300);
const RUN_TIME: Duration = Duration::from_secs(60);
const UNKNOWN_RUN_TIME: Duration = Duration::from_secs(1);
/// How a run ends that has used up its time.
const SIGKILL: i32 = 9;
const PANIC_STATUS: i32 = 101;

/// For each value of `DINO_GC_STRESS`, how many lists a `churn` makes: enough to bring on a collection.
const COLLECTOR_MODES: [(&str, &str); 2] = [("0", "4000"), ("1", "3")];

/// The values of `DINO_THREADS`. The seed of a program with a parallel section chooses one.
const THREADS: [&str; 3] = ["1", "2", "8"];

/// A compiler, and a folder for it to work in.
#[derive(Clone)]
pub struct Bench {
    pub dinoc: PathBuf,
    pub folder: PathBuf,
    /// For `DINO_CACHE_DIR`.
    pub cache: PathBuf,
}

#[derive(Clone, Debug, Default)]
pub struct Build {
    pub release: bool,
    pub form: Form,
    pub depth: Depth,
    pub target: Option<Target>,
}

/// How generated programs are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Annotated,
    /// Without the annotations of their functions and closures.
    Erased,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Depth {
    #[default]
    Run,
    /// Only as far as the types, which costs a fraction.
    Check,
}

#[derive(Clone, Debug)]
pub struct Target {
    pub triple: String,
    /// The command that runs its programs.
    pub runner: String,
}

#[derive(Debug)]
pub struct Failure {
    pub build: Build,
    /// What two failures with one cause are likely to share.
    pub kind: String,
    pub detail: String,
}

impl Bench {
    /// Builds them as one executable, and gives how many it has tested. One whose result the evaluator does not know is
    /// not run. For WebAssembly, those that have tasks are left out.
    pub fn test(&self, programs: &[Program], build: &Build) -> Result<usize, Failure> {
        let is_wasm = build.target.as_ref().is_some_and(|target| target.triple.starts_with("wasm"));
        let programs = &Vec::from_iter(programs.iter().filter(|it| !(is_wasm && it.has_tasks())).cloned());
        let project = build.project(programs);
        self.write(&project.files);
        if build.depth == Depth::Check {
            // It does the work of `check`, but for the lints, of which generated code has thousands.
            return self.dinoc(self.command("types"), build).and(Ok(programs.len()));
        }
        let executable = self.build(build)?;
        let with_result = |(program, lines)| Some((program, evaluate(program, lines)?));
        let known = Vec::from_iter(programs.iter().zip(&project.lines).filter_map(with_result));
        for threads in THREADS {
            let chosen = Vec::from_iter(known.iter().filter(|(program, _)| threads_for(program) == threads));
            // One process runs them up to the first that panics.
            for run in chosen.split_inclusive(|(_, expected)| expected.panic.is_some()) {
                let seeds = Vec::from_iter(run.iter().map(|(program, _)| program.seed.to_string()));
                let outputs = seeds.iter().zip(run).map(|(seed, (_, it))| format!("{HEADING}{seed}\n{}", it.output));
                let expected = Expected { output: outputs.collect(), panic: run.last().and_then(|(_, it)| it.panic) };
                for (stress, garbage) in COLLECTOR_MODES {
                    let arguments = Vec::from_iter([garbage].into_iter().chain(seeds.iter().map(String::as_str)));
                    let variables = [("DINO_GC_STRESS", stress), ("DINO_THREADS", threads)];
                    build.run(&executable, &arguments, &variables, &expected)?;
                }
            }
        }
        Ok(known.len())
    }

    /// Of programs that have failed together, the smallest groups that fail. Those are single programs unless a fault
    /// needs several.
    pub fn failures(&self, programs: Vec<Program>, failure: Failure) -> Vec<(Vec<Program>, Failure)> {
        if programs.len() == 1 {
            return vec![(programs, failure)];
        }
        let (named, others): (Vec<_>, Vec<_>) =
            programs.iter().cloned().partition(|it| source::is_named_in(&failure.detail, it));
        let groups: Vec<_> = match named.len() {
            0 => others.chunks(others.len().div_ceil(2)).map(<[_]>::to_vec).collect(),
            _ => named.into_iter().map(|it| vec![it]).chain([others]).filter(|it| !it.is_empty()).collect(),
        };
        let failing = groups.into_iter().filter_map(|group| Some((self.test(&group, &failure.build).err()?, group)));
        let found: Vec<_> = failing.flat_map(|(failure, group)| self.failures(group, failure)).collect();
        if found.is_empty() { vec![(programs, failure)] } else { found }
    }

    /// Leaves in the folder the smallest program that it finds in the time, and gives that one's failure.
    pub fn shrink(&self, programs: &[Program], mut failure: Failure, time: Duration) -> Failure {
        let start = Instant::now();
        let still_fails = |candidate: &Program| {
            let attempt = || self.test(std::slice::from_ref(candidate), &failure.build).err();
            let found = (start.elapsed() < time).then(attempt).flatten();
            found.filter(|found| found.kind == failure.kind).map(|found| failure = found).is_some()
        };
        let smallest = match programs {
            [program] => &[shrink(program.clone(), still_fails)],
            _ => programs,
        };
        self.write(&failure.build.project(smallest).files);
        failure
    }

    /// For a program whose result is not known: it may panic or run on, but no signal may end it.
    /// One that could reach outside itself is not run.
    pub fn test_safety(&self, text: &str) -> Result<(), Failure> {
        if ["extern", "ffi", "fs", "prim", "process"].iter().any(|name| text.contains(name)) {
            return Ok(());
        }
        self.write(&source::single_package(text.into()));
        let (build, mut command) = (Build::default(), capped(">/dev/null 2>&1"));
        command.arg(self.build(&build)?);
        let status = command.timeout(UNKNOWN_RUN_TIME).output().expect("sh can be started").status;
        match status.signal() {
            None | Some(SIGKILL) => Ok(()),
            Some(_) => Err(Failure { build, kind: "crash".into(), detail: status.to_string() }),
        }
    }

    /// Over what the folder holds, so that a build after it is incremental. A file that is right is not touched.
    pub fn write(&self, files: &Files) {
        for found in WalkDir::new(&self.folder).contents_first(true).into_iter().flatten() {
            let is_wanted = || files.keys().any(|path| found.path().ends_with(path));
            if found.path().extension().is_some_and(|it| it == "dino") && !is_wanted() {
                fs::remove_file(found.path()).expect("what was written can be removed");
            } else if found.file_type().is_dir() {
                // Only an empty one goes.
                _ = fs::remove_dir(found.path());
            }
        }
        for (path, text) in files {
            let path = self.folder.join(path);
            if fs::read(&path).is_ok_and(|bytes| bytes == text.as_bytes()) {
                continue;
            }
            let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, text));
            written.unwrap_or_else(|error| panic!("cannot write {}: {error}", path.display()));
        }
    }

    pub(crate) fn executable(&self) -> PathBuf {
        self.folder.join("program")
    }

    /// Gives the path of the program.
    pub(crate) fn build(&self, build: &Build) -> Result<PathBuf, Failure> {
        let executable = self.executable();
        let mut command = self.command("build");
        command.arg("-o").arg(&executable);
        command.args(build.release.then_some("--release"));
        command.args(build.target.iter().flat_map(|target| ["--target", &target.triple]));
        self.dinoc(command, build).map(|()| executable)
    }

    fn command(&self, name: &str) -> Command {
        let mut command = self.dinoc_command();
        command.args([name, "--quiet"]).arg(self.folder.join(ROOT_PACKAGE)).env("DINO_VERIFY", "1");
        command
    }

    /// It may be run in any folder.
    pub(crate) fn dinoc_command(&self) -> Command {
        let [dinoc, cache] =
            [&self.dinoc, &self.cache].map(|path| std::path::absolute(path).expect("a path is not empty"));
        let mut command = capped("");
        command.arg(dinoc).env("DINO_CACHE_DIR", cache).timeout(BUILD_TIME);
        command
    }

    fn dinoc(&self, mut command: Command, build: &Build) -> Result<(), Failure> {
        let ran = command.output().expect("dinoc can be started");
        if ran.status.success() {
            return Ok(());
        }
        let detail = String::from_utf8_lossy(&ran.stderr).into_owned();
        let heading =
            detail.lines().find(|line| line.starts_with("error")).or(detail.lines().next()).unwrap_or_default();
        let kind = heading.split_inclusive(']').next().unwrap_or("dinoc was killed").to_owned();
        Err(Failure { build: build.clone(), kind, detail })
    }
}

impl Build {
    fn project(&self, programs: &[Program]) -> Project {
        let rewrite = match (self.form, self.depth) {
            (Form::Annotated, _) => return source::project(programs),
            (Form::Erased, Depth::Run) => erase,
            (Form::Erased, Depth::Check) => erase_and_confirm,
        };
        source::project(&Vec::from_iter(programs.iter().map(rewrite)))
    }

    pub(crate) fn run(
        &self,
        executable: &Path,
        arguments: &[&str],
        variables: &[(&str, &str)],
        expected: &Expected,
    ) -> Result<(), Failure> {
        let runner = self.target.iter().flat_map(|target| target.runner.split_whitespace());
        let mut command = capped("");
        command.args(runner).arg(executable).args(arguments).envs(variables.iter().copied());
        let ran = command.timeout(RUN_TIME).output().expect("the program can be started");
        let Some(difference) = difference(expected, &ran) else { return Ok(()) };
        let settings = String::from_iter(variables.iter().map(|(name, value)| format!("{name}={value} ")));
        let detail = format!("with {settings}and the arguments {arguments:?}: {difference}");
        Err(Failure { build: self.clone(), kind: "wrong result".into(), detail })
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let profile = if self.build.release { "release" } else { "debug" };
        let target = self.build.target.as_ref().map_or("this machine", |target| &target.triple);
        let form = if self.build.form == Form::Erased { ", erased" } else { "" };
        write!(formatter, "{} ({profile}{form}, for {target})\n{}", self.kind, self.detail)
    }
}

fn threads_for(program: &Program) -> &'static str {
    THREADS[if program.has_sections() { program.seed as usize % THREADS.len() } else { 0 }]
}

/// Runs its arguments in 4 GB of address space. That also spares an emulator the mapping of a larger heap.
fn capped(redirections: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("ulimit -c 0; ulimit -v 3906250; exec \"$@\" {redirections}"), "sh"]);
    command
}

/// Whether that is the first panic in the text. One that another task has passed on has its line in its message.
fn reports(errors: &str, panic: Panic, line: usize) -> bool {
    let first = String::from_iter(errors.split_inclusive('\n').take(2));
    let places = [format!(".dino:{line}:"), format!(" at line {line:04}\n")];
    first.starts_with(&format!("panic: {}", panic.message())) && places.iter().any(|place| first.contains(place))
}

fn difference(expected: &Expected, ran: &Output) -> Option<String> {
    let (output, errors) = (String::from_utf8_lossy(&ran.stdout), String::from_utf8_lossy(&ran.stderr));
    let ends_well = match expected.panic {
        Some((panic, line)) => ran.status.code() == Some(PANIC_STATUS) && reports(&errors, panic, line),
        None => ran.status.success(),
    };
    if ends_well && output == expected.output {
        return None;
    }
    let same = output.lines().zip(expected.output.lines()).take_while(|(a, b)| a == b).count();
    let [wanted, found] = [&*expected.output, &*output].map(|text| text.lines().nth(same).unwrap_or("(the end)"));
    let program = expected.output.lines().take(same + 1).filter(|line| line.starts_with(HEADING)).last();
    let ending = expected.panic.map_or("success".into(), |(panic, line)| format!("{} at line {line}", panic.message()));
    Some(format!(
        "at line {}, in {}\nexpected {wanted}\n   found {found}\nexpected {ending}, found {}\n{errors}",
        same + 1,
        program.unwrap_or("the program"),
        ran.status
    ))
}

//! `--watch`: the same command again, in a process of its own, whenever a source file changes.

use std::ffi::{OsString, c_int};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicI32, Ordering};
use std::thread::sleep;
use std::time::{Duration, Instant};

use dino_typeck::Checker;

use super::Context;
use crate::inputs::{Depth, Inputs};
use crate::project::{Location, Origin, Project, TESTS_FOLDER, manifest};
use crate::report::{Result, io_error};
use crate::session::{Archives, Session};

const LEAST_PAUSE: Duration = Duration::from_millis(100);
/// Looking at a large project takes no more than this part of the time.
const PAUSE_TO_LOOK: u32 = 20;
/// How long a program has to end after `SIGTERM`.
const GRACE: Duration = Duration::from_secs(2);

/// The signal that has asked this process to end, or zero.
static STOPPED_BY: AtomicI32 = AtomicI32::new(0);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Job {
    /// It stays in the terminal's group of processes, so that it can read from there.
    Program,
    /// They are a group of their own, so that one that hangs can be stopped.
    Tests,
}

impl Context {
    /// It ends only by a signal.
    pub(super) fn watch(&self, path: &Path, job: Job) -> Result<()> {
        let (location, mut watched) = (Location::of(path)?, Vec::new());
        note_signals();
        loop {
            // Before the build, so that a change during it is seen.
            let sources = sources(&location, &mut watched);
            let mut running = Some(Running::start(job)?);
            loop {
                let began = Instant::now();
                let is_changed = !sources.are_unchanged();
                let signal = STOPPED_BY.load(Ordering::Relaxed);
                if signal != 0 {
                    drop(running);
                    std::process::exit(128 + signal);
                }
                if is_changed {
                    break;
                }
                if let Some(status) = running.as_mut().and_then(Running::ending) {
                    running = None;
                    self.terminal.progress("Watching", format_args!("for changes ({status})"));
                }
                sleep(LEAST_PAUSE.max(began.elapsed() * PAUSE_TO_LOOK));
            }
            drop(running);
            // An editor may save in several steps, or several files.
            sleep(LEAST_PAUSE / 2);
            self.terminal.progress("Changed", "a source file");
        }
    }
}

/// `packages` are kept from the last time that the manifests could be read.
fn sources(location: &Location, packages: &mut Vec<Origin>) -> Inputs {
    let mut inputs = Inputs::default();
    match location {
        Location::LoneFile(file) => {
            if let Ok(project) = Project::of_lone_file(file) {
                // Only checking shows which of its neighbours it uses.
                let session = Session::new(&project, project.root(), &Archives::default());
                Checker::new(&session.resolver, dino_typeck::Options::default()).check_items(&session.all_items());
                inputs = session.modules.inputs();
            }
            _ = inputs.read(file);
        }
        Location::Package(folder) => {
            if let Ok(project) = Project::load(folder) {
                *packages = project.packages.values().map(|package| package.origin.clone()).collect();
            }
            read_package(&mut inputs, folder);
            for origin in packages {
                match origin {
                    Origin::Folder { folder: other, .. } if other != folder => read_package(&mut inputs, other),
                    Origin::Compiled { file, .. } => _ = inputs.read(file),
                    Origin::Folder { .. } | Origin::LoneFile(_) => {}
                }
            }
        }
    }
    inputs
}

/// The build reports a file that cannot be read.
fn read_package(inputs: &mut Inputs, package: &Path) {
    _ = inputs.read(&package.join(manifest::FILE_NAME));
    for folder in ["src", TESTS_FOLDER].map(|name| package.join(name)) {
        inputs.list(&folder, Depth::Descendants).iter().for_each(|file| _ = inputs.read(&folder.join(file)));
    }
}

/// Dropping it stops it.
struct Running {
    child: Child,
    job: Job,
}

impl Running {
    fn start(job: Job) -> Result<Self> {
        let failed = |error| io_error("run", Path::new("dinoc"), &error);
        let mut command = Command::new(std::env::current_exe().map_err(failed)?);
        command.args(without_watch(std::env::args_os().skip(1).collect()));
        if job == Job::Tests {
            command.process_group(0);
        }
        Ok(Self { child: command.spawn().map_err(failed)?, job })
    }

    fn ending(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }

    fn send(&self, signal: c_int) {
        let process = self.child.id() as libc::pid_t;
        // SAFETY: `kill` takes any numbers. The child has not been waited for, so its id is still its own.
        unsafe { libc::kill(if self.job == Job::Tests { -process } else { process }, signal) };
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let deadline = Instant::now() + GRACE;
        if self.ending().is_none() {
            self.send(libc::SIGTERM);
        }
        while self.ending().is_none() {
            if Instant::now() > deadline {
                self.send(libc::SIGKILL);
            }
            sleep(LEAST_PAUSE / 10);
        }
    }
}

/// The first is the option. Any other is an argument of the program.
fn without_watch(mut args: Vec<OsString>) -> Vec<OsString> {
    args.iter().position(|arg| arg == "--watch").into_iter().for_each(|position| _ = args.remove(position));
    args
}

fn note_signals() {
    extern "C" fn note(signal: c_int) {
        STOPPED_BY.store(signal, Ordering::Relaxed);
    }
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        // SAFETY: the handler only stores to an atomic.
        unsafe { libc::signal(signal, note as *const () as libc::sighandler_t) };
    }
}

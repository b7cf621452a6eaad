//! Edits small projects in ways that reach across modules and packages, and requires that after each edit `dinoc` does
//! with its cache just what it does without.

mod code;
mod compare;
mod edit;
mod files;
mod grammar;
mod project;

use std::collections::BTreeMap;
use std::fmt;
use std::fs;
use std::num::NonZeroUsize;
use std::sync::Mutex;

use fastrand::Rng;

use self::compare::{Command, Verb};
use self::files::files;
use self::project::{APP, Project};
use crate::differential::Bench;

/// After so many, the next seed gives a new project.
const BUILDS_OF_A_PROJECT: u64 = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Profiles {
    Debug,
    Release,
    /// Mostly debug builds, with short runs of release builds
    Both,
}

#[derive(Debug, Default)]
pub struct Tally {
    pub edits: u64,
    pub builds: u64,
    pub in_release: u64,
    /// The release builds that have taken MIR from the record.
    pub with_kept_code: u64,
    pub succeeded: u64,
    pub with_warnings: u64,
    /// How many builds ended with each code of error.
    pub errors: BTreeMap<String, u64>,
    pub differences: Vec<String>,
}

/// Compares `count` builds. A difference ends its project, which is kept in the bench's folder under its seed.
pub fn try_rebuilds(bench: &Bench, seed: u64, count: u64, profiles: Profiles, jobs: NonZeroUsize) -> Tally {
    let sizes = (0..count).step_by(BUILDS_OF_A_PROJECT as usize).map(|done| BUILDS_OF_A_PROJECT.min(count - done));
    let (projects, tally) = (Mutex::new((seed..).zip(sizes)), Mutex::new(Tally::default()));
    let next = || projects.lock().ok()?.next();
    std::thread::scope(|scope| {
        for _ in 0..jobs.get() {
            scope.spawn(|| {
                std::iter::from_fn(next).for_each(|(seed, size)| try_project(bench, seed, size, profiles, &tally))
            });
        }
    });
    tally.into_inner().expect("no job has panicked")
}

fn try_project(bench: &Bench, seed: u64, builds: u64, profiles: Profiles, tally: &Mutex<Tally>) {
    let folder = bench.folder.join(seed.to_string());
    let inside = |name| Bench { folder: folder.join(name), ..bench.clone() };
    _ = fs::remove_dir_all(&folder);
    let (mut history, mut log) = (History::new(seed, profiles), String::new());
    // The first build has no edit before it, and only fills the cache.
    for number in 0..=builds {
        let before = files(&history.project);
        let edits = if number == 0 { Vec::new() } else { history.advance() };
        log.extend(edits.iter().map(|edit| format!("    {edit}\n")));
        log += &format!("{number}: dinoc {}\n", history.command);
        inside("project").write(&files(&history.project));
        let compared = history.command.compare(&inside("project"), &folder);
        let mut tally = tally.lock().expect("no job has panicked");
        match compared {
            Ok(agreed) => {
                log.extend(agreed.error.iter().map(|error| format!("    -> {error}\n")));
                history.note(agreed.error.is_none());
                if number > 0 {
                    tally.count(edits.len(), history.command, &agreed);
                }
            }
            Err(difference) => {
                inside("before").write(&before);
                fs::write(folder.join("edits.txt"), log).expect("the edits can be kept");
                let (edits, place) = (edits.join("; "), folder.display());
                let text = format!("seed {seed}, build {number}: {difference} after: {edits}\nkept in {place}");
                return tally.differences.push(text);
            }
        }
    }
    _ = fs::remove_dir_all(&folder);
}

/// Decides what happens to a project next.
struct History {
    rng: Rng,
    profiles: Profiles,
    project: Project,
    command: Command,
    /// The project at each build so far, with the command and whether that succeeded.
    builds: Vec<(Project, Command, bool)>,
}

impl History {
    fn new(seed: u64, profiles: Profiles) -> Self {
        let mut rng = Rng::with_seed(seed);
        let command = Command { verb: Verb::Build, package: APP, release: profiles == Profiles::Release };
        Self { project: Project::new(&mut rng), rng, profiles, command, builds: Vec::new() }
    }

    fn note(&mut self, has_succeeded: bool) {
        self.builds.push((self.project.clone(), self.command, has_succeeded));
    }

    /// Edits the project, and chooses the next command.
    fn advance(&mut self) -> Vec<String> {
        let mut edits = Vec::from_iter(self.go_back());
        let more = [1, 1, 1, 1, 1, 1, 2, 4][self.rng.usize(..8)] - edits.len();
        edits.extend((0..more).map(|_| edit::edit(&mut self.project, &mut self.rng)));
        // A command and a profile tend to stay, so that their results are reused after a single edit.
        if self.rng.u8(..3) == 0 {
            let verb =
                [Verb::Build, Verb::Build, Verb::Build, Verb::Build, Verb::Check, Verb::Test][self.rng.usize(..6)];
            let package = if verb != Verb::Test && self.rng.u8(..10) == 0 { self.rng.usize(..APP) } else { APP };
            self.command = Command { verb, package, ..self.command };
        }
        if self.profiles == Profiles::Both {
            self.command.release = self.rng.u8(..100) < if self.command.release { 65 } else { 3 };
        }
        edits
    }

    /// Mostly mends what is broken, and sometimes undoes edits, which meets results that the cache still holds.
    fn go_back(&mut self) -> Option<String> {
        let &(_, command, has_succeeded) = self.builds.last()?;
        let mends = self.rng.u8(..10) < if has_succeeded { 4 } else { 7 };
        if mends && edit::mend(&mut self.project) {
            return Some("mend what is broken or costly".into());
        }
        let number = if mends && !has_succeeded {
            // Edits may clash, as when two wildcards supply one name. Another command may not have reached that.
            let is_sound = |(_, earlier, has_succeeded): &(_, Command, bool)| {
                *has_succeeded && (earlier.verb, earlier.package) == (command.verb, command.package)
            };
            self.builds.iter().rposition(is_sound).unwrap_or(0)
        } else if self.rng.u8(..12) == 0 {
            self.builds.len().checked_sub(self.rng.usize(2..6))?
        } else {
            return None;
        };
        self.project = self.builds[number].0.clone();
        Some(format!("go back to the files of build {number}"))
    }
}

impl Tally {
    fn count(&mut self, edits: usize, command: Command, agreed: &compare::Agreed) {
        self.edits += edits as u64;
        self.builds += 1;
        self.in_release += u64::from(command.release && command.verb != Verb::Check);
        self.with_kept_code += u64::from(agreed.has_kept_code);
        self.with_warnings += u64::from(agreed.has_warnings);
        match &agreed.error {
            Some(error) => *self.errors.entry(error.split(['[', ']']).nth(1).unwrap_or(error).into()).or_default() += 1,
            None => self.succeeded += 1,
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { edits, builds, in_release, with_kept_code, succeeded, with_warnings, .. } = self;
        self.differences.iter().try_for_each(|difference| writeln!(formatter, "{difference}"))?;
        writeln!(
            formatter,
            "{builds} builds after {edits} edits agree with clean ones, {in_release} of them in release, \
             and {with_kept_code} of those on kept code"
        )?;
        let errors = Vec::from_iter(self.errors.iter().map(|(code, count)| format!("{count} {code}")));
        write!(formatter, "{succeeded} succeeded, {with_warnings} had warnings; first errors: {}", errors.join(", "))
    }
}

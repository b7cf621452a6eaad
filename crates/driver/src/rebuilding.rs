//! Checking a package on what its last successful build has kept, and from nothing where that will not do.
//!
//! Errors are only ever reported by a check from nothing, so they do not depend on what was built before.

mod kept;

use std::path::PathBuf;
use std::rc::Rc;

use dino_diagnostics::Diagnostic;
use dino_nir::DefId;
use dino_rebuild::{Calls, Revision, StartOver, Summary, Traits, Workspace};
use dino_typeck::{Checker, Options};

pub use self::kept::{Kept, ObjectKeys};
use crate::cache::Cache;
use crate::digest::Digest;
use crate::inputs::Inputs;
use crate::parallel;
use crate::report::{Report, Result};
use crate::session::Session;
use crate::timings::Timings;

pub struct Rebuilder<'a> {
    pub cache: &'a Cache,
    /// Of all that the work depends on, but for the source files.
    pub key: Digest,
    pub libraries: Rc<[Rc<Summary>]>,
    /// Whether the work takes in each file that has been read, as `check` and `test` do for a lone file.
    pub takes_files_read: bool,
    pub options: Options,
    pub timings: &'a Timings,
}

/// One try at the work.
pub struct Attempt<'c, 's> {
    pub session: &'s Session,
    pub checker: &'c Checker<'s>,
    pub revision: Revision<'s>,
    pub objects: ObjectKeys,
}

pub enum Stop {
    StartOver(StartOver),
    Failed(Report),
}

pub struct Finished<T> {
    pub outcome: T,
    /// All that it depends on.
    pub inputs: Inputs,
    /// For [`Rebuilder::keep`].
    pub kept: Option<Kept>,
}

impl Rebuilder<'_> {
    /// Does `work` once or twice, each time in a session that `start` makes.
    pub fn run<T>(
        &self,
        start: impl Fn() -> Session,
        work: impl Fn(&mut Attempt) -> Result<T, Stop>,
    ) -> Result<Finished<T>> {
        if let Some((kept, edited)) = self.timings.time("cache", || Kept::load(self.cache, self.key)) {
            let (lines, cache, objects) = (self.timings.lines(), self.cache, kept.objects.clone());
            let attempt = || self.attempt(start(), Some((kept, edited.ok_or(StartOver::OTHER_FILES)?)), &work);
            // Most will be linked again, and the other cores have little to do until then.
            let verify_objects = || objects.values().rev().for_each(|key| _ = cache.file(*key));
            let StartOver(reason) = match parallel::beside(verify_objects, attempt).1 {
                Ok(finished) => return Ok(finished),
                Err(Stop::StartOver(reason)) => reason,
                Err(Stop::Failed(_)) => StartOver::ERROR,
            };
            self.timings.replace_lines(lines, || format!("started over, since {reason}"));
        }
        self.attempt(start(), None, &work).map_err(Stop::into_report)
    }

    pub fn keep(&self, kept: Option<Kept>) {
        Kept::store(kept, self.cache, self.key);
    }

    fn attempt<T>(
        &self,
        session: Session,
        kept: Option<(Kept, Vec<PathBuf>)>,
        work: impl Fn(&mut Attempt) -> Result<T, Stop>,
    ) -> Result<Finished<T>, Stop> {
        let on_disk = session.modules.on_disk().filter(|package| session.resolver.is_source(*package));
        let workspace =
            Workspace { resolver: &session.resolver, sources: &*session.modules, watched: on_disk.collect() };
        let (libraries, files_read) = (self.libraries.clone(), || session.resolver.modules_read(session.package).len());
        let files_used = self.takes_files_read.then(|| session.all_items()).map(|_| files_read());
        let (revision, inputs, objects) = match kept {
            None => (Revision::from_nothing(workspace, libraries), Inputs::default(), ObjectKeys::new()),
            Some((Kept { inputs, objects, record }, files)) => {
                session.modules.expect_few();
                let module =
                    |file| workspace.watched.iter().find_map(|&it| Some((it, session.modules.module_at(it, file)?)));
                let edited: Vec<_> =
                    files.iter().map(|file| module(file)).collect::<Option<_>>().ok_or(StartOver::OTHER_FILES)?;
                let revise = || Revision::after_edits(workspace, libraries, record, &edited);
                (self.timings.time("check", revise)?, inputs, objects)
            }
        };
        let checker = Checker::building_on(&session.resolver, self.options, revision.earlier());
        let mut attempt = Attempt { session: &session, checker: &checker, revision, objects };
        self.timings.time("check", || attempt.revision.clear_affected(&checker));
        if files_used.is_some_and(|used| used != files_read()) {
            return Err(StartOver::OTHER_FILES.into());
        }
        let outcome = work(&mut attempt)?;

        let Attempt { revision, objects, .. } = attempt;
        let record = self.timings.time("cache", || revision.into_record(&checker));
        let inputs = inputs.joined(session.modules.inputs()).ok_or(StartOver("a file was saved during the build"))?;
        let explain = |StartOver(reason): &StartOver| self.timings.count(|| format!("kept no record, since {reason}"));
        let kept = record.inspect_err(explain).ok().map(|record| Kept { inputs: inputs.clone(), objects, record });
        // The process is about to end, which frees these faster than dropping them would.
        std::mem::forget(checker);
        std::mem::forget(session);
        Ok(Finished { outcome, inputs, kept })
    }
}

impl Attempt<'_, '_> {
    /// One that only builds on `libraries`.
    pub fn alone<T>(
        session: &Session,
        libraries: Rc<[Rc<Summary>]>,
        options: Options,
        work: impl FnOnce(Attempt) -> Result<T, Stop>,
    ) -> Result<T> {
        let workspace = Workspace { resolver: &session.resolver, sources: &*session.modules, watched: Vec::new() };
        let revision = Revision::from_nothing(workspace, libraries);
        let checker = &Checker::building_on(&session.resolver, options, revision.earlier());
        work(Attempt { session, checker, revision, objects: ObjectKeys::new() }).map_err(Stop::into_report)
    }

    /// Checks the rest of what the checker's roots reach. Takes what has been found, with the package's warnings if it
    /// `warns`. There are calls unless there are errors.
    pub fn conclude(
        &mut self,
        traits_of: &dyn Fn(DefId) -> Traits,
        warns: bool,
    ) -> Result<(Option<Calls>, Vec<Diagnostic>), StartOver> {
        let (session, checker) = (self.session, self.checker);
        let (mut found, mut calls) = (session.take_diagnostics(checker), None);
        if !found.iter().any(Diagnostic::is_error) {
            let warned = warns.then_some(session.package);
            let followed = calls.insert(Calls::follow(&mut self.revision, checker, traits_of, warned)?);
            found.append(&mut followed.warnings);
        } else if self.revision.is_from_nothing() && warns {
            found.extend(checker.warnings(|item| item.package == session.package));
        }
        found.extend(session.take_diagnostics(checker));
        if found.iter().any(Diagnostic::is_error) && !self.revision.is_from_nothing() {
            return Err(StartOver::ERROR);
        }
        Ok((calls, session.resolver.to_show(&[session.package], found)))
    }
}

impl Stop {
    fn into_report(self) -> Report {
        match self {
            Self::Failed(report) => report,
            Self::StartOver(StartOver(reason)) => unreachable!("a build from nothing has stopped, since {reason}"),
        }
    }
}

impl From<StartOver> for Stop {
    fn from(reason: StartOver) -> Self {
        Self::StartOver(reason)
    }
}

impl From<Report> for Stop {
    fn from(report: Report) -> Self {
        Self::Failed(report)
    }
}

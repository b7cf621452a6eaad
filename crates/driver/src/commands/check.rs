//! `dinoc check` and `dinoc types`, which look at every item of a package.

use std::rc::Rc;

use dino_diagnostics::Diagnostic;
use dino_nir::{DefId, DefKind, Names};
use dino_rebuild::StartOver;
use dino_resolve::Sources;
use dino_typeck::Checker;

use super::Context;
use super::emit::front_end_dump;
use crate::cache::Cache;
use crate::cli::{CheckArgs, SourceArgs, Stage, TypesArgs};
use crate::digest::Digest;
use crate::project::{Origin, Package};
use crate::rebuilding::{Attempt, Finished, Rebuilder, Stop};
use crate::report::{Report, Result};
use crate::session::{Archives, Session};
use crate::testing::{add_tests_folder, note_uses_by_tests};

impl Context {
    pub(super) fn check(&self, args: &CheckArgs) -> Result<()> {
        let project = self.load_project(&args.source.path)?;
        let package = &project.packages[project.root()];
        self.terminal.progress("Checking", package);
        let start = || {
            let session = self.timings.time("load", || Session::new(&project, project.root(), &Archives::default()));
            add_tests_folder(package, &session);
            session
        };
        let report = if args.emit.is_some() || args.source.shuffle_seed.is_some() {
            self.check_afresh(args, package, &start())?
        } else {
            let (cache, options) = (&Cache::of_project(&project), options(&args.source, None));
            let key = Digest::of(&("check", env!("DINO_COMPILER_IDENTITY"), project.digest(), options.max_passes));
            let (libraries, takes_files_read) = (Rc::default(), matches!(package.origin, Origin::LoneFile(_)));
            let rebuilder = Rebuilder { cache, key, libraries, takes_files_read, options, timings: &self.timings };
            let Finished { outcome, kept, .. } = rebuilder.run(start, |attempt| self.check_again(package, attempt))?;
            self.timings.time("cache", || rebuilder.keep(kept));
            outcome
        };
        self.terminal.report(&report);
        self.finished("checking");
        Ok(())
    }

    /// Gives the warnings. What it is asked to print needs every item to be inferred.
    fn check_afresh(&self, args: &CheckArgs, package: &Package, session: &Session) -> Result<Report> {
        let checker = Checker::new(&session.resolver, options(&args.source, args.emit));
        self.check_all(session, &checker, args.source.shuffle_seed);
        session.count_work(package, &checker, &self.timings);
        if let Some(text) = args.emit.and_then(|stage| front_end_dump(stage, session, &checker)) {
            self.terminal.print(&text)?;
        }
        self.check_tests_folder(session, &checker);
        let lints = self.timings.time("lint", || session.resolver.lint(session.package));
        session.report(session.take_findings(&checker, &[session.package], lints)).unless_errors()
    }

    /// Gives the warnings.
    fn check_again(&self, package: &Package, attempt: &mut Attempt) -> Result<Report, Stop> {
        let (session, checker, is_whole) = (attempt.session, attempt.checker, attempt.revision.is_from_nothing());
        let mut found = Vec::new();
        // An error means starting over, and is likeliest in these.
        if !is_whole {
            let modules = attempt.revision.affected_modules().into_iter().filter(|it| it.package == session.package);
            let items = Vec::from_iter(modules.flat_map(|module| session.resolver.items_of_file(module)));
            self.timings.time("check", || checker.check_items(&items));
            found = session.take_diagnostics(checker);
            if found.iter().any(Diagnostic::is_error) {
                return Err(StartOver::ERROR.into());
            }
        }
        self.check_all(session, checker, None);
        session.count_work(package, checker, &self.timings);
        self.check_tests_folder(session, checker);
        let (_, concluded) = self.timings.time("check", || attempt.conclude(&|_| 0, true))?;
        let lint = || match is_whole {
            true => Some(session.resolver.lint(session.package)),
            false => session.resolver.lint_apart(session.package),
        };
        let lints =
            self.timings.time("lint", lint).ok_or(StartOver("a dependency may call a method that seems unused"))?;
        let found = [concluded, found, lints, session.take_diagnostics(checker)].concat();
        Ok(session.report(session.resolver.to_show(&[session.package], found)).unless_errors()?)
    }

    fn check_tests_folder(&self, session: &Session, checker: &Checker) {
        if let Some(tests) = session.modules.tests_package() {
            self.timings.time("check", || checker.check_items(&session.resolver.all_items(tests)));
        }
    }

    pub(super) fn types(&self, TypesArgs { source: args, general }: &TypesArgs) -> Result<()> {
        let project = self.load_project(&args.path)?;
        let session = self.timings.time("load", || Session::new(&project, project.root(), &Archives::default()));
        let checker = Checker::new(&session.resolver, options(args, None));
        let mut items = self.check_all(&session, &checker, args.shuffle_seed);
        let outcome = session.stop_at_errors(&checker);
        if !general {
            note_uses_by_tests(&project.packages[project.root()], &session, &checker);
        }
        let queries = checker.queries();
        let signature = |item| if *general { checker.signature(item).to_string() } else { queries.signature(item) };
        let def = |item: &DefId| session.resolver.def(*item);
        items.retain(|item| matches!(def(item).kind, DefKind::Function | DefKind::Const | DefKind::Global));
        items.retain(|item| !session.resolver.header(*item).is_script());
        items.sort_by_cached_key(|item| (session.modules.file(def(item).span.file).name.clone(), def(item).span.start));
        let files: Vec<_> = items.chunk_by(|a, b| def(a).span.file == def(b).span.file).collect();
        for items in &files {
            if files.len() > 1 {
                self.terminal.print(&format!("// {}\n", session.modules.file(def(&items[0]).span.file).name))?;
            }
            self.terminal.print(&items.iter().map(|&item| signature(item) + "\n").collect::<String>())?;
        }
        outcome
    }

    fn check_all(&self, session: &Session, checker: &Checker, shuffle_seed: Option<u64>) -> Vec<DefId> {
        for module in shuffle_seed.map(|seed| session.shuffle_files(seed, true)).unwrap_or_default() {
            session.resolver.items_of_file(module);
        }
        let mut items = self.timings.time("resolve", || session.all_items());
        if let Some(seed) = shuffle_seed {
            fastrand::Rng::with_seed(seed).shuffle(&mut items);
        }
        self.timings.time("check", || session.check_all(checker, &items));
        items
    }
}

fn options(args: &SourceArgs, emit: Option<Stage>) -> dino_typeck::Options {
    let SourceArgs { max_passes, shuffle_seed, .. } = *args;
    dino_typeck::Options { max_passes, shuffle_seed, trace: emit == Some(Stage::Inference) }
}

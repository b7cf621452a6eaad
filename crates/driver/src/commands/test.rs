//! `dinoc test`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use dino_diagnostics::SourceMap;

use super::Context;
use super::build::settings;
use crate::build::{Builder, default_output};
use crate::cli::{SourceArgs, TestArgs};
use crate::inputs::EXTENSION;
use crate::project::{Location, Origin, TESTS_FOLDER, manifest};
use crate::report::{Report, Result, io_error};
use crate::runner::Runner;
use crate::testing::{Harness, Outcome, Test};

/// What the command line asks to be tested.
struct Selection {
    /// A folder of the package, or a lone file.
    path: PathBuf,
    /// The one file of the package whose tests are run, from the package's folder.
    file: Option<PathBuf>,
    filter: String,
}

impl Context {
    pub(super) fn test(&self, args: &TestArgs) -> Result<()> {
        let selection = Selection::of(args)?;
        let source = SourceArgs { path: selection.path.clone(), max_passes: None, shuffle_seed: None };
        let settings = settings(&source, &args.machine)?;
        let runner = Runner::of(settings.target)?;
        let project = self.load_project(&selection.path)?;
        let package = &project.packages[project.root()];
        let scratch = tempfile::tempdir().map_err(|error| io_error("write in", &std::env::temp_dir(), &error))?;
        let (program, folder) = match &package.origin {
            Origin::Folder { folder, .. } => {
                (default_output(&project, settings.profile, args.machine.target).with_extension("tests"), &**folder)
            }
            _ => (scratch.path().join("tests"), Path::new(".")),
        };
        let all = Builder::new(&project, &settings, &self.terminal, &self.timings).build_tests(&program)?;
        let tests: Vec<_> = all.iter().filter(|test| selection.holds(test)).cloned().collect();
        if args.list {
            return self.terminal.print(&tests.iter().map(|test| format!("{}\n", test.name)).collect::<String>());
        }
        let count =
            if tests.len() < all.len() { format!("{} of {}", tests.len(), all.len()) } else { all.len().to_string() };
        self.terminal.progress("Running", format_args!("{count} test{}", if all.len() == 1 { "" } else { "s" }));
        let jobs = args.jobs.or(std::thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN);
        let harness = Harness { package: package.name, runner, program: &program, folder, jobs };
        let outcomes =
            self.timings.time("run", || harness.run_all(&tests, |outcomes| self.follow(&tests, outcomes)))?;
        self.sum_up(&tests, &outcomes, args.show_output)
    }

    /// Each name is shown before its test is waited for, so the last one shown is that of a test that hangs.
    fn follow(&self, tests: &[Test], outcomes: &mut dyn Iterator<Item = Result<Outcome>>) -> Result<Vec<Outcome>> {
        let show = |text: &str| if self.terminal.shows_progress() { self.terminal.print(text) } else { Ok(()) };
        let mut finished = Vec::new();
        for test in tests {
            show(&format!("test {} ... ", test.name))?;
            let outcome = outcomes.next().expect("each test has an outcome")?;
            show(if outcome.failure.is_none() { "ok\n" } else { "FAILED\n" })?;
            finished.push(outcome);
        }
        Ok(finished)
    }

    fn sum_up(&self, tests: &[Test], outcomes: &[Outcome], shows_all_output: bool) -> Result<()> {
        for (Test { name, file, line, .. }, Outcome { failure, output }) in tests.iter().zip(outcomes) {
            if failure.is_some() || shows_all_output && !output.is_empty() {
                let (verdict, end) =
                    (failure.as_deref().unwrap_or("passed"), if output.is_empty() { "" } else { "\n" });
                let output = output.strip_suffix('\n').unwrap_or(output);
                self.terminal.print(&format!("\n---- {name} {verdict} ({file}:{line})\n{output}{end}"))?;
            }
        }
        let failed = outcomes.iter().filter(|outcome| outcome.failure.is_some()).count();
        let gap = if failed > 0 || self.terminal.shows_progress() && !tests.is_empty() { "\n" } else { "" };
        self.terminal.print(&format!("{gap}{} passed, {failed} failed\n", tests.len() - failed))?;
        if failed == 0 { Ok(()) } else { Err(Report::new(Vec::new(), SourceMap::new())) }
    }
}

impl Selection {
    fn of(args: &TestArgs) -> Result<Self> {
        let (path, filter) = match (&args.path, &args.filter) {
            (Some(word), None) if !is_path(word) => (Path::new("."), word.to_string_lossy().into_owned()),
            (path, filter) => (path.as_deref().unwrap_or(Path::new(".")), filter.clone().unwrap_or_default()),
        };
        let Some((folder, file)) = in_package(path) else {
            return Ok(Self { path: path.to_owned(), file: None, filter });
        };
        Ok(Self { path: folder, file: Some(file), filter })
    }

    fn holds(&self, test: &Test) -> bool {
        test.name.contains(&self.filter) && self.file.as_ref().is_none_or(|file| file == Path::new(&test.file))
    }
}

/// The package or the lone file that is tested.
pub(super) fn path_of(args: &TestArgs) -> Result<PathBuf> {
    Ok(Selection::of(args)?.path)
}

/// A word such as `parser` is a filter even beside a folder of that name, unless that is a package.
fn is_path(word: &Path) -> bool {
    word.as_os_str().as_encoded_bytes().contains(&b'/')
        || [".", "..", manifest::FILE_NAME].iter().any(|name| word == Path::new(name))
        || word.extension().is_some_and(|extension| extension == EXTENSION)
        || !word.as_os_str().is_empty() && word.join(manifest::FILE_NAME).exists()
}

/// If `path` is a file in a package's `src` or `tests`, the package's folder and the path from there.
fn in_package(path: &Path) -> Option<(PathBuf, PathBuf)> {
    let file = path.canonicalize().ok().filter(|file| file.is_file())?;
    let Location::Package(folder) = Location::of(file.parent()?).ok()? else { return None };
    let inside = file.strip_prefix(&folder).ok()?.to_owned();
    (inside.starts_with("src") || inside.starts_with(TESTS_FOLDER)).then_some((folder, inside))
}

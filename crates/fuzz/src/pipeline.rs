//! Takes mutated programs through the compiler in this process, as far as LLVM IR.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use dino_codegen_llvm::{Optimization, Options, Output, Target};
use dino_diagnostics::{Code, Colors, Diagnostic};
use dino_mir::Linking;
use dino_nir::PkgId;
use dino_package::Archive;
use dino_typeck::Checker;
use dinoc::build::Backend;
use dinoc::debug_sources::DebugInfo;
use dinoc::project::Project;
use dinoc::report::Result;
use dinoc::session::{Archives, Session};
use fastrand::Rng;
use walkdir::WalkDir;

use crate::mutate::mutate;
use crate::text::try_text;

/// What takes longer counts as a hang.
const PATIENCE: Duration = Duration::from_secs(120);
const LONGEST_ORIGINAL: usize = 4000;

#[derive(Debug, Default)]
pub struct Tally {
    /// The seed and the text of each that gave valid code.
    pub compiled: Vec<(u64, String)>,
    pub refused: usize,
    /// The files on which the compiler panicked or hung, or offered a fix that leaves its error.
    pub failures: Vec<PathBuf>,
}

/// The small programs in these folders, in a fixed order.
pub fn corpus(folders: &[PathBuf]) -> Vec<String> {
    let files = folders.iter().flat_map(|folder| WalkDir::new(folder).sort_by_file_name()).flatten();
    let sources = files.filter(|file| file.path().extension().is_some_and(|it| it == "dino"));
    let texts = sources.filter_map(|file| fs::read_to_string(file.path()).ok());
    texts.filter(|text| text.contains("fn main") && text.len() <= LONGEST_ORIGINAL).collect()
}

/// Each mutant is a file in `folder` until it has passed, so even a crash of this process leaves its cause behind.
/// A hang ends the campaign.
pub fn try_mutants(corpus: Vec<String>, seeds: impl Iterator<Item = u64> + Send + 'static, folder: &Path) -> Tally {
    fs::create_dir_all(folder).expect("the folder can be made");
    let (started, files) = channel();
    let (finished, outcomes) = channel();
    let folder = folder.to_owned();
    std::thread::spawn(move || {
        let mut archives = None;
        for seed in seeds {
            let (mut rng, file) = (Rng::with_seed(seed), folder.join(format!("mutant-{seed}.dino")));
            let original = &corpus[rng.usize(..corpus.len())];
            let text = mutate(original, &corpus, &mut rng);
            let project = project_of(&file, &text);
            let archives = archives.get_or_insert_with(|| builtins(&project));
            let optimization = if rng.bool() { Optimization::Full } else { Optimization::None };
            _ = started.send((seed, file, text.clone()));
            let attempt = || {
                try_text(text.as_bytes());
                compiles(&project, archives, optimization) || {
                    check_fixes(&folder.join("mended.dino"), &text, archives);
                    false
                }
            };
            _ = finished.send(catch_unwind(AssertUnwindSafe(attempt)).ok());
        }
    });
    let mut tally = Tally::default();
    for (seed, file, text) in files {
        match outcomes.recv_timeout(PATIENCE) {
            Ok(Some(compiled)) => {
                tally.compiled.extend(compiled.then_some((seed, text)));
                tally.refused += usize::from(!compiled);
                _ = fs::remove_file(file);
            }
            outcome => {
                eprintln!("failed on {}", file.display());
                tally.failures.push(file);
                if outcome == Err(RecvTimeoutError::Timeout) {
                    break;
                }
            }
        }
    }
    tally
}

/// Applies each fix that `texts` are offered, by itself, and gives how many there were. It panics if one leaves its
/// error, or drops a `Result`.
pub fn try_fixes(texts: &[String], folder: &Path) -> usize {
    fs::create_dir_all(folder).expect("the folder can be made");
    let (file, mut archives) = (folder.join("mistaken.dino"), None);
    let fixes_of = |text: &String| {
        let project = project_of(&file, text);
        check_fixes(&file, text, archives.get_or_insert_with(|| builtins(&project)))
    };
    texts.iter().map(fixes_of).sum()
}

fn check_fixes(file: &Path, text: &str, archives: &Archives) -> usize {
    let errors_of = |text: &str| {
        let project = project_of(file, text);
        let session = Session::new(&project, project.root(), archives);
        let checker = Checker::new(&session.resolver, dino_typeck::Options::default());
        session.check_all(&checker, &session.all_items());
        session.report(session.take_findings(&checker, &[session.package], Vec::new())).diagnostics
    };
    // Spans do not count a byte-order mark.
    let text = text.trim_start_matches('\u{feff}');
    let errors = errors_of(text);
    let fixed = errors.iter().filter_map(|error| Some((error, error.fix.as_ref()?))).inspect(|(error, fix)| {
        let count =
            |all: &[Diagnostic]| all.iter().filter(|it| (it.code, &it.message) == (error.code, &error.message)).count();
        let mended = [&text[..fix.span.start as usize], &fix.replacement, &text[fix.span.end as usize..]].concat();
        let after = errors_of(&mended);
        assert!(count(&after) < count(&errors), "the fix of {error:?} leaves it in:\n{mended}");
        // One that the error has only hidden is not the fix's doing, so only those that the fix has touched count.
        let dropped = |all: &[Diagnostic], end: u32| {
            let places = all.iter().filter(|it| it.code == Code::UnusedResult).map(|it| it.labels[0].span);
            places.filter(|place| fix.span.start <= place.end && place.end <= end).count()
        };
        let end = fix.span.start + fix.replacement.len() as u32;
        assert!(
            error.code == Code::Syntax || dropped(&after, end) <= dropped(&errors, fix.span.end),
            "the fix of {error:?} drops a `Result`:\n{mended}"
        );
    });
    fixed.count()
}

fn project_of(file: &Path, text: &str) -> Project {
    fs::write(file, text).expect("the program can be written");
    Project::load(file).expect("a lone file is a project")
}

/// `prim` and `std`, resolved once.
fn builtins(project: &Project) -> Archives {
    let session = Session::of_builtins(project);
    let archive = |package| {
        let bytes = dino_package::write(&session.resolver.export(package), &[], None);
        Rc::new(Archive::open(bytes, "std").expect("an archive that was just written can be read"))
    };
    Archives { builtins: Some([PkgId::PRIM, PkgId::STD].map(archive)), ..Archives::default() }
}

fn compiles(project: &Project, archives: &Archives, optimization: Optimization) -> bool {
    let Err(report) = compile(project, archives, optimization) else { return true };
    assert!(report.has_errors(), "a program was refused with no error");
    let mut renderer = dino_diagnostics::Renderer::new(&report.sources, Colors::Plain);
    for diagnostic in &report.diagnostics {
        renderer.render(diagnostic);
        dino_diagnostics::to_json(diagnostic, &report.sources);
    }
    false
}

/// Does the work of both `dinoc check` and `dinoc build`. The passes of MIR run as `optimization` says, and LLVM's
/// never.
fn compile(project: &Project, archives: &Archives, optimization: Optimization) -> Result<()> {
    let session = Session::new(project, project.root(), archives);
    let checker = Checker::new(&session.resolver, dino_typeck::Options::default());
    session.check_all(&checker, &session.all_items());
    session.resolver.lint(session.package);
    let (checked, _) = session.check_reached(&checker)?;
    let target = Target::host().expect("dinoc runs on this machine");
    let backend = |optimization| Backend {
        target,
        options: Options { optimization, debug_info: true, ..Options::default() },
        debug_info: DebugInfo::Full,
        parallelism: Default::default(),
        partition: true,
    };
    let lowered = backend(optimization).for_program(&session, &checker).lower(
        &session,
        &checker,
        &checked,
        Linking::WholeProgram,
    )?;
    for unit in &lowered.units {
        backend(Optimization::None).emit(unit, Output::LlvmIr);
        // LLVM's objects would take too long.
        _ = (optimization == Optimization::None).then(|| dino_codegen_x64::emit(unit));
    }
    Ok(())
}

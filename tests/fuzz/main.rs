//! Short, seeded runs of the tools in `crates/fuzz`.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::Path;

use dino_fuzz::differential::{Bench, Build, Depth, Form};
use dino_fuzz::edits::try_edits;
use dino_fuzz::generate::{Kind, generate};
use dino_fuzz::large::{SHAPES, past_the_limits};
use dino_fuzz::pipeline::{corpus, try_fixes, try_mutants};
use dino_fuzz::rebuilds::{Profiles, try_rebuilds};

#[test]
fn generated_programs_do_what_the_evaluator_says() {
    let bench = bench("programs");
    let cases = [
        (0..12, Build::default()),
        (0..12, Build { form: Form::Erased, depth: Depth::Check, ..Build::default() }),
        (12..20, Build { form: Form::Erased, ..Build::default() }),
        (20..23, Build { release: true, ..Build::default() }),
    ];
    for (numbers, build) in cases {
        // Seeds that are close together have the same types.
        let programs: Vec<_> = numbers.map(|number| generate(Kind::Mixed, number * 5)).collect();
        bench.test(&programs, &build).unwrap_or_else(|failure| panic!("{failure}"));
    }
}

#[test]
fn optimised_loops_panic_where_the_evaluator_says() {
    assert_passes(Kind::Loops, 85..115, true);
}

#[test]
fn parallel_sections_change_only_what_the_evaluator_allows() {
    assert_passes(Kind::Parallel, 0..48, false);
}

/// The formatter gives a result only if that has the same tree and comments, and formats to itself.
#[test]
fn generated_programs_can_be_formatted() {
    let (bench, programs) = (bench("format"), Vec::from_iter((100..125).map(|seed| generate(Kind::Mixed, seed))));
    bench.write(&dino_fuzz::source::project(&programs).files);
    let dinoc = |arguments: &[&str]| {
        assert_cmd::Command::new(&bench.dinoc).current_dir(&bench.folder).args(arguments).arg(".").assert()
    };
    dinoc(&["fmt", "--check"]).code(1);
    dinoc(&["fmt"]).success();
    dinoc(&["fmt", "--check"]).success();
}

#[test]
fn a_mutated_program_gets_a_diagnostic_or_valid_code() {
    let conformance = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/conformance");
    let tally = try_mutants(corpus(&[conformance]), 0..100, &bench("mutants").folder);
    assert!(tally.failures.is_empty(), "{:?}", tally.failures);
    assert_eq!(tally.compiled.len() + tally.refused, 100);
    for (seed, text) in &tally.compiled[..5] {
        bench("safety").test_safety(text).unwrap_or_else(|failure| panic!("seed {seed}: {failure}"));
    }
}

#[test]
fn a_fix_removes_its_error() {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests");
    let mut texts = corpus(&["conformance", "programs"].map(|folder| tests.join(folder)));
    texts.retain(|text| text.contains("//~ error"));
    let fixes = try_fixes(&texts, &bench("fixes").folder);
    assert!(fixes >= 10, "only {fixes} fixes were offered");
}

#[test]
fn an_incremental_build_equals_a_clean_one() {
    try_edits(&bench("edits"), 0, 4).unwrap_or_else(|failure| panic!("{failure}"));
}

#[test]
fn nothing_goes_stale_across_modules_and_packages() {
    let tally = try_rebuilds(&bench("rebuilds"), 0, 40, Profiles::Debug, NonZeroUsize::MIN);
    assert!(tally.differences.is_empty() && tally.succeeded > tally.builds / 2, "{tally}");
}

#[test]
fn large_programs_compile() {
    let bench = bench("large");
    for shape in &SHAPES {
        let size = (shape.full_size / 25).max(250);
        shape.test(size, &bench, &Build::default()).unwrap_or_else(|failure| panic!("{}: {failure}", shape.name));
    }
}

#[test]
fn programs_past_the_limits_are_refused() {
    let bench = bench("limits");
    for excess in past_the_limits() {
        excess.test(&bench).unwrap_or_else(|failure| panic!("{}: {failure}", excess.name));
    }
}

fn assert_passes(kind: Kind, seeds: Range<u64>, release: bool) {
    let (bench, programs) = (bench(&format!("{kind:?}")), Vec::from_iter(seeds.map(|seed| generate(kind, seed))));
    let tested = bench.test(&programs, &Build { release, ..Build::default() });
    assert_eq!(tested.unwrap_or_else(|failure| panic!("{failure}")), programs.len());
}

/// Its folder is kept, so that a failure can be looked into.
fn bench(name: &str) -> Bench {
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let folder = scratch.join("fuzz").join(name);
    _ = std::fs::remove_dir_all(&folder);
    Bench { dinoc: env!("CARGO_BIN_EXE_dinoc").into(), folder, cache: scratch.join("cache") }
}

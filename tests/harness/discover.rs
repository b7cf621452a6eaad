//! Where the cases are: test programs, examples, benchmarks and the code blocks of the docs.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use walkdir::WalkDir;

use crate::case::{Case, Files};
use crate::expectation::Expectation;

const PROGRAM_FOLDERS: [&str; 3] = ["tests/conformance", "tests/programs", "examples"];
const BENCHMARK_FOLDERS: [&str; 2] = ["bench", "bench/multicore"];
const STRESSED_FOLDERS: [&str; 8] = [
    "tests/conformance/parallel",
    "tests/conformance/tasks",
    "tests/programs/collector",
    "tests/programs/ffi",
    "tests/programs/layouts",
    "tests/programs/lowering",
    "tests/programs/parallel",
    "tests/programs/tasks",
];

pub fn all_cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for folder in PROGRAM_FOLDERS {
        find_programs(&repository().join(folder), &mut cases);
    }
    for folder in BENCHMARK_FOLDERS {
        let benchmarks = children(&repository().join(folder)).into_iter().filter(|it| it.join("case.json").exists());
        cases.extend(benchmarks.map(|folder| benchmark(&folder)));
    }
    cases.extend(children(&repository().join("bench/collector")).iter().map(|file| checked_only(file)));
    for page in [repository().join("README.md")].into_iter().chain(children(&repository().join("docs"))) {
        // The blocks of the tour are files of packages, which `cli/tour.rs` puts together.
        if !page.ends_with("tour.md") {
            cases.extend(code_blocks(&page));
        }
    }
    cases
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

fn find_programs(path: &Path, cases: &mut Vec<Case>) {
    let (base, entry) = if path.extension().is_some_and(|extension| extension == "dino") {
        (path.parent().unwrap(), PathBuf::from(path.file_name().unwrap()))
    } else if path.join("app/dino.toml").exists() {
        (path, PathBuf::from("app"))
    } else if path.join("dino.toml").exists() {
        // A package with tests of its own, which `tests/cli` runs.
        return;
    } else {
        return children(path).iter().for_each(|child| find_programs(child, cases));
    };
    let entries =
        WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(|entry| entry.file_name() != "target");
    let files: Files = (entries.map(Result::unwrap).filter(|entry| entry.file_type().is_file()))
        .map(|file| (file.path().strip_prefix(base).unwrap().to_owned(), fs::read(file.path()).unwrap()))
        .collect();
    let mut case = Case::new(name_of(path), entry, files);
    case.stresses_collector = STRESSED_FOLDERS.iter().any(|folder| path.starts_with(repository().join(folder)));
    cases.push(case);
}

fn benchmark(folder: &Path) -> Case {
    #[derive(Deserialize)]
    struct Small {
        small_size: u64,
        small_output: String,
    }
    let small: Small = serde_json::from_slice(&fs::read(folder.join("case.json")).unwrap()).unwrap();
    let expected =
        Expectation { args: vec![small.small_size.to_string()], stdout: small.small_output, ..Expectation::default() };
    Case {
        expected,
        stresses_collector: true,
        ..lone_file(name_of(folder), fs::read(folder.join("main.dino")).unwrap())
    }
}

/// For a program that is run to be measured, and has no output to expect.
fn checked_only(file: &Path) -> Case {
    let mut case = lone_file(name_of(file), fs::read(file).unwrap());
    case.expected.is_check = true;
    case
}

/// A block with no `main` is checked, not run.
fn code_blocks(page: &Path) -> Vec<Case> {
    let text = fs::read_to_string(page).unwrap();
    let sources = text.split("\n```dino\n").skip(1).map(|rest| rest.split("\n```").next().unwrap());
    let case = |(index, source): (usize, &str)| {
        let mut case = lone_file(format!("{}/{}", name_of(page), index + 1), source.into());
        case.expected.is_check |= !source.contains("fn main(") && !source.contains("//>");
        Case { has_snapshot: false, ..case }
    };
    sources.enumerate().map(case).collect()
}

fn lone_file(name: String, source: Vec<u8>) -> Case {
    Case::new(name, "main.dino".into(), vec![("main.dino".into(), source)])
}

fn name_of(path: &Path) -> String {
    let path = path.strip_prefix(repository()).unwrap();
    path.strip_prefix("tests").unwrap_or(path).with_extension("").display().to_string()
}

fn children(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

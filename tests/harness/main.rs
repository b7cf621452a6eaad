//! Builds and runs every Dino program of the repository, and compares what happens with what its comments expect.
//!
//! tests/README.md describes the comments.

mod case;
mod discover;
mod erase;
mod expectation;

use libtest_mimic::{Arguments, Trial};

use crate::case::Profile;

/// The cases that also run with the annotations of their functions erased.
const ERASED_FOLDERS: [&str; 4] = ["conformance/", "bench/", "examples/", "programs/collector/"];
/// Its annotations matter: only a generic function follows the constants passed to it.
const INDEXES_A_TUPLE_BY_A_PARAMETER: &str = "conformance/index/tuples";

fn main() -> std::process::ExitCode {
    let mut trials = Vec::new();
    for case in discover::all_cases() {
        let is_erasable = !case.expected.has_errors() && ERASED_FOLDERS.iter().any(|it| case.name.starts_with(it));
        let is_erasable = is_erasable && case.name != INDEXES_A_TUPLE_BY_A_PARAMETER;
        if let Some(erased) = is_erasable.then(|| erase::without_annotations(&case)).flatten() {
            trials.push(Trial::test(format!("{}::erased", case.name), move || erased.run(Profile::Debug)));
        }
        let profiles = if case.expected.is_check { &Profile::ALL[..1] } else { &Profile::ALL[..] };
        for &profile in profiles {
            let case = case.clone();
            trials.push(Trial::test(format!("{}::{}", case.name, profile.name()), move || case.run(profile)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

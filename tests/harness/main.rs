//! Builds and runs every Dino program of the repository, and compares what happens with what its comments expect.
//!
//! tests/README.md describes the comments.

mod case;
mod discover;
mod expectation;

use libtest_mimic::{Arguments, Trial};

use crate::case::Profile;

fn main() -> std::process::ExitCode {
    let mut trials = Vec::new();
    for case in discover::all_cases() {
        let profiles = if case.expected.is_check { &Profile::ALL[..1] } else { &Profile::ALL[..] };
        for &profile in profiles {
            let case = case.clone();
            trials.push(Trial::test(format!("{}::{}", case.name, profile.name()), move || case.run(profile)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

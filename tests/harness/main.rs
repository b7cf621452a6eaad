//! Builds and runs every Dino program of the repository, and compares what happens with what its comments expect.
//!
//! tests/README.md describes the comments.

mod case;
mod discover;
mod erase;
mod expectation;

use dino_codegen_llvm::{Arch, System, Target};
use libtest_mimic::{Arguments, Trial};

use crate::case::{Case, Profile};

/// The cases that also run with the annotations of their functions erased.
const ERASED_FOLDERS: [&str; 4] = ["conformance/", "bench/", "examples/", "programs/collector/"];
/// Its annotations matter: only a generic function follows the constants passed to it.
const INDEXES_A_TUPLE_BY_A_PARAMETER: &str = "conformance/index/tuples";
/// Long programs that pin what the checker accepts, and so are not also optimised.
const FIRST_TIME: &str = "programs/first_time/";
/// The cases that also run on the other targets.
const PORTABLE_FOLDERS: [&str; 5] =
    ["conformance/", "bench/", "programs/ffi/", "programs/parallel/", "programs/tasks/"];

fn main() -> std::process::ExitCode {
    let mut trials = Vec::new();
    for case in discover::all_cases() {
        let is_erasable = !case.expected.has_errors() && ERASED_FOLDERS.iter().any(|it| case.name.starts_with(it));
        let is_erasable = is_erasable && case.name != INDEXES_A_TUPLE_BY_A_PARAMETER;
        if let Some(erased) = is_erasable.then(|| erase::without_annotations(&case)).flatten() {
            trials.push(Trial::test(format!("{}::erased", case.name), move || erased.run(Profile::Debug)));
        }
        let profiles = if case.expected.is_check || case.name.starts_with(FIRST_TIME) {
            &Profile::ALL[..1]
        } else {
            &Profile::ALL[..]
        };
        for &profile in profiles {
            let case = case.clone();
            trials.push(Trial::test(format!("{}::{}", case.name, profile.name()), move || case.run(profile)));
        }
        trials.extend(on_other_targets(&case));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// A case that is not run ends before the target matters.
fn on_other_targets(case: &Case) -> Vec<Trial> {
    let is_run = !case.expected.has_errors() && !case.expected.is_check;
    if !is_run || case.expected.is_host_only || !PORTABLE_FOLDERS.iter().any(|it| case.name.starts_with(it)) {
        return Vec::new();
    }
    let trial = |target: Target, profile: Profile| {
        let name = format!("{}::{}::{}", case.name, target.arch.name(), profile.name());
        let stresses_collector = case.stresses_collector && !case.name.starts_with("bench/");
        let case = Case { target: Some(target), has_snapshot: false, stresses_collector, ..case.clone() };
        Trial::test(name, move || case.run(profile))
    };
    let targets = Target::ALL.into_iter().filter(|target| !target.is_host() && target.system != System::MacOs);
    let targets = targets.filter(|target| !case.expected.is_native_only || target.system != System::Wasi);
    let runs = targets.flat_map(|target| Profile::ALL.map(|profile| (target, profile)));
    runs.filter(|(target, profile)| has_its_turn(case, *target, *profile))
        .map(|(it, profile)| trial(it, profile))
        .collect()
}

/// To save time, a conformance case runs on Arm in one profile and on RISC-V in the other, unless `PROFILES=all`.
fn has_its_turn(case: &Case, target: Target, profile: Profile) -> bool {
    let takes_turns = case.name.starts_with("conformance/") && target.system != System::Wasi;
    let is_arms_turn_to_optimise = case.name.len().is_multiple_of(2);
    let optimises = (target.arch == Arch::Aarch64) == is_arms_turn_to_optimise;
    !takes_turns
        || optimises == matches!(profile, Profile::Release)
        || std::env::var("PROFILES").is_ok_and(|it| it == "all")
}

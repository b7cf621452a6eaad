//! The units of a release build, and the effort that each function gets.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use dino_mir::{EditionsHere, Effort, Function, Inst, Linkage, Unit};

use super::{OPTIMIZED, Options, lower_to_units};

const STIRRING: &str = "
    fn stir(n: int) -> int { n * 3 % 7 + n * 5 % 11 + n * 7 % 13 + n * 11 % 17 + n * 13 % 19 + n * 17 % 23 + n * 19 % 29
        + n * 23 % 31 + n * 29 % 37 + n * 31 % 41 + n * 37 % 43 + n * 41 % 47 + n * 43 % 53 + n * 47 % 59 }";

fn units(source: &str) -> Vec<Unit> {
    lower_to_units(source, Options { partition: true, ..OPTIMIZED }).unwrap()
}

/// The names of the units of `after` that differ from those of `before`, or are new.
fn changed(before: &str, after: &str) -> Vec<String> {
    let digest = |unit: &Unit| BuildHasherDefault::<DefaultHasher>::default().hash_one(unit);
    let known: BTreeMap<_, _> = units(before).iter().map(|unit| (unit.name.clone(), digest(unit))).collect();
    units(after).into_iter().filter(|unit| known.get(&unit.name) != Some(&digest(unit))).map(|it| it.name).collect()
}

/// Its `main` runs `statements`, and then calls a large function in each of its modules.
fn large_program(items: &str, statements: &str) -> String {
    let steps = "total = (total * 31 + n) % 1000003;".repeat(500);
    let module = |at| format!("mod m{at} {{ fn run(n: int) -> int {{ let total = {at}; {steps} total }} }}\n");
    let (modules, calls): (String, String) = (0..6).map(|at| (module(at), format!("print(m{at}::run(n));"))).unzip();
    format!("{modules}{items}\nfn main() {{ let n = std::env::args().len(); {statements} {calls} }}")
}

/// The units that have a body for the function, each with that.
fn definitions<'a>(units: &'a [Unit], name: &str) -> Vec<(&'a str, &'a Function)> {
    let is_it = |function: &&Function| function.symbol.as_str().starts_with(name) && function.body.is_some();
    units.iter().filter_map(|unit| Some((unit.name.as_str(), unit.functions.iter().find(is_it)?))).collect()
}

#[test]
fn an_added_line_changes_only_the_locations() {
    let script = "let count = std::env::args().len();\nfn bump() { count *= 2; }\nbump(); print([count]);";
    let small = "fn main() { print([std::env::args().len() * 2]); }";
    for source in [&format!("{script} // No fn main() is written."), small, &large_program("", "")] {
        assert_eq!(changed(source, &format!("{}{source}", "\n".repeat(100))), ["locations"]);
    }
}

#[test]
fn an_edit_changes_only_the_unit_of_its_module() {
    let source = large_program("", "");
    assert_eq!(changed(&source, &source.replace("let total = 3;", "let total = 9;")), ["app::m3.0"]);
}

#[test]
fn programs_have_the_collector_in_common() {
    let second = "struct P { x: real } fn main() { let all = [P {x: 1.5}]; all.push(P {x: 2.0}); print(all); }";
    let of_collector =
        |name: &String| ["mark", "sweep", "collect"].iter().any(|it| name.contains(&format!("::{it}::")));
    assert!(units(second).iter().any(|unit| of_collector(&unit.name) && unit.is_common));
    let changed = changed("fn main() { print(std::env::args()); }", second);
    assert!(!changed.iter().any(of_collector), "{changed:?}");
    assert!(units(second).iter().all(|unit| !unit.is_common || !unit.to_string().contains("app::")));
}

#[test]
fn a_program_with_no_collector_is_not_cut_up() {
    assert!(units("fn main() { print(\"hello\"); }").iter().all(|unit| !unit.is_common));
}

#[test]
fn a_callee_is_copied_to_where_it_is_called_in_a_loop() {
    let items = format!("mod other {{ #[no_alloc] {STIRRING} }}");
    let places = |statements| {
        let units = units(&large_program(&items, statements));
        Vec::from_iter(definitions(&units, "app::other::stir").iter().map(|(unit, it)| (unit.to_string(), it.linkage)))
    };
    assert_eq!(places("print(other::stir(n));"), [("app::other.0".to_owned(), Linkage::Exported)]);
    assert_eq!(places("for i in 0..n { print(other::stir(i)); }"), [("app.0".to_owned(), Linkage::Internal)]);
}

#[test]
fn a_constant_that_every_call_passes_reaches_another_unit() {
    let items = "
        mod inner { fn down(n: int, by: int) -> int { if n < 1 { n } else { down(n - 1, by) % by + down(n - 2, by) } } }
        mod outer { #[cold] fn start(n: int, by: int) -> int { super::inner::down(n, by) } }";
    let is_known = |statements| {
        let units = units(&large_program(items, statements));
        definitions(&units, "app::inner::down").iter().all(|(_, it)| it.to_string().contains("%1: i64 = 12345"))
    };
    assert!(is_known("print(outer::start(n, 12345));"));
    assert!(!is_known("print(outer::start(n, 12345), outer::start(n, 7));"));
    assert!(!is_known("print(outer::start(n, 12345), [outer::start][n](n, 7));"));
}

#[test]
fn a_global_that_is_never_written_is_a_constant_of_each_unit() {
    // Its value may be in the code, and the static gone.
    let is_mutable = |statements| {
        let units = units(&large_program("let step = 3;", statements));
        let mut statics = units.iter().flat_map(|unit| &unit.statics);
        statics.any(|item| item.symbol.as_str().starts_with("app::step") && item.mutable)
    };
    assert_eq!(["print(n / step);", "step += n; print(n / step);"].map(is_mutable), [false, true]);
}

#[test]
fn effort_goes_to_what_can_run_many_times() {
    let items = format!("#[no_alloc] {STIRRING} fn down(n: int) {{ if n > 0 {{ print(stir(n)); down(n - 1); }} }}");
    for (statements, expected) in [
        ("print(stir(n));", Effort::Light),
        ("for i in 0..10 { print(stir(i)); }", Effort::Light),
        ("for i in 0..100 { for j in 0..100 { print(stir(i + j)); } }", Effort::Full),
        ("for i in 0..n { print(stir(i)); }", Effort::Full),
        ("down(n);", Effort::Full),
        ("let all = [|i: int| stir(i), |i: int| i]; print(all[n](n));", Effort::Full),
    ] {
        let units = units(&large_program(&items, statements));
        assert_eq!(definitions(&units, "app::stir")[0].1.effort, expected, "{statements}");
    }
}

#[test]
fn a_function_with_no_room_left_still_takes_in_what_is_as_small_as_a_call() {
    let steps = "total ^= text.len();".repeat(4000);
    let units =
        units(&format!("fn main() {{ let total = 0; for text in std::env::args() {{ {steps} }} print(total); }}"));
    assert!(units.iter().all(|unit| !unit.to_string().contains("str::len")));
}

#[test]
fn wide_code_grows_in_proportion() {
    let size = |count: usize| {
        let fields = String::from_iter((0..count).map(|at| format!("f{at}: \"{at}${{n}}\", ")));
        let units = units(&format!("fn main() {{ let n = std::env::args().len(); print({{{fields}}}.hash()); }}"));
        let bodies =
            units.iter().filter(|unit| !unit.is_common).flat_map(|unit| &unit.functions).flat_map(|it| &it.body);
        bodies.flat_map(|body| body.insts()).filter(|inst| matches!(inst, Inst::Store(..))).count()
    };
    let (half, whole) = (size(150), size(300));
    assert!(whole < half * 5 / 2, "{half} {whole}");
}

#[test]
fn the_second_editions_of_a_small_program_compile_beside_the_first() {
    let units = units(
        "fn main() { let xs = [1.5; std::env::args().len() * 100]; for i in 0..xs.len() { xs[i] *= 3.0; } print(xs); }",
    );
    let homes = Vec::from_iter(definitions(&units, "app::main").into_iter().map(|(unit, it)| (unit, it.linkage)));
    let first = homes[0].0;
    assert_eq!(homes, [first, &format!("{first}.extended")].map(|unit| (unit, Linkage::Exported)));
    assert_eq!([units[0].editions, units[1].editions], [EditionsHere::Baseline, EditionsHere::Extended]);
}

#[test]
fn a_large_loop_of_a_small_program_compiles_beside_its_caller() {
    let steps = "total = (total * 31 + i) % 1000003;".repeat(50);
    let units = units(&format!(
        "#[no_alloc] {STIRRING}
        fn churn(n: int) -> int {{ let total = stir(n); for i in 0..n {{ {steps} }} total }}
        fn main() {{ for text in std::env::args() {{ print(churn(text.len())); }} }}"
    ));
    let homes = |name| Vec::from_iter(definitions(&units, name).iter().map(|(unit, it)| (*unit, it.linkage)));
    assert_eq!(homes("app::churn"), [("program.app::churn", Linkage::Exported)]);
    assert_eq!(homes("app::stir"), [("program.app::churn", Linkage::Internal)]);
}

#[test]
fn the_units_do_not_depend_on_the_number_of_threads() {
    let items = "fn twice(f, n: int) -> int { f(f(n)) } fn small(n: int) -> int { n % 7 }";
    let source = large_program(items, "print(twice(|i: int| small(i) + n, n), std::env::args().map(|it| it.len()));");
    let [alone, shared] = [1, 4].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(16 << 20).build().unwrap();
        pool.install(|| Vec::from_iter(units(&source).iter().map(Unit::to_string)))
    });
    assert!(alone == shared);
}

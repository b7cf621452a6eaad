//! A build after an edit: it does little, and gives what a clean build gives.

mod release;

use crate::sandbox::{Ran, Sandbox, by_path};

struct Project(Sandbox);

impl Project {
    /// Each file is `name: text`, and is a module of `app`.
    fn of(files: &[&str]) -> Self {
        let sandbox = Sandbox::new();
        sandbox.package("app", "", "main", "");
        for (name, text) in files.iter().map(|file| file.split_once(": ").unwrap()) {
            sandbox.write(&format!("app/src/{name}.dino"), text);
        }
        Self(sandbox)
    }

    fn built(files: &[&str], output: &str) -> Self {
        let project = Self::of(files);
        project.0.dinoc("run app").prints(output);
        project
    }

    fn edit(&self, module: &str, from: &str, to: &str) -> &Self {
        let path = format!("app/src/{module}.dino");
        let text = String::from_utf8(self.0.read(&path)).unwrap();
        assert!(text.contains(from), "no {from:?} in {text:?}");
        self.0.write(&path, text.replacen(from, to, 1));
        self
    }

    /// Runs the command on the cache and then without it. Gives the first run, with its timings.
    #[track_caller]
    fn again(&self, command: &str) -> Ran {
        let outcome = |ran: &Ran| {
            let diagnostics = ran.stderr.lines().take_while(|line| !line.ends_with(" ms")).map(str::to_owned);
            let path = if command.ends_with("--release") { "app/target/release/app" } else { "app/target/debug/app" };
            let program = (command.starts_with("run") && ran.status == Some(0)).then(|| self.0.read(path));
            (ran.status, ran.stdout.clone(), Vec::from_iter(diagnostics), program)
        };
        let run = || self.0.dinoc(&format!("{command} app --quiet --timings"));
        let (incremental, [target, aside]) = (run(), ["app/target", "aside"].map(|it| self.0.path(it)));
        let found = outcome(&incremental);
        std::fs::rename(&target, &aside).unwrap();
        let clean = run();
        assert!(found == outcome(&clean), "{incremental:?}\nbut from nothing: {clean:?}");
        _ = std::fs::remove_dir_all(&target);
        std::fs::rename(&aside, &target).unwrap();
        incremental
    }

    #[track_caller]
    fn prints(&self, output: &str) -> Ran {
        self.again("run").prints(output)
    }
}

const LAYERS: [&str; 4] = [
    "main: fn main() { print(upper::f(1)); }",
    "upper: fn f(x) { package::middle::g(x) + 1 }",
    "middle: fn g(x) { package::lower::h(x) * 2 }",
    "lower: fn h(x) { x + 10 }",
];

#[test]
fn an_edit_that_changes_no_answer_costs_only_its_file() {
    let project = Project::built(&LAYERS, "23\n");
    let only_one = |ran: Ran| ran.says("checked 1 items").says("generated 1 of ");
    only_one(project.edit("middle", "* 2", "* 3").prints("34\n"));
    only_one(project.edit("middle", "fn g", "// A new line.\nfn g").prints("34\n"));
    only_one(project.edit("upper", "fn f", "fn unused() {}\nfn f").prints("34\n"));
    only_one(project.edit("main", "f(1)", "f(2)").prints("37\n"));
}

#[test]
fn a_new_allocation_leaves_the_callers_alone() {
    let project = Project::built(&["main: fn main() { print(a::f(1)); }", "a: fn f(n: int) -> int { n }"], "1\n");
    project.edit("a", "{ n }", "{ {n, next: [n]}.next[0] }").prints("1\n").says("generated 1 of ");
}

#[test]
fn an_inferred_type_reaches_the_callers_that_it_changes() {
    let project = Project::built(&LAYERS, "23\n");
    project.edit("lower", "x + 10", "x + 0.25").prints("3.5\n");
    project.edit("lower", "x + 0.25", "\"text\"").again("run").exits(1);
    project.edit("lower", "\"text\"", "x").prints("3\n");
}

#[test]
fn a_caller_follows_the_union_that_its_callee_passes_itself() {
    let files = [
        "main: fn main() { walk::show(t::A {}); }",
        "t: struct A {}\nstruct B {}\nfn next() -> A | B { B {} }",
        "walk: fn show(x) { if x.to_str().is_empty() { show(x); } print(type_name(x)); }",
    ];
    let project = Project::built(&files, "A\n");
    project.edit("walk", "{ show(x); }", "{ show(package::t::next()); }").prints("A | B\n");
    project.edit("main", "fn main", "// A new line.\nfn main").prints("A | B\n");
    project.edit("t", "-> A | B", "-> A | B | int").prints("A | B | int\n");
}

#[test]
fn a_cycle_of_inference_may_form_and_break_across_files() {
    let files = [
        "main: fn main() { print((a::f(3), b::g(3))); }",
        "a: fn f(n: int) { if n > 2 { 1 } else { 2 } }",
        "b: fn g(n: int) { if n > 5 { nil } else { package::a::f(n) } }",
    ];
    let project = Project::built(&files, "(1, 1)\n");
    project.edit("a", "{ 1 }", "{ package::b::g(n + 5) }").prints("(nil, nil)\n");
    project.edit("a", "package::b::g(n + 5)", "7").prints("(7, 7)\n");
}

#[test]
fn a_type_that_changes_reaches_code_that_never_names_it() {
    let files = [
        "main: fn main() { print(show::all(make::pair())); }",
        "show: fn all(pair) { [pair.0.x, pair.1.x] }",
        "make: fn pair() { let p = package::point::origin(); (p, p) }",
        "point: struct Point {x: int}\nfn origin() { Point {x: 0} }",
    ];
    let project = Project::built(&files, "[0, 0]\n");
    project.edit("point", "x: int", "y: str = \"\", x: real").prints("[0.0, 0.0]\n");
    project.edit("main", "show::all(make::pair())", "make::pair().0").prints("Point {y: \"\", x: 0.0}\n");
    project.edit("point", "fn origin", "impl Point { fn to_str(self) { \"P\" } }\nfn origin").prints("P\n");
}

#[test]
fn a_field_that_moves_is_found_by_a_caller_that_only_infers_its_struct() {
    let files =
        ["main: fn main() { print(m::make().x); }", "m: fn make() { package::t::P {x: 1} }", "t: struct P {x: int}"];
    Project::built(&files, "1\n").edit("t", "x: int", "y: int = 7, x: int").prints("1\n");
}

#[test]
fn an_answer_about_a_type_that_has_changed_is_not_used_later() {
    let files = [
        "main: fn main() { print(get::x(point::origin())); }",
        "get: fn x(p) { p.x }",
        "point: struct Point {x: int}\nfn origin() { Point {x: 0} }",
    ];
    let project = Project::built(&files, "0\n");
    project
        .edit("main", "get::x(point::origin())", "point::origin().x")
        .edit("point", "x: int", "x: real")
        .prints("0.0\n");
    project.edit("main", "point::origin().x", "get::x(point::origin())").prints("0.0\n");
}

#[test]
fn constants_and_the_closures_of_globals_follow_their_file() {
    let files = [
        "main: fn main() { if a::ON { print((a::half)(a::N)); } }",
        "a: const ON = true;\nconst N = package::b::M * 2;\nlet half = |n: int| [n / 2][n - 6];",
        "b: const M = 3;",
    ];
    let project = Project::built(&files, "3\n");
    project.edit("b", "3", "4").again("run").says("src/a.dino:3:");
    project.edit("a", "const ON", "\nconst ON").again("run").says("src/a.dino:4:");
    project.edit("a", "true", "false").prints("");
}

#[test]
fn a_table_names_the_line_that_its_interface_is_on_now() {
    let files = [
        "main: fn main() { let s: a::Sized = [1]; print(s.remove(1)); }",
        "a: interface Sized { fn remove(self, at: int) -> int; }",
    ];
    let project = Project::of(&files);
    project.0.dinoc("run app").says("src/a.dino:1:");
    project.edit("a", "interface", "\ninterface").again("run").says("src/a.dino:2:");
}

#[test]
fn globals_are_ordered_by_calls_that_were_not_looked_at() {
    let files = [
        "main: fn main() { print(a::first + z::last); }",
        "a: let first: int = { print(\"a\"); package::b::f() };",
        "b: fn f() -> int { package::c::g() }",
        "c: fn g() -> int { 1 }",
        "z: let last: int = { print(\"z\"); 2 };",
    ];
    let project = Project::built(&files, "a\nz\n3\n");
    project.edit("c", "{ 1 }", "{ package::z::last }").prints("z\na\n4\n");
    project.edit("c", "z::last", "a::first").again("run").fails_with("cyclic-definition");
}

#[test]
fn a_script_finds_its_variables_types_again() {
    let files =
        ["main: let seen = [];\nfn note(x) { seen.push(a::f(x)); }\nnote(1);\nprint(seen);", "a: fn f(x) { x }"];
    let project = Project::built(&files, "[1]\n");
    project.edit("a", "{ x }", "{ \"${x}\" }").prints("[\"1\"]\n");
    project.edit("main", "let seen", "note(0);\nlet seen").again("run").fails_with("uninitialized");
}

#[test]
fn warnings_of_unedited_files_stay_until_their_code_is_not_reached() {
    let project =
        Project::built(&["main: fn main() { a::f(1); b::g(); }", "a: fn f(x) { Err(x); }", "b: fn g() {}"], "");
    project.edit("b", "{}", "{ print(1); }").prints("1\n").says("warning[unused-result]");
    assert!(!project.edit("main", "a::f(1);", "").prints("1\n").stderr.contains("warning"));
}

#[test]
fn no_alloc_is_judged_on_the_callees_as_they_are_now() {
    let files =
        ["main: #[no_alloc] fn quiet() -> int { a::f() }\nfn main() { print(quiet()); }", "a: fn f() -> int { 1 }"];
    let project = Project::built(&files, "1\n");
    project.edit("a", "{ 1 }", "{ [1, 2].map(|n| n).len() }").again("run").exits(1).says("no_alloc");
}

#[test]
fn check_and_test_do_as_little() {
    let project = Project::of(&LAYERS);
    project.0.write("app/tests/sums.dino", "#[test] fn doubles() { assert_eq(app::middle::g(1), 22); }");
    project.0.dinoc("check app").succeeds();
    project.0.dinoc("test app").succeeds();
    project.edit("lower", "10", "11");
    project.again("check").succeeds().says("checked 1 items");
    project.again("test").exits(1).says("checked 1 items").says("generated 1 of");
    project.edit("upper", "package::middle::g(x)", "x").again("check").says("warning[unused-function]");
}

#[test]
fn an_application_checks_none_of_a_librarys_compiled_functions() {
    let sandbox = Sandbox::new();
    let chain = (1..50).map(|n| format!("pub fn f{n}(n: int) -> int {{ f{}(n) + 1 }}\n", n - 1));
    let rest = "let base: int = \"100\".parse_int()!;\npub fn f0(n: int) { n + base }\npub fn last(n: int) { f49(n) }";
    sandbox.package("large", "", "lib", &(String::from_iter(chain) + rest));
    sandbox.package("app", &by_path(&["large"]), "main", "fn main() { print(large::last(1)); }");
    sandbox
        .dinoc("run app --timings")
        .prints("150\n")
        .says("app v0.1.0 (app): read 1 of 1 files, resolved 1 of their 1 items; checked 1 items");
}

const GENERIC_LIBRARY: &str = "pub struct Cat { lives: int }
pub struct Dog {}
pub interface Named { fn name(self) -> str; }
impl Cat { fn name(self) -> str { \"cat\" } }
pub fn total(items) { let sum = 0; for item in items { sum += weight(item); } sum }
fn weight(item) { if item is int { item } else { item.size * 2 } }
pub fn even(n) { if n == 0 { true } else { odd(n - 1) } }
fn odd(n) { if n == 0 { false } else { even(n - 1) } }
pub fn pick(pair, at) { pair[at] }
pub fn pet(x) { if x > 0 { Cat {lives: 9} } else { Dog {} } }
pub fn lives(tame: bool, x) { let it = if tame { Cat {lives: 9} } else { Dog {} }; if x is int { it.lives } else { 0 } }
pub fn shown<T>(x: T) -> str { let it: Named = Cat {lives: 1}; \"${it.name()} ${{wrapped: [x]}}\" }
pub fn apply(f, x) { f(x) }
pub fn twice(f) -> int { let first: int = f(true); first * 2 }";

fn on_generic_library(main: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.package("large", "", "lib", GENERIC_LIBRARY);
    sandbox.package("app", &by_path(&["large"]), "main", &format!("use large::*;\nfn main() {{ {main} }}"));
    sandbox
}

#[test]
fn an_application_infers_none_of_a_librarys_generic_functions() {
    let sandbox = on_generic_library(
        "print(total([1, 2]), total([{size: 4}]), even(3), pick((1, 'x'), 1), pet(1), shown(2), apply(|x| x + 1, 1));",
    );
    // The four are `main` and the library's three types.
    sandbox
        .dinoc("run app --timings")
        .prints("3 8 false x Cat {lives: 9} cat {wrapped: [2]} 2\n")
        .says("app v0.1.0 (app): read 1 of 1 files, resolved 1 of their 1 items; checked 4 items");

    sandbox.dinoc("build large -o plain.dpk").succeeds();
    sandbox.dinoc("build large -o shuffled.dpk --shuffle-seed 7").succeeds();
    assert!(sandbox.read("plain.dpk") == sandbox.read("shuffled.dpk"));
}

#[test]
fn a_stored_scheme_gives_the_errors_of_its_body() {
    let sandbox =
        on_generic_library("total([1.5]); pick((1, 2), 2); lives(true, 1); apply(1, 2); twice(1); [1].map(2);");
    // A release build takes no schemes.
    let [stored, inferred] = ["", "--release"].map(|profile| sandbox.dinoc(&format!("build app --quiet {profile}")));
    assert_eq!(stored.stderr, inferred.stderr);
    stored.fails_with("no-field").says("`Dog` comes from here").says("it is called here");
}

#[test]
fn an_object_that_has_left_the_cache_is_made_again() {
    let project = Project::built(&LAYERS, "23\n");
    let entries = walkdir::WalkDir::new(project.0.path("app/target/cache")).into_iter().flatten();
    let objects = entries.filter(|entry| std::fs::read(entry.path()).is_ok_and(|bytes| bytes.starts_with(b"\x7fELF")));
    assert!(objects.map(|entry| std::fs::remove_file(entry.path()).unwrap()).count() > LAYERS.len());
    project.edit("lower", "10", "11").prints("25\n");
}

#[test]
fn a_block_that_only_a_search_for_another_method_reads_has_its_errors_found() {
    let types = "t: struct P {x: int} struct Q {y: int} impl Q { fn to_str(self) { \"q\" } }";
    let project = Project::built(&["main: fn main() { print(t::P {x: 1}); }", types], "P {x: 1}\n");
    project.edit("t", "y: int", "y: itn").again("run").fails_with("unresolved-name");
}

#[test]
fn a_lone_file_drops_a_module_that_it_no_longer_uses() {
    let sandbox = Sandbox::with("m.dino", "fn main() { a::f(); } #[test] fn own() {}");
    sandbox.write("a.dino", "fn f() {} #[test] fn other() { panic(\"it has run\"); }");
    sandbox.dinoc("test m.dino").exits(1);
    sandbox.dinoc("check m.dino").succeeds();
    sandbox.write("m.dino", "fn main() {} #[test] fn own() {}");
    sandbox.write("a.dino", "fn f() { } #[test] fn other() { panic(\"it has run\"); }");
    sandbox.dinoc("test m.dino").succeeds();
    assert_eq!(sandbox.dinoc("check m.dino --quiet").succeeds().stderr, "");
}

#[test]
fn a_method_that_only_the_tests_call_stays_used() {
    let project =
        Project::of(&["main: struct P {} impl P { fn only(self) {} } fn make() { P {} } fn main() { make(); }"]);
    project.0.write("app/tests/t.dino", "#[test] fn calls() { app::make().only(); }");
    project.0.dinoc("check app").succeeds();
    assert!(!project.edit("main", "make();", "make(); print(1);").again("check").succeeds().stderr.contains("warning"));
}

#[test]
fn what_depends_on_the_order_of_lowering_is_not_kept() {
    let files = [
        "main: struct P<T> {x: T, next: P<[T]>?} fn main() { a::f(); b::f(); }",
        "a: fn f() { let p = package::P {x: 1, next: nil}; }",
        "b: fn f() { let p = package::P {x: [[1]], next: nil}; }",
    ];
    Project::built(&files, "")
        .edit("b", "fn", "\nfn")
        .prints("")
        .says("kept no record, since it has a type that grows");
}

#[test]
fn a_function_in_a_block_takes_no_path_from_a_method() {
    let files =
        ["main: fn main() { print(a::T::make()); }", "a: fn T() {} struct T {} impl T { fn make() -> int { 1 } }"];
    let project = Project::built(&files, "1\n");
    project.edit("a", "T() {}", "T() { fn make() -> int { 2 } }").prints("1\n");
}

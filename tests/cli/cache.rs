//! Rebuilding only what has changed, and never too little.

use std::fs::{self, File};
use std::process::Stdio;

use walkdir::WalkDir;

use crate::sandbox::{HELLO, Sandbox};

const PROGRAM: &str = "app/target/debug/app";

#[test]
fn only_what_changed_is_compiled() {
    let sandbox = Sandbox::diamond();
    let rebuilt = || sandbox.dinoc("build app").succeeds().compiled().join(" ");
    assert_eq!(rebuilt(), "app base left right");
    assert_eq!(rebuilt(), "");
    sandbox.write("base/src/lib.dino", sandbox.read("base/src/lib.dino"));
    sandbox.write("app/src/unused.dino", "nothing reads this");
    assert_eq!(rebuilt(), "");
    sandbox.write("left/src/lib.dino", "pub fn get() -> int { 0 }");
    assert_eq!(rebuilt(), "app left");
    sandbox.write(PROGRAM, "replaced");
    assert_eq!(rebuilt(), "app");
    sandbox.execute(PROGRAM).prints("0 21\n");
}

#[test]
fn an_edit_that_keeps_size_and_time_changes_the_program() {
    for profile in ["", "--release"] {
        let sandbox = Sandbox::diamond();
        let (run, file) = (format!("run app {profile}"), sandbox.path("base/src/lib.dino"));
        sandbox.dinoc(&run).prints("11 21\n");
        let modified = file.metadata().unwrap().modified().unwrap();
        fs::write(&file, fs::read_to_string(&file).unwrap().replace("{ 1 }", "{ 2 }")).unwrap();
        File::open(&file).unwrap().set_modified(modified).unwrap();
        sandbox.dinoc(&run).prints("12 22\n");
    }
}

#[test]
fn a_restored_caller_meets_the_new_signature() {
    let sandbox = Sandbox::diamond();
    let caller = "fn main() { print(left::get()); print(local::get()); }";
    sandbox.write("app/src/local.dino", "fn get() -> int { 1 }");
    sandbox.write("app/src/main.dino", caller);
    sandbox.dinoc("build app").succeeds();
    sandbox.write("app/src/main.dino", HELLO);
    sandbox.write("app/src/local.dino", "fn get(n: int) -> int { n }");
    sandbox.write("left/src/lib.dino", "pub fn get(n: int) -> int { n }");
    sandbox.dinoc("build app").succeeds();
    sandbox.write("app/src/main.dino", caller);
    sandbox.dinoc("build app").fails_with("wrong-argument-count").says("2 errors");
}

#[test]
fn a_module_that_appears_is_noticed() {
    let sandbox = Sandbox::diamond();
    sandbox.dinoc("run app").prints("11 21\n");
    sandbox.write("app/src/left.dino", "fn get() { \"hides the dependency\" }");
    sandbox.dinoc("run app").prints("hides the dependency 21\n");
}

#[test]
fn a_release_build_generates_only_what_an_edit_changes() {
    let sandbox = Sandbox::new();
    sandbox.package("app", "", "main", "fn main() { for i in 1..5 { print([a::run(i), b::run(i)]); } }");
    let steps = "total = (total * 31 + 7 / (4 - n)) % 1000003;\n".repeat(900);
    let write = |module: &str, above: &str, first: u32| {
        let source = format!("{above}fn run(n: int) -> int {{ let total = {first};\n{steps}total }}");
        sandbox.write(&format!("app/src/{module}.dino"), source);
    };
    let build = || sandbox.dinoc("build app --release --timings -o program").succeeds();
    ["a", "b"].into_iter().for_each(|module| write(module, "", 1));
    build();
    sandbox.execute("program").exits(101).says("a.dino:2:");
    write("a", &"\n".repeat(10), 1);
    build().says("generated 1 of ");
    sandbox.execute("program").exits(101).says("a.dino:12:");
    write("b", "", 2);
    build().says("generated 1 of ");

    let incremental = sandbox.read("program");
    sandbox.dinoc("clean app").succeeds();
    sandbox.dinoc_with("build app --release -o program", |it| it.env("RAYON_NUM_THREADS", "1")).succeeds();
    assert!(sandbox.read("program") == incremental);
}

#[test]
fn a_cached_build_equals_a_clean_one() {
    let sandbox = Sandbox::diamond();
    sandbox.write("app/src/extra.dino", "fn show(x) { print([x]); }");
    for main in ["extra::show(left::get());", "extra::show(1.5); extra::show(right::get());"] {
        sandbox.write("app/src/main.dino", format!("fn main() {{ {main} }}"));
        sandbox.dinoc("build app").succeeds();
    }
    let incremental = sandbox.read(PROGRAM);
    sandbox.dinoc("clean app").succeeds();
    sandbox.dinoc("build app").succeeds();
    assert!(sandbox.read(PROGRAM) == incremental);
}

#[test]
fn damaged_entries_are_made_again() {
    let sandbox = Sandbox::diamond();
    sandbox.dinoc("build app").succeeds();
    let files = WalkDir::new(sandbox.path("app/target")).into_iter().flatten().filter(|it| it.file_type().is_file());
    for file in files {
        let mut bytes = fs::read(file.path()).unwrap();
        let middle = bytes.len() / 2;
        bytes[middle] ^= 0xff;
        fs::write(file.path(), bytes).unwrap();
    }
    assert_eq!(sandbox.dinoc("run app").prints("11 21\n").compiled().len(), 4);
}

#[test]
fn a_cache_that_cannot_be_written_costs_only_time() {
    let sandbox = Sandbox::with("a.dino", "fn main() { 3 }");
    // No folder can be made inside a file, even by root.
    sandbox.dinoc_with("run a.dino --release", |it| it.env("DINO_CACHE_DIR", sandbox.path("a.dino/cache"))).exits(3);
}

#[test]
fn builds_may_run_at_once() {
    let sandbox = Sandbox::diamond();
    let start = |_| sandbox.command("run app --quiet").stdout(Stdio::piped()).spawn().unwrap();
    for build in [0; 4].map(start) {
        assert_eq!(build.wait_with_output().unwrap().stdout, b"11 21\n");
    }
}

#[test]
fn a_changed_std_is_not_taken_from_the_cache() {
    let sandbox = Sandbox::with("a.dino", "fn main() { print(declared(std::added)); }");
    sandbox.dinoc("run a.dino --release").prints("false\n");
    let original = format!("{}/../../std", env!("CARGO_MANIFEST_DIR"));
    for file in WalkDir::new(&original).into_iter().flatten().filter(|it| it.file_type().is_file()) {
        let relative = file.path().strip_prefix(&original).unwrap();
        sandbox.write(&format!("builtins/{}", relative.display()), fs::read(file.path()).unwrap());
    }
    sandbox.write("builtins/std/src/added.dino", "pub fn f() {}");
    sandbox.dinoc_with("run a.dino --release", |it| it.env("DINO_STD_DIR", "builtins")).prints("true\n");
}

#[test]
fn a_build_with_nothing_to_do_shows_its_own_warnings_again() {
    let sandbox = Sandbox::diamond();
    sandbox.write("left/src/lib.dino", "pub fn get() -> int { Err(1); 0 }");
    for _ in 0..2 {
        sandbox.dinoc("build left").succeeds().says("warning[unused-result]");
    }
    assert!(!sandbox.dinoc("build app").succeeds().stderr.contains("warning"));
    sandbox.write("app/src/main.dino", "fn main() { let unused = 1; Err(2); }");
    for compiled in ["app", ""] {
        let built = sandbox.dinoc("build app").succeeds().says("warning[unused-result]");
        assert_eq!(built.compiled().join(" "), compiled);
        assert!(!built.stderr.contains("unused-variable"));
    }
}

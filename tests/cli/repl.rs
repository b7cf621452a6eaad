//! `dinoc repl` with piped input. The transcripts are in `tests/repl`.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::sandbox::{Ran, Sandbox};

/// An entry's first line, and each further one.
const PROMPTS: [&str; 2] = ["dino> ", "      "];

fn piped(sandbox: &Sandbox, arguments: &str, input: impl AsRef<[u8]>) -> Ran {
    sandbox.write("input", input);
    sandbox.limited("exec <input", &sandbox.command(arguments))
}

/// Runs the entries of a transcript, and compares what follows each with its output. Of a diagnostic, only the message
/// and the help count, and the help only if the transcript has it.
fn replay(transcript: &str, adjust: impl FnOnce(&mut Command) -> &mut Command) {
    let (mut input, mut expected, mut is_in_entry) = (String::new(), Vec::new(), false);
    for line in transcript.lines().filter(|line| !line.is_empty() && !line.starts_with("//")) {
        let code = PROMPTS[..1 + usize::from(is_in_entry)].iter().find_map(|prompt| line.strip_prefix(prompt));
        is_in_entry = code.is_some();
        match code {
            Some(code) => input += &format!("{code}\n"),
            None => expected.push(line),
        }
    }
    let sandbox = Sandbox::with("input", input);
    let ran = sandbox.limited("exec <input 2>&1", adjust(&mut sandbox.command("repl --quiet")));
    let shown = ran.stdout.lines().filter_map(|line| match line.strip_prefix("  ") {
        Some(help) if help.starts_with("help: ") => expected.contains(&help).then_some(help),
        _ => (!line.is_empty() && !line.starts_with([' ', '─'])).then_some(line),
    });
    let (expected_text, shown) = (expected.join("\n"), shown.collect::<Vec<_>>().join("\n"));
    assert!(shown == expected_text, "{}", similar::TextDiff::from_lines(&expected_text, &shown).unified_diff());
    ran.exits(expected.iter().any(|line| line.starts_with("error") || line.starts_with("panic")).into());
}

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)).unwrap()
}

fn replay_both_ways(name: &str) {
    let transcript = read(&format!("tests/repl/{name}.txt"));
    replay(&transcript, |command| command);
    replay(&transcript, |command| command.env("DINO_GC_STRESS", "1"));
}

#[test]
fn each_kind_of_entry_is_answered() {
    replay_both_ways("entries");
}

#[test]
fn a_panic_in_parallel_work_comes_back_to_the_prompt() {
    replay_both_ways("parallel");
}

#[test]
fn a_name_can_be_defined_again() {
    replay_both_ways("redefinition");
}

#[test]
fn an_interface_holds_values_of_later_entries() {
    replay_both_ways("interfaces");
}

#[test]
fn reflection_sees_the_types_and_methods_of_the_prompt() {
    replay_both_ways("reflection");
}

#[test]
fn tasks_outlive_entries_and_panics() {
    replay_both_ways("tasks");
}

#[test]
fn a_later_entry_fills_in_an_open_type() {
    replay_both_ways("open_types");
}

#[test]
fn state_outlives_errors_and_panics() {
    replay_both_ways("failures");
}

#[test]
fn state_outlives_collections_and_a_full_stack() {
    // The limit makes the stack smaller.
    let sandbox = Sandbox::with("input", read("tests/repl/exhaustion.input"));
    let ran = sandbox.limited("exec <input; ulimit -v 4000000", &sandbox.command("repl --quiet")).exits(1);
    assert_eq!(ran.stderr, "panic: stack overflow\n".repeat(4) + "panic: out of memory\n");
    assert!(ran.stdout.ends_with("(300000, \"item 299999\", 3): (int, str, int)\n"), "{}", ran.stdout);
}

#[test]
fn the_sessions_of_the_manual_are_true() {
    let manual = read("docs/repl.md");
    let sessions: Vec<_> = manual.split("```text\n").skip(1).map(|block| block.split("```").next().unwrap()).collect();
    assert!(!sessions.is_empty());
    sessions.into_iter().for_each(|session| replay(session, |command| command));
}

#[test]
fn an_error_shows_its_entry_and_a_panic_its_place() {
    let ran = piped(&Sandbox::new(), "repl", "fn f(x) {\n  1 / x\n}\n\nf(0)\nf(\"é\") + nope");
    ran.exits(1).says("panic: division by zero\n  at <entry 1>:2:3\n").says("<entry 3>:1:10").says("f(\"é\") + nope");
}

#[test]
fn a_script_may_be_saved_as_people_do() {
    let script = "\u{feff}#!/usr/bin/env -S dinoc repl\r\nlet größe = \"a\r\nb\";\r\ngröße.len() +\r\n 1";
    piped(&Sandbox::new(), "repl", script).prints("größe: str\n4: int\n");
    piped(&Sandbox::new(), "repl", b"1\n\xff\n2\n").fails_with("io").says("line 2");
}

#[test]
fn it_ends_when_told_to() {
    piped(&Sandbox::new(), "repl", "1\n:quit\n2\n").prints("1: int\n");
    let ran = piped(&Sandbox::new(), "repl", "std::io::write(1); std::process::exit(7)\n2\n").exits(7);
    assert_eq!(ran.stdout, "1");
}

#[test]
fn a_package_and_its_dependencies_are_in_scope() {
    let sandbox = Sandbox::diamond();
    sandbox.write(
        "left/src/shapes.dino",
        "struct Square { _side: int }\nimpl int { fn square(self) { Square {_side: self} } }",
    );
    let source = "let calls = { print(\"ready\"); [0] };\nfn count() { calls.push(base::one()); calls.len() }";
    sandbox.write("left/src/lib.dino", source);
    let input =
        "count()\ncount() / 0\nleft::count()\nbase::twice(\"a\")\nuse shapes as s; use s::*\n3.square()._side\n";
    sandbox.write("left/src/input", input);
    let ran = sandbox.limited("cd left/src; exec <input", &sandbox.command("repl")).exits(1).says("division by zero");
    assert_eq!(ran.stdout, "ready\n2: int\n4: int\n\"aa\": str\n3: int\n");
}

#[test]
fn a_lone_file_brings_only_the_modules_that_it_uses() {
    let sandbox = Sandbox::with("a.dino", "fn f() { used::N }");
    sandbox.write("used.dino", "const N = 2;");
    sandbox.write("broken.dino", "fn g() { 1 + true }");
    let ran = piped(&sandbox, "repl a.dino", "f() + used::N\nbroken::g()\nbroken::g()\n").fails_with("unresolved-name");
    assert_eq!(ran.stdout, "4: int\n");
    piped(&sandbox, "repl broken.dino", "1").fails_with("no-overload").says("broken.dino:1:10");
}

#[test]
fn c_libraries_are_loaded() {
    let sandbox = Sandbox::with("app/c/shared.c", "long shared(void) { return 40; }");
    sandbox.write("app/c/archived.c", "long archived(void) { return 2; }");
    let script = "cc -shared -fPIC shared.c -o libshared.so && cc -c archived.c && ar rc libarchived.a archived.o";
    assert!(Command::new("sh").current_dir(sandbox.path("app/c")).args(["-c", script]).status().unwrap().success());
    sandbox.package(
        "app",
        "[link]\nlibraries = [\"shared\"]\npaths = [\"c\"]",
        "lib",
        "extern { fn shared() -> int; }",
    );
    let input = "#[link(lib = \"absent\")] extern { fn absent(); }\nabsent()\n\
        #[link(lib = \"archived\")] extern { fn archived() -> int; }\nshared() + archived()\n";
    let ran = piped(&sandbox, "repl app", input).fails_with("link").says("defines `absent`").says("LIBRARY_PATH");
    assert!(ran.stdout.ends_with("42: int\n"), "{}", ran.stdout);
}

#[test]
fn a_c_library_may_be_a_linker_script_or_need_another() {
    let sandbox = Sandbox::with("app/c/inner.c", "long inner(void) { return 40; }");
    sandbox.write("app/c/outer.c", "long inner(void); long outer(void) { return inner(); }");
    sandbox.write("app/c/archived.c", "long archived(void) { return 2; }");
    sandbox.write("app/c/libscript.so", "/* GNU ld script */\nGROUP(libouter.so.1 -larchived)\n");
    let script = "cc -shared -fPIC inner.c -o libinner.so && cc -shared -fPIC outer.c -L. -linner -o libouter.so.1 \
        && cc -c archived.c && ar rc libarchived.a archived.o";
    assert!(Command::new("sh").current_dir(sandbox.path("app/c")).args(["-c", script]).status().unwrap().success());
    sandbox.package("app", "[link]\nlibraries = [\"c\"]\npaths = [\"c\"]", "lib", "");
    let input = "#[link(lib = \"script\")] extern { fn outer() -> int; fn archived() -> int; }\nouter() + archived()\n";
    let ran = piped(&sandbox, "repl app", input).succeeds();
    assert!(ran.stdout.ends_with("42: int\n"), "{}", ran.stdout);
}

//! `dinoc lsp` through a real editor. The cases are the Lua files in `tests/editor`.

use std::process::Command;

use crate::sandbox::Sandbox;

fn check(name: &str) {
    let runner = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/editor/run");
    let output = Command::new(runner).arg(name).env("DINOC", env!("CARGO_BIN_EXE_dinoc")).output().unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && stdout.contains("ok the server ends well"), "{stdout}{stderr}");
}

#[test]
fn diagnostics_fixes_and_formatting() {
    check("diagnostics");
}

#[test]
fn signatures_are_shown_at_their_uses_and_written() {
    check("signatures");
}

#[test]
fn hover_hints_and_completion() {
    check("types");
}

#[test]
fn definitions_references_rename_and_symbols() {
    check("navigation");
}

#[test]
fn hover_and_completion_everywhere_in_the_examples() {
    check("everywhere");
}

#[test]
fn the_server_ends_when_its_editor_has_gone() {
    Sandbox::new().dinoc("lsp --stdio").fails_with("io").says("without asking for a shutdown");
}

//! How errors reach the user, whatever found them.

use serde_json::Value;

use crate::sandbox::{HELLO, Sandbox};

const WRONG: &str = "fn main() { let n: int = \"é\"; print(missing); print(n); }";

fn json(sandbox: &Sandbox, arguments: &str) -> Vec<Value> {
    let ran = sandbox.dinoc(&format!("{arguments} --message-format json"));
    ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn json_is_sorted_and_a_byte_order_mark_or_crlf_moves_nothing() {
    let plain = json(&Sandbox::with("a.dino", format!("{WRONG}\n")), "build a.dino");
    let codes: Vec<_> = plain.iter().map(|found| &found["code"]).collect();
    assert_eq!(codes, ["type-mismatch", "unresolved-name"]);
    assert_eq!(plain[1]["labels"][0]["column"], 37);
    assert_eq!(json(&Sandbox::with("a.dino", format!("\u{feff}{WRONG}\r\n")), "build a.dino"), plain);
}

#[test]
fn another_encoding_is_the_only_error() {
    let utf16: Vec<u8> = format!("\u{feff}{HELLO}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, line) in [(&b"fn main() {\n    print(\"caf\xe9\");\n}"[..], 2), (&utf16, 1)] {
        let found = json(&Sandbox::with("a.dino", bytes), "build a.dino");
        assert_eq!(found.len(), 1, "{found:?}");
        assert_eq!((&found[0]["code"], &found[0]["labels"][0]["line"]), (&"invalid-encoding".into(), &line.into()));
    }
}

#[test]
fn files_are_named_from_the_current_folder_and_a_pipe_gets_no_colour() {
    let sandbox = Sandbox::diamond();
    sandbox.write("app/src/main.dino", WRONG);
    assert!(!sandbox.dinoc("build app").says(" app/src/main.dino:1:").stderr.contains('\x1b'));
    sandbox.dinoc_with("check", |it| it.current_dir(sandbox.path("app/src"))).says(" main.dino:1:");
}

#[test]
fn errors_in_unrelated_packages_come_in_one_run() {
    let sandbox = Sandbox::diamond();
    sandbox.write("left/src/lib.dino", "pub fn get() -> int { absent }");
    sandbox.write("right/src/lib.dino", "pub fn get() -> int { \"text\" }");
    sandbox.dinoc("build app").fails_with("unresolved-name").says("{ absent }").says("{ \"text\" }").says("2 errors");
}

#[test]
fn a_requirement_in_a_dependency_is_shown_with_its_source() {
    let sandbox = Sandbox::diamond();
    sandbox.write("left/src/lib.dino", "pub fn get() -> bool { base::twice(true) }");
    sandbox.dinoc("build left").exits(1).says("base/src/lib.dino:2:").says("pub fn twice(x) { x + x }");
}

#[test]
fn lints_are_for_check_and_do_not_fail_it() {
    let sandbox = Sandbox::with("a.dino", "fn main() { let idle = 1; }");
    sandbox.dinoc("check a.dino").succeeds().says("warning[unused-variable]");
    assert_eq!(sandbox.dinoc("build a.dino --quiet").succeeds().stderr, "");
}

#[test]
fn a_closed_pipe_changes_no_status() {
    for (source, arguments, status) in [(WRONG, "check a.dino", 1), (HELLO, "build a.dino --emit ast", 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let sandbox = Sandbox::with("a.dino", source);
        let ended = sandbox.command(arguments).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(ended.code(), Some(status));
    }
}

//! Manifests and the graph of packages.

use crate::sandbox::{HELLO, Sandbox, by_path};

#[test]
fn a_shared_dependency_is_compiled_once() {
    let ran = Sandbox::diamond().dinoc("run app").prints("11 21\n");
    assert_eq!(ran.compiled(), ["app", "base", "left", "right"]);
}

#[test]
fn the_key_is_the_name_that_code_uses() {
    let sandbox = Sandbox::new();
    sandbox.package("my-lib", "", "lib", "pub fn one() { 1 }");
    sandbox.package("app", "mine = { path = \"../my-lib\" }", "main", "fn main() { print(mine::one()); }");
    sandbox.dinoc("run app").prints("1\n");
}

#[test]
fn a_manifest_may_have_a_byte_order_mark_and_crlf() {
    let sandbox = Sandbox::with("src/main.dino", HELLO);
    sandbox.write("dino.toml", "\u{feff}[package]\r\nname = \"app\"\r\nversion = \"1.0.0\"\r\n");
    sandbox.dinoc("run").prints("hello\n");
}

#[test]
fn a_misspelt_key_is_named_in_the_manifest_that_has_it() {
    let sandbox = Sandbox::diamond();
    sandbox.write("base/dino.toml", "[package]\nname = \"base\"\nverison = \"1\"");
    let ran =
        sandbox.dinoc("build app").fails_with("manifest").says("base/dino.toml:3:1").says("did you mean `version`?");
    assert_eq!(ran.stderr.matches("error").count(), 1);
}

#[test]
fn whatever_is_missing_is_named() {
    let sandbox = Sandbox::diamond();
    sandbox.dinoc("build").fails_with("manifest").says("no `dino.toml`");
    for (dependency, message) in [
        ("gone = { path = \"../gone\" }", "`../gone` does not exist"),
        ("gone = { file = \"gone.dpk\" }", "`gone.dpk` does not exist"),
        ("base = { path = \"../base/src\" }", "has no `dino.toml`"),
        ("base = { file = \"../base\" }", "is a folder"),
        ("app = { path = \"../app\" }", "no `src/lib.dino`"),
    ] {
        sandbox.package("tool", dependency, "main", HELLO);
        sandbox.dinoc("check tool").fails_with("manifest").says(message).says("tool/dino.toml:6:").says("help:");
    }
    sandbox.remove("base/src");
    sandbox.dinoc("build base").fails_with("manifest").says("no root module");
}

#[test]
fn a_cycle_is_spelled_out() {
    let sandbox = Sandbox::diamond();
    sandbox.package("base", &by_path(&["base"]), "lib", "");
    sandbox.dinoc("build app").fails_with("package-cycle").says("`base` → `base`");
    sandbox.package("base", &by_path(&["app"]), "lib", "");
    sandbox.dinoc("build app").fails_with("package-cycle").says("→ `base` → `app`");
}

#[test]
fn two_packages_may_not_share_a_name() {
    let sandbox = Sandbox::diamond();
    sandbox.write("fork/dino.toml", sandbox.read("base/dino.toml"));
    sandbox.write("fork/src/lib.dino", "");
    sandbox.package("right", "base = { path = \"../fork\" }", "lib", "");
    sandbox.dinoc("build app").fails_with("manifest").says("two different packages are named `base`").says("`fork`");
    sandbox.package("std", "", "main", HELLO);
    sandbox.dinoc("build std").fails_with("manifest").says("built-in");
}

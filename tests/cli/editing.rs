//! `dinoc new`, `add`, `remove` and `completions`.

use std::process::Command;

use crate::sandbox::{Sandbox, run};

#[test]
fn a_new_package_passes_every_command() {
    let sandbox = Sandbox::new();
    sandbox.dinoc("new tools/my-app").succeeds();
    sandbox.dinoc("new géo --lib").succeeds();
    sandbox.dinoc("run tools/my-app").prints("Hello, world!\n");
    sandbox.dinoc("fmt --check .").succeeds();
    for package in ["tools/my-app", "géo"] {
        assert_eq!(sandbox.dinoc(&format!("check -q {package}")).succeeds().stderr, "");
        sandbox.dinoc(&format!("test {package}")).counts(1, 0);
        assert!(!sandbox.path(package).join("dino.lock").exists());
    }
}

#[test]
fn new_overwrites_nothing_and_refuses_a_name_that_code_could_not_use() {
    let sandbox = Sandbox::with("app/src/main.dino", "mine");
    sandbox.dinoc("new app").fails_with("io").says("exists already");
    sandbox.dinoc("new app/src/main.dino --name a").fails_with("io");
    assert_eq!(sandbox.read("app/src/main.dino"), b"mine");
    for name in ["2048", "a.b", "a\"b", "std", "prim", "match", "self", "_"] {
        sandbox.dinoc(&format!("new {name}")).exits(2).says("cannot be a package's name");
        assert!(!sandbox.path(name).exists());
    }
    sandbox.dinoc("new 2048 --name game").succeeds();
    sandbox.dinoc("check 2048").succeeds().says("game v0.1.0");
}

#[test]
fn add_and_remove_change_only_their_line_from_any_folder() {
    let sandbox = Sandbox::diamond();
    sandbox.package("my-lib", "", "lib", "");
    let before =
        "\u{feff}# Ours.\r\n[dependencies]\r\nleft.path = '../left'   # why\r\n\r\n[package]\r\nname='app'\r\n";
    sandbox.write("app/dino.toml", before);
    let dinoc = |arguments| sandbox.dinoc_with(arguments, |it| it.current_dir(sandbox.path("app/src")));
    let manifest = || String::from_utf8(sandbox.read("app/dino.toml")).unwrap();
    dinoc("add --path ../../my-lib/").succeeds().says("Added my_lib");
    dinoc("add right --path ../../right").succeeds();
    let added = "# why\r\nmy_lib = { path = \"../my-lib\" }\r\nright = { path = \"../right\" }\r\n";
    assert_eq!(manifest(), before.replace("# why\r\n", added));
    dinoc("run").prints("11 21\n");
    dinoc("remove right my_lib").succeeds();
    assert_eq!(manifest(), before);

    dinoc("add json").exits(2).says("no registry");
    dinoc("add --path ../../base --tag v1").exits(2).says("--git");
    dinoc("add --git=-x").exits(2).says("cannot be a repository's URL");
    dinoc("add --path ../../gone").fails_with("io");
    dinoc("add --path .").fails_with("manifest").says("has no `dino.toml`");
    dinoc("add me --path ..").fails_with("package-cycle");
    dinoc("add loop --path ../../base").fails_with("manifest").says("cannot be a dependency's name");
    dinoc("remove lfet").fails_with("manifest").says("did you mean `left`?");
    assert_eq!(manifest(), before);
    sandbox.write("app/dino.toml", "[package");
    dinoc("remove left").fails_with("manifest").says("dino.toml:1:");
}

#[test]
fn bash_completes_commands_and_options() {
    let sandbox = Sandbox::new();
    sandbox.write("completions", sandbox.dinoc("completions bash").succeeds().stdout);
    let ask = "complete() { :; }; . ./completions; COMP_WORDS=(dinoc new --li); COMP_CWORD=2; _dinoc dinoc --li new";
    let mut bash = Command::new("bash");
    bash.args(["-c", &format!("{ask}; echo $COMPREPLY")]).current_dir(sandbox.path(""));
    run(bash).prints("--lib\n");
    assert!(sandbox.dinoc("completions zsh").succeeds().stdout.starts_with("#compdef dinoc"));
}

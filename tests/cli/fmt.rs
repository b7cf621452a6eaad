//! `dinoc fmt`.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::sandbox::Sandbox;

const MESSY: &str = "// é\nfn main(){print( 1 );}";
const TIDY: &str = "// é\nfn main() { print(1); }\n";

#[test]
fn a_package_is_formatted_from_any_folder_in_it() {
    let sandbox = Sandbox::new();
    sandbox.package("app", "", "main", MESSY);
    let (own, others) =
        (["src/a/b.dino", "src/target/c.dino", "tests/d.dino"], ["target/e.dino", ".f/g.dino", "h.txt"]);
    own.iter().chain(&others).for_each(|file| sandbox.write(&format!("app/{file}"), MESSY));
    sandbox.dinoc_with("fmt", |it| it.current_dir(sandbox.path("app/src/a"))).succeeds();
    own.iter().for_each(|file| assert_eq!(sandbox.read(&format!("app/{file}")), TIDY.as_bytes(), "{file}"));
    others.iter().for_each(|file| assert_eq!(sandbox.read(&format!("app/{file}")), MESSY.as_bytes(), "{file}"));
    sandbox.dinoc("fmt --check app").prints("");
}

#[test]
fn check_names_the_place_and_changes_nothing() {
    let sandbox = Sandbox::with("a.dino", MESSY);
    assert_eq!(sandbox.dinoc("fmt --check a.dino").exits(1).stdout, "a.dino:2: not formatted\n");
    assert_eq!(sandbox.read("a.dino"), MESSY.as_bytes());
}

#[test]
fn a_file_with_errors_is_left_and_the_rest_are_formatted() {
    let sandbox = Sandbox::with("a.dino", "fn f( ){1 +}");
    sandbox.write("b.dino", b"// caf\xe9\nfn  f(){}");
    sandbox.write("c.dino", MESSY);
    sandbox.dinoc("fmt .").fails_with("syntax").fails_with("invalid-encoding");
    assert_eq!(sandbox.read("a.dino"), b"fn f( ){1 +}");
    assert_eq!(sandbox.read("b.dino"), b"// caf\xe9\nfn  f(){}");
    assert_eq!(sandbox.read("c.dino"), TIDY.as_bytes());
    sandbox.dinoc("fmt missing.dino").exits(2).says("missing.dino");
    sandbox.dinoc("fmt").fails_with("manifest");
}

#[test]
fn a_file_keeps_its_mark_line_ends_permissions_and_links() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let sandbox = Sandbox::with("script", windows(MESSY));
    let set_mode = |mode| fs::set_permissions(sandbox.path("script"), Permissions::from_mode(mode)).unwrap();
    symlink("script", sandbox.path("link.dino")).unwrap();
    set_mode(0o444);
    sandbox.dinoc("fmt link.dino").fails_with("io").says("read-only");
    set_mode(0o750);
    sandbox.dinoc("fmt link.dino").succeeds();
    assert_eq!(sandbox.read("script"), windows(TIDY).as_bytes());
    assert_eq!(sandbox.path("script").metadata().unwrap().permissions().mode() & 0o777, 0o750);
    assert!(sandbox.path("link.dino").is_symlink());
    sandbox.dinoc("fmt --check script").succeeds();
}

#[test]
fn std_and_the_examples_are_formatted() {
    for folder in ["std", "examples"] {
        let folder = format!("{}/../../{folder}", env!("CARGO_MANIFEST_DIR"));
        Sandbox::new().dinoc_with("fmt --check", |it| it.arg(folder)).prints("");
    }
}

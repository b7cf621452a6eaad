//! `dinoc doc`.

use crate::sandbox::Sandbox;

fn page(sandbox: &Sandbox, path: &str) -> String {
    String::from_utf8(sandbox.read(path)).unwrap()
}

#[test]
fn a_package_is_documented_with_its_dependencies_and_std() {
    let sandbox = Sandbox::diamond();
    sandbox.write("left/src/more.dino", "/// Not [`base::twice`].\npub fn thrice(x) { x * 3 }\nfn hidden() {}");
    sandbox.write("left/target/doc/left/type.Gone.html", "");
    sandbox.dinoc_with("doc", |it| it.current_dir(sandbox.path("left/src"))).succeeds().says("target/doc/index.html");
    let more = page(&sandbox, "left/target/doc/left/more/index.html");
    assert!(more.contains("thrice&lt;X&gt;(x: X)") && more.contains("../../base/index.html#fn.twice"), "{more}");
    assert!(!more.contains("hidden()") && !sandbox.path("left/target/doc/left/type.Gone.html").exists());
    assert!(page(&sandbox, "left/target/doc/base/index.html").contains("id=\"fn.twice\""));
    assert!(page(&sandbox, "left/target/doc/std/type.str.html").contains("id=\"fn.split\""));
}

#[test]
fn std_needs_no_package() {
    let sandbox = Sandbox::new();
    sandbox.dinoc("doc --std").succeeds();
    let index = page(&sandbox, "target/doc/search-index.js");
    for name in ["std::fs::read", "std::List::push", "std::Range::rev", "std::collections::Deque::new"] {
        assert!(index.contains(&format!("[\"{name}\",")), "{name}");
    }
    assert!(!index.contains("::_") && !index.contains("runtime::"));
}

#[test]
fn errors_stop_it() {
    let sandbox = Sandbox::with("a.dino", "fn f() { missing() }");
    sandbox.dinoc("doc a.dino").fails_with("unresolved-name");
    assert!(!sandbox.path("target").exists());
}

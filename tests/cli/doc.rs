//! `dinoc doc`.

use std::os::unix::fs::MetadataExt;
use std::process::Command;

use crate::sandbox::{Sandbox, run};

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
    // `std::json` adds `read_into` for its own use.
    assert!(index.contains("reflect::Field::name") && !index.contains("read_into"));
}

#[test]
fn errors_stop_it() {
    let sandbox = Sandbox::with("a.dino", "fn f() { missing() }");
    sandbox.dinoc("doc a.dino").fails_with("unresolved-name");
    assert!(!sandbox.path("target").exists());
}

#[test]
fn in_a_browser_search_finds_items_and_html_in_a_comment_stays_text() {
    let comment = "/// Halves <script>document.title = 'run'</script><img src=x onerror=\"document.title = 'run'\">.";
    let sandbox = Sandbox::new();
    sandbox.package("kit", "", "lib", &format!("{comment}\npub fn half_of(n) {{ n / 2 }}"));
    sandbox.dinoc("doc kit").succeeds();
    let mut chromium = Command::new("chromium");
    chromium.args(["--headless", "--dump-dom", "--disable-gpu", "--no-first-run", "--disable-background-networking"]);
    chromium.args(["--disable-component-update", "--disable-sync", "--disable-quic"]);
    chromium.args((sandbox.path("").metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
    chromium.arg(format!("--user-data-dir={}", sandbox.path("profile").display()));
    chromium.arg(format!("file://{}?search=half_of", sandbox.path("kit/target/doc/kit/index.html").display()));
    let shown = run(chromium).succeeds().stdout;
    assert!(shown.contains("<h1>1 result</h1>"), "{shown}");
    assert!(shown.contains("<a href=\"../kit/index.html#fn.half_of\">kit::half_of</a>"), "{shown}");
    assert!(shown.matches("&lt;img src=x").count() == 2 && !shown.contains("<img") && !shown.contains("<title>run"));
}

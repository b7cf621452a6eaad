//! Tests, which hand the source of a library to `check`.

use std::collections::BTreeMap;
use std::rc::Rc;

use dino_resolve::{Layout, MemorySources};

use super::*;

const PRIM: [(&str, &str); 2] = [
    ("", "pub use package::numbers::int;"),
    (
        "numbers",
        r#"/// A whole number.
        #[lang(name = "int")] #[link(name = "DInt")]
        pub extern int { #[link(name = "int__add")] fn add(self, other: int) -> int; }
        impl int { fn digits(self) -> Digits { Digits {of: self} } }
        struct Digits { of: int }
        impl Digits { fn first(self) -> int { self.of } }
        pub struct Internal {}"#,
    ),
];

/// The files of a site, by path.
struct Written(BTreeMap<String, String>);

/// Documents the package `lib`, whose modules are given by path, and checks that every link leads somewhere.
fn check_for(audience: Audience, modules: &[(&str, &str)]) -> Written {
    let own = PkgId(2);
    let files = PRIM.iter().map(|(path, text)| (PkgId::PRIM, *path, *text)).chain([(PkgId::STD, "", "")]);
    let sources = Rc::new(MemorySources::new(files.chain(modules.iter().map(|(path, text)| (own, *path, *text)))));
    let resolver = Resolver::new(sources.clone());
    for name in ["prim", "std", "lib"] {
        resolver.add_source(name.into(), Vec::new(), Layout::Package);
    }
    let checker = Checker::new(&resolver, Default::default());
    checker.check_items(&resolver.all_items(own));
    let packages = [Package { id: PkgId::STD, audience: Audience::Dependents }, Package { id: own, audience }];
    let files = document(&resolver, &checker, &*sources, &packages);
    assert_eq!([resolver.take_diagnostics(), checker.take_diagnostics()].concat(), []);
    let written = Written(files.into_iter().map(|file| (file.path, file.text)).collect());
    written.check_links();
    written
}

fn check(source: &str) -> Written {
    check_for(Audience::Dependents, &[("", source)])
}

impl Written {
    fn check_links(&self) {
        for (path, text) in self.0.iter().filter(|(path, _)| path.ends_with(".html")) {
            let addresses = text.split("href=\"").skip(1).filter_map(|rest| rest.split('"').next());
            for address in addresses.filter(|address| !address.contains(':')) {
                let (page, anchor) = address.split_once('#').unwrap_or((address, "search"));
                let page = if page.is_empty() { path } else { page.strip_prefix(&html::root_from(path)).unwrap() };
                let target = self.0.get(page).unwrap_or_else(|| panic!("{path} links to {address}"));
                assert!(page.ends_with(".css") || target.contains(&format!("id=\"{anchor}\"")), "{path}: {address}");
            }
        }
    }

    /// The text of a page's main part.
    fn text(&self, path: &str) -> String {
        let main = self.0[path].split("<main>").nth(1).unwrap();
        let text: String = main.split('<').map(|piece| piece.split_once('>').map_or(piece, |(_, text)| text)).collect();
        text.replace("&lt;", "<").replace("&gt;", ">")
    }

    #[track_caller]
    fn shows(&self, path: &str, texts: &[&str]) -> &Self {
        texts.iter().for_each(|text| assert!(self.text(path).contains(text), "no {text:?} in {}", self.text(path)));
        self
    }

    #[track_caller]
    fn has_html(&self, path: &str, html: &str) -> &Self {
        assert!(self.0[path].contains(html), "no {html:?} in {}", self.0[path]);
        self
    }

    fn mentions(&self, word: &str) -> bool {
        self.0.values().any(|text| text.contains(word))
    }
}

const ROOT: &str = "lib/index.html";

#[test]
fn signatures_are_inferred_and_their_types_linked() {
    let site =
        check("pub struct P { x: int }\npub fn origin(x) { P {x} }\npub fn first(p) { p.x }\npub const N = 1 + 2;");
    site.shows(ROOT, &["fn origin(x: int) -> P", "fn first<P>(p: P) -> R where P.x: R", "const N: int = 1 + 2"])
        .has_html(
            ROOT,
            "origin(x: <a href=\"../std/type.int.html\">int</a>) -&gt; <a href=\"../lib/type.P.html\">P</a>",
        );
    site.has_html(ROOT, "first&lt;P&gt;(p: P)");
}

#[test]
fn a_function_is_shown_at_the_types_of_its_uses() {
    let source = "pub fn first(p) { p.x }\npub fn last(p) { unlisted(p) }\nfn unlisted(p) { p.z }
        pub fn user(n: int) -> int { first({x: n}) }";
    let site = check(source);
    site.shows(ROOT, &["fn first(p: {x: int}) -> int", "fn last<P>(p: P) -> R where P.z: R"]);
    assert!(!site.mentions("unlisted"));
}

#[test]
fn a_type_has_its_fields_variants_and_members() {
    let source = "/// A point.\npub value struct P<T> {\n/// Across.\nx: T }\nimpl<T> P<T> {\n/// Gets.\nfn get(self) { self.x } }
        pub enum E {\n/// None.\nA, B(int), C {n: int} }\npub type F = fn(E) -> E;\nimpl int { fn twice(self) { self + self } }";
    check(source)
        .shows("lib/type.P.html", &["value struct P<T>", "A point.", "x: T", "Across.", "impl<T> P<T>", "Gets."])
        .shows("lib/type.E.html", &["None.", "B(int)", "C {n: int}"])
        .shows("lib/type.F.html", &["type F = fn(E) -> E"])
        .shows(ROOT, &["A point.", "Extensions", "fn twice(self) -> int"]);
}

#[test]
fn dependents_see_only_what_they_can_use() {
    let root = "pub struct P { _secret: int }\nimpl P { fn _inner(self) {} }\nfn helper() {}\nstruct Unseen {}
        impl Unseen { fn unreached(self) {} }\n#[test] pub fn a_test() {}";
    let modules = [("", root), ("plumbing", "fn pipe() {}")];
    let (outside, inside) = (check_for(Audience::Dependents, &modules), check_for(Audience::Authors, &modules));
    for word in ["_secret", "_inner", "helper", "Unseen", "unreached", "plumbing"] {
        assert!(!outside.mentions(word) && inside.mentions(word), "{word}");
    }
    assert!(!outside.mentions("a_test") && !inside.mentions("a_test"));
}

#[test]
fn what_is_re_exported_is_shown_once() {
    let root = "mod inner { pub struct P {}\nimpl P { fn new() { P {} } } }\npub use inner::P as Q;\npub use a::b::*;";
    let site = check_for(Audience::Dependents, &[("", root), ("a/b", "//! Deep.\n/// Does.\npub fn f() {}")]);
    site.shows("lib/type.Q.html", &["fn new() -> P"])
        .shows("lib/a/index.html", &["Deep."])
        .has_html(ROOT, "<dt><a href=\"../lib/a/b/index.html#fn.f\">f</a></dt><dd>Does.</dd>");
    assert!(!site.mentions("inner/"));
}

#[test]
fn std_shows_the_types_of_prim_that_a_program_can_meet() {
    let site = check("");
    site.shows(
        "std/type.int.html",
        &["A whole number.", "fn add(self, other: int) -> int", "fn digits(self) -> Digits"],
    )
    .shows("std/type.Digits.html", &["fn first(self) -> int"]);
    assert!(!site.mentions("Internal"));
}

#[test]
fn comments_link_to_items() {
    let source = "/// [`P`], [P::get], [this](m::f), [`E::A`], [`m`], [`int::add`], [missing], [gone](m::g)\npub fn a() {}
        pub struct P {}\nimpl P {\n/// [`get()`], [Self]\nfn get(self) {} }\npub mod m { pub fn f() {} }\npub enum E { A }";
    let site = check(source);
    for link in [
        "type.P.html\"><code>P</code>",
        "type.P.html#fn.get\">P::get<",
        "m/index.html#fn.f\">this<",
        "type.E.html#variant.A\"><code>E::A",
        "m/index.html\"><code>m<",
        "type.int.html#fn.add\"><code>int::add</code></a>, [missing], gone<",
    ] {
        site.has_html(ROOT, link);
    }
    site.has_html("lib/type.P.html", "#fn.get\"><code>get()</code></a>, <a href=\"../lib/type.P.html\">Self</a>");
}

#[test]
fn comments_are_markdown() {
    check("/// *One* <https://a.example>\n///\n/// # Two\n/// ```dino\n/// a < b\n/// ```\npub fn f() {}")
        .has_html(ROOT, "<em>One</em> <a href=\"https://a.example\">")
        .has_html(ROOT, "<h3>Two</h3>\n<pre><code>a &lt; b\n</code></pre>");
}

#[test]
fn html_in_a_comment_stays_text() {
    let site = check(
        "//! <script>a()</script>\n\n/// A <img src=x onerror=a()> \"\\\npub struct P {}\npub const A = 1 /*<i>*/ + 2;",
    );
    site.shows(ROOT, &["<script>a()</script>", "A <img src=x onerror=a()>", "/*<i>*/"]);
    for page in [ROOT, "index.html", "lib/type.P.html"] {
        assert!(["<script>", "<img", "<i>"].iter().all(|tag| !site.0[page].contains(tag)), "{page}");
    }
    site.has_html("search-index.js", r#"["lib::P","struct","lib/type.P.html","A <img src=x onerror=a()> \"\\"],"#);
}

#[test]
fn no_link_runs_a_script() {
    for link in [
        "[text](javascript:a())",
        "[text](JaVaScRiPt:a())",
        "[text](java&#9;script&colon;a())",
        "[text](< javascript:a()>)",
        "[text](data:text/html,a)",
        "![text](vbscript:a)",
        "[text][r]\n\n[r]: javascript:a()",
    ] {
        assert_eq!(markdown::to_html(link, &|_| None), "<p>text</p>\n", "{link}");
    }
    assert_eq!(markdown::to_html("<javascript:a()>", &|_| None), "<p>javascript:a()</p>\n");
    assert_eq!(markdown::to_html("[a](b/c:d)", &|_| None), "<p><a href=\"b/c:d\">a</a></p>\n");
}

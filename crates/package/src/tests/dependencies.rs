//! A library is compiled against one text of its dependency `dep`, and then used with another.

use super::*;

const DEP: PkgId = PkgId(2);
const USER: PkgId = PkgId(3);

const PRIM: &str = r#"#[lang(name = "int")] pub extern int {} #[lang(name = "u8")] pub extern u8 {}"#;

/// What `fixtures/relying.dino` was built against.
const FIXTURE_DEP: &str = "pub const LIMIT = 1; pub enum Mode { Fast, Slow } pub use v1 as current; pub use v1::open;
    pub mod v1 { pub fn open(x: int) {} } pub mod v2 { pub fn open(x: int) {} }";

/// A resolver that has `dep` compiled, as a build does, and the text of the next package.
fn with_dependency(std: &'static str, dep: &str, library: &str) -> Resolver {
    let builtins = [(PkgId::PRIM, "", PRIM), (PkgId::STD, "prelude", ""), (PkgId::STD, "", std)];
    let source = resolver(builtins, DEP, &[("", dep)]);
    source.add_source("dep".into(), Vec::new(), Layout::Package);
    let resolver = resolver(builtins, USER, &[("", library)]);
    resolver.add_compiled(Rc::new(Archive::open(compile(&source), "dep.dpk").unwrap()), Vec::new());
    resolver
}

fn compiled_against(dep: &str, library: &str) -> Vec<u8> {
    let resolver = with_dependency("", dep, library);
    resolver.add_source("lib".into(), vec![("dep".into(), DEP)], Layout::Package);
    let bytes = write(&resolver.export(USER), &[], None);
    assert_eq!(resolver.take_diagnostics(), []);
    bytes
}

/// All of the library as text, or the first error.
fn used_with(std: &'static str, dep: &str, bytes: &[u8]) -> Result<String, String> {
    let resolver = with_dependency(std, dep, "");
    let archive = Rc::new(Archive::open(bytes.to_vec(), "lib.dpk").unwrap());
    resolver.add_compiled(archive.clone(), vec![("dep".into(), DEP)]);
    let value = |def| match &resolver.header(def).kind {
        HeaderKind::Const { value, .. } => format!("{} is {value:?}\n", resolver.def(def).name),
        _ => String::new(),
    };
    let text = describe(&resolver, stored_items(&archive, USER));
    let text = text + &stored_items(&archive, USER).map(value).collect::<String>();
    let Some(error) = resolver.take_diagnostics().into_iter().next() else { return Ok(text) };
    assert_eq!(error.code, Code::BadPackage, "{error:?}");
    Err(error.message)
}

fn changed(library: &str, before: &str, after: &str) -> Result<String, String> {
    let bytes = compiled_against(before, library);
    used_with("", before, &bytes).expect("the library fits what it was built against");
    used_with("", after, &bytes)
}

#[track_caller]
fn check_refused(library: &str, before: &str, after: &str, cause: &str) {
    let message = changed(library, before, after).unwrap_err();
    assert!(message.starts_with("the compiled package `lib` ") && message.ends_with(cause), "{message}");
}

#[track_caller]
fn check_follows(library: &str, before: &str, after: &str, expected: &str) {
    let text = changed(library, before, after).unwrap();
    assert!(text.contains(expected), "{text}");
}

#[test]
fn a_dead_branch_that_would_come_to_life_is_refused() {
    for body in [
        "if dep::N == 2 { missing }",
        "if dep::N == 1 {} else { missing }",
        "while dep::N > 1 { missing }",
        "dep::N == 2 && missing",
        "dep::N == 1 || missing",
        "match dep::N { 1 => 0, _ => missing }",
        "match 2 { dep::N => missing, _ => 0 }",
        "match 0 { _ if dep::N == 2 => missing, _ => 0 }",
        "let n = dep::N; let even = n % 2 == 0; if even { missing }",
        "const OWN = dep::N + 1; if OWN == 3 { missing }",
    ] {
        check_refused(
            &format!("pub fn f() {{ {body} }}"),
            "pub const N = 1;",
            "pub const N = 2;",
            "`dep::N` is now `2`",
        );
    }
    let member = |value| format!("pub struct S {{}} impl S {{ const ON = {value}; }}");
    check_refused("pub fn f() { if dep::S::ON { missing } }", &member(false), &member(true), "ON` is now `true`");
}

#[test]
fn a_condition_that_is_no_longer_constant_is_refused() {
    let library = "pub fn f() { if dep::N << 1 == 0 { missing } }";
    check_refused(library, "pub const N = 128;", "pub const N: u8 = 128;", "no longer a `bool`, an `int` or a `str`");
    let library = "pub fn f() { let n: dep::Count = 128; if n << 1 == 0 { missing } }";
    check_refused(library, "pub type Count = int;", "pub type Count = u8;", "`dep::Count` is now `u8`");
}

#[test]
fn a_changed_constant_that_revives_nothing_is_followed() {
    let (before, after) = ("pub const N = 1;", "pub const N = 2;");
    check_follows("pub fn f() { if dep::N > 5 { missing } }", before, after, "dead");
    check_follows("pub const M = dep::N * 10;", before, after, "M is Some(Int(20))");

    let bytes = compiled_against(before, "pub fn f() { while dep::N == 1 {} }");
    let known = |dep| {
        let resolver = with_dependency("", dep, "");
        resolver.add_compiled(Rc::new(Archive::open(bytes.clone(), "").unwrap()), vec![("dep".into(), DEP)]);
        let body = resolver.body(DefId { package: USER, index: DefIndex(1) });
        body.code.exprs.values().find_map(|expr| match expr.kind {
            dino_nir::ExprKind::While { known, .. } => Some(known),
            _ => None,
        })
    };
    assert_eq!([known(before), known(after)], [Some(Some(true)), Some(None)]);
}

#[test]
fn declared_is_asked_again() {
    let (without, with) = ("pub struct S {}", "pub fn g() {} pub struct S {} impl S { fn m() {} }");
    for (imports, path) in
        [("", "dep::g"), ("use dep::*;", "g"), ("use dep::g as h;", "h"), ("type A = dep::S;", "A::m")]
    {
        let library = format!("pub fn f() {{ {imports} if declared({path}) {{ missing }} }}");
        check_refused(&library, without, with, &format!("`declared({path})` is now `true`"));
    }
    let library = "impl dep::S { fn own() { if declared(Self::m) {} else { missing } } }";
    check_refused(library, with, without, "`declared(Self::m)` is now `false`");
    let library = "const HAS = declared(dep::g); pub fn f() { if HAS { missing } }";
    check_refused(library, without, with, "`declared(dep::g)` is now `true`");
    check_follows("pub const HAS = declared(dep::g);", without, with, "HAS is Some(Bool(true))");

    let bytes = compiled_against("", "pub fn f() { if declared(std::new) { missing } }");
    assert!(used_with("pub fn new() {}", "", &bytes).unwrap_err().ends_with("`declared(std::new)` is now `true`"));
}

#[test]
fn what_is_declared_in_the_library_itself_stays_so() {
    let library = "struct S {} impl S { fn m() {} } type A = S; enum E { V } type F = E;
        pub fn f<T>(x) {
            fn inner() {}
            if declared(S::m) && declared(A::m) && declared(F::V) && declared(inner) && declared(x) && declared(T) {}
            else { missing }
        }";
    check_follows(library, "", "", "dead");
}

#[test]
fn a_new_overload_joins_its_set_unless_it_is_private() {
    let (library, before) = ("pub fn f() { dep::g(1) }", "pub fn g(x) {}");
    check_follows(library, before, "pub fn g(x) {} pub fn g(x: int) {}", "dep::g|dep::g#1");
    check_follows(library, before, "fn g(x: int) {} pub fn g(x) {}", "(call dep::g#1 1)");
}

#[test]
fn a_path_that_leads_elsewhere_is_refused() {
    let dep = |version| {
        let items = "{ pub fn g() {} pub struct S {} pub const C = 1; }";
        format!("pub mod v1 {items} pub mod v2 {items} pub use {version}::*; pub use {version} as current;")
    };
    for (body, name) in [
        ("dep::g()", "g"),
        ("use dep::current; current::g()", "g"),
        ("dep::S {}", "S"),
        ("use dep::*; match x { C => 0, _ => 1 }", "C"),
    ] {
        let cause = format!("named `dep::v1::{name}`, and it now names `dep::v2::{name}`");
        check_refused(&format!("pub fn f(x) {{ {body} }}"), &dep("v1"), &dep("v2"), &cause);
    }
    check_follows("pub fn f() { dep::g() }", "pub fn g() {}", &dep("v2"), "dep::v2::g");
}

#[test]
fn a_definition_that_has_become_something_else_is_named() {
    let library = "pub fn f() { dep::X }";
    check_refused(library, "pub const X = 1;", "pub let X = 1;", "before `dep::X` became a global variable");
    check_refused(library, "pub const X = 1;", "const X = 1;", "needs `X`, which `dep` no longer has");
    let library = "pub fn f() { dep::E::A }";
    check_refused(library, "pub enum E { A }", "pub enum E { A {n: int} }", "before `dep::E::A` had named fields");
}

#[test]
fn methods_are_found_in_the_module_that_they_have_moved_to() {
    let (before, after) = ("impl int { fn m(self) {} }", "pub use more::*; mod more { impl int { fn m(self) {} } }");
    check_follows("pub fn f() { use dep::*; 1.m() }", before, after, "\"dep::more\"");
}

#[test]
fn the_uses_of_an_overload_set_share_it() {
    let size = |count: usize| {
        let item = |at| format!("pub struct S{at} {{}} pub fn f(x: S{at}) {{ f(x) }}");
        compiled_against("", &(0..count).map(item).collect::<String>()).len()
    };
    assert!(size(400) < 12 * size(40));
}

#[test]
fn a_format_2_file_loads_and_knows_what_it_relies_on() {
    let bytes = include_bytes!("../../fixtures/format-2.dpk");
    let edited = |old, new| used_with("", &FIXTURE_DEP.replace(old, new), bytes);
    assert!(edited("LIMIT = 1", "LIMIT = 2").unwrap().contains("TWICE is Some(Int(4))"));
    assert!(edited("LIMIT = 1", "LIMIT = 6").unwrap_err().ends_with("`dep::LIMIT` is now `6`"));
    assert!(edited("pub enum", "pub fn extra() {} pub enum").unwrap_err().contains("`declared(dep::extra)`"));
    assert!(edited("v1 as", "v2 as").unwrap_err().contains("`api::open`"));
}

#[test]
fn wrong_numbers_in_what_it_relies_on_are_refused_or_harmless() {
    let bytes = compiled_against(FIXTURE_DEP, include_str!("../../fixtures/relying.dino"));
    let rest = &bytes[envelope::FIXED_LENGTH..];
    let is_refused = |at: &usize| {
        let mut changed = rest.to_vec();
        changed[*at] = changed[*at].wrapping_add(1 + *at as u8 % 3);
        let changed = envelope::with_checksum(envelope::FORMAT, &changed);
        Archive::open(changed.clone(), "").is_err() || used_with("", FIXTURE_DEP, &changed).is_err()
    };
    assert!((0..rest.len()).step_by(3).filter(is_refused).count() > rest.len() / 3 / 4);
}

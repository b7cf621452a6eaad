//! Which files an edit affects, as far as names tell. `tests/cli/rebuilds.rs` has what takes the checker.

use dino_arena::Name;
use dino_diagnostics::FileId;

use crate::changes::{Audiences, Changes};
use crate::files::File;
use crate::outline::Outline;
use crate::words::Word;

fn outline(text: &str) -> Outline {
    let (file, errors) = dino_syntax::parse(FileId(0), text);
    assert_eq!(errors, [], "{text}");
    Outline::of(&file, text)
}

/// Each file is `path: text`. The first is edited, by replacing `from` with `to`. Gives the paths of the others that are
/// affected.
fn affected(files: &[&str], from: &str, to: &str) -> String {
    let sources = Vec::from_iter(files.iter().map(|file| file.split_once(": ").unwrap()));
    let file = |(path, text): &(&str, &str)| File {
        path: path.split('/').filter(|name| *name != "main").map(Name::from).collect(),
        outline: outline(text),
        ..File::default()
    };
    let mut list = Vec::from_iter(sources.iter().map(file));
    assert!(sources[0].1.contains(from));
    let before = std::mem::replace(&mut list[0].outline, outline(&sources[0].1.replacen(from, to, 1)));
    let (audiences, names) = (Audiences::of(&list), before.differences(&list[0].outline));
    let (mut changes, mut feared) = (Changes::none(&audiences), Changes::at_worst(&audiences));
    [&mut changes, &mut feared].into_iter().for_each(|it| it.add(&list, &audiences, 0, &names));
    let found = Vec::from_iter((1..list.len()).filter(|file| changes.affects(*file)));
    assert!(found.iter().all(|file| feared.affects(*file)));
    Vec::from_iter(found.into_iter().map(|file| sources[file].0)).join(" ")
}

#[test]
fn bodies_lines_and_comments_concern_no_other_file() {
    let files =
        ["a: fn f() -> int { 1 } struct P {} impl P { fn m(self) { 2 } }", "b: fn g(p: a::P) { a::f(); p.m() }"];
    for (from, to) in [("1", "g(3)"), ("2", "4"), ("fn f", "\n// new\nfn f"), ("fn m", "/// Docs.\nfn m")] {
        assert_eq!(affected(&files, from, to), "");
    }
}

#[test]
fn a_signature_concerns_those_that_name_both_it_and_its_file() {
    let files = [
        "a: fn f() {} fn g() {}",
        "b: fn x() { a::f() }",
        "c: fn x() { a::g() }",
        "d: fn f() {}",
        "e: fn y() { b::x() }",
    ];
    assert_eq!(affected(&files, "fn f()", "fn f(n = 1)"), "b");
    assert_eq!(affected(&files, "fn g", "fn f(n) {} fn g"), "b");
    assert_eq!(affected(&files, "fn g", "use std::json; fn new() {} fn g"), "");
}

#[test]
fn a_type_concerns_those_that_get_it_through_other_declarations() {
    let files = [
        "a: struct P {x: int} impl P { fn m(self) {} }",
        "b: type Q = [a::P]; struct R {q: Q} fn make() -> R { todo() } fn other() {}",
        "c: fn f() { b::make() }",
        "d: fn f() { b::other() }",
    ];
    assert_eq!(affected(&files, "int", "real"), "b c");
    assert_eq!(affected(&files, "fn m", "fn to_str(self) {} fn m"), "b c");
}

#[test]
fn a_name_is_followed_through_wildcards_and_other_names_for_its_module() {
    let edit = |others: &[&str]| affected(&[&["a: const N = 1;"], others].concat(), "1", "2");
    assert_eq!(edit(&["b: pub use package::a::*;", "c: use b::*;", "d: fn f() { c::N }", "e: fn f() { N }"]), "d");
    assert_eq!(edit(&["b: use package::a as q;", "c: fn f() { b::q::N }"]), "c");
    assert_eq!(edit(&["b: use package::a as q;", "c: use package::b::q;", "d: fn f() { c::q::N }"]), "d");
    assert_eq!(edit(&["b: use package::a::N as M;", "c: fn f() { b::M }"]), "b c");
    assert_eq!(
        edit(&["a/below: fn f() { super::N }", "b: mod m { use package::a::N; }", "c: fn f() { b::m::N }"]),
        "a/below b c"
    );
    assert_eq!(affected(&["main: const N = 1;", "a: fn f() { package::N }", "b: fn f() {}"], "1", "2"), "a");
}

#[test]
fn methods_for_another_files_type_concern_all_who_name_the_file() {
    let files = ["a: fn f() {}", "b: use package::a::*;", "c: use package::b::*;", "d: fn f() {}"];
    assert_eq!(affected(&files, "fn f", "impl int { fn neg(self) {} } fn f"), "b c");
    assert_eq!(affected(&files, "{}", "{ impl int { fn neg(self) {} } }"), "b c");
    assert_eq!(affected(&files, "fn f", "struct T {} impl<T> T { fn neg(self) {} } fn f"), "b c");
}

#[test]
fn a_type_in_a_body_is_part_of_its_function() {
    assert_eq!(affected(&["a: fn f() { struct P {x: int} P {x: 1} }", "b: fn g() { a::f().x }"], "int", "u8"), "b");
}

#[test]
fn each_offset_has_the_name_of_its_declaration() {
    let text = "struct P {}\nprint(1);\nimpl P { fn m(self) {} }\nimpl int { fn n(self) {} }\nmod inner { fn g() {} }";
    let name_at = |part| outline(text).name_at(text.find(part).unwrap() as u32);
    let expected = [Some("P"), Some("main"), Some("P"), None, Some("inner")];
    assert_eq!(["P {}", "print", "m(self", "n(self", "g()"].map(name_at), expected.map(|name| name.map(Word::of)));
}

#[test]
fn names_that_many_files_have_carry_no_change_along_a_chain_of_imports() {
    let file = |head: &str| format!("{head} fn run() {{}} mod tests {{ use super::*; #[test] fn first() {{}} }}");
    let files = ["a: ", "b: use package::a;", "c: use package::b;"].map(file);
    for (from, to) in [("first", "second"), ("run()", "run(n = 1)"), ("fn run", "use std::fs::*; fn run")] {
        let found = affected(&files.each_ref().map(String::as_str), from, to);
        assert_eq!(found, "b", "{to}");
    }
}

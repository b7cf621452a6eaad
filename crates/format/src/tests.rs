//! Tests, which hand source text to `check`.

mod comments;
mod corpus;
mod limits;
mod style;

use dino_diagnostics::{Code, FileId};

use crate::{Error, format};

#[track_caller]
fn formatted(text: &str) -> String {
    format(FileId(0), text).unwrap_or_else(|error| panic!("{error:?} in\n{text}"))
}

#[track_caller]
fn check(text: &str, expected: &str) {
    let found = formatted(text);
    assert!(found == expected, "expected\n{expected}\nfound\n{found}");
}

/// The text is in the style already, and comes back from being put on one line.
#[track_caller]
fn check_unfolds(expected: &str) {
    check(expected, expected);
    check(&expected.split_whitespace().collect::<Vec<_>>().join(" "), expected);
}

#[test]
fn syntax_errors_are_given_back() {
    let Err(Error::Syntax(errors)) = format(FileId(0), "fn f( { 1 + }") else { panic!() };
    assert_eq!(errors[0].code, Code::Syntax);
}

#[test]
fn the_safety_check_sees_a_changed_tree_or_comment() {
    let same = |a: &str, b: &str| {
        let parse = |text| dino_syntax::parse(FileId(0), text).0;
        crate::says_the_same((&parse(a), a), (&parse(b), b))
    };
    assert!(same("fn f(){a;}// x", "fn f() { a; } // x\n"));
    assert!(!same("fn f() { a; }", "fn f() { a }"));
    assert!(!same("fn f() {} // x", "fn f() {}"));
    assert!(!same("#!/bin/a\nfn f() {}", "fn f() {}"));
}

#[test]
fn files_keep_their_mark_first_line_and_line_ends() {
    check("", "");
    check(" \n\n", "");
    check("\n\nfn f(){}\n\n\n", "fn f() {}\n");
    check("\u{feff}fn f(){}", "\u{feff}fn f() {}\n");
    check("#!/usr/bin/env dinoc  \n\n\nfn f(){}", "#!/usr/bin/env dinoc  \n\nfn f() {}\n");
    check(
        "\u{feff}#!x\r\nfn f(){a;// b\n\"c\nd\"}",
        "\u{feff}#!x\r\nfn f() {\r\n    a; // b\r\n    \"c\r\nd\"\r\n}\r\n",
    );
    check("// a\nconst A=\"b\r\nc\";\r\n", "// a\nconst A = \"b\nc\";\n");
    check("// a\nconst A=\"b\r\r\nc\";// d\r", "// a\nconst A = \"b\r\r\nc\"; // d\r\r\n");
}

//! Each mistake is reported once, and the tree keeps what is around it.

use super::*;

#[test]
fn independent_errors_are_all_reported() {
    check(
        "fn a() { let let = 1; }\nfn b() { g(1 +); }\nfn c() {}",
        "(fn a () (block (let let error))) (fn b () (block (call g (+ 1 error));)) (fn c () (block))",
        &["let: expected a name, found `let`", "): expected an expression, found `)`"],
    );
}

#[test]
fn half_written_text_keeps_its_start() {
    check_body("x.", "(. x error)", &[".: expected the name of a field or method, found `}`"]);
    check_body("x.\nlet y = 1;", "(. x error) (let y 1)", &[".: expected the name"]);
    check_body("let y =\nlet z = 1;", "(let y error) (let z 1)", &["=: expected an expression, found `let`"]);
    check_body("g(a::, b)", "(call g error b)", &[",: expected a name"]);
    check_body("while { a }", "(while error (block a))", &["{: expected an expression"]);
    check_body("let (a, ..) = t;", "(let (tuple a error) error)", &["..: expected a pattern"]);
}

#[test]
fn a_broken_item_keeps_its_name() {
    check("fn f { a }", "(fn f (broken) (block error))", &["{: expected `(`"]);
    check("fn f(int a) { a }", "(fn f (int broken) (block error))", &["a: expected `,` or `)`"]);
    check("fn f() -> { 1 }", "(fn f () (-> error) (block 1))", &["{: expected a type"]);
    check("fn f();\nfn g() {}", "(fn f () (block error)) error (fn g () (block))", &[";: expected `{`"]);
    check(
        "struct P { x, 1, y: int }",
        "(struct P (: x error) (: y int) broken)",
        &[",: expected `:`", "1: expected a field"],
    );
    check(
        "const A: int;\ntype B\nfn f() {}",
        "(const A (: int) error) (type B error) (fn f () (block))",
        &[";: expected `=`", "B: expected `=`"],
    );
}

#[test]
fn text_that_is_no_item_is_one_error() {
    check("print(1);\nprint(2);\nfn f() {}", "error (fn f () (block))", &["print: expected an item"]);
    check("fn (a) {}\nfn f() {}", "error (fn f () (block))", &["(: expected a name"]);
    check("impl P { let x = 1; fn f() {} }", "(impl P error (fn f () (block)))", &["let: expected `fn` or `const`"]);
    check_body("struct {}\ng()", "error (call g)", &["{: expected a name"]);
}

#[test]
fn a_missing_separator_loses_nothing() {
    check_body("let x = 1\ng(x)\nx", "(let x 1) (call g x) x", &["1: expected `;`", "): expected `;`"]);
    check_body("[a\nb]", "(list a b)", &["a: expected `,` or `]`"]);
    check_body("match x { 1 => a; 2 => b }", "(match x (=> 1 a) (=> 2 b))", &[";: expected `,`"]);
}

#[test]
fn an_unclosed_bracket_ends_where_the_layout_says() {
    check_body("g(a, b;\nh();", "(call g a b broken); (call h);", &["(: this `(` is never closed"]);
    check_body("g(h([1;\nk();", "(call g (call h error broken) broken); (call k);", &["[: this `[` is never closed"]);
    check_body("let p = {x: 1;\nh();", "(let p (record (: x 1) broken)) (call h);", &["{: this `{` is never"]);
    check_body("if a {\n    b();\nc();", "(if a (block (call b);)) (call c);", &["{: this `{` is never closed"]);
    check_body("if (a {\n    b();\n}", "(if error (block (call b);))", &["(: this `(` is never closed"]);
    check(
        "fn f() {\n    a;\n\nfn g() { 1 + }",
        "(fn f () (block a;)) (fn g () (block (+ 1 error)))",
        &["{: this `{` is never closed", "}: expected an expression"],
    );
}

#[test]
fn a_closer_with_no_opener_is_one_error() {
    check_body("if a\n    b();\n}\nc();", "(if a (block (call b);)) (call c);", &["a: expected `{` at the end"]);
    check_body("if a {\n}\n}\nc();", "(if a (block)) (call c);", &["}: this `}` closes nothing"]);
    check_body("g(a));", "(call g a broken);", &["): this `)` closes nothing"]);
    check_body("g(a];", "(call g a broken);", &["]: expected `)`, found `]`"]);
}

#[test]
fn an_unclosed_string_ends_with_its_line() {
    let tree = "(call g error broken); (call g \"d\");";
    check_body("g(\"abc);\ng(\"d\");", tree, &["\": this string is never closed"]);
    check_body("g(\"a ${b\");\ng(\"d\");", tree, &["${: this `${` is never closed"]);
    check("const A = \"a\nb\";\nconst B = \"c;", "(const A \"a\\nb\") (const B error)", &["\": this string is never"]);
    check("fn f() { /* a", "(fn f () (block error))", &["/*: this comment is never closed"]);
}

#[test]
fn malformed_literals() {
    for (text, error) in [
        ("0b12", "0b12: `2` is not a digit of base 2"),
        ("0x", "0x: this number has no digits"),
        ("1.5u8", "1.5u8: a number with a fraction"),
        ("12px", "12px: `px` is not a suffix"),
        ("''", "'': single quotes hold exactly one character"),
        ("'\\u{d800}'", "\\u{d800}: `\\u{d800}` is not a valid escape"),
        ("'\\x80'", "\\x80: `\\x80` is not a valid escape"),
        ("b'é'", "é: a byte literal holds only ASCII"),
        ("§§", "§: unexpected character `§`"),
    ] {
        check_body(text, "error", &[error]);
    }
    check_body(r#""a\q${x:?}""#, r#"(string "a" ($ x))"#, &["\\q: `\\q` is not", "?: `?` is not a format"]);
}

#[test]
fn what_the_grammar_rules_out() {
    check_body("a < b < c", "error", &["<: comparisons cannot be chained"]);
    check_body("a == b is T", "error", &["is: comparisons cannot be chained"]);
    check_body("a..=", "(range a ..= error)", &["..=: expected the range's end"]);
    check_body("@{a: 1, b}", "error", &["b: this is partly a map and partly a set"]);
    check_body("let {.., x} = p;", "(let (fields x ..) error)", &["..: `..` must be last"]);
    check("fn f(self) {}", "(fn f (error broken) (block error))", &["self: `self` can only be"]);
    check("fn f() {x: 1}", "(fn f () (block error))", &["{x: 1}: expected a block"]);
}

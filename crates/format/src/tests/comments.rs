//! Comments and blank lines.

use super::*;

#[track_caller]
fn check_stays(text: &str) {
    check(text, text);
}

#[test]
fn single_blank_lines_stay_between_things() {
    check(
        "fn f() {\n\n a;\n\n\n\n // b\n\n\n c\n\n}\n\n\nfn g() {}",
        "fn f() {\n    a;\n\n    // b\n\n    c\n}\n\nfn g() {}\n",
    );
    check_stays("struct P {\n    x: int,\n\n    /// Up.\n    y: int,\n}\n");
}

#[test]
fn comments_stay_in_their_places() {
    check_stays("//! A.\n\n/* b\n   c */\nfn f() { // d\n    g(/* e */ 1, 2 /* f */); // g  \n    // h\n}\n// i\n");
    check_stays("fn f() {\n    // a\n}\nfn g(/* b */) { /* c */ }\n");
    check_stays("const A = [\n    1, 2, // a\n    // b\n    3,\n];\n");
    check_stays("const A = a // b\n    // c\n    .d();\n");
    check_stays("const A = // a\n    f(1);\n");
    check_stays("fn f() {\n    if a {\n        b\n    }\n    // c\n    else {\n        d\n    }\n}\n");
    check("const // a\nA = 1;", "const // a\n    A = 1;\n");
}

#[test]
fn separators_and_operators_move_past_comments() {
    check("const A = f(a // b\n, c // d\n);", "const A = f(\n    a, // b\n    c, // d\n);\n");
    check("const A = a + // b\n c;", "const A = a // b\n    + c;\n");
    check("enum E { A /// b\n, C }", "enum E {\n    A /// b\n        ,\n    C,\n}\n");
}

#[test]
fn a_comment_keeps_its_line_and_its_column() {
    check_stays("fn f() {\n    for x in xs { print(x); }   //> 1\n    print(2);                   //> 2\n}\n");
    check_stays("fn f() {\n    match a { A => { b }, C => d } //~ error non-exhaustive\n}\n");
    check_stays(&format!("fn f() {{\n    g(a, b); // {}\n}}\n", "c".repeat(200)));
    check("fn f() {\na=1;  // b\n}", "fn f() {\n    a = 1; // b\n}\n");
}

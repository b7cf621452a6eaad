//! Long and deep input. Work that grew faster than the input would make these hang.

use dino_syntax::MAX_NESTING;

use super::*;
use crate::WIDTH;

#[test]
fn chains_of_ten_thousand() {
    for link in ["+a", "??a", ".g()", "*a // b\n"] {
        let text = formatted(&format!("const A=a{};", link.repeat(10_000)));
        assert_eq!(text.lines().count(), 10_001 + usize::from(link.contains("//")), "{link}");
        assert!(text.lines().all(|line| line.len() <= WIDTH), "{link}");
    }
    for (link, spaced) in [("=a", " = a"), ("  as int", " as int"), (" [0]!", "[0]!")] {
        check(&format!("const A=a{};", link.repeat(10_000)), &format!("const A = a{};\n", spaced.repeat(10_000)));
    }
    assert_eq!(formatted(&format!("fn f(){{if a{{b}}{}}}", "else if a{b}".repeat(3_000))).lines().count(), 6_005);
}

#[test]
fn the_deepest_nesting() {
    for (open, close) in [("g(", ")"), ("g(a,|x|{a;", "})"), ("g([", "])"), ("-", "")] {
        let depth = (MAX_NESTING - 2) / close.len().max(1);
        let text = format!("const A={}a{};", open.repeat(depth), close.repeat(depth));
        assert_eq!(formatted(&text).replace([' ', '\n', ','], ""), text.replace([' ', ','], ""), "{open}");
    }
}

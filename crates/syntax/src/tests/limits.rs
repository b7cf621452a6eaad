//! Long input parses, and input past a limit is refused with one error.

use dino_diagnostics::{Code, MAX_FILE_SIZE};

use super::*;
use crate::{MAX_ERRORS, MAX_NESTING};

/// Also prints and drops the tree.
fn codes(body: &str) -> Vec<Code> {
    let (file, errors) = parse(&format!("fn f() {{ {body} }}"));
    assert!(print(&file, Spans::Hidden).starts_with("(fn f"));
    errors.iter().map(|error| error.code).collect()
}

#[test]
fn chains_are_not_nesting() {
    for link in [" + a", " || a", " ?? a", " = a", ".g()", "[0]!", " as int"] {
        assert_eq!(codes(&format!("a{}", link.repeat(10_000))), [], "{link}");
    }
    assert_eq!(codes(&format!("if a {{}}{}", " else if a {}".repeat(5_000))), []);
    assert_eq!(codes(&format!("match a {{ {} }}", "1 => a,".repeat(5_000))), []);
    assert_eq!(codes(&format!("[{}]", "1,".repeat(100_000))), []);
}

#[test]
fn nesting_has_a_limit() {
    for (start, open, inside, close, end) in [
        ("", "(", "a", ")", ""),
        ("", "g(", "a", ")", ""),
        ("", "[", "a", "; 1]", ""),
        ("", "{", "a", "}", ""),
        ("", "{x: ", "a", "}", ""),
        ("", "\"${", "a", "}\"", ""),
        ("", "-", "a", "", ""),
        ("", "|x| ", "a", "", ""),
        ("", "return ", "a", "", ""),
        ("", "if ", "a", " {}", ""),
        ("", "match a { _ => ", "a", "}", ""),
        ("", "mod m {", "", "}", ""),
        ("use ", "a::{", "a", "}", ";"),
        ("let ", "E(", "a", ")", " = a;"),
        ("let a: ", "A<", "A", ">", ";"),
        ("let a: ", "fn() -> ", "A", "", ";"),
    ] {
        let nest = |depth| codes(&format!("{start}{}{inside}{}{end}", open.repeat(depth), close.repeat(depth)));
        assert_eq!(nest(MAX_NESTING - 1), [], "{open}");
        assert_eq!(nest(MAX_NESTING + 1), [Code::Limit], "{open}");
        assert_eq!(nest(MAX_NESTING * 10), [Code::Limit], "{open}");
    }
    assert_eq!(codes(&"(".repeat(1_000_000)), [Code::Limit]);
}

#[test]
fn sizes_have_limits() {
    assert_eq!(codes("\"${a:65535}\""), []);
    assert_eq!(codes("\"${a:65536}\""), [Code::Limit]);
    assert_eq!(codes("\"${a:65536.{b}e}\""), [Code::Limit]);
    let many = codes(&"1 +;".repeat(MAX_ERRORS * 2));
    assert_eq!((many.len(), many.last()), (MAX_ERRORS + 1, Some(&Code::Limit)));
    assert_eq!(parse(&" ".repeat(MAX_FILE_SIZE + 1)).1[0].code, Code::Limit);
}

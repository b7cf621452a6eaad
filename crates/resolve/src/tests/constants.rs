//! Constant conditions and dead branches.

use super::*;

/// What the resolver knows of `condition`, after `setup` in a function's body.
fn known(setup: &str, condition: &str) -> Option<bool> {
    let Fixture { resolver, .. } = build(&format!("fn main() {{ {setup} if {condition} {{}} }}"));
    let body = resolver.body(resolver.main(APP).unwrap());
    let known = |expr: &dino_nir::Expr| match expr.kind {
        dino_nir::ExprKind::If { known, .. } => Some(known),
        _ => None,
    };
    body.code.exprs.values().rev().find_map(known).unwrap()
}

#[test]
fn operators_on_constants_are_evaluated() {
    for condition in [
        "1 + 2 * 3 == 7",
        "-7 / 2 == -3 && -7 % 2 == -1",
        "(1 << 4 | 1) ^ 3 == 18",
        "!0 == -1",
        "\"a\" + \"b\" < \"b\"",
        "true as int == 1",
        "int::MAX > 0 && int::MIN == -9223372036854775808",
        "true || missing",
    ] {
        assert_eq!(known("", condition), Some(true), "{condition}");
    }
}

#[test]
fn only_bool_int_and_str_count() {
    for (setup, condition) in [
        ("let x: real = 7 / 2;", "x == 3"),
        ("const X: u8 = 1;", "X == 1"),
        ("let x: int? = 1;", "x == 1"),
        ("", "1u8 == 1u8"),
        ("", "1.0 < 2.0"),
        ("", "'a' == 'a'"),
        ("", "nil == nil"),
        ("fn f() { true }", "f() && false"),
    ] {
        assert_eq!(known(setup, condition), None, "{setup} {condition}");
    }
    assert_eq!(known("type Count = int; let x: Count = 7 / 2;", "x == 3"), Some(true));
}

#[test]
fn what_would_panic_is_no_constant() {
    for condition in ["int::MAX + 1 > 0", "1 / 0 == 0", "1 << 64 == 0", "1 << -1 == 0", "-int::MIN > 0"] {
        assert_eq!(known("", condition), None, "{condition}");
    }
}

#[test]
fn a_variable_is_constant_if_no_text_reassigns_it() {
    assert_eq!(known("let a = 1; let b = a + 1; { let b = 0; b = 1; }", "b == 2"), Some(true));
    assert_eq!(known("let a = 1; if false { a = 2; }", "a == 1"), None);
    assert_eq!(known("let a = 1; let f = || { a = 2; };", "a == 1"), None);
}

#[test]
fn associated_constants_count() {
    assert_eq!(
        known("struct S {} impl S { const A = Self::B + 1; const B = 1; } type T = S;", "T::A == 2"),
        Some(true)
    );
}

#[test]
fn declared_tells_whether_a_path_names_anything() {
    let setup = "let x = 1; struct S {} impl S { fn f() {} } enum E { A } use nowhere::broken;";
    for path in ["x", "main", "S", "S::f", "E::A", "int::MAX", "std", "std::io", "std::io::read_line", "print"] {
        assert_eq!(known(setup, &format!("declared({path})")), Some(true), "{path}");
    }
    for path in ["y", "S::g", "E::B", "std::nothing", "nothing::f", "io", "broken"] {
        assert_eq!(known(setup, &format!("declared({path})")), Some(false), "{path}");
    }
}

#[test]
fn a_dead_branch_is_not_resolved() {
    check_main(
        "const ON = false; fn main() { if ON { a.b } else if !ON { 1 } else { c::d }; while ON { e }; ON && f }",
        "(if ON dead[b, a] (if (! ON) { 1 } dead[c, d])); (while'0 ON dead[e]); (&& ON dead[f])",
    );
    check("fn main() { if false { fn inner() { missing } use nowhere::x; mod m { fn f() { missing } } } }");
}

#[test]
fn a_constant_subject_leaves_the_arms_that_may_match() {
    check_main(
        "fn main() { match 5 { 1 | 2 => a, 0..5 => b, n if n > 9 => 1, 5 if false => c, 5..=6 => 2, _ => d } }",
        "(match 5 (or (equals 1) (equals 2)) dead[a] (_.._ 0 5) dead[b] n#0 (> n#0 9) 1 (equals 5) false dead[c] \
         (_..=_ 5 6) 2 _ dead[d])",
    );
}

#[test]
fn arithmetic_on_literals_rules_out_arms_only_if_the_patterns_leave_it_an_int() {
    check("const TWO = 2; fn main() { match 1 + 1 { 0..2 => a, TWO => 0, n => b } }");
    check(
        "const BYTE: u8 = 1;
        fn main() {
            match 128 << 1 { 0 => a, BYTE => 1, _ => 2 };    //~ unresolved-name
            match !0 { 255 => c, byte => 1 };                //~ unresolved-name
            match 7 / 2 { 3 => 0, 3.5 => b, _ => 2 };        //~ unresolved-name
        }",
    );
}

#[test]
fn a_const_takes_a_constant_expression() {
    check(
        "let g = 1; fn f() { 1 }
        const A = -1.5 * real::PI; const B = (1, \"a\"); const C = 200 as u8;
        const D = f();               //~ type-mismatch
        const E = g + 1;             //~ type-mismatch
        const F = [1];               //~ type-mismatch
        const G = D + 1;",
    );
}

#[test]
fn a_cycle_of_constants_is_reported_at_its_first_whichever_is_needed() {
    for start in ["A", "B", "S::C"] {
        build(&format!(
            "const A = B * 1.5;      //~ cyclic-definition
            const B = S::C;
            struct S {{}} impl S {{ const C = A + A; }}
            fn main() {{ if {start} > 1 {{}} }}"
        ));
    }
}

#[test]
fn a_string_that_keeps_doubling_stops_being_a_constant() {
    assert_eq!(known(&format!("let s = \"ab\"; {}", "let s = s + s;".repeat(100)), "s == \"\""), None);
}

//! Signatures as people are shown them.

use dino_nir::{DefKind, Names};

use super::{APP, with_checker};
use crate::Options;

/// Expects what is shown of the first functions, whichever item is checked first.
#[track_caller]
fn check(text: &str, expected: &[&str]) {
    for is_reversed in [false, true] {
        with_checker(text, Options::default(), |resolver, checker| {
            let mut items = resolver.all_items(APP);
            if is_reversed {
                items.reverse();
            }
            checker.check_items(&items);
            assert_eq!([resolver.take_diagnostics(), checker.take_diagnostics()].concat(), []);
            items.retain(|item| resolver.def(*item).kind == DefKind::Function);
            items.sort_by_key(|item| resolver.def(*item).span);
            let queries = checker.queries();
            assert_eq!(Vec::from_iter(items[..expected.len()].iter().map(|it| queries.signature(*it))), expected);
        });
    }
}

#[test]
fn a_function_with_one_use_has_its_types() {
    check(
        "fn sq(x) { x * x } fn norm(p) { (sq(p.x) + sq(p.y)).sqrt() } fn main() { norm({x: 3.0, y: 4.0}); }",
        &["fn sq(x: real) -> real", "fn norm(p: {x: real, y: real}) -> real"],
    );
}

#[test]
fn a_result_that_callers_choose_stays_a_variable() {
    check(
        "fn fail(why) { Err(why) }
         fn a() -> Result<int, str> { fail(\"a\") }
         fn b() -> Result<bool, str> { fail(\"b\") }",
        &["fn fail(why: str) -> Result<R, str>"],
    );
}

#[test]
fn several_uses_or_none_give_what_is_asked_of_the_parameters() {
    check(
        "fn sq(x) { x * x } fn norm(p) { (sq(p.x) + sq(p.y) + p.x).sqrt() } fn same(x) { x }
         fn main() { sq(1); sq(1.5); }",
        &["fn sq<X>(x: X) -> R where X * X -> R", "fn norm<P>(p: P) -> R where P.x, P.y, …", "fn same<X>(x: X) -> X"],
    );
}

#[test]
fn helpers_are_followed_and_never_named() {
    check(
        "pub fn parse(text) { size(text) } fn size(text) { inner(text) } fn inner(text) { text.len() }",
        &["fn parse<T>(text: T) -> R where T.len() -> R"],
    );
    check(
        "pub fn pick(x) { hidden(x) } fn hidden(n: int) { 1 } fn hidden(s: str) { 2 }",
        &["fn pick<X>(x: X) -> R where …"],
    );
}

#[test]
fn what_only_one_branch_of_a_test_needs_is_not_asked_of_all() {
    check("fn f(x, y) { if x is int { y.len(); } }", &["fn f<X, Y>(x: X, y: Y) where …"]);
}

#[test]
fn what_is_written_is_shown_as_it_is() {
    check(
        "type Id = int;
         fn twice<T>(x: T) -> T { x + x }
         fn next(id: Id, p: {x: int, ..}) -> Id? { id + p.x }
         fn size<T>(x: T) { x.len() }
         fn half(id: Id, by) { id / by }
         fn main() { twice(1); next(1, {x: 1, y: 2}); size([1]); half(4, 2); }",
        &[
            "fn twice<T>(x: T) -> T",
            "fn next(id: Id, p: {x: int, ..}) -> Id?",
            "fn size<T>(x: T) -> R where T.len() -> R",
            "fn half(id: Id, by: int) -> int",
        ],
    );
}

#[test]
fn many_requirements_and_long_types_are_cut() {
    let reads: String = (0..60).map(|number| format!("p.field_{number}; ")).collect();
    let fields = |count, value| Vec::from_iter((10..count).map(|it| format!("field_{it}: {value}"))).join(", ");
    let text = format!("fn wide(p) {{ {reads} }} fn take(p) {{}} fn main() {{ take([{{{}}}]); }}", fields(60, "1"));
    let asked = |numbers: std::ops::Range<u32>| Vec::from_iter(numbers.map(|it| format!("P.field_{it}"))).join(", ");
    check(
        &text,
        &[
            &format!("fn wide<P>(p: P)\n    where {},\n          {}, …", asked(0..8), asked(8..15)),
            &format!("fn take(p: [{{{}, …}}])", fields(16, "int")),
        ],
    );
}

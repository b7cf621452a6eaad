//! What is inferred for functions, and the limits of inference.

use super::{APP, check, check_errors, with_checker};
use crate::Options;

#[test]
fn what_a_body_needs_becomes_a_requirement() {
    check(
        "fn sq(x) { x * x }
         fn norm(p) { (sq(p.x) + sq(p.y)).sqrt() }
         fn first(xs) { xs[0] }
         fn apply(f, x) { f(x) }",
        &[
            "fn sq<X>(x: X) -> R where X * X -> R",
            "fn norm<P>(p: P) -> R where P.x: A, sq(A) -> B, P.y: C, sq(C) -> D, B + D -> E, E.sqrt() -> R",
            "fn first<X>(xs: X) -> R where X[int]: R",
            "fn apply<T, A>(f: fn(T) -> A, x: T) -> A",
        ],
    );
}

#[test]
fn what_no_caller_decides_is_settled_in_the_body() {
    check(
        "fn one() { 1 }
         fn pair(c) { if c { (1, nil) } else { (2.5, \"a\") } }
         fn empty() { [] }
         fn stop() { panic(\"no\") }",
        &["fn one() -> int", "fn pair(c: bool) -> (real, str?)", "fn empty() -> [R]", "fn stop() -> never"],
    );
}

#[test]
fn a_nil_from_one_function_of_a_cycle_reaches_all() {
    check(
        "fn a(n: int) { if n == 0 { 1 } else { b(n - 1) } }
         fn b(n: int) { if n == 0 { nil } else { a(n - 1) } }",
        &["fn a(n: int) -> int?", "fn b(n: int) -> int?"],
    );
}

#[test]
fn a_recursive_type_is_one_type_however_it_is_unrolled() {
    check(
        "type Once = {next: Once?};
         type Twice = {next: {next: Twice?}?};
         fn same_type(a: Once) -> Twice { a }",
        &["fn same_type(a: {next: ...?}) -> {next: ...?}"],
    );
}

#[test]
fn only_what_main_reaches_is_checked() {
    with_checker(
        "fn used() {} fn unused() { 1 + true } fn main() { used(); }",
        Options::default(),
        |resolver, checker| {
            checker.check_program(resolver.main(APP).unwrap());
            assert_eq!((checker.checked_items(), checker.take_diagnostics()), (2, Vec::new()));
        },
    );
}

#[test]
fn the_passes_are_bounded_on_request() {
    let text = "fn wrap(x) { [x] } fn main() { print(wrap(wrap(wrap(1))).len()); }";
    check_errors(text, Options::default(), &[]);
    check_errors(text, Options { max_passes: Some(1), ..Options::default() }, &["limit"]);
}

#[test]
fn the_trace_shows_each_pass() {
    let text = "fn main() { let xs = []; xs.push(\"a\"); }";
    with_checker(text, Options { trace: true, ..Options::default() }, |resolver, checker| {
        checker.check_program(resolver.main(APP).unwrap());
        assert_eq!(checker.take_trace(), "app::main, pass 1: xs: [_]; the result: ()\napp::main, pass 2: xs: [str]\n");
    });
}

#[test]
fn growth_without_end_is_refused() {
    let through_methods = "struct Walker {}
        impl Walker { fn deepen(self, x, next) { next.deepen([x], next) } }
        fn main() { Walker {}.deepen(1, Walker {}); }";
    check_errors(through_methods, Options::default(), &["instantiation-limit"]);
    let in_two_ways = "fn grow<T>(x: T) -> int { grow([x]) + grow((x, x)) } fn main() { grow(1); }";
    check_errors(in_two_ways, Options::default(), &["instantiation-limit"]);
}

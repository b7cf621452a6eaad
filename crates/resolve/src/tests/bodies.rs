//! Patterns, control flow, closures and assignments.

use super::*;

#[test]
fn a_name_in_a_pattern_matches_a_constant_or_variant_and_otherwise_binds() {
    check_main(
        "const K = 1; let g = 2; enum E { A } use E::*; fn main() { match g { K => 0, A => 1, g => g } }",
        "(match g (equals K) 0 E::A 1 g#0 g#0)",
    );
}

#[test]
fn alternatives_bind_the_same_variables() {
    check_main(
        "fn main() { let ((a, 1) | (1, a)) = (1, 1); a }",
        "(let (or (tuple a#0 (equals 1)) (tuple (equals 1) a#0)) (tuple 1 1)); a#0",
    );
    check("fn f(p) { match p { (a, b) | (a, 1) => a + b } } //~ unresolved-name");
}

#[test]
fn a_minus_is_folded_only_into_the_number_directly_after_it() {
    check_main("fn main() { (-128i8, -(1), -2.5, b'a') }", "(tuple -128i8 (- 1) -2.5 97u8)");
}

#[test]
fn labels_name_loops() {
    check_main(
        "fn main() { 'a: loop { for _ in [] { continue 'a; break; } } }",
        "(loop'0 { (for'1 _ list { continue'0; break'1; }) })",
    );
    check(
        "fn a() { break }                          //~ syntax
        fn b() { loop { || { continue }; } }       //~ syntax
        fn c() { loop { break 'outer } }           //~ unresolved-name
        fn d(x) { while x { break 1 } }            //~ type-mismatch
        let g = return 1;                          //~ syntax
        let h = || { return 1 };",
    );
}

#[test]
fn a_closure_captures_for_those_inside_it() {
    check_main(
        "fn main() { let (a, b) = (1, 2); |x| || b + x + a + b }",
        "(let (tuple a#0 b#1) (tuple 1 2)); (closure[b#1, a#0] x#2 (closure[b#1, x#2, a#0] (+ (+ (+ b#1 x#2) a#0) b#1)))",
    );
}

#[test]
fn reassignment_follows_scopes_and_sees_dead_branches() {
    let Fixture { resolver, .. } = build(
        "fn main() {
            let a = 1; let b = 1; let c = 1; let d = 1;
            { let a = 2; a = 3; }
            if false { b += 1; let d = 1; d = 2; }
            let f = |p| { c = 1; p = 2; };
        }",
    );
    let body = resolver.body(resolver.main(APP).unwrap());
    let flags =
        |it: &dino_nir::Local| format!("{}{}{}", it.name, u8::from(it.reassigned), u8::from(it.reassigned_in_closure));
    let flags: Vec<_> = body.code.locals.values().map(flags).collect();
    assert_eq!(flags, ["a00", "b10", "c11", "d00", "a10", "p10", "f00"]);
}

#[test]
fn only_a_place_is_assigned() {
    check(
        "const K = (1, 2); let g = 1;
        fn f(a, b) {
            a = 1; (b) = 1; g += 1; a.x[0].y = 1; f(a, b).x = 1;
            K = 1;                                 //~ invalid-assignment
            K.0 = 1;                               //~ invalid-assignment
            f = 1;                                 //~ invalid-assignment
            (a, b) = (b, a);                       //~ invalid-assignment
            a + 1 = 2;                             //~ invalid-assignment
            int::MAX = 1;                          //~ invalid-assignment
        }",
    );
}

#[test]
fn typeof_in_a_signature_sees_the_parameters_before_it() {
    check("fn f(a, b: typeof(a)) -> typeof(b) { b }\nfn g(a: typeof(b), b) {} //~ unresolved-name");
}

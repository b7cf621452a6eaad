//! The layouts that a release build chooses. That no program can tell is pinned by `tests/programs/layouts`.

use dino_mir::Scalar::{self, *};

use super::{OPTIMIZED, PLAIN, allocations, check, lower};

const POINT: &str = "struct P { x: int, y: int }";
const MAKES_POINT: &str = "let p = f(P {x: n, y: n}); total += p.x + p.y;";

/// A program that runs `round` in a loop, where `f` takes and gives a `ty`.
fn program(declarations: &str, ty: &str, round: &str) -> String {
    format!(
        "{declarations} #[cold] fn f(x: {ty}) -> {ty} {{ x }}
        fn main() -> int {{ let total = 0; for n in 0..9 {{ {round} }} total }}"
    )
}

fn scalars(declarations: &str, ty: &str, round: &str) -> Vec<Scalar> {
    check(&program(declarations, ty, round), OPTIMIZED).signature.results
}

/// Those of a point that is also used by `statements`.
fn point_after(declarations: &str, statements: &str) -> Vec<Scalar> {
    scalars(&format!("{POINT} {declarations}"), "P", &format!("{MAKES_POINT} {statements}"))
}

#[test]
fn an_unchanged_struct_or_record_is_a_value_only_in_a_release_build() {
    assert_eq!(point_after("", "print(p, p == p, p.hash());"), [I64, I64]);
    assert_eq!(scalars("", "{a: real, b: bool}", "print(f({a: 1.0, b: true}));"), [F64, Bool]);
    assert_eq!(check(&program(POINT, "P", MAKES_POINT), PLAIN).signature.results, [Ref]);
}

#[test]
fn a_change_keeps_only_its_own_type_an_object() {
    assert_eq!(point_after("", "p.x = 1;"), [Ref]);
    assert_eq!(point_after("struct Q { p: P }", "let q = Q {p}; q.p = p;"), [I64, I64]);
    assert_eq!(scalars(&format!("{POINT} struct Q {{ p: P }}"), "Q?", "f(Q {p: P {x: 1, y: 2}})!.p.x = 1;"), [Ref]);
}

#[test]
fn identity_keeps_an_object_also_through_other_values() {
    assert_eq!(point_after("", "same(p, p);"), [Ref]);
    assert_eq!(point_after("", "same((1, [p].first()), (1, [p].last()));"), [Ref]);
    assert_eq!(point_after("", "let g = || p.x; same(g, g);"), [Ref]);
    assert_eq!(point_after("", "same([p], [p]);"), [I64, I64]);
}

#[test]
fn an_interface_keeps_its_original_an_object_but_not_the_fields_of_that() {
    let declarations = "interface I { fn n(self) -> int; } value struct V { p: P }
        impl P { fn n(self) { 1 } } impl V { fn n(self) { 2 } }";
    assert_eq!(point_after(declarations, "let _i: I = p;"), [Ref]);
    assert_eq!(point_after(declarations, "let _i: I = V {p};"), [I64, I64]);
    assert_eq!(point_after(declarations, "let i: I = V {p}; same(i, i);"), [Ref]);
}

#[test]
fn a_struct_that_would_lie_in_itself_stays_an_object() {
    let round = "total += f(L {n, next: nil}).next&.n ?? 0;";
    assert_eq!(scalars("struct L { n: int, next: L? }", "L", round), [Ref]);
    let pair = "enum E { Leaf, Not(E), Both(Pair) } struct Pair { a: E, b: E }";
    assert_eq!(scalars(pair, "Pair", "let p = f(Pair {a: E::Leaf, b: E::Leaf}); p.a == p.b;"), [Ref, Ref]);
}

#[test]
fn a_struct_that_may_print_a_cycle_stays_an_object() {
    let tree = |statement| {
        let round = format!("let t = f(T {{n, children: []}}); t.children.push(t); total += t.n; {statement}");
        scalars("struct T { n: int, children: [T] }", "T", &round)
    };
    assert_eq!((tree(""), tree("print(t);")), (vec![I64, Ref], vec![Ref]));
}

#[test]
fn a_large_struct_stays_an_object_where_copies_would_cost_more() {
    let wide = |before: &str, round: &str| {
        let declarations = format!("struct W {{ a: (int, int, int, int, int) }} struct Hit {{ w: W }} {before}");
        scalars(&declarations, "W", &format!("total += f(w).a.0; {round}").replace("(w)", "(make())")).len()
    };
    let make = "fn make() { W {a: (1, 2, 3, 4, 5)} }";
    assert_eq!(wide(make, "[make()];"), 5);
    assert_eq!(wide(make, "[make(), 1];"), 1);
    assert_eq!(wide(make, "Hit {w: [make()][0]};"), 1);
    assert_eq!(wide("let only = W {a: (1, 2, 3, 4, 5)}; fn make() { only }", ""), 1);
}

#[test]
fn a_field_that_is_only_written_or_copied_is_left_out() {
    assert_eq!(scalars(POINT, "P", "total += f(P {..P {x: n, y: n}, x: 1}).x;"), [I64]);
    let source = program(POINT, "P", "let p = f(P {x: n, y: n}); p.y = 1; total += p.x;");
    let shapes = lower(&source, OPTIMIZED).unwrap().statics;
    let has_shape = |name| shapes.iter().any(|it| it.symbol.as_str() == name);
    assert_eq!((has_shape("dino.shape.8"), has_shape("dino.shape.16")), (true, false));
}

#[test]
fn what_may_keep_memory_alive_for_c_stays() {
    let holder = |statement| {
        let declarations = "extern { fn keep(bytes: std::ffi::Ptr<u8>); } struct H { n: int, text: str }";
        scalars(declarations, "H", &format!("total += f(H {{n, text: \"a\"}}).n; {statement}"))
    };
    assert_eq!((holder(""), holder("keep(std::ffi::buffer(\"a\"));")), (vec![I64], vec![Ref]));
}

#[test]
fn a_release_build_refuses_and_accepts_the_same_code_as_not_allocating() {
    let makes = format!("{POINT} #[no_alloc] fn f() {{ P {{x: 1, y: 2}} }} fn main() {{ print(f()); }}");
    assert!(lower(&makes, OPTIMIZED).is_err());
    let captures = format!(
        "{POINT} #[cold] #[no_alloc] fn f(p: P) {{ || p.x + p.y }} fn main() {{ print(f(P {{x: 1, y: 2}})()); }}"
    );
    assert_eq!(allocations(&check(&captures, OPTIMIZED)), 0);
}

#[test]
fn a_list_is_a_value_unless_one_of_its_type_changes_its_length() {
    let list_after = |statement| {
        let round = format!("let xs = f((0..n).map(|k| k as real)).filter(|x| x > 1.0); xs[0] = 1.0; {statement}");
        scalars("", "[real]", &round)
    };
    assert_eq!(list_after("print(xs + xs); [n].push(n);"), [Ref, I64]);
    assert_eq!(list_after("[1.0].pop();"), [Ref]);
    assert_eq!(list_after("same(xs, xs);"), [Ref]);
}

#[test]
fn a_union_with_one_member_that_has_references_needs_no_tag() {
    assert_eq!(scalars("", "int | real | str", "f(n);"), [Ref, I64]);
    assert_eq!(scalars("", "int | set<int> | str", "f(n);"), [I8, Ref, I64]);
}

#[test]
fn a_union_becomes_one_with_nil_by_no_branch() {
    let function = check("pub fn f(x: int | real | str) -> int | real | str | nil { x }", PLAIN);
    assert_eq!(function.body.unwrap().blocks.len(), 1);
}

#[test]
fn a_barrier_waits_for_a_test_only_where_other_members_are_likely() {
    let blocks =
        |ty| check(&format!("pub fn f(s: {{x: {ty}}}, x: {ty}) {{ s.x = x; }}"), PLAIN).body.unwrap().blocks.len();
    assert_eq!((blocks("str?"), blocks("int | str")), (1, 3));
}

//! What a release build finds out about a program's memory. That it is true is pinned by `tests/programs/loops`.

use dino_mir::Function;

use crate::{OPTIMIZED, check, count};

/// `main` has an `n` that is not known.
fn f_of(f: &str, main: &str) -> Function {
    let source = format!("{f} fn main() {{ let n = std::env::args().len(); {main} }}");
    check(&source, OPTIMIZED)
}

#[test]
fn a_length_is_a_constant_until_another_can_get_there() {
    let returns_three = |statements| {
        let main = format!("let rows = [[n; 3]; n]; {statements} print(f(rows, n));");
        count(&f_of("#[cold] fn f(rows: [[int]], i: int) { rows[i].len() }", &main), "return (3)") == 1
    };
    assert!(returns_three(""));
    assert!(returns_three("let others = [[n; 4]; n]; others[n].push(1);"));
    assert!(returns_three("rows[0] = rows[n].map(|x| x + 1);"));
    assert!(!returns_three("rows[0] = [n; 4];"));
    assert!(!returns_three("let others = [[n; 4]; n]; (if n > 1 { rows } else { others })[0].pop();"));
    assert!(!returns_three("[|it: [[int]]| it[0].clear(), |_: [[int]]| ()][n](rows);"));
}

#[test]
fn a_sum_of_small_fields_needs_no_check() {
    let checks = |value| {
        let main = format!("let p = P {{x: 0}}; for i in 0..n {{ p.x = {value}; print(f(p)); }}");
        count(&f_of("struct P { x: int } #[cold] fn f(p: P) { p.x + p.x }", &main), "panic_overflow")
    };
    assert_eq!(["i % 1000", "(p.x + 1) & 255", "p.x + 1"].map(checks), [0, 0, 1]);
}

#[test]
fn a_list_of_constants_is_static_data_unless_it_is_written() {
    let is_static = |statement| {
        let f = "let table = [3, 1, 4]; #[cold] fn f(i: int) { table[i & 1] }";
        count(&f_of(f, &format!("{statement} print(f(n));")), "offset @dino.data") == 1
    };
    assert_eq!(["", "let other = table; other[n] = 1;"].map(is_static), [true, false]);
}

#[test]
fn a_chain_of_iterators_is_a_counted_loop() {
    let f = "#[cold] fn g(n: int) { [0.5; n] }
        fn f(a: [real], depth: int) -> int {
            if depth > 0 { return f(a, depth - 1) + f(g(depth), depth - 1); }
            (1..a.len()).iter().map(|i| a[i] - a[i - 1]).filter(|rise| rise > 0.0).count()
        }";
    assert_eq!(count(&f_of(f, "print(f(g(n), n));"), "panic_out_of_range"), 0);
}

#[test]
fn a_walk_over_a_few_constants_is_written_out() {
    let products = |list| {
        let source = format!("pub fn f(x: real) {{ for k in {list} {{ while x < 9.0 {{ x *= k; }} }} x }}");
        count(&check(&source, OPTIMIZED), " = mul ")
    };
    assert_eq!(["[2.0, 3.0, 5.0]", "[2.0, 3.0, 5.0, 2.0, 3.0, 5.0, 2.0, 3.0, 5.0]"].map(products), [3, 1]);
}

//! Which lists a chain of methods makes. What it gives is pinned by `tests/programs/loops`.

use crate::{OPTIMIZED, check, count};

fn buffers(body: &str) -> usize {
    let source = format!(
        "#[cold] fn f(a: [int], b: [int], r: [real], s: str, g: fn(int) -> int) {{ {body} }}
        fn twice(n: int) {{ n * 2 }}
        fn main() {{ for n in 0..std::env::args().len() {{ print(f([n; n], [n; n], [0.5; n], \"${{n}}\", [twice, |it| it + n][n])); }} }}"
    );
    count(&check(&source, OPTIMIZED), "allocate_bytes")
}

#[test]
fn a_chain_makes_no_list_but_its_result() {
    assert_eq!(buffers("a.zip(b).map(|(x, y)| twice(x) * y).sum()"), 0);
    assert_eq!(buffers("(1..=a.len()).map(g).sum() + a.map(g).sum()"), 0);
    assert_eq!(buffers("for (i, x) in a.enumerate() { r[i] += x as real; }"), 0);
    assert_eq!(buffers("for c in s.chars() { a[0] += c as int; }"), 0);
    assert_eq!(buffers("a.enumerate().map(|(i, x)| i * x)"), 1);
}

#[test]
fn lists_that_the_loop_may_change_are_copied() {
    assert_eq!(buffers("for (i, x) in a.enumerate() { b[i] = x; }"), 1);
    assert_eq!(buffers("a.zip(b).map(|(x, y)| g(x) * y).sum()"), 2);
}

//! Which objects a release build lays inside others. That nothing shows it is pinned by `tests/programs/layouts`.

use crate::{OPTIMIZED, check, count};

/// How many loads lead from an `Outer` to the length of its list. `statements` add to `all`.
fn loads(statements: &str) -> usize {
    let source = format!(
        "struct Inner {{ n: int, items: [int] }}
        struct Outer {{ n: int, inner: Inner }}
        #[cold] fn f(outer: Outer) {{ outer.inner.items.len() }}
        #[cold] fn made(n: int) {{ Inner {{n, items: [n]}} }}
        #[cold] fn grow(inner: Inner) {{ inner.n += 1; inner.items.push(inner.n); }}
        fn main() {{
            let (n, all, kept) = (std::env::args().len(), [], [[0]]);
            {statements}
            for outer in all {{ outer.n += 1; grow(outer.inner); print(f(outer) + outer.n + kept[n].len()); }}
        }}"
    );
    count(&check(&source, OPTIMIZED), "load")
}

const NEW: &str = "all.push(Outer {n, inner: Inner {n, items: []}});";

#[test]
fn a_new_object_lies_in_the_one_that_it_is_given_to() {
    assert_eq!(loads(NEW), 1);
    assert_eq!(loads("let inner = made(n); grow(inner); all.push(Outer {n, inner});"), 1);
}

#[test]
fn an_object_that_has_another_name_stays_apart() {
    assert_eq!(loads("let inner = made(n); all.push(Outer {n, inner}); grow(inner);"), 2);
    assert_eq!(loads("let inner = made(n); for n in 0..n { all.push(Outer {n, inner}); }"), 2);
    assert_eq!(loads("let inner = made(n); let items = inner.items; all.push(Outer {n, inner}); items.pop();"), 2);
}

#[test]
fn a_field_that_is_assigned_or_whose_object_is_stored_stays_a_reference() {
    assert_eq!(loads(&format!("{NEW} all[n].inner.items = [n];")), 2);
    assert_eq!(loads(&format!("{NEW} kept.push(all[n].inner.items);")), 2);
}

//! What the text of a body says before any type is known. The walk as a whole is tested with the items that it serves.

use std::rc::Rc;

use dino_nir::{Body, ExprKind, Names, PkgId};
use dino_resolve::{Layout, MemorySources, Resolver};

use crate::forms;
use crate::usage::Usage;

/// Gives `test` the body of `main`, and the text that its spans are in.
fn with_body<R>(statements: &str, test: impl FnOnce(&Resolver, &Body, &str) -> R) -> R {
    let text = format!("enum E {{ A(E?), B(E?) }} fn main() {{ let (xs, x) = ([], nil); {statements} }}");
    let resolver = Resolver::new(Rc::new(MemorySources::new(vec![(PkgId(2), String::new(), text.clone())])));
    let [.., app] = ["prim", "std", "app"].map(|name| resolver.add_source(name.into(), Vec::new(), Layout::Package));
    test(&resolver, &resolver.body(resolver.main(app).unwrap()), &text)
}

fn kept_misses(statements: &str) -> Vec<String> {
    with_body(statements, |names, body, text| {
        let usage = Usage::of(names, &body.code, None);
        let kept = body.code.exprs.iter().filter(|(id, _)| usage.keeps_miss.contains(id));
        kept.map(|(_, expr)| text[expr.span.start as usize..expr.span.end as usize].to_owned()).collect()
    })
}

fn may_match_twice(pattern: &str) -> bool {
    with_body(&format!("match x {{ {pattern} => 0 }}"), |_, body, _| {
        let arms = body
            .code
            .exprs
            .values()
            .find_map(|it| if let ExprKind::Match { arms, .. } = &it.kind { Some(arms) } else { None });
        forms::may_match_twice(&body.code, arms.unwrap()[0].pattern)
    })
}

#[test]
fn a_miss_is_kept_where_the_program_looks_for_one() {
    assert_eq!(kept_misses("xs[0] ?? xs[1]; xs[2] == nil; xs[3] + 1;"), ["xs[0]", "xs[2]"]);
    assert_eq!(kept_misses("let tested = xs[0]; let used = xs[1]; if tested != nil { used; }"), ["xs[0]"]);
}

#[test]
fn alternatives_may_overlap_unless_each_tests_for_another_case() {
    assert!(
        ["(1, _) | (_, 1)", "1 | 1", "E::A(a) | E::A(a)", "E::A(nil | _) | E::B(_)"].into_iter().all(may_match_twice)
    );
    assert!(!["_", "1 | 2 | nil", "E::A(a) | E::B(a)", "('a' | 'b', _)"].into_iter().any(may_match_twice));
}

//! Which objects a release build keeps off the heap, though their type needs objects elsewhere.

use dino_mir::Inst;

use super::{OPTIMIZED, check};

/// How many allocations `body` has in its loops, and how many outside them.
fn allocations(result: &str, body: &str) -> (usize, usize) {
    let source = format!(
        "pub struct V {{ x: int, y: int }} #[cold] fn keep(v: V) {{ v.x = 0; }}
        pub fn f(n: int, given: V) -> {result} {{ {body} }}"
    );
    let blocks = check(&source, OPTIMIZED).body.unwrap().blocks;
    let is_in_loop = |start: usize| {
        let (mut pending, mut seen) = (blocks[start].terminator.successors(), vec![false; blocks.len()]);
        while let Some(next) = pending.pop().map(|block| block.0 as usize) {
            if !std::mem::replace(&mut seen[next], true) {
                pending.extend(blocks[next].terminator.successors());
            }
        }
        seen[start]
    };
    let allocates = |inst: &Inst| inst.direct_callee().is_some_and(|callee| callee.as_str().ends_with("::allocate"));
    let places = (0..blocks.len()).filter(|&index| blocks[index].statements.iter().any(|it| allocates(&it.inst)));
    let (inside, outside): (Vec<_>, Vec<_>) = places.partition(|&index| is_in_loop(index));
    (inside.len(), outside.len())
}

const SUMS: &str = "let v = V {x: 0, y: 0}; for i in 0..n { v = V {x: v.y, y: v.x + i}; }";

#[test]
fn a_variable_that_is_given_one_object_after_another_needs_none() {
    assert_eq!(allocations("int", &format!("{SUMS} v.x += 1; v.x")), (0, 0));
    let best = "let v = nil; for i in 0..n { if v == nil || v.x < i { v = V {x: i, y: 0}; } } v&.x ?? 0";
    assert_eq!(allocations("int", best), (0, 0));
}

#[test]
fn two_objects_in_use_at_once_are_dissolved_only_if_neither_is_changed() {
    let two = |change| {
        let first = "let (a, b) = (V {x: 0, y: 0}, V {x: n, y: 1}); let c = if n > 0 { a } else { b };";
        allocations("int", &format!("{first} {change} a.x + b.y + c.x")).1
    };
    assert_eq!((two(""), two("c.x = 5;")), (0, 2));
}

#[test]
fn an_object_that_escapes_last_is_allocated_there() {
    assert_eq!(allocations("V", &format!("{SUMS} v")), (0, 1));
    assert_eq!(allocations("()", &format!("{SUMS} keep(v);")), (0, 1));
}

#[test]
fn an_object_that_is_used_after_it_escapes_or_may_be_another_stays() {
    assert_eq!(allocations("int", &format!("{SUMS} keep(v); v.x")).0, 1);
    assert_eq!(allocations("int", "let v = given; for i in 0..n { v = V {x: v.y, y: v.x + i}; } v.x").0, 1);
}

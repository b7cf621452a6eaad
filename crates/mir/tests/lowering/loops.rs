//! Which checks stay in loops. What such loops do when run is pinned by `tests/programs/loops`.

use dino_mir::{BinaryOp, Block, Function, Inst, Rvalue, Terminator};

use crate::{OPTIMIZED, check, count};

fn optimized(parameters: &str, body: &str) -> Function {
    check(&format!("pub fn f({parameters}) {{ {body} }}"), OPTIMIZED)
}

/// The fewest guards that any copy of its loop has in the blocks that touch elements.
fn guards_left(function: &Function) -> usize {
    let blocks = &function.body.as_ref().unwrap().blocks;
    let insts =
        |blocks: &[Block]| blocks.iter().flat_map(|it| it.statements.clone()).map(|it| it.inst).collect::<Vec<_>>();
    let latches = blocks.iter().enumerate().flat_map(|(latch, block)| {
        block
            .terminator
            .successors()
            .into_iter()
            .map(|head| head.0 as usize)
            .filter(move |&head| head <= latch)
            .map(move |head| (head, latch))
    });
    let loops = latches.map(|(head, latch)| insts(&blocks[head..=latch]));
    let storing = loops.filter(|insts| insts.iter().any(|inst| matches!(inst, Inst::Store(..))));
    storing.map(|insts| insts.iter().filter(|inst| matches!(inst, Inst::Guard { .. })).count()).min().unwrap()
}

#[test]
fn counted_loops_have_a_copy_with_no_check() {
    for body in [
        "for i in 1..=n { a[i] = a[i - 1] * 0.5; }",
        "for i in (0..n).rev() { a[i + w] = 1.0; }",
        "for i in (0..n).step_by(w) { a[i] = 1.0; }",
        "let i = 0; while i < n { a[i] = 1.0; i += w; }",
        "for y in 1..n { for x in 0..w { a[y * w + x] = a[(y - 1) * w + x]; } }",
        "for y in 1..n { for x in 1..w { for d in -1..=1 { rows[y][x] += rows[y + d][x - d]; } } }",
        "for i in 0..n { for k in 0..3 { a[i] += rows[k][k]; } }",
        "for i in 0..n { if i > 0 && i + 1 < n { a[i] = a[i - 1] + a[i + 1]; } }",
        "for i in 0..n { a[(i + 1) % w] = a[max(i - 1, 0)]; }",
    ] {
        assert_eq!(guards_left(&optimized("a: [real], rows: [[real]], n: int, w: int", body)), 0, "{body}");
    }
}

#[test]
fn a_list_that_grows_or_a_new_object_leaves_the_other_lengths_known() {
    for rare in ["found.push(i)", "last.next = {at: i}"] {
        let body = format!("for i in 0..n {{ if a[i + 1] > a[i] {{ {rare}; }} a[i] = 0.0; }}");
        let function = optimized("a: [real], found: [int], last: {next: {at: int}}, n: int", &body);
        assert_eq!(guards_left(&function), 0, "{rare}");
    }
}

#[test]
fn a_loop_has_one_way_back() {
    let function = optimized("a: [int], n: int", "while n > 0 { n -= 1; if a[n] > 0 { a[0] = n; } }");
    let blocks = function.body.unwrap().blocks;
    let targets = blocks.iter().map(|block| block.terminator.successors());
    let mut heads =
        Vec::from_iter((0..).zip(targets).flat_map(|(from, to)| to.into_iter().filter(move |to| to.0 <= from)));
    heads.sort_unstable();
    assert!(!heads.is_empty() && heads.is_sorted_by(|a, b| a < b), "{heads:?}");
}

#[test]
fn a_check_that_cannot_fail_goes_with_no_copy() {
    let function = optimized("a: [real]", "for i in 1..a.len() { a[i - 1] = a[a.len() - i]; }");
    assert_eq!((count(&function, " fail "), count(&function, "store ")), (0, 1));
}

#[test]
fn an_index_that_is_data_and_a_length_that_changes_keep_their_checks() {
    assert_eq!(guards_left(&optimized("a: [real], at: [int], n: int", "for i in 0..n { a[at[i]] = 1.0; }")), 1);
    assert_eq!(guards_left(&optimized("a: [real], n: int", "for i in 0..n { a[i] = 1.0; a.pop(); }")), 1);
}

#[test]
fn data_that_may_overflow_runs_in_batches_unless_a_round_needs_the_last() {
    let has_batches = |body| count(&optimized("a: [int], b: [int], rows: [[int]]", body), "@dino.undo_log") > 0;
    assert!(has_batches("for i in 0..a.len() { a[i] += b[i]; }"));
    assert!(has_batches("for y in 1..a.len() { for x in 0..b.len() { rows[y][x] += rows[y - 1][x]; } }"));
    assert!(!has_batches("for i in 1..a.len() { a[i] += a[i - 1]; }"));
    assert!(!has_batches("let sum = 0; for i in 0..a.len() { sum += b[i]; a[i] = sum; }"));
}

#[test]
fn a_map_is_a_loop_that_can_be_vectorised() {
    for body in ["a.map(|x| x * 0.5)", "(1..n).map(|i| a[i] - a[i - 1])"] {
        assert!(optimized("a: [real], n: int", body).gains_from_extensions, "{body}");
    }
}

#[test]
fn bytes_are_added_in_the_width_that_their_sum_needs() {
    let scaled =
        |factor| optimized("a: [u8]", &format!("for i in 0..a.len() {{ a[i] = (a[i] as int * {factor} / 3) as u8; }}"));
    assert_eq!([128, 129].map(|factor| count(&scaled(factor), "i16 = mulexact")), [1, 0]);
    assert!(
        scaled(128).gains_from_extensions
            && !optimized("a: [u8]", "for i in 0..a.len() { a[i] = 1; }").gains_from_extensions
    );
}

#[test]
fn each_arm_of_an_interpreter_picks_the_next() {
    let switches = |arms: usize| {
        let arms = String::from_iter((0..arms).map(|code| format!("{code} => data[{code}] ^= pc,")));
        let body = format!("while pc < code.len() {{ match code[pc] {{ {arms} _ => return }} pc += 1; }}");
        let blocks = optimized("code: [int], data: [int], pc: int", &body).body.unwrap().blocks;
        blocks.iter().filter(|block| matches!(block.terminator, Terminator::Switch { .. })).count()
    };
    assert_eq!([switches(3), switches(8), switches(100)], [1, 9, 1]);
}

#[test]
fn a_small_arm_is_computed_before_its_test() {
    let products = |arm: &str| {
        let body = format!("while n > 1 {{ if n & 1 == 0 {{ n >>= 1; }} else {{ {arm} }} }}");
        count(&optimized("a: [int], n: int", &body), " mul ")
    };
    assert_eq!([products("n = 3 * n + 1;"), products("n = 3 * n + a[0];")], [2, 1]);
}

#[test]
fn a_loop_that_keeps_some_checks_finds_its_row_once() {
    let body = "for x in 0..n { out[x] = rows[(y + 1) % h][(x * x) % w]; }";
    let function = optimized("rows: [[int]], out: [int], n: int, y: int, h: int, w: int", body);
    let remainders = |block: &Block| {
        block
            .statements
            .iter()
            .filter(|it| matches!(it.inst, Inst::Assign(_, Rvalue::Binary(BinaryOp::Rem, ..))))
            .count()
    };
    let counts = Vec::from_iter(function.body.unwrap().blocks.iter().map(remainders).filter(|&count| count > 0));
    assert!(counts.contains(&2) && counts.contains(&1), "{counts:?}");
}

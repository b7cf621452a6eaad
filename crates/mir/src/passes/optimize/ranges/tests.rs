use super::*;
use crate::Linking;
use crate::builder::Builder;
use crate::ir::BinaryOp::*;
use crate::module::Routine;
use crate::passes::cleanup;
use crate::passes::optimize::nest::Site;

const A: Operand = Operand::Local(LocalId(0));
const B: Operand = Operand::Local(LocalId(1));
const MARK: &str = "mark";

/// A function of the integers `A` and `B`.
fn function(build: impl FnOnce(&mut Builder)) -> Function {
    let signature = Signature { params: vec![Scalar::I64; 2], ..Signature::default() };
    let (mut function, mut code) =
        (Routine::new(Symbol::new("f"), signature, Linking::WholeProgram).function, Builder::new());
    (0..2).for_each(|_| _ = code.local(Scalar::I64));
    build(&mut code);
    code.terminate(Terminator::Return(Operands::new()));
    function.body = Some(code.body);
    cleanup::function(&mut function);
    function
}

/// `for counter in from..to`
fn count(code: &mut Builder, from: Operand, to: Operand, round: impl FnOnce(&mut Builder, Operand)) {
    let (counter, exit) = (code.variable(from), code.block());
    let head = code.loop_head();
    let current = code.variable(counter.into()).into();
    let more = code.compare(Comparison::Lt, current, to);
    code.require(more, exit);
    round(code, current);
    let next = code.binary(AddExact, current, Operand::int(1));
    code.assign(counter, next);
    code.jump(head);
    code.enter(exit);
}

/// Keeps `value`, for [`marked`] to find.
fn mark(code: &mut Builder, value: Operand) {
    code.push(Inst::Store(Memory::at(Operand::NULL, 0, Alias::named(MARK)), value));
}

fn marked(ranges: &Ranges) -> (Site, Value) {
    let is_mark = |inst: &Inst| matches!(inst, Inst::Store(memory, _) if memory.alias == Alias::named(MARK));
    let (site, _) = ranges.nest.loops[0].insts(ranges.body).find(|it| is_mark(it.1)).unwrap();
    (site, ranges.values.stored[&site])
}

/// What must hold before the outermost loop for the marked value never to be negative.
fn needs(function: &Function) -> Choices {
    let ranges = Ranges::of(function, &Default::default()).unwrap();
    let ((site, value), counters) = (marked(&ranges), Counters::of(&ranges));
    let aim = Aim { head: ranges.nest.loops[0].head, is_at_hand: &|_| true, has_slack: false };
    Prover::new(&ranges, &counters).solve(ranges.polynomial(value), site.block, Some(aim))
}

/// Checks that wherever the loop runs, the test passes exactly if none of the values that `run` gives is negative.
#[track_caller]
fn check_exact(build: impl FnOnce(&mut Builder), run: impl Fn(i128, i128) -> Vec<i128>) {
    let function = function(build);
    let (choices, ranges) = (needs(&function), Ranges::of(&function, &Default::default()).unwrap());
    let is_a = |atom| ranges.values.holders[&atom][0].0 == LocalId(0);
    for (a, b) in (-3..12).flat_map(|a| (-3..12).map(move |b| (a, b))).filter(|&(a, b)| !run(a, b).is_empty()) {
        let holds = |margin: &Polynomial| margin.range(|it| Interval::exactly(if is_a(it) { a } else { b })).low >= 0;
        let passes = choices.0.iter().any(|margins| margins.iter().all(holds));
        assert_eq!(passes, run(a, b).iter().all(|&value| value >= 0), "{a} {b} {choices:?}");
    }
}

#[test]
fn a_line_is_tested_at_the_end_where_it_is_least() {
    for (slope, base) in [(1, -2), (-1, 5), (3, -7), (-2, 9)] {
        let line = |code: &mut Builder, i| {
            let scaled = code.binary(MulExact, i, Operand::int(slope));
            let value = code.binary(AddExact, scaled, Operand::int(base));
            mark(code, value);
        };
        let run = |a, b| (a..b).map(|i| i * i128::from(slope) + i128::from(base)).collect();
        check_exact(|code| count(code, A, B, line), run);
    }
}

#[test]
fn a_grid_is_tested_at_its_last_cell() {
    let cell = |code: &mut Builder, y, x| {
        let row = code.binary(MulExact, y, B);
        let index = code.binary(AddExact, row, x);
        let left = code.binary(SubExact, Operand::int(23), index);
        mark(code, left);
    };
    let zero = Operand::int(0);
    check_exact(
        |code| count(code, zero, A, |code, y| count(code, zero, B, |code, x| cell(code, y, x))),
        |a, b| (0..a).flat_map(|y| (0..b).map(move |x| 23 - (y * b + x))).collect(),
    );
}

#[test]
fn a_quotient_is_rounded() {
    let third = |code: &mut Builder, i| {
        let quotient = code.binary(Div, i, Operand::int(3));
        let left = code.binary(SubExact, B, quotient);
        mark(code, left);
    };
    check_exact(|code| count(code, Operand::int(0), A, third), |a, b| (0..a).map(|i| b - i / 3).collect());
}

#[test]
fn an_inner_counter_is_bounded_by_the_outer_one() {
    let triangle = |excess| {
        let round = |code: &mut Builder, i| {
            let end = code.binary(AddExact, i, Operand::int(excess));
            count(code, A, end, |code, j| {
                let difference = code.binary(SubExact, i, j);
                mark(code, difference);
            });
        };
        needs(&function(|code| count(code, A, B, round)))
    };
    assert!(triangle(1).is_proved() && triangle(2).is_hopeless());
}

#[test]
fn a_branch_narrows_a_counter_only_on_its_own_side() {
    let before = |op, bound, side: bool| {
        let round = |code: &mut Builder, i| {
            let (condition, inside, after) = (code.compare(op, Operand::int(bound), i), code.block(), code.block());
            if side {
                code.branch(condition, inside, after)
            } else {
                code.branch(condition, after, inside)
            };
            code.enter(inside);
            let value = code.binary(SubExact, i, Operand::int(1));
            mark(code, value);
            code.jump(after);
            code.enter(after);
        };
        needs(&function(|code| count(code, Operand::int(0), A, round))).is_proved()
    };
    assert!(before(Comparison::Lt, 0, true) && before(Comparison::Le, 1, true) && before(Comparison::Eq, 0, false));
    assert!(!before(Comparison::Le, 0, true) && !before(Comparison::Lt, 0, false) && !before(Comparison::Ne, 1, true));
}

#[test]
fn a_sum_that_may_wrap_tells_nothing() {
    let next = |op| {
        let round = |code: &mut Builder, i| {
            let value = code.binary(op, i, Operand::int(2));
            mark(code, value);
        };
        needs(&function(|code| count(code, Operand::int(0), A, round)))
    };
    assert!(next(AddExact).is_proved() && next(Add).is_hopeless());
}

#[test]
fn a_load_is_fixed_unless_the_loop_may_write_its_class() {
    let place = |class| Memory::at(Operand::NULL, 0, class);
    let is_fixed = |written| {
        let round = |code: &mut Builder, i| {
            let loaded = code.load(Scalar::I64, place(Alias::named("len")));
            mark(code, loaded);
            code.push(Inst::Store(place(written), i));
        };
        let function = function(|code| count(code, A, B, round));
        let ranges = Ranges::of(&function, &Default::default()).unwrap();
        ranges.is_fixed(marked(&ranges).1, ranges.nest.loops[0].head)
    };
    assert_eq!([Alias::named("other"), Alias::named("len"), Alias::Any].map(is_fixed), [true, false, false]);
}

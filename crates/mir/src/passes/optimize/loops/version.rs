//! Tests before a loop what its guards would test in each round. If that holds, the loop runs without them. If not, a
//! copy that has them all runs instead, so a panic comes at the same place and after the same effects.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::ahead::Ahead;
use super::hoist::{Hoister, Plan};
use super::preamble::Preamble;
use crate::builder::Builder;
use crate::ir::*;
use crate::passes::optimize::nest::{Loop, Site};
use crate::passes::optimize::ranges::{Counters, Prover, Ranges};

/// In statements, of one loop and of all that are copied in a function.
const MAX_SIZE: usize = 1200;
const MAX_GROWTH: usize = 4000;
/// Of the loops inside one that is tested as a whole.
const MAX_HEIGHT: usize = 3;
/// How many rounds a loop is taken to run, if only its test can end it and if something else can.
const USUAL_ROUNDS: usize = 16;
const ROUNDS_OF_A_SEARCH: usize = 3;

struct Version<'a> {
    around: &'a Loop,
    ahead: Ahead<'a>,
    plan: Plan,
}

pub fn without_checks(ranges: &Ranges, cold: &FxHashSet<Symbol>) -> Option<Body> {
    let counters = Counters::of(ranges);
    let hoister = Hoister { ranges, prover: &Prover::new(ranges, &counters) };
    let outermost = ranges.nest.loops.iter().filter(|around| around.parent.is_none());
    let guards = outermost.flat_map(|around| around.insts(ranges.body)).filter(|it| matches!(it.1, Inst::Guard { .. }));
    let needless: BTreeSet<Site> = guards.map(|it| it.0).filter(|&site| hoister.is_needless(site)).collect();
    let versions = choose(&hoister, needless.clone(), cold);
    if needless.is_empty() && versions.is_empty() {
        return None;
    }
    let mut checked = ranges.body.clone();
    needless.iter().for_each(|&site| checked.remove_guard(site));
    Some(rewrite(ranges, &checked, &versions))
}

/// An outer loop is tested as a whole only if that spares some inner loop a test of its own.
fn choose<'a>(hoister: &Hoister<'a>, mut settled: BTreeSet<Site>, cold: &FxHashSet<Symbol>) -> Vec<Version<'a>> {
    let Ranges { body, nest, .. } = hoister.ranges;
    let version = |around: &'a Loop, settled: &BTreeSet<Site>| {
        let is_fit = around.height <= MAX_HEIGHT && !nest.is_cold(around.head);
        (is_fit && around.statement_count(body) <= MAX_SIZE && around.rarely_calls(body, cold)).then(|| {
            let ahead = Ahead::of(hoister.ranges, around);
            Version { around, plan: hoister.plan(around, &ahead, settled), ahead }
        })
    };
    let inner = nest.hot_inner_loops().filter_map(|around| version(around, &settled));
    let inner: BTreeMap<usize, Version> =
        inner.filter(|it| it.plan.varying > 0).map(|it| (it.around.head, it)).collect();
    let (mut versions, mut room, mut taken) = (Vec::new(), MAX_GROWTH, BTreeSet::<usize>::new());
    for around in &nest.loops {
        let inside = || around.blocks.iter().filter_map(|block| inner.get(block));
        if inside().next().is_none() || around.height > 0 && taken.contains(&around.head) {
            continue;
        }
        let is_worthwhile = |version: &Version| match around.height {
            0 => pays(body, version, &settled),
            _ => inside().any(|inner| inner.plan.guards.is_subset(&version.plan.guards)),
        };
        let size = around.statement_count(body);
        if let Some(version) = version(around, &settled).filter(|version| size <= room && is_worthwhile(version)) {
            room -= size;
            taken.extend(&around.blocks);
            settled.extend(&version.plan.guards);
            versions.push(version);
        }
    }
    versions
}

fn pays(body: &Body, Version { around, plan, .. }: &Version, settled: &BTreeSet<Site>) -> bool {
    let guards = around.insts(body).filter(|it| matches!(it.1, Inst::Guard { .. }) && !settled.contains(&it.0)).count();
    let rounds = if around.exits(body).len() == 1 { USUAL_ROUNDS } else { ROUNDS_OF_A_SEARCH };
    plan.varying * rounds > plan.cost() && plan.guards.len() * 3 >= guards
}

/// The old blocks lose their guards, and the copies of `checked` are new.
fn rewrite(ranges: &Ranges, checked: &Body, versions: &[Version]) -> Body {
    let mut body = checked.clone();
    let copies: Vec<usize> = versions.iter().map(|it| it.around.copy(checked, &mut body.blocks)).collect();
    let first_test = body.blocks.len();
    body.blocks.resize_with(first_test + versions.len(), Block::default);
    let tests: BTreeMap<usize, usize> = versions.iter().map(|it| it.around.head).zip(first_test..).collect();
    let origins = (0..checked.blocks.len()).chain(versions.iter().flat_map(|it| it.around.blocks.iter().copied()));
    for (block, origin) in body.blocks.iter_mut().zip(origins) {
        block.retarget(|to| tests.get(&to).copied().filter(|_| origin < to).unwrap_or(to));
    }

    let mut code = Builder::resume(body);
    for (version @ Version { around, ahead, plan }, copy) in versions.iter().zip(copies) {
        code.enter(BlockId(tests[&around.head] as u32));
        code.position = checked.blocks[around.head].position;
        let mut preamble = Preamble::new(ahead, &mut code, copy);
        test(&mut preamble, plan);
        load_ahead(ranges, &mut preamble, version);
        code.jump(BlockId(around.head as u32));
        plan.guards.iter().for_each(|&site| code.body.remove_guard(site));
    }
    code.body
}

fn test(preamble: &mut Preamble, plan: &Plan) {
    plan.computed.iter().for_each(|&value| _ = preamble.value(value));
    for &condition in &plan.denied {
        let condition = preamble.value(condition);
        let holds = preamble.code.unary(UnaryOp::Not, condition);
        preamble.require(holds);
    }
    for margin in &plan.margins {
        let holds = preamble.is_not_negative(margin);
        preamble.require(holds);
    }
    for choices in &plan.choices {
        let mut any = Operand::bool(false);
        for margins in &choices.0 {
            let all = margins.iter().fold(Operand::bool(true), |all, margin| {
                let holds = preamble.is_not_negative(margin);
                preamble.code.binary(BinaryOp::And, all, holds)
            });
            any = preamble.code.binary(BinaryOp::Or, any, all);
        }
        preamble.require(any);
    }
}

/// Makes the loads that are the same in each round, if that takes no test that could fail alone.
fn load_ahead(ranges: &Ranges, preamble: &mut Preamble, Version { around, ahead, plan }: &Version) {
    let mut after_tested_guard = None;
    for (site, inst) in around.insts(ranges.body) {
        match (inst, ranges.values.of(site)) {
            (Inst::Guard { .. }, _) => after_tested_guard = plan.guards.contains(&site).then_some(site.block),
            (&Inst::Assign(local, Rvalue::Load(_)), Some(value)) if ahead.has(value) => {
                let is_tested = after_tested_guard == Some(site.block);
                if is_tested || ranges.nest.is_in_every_round(around, site.block) || preamble.is_free(value) {
                    let loaded = preamble.value(value);
                    *preamble.code.body.inst_mut(site) = Inst::Assign(local, Rvalue::Use(loaded));
                }
            }
            _ => {}
        }
    }
}

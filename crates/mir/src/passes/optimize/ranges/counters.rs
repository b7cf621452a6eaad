//! How the variables of a loop move from round to round.

use rustc_hash::FxHashMap;

use super::{Interval, Node, Polynomial, Ranges, Value};
use crate::ir::*;
use crate::passes::optimize::nest::Loop;

/// How many joins are followed to find a variable's steps.
const MAX_JOINS: usize = 4;
const MAX_PATHS: usize = 4;

/// For each loop that has one, the variable that goes up or down by one in every round, until that ends the loop.
pub struct Counters(FxHashMap<usize, Counter>);

#[derive(Clone, Copy)]
pub struct Counter {
    pub value: Value,
    pub variable: LocalId,
    pub first: Value,
    /// 1 or -1.
    pub step: i128,
    /// The same in every round. The loop goes on while the counter is short of `limit + excess * step`.
    pub limit: Value,
    pub excess: i128,
    /// Whether it is tested only for being unequal to the limit, so that it might start past it.
    pub may_wrap: bool,
    /// The block with that test, and where it goes to stay in the loop.
    pub test: (usize, usize),
}

impl Counters {
    pub fn of(ranges: &Ranges) -> Self {
        let counter = |around: &Loop| around.exits(ranges.body).into_iter().find_map(|exit| find(ranges, around, exit));
        Self(ranges.nest.loops.iter().filter_map(|around| Some((around.head, counter(around)?))).collect())
    }

    pub fn get(&self, head: usize) -> Option<Counter> {
        self.0.get(&head).copied()
    }
}

impl Counter {
    /// How many have been run before the present one.
    pub fn rounds(self, ranges: &Ranges) -> Option<Polynomial> {
        (!self.may_wrap).then_some(())?;
        Polynomial::atom(self.value).minus(ranges.polynomial(self.first))?.scaled(self.step)
    }
}

/// What one round can add to a carried variable. It is [`Interval::ALL`] unless each path only adds to it.
pub fn steps(ranges: &Ranges, carried: Value, of: &impl Fn(Value) -> Interval) -> Interval {
    let step = |&(_, next): &(usize, Value)| added(ranges, carried, ranges.polynomial(next), of, MAX_JOINS);
    ranges.values.incoming[&carried].iter().map(step).reduce(Interval::union).unwrap_or(Interval::ALL)
}

/// What every round adds to a carried variable, if that is always the same.
pub fn stride(ranges: &Ranges, carried: Value) -> Option<Polynomial> {
    let stride = ranges.polynomial(only_next(ranges, carried)?).minus(&Polynomial::atom(carried))?;
    let is_fixed = stride.atoms().all(|atom| ranges.is_fixed(atom, ranges.values[carried].birth));
    is_fixed.then_some(stride)
}

fn added(
    ranges: &Ranges,
    carried: Value,
    next: &Polynomial,
    of: &impl Fn(Value) -> Interval,
    joins: usize,
) -> Interval {
    let plus = |atom| next.split(atom).filter(|(factor, _)| factor.as_number() == Some(1)).map(|(_, rest)| rest);
    if let Some(rest) = plus(carried) {
        return rest.range(of);
    }
    let is_followed = |&atom: &Value| {
        let is_inside = ranges.values[atom].node == Node::Join && !ranges.is_fixed(atom, ranges.values[carried].birth);
        joins > 0 && is_inside && ranges.values.incoming[&atom].len() <= MAX_PATHS
    };
    let through = |join| {
        let path = |&(_, given): &(usize, Value)| added(ranges, carried, ranges.polynomial(given), of, joins - 1);
        Some(ranges.values.incoming[&join].iter().map(path).reduce(Interval::union)?.plus(plus(join)?.range(of)))
    };
    next.atoms()
        .filter(is_followed)
        .take(2)
        .filter_map(through)
        .find(|&it| it != Interval::ALL)
        .unwrap_or(Interval::ALL)
}

fn only_next(ranges: &Ranges, carried: Value) -> Option<Value> {
    let incoming = &ranges.values.incoming[&carried];
    incoming.iter().all(|path| path.1 == incoming[0].1).then_some(incoming[0].1)
}

fn find(ranges: &Ranges, around: &Loop, (from, _): (usize, usize)) -> Option<Counter> {
    let Terminator::Branch { then, otherwise, .. } = ranges.body.blocks[from].terminator else { return None };
    let stays = around.contains(then.0 as usize);
    let Node::Compare(op, left, right) = ranges.values[ranges.values.tested[from]?].node else { return None };
    let fact = super::Fact { op, left, right };
    let fact = if stays { fact } else { fact.negated() };
    let is_left = ranges.is_fixed(fact.right, around.head);
    let (value, limit) = if is_left { (fact.left, fact.right) } else { (fact.right, fact.left) };
    let Node::Carried { variable, first } = ranges.values[value].node else { return None };
    let is_own = ranges.values[value].birth == around.head && ranges.is_fixed(limit, around.head);
    (is_own && ranges.nest.is_in_every_round(around, from)).then_some(())?;

    let step = match ranges.values[only_next(ranges, value)?].node {
        Node::Binary(BinaryOp::Add, same, step) if same == value && fact.op == Comparison::Ne => {
            ranges.polynomial(step).as_number()?
        }
        _ => stride(ranges, value)?.as_number()?,
    };
    let excess = match fact.op {
        Comparison::Ne if step.abs() == 1 => 0,
        Comparison::Lt | Comparison::Le if step == if is_left { 1 } else { -1 } => (fact.op == Comparison::Le).into(),
        _ => return None,
    };
    let test = (from, if stays { then } else { otherwise }.0 as usize);
    Some(Counter { value, variable, first, step, limit, excess, may_wrap: fact.op == Comparison::Ne, test })
}

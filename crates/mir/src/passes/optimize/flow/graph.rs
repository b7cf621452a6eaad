//! Equations between intervals, and their solution.
//!
//! Every node starts with no value, which means that its code is never reached, and grows until its rule holds. So a
//! length that is only ever copied round a cycle stays what it was at first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use dino_arena::id;
use smallvec::{SmallVec, smallvec};

use crate::ir::*;
use crate::passes::optimize::ranges::Interval;

/// On a cycle, a node that has grown so often grows in leaps, and later to the ends of its type.
const EXACT_STEPS: u8 = 2;
const LEAPS: u8 = 6;
/// A node that is evaluated more often than this can be anything.
const MAX_VISITS: u8 = 64;
/// How many of the nodes that it is compared with can stop a node's leap.
const MAX_LIMITS: usize = 16;

id!(pub Node);

pub enum Rule {
    Given(Interval),
    /// Any of these values whose gate has a value too. Each cycle must pass through one that `is_on_cycle`.
    Any {
        pairs: Vec<(Node, Node)>,
        is_on_cycle: bool,
    },
    /// As the other, but a test of one tells nothing of the other.
    Like(Node),
    Not(Node),
    Binary(BinaryOp, Node, Node),
    Overflows {
        op: BinaryOp,
        signed: bool,
        left: Node,
        right: Node,
    },
    Compare(Comparison, Node, Node),
    Convert(Conversion, Node),
    Select(Node, Node, Node),
    /// One side of a comparison that holds.
    Passing {
        op: Comparison,
        value: Node,
        other: Node,
        is_left: bool,
    },
}

#[derive(Default)]
pub struct Graph {
    rules: Vec<Rule>,
    scalars: Vec<Scalar>,
    values: Vec<Option<Interval>>,
}

impl Graph {
    pub fn add(&mut self, scalar: Scalar, rule: Rule) -> Node {
        self.rules.push(rule);
        self.scalars.push(scalar);
        self.values.push(None);
        Node(self.rules.len() as u32 - 1)
    }

    /// One that has nothing flowing into it yet.
    pub fn junction(&mut self, scalar: Scalar, is_on_cycle: bool) -> Node {
        self.add(scalar, Rule::Any { pairs: Vec::new(), is_on_cycle })
    }

    /// `value` flows into `junction` if `gate` has a value.
    pub fn connect(&mut self, value: Node, gate: Node, junction: Node) {
        let Rule::Any { pairs, .. } = &mut self.rules[junction.0 as usize] else { unreachable!("it is no junction") };
        pairs.push((value, gate));
    }

    pub fn rule(&self, node: Node) -> &Rule {
        &self.rules[node.0 as usize]
    }

    pub fn scalar(&self, node: Node) -> Scalar {
        self.scalars[node.0 as usize]
    }

    pub fn value(&self, node: Node) -> Option<Interval> {
        self.values[node.0 as usize]
    }

    pub fn solve(&mut self) {
        let (order, count) = (self.inputs_first(), self.rules.len());
        let (mut ranks, mut users) = (vec![0; count], vec![SmallVec::<[Node; 4]>::new(); count]);
        for (rank, &node) in order.iter().enumerate() {
            ranks[node.0 as usize] = rank;
            self.rule(node).inputs().for_each(|input| users[input.0 as usize].push(node));
        }
        let (mut steps, mut visits, mut is_queued) = (vec![0u8; count], vec![0u8; count], vec![true; count]);
        // A cycle is settled before anything that follows from it is looked at.
        let (mut unvisited, mut again) = (0..count, BinaryHeap::new());
        while let Some(rank) = again.pop().map(|Reverse(rank)| rank).or_else(|| unvisited.next()) {
            let (node, index) = (order[rank], order[rank].0 as usize);
            let (old, any) = (self.value(node), Interval::of_type(self.scalar(node)));
            (is_queued[index], visits[index]) = (false, visits[index].saturating_add(1));
            let new = if old == Some(any) || visits[index] > MAX_VISITS { Some(any) } else { self.evaluate(node) };
            let Some(mut new) = new.filter(|new| old.is_none_or(|old| !new.is_within(old))) else { continue };
            if let Some(old) = old {
                (new, steps[index]) = (new.union(old), steps[index].saturating_add(1));
                if steps[index] > EXACT_STEPS && matches!(self.rule(node), Rule::Any { is_on_cycle: true, .. }) {
                    let stops = if steps[index] <= LEAPS { self.stops(node, &users[index]) } else { Vec::new() };
                    new = leap(old, new, &stops, any);
                }
            }
            self.values[index] = Some(new);
            let woken = users[index].iter().filter(|user| !std::mem::replace(&mut is_queued[user.0 as usize], true));
            again.extend(woken.map(|user| Reverse(ranks[user.0 as usize])));
        }
        // This takes back what the leaps have added too much.
        for &node in order.iter().chain(&order) {
            self.values[node.0 as usize] = self.evaluate(node).zip(self.value(node)).map(|(new, old)| new.clipped(old));
        }
    }

    /// Each node comes after its inputs, except on a cycle.
    fn inputs_first(&self) -> Vec<Node> {
        let (mut order, mut seen, mut stack) = (Vec::new(), vec![false; self.rules.len()], Vec::new());
        for first in (0..self.rules.len() as u32).map(Node) {
            let mut next = Some(first);
            loop {
                if let Some(node) = next.filter(|node| !std::mem::replace(&mut seen[node.0 as usize], true)) {
                    stack.push((node, self.rule(node).inputs()));
                }
                let Some((node, inputs)) = stack.last_mut() else { break };
                next = inputs.next();
                if next.is_none() {
                    order.push(*node);
                    stack.pop();
                }
            }
        }
        order
    }

    /// Where a counter is likely to end: about zero, or at what it is compared with.
    fn stops(&self, node: Node, users: &[Node]) -> Vec<i128> {
        let limit = |&user: &Node| match *self.rule(user) {
            Rule::Passing { value, other, .. } if value == node => self.value(other),
            _ => None,
        };
        let limits = users.iter().filter_map(limit).take(MAX_LIMITS);
        limits.flat_map(|it| [it.low - 1, it.low, it.high, it.high + 1]).chain([-1, 0]).collect()
    }

    fn evaluate(&self, node: Node) -> Option<Interval> {
        let scalar = self.scalar(node);
        let (any, of) = (Interval::of_type(scalar), |node| self.value(node));
        let truth = |may_fail: bool, may_hold: bool| Interval::new((!may_fail).into(), may_hold.into());
        Some(match *self.rule(node) {
            Rule::Given(interval) => interval,
            Rule::Any { ref pairs, .. } => {
                pairs.iter().filter_map(|&(value, gate)| of(gate).and(of(value))).reduce(Interval::union)?
            }
            Rule::Like(other) => of(other)?,
            Rule::Not(other) => truth(of(other)?.high == 1, of(other)?.low == 0),
            Rule::Binary(op, left, right) if op.is_exact() => {
                Interval::exact(op.wrapping(), of(left)?, of(right)?).clipped(any)
            }
            Rule::Binary(BinaryOp::And, left, right) if scalar == Scalar::Bool => of(left)?.times(of(right)?),
            Rule::Binary(op, left, right) => Interval::binary(op, scalar, of(left)?, of(right)?),
            Rule::Overflows { op, signed, left, right } => {
                truth(true, Interval::can_overflow(op, signed, self.scalar(left), of(left)?, of(right)?))
            }
            Rule::Compare(op, left, right) => {
                let (left, right) = (of(left)?, of(right)?);
                truth(passing(op.negated(), right, left).is_some(), passing(op, left, right).is_some())
            }
            Rule::Convert(conversion, from) => of(from)?.converted(conversion, self.scalar(from), scalar),
            Rule::Select(condition, then, otherwise) => match of(condition)?.single() {
                Some(holds) => of(if holds == 1 { then } else { otherwise })?,
                None => of(then)?.union(of(otherwise)?),
            },
            Rule::Passing { op, value, other, is_left: true } => passing(op, of(value)?, of(other)?)?.0,
            Rule::Passing { op, value, other, is_left: false } => passing(op, of(other)?, of(value)?)?.1,
        })
    }
}

impl Rule {
    fn inputs(&self) -> impl Iterator<Item = Node> + use<> {
        let inputs: SmallVec<[Node; 4]> = match *self {
            Self::Given(_) => smallvec![],
            Self::Any { ref pairs, .. } => pairs.iter().flat_map(|&(value, gate)| [value, gate]).collect(),
            Self::Like(a) | Self::Not(a) | Self::Convert(_, a) => smallvec![a],
            Self::Binary(_, a, b)
            | Self::Compare(_, a, b)
            | Self::Overflows { left: a, right: b, .. }
            | Self::Passing { value: a, other: b, .. } => smallvec![a, b],
            Self::Select(a, b, c) => smallvec![a, b, c],
        };
        inputs.into_iter()
    }
}

/// Each end that has moved goes on to the next of `stops`, or else to the end of `any`.
fn leap(old: Interval, new: Interval, stops: &[i128], any: Interval) -> Interval {
    let below = stops.iter().copied().filter(|&stop| stop <= new.low).fold(any.low, i128::max);
    let above = stops.iter().copied().filter(|&stop| stop >= new.high).fold(any.high, i128::min);
    Interval::new(if new.low < old.low { below } else { old.low }, if new.high > old.high { above } else { old.high })
}

/// What is left of the two sides if the comparison holds. Absent if it cannot.
fn passing(op: Comparison, left: Interval, right: Interval) -> Option<(Interval, Interval)> {
    let ordered = |left: Interval, gap| {
        (
            Interval::new(left.low, left.high.min(right.high - gap)),
            Interval::new(right.low.max(left.low + gap), right.high),
        )
    };
    let without = |side: Interval, other: Interval| {
        let is_other = |end| i128::from(other.single() == Some(end));
        Interval::new(side.low + is_other(side.low), side.high - is_other(side.high))
    };
    let (left, right) = match op {
        Comparison::Lt => ordered(left, 1),
        Comparison::Le => ordered(left, 0),
        Comparison::UnsignedLt | Comparison::UnsignedLe if right.low < 0 => (left, right),
        Comparison::UnsignedLt => ordered(Interval::new(left.low.max(0), left.high), 1),
        Comparison::UnsignedLe => ordered(Interval::new(left.low.max(0), left.high), 0),
        Comparison::Eq => [Interval::new(left.low.max(right.low), left.high.min(right.high)); 2].into(),
        Comparison::Ne => (without(left, right), without(right, left)),
    };
    (left.low <= left.high && right.low <= right.high).then_some((left, right))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fold;

    #[test]
    fn a_comparison_keeps_all_that_pass_it() {
        use Comparison::*;
        let intervals = || (-3..=3).flat_map(|low| (low..=3).map(move |high| Interval::new(low, high)));
        let byte = |number: i128| Operand::bits(Scalar::I8, number as u64);
        for op in [Eq, Ne, Lt, Le, UnsignedLt, UnsignedLe] {
            for (left, right) in intervals().flat_map(|left| intervals().map(move |right| (left, right))) {
                for (a, b) in (left.low..=left.high).flat_map(|a| (right.low..=right.high).map(move |b| (a, b))) {
                    let holds = fold::rvalue(Scalar::Bool, &Rvalue::Compare(op, byte(a), byte(b)));
                    let is_kept = passing(op, left, right).is_some_and(|(left, right)| {
                        Interval::exactly(a).is_within(left) && Interval::exactly(b).is_within(right)
                    });
                    assert!(is_kept || holds == Some(Operand::bool(false)), "{a} {op:?} {b} in {left:?} {right:?}");
                }
            }
        }
    }

    #[test]
    fn a_counter_stops_at_its_limit() {
        let mut graph = Graph::default();
        let [zero, one, limit] = [0, 1, 100].map(|it| graph.add(Scalar::I64, Rule::Given(Interval::exactly(it))));
        let counter = graph.junction(Scalar::I64, true);
        let side = |op, is_left| Rule::Passing { op, value: counter, other: limit, is_left };
        let [inside, after] =
            [side(Comparison::Lt, true), side(Comparison::Le, false)].map(|it| graph.add(Scalar::I64, it));
        let next = graph.add(Scalar::I64, Rule::Binary(BinaryOp::AddExact, inside, one));
        graph.connect(zero, zero, counter);
        graph.connect(next, inside, counter);
        graph.solve();
        assert_eq!([inside, after].map(|it| graph.value(it)), [Interval::new(0, 99), Interval::exactly(100)].map(Some));
    }
}

//! Equations between intervals. A program has about ten for each of its lines, so they are stored tightly.

use dino_arena::id;

use crate::ir::*;
use crate::passes::lists::Lists;
use crate::passes::optimize::ranges::Interval;

id!(pub Node);

#[derive(Clone, Copy)]
pub enum Rule {
    /// It has its value from the start.
    Given,
    /// Any of the values that flow into it. Each cycle must pass through one that `is_on_cycle`.
    Any {
        is_on_cycle: bool,
    },
    /// As the value, if the gate has one.
    Gated {
        value: Node,
        gate: Node,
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
    /// A `Bool` that has turned out to be this.
    Is(Node, bool),
    /// One side of a comparison that holds.
    Passing {
        op: Comparison,
        value: Node,
        other: Node,
        is_left: bool,
    },
}

/// For each junction, the values that flow into it, each with its gate.
pub type Flows = Lists<[Node; 2]>;

#[derive(Default)]
pub struct Graph {
    nodes: Vec<Equation>,
    flows: Vec<(u32, [Node; 2])>,
}

struct Equation {
    rule: Rule,
    scalar: Scalar,
    /// The ends of its interval. They are in the wrong order while it has none.
    ends: [i64; 2],
}

const NO_VALUE: [i64; 2] = [1, 0];

impl Graph {
    pub fn add(&mut self, scalar: Scalar, rule: Rule) -> Node {
        self.nodes.push(Equation { rule, scalar, ends: NO_VALUE });
        Node(self.nodes.len() as u32 - 1)
    }

    pub fn given(&mut self, scalar: Scalar, interval: Interval) -> Node {
        let node = self.add(scalar, Rule::Given);
        self.set(node, Some(interval));
        node
    }

    /// One that has nothing flowing into it yet.
    pub fn junction(&mut self, scalar: Scalar, is_on_cycle: bool) -> Node {
        self.add(scalar, Rule::Any { is_on_cycle })
    }

    /// `value` flows into `junction` if `gate` has a value.
    pub fn connect(&mut self, value: Node, gate: Node, junction: Node) {
        self.flows.push((junction.0, [value, gate]));
    }

    /// Once all are connected.
    pub fn take_flows(&mut self) -> Flows {
        Lists::of(self.len(), &std::mem::take(&mut self.flows))
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn rule(&self, node: Node) -> Rule {
        self.nodes[node.0 as usize].rule
    }

    pub fn scalar(&self, node: Node) -> Scalar {
        self.nodes[node.0 as usize].scalar
    }

    pub fn value(&self, node: Node) -> Option<Interval> {
        let [low, high] = self.nodes[node.0 as usize].ends;
        (low <= high).then(|| Interval::new(low.into(), high.into()))
    }

    /// Before it is solved.
    pub fn is_constant(&self, node: Node) -> bool {
        self.value(node).and_then(Interval::single).is_some()
    }

    pub fn set(&mut self, node: Node, value: Option<Interval>) {
        let value = value.map(|value| value.clipped(Interval::of_type(Scalar::I64)));
        self.nodes[node.0 as usize].ends = value.map_or(NO_VALUE, |value| [value.low as i64, value.high as i64]);
    }

    #[inline]
    pub fn inputs(&self, node: Node, flows: &Flows, visit: impl FnMut(Node)) {
        match self.rule(node) {
            Rule::Given => {}
            Rule::Any { .. } => flows[node.0 as usize].as_flattened().iter().copied().for_each(visit),
            Rule::Like(a) | Rule::Not(a) | Rule::Convert(_, a) | Rule::Is(a, _) => [a].into_iter().for_each(visit),
            Rule::Binary(_, a, b)
            | Rule::Compare(_, a, b)
            | Rule::Overflows { left: a, right: b, .. }
            | Rule::Gated { value: a, gate: b }
            | Rule::Passing { value: a, other: b, .. } => [a, b].into_iter().for_each(visit),
            Rule::Select(a, b, c) => [a, b, c].into_iter().for_each(visit),
        }
    }

    /// What its rule gives, from the present values of its inputs.
    pub fn evaluate(&self, node: Node, flows: &Flows) -> Option<Interval> {
        let scalar = self.scalar(node);
        let (any, of) = (Interval::of_type(scalar), |node| self.value(node));
        let truth = |may_fail: bool, may_hold: bool| Interval::new((!may_fail).into(), may_hold.into());
        Some(match self.rule(node) {
            Rule::Given => of(node)?,
            Rule::Gated { value, gate } => of(gate).and(of(value))?,
            Rule::Is(value, holds) => passing(Comparison::Eq, of(value)?, Interval::exactly(holds.into()))?.0,
            Rule::Any { .. } => flows[node.0 as usize]
                .iter()
                .filter_map(|&[value, gate]| of(gate).and(of(value)))
                .reduce(Interval::union)?,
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
}

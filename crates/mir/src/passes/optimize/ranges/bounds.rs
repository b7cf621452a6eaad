//! What an atom is at least, or at most, in terms of values that are decided before it.

use super::facts::Scope;
use super::{Counters, Interval, Node, Polynomial, Ranges, Value, counters};
use crate::ir::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Low,
    High,
}

/// `divisor` times the atom is no further to its side than `limit`, if none of `premises` is negative.
pub struct Bound {
    pub limit: Polynomial,
    pub divisor: i128,
    pub premises: Vec<Polynomial>,
    /// Whether the atom may well stay far from it, as a byte that only ever holds a digit does.
    pub is_loose: bool,
}

pub struct Bounds<'a> {
    pub ranges: &'a Ranges<'a>,
    pub counters: &'a Counters,
}

impl Bounds<'_> {
    /// An atom is bounded only by those of a lower rank. So nothing about a counter rests on the data of its loop.
    pub fn rank(&self, atom: Value) -> (usize, bool, Value) {
        let birth = self.ranges.values[atom].birth;
        (birth, self.counters.get(birth).is_none_or(|counter| counter.value != atom), atom)
    }

    pub fn of(&self, atom: Value, side: Side, scopes: &[Scope]) -> Vec<Bound> {
        let facts = || scopes.iter().flat_map(|&scope| self.ranges.facts.within(scope));
        let margins = facts().filter(|fact| self.mentions(fact.left, atom) || self.mentions(fact.right, atom));
        let margins = margins.flat_map(|fact| self.ranges.margins(fact));
        let mut bounds: Vec<Bound> = margins.filter_map(|margin| self.solved_for(atom, side, &margin)).collect();
        bounds.extend(self.by_definition(atom, side));
        if let Node::Carried { first, .. } = self.ranges.values[atom].node {
            let first = self.ranges.polynomial(first);
            bounds.extend(self.by_start(atom, first, side));
            // Where this round has made the test already, that tells more.
            let is_new = |found: &Bound| bounds.iter().all(|known| known.limit.terms != found.limit.terms);
            bounds.extend(self.by_last_test(atom, first, side).filter(is_new));
            bounds.extend(self.by_pace(atom, first, side));
        }
        // What is at most `n`, and is not `n`, is at most `n - 1`.
        for fact in facts().filter(|fact| fact.op == Comparison::Ne) {
            let other = [(fact.left, fact.right), (fact.right, fact.left)].into_iter().find(|pair| pair.0 == atom);
            let Some(other) = other.map(|pair| self.ranges.polynomial(pair.1)) else { continue };
            for bound in bounds.iter_mut().filter(|bound| bound.divisor == 1 && bound.limit == *other) {
                bound.limit.constant -= side.sign();
            }
        }
        let is_masked = matches!(self.ranges.values[atom].node, Node::Binary(BinaryOp::And, ..));
        let end = Polynomial::number(side.end(self.ranges.interval(atom)));
        bounds.push(Bound { is_loose: !is_masked, ..Bound::new(end) });
        bounds
    }

    fn mentions(&self, value: Value, atom: Value) -> bool {
        self.ranges.polynomial(value).atoms().any(|other| other == atom)
    }

    /// The bound that follows if `margin` is not negative.
    fn solved_for(&self, atom: Value, side: Side, margin: &Polynomial) -> Option<Bound> {
        let (factor, rest) = margin.split(atom)?;
        let divisor = factor.as_number().map(|factor| -factor * side.sign()).filter(|&divisor| divisor > 0)?;
        rest.atoms().all(|other| self.rank(other) < self.rank(atom)).then_some(())?;
        Some(Bound { divisor, ..Bound::new(rest.scaled(side.sign())?) })
    }

    fn by_definition(&self, atom: Value, side: Side) -> Option<Bound> {
        let Node::Binary(op, left, right) = self.ranges.values[atom].node else { return None };
        let (left, right) = (self.ranges.polynomial(left), self.ranges.polynomial(right));
        let divisor = match op {
            BinaryOp::Rem | BinaryOp::And => {
                // The remainder of what is not negative lies below the divisor, and masked bits within the mask.
                let (most, needed) =
                    if op == BinaryOp::Rem { (right.offset(-1), left) } else { (right.clone(), right) };
                return Some(match side {
                    Side::Low => Bound::new(Polynomial::number(0)).given(needed.clone()),
                    Side::High => Bound::new(most.clone()).given(most),
                });
            }
            BinaryOp::Div => right.as_number().filter(|&divisor| divisor > 0)?,
            BinaryOp::Shr => 1 << right.as_number().filter(|count| (0..64).contains(count))?,
            _ => return None,
        };
        Some(match side {
            Side::Low => Bound { divisor, ..Bound::new(left.offset(1 - divisor)) },
            Side::High => Bound { divisor, ..Bound::new(left.clone()).given(left.clone()) },
        })
    }

    /// A variable that only rises is at least its first value.
    fn by_start(&self, atom: Value, first: &Polynomial, side: Side) -> Option<Bound> {
        if side.end(self.steps(atom)).signum() != side.sign() {
            return Some(Bound::new(first.clone()));
        }
        // A stride whose sign is not known is most likely positive.
        let stride = counters::stride(self.ranges, atom).filter(|_| side == Side::Low)?;
        Some(Bound::new(first.clone()).given(stride))
    }

    /// A variable that was tested before it took its last step is at most one step past that test.
    fn by_last_test(&self, atom: Value, first: &Polynomial, side: Side) -> Option<Bound> {
        let head = self.ranges.values[atom].birth;
        let [(latch, _)] = self.ranges.values.incoming[&atom][..] else { return None };
        let stride = counters::stride(self.ranges, atom)?.as_number().filter(|it| it.signum() == side.sign())?;
        let facts = self.ranges.facts.within(self.ranges.facts.on_edge(latch, head));
        let margins = facts.flat_map(|fact| self.ranges.margins(fact));
        let is_fixed = |it: &Bound| it.divisor == 1 && it.limit.atoms().all(|atom| self.ranges.is_fixed(atom, head));
        let limit = margins.filter_map(|it| self.solved_for(atom, side, &it)).find(is_fixed)?.limit.offset(stride);
        let starts_within = limit.minus(first)?.scaled(side.sign())?;
        Some(Bound::new(limit).given(starts_within))
    }

    /// A variable has taken as many steps as the loop's counter has.
    fn by_pace(&self, atom: Value, first: &Polynomial, side: Side) -> Option<Bound> {
        let counter = self.counters.get(self.ranges.values[atom].birth).filter(|it| it.value != atom)?;
        let rounds = counter.rounds(self.ranges)?;
        let (stride, steps) = (counters::stride(self.ranges, atom), self.steps(atom));
        let is_loose = stride.is_none();
        let step = stride.or_else(|| steps.fits(Scalar::I64).then(|| Polynomial::number(side.end(steps))))?;
        Some(Bound { is_loose, ..Bound::new(first.plus(&rounds.times(&step)?)?) })
    }

    fn steps(&self, atom: Value) -> Interval {
        counters::steps(self.ranges, atom, &|value| self.ranges.interval(value))
    }
}

impl Bound {
    fn new(limit: Polynomial) -> Self {
        Self { limit, divisor: 1, premises: Vec::new(), is_loose: false }
    }

    fn given(mut self, premise: Polynomial) -> Self {
        self.premises.push(premise);
        self
    }
}

impl Side {
    fn sign(self) -> i128 {
        if self == Self::Low { -1 } else { 1 }
    }

    fn end(self, interval: Interval) -> i128 {
        if self == Self::Low { interval.low } else { interval.high }
    }
}

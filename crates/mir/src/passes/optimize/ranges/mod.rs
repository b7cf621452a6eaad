//! The range analysis: what the integers of a body can be.
//!
//! `numbering` turns the body into a graph of `values`. Each integer has an `interval` that holds wherever it is
//! computed, and is a `polynomial` in simpler ones. `facts` are what branches have found, and `counters` how variables
//! move from round to round. From all these the `prover` shows that a check cannot fail, or says what to test before a
//! loop so that it cannot.
//!
//! Nothing is learnt from a guard's condition, so any set of guards can be removed together: the first that would
//! have failed was shown not to from what came before it.

mod bounds;
pub mod counters;
mod estimate;
mod facts;
mod interval;
mod numbering;
mod polynomial;
mod prover;
#[cfg(test)]
mod tests;
mod values;

use rustc_hash::FxHashSet;

pub use self::counters::{Counter, Counters};
pub use self::estimate::Estimate;
use self::facts::{Fact, Facts, Scope};
pub use self::interval::Interval;
pub use self::polynomial::{Polynomial, Term};
pub use self::prover::{Aim, Choices, Prover};
use self::values::Values;
pub use self::values::{Node, Value};
use super::nest::Nest;
use crate::ir::*;

/// Each block keeps the values of its live variables, so a much larger body could take quadratic time.
const MAX_BLOCKS: usize = 4000;

pub struct Ranges<'a> {
    pub body: &'a Body,
    pub nest: Nest,
    pub values: Values,
    facts: Facts,
    /// These two are indexed by value.
    polynomials: Vec<Polynomial>,
    intervals: Vec<Interval>,
}

impl<'a> Ranges<'a> {
    /// Absent unless the function has a loop. Its body must be clean. A call of one of `makers` assigns no field or global.
    pub fn of(function: &'a Function, makers: &FxHashSet<Symbol>) -> Option<Self> {
        let body = function.body.as_ref().filter(|body| body.blocks.len() <= MAX_BLOCKS)?;
        let nest = Nest::of(body)?;
        let values = numbering::number(function, body, &nest, makers);
        let facts = Facts::of(body, &nest, &values);
        let (polynomials, intervals) = (Vec::with_capacity(values.all().len()), Vec::with_capacity(values.all().len()));
        let mut ranges = Self { body, nest, values, facts, polynomials, intervals };
        for value in ranges.values.all() {
            let polynomial = ranges.expand(value).unwrap_or_else(|| Polynomial::atom(value));
            ranges.polynomials.push(polynomial);
        }
        for value in ranges.values.all() {
            let interval = ranges.evaluate(value, |operand| ranges.interval(operand));
            ranges.intervals.push(interval);
        }
        Some(ranges)
    }

    pub fn polynomial(&self, value: Value) -> &Polynomial {
        &self.polynomials[value.0 as usize]
    }

    pub fn interval(&self, value: Value) -> Interval {
        self.intervals.get(value.0 as usize).copied().unwrap_or(Interval::of_type(self.values[value].scalar))
    }

    /// With what the branches before `block` have found.
    pub fn interval_at(&self, value: Value, block: usize) -> Interval {
        self.refine(value, self.facts.at(block), |value| self.interval(value))
    }

    pub fn range(&self, polynomial: &Polynomial) -> Interval {
        polynomial.range(|atom| self.interval(atom))
    }

    /// Whether a value that is used in the loop at `head` is the same in every round.
    pub fn is_fixed(&self, value: Value, head: usize) -> bool {
        self.values[value].birth < head
    }

    fn expand(&self, value: Value) -> Option<Polynomial> {
        let scalar = Some(self.values[value].scalar).filter(|scalar| scalar.is_integer())?;
        match self.values[value].node {
            Node::Constant(Constant::Bits(_, bits)) => {
                Some(Polynomial::number(Interval::of_constant(scalar, bits).low))
            }
            Node::Exact(BinaryOp::Add, left, right) => self.polynomial(left).plus(self.polynomial(right)),
            Node::Exact(BinaryOp::Sub, left, right) => self.polynomial(left).minus(self.polynomial(right)),
            Node::Exact(_, left, right) => self.polynomial(left).times(self.polynomial(right)),
            Node::Convert(Conversion::Signed, narrow) if (Scalar::I8..scalar).contains(&self.values[narrow].scalar) => {
                Some(self.polynomial(narrow).clone())
            }
            _ => None,
        }
    }

    /// The interval of a value, from those of its operands.
    fn evaluate(&self, value: Value, of: impl Fn(Value) -> Interval) -> Interval {
        let definition = self.values[value];
        let (scalar, any) = (definition.scalar, Interval::of_type(definition.scalar));
        match definition.node {
            _ if !scalar.is_integer() => any,
            Node::Constant(Constant::Bits(_, bits)) => Interval::of_constant(scalar, bits),
            Node::Unknown(holds) | Node::Load { holds, .. } => Interval::held(scalar, holds),
            Node::Exact(op, left, right) => Interval::exact(op, of(left), of(right)).clipped(any),
            Node::Binary(op, left, right) => Interval::binary(op, scalar, of(left), of(right)),
            Node::Unary(UnaryOp::CountOnes | UnaryOp::LeadingZeros | UnaryOp::TrailingZeros, _) => {
                Interval::new(0, scalar.width().into())
            }
            Node::Convert(conversion, from) => of(from).converted(conversion, self.values[from].scalar, scalar),
            Node::Select(_, then, otherwise) => of(then).union(of(otherwise)),
            Node::Join => {
                let on_path = |&(from, given)| self.refine(given, self.facts.on_edge(from, definition.birth), &of);
                self.values.incoming[&value].iter().map(on_path).reduce(Interval::union).unwrap_or(any)
            }
            Node::Carried { first, .. } => {
                let (first, steps) = (of(first), counters::steps(self, value, &of));
                Interval::new(
                    if steps.low >= 0 { first.low } else { any.low },
                    if steps.high <= 0 { first.high } else { any.high },
                )
            }
            _ => any,
        }
    }

    fn refine(&self, value: Value, scope: Scope, of: impl Fn(Value) -> Interval) -> Interval {
        let narrowed = |interval: Interval, fact: Fact| match fact.gap() {
            _ if fact.left != value && fact.right != value => interval,
            None => interval,
            Some(_) if fact.is_unsigned() && of(fact.right).low < 0 => interval,
            Some(_) if fact.op == Comparison::Eq => interval.clipped(of(fact.left)).clipped(of(fact.right)),
            Some(gap) if fact.left == value => {
                let high = of(fact.right).high - gap;
                Interval::new(if fact.is_unsigned() { high.min(0) } else { i128::MIN }, high).clipped(interval)
            }
            Some(gap) => Interval::new(of(fact.left).low + gap, i128::MAX).clipped(interval),
        };
        self.facts.within(scope).fold(of(value), narrowed)
    }

    /// What a fact says is not negative.
    fn margins(&self, fact: Fact) -> impl Iterator<Item = Polynomial> + use<> {
        let (left, right) = (self.polynomial(fact.left), self.polynomial(fact.right));
        let gap = fact.gap().filter(|_| !fact.is_unsigned() || self.interval(fact.right).low >= 0);
        let margin = gap.and_then(|gap| Some(right.minus(left)?.offset(-gap)));
        let other = margin.as_ref().and_then(|margin| match fact.op {
            Comparison::Eq => Some(margin.negated()),
            _ => fact.is_unsigned().then(|| left.clone()),
        });
        margin.into_iter().chain(other)
    }
}

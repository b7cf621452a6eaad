//! What the branches on the way to a block have found out.

use super::values::{Node, Value, Values};
use crate::ir::*;
use crate::passes::optimize::nest::Nest;

/// Only so many of the nearest are looked at.
const MAX_FACTS: usize = 48;
/// How far a condition is taken apart.
const MAX_DEPTH: usize = 4;

pub struct Facts {
    /// Each with the one that was found before it.
    links: Vec<(Fact, Scope)>,
    at_start: Vec<Scope>,
    /// For each block that ends in a branch, its first target, and what holds on the ways to the two.
    branches: Vec<Option<(usize, [Scope; 2])>>,
}

/// All that is known at some place.
#[derive(Clone, Copy, Default)]
pub struct Scope(Option<usize>);

/// That a comparison of two integers holds.
#[derive(Clone, Copy)]
pub struct Fact {
    pub op: Comparison,
    pub left: Value,
    pub right: Value,
}

impl Facts {
    pub fn of(body: &Body, nest: &Nest, values: &Values) -> Self {
        let mut facts = Self { links: Vec::new(), at_start: Vec::new(), branches: Vec::new() };
        for (index, block) in body.blocks.iter().enumerate() {
            let mut sources = nest.predecessors[index].iter().filter(|&&from| from < index);
            let scope = match (sources.next(), sources.next()) {
                (None, _) => Scope::default(),
                (Some(&only), None) => facts.on_edge(only, index),
                _ => facts.at(nest.dominators.parents[index]),
            };
            facts.at_start.push(scope);
            let branch = match (&block.terminator, values.tested[index]) {
                (&Terminator::Branch { then, otherwise, .. }, Some(condition)) if then != otherwise => Some((
                    then.0 as usize,
                    [true, false].map(|is| facts.learn(values, scope, condition, is, MAX_DEPTH)),
                )),
                _ => None,
            };
            facts.branches.push(branch);
        }
        facts
    }

    pub fn at(&self, block: usize) -> Scope {
        self.at_start[block]
    }

    pub fn on_edge(&self, from: usize, to: usize) -> Scope {
        self.branches[from].map_or(self.at(from), |(then, sides)| sides[usize::from(to != then)])
    }

    /// The nearest come first.
    pub fn within(&self, scope: Scope) -> impl Iterator<Item = Fact> + '_ {
        let indices = std::iter::successors(scope.0, |&index| self.links[index].1.0);
        indices.take(MAX_FACTS).map(|index| self.links[index].0)
    }

    /// Adds what follows if `condition` has the value `is`.
    fn learn(&mut self, values: &Values, scope: Scope, condition: Value, is: bool, depth: usize) -> Scope {
        let Some(depth) = depth.checked_sub(1) else { return scope };
        match values[condition].node {
            Node::Unary(UnaryOp::Not, inner) => self.learn(values, scope, inner, !is, depth),
            Node::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) if is == (op == BinaryOp::And) => {
                let scope = self.learn(values, scope, left, is, depth);
                self.learn(values, scope, right, is, depth)
            }
            Node::Compare(op, left, right) if values[left].scalar.is_integer() => {
                let fact = Fact { op, left, right };
                self.add(scope, if is { fact } else { fact.negated() })
            }
            // Of `a && b` that was kept in a variable, only one path can have given true.
            Node::Join => {
                let opposite = Node::Constant(Constant::Bits(Scalar::Bool, u64::from(!is)));
                let mut paths = values.incoming[&condition].iter().filter(|path| values[path.1].node != opposite);
                let (Some(&(from, last)), None) = (paths.next(), paths.next()) else { return scope };
                let join = values[condition].birth;
                let older = self.at(join).0;
                let on_path = std::iter::successors(self.on_edge(from, join).0, |&index| self.links[index].1.0);
                let found: Vec<usize> = on_path.take_while(|&index| Some(index) != older).take(MAX_FACTS).collect();
                let scope = found.into_iter().rev().fold(scope, |scope, index| self.add(scope, self.links[index].0));
                self.learn(values, scope, last, is, depth)
            }
            _ => scope,
        }
    }

    fn add(&mut self, scope: Scope, fact: Fact) -> Scope {
        self.links.push((fact, scope));
        Scope(Some(self.links.len() - 1))
    }
}

impl Fact {
    pub fn negated(self) -> Self {
        Self { op: self.op.negated(), left: self.right, right: self.left }
    }

    /// The least by which `right` is greater than `left`, if it orders them.
    pub fn gap(self) -> Option<i128> {
        match self.op {
            Comparison::Lt | Comparison::UnsignedLt => Some(1),
            Comparison::Le | Comparison::UnsignedLe | Comparison::Eq => Some(0),
            Comparison::Ne => None,
        }
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self.op, Comparison::UnsignedLt | Comparison::UnsignedLe)
    }
}

//! Finds the intervals that the equations of a graph allow.
//!
//! Every node starts with no value, which means that its code is never reached, and grows until its rule holds. So a
//! length that is only ever copied round a cycle stays what it was at first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem::replace;

use super::graph::{Flows, Graph, Node, Rule};
use crate::passes::lists::Lists;
use crate::passes::optimize::ranges::Interval;

/// On a cycle, a node that has grown so often grows in leaps, and later to the ends of its type.
const EXACT_STEPS: u8 = 2;
const LEAPS: u8 = 6;
/// A node that is evaluated more often than this can be anything.
const MAX_VISITS: u8 = 64;
/// How many of the nodes that it is compared with can stop a node's leap.
const MAX_LIMITS: usize = 16;

pub fn solve(graph: &mut Graph) {
    let flows = graph.take_flows();
    let (order, uses) = inputs_first(graph, &flows);
    let (users, is_loose) = (Lists::of(graph.len(), &uses), vec![false; order.len()]);
    drop(uses);
    let mut solver = Solver { graph, flows, order, users, is_loose };
    solver.grow();
    (0..2).for_each(|_| solver.shrink());
}

struct Solver<'a> {
    graph: &'a mut Graph,
    flows: Flows,
    /// Of the nodes that are not given. A position in it is a *rank*.
    order: Vec<Node>,
    /// For each node, the ranks of those that it is an input of.
    users: Lists<u32>,
    /// By rank, whether a node's value may be more than its rule gives.
    is_loose: Vec<bool>,
}

impl Solver<'_> {
    fn grow(&mut self) {
        let count = self.order.len();
        let (mut steps, mut visits, mut is_queued) = (vec![0u8; count], vec![0u8; count], vec![true; count]);
        // A cycle is settled before anything that follows from it is looked at.
        let (mut unvisited, mut again) = (0..count, BinaryHeap::new());
        while let Some(rank) = again.pop().map(|Reverse(rank)| rank as usize).or_else(|| unvisited.next()) {
            let node = self.order[rank];
            let (old, any) = (self.graph.value(node), Interval::of_type(self.graph.scalar(node)));
            (is_queued[rank], visits[rank]) = (false, visits[rank].saturating_add(1));
            let is_given_up = old == Some(any) || visits[rank] > MAX_VISITS;
            let found = if is_given_up { Some(any) } else { self.graph.evaluate(node, &self.flows) };
            let Some(mut new) = found.filter(|new| old.is_none_or(|old| !new.is_within(old))) else {
                self.is_loose[rank] = is_given_up || found != old;
                continue;
            };
            if let Some(old) = old {
                (new, steps[rank]) = (new.union(old), steps[rank].saturating_add(1));
                if steps[rank] > EXACT_STEPS && matches!(self.graph.rule(node), Rule::Any { is_on_cycle: true }) {
                    let stops = if steps[rank] <= LEAPS { self.stops(node) } else { Vec::new() };
                    new = leap(old, new, &stops, any);
                }
            }
            self.is_loose[rank] = is_given_up || found != Some(new);
            self.graph.set(node, Some(new));
            for &user in &self.users[node.0 as usize] {
                if !replace(&mut is_queued[user as usize], true) {
                    again.push(Reverse(user));
                }
            }
        }
    }

    /// Takes back what the leaps have added too much.
    fn shrink(&mut self) {
        for (rank, &node) in self.order.iter().enumerate() {
            if replace(&mut self.is_loose[rank], false) {
                let old = self.graph.value(node);
                let new = self.graph.evaluate(node, &self.flows).zip(old).map(|(new, old)| new.clipped(old));
                if new != old {
                    self.graph.set(node, new);
                    self.users[node.0 as usize].iter().for_each(|&user| self.is_loose[user as usize] = true);
                }
            }
        }
    }

    /// Where a counter is likely to end: about zero, or at what it is compared with.
    fn stops(&self, node: Node) -> Vec<i128> {
        let limit = |&user: &u32| match self.graph.rule(self.order[user as usize]) {
            Rule::Passing { value, other, .. } if value == node => self.graph.value(other),
            _ => None,
        };
        let limits = self.users[node.0 as usize].iter().filter_map(limit).take(MAX_LIMITS);
        limits.flat_map(|it| [it.low - 1, it.low, it.high, it.high + 1]).chain([-1, 0]).collect()
    }
}

/// Orders the nodes that are not given, each after its inputs except on a cycle. Also gives each use of one as an
/// input, with the rank of its user.
fn inputs_first(graph: &Graph, flows: &Flows) -> (Vec<Node>, Vec<(u32, u32)>) {
    let nodes = || (0..graph.len() as u32).map(Node);
    let is_given = Vec::from_iter(nodes().map(|node| matches!(graph.rule(node), Rule::Given)));
    let (mut order, mut uses) = (Vec::with_capacity(graph.len()), Vec::with_capacity(2 * graph.len()));
    // A node is on the stack a second time, with `true`, under its inputs.
    let (mut seen, mut stack) = (is_given.clone(), Vec::new());
    for first in nodes() {
        stack.push((first, false));
        while let Some((node, has_inputs)) = stack.pop() {
            if has_inputs {
                let rank = order.len() as u32;
                graph.inputs(node, flows, |it| uses.extend((!is_given[it.0 as usize]).then_some((it.0, rank))));
                order.push(node);
            } else if !replace(&mut seen[node.0 as usize], true) {
                stack.push((node, true));
                let start = stack.len();
                graph.inputs(node, flows, |it| stack.extend((!seen[it.0 as usize]).then_some((it, false))));
                stack[start..].reverse();
            }
        }
    }
    (order, uses)
}

/// Each end that has moved goes on to the next of `stops`, or else to the end of `any`.
fn leap(old: Interval, new: Interval, stops: &[i128], any: Interval) -> Interval {
    let below = stops.iter().copied().filter(|&stop| stop <= new.low).fold(any.low, i128::max);
    let above = stops.iter().copied().filter(|&stop| stop >= new.high).fold(any.high, i128::min);
    Interval::new(if new.low < old.low { below } else { old.low }, if new.high > old.high { above } else { old.high })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::*;

    #[test]
    fn a_counter_stops_at_its_limit() {
        let mut graph = Graph::default();
        let [zero, one, limit] = [0, 1, 100].map(|it| graph.given(Scalar::I64, Interval::exactly(it)));
        let counter = graph.junction(Scalar::I64, true);
        let side = |op, is_left| Rule::Passing { op, value: counter, other: limit, is_left };
        let [inside, after] =
            [side(Comparison::Lt, true), side(Comparison::Le, false)].map(|it| graph.add(Scalar::I64, it));
        let next = graph.add(Scalar::I64, Rule::Binary(BinaryOp::AddExact, inside, one));
        graph.connect(zero, zero, counter);
        graph.connect(next, inside, counter);
        solve(&mut graph);
        assert_eq!([inside, after].map(|it| graph.value(it)), [Interval::new(0, 99), Interval::exactly(100)].map(Some));
    }
}

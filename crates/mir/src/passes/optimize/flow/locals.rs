//! Adds one body to the graph. A local has a node for each value that it is given, and another after each test of that.

use smallvec::SmallVec;

use super::graph::{Node, Rule};
use super::integers::{Integers, Subject, is_followed};
use super::pointers::can_be_followed;
use super::regions::Region;
use crate::ir::*;
use crate::module::Routine;
use crate::passes::lists::Lists;
use crate::passes::liveness::Liveness;
use crate::passes::optimize::nest::Site;
use crate::passes::optimize::ranges::Interval;

/// How far a condition is taken apart.
const MAX_DEPTH: usize = 3;

pub struct Walk<'a, 'p> {
    integers: &'a mut Integers<'p>,
    body: &'a Body,
    regions: &'p [Region],
    /// For each local, its node at the present statement.
    nodes: Vec<Option<Node>>,
    /// It has a value if the present block is reached.
    reached: Node,
    asked: Vec<(Subject, Node)>,
}

/// A way into a block, with the nodes of the locals that are live there.
struct Edge {
    taken: Node,
    nodes: SmallVec<[Node; 8]>,
}

/// Nodes that a test tells more about, each with the one that takes its place.
type Narrowed = SmallVec<[(Node, Node); 4]>;

/// At the start of each block, if the routine can be followed.
pub fn live_integers(routine: &Routine) -> Lists<LocalId> {
    let Some(body) = routine.function.body.as_ref().filter(|_| can_be_followed(routine)) else {
        return Lists::of(0, &[]);
    };
    Liveness::of_locals(body, body.locals.iter().map(|local| is_followed(local.scalar)).collect()).at_start
}

impl<'a, 'p> Walk<'a, 'p> {
    /// `position` is among the functions that are followed.
    pub fn run(
        integers: &'a mut Integers<'p>,
        position: usize,
        function: &'a Function,
        live: &Lists<LocalId>,
    ) -> Vec<(Subject, Node)> {
        let body = function.body.as_ref().expect("only functions with bodies are followed");
        let (regions, reached) =
            (&integers.pointers.functions[position], integers.unknown(Scalar::Bool, Holds::Anything));
        let mut results = integers.ends[position].clone();
        let mut walk =
            Self { integers, body, regions, nodes: vec![None; body.locals.len()], reached, asked: Vec::new() };
        for (local, param) in (0..).map(LocalId).zip(results.drain(..function.signature.params.len())) {
            walk.nodes[local.0 as usize] = param;
            walk.asked.extend(param.map(|param| (Subject::Local(local), param)));
        }

        let (mut last_assigned, mut is_head) = (vec![0; body.locals.len()], vec![false; body.blocks.len()]);
        for (index, block) in body.blocks.iter().enumerate() {
            for Statement { inst, .. } in &block.statements {
                inst.results().iter().for_each(|local| last_assigned[local.0 as usize] = index);
            }
            block.targets().filter(|&to| to <= index).for_each(|head| is_head[head] = true);
        }
        let mut entrances: Vec<SmallVec<[Edge; 2]>> = body.blocks.iter().map(|_| SmallVec::new()).collect();
        // For each head of a loop, the junctions of the variables that come round, by their positions in `live`.
        let mut carried = vec![Vec::new(); body.blocks.len()];
        for (index, block) in body.blocks.iter().enumerate() {
            if index > 0 {
                let comes_round = |local: LocalId| is_head[index] && last_assigned[local.0 as usize] >= index;
                carried[index] = walk.meet(&std::mem::take(&mut entrances[index]), &live[index], comes_round);
            }
            (0..block.statements.len()).for_each(|at| walk.statement(Site { block: index, index: at }));
            if let Terminator::Return(values) = &block.terminator {
                values.iter().zip(&results).for_each(|(&value, &result)| walk.flow(value, result));
            }
            for (to, edge) in walk.edges(index, live) {
                for &(at, junction) in &carried[to] {
                    walk.integers.graph.connect(edge.nodes[at], edge.taken, junction);
                }
                entrances[to].push(edge);
            }
        }
        walk.asked
    }

    /// Gives the junctions of those that come round.
    fn meet(&mut self, edges: &[Edge], live: &[LocalId], comes_round: impl Fn(LocalId) -> bool) -> Vec<(usize, Node)> {
        let (graph, mut carried) = (&mut self.integers.graph, Vec::new());
        self.reached = match edges {
            [only] => only.taken,
            _ => {
                let reached = graph.junction(Scalar::Bool, false);
                edges.iter().for_each(|edge| graph.connect(edge.taken, edge.taken, reached));
                reached
            }
        };
        for (at, &local) in live.iter().enumerate() {
            let (mut node, is_on_cycle) = (edges[0].nodes[at], comes_round(local));
            if is_on_cycle || edges.iter().any(|edge| edge.nodes[at] != node) {
                node = graph.junction(self.body.scalar(local.into()), is_on_cycle);
                edges.iter().for_each(|edge| graph.connect(edge.nodes[at], edge.taken, node));
                carried.extend(is_on_cycle.then_some((at, node)));
            }
            self.nodes[local.0 as usize] = Some(node);
        }
        carried
    }

    fn edges(&mut self, index: usize, live: &Lists<LocalId>) -> SmallVec<[(usize, Edge); 2]> {
        let block = &self.body.blocks[index];
        let tested = match block.terminator {
            Terminator::Branch { condition: tested, .. } | Terminator::Switch { value: tested, .. } => {
                self.read(tested)
            }
            _ => None,
        };
        self.asked.extend(tested.map(|tested| (Subject::Test(index), tested)));
        let mut edges = SmallVec::new();
        for (side, to) in block.targets().enumerate() {
            let (mut taken, mut narrowed) = (self.reached, Narrowed::new());
            if let (Terminator::Branch { .. }, Some(condition)) = (&block.terminator, tested) {
                self.assume(condition, side == 0, MAX_DEPTH, &mut narrowed);
                taken = self.integers.graph.add(Scalar::Bool, Rule::Gated { value: narrowed[0].1, gate: self.reached });
            }
            let node = |local: &LocalId| {
                let node = self.nodes[local.0 as usize].expect("a live local has been assigned");
                narrowed.iter().rfind(|pair| pair.0 == node).map_or(node, |pair| pair.1)
            };
            edges.push((to, Edge { taken, nodes: live[to].iter().map(node).collect() }));
        }
        edges
    }

    /// The condition is the first that it adds.
    fn assume(&mut self, condition: Node, holds: bool, depth: usize, narrowed: &mut Narrowed) {
        self.narrow(condition, narrowed, |value| Rule::Is(value, holds));
        match self.integers.graph.rule(condition) {
            _ if depth == 0 => {}
            Rule::Not(inner) => self.assume(inner, !holds, depth - 1, narrowed),
            Rule::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) if holds == (op == BinaryOp::And) => {
                [left, right].into_iter().for_each(|part| self.assume(part, holds, depth - 1, narrowed));
            }
            Rule::Compare(op, left, right) => {
                let (op, left, right) = if holds { (op, left, right) } else { (op.negated(), right, left) };
                for (node, other, is_left) in [(left, right, true), (right, left, false)] {
                    if !self.integers.graph.is_constant(node) {
                        self.narrow(node, narrowed, |value| Rule::Passing { op, value, other, is_left });
                    }
                }
            }
            _ => {}
        }
    }

    fn narrow(&mut self, node: Node, narrowed: &mut Narrowed, rule: impl FnOnce(Node) -> Rule) {
        let graph = &mut self.integers.graph;
        let value = narrowed.iter().rfind(|pair| pair.0 == node).map_or(node, |pair| pair.1);
        narrowed.push((node, graph.add(graph.scalar(node), rule(value))));
    }

    fn statement(&mut self, site: Site) {
        let statements = &self.body.blocks[site.block].statements;
        match statements[site.index].inst {
            Inst::Assign(local, ref rvalue) if is_followed(self.body.scalar(local.into())) => {
                let node = self.compute(site, rvalue, self.body.scalar(local.into()));
                self.assign(local, node);
            }
            Inst::Overflowing { result, overflowed, op, signed, left, right } => {
                let (Some(left), Some(right)) = (self.read(left), self.read(right)) else {
                    unreachable!("these are integers")
                };
                let next = statements.get(site.index + 1).map(|next| &next.inst);
                let is_guarded = matches!(next, Some(&Inst::Guard { failed, .. }) if failed == overflowed.into());
                let graph = &mut self.integers.graph;
                let rule = Rule::Binary(if signed && is_guarded { op.exact() } else { op }, left, right);
                let value = graph.add(graph.scalar(left), rule);
                let flag = graph.add(Scalar::Bool, Rule::Overflows { op, signed, left, right });
                self.asked.extend(is_guarded.then_some((Subject::Overflow(site), flag)));
                self.assign(result, Some(value));
                self.assign(overflowed, Some(flag));
            }
            Inst::Store(memory, value) => self.store(memory, value),
            Inst::Heap(HeapOp::New { result, ref fields, .. }) => {
                fields.iter().for_each(|it| self.store(Memory::at(result.into(), it.offset, it.alias), it.value));
            }
            Inst::Call { ref results, callee, ref args } => self.call(results, callee, args),
            Inst::Guard { handler, ref args, .. } => self.call(&[], Callee::Direct(handler), args),
            _ => {}
        }
    }

    /// Absent if it can be anything.
    fn compute(&mut self, site: Site, rvalue: &Rvalue, scalar: Scalar) -> Option<Node> {
        let rule = match *rvalue {
            Rvalue::Use(operand) => return self.read(operand),
            Rvalue::Load(memory) => {
                let cell = self.integers.cell(self.regions, memory, scalar);
                let Some(cell) = cell else { return Some(self.integers.unknown(scalar, memory.holds)) };
                self.asked.push((Subject::Load(site), cell));
                let other = self.integers.unknown(scalar, memory.holds);
                Rule::Passing { op: Comparison::Eq, value: cell, other, is_left: true }
            }
            Rvalue::Unary(UnaryOp::Not, operand) if scalar == Scalar::Bool => Rule::Not(self.read(operand)?),
            Rvalue::Binary(op, left, right) => {
                let (left, right) = (self.read(left)?, self.read(right)?);
                if matches!(op, BinaryOp::Add | BinaryOp::Sub) && scalar == Scalar::I64 {
                    let flag = self.integers.graph.add(Scalar::Bool, Rule::Overflows { op, signed: true, left, right });
                    self.asked.push((Subject::Overflow(site), flag));
                }
                Rule::Binary(op, left, right)
            }
            Rvalue::Compare(Comparison::Lt | Comparison::Le, left, _) if self.body.scalar(left) == Scalar::Bool => {
                return None;
            }
            Rvalue::Compare(op, left, right) => Rule::Compare(op, self.read(left)?, self.read(right)?),
            Rvalue::Convert(conversion, operand) => Rule::Convert(conversion, self.read(operand)?),
            Rvalue::Select { condition, then, otherwise } => {
                let condition = self.read(condition)?;
                self.asked.push((Subject::Choice(site), condition));
                Rule::Select(condition, self.read(then)?, self.read(otherwise)?)
            }
            Rvalue::Unary(..) | Rvalue::IsShared(_) | Rvalue::Offset { .. } => return None,
        };
        Some(self.integers.graph.add(scalar, rule))
    }

    fn call(&mut self, results: &[LocalId], callee: Callee, args: &[Operand]) {
        let position = match callee {
            Callee::Direct(symbol) => self.integers.pointers.functions.get_index_of(&symbol),
            Callee::Indirect(_) => None,
        };
        let end = |this: &Self, index: usize| this.integers.ends[position?][index];
        args.iter().enumerate().for_each(|(index, &arg)| self.flow(arg, end(self, index)));
        for (index, &local) in (args.len()..).zip(results) {
            let result = end(self, index);
            self.asked.extend(result.map(|result| (Subject::Local(local), result)));
            let node = result.map(|result| self.integers.graph.add(self.body.scalar(local.into()), Rule::Like(result)));
            self.assign(local, node);
        }
    }

    fn store(&mut self, memory: Memory, value: Operand) {
        let scalar = Some(self.body.scalar(value)).filter(|&scalar| is_followed(scalar));
        let cell = scalar.and_then(|scalar| self.integers.cell(self.regions, memory, scalar));
        self.flow(value, cell);
    }

    fn flow(&mut self, value: Operand, junction: Option<Node>) {
        if let Some(junction) = junction
            && let Some(value) = self.read(value)
        {
            self.integers.graph.connect(value, self.reached, junction);
        }
    }

    fn assign(&mut self, local: LocalId, node: Option<Node>) {
        let scalar = Some(self.body.scalar(local.into())).filter(|&scalar| is_followed(scalar));
        self.nodes[local.0 as usize] = node.or_else(|| Some(self.integers.unknown(scalar?, Holds::Anything)));
    }

    /// Absent for a float or a pointer.
    fn read(&mut self, operand: Operand) -> Option<Node> {
        match operand {
            Operand::Local(local) => self.nodes[local.0 as usize],
            Operand::Constant(Constant::Bits(scalar, bits)) if is_followed(scalar) => {
                Some(self.integers.graph.given(scalar, Interval::of_constant(scalar, bits)))
            }
            Operand::Constant(_) => None,
        }
    }
}

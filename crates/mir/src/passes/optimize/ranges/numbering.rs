//! Finds the [`Values`] of a body, in one walk over its blocks.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::values::{Node, Value, Values};
use crate::ir::*;
use crate::module::RUNTIME;
use crate::passes::liveness::Liveness;
use crate::passes::optimize::nest::{Loop, Nest, Site};

/// A write to one more class than this is taken for a write to all of memory.
const MAX_CLASSES: usize = 32;

pub fn number(function: &Function, body: &Body, nest: &Nest, makers: &FxHashSet<Symbol>) -> Values {
    let live = Liveness::of_locals(body, body.locals.iter().map(|local| !local.single).collect()).at_start;
    let mut values = Values::with_capacity(body.locals.len() * 3 / 2);
    let memory = Writes::at(&mut values, 0);
    let mut walk =
        Walk { body, makers, values, singles: vec![None; body.locals.len()], block: 0, state: State::new(memory) };
    for (index, &scalar) in function.signature.params.iter().enumerate() {
        let holds = function.params_hold.get(index).copied().unwrap_or_default();
        let value = walk.values.fresh(Node::Unknown(holds), scalar, 0);
        walk.assign(LocalId(index as u32), value);
    }
    let mut ends = Vec::with_capacity(body.blocks.len());
    for (index, block) in body.blocks.iter().enumerate() {
        walk.block = index;
        if index > 0 {
            let sources: SmallVec<[_; 2]> =
                nest.predecessors[index].iter().filter(|&&from| from < index).copied().collect();
            let around = nest.headed_by(index);
            // What meets on the way into a loop is decided before it.
            let birth = if around.is_some() { nest.dominators.parents[index] } else { index };
            walk.meet(&sources, &ends, &live[index], birth);
            around.into_iter().for_each(|around| walk.enter_loop(around));
        }
        let results =
            (0..block.statements.len()).map(|position| walk.inst(Site { block: index, index: position })).collect();
        walk.values.at.push(results);
        let tested = match block.terminator {
            Terminator::Branch { condition: operand, .. } | Terminator::Switch { value: operand, .. } => Some(operand),
            _ => None,
        };
        let tested = tested.map(|operand| walk.read(operand));
        walk.values.tested.push(tested);
        ends.push(walk.state.clone());
    }
    let mut values = walk.values;
    for value in values.all() {
        if let Node::Carried { variable, .. } = values[value].node {
            let head = values[value].birth;
            let latches = nest.predecessors[head].iter().filter(|&&from| from >= head);
            values.incoming.insert(value, latches.map(|&from| (from, ends[from].variables[&variable])).collect());
        }
    }
    values
}

struct Walk<'a> {
    body: &'a Body,
    makers: &'a FxHashSet<Symbol>,
    values: Values,
    singles: Vec<Option<Value>>,
    block: usize,
    state: State,
}

#[derive(Clone)]
struct State {
    /// The locals that are assigned more than once.
    variables: BTreeMap<LocalId, Value>,
    memory: Writes,
}

/// A value that stands for the last write to each class of memory.
#[derive(Clone)]
struct Writes {
    classes: BTreeMap<Symbol, Value>,
    /// For the other classes that an allocation can change.
    unsteady: Value,
    others: Value,
}

enum Written {
    Nothing,
    Class(Symbol),
    ByAllocation,
    Anything,
}

impl Walk<'_> {
    fn meet(&mut self, sources: &[usize], ends: &[State], live: &[LocalId], birth: usize) {
        let states = || sources.iter().map(|&from| &ends[from]);
        self.state = State::new(Writes::meet(states().map(|state| &state.memory), &mut self.values, birth));
        for &variable in live {
            let incoming = || sources.iter().map(|&from| (from, ends[from].variables[&variable]));
            let (mut value, scalar) = (ends[sources[0]].variables[&variable], self.body.scalar(variable.into()));
            if incoming().skip(1).any(|other| other.1 != value) {
                let node = if birth == self.block { Node::Join } else { Node::Unknown(Holds::Anything) };
                value = self.values.fresh(node, scalar, birth);
                self.values.incoming.extend((node == Node::Join).then(|| (value, incoming().collect())));
            }
            self.state.variables.insert(variable, value);
        }
    }

    fn enter_loop(&mut self, around: &Loop) {
        self.values.on_entry.insert(around.head, self.state.variables.iter().map(|(&a, &b)| (a, b)).collect());
        let assigned: FxHashSet<LocalId> = around.insts(self.body).flat_map(|(_, inst)| inst.results()).collect();
        for (&variable, value) in self.state.variables.iter_mut().filter(|(variable, _)| assigned.contains(variable)) {
            let scalar = self.body.scalar(variable.into());
            *value = self.values.fresh(Node::Carried { variable, first: *value }, scalar, around.head);
        }
        around.insts(self.body).for_each(|(_, inst)| self.write(inst));
    }

    fn inst(&mut self, site: Site) -> Option<Value> {
        let statements = &self.body.blocks[site.block].statements;
        let (inst, next) = (&statements[site.index].inst, statements.get(site.index + 1).map(|next| &next.inst));
        self.write(inst);
        match *inst {
            Inst::Assign(local, ref rvalue) => {
                let value = self.rvalue(rvalue, self.body.scalar(local.into()));
                self.assign(local, value);
                Some(value)
            }
            Inst::Overflowing { result, overflowed, op, signed, left, right } => {
                let (left, right) = (self.read(left), self.read(right));
                let is_guarded = matches!(next, Some(&Inst::Guard { failed, .. }) if failed == overflowed.into());
                let node = if signed && is_guarded { Node::Exact } else { Node::Binary }(op, left, right);
                let value = self.values.computed(node, self.body.scalar(result.into()));
                let flag = self.values.computed(Node::Overflowed { op, signed, left, right }, Scalar::Bool);
                self.assign(result, value);
                self.assign(overflowed, flag);
                Some(value)
            }
            Inst::Guard { failed, .. } => Some(self.read(failed)),
            Inst::Store(Memory { base, .. }, stored) => {
                let stored = self.read(stored);
                self.values.stored.insert(site, stored);
                Some(self.read(base))
            }
            _ => {
                for local in inst.results() {
                    let holds = if matches!(inst, Inst::Heap(_)) { Holds::Object(0) } else { Holds::Anything };
                    let value = self.values.fresh(Node::Unknown(holds), self.body.scalar(local.into()), self.block);
                    self.assign(local, value);
                }
                None
            }
        }
    }

    fn rvalue(&mut self, rvalue: &Rvalue, scalar: Scalar) -> Value {
        let node = match *rvalue {
            Rvalue::Use(operand) if self.body.scalar(operand) == scalar => return self.read(operand),
            // All that is left of the address of a first element.
            Rvalue::Use(base) if scalar == Scalar::Ptr => {
                Node::Offset { base: self.read(base), index: self.read(Operand::int(0)), stride: 0 }
            }
            Rvalue::Use(operand) => Node::Convert(Conversion::Unsigned, self.read(operand)),
            Rvalue::Unary(op, a) => Node::Unary(op, self.read(a)),
            Rvalue::Binary(op, a, b) if op.is_exact() => Node::Exact(op.wrapping(), self.read(a), self.read(b)),
            Rvalue::Binary(op, a, b) => Node::Binary(op, self.read(a), self.read(b)),
            Rvalue::Compare(op, a, b) => Node::Compare(op, self.read(a), self.read(b)),
            Rvalue::Convert(conversion, a) => Node::Convert(conversion, self.read(a)),
            Rvalue::IsShared(a) => Node::IsShared(self.read(a)),
            Rvalue::Select { condition, then, otherwise } => {
                Node::Select(self.read(condition), self.read(then), self.read(otherwise))
            }
            Rvalue::Offset { base, index, stride, .. } => {
                Node::Offset { base: self.read(base), index: self.read(index), stride }
            }
            Rvalue::Load(Memory { base, offset, alias: alias @ Alias::Class(class), holds }) => {
                Node::Load { base: self.read(base), offset, alias, holds, state: self.state.memory.to(class) }
            }
            Rvalue::Load(memory) => return self.values.fresh(Node::Unknown(memory.holds), scalar, self.block),
        };
        self.values.computed(node, scalar)
    }

    fn write(&mut self, inst: &Inst) {
        let memory = &mut self.state.memory;
        match written(inst, self.makers) {
            Written::Nothing => {}
            Written::Class(class) if memory.classes.len() < MAX_CLASSES => {
                memory.classes.insert(class, Writes::at(&mut self.values, self.block).others);
            }
            Written::ByAllocation => {
                memory.classes.retain(|&class, _| !is_unsteady(class));
                memory.unsteady = Writes::at(&mut self.values, self.block).unsteady;
            }
            Written::Class(_) | Written::Anything => *memory = Writes::at(&mut self.values, self.block),
        }
    }

    fn read(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Constant(constant) => self.values.computed(Node::Constant(constant), self.body.scalar(operand)),
            Operand::Local(local) => self.singles[local.0 as usize].unwrap_or_else(|| self.state.variables[&local]),
        }
    }

    fn assign(&mut self, local: LocalId, value: Value) {
        if self.body.locals[local.0 as usize].single {
            self.singles[local.0 as usize] = Some(value);
            self.values.holders.entry(value).or_default().push((local, self.block));
        } else {
            self.state.variables.insert(local, value);
        }
    }
}

impl State {
    fn new(memory: Writes) -> Self {
        Self { variables: BTreeMap::new(), memory }
    }
}

impl Writes {
    /// After a write to anything.
    fn at(values: &mut Values, block: usize) -> Self {
        let write = values.fresh(Node::Unknown(Holds::Anything), Scalar::Ptr, block);
        Self { classes: BTreeMap::new(), unsteady: write, others: write }
    }

    fn to(&self, class: Symbol) -> Value {
        self.classes.get(&class).copied().unwrap_or(if is_unsteady(class) { self.unsteady } else { self.others })
    }

    fn meet<'a>(paths: impl Iterator<Item = &'a Self> + Clone, values: &mut Values, birth: usize) -> Self {
        let mut met = Self::at(values, birth);
        let differing = met.others;
        let agreed = |last: &dyn Fn(&Self) -> Value| {
            paths.clone().map(last).reduce(|a, b| if a == b { a } else { differing }).unwrap_or(differing)
        };
        let classes: BTreeSet<Symbol> = paths.clone().flat_map(|path| path.classes.keys().copied()).collect();
        if classes.len() <= MAX_CLASSES {
            met.classes = classes.into_iter().map(|class| (class, agreed(&|path| path.to(class)))).collect();
            met.unsteady = agreed(&|path| path.unsteady);
            met.others = agreed(&|path| path.others);
        }
        met
    }
}

/// A buffer that grows is copied, and the collector has globals.
fn is_unsteady(class: Symbol) -> bool {
    Alias::Class(class).is_element() || class.as_str().starts_with(RUNTIME)
}

fn written(inst: &Inst, makers: &FxHashSet<Symbol>) -> Written {
    match inst {
        Inst::Assign(..) | Inst::Overflowing { .. } | Inst::Guard { .. } | Inst::Prefetch(_) => Written::Nothing,
        // It writes only the collector's own records.
        Inst::Heap(HeapOp::Barrier { .. }) => Written::Nothing,
        Inst::Heap(HeapOp::New { .. }) => Written::ByAllocation,
        Inst::Call { callee: Callee::Direct(callee), .. } if makers.contains(callee) => Written::ByAllocation,
        Inst::Store(Memory { alias: Alias::Class(class), .. }, _) => Written::Class(*class),
        _ => Written::Anything,
    }
}

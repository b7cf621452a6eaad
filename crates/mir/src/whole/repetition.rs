//! Finds the objects that a program makes again and again, as far as its code shows.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::ir::*;
use crate::module::{Routine, RoutineKind};
use crate::passes::spread;

/// All that this needs of a routine.
#[derive(Default, Serialize, Deserialize)]
pub struct Sketch {
    /// Its callers are not known.
    is_value: bool,
    /// Each with whether it is done in a loop.
    calls: Vec<(Symbol, bool)>,
    classes_made: Vec<(Alias, bool)>,
}

impl Sketch {
    pub fn of(routine: &Routine) -> Self {
        let (mut calls, mut classes) = <(IndexSet<_, FxBuildHasher>, IndexSet<_, FxBuildHasher>)>::default();
        for (inst, is_in_loop) in routine.function.body.iter().flat_map(insts_in_loops) {
            calls.extend(inst.direct_callee().map(|callee| (callee, is_in_loop)));
            if let Inst::Heap(HeapOp::New { fields, .. }) = inst {
                classes.extend(fields.iter().map(|field| (field.alias, is_in_loop)));
            }
        }
        let is_value = matches!(routine.kind, RoutineKind::Value | RoutineKind::Callback);
        Self { is_value, calls: Vec::from_iter(calls), classes_made: Vec::from_iter(classes) }
    }
}

/// The classes of the fields of all the objects that are made in a loop, or in a function that may run many times.
pub fn repeatedly_made(sketches: &[(Symbol, &Sketch)]) -> FxHashSet<Alias> {
    let indices = FxHashMap::from_iter(sketches.iter().enumerate().map(|(index, (symbol, _))| (symbol.0, index)));
    let (mut seeds, mut callees) = (Vec::new(), vec![Vec::new(); sketches.len()]);
    for (index, (_, sketch)) in sketches.iter().enumerate() {
        seeds.extend(sketch.is_value.then_some(index));
        for (callee, is_in_loop) in &sketch.calls {
            callees[index].push(indices[&callee.0]);
            seeds.extend(is_in_loop.then(|| indices[&callee.0]));
        }
    }
    seeds.extend(after_recursion(&callees));
    let mut classes = FxHashSet::default();
    for ((_, sketch), repeats) in sketches.iter().zip(spread(seeds, &callees)) {
        classes.extend(sketch.classes_made.iter().filter(|(_, is_in_loop)| repeats || *is_in_loop).map(|it| it.0));
    }
    classes
}

/// Each instruction, and whether it lies between the head of a loop and a jump back to that.
fn insts_in_loops(body: &Body) -> impl Iterator<Item = (&Inst, bool)> {
    let mut first_head = usize::MAX;
    body.blocks.iter().enumerate().rev().flat_map(move |(index, block)| {
        first_head = block.terminator.successors().iter().fold(first_head, |least, to| least.min(to.0 as usize));
        let is_in_loop = first_head <= index;
        block.statements.iter().map(move |statement| (&statement.inst, is_in_loop))
    })
}

/// The functions that are recursive, or are reached from one: those left when all with no callers are taken away in turn.
fn after_recursion(callees: &[Vec<usize>]) -> impl Iterator<Item = usize> {
    let mut calls = vec![0; callees.len()];
    callees.iter().flatten().for_each(|&callee| calls[callee] += 1);
    let mut uncalled = Vec::from_iter((0..callees.len()).filter(|&index| calls[index] == 0));
    while let Some(index) = uncalled.pop() {
        for &callee in &callees[index] {
            calls[callee] -= 1;
            uncalled.extend((calls[callee] == 0).then_some(callee));
        }
    }
    (0..callees.len()).filter(move |&index| calls[index] > 0)
}

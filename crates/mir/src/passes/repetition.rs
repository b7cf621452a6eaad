//! Finds the objects that a program makes again and again, as far as its code shows.

use rustc_hash::FxHashSet;

use super::spread;
use crate::ir::*;
use crate::module::{Module, RoutineKind};

/// The classes of the fields of all the objects that are made in a loop, or in a function that may run many times.
pub fn repeatedly_made(module: &Module) -> FxHashSet<Alias> {
    let (mut seeds, mut callees) = (Vec::new(), vec![Vec::new(); module.routines.len()]);
    for (index, routine) in module.routines.values().enumerate() {
        seeds.extend(matches!(routine.kind, RoutineKind::Value | RoutineKind::Callback).then_some(index));
        for (inst, is_in_loop) in routine.function.body.iter().flat_map(insts_in_loops) {
            if let Some(callee) = inst.direct_callee().and_then(|callee| module.routines.get_index_of(&callee)) {
                callees[index].push(callee);
                seeds.extend(is_in_loop.then_some(callee));
            }
        }
    }
    seeds.extend(after_recursion(&callees));
    let mut classes = FxHashSet::default();
    for (routine, repeats) in module.routines.values().zip(spread(seeds, &callees)) {
        for (inst, is_in_loop) in routine.function.body.iter().flat_map(insts_in_loops) {
            if let (Inst::Heap(HeapOp::New { fields, .. }), true) = (inst, repeats || is_in_loop) {
                classes.extend(fields.iter().map(|field| field.alias));
            }
        }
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

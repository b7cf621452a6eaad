//! The tables of interfaces: what is in each slot.
//!
//! The code in a slot takes a table, the value's data and the method's arguments. That table is the slot's *context*.
//! With it, an interface that is made of another can copy the slots that it shares, so a call is as cheap as before.

use std::rc::Rc;

use dino_hir::{Definition, Implementation, InstanceId, InstanceKind, Supplier, TableEntry, Ty};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::emit::Emitter;
use super::{Context, Job, Note};
use crate::ir::*;
use crate::layout::Object;
use crate::module::{Routine, RoutineKind};

/// An interface, and a position in its tables.
pub type Slot<T = Ty> = (T, u32);

#[derive(Default)]
pub struct Tables {
    known: FxHashMap<InstanceId, Rc<Table>>,
    /// By the number of slots.
    layouts: FxHashMap<u32, Rc<Object>>,
    dispatchers: FxHashMap<InstanceId, Symbol>,
}

pub struct Table {
    pub symbol: Symbol,
    pub slots: Vec<Filling>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Filling<T = Ty> {
    /// It takes the table that it is in.
    Default(Symbol),
    /// If the value is itself an interface, it takes the table of that.
    Adapter(Symbol),
    /// What the value, an interface, has in this slot.
    Copy(Slot<T>),
}

impl Context<'_> {
    pub fn table_layout(&mut self, interface: Ty) -> Rc<Object> {
        let Definition::Interface { slots } = *self.program.definition(interface) else {
            unreachable!("only an interface has a table")
        };
        self.tables.layouts.entry(slots).or_insert_with(|| Rc::new(self.layouts.interface_table(slots))).clone()
    }

    /// The code in its slots follows later.
    pub fn table(&mut self, id: InstanceId) -> Rc<Table> {
        if let Some(table) = self.tables.known.get(&id) {
            return table.clone();
        }
        let (instance, name) = (self.program.instance(id), self.program.symbol(id));
        let (symbol, mut slots) = (Symbol::new(&name), Vec::new());
        for (slot, entry) in implementation(&instance.kind).entries.iter().enumerate() {
            let filling = match self.shared_slot(instance.params[0], entry) {
                Some(source) => Filling::Copy(source),
                None => {
                    let code = self.declare_entry(id, slot, entry.method, Symbol::new(&format!("{name}.{slot}")));
                    if let Supplier::Default(_) = entry.supplier {
                        Filling::Default(code)
                    } else {
                        Filling::Adapter(code)
                    }
                }
            };
            self.note(symbol, Note::Fills((instance.result, slot as u32), filling));
            slots.push(filling);
        }
        // Even one with no slots is a part of the program.
        self.notes_of(symbol);
        let table = Rc::new(Table { symbol, slots });
        self.tables.known.insert(id, table.clone());
        table
    }

    pub fn define_entry(&mut self, id: InstanceId, slot: usize, symbol: Symbol) {
        let instance = self.program.instance(id);
        let Implementation { entries, implementations } = implementation(&instance.kind);
        self.implementations = implementations.clone();
        let mut emit = Emitter::new(self);
        emit.table_entry(instance.params[0], entries[slot]);
        let (span, body) = (emit.span, emit.finish());
        self.module.routines[&symbol].span = span;
        self.define(symbol, body);
    }

    /// A function that does the call of `method`, in a program of which it will be known what may be in each slot.
    pub fn dispatcher(&mut self, method: InstanceId, slot: u32) -> Option<Symbol> {
        if !self.request.optimizes_whole_program() {
            return None;
        }
        if let Some(symbol) = self.tables.dispatchers.get(&method) {
            return Some(*symbol);
        }
        let (symbol, instance) = (Symbol::new(&self.program.symbol(method)), self.program.instance(method));
        let mut routine = self.routine(symbol, &instance.params, instance.result);
        routine.function.inlining = Inlining::Always;
        self.module.routines.insert(symbol, routine);
        self.tables.dispatchers.insert(method, symbol);
        let mut emit = Emitter::new(self);
        emit.note(Note::Dispatches((instance.params[0], slot)));
        let args = instance.params.iter().map(|&ty| emit.param(ty)).collect();
        let results = emit.call_slot(slot, args, instance.result);
        emit.finish_with(instance.result, results);
        let body = emit.finish();
        self.define(symbol, body);
        Some(symbol)
    }

    /// The slot of `from` that serves as it is, if that is an interface with a method of the same signature.
    fn shared_slot(&self, from: Ty, entry: &TableEntry) -> Option<Slot> {
        let Supplier::Method { call, iterator: None } = entry.supplier else { return None };
        let (callee, method) = (self.program.signature(call.callee), self.program.instance(entry.method));
        let InstanceKind::Virtual(slot) = callee.kind else { return None };
        let is_same =
            callee.params[0] == from && callee.params[1..] == method.params[1..] && callee.result == method.result;
        (is_same && !call.swapped && !call.negated).then_some((from, slot))
    }

    fn declare_entry(&mut self, id: InstanceId, slot: usize, method: InstanceId, symbol: Symbol) -> Symbol {
        if !self.module.routines.contains_key(&symbol) {
            let method = self.program.instance(method);
            let mut routine = self.routine(symbol, &method.params, method.result);
            routine.function.params_hold[0] = Holds::Anything;
            self.module.routines.insert(symbol, Routine { kind: RoutineKind::Value, ..routine });
            self.jobs.push_back(Job::TableEntry(id, slot, symbol));
        }
        symbol
    }
}

fn implementation(kind: &InstanceKind) -> &Implementation {
    let InstanceKind::Implementation(implementation) = kind else {
        unreachable!("a table is that of an implementation")
    };
    implementation
}

//! Where the value of each variable is kept.

use dino_nir::LocalId as VariableId;

use super::Lowerer;
use super::places::Location;
use crate::ir::*;
use crate::lower::emit::{Locals, Value};

#[derive(Clone)]
pub enum Storage {
    /// It never changes here, so it is its first value.
    Fixed(Operands),
    Locals(Locals),
    /// In an object that closures share.
    Cell(Operand),
}

impl Lowerer<'_, '_> {
    /// Declares a variable in the only place that does.
    pub fn declare(&mut self, variable: VariableId, value: Value) -> Option<()> {
        let is_fixed = !self.owner.mutation.changed.contains(&variable);
        // A debugger needs locals to show.
        if is_fixed && (self.emit.cx.request.optimize || value.parts.iter().all(|part| part.as_local().is_some())) {
            let value = self.emit.convert(value, self.typed.locals[variable])?;
            self.describe(variable, value.parts.iter().filter_map(|part| part.as_local()).collect());
            self.variables.insert(variable, Storage::Fixed(value.parts));
            return Some(());
        }
        self.variables.remove(&variable);
        self.initialize(variable, value)
    }

    /// Declares a variable on one of the paths through its pattern.
    pub fn initialize(&mut self, variable: VariableId, value: Value) -> Option<()> {
        let ty = self.typed.locals[variable];
        let value = if value.ty == ty { value } else { self.emit.convert(value, ty)? };
        let is_shared = self.owner.mutation.shared.contains(&variable);
        if !self.variables.contains_key(&variable) {
            let storage = if is_shared {
                Storage::Cell(self.emit.code.local(Scalar::Ref).into())
            } else {
                let locals = self.emit.locals(ty);
                self.describe(variable, locals.to_vec());
                Storage::Locals(locals)
            };
            self.variables.insert(variable, storage);
        }
        match &self.variables[&variable] {
            Storage::Locals(locals) => self.emit.assign(locals, &value.parts),
            &Storage::Cell(Operand::Local(local)) => {
                let object = self.emit.cx.layouts.cell(ty);
                let cell = self.emit.new_object(&object, &value.parts, None);
                self.emit.code.assign(local, cell);
            }
            _ => unreachable!("a variable of a pattern with several paths has locals"),
        }
        Some(())
    }

    /// `let x;`
    pub fn declare_empty(&mut self, variable: VariableId) -> Option<()> {
        let zeros = self.emit.zeros(self.typed.locals[variable]);
        self.variables.remove(&variable);
        self.initialize(variable, zeros)
    }

    /// Its value as its declared type.
    pub fn read_variable(&mut self, variable: VariableId) -> Value {
        let ty = self.typed.locals[variable];
        match &self.variables[&variable] {
            Storage::Fixed(parts) => Value { ty, parts: parts.clone() },
            Storage::Locals(locals) if !self.owner.mutation.changed.contains(&variable) => Value::of_locals(ty, locals),
            _ => {
                let location = self.variable_location(variable);
                self.load(ty, &location)
            }
        }
    }

    /// Of a variable that changes.
    pub fn variable_location(&mut self, variable: VariableId) -> Location {
        match &self.variables[&variable] {
            Storage::Locals(locals) => Location::Locals(locals.clone()),
            &Storage::Cell(base) => {
                Location::Heap { base, slots: self.emit.cx.layouts.cell(self.typed.locals[variable]).fields.remove(0) }
            }
            Storage::Fixed(_) => unreachable!("a variable that changes is not fixed"),
        }
    }

    fn describe(&mut self, variable: VariableId, parts: Vec<LocalId>) {
        let (local, ty) = (&self.nodes.locals[variable], self.typed.locals[variable]);
        if self.emit.cx.request.optimize || local.name.is_empty() || parts.len() != self.emit.layout(ty).leaves.len() {
            return;
        }
        let type_name = Symbol::new(&self.emit.cx.program.type_symbol(ty));
        let variable = Variable { name: Symbol(local.name), type_name, position: self.emit.code.position, parts };
        self.emit.code.body.source.iter_mut().for_each(|source| source.variables.push(variable.clone()));
    }
}

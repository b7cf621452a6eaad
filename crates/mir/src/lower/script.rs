//! The storage of the variables that the functions of a script capture. There is one of each, as of a global.

use dino_diagnostics::Span;
use dino_hir::Ty;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::Context;
use super::globals::Global;
use crate::ir::*;
use crate::layout::Slot;
use crate::statics;

#[derive(Default)]
pub struct ScriptVariables {
    symbols: IndexMap<(Span, Ty), Symbol>,
    /// The values of those that never change and need no code. The script is lowered before its functions.
    pub constants: FxHashMap<Span, Operands>,
    /// Once the statements have been lowered. What follows comes in an order that differs from build to build.
    is_counted: bool,
}

impl Context<'_> {
    pub fn script_variable(&mut self, variable: Span, ty: Ty) -> Global {
        let symbol =
            self.script.symbols.get(&(variable, ty)).copied().unwrap_or_else(|| self.define_variable(variable, ty));
        let own_class = |slot: &Slot| Slot { alias: Alias::Class(symbol), ..*slot };
        Global {
            ty,
            address: Operand::address(symbol),
            slots: self.layouts.element(ty).slots.iter().map(own_class).collect(),
        }
    }

    pub(super) fn script_variables(&mut self) -> Vec<Global> {
        self.script.is_counted = true;
        let all = Vec::from_iter(self.script.symbols.keys().copied());
        all.into_iter().map(|(variable, ty)| self.script_variable(variable, ty)).collect()
    }

    fn define_variable(&mut self, variable: Span, ty: Ty) -> Symbol {
        // A count stays the same when lines are added.
        let number = match self.request.partition && !self.script.is_counted {
            true => self.script.symbols.len().to_string(),
            false => format!("at{}", variable.start),
        };
        let symbol = Symbol::new(&format!("script.{number}.{}", self.program.type_symbol(ty)));
        let element = self.layouts.element(ty);
        let zeros = statics::image(&[], &[], element.shape.size.max(1), self.request.target);
        self.module.statics.shared(symbol, element.align, zeros);
        if let Some(name) = self.request.debug.and_then(|sources| sources.variable_name(variable)) {
            let label = self.label(name, ty, Some(&element.slots));
            self.module.globals.insert(symbol, label);
        }
        self.script.symbols.insert((variable, ty), symbol);
        symbol
    }
}

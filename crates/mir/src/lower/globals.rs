//! The storage of global variables.

use dino_hir::Ty;
use dino_nir::{DefId, LangItem};

use super::{Context, Job};
use crate::ir::*;
use crate::layout::Slot;
use crate::statics;

/// Where a global's value lies.
pub struct Global {
    pub ty: Ty,
    pub address: Operand,
    pub slots: Vec<Slot>,
}

impl Context<'_> {
    pub(super) fn global(&mut self, def: DefId) -> Global {
        let initializer = self.program.initializer(def);
        let symbol = *self.globals.entry(def).or_insert_with(|| {
            self.jobs.push_back(Job::Global(def));
            Symbol::new(&format!("{}.global", self.program.symbol(initializer)))
        });
        let ty = self.program.signature(initializer).result;
        let own_class = |slot: &Slot| Slot { alias: Alias::Class(symbol), ..*slot };
        Global {
            ty,
            address: Operand::address(symbol),
            slots: self.layouts.element(ty).slots.iter().map(own_class).collect(),
        }
    }

    pub(super) fn is_per_thread(&self, global: DefId) -> bool {
        self.program.names().def(global).lang.is_some_and(LangItem::is_per_thread)
    }

    /// A global whose value is not a constant starts as zeros, and the program's entry initialises it.
    pub(super) fn define_global(&mut self, def: DefId) {
        let initializer = self.program.initializer(def);
        let ty = self.program.signature(initializer).result;
        let element = self.layouts.element(ty);
        let is_loaded = self.request.precompiled(self.globals[&def].as_str()).is_some();
        // An earlier step's storage takes the place of this one, so the value need not be looked at again.
        let folded = if is_loaded { None } else { self.constant(initializer) };
        if let (Some(folded), Some(notes)) = (&folded, self.notes_of(self.globals[&def])) {
            notes.include(&folded.notes);
        }
        let values = folded.as_ref().map_or(&[][..], |folded| &folded.parts);
        let slots = &element.slots[..values.len()];
        let contents = statics::image(slots, values, element.shape.size.max(1), self.request.target);
        if self.is_per_thread(def) {
            self.module.statics.per_thread(self.globals[&def], element.align, contents);
        } else {
            self.module.statics.shared(self.globals[&def], element.align, contents);
        }
        let sources = self.request.debug.filter(|_| !def.package.is_builtin());
        if let Some(name) = sources.and_then(|it| it.variable_name(self.program.names().def(def).span)) {
            let label = self.label(name, ty, Some(&element.slots));
            self.module.globals.insert(self.globals[&def], label);
        }
    }
}

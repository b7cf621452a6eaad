//! How a program starts: C's `main` calls the runtime, which calls the entry on a stack of its own.

use std::rc::Rc;

use dino_hir::Entry;
use dino_nir::{DefId, LangItem, symbols};

use super::Context;
use super::emit::{ERR, Emitter};
use super::globals::Global;
use super::notes::Emitted;
use crate::ir::*;
use crate::module::Routine;
use crate::{Roots, TEST_RETURNED};

/// The static storage in which the collector must look for references.
pub(super) struct Held {
    pub globals: Vec<DefId>,
    pub script_variables: Vec<Global>,
}

impl Context<'_> {
    /// This also finds the globals that only the runtime names.
    pub(super) fn lower_all_from(&mut self, roots: Roots) -> Held {
        for entry in roots.entries() {
            self.declare(entry.main);
            entry.globals.iter().for_each(|&global| _ = self.global(global));
        }
        self.run_jobs();
        Held { globals: self.globals.keys().copied().collect(), script_variables: self.script_variables() }
    }

    pub(super) fn program_entry(&mut self, roots: Roots, held: Held) {
        self.implementations = Rc::default();
        let mut emit = Emitter::new(self);
        emit.add_roots(held).and_then(|()| match roots {
            Roots::Program(entry) => emit.run(entry, 0),
            Roots::Tests(tests) => emit.run_chosen(tests),
            Roots::Library(_) | Roots::Step(_) => unreachable!("these are no programs"),
        });
        let body = emit.finish();
        let entry = self.c_function("dino.entry", vec![Scalar::Ptr], Vec::new(), body);

        let mut emit = Emitter::new(self);
        let (argc, argv) = (emit.code.local(Scalar::I32).into(), emit.code.local(Scalar::Ptr).into());
        let on_fault = Operand::address(emit.cx.declare_lang(LangItem::OnFault));
        emit.call_lang(LangItem::Start, &[], &[&[argc], &[argv], &[Operand::address(entry)], &[on_fault]]);
        let body = emit.finish();
        let main = self.c_function(symbols::MAIN, vec![Scalar::I32, Scalar::Ptr], vec![Scalar::I32], body);
        self.export(main);

        if self.request.target.is("wasm") {
            // For the host to call, since only it sees the engine's stack overflow.
            let mut emit = Emitter::new(self);
            emit.call_lang(LangItem::OnEngineStackOverflow, &[], &[]);
            let body = emit.finish();
            let handler = self.c_function(symbols::STACK_OVERFLOW, Vec::new(), Vec::new(), body);
            self.export(handler);
        }
    }

    pub(super) fn export(&mut self, function: Symbol) {
        self.module.routines[&function].function.linkage = Linkage::Exported;
        self.module.roots.push(function);
    }

    pub(super) fn c_function(
        &mut self,
        name: &str,
        params: Vec<Scalar>,
        results: Vec<Scalar>,
        body: Emitted,
    ) -> Symbol {
        let symbol = Symbol::new(name);
        let signature = Signature { convention: Convention::C, params, results };
        self.module.routines.insert(symbol, Routine::new(symbol, signature, self.request.linking));
        self.define(symbol, body);
        symbol
    }
}

impl Emitter<'_, '_> {
    fn add_roots(&mut self, held: Held) -> Option<()> {
        self.take_shadow_stack();
        held.globals.into_iter().try_for_each(|global| self.add_root(global))?;
        held.script_variables.into_iter().try_for_each(|variable| self.add_roots_in(variable))
    }

    /// Makes the first parameter, and notes it as the start of the shadow stack.
    pub(super) fn take_shadow_stack(&mut self) {
        let shadow_stack = self.code.local(Scalar::Ptr);
        let base = self.cx.module.statics.shadow_stack_base(self.cx.request.target);
        self.code.push(Inst::Store(base, shadow_stack.into()));
        let callback_roots = self.cx.module.statics.callback_roots(self.cx.request.target);
        self.code.push(Inst::Store(callback_roots, shadow_stack.into()));
    }

    pub(super) fn add_root(&mut self, def: DefId) -> Option<()> {
        // The runtime looks after a thread's own.
        if self.cx.is_per_thread(def) {
            return Some(());
        }
        let global = self.cx.global(def);
        self.add_roots_in(global)
    }

    fn add_roots_in(&mut self, global: Global) -> Option<()> {
        for slot in global.slots.iter().filter(|slot| slot.is_reference()) {
            let address = self.code.offset(Scalar::Ptr, global.address, Operand::int(slot.offset.into()), 1);
            self.call_lang(LangItem::AddGlobalRoot, &[], &[&[address]])?;
        }
        Some(())
    }

    fn run_chosen(&mut self, tests: &[(String, Entry)]) -> Option<()> {
        for (name, test) in tests {
            let (name, next) = (self.str(name), self.code.block());
            let is_chosen = self.call_lang(LangItem::ChooseTest, &[], &[&name.parts])?.scalar();
            self.code.require(is_chosen, next).and_then(|()| self.run(test, TEST_RETURNED));
            self.code.enter(next)?;
        }
        self.call_lang(LangItem::NoSuchTest, &[], &[]).map(drop)
    }

    /// Initialises the entry's globals, calls it and exits, with `success` unless its result says otherwise. Only a
    /// success waits for the tasks that are left.
    fn run(&mut self, entry: &Entry, success: u8) -> Option<()> {
        entry.globals.iter().try_for_each(|&global| self.initialize(global))?;

        let result = self.call(entry.main, Vec::new())?;
        if let (Some(LangItem::Result), Some(to_str)) = (self.layout(result.ty).lang, entry.error_to_str) {
            let succeeded = self.code.block();
            let failed = self.is_variant(&result, ERR);
            if self.code.require(failed, succeeded).is_some() {
                let error = self.payload(&result, ERR, 0);
                self.call(to_str, vec![error]).and_then(|text| {
                    self.call_lang(LangItem::ReportMainError, &[], &[&text.parts])?;
                    self.call_lang(LangItem::Exit, &[], &[&[Operand::int(1)]])
                });
            }
            self.code.enter(succeeded)?;
        }
        let mut status = Operand::int(success.into());
        if result.ty == self.cx.types.int {
            status = result.scalar();
            let succeeded = self.code.block();
            let failed = self.code.compare_bits(Comparison::Ne, status, 0);
            self.code.require(failed, succeeded).and_then(|()| self.call_lang(LangItem::Exit, &[], &[&[status]]));
            self.code.enter(succeeded)?;
        }
        self.call_lang(LangItem::FinishTasks, &[], &[])?;
        self.call_lang(LangItem::Exit, &[], &[&[status]]).map(drop)
    }

    pub(super) fn initialize(&mut self, def: DefId) -> Option<()> {
        let initializer = self.cx.program.initializer(def);
        if self.cx.constant(initializer).is_none() {
            let value = self.call(initializer, Vec::new())?;
            let global = self.cx.global(def);
            self.store(global.address, &global.slots, &value.parts);
        }
        Some(())
    }
}

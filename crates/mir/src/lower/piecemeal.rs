//! Lowering only the instances that are asked for. Each gets the body that it would get among any others.

use dino_arena::Name;
use dino_diagnostics::{Diagnostic, FileId};
use dino_hir::{InstanceId, Program};
use indexmap::IndexSet;

use super::entry::Held;
use super::globals::Global;
use super::{Context, Eager, Job, Notes};
use crate::ir::{Linkage, Symbol};
use crate::layout::Plan;
use crate::module::{Module, Routine};
use crate::{Request, Roots};

pub struct Lowering<'p> {
    cx: Context<'p>,
    /// Until it is lowered, the statements of a script, and its file.
    script: Option<(InstanceId, FileId)>,
    script_variables: Vec<Global>,
}

impl<'p> Lowering<'p> {
    pub fn new(program: &'p dyn Program, request: &'p Request<'p>, plan: &'p Plan) -> Self {
        let names = program.names();
        let script = request.roots.entries().into_iter().find_map(|entry| {
            let main = program.signature(entry.main).item().filter(|main| names.header(*main).is_script())?;
            Some((entry.main, names.def(main).span.file))
        });
        let eager = if request.optimizes_whole_program() { Eager::None } else { Eager::Builtins };
        Self { cx: Context::new(program, request, plan, eager), script, script_variables: Vec::new() }
    }

    /// With its closures and adapters, and the instances that are [`Eager`].
    pub fn instance(&mut self, id: InstanceId) -> Symbol {
        let file = self.cx.program.signature(id).item().map(|item| self.cx.program.names().def(item).span.file);
        // Its functions rely on what it has found of its variables.
        if self.script.is_some_and(|(_, script)| Some(script) == file) {
            self.script();
        }
        let symbol = self.cx.declare(id);
        self.cx.run_jobs();
        if self.cx.module.routines[&symbol].function.body.is_none() {
            self.cx.jobs.push_back(Job::Instance(id));
            self.cx.run_jobs();
        }
        symbol
    }

    /// Gives the functions that the system calls.
    pub fn entry(&mut self, roots: Roots) -> Vec<Symbol> {
        self.script();
        let globals = IndexSet::<_>::from_iter(roots.entries().into_iter().flat_map(|entry| entry.globals.clone()));
        let held =
            Held { globals: Vec::from_iter(globals), script_variables: std::mem::take(&mut self.script_variables) };
        self.cx.program_entry(roots, held);
        self.cx.run_jobs();
        std::mem::take(&mut self.cx.module.roots)
    }

    pub fn instance_of(&self, owner: Symbol) -> Option<InstanceId> {
        self.cx.owners.get(&owner).copied()
    }

    /// Whether it has all that there will be of a routine, a static or a table.
    pub fn defines(&self, symbol: Symbol) -> bool {
        match self.cx.module.routines.get(&symbol) {
            Some(Routine { function, .. }) => function.body.is_some() || function.linkage == Linkage::Imported,
            None => self.cx.module.statics.get(symbol).is_some() || self.cx.notes.contains_key(&symbol),
        }
    }

    pub fn notes(&self, symbol: Symbol) -> Option<&Notes> {
        self.cx.notes.get(&symbol)
    }

    /// The symbols of the types whose layouts have been looked up in the plan.
    pub fn planned(&self) -> impl Iterator<Item = Name> {
        self.cx.layouts.planned.values().copied()
    }

    pub fn module(&self) -> &Module {
        &self.cx.module
    }

    pub fn finish(self) -> Result<Module, Vec<Diagnostic>> {
        self.cx.into_module()
    }

    fn script(&mut self) {
        if let Some((main, _)) = self.script.take() {
            self.instance(main);
            self.script_variables = self.cx.script_variables();
        }
    }
}

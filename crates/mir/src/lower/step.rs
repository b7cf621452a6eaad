//! The code that a REPL runs for one step of an entry, and the places at which running code can be stopped.

use dino_hir::InstanceKind;
use dino_nir::LangItem;
use rustc_hash::FxHashSet;

use super::Context;
use super::emit::{Emitter, Value};
use crate::ir::*;
use crate::module::RoutineKind;
use crate::{Evaluation, Step};

impl Context<'_> {
    pub(super) fn step_entry(&mut self, step: &Step) {
        let mut emit = Emitter::new(self);
        emit.step(step);
        let body = emit.finish();
        let entry = self.c_function(&step.symbol, vec![Scalar::Ptr], Vec::new(), body);
        // So that it takes the second pointer whether or not it can collect.
        self.module.routines[&entry].kind = RoutineKind::Value;
        self.export(entry);
        self.run_jobs();
        self.add_polls(entry);
    }

    /// A signal may come while the heap is half changed, so its handler only sets a flag. The user's code looks at it
    /// in each call and each round of a loop. Derived methods run in the middle of a map's work, and so stop only for a
    /// full stack; `prim` and `std` never do.
    fn add_polls(&mut self, entry: Symbol) {
        let (mut builtin_homes, mut derived) = (FxHashSet::default(), FxHashSet::default());
        for (&id, symbol) in &self.symbols {
            match self.program.instance(id).kind {
                InstanceKind::Body(def, _) if def.package.is_builtin() => {
                    builtin_homes.insert(self.module.routines[symbol].home);
                }
                InstanceKind::Derived { .. } => _ = derived.insert(*symbol),
                _ => {}
            }
        }
        let handler = self.declare_lang(LangItem::PromptStop);
        let [must_stop, stack_is_full] = [LangItem::MustStop, LangItem::StackIsFull].map(|item| {
            let flag = self.global(self.program.names().lang(item).expect("`prim` has the prompt's flags"));
            flag.slots[0].at(flag.address)
        });
        for (symbol, routine) in &mut self.module.routines {
            if *symbol == entry || builtin_homes.contains(&routine.home) {
                continue;
            }
            let flag = if derived.contains(symbol) { stack_is_full } else { must_stop };
            routine.function.body.iter_mut().for_each(|body| poll(body, flag, handler));
        }
    }
}

impl Emitter<'_, '_> {
    fn step(&mut self, step: &Step) -> Option<()> {
        self.take_shadow_stack();
        step.evaluations.iter().try_for_each(|evaluation| self.evaluate(evaluation))?;
        self.return_value(self.unit());
        Some(())
    }

    fn evaluate(&mut self, evaluation: &Evaluation) -> Option<()> {
        let value = if evaluation.is_kept {
            self.add_root(evaluation.global)?;
            self.initialize(evaluation.global)?;
            let global = self.cx.global(evaluation.global);
            Value { ty: global.ty, parts: self.load(global.address, &global.slots) }
        } else {
            self.call(self.cx.program.initializer(evaluation.global), Vec::new())?
        };
        if let Some(echo) = &evaluation.echo {
            let (before, after) = (self.str(&echo.before), self.str(&echo.after));
            self.call(echo.show, vec![before, value, after])?;
        }
        Some(())
    }
}

/// The blocks are in reverse postorder, so a loop's head is where a jump goes back to.
fn poll(body: &mut Body, flag: Memory, handler: Symbol) {
    let mut heads = FxHashSet::from_iter([0]);
    for (index, block) in body.blocks.iter().enumerate() {
        heads.extend(block.terminator.successors().iter().map(|next| next.0 as usize).filter(|&next| next <= index));
    }
    for head in (0..body.blocks.len()).filter(|index| heads.contains(index)) {
        let is_set = body.new_local(Scalar::Bool);
        let insts = [
            Inst::Assign(is_set, Rvalue::Load(flag)),
            Inst::Guard { failed: is_set.into(), handler, args: Vec::new() },
        ];
        let block = &mut body.blocks[head];
        block.statements.splice(..0, insts.map(|inst| Statement { inst, position: block.position }));
    }
}

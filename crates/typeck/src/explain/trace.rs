//! What each pass of the solver learns about the variables of the user's functions.

use std::cell::RefCell;

use dino_items::{Member, Observer};
use dino_nir::{DefId, LocalId};
use dino_solver::Solver;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Trace {
    text: RefCell<String>,
    /// The type last shown for each variable, or with none, for the result.
    shown: RefCell<FxHashMap<(DefId, Option<LocalId>), String>>,
}

impl Trace {
    pub fn take(&self) -> String {
        self.text.take()
    }
}

impl Observer for Trace {
    fn see_pass(&self, solver: &Solver, members: &[Member]) {
        let pass = solver.agenda.top().passes + 1;
        for Member { def, signature, walked } in members.iter().filter(|member| !member.def.package.is_builtin()) {
            let locals =
                walked.body.code.locals.iter().map(|(id, it)| (Some(id), it.name.as_str(), walked.tables.locals[id]));
            let mut learned = Vec::new();
            for (local, name, ty) in locals.chain([(None, "the result", signature.result())]) {
                let is_literal = solver.store.as_literal(solver.store.resolve(ty)).is_some();
                let ty = if is_literal { "a number".to_owned() } else { solver.spelling().spell(ty) };
                if ty != "_" && self.shown.borrow_mut().insert((*def, local), ty.clone()).as_ref() != Some(&ty) {
                    learned.push(format!("{name}: {ty}"));
                }
            }
            if !learned.is_empty() {
                *self.text.borrow_mut() +=
                    &format!("{}, pass {pass}: {}\n", solver.names.unique_path(*def), learned.join("; "));
            }
        }
    }
}

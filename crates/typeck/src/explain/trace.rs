//! What each pass of the solver learns about the variables of the user's functions.

use std::fmt::Write;

use dino_nir::{DefId, LocalId};
use rustc_hash::FxHashMap;

use crate::context::Infer;
use crate::items::Member;
use crate::solve::Purpose;

#[derive(Default)]
pub struct Trace {
    text: String,
    /// The type last shown for each variable, or with none, for the result.
    shown: FxHashMap<(DefId, Option<LocalId>), String>,
}

impl Trace {
    pub fn take(&mut self) -> String {
        std::mem::take(&mut self.text)
    }
}

impl Infer<'_> {
    pub fn trace_pass(&mut self) {
        if self.trace.is_some() && self.frame().purpose == Purpose::Definition {
            let members = std::mem::take(&mut self.frame().members);
            self.trace_group(&members);
            self.frame().members = members;
        }
    }

    pub fn trace_group(&mut self, members: &[Member]) {
        let Some(mut trace) = self.trace.take() else { return };
        let pass = self.frame().passes + 1;
        for member in members.iter().filter(|member| !member.def.package.is_builtin()) {
            let locals =
                member.body.code.locals.iter().map(|(id, it)| (Some(id), it.name.as_str(), member.tables.locals[id]));
            let mut learned = Vec::new();
            for (local, name, ty) in locals.chain([(None, "the result", member.signature.result())]) {
                let is_literal = self.store.as_literal(self.store.resolve(ty)).is_some();
                let ty = if is_literal { "a number".to_owned() } else { self.spelling().spell(ty) };
                if ty != "_" && trace.shown.insert((member.def, local), ty.clone()).as_ref() != Some(&ty) {
                    learned.push(format!("{name}: {ty}"));
                }
            }
            if !learned.is_empty() {
                let _ =
                    writeln!(trace.text, "{}, pass {pass}: {}", self.names.unique_path(member.def), learned.join("; "));
            }
        }
        self.trace = Some(trace);
    }
}

//! The questions that calls have put to generic functions, in a form that a later build can compare and reuse.

use std::rc::Rc;

use dino_nir::DefId;
use dino_types::Portable;
use serde::{Deserialize, Serialize};

use crate::rules::probe::{Answer, Asked, Outcome, ProbeKey, probe};
use crate::{ParamValues, Solver, Tier};

/// "With these types, as far as they are known, and guesses up to this tier, what do you give?"
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Question {
    pub types: Portable,
    asked: Asked,
    constants: ParamValues,
    allowed: Tier,
}

/// That of a function which has no error for those types.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reply {
    /// The question's types, if the function has added to what is known of them.
    pub learned: Option<Portable>,
    next: Option<Tier>,
    needs_constants: bool,
}

impl Solver<'_> {
    /// What the `wanted` functions have been asked, in no order. A failure is given as no reply.
    pub fn replies(&self, wanted: impl Fn(DefId) -> bool) -> Vec<(DefId, Question, Option<Reply>)> {
        let asked = self.probes.answers.iter().filter(|((key, _), _)| wanted(key.callee));
        asked.map(|((key, allowed), answer)| (key.callee, question(self, key, *allowed), reply(self, answer))).collect()
    }

    /// Whether others have learned something of the function that its [`Solver::replies`] do not show.
    pub fn has_looked_into(&self, function: DefId) -> bool {
        self.probes.looked_into.contains(&function)
    }

    /// Whether the function's reply is still `expected`. A question about a type that is gone is not asked.
    pub fn replies_alike(&mut self, function: DefId, question: &Question, expected: &Reply) -> bool {
        let Some(types) = question.types.to_shape(&mut self.store, self.names) else { return true };
        let (types, constants, edition) = (Rc::new(types), question.constants.clone(), self.items.edition());
        let key = ProbeKey { callee: function, asked: question.asked, types, constants, edition };
        let span = self.names.def(function).span;
        match self.aside(|solver| probe(solver, &key, question.allowed, span)) {
            Some(Outcome::Answer(answer)) => reply(self, &answer).as_ref() == Some(expected),
            Some(Outcome::Shared(_)) | None => false,
        }
    }
}

pub(crate) fn recall(solver: &mut Solver, key: &ProbeKey, allowed: Tier) -> Option<Answer> {
    let Reply { learned, next, needs_constants } =
        solver.items.recall(solver, key.callee, &|solver| question(solver, key, allowed))?;
    let learned = match learned {
        Some(types) => Some(types.to_shape(&mut solver.store, solver.names)?),
        None => None,
    };
    Some(Answer { learned, next, needs_constants, failures: Vec::new() })
}

fn question(solver: &Solver, key: &ProbeKey, allowed: Tier) -> Question {
    let types = Portable::of(&key.types, &solver.store, solver.names);
    Question { types, asked: key.asked, constants: key.constants.clone(), allowed }
}

fn reply(solver: &Solver, answer: &Answer) -> Option<Reply> {
    answer.failures.is_empty().then(|| Reply {
        learned: answer.learned.as_ref().map(|shape| Portable::of(shape, &solver.store, solver.names)),
        next: answer.next,
        needs_constants: answer.needs_constants,
    })
}

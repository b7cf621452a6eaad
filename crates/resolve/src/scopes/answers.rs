//! Keeps what has been found out about imports.
//!
//! Imports may depend on each other in cycles. One that is being resolved gives nothing to those it asks, so only the
//! outermost question has a complete answer, and only that answer is kept. An import that finds nothing because of a
//! cycle gives nothing to the others either, so each link of a broken cycle has its own error, whichever was asked
//! first.

use std::cell::RefCell;
use std::mem;

use dino_arena::{Memo, Name, deep};
use dino_nir::{ImportId, Namespace, PkgId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Found, Lookup, Miss, Seen};
use crate::definitions::{Place, Revision};

#[derive(Default)]
pub(super) struct Answers {
    kept: Memo<(Question, Revision), Answer>,
    open: RefCell<Open>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Question {
    Import(PkgId, ImportId, Namespace),
    Wildcards(Seen, Name, Namespace),
    /// Kept so that all the uses of an overload set share it.
    Overloads(Seen, Name),
}

#[derive(Clone)]
struct Answer {
    lookup: Lookup,
    /// It found nothing, and ran into a cycle of imports.
    is_cyclic: bool,
}

/// What is being resolved.
#[derive(Default)]
struct Open {
    questions: usize,
    imports: FxHashSet<(PkgId, ImportId)>,
    innermost: Option<(PkgId, ImportId)>,
    has_met_cycle: bool,
    /// Answers given while another question was open. They save repeating work until that one is answered.
    partial: FxHashMap<Question, Answer>,
    unsettled: Vec<Place>,
}

impl Answers {
    /// Whether answers may be incomplete, because an import is being resolved.
    pub fn is_importing(&self) -> bool {
        self.open.borrow().is_importing()
    }

    /// Whether the innermost question has run into a cycle of imports.
    pub fn has_met_cycle(&self) -> bool {
        self.open.borrow().has_met_cycle
    }

    pub fn remembered(&self, question: Question, revision: Revision, find: impl FnOnce() -> Lookup) -> Lookup {
        self.answer(question, revision, find).lookup
    }

    /// As [`Answers::remembered`], where what `find` gives is sure to be complete.
    pub fn complete(&self, question: Question, revision: Revision, find: impl FnOnce() -> Lookup) -> Lookup {
        self.kept.get_or((question, revision), || Answer { lookup: find(), is_cyclic: false }).lookup
    }

    /// Whether a complete answer has been kept, and is that there is no such name.
    pub fn is_nothing(&self, question: Question, revision: Revision) -> bool {
        let known = self.kept.get(&(question, revision));
        known.is_some_and(|known| !known.is_cyclic && known.lookup.is_ok_and(|found| found.is_empty()))
    }

    /// What a named import brings into a namespace. It keeps the meaning that it was first given.
    pub fn of_import(
        &self,
        package: PkgId,
        id: ImportId,
        namespace: Namespace,
        find: impl FnOnce() -> Lookup,
    ) -> Lookup {
        let (mut open, import) = (self.open.borrow_mut(), (package, id));
        if open.imports.contains(&import) {
            // `use a::a;` meets itself, and is no cycle.
            open.has_met_cycle |= open.innermost != Some(import);
            return Ok(Found::default());
        }
        drop(open);
        let answer = self.answer(Question::Import(package, id, namespace), Revision::default(), || {
            self.open.borrow_mut().imports.insert(import);
            let outer = self.open.borrow_mut().innermost.replace(import);
            let found = find();
            self.open.borrow_mut().imports.remove(&import);
            self.open.borrow_mut().innermost = outer;
            found
        });
        if answer.is_cyclic && self.is_importing() { Ok(Found::default()) } else { answer.lookup }
    }

    /// Has `aim` resolve the wildcards of a scope. If no others were waiting for that, `settle` then finishes all that
    /// have become [`Answers::unsettled`].
    pub fn with_new_wildcards(&self, place: Place, aim: impl FnOnce(), settle: impl FnOnce()) {
        // A wildcard's path may pass through a named import that is open, so it is resolved as a fresh question.
        let mut open = self.open.borrow_mut();
        open.unsettled.push(place);
        let is_outermost = open.unsettled.len() == 1;
        let interrupted = (mem::take(&mut open.imports), mem::take(&mut open.partial), open.has_met_cycle);
        drop(open);
        deep(aim);
        if is_outermost {
            settle();
            self.open.borrow_mut().unsettled.clear();
        }
        let mut open = self.open.borrow_mut();
        (open.imports, open.partial, open.has_met_cycle) = interrupted;
    }

    /// The scopes whose wildcards may yet change.
    pub fn unsettled(&self) -> Vec<Place> {
        self.open.borrow().unsettled.clone()
    }

    /// For when a wildcard has changed.
    pub fn forget_partial(&self) {
        self.open.borrow_mut().partial = FxHashMap::default();
    }

    fn answer(&self, question: Question, revision: Revision, find: impl FnOnce() -> Lookup) -> Answer {
        let partial = || self.open.borrow().partial.get(&question).cloned();
        if let Some(known) = self.kept.get(&(question, revision)).or_else(partial) {
            self.open.borrow_mut().has_met_cycle |= known.is_cyclic;
            return known;
        }
        self.open.borrow_mut().questions += 1;
        let outer = mem::take(&mut self.open.borrow_mut().has_met_cycle);
        let lookup = deep(find);
        let mut open = self.open.borrow_mut();
        let is_absent = lookup.as_ref().map_or_else(|miss| matches!(miss, Miss::NotFound { .. }), Found::is_empty);
        let answer = Answer { lookup, is_cyclic: is_absent && open.has_met_cycle };
        open.questions -= 1;
        open.has_met_cycle = outer || answer.is_cyclic;
        if open.is_importing() {
            open.partial.insert(question, answer.clone());
            return answer;
        }
        open.partial = FxHashMap::default();
        self.kept.keep((question, revision), answer)
    }
}

impl Open {
    fn is_importing(&self) -> bool {
        self.questions > 0 || !self.unsettled.is_empty()
    }
}

//! All that other code has learned from the bodies of items. While that stays the same, an edit of a body concerns
//! nobody else; and while a body stays the same, it need not be read to call it.

use std::rc::Rc;

use dino_arena::{Memo, Name};
use dino_nir::{DefId, Names};
use dino_solver::{Callable, Question, Reply, SignatureTerms, Solver};
use dino_types::{Portable, Shape};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{Catalog, Inferred, StoredSchemes};

/// What earlier builds have found, of this package and of the compiled ones.
pub trait Earlier {
    /// `None` if anything that they depend on may have changed.
    fn answers(&self, names: &dyn Names, item: DefId) -> Option<Answers>;

    /// Those of the item's group, if a compiled package has them.
    fn schemes(&self, names: &dyn Names, item: DefId) -> Option<StoredSchemes>;

    /// Whether the type with this unique path is sure to be as it was, with its methods.
    fn is_unchanged(&self, names: &dyn Names, ty: Name) -> bool;

    /// Whether the instance with this symbol is known to have no error of its own.
    fn has_checked(&self, symbol: &str) -> bool;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answers {
    interface: Interface,
    replies: FxHashMap<Question, Reply>,
    /// Others have learned more than this, so any change to its file may concern them.
    is_partial: bool,
    /// It is inferred together with others, which must then be read too.
    is_in_group: bool,
    /// Its body has no error whatever its types, which is more than a build asks.
    pub is_audited: bool,
}

/// What a call needs before it asks anything.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Interface {
    signature: Portable,
    sole_uses: Rc<[bool]>,
    has_requirements: bool,
    may_widen: bool,
    index_params: Vec<u32>,
}

/// The answers that stand in for items which have not been inferred.
#[derive(Default)]
pub(crate) struct Recalled {
    pub earlier: Option<Rc<dyn Earlier>>,
    answers: Memo<DefId, Option<Rc<Answers>>>,
    signatures: Memo<DefId, Option<Rc<Shape>>>,
}

impl Answers {
    /// Of the `wanted` items that have been inferred, but for those whose written signatures say all.
    pub fn given(catalog: &Catalog, solver: &mut Solver, wanted: &dyn Fn(DefId) -> bool) -> FxHashMap<DefId, Self> {
        let mut given = FxHashMap::default();
        for item in catalog.inferred_items().into_iter().filter(|item| wanted(*item)) {
            if !solver.written(item).is_fixed() || solver.has_looked_into(item) {
                given.extend(
                    catalog.schemes.known(item).map(|inferred| (item, Self::before_questions(solver, &inferred))),
                );
            }
        }
        for (item, question, reply) in solver.replies(|item| given.contains_key(&item)) {
            given.entry(item).and_modify(|answers| match reply {
                Some(reply) => _ = answers.replies.insert(question, reply),
                None => answers.is_partial = true,
            });
        }
        given
    }

    /// Infers the item, asks it all the questions again, and tells whether its answers are the same.
    pub fn still_hold(&self, catalog: &Catalog, solver: &mut Solver, item: DefId) -> bool {
        let Some(inferred) = catalog.inferred(solver, item) else { return false };
        // The questions fit only a signature of the same form.
        Interface::of(solver, &inferred) == self.interface
            && self.replies.iter().all(|(question, reply)| solver.replies_alike(item, question, reply))
            && !self.is_partial
            && !Self::before_questions(solver, &inferred).is_partial
    }

    /// The unique paths of the types that a caller may get from the item without having passed them.
    pub fn supplied_types(&self) -> Vec<Name> {
        let mut types: Vec<Name> = self.interface.signature.named_types().collect();
        for (question, reply) in &self.replies {
            let learned = reply.learned.iter().flat_map(Portable::named_types);
            types.extend(learned.filter(|ty| question.types.named_types().all(|passed| passed != *ty)));
        }
        types
    }

    /// The unique paths of the types that it has been asked about, with repeats.
    pub fn questioned_types(&self) -> impl Iterator<Item = Name> {
        self.replies.keys().flat_map(|question| question.types.named_types())
    }

    pub fn forget_questions(&mut self, is_about: impl Fn(Name) -> bool) {
        self.replies.retain(|question, _| !question.types.named_types().any(&is_about));
    }

    /// The answers of an item that has one instance, and whose callers need nothing else of its body. One that takes a
    /// function is left out, since the error about a wrong argument shows where the body calls it.
    pub fn if_complete(self) -> Option<Self> {
        let is_complete =
            self.interface.signature.is_plain_data() && !self.interface.has_requirements && !self.is_in_group;
        is_complete.then(|| Self { replies: FxHashMap::default(), is_partial: false, is_audited: false, ..self })
    }

    /// Adds what the same code has answered in an earlier build.
    pub fn add_earlier(&mut self, earlier: Self) {
        self.is_partial |= earlier.is_partial;
        self.is_audited |= earlier.is_audited;
        earlier.replies.into_iter().for_each(|(question, reply)| _ = self.replies.entry(question).or_insert(reply));
    }

    fn before_questions(solver: &Solver, inferred: &Inferred) -> Self {
        let file_of = |item: &DefId| solver.names.def(*item).span.file;
        let spans_files = inferred.group.iter().any(|other| file_of(other) != file_of(&inferred.scheme.def));
        Self {
            interface: Interface::of(solver, inferred),
            replies: FxHashMap::default(),
            is_partial: spans_files || solver.has_looked_into(inferred.scheme.def),
            is_in_group: inferred.group.len() > 1,
            is_audited: false,
        }
    }
}

impl Interface {
    fn of(solver: &Solver, inferred: &Inferred) -> Self {
        let (interface, scheme) = (&inferred.interface, &inferred.scheme);
        Self {
            signature: Portable::of(&interface.shape, &solver.store, solver.names),
            sole_uses: interface.sole_uses.clone(),
            has_requirements: !scheme.group.constraints.is_empty(),
            may_widen: interface.may_widen,
            index_params: scheme.index_params.clone(),
        }
    }
}

impl Catalog<'_> {
    /// Of an item whose inference has not begun, if they can stand in for that.
    pub fn recalled(&self, item: DefId) -> Option<Rc<Answers>> {
        let earlier =
            self.recalled.earlier.as_ref().filter(|_| !self.schemes.has_begun(item) && !self.discoveries.is_round())?;
        let usable = |answers: &Answers| !answers.is_partial && !answers.is_in_group;
        self.recalled.answers.get_or(item, || earlier.answers(self.names, item).filter(usable).map(Rc::new))
    }

    /// The terms of its [`SignatureTerms`].
    pub fn recalled_signature(&self, solver: &mut Solver, item: DefId) -> Option<Rc<Shape>> {
        let answers = self.recalled(item)?;
        let read = || answers.interface.signature.to_shape(&mut solver.store, self.names).map(Rc::new);
        self.recalled.signatures.get_or(item, read)
    }
}

pub(crate) fn callable(catalog: &Catalog, solver: &mut Solver, item: DefId) -> Option<Callable> {
    let (answers, shape) = (catalog.recalled(item)?, catalog.recalled_signature(solver, item)?);
    let generic_count = solver.written(item).generics;
    Some(Callable {
        signature: SignatureTerms { terms: solver.store.instantiate(&shape), generic_count },
        sole_uses: answers.interface.sole_uses.clone(),
        has_requirements: answers.interface.has_requirements,
        may_widen: answers.interface.may_widen,
    })
}

pub(crate) fn index_params(catalog: &Catalog, item: DefId) -> Option<Vec<u32>> {
    Some(catalog.recalled(item)?.interface.index_params.clone())
}

pub(crate) fn reply(catalog: &Catalog, item: DefId, question: impl FnOnce() -> Question) -> Option<Reply> {
    let (answers, earlier) = (catalog.recalled(item)?, catalog.recalled.earlier.as_ref()?);
    let question = question();
    let reply = answers.replies.get(&question)?;
    question.types.named_types().all(|ty| earlier.is_unchanged(catalog.names, ty)).then(|| reply.clone())
}

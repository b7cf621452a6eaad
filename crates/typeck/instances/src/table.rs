//! The instances that have been named, and what solving each has found.

use std::hash::Hash;
use std::rc::Rc;

use dino_arena::Name;
use dino_diagnostics::Span;
use dino_hir::{Instance, InstanceId, Protocol};
use dino_nir::{DefId, ExprId};
use dino_solver::{Dispatch, Edition, Failure, ParamValues};
use dino_types::{Term, Terms};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

#[derive(Default)]
pub struct Table(IndexMap<(Key, Edition), Record, FxBuildHasher>);

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    /// With the terms of its signature.
    Item(DefId, Terms, ParamValues),
    Constructor(Term, u32),
    /// For a type, and those of its members that the method can meet.
    Derived(Protocol, Term, Term),
    /// With the terms of its site.
    Dispatch(Rc<Dispatch>, Terms),
    /// A method of an interface as its callers see it, with the terms of its signature. The `Item` is its default.
    Virtual(DefId, Terms),
    /// A type as an interface, with the methods that the code of the item sees.
    Implementation(Term, Term, DefId),
}

#[derive(Default)]
struct Record {
    solved: Option<Rc<Solved>>,
    symbol: Option<Name>,
    /// Neither it nor anything that it reaches has an error.
    is_sound: bool,
}

pub struct Solved {
    pub instance: Rc<Instance>,
    /// For each of the instance's callees, the expression that calls it and the place to show. A derived method has
    /// none.
    pub sites: Vec<(ExprId, Span)>,
    /// The functions that it calls with an error in the result, as there is while one is being written.
    pub broken_callees: Vec<DefId>,
    /// Its own, without those of its callees.
    pub failures: Vec<Failure>,
    /// Its failures are its callers' to mend.
    pub is_generic: bool,
    /// False if a parameter is `never`: the body then needs nothing of its other arguments either.
    pub runs: bool,
}

impl Table {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn intern(&mut self, key: Key, edition: Edition) -> InstanceId {
        let entry = self.0.entry((key, edition));
        let id = InstanceId(entry.index() as u32);
        entry.or_default();
        id
    }

    pub fn key(&self, id: InstanceId) -> &(Key, Edition) {
        self.0.get_index(id.0 as usize).expect("ids come from `intern`").0
    }

    pub fn solved(&self, id: InstanceId) -> Option<Rc<Solved>> {
        self.0[id.0 as usize].solved.clone()
    }

    pub fn keep(&mut self, id: InstanceId, solved: Solved) -> Rc<Solved> {
        self.0[id.0 as usize].solved.get_or_insert(Rc::new(solved)).clone()
    }

    pub fn symbol(&mut self, id: InstanceId) -> &mut Option<Name> {
        &mut self.0[id.0 as usize].symbol
    }

    pub fn is_sound(&self, id: InstanceId) -> bool {
        self.0[id.0 as usize].is_sound
    }

    pub fn note_sound(&mut self, id: InstanceId) {
        self.0[id.0 as usize].is_sound = true;
    }
}

impl Solved {
    /// One with no failures, whose calls have no places in the text.
    pub fn plain(instance: Instance, is_generic: bool) -> Self {
        let (sites, broken_callees, failures) = Default::default();
        Self { instance: Rc::new(instance), sites, broken_callees, failures, is_generic, runs: true }
    }
}

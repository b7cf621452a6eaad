//! Instances: each function at the types at which the program uses it.

mod checks;
mod derive;
mod exhaustive;
mod foreign;
mod globals;
mod instance;
mod program;
mod prompt;
mod reach;
mod uses;

use std::rc::Rc;

use dino_diagnostics::Span;
use dino_hir::{Definition, Instance, InstanceId, Protocol};
use dino_nir::DefId;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub use self::prompt::Mark;
use crate::solve::{Failure, ParamValues};
use crate::types::{Term, Terms};

#[derive(Default)]
pub struct Instances {
    /// A retired instance has its id beside its key, so that the key no longer finds it.
    all: IndexMap<(Key, Option<InstanceId>), Record, FxBuildHasher>,
    /// What the calls that the language makes for the user have resolved to, by their arguments' types.
    implicit: FxHashMap<(Implicit, Terms), Result<InstanceId, Vec<Failure>>>,
    /// For each function or type on the way to the instance being reached: how often its types have grown, and their
    /// last size.
    growth: FxHashMap<DefId, (u32, usize)>,
    /// The generic instances reached so far from the current call in a function that is not generic.
    reached_by_call: usize,
    /// Set when a limit is passed, until the search is back at that call.
    abandoned: bool,
    pub prompt: prompt::Prompt,
    noted_types: FxHashSet<Term>,
    definitions: FxHashMap<Term, Rc<Definition>>,
    uses: uses::Uses,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    /// With the terms of its signature.
    Item(DefId, Terms, ParamValues),
    Constructor(Term, u32),
    Derived(Protocol, Term),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Implicit {
    Numeric(&'static str),
    Protocol(Protocol),
}

#[derive(Default)]
struct Record {
    instance: Option<Rc<Instance>>,
    callees: Vec<Edge>,
    /// Its own, and once it is reached, those of the generic instances that it calls.
    failures: Vec<Failure>,
    /// Its failures are its callers' to mend.
    is_generic: bool,
    reached: bool,
}

#[derive(Clone, Copy)]
struct Edge {
    callee: InstanceId,
    /// Absent in a derived method.
    call: Option<(DefId, Span)>,
}

impl Instances {
    pub fn iter(&self) -> impl Iterator<Item = (InstanceId, &Rc<Instance>)> {
        let numbered = (0..).map(InstanceId).zip(self.all.values());
        numbered.filter_map(|(id, record)| Some((id, record.instance.as_ref()?)))
    }

    fn intern(&mut self, key: Key) -> InstanceId {
        let entry = self.all.entry((key, None));
        let id = InstanceId(entry.index() as u32);
        entry.or_default();
        id
    }

    fn key(&self, id: InstanceId) -> &Key {
        &self.all.get_index(id.0 as usize).expect("ids come from `intern`").0.0
    }

    fn ids_from(&self, first: usize) -> impl Iterator<Item = InstanceId> + use<> {
        (first as u32..self.all.len() as u32).map(InstanceId)
    }

    fn retire(&mut self, id: InstanceId) {
        _ = self.all.replace_index(id.0 as usize, (self.key(id).clone(), Some(id)));
    }

    fn record(&mut self, id: InstanceId) -> &mut Record {
        &mut self.all[id.0 as usize]
    }
}

//! Where the wildcard imports of each scope lead, indexed so that a look-up follows only those that may supply its
//! name.

use std::collections::BTreeSet;

use dino_arena::Name;
use dino_nir::{DefId, ImportId, Namespace};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Lookup, Miss, View};
use crate::definitions::{Definitions, Place};

/// A scope, as far as a look-up sees it.
pub(crate) type Seen = (Place, View);

#[derive(Default)]
pub(super) struct Wildcards {
    scopes: FxHashMap<Place, OfScope>,
    targets: FxHashMap<Place, Target>,
    /// The targets that define or import each name.
    holders: FxHashMap<Name, Vec<Place>>,
}

/// A wildcard that a look-up follows.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub import: ImportId,
    pub to: Seen,
}

struct OfScope {
    /// In written order.
    all: Vec<Wildcard>,
    /// Of the plain ones and of those that are `pub`. What a look-up cannot see, it must not read.
    indexes: [Index; 2],
}

struct Wildcard {
    import: ImportId,
    is_public: bool,
    /// A module or an enum. It is absent while the wildcard's own path is being resolved.
    target: Option<Lookup<DefId>>,
}

/// Positions among a scope's wildcards. One that has since been aimed elsewhere only costs a needless step.
#[derive(Default)]
struct Index {
    waiting: Vec<usize>,
    by_target: FxHashMap<Place, SmallVec<[usize; 1]>>,
    /// Those whose target may supply any name, since it has wildcards of its own or can grow.
    onward: BTreeSet<usize>,
    /// Those whose target may have files below it.
    folders: BTreeSet<usize>,
}

#[derive(Clone, Copy)]
struct Target {
    has_wildcards: bool,
    has_public_wildcards: bool,
    is_folder: bool,
}

impl Wildcards {
    pub fn knows(&self, place: Place) -> bool {
        self.scopes.contains_key(&place)
    }

    /// Adds the wildcards of a scope, with no targets yet.
    pub fn add(&mut self, defs: &Definitions, place: Place) {
        let tree = &defs.packages()[place.package].tree;
        let wildcard = |&import: &ImportId| Wildcard { import, is_public: tree.imports[import].public, target: None };
        let all = tree.items(place.scope).wildcards.iter().map(wildcard).collect();
        self.scopes.insert(place, OfScope { all, indexes: Default::default() });
    }

    /// Gives the target that the wildcard had.
    pub fn aim(&mut self, place: Place, position: usize, target: Option<Lookup<DefId>>) -> Option<DefId> {
        let OfScope { all, indexes } = self.scopes.get_mut(&place).expect("the scope has been added");
        if matches!(target, Some(Ok(_))) {
            indexes[usize::from(all[position].is_public)].waiting.push(position);
        }
        std::mem::replace(&mut all[position].target, target)?.ok()
    }

    pub fn target(&self, place: Place, import: ImportId) -> Option<Lookup<DefId>> {
        let all = &self.scopes[&place].all;
        all[all.partition_point(|wildcard| wildcard.import < import)].target.clone()
    }

    pub fn misses(&self, place: Place) -> Vec<Miss> {
        self.scopes[&place].all.iter().filter_map(|wildcard| wildcard.target.clone()?.err()).collect()
    }

    /// How many scopes are known to be targets.
    pub fn target_count(&self) -> usize {
        self.targets.len()
    }

    /// Of the targets of the scopes that have been asked for their steps.
    pub fn holders(&self, name: Name) -> &[Place] {
        self.holders.get(&name).map_or(&[], |holders| holders)
    }

    /// Whether a target may have a name that [`Wildcards::holders`] does not list it under.
    pub fn has_unlisted_names(&self, defs: &Definitions, target: Place, namespace: Namespace) -> bool {
        namespace == Namespace::Modules && self.targets[&target].is_folder
            || defs.growing().contains(defs.owner(target))
    }

    /// In written order.
    pub fn steps(&mut self, defs: &Definitions, from: Seen) -> Vec<Step> {
        self.index(defs, from);
        self.scopes[&from.0].all.iter().filter_map(|wildcard| wildcard.step(defs, from)).collect()
    }

    /// Those of the steps that may lead to `name`.
    pub fn steps_towards(&mut self, defs: &Definitions, from: Seen, name: Name, namespace: Namespace) -> Vec<Step> {
        self.index(defs, from);
        let (OfScope { all, indexes }, holders) = (&self.scopes[&from.0], self.holders(name));
        let mut positions: Vec<usize> = Vec::new();
        if holders.len() > all.len() {
            positions.extend(0..all.len());
        } else {
            for index in &indexes[first_index(from.1)..] {
                positions.extend(&index.onward);
                positions.extend(index.folders.iter().take_while(|_| namespace == Namespace::Modules));
                positions.extend(holders.iter().filter_map(|holder| index.by_target.get(holder)).flatten());
            }
            positions.sort_unstable();
            positions.dedup();
        }
        positions.into_iter().filter_map(|position| all[position].step(defs, from)).collect()
    }

    fn index(&mut self, defs: &Definitions, (place, view): Seen) {
        let Self { scopes, targets, holders } = self;
        let OfScope { all, indexes } = scopes.get_mut(&place).expect("the scope has been added");
        for index in &mut indexes[first_index(view)..] {
            for position in std::mem::take(&mut index.waiting) {
                let Some(Step { to: (to, seen), .. }) = all[position].step(defs, (place, View::Everything)) else {
                    continue;
                };
                let target = *targets.entry(to).or_insert_with(|| Target::read(defs, to, holders));
                let known = index.by_target.entry(to).or_default();
                if known.last() != Some(&position) {
                    known.push(position);
                }
                let has_steps = target.has_public_wildcards || target.has_wildcards && seen == View::Everything;
                index.onward.extend((has_steps || defs.growing().contains(defs.owner(to))).then_some(position));
                index.folders.extend(target.is_folder.then_some(position));
            }
        }
    }
}

impl Wildcard {
    fn step(&self, defs: &Definitions, (place, view): Seen) -> Option<Step> {
        let target = *self.target.as_ref().filter(|_| self.is_public || view == View::Everything)?.as_ref().ok()?;
        let importer = defs.def(defs.owner(place)).module;
        // A plain `use` is passed on only to the modules inside the one that has it.
        let own_view = match View::of(defs, target.package, place.package) {
            View::Everything if !defs.ancestry(importer).any(|outer| outer == target) => View::Definitions,
            whole => whole,
        };
        Some(Step { import: self.import, to: (defs.open(target), view.min(own_view)) })
    }
}

impl Target {
    fn read(defs: &Definitions, place: Place, holders: &mut FxHashMap<Name, Vec<Place>>) -> Self {
        let is_folder = defs.module_tree().may_have_children(defs.owner(place));
        let tree = &defs.packages()[place.package].tree;
        let items = tree.items(place.scope);
        for name in items.all_names() {
            let places = holders.entry(name).or_default();
            if places.last() != Some(&place) {
                places.push(place);
            }
        }
        let has_public_wildcards = items.wildcards.iter().any(|import| tree.imports[*import].public);
        Self { has_wildcards: !items.wildcards.is_empty(), has_public_wildcards, is_folder }
    }
}

fn first_index(view: View) -> usize {
    usize::from(view != View::Everything)
}

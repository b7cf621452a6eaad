//! Instances for an editor, which checks a few items at a time and asks at which types a generic function is used.

use std::rc::Rc;

use dino_hir::{Instance, InstanceId};
use dino_nir::DefId;
use rustc_hash::FxHashMap;

use super::Key;
use crate::context::Infer;
use crate::solve::Target;
use crate::types::Terms;

/// Solving one failed call can lead to another without end.
const MAX_FAILED_CALLS: usize = 200;

#[derive(Default)]
pub struct Uses {
    /// Whether only what can fail in the roots is reached.
    is_shallow: bool,
    /// The calls that were not followed because the result is an error, as it is while the callee is being written.
    failed: Vec<InstanceId>,
    by_item: FxHashMap<DefId, Vec<InstanceId>>,
    /// How many instances `by_item` has seen.
    indexed: usize,
}

impl Infer<'_> {
    /// Finds the errors that are reported in these items. From now on nothing is reached further than that takes.
    pub fn check_only(&mut self, items: &[DefId]) {
        self.instances.uses.is_shallow = true;
        self.check_items(items);
    }

    /// The instances of a function that the checked code calls.
    pub fn uses_of(&mut self, def: DefId) -> Vec<Rc<Instance>> {
        for _ in 0..MAX_FAILED_CALLS {
            let Some(failed) = self.instances.uses.failed.pop() else { break };
            self.instance(failed);
        }
        let super::Instances { all, uses, .. } = &mut self.instances;
        for ((key, _), id) in all[uses.indexed..].keys().zip(uses.indexed as u32..) {
            if let Key::Item(item, ..) = key {
                uses.by_item.entry(*item).or_default().push(InstanceId(id));
            }
        }
        uses.indexed = all.len();
        let ids = uses.by_item.get(&def).cloned().unwrap_or_default();
        ids.into_iter().map(|id| self.instance(id)).collect()
    }

    /// The item that an instance is of.
    pub fn item_of(&self, id: InstanceId) -> Option<DefId> {
        match self.instances.key(id) {
            Key::Item(def, ..) => Some(*def),
            Key::Constructor(..) | Key::Derived(..) => None,
        }
    }

    /// A function that is not generic has its errors reported in its own body, whoever calls it.
    pub(super) fn is_left_alone(&mut self, callee: InstanceId) -> bool {
        let Some(def) = self.item_of(callee).filter(|_| self.instances.uses.is_shallow) else { return false };
        self.written(def).is_fixed() || self.items.schemes.get(&def).is_some_and(|it| !it.member().is_generic())
    }

    pub(super) fn note_failed_call(&mut self, target: &Target, terms: Terms) {
        if let (Target::Item(def, constants), true) = (target, self.instances.uses.is_shallow)
            && !terms[..terms.len() - 1].iter().any(|input| self.store.has_error(*input))
        {
            let id = self.instances.intern(Key::Item(*def, terms, constants.clone()));
            self.instances.uses.failed.push(id);
        }
    }
}

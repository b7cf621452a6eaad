//! An index of the instances by their items.

use std::rc::Rc;

use dino_audit::Draft as _;
use dino_hir::Program as _;
use dino_hir::{Instance, InstanceId};
use dino_nir::DefId;
use rustc_hash::FxHashMap;

use crate::Instances;

/// Solving one call with an error can lead to another without end.
const MAX_BROKEN_CALLS: usize = 200;

#[derive(Default)]
pub struct Uses {
    by_item: FxHashMap<DefId, Vec<InstanceId>>,
    /// The calls that no search has followed because the result is an error, as while the callee is being written.
    broken: Vec<InstanceId>,
    /// How many instances have been seen.
    indexed: usize,
}

impl Uses {
    pub fn of(&mut self, instances: &Instances, item: DefId) -> Vec<Rc<Instance>> {
        self.update(instances);
        for _ in 0..MAX_BROKEN_CALLS {
            let Some(broken) = self.broken.pop() else { break };
            instances.instance(broken);
            self.update(instances);
        }
        self.by_item.get(&item).into_iter().flatten().map(|id| instances.instance(*id)).collect()
    }

    fn update(&mut self, instances: &Instances) {
        for id in instances.ids_from(self.indexed) {
            self.indexed += 1;
            let Some((item, result)) = instances.item_of(id).filter(|_| !instances.is_never_called(id)) else {
                continue;
            };
            self.by_item.entry(item).or_default().push(id);
            self.broken.extend(instances.has_error(result).then_some(id));
        }
    }
}

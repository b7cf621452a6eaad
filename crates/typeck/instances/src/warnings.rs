//! The warnings of the items that have been checked, each once however many instances its item has.

use dino_diagnostics::Diagnostic;
use dino_hir::{InstanceId, InstanceKind, Program as _};
use dino_nir::{DefId, Names};
use rustc_hash::FxHashSet;

use crate::Instances;

/// Of the `wanted` items. It looks only at what has been inferred and solved already.
pub fn warnings(instances: &Instances, wanted: &dyn Fn(DefId) -> bool) -> Vec<Diagnostic> {
    let (mut found, mut called) = (Vec::new(), FxHashSet::default());
    for id in Vec::from_iter(instances.ids_from(0).filter(|id| instances.known(*id).is_some())) {
        if let Some(item) = called_item(instances, id).filter(|item| wanted(*item)) {
            called.insert(item);
            found.extend(instance_warnings(instances, id));
        }
    }
    let uncalled = instances.catalog.inferred_items().into_iter().filter(|it| wanted(*it) && !called.contains(it));
    found.extend(uncalled.flat_map(|item| uncalled_warnings(instances, item)));
    distinct_warnings(instances.catalog.names, found)
}

/// The item of an instance, unless an argument leaves before the call is made.
pub fn called_item(instances: &Instances, id: InstanceId) -> Option<DefId> {
    instances.instance(id).item().filter(|_| !instances.is_never_called(id))
}

pub fn instance_warnings(instances: &Instances, id: InstanceId) -> Vec<Diagnostic> {
    match (&instances.instance(id).kind, called_item(instances, id)) {
        (InstanceKind::Body(_, body), Some(item)) => dino_audit::warnings(instances, item, body),
        _ => Vec::new(),
    }
}

/// What an inferred item has if it is no instance's [`called_item`]: the warnings of its body as that is for every
/// use. One whose types are all written is looked at only as an instance.
pub fn uncalled_warnings(instances: &Instances, item: DefId) -> Vec<Diagnostic> {
    if instances.solver().written(item).is_fixed() {
        return Vec::new();
    }
    let inferred = instances.catalog.inferred(&mut instances.solver(), item);
    inferred.map(|it| dino_audit::warnings(instances, item, &it.general_body(instances.names()))).unwrap_or_default()
}

/// One for each place. Which one that is does not depend on the order of `found`.
pub fn distinct_warnings(names: &dyn Names, mut found: Vec<Diagnostic>) -> Vec<Diagnostic> {
    found.sort_by_cached_key(|warning| {
        let labels = warning.labels.iter().map(|it| (names.location(it.span).0, it.span.start));
        let places: Vec<_> = labels.map(|(file, start)| (file.as_str(), start)).collect();
        (places, warning.message.clone(), warning.labels[0].message.clone())
    });
    let mut places = FxHashSet::default();
    found.retain(|warning| places.insert((warning.code, warning.labels[0].span)));
    found
}

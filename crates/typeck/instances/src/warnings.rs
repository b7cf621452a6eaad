//! The warnings of the items that have been checked, each once however many instances its item has.

use dino_diagnostics::Diagnostic;
use dino_hir::{InstanceId, InstanceKind};
use dino_nir::{DefId, Names};
use rustc_hash::FxHashSet;

use crate::Instances;

/// Code that may have warnings.
#[derive(Clone, Copy)]
pub enum Warned {
    Instance(InstanceId),
    /// The body as it is for every use, which counts only if the item has no instance.
    Item(DefId),
}

/// Of the `wanted` items. It looks only at what has been inferred and solved already.
pub fn warnings(instances: &Instances, wanted: &dyn Fn(DefId) -> bool) -> Vec<Diagnostic> {
    let (mut warned, mut has_instance) = (Vec::new(), FxHashSet::default());
    for id in instances.ids_from(0).filter(|id| !instances.is_never_called(*id)) {
        if let Some(item) = instances.known(id).and_then(|instance| instance.item()).filter(|item| wanted(*item)) {
            has_instance.insert(item);
            warned.push(Warned::Instance(id));
        }
    }
    let unused = instances.catalog.inferred_items().into_iter().filter(|it| wanted(*it) && !has_instance.contains(it));
    let found = warned.into_iter().chain(unused.map(Warned::Item)).flat_map(|code| warnings_of(instances, code));
    distinct_warnings(instances.catalog.names, found.collect())
}

pub fn warnings_of(instances: &Instances, code: Warned) -> Vec<Diagnostic> {
    match code {
        Warned::Instance(id) if instances.is_never_called(id) => Vec::new(),
        Warned::Instance(id) => match &dino_hir::Program::instance(instances, id).kind {
            InstanceKind::Body(item, body) => dino_audit::warnings(instances, *item, body),
            _ => Vec::new(),
        },
        Warned::Item(item) => {
            let inferred = instances.catalog.inferred(&mut instances.solver(), item);
            inferred
                .iter()
                .flat_map(|it| dino_audit::warnings(instances, item, &it.general_body(instances.catalog.names)))
                .collect()
        }
    }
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

//! Checking items that nothing calls.

use dino_hir::InstanceId;
use dino_items::{report_duplicates, validate};
use dino_nir::{DefId, DefKind};
use dino_solver::{ParamValues, Scheme};

use crate::builder::Builder;
use crate::implicit::Found;
use crate::table::Key;
use crate::{Instances, Search, implicit};

/// The instances of the items that are not generic.
#[derive(Default)]
pub struct Roots {
    pub all: Vec<InstanceId>,
    pub functions: Vec<InstanceId>,
}

impl Roots {
    fn add(&mut self, root: InstanceId, kind: DefKind) {
        self.all.push(root);
        self.functions.extend((kind == DefKind::Function).then_some(root));
    }
}

/// Checks items of any kind, and what they reach.
pub fn check_items(search: &mut Search, items: &[DefId]) -> Roots {
    let (instances, mut roots) = (search.instances.clone(), Roots::default());
    let catalog = &instances.catalog;
    report_duplicates(catalog, &mut instances.solver(), items);
    for item in catalog.names.with_defaults(items) {
        validate::header(catalog, &mut instances.solver(), item);
        let kind = catalog.names.def(item).kind;
        if !matches!(kind, DefKind::Function | DefKind::Const | DefKind::Global) {
            continue;
        }
        if catalog.recalled(item).is_some_and(|answers| answers.is_audited) {
            continue;
        }
        if let Some(root) = instance_checked_earlier(&instances, item) {
            search.reach_root(root);
            roots.add(root, kind);
            continue;
        }
        let Some(inferred) = catalog.inferred(&mut instances.solver(), item) else {
            let declared = declared_instance(&mut instances.builder(), item);
            declared.into_iter().for_each(|declared| search.reach_root(declared));
            continue;
        };
        let Some(found) = only_instance(&mut instances.builder(), &inferred.scheme) else {
            search.audit_for_every_use(item);
            continue;
        };
        search.reach_found(found).into_iter().for_each(|root| roots.add(root, kind));
    }
    roots
}

/// Checks a function with no parameters, or a global's value, with `never` for what its type leaves open.
pub fn check_value(search: &mut Search, def: DefId) -> Option<InstanceId> {
    let found = implicit::item_at(&mut search.instances.builder(), def, &[]);
    search.reach_found(found)
}

/// The only one of an item, which then need not be inferred.
fn instance_checked_earlier(instances: &Instances, item: DefId) -> Option<InstanceId> {
    instances.catalog.earlier()?;
    let written = instances.solver().written(item);
    let terms = match written.is_fixed() {
        true => written.shape.roots.clone(),
        false => {
            let signature = instances.catalog.recalled_signature(&mut instances.solver(), item)?;
            signature.is_ground().then(|| signature.roots.clone())?
        }
    };
    let id = instances.builder().intern(Key::Item(item, terms, ParamValues::default()));
    instances.is_checked_earlier(id).then_some(id)
}

/// Of a function with no body.
fn declared_instance(builder: &mut Builder, def: DefId) -> Option<InstanceId> {
    let is_listed = dino_solver::interfaces::owner_of(builder.catalog.names, def).is_some();
    let written = Some(builder.solver.written(def)).filter(|it| it.is_fixed() && !it.has_error && !is_listed)?;
    Some(builder.intern(Key::Item(def, written.shape.roots.clone(), ParamValues::default())))
}

pub fn only_instance(builder: &mut Builder, scheme: &Scheme) -> Option<Found> {
    match scheme.signature.result().is_ground() {
        _ if scheme.is_generic() => None,
        true => Some(Ok(builder.intern(Key::Item(scheme.def, scheme.signature.terms.clone(), ParamValues::default())))),
        // An open result may be what chooses an overload, so only a use can check it.
        false if !scheme.group.constraints.is_empty() => None,
        false => Some(implicit::item_at(builder, scheme.def, scheme.signature.params())),
    }
}

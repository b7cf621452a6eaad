//! Resolves every item and import of a file or a package, needed or not, as `dinoc check` does.

use dino_nir::{DefId, DefKind, Ident, ImportId, Names, Namespace, PkgId};
use dino_syntax::ast;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::attributes::Attributes;
use crate::definitions::{LoadedFile, Place};
use crate::items::Items;
use crate::scopes::{Defs, Found};
use crate::testing::as_test;

pub(crate) fn all_items(items: &Items, package: PkgId) -> Vec<DefId> {
    let cx = items.context();
    cx.defs.open(package.root());
    if cx.defs.origin(package).owns_its_folder() {
        cx.defs.read_all(package);
    }
    let mut by_file: FxHashMap<DefId, Vec<DefId>> = FxHashMap::default();
    loop {
        let files = cx.defs.files_read(package);
        if files.len() == by_file.len() {
            return files.iter().flat_map(|file| &by_file[&file.module]).copied().collect();
        }
        for file in files {
            by_file.entry(file.module).or_insert_with(|| resolve_file(items, &file));
        }
    }
}

pub(crate) fn resolve_file(items: &Items, file: &LoadedFile) -> Vec<DefId> {
    let cx = items.context();
    let package = file.module.package;
    let mut resolved = Vec::new();
    for def in file.defs() {
        let site = file.site(def);
        if !cx.defs.is_live(Place { package, scope: site.items }) {
            continue;
        }
        if site.default.is_some() {
            resolve(items, def);
            continue;
        }
        as_test(cx, def);
        if cx.defs.has_header(def) {
            resolve(items, def);
            resolved.push(def);
        } else if cx.defs.def(def).kind == DefKind::Module {
            check_inline_module(items, def, &file.ast[site.item]);
        }
    }
    let mut checked = FxHashSet::default();
    for id in file.imports() {
        let import = cx.defs.import(package, id);
        let place = Place { package, scope: import.scope };
        if cx.defs.is_live(place) {
            let targets = checked_targets(items, package, id);
            for module in targets
                .iter()
                .filter_map(|defs| defs.first())
                .filter(|def| def.package == package && cx.defs.module_tree().path(**def).is_some())
            {
                cx.defs.open(*module);
            }
            if let Some(name) = import.name.filter(|name| checked.insert((place, *name))) {
                check_imported_once(items, place, Ident { name, span: import.span });
            }
        }
    }
    resolved
}

fn resolve(items: &Items, item: DefId) {
    items.header(item);
    if items.has_body(item) {
        items.body(item);
    }
}

/// What an import names. One that is broken is reported.
pub(crate) fn checked_targets(items: &Items, package: PkgId, import: ImportId) -> Vec<Defs> {
    let cx = items.context();
    let targets = cx.lookups.imports().targets(package, import);
    targets.inspect_err(|miss| cx.errors.report_as_is(miss)).unwrap_or_default()
}

/// Reports a clash between the imports and definitions of one name, without counting as a use of them.
fn check_imported_once(items: &Items, place: Place, name: Ident) {
    let cx = items.context();
    let imports = cx.defs.with_items(place, |items| items.named_imports[&name.name].clone());
    for namespace in [Namespace::Modules, Namespace::Types, Namespace::Variables] {
        let defined = cx.defs.with_items(place, |items| items.defined(namespace, name.name).iter().copied().collect());
        let (mut parts, mut last_import) = (vec![defined], None);
        for id in &imports {
            let imported = cx.lookups.imports().imported(place.package, *id, namespace).unwrap_or_default().defs;
            if !imported.is_empty() {
                last_import = Some(cx.defs.import(place.package, *id).span);
                parts.push(imported);
            }
        }
        let found = Found { defs: Defs::union(&parts), by_wildcard: false, last_import };
        if let Err(miss) = found.single(name) {
            cx.errors.report_as_is(&miss);
        }
    }
}

fn check_inline_module(items: &Items, module: DefId, item: &ast::Item) {
    let cx = items.context();
    let Attributes { errors, .. } = Attributes::read(&item.attributes, module.package);
    errors.into_iter().for_each(|error| cx.errors.report_once(error));
    cx.errors.check_unique(module);
    let def = cx.defs.def(module);
    if cx.defs.origin(module.package).owns_its_folder()
        && let Some(file) = def.parent.and_then(|parent| cx.defs.child_module(parent, def.name))
    {
        cx.errors.report_duplicate(file, module);
    }
}

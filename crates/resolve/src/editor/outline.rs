//! What tools ask about the definitions of a source package, apart from any use of them. Nothing here is reported.

use std::sync::Arc;

use dino_arena::Name;
use dino_nir::{DefId, DefKind, Ident, Namespace, PkgId};
use dino_syntax::ast;

use crate::definitions::Origin;
use crate::everything::all_items;
use crate::items::Items;
use crate::scopes::{View, Wanted, Within};
use crate::sources::Layout;

pub(crate) fn syntax(items: &Items, def: DefId) -> Option<(Arc<ast::File>, Option<ast::ItemId>)> {
    let cx = items.context();
    Some((cx.defs.file_of(def)?.ast.clone(), cx.defs.site(def).map(|(_, site)| site.item)))
}

pub(crate) fn docs(items: &Items, def: DefId) -> String {
    let cx = items.context();
    let text_of = |docs: &Option<ast::Docs>| docs.as_ref().map(|docs| docs.text.clone()).unwrap_or_default();
    let Some((file, item)) = syntax(items, def) else { return String::new() };
    let Some(item) = item.map(|item| &file[item]) else { return text_of(&file.root.docs) };
    match (&item.kind, cx.defs.def(def).kind) {
        (ast::ItemKind::Enum(declared), DefKind::Variant(position)) => {
            text_of(&declared.variants.items[position as usize].docs)
        }
        (ast::ItemKind::Module { module, .. }, _) => {
            format!("{}\n\n{}", text_of(&item.docs), text_of(&module.docs))
        }
        _ => text_of(&item.docs),
    }
}

pub(crate) fn file_module(items: &Items, package: PkgId, path: &[Name]) -> Option<DefId> {
    let cx = items.context();
    let module = path.iter().try_fold(package.root(), |module, name| cx.defs.child_module(module, *name))?;
    cx.defs.open(module);
    cx.defs.file_of(module).and(Some(module))
}

pub(crate) fn file_modules(items: &Items, package: PkgId) -> Vec<DefId> {
    let cx = items.context();
    match cx.defs.origin(package) {
        Origin::Source(Layout::LoneFile) => all_items(items, package),
        _ => cx.defs.read_all(package),
    };
    cx.defs.files_read(package).iter().map(|file| file.module).collect()
}

pub(crate) fn re_exports(items: &Items, module: DefId) -> Vec<(Name, DefId)> {
    let cx = items.context();
    let place = cx.defs.open(module);
    let scopes = cx.lookups.imports().with_wildcard_targets([(place, View::Public)]);
    let mut exports = Vec::new();
    for namespace in Namespace::ALL {
        let names_in = |(scope, _): &(_, _)| cx.defs.with_items(*scope, |items| Vec::from_iter(items.names(namespace)));
        let mut names: Vec<Name> = scopes.iter().flat_map(names_in).collect();
        names.sort_unstable();
        names.dedup();
        for name in names {
            let found = cx.lookups.imports().in_scope(place, name, namespace, View::Public).unwrap_or_default();
            let is_own = |def: &DefId| cx.defs.def(*def).parent == Some(module) && cx.defs.def(*def).name == name;
            exports.extend(found.defs.iter().copied().filter(|def| !is_own(def)).map(|def| (name, def)));
        }
    }
    exports.sort_by_key(|(name, _)| *name);
    exports
}

pub(crate) fn look_up(items: &Items, module: DefId, path: &[Name]) -> Option<DefId> {
    let cx = items.context();
    let (place, span) = (cx.defs.open(module), cx.defs.def(module).span);
    let path: Vec<Ident> = path.iter().map(|&name| Ident { name, span }).collect();
    let (&last, prefix) = path.split_last()?;
    let find = |within| {
        let item = |namespace| cx.lookups.find(place, within, last.name, namespace).ok()?.defs.first().copied();
        let item = [Namespace::Types, Namespace::Functions, Namespace::Variables].into_iter().find_map(item);
        item.or_else(|| cx.lookups.module_at(place, within, last).ok()?)
    };
    if prefix.is_empty() {
        return find(Within::Scope(place));
    }
    let member = |owner| cx.members.of_type(place, cx.lookups.behind_aliases(owner), last.name).first().copied();
    let found = cx.lookups.search(place, prefix, |owner| Ok(find(Within::Def(owner)).or_else(|| member(owner))));
    found.ok()?.or_missing(last, Wanted::Anything).ok()
}

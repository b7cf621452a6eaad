//! What tools ask about the definitions of a source package, apart from any use of them. Nothing here is reported.

use std::sync::Arc;

use dino_arena::Name;
use dino_nir::{DefId, DefKind, Ident, Namespace, PkgId};
use dino_syntax::ast;

use crate::context::Context;
use crate::definitions::Origin;
use crate::items::Items;
use crate::roots::Roots;
use crate::scopes::{View, Wanted, Within};
use crate::sources::Layout;

pub(crate) struct Outline<'a> {
    items: &'a Items,
    cx: Context<'a>,
}

impl<'a> Outline<'a> {
    pub fn new(items: &'a Items) -> Self {
        Self { items, cx: items.context() }
    }

    pub fn syntax(&self, def: DefId) -> Option<(Arc<ast::File>, Option<ast::ItemId>)> {
        Some((self.cx.defs.file_of(def)?.ast.clone(), self.cx.defs.site(def).map(|(_, site)| site.item)))
    }

    pub fn docs(&self, def: DefId) -> String {
        let text_of = |docs: &Option<ast::Docs>| docs.as_ref().map(|docs| docs.text.clone()).unwrap_or_default();
        let Some((file, item)) = self.syntax(def) else { return String::new() };
        let Some(item) = item.map(|item| &file[item]) else { return text_of(&file.root.docs) };
        match (&item.kind, self.cx.defs.def(def).kind) {
            (ast::ItemKind::Enum(declared), DefKind::Variant(position)) => {
                text_of(&declared.variants.items[position as usize].docs)
            }
            (ast::ItemKind::Module { module, .. }, _) => {
                format!("{}\n\n{}", text_of(&item.docs), text_of(&module.docs))
            }
            _ => text_of(&item.docs),
        }
    }

    pub fn file_module(&self, package: PkgId, path: &[Name]) -> Option<DefId> {
        let module = path.iter().try_fold(package.root(), |module, name| self.cx.defs.child_module(module, *name))?;
        self.cx.defs.open(module);
        self.cx.defs.file_of(module).and(Some(module))
    }

    pub fn file_modules(&self, package: PkgId) -> Vec<DefId> {
        match self.cx.defs.origin(package) {
            Origin::Source(Layout::LoneFile) => Roots::new(self.items).all_items(package),
            _ => self.cx.defs.read_all(package),
        };
        self.cx.defs.files_read(package).iter().map(|file| file.module).collect()
    }

    pub fn re_exports(&self, module: DefId) -> Vec<(Name, DefId)> {
        let place = self.cx.defs.open(module);
        let scopes = self.cx.lookups.imports().with_wildcard_targets([(place, View::Public)]);
        let mut exports = Vec::new();
        for namespace in Namespace::ALL {
            let names_in =
                |(scope, _): &(_, _)| self.cx.defs.with_items(*scope, |items| Vec::from_iter(items.names(namespace)));
            let mut names: Vec<Name> = scopes.iter().flat_map(names_in).collect();
            names.sort_unstable();
            names.dedup();
            for name in names {
                let found =
                    self.cx.lookups.imports().in_scope(place, name, namespace, View::Public).unwrap_or_default();
                let is_own =
                    |def: &DefId| self.cx.defs.def(*def).parent == Some(module) && self.cx.defs.def(*def).name == name;
                exports.extend(found.defs.iter().copied().filter(|def| !is_own(def)).map(|def| (name, def)));
            }
        }
        exports.sort_by_key(|(name, _)| *name);
        exports
    }

    pub fn look_up(&self, module: DefId, path: &[Name]) -> Option<DefId> {
        let (place, span) = (self.cx.defs.open(module), self.cx.defs.def(module).span);
        let path: Vec<Ident> = path.iter().map(|&name| Ident { name, span }).collect();
        let (&last, prefix) = path.split_last()?;
        let find = |within| {
            let item =
                |namespace| self.cx.lookups.find(place, within, last.name, namespace).ok()?.defs.first().copied();
            let item = [Namespace::Types, Namespace::Functions, Namespace::Variables].into_iter().find_map(item);
            item.or_else(|| self.cx.lookups.module_at(place, within, last).ok()?)
        };
        if prefix.is_empty() {
            return find(Within::Scope(place));
        }
        let member =
            |owner| self.cx.members.of_type(place, self.cx.lookups.behind_aliases(owner), last.name).first().copied();
        let found =
            self.cx.lookups.search(place, prefix, |owner| Ok(find(Within::Def(owner)).or_else(|| member(owner))));
        found.ok()?.or_missing(last, Wanted::Anything).ok()
    }
}

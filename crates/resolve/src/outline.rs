//! What tools ask about the definitions of a source package, apart from any use of them. Nothing here is reported.

use std::sync::Arc;

use dino_arena::Name;
use dino_nir::{DefId, DefKind, Ident, Names, Namespace, PkgId};
use dino_syntax::ast;

use crate::lookup::{View, Wanted, Within};
use crate::{Layout, Origin, Resolver};

impl Resolver {
    pub fn is_source(&self, package: PkgId) -> bool {
        matches!(self.origin(package), Origin::Source(_))
    }

    /// Each under the name by which the package's code calls it, without `prim` and `std`.
    pub fn dependencies(&self, package: PkgId) -> Vec<(Name, PkgId)> {
        self.packages.borrow()[package].dependencies.clone()
    }

    /// Every definition, modules included, in written order and each before those inside it.
    pub fn definitions(&self, package: PkgId) -> Vec<DefId> {
        self.all_defs(package)
    }

    /// The file that a definition is written in, and its item there unless it is that file. A variant gives its enum.
    pub fn syntax(&self, def: DefId) -> Option<(Arc<ast::File>, Option<ast::ItemId>)> {
        Some((self.file_of(def)?.ast.clone(), self.site(def).map(|(_, site)| site.item)))
    }

    /// Its documentation comment, in Markdown.
    pub fn docs(&self, def: DefId) -> String {
        let text_of = |docs: &Option<ast::Docs>| docs.as_ref().map(|docs| docs.text.clone()).unwrap_or_default();
        let Some((file, item)) = self.syntax(def) else { return String::new() };
        let Some(item) = item.map(|item| &file[item]) else { return text_of(&file.root.docs) };
        match (&item.kind, self.def(def).kind) {
            (ast::ItemKind::Enum(declared), DefKind::Variant(position)) => {
                text_of(&declared.variants.items[position as usize].docs)
            }
            (ast::ItemKind::Module { module, .. }, _) => {
                format!("{}\n\n{}", text_of(&item.docs), text_of(&module.docs))
            }
            _ => text_of(&item.docs),
        }
    }

    /// The module that is the file at `path`, which is read.
    pub fn file_module(&self, package: PkgId, path: &[Name]) -> Option<DefId> {
        let module = path.iter().try_fold(package.root(), |module, name| self.child_module(module, *name))?;
        self.open(module);
        self.file_of(module).and(Some(module))
    }

    /// The modules that are the files of a source package; of a lone file, those that it uses.
    pub fn file_modules(&self, package: PkgId) -> Vec<DefId> {
        match self.origin(package) {
            Origin::Source(Layout::LoneFile) => self.all_items(package),
            _ => self.read_all(package),
        };
        self.files_read(package).iter().map(|file| file.module).collect()
    }

    /// What other packages can name in a module through its `pub use`, sorted by name.
    pub fn re_exports(&self, module: DefId) -> Vec<(Name, DefId)> {
        let place = self.open(module);
        let scopes = self.with_wildcard_targets([(place, View::Public)]);
        let mut exports = Vec::new();
        for namespace in Namespace::ALL {
            let names_in =
                |(scope, _): &(_, _)| self.with_items(*scope, |items| Vec::from_iter(items.names(namespace)));
            let mut names: Vec<Name> = scopes.iter().flat_map(names_in).collect();
            names.sort_unstable();
            names.dedup();
            for name in names {
                let found = self.in_scope(place, name, namespace, View::Public).unwrap_or_default();
                let is_own = |def: &DefId| self.def(*def).parent == Some(module) && self.def(*def).name == name;
                exports.extend(found.defs.into_iter().filter(|def| !is_own(def)).map(|def| (name, def)));
            }
        }
        exports.sort_by_key(|(name, _)| *name);
        exports
    }

    /// What `path` would name if it were written in `module`: a type before a function, a value or a module.
    pub fn look_up(&self, module: DefId, path: &[Name]) -> Option<DefId> {
        let (place, span) = (self.open(module), self.def(module).span);
        let path: Vec<Ident> = path.iter().map(|&name| Ident { name, span }).collect();
        let (&last, prefix) = path.split_last()?;
        let find = |within| {
            let item = |namespace| self.find(place, within, last.name, namespace).ok()?.defs.first().copied();
            let item = [Namespace::Types, Namespace::Functions, Namespace::Variables].into_iter().find_map(item);
            item.or_else(|| self.module_at(place, within, last).ok()?)
        };
        if prefix.is_empty() {
            return find(Within::Scope(place));
        }
        let member = |owner| self.members_of(place, self.behind_aliases(owner), last.name).first().copied();
        let found = self.search(place, prefix, |owner| Ok(find(Within::Def(owner)).or_else(|| member(owner))));
        found.ok()?.or_missing(last, Wanted::Anything).ok()
    }

    /// The named type that an `impl` block extends.
    pub fn extended_type(&self, block: DefId) -> Option<DefId> {
        self.behind_aliases(block)
    }
}

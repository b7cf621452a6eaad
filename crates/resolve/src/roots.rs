//! Where checking starts: `main`, a library's public items, or everything.

use dino_arena::Name;
use dino_diagnostics::{Code, Diagnostic};
use dino_nir::{DefId, DefKind, Ident, ImportId, Names, Namespace, PkgId};
use dino_syntax::ast;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::attributes::Attributes;
use crate::lookup::{Found, Place, View};
use crate::modules::LoadedFile;
use crate::{Layout, Origin, Resolver};

/// What a dependent can reach of a library.
pub(crate) struct Reach {
    pub roots: Vec<DefId>,
    /// The roots, and whatever their NIR names, and so on.
    pub reached: FxHashSet<DefId>,
}

impl Resolver {
    /// The `main` of the root module that takes no parameters. If there is none, that is reported.
    pub fn main(&self, package: PkgId) -> Option<DefId> {
        let root = self.open(package.root());
        let name = Name::from("main");
        let set = match self.in_scope(root, name, Namespace::Functions, View::Everything) {
            Ok(found) => found.defs,
            Err(miss) => {
                self.report_as_is(&miss, &mut std::iter::empty());
                return None;
            }
        };
        let is_entry = |def: &DefId| match &self.header(*def).kind {
            dino_nir::HeaderKind::Function(it) => it.params.is_empty() && it.link.is_none(),
            _ => false,
        };
        let mut entries = set.iter().copied().filter(is_entry);
        if let Some(main) = entries.next() {
            entries.for_each(|other| self.report_duplicate(main, other));
            return Some(main);
        }
        if self.file_of(package.root()).is_some_and(|file| self.may_have_lost(&file, name)) {
            return None;
        }
        self.report(match set.first() {
            Some(def) => Diagnostic::error(Code::NoMain, "the program has no `fn main()` without parameters")
                .label(self.def(*def).span, "a program cannot start here")
                .help("write `fn main() { … }`, and read the arguments with `std::env::args()`"),
            None => Diagnostic::error(Code::NoMain, "the program has no `main` function")
                .label(self.def(package.root()).span, "expected in this file")
                .help("add `fn main() { … }`"),
        });
        None
    }

    /// Resolves every item and import of a source package that is in no dead branch, and gives those that have a header.
    /// Of a lone file, it does so for that file and the modules that it uses.
    pub fn all_items(&self, package: PkgId) -> Vec<DefId> {
        self.open(package.root());
        if let Origin::Source(Layout::Package) = self.origin(package) {
            self.read_all(package);
        }
        let mut items: FxHashMap<DefId, Vec<DefId>> = FxHashMap::default();
        loop {
            let files = self.files_read(package);
            if files.len() == items.len() {
                return files.iter().flat_map(|file| &items[&file.module]).copied().collect();
            }
            for file in files {
                items.entry(file.module).or_insert_with(|| self.resolve_file(&file));
            }
        }
    }

    /// As [`Resolver::all_items`], for the one file that a definition is in, or is.
    pub fn items_of_file(&self, def: DefId) -> Vec<DefId> {
        self.file_of(def).map(|file| self.resolve_file(&file)).unwrap_or_default()
    }

    /// The public items of a source package, re-exports included, and the members that a dependent could call.
    pub fn library_roots(&self, package: PkgId) -> Vec<DefId> {
        self.reach(package).roots
    }

    pub(crate) fn reach(&self, package: PkgId) -> Reach {
        if package.is_builtin() {
            let roots = self.all_items(package);
            return Reach { reached: roots.iter().copied().collect(), roots };
        }
        let all = self.all_defs(package);
        let mut roots: FxHashSet<DefId> = self.public_items(package, &all);
        // No value of a type that nothing names can exist, so its members wait until the type is reached.
        let mut waiting: FxHashMap<DefId, Vec<DefId>> = FxHashMap::default();
        for (member, block) in all.iter().filter_map(|def| Some((*def, self.block_of(*def)?))) {
            match self.behind_aliases(block).filter(|ty| ty.package == package) {
                Some(ty) => waiting.entry(ty).or_default().push(member),
                None => roots.extend([member]),
            }
        }
        let mut pending: Vec<DefId> = all.iter().copied().filter(|def| roots.contains(def)).collect();
        let mut reached = FxHashSet::default();
        while let Some(def) = pending.pop() {
            if def.package != package || !reached.insert(def) {
                continue;
            }
            let members = waiting.remove(&def).unwrap_or_default();
            roots.extend(&members);
            pending.extend(members);
            self.each_named(def, |named| pending.push(named));
        }
        Reach { roots: all.into_iter().filter(|def| roots.contains(def) && self.has_header(*def)).collect(), reached }
    }

    /// The `impl` block or `extern` type that a definition is a member of.
    pub(crate) fn block_of(&self, def: DefId) -> Option<DefId> {
        self.site(def).filter(|(_, site)| site.scope != site.items).and(self.def(def).parent)
    }

    /// Resolves an item, and calls `visit` on each definition that it cannot do without.
    pub(crate) fn each_named(&self, def: DefId, mut visit: impl FnMut(DefId)) {
        if !self.has_header(def) {
            return self.def(def).parent.into_iter().for_each(visit);
        }
        self.block_of(def).into_iter().for_each(&mut visit);
        self.header(def).code.each_def(&mut visit);
        if self.has_body(def) {
            self.body(def).code.each_def(visit);
        }
    }

    /// Whether a scope is outside every dead branch. The items around it must have been resolved.
    pub(crate) fn is_live(&self, place: Place) -> bool {
        if self.with_items(place, |items| items.outer.is_some()) {
            return self.is_entered(place);
        }
        self.site(self.owner(place)).is_none_or(|(_, site)| self.is_live(Place { scope: site.items, ..place }))
    }

    fn public_items(&self, package: PkgId, all: &[DefId]) -> FxHashSet<DefId> {
        let mut contents: FxHashMap<DefId, Vec<DefId>> = FxHashMap::default();
        for def in all.iter().filter(|def| self.def(**def).public) {
            contents.entry(self.def(*def).parent.unwrap_or(*def)).or_default().push(*def);
        }
        let mut public = FxHashSet::default();
        let mut pending = vec![package.root()];
        while let Some(def) = pending.pop() {
            if def.package != package || !public.insert(def) || self.def(def).kind != DefKind::Module {
                continue;
            }
            pending.extend(contents.remove(&def).into_iter().flatten());
            let mut imports: Vec<ImportId> = self.with_items(self.open(def), |items| {
                items.named_imports.values().flatten().chain(&items.wildcards).copied().collect()
            });
            imports.sort_unstable();
            for import in imports.into_iter().filter(|import| self.import(package, *import).public) {
                pending.extend(self.checked_targets(package, import));
            }
        }
        public
    }

    pub(crate) fn resolve_file(&self, file: &LoadedFile) -> Vec<DefId> {
        let package = file.module.package;
        let mut items = Vec::new();
        for def in file.defs() {
            let site = self.modules.borrow().sites[&def];
            if !self.is_live(Place { package, scope: site.items }) {
                continue;
            }
            self.as_test(def);
            if self.has_header(def) {
                self.each_named(def, |_| {});
                items.push(def);
            } else if self.def(def).kind == DefKind::Module {
                self.check_inline_module(def, &file.ast[site.item]);
            }
        }
        for id in file.imports() {
            let import = self.import(package, id);
            let place = Place { package, scope: import.scope };
            if self.is_live(place) {
                let targets = self.checked_targets(package, id);
                for module in targets.iter().filter(|def| def.package == package && self.module_path(**def).is_some()) {
                    self.open(*module);
                }
                import
                    .name
                    .into_iter()
                    .for_each(|name| self.check_imported_once(place, Ident { name, span: import.span }));
            }
        }
        items
    }

    fn checked_targets(&self, package: PkgId, import: ImportId) -> Vec<DefId> {
        let targets = self.import_targets(package, import);
        targets.inspect_err(|miss| self.report_as_is(miss, &mut std::iter::empty())).unwrap_or_default()
    }

    /// Reports a clash between the imports and definitions of one name, without counting as a use of them.
    fn check_imported_once(&self, place: Place, name: Ident) {
        let imports = self.with_items(place, |items| items.named_imports[&name.name].clone());
        for namespace in [Namespace::Modules, Namespace::Types, Namespace::Variables] {
            let defs = self.with_items(place, |items| items.defined(namespace, name.name).into());
            let mut found = Found { defs, ..Found::default() };
            for id in &imports {
                let imported = self.imported(place.package, *id, namespace).unwrap_or_default();
                if !imported.is_empty() {
                    found.last_import = Some(self.import(place.package, *id).span);
                    found.merge(imported);
                }
            }
            if let Err(miss) = found.single(name) {
                self.report_as_is(&miss, &mut std::iter::empty());
            }
        }
    }

    fn check_inline_module(&self, module: DefId, item: &ast::Item) {
        Attributes::read(&item.attributes, module.package).errors.into_iter().for_each(|error| self.report_once(error));
        self.check_unique(module);
        let def = self.def(module);
        if let Origin::Source(Layout::Package) = self.origin(module.package)
            && let Some(file) = def.parent.and_then(|parent| self.child_module(parent, def.name))
        {
            self.report_duplicate(file, module);
        }
    }
}

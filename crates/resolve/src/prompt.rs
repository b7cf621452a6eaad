//! The scope of a REPL: one module of a package, which grows by an entry at a time.
//!
//! An entry's items are in a scope of their own, inside the module's, which is inside the package's root. They are
//! resolved in full at once, so later entries may give the module's names new meanings.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use dino_arena::Name;
use dino_diagnostics::{FileId, SourceFile};
use dino_nir::{DefId, DefKind, Ident, Names, Namespace, PkgId};
use dino_syntax::ast;
use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::definitions::{Change, LoadedFile, Place};
use crate::everything::resolve_file;
use crate::items::Items;
use crate::members::without_repeats;
use crate::scopes::{View, Within};

pub struct Prompt<'a> {
    items: &'a Items,
    cx: Context<'a>,
    module: DefId,
    /// The module's scope.
    around: Place,
    /// How many types of each name have been replaced.
    replaced_types: RefCell<FxHashMap<Name, u32>>,
}

/// Items that have been resolved at the prompt, and must now be accepted or discarded.
pub struct Draft {
    /// Those that have a header, inner ones too.
    pub items: Vec<DefId>,
    place: Place,
    file: Rc<LoadedFile>,
    /// What the module had under each name for which the draft has a member.
    members_before: Vec<(Name, Vec<DefId>)>,
}

impl Draft {
    pub fn has_members(&self) -> bool {
        !self.members_before.is_empty()
    }
}

impl<'a> Prompt<'a> {
    pub(crate) fn open(items: &'a Items, package: PkgId) -> Self {
        let cx = items.context();
        let (root, name) = (cx.defs.open(package.root()), cx.defs.packages()[package].name);
        let own_name = Ident { name, span: cx.defs.def(package.root()).span };
        let is_name_free = matches!(cx.lookups.module_at(root, Within::Scope(root), own_name), Ok(None));
        let module = cx.defs.growing().add(package.root(), Name::from("<repl>"));
        // Errors are reported once, so an entry must not be the first to read a file.
        cx.defs.module_tree().seal(package);
        let prompt = Self { items, cx, module, around: cx.defs.open(module), replaced_types: RefCell::default() };
        if is_name_free {
            prompt.redefine(prompt.around, Namespace::Modules, name, vec![package.root()]);
        }
        prompt
    }

    pub fn module(&self) -> DefId {
        self.module
    }

    pub fn add_text(&self, name: String, text: String) -> FileId {
        self.cx.defs.sources().add_file(Arc::new(SourceFile::new(name, text)))
    }

    /// Resolves `items` of a tree with no syntax errors. A global among them is not in scope for its own value. An
    /// older function or member of the same name stays beside a new one, unless `supersedes(new, old)`.
    pub fn draft(
        &self,
        ast: &Arc<ast::File>,
        items: &[ast::ItemId],
        supersedes: impl Fn(DefId, DefId) -> bool,
    ) -> Draft {
        let Self { module, around, .. } = *self;
        let (place, file) = self.cx.defs.growing().append(module, ast.clone(), items);

        let survives = |new: &[DefId], old: &DefId| !new.iter().any(|new| supersedes(*new, *old));
        for (name, new) in self.by_name(self.top_level(&file, place, DefKind::Function)) {
            let mut old = self.cx.defs.with_items(around, |items| items.defined(Namespace::Functions, name).to_vec());
            old.retain(|old| self.cx.defs.def(*old).module == module && survives(&new, old));
            self.redefine(place, Namespace::Functions, name, [old, new].concat());
        }
        let mut members_before = Vec::new();
        let is_member = |def: &DefId| {
            self.cx.defs.def(*def).module == module
                && self.cx.defs.block_of(*def).is_some()
                && !self.cx.defs.is_default(*def)
        };
        for (name, new) in self.by_name(file.defs().filter(is_member).collect()) {
            let mut old = self.items.members(module, name);
            old.retain(|member| !new.contains(member));
            let kept: Vec<DefId> = old.iter().copied().filter(|old| survives(&new, old)).collect();
            self.cx.defs.growing().change(Change::SetMembers(module, name, [kept, new].concat()));
            members_before.push((name, old));
        }
        for global in self.top_level(&file, place, DefKind::Global) {
            self.items.header(global);
            self.redefine(place, Namespace::Variables, self.cx.defs.def(global).name, Vec::new());
        }
        let items = resolve_file(self.items, &file);
        // These answers are found on demand, and must be those of today's names.
        for item in self.items.with_defaults(&items) {
            self.cx.lookups.behind_aliases(item);
            self.items.extension_modules(item);
            self.items.unique_path(item);
        }
        Draft { items, place, file, members_before }
    }

    /// Shows the draft's names to later entries, in place of what they meant.
    pub fn accept(&self, draft: Draft) {
        let Self { module, around, .. } = *self;
        let scopes = self.cx.lookups.imports().with_wildcard_targets([(draft.place, View::Everything)]);
        let mut names = Vec::new();
        for (place, _) in &scopes {
            self.cx.defs.with_items(*place, |items| names.extend(items.all_names()));
        }
        let owners = scopes.iter().map(|(place, _)| self.cx.defs.owner(*place));
        let imported =
            without_repeats(owners.filter(|it| *it != module && self.cx.defs.def(*it).kind == DefKind::Module));
        imported.iter().for_each(|imported| names.extend(self.cx.defs.module_tree().child_names(*imported)));
        self.cx.defs.growing().change(Change::Extend(module, imported));
        let meanings = |name| {
            let meaning =
                |namespace| self.cx.lookups.imports().in_scope(draft.place, name, namespace, View::Everything);
            (name, Namespace::ALL.map(|namespace| (namespace, meaning(namespace).unwrap_or_default().defs.to_vec())))
        };
        for (name, meanings) in names.into_iter().map(meanings).collect::<Vec<_>>() {
            let is_value = |namespace| matches!(namespace, Namespace::Functions | Namespace::Variables);
            let has_value = meanings.iter().any(|(namespace, defs)| is_value(*namespace) && !defs.is_empty());
            for (namespace, defs) in meanings {
                if namespace == Namespace::Types && !defs.is_empty() {
                    self.number_replaced_type(name, &defs);
                }
                if !defs.is_empty() || has_value && is_value(namespace) {
                    self.redefine(around, namespace, name, defs);
                }
            }
        }
        for global in self.top_level(&draft.file, draft.place, DefKind::Global) {
            self.redefine(around, Namespace::Functions, self.cx.defs.def(global).name, Vec::new());
            self.redefine(around, Namespace::Variables, self.cx.defs.def(global).name, vec![global]);
        }
    }

    pub fn discard(&self, draft: Draft) {
        draft
            .members_before
            .into_iter()
            .for_each(|(name, members)| self.cx.defs.growing().change(Change::SetMembers(self.module, name, members)));
    }

    /// The functions that `name` stands for among the entries that have been accepted.
    pub fn overloads(&self, name: Name) -> Vec<DefId> {
        self.cx.defs.with_items(self.around, |items| items.defined(Namespace::Functions, name).to_vec())
    }

    fn top_level(&self, file: &LoadedFile, place: Place, kind: DefKind) -> Vec<DefId> {
        let is_on_top = |def: &DefId| {
            self.cx.defs.site(*def).is_some_and(|(_, site)| site.scope == place.scope && site.default.is_none())
        };
        file.defs().filter(|def| self.cx.defs.def(*def).kind == kind).filter(is_on_top).collect()
    }

    fn by_name(&self, mut defs: Vec<DefId>) -> Vec<(Name, Vec<DefId>)> {
        let name = |def: &DefId| self.cx.defs.def(*def).name;
        defs.sort_by_key(name);
        defs.chunk_by(|a, b| name(a) == name(b)).map(|set| (name(&set[0]), set.to_vec())).collect()
    }

    fn redefine(&self, place: Place, namespace: Namespace, name: Name, defs: Vec<DefId>) {
        self.cx.defs.growing().change(Change::Define(place, namespace, name, defs));
    }

    /// Values of the type that `name` has meant may live on, so it becomes `P#1` to tell it from the new `P`.
    fn number_replaced_type(&self, name: Name, new: &[DefId]) {
        let Self { module, around, .. } = *self;
        let old = self.cx.defs.with_items(around, |items| items.defined(Namespace::Types, name).first().copied());
        let is_replaced = |old: &DefId| !new.contains(old) && self.cx.defs.def(*old).module == module;
        if let Some(old) = old.filter(is_replaced).filter(|old| self.cx.defs.def(*old).name == name) {
            let number = *self.replaced_types.borrow_mut().entry(name).and_modify(|it| *it += 1).or_insert(1);
            self.cx.defs.growing().change(Change::Rename(old, format!("{name}#{number}").into()));
        }
    }
}

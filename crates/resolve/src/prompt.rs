//! The scope of a REPL: one module of a package, which grows by an entry at a time.
//!
//! An entry's items are in a scope of their own, inside the module's, which is inside the package's root. They are
//! resolved in full at once, so later entries may give the module's names new meanings.

use std::rc::Rc;
use std::sync::Arc;

use dino_arena::Name;
use dino_diagnostics::{FileId, SourceFile};
use dino_nir::{Def, DefId, DefKind, Ident, Items, Names, Namespace, PkgId, ScopeKind};
use dino_syntax::ast;
use rustc_hash::FxHashMap;

use crate::Resolver;
use crate::lookup::{Place, View, Within};
use crate::modules::LoadedFile;

#[derive(Default)]
pub(crate) struct Prompt {
    pub module: Option<DefId>,
    /// Of each definition that has been entered. Several drafts may share one text.
    pub files: FxHashMap<DefId, Rc<LoadedFile>>,
    /// The modules that entries have imported by wildcard.
    pub extensions: Vec<DefId>,
    /// How many types of each name have been replaced.
    replaced_types: FxHashMap<Name, u32>,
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

impl Resolver {
    /// Makes the prompt's module in a source package. Files of it that have not been asked for stay unknown from now on.
    pub fn open_prompt(&self, package: PkgId) -> DefId {
        let (root, own_name) = (self.open(package.root()), self.packages.borrow()[package].name);
        let (name, parent, span) = (Name::from("<repl>"), Some(package.root()), self.def(package.root()).span);
        let is_name_free =
            matches!(self.module_at(root, Within::Scope(root), Ident { name: own_name, span }), Ok(None));
        let mut packages = self.packages.borrow_mut();
        let (module, kind) = (packages.next_def(package), DefKind::Module);
        packages
            .define(package, Def { name, kind, parent, module, span, public: false, allow_unused: true, lang: None });
        let tree = &mut packages[package].tree;
        let scope = tree.add(ScopeKind::Module(Box::new(Items::inside(root.scope))), None, module);
        if is_name_free {
            tree.define(scope, Namespace::Modules, own_name, package.root());
        }
        packages[package].scopes.insert(module.index, scope);
        self.enter(Place { package, scope });
        self.prompt.borrow_mut().module = Some(module);
        module
    }

    pub fn add_entry_text(&self, name: String, text: String) -> FileId {
        self.sources.add_file(Arc::new(SourceFile::new(name, text)))
    }

    /// Resolves `items` of a tree with no syntax errors. A global among them is not in scope for its own value. An
    /// older function or member of the same name stays beside a new one, unless `supersedes(new, old)`.
    pub fn draft(
        &self,
        ast: &Arc<ast::File>,
        items: &[ast::ItemId],
        supersedes: impl Fn(DefId, DefId) -> bool,
    ) -> Draft {
        let (module, around) = self.prompt_scope();
        let kind = ScopeKind::Block(Some(Box::new(Items::inside(around.scope))));
        let scope = self.packages.borrow_mut()[module.package].tree.add(kind, Some(around.scope), module);
        let place = Place { scope, ..around };
        self.enter(place);
        self.misses.take();
        let file = Rc::new(self.collect_in(module, scope, ast.clone(), items, Vec::new()));
        self.prompt.borrow_mut().files.extend(file.defs().map(|def| (def, file.clone())));

        let survives = |new: &[DefId], old: &DefId| !new.iter().any(|new| supersedes(*new, *old));
        for (name, new) in self.by_name(self.top_level(&file, place, DefKind::Function)) {
            let mut old = self.with_items(around, |items| items.defined(Namespace::Functions, name).to_vec());
            old.retain(|old| self.def(*old).module == module && survives(&new, old));
            self.redefine(place, Namespace::Functions, name, [old, new].concat());
        }
        let mut members_before = Vec::new();
        let is_member = |def: &DefId| self.def(*def).module == module && self.block_of(*def).is_some();
        for (name, new) in self.by_name(file.defs().filter(is_member).collect()) {
            let mut old = self.members(module, name);
            old.retain(|member| !new.contains(member));
            let kept: Vec<DefId> = old.iter().copied().filter(|old| survives(&new, old)).collect();
            self.set_members(module, name, [kept, new].concat());
            members_before.push((name, old));
        }
        for global in self.top_level(&file, place, DefKind::Global) {
            self.header(global);
            self.redefine(place, Namespace::Variables, self.def(global).name, Vec::new());
        }
        let items = self.resolve_file(&file);
        // These answers are found on demand, and must be those of today's names.
        for &item in &items {
            self.behind_aliases(item);
            self.extensions_of(item);
            self.path_of(item);
        }
        Draft { items, place, file, members_before }
    }

    /// Shows the draft's names to later entries, in place of what they meant.
    pub fn accept(&self, draft: Draft) {
        let (module, around) = self.prompt_scope();
        self.visible.take();
        let scopes = self.with_wildcard_targets([(draft.place, View::Everything)]);
        let mut names = Vec::new();
        for (place, _) in &scopes {
            self.with_items(*place, |items| names.extend(Namespace::ALL.into_iter().flat_map(|it| items.names(it))));
        }
        let imported = self.modules_through(scopes).into_iter().filter(|imported| *imported != module);
        for imported in imported {
            names.extend(self.child_names(imported));
            let extensions = &mut self.prompt.borrow_mut().extensions;
            extensions.extend((!extensions.contains(&imported)).then_some(imported));
        }
        let meanings = |name| {
            let meaning = |namespace| self.in_scope(draft.place, name, namespace, View::Everything);
            (name, Namespace::ALL.map(|namespace| (namespace, meaning(namespace).unwrap_or_default().defs.into_vec())))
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
            self.redefine(around, Namespace::Functions, self.def(global).name, Vec::new());
            self.redefine(around, Namespace::Variables, self.def(global).name, vec![global]);
        }
    }

    pub fn discard(&self, draft: Draft) {
        let (module, _) = self.prompt_scope();
        draft.members_before.into_iter().for_each(|(name, members)| self.set_members(module, name, members));
    }

    /// The functions that `name` stands for among the entries that have been accepted.
    pub fn overloads_at_prompt(&self, name: Name) -> Vec<DefId> {
        self.with_items(self.prompt_scope().1, |items| items.defined(Namespace::Functions, name).to_vec())
    }

    fn prompt_scope(&self) -> (DefId, Place) {
        let module = self.prompt.borrow().module.expect("the prompt has been opened");
        (module, self.open(module))
    }

    fn top_level(&self, file: &LoadedFile, place: Place, kind: DefKind) -> Vec<DefId> {
        let is_on_top = |def: &DefId| self.site(*def).is_some_and(|(_, site)| site.scope == place.scope);
        file.defs().filter(|def| self.def(*def).kind == kind).filter(is_on_top).collect()
    }

    fn by_name(&self, mut defs: Vec<DefId>) -> Vec<(Name, Vec<DefId>)> {
        let name = |def: &DefId| self.def(*def).name;
        defs.sort_by_key(name);
        defs.chunk_by(|a, b| name(a) == name(b)).map(|set| (name(&set[0]), set.to_vec())).collect()
    }

    fn redefine(&self, place: Place, namespace: Namespace, name: Name, defs: Vec<DefId>) {
        self.packages.borrow_mut()[place.package].tree.redefine(place.scope, namespace, name, defs);
    }

    fn set_members(&self, module: DefId, name: Name, members: Vec<DefId>) {
        self.packages.borrow_mut()[module.package].members.entry(module.index).or_default().insert(name, members);
        self.members.borrow_mut().by_target.remove(&(Some(module), name));
    }

    /// Values of the type that `name` has meant may live on, so it becomes `P#1` to tell it from the new `P`.
    fn number_replaced_type(&self, name: Name, new: &[DefId]) {
        let (module, around) = self.prompt_scope();
        let old = self.with_items(around, |items| items.defined(Namespace::Types, name).first().copied());
        let is_replaced = |old: &DefId| !new.contains(old) && self.def(*old).module == module;
        if let Some(old) = old.filter(is_replaced).filter(|old| self.def(*old).name == name) {
            let number = *self.prompt.borrow_mut().replaced_types.entry(name).and_modify(|it| *it += 1).or_insert(1);
            self.packages.borrow_mut()[old].name = format!("{name}#{number}").into();
        }
    }
}

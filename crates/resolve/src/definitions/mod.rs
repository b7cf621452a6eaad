//! What the packages define, and where. Files are read on demand, and no name is looked up.

mod collect;
mod growing;
mod loaded;
mod stored;
mod tree;

use std::cell::{Ref, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use dino_arena::{Arena, Name};
use dino_diagnostics::{Diagnostic, FileId, Span};
use dino_nir::{Def, DefId, DefKind, Import, ImportId, Items, Outline, Packages, PkgId, Release, ScId, ScopeKind};
use dino_syntax::ast;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::sources::{Layout, Sources};
use growing::Growing;
pub(crate) use growing::{Change, Revision};
pub(crate) use loaded::{DefaultSite, Defaulted, LoadedFile, Site};
pub(crate) use stored::Numbers;
use tree::ModuleTree;

pub(crate) struct Definitions {
    sources: Rc<dyn Sources>,
    packages: RefCell<Packages>,
    origins: RefCell<Arena<PkgId, Origin>>,
    tree: ModuleTree,
    files: RefCell<FxHashMap<FileId, Rc<LoadedFile>>>,
    /// The text that each definition of a source package is written in.
    written_in: RefCell<FxHashMap<DefId, Rc<LoadedFile>>>,
    /// The blocks with items that are known to be in no dead branch.
    live: RefCell<FxHashSet<Place>>,
    growth: growing::Growth,
    syntax_errors: RefCell<Vec<Diagnostic>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Source(Layout),
    /// The tests of another package, and that one if it is a program, whose private items they see.
    Tests(Option<PkgId>),
    Compiled,
}

impl Origin {
    /// Whether each source file in the package's folder belongs to it, used or not.
    pub fn owns_its_folder(self) -> bool {
        matches!(self, Self::Source(Layout::Package) | Self::Tests(_))
    }
}

/// A scope that holds items.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub package: PkgId,
    pub scope: ScId,
}

pub(crate) type MembersByName = FxHashMap<Name, Vec<DefId>>;

impl Definitions {
    pub fn new(sources: Rc<dyn Sources>) -> Self {
        Self {
            tree: ModuleTree::new(sources.clone()),
            sources,
            packages: RefCell::default(),
            origins: RefCell::default(),
            files: RefCell::default(),
            written_in: RefCell::default(),
            live: RefCell::default(),
            growth: Default::default(),
            syntax_errors: RefCell::default(),
        }
    }

    pub fn add_source(&self, name: Name, dependencies: Vec<(Name, PkgId)>, origin: Origin) -> PkgId {
        let package = self.packages.borrow_mut().add(name, dependencies);
        self.tree.add_root(&self.packages, package, name);
        self.origins.borrow_mut().alloc(origin)
    }

    pub fn add_compiled(&self, outline: &Outline, dependencies: Vec<(Name, PkgId)>) -> Numbers {
        self.origins.borrow_mut().alloc(Origin::Compiled);
        stored::load(&mut self.packages.borrow_mut(), &self.tree, &*self.sources, outline, dependencies)
    }

    pub fn sources(&self) -> &dyn Sources {
        &*self.sources
    }

    /// Of the files that have been read since the last call.
    pub fn take_syntax_errors(&self) -> Vec<Diagnostic> {
        self.syntax_errors.take()
    }

    /// No file can be read while this is held.
    pub fn packages(&self) -> Ref<'_, Packages> {
        self.packages.borrow()
    }

    pub fn origin(&self, package: PkgId) -> Origin {
        self.origins.borrow()[package]
    }

    #[inline]
    pub fn def(&self, def: DefId) -> Def {
        self.packages.borrow()[def]
    }

    pub fn has_header(&self, def: DefId) -> bool {
        !matches!(self.def(def).kind, DefKind::Module | DefKind::Variant(_))
    }

    /// `def`, and then each definition that it is written in.
    pub fn ancestry(&self, def: DefId) -> impl Iterator<Item = DefId> {
        std::iter::successors(Some(def), |def| self.def(*def).parent)
    }

    /// A definition as a user would write it from anywhere.
    pub fn shown_path(&self, def: DefId) -> String {
        let names = self.ancestry(def).map(|def| self.def(def).name.as_str());
        let mut names: Vec<_> = names.filter(|name| !name.is_empty()).collect();
        names.reverse();
        names.join("::")
    }

    /// The `impl` block, interface or `extern` type that a definition is a member of.
    pub fn block_of(&self, def: DefId) -> Option<DefId> {
        let parent = self.def(def).parent?;
        let is_block = self.def(parent).kind.has_members();
        (is_block && self.site(def).is_none_or(|(_, site)| site.scope != site.items)).then_some(parent)
    }

    /// The `impl` block or type that `Self` stands for in an item.
    pub fn self_type(&self, item: DefId) -> Option<DefId> {
        let item = self.def(item).default_of.unwrap_or(item);
        match self.def(item).kind {
            DefKind::Struct | DefKind::Enum => Some(item),
            _ => self.block_of(item),
        }
    }

    /// Whether it is the function for a default, which no list of a program's items shows.
    pub fn is_default(&self, def: DefId) -> bool {
        self.def(def).default_of.is_some()
    }

    /// Whether `std` has gained each of them after its first release, and there is one.
    pub fn are_additions(&self, defs: &[DefId]) -> bool {
        !defs.is_empty() && defs.iter().all(|def| self.since(*def).is_addition())
    }

    /// A module of `std` is read for this, since its contents decide.
    pub fn since(&self, def: DefId) -> Release {
        if def.package.is_builtin() {
            self.read(def);
        }
        self.def(def).since
    }

    /// The file or folder called `name` below `module`. Neither is read.
    pub fn child_module(&self, module: DefId, name: Name) -> Option<DefId> {
        self.tree.child(&self.packages, module, name)
    }

    pub fn module_tree(&self) -> &ModuleTree {
        &self.tree
    }

    /// The scope of a module or an enum, with its items in it.
    pub fn open(&self, def: DefId) -> Place {
        self.read(def);
        Place { package: def.package, scope: self.packages.borrow()[def.package].scopes[&def.index] }
    }

    /// Reads every file of a source package. Gives the modules that are files or folders, sorted by path.
    pub fn read_all(&self, package: PkgId) -> Vec<DefId> {
        let all = self.tree.all(&self.packages, package);
        all.iter().for_each(|module| self.read(*module));
        all
    }

    /// Every definition of a package, in an order that depends on its text alone, each before those inside it.
    pub fn all_defs(&self, package: PkgId) -> Vec<DefId> {
        if self.origin(package) == Origin::Compiled {
            return self.packages.borrow()[package].defs.ids().map(|index| DefId { package, index }).collect();
        }
        let contents = |module| self.file_of(module).into_iter().flat_map(|file| file.defs());
        self.read_all(package).into_iter().flat_map(|module| std::iter::once(module).chain(contents(module))).collect()
    }

    /// Sorted by module path.
    pub fn files_read(&self, package: PkgId) -> Vec<Rc<LoadedFile>> {
        let mut files: Vec<_> =
            self.files.borrow().values().filter(|it| it.module.package == package).cloned().collect();
        files.sort_by_cached_key(|file| self.tree.path(file.module));
        files
    }

    /// The file that a definition is written in, or that it is, if that has been read from source.
    pub fn file_of(&self, def: DefId) -> Option<Rc<LoadedFile>> {
        let written_in = self.written_in.borrow().get(&def).cloned();
        written_in.or_else(|| self.files.borrow().get(&self.def(def).span.file).cloned())
    }

    pub fn module_of_file(&self, file: FileId) -> Option<DefId> {
        Some(self.files.borrow().get(&file)?.module)
    }

    /// Absent in a compiled package, and for a module that is a file.
    pub fn site(&self, def: DefId) -> Option<(Rc<LoadedFile>, Site)> {
        self.written_in.borrow().get(&def).map(|file| (file.clone(), file.site(def)))
    }

    pub fn with_items<R>(&self, place: Place, read: impl FnOnce(&Items) -> R) -> R {
        read(self.packages.borrow()[place.package].tree.items(place.scope))
    }

    /// Reads the functions and constants of a module's `impl` blocks and `extern` types.
    pub fn with_members<R>(&self, module: DefId, read: impl FnOnce(&MembersByName) -> R) -> R {
        self.read(module);
        read(self.packages.borrow()[module.package].members.get(&module.index).unwrap_or(&MembersByName::default()))
    }

    pub fn import(&self, package: PkgId, import: ImportId) -> Import {
        self.packages.borrow()[package].tree.imports[import].clone()
    }

    /// The module or item that a scope is, or is written in.
    pub fn owner(&self, place: Place) -> DefId {
        self.packages.borrow()[place.package].tree.scopes[place.scope].owner
    }

    /// `place` and the scopes around it, out to its module.
    pub fn enclosing(&self, place: Place) -> impl Iterator<Item = Place> {
        std::iter::successors(Some(place), |place| {
            self.with_items(*place, |items| items.outer).map(|scope| Place { scope, ..*place })
        })
    }

    /// A scope in an item that holds no items: one for variables, or a plain block.
    pub fn add_scope(&self, kind: ScopeKind, parent: ScId, item: DefId) -> ScId {
        self.packages.borrow_mut()[item.package].tree.add(kind, Some(parent), item)
    }

    /// Notes that a block with items is in no dead branch, and which scope of variables is around it.
    pub fn mark_live(&self, block: Place, parent: ScId) {
        self.packages.borrow_mut()[block.package].tree.scopes[block.scope].parent = Some(parent);
        self.live.borrow_mut().insert(block);
    }

    pub fn is_live_block(&self, place: Place) -> bool {
        self.live.borrow().contains(&place)
    }

    /// Whether a scope is outside every dead branch. The items around it must have been resolved.
    pub fn is_live(&self, place: Place) -> bool {
        if self.with_items(place, |items| items.outer.is_some()) {
            return self.is_live_block(place);
        }
        self.site(self.owner(place)).is_none_or(|(_, site)| self.is_live(Place { scope: site.items, ..place }))
    }

    pub fn growing(&self) -> Growing<'_> {
        Growing(self)
    }

    fn read(&self, module: DefId) {
        let Some(parsed) = self.tree.parse_once(module) else { return };
        let start = Span { end: parsed.ast.span.start, ..parsed.ast.span };
        self.packages.borrow_mut()[module].span = start;
        let errors = parsed.errors.iter().filter(|diagnostic| diagnostic.is_error());
        let errors = errors.map(|error| error.labels.first().map_or(start, |label| label.span)).collect();
        self.syntax_errors.borrow_mut().extend(parsed.errors);
        let file = self.collect(module, self.open(module).scope, parsed.ast.clone(), &parsed.ast.root.items, errors);
        // A file has no attributes, so it is as old as the oldest name that it publishes. No program needs one with none.
        if module.package.is_builtin() {
            let published = file.defs().map(|def| self.def(def)).filter(|it| it.public && it.parent == Some(module));
            let mut items = parsed.ast.root.items.iter().map(|item| &parsed.ast.nodes.items[*item]);
            let without_own = if items.any(|item| item.public.is_some()) { Release::default() } else { Release::LAST };
            let since = published.map(|def| def.since).min().unwrap_or(without_own);
            self.packages.borrow_mut()[module].since = since;
        }
        self.files.borrow_mut().insert(start.file, file);
    }

    fn collect(
        &self,
        module: DefId,
        scope: ScId,
        ast: Arc<ast::File>,
        items: &[ast::ItemId],
        errors: Vec<Span>,
    ) -> Rc<LoadedFile> {
        let file = Rc::new(collect::collect(&mut self.packages.borrow_mut(), module, scope, ast, items, errors));
        self.written_in.borrow_mut().extend(file.defs().map(|def| (def, file.clone())));
        file
    }
}

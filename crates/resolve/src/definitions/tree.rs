//! The modules that are files or folders, found on demand.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use dino_arena::{Memo, Name};
use dino_diagnostics::{FileId, SourceFile, Span};
use dino_nir::{Def, DefId, DefKind, Packages, PkgId, ScopeKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::sources::{Parsed, Sources};

pub(crate) struct ModuleTree {
    sources: Rc<dyn Sources>,
    /// Of the modules of source packages.
    paths: Memo<DefId, Rc<[Name]>>,
    unread: RefCell<FxHashSet<DefId>>,
    /// Whether a module has a file or folder of a name below it, as far as that has been asked.
    children: RefCell<FxHashMap<DefId, FxHashMap<Name, Option<DefId>>>>,
    sealed: RefCell<FxHashSet<PkgId>>,
    /// An empty file, for the span of a module whose file has not been read.
    nowhere: OnceCell<FileId>,
}

impl ModuleTree {
    /// Of a source module that is a file or a folder.
    pub fn path(&self, module: DefId) -> Option<Rc<[Name]>> {
        self.paths.get(&module)
    }

    /// The names of the files and folders below `module`, sorted.
    pub fn child_names(&self, module: DefId) -> Vec<Name> {
        let mut names: Vec<Name> = match self.path(module) {
            Some(path) => (self.sources.modules(module.package).iter())
                .filter_map(|other| other.strip_prefix(&*path)?.first().copied())
                .collect(),
            None => self.children.borrow().get(&module).into_iter().flat_map(|it| it.keys().copied()).collect(),
        };
        names.sort_unstable();
        names.dedup();
        names
    }

    pub fn may_have_children(&self, module: DefId) -> bool {
        match self.path(module) {
            Some(path) => path.is_empty() || self.sources.has_folder(module.package, &path),
            None => self.children.borrow().contains_key(&module),
        }
    }

    /// Whether `module` is the file or folder called `name` beside its package's root.
    pub fn is_beside_root(&self, module: DefId, name: Name) -> bool {
        self.known_child(module.package.root(), name) == Some(Some(module))
    }

    /// The files of the package that have not been asked for stay unknown from now on.
    pub fn seal(&self, package: PkgId) {
        self.sealed.borrow_mut().insert(package);
    }

    pub(super) fn new(sources: Rc<dyn Sources>) -> Self {
        let (paths, unread, children, sealed, nowhere) = Default::default();
        Self { sources, paths, unread, children, sealed, nowhere }
    }

    pub(super) fn add_root(&self, packages: &RefCell<Packages>, package: PkgId, name: Name) {
        self.define(&mut packages.borrow_mut(), package, None, name, Rc::default());
    }

    pub(super) fn set_child(&self, parent: DefId, name: Name, child: Option<DefId>) {
        self.children.borrow_mut().entry(parent).or_default().insert(name, child);
    }

    pub(super) fn child(&self, packages: &RefCell<Packages>, module: DefId, name: Name) -> Option<DefId> {
        if let Some(known) = self.known_child(module, name) {
            return known;
        }
        let (package, path) = (module.package, [&self.path(module)?[..], &[name]].concat());
        let exists = !self.sealed.borrow().contains(&package) && self.sources.has_module(package, &path);
        let child = exists.then(|| self.define(&mut packages.borrow_mut(), package, Some(module), name, path.into()));
        self.set_child(module, name, child);
        child
    }

    /// Sorted by path.
    pub(super) fn all(&self, packages: &RefCell<Packages>, package: PkgId) -> Vec<DefId> {
        let mut all = vec![package.root()];
        let mut paths = self.sources.modules(package);
        paths.sort_unstable();
        for path in paths {
            let below = |module: &mut DefId, name| self.child(packages, *module, name).inspect(|it| *module = *it);
            all.extend(path.into_iter().scan(package.root(), below));
        }
        all.sort_by_cached_key(|module| self.path(*module));
        all.dedup();
        all
    }

    /// The module's file, the first time that it is asked for.
    pub(super) fn parse_once(&self, module: DefId) -> Option<Parsed> {
        self.unread.borrow_mut().take(&module)?;
        let parsed = self.sources.parse(module.package, &self.path(module)?)?;
        if parsed.ast.root.script.is_none()
            || module == module.package.root() && self.sources.is_program(module.package)
        {
            return Some(parsed);
        }
        let file = parsed.ast.span.file;
        let (ast, errors) = dino_syntax::parse_module(file, self.sources.file(file).text.as_deref()?);
        Some(Parsed { ast: Arc::new(ast), errors })
    }

    fn known_child(&self, module: DefId, name: Name) -> Option<Option<DefId>> {
        self.children.borrow().get(&module)?.get(&name).copied()
    }

    fn define(
        &self,
        packages: &mut Packages,
        package: PkgId,
        parent: Option<DefId>,
        name: Name,
        path: Rc<[Name]>,
    ) -> DefId {
        let empty_file = || self.sources.add_file(Arc::new(SourceFile::new(String::new(), String::new())));
        let span = Span { file: *self.nowhere.get_or_init(empty_file), start: 0, end: 0 };
        let (module, kind) = (packages.next_def(package), DefKind::Module);
        let def = Def { public: true, ..Def::new(name, kind, parent, module, span) };
        packages.define(package, def);
        let scope = packages[package].tree.add(ScopeKind::Module(Box::default()), None, module);
        packages[package].scopes.insert(module.index, scope);
        self.paths.keep(module, path);
        self.unread.borrow_mut().insert(module);
        module
    }
}

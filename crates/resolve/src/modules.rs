//! Modules that are files or folders, found and read on demand.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use dino_arena::Name;
use dino_diagnostics::{FileId, SourceFile, Span};
use dino_nir::{Def, DefId, DefIndex, DefKind, ImportId, Names, PkgId, ScId, ScopeKind};
use dino_syntax::ast;
use rustc_hash::FxHashMap;

use crate::lookup::Place;
use crate::{Origin, Resolver};

#[derive(Default)]
pub(crate) struct Modules {
    /// Those of source packages.
    on_disk: FxHashMap<DefId, FileModule>,
    /// Whether a module has a file or folder of a name below it.
    pub children: FxHashMap<(DefId, Name), Option<DefId>>,
    files: FxHashMap<FileId, Rc<LoadedFile>>,
    pub sites: FxHashMap<DefId, Site>,
    /// An empty file, for the span of a module whose file has not been read.
    nowhere: Option<FileId>,
}

/// A file whose items have been collected.
pub(crate) struct LoadedFile {
    pub ast: Arc<ast::File>,
    pub module: DefId,
    /// Where its syntax errors are.
    pub errors: Vec<Span>,
    pub def_range: Range<u32>,
    pub import_range: Range<u32>,
    /// The scope of each block that has items.
    pub block_scopes: FxHashMap<ast::BlockId, ScId>,
}

/// Where a definition is written. A variant has the site of its enum.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub item: ast::ItemId,
    /// The innermost scope around it that holds items.
    pub items: ScId,
    /// The scope directly around it.
    pub scope: ScId,
    pub extern_block: Option<ast::ItemId>,
}

struct FileModule {
    path: Rc<[Name]>,
    is_read: bool,
}

impl LoadedFile {
    /// In written order, each before those inside it.
    pub fn defs(&self) -> impl Iterator<Item = DefId> + use<> {
        let package = self.module.package;
        self.def_range.clone().map(move |index| DefId { package, index: DefIndex(index) })
    }

    pub fn imports(&self) -> impl Iterator<Item = ImportId> + use<> {
        self.import_range.clone().map(ImportId)
    }
}

impl Resolver {
    pub(crate) fn add_file_module(&self, package: PkgId, parent: Option<DefId>, name: Name) -> DefId {
        let (mut packages, mut modules) = (self.packages.borrow_mut(), self.modules.borrow_mut());
        let empty_file = || self.sources.add_file(Arc::new(SourceFile::new(String::new(), String::new())));
        let span = Span { file: *modules.nowhere.get_or_insert_with(empty_file), start: 0, end: 0 };
        let module = packages.next_def(package);
        let kind = DefKind::Module;
        let def = Def { name, kind, parent, module, span, public: true, allow_unused: false, lang: None };
        packages.define(package, def);
        let scope = packages[package].tree.add(ScopeKind::Module(Box::default()), None, module);
        packages[package].scopes.insert(module.index, scope);
        let path = parent.map_or_else(Rc::default, |parent| appended(&modules.on_disk[&parent].path, name).into());
        modules.on_disk.insert(module, FileModule { path, is_read: false });
        module
    }

    /// The file or folder called `name` below `module`. Neither is read.
    pub(crate) fn child_module(&self, module: DefId, name: Name) -> Option<DefId> {
        if let Some(known) = self.modules.borrow().children.get(&(module, name)) {
            return *known;
        }
        // Errors are reported once, so a prompt must not be the first to read a file.
        let is_closed = self.prompt.borrow().module.is_some_and(|prompt| prompt.package == module.package);
        let exists = !is_closed && self.sources.has_module(module.package, &appended(&self.module_path(module)?, name));
        let child = exists.then(|| self.add_file_module(module.package, Some(module), name));
        self.modules.borrow_mut().children.insert((module, name), child);
        child
    }

    /// The names of the files and folders below `module`, sorted.
    pub(crate) fn child_names(&self, module: DefId) -> Vec<Name> {
        let mut names: Vec<Name> = match self.module_path(module) {
            Some(path) => (self.sources.modules(module.package).iter())
                .filter_map(|other| other.strip_prefix(&*path)?.first().copied())
                .collect(),
            None => (self.modules.borrow().children.iter())
                .filter_map(|(&(parent, name), child)| (parent == module && child.is_some()).then_some(name))
                .collect(),
        };
        names.sort_unstable();
        names.dedup();
        names
    }

    /// The scope of a module or an enum, with its items in it.
    pub(crate) fn open(&self, def: DefId) -> Place {
        self.read(def);
        Place { package: def.package, scope: self.packages.borrow()[def.package].scopes[&def.index] }
    }

    /// Reads every file of a source package. Gives the modules that are files or folders, sorted by path.
    pub(crate) fn read_all(&self, package: PkgId) -> Vec<DefId> {
        let mut all = vec![package.root()];
        let mut paths = self.sources.modules(package);
        paths.sort_unstable();
        for path in paths {
            let below = |module: &mut DefId, name| self.child_module(*module, name).inspect(|child| *module = *child);
            all.extend(path.into_iter().scan(package.root(), below));
        }
        all.sort_by_cached_key(|module| self.module_path(*module));
        all.dedup();
        all.iter().for_each(|module| self.read(*module));
        all
    }

    /// Every definition of a package, in an order that depends on its text alone, each before those inside it.
    pub(crate) fn all_defs(&self, package: PkgId) -> Vec<DefId> {
        if let Origin::Compiled(_) = self.origin(package) {
            return self.packages.borrow()[package].defs.ids().map(|index| DefId { package, index }).collect();
        }
        let contents = |module| self.file_of(module).into_iter().flat_map(|file| file.defs());
        self.read_all(package).into_iter().flat_map(|module| std::iter::once(module).chain(contents(module))).collect()
    }

    /// Sorted by module path.
    pub(crate) fn files_read(&self, package: PkgId) -> Vec<Rc<LoadedFile>> {
        let modules = self.modules.borrow();
        let mut files: Vec<_> = modules.files.values().filter(|file| file.module.package == package).cloned().collect();
        files.sort_by_key(|file| &modules.on_disk[&file.module].path);
        files
    }

    /// The file that a definition is written in, or that it is, if that has been read from source.
    pub(crate) fn file_of(&self, def: DefId) -> Option<Rc<LoadedFile>> {
        let entered = self.prompt.borrow().files.get(&def).cloned();
        entered.or_else(|| self.modules.borrow().files.get(&self.def(def).span.file).cloned())
    }

    /// Absent in a compiled package, and for a module that is a file.
    pub(crate) fn site(&self, def: DefId) -> Option<(Rc<LoadedFile>, Site)> {
        let site = *self.modules.borrow().sites.get(&def)?;
        Some((self.file_of(def)?, site))
    }

    /// Of a source module that is a file or a folder.
    pub(crate) fn module_path(&self, module: DefId) -> Option<Rc<[Name]>> {
        self.modules.borrow().on_disk.get(&module).map(|module| module.path.clone())
    }

    /// `def`, and then each definition that it is written in.
    pub(crate) fn ancestry(&self, def: DefId) -> impl Iterator<Item = DefId> {
        std::iter::successors(Some(def), |def| self.def(*def).parent)
    }

    fn read(&self, module: DefId) {
        let path = match self.modules.borrow_mut().on_disk.get_mut(&module) {
            Some(file) if !file.is_read => {
                file.is_read = true;
                file.path.clone()
            }
            _ => return,
        };
        let Some(parsed) = self.sources.parse(module.package, &path) else { return };
        let start = Span { end: parsed.ast.span.start, ..parsed.ast.span };
        self.packages.borrow_mut()[module].span = start;
        let errors = parsed.errors.iter().filter(|diagnostic| diagnostic.is_error());
        let errors = errors.map(|error| error.labels.first().map_or(start, |label| label.span)).collect();
        self.diagnostics.borrow_mut().extend(parsed.errors);
        let file = self.collect(module, parsed.ast, errors);
        self.modules.borrow_mut().files.insert(start.file, Rc::new(file));
    }
}

fn appended(path: &[Name], name: Name) -> Vec<Name> {
    [path, &[name]].concat()
}

//! The source files that may be edited between two builds.

use std::rc::Rc;

use dino_arena::Name;
use dino_diagnostics::FileId;
use dino_nir::{DefId, DefKind, Names, PkgId};
use dino_resolve::{Resolver, Sources};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::answers::FileAnswers;
use crate::outline::Outline;
use crate::words::Word;

pub struct Workspace<'s> {
    pub resolver: &'s Resolver,
    pub sources: &'s dyn Sources,
    /// The packages whose edits the client reports. Any other source package but `prim` and `std` counts as new in
    /// each build.
    pub watched: Vec<PkgId>,
}

pub type FileIndex = usize;

#[derive(Default, Serialize, Deserialize)]
pub struct File {
    pub package: Name,
    /// Of its module, in the package.
    pub path: Vec<Name>,
    pub outline: Outline,
    pub answers: Rc<FileAnswers>,
    /// Whether it has variables whose types come from all of its code. What that asks is among no file's answers.
    pub discovers: bool,
    /// The unique paths of its items that have warnings whatever their types.
    pub warned: Vec<Name>,
}

/// A declaration, by [`crate::outline::Declaration::name`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub file: FileIndex,
    pub name: Option<Word>,
}

/// Where a definition comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// From a package that stays as it is.
    Fixed,
    Watched(Place),
    Unwatched,
}

/// Those of the record, and then those that this build has read for the first time.
pub struct Files<'s> {
    pub workspace: Workspace<'s>,
    pub list: Vec<File>,
    by_path: FxHashMap<(Name, Vec<Name>), FileIndex>,
    /// Those whose outlines this build has made, and which therefore know positions.
    outlined: FxHashMap<FileId, FileIndex>,
}

impl Source {
    pub fn place(self) -> Option<Place> {
        if let Self::Watched(place) = self { Some(place) } else { None }
    }
}

impl<'s> Files<'s> {
    pub fn new(workspace: Workspace<'s>, list: Vec<File>) -> Self {
        let by_path = list.iter().enumerate().map(|(index, it)| ((it.package, it.path.clone()), index)).collect();
        Self { workspace, list, by_path, outlined: FxHashMap::default() }
    }

    pub fn find(&self, package: PkgId, path: &[Name]) -> Option<FileIndex> {
        self.by_path.get(&(self.workspace.resolver.def(package.root()).name, path.to_vec())).copied()
    }

    pub fn source_of(&mut self, def: DefId) -> Source {
        let resolver = self.workspace.resolver;
        if !self.workspace.watched.contains(&def.package) {
            let is_fixed = def.package.is_builtin() || !resolver.is_source(def.package);
            return if is_fixed { Source::Fixed } else { Source::Unwatched };
        }
        let span = resolver.def(def).span;
        let file = self.outlined.get(&span.file).copied().unwrap_or_else(|| self.outline(file_module(resolver, def)).0);
        Source::Watched(Place { file, name: self.list[file].outline.name_at(span.start) })
    }

    /// Absent if it is not watched.
    pub fn index_of(&mut self, file: FileId) -> Option<FileIndex> {
        let resolver = self.workspace.resolver;
        self.outlined.get(&file).copied().or_else(|| {
            let module = resolver.module_of_file(file).filter(|it| self.workspace.watched.contains(&it.package))?;
            Some(self.outline(module).0)
        })
    }

    /// Adds the files that have been read and are not here yet.
    pub fn add_all_read(&mut self) {
        let resolver = self.workspace.resolver;
        for module in self.workspace.watched.clone().into_iter().flat_map(|package| resolver.modules_read(package)) {
            if !self.by_path.contains_key(&address(resolver, module)) {
                self.outline(module);
            }
        }
    }

    /// Makes the outline of the file that is `module`, and gives the one that it had.
    pub fn outline(&mut self, module: DefId) -> (FileIndex, Outline) {
        let Workspace { resolver, sources, .. } = self.workspace;
        let ((package, path), id) = (address(resolver, module), resolver.def(module).span.file);
        let index = *self.by_path.entry((package, path.clone())).or_insert_with(|| {
            self.list.push(File { package, path, ..File::default() });
            self.list.len() - 1
        });
        self.outlined.insert(id, index);
        let text = sources.file(id);
        let outline = resolver.syntax(module).map(|(tree, _)| Outline::of(&tree, text.text.as_deref().unwrap_or("")));
        (index, std::mem::replace(&mut self.list[index].outline, outline.unwrap_or_default()))
    }
}

impl Workspace<'_> {
    /// Reads it.
    pub fn module_of(&self, file: &File) -> Option<DefId> {
        self.resolver.file_module(self.package_of(file)?, &file.path)
    }

    /// Says that it is about to be read.
    pub fn expect(&self, file: &File) {
        self.package_of(file).into_iter().for_each(|package| self.sources.expect(package, &file.path));
    }

    fn package_of(&self, file: &File) -> Option<PkgId> {
        self.watched.iter().copied().find(|package| self.resolver.def(package.root()).name == file.package)
    }
}

/// The module that is the file which a definition is written in.
pub fn file_module(names: &dyn Names, def: DefId) -> DefId {
    let file = names.def(def).span.file;
    let outwards = std::iter::successors(Some(def), |inner| names.def(*inner).parent);
    let in_file = outwards.take_while(|outer| names.def(*outer).span.file == file);
    in_file.filter(|outer| names.def(*outer).kind == DefKind::Module).last().unwrap_or(names.def(def).module)
}

/// [`File::package`] and [`File::path`].
pub fn address(names: &dyn Names, module: DefId) -> (Name, Vec<Name>) {
    let outwards = std::iter::successors(Some(names.def(module)), |inner| Some(names.def(inner.parent?)));
    let mut path = Vec::from_iter(outwards.map(|def| def.name));
    let package = path.pop().unwrap_or_default();
    path.reverse();
    (package, path)
}

//! A library as the resolver hands it over to be stored, and as it gets it back.

use std::rc::Rc;
use std::sync::Arc;

use dino_arena::Name;
use dino_diagnostics::{FileId, SourceFile, Span};
use rustc_hash::FxHashMap;

use crate::{Body, DefId, DefIndex, DefKind, Header, Ident, LangItem, Namespace, ScId};

/// A resolved library, numbered in an order that depends on its text alone.
#[derive(Debug)]
pub struct Library {
    pub outline: Outline,
    /// One for each of the outline's definitions: present if it has a header and the library's roots reach it.
    pub items: Vec<Option<LibraryItem>>,
    /// What each definition that the items name is stored as.
    pub references: FxHashMap<DefId, Reference>,
    /// The position of each file in the outline.
    pub file_numbers: FxHashMap<FileId, u32>,
}

#[derive(Debug)]
pub struct LibraryItem {
    pub header: Rc<Header>,
    pub body: Option<Rc<Body>>,
    pub extension_modules: Vec<Reference>,
}

/// All of a library but its headers and bodies. The file of each span is a position in `files`.
#[derive(Clone, Debug)]
pub struct Outline {
    pub name: Name,
    /// Without their text.
    pub files: Vec<Arc<SourceFile>>,
    /// The root module is first, and each parent precedes its children.
    pub defs: Vec<OutlineDef>,
    pub imports: Vec<OutlineImport>,
    pub externals: Vec<External>,
}

#[derive(Clone, Debug)]
pub struct OutlineDef {
    pub name: Name,
    pub kind: DefKind,
    pub parent: Option<DefIndex>,
    pub span: Span,
    pub public: bool,
    pub lang: Option<LangItem>,
    /// A module that is a file or a folder, and so is declared nowhere.
    pub is_file: bool,
    /// It has a [`LibraryItem`].
    pub is_reached: bool,
    /// As [`crate::Names::unique_path`] gives it.
    pub unique_path: String,
}

/// An [`crate::Import`] at the top of a module.
#[derive(Clone, Debug)]
pub struct OutlineImport {
    pub module: DefIndex,
    pub path: Vec<Ident>,
    pub name: Option<Name>,
    pub public: bool,
    pub span: Span,
}

/// A definition of another package, named so that it is still found after that package has changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct External {
    pub package: Name,
    /// From the package's root module.
    pub path: Vec<Name>,
    pub namespace: Namespace,
    /// The written signature of a function.
    pub signature: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reference {
    Own(DefIndex),
    /// A position in [`Outline::externals`].
    External(u32),
}

/// A stored library, whose items are decoded when they are asked for. `None` is an item that cannot be read.
pub trait Compiled {
    fn outline(&self) -> &Outline;

    fn header(&self, def: DefIndex, links: &dyn Links) -> Option<Header>;

    fn body(&self, def: DefIndex, links: &dyn Links) -> Option<Body>;

    fn extension_modules(&self, def: DefIndex) -> Option<Vec<Reference>>;
}

/// Turns the numbers of a stored item into the ids of this build. `None` is a number that stands for nothing.
pub trait Links {
    fn def(&self, reference: Reference) -> Option<(DefId, DefKind)>;

    fn file(&self, number: u32) -> Option<FileId>;

    /// The scope of the item's module. It stands for each scope in the item, since those are not stored.
    fn scope(&self) -> ScId;
}

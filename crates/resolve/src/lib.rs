//! Name resolution: from the syntax tree to NIR, an item at a time.
#![allow(unused_variables)]

mod sources;

use std::rc::Rc;

use dino_arena::Name;
use dino_diagnostics::{Diagnostic, LineColumn, Span};
use dino_nir::{Body, Compiled, Def, DefId, Header, Library, Names, PkgId};

pub use sources::{MemorySources, Parsed, Sources};

pub struct Resolver;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Package,
    LoneFile,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub files_read: usize,
    pub items_read: usize,
    pub items_resolved: usize,
}

impl Resolver {
    pub fn new(sources: Rc<dyn Sources>) -> Self {
        todo!()
    }
    /// The first package added is `prim`, the second `std`; ids count up from there.
    pub fn add_source(&self, name: Name, dependencies: Vec<(Name, PkgId)>, layout: Layout) -> PkgId {
        todo!()
    }
    pub fn add_compiled(&self, compiled: Rc<dyn Compiled>, dependencies: Vec<(Name, PkgId)>) -> PkgId {
        todo!()
    }
    /// Reports `[no-main]` if there is none.
    pub fn main(&self, package: PkgId) -> Option<DefId> {
        todo!()
    }
    /// Resolves every item and import; gives each definition that has a header.
    pub fn all_items(&self, package: PkgId) -> Vec<DefId> {
        todo!()
    }
    pub fn library_roots(&self, package: PkgId) -> Vec<DefId> {
        todo!()
    }
    pub fn lint(&self, package: PkgId) -> Vec<Diagnostic> {
        todo!()
    }
    pub fn export(&self, package: PkgId) -> Library {
        todo!()
    }
    /// The NIR of the package's items that have been resolved so far, as text.
    pub fn print(&self, package: PkgId) -> String {
        todo!()
    }
    pub fn take_diagnostics(&self) -> Vec<Diagnostic> {
        todo!()
    }
    pub fn counts(&self, package: PkgId) -> Counts {
        todo!()
    }
}

impl Names for Resolver {
    fn def(&self, def: DefId) -> Def {
        todo!()
    }
    fn header(&self, def: DefId) -> Rc<Header> {
        todo!()
    }
    fn body(&self, def: DefId) -> Rc<Body> {
        todo!()
    }
    fn members(&self, module: DefId, name: Name) -> Vec<DefId> {
        todo!()
    }
    fn builtin_members(&self, name: Name) -> Vec<DefId> {
        todo!()
    }
    fn member_names(&self, module: Option<DefId>) -> Vec<Name> {
        todo!()
    }
    fn extension_modules(&self, item: DefId) -> Rc<[DefId]> {
        todo!()
    }
    fn lang(&self, name: &str) -> Option<DefId> {
        todo!()
    }
    fn unique_path(&self, def: DefId) -> String {
        todo!()
    }
    fn location(&self, span: Span) -> (Name, LineColumn) {
        todo!()
    }
}

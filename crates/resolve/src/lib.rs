//! Name resolution: from the syntax tree to NIR, an item at a time.
//!
//! A file is read, and its items collected, when a name in it is first needed. An item is lowered when its header or
//! body is first asked for. Look-ups report nothing: whoever needed the name reports its [`lookup::Miss`].

mod advice;
mod attributes;
mod collect;
mod compiled;
mod export;
mod externals;
mod imports;
mod items;
mod links;
mod lint;
mod lookup;
mod lower;
mod members;
mod mentions;
mod missing;
mod modules;
mod outline;
mod prompt;
mod roots;
mod sources;
mod testing;
#[cfg(test)]
mod tests;
mod unique_path;
mod visible;
mod walk;

use std::cell::RefCell;
use std::rc::Rc;

use dino_arena::{Arena, Name};
use dino_diagnostics::{Diagnostic, LineColumn, Span};
use dino_nir::{Body, Def, DefId, Header, LangItem, Names, Packages, PkgId};
use rustc_hash::FxHashMap;

pub use mentions::{Meaning, Mention};
pub use prompt::Draft;
pub use sources::{MemorySources, Parsed, Sources};
pub use testing::TestFunction;

/// Answers [`Names`] for the packages of one build. The first package added is `prim`, and the second `std`.
pub struct Resolver {
    sources: Rc<dyn Sources>,
    packages: RefCell<Packages>,
    origins: RefCell<Arena<PkgId, Origin>>,
    modules: RefCell<modules::Modules>,
    imports: RefCell<imports::Imports>,
    members: RefCell<members::Members>,
    items: RefCell<items::Items>,
    misses: RefCell<missing::Misses>,
    /// Each package of tests, and the program whose private items it sees, if it tests one.
    test_packages: RefCell<FxHashMap<PkgId, Option<PkgId>>>,
    prompt: RefCell<prompt::Prompt>,
    visible: RefCell<visible::Visible>,
    unique_paths: RefCell<FxHashMap<DefId, String>>,
    diagnostics: RefCell<Vec<Diagnostic>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Every file under `src` belongs to it.
    Package,
    /// The files beside the root belong to it only if it uses them.
    LoneFile,
}

/// How much of a source package has been needed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub files_read: usize,
    /// The items of the files that were read.
    pub items_read: usize,
    pub items_resolved: usize,
}

#[derive(Clone)]
enum Origin {
    Source(Layout),
    Compiled(Rc<compiled::Linked>),
}

impl Resolver {
    pub fn new(sources: Rc<dyn Sources>) -> Self {
        Self {
            sources,
            packages: RefCell::default(),
            origins: RefCell::default(),
            modules: RefCell::default(),
            imports: RefCell::default(),
            members: RefCell::default(),
            items: RefCell::default(),
            misses: RefCell::default(),
            test_packages: RefCell::default(),
            prompt: RefCell::default(),
            visible: RefCell::default(),
            unique_paths: RefCell::default(),
            diagnostics: RefCell::default(),
        }
    }

    /// Adds a package that is read through [`Sources`]. `dependencies` leaves out `prim` and `std`.
    pub fn add_source(&self, name: Name, dependencies: Vec<(Name, PkgId)>, layout: Layout) -> PkgId {
        let package = self.packages.borrow_mut().add(name, dependencies);
        self.origins.borrow_mut().alloc(Origin::Source(layout));
        self.add_file_module(package, None, name);
        package
    }

    /// What has been reported since the last call, with the syntax errors of the files that were needed.
    pub fn take_diagnostics(&self) -> Vec<Diagnostic> {
        self.diagnostics.take()
    }

    pub fn counts(&self, package: PkgId) -> Counts {
        let files = self.files_read(package);
        let items = || files.iter().flat_map(|file| file.defs()).filter(|def| self.has_header(*def));
        let items_resolved = items().filter(|def| self.resolved_header(*def).is_some()).count();
        Counts { files_read: files.len(), items_read: items().count(), items_resolved }
    }

    /// The NIR of what has been resolved of a source package, as text.
    pub fn print(&self, package: PkgId) -> String {
        let print = |def| {
            let header = self.resolved_header(def)?;
            Some(dino_nir::print_item(self, def, &header, self.resolved_body(def).as_deref()) + "\n")
        };
        self.files_read(package).iter().flat_map(|file| file.defs()).filter_map(print).collect()
    }

    fn origin(&self, package: PkgId) -> Origin {
        self.origins.borrow()[package].clone()
    }

    fn report(&self, diagnostic: Diagnostic) {
        self.diagnostics.borrow_mut().push(diagnostic);
    }
}

impl Names for Resolver {
    fn def(&self, def: DefId) -> Def {
        self.packages.borrow()[def]
    }

    fn header(&self, def: DefId) -> Rc<Header> {
        self.resolved_header(def).unwrap_or_else(|| self.resolve_header(def))
    }

    fn body(&self, def: DefId) -> Rc<Body> {
        self.resolved_body(def).unwrap_or_else(|| self.resolve_body(def))
    }

    fn members(&self, module: DefId, name: Name) -> Vec<DefId> {
        self.with_members(Some(module), |members| members.get(&name).cloned().unwrap_or_default())
    }

    fn builtin_members(&self, name: Name) -> Vec<DefId> {
        self.with_members(None, |members| members.get(&name).cloned().unwrap_or_default())
    }

    fn member_names(&self, module: Option<DefId>) -> Vec<Name> {
        let mut names: Vec<Name> = self.with_members(module, |members| members.keys().copied().collect());
        names.sort_unstable();
        names
    }

    fn extension_modules(&self, item: DefId) -> Rc<[DefId]> {
        self.extensions_of(item)
    }

    fn lang(&self, item: LangItem) -> Option<DefId> {
        self.builtins().lang.get(&item).copied()
    }

    fn unique_path(&self, def: DefId) -> String {
        self.path_of(def)
    }

    fn location(&self, span: Span) -> (Name, LineColumn) {
        let file = self.sources.file(span.file);
        (Name::from(&file.name), file.line_column(span.start))
    }
}

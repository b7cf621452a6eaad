//! Name resolution: from the syntax tree to NIR, an item at a time.
//!
//! The parts keep their state private, and each holds only those before it: [`definitions`], [`scopes`], [`members`],
//! [`errors`] and [`captures`], then [`items`], which makes each item by [`lower`] or [`linking`]. Its clients are
//! [`roots`], [`everything`], [`lint`], [`export`], [`editor`] and [`prompt`].

mod allow;
mod attributes;
mod captures;
mod constants;
mod context;
mod definitions;
mod editor;
mod errors;
mod everything;
mod export;
mod items;
mod link_names;
mod linking;
mod lint;
mod lower;
mod members;
mod paths;
mod prompt;
mod roots;
mod scopes;
mod shadowing;
mod sources;
mod testing;
#[cfg(test)]
mod tests;
mod unique_path;
mod walk;

use std::rc::Rc;
use std::sync::Arc;

use dino_arena::Name;
use dino_diagnostics::{Diagnostic, FileId, Fix, LineColumn, Span};
use dino_nir::{
    Body, Compiled, Def, DefId, DefKind, Header, LangItem, Library, LocalId, ModuleVariables, Names, PkgId,
};
use dino_syntax::ast;

use definitions::{Definitions, Origin};
use editor::{Listings, Visible, outline};
pub use editor::{Meaning, Mention};
use items::Items;
pub use prompt::{Draft, Prompt};
pub use sources::{Layout, MemorySources, Parsed, Sources};
pub use testing::TestFunction;

/// Answers [`Names`] for the packages of one build. The first package added is `prim`, and the second `std`.
///
/// Each method hands its question to the part that answers it.
pub struct Resolver {
    defs: Rc<Definitions>,
    items: Rc<Items>,
    listings: Listings,
}

/// How much of a source package has been needed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub files_read: usize,
    /// The items of the files that were read.
    pub items_read: usize,
    pub items_resolved: usize,
}

/// For a build.
impl Resolver {
    pub fn new(sources: Rc<dyn Sources>) -> Self {
        let defs = Rc::new(Definitions::new(sources));
        Self { items: Items::new(defs.clone()), defs, listings: Listings::default() }
    }

    /// Adds a package that is read through [`Sources`]. `dependencies` leaves out `prim` and `std`.
    pub fn add_source(&self, name: Name, dependencies: Vec<(Name, PkgId)>, layout: Layout) -> PkgId {
        self.defs.add_source(name, dependencies, Origin::Source(layout))
    }

    /// Adds a source package of tests. It sees its dependencies as any package does, but all of `program`, which has
    /// no other dependents to hide anything from.
    pub fn add_tests(&self, name: Name, dependencies: Vec<(Name, PkgId)>, program: Option<PkgId>) -> PkgId {
        self.defs.add_source(name, dependencies, Origin::Tests(program))
    }

    /// Adds a compiled package. `dependencies` leaves out `prim` and `std`.
    pub fn add_compiled(&self, compiled: Rc<dyn Compiled>, dependencies: Vec<(Name, PkgId)>) -> PkgId {
        self.items.add_compiled(compiled, dependencies)
    }

    /// What has been reported since the last call, with the syntax errors of the files that were needed.
    pub fn take_diagnostics(&self) -> Vec<Diagnostic> {
        // Advice may read files.
        let errors = self.items.context().errors.take();
        [self.defs.take_syntax_errors(), errors].concat()
    }

    /// The errors among `found`, and the warnings about `packages` that no `#[allow(…)]` silences.
    pub fn to_show(&self, packages: &[PkgId], found: Vec<Diagnostic>) -> Vec<Diagnostic> {
        allow::to_show(&self.defs, packages, found)
    }

    /// The `main` of the root module that takes no parameters. If there is none, that is reported.
    pub fn main(&self, package: PkgId) -> Option<DefId> {
        roots::main(&self.items, package)
    }

    /// Resolves every item and import of a source package that is in no dead branch, and gives those that have a
    /// header. Of a lone file, it does so for that file and the modules that it uses.
    pub fn all_items(&self, package: PkgId) -> Vec<DefId> {
        everything::all_items(&self.items, package)
    }

    /// As [`Resolver::all_items`], for the one file that a definition is in, or is.
    pub fn items_of_file(&self, def: DefId) -> Vec<DefId> {
        self.defs.file_of(def).map(|file| everything::resolve_file(&self.items, &file)).unwrap_or_default()
    }

    /// The public items of a source package, re-exports included, and the members that a dependent could call.
    pub fn library_roots(&self, package: PkgId) -> Vec<DefId> {
        roots::reach(&self.items, package).roots
    }

    pub fn has_body(&self, def: DefId) -> bool {
        self.items.has_body(def)
    }

    /// The test that a definition is. One that is marked as a test and could not be run is reported.
    pub fn as_test(&self, def: DefId) -> Option<TestFunction> {
        testing::as_test(self.items.context(), def)
    }

    /// Resolves the whole of a source package, as [`Resolver::all_items`] does, and gives its warnings.
    /// Call it after checking: the generic code of a dependency counts as calling methods once it has been needed.
    pub fn lint(&self, package: PkgId) -> Vec<Diagnostic> {
        lint::lint(&self.items, package)
    }

    /// As [`Resolver::lint`], when the dependencies have not been checked. `None` if their code would decide anything.
    pub fn lint_apart(&self, package: PkgId) -> Option<Vec<Diagnostic>> {
        lint::lint_apart(&self.items, package)
    }

    /// The warnings that need no other item. None if it has errors, which may hide the one use of anything.
    pub fn lint_item(&self, item: DefId) -> Option<Vec<Diagnostic>> {
        lint::lint_item(&self.items, item)
    }

    /// Resolves what the roots of a source package reach by name; of `prim` and `std`, everything. This may report
    /// errors, and then the library must not be stored.
    pub fn export(&self, package: PkgId) -> Library {
        export::export(&self.items, package)
    }

    /// Makes a REPL's module in a source package. Files of it that have not been asked for stay unknown from now on.
    pub fn open_prompt(&self, package: PkgId) -> Prompt<'_> {
        Prompt::open(&self.items, package)
    }

    /// The module that is a file, and the `mod`s in it.
    pub fn modules_in_file(&self, file: DefId) -> Vec<DefId> {
        let inside = self.defs.file_of(file).into_iter().flat_map(|file| file.defs());
        std::iter::once(file).chain(inside.filter(|def| self.defs.def(*def).kind == DefKind::Module)).collect()
    }

    /// The module that a file is, if it has been read from source.
    pub fn module_of_file(&self, file: FileId) -> Option<DefId> {
        self.defs.module_of_file(file)
    }

    /// The modules of a source package whose files have been read.
    pub fn modules_read(&self, package: PkgId) -> Vec<DefId> {
        self.defs.files_read(package).iter().map(|file| file.module).collect()
    }

    pub fn counts(&self, package: PkgId) -> Counts {
        let files = self.defs.files_read(package);
        let items = || {
            files
                .iter()
                .flat_map(|file| file.defs())
                .filter(|def| self.defs.has_header(*def) && !self.defs.is_default(*def))
        };
        let items_resolved = items().filter(|def| self.items.resolved_header(*def).is_some()).count();
        Counts { files_read: files.len(), items_read: items().count(), items_resolved }
    }

    /// The NIR of what has been resolved of a source package, as text.
    pub fn print(&self, package: PkgId) -> String {
        let print = |def| {
            let header = self.items.resolved_header(def)?;
            Some(dino_nir::print_item(self, def, &header, self.items.resolved_body(def).as_deref()) + "\n")
        };
        self.defs.files_read(package).iter().flat_map(|file| file.defs()).filter_map(print).collect()
    }
}

/// For editors and the documentation.
impl Resolver {
    pub fn is_source(&self, package: PkgId) -> bool {
        self.defs.origin(package) != Origin::Compiled
    }

    /// Each under the name by which the package's code calls it, without `prim` and `std`.
    pub fn dependencies(&self, package: PkgId) -> Vec<(Name, PkgId)> {
        self.defs.packages()[package].dependencies.clone()
    }

    /// Every definition, modules included, in written order and each before those inside it.
    pub fn definitions(&self, package: PkgId) -> Vec<DefId> {
        self.defs.all_defs(package).into_iter().filter(|def| !self.defs.is_default(*def)).collect()
    }

    /// The named type that an `impl` block extends.
    pub fn extended_type(&self, block: DefId) -> Option<DefId> {
        self.items.context().lookups.behind_aliases(block)
    }

    /// The file that a definition is written in, and its item there unless it is that file. A variant gives its enum.
    pub fn syntax(&self, def: DefId) -> Option<(Arc<ast::File>, Option<ast::ItemId>)> {
        outline::syntax(&self.items, def)
    }

    /// Its documentation comment, in Markdown.
    pub fn docs(&self, def: DefId) -> String {
        outline::docs(&self.items, def)
    }

    /// The module that is the file at `path`, which is read.
    pub fn file_module(&self, package: PkgId, path: &[Name]) -> Option<DefId> {
        outline::file_module(&self.items, package, path)
    }

    /// The modules that are the files of a source package; of a lone file, those that it uses.
    pub fn file_modules(&self, package: PkgId) -> Vec<DefId> {
        outline::file_modules(&self.items, package)
    }

    /// What other packages can name in a module through its `pub use`, sorted by name.
    pub fn re_exports(&self, module: DefId) -> Vec<(Name, DefId)> {
        outline::re_exports(&self.items, module)
    }

    /// What `path` would name if it were written in `module`: a type before a function, a value or a module.
    pub fn look_up(&self, module: DefId, path: &[Name]) -> Option<DefId> {
        outline::look_up(&self.items, module, path)
    }

    /// The innermost item or inline module around an offset in the file that is `module`; or else that.
    pub fn item_at(&self, module: DefId, offset: u32) -> DefId {
        Visible::new(&self.items, &self.listings).item_at(module, offset)
    }

    /// The variables of an item that are in scope at an offset, the innermost of each name.
    pub fn variables_at(&self, item: DefId, offset: u32) -> Vec<LocalId> {
        Visible::new(&self.items, &self.listings).variables_at(item, offset)
    }

    /// The bodies whose variables an item can capture, the innermost first, each with the offset at which it sees them.
    pub fn capturable_at(&self, item: DefId) -> Vec<(DefId, u32)> {
        Visible::new(&self.items, &self.listings).capturable_at(item)
    }

    /// What can follow `prefix::` at an offset in `item`; with no prefix, what a path can start with.
    pub fn names_at(&self, item: DefId, offset: u32, prefix: &[Name]) -> Vec<(Name, DefId)> {
        Visible::new(&self.items, &self.listings).names_at(item, offset, prefix)
    }

    /// What each name in the file that is `module` means, dead branches included, in no order and some twice. Fields
    /// and the names after a `.` are not among them, since types decide what those mean.
    pub fn mentions(&self, module: DefId) -> Vec<Mention> {
        editor::mentions(&self.items, module)
    }
}

impl Names for Resolver {
    fn def(&self, def: DefId) -> Def {
        self.items.def(def)
    }

    fn header(&self, def: DefId) -> Rc<Header> {
        self.items.header(def)
    }

    fn body(&self, def: DefId) -> Rc<Body> {
        self.items.body(def)
    }

    fn members(&self, module: DefId, name: Name) -> Vec<DefId> {
        self.items.members(module, name)
    }

    fn builtin_members(&self, name: Name) -> Vec<DefId> {
        self.items.builtin_members(name)
    }

    fn member_names(&self, module: Option<DefId>) -> Vec<Name> {
        self.items.member_names(module)
    }

    fn extension_modules(&self, item: DefId) -> Rc<[DefId]> {
        self.items.extension_modules(item)
    }

    fn module_variables(&self, module: DefId) -> Option<Rc<ModuleVariables>> {
        self.items.module_variables(module)
    }

    fn closure_as_function(&self, item: DefId, variable: Span) -> Option<Fix> {
        self.items.closure_as_function(item, variable)
    }

    fn lang(&self, item: LangItem) -> Option<DefId> {
        self.items.lang(item)
    }

    fn unique_path(&self, def: DefId) -> String {
        self.items.unique_path(def)
    }

    fn find(&self, path: Name) -> Option<DefId> {
        self.items.find(path)
    }

    fn location(&self, span: Span) -> (Name, LineColumn) {
        self.items.location(span)
    }
}

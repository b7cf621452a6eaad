//! Where the resolver gets its files.

use std::cell::RefCell;
use std::sync::Arc;

use dino_arena::Name;
use dino_diagnostics::{Diagnostic, FileId, SourceFile, SourceMap};
use dino_nir::PkgId;
use dino_syntax::ast;

/// The files of the packages that are built from source. A module is named by its path from the package's root:
/// `src/a/b.dino` is `[a, b]`, and the root module is `[]`.
pub trait Sources {
    /// Whether the module has a file, or a folder of modules.
    fn has_module(&self, package: PkgId, path: &[Name]) -> bool;

    /// Whether there is a folder of modules below the module.
    fn has_folder(&self, package: PkgId, path: &[Name]) -> bool {
        self.modules(package).iter().any(|module| module.len() > path.len() && module.starts_with(path))
    }

    /// Whether the package is no library. Its root may then be a script, and its globals may leave their types open.
    fn is_program(&self, package: PkgId) -> bool {
        !package.is_builtin()
    }

    /// The module's file, if it has one.
    fn parse(&self, package: PkgId, path: &[Name]) -> Option<Parsed>;

    /// Says that the module's file is about to be checked, so that it can be parsed on another core.
    fn expect(&self, _package: PkgId, _path: &[Name]) {}

    /// Every module that has a file, in any order.
    fn modules(&self, package: PkgId) -> Vec<Vec<Name>>;

    /// A file that a span names.
    fn file(&self, id: FileId) -> Arc<SourceFile>;

    /// Puts a file of a compiled package in the source map.
    fn add_file(&self, file: Arc<SourceFile>) -> FileId;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Every file under `src` belongs to it.
    Package,
    /// The files beside the root belong to it only if it uses them.
    LoneFile,
}

#[derive(Clone, Debug)]
pub struct Parsed {
    /// For a file that cannot be read, the tree of an empty text.
    pub ast: Arc<ast::File>,
    /// The resolver reports these if it uses the file.
    pub errors: Vec<Diagnostic>,
}

/// Sources that are given as text.
#[derive(Default)]
pub struct MemorySources {
    modules: Vec<(PkgId, Vec<Name>, FileId)>,
    files: RefCell<SourceMap>,
}

impl MemorySources {
    /// Takes each file's package, module path and text. A path is `a::b` or `a/b`, and empty for the root module.
    pub fn new(files: impl IntoIterator<Item = (PkgId, impl AsRef<str>, impl Into<String>)>) -> Self {
        let mut sources = Self::default();
        for (package, path, text) in files {
            let path: Vec<&str> = path.as_ref().split([':', '/']).filter(|name| !name.is_empty()).collect();
            let stem = if path.is_empty() { "main".to_owned() } else { path.join("/") };
            let file = sources.add_file(Arc::new(SourceFile::new(format!("{stem}.dino"), text.into())));
            sources.modules.push((package, path.into_iter().map(Name::from).collect(), file));
        }
        sources
    }

    pub fn source_map(&self) -> SourceMap {
        self.files.borrow().clone()
    }

    fn of(&self, package: PkgId) -> impl Iterator<Item = (&[Name], FileId)> {
        self.modules.iter().filter(move |module| module.0 == package).map(|(_, path, file)| (&path[..], *file))
    }
}

impl Sources for MemorySources {
    fn has_module(&self, package: PkgId, path: &[Name]) -> bool {
        self.of(package).any(|(module, _)| module.starts_with(path))
    }

    fn parse(&self, package: PkgId, path: &[Name]) -> Option<Parsed> {
        let (_, id) = self.of(package).find(|(module, _)| *module == path)?;
        let (ast, errors) = dino_syntax::parse(id, self.file(id).text.as_deref()?);
        Some(Parsed { ast: Arc::new(ast), errors })
    }

    fn modules(&self, package: PkgId) -> Vec<Vec<Name>> {
        self.of(package).map(|(path, _)| path.to_vec()).collect()
    }

    fn file(&self, id: FileId) -> Arc<SourceFile> {
        self.files.borrow()[id].clone()
    }

    fn add_file(&self, file: Arc<SourceFile>) -> FileId {
        self.files.borrow_mut().alloc(file)
    }
}

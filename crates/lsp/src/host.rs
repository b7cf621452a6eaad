//! What the server needs of the driver, which has the files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dino_diagnostics::{Diagnostic, FileId, SourceFile, SourceMap};
use dino_nir::{DefId, PkgId};
use dino_resolve::{Parsed, Resolver, Sources};
use dino_typeck::Checker;

/// The text of each file that is open in the editor. It need not be on disk.
pub type Unsaved = Arc<BTreeMap<PathBuf, Arc<str>>>;

/// A source file is named by its absolute path, and has the same `FileId` in every session, so spans of different
/// sessions can be compared.
pub trait Host: Send + Sync {
    /// The path by which sessions know a file or a folder.
    fn real_path(&self, path: &Path) -> PathBuf;

    /// The folder of the package that a file belongs to; or else the file, which stands alone.
    fn root_of(&self, file: &Path) -> PathBuf;

    /// Starts work on a root. It reads no more than it is asked for, and parses only what has changed.
    fn open(&self, root: &Path, unsaved: &Unsaved) -> Result<Box<dyn Session>, Refusal>;

    fn parse(&self, file: &Path, unsaved: &Unsaved) -> Option<(Arc<SourceFile>, Parsed)>;

    /// The source files at any depth in a folder; for a file, those beside it.
    fn files_near(&self, path: &Path) -> Vec<PathBuf>;

    /// Whether a file is a copy that the compiler has made, as those of `std` are.
    fn is_copy(&self, file: &Path) -> bool;
}

pub trait Session {
    fn resolver(&self) -> &Resolver;

    fn sources(&self) -> &dyn Sources;

    /// The root's own packages, and the dependencies that have source, but for the standard library.
    fn packages(&self) -> Vec<PkgId>;

    /// The module that a file of the root's own packages is.
    fn module_of(&self, file: &Path) -> Option<DefId>;

    /// Makes a package of the examples in the comments of a file of the root's own, if it has any. Ask once.
    fn add_examples(&self, file: FileId) -> Option<PkgId>;

    /// What `dinoc check` reports.
    fn check(&self, checker: &Checker) -> Vec<Diagnostic>;
}

/// Why a package cannot be opened, such as an error in its manifest.
pub struct Refusal {
    pub diagnostics: Vec<Diagnostic>,
    pub sources: SourceMap,
}

//! Which file each module of a package is.

use std::path::{Path, PathBuf};

use dino_arena::Name;

use crate::inputs::{Depth, EXTENSION};
use crate::project::{Kind, LIBRARY_ROOT, Origin, PROGRAM_ROOT, Package};

/// The source files of one package.
pub struct Tree {
    /// Absent for `prim` and `std`, whose files are in [`Builtins`].
    pub folder: Option<PathBuf>,
    /// What the names of its files start with. Panics and compiled packages hold those names, so they must not depend
    /// on where the package is or on where `dinoc` runs.
    pub prefix: PathBuf,
    pub root_file: PathBuf,
    pub depth: Depth,
}

impl Tree {
    pub fn of(package: &Package) -> Option<Self> {
        Some(match &package.origin {
            Origin::Compiled { .. } => return None,
            Origin::Folder { folder, kind: Kind::Library, .. } => {
                Self::library(Some(folder.join("src")), &package.name)
            }
            Origin::Folder { folder, kind: Kind::Program, .. } => Self {
                folder: Some(folder.join("src")),
                prefix: "src".into(),
                root_file: PROGRAM_ROOT.into(),
                depth: Depth::Descendants,
            },
            Origin::LoneFile(file) => Self {
                folder: Some(file.parent()?.to_owned()),
                prefix: PathBuf::new(),
                root_file: file.file_name()?.into(),
                depth: Depth::Children,
            },
        })
    }

    pub fn library(folder: Option<PathBuf>, name: &str) -> Self {
        Self { folder, prefix: Path::new(name).join("src"), root_file: LIBRARY_ROOT.into(), depth: Depth::Descendants }
    }

    pub fn file_of(&self, module: &[Name]) -> Option<PathBuf> {
        if module.is_empty() {
            return Some(self.root_file.clone());
        }
        let file = module.iter().map(|name| name.as_str()).collect::<PathBuf>().with_added_extension(EXTENSION);
        (!self.is_root_module(&file)).then_some(file)
    }

    pub fn module_of(&self, file: &Path) -> Option<Vec<Name>> {
        match file == self.root_file {
            true => Some(Vec::new()),
            false => file.with_extension("").iter().map(|part| part.to_str().map(Name::from)).collect(),
        }
    }

    /// Such a file is no module under its own name. A library's folder may hold a program too.
    pub fn is_root_module(&self, file: &Path) -> bool {
        file == self.root_file || (self.depth == Depth::Descendants && file == Path::new(PROGRAM_ROOT))
    }
}

//! What a command works on: a package and all that it depends on, or a lone file.

mod editor;
pub mod git;
mod graph;
mod locate;
pub mod manifest;

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use dino_arena::{Arena, Name, id};
use dino_package::Archive;

pub use self::editor::Editor;
use self::git::{Access, Pins};
pub use self::locate::Location;
use crate::builtins::{self, Builtins};
use crate::digest::Digest;
use crate::report::{Result, shown};

pub const ARCHIVE_EXTENSION: &str = "dpk";
pub const PROGRAM_ROOT: &str = "main.dino";
pub const LIBRARY_ROOT: &str = "lib.dino";
pub const TESTS_FOLDER: &str = "tests";

id! {
    /// A package of the [`Project`].
    pub PackageId
}

pub struct Project {
    /// Each comes after its dependencies, so the root is last. `prim` and `std` are not among them.
    pub packages: Arena<PackageId, Package>,
    pub builtins: Rc<Builtins>,
}

#[derive(Clone)]
pub struct Package {
    pub name: Name,
    pub origin: Origin,
    /// Each under the name by which the package's code calls it.
    pub dependencies: Vec<(Name, PackageId)>,
    pub link: manifest::Link,
}

#[derive(Clone)]
pub enum Origin {
    LoneFile(PathBuf),
    Folder { folder: PathBuf, version: String, kind: Kind },
    Compiled { file: PathBuf, archive: Rc<Archive> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Program,
    Library,
}

impl Project {
    /// `path` is a source file, or any folder inside a package. Nothing is fetched or written.
    pub fn load(path: &Path) -> Result<Self> {
        Self::load_with(path, Access::ReadOnly)
    }

    /// Of all that checking it depends on, but for the source files of its packages.
    pub(crate) fn digest(&self) -> Digest {
        let packages = self.packages.values().map(|package| {
            let archive =
                if let Origin::Compiled { archive, .. } = &package.origin { Some(archive.hash()) } else { None };
            let dependencies = Vec::from_iter(package.dependencies.iter().map(|(key, id)| (key.as_str(), id)));
            (package.name.as_str(), package.path(), package.kind(), archive, dependencies)
        });
        Digest::of(&(self.builtins.digest(), Vec::from_iter(packages)))
    }

    pub fn load_with(path: &Path, access: Access) -> Result<Self> {
        match Location::of(path)? {
            Location::Package(folder) => Self::load_package(&folder, &mut Pins::read(&folder, access)?),
            Location::LoneFile(file) => Self::of_lone_file(&file),
        }
    }

    pub fn load_package(folder: &Path, pins: &mut Pins) -> Result<Self> {
        let packages = graph::load(folder, None, pins)?;
        pins.save()?;
        Self::of(packages)
    }

    fn of(packages: Arena<PackageId, Package>) -> Result<Self> {
        let builtins = match packages.values().next_back().and_then(Package::builtins_folder) {
            Some(folder) => Builtins::from_folder(folder)?,
            None => Builtins::load()?,
        };
        Ok(Self { packages, builtins: Rc::new(builtins) })
    }

    /// `file` is absolute, and need not exist.
    pub fn of_lone_file(file: &Path) -> Result<Self> {
        // No dependency can have this name, so the symbols of a `std.dino` clash with nothing.
        Self::of(Arena::from_iter([Package::new("package".into(), Origin::LoneFile(file.to_owned()))]))
    }

    pub fn root(&self) -> PackageId {
        PackageId(self.packages.len() as u32 - 1)
    }

    /// All that `package` depends on, directly or not, each after its own dependencies.
    pub fn upstream(&self, package: PackageId) -> BTreeSet<PackageId> {
        let mut reached = BTreeSet::new();
        let mut pending = vec![package];
        while let Some(next) = pending.pop() {
            pending.extend(self.packages[next].dependencies.iter().map(|&(_, id)| id).filter(|&id| reached.insert(id)));
        }
        reached
    }
}

impl Package {
    /// One that needs nothing yet.
    pub fn new(name: Name, origin: Origin) -> Self {
        Self { name, origin, dependencies: Vec::new(), link: manifest::Link::default() }
    }

    pub fn kind(&self) -> Kind {
        match self.origin {
            Origin::LoneFile(_) => Kind::Program,
            Origin::Folder { kind, .. } => kind,
            Origin::Compiled { .. } => Kind::Library,
        }
    }

    pub fn path(&self) -> &Path {
        match &self.origin {
            Origin::LoneFile(path) | Origin::Folder { folder: path, .. } | Origin::Compiled { file: path, .. } => path,
        }
    }

    /// If this is the source of `prim` or `std` itself, the folder that holds both.
    pub fn builtins_folder(&self) -> Option<&Path> {
        let holds_both = |parent: &&Path| builtins::NAMES.iter().all(|name| parent.join(name).join("src").is_dir());
        let is_named_so = builtins::NAMES.contains(&self.name.as_str()) && self.path().ends_with(self.name.as_str());
        self.path().parent().filter(|_| is_named_so).filter(holds_both)
    }
}

/// As a line of progress names it.
impl fmt::Display for Package {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.origin {
            Origin::LoneFile(file) => formatter.write_str(&shown(file)),
            Origin::Folder { folder, version, .. } => write!(formatter, "{} v{version} ({})", self.name, shown(folder)),
            Origin::Compiled { file, .. } => write!(formatter, "{} ({})", self.name, shown(file)),
        }
    }
}

/// Where a package's builds go.
pub fn target_folder(package_folder: &Path) -> PathBuf {
    package_folder.join("target")
}

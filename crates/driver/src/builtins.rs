//! The sources of `prim` and `std`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::digest::Digest;
use crate::inputs::{Depth, source_files};
use crate::report::{Result, io_error};

/// In the order of their ids.
pub const NAMES: [&str; 2] = ["prim", "std"];

const EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/builtin_files.rs"));

pub struct Builtins {
    /// By paths such as `std/src/io.dino`.
    pub files: BTreeMap<PathBuf, Cow<'static, [u8]>>,
    /// Where they were read from, unless they are the embedded ones.
    pub folder: Option<PathBuf>,
}

impl Builtins {
    /// Those inside `dinoc`, unless `DINO_STD_DIR` names a folder that holds `prim` and `std`.
    pub fn load() -> Result<Self> {
        match std::env::var_os("DINO_STD_DIR").filter(|folder| !folder.is_empty()) {
            Some(folder) => Self::from_folder(Path::new(&folder)),
            None => Ok(Self {
                files: EMBEDDED.iter().map(|&(path, bytes)| (path.into(), bytes.into())).collect(),
                folder: None,
            }),
        }
    }

    pub fn from_folder(folder: &Path) -> Result<Self> {
        let mut files = BTreeMap::new();
        for sources in NAMES.map(|name| Path::new(name).join("src")) {
            let on_disk = folder.join(&sources);
            on_disk.metadata().map_err(|error| io_error("read", &on_disk, &error))?;
            for file in source_files(&on_disk, Depth::Descendants) {
                let path = on_disk.join(&file);
                let bytes = std::fs::read(&path).map_err(|error| io_error("read", &path, &error))?;
                files.insert(sources.join(file), bytes.into());
            }
        }
        Ok(Self { files, folder: Some(folder.to_owned()) })
    }

    /// The files at any depth in `folder`, relative to it.
    pub fn under<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a Path> {
        self.files.range(folder.to_owned()..).map_while(move |(path, _)| path.strip_prefix(folder).ok())
    }

    pub fn digest(&self) -> Digest {
        Digest::of(&self.files)
    }
}

//! From the path on the command line to the package or the lone file that it means.

use std::path::{Path, PathBuf};

use dino_diagnostics::{Code, Diagnostic};

use super::{ARCHIVE_EXTENSION, LIBRARY_ROOT, PROGRAM_ROOT, manifest};
use crate::report::{Report, Result, io_error, shown};

/// Both are absolute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    /// The folder that holds the manifest.
    Package(PathBuf),
    LoneFile(PathBuf),
}

impl Location {
    pub fn of(path: &Path) -> Result<Self> {
        let missing = |error| io_error("open", path, &error).help("name a `.dino` file, or a package's folder");
        let path = path.canonicalize().map_err(|error| Report::command_line(missing(error)))?;
        let has_manifest = |folder: &&Path| folder.join(manifest::FILE_NAME).exists();
        if path.is_dir() {
            let folder = path.ancestors().find(has_manifest).ok_or_else(|| no_manifest(&path))?;
            return Ok(Self::Package(folder.to_owned()));
        }
        if path.extension().is_some_and(|extension| extension == ARCHIVE_EXTENSION) {
            let error = Diagnostic::error(Code::Io, format!("`{}` is a compiled package, not source", shown(&path)));
            return Err(Report::command_line(
                error.help("to use it, name it in `dino.toml`: `name = { file = \"…\" }`"),
            ));
        }
        let is_root_module =
            [PROGRAM_ROOT, LIBRARY_ROOT].iter().any(|root| path.ends_with(Path::new("src").join(root)));
        let package = match path.ends_with(manifest::FILE_NAME) {
            true => path.parent(),
            false => path.ancestors().nth(2).filter(|_| is_root_module).filter(has_manifest),
        };
        Ok(package.map_or_else(|| Self::LoneFile(path.clone()), |folder| Self::Package(folder.to_owned())))
    }
}

fn no_manifest(folder: &Path) -> Diagnostic {
    Diagnostic::error(Code::Manifest, format!("there is no `dino.toml` in `{}` or above it", folder.display()))
        .help("name a `.dino` file, or make a package with `dinoc new NAME`")
}

//! `dinoc fmt`.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dino_diagnostics::{Code, Diagnostic, FileId, SourceMap};
use walkdir::{DirEntry, WalkDir};

use super::Context;
use crate::cli::FmtArgs;
use crate::inputs::{EXTENSION, read_source};
use crate::project::{Location, manifest, target_folder};
use crate::report::{Report, Result, io_error, shown};
use crate::{output, parallel};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// What formatting makes of a file that is not in the style.
struct Change {
    text: String,
    first_line: usize,
}

impl Context {
    /// A file that cannot be formatted is left as it is, and does not hold up the others.
    pub(super) fn fmt(&self, args: &FmtArgs) -> Result<()> {
        let files = match &args.path {
            Some(path) => files_at(path)?,
            None => match Location::of(Path::new("."))? {
                Location::Package(path) | Location::LoneFile(path) => files_at(&path)?,
            },
        };
        let changes = self.timings.time("format", || parallel::map(&files, |file| change_to(file)));
        let (mut failures, mut differs) = (Vec::new(), false);
        for (file, change) in files.iter().zip(changes) {
            match change {
                Ok(None) => {}
                Ok(Some(change)) if args.check => {
                    self.terminal.print(&format!("{}:{}: not formatted\n", shown(file), change.first_line))?;
                    differs = true;
                }
                Ok(Some(change)) => match output::rewrite(file, change.text.as_bytes()) {
                    Ok(()) => self.terminal.progress("Formatted", shown(file)),
                    Err(error) => failures.push(io_error("write", file, &error).into()),
                },
                Err(report) => failures.push(report),
            }
        }
        let report = failures.into_iter().fold(Report::new(Vec::new(), SourceMap::new()), Report::followed_by);
        if differs || report.has_errors() { Err(report) } else { Ok(()) }
    }
}

/// The file, or the `.dino` files at any depth in the folder, leaving out links, hidden files and builds.
fn files_at(path: &Path) -> Result<Vec<PathBuf>> {
    let missing = |error| io_error("open", path, &error).help("name a `.dino` file, or a folder");
    if !path.metadata().map_err(|error| Report::command_line(missing(error)))?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let is_left_out = |entry: &DirEntry| {
        let is_build =
            |folder: &Path| entry.path() == target_folder(folder) && folder.join(manifest::FILE_NAME).exists();
        entry.file_name().as_encoded_bytes().starts_with(b".") || entry.path().parent().is_some_and(is_build)
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(path).min_depth(1).sort_by_file_name().into_iter().filter_entry(|it| !is_left_out(it)) {
        let entry = entry.map_err(|error| {
            let place = error.path().unwrap_or(path).to_owned();
            io_error("read", &place, &error.into_io_error().unwrap_or_else(|| ErrorKind::Other.into()))
        })?;
        if entry.file_type().is_file() && entry.path().extension().is_some_and(|it| it == EXTENSION) {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

fn change_to(path: &Path) -> Result<Option<Change>> {
    let bytes = read_source(path).and_then(|bytes| bytes.ok_or(io::Error::from(ErrorKind::NotFound)));
    let bytes = bytes.map_err(|error| io_error("read", path, &error))?;
    let (file, error) = dino_diagnostics::decode(FileId(0), shown(path), &bytes);
    let file = Arc::new(file);
    let report = |errors| Report::new(errors, SourceMap::from_iter([file.clone()]));
    if let Some(error) = error {
        return Err(report(vec![error]));
    }
    let text = file.text.as_deref().unwrap_or_default();
    let formatted = dino_format::format(FileId(0), text).map_err(|error| match error {
        dino_format::Error::Syntax(errors) => report(errors),
        dino_format::Error::Unfaithful => {
            let message = format!("will not write to `{}`: formatting would change more than its layout", shown(path));
            Diagnostic::error(Code::Io, message).help("this is a bug in dinoc; please report it, with the file").into()
        }
    })?;
    let same_lines =
        text.split_inclusive('\n').zip(formatted.split_inclusive('\n')).take_while(|(old, new)| old == new);
    let first_line = same_lines.count() + 1;
    let mark = if bytes.starts_with(BYTE_ORDER_MARK.as_bytes()) { BYTE_ORDER_MARK } else { "" };
    Ok((formatted != text).then(|| Change { text: format!("{mark}{formatted}"), first_line }))
}

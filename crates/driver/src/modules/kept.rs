//! Files as an editor has them, and the syntax trees that outlive the session which parsed them.

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use dino_diagnostics::{FileId, SourceFile};
use dino_lsp::Unsaved;
use dino_resolve::Parsed;
use rustc_hash::FxHashMap;

use super::Opened;
use crate::inputs::{EXTENSION, read_source};
use crate::report::io_error;

/// Where an editor's session gets its files. Each is named by its absolute path.
#[derive(Clone)]
pub struct Edited {
    pub unsaved: Unsaved,
    pub kept: Arc<Kept>,
    /// Where the editor finds `prim` and `std`.
    pub builtins_folder: PathBuf,
}

/// A tree's spans hold its file's id, so each path has one id in all sessions.
#[derive(Default)]
pub struct Kept(Mutex<FxHashMap<PathBuf, Entry>>);

struct Entry {
    id: FileId,
    last: Option<Arc<Version>>,
}

pub struct Version {
    bytes: Vec<u8>,
    pub file: Arc<SourceFile>,
    pub parsed: Parsed,
}

impl Edited {
    /// The editor's text, or else what is `embedded`, or else what is on disk now. It is parsed only if that differs.
    pub fn parse(&self, path: &Path, embedded: Option<&[u8]>) -> Option<Arc<Version>> {
        let known = self.unsaved.get(path).map(|text| text.as_bytes()).or(embedded);
        let bytes: io::Result<Cow<[u8]>> = match known {
            Some(bytes) => Ok(bytes.into()),
            None => read_source(path).transpose()?.map(Cow::Owned),
        };
        let id = self.kept.id_of(path);
        let last = self.kept.entries()[path].last.clone();
        if let Some(last) = last.filter(|last| bytes.as_deref().is_ok_and(|bytes| *bytes == last.bytes)) {
            return Some(last);
        }
        let opened = Opened::of_bytes(id, path, bytes.as_deref().map_err(|error| io_error("read", path, error)));
        let (is_read, bytes) = (bytes.is_ok(), bytes.unwrap_or_default().into_owned());
        let version = Arc::new(Version { bytes, parsed: opened.parse(), file: opened.file });
        self.kept.entries().insert(path.to_owned(), Entry { id, last: is_read.then(|| version.clone()) });
        Some(version)
    }

    /// The open source files at any depth in `folder`, relative to it. Some may not be on disk yet.
    pub fn under<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a Path> {
        let sources = self.unsaved.keys().filter(|path| path.extension().is_some_and(|it| it == EXTENSION));
        sources.filter_map(move |path| path.strip_prefix(folder).ok())
    }

    pub fn has_module(&self, stem: &Path) -> bool {
        self.unsaved.contains_key(&stem.with_added_extension(EXTENSION)) || self.under(stem).next().is_some()
    }
}

impl Kept {
    pub fn id_of(&self, path: &Path) -> FileId {
        let mut entries = self.entries();
        let next = FileId(entries.len() as u32);
        entries.entry(path.to_owned()).or_insert(Entry { id: next, last: None }).id
    }

    /// It is whole between any two statements, so a panic elsewhere does not spoil it.
    fn entries(&self) -> MutexGuard<'_, FxHashMap<PathBuf, Entry>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_parsed_again_only_when_its_text_differs() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.dino");
        let mut edited = Edited { unsaved: Unsaved::default(), kept: Arc::default(), builtins_folder: PathBuf::new() };
        std::fs::write(&path, "fn a() {}").unwrap();
        let first = edited.parse(&path, None).unwrap();
        edited.unsaved = Arc::new([(path.clone(), "fn a() {}".into())].into());
        assert!(Arc::ptr_eq(&first, &edited.parse(&path, None).unwrap()));

        edited.unsaved = Unsaved::default();
        std::fs::write(&path, "fn b() {}").unwrap();
        let second = edited.parse(&path, None).unwrap();
        assert_eq!(second.file.text.as_deref(), Some("fn b() {}"));
        assert_eq!(second.parsed.ast.span.file, first.parsed.ast.span.file);
    }
}

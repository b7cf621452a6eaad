//! A file on its way from bytes to a syntax tree.

use std::path::Path;
use std::sync::Arc;

use dino_diagnostics::{Diagnostic, FileId, SourceFile};
use dino_resolve::Parsed;

use crate::digest::Digest;

pub(super) struct Opened {
    id: FileId,
    pub file: Arc<SourceFile>,
    /// Why it cannot be parsed.
    error: Option<Diagnostic>,
    /// Of its bytes, if they could be read.
    pub digest: Option<Digest>,
}

impl Opened {
    pub fn of_bytes(id: FileId, name: &Path, bytes: Result<&[u8], Diagnostic>) -> Self {
        let read = bytes.as_ref().ok().copied();
        let (file, error) = dino_diagnostics::decode(id, name.display().to_string(), read.unwrap_or_default());
        Self { id, file: Arc::new(file), error: bytes.err().or(error), digest: read.map(Digest::of_bytes) }
    }

    pub fn of_text(id: FileId, file: Arc<SourceFile>) -> Self {
        Self { id, file, error: None, digest: None }
    }

    pub fn parse(&self) -> Parsed {
        let text = self.file.text.as_deref().unwrap_or_default();
        let (ast, errors) = dino_syntax::parse(self.id, text);
        // The items are still there for other modules to name, but syntax errors may only follow from the encoding.
        Parsed { ast: Arc::new(ast), errors: self.error.clone().map_or(errors, |error| vec![error]) }
    }
}

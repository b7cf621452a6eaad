//! Files, places in them, and the lines and columns of those places.

use dino_arena::{Arena, id};
use serde::{Deserialize, Serialize};

id! {
    /// A file of the [`SourceMap`].
    #[derive(Serialize, Deserialize)]
    pub FileId
}

/// A range of bytes in a file's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// Both are in one file.
    pub fn contains(self, inner: Span) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }

    /// From the start of `self` to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }
}

/// Both count from 1, the column in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LineColumn {
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    /// The path as diagnostics and panics show it.
    pub name: String,
    /// Absent for a file of a compiled package.
    pub text: Option<String>,
    pub line_starts: Vec<u32>,
    /// The offsets of the bytes that continue a character, so that columns need no text.
    pub continuation_bytes: Vec<u32>,
}

impl SourceFile {
    pub fn new(name: String, text: String) -> Self {
        let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32 + 1);
        let line_starts = std::iter::once(0).chain(line_ends).collect();
        let searched = if text.is_ascii() { "" } else { &text };
        let continuations = (0..).zip(searched.bytes()).filter(|(_, byte)| byte & 0xc0 == 0x80);
        let continuation_bytes = continuations.map(|(at, _)| at).collect();
        Self { name, text: Some(text), line_starts, continuation_bytes }
    }

    pub fn line_column(&self, offset: u32) -> LineColumn {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let start = line.checked_sub(1).map_or(0, |index| self.line_starts[index]);
        let continuations = |before: u32| self.continuation_bytes.partition_point(|&at| at < before) as u32;
        let column = (offset - start).saturating_sub(continuations(offset).saturating_sub(continuations(start)));
        LineColumn { line: line as u32, column: column + 1 }
    }
}

pub type SourceMap = Arena<FileId, std::sync::Arc<SourceFile>>;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters() {
        let file = SourceFile::new("a.dino".into(), "é\n🦕 x".into());
        assert_eq!(file.line_column(0), LineColumn { line: 1, column: 1 });
        assert_eq!(file.line_column(8), LineColumn { line: 2, column: 3 });
    }
}

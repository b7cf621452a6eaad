//! From offsets in a file's decoded text to the protocol's lines and UTF-16 columns, and back.

use std::path::Path;
use std::sync::Arc;

use dino_diagnostics::{SourceFile, Span};
use line_index::{LineIndex, WideEncoding};
use lsp_types::{Location, Position, Range, Uri};

pub struct Text {
    pub uri: Uri,
    file: Arc<SourceFile>,
    lines: LineIndex,
    /// The editor's text starts with a byte-order mark, which it counts as a column and decoding has dropped.
    has_mark: bool,
}

/// The lines that differ between two texts: the same number precede them in both, and the same number follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChangedLines {
    pub first: usize,
    pub removed: usize,
    pub added: usize,
}

impl Text {
    pub fn new(uri: Uri, file: Arc<SourceFile>, has_mark: bool) -> Self {
        // To the protocol, a `\r` alone ends a line too.
        let text = file.text.as_deref().unwrap_or_default().replace("\r\n", " \n").replace('\r', "\n");
        Self { uri, lines: LineIndex::new(&text), file, has_mark }
    }

    pub fn as_str(&self) -> &str {
        self.file.text.as_deref().unwrap_or_default()
    }

    pub fn path(&self) -> &Path {
        Path::new(&self.file.name)
    }

    pub fn slice(&self, span: Span) -> &str {
        self.as_str().get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    pub fn position(&self, offset: u32) -> Position {
        let place = self.lines.line_col((self.as_str().floor_char_boundary(offset as usize) as u32).into());
        let column = self.lines.to_wide(WideEncoding::Utf16, place).map_or(place.col, |wide| wide.col);
        Position::new(place.line, column + self.mark_in(place.line))
    }

    pub fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    pub fn location(&self, span: Span) -> Location {
        Location::new(self.uri.clone(), self.range(span))
    }

    /// A position past the end of its line, or of the text, means that end.
    pub fn offset(&self, position: Position) -> u32 {
        let Some(line) = self.lines.line(position.line) else { return self.as_str().len() as u32 };
        let content = self.as_str()[line].trim_end_matches(['\r', '\n']);
        let mut columns_left = i64::from(position.character) - i64::from(self.mark_in(position.line));
        let reached = content.char_indices().find(|(_, character)| {
            columns_left -= character.len_utf16() as i64;
            columns_left < 0
        });
        u32::from(line.start()) + reached.map_or(content.len(), |(at, _)| at) as u32
    }

    fn mark_in(&self, line: u32) -> u32 {
        u32::from(self.has_mark && line == 0)
    }
}

impl ChangedLines {
    pub fn between(old: &str, new: &str) -> Self {
        let [old, new] = [old, new].map(|text| Vec::from_iter(text.split_inclusive('\n')));
        let first = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        let after = old[first..].iter().rev().zip(new[first..].iter().rev()).take_while(|(a, b)| a == b).count();
        Self { first, removed: old.len() - first - after, added: new.len() - first - after }
    }

    /// Where a range has gone, unless it is in the changed lines.
    pub fn follow(self, mut range: Range) -> Option<Range> {
        if range.end.line as usize >= self.first {
            for line in [&mut range.start.line, &mut range.end.line] {
                *line = ((*line as usize).checked_sub(self.first + self.removed)? + self.first + self.added) as u32;
            }
        }
        Some(range)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(source: &str, has_mark: bool) -> Text {
        Text::new("file:///a".into(), Arc::new(SourceFile::new("/a".into(), source.into())), has_mark)
    }

    #[test]
    fn every_offset_survives_its_position() {
        for has_mark in [false, true] {
            let text = text("a🦕é\r\n\r\n𝒳 x\nend", has_mark);
            let is_place = |at: &usize| text.as_str().is_char_boundary(*at) && !text.as_str()[..*at].ends_with('\r');
            for offset in (0..=text.as_str().len()).filter(is_place) {
                assert_eq!(text.offset(text.position(offset as u32)), offset as u32);
            }
            assert_eq!(text.position(5), Position::new(0, 3 + u32::from(has_mark)));
            assert_eq!(text.position(16), Position::new(2, 3));
        }
    }

    #[test]
    fn a_position_that_is_nowhere_means_the_place_before_it() {
        let text = text("a🦕\r\nb", false);
        let offsets = [(0, 2), (0, u32::MAX), (9, 0)].map(|(line, column)| text.offset(Position::new(line, column)));
        assert_eq!(offsets, [1, 5, 8]);
    }

    #[test]
    fn a_carriage_return_alone_ends_a_line() {
        let text = text("a\rb\r\nc", false);
        assert_eq!([2, 5].map(|offset| text.position(offset)), [Position::new(1, 0), Position::new(2, 0)]);
    }

    #[test]
    fn a_range_follows_its_lines() {
        let change = ChangedLines::between("a\nb\nc\n", "a\nx\ny\nc\n");
        let follow = |line| change.follow(Range::new(Position::new(line, 0), Position::new(line, 1)));
        assert_eq!([0, 1, 2].map(|line| follow(line).map(|range| range.end.line)), [Some(0), None, Some(3)]);
    }
}

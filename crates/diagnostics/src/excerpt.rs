//! The piece of one source line that is shown under a diagnostic, and where its labels fall in it.

use std::ops::Range;

use crate::{SourceFile, Span};

/// Longer lines are cut to about this many characters.
const MAX_WIDTH: usize = 160;
/// How much of a cut line is kept before its first label.
const LEAD: usize = 40;
const TAB_WIDTH: usize = 4;

/// Printable text with no tabs and no line breaks.
pub(crate) struct Excerpt {
    pub text: String,
    /// For each shown character of the file, and for the end: its byte offset there, and its index in `text`.
    positions: Vec<(usize, usize)>,
    reaches_line_end: bool,
}

impl Excerpt {
    /// The line that holds `offset`, or the part of it around there. Absent if the file has no text.
    pub fn around(file: &SourceFile, offset: u32) -> Option<Self> {
        let source = file.text.as_deref()?;
        let line = file.line_column(offset).line as usize;
        let start = *file.line_starts.get(line.checked_sub(1)?)? as usize;
        let next = file.line_starts.get(line).map_or(source.len(), |&next| next as usize);
        let whole = source.get(start..next)?.trim_end_matches(['\n', '\r']);
        let window = window(whole, offset as usize - start);

        let mut shown = Vec::from_iter((window.start > 0).then_some('…'));
        let mut positions = Vec::new();
        for (at, character) in whole[window.clone()].char_indices() {
            positions.push((start + window.start + at, shown.len()));
            match character {
                '\t' => shown.resize((shown.len() / TAB_WIDTH + 1) * TAB_WIDTH, ' '),
                _ if character.is_whitespace() => shown.push(' '),
                _ if character.is_control() => shown.push(char::REPLACEMENT_CHARACTER),
                _ => shown.push(character),
            }
        }
        positions.push((start + window.end, shown.len()));
        let reaches_line_end = window.end == whole.len();
        // The space gives a label at the end of the line something to stand under.
        shown.push(if reaches_line_end { ' ' } else { '…' });
        Some(Self { text: shown.into_iter().collect(), positions, reaches_line_end })
    }

    /// Whether a label that starts at this offset of the same line can be drawn here.
    pub fn shows(&self, offset: u32) -> bool {
        let offset = offset as usize;
        self.positions[0].0 <= offset && (self.reaches_line_end || offset < self.positions[self.positions.len() - 1].0)
    }

    /// The characters of `text` to underline: at least one, and none past the end of the line.
    pub fn characters(&self, span: Span) -> Range<usize> {
        let index = |offset: u32| {
            let found = self.positions.partition_point(|&(at, _)| at < offset as usize);
            self.positions[found.min(self.positions.len() - 1)].1
        };
        let start = index(span.start);
        start..index(span.end).max(start + 1)
    }
}

/// The bytes of `line` to show so that `focus` is among them.
fn window(line: &str, focus: usize) -> Range<usize> {
    let forward = |from: usize| line[from..].char_indices().nth(MAX_WIDTH).map_or(line.len(), |(at, _)| from + at);
    let focus = line.floor_char_boundary(focus);
    if forward(0) == line.len() {
        return 0..line.len();
    }
    let start = line[..focus].char_indices().nth_back(LEAD).map_or(0, |(at, _)| at);
    start..forward(start)
}

//! What a terminal is shown of a source file: no control characters, and no more than the start of a long line.

use std::ops::Range;

use ariadne::Source;

use crate::{SourceFile, Span};

/// Longer lines are cut to this many characters.
const MAX_WIDTH: usize = 160;
/// How many characters are quoted from a place that has been cut off.
const QUOTE_WIDTH: usize = 60;

/// A file as ariadne gets it. Each character that is kept has the line and column that it has in the file.
///
/// ariadne numbers the lines in its margin from the start of the text, so it needs even those that it does not show.
pub(crate) fn shown_text(file: &SourceFile) -> Source {
    let lines = file.text.as_deref().unwrap_or_default().split('\n');
    Source::from(lines.map(|line| start_of(line, MAX_WIDTH) + "\n").collect::<String>())
}

/// Whether a label that starts here has something to stand under in the [`shown_text`].
pub(crate) fn is_shown(file: &SourceFile, offset: u32) -> bool {
    let is_in_text = file.text.as_ref().is_some_and(|text| offset as usize <= text.len());
    is_in_text && file.line_column(offset).column as usize <= MAX_WIDTH + 1
}

/// The characters of the [`shown_text`] to underline for a span that [`is_shown`]: at least one, and all on one line.
pub(crate) fn underlined(file: &SourceFile, shown: &Source, span: Span) -> Range<usize> {
    let (start, end) = (file.line_column(span.start), file.line_column(span.end));
    let line = shown.line(start.line as usize - 1).expect("the shown text has each line of the file").span();
    let at = |column: u32| (line.start + column as usize - 1).min(line.end - 1);
    let last = if end.line == start.line { at(end.column) } else { line.end - 1 };
    at(start.column)..last.max(at(start.column) + 1)
}

/// The start of the rest of the line from `offset`. Absent if there is none, or the file has no text.
pub(crate) fn quote(file: &SourceFile, offset: u32) -> Option<String> {
    let rest = file.text.as_deref()?.get(offset as usize..)?;
    Some(start_of(rest, QUOTE_WIDTH)).filter(|quoted| !quoted.trim().is_empty())
}

/// One character for another: none moves the cursor but a tab, and ariadne takes none for the end of a line.
pub(crate) fn printable(character: char) -> char {
    match character {
        '\t' => character,
        _ if character.is_whitespace() => ' ',
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
}

/// At most `width` characters of the first line, and `…` if it has more.
fn start_of(text: &str, width: usize) -> String {
    let line = text.strip_suffix('\r').unwrap_or(text).chars().take_while(|&it| it != '\n');
    line.take(width + 1).enumerate().map(|(index, it)| if index < width { printable(it) } else { '…' }).collect()
}

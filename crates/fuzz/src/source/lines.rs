//! Finds the line on which each operation that can panic is written.

use crate::model::{Lines, Site};

const OPENING: char = '\u{1}';
const CLOSING: char = '\u{2}';

/// Stands in the text where a panic of that operation points, until the whole file is known.
pub fn mark(Site(number): Site) -> String {
    format!("{OPENING}{number}{CLOSING}")
}

/// Takes the marks out of a file's text, and notes their lines.
pub fn unmarked(text: &str, lines: &mut Lines) -> String {
    let mut plain = String::with_capacity(text.len());
    for (index, line) in text.split_inclusive('\n').enumerate() {
        for piece in line.split(OPENING) {
            plain += piece.split_once(CLOSING).map_or(piece, |(number, rest)| {
                lines.insert(Site(number.parse().expect("a mark holds a number")), index + 1);
                rest
            });
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mark_gives_its_line_and_leaves_the_text() {
        let mut lines = Lines::new();
        let text = format!("let a = {}b + {}c[0];\n\n{}-a", mark(Site(7)), mark(Site(12)), mark(Site(3)));
        assert_eq!(unmarked(&text, &mut lines), "let a = b + c[0];\n\n-a");
        assert_eq!(lines, Lines::from([(Site(7), 1), (Site(12), 1), (Site(3), 3)]));
    }
}

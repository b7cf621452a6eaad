//! What is typed at a prompt: statements as in a block, of which the last needs no `;`.

use dino_diagnostics::{Diagnostic, FileId};

use crate::token::Kind;
use crate::{ast, grammar, lexer};

/// As [`crate::parse`]. The file has no items at its top.
pub fn parse_entry(file: FileId, text: &str) -> (ast::File, Vec<ast::Statement>, Vec<Diagnostic>) {
    let (tree, errors, statements) = crate::parse_by(file, text, grammar::parse_entry);
    (tree, statements, errors)
}

/// Tells, as lines are added to an entry, whether it needs more.
#[derive(Default)]
pub struct Continuation {
    /// The closing brackets that the text up to `scanned` still needs.
    awaited: Vec<Kind>,
    scanned: usize,
}

impl Continuation {
    /// Whether a bracket, string or comment is open, or the text stops in mid-statement and not at a blank line.
    /// `text` starts with that of the call before.
    pub fn is_needed(&mut self, text: &str) -> bool {
        let (added, errors) = lexer::lex(FileId(0), &text[self.scanned..]);
        let is_character =
            |error: &Diagnostic| added.slice(error.labels[0].span).trim_start_matches('b').starts_with('\'');
        if errors.iter().any(|error| error.message.ends_with("is never closed") && !is_character(error)) {
            return true;
        }
        self.scanned = text.len();
        for token in &added.tokens {
            self.awaited.extend(token.kind.closer());
            if token.kind.closes() && self.awaited.pop() != Some(token.kind) {
                return false;
            }
        }
        let last_line = text.rsplit('\n').next().unwrap_or_default();
        !self.awaited.is_empty() || !last_line.trim().is_empty() && stops_short(text)
    }
}

fn stops_short(text: &str) -> bool {
    let (mut source, errors) = lexer::lex(FileId(0), text);
    errors.is_empty() && crate::brackets::balance(&mut source).is_empty() && grammar::parse_entry(&source).stops_short
}

#[cfg(test)]
mod tests {
    use super::*;

    /// After which line the entry ends.
    fn length(text: &str) -> Option<usize> {
        let mut continuation = Continuation::default();
        let ends = text.match_indices('\n').map(|(at, _)| at).chain([text.len()]);
        ends.map(|end| continuation.is_needed(&text[..end])).position(|is_needed| !is_needed).map(|line| line + 1)
    }

    #[test]
    fn an_entry_goes_on_while_something_is_open() {
        assert_eq!(length("fn f() {\n\n    [1,\n 2]\n}\nf()"), Some(5));
        assert_eq!(length("\"a (\nb\"\n1"), Some(2));
        assert_eq!(length("r#\"a\n\"\n\"#\n1"), Some(3));
        assert_eq!(length("\"${f(\n1)}\"\n1"), Some(2));
        assert_eq!(length("/* (\n*/ 1\n2"), Some(2));
        assert_eq!(length("1 +\n2\n3"), Some(2));
        assert_eq!(length("let x =\n2\n3"), Some(2));
        assert_eq!(length("#[inline]\nfn f()\n{ 1 }\n3"), Some(3));
        assert_eq!(length("[1"), None);
    }

    #[test]
    fn a_mistake_or_a_blank_line_ends_it() {
        for text in ["(1]\n)", "1)\n2", "'a\n'", "1 1 +\n2", "// (\n1"] {
            assert_eq!(length(text), Some(1), "{text}");
        }
        assert_eq!(length("1 +\n\n2"), Some(2));
    }

    #[test]
    fn only_the_last_semicolon_may_be_left_out() {
        let counts = |text| {
            let (_, statements, errors) = parse_entry(FileId(0), text);
            (statements.len(), errors.len())
        };
        assert_eq!(counts("use a::b; struct P {x: int} let x = 1; {x: 1, y: 2}"), (4, 0));
        assert_eq!(counts("let x = 1"), (1, 0));
        assert_eq!(counts("use a::b"), (1, 0));
        assert_eq!(counts("let x = 1\nx"), (2, 1));
    }
}

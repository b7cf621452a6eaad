//! Characters and their escapes, labels, and the quotes that are mistaken for a string's.

use dino_diagnostics::Diagnostic;

use super::Lexer;
use crate::ast::Literal;
use crate::syntax_error;
use crate::token::Kind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Alphabet {
    Unicode,
    Bytes,
}

impl Lexer<'_> {
    /// Reads a label or a character.
    pub(super) fn apostrophe(&mut self) {
        let start = self.at;
        self.at += 1;
        let starts_name = self.rest().starts_with(|c| c == '_' || unicode_ident::is_xid_start(c));
        if starts_name && !self.take_word().is_empty() && self.peek(0) != b'\'' {
            let after_colon = self.rest().trim_start().strip_prefix(':').map(str::trim_start);
            let names_loop = |rest: &str| ["loop", "while", "for", "{", "/"].iter().any(|word| rest.starts_with(word));
            let is_lifetime = self.source.text[..start].ends_with(['&', '<']);
            if matches!(self.last_kind(), Some(Kind::Break | Kind::Continue))
                || after_colon.is_some_and(names_loop)
                || is_lifetime
                || ["//", "/*"].iter().any(|comment| self.rest().trim_start().starts_with(comment))
            {
                return self.push(Kind::Label, start);
            }
        }
        self.at = start;
        self.character(start, Alphabet::Unicode);
    }

    pub(super) fn character(&mut self, start: usize, alphabet: Alphabet) {
        let inside = self.at + 1;
        let Some(end) = self.closing_quote('\'') else {
            self.at = inside;
            self.take_word();
            let error = syntax_error(self.span_from(start), "this character is never closed", "it starts here");
            return self.reject(start, error.help("end it with `'`; a label stands before a loop: `'outer: loop {…}`"));
        };
        self.at = inside;
        let errors = self.errors.len();
        let character = match self.rest().chars().next() {
            Some('\\') => self.escape(alphabet),
            Some('\'') | None => None,
            Some(character) => {
                self.at += character.len_utf8();
                self.check_alphabet(inside, alphabet);
                Some(character)
            }
        };
        let character = character.filter(|_| self.at + 1 == end);
        self.at = end;
        match (character, alphabet) {
            _ if self.errors.len() > errors => self.push(Kind::Error, start),
            (Some(character), Alphabet::Unicode) => self.push_literal(Kind::Literal, start, Literal::Char(character)),
            (Some(character), Alphabet::Bytes) => {
                self.push_literal(Kind::Literal, start, Literal::Byte(character as u8))
            }
            (None, _) => self.reject(start, self.wrong_quotes(inside - 1, "single quotes hold exactly one character")),
        }
    }

    /// Reads a string in quotes that Dino does not have.
    pub(super) fn foreign_string(&mut self, closer: char) {
        let start = self.at;
        let message = "a string is written in straight double quotes";
        let error = if let Some(end) = self.closing_quote(closer) {
            self.at = end;
            self.wrong_quotes(start, message)
        } else {
            self.at += closer.len_utf8();
            syntax_error(self.span_from(start), message, "not in these").help("write `\"…\"`, which may span lines")
        };
        self.reject(start, error);
    }

    fn wrong_quotes(&self, start: usize, message: &str) -> Diagnostic {
        let span = self.span_from(start);
        let mut inside = self.source.slice(span).chars();
        inside.next();
        inside.next_back();
        let error = syntax_error(span, message, "this is a string").help("write it in double quotes: `\"…\"`");
        if inside.as_str().contains('"') { error } else { error.fix(span, format!("\"{}\"", inside.as_str())) }
    }

    /// Just past the quote that closes the one here. Only backticks are looked for beyond this line.
    pub(super) fn closing_quote(&self, closer: char) -> Option<usize> {
        let mut characters = self.rest().char_indices().skip(1);
        while let Some((offset, character)) = characters.next() {
            match character {
                _ if character == closer => return Some(self.at + offset + closer.len_utf8()),
                '\n' if closer != '`' => break,
                '“' | '‘' if !closer.is_ascii() => break,
                '\\' => drop(characters.next()),
                _ => {}
            }
        }
        None
    }

    pub(super) fn escape(&mut self, alphabet: Alphabet) -> Option<char> {
        let start = self.at;
        self.at += 1;
        let letter = self.rest().chars().next()?;
        self.at += letter.len_utf8();
        let (character, help) = match letter {
            'n' => return Some('\n'),
            'r' => return Some('\r'),
            't' => return Some('\t'),
            '0' => return Some('\0'),
            '\\' | '\'' | '"' | '$' => return Some(letter),
            'x' => (
                self.hex_escape().filter(|character| character.is_ascii() || alphabet == Alphabet::Bytes),
                "`\\x` takes two hexadecimal digits, at most `7f` outside bytes; `\\u{…}` gives any character",
            ),
            'u' if alphabet == Alphabet::Bytes => (None, "bytes have no `\\u`: write each one as `\\xNN`"),
            'u' => (self.unicode_escape(), "write a Unicode scalar value in braces, as in `\\u{1F995}`"),
            _ => (
                None,
                "the escapes are `\\n \\r \\t \\0 \\\\ \\' \\\" \\$ \\xNN \\u{…}`; a raw string `r\"…\"` has none",
            ),
        };
        if character.is_none() {
            let span = self.span_from(start);
            let message = format!("`{}` is not a valid escape", self.source.slice(span).trim_end());
            self.errors.push(syntax_error(span, message, "here").help(help));
        }
        character
    }

    fn hex_escape(&mut self) -> Option<char> {
        let digit = |ahead| char::from(self.peek(ahead)).to_digit(16);
        let value = digit(0)? * 16 + digit(1)?;
        self.at += 2;
        char::from_u32(value)
    }

    fn unicode_escape(&mut self) -> Option<char> {
        let rest = self.rest().strip_prefix('{')?;
        let (digits, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_hexdigit() && c != '_')?);
        rest.strip_prefix('}')?;
        self.at += digits.len() + 2;
        char::from_u32(u32::from_str_radix(&digits.replace('_', ""), 16).ok()?)
    }

    pub(super) fn check_alphabet(&mut self, start: usize, alphabet: Alphabet) {
        if alphabet == Alphabet::Bytes && !self.source.text[start..self.at].is_ascii() {
            let error = syntax_error(self.span_from(start), "a byte literal holds only ASCII", "this is not ASCII");
            self.errors.push(error.help("write other bytes as `\\xNN`, or take a string's `.bytes()`"));
        }
    }
}

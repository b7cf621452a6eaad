//! Strings, their interpolations and formats, characters and labels.

use dino_diagnostics::{Code, Diagnostic, Span};

use super::Lexer;
use crate::ast::{Format, Literal, Padding};
use crate::token::Kind;
use crate::{MAX_FORMAT_WIDTH, syntax_error};

/// Strings may span lines, so one missing quote turns the rest of a file inside out. When that shows, the file is read
/// again, and a string ends with its line if it looks as though it was meant to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quotes {
    Trusted,
    OneIsMissing,
    Doubted,
}

pub(super) struct OpenString {
    start: usize,
    first_token: usize,
    first_error: usize,
    first_comment: usize,
    /// Where its latest `${` is.
    interpolation: usize,
    /// How many braces are open inside that.
    braces: usize,
    spans_lines: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Alphabet {
    Unicode,
    Bytes,
}

impl Lexer<'_> {
    /// Reads from the opening quote of a string whose prefix, if any, is at `start`.
    pub(super) fn string(&mut self, start: usize) {
        if self.rest().starts_with("\"\"\"") {
            return self.triple_quoted(start);
        }
        self.open_string(start);
        self.string_text();
    }

    fn open_string(&mut self, start: usize) {
        self.at += 1;
        self.strings.push(OpenString {
            start,
            first_token: self.source.tokens.len(),
            first_error: self.errors.len(),
            first_comment: self.source.comments.len(),
            interpolation: start,
            braces: 0,
            spans_lines: false,
        });
    }

    /// Reads text up to the end of the innermost string or its next interpolation.
    fn string_text(&mut self) {
        let text_start = self.at;
        let Some(text) = self.quoted_text(Alphabet::Unicode) else { return self.abandon_string() };
        let Some(string) = self.strings.last_mut() else { return };
        let (start, is_first) = (string.start, string.first_token == self.source.tokens.len());
        let end = self.at;
        if self.source.text.as_bytes()[end] == b'"' && is_first {
            self.close_string();
            return self.push_literal(Kind::Literal, start, Literal::Str(text));
        }
        string.interpolation = end;
        if is_first {
            self.at = text_start;
            self.push(Kind::StringStart, start);
            self.at = end;
        }
        if !text.is_empty() {
            self.push_literal(Kind::StringText, text_start, Literal::Str(text));
        }
        if self.peek(0) == b'"' {
            self.close_string();
            self.push(Kind::StringEnd, end);
        } else {
            self.at += 2;
            self.push(Kind::OpenInterpolation, end);
        }
    }

    fn close_string(&mut self) {
        self.at += 1;
        let spans_lines = self.strings.pop().is_some_and(|string| string.spans_lines);
        if spans_lines && self.quotes == Quotes::Trusted && looks_like_text(self.rest()) {
            self.quotes = Quotes::OneIsMissing;
        }
    }

    /// Decodes up to a `"` or `${`. Gives nothing if the string never ends. A byte is decoded as the `char` of its value.
    fn quoted_text(&mut self, alphabet: Alphabet) -> Option<String> {
        let mut text = String::new();
        loop {
            let start = self.at;
            self.skip_while(|byte| !matches!(byte, b'"' | b'\\' | b'$' | b'\r' | b'\n'));
            self.check_alphabet(start, alphabet);
            text.push_str(&self.source.text[start..self.at]);
            match self.rest().as_bytes() {
                [] => return None,
                [b'"', ..] => return Some(text),
                [b'$', b'{', ..] if alphabet == Alphabet::Unicode => return Some(text),
                [b'\\', b'\n', ..] | [b'\\', b'\r', b'\n', ..] => {
                    self.at += 1;
                    self.skip_while(|byte| byte.is_ascii_whitespace());
                }
                [b'\\', ..] => text.extend(self.escape(alphabet)),
                [b'\r', b'\n', ..] => self.at += 1,
                [b'\n', ..] if !self.string_runs_on() => return None,
                [byte, ..] => {
                    text.push(char::from(*byte));
                    self.at += 1;
                }
            }
        }
    }

    /// Decides, at the first line end in a string, whether the string was meant to hold it.
    fn string_runs_on(&mut self) -> bool {
        let (before, after) = self.source.text.split_at(self.at);
        let Some(string) = self.strings.last_mut() else { return false };
        if std::mem::replace(&mut string.spans_lines, true) || self.quotes != Quotes::Doubted {
            return true;
        }
        !before.trim_end().ends_with(';')
            && after.split_once('"').is_some_and(|(text, rest)| !looks_like_text(rest) && !text.ends_with('('))
    }

    /// Replaces the open strings, up to the end of the line where the innermost starts, with an error token.
    pub(super) fn abandon_string(&mut self) {
        let strings = std::mem::take(&mut self.strings);
        let (Some(outermost), Some(innermost)) = (strings.first(), strings.last()) else { return };
        if self.quotes != Quotes::Doubted {
            self.quotes = Quotes::OneIsMissing;
            return;
        }
        if let Some(first) = self.source.tokens.get(outermost.first_token) {
            self.fresh_line = first.starts_line.then(|| outermost.start - usize::from(first.indent));
        } else if self.fresh_line > Some(outermost.start) {
            self.fresh_line = None;
        }
        self.source.tokens.truncate(outermost.first_token);
        self.source.comments.truncate(outermost.first_comment);
        self.errors.truncate(outermost.first_error);
        let in_code = self.at == self.source.text.len() && self.rest_is_code(innermost);
        // Text that was read to the end of the file is not read again, which keeps lexing linear.
        if self.at < self.source.text.len() || !self.source.text[innermost.start..].trim_end().contains('\n') {
            let line = &self.source.text[innermost.start..self.at];
            self.at = innermost.start + line.trim_end_matches([')', ']', '}', '{', ';', ',', ' ', '\r', '\n']).len();
        }
        let error = match strings.iter().rev().nth(usize::from(!in_code)) {
            Some(string) => {
                let span = self.span(string.interpolation, string.interpolation + 2);
                syntax_error(span, "this `${` is never closed", "it starts here")
                    .help("end it with `}`, or write `\\${` for those two characters")
            }
            None => self.unclosed_string(outermost.start).help("end it with `\"`"),
        };
        self.reject(outermost.start, error);
    }

    /// Whether the latest interpolation of `string` is still open.
    fn rest_is_code(&self, string: &OpenString) -> bool {
        string.interpolation != string.start && self.source.text[string.interpolation..].starts_with("${")
    }

    fn unclosed_string(&self, start: usize) -> Diagnostic {
        syntax_error(self.span(start, start + 1), "this string is never closed", "it starts here")
    }

    /// Handles a `{`, `}` or `:` inside an interpolation, unless it is an ordinary token.
    pub(super) fn interpolation_symbol(&mut self, byte: u8) -> bool {
        let Some(string) = self.strings.last_mut() else { return false };
        match (byte, string.braces) {
            (b'}', 0) => {
                string.interpolation = string.start;
                self.at += 1;
                self.push(Kind::CloseInterpolation, self.at - 1);
                self.string_text();
                return true;
            }
            (b':', 0) => return self.format(),
            (b'{', _) => string.braces += 1,
            (b'}', _) => string.braces -= 1,
            _ => {}
        }
        false
    }

    /// Reads `:format` if that is all that is left of the interpolation.
    fn format(&mut self) -> bool {
        let colon = self.at;
        let rest = &self.rest()[1..];
        let length = rest.find(|c: char| c.is_whitespace() || "\"{}:()[]|".contains(c)).unwrap_or(rest.len());
        if !rest[length..].starts_with('}') {
            return false;
        }
        self.at += 1 + length;
        match parse_format(&rest[..length], self.span_from(colon + 1)) {
            Ok(format) => {
                self.push_linked(Kind::Format, colon, self.source.formats.len());
                self.source.formats.push(format);
            }
            Err(error) => self.errors.push(*error),
        }
        true
    }

    /// Reads the literal that the word `prefix`, just read, begins, if it begins one.
    pub(super) fn prefixed_literal(&mut self, prefix: &str, start: usize) -> bool {
        let raw = || self.rest().trim_start_matches('#').starts_with('"');
        match (prefix, self.peek(0)) {
            ("r", _) if raw() => self.raw_string(start, Alphabet::Unicode),
            ("br", _) if raw() => self.raw_string(start, Alphabet::Bytes),
            ("b", b'"') => self.byte_string(start),
            ("b", b'\'') => self.character(start, Alphabet::Bytes),
            ("f", quote @ (b'"' | b'\'')) => {
                let error = syntax_error(self.span_from(start), "Dino has no f-strings", "remove this");
                self.errors.push(error.help("every string interpolates `${…}`, as in `\"hello ${name}\"`"));
                self.at = self.closing_quote(char::from(quote)).unwrap_or_else(|| self.line_end(start));
                self.push(Kind::Error, start);
            }
            _ => return false,
        }
        true
    }

    fn raw_string(&mut self, start: usize, alphabet: Alphabet) {
        let hashes = self.at;
        self.skip_while(|byte| byte == b'#');
        let closer = format!("\"{}", &self.source.text[hashes..self.at]);
        self.at += 1;
        let text_start = self.at;
        let Some((text, _)) = self.rest().split_once(&closer) else {
            self.at = self.source.text.len();
            return self.reject(start, self.unclosed_string(start).help(format!("end it with `{closer}`")));
        };
        self.at += text.len();
        self.check_alphabet(text_start, alphabet);
        self.at += closer.len();
        self.push_literal(Kind::Literal, start, string_literal(text.replace("\r\n", "\n"), alphabet));
    }

    fn byte_string(&mut self, start: usize) {
        self.open_string(start);
        let Some(text) = self.quoted_text(Alphabet::Bytes) else { return self.abandon_string() };
        self.close_string();
        self.push_literal(Kind::Literal, start, string_literal(text, Alphabet::Bytes));
    }

    fn triple_quoted(&mut self, start: usize) {
        self.at += 3;
        let error = syntax_error(self.span_from(start), "Dino has no triple-quoted strings", "here")
            .help("any string may span lines; documentation is written in `///` comments before its item");
        self.at += self.rest().find("\"\"\"").map_or(0, |length| length + 3);
        self.reject(start, error);
    }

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
                || self.rest().starts_with('/') && matches!(self.peek(1), b'/' | b'*')
            {
                return self.push(Kind::Label, start);
            }
        }
        self.at = start;
        self.character(start, Alphabet::Unicode);
    }

    fn character(&mut self, start: usize, alphabet: Alphabet) {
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
    fn closing_quote(&self, closer: char) -> Option<usize> {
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

    fn escape(&mut self, alphabet: Alphabet) -> Option<char> {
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

    fn check_alphabet(&mut self, start: usize, alphabet: Alphabet) {
        if alphabet == Alphabet::Bytes && !self.source.text[start..self.at].is_ascii() {
            let error = syntax_error(self.span_from(start), "a byte literal holds only ASCII", "this is not ASCII");
            self.errors.push(error.help("write other bytes as `\\xNN`, or take a string's `.bytes()`"));
        }
    }
}

/// Whether what follows a closing quote reads as the inside of a string: nothing of the kind can follow one in code.
fn looks_like_text(rest: &str) -> bool {
    let word = &rest[..rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len())];
    rest.starts_with(['$', '\\']) || !word.is_empty() && !matches!(word, "as" | "is" | "if" | "in" | "else")
}

fn string_literal(text: String, alphabet: Alphabet) -> Literal {
    match alphabet {
        Alphabet::Unicode => Literal::Str(text),
        Alphabet::Bytes => Literal::Bytes(text.chars().map(|character| character as u8).collect()),
    }
}

fn parse_format(text: &str, span: Span) -> Result<Format, Box<Diagnostic>> {
    let malformed = || {
        let help = "a format is `<`, `>` or `0`, a width, `.decimals` and `x`, each optional: `${x:>8.3}`, `${n:04x}`";
        Box::new(syntax_error(span, format!("`{text}` is not a format"), "here").help(help))
    };
    let number = |digits: &str| {
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(malformed());
        }
        digits.parse().ok().filter(|&number| number <= MAX_FORMAT_WIDTH).ok_or_else(|| {
            let message = format!("a format's width and decimals are at most {MAX_FORMAT_WIDTH}");
            Box::new(Diagnostic::error(Code::Limit, message).label(span, "here").help("use `pad_left` or `pad_right`"))
        })
    };
    let padding = match text.as_bytes().first() {
        Some(b'<') => Some(Padding::AlignLeft),
        Some(b'>') => Some(Padding::AlignRight),
        Some(b'0') => Some(Padding::Zeros),
        _ => None,
    };
    let rest = &text[usize::from(padding.is_some())..];
    let (rest, hexadecimal) = rest.strip_suffix('x').map_or((rest, false), |rest| (rest, true));
    let (width, decimals) = rest.split_once('.').map_or((rest, None), |(width, decimals)| (width, Some(decimals)));
    let width = (!width.is_empty()).then(|| number(width)).transpose()?;
    Ok(Format { padding, width, decimals: decimals.map(number).transpose()?, hexadecimal, span })
}

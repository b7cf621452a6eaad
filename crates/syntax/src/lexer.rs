//! Text to tokens.
//!
//! Written by hand: strings and code nest in each other to any depth, which one loop with a stack of open strings
//! handles with no recursion, and it touches most bytes once.

mod character;
mod format;
mod number;
mod string;

use dino_diagnostics::{Diagnostic, FileId, Span};

use crate::ast::{Comment, CommentKind, Literal};
use crate::syntax_error;
use crate::token::{Kind, Source, Token};
use string::{OpenString, Quotes};

pub fn lex(file: FileId, text: &str) -> (Source<'_>, Vec<Diagnostic>) {
    let mut lexer = Lexer::run(file, text, Quotes::Trusted);
    if lexer.quotes == Quotes::OneIsMissing {
        lexer = Lexer::run(file, text, Quotes::Doubted);
    }
    (lexer.source, lexer.errors)
}

struct Lexer<'t> {
    source: Source<'t>,
    errors: Vec<Diagnostic>,
    at: usize,
    /// Where the current line starts, until it has a token.
    fresh_line: Option<usize>,
    indent: u16,
    /// The strings whose interpolations enclose this point, outermost first.
    strings: Vec<OpenString>,
    quotes: Quotes,
}

impl<'t> Lexer<'t> {
    fn run(file: FileId, text: &'t str, quotes: Quotes) -> Self {
        let tokens = Vec::with_capacity(text.len() / 3);
        let source = Source { file, text, tokens, literals: vec![], formats: vec![], comments: vec![], shebang: None };
        let at = text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len();
        let mut lexer = Lexer { source, errors: vec![], at, fresh_line: Some(at), indent: 0, strings: vec![], quotes };
        if lexer.rest().starts_with("#!") && !lexer.rest().starts_with("#![") {
            lexer.at = lexer.line_end(at);
            lexer.source.shebang = Some(lexer.span_from(at));
        }
        loop {
            match text.as_bytes().get(lexer.at) {
                Some(&byte) => lexer.step(byte),
                None if lexer.strings.is_empty() => break,
                None => lexer.abandon_string(),
            }
        }
        lexer.fresh_line = Some(lexer.at);
        lexer.push(Kind::End, lexer.at);
        lexer
    }

    fn step(&mut self, byte: u8) {
        let start = self.at;
        match byte {
            b' ' | b'\t' | b'\r' | 0x0b | 0x0c => self.at += 1,
            b'\n' => {
                self.at += 1;
                self.fresh_line = Some(self.at);
            }
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => self.word(),
            b'0'..=b'9' => self.number(),
            b'"' => self.string(start),
            b'\'' => self.apostrophe(),
            b'`' => self.foreign_string('`'),
            b'/' if self.peek(1) == b'/' => self.line_comment(),
            b'/' if self.peek(1) == b'*' => self.block_comment(),
            b'#' if self.peek(1) != b'[' => self.hash_comment(),
            b'{' | b'}' | b':' if !self.strings.is_empty() && self.interpolation_symbol(byte) => {}
            _ => match symbol(&self.source.text.as_bytes()[start..]) {
                Some((kind, length)) => {
                    self.at += length;
                    self.push(kind, start);
                }
                None => self.other_character(),
            },
        }
    }

    fn word(&mut self) {
        let start = self.at;
        let word = self.take_word();
        if matches!(self.peek(0), b'"' | b'\'' | b'#') && self.prefixed_literal(word, start) {
            return;
        }
        self.push(if word == "_" { Kind::Underscore } else { Kind::keyword(word).unwrap_or(Kind::Name) }, start);
    }

    fn take_word(&mut self) -> &'t str {
        let start = self.at;
        self.skip_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if !self.peek(0).is_ascii() {
            let rest = self.rest();
            self.at += rest.find(|c| !unicode_ident::is_xid_continue(c)).unwrap_or(rest.len());
        }
        &self.source.text[start..self.at]
    }

    fn other_character(&mut self) {
        let start = self.at;
        let Some(character) = self.rest().chars().next() else { return };
        match character {
            _ if unicode_ident::is_xid_start(character) => return self.word(),
            '“' => return self.foreign_string('”'),
            '‘' => return self.foreign_string('’'),
            _ => self.at += character.len_utf8(),
        }
        let span = self.span_from(start);
        if character.is_whitespace() {
            let message = format!("U+{:04X} is not a space that Dino knows", character as u32);
            let error = syntax_error(span, message, "here").help("write an ordinary space").fix(span, " ");
            return self.errors.push(error);
        }
        match self.source.tokens.last_mut() {
            Some(last) if last.kind == Kind::Error && last.end == span.start => last.end = span.end,
            _ => {
                let shown = if character == '\\' { "\\".into() } else { character.escape_debug().to_string() };
                let error = syntax_error(span, format!("unexpected character `{shown}`"), "this is not Dino");
                self.errors.push(match character {
                    '~' => error.help("`!x` flips the bits of an integer").fix(span, "!"),
                    '\\' => error.help("remove it: a statement runs on over lines until its `;`"),
                    '$' => error.help("`${…}` belongs inside a string, and a name has no `$`"),
                    _ => error.help("remove it, or put it in a string or a comment"),
                });
                self.push(Kind::Error, start);
            }
        }
    }

    fn line_comment(&mut self) {
        let kind = match (self.peek(2), self.peek(3)) {
            (b'!', _) => CommentKind::InnerDoc,
            (b'/', next) if next != b'/' => CommentKind::OuterDoc,
            _ => CommentKind::Line,
        };
        let start = self.at;
        self.at = self.line_end(start);
        self.source.comments.push(Comment { kind, span: self.span_from(start) });
    }

    fn block_comment(&mut self) {
        let start = self.at;
        let mut depth = 0_usize;
        while self.at < self.source.text.len() {
            match (self.peek(0), self.peek(1)) {
                (b'/', b'*') => (depth, self.at) = (depth + 1, self.at + 2),
                (b'*', b'/') => (depth, self.at) = (depth - 1, self.at + 2),
                _ => self.at += 1,
            }
            if depth == 0 {
                break;
            }
        }
        self.source.comments.push(Comment { kind: CommentKind::Block, span: self.span_from(start) });
        if depth > 0 {
            let error = syntax_error(self.span(start, start + 2), "this comment is never closed", "it starts here");
            self.errors.push(error.help("end it with `*/`; comments nest, so each `/*` inside needs its own"));
            self.push(Kind::Error, self.at);
        }
    }

    fn hash_comment(&mut self) {
        let start = self.at;
        let span = self.span(start, start + 1);
        self.errors.push(if self.rest().starts_with("#![") {
            syntax_error(span, "Dino has no `#![…]` attributes", "here").help("put `#[…]` before the item it is for")
        } else {
            syntax_error(span, "`#` does not start a comment", "here").help("comments start with `//`").fix(span, "//")
        });
        self.at = self.line_end(start);
        self.source.comments.push(Comment { kind: CommentKind::Line, span: self.span_from(start) });
    }

    fn push(&mut self, kind: Kind, start: usize) {
        self.push_linked(kind, start, 0);
    }

    fn push_literal(&mut self, kind: Kind, start: usize, literal: Literal) {
        self.push_linked(kind, start, self.source.literals.len());
        self.source.literals.push(literal);
    }

    fn push_linked(&mut self, kind: Kind, start: usize, link: usize) {
        let line = self.fresh_line.take();
        if let Some(line) = line {
            self.indent = u16::try_from(start.saturating_sub(line)).unwrap_or(u16::MAX);
        }
        self.source.tokens.push(Token {
            kind,
            starts_line: line.is_some(),
            quiet: kind == Kind::Error || self.last_kind() == Some(Kind::Error),
            indent: self.indent,
            start: start as u32,
            end: self.at as u32,
            link: link as u32,
        });
    }

    /// Reports the text since `start` and stands an error token in its place.
    fn reject(&mut self, start: usize, error: Diagnostic) {
        self.errors.push(error);
        self.push(Kind::Error, start);
    }

    fn last_kind(&self) -> Option<Kind> {
        self.source.tokens.last().map(|token| token.kind)
    }

    /// Zero past the end.
    fn peek(&self, ahead: usize) -> u8 {
        self.source.text.as_bytes().get(self.at + ahead).copied().unwrap_or(0)
    }

    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) {
        self.at += self.source.text.as_bytes()[self.at..].iter().take_while(|&&byte| wanted(byte)).count();
    }

    fn rest(&self) -> &'t str {
        &self.source.text[self.at..]
    }

    /// Where the line that holds `from` ends, before its LF or CRLF.
    fn line_end(&self, from: usize) -> usize {
        from + self.source.text[from..].lines().next().map_or(0, str::len)
    }

    fn span(&self, start: usize, end: usize) -> Span {
        self.source.span(start as u32, end as u32)
    }

    fn span_from(&self, start: usize) -> Span {
        self.span(start, self.at)
    }
}

/// The symbol that `text` starts with, and the length of its token.
fn symbol(text: &[u8]) -> Option<(Kind, usize)> {
    use Kind::*;
    Some(match text {
        [b'(', ..] => (OpenParen, 1),
        [b')', ..] => (CloseParen, 1),
        [b'[', ..] => (OpenBracket, 1),
        [b']', ..] => (CloseBracket, 1),
        [b'{', ..] => (OpenBrace, 1),
        [b'}', ..] => (CloseBrace, 1),
        [b',', ..] => (Comma, 1),
        [b';', ..] => (Semicolon, 1),
        [b'@', ..] => (At, 1),
        [b'#', ..] => (Hash, 1),
        [b':', b':', ..] => (ColonColon, 2),
        [b':', ..] => (Colon, 1),
        [b'.', b'.', b'=', ..] => (DotDotEq, 3),
        [b'.', b'.', ..] => (DotDot, 2),
        [b'.', ..] => (Dot, 1),
        [b'?', b'?', b'?', ..] => (Question, 1),
        [b'?', b'?', ..] => (QuestionQuestion, 2),
        [b'?', ..] => (Question, 1),
        [b'=', b'=', ..] => (EqEq, 2),
        [b'=', b'>', ..] => (FatArrow, 2),
        [b'=', ..] => (Eq, 1),
        [b'-', b'>', ..] => (Arrow, 2),
        [b'&', b'&', ..] => (AndAnd, 2),
        [b'|', b'|', ..] => (OrOr, 1),
        [b'<', b'<', b'=', ..] => (ShlEq, 3),
        [b'<', b'<', ..] => (Shl, 2),
        [b'>', b'=', b'=' | b'>', ..] => (Gt, 1),
        [b'>', b'>', b'=', b'=' | b'>', ..] => (Shr, 1),
        [b'>', b'>', b'=', ..] => (ShrEq, 1),
        [b'>', b'>', ..] => (Shr, 1),
        [b'>', b'=', ..] => (Ge, 1),
        [b'>', ..] => (Gt, 1),
        [first, rest @ ..] => {
            let (alone, before_equals) = match first {
                b'+' => (Plus, PlusEq),
                b'-' => (Minus, MinusEq),
                b'*' => (Star, StarEq),
                b'/' => (Slash, SlashEq),
                b'%' => (Percent, PercentEq),
                b'&' => (Amp, AmpEq),
                b'^' => (Caret, CaretEq),
                b'|' => (Pipe, PipeEq),
                b'!' => (Bang, Ne),
                b'<' => (Lt, Le),
                _ => return None,
            };
            if rest.first() == Some(&b'=') { (before_equals, 2) } else { (alone, 1) }
        }
        [] => return None,
    })
}

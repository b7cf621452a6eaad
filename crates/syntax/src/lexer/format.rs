//! The format that may end an interpolation.
//!
//! A width or decimals in braces are ordinary tokens, so a format is up to three tokens with such braces between them.
//! They all link to one [`Format`].

use dino_diagnostics::{Code, Diagnostic};

use super::Lexer;
use crate::ast::{Format, Padding};
use crate::token::Kind;
use crate::{MAX_FORMAT_WIDTH, syntax_error};

const HELP: &str = "a format is `[fill and < ^ >][+][0][width][,][.decimals][x X b o e]`, each part optional: \
                    `${x:>8.3}`, `${n:08b}`, `${n:,}`, `${cell:<{width}}`";

/// A format that goes on after the braces that are open in it.
#[derive(Clone, Copy)]
pub(super) struct OpenFormat {
    link: usize,
    next: Part,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Start,
    AfterWidth,
    AfterDecimals,
}

impl Lexer<'_> {
    /// Reads `:format` if that is all that is left of the interpolation.
    pub(super) fn format(&mut self) -> bool {
        let colon = self.at;
        let link = self.source.formats.len();
        if self.format_piece(colon + 1, OpenFormat { link, next: Part::Start }, Format::default()) {
            return true;
        }
        let rest = &self.rest()[1..];
        let length = rest.find(|c: char| c.is_whitespace() || "\"{}:()[]|".contains(c)).unwrap_or(rest.len());
        if !rest[length..].starts_with('}') {
            return false;
        }
        self.at += 1 + length;
        self.malformed_format(colon + 1, "is not a format");
        true
    }

    /// Reads on after the `}` of a width or of the decimals.
    pub(super) fn resume_format(&mut self, open: OpenFormat) {
        let start = self.at;
        if !self.format_piece(start, open, self.source.formats[open.link]) {
            self.skip_while(|byte| !b"\"{}\r\n".contains(&byte));
            // Otherwise the mistake is a brace that is missing or misplaced, and is reported as that.
            if self.peek(0) == b'}' {
                self.malformed_format(start, "cannot end a format");
            }
        }
    }

    /// Reads from `start` to the end of the interpolation or to the next `{`, if that text can be part of a format.
    fn format_piece(&mut self, start: usize, OpenFormat { link, next }: OpenFormat, format: Format) -> bool {
        let mut scanner = Scanner { rest: &self.source.text[start..], format };
        let after_braces = scanner.scan(next);
        let was_too_large = is_too_large(format);
        let Scanner { rest, format } = scanner;
        if after_braces.is_none() && !rest.starts_with('}') {
            return false;
        }
        let first = std::mem::replace(&mut self.at, self.source.text.len() - rest.len());
        if is_too_large(format) && !was_too_large {
            let message = format!("a format's width and decimals are at most {MAX_FORMAT_WIDTH}");
            let error = Diagnostic::error(Code::Limit, message).label(self.span_from(start), "here");
            self.errors.push(error.help("use `pad_left` or `pad_right`"));
        }
        self.source.formats.resize(self.source.formats.len().max(link + 1), format);
        self.source.formats[link] = format;
        if self.at > first {
            self.push_linked(Kind::Format, first, link);
        }
        if let Some(string) = self.strings.last_mut() {
            string.format = after_braces.map(|next| OpenFormat { link, next });
        }
        true
    }

    fn malformed_format(&mut self, start: usize, problem: &str) {
        let message = format!("`{}` {problem}", &self.source.text[start..self.at]);
        self.errors.push(syntax_error(self.span_from(start), message, "here").help(HELP));
    }
}

struct Scanner<'t> {
    rest: &'t str,
    format: Format,
}

impl Scanner<'_> {
    /// Reads as far as it can. If it stops at the `{` of an expression, it gives the part that follows that.
    fn scan(&mut self, from: Part) -> Option<Part> {
        if from == Part::Start {
            self.alignment();
            self.format.plus = self.eat('+');
            if self.eat('0') {
                self.format.padding.get_or_insert(Padding::Zeros);
            }
            if opens_expression(self.rest) {
                return Some(Part::AfterWidth);
            }
            self.format.width = self.number();
        }
        if from != Part::AfterDecimals {
            self.format.grouped = self.eat(',');
            let before = self.rest;
            if self.eat('.') {
                if opens_expression(self.rest) {
                    return Some(Part::AfterDecimals);
                }
                self.format.decimals = self.number();
                if self.format.decimals.is_none() {
                    self.rest = before;
                }
            }
        }
        self.format.notation = "xXboe".chars().find(|letter| self.eat(*letter));
        None
    }

    fn alignment(&mut self) {
        let padding = |symbol| match symbol {
            Some('<') => Some(Padding::AlignLeft),
            Some('^') => Some(Padding::Center),
            Some('>') => Some(Padding::AlignRight),
            _ => None,
        };
        let mut chars = self.rest.chars();
        let first = chars.next();
        let after_first = chars.as_str();
        // A `}` ends the interpolation, whatever text follows it.
        if let Some(padding) = padding(chars.next()).filter(|_| !matches!(first, Some('}' | '\n'))) {
            (self.format.fill, self.format.padding, self.rest) = (first, Some(padding), chars.as_str());
        } else if let Some(padding) = padding(first) {
            (self.format.padding, self.rest) = (Some(padding), after_first);
        }
    }

    fn number(&mut self) -> Option<u32> {
        let (digits, rest) = self.rest.split_at(self.rest.bytes().take_while(u8::is_ascii_digit).count());
        self.rest = rest;
        (!digits.is_empty()).then(|| digits.parse().unwrap_or(u32::MAX))
    }

    fn eat(&mut self, symbol: char) -> bool {
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }
}

fn is_too_large(format: Format) -> bool {
    format.width.max(format.decimals) > Some(MAX_FORMAT_WIDTH)
}

/// A `{` may also start the type of a record, as in `${|p:{x: int}| p.x}`.
fn opens_expression(text: &str) -> bool {
    let Some(inside) = text.strip_prefix('{').map(str::trim_start) else { return false };
    let after_name = inside.trim_start_matches(unicode_ident::is_xid_continue).trim_start();
    let starts_field = after_name.starts_with(':') && !after_name.starts_with("::");
    !starts_field && !inside.starts_with("..") && !inside.starts_with('}')
}

//! The format that may end an interpolation.

use dino_diagnostics::{Code, Diagnostic, Span};

use super::Lexer;
use crate::ast::{Format, Padding};
use crate::token::Kind;
use crate::{MAX_FORMAT_WIDTH, syntax_error};

impl Lexer<'_> {
    /// Reads `:format` if that is all that is left of the interpolation.
    pub(super) fn format(&mut self) -> bool {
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

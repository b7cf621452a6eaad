//! Numeral literals.

use dino_diagnostics::{Code, Diagnostic, Span};

use super::Lexer;
use crate::ast::{Literal, Number};
use crate::syntax_error;
use crate::token::Kind;

/// A number cut into its parts.
struct Numeral<'t> {
    radix: u32,
    digits: &'t str,
    /// It has a fraction or an exponent.
    real: bool,
    suffix: &'t str,
    span: Span,
}

impl Lexer<'_> {
    pub(super) fn number(&mut self) {
        let start = self.at;
        let radix = match (self.peek(0), self.peek(1)) {
            (b'0', b'x') => 16,
            (b'0', b'o') => 8,
            (b'0', b'b') => 2,
            _ => 10,
        };
        self.at += if radix == 10 { 0 } else { 2 };
        let first_digit = self.at;
        self.skip_digits(radix);
        // In `t.0.1` each number is a field.
        let real = radix == 10 && self.last_kind() != Some(Kind::Dot) && self.skip_fraction_and_exponent();
        let digits = &self.source.text[first_digit..self.at];
        let suffix = self.take_word();
        match (Numeral { radix, digits, real, suffix, span: self.span_from(start) }).value() {
            Ok(literal) => self.push_literal(Kind::Literal, start, literal),
            Err(error) => self.reject(start, *error),
        }
    }

    fn skip_digits(&mut self, radix: u32) {
        self.skip_while(|byte| byte.is_ascii_digit() || byte == b'_' || radix == 16 && byte.is_ascii_hexdigit());
    }

    fn skip_fraction_and_exponent(&mut self) -> bool {
        let start = self.at;
        if self.peek(0) == b'.' && self.peek(1).is_ascii_digit() {
            self.at += 1;
            self.skip_digits(10);
        }
        let sign = usize::from(matches!(self.peek(1), b'+' | b'-'));
        if matches!(self.peek(0), b'e' | b'E') && self.peek(1 + sign).is_ascii_digit() {
            self.at += 1 + sign;
            self.skip_digits(10);
        }
        self.at > start
    }
}

impl Numeral<'_> {
    fn value(&self) -> Result<Literal, Box<Diagnostic>> {
        use Number::{Complex, F32, Real};
        if self.radix == 10 && matches!(self.suffix, "i" | "j") {
            return Ok(Literal::Imaginary(self.decimal()?));
        }
        let suffix = self.type_suffix()?;
        match suffix {
            _ if !self.real => Ok(Literal::Integer { magnitude: self.magnitude()?, suffix }),
            // Rounding twice, by way of `f64`, can miss the nearest `f32`.
            Some(F32) => Ok(Literal::Real { value: self.decimal::<f32>()?.into(), suffix }),
            None | Some(Real | Complex) => Ok(Literal::Real { value: self.decimal()?, suffix }),
            Some(_) => Err(self.error(
                format!("a number with a fraction or an exponent cannot have the suffix `{}`", self.suffix),
                format!("write a whole number, or convert it with `as {}`", self.suffix),
            )),
        }
    }

    fn decimal<T: std::str::FromStr>(&self) -> Result<T, Box<Diagnostic>> {
        let parsed = self.digits.replace('_', "").parse();
        parsed.map_err(|_| self.error("this number is malformed", "a real number looks like `1.5` or `1e-3`"))
    }

    fn magnitude(&self) -> Result<u128, Box<Diagnostic>> {
        let mut magnitude = None;
        for character in self.digits.chars().filter(|&character| character != '_') {
            let digit = character.to_digit(self.radix).ok_or_else(|| {
                let help = format!("its digits are 0 to {}", self.radix - 1);
                self.error(format!("`{character}` is not a digit of base {}", self.radix), help)
            })?;
            magnitude =
                Some(magnitude.unwrap_or(0_u128).saturating_mul(self.radix.into()).saturating_add(digit.into()));
        }
        if magnitude > Some(i128::MAX.unsigned_abs()) {
            let error =
                self.error("this integer is too large for any type", "a real number looks like `1.0` or `1e40`");
            return Err(Box::new(Diagnostic { code: Code::LiteralOutOfRange, ..*error }));
        }
        magnitude.ok_or_else(|| self.error("this number has no digits", "write some after its prefix, as in `0x10`"))
    }

    fn type_suffix(&self) -> Result<Option<Number>, Box<Diagnostic>> {
        if self.suffix.is_empty() {
            return Ok(None);
        }
        if let Some(suffix) = Number::ALL.into_iter().find(|suffix| suffix.name() == self.suffix) {
            return Ok(Some(suffix));
        }
        let message = format!("`{}` is not a suffix of numbers", self.suffix);
        let meant = match self.suffix {
            "i64" | "isize" | "L" | "l" => "int",
            "u64" | "usize" | "u" | "U" => "uint",
            "f64" | "d" => "real",
            "f" | "F" => "f32",
            _ => {
                let help =
                    "a suffix is a number type, as in `7u8`; a name cannot start with a digit; a product needs `*`";
                return Err(self.error(message, help));
            }
        };
        let span = Span { start: self.span.end - self.suffix.len() as u32, ..self.span };
        Err(Box::new(self.error(message, format!("that type is `{meant}` in Dino")).fix(span, meant)))
    }

    fn error(&self, message: impl Into<String>, help: impl Into<String>) -> Box<Diagnostic> {
        Box::new(syntax_error(self.span, message, "in this number").help(help))
    }
}

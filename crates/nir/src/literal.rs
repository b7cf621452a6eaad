//! Literals, and the parts of an interpolated string.

use crate::{ExprId, Number, Padding};

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Nil,
    Bool(bool),
    /// `b'a'` is a `u8`.
    Int(i128, Option<Number>),
    Real(f64, Option<Number>),
    Imaginary(f64),
    Char(char),
    Str(String),
    Bytes(Vec<u8>),
}

#[derive(Clone, Debug)]
pub enum Segment {
    Text(String),
    Value { value: ExprId, format: Format },
}

/// What follows `:` in an interpolation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Format {
    pub padding: Option<Padding>,
    pub width: Option<u32>,
    pub decimals: Option<u32>,
    pub notation: Notation,
    pub fill: Option<char>,
    pub plus: bool,
    /// `,`
    pub grouped: bool,
    /// In place of `width`. It is evaluated after the value, and before `computed_decimals`.
    pub computed_width: Option<ExprId>,
    pub computed_decimals: Option<ExprId>,
}

impl Format {
    pub fn has_decimals(&self) -> bool {
        self.decimals.is_some() || self.computed_decimals.is_some()
    }

    pub fn needs_number(&self) -> bool {
        self.has_decimals() || self.plus || self.grouped || self.notation != Notation::Plain
    }

    /// The expressions in braces.
    pub fn amounts(&self) -> impl Iterator<Item = &ExprId> {
        self.computed_width.iter().chain(&self.computed_decimals)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Notation {
    #[default]
    Plain,
    Hexadecimal,
    CapitalHexadecimal,
    Binary,
    Octal,
    Scientific,
}

impl Notation {
    pub const LETTERS: [(char, Self); 5] = [
        ('x', Self::Hexadecimal),
        ('X', Self::CapitalHexadecimal),
        ('b', Self::Binary),
        ('o', Self::Octal),
        ('e', Self::Scientific),
    ];

    /// Of those that only integers have.
    pub fn bits_per_digit(self) -> Option<u32> {
        match self {
            Self::Hexadecimal | Self::CapitalHexadecimal => Some(4),
            Self::Octal => Some(3),
            Self::Binary => Some(1),
            Self::Plain | Self::Scientific => None,
        }
    }
}

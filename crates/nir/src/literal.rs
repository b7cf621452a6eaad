//! Literals, the number types, and the parts of an interpolated string.

use serde::{Deserialize, Serialize};

use crate::ExprId;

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

/// The number types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Number {
    Int,
    Uint,
    I8,
    I16,
    I32,
    U8,
    U16,
    U32,
    Real,
    F32,
    Complex,
}

impl Number {
    pub const ALL: [Number; 11] = {
        use Number::*;
        [Int, Uint, I8, I16, I32, U8, U16, U32, Real, F32, Complex]
    };

    pub fn name(self) -> &'static str {
        ["int", "uint", "i8", "i16", "i32", "u8", "u16", "u32", "real", "f32", "complex"][self as usize]
    }

    /// The values of an integer type.
    pub fn range(self) -> Option<std::ops::RangeInclusive<i128>> {
        let (signed, bits) = self.integer()?;
        Some(if signed { -(1 << (bits - 1))..=(1 << (bits - 1)) - 1 } else { 0..=(1 << bits) - 1 })
    }

    /// Whether an integer type is signed, and its width in bits.
    pub fn integer(self) -> Option<(bool, u32)> {
        match self {
            Self::Int => Some((true, 64)),
            Self::Uint => Some((false, 64)),
            Self::I8 => Some((true, 8)),
            Self::I16 => Some((true, 16)),
            Self::I32 => Some((true, 32)),
            Self::U8 => Some((false, 8)),
            Self::U16 => Some((false, 16)),
            Self::U32 => Some((false, 32)),
            Self::Real | Self::F32 | Self::Complex => None,
        }
    }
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Padding {
    /// `<`
    AlignLeft,
    /// `>`
    AlignRight,
    /// `0`
    Zeros,
    /// `^`
    Center,
}

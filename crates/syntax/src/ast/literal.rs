//! The values of literals.

use super::Number;

/// A decoded literal. Its spelling is the text of its node's span.
#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Nil,
    Bool(bool),
    /// The magnitude is at most `i128::MAX`.
    Integer {
        magnitude: u128,
        suffix: Option<Number>,
    },
    /// Infinite if out of range. The suffix is `real`, `f32` or `complex`.
    Real {
        value: f64,
        suffix: Option<Number>,
    },
    /// `2i` or `4.5j`.
    Imaginary(f64),
    Char(char),
    Byte(u8),
    Str(String),
    Bytes(Vec<u8>),
}

//! The values of literals.

/// A decoded literal. Its spelling is the text of its node's span.
#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Nil,
    Bool(bool),
    /// The magnitude is at most `i128::MAX`.
    Integer {
        magnitude: u128,
        suffix: Option<NumberSuffix>,
    },
    /// Infinite if out of range. The suffix is `real`, `f32` or `complex`.
    Real {
        value: f64,
        suffix: Option<NumberSuffix>,
    },
    /// `2i` or `4.5j`.
    Imaginary(f64),
    Char(char),
    Byte(u8),
    Str(String),
    Bytes(Vec<u8>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NumberSuffix {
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

impl NumberSuffix {
    pub const ALL: [Self; 11] = {
        use NumberSuffix::*;
        [Int, Uint, I8, I16, I32, U8, U16, U32, Real, F32, Complex]
    };

    /// Its spelling, which is the name of its type.
    pub fn name(self) -> &'static str {
        match self {
            Self::Int => "int",
            Self::Uint => "uint",
            Self::I8 => "i8",
            Self::I16 => "i16",
            Self::I32 => "i32",
            Self::U8 => "u8",
            Self::U16 => "u16",
            Self::U32 => "u32",
            Self::Real => "real",
            Self::F32 => "f32",
            Self::Complex => "complex",
        }
    }
}

//! The number types.

use serde::{Deserialize, Serialize};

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

    /// It is also the suffix of its literals.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_goes_with_its_values() {
        let range = |name| Number::ALL.into_iter().find(|number| number.name() == name)?.range();
        assert_eq!(range("i8"), Some(-128..=127));
        assert_eq!(range("u16"), Some(0..=65_535));
        assert_eq!(range("uint"), Some(0..=u64::MAX.into()));
        assert_eq!(range("f32"), None);
    }
}

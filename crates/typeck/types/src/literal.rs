//! The sets of types that a number literal can take.

use dino_nir::Number;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct NumberSet(u16);

impl NumberSet {
    pub const ALL: Self = Self::of(&Number::ALL);
    pub const FRACTIONAL: Self = Self::of(&[Number::Real, Number::F32, Number::Complex]);
    pub const INTEGERS: Self = Self::ALL.without(Self::FRACTIONAL);
    pub const SIGNED: Self = Self::ALL.without(Self::of(&[Number::Uint, Number::U8, Number::U16, Number::U32]));
    pub const ORDERED: Self = Self::ALL.without(Self::of(&[Number::Complex]));
    /// The types that mix in arithmetic, which are also those that a literal takes unasked, in order.
    pub const MIXING: Self = Self::of(&Self::DEFAULTS);

    const DEFAULTS: [Number; 3] = [Number::Int, Number::Real, Number::Complex];

    pub const fn of(numbers: &[Number]) -> Self {
        match numbers {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u16 | Self::of(rest).0),
        }
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn contains(self, number: Number) -> bool {
        self.0 & 1 << number as u16 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn only(self) -> Option<Number> {
        self.0.is_power_of_two().then(|| self.preferred())
    }

    /// The members, in the order in which a literal tries them.
    pub fn iter(self) -> impl Iterator<Item = Number> {
        let others = Number::ALL.into_iter().filter(|number| !Self::MIXING.contains(*number));
        Self::DEFAULTS.into_iter().chain(others).filter(move |number| self.contains(*number))
    }

    /// The type that a literal takes when nothing decides.
    pub fn preferred(self) -> Number {
        self.iter().next().unwrap_or(Number::Int)
    }

    /// 0 for `int`, 1 for `real`, 2 for `complex` and 3 for any other.
    pub fn rank(number: Number) -> usize {
        Self::DEFAULTS.iter().position(|default| *default == number).unwrap_or(Self::DEFAULTS.len())
    }
}

impl FromIterator<Number> for NumberSet {
    fn from_iter<Numbers: IntoIterator<Item = Number>>(numbers: Numbers) -> Self {
        Self(numbers.into_iter().fold(0, |set, number| set | Self::of(&[number]).0))
    }
}

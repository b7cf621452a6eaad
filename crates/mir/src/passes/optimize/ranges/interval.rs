//! The least and the greatest that an integer can be, and what each operation makes of those.
//!
//! An integer is always read as signed, whatever its type in the source. A `Bool` is 0 or 1.

use crate::ir::{BinaryOp, Conversion, Holds, MAX_LENGTH, Scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    /// Stands for numbers too large to count with.
    pub const ALL: Self = Self { low: i128::MIN, high: i128::MAX };

    pub fn new(low: i128, high: i128) -> Self {
        Self { low, high }
    }

    pub fn exactly(number: i128) -> Self {
        Self::new(number, number)
    }

    /// What so many bits hold, with the sign.
    pub fn of_bits(bits: u32) -> Self {
        Self::new(-1 << (bits - 1), (1 << (bits - 1)) - 1)
    }

    pub fn of_type(scalar: Scalar) -> Self {
        if scalar == Scalar::Bool { Self::new(0, 1) } else { Self::of_bits(scalar.width()) }
    }

    pub fn of_constant(scalar: Scalar, bits: u64) -> Self {
        Self::exactly(bits.into()).wrapped(scalar)
    }

    /// Of an integer of which no more is known than `holds`.
    pub fn held(scalar: Scalar, holds: Holds) -> Self {
        match holds {
            Holds::Length => Self::new(0, i128::from(MAX_LENGTH) - 1),
            Holds::Within(low, high) => Self::new(low.into(), high.into()),
            Holds::AtLeast(low) => Self::new(low.into(), i64::MAX.into()),
            Holds::Anything | Holds::NonNull | Holds::Object(_) => Self::of_type(scalar),
        }
    }

    pub fn single(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn is_within(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub fn fits(self, scalar: Scalar) -> bool {
        self.is_within(Self::of_type(scalar))
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// The part that is also in `other`. With none, the code is never reached, and any answer will do.
    pub fn clipped(self, other: Self) -> Self {
        Self::new(self.low.clamp(other.low, other.high), self.high.clamp(other.low, other.high))
    }

    pub fn plus(self, other: Self) -> Self {
        let ends = self.low.checked_add(other.low).zip(self.high.checked_add(other.high));
        ends.map_or(Self::ALL, |(low, high)| Self::new(low, high))
    }

    pub fn times(self, other: Self) -> Self {
        self.corners(other, i128::checked_mul)
    }

    /// The true sum, difference or product, which may not fit the type.
    pub fn exact(op: BinaryOp, left: Self, right: Self) -> Self {
        match op {
            BinaryOp::Add => left.plus(right),
            BinaryOp::Sub => left.plus(right.times(Self::exactly(-1))),
            _ => left.times(right),
        }
    }

    pub fn can_overflow(op: BinaryOp, signed: bool, scalar: Scalar, left: Self, right: Self) -> bool {
        if signed {
            return !Self::exact(op, left, right).fits(scalar);
        }
        let all = Self::of_type(scalar).unsigned(scalar);
        !Self::exact(op, left.unsigned(scalar), right.unsigned(scalar)).is_within(all)
    }

    pub fn binary(op: BinaryOp, scalar: Scalar, left: Self, right: Self) -> Self {
        use BinaryOp::*;
        let count = right.clipped(Self::new(0, i128::from(scalar.width()) - 1));
        let powers = Self::new(1 << count.low, 1 << count.high);
        let result = match op {
            Add | Sub | Mul => Self::exact(op, left, right),
            Div => left.quotient(right),
            Rem => left.remainder(right),
            UnsignedDiv => left.unsigned(scalar).quotient(right.unsigned(scalar)),
            UnsignedRem => left.unsigned(scalar).remainder(right.unsigned(scalar)),
            And if left.low >= 0 && right.low >= 0 => Self::new(0, left.high.min(right.high)),
            And if left.low >= 0 => Self::new(0, left.high),
            And if right.low >= 0 => Self::new(0, right.high),
            And | Or | Xor => left.union(right).with_any_bits(),
            Shl => left.times(powers),
            Shr => left.corners(count, |number, count| Some(number >> count)),
            UnsignedShr => left.unsigned(scalar).quotient(powers),
            _ => Self::ALL,
        };
        result.wrapped(scalar)
    }

    pub fn converted(self, conversion: Conversion, from: Scalar, to: Scalar) -> Self {
        match conversion {
            _ if from.is_pointer() || to.is_pointer() => Self::of_type(to),
            Conversion::Unsigned => self.unsigned(from).wrapped(to),
            Conversion::Signed if from != Scalar::Bool => self.wrapped(to),
            _ => Self::of_type(to),
        }
    }

    /// The same bits, read with no sign.
    fn unsigned(self, scalar: Scalar) -> Self {
        let count = 1 << scalar.width();
        match self {
            Self { low: 0.., .. } => self,
            Self { high: ..0, .. } => self.plus(Self::exactly(count)),
            _ => Self::new(0, count - 1),
        }
    }

    /// What is left when the bits that do not fit are dropped.
    fn wrapped(self, scalar: Scalar) -> Self {
        let lower = self.plus(Self::exactly(-1 << scalar.width()));
        [self, lower].into_iter().find(|it| it.fits(scalar)).unwrap_or(Self::of_type(scalar))
    }

    /// For a function that only rises or only falls in each of its arguments.
    fn corners(self, other: Self, function: impl Fn(i128, i128) -> Option<i128>) -> Self {
        let pairs = [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)];
        let results = pairs.map(|(a, b)| function(a, b).map_or(Self::ALL, Self::exactly));
        results.into_iter().fold(results[0], Self::union)
    }

    fn quotient(self, divisor: Self) -> Self {
        if divisor.low < 0 {
            return self.union(self.times(Self::exactly(-1)));
        }
        self.corners(Self::new(divisor.low.max(1), divisor.high.max(1)), i128::checked_div)
    }

    fn remainder(self, divisor: Self) -> Self {
        let most = (divisor.high.max(-divisor.low) - 1).max(0);
        Self::new(self.low.clamp(-most, 0), self.high.clamp(0, most))
    }

    /// All the numbers that need no more bits than these do.
    fn with_any_bits(self) -> Self {
        let bits = i128::BITS - self.high.max(!self.low).leading_zeros();
        Self::new(if self.low < 0 { -1 << bits } else { 0 }, (1 << bits) - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fold;
    use crate::ir::{Operand, Rvalue};

    fn intervals() -> impl Iterator<Item = Interval> + Clone {
        const ENDS: [i128; 8] = [-128, -9, -1, 0, 1, 7, 8, 127];
        ENDS.into_iter().flat_map(|low| ENDS.map(|high| Interval::new(low, high))).filter(|it| it.low <= it.high)
    }

    /// Those at its ends and around zero.
    fn members(interval: Interval) -> impl Iterator<Item = Operand> + Clone {
        let Interval { low, high } = interval;
        let near = [low, low + 1, -1, 0, 1, 5, high - 1, high].into_iter().filter(move |it| (low..=high).contains(it));
        near.map(|number| Operand::bits(Scalar::I8, number as u64))
    }

    fn pairs<T: Copy>(a: impl Iterator<Item = T>, b: impl Iterator<Item = T> + Clone) -> impl Iterator<Item = (T, T)> {
        a.flat_map(move |a| b.clone().map(move |b| (a, b)))
    }

    fn holds(interval: Interval, scalar: Scalar, result: Option<Operand>) -> bool {
        result.and_then(Operand::as_bits).is_none_or(|bits| Interval::of_constant(scalar, bits).is_within(interval))
    }

    #[test]
    fn each_result_is_in_its_interval() {
        use BinaryOp::*;
        for op in [Add, Sub, Mul, Div, Rem, UnsignedDiv, UnsignedRem, And, Or, Xor, Shl, Shr, UnsignedShr] {
            for (left, right) in pairs(intervals(), intervals()) {
                let interval = Interval::binary(op, Scalar::I8, left, right);
                let is_defined = |b: &Operand| !matches!(op, Shl | Shr | UnsignedShr) || b.as_bits() < Some(8);
                for (a, b) in pairs(members(left), members(right).filter(is_defined)) {
                    let result = fold::rvalue(Scalar::I8, &Rvalue::Binary(op, a, b));
                    assert!(holds(interval, Scalar::I8, result), "{op:?} {a} {b} is not in {interval:?}");
                }
            }
        }
    }

    #[test]
    fn no_overflow_is_missed() {
        for (op, signed) in
            [BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul].into_iter().flat_map(|op| [(op, true), (op, false)])
        {
            for (left, right) in pairs(intervals(), intervals()) {
                let overflows = |(a, b)| fold::overflowing(op, signed, a, b).is_some_and(|it| it.1);
                let does = pairs(members(left), members(right)).any(overflows);
                assert_eq!(
                    Interval::can_overflow(op, signed, Scalar::I8, left, right),
                    does,
                    "{op:?} {left:?} {right:?}"
                );
            }
        }
    }

    #[test]
    fn conversions_keep_what_fits() {
        for (interval, conversion) in intervals().flat_map(|it| [(it, Conversion::Signed), (it, Conversion::Unsigned)])
        {
            let wide = interval.converted(conversion, Scalar::I8, Scalar::I64);
            let convert = |member| fold::rvalue(Scalar::I64, &Rvalue::Convert(conversion, member));
            assert!(members(interval).all(|member| holds(wide, Scalar::I64, convert(member))));
            assert!(interval.is_within(wide.converted(conversion, Scalar::I64, Scalar::I8)));
        }
        let byte = Interval::of_type(Scalar::I8).converted(Conversion::Unsigned, Scalar::I8, Scalar::I64);
        assert_eq!(byte, Interval::new(0, 255));
    }
}

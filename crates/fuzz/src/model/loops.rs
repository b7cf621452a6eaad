//! Ranges, and the inputs on which a function that holds loops is tried.

/// The operands of a range are its start, its end and perhaps a step.
#[derive(Clone, Copy, Debug, Default)]
pub struct RangeForm {
    pub is_inclusive: bool,
    pub direction: Direction,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Direction {
    #[default]
    Up,
    /// `.rev().step_by(n)`
    Down,
    /// `.step_by(n).rev()`
    Back,
}

/// The arguments of a *kernel*, which is a `fn(a: [T], b: [T], c: [U], n: int, k: int, x: T) -> (T, U, int)`.
/// They are parsed as the program runs, so no optimiser knows them. Each number is cast to its type with `as`.
#[derive(Clone, Copy, Debug)]
pub struct Trial {
    pub lists: [Filling; 3],
    /// Whether `b` is `a` itself, and whether `c` is. That needs `U` to be `T`.
    pub aliases: [bool; 2],
    pub n: i64,
    pub k: i64,
    pub x: i64,
}

/// The elements of a list: one of `spread` numbers that are `scale` apart, but for one that stands out.
#[derive(Clone, Copy, Debug)]
pub struct Filling {
    pub length: i64,
    pub base: i64,
    /// With [`Filling::IN_TURN`] the numbers come in turn, and with most others in no order.
    pub stride: i64,
    pub spread: i64,
    pub scale: i64,
    pub spike_at: i64,
    pub spike: i64,
}

impl Filling {
    pub const IN_TURN: i64 = 1 << 16;

    pub fn element(&self, index: i64) -> i64 {
        let choice = index * self.stride / Self::IN_TURN % self.spread;
        if index == self.spike_at { self.spike } else { self.base.wrapping_add(choice.wrapping_mul(self.scale)) }
    }
}

//! The random choices that need to know nothing of a program.

use fastrand::Rng;

use crate::model::{IntType, Literal, Type};

const REALS: [f64; 12] = [0.0, -0.0, 1.0, -1.5, 0.1, 2.5, 3.0, 255.9, -129.25, 1e-7, 4e9, 1e19];
const TEXTS: [&str; 7] = ["", "a", "ab", "b", "dino", "é🦕", "a text that is longer than a few words"];

pub(super) trait Dice {
    fn chance(&mut self, percent: u8) -> bool;
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T;
    fn int_type(&mut self) -> IntType;
    fn scalar(&mut self) -> Type;
    fn literal(&mut self, ty: &Type) -> Literal;
    /// Mostly a small one, and sometimes one at an end of the type.
    fn number(&mut self, int: IntType) -> i128;
}

impl Dice for Rng {
    fn chance(&mut self, percent: u8) -> bool {
        self.u8(..100) < percent
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.usize(..choices.len())].clone()
    }

    fn int_type(&mut self) -> IntType {
        IntType { bits: self.pick(&[8, 16, 32, 64]), is_signed: self.bool() }
    }

    fn scalar(&mut self) -> Type {
        let int = Type::Int(self.int_type());
        if self.chance(55) { int } else { self.pick(&[Type::Bool, Type::Char, Type::Real, Type::Real, Type::F32]) }
    }

    fn literal(&mut self, ty: &Type) -> Literal {
        match *ty {
            Type::Unit => Literal::Unit,
            Type::Nil => Literal::Nil,
            Type::Bool => Literal::Bool(self.bool()),
            Type::Char => Literal::Char(self.pick(&['a', 'b', 'Z', 'é', '🦕'])),
            Type::Int(int) => Literal::Int(self.number(int), int),
            Type::Real => Literal::Real(self.pick(&REALS)),
            Type::F32 => Literal::F32(self.pick(&REALS) as f32),
            Type::Str => Literal::Str(self.pick(&TEXTS)),
            _ => unreachable!("{ty:?} has no literals"),
        }
    }

    fn number(&mut self, int: IntType) -> i128 {
        match self.u8(..20) {
            0 => int.least() + self.i128(0..2),
            1 => int.greatest() - self.i128(0..2),
            2 | 3 => self.i128(int.least()..=int.greatest()),
            4..7 if int.is_signed => self.i128(-4..0),
            _ => self.i128(0..8),
        }
    }
}

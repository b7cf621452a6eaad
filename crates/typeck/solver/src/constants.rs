//! The sets of integers that an index can be.

use std::rc::Rc;

use dino_nir::{BinaryOp, Number};
use serde::{Deserialize, Serialize};

/// More possible values than this count as any integer.
const MAX_VALUES: usize = 64;
/// Bounds the work of evaluating a formula whose parts are shared.
const MAX_PARTS: u32 = 256;

/// Sorted and distinct; absent for any integer.
pub type Values = Option<Rc<[i128]>>;

/// What each parameter of an instance can be. It is empty for the instance that is not keyed by constants.
pub type ParamValues = Rc<[Values]>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Constants {
    Any,
    One(i64),
    /// Whatever the caller passes for the parameter at this position.
    Param(u32),
    Formula(Rc<Formula>),
}

/// All its parts have one type, but for the count of a shift. That type is known only where the formula is used.
#[derive(Debug, Serialize, Deserialize)]
pub struct Formula {
    operation: Operation,
    left: Constants,
    right: Constants,
    parts: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Operation {
    /// The values of both.
    Either,
    /// Every `left op right`.
    Binary(BinaryOp),
    /// As `Binary`, without the bits that the type has no room for.
    Wrapping(BinaryOp),
}

impl Constants {
    pub fn of_literal(value: i128) -> Constants {
        let below_most =
            || i64::try_from(i128::from(u64::MAX) - value).map_or(Self::Any, |it| Self::One(it).inverted());
        i64::try_from(value).map_or_else(|_| below_most(), Self::One)
    }

    pub fn either(self, other: Constants) -> Constants {
        match (&self, &other) {
            (Self::One(left), Self::One(right)) if left == right => self,
            _ => self.formula(Operation::Either, other),
        }
    }

    /// `!self`
    pub fn inverted(self) -> Constants {
        self.formula(Operation::Wrapping(BinaryOp::BitXor), Self::One(-1))
    }

    pub fn combine(self, op: BinaryOp, right: Constants) -> Constants {
        // Any other result that the type cannot hold is a panic.
        let (operation, same_in_every_type) = match op {
            BinaryOp::Shl => (Operation::Wrapping(op), 0..=i8::MAX.into()),
            _ => (Operation::Binary(op), i64::MIN.into()..=i64::MAX.into()),
        };
        match (&self, &right) {
            (Self::One(a), Self::One(b)) => match op.fold((*a).into(), (*b).into()) {
                Some(value) if same_in_every_type.contains(&value) => Self::One(value as i64),
                Some(_) => self.formula(operation, right),
                None => Self::Any,
            },
            _ => self.formula(operation, right),
        }
    }

    /// The positions of the parameters that it depends on.
    pub fn params(&self) -> Vec<u32> {
        match self {
            Self::Any | Self::One(_) => Vec::new(),
            Self::Param(position) => vec![*position],
            Self::Formula(formula) => [formula.left.params(), formula.right.params()].concat(),
        }
    }

    /// Whether its values depend on its type.
    pub(crate) fn wraps(&self) -> bool {
        let Self::Formula(formula) = self else { return false };
        matches!(formula.operation, Operation::Wrapping(_)) || formula.left.wraps() || formula.right.wraps()
    }

    /// With no `number` for its type, one that [`Constants::wraps`] is any integer.
    pub(crate) fn values(&self, params: &[Values], number: Option<Number>) -> Values {
        let formula = match self {
            Self::Any => return None,
            Self::One(value) => return Some(Rc::new([(*value).into()])),
            Self::Param(position) => return params.get(*position as usize)?.clone(),
            Self::Formula(formula) => formula,
        };
        let is_shift =
            matches!(formula.operation, Operation::Wrapping(BinaryOp::Shl) | Operation::Binary(BinaryOp::Shr));
        let (left, right) =
            (formula.left.values(params, number)?, formula.right.values(params, number.filter(|_| !is_shift))?);
        let pairs = left.iter().flat_map(|a| right.iter().map(|b| (*a, *b)));
        let mut values: Vec<i128> = match formula.operation {
            Operation::Either => [&left[..], &right[..]].concat(),
            Operation::Binary(op) => pairs.map(|(a, b)| op.fold(a, b)).collect::<Option<_>>()?,
            Operation::Wrapping(op) => pairs.map(|(a, b)| wrap(op.fold(a, b)?, number?)).collect::<Option<_>>()?,
        };
        values.sort_unstable();
        values.dedup();
        (values.len() <= MAX_VALUES).then(|| values.into())
    }

    fn formula(self, operation: Operation, right: Constants) -> Constants {
        let parts = 1 + self.parts() + right.parts();
        match (&self, &right) {
            (Self::Any, _) | (_, Self::Any) => Self::Any,
            _ if parts > MAX_PARTS => Self::Any,
            _ => Self::Formula(Rc::new(Formula { operation, left: self, right, parts })),
        }
    }

    fn parts(&self) -> u32 {
        if let Self::Formula(formula) = self { formula.parts } else { 0 }
    }
}

fn wrap(value: i128, number: Number) -> Option<i128> {
    let (least, most) = number.range()?.into_inner();
    Some(least + value.checked_sub(least)?.rem_euclid(most - least + 1))
}

#[cfg(test)]
mod tests {
    use super::Constants::{One, Param};
    use super::*;

    #[test]
    fn a_parameter_carries_its_set_through_arithmetic() {
        let index = Param(0).combine(BinaryOp::Add, One(1)).either(One(0));
        assert_eq!(index.values(&[Some(Rc::new([1, 2]))], None).as_deref(), Some(&[0, 2, 3][..]));
        assert_eq!(index.values(&[None], None), None);
    }

    #[test]
    fn over_sixty_four_values_are_any_integer() {
        let upto = |count| (1..count).map(One).fold(One(0), Constants::either);
        assert_eq!(upto(64).values(&[], None).map(|values| values.len()), Some(64));
        assert_eq!(upto(65).values(&[], None), None);
    }

    #[test]
    fn bits_are_shifted_and_inverted_at_the_width_of_the_type() {
        let at = |constants: &Constants, number| constants.values(&[], Some(number)).unwrap()[0];
        let (shifted, inverted) = (One(96).combine(BinaryOp::Shl, One(2)), One(1).inverted());
        assert_eq!([Number::I8, Number::U8, Number::Int].map(|it| at(&shifted, it)), [-128, 128, 384]);
        assert_eq!([Number::I8, Number::U8].map(|it| at(&inverted, it)), [-2, 254]);
        assert_eq!(at(&Constants::of_literal(u64::MAX.into()), Number::Uint), u64::MAX.into());
        assert_eq!(shifted.values(&[], None), None);
    }
}

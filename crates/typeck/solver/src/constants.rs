//! The sets of integers that an index can be.

use std::rc::Rc;

use dino_nir::BinaryOp;

/// More possible values than this count as any integer.
const MAX_VALUES: usize = 64;
/// Bounds the work of evaluating a formula whose parts are shared.
const MAX_PARTS: u32 = 256;

/// Sorted and distinct; absent for any integer.
pub type Values = Option<Rc<[i64]>>;

/// What each parameter of an instance can be. It is empty for the instance that is not keyed by constants.
pub type ParamValues = Rc<[Values]>;

#[derive(Clone, Debug)]
pub enum Constants {
    Any,
    One(i64),
    /// Whatever the caller passes for the parameter at this position.
    Param(u32),
    Formula(Rc<Formula>),
}

/// Every `left op right`, or with no operator, the values of both.
#[derive(Debug)]
pub struct Formula {
    op: Option<BinaryOp>,
    left: Constants,
    right: Constants,
    parts: u32,
}

impl Constants {
    pub fn either(self, other: Constants) -> Constants {
        self.combine(None, other)
    }

    pub fn combine(self, op: Option<BinaryOp>, right: Constants) -> Constants {
        let parts = 1 + self.parts() + right.parts();
        match (&self, op, &right) {
            (Self::Any, _, _) | (_, _, Self::Any) => Self::Any,
            (Self::One(left), Some(op), Self::One(right)) => apply(op, *left, *right).map_or(Self::Any, Self::One),
            (Self::One(left), None, Self::One(right)) if left == right => self,
            _ if parts > MAX_PARTS => Self::Any,
            _ => Self::Formula(Rc::new(Formula { op, left: self, right, parts })),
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

    pub fn values(&self, params: &[Values]) -> Values {
        match self {
            Self::Any => None,
            Self::One(value) => Some(Rc::new([*value])),
            Self::Param(position) => params.get(*position as usize)?.clone(),
            Self::Formula(formula) => {
                let (left, right) = (formula.left.values(params)?, formula.right.values(params)?);
                let mut values = match formula.op {
                    None => [&left[..], &right[..]].concat(),
                    Some(op) => {
                        left.iter().flat_map(|a| right.iter().map(|b| apply(op, *a, *b))).collect::<Option<_>>()?
                    }
                };
                values.sort_unstable();
                values.dedup();
                (values.len() <= MAX_VALUES).then(|| values.into())
            }
        }
    }

    fn parts(&self) -> u32 {
        if let Self::Formula(formula) = self { formula.parts } else { 0 }
    }
}

fn apply(op: BinaryOp, left: i64, right: i64) -> Option<i64> {
    op.fold(left.into(), right.into())?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parameter_carries_its_set_through_arithmetic() {
        let index = Constants::Param(0).combine(Some(BinaryOp::Add), Constants::One(1)).either(Constants::One(0));
        assert_eq!(index.values(&[Some(Rc::new([1, 2]))]).as_deref(), Some(&[0, 2, 3][..]));
        assert_eq!(index.values(&[None]), None);
    }

    #[test]
    fn over_sixty_four_values_are_any_integer() {
        let upto = |count| (1..count).map(Constants::One).fold(Constants::One(0), Constants::either);
        assert_eq!(upto(64).values(&[]).map(|values| values.len()), Some(64));
        assert_eq!(upto(65).values(&[]), None);
    }
}

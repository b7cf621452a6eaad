//! Random types for expressions.

use super::{Dice, Generator};
use crate::model::{Collection, DataId, INT, Type};

impl Generator {
    pub(super) fn any_type(&mut self) -> Type {
        let is_generic = self.variables.visible.iter().any(|it| it.ty == Type::Parameter);
        match self.rng.u8(..10) {
            0 | 1 if is_generic => Type::Parameter,
            2 if is_generic => self.generic_type(),
            3..6 if !self.variables.visible.is_empty() => {
                self.variables.visible[self.rng.usize(..self.variables.visible.len())].ty.clone()
            }
            6 if self.rng.chance(15) => self.unfilled_type(),
            _ => self.rng.pick(&self.pool),
        }
    }

    /// Gives `int` if it finds no other.
    pub(super) fn type_where(&mut self, test: impl Fn(&Type) -> bool) -> Type {
        (0..20).map(|_| self.any_type()).find(test).unwrap_or(INT)
    }

    pub(super) fn union(&mut self) -> Type {
        let ty = self.type_where(Type::is_union);
        if ty.is_union() { ty } else { ty.optional() }
    }

    pub(super) fn unfilled_type(&mut self) -> Type {
        Type::Unfilled(self.rng.pick(&[Collection::List, Collection::List, Collection::Map, Collection::Set]))
    }

    fn generic_type(&mut self) -> Type {
        let generic = self.program.data.iter().position(|data| data.is_generic);
        match (self.rng.u8(..5), generic) {
            (0 | 1, Some(index)) => Type::Named(DataId(index), vec![Type::Parameter]),
            (2, _) => Type::Tuple(vec![self.rng.scalar(), Type::Parameter]),
            (3, _) => Type::Function(vec![Type::Parameter], Box::new(Type::Parameter)),
            _ => Type::list(Type::Parameter),
        }
    }
}

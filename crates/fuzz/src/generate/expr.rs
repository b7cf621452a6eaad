//! Chooses how to make an expression of a given type, and makes calls and comparisons.

use super::{Dice, Generator, empty, items, operations, passages, tasks};
use crate::model::{Binary, Expr, FunctionId, Op, Type};

const COMPARISONS: [Binary; 6] = [Binary::Eq, Binary::Ne, Binary::Lt, Binary::Le, Binary::Gt, Binary::Ge];

impl Generator {
    pub(super) fn expr(&mut self, ty: &Type, depth: usize) -> Expr {
        let made = match self.rng.u8(..24) {
            _ if matches!(ty, Type::Nil | Type::Unit) => None,
            roll if depth == 0 => (roll < 19).then(|| self.read(|it| it == ty, 0)).flatten(),
            0..3 => self.read(|it| it == ty, depth),
            3..8 if matches!(ty, Type::Function(..)) => self.call_giving(ty, depth - 1),
            3..10 => operations::any(self, ty, depth - 1),
            10..13 => self.call_giving(ty, depth - 1),
            13 => self.apply(|result| result == ty, depth - 1),
            14..19 if tasks::is_wanted(self, 25) => Some(tasks::value(self, ty, depth - 1)),
            14 | 15 => Some(self.block(ty, depth)),
            16..19 => Some(self.branch(ty, depth - 1)),
            19 | 20 => operations::extraction(self, ty, depth - 1),
            21 if self.rng.chance(50) => self.early_exit(ty, depth - 1),
            21 => passages::any(self, ty, depth - 1),
            22 => empty::filled_later(self, ty, depth - 1),
            23 if self.rng.chance(40) => operations::through_a_union(self, ty, depth - 1),
            _ => None,
        };
        made.unwrap_or_else(|| self.construct(ty, depth))
    }

    pub(super) fn exprs(&mut self, types: &[Type], depth: usize) -> Vec<Expr> {
        types.iter().map(|ty| self.expr(ty, depth)).collect()
    }

    pub(super) fn any_call(&mut self, depth: usize) -> Option<Expr> {
        let id = FunctionId(self.rng.choice(0..self.program.functions.len())?);
        let argument = self.type_where(Type::is_printable);
        Some(self.call(id, &argument, depth))
    }

    /// Calls a function value that a variable holds.
    pub(super) fn apply(&mut self, test: impl Fn(&Type) -> bool, depth: usize) -> Option<Expr> {
        let callee = self.read(|it| matches!(it, Type::Function(_, result) if test(result)), depth)?;
        let Type::Function(parameters, result) = callee.ty.clone() else { return None };
        Some(Op::Apply.of(&result, [vec![callee], self.exprs(&parameters, depth)].concat()))
    }

    pub(super) fn comparison(&mut self, depth: usize) -> Expr {
        let ty = self.type_where(Type::is_printable);
        let is_ordered = self.program.is_ordered(&ty) || matches!(ty, Type::Real | Type::F32);
        let op = self.rng.pick(&COMPARISONS[..if is_ordered { 6 } else { 2 }]);
        Op::Binary(op).of(&Type::Bool, self.exprs(&[ty.clone(), ty], depth))
    }

    pub(super) fn call_giving(&mut self, ty: &Type, depth: usize) -> Option<Expr> {
        if let Some(own) = self.recursion.clone().filter(|it| it.result == *ty && self.rng.chance(50)) {
            return Some(items::recursive_call(self, &own, depth));
        }
        let other = self.type_where(Type::is_printable);
        let fitting = self.program.functions.iter().enumerate().filter_map(|(index, function)| {
            let argument = function.body.ty.argument_in(ty).unwrap_or(&other);
            let fits =
                argument.is_printable() && *argument != Type::Nil && function.body.ty.substitute(argument) == *ty;
            fits.then_some((FunctionId(index), argument))
        });
        let (id, argument) = self.rng.choice(fitting.collect::<Vec<_>>())?;
        Some(self.call(id, argument, depth))
    }

    fn call(&mut self, id: FunctionId, argument: &Type, depth: usize) -> Expr {
        let function = &self.program.functions[id.0];
        let counts_down = function.is_recursive;
        let mut parameters: Vec<_> = function.parameters.iter().map(|(_, ty)| ty.substitute(argument)).collect();
        let result = function.body.ty.substitute(argument);
        if function.default.is_some() && self.rng.chance(60) {
            parameters.pop();
        }
        let mut arguments = self.exprs(&parameters, depth);
        if counts_down {
            arguments[0] = Expr::int(self.rng.i128(0..4));
        }
        Op::Call(id).of(&result, arguments)
    }
}

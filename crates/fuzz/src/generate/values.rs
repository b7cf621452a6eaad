//! Constructors and closures.

use super::{Access, Dice, Generator, higher_order};
use crate::model::{Annotation, Collection, DataKind, Expr, FunctionId, Op, Style, Type};

impl Generator {
    /// Makes a new value. At depth 0 it runs no code.
    pub(super) fn construct(&mut self, ty: &Type, depth: usize) -> Expr {
        let inner = depth.saturating_sub(1);
        match ty {
            Type::Tuple(parts) if parts.len() > 4 => Op::Tuple.of(ty, self.exprs(parts, 0)),
            Type::Tuple(parts) => Op::Tuple.of(ty, self.exprs(parts, inner)),
            Type::List(element) if depth > 0 && self.rng.chance(15) => {
                Op::Repeat.of(ty, [self.expr(element, inner), Expr::int(self.rng.i128(0..5))])
            }
            Type::Unfilled(Collection::List) => Op::List.of(ty, []),
            Type::Unfilled(Collection::Map) => Op::Map.of(ty, []),
            Type::Unfilled(Collection::Set) => Op::Set.of(ty, []),
            Type::List(_) | Type::Map(..) | Type::Set(_) => {
                let op = match ty {
                    Type::List(_) => Op::List,
                    Type::Set(_) => Op::Set,
                    _ => Op::Map,
                };
                if self.rng.chance(5) {
                    return op.of(ty, []);
                }
                let parts: Vec<_> = (0..self.rng.usize(1..3 + depth)).flat_map(|_| ty.parts()).cloned().collect();
                op.of(ty, self.exprs(&parts, inner))
            }
            Type::Named(..) if self.program.kind(ty) == Some(DataKind::Enum) => {
                let variants = self.program.variants(ty);
                let is_recursive = |fields: &[Type]| fields.iter().any(|field| field.mentions(&|it| it == ty));
                let index = self.rng.usize(..variants.len());
                let index = if depth == 0 && is_recursive(&variants[index]) { 0 } else { index };
                Op::Variant(index).of(ty, self.exprs(&variants[index], inner))
            }
            Type::Named(..) | Type::Record(_) => {
                let fields = self.program.fields(ty);
                let mut order: Vec<_> = (0..fields.len()).collect();
                if matches!(ty, Type::Named(id, _) if self.program.data[id.0].default.is_some()) && self.rng.chance(50)
                {
                    order.pop();
                }
                self.rng.shuffle(&mut order);
                let values: Vec<_> = order.iter().map(|&index| self.expr(&fields[index], inner)).collect();
                Op::Fields(order).of(ty, values)
            }
            Type::Union(members) => {
                let member = self.rng.pick(members);
                let from = if members.len() > 2 && self.rng.chance(25) { ty.without(&member) } else { member };
                Op::Widen.of(ty, [self.expr(&from, inner)])
            }
            Type::Function(parameters, result) => {
                match self.function_value(parameters, result).filter(|_| self.rng.chance(60)) {
                    Some(id) => Op::Function(id).of(ty, []),
                    None => self.closure(parameters, result, Annotation::Written, depth),
                }
            }
            Type::Parameter => self.read(|it| it == ty, 0).expect("a generic function has such a parameter"),
            _ => self.rng.literal(ty).into(),
        }
    }

    pub(super) fn closure(&mut self, parameters: &[Type], result: &Type, annotation: Annotation, depth: usize) -> Expr {
        self.scoped(|this| {
            let names = parameters.iter().map(|ty| this.variables.declare(ty, Access::Assignable)).collect();
            let body = this.in_body(result, |this| match depth {
                _ if result.present().is_some() && this.rng.chance(85) => {
                    higher_order::fallible_body(this, result, depth)
                }
                0 => this.expr(result, 0),
                _ => this.block(result, depth),
            });
            Op::Closure(names, annotation).of(&Type::Function(parameters.to_vec(), Box::new(result.clone())), [body])
        })
    }

    fn function_value(&self, parameters: &[Type], result: &Type) -> Option<FunctionId> {
        let found = self.program.functions.iter().position(|it| {
            it.style == Style::Plain
                && it.annotation == Annotation::Written
                && !it.is_generic()
                && it.body.ty == *result
                && it.parameter_types() == parameters
        });
        found.map(FunctionId)
    }
}

//! Variables, and the fields and elements at some depth in them.

use std::rc::Rc;

use super::{Access, Generator};
use crate::model::{DataKind, Expr, IntType, Literal, Op, Type};

const LONGEST_ROUTE: usize = 3;

/// The way from a value to one of its parts, or to itself.
#[derive(Clone, Default)]
pub(super) struct Route {
    /// Each with the type that it gives.
    steps: Vec<(Op, Type)>,
    has_index: bool,
    /// Whether the part is in an object, and so can be assigned even if the variable cannot.
    follows_reference: bool,
    /// Whether the part is in what an object's own `eq` looks at, which must not change while a map holds it.
    is_in_key: bool,
}

impl Generator {
    /// Reads a variable, or a part of one, whose type passes the test.
    pub(super) fn read(&mut self, test: impl Fn(&Type) -> bool, depth: usize) -> Option<Expr> {
        self.path(|ty, _| test(ty), depth)
    }

    pub(super) fn place(&mut self, depth: usize) -> Option<Expr> {
        self.path(|_, access| access == Access::Assignable, depth)
    }

    /// An index or a key that is likely to be there.
    pub(super) fn key(&mut self, container: &Type, depth: usize) -> Expr {
        if let Type::Map(key, _) = container {
            return self.expr(key, depth);
        }
        let int = if self.chance(80) { IntType::INT } else { self.int_type() };
        let index = Literal::Int(self.pick(&[0, 0, 0, 0, 1, 1, 2]), int).into();
        match self.rng.u8(..10) {
            0 if depth > 0 => self.expr(&Type::Int(int), depth),
            1 | 2 if depth > 0 => Expr::block(vec![self.scoped(|this| this.statement(depth))], index),
            _ => index,
        }
    }

    fn path(&mut self, test: impl Fn(&Type, Access) -> bool, depth: usize) -> Option<Expr> {
        let longest = self.rng.usize(..=LONGEST_ROUTE);
        let routes: Vec<_> = (0..self.variables.len()).map(|index| self.routes_from(index)).collect();
        let all =
            self.variables.iter().zip(&routes).flat_map(|(it, routes)| routes.iter().map(move |route| (it, route)));
        let fitting = all.filter(|(variable, route)| {
            let ty = route.steps.last().map_or(&variable.ty, |(_, ty)| ty);
            let access = match route {
                Route { is_in_key: true, .. } => Access::ReadOnly,
                Route { follows_reference: true, .. } => Access::Assignable,
                _ => variable.access,
            };
            route.steps.len() <= longest && (depth > 0 || !route.has_index) && test(ty, access)
        });
        let (variable, route) = self.rng.choice(fitting.collect::<Vec<_>>())?;
        let whole = variable.read();
        Some(route.steps.iter().fold(whole, |outer, (op, ty)| {
            if let (Op::Field(position), Type::Tuple(_)) = (op, &outer.ty)
                && self.chance(25)
            {
                return Op::Position.of(ty, [outer, self.constant_worth(*position)]);
            }
            let key = matches!(op, Op::Index).then(|| self.key(&outer.ty, depth - 1));
            op.clone().of(ty, Vec::from_iter([outer].into_iter().chain(key)))
        }))
    }

    fn routes_from(&mut self, variable: usize) -> Rc<[Route]> {
        let whole = &self.variables[variable].ty;
        if let Some(known) = self.routes.get(whole) {
            return known.clone();
        }
        let (mut routes, mut next) = (vec![Route::default()], 0);
        while let Some(route) = routes.get(next).filter(|it| it.steps.len() < LONGEST_ROUTE).cloned() {
            let outer = route.steps.last().map_or(whole, |(_, ty)| ty);
            let steps = match outer {
                Type::List(element) | Type::Map(_, element) => vec![(Op::Index, (**element).clone())],
                _ => (0..).map(Op::Field).zip(self.program.fields(outer)).collect(),
            };
            let has_key = self.program.kind(outer) == Some(DataKind::Struct) && self.program.protocols(outer).eq;
            routes.extend(steps.into_iter().map(|step| Route {
                has_index: route.has_index || matches!(step.0, Op::Index),
                follows_reference: route.follows_reference || !self.program.is_inline(outer),
                is_in_key: route.is_in_key || has_key && matches!(step.0, Op::Field(0)),
                steps: [&route.steps[..], &[step]].concat(),
            }));
            next += 1;
        }
        self.routes.entry(whole.clone()).or_insert(routes.into()).clone()
    }
}

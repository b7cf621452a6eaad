//! Variables, and the fields and elements at some depth in them.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Access, Dice, Generator, constants};
use crate::model::{DataKind, Expr, IntType, Literal, Op, Program, Type};

const LONGEST_ROUTE: usize = 3;

/// Those into each type that has been asked about.
#[derive(Default)]
pub(super) struct Routes(BTreeMap<Type, Rc<[Route]>>);

/// The way from a value to one of its parts, or to itself.
#[derive(Clone, Default)]
struct Route {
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
        let int = if self.rng.chance(80) { IntType::INT } else { self.rng.int_type() };
        let index = Literal::Int(self.rng.pick(&[0, 0, 0, 0, 1, 1, 2]), int).into();
        match self.rng.u8(..10) {
            0 if depth > 0 => self.expr(&Type::Int(int), depth),
            1 | 2 if depth > 0 => Expr::block(vec![self.scoped(|this| this.statement(depth))], index),
            _ => index,
        }
    }

    fn path(&mut self, test: impl Fn(&Type, Access) -> bool, depth: usize) -> Option<Expr> {
        let longest = self.rng.usize(..=LONGEST_ROUTE);
        let routes: Vec<_> =
            self.variables.visible.iter().map(|it| self.routes.inside(&self.program, &it.ty)).collect();
        let variables = self.variables.visible.iter().zip(&routes);
        let all = variables.flat_map(|(it, routes)| routes.iter().map(move |route| (it, route)));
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
                && self.rng.chance(25)
            {
                return Op::Position.of(ty, [outer, constants::worth(self, *position)]);
            }
            let key = matches!(op, Op::Index).then(|| self.key(&outer.ty, depth - 1));
            op.clone().of(ty, Vec::from_iter([outer].into_iter().chain(key)))
        }))
    }
}

impl Routes {
    fn inside(&mut self, program: &Program, whole: &Type) -> Rc<[Route]> {
        if let Some(known) = self.0.get(whole) {
            return known.clone();
        }
        let (mut routes, mut next) = (vec![Route::default()], 0);
        while let Some(route) = routes.get(next).filter(|it| it.steps.len() < LONGEST_ROUTE).cloned() {
            let outer = route.steps.last().map_or(whole, |(_, ty)| ty);
            let steps = match outer {
                Type::List(element) | Type::Map(_, element) => vec![(Op::Index, (**element).clone())],
                _ => (0..).map(Op::Field).zip(program.fields(outer)).collect(),
            };
            let has_key = program.kind(outer) == Some(DataKind::Struct) && program.protocols(outer).eq;
            routes.extend(steps.into_iter().map(|step| Route {
                has_index: route.has_index || matches!(step.0, Op::Index),
                follows_reference: route.follows_reference || !program.is_inline(outer),
                is_in_key: route.is_in_key || has_key && matches!(step.0, Op::Field(0)),
                steps: [&route.steps[..], &[step]].concat(),
            }));
            next += 1;
        }
        self.0.entry(whole.clone()).or_insert(routes.into()).clone()
    }
}

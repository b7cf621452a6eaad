//! Expressions of a given type: operators, calls and methods.

use super::Generator;
use crate::model::{
    Annotation, Binary, DataKind, Expr, FunctionId, INT, IntType, Literal, Method, Op, Test, Type, UnionUse,
};

const ARITHMETIC: [Binary; 5] = [Binary::Add, Binary::Sub, Binary::Mul, Binary::Div, Binary::Rem];
const BITWISE: [Binary; 5] = [Binary::BitAnd, Binary::BitOr, Binary::BitXor, Binary::Shl, Binary::Shr];
const COMPARISONS: [Binary; 6] = [Binary::Eq, Binary::Ne, Binary::Lt, Binary::Le, Binary::Gt, Binary::Ge];

impl Generator {
    pub(super) fn expr(&mut self, ty: &Type, depth: usize) -> Expr {
        let made = match self.rng.u8(..24) {
            _ if matches!(ty, Type::Nil | Type::Unit) => None,
            roll if depth == 0 => (roll < 19).then(|| self.read(|it| it == ty, 0)).flatten(),
            0..3 => self.read(|it| it == ty, depth),
            3..8 if matches!(ty, Type::Function(..)) => self.call_giving(ty, depth - 1),
            3..10 => self.operation(ty, depth - 1),
            10..13 => self.call_giving(ty, depth - 1),
            13 => self.apply(|result| result == ty, depth - 1),
            14..19 if self.wants_a_task(25) => Some(self.through_a_task(ty, depth - 1)),
            14 | 15 => Some(self.block(ty, depth)),
            16..19 => Some(self.branch(ty, depth - 1)),
            19 | 20 => self.extraction(ty, depth - 1),
            21 if self.chance(50) => self.early_exit(ty, depth - 1),
            21 => self.passage(ty, depth - 1),
            22 => self.filled_later(ty, depth - 1),
            23 if self.chance(40) => self.through_a_union(ty, depth - 1),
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

    /// An operator that gives `ty` with a left operand of that type, and its right operand.
    pub(super) fn operator(&mut self, ty: &Type, depth: usize) -> Option<(Binary, Expr)> {
        let op = match ty {
            Type::Int(_) if self.chance(40) => self.pick(&BITWISE),
            Type::Int(_) | Type::Real | Type::F32 => self.pick(&ARITHMETIC),
            Type::Str | Type::List(_) => Binary::Add,
            _ => return None,
        };
        let right = match (op, ty) {
            (Binary::Shl | Binary::Shr, Type::Int(int)) if self.chance(85) => {
                Literal::Int(self.rng.i128(0..int.bits.into()), self.int_type()).into()
            }
            (Binary::Shl | Binary::Shr, _) => {
                let count = Type::Int(self.int_type());
                self.expr(&count, depth)
            }
            (Binary::Div | Binary::Rem, Type::Int(int)) if self.chance(60) => {
                Literal::Int(self.rng.i128(1..9), *int).into()
            }
            (_, Type::Real) if self.chance(20) => self.expr(&INT, depth),
            _ => self.expr(ty, depth),
        };
        Some((op, right))
    }

    pub(super) fn method(&mut self, method: Method, operands: &[Type], ty: &Type, depth: usize) -> Expr {
        Op::Method(method).of(ty, self.exprs(operands, depth))
    }

    pub(super) fn comparison(&mut self, depth: usize) -> Expr {
        let ty = self.type_where(Type::is_printable);
        let is_ordered = self.program.is_ordered(&ty) || matches!(ty, Type::Real | Type::F32);
        let op = self.pick(&COMPARISONS[..if is_ordered { 6 } else { 2 }]);
        Op::Binary(op).of(&Type::Bool, self.exprs(&[ty.clone(), ty], depth))
    }

    pub(super) fn call_giving(&mut self, ty: &Type, depth: usize) -> Option<Expr> {
        if let Some(own) = self.recursion.clone().filter(|it| it.result == *ty && self.chance(50)) {
            return Some(self.recursive_call(&own, depth));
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
        if function.default.is_some() && self.chance(60) {
            parameters.pop();
        }
        let mut arguments = self.exprs(&parameters, depth);
        if counts_down {
            arguments[0] = Expr::int(self.rng.i128(0..4));
        }
        Op::Call(id).of(&result, arguments)
    }

    fn through_a_union(&mut self, ty: &Type, depth: usize) -> Option<Expr> {
        let is_closed = ty.is_printable() && !ty.mentions(&|it| matches!(it, Type::Unfilled(_)));
        let op = Op::Either(self.fresh_name(), self.pick(&UnionUse::ALL));
        is_closed.then(|| op.of(ty, self.exprs(&[ty.clone(), ty.clone(), Type::Bool], depth)))
    }

    /// Takes the value out of a larger one.
    fn extraction(&mut self, ty: &Type, depth: usize) -> Option<Expr> {
        let (list, other) = (Type::list(ty.clone()), self.any_type());
        Some(match self.rng.u8(..8) {
            0 => {
                let pair = self.construct(&Type::Tuple(vec![other, ty.clone()]), depth + 1);
                if self.chance(50) {
                    Op::Field(1).of(ty, [pair])
                } else {
                    Op::Position.of(ty, [pair, self.constant_worth(1)])
                }
            }
            1 => Op::Field(0).of(ty, [self.construct(&Type::Record(vec![ty.clone(), other]), depth + 1)]),
            2 => Op::Index.of(ty, [self.expr(&list, depth), self.key(&list, depth)]),
            3 => {
                let (list, first) = (self.unshared_list(&other, depth), self.expr(ty, depth));
                let step = self.closure(&[ty.clone(), other], ty, Annotation::Omitted, depth);
                Op::Method(Method::Fold).of(ty, [list, first, step])
            }
            _ if !ty.can_be_member() => return None,
            4 => {
                let container = self.container_of(ty, depth);
                let key = self.key(&container.ty, depth);
                Op::IndexOr.of(ty, [container, key, self.expr(ty, depth)])
            }
            5 if self.chance(40) => Op::Unwrap.of(ty, [self.expr(&ty.optional(), depth + 1)]),
            6 => {
                // A function in a block cannot name the type parameter of the one around it.
                let passed = Test::InPassedField { is_relayed: self.chance(30) };
                let tests = [Test::InField, Test::InMatchedTuple, passed, passed];
                let op = Op::Tested(self.fresh_name(), self.pick(&tests[..if ty.is_generic() { 2 } else { 4 }]));
                op.of(ty, [self.expr(&ty.optional(), depth + 1), self.expr(ty, depth)])
            }
            _ => Op::Coalesce.of(ty, [self.expr(&ty.optional(), depth + 1), self.expr(ty, depth)]),
        })
    }

    fn operation(&mut self, ty: &Type, depth: usize) -> Option<Expr> {
        if self.chance(50)
            && let Some((op, right)) = self.operator(ty, depth)
        {
            return Some(Op::Binary(op).of(ty, [self.expr(ty, depth), right]));
        }
        Some(match ty {
            Type::Bool => self.condition(depth),
            Type::Int(_) | Type::Real | Type::F32 => self.numeric(ty, depth),
            Type::Str if self.chance(35) => self.formatted(depth),
            Type::Str if self.chance(30) => return self.shown_join(ty, depth),
            Type::Named(..) | Type::Record(_) if !self.program.fields(ty).is_empty() && ty.is_printable() => {
                self.copy(ty, depth)
            }
            Type::Str => {
                let parts: Vec<_> = (0..self.rng.usize(1..4)).map(|_| self.type_where(Type::is_printable)).collect();
                Op::Interpolate.of(ty, self.exprs(&parts, depth))
            }
            Type::List(element) => self.list_operation(ty, element, depth),
            Type::Map(..) => self.method(Method::Clone, std::slice::from_ref(ty), ty, depth),
            Type::Union(members) if members[1] == Type::Nil => self.optional_operation(ty, &members[0], depth),
            _ => return self.read(|it| it == ty, depth),
        })
    }

    fn condition(&mut self, depth: usize) -> Expr {
        let bool = &Type::Bool;
        match self.rng.u8(..8) {
            0 => Op::Not.of(bool, [self.expr(bool, depth)]),
            1 | 2 => {
                Op::Binary(self.pick(&[Binary::And, Binary::Or])).of(bool, self.exprs(&[Type::Bool, Type::Bool], depth))
            }
            3 => {
                let element = self.type_where(Type::is_printable);
                let set = self.chance(50).then(|| self.read(|it| matches!(it, Type::Set(_)), depth)).flatten();
                let container = set.unwrap_or_else(|| self.container_of(&element, depth));
                let wanted = self.expr(container.ty.parts()[0], depth);
                Op::Method(Method::Contains).of(bool, [container, wanted])
            }
            4 => self.identity(depth).unwrap_or_else(|| self.comparison(depth)),
            _ => self.comparison(depth),
        }
    }

    fn identity(&mut self, depth: usize) -> Option<Expr> {
        let ty = self.any_type();
        let is_object = matches!(ty, Type::Record(_)) || self.program.kind(&ty) == Some(DataKind::Struct);
        is_object.then(|| Op::Same.of(&Type::Bool, self.exprs(&[ty.clone(), ty], depth)))
    }

    fn numeric(&mut self, ty: &Type, depth: usize) -> Expr {
        let is_signed = !matches!(ty, Type::Int(IntType { is_signed: false, .. }));
        let operands = [ty.clone(), ty.clone()];
        match (self.rng.u8(..10), ty) {
            (0, _) if is_signed => Op::Negate.of(ty, [self.expr(ty, depth)]),
            (1, Type::Int(_)) => Op::Not.of(ty, [self.expr(ty, depth)]),
            (2, Type::Int(_)) if is_signed => self.method(Method::Abs, &operands[..1], ty, depth),
            (3..6, Type::Int(_)) => {
                let method = self.pick(&[Method::WrappingAdd, Method::WrappingSub, Method::WrappingMul]);
                self.method(method, &operands, ty, depth)
            }
            (6 | 7, &INT) => {
                let measured = self
                    .type_where(|it| matches!(it, Type::List(_) | Type::Map(..) | Type::Set(_) | Type::Unfilled(_)));
                self.method(Method::Len, &[if measured == INT { Type::Str } else { measured }], ty, depth)
            }
            (1..4, Type::Real) => {
                let method = self.pick(&[Method::Abs, Method::Sqrt, Method::Floor]);
                self.method(method, &operands[..1], ty, depth)
            }
            _ => {
                let from = match self.scalar() {
                    Type::Bool | Type::Char if !matches!(ty, Type::Int(_)) => INT,
                    from => from,
                };
                Op::Cast.of(ty, [self.expr(&from, depth)])
            }
        }
    }

    fn list_operation(&mut self, ty: &Type, element: &Type, depth: usize) -> Expr {
        let roll = self.rng.u8(..6);
        if let Some(map) =
            self.read(|it| roll == 0 && matches!(it, Type::Map(..)) && it.parts().contains(&element), depth)
        {
            let method = if map.ty.parts()[0] == element { Method::Keys } else { Method::Values };
            return Op::Method(method).of(ty, [map]);
        }
        if let Some(set) = self.read(|it| roll < 2 && matches!(it, Type::Set(it) if **it == *element), depth) {
            return Op::Method(Method::ToList).of(ty, [set]);
        }
        match roll {
            1 if *element == Type::Char => self.method(Method::Chars, &[Type::Str], ty, depth),
            1 | 2 if self.program.is_ordered(element) => {
                self.method(Method::Sorted, std::slice::from_ref(ty), ty, depth)
            }
            3 => {
                let test = self.closure(std::slice::from_ref(element), &Type::Bool, Annotation::Omitted, depth);
                Op::Method(Method::Filter).of(ty, [self.unshared_list(element, depth), test])
            }
            _ => {
                let from = self.any_type();
                let list = self.unshared_list(&from, depth);
                Op::Method(Method::Map).of(ty, [list, self.closure(&[from], element, Annotation::Omitted, depth)])
            }
        }
    }

    fn optional_operation(&mut self, ty: &Type, present: &Type, depth: usize) -> Expr {
        if matches!(present, Type::Int(_)) && self.chance(50) {
            let method = self.pick(&[Method::CheckedAdd, Method::CheckedSub, Method::CheckedMul]);
            return self.method(method, &[present.clone(), present.clone()], ty, depth);
        }
        match self.rng.u8(..10) {
            0..2 => return self.maybe(ty, depth),
            9 if present.can_be_member() => {
                let fields = vec![INT, if self.chance(50) { present.clone() } else { ty.clone() }];
                let holder = if self.chance(50) { Type::Tuple(fields) } else { Type::Record(fields) };
                return Op::OptionalField(1).of(ty, [self.expr(&holder.optional(), depth)]);
            }
            2..5 if self.program.is_ordered(present) => {
                let method = self.pick(&[Method::Min, Method::Max]);
                return self.method(method, &[Type::list(present.clone())], ty, depth);
            }
            _ => {}
        }
        let container = self.container_of(present, depth);
        let key = self.key(&container.ty, depth);
        match container.ty {
            Type::List(_) if self.chance(30) => Op::Method(Method::Pop).of(ty, [container]),
            Type::Map(..) if self.chance(40) => Op::Method(Method::Remove).of(ty, [container, key]),
            _ => Op::Method(Method::Get).of(ty, [container, key]),
        }
    }

    /// A list or a map.
    fn container_of(&mut self, element: &Type, depth: usize) -> Expr {
        let found = self.read(|it| matches!(it, Type::List(value) | Type::Map(_, value) if **value == *element), depth);
        found.unwrap_or_else(|| self.expr(&Type::list(element.clone()), depth))
    }

    /// The reference does not say what a method sees of a list that its callback changes.
    fn unshared_list(&mut self, element: &Type, depth: usize) -> Expr {
        let list = Type::list(element.clone());
        self.method(Method::Clone, std::slice::from_ref(&list), &list, depth)
    }
}

//! Short ways to write common nodes.

use crate::model::{Annotation, Binary, Expr, INT, Literal, Method, Op, Type, VarId};

/// Of any number type. For an integer type, it is the nearest that the type holds.
pub fn number(value: i128, ty: &Type) -> Expr {
    match *ty {
        Type::Int(int) => Literal::Int(value.clamp(int.least(), int.greatest()), int).into(),
        Type::F32 => Literal::F32(value as f32).into(),
        _ => Literal::Real(value as f64).into(),
    }
}

pub fn binary(op: Binary, mut left: Expr, right: Expr) -> Expr {
    use Binary::*;
    // The compiler works out what literals give, and may refuse it.
    if matches!((&left.op, &right.op), (Op::Literal(_), Op::Literal(_))) {
        left.wrap(Op::Opaque);
    }
    let ty = if matches!(op, Eq | Ne | Lt | Le | Gt | Ge) { Type::Bool } else { left.ty.clone() };
    Op::Binary(op).of(&ty, [left, right])
}

/// With a literal on the right.
pub fn by(op: Binary, left: Expr, right: i128) -> Expr {
    let right = number(right, &left.ty);
    binary(op, left, right)
}

pub fn offset(value: Expr, distance: i128) -> Expr {
    match (&value.op, distance) {
        (_, 0) => value,
        (&Op::Literal(Literal::Int(literal, _)), _) => number(literal + distance, &value.ty),
        (_, 1..) => by(Binary::Add, value, distance),
        _ => by(Binary::Sub, value, -distance),
    }
}

pub fn cast(value: Expr, ty: &Type) -> Expr {
    match value.op {
        _ if value.ty == *ty => value,
        Op::Literal(Literal::Int(literal, _)) => number(literal, ty),
        _ => Op::Cast.of(ty, [value]),
    }
}

/// One that gives the type of its receiver.
pub fn method<const COUNT: usize>(method: Method, operands: [Expr; COUNT]) -> Expr {
    Op::Method(method).of(&operands[0].ty.clone(), operands)
}

pub fn length(list: Expr) -> Expr {
    Op::Method(Method::Len).of(&INT, [list])
}

pub fn element(list: Expr, index: Expr) -> Expr {
    Op::Index.of(&element_type(&list), [list, index])
}

pub fn element_type(list: &Expr) -> Type {
    list.ty.parts()[0].clone()
}

pub fn push(list: Expr, value: Expr) -> Expr {
    Op::Method(Method::Push).statement([list, value])
}

pub fn pop(list: Expr) -> Expr {
    Op::Method(Method::Pop).of(&element_type(&list).optional(), [list])
}

pub fn assign(place: Expr, value: Expr) -> Expr {
    Op::Assign(None).statement([place, value])
}

pub fn update(op: Binary, place: Expr, value: Expr) -> Expr {
    Op::Assign(Some(op)).statement([place, value])
}

/// `total = total * 31 + value`, which never overflows.
pub fn mix_into(total: &Expr, value: Expr) -> Expr {
    let shifted = method(Method::WrappingMul, [total.clone(), Expr::int(31)]);
    assign(total.clone(), method(Method::WrappingAdd, [shifted, cast(value, &INT)]))
}

pub fn tuple(parts: impl Into<Vec<Expr>>) -> Expr {
    let parts = parts.into();
    Op::Tuple.of(&Type::Tuple(parts.iter().map(|it| it.ty.clone()).collect()), parts)
}

/// `[item; count]`
pub fn repeated(item: Expr, count: Expr) -> Expr {
    Op::Repeat.of(&Type::list(item.ty.clone()), [item, count])
}

pub fn block(statements: impl Into<Vec<Expr>>) -> Expr {
    Expr::block(statements.into(), Expr::unit())
}

pub fn when(condition: Expr, statement: Expr) -> Expr {
    Op::If.statement([condition, block([statement]), Expr::unit()])
}

pub fn either(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
    Op::If.of(&then.ty.clone(), [condition, then, otherwise])
}

/// The parameters are variables.
pub fn closure(parameters: &[Expr], body: Expr) -> Expr {
    let ty = Type::function(Vec::from_iter(parameters.iter().map(|it| it.ty.clone())), body.ty.clone());
    Op::Closure(parameters.iter().map(name).collect(), Annotation::Written).of(&ty, [body])
}

pub fn name(variable: &Expr) -> VarId {
    let Op::Var(id) = variable.op else { unreachable!("the expression is a variable") };
    id
}

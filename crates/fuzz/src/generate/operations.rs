//! Operators, the methods of the library, and the ways to take a value out of a larger one.

use super::{Dice, Generator, constants, higher_order, joined, shorthand};
use crate::model::{Annotation, Binary, DataKind, Expr, INT, IntType, Literal, Method, Op, Test, Type, UnionUse};

const ARITHMETIC: [Binary; 5] = [Binary::Add, Binary::Sub, Binary::Mul, Binary::Div, Binary::Rem];
const BITWISE: [Binary; 5] = [Binary::BitAnd, Binary::BitOr, Binary::BitXor, Binary::Shl, Binary::Shr];

pub(super) fn any(maker: &mut Generator, ty: &Type, depth: usize) -> Option<Expr> {
    if maker.rng.chance(50)
        && let Some((op, right)) = operator(maker, ty, depth)
    {
        return Some(Op::Binary(op).of(ty, [maker.expr(ty, depth), right]));
    }
    Some(match ty {
        Type::Bool => condition(maker, depth),
        Type::Int(_) | Type::Real | Type::F32 => numeric(maker, ty, depth),
        Type::Str if maker.rng.chance(35) => shorthand::formatted(maker, depth),
        Type::Str if maker.rng.chance(30) => return joined::shown(maker, ty, depth),
        Type::Named(..) | Type::Record(_) if !maker.program.fields(ty).is_empty() && ty.is_printable() => {
            shorthand::copy(maker, ty, depth)
        }
        Type::Str => {
            let parts: Vec<_> = (0..maker.rng.usize(1..4)).map(|_| maker.type_where(Type::is_printable)).collect();
            Op::Interpolate.of(ty, maker.exprs(&parts, depth))
        }
        Type::List(element) => list_operation(maker, ty, element, depth),
        Type::Map(..) => method_call(maker, Method::Clone, std::slice::from_ref(ty), ty, depth),
        Type::Union(members) if members[1] == Type::Nil => optional_operation(maker, ty, &members[0], depth),
        _ => return maker.read(|it| it == ty, depth),
    })
}

/// An operator that gives `ty` with a left operand of that type, and its right operand.
pub(super) fn operator(maker: &mut Generator, ty: &Type, depth: usize) -> Option<(Binary, Expr)> {
    let op = match ty {
        Type::Int(_) if maker.rng.chance(40) => maker.rng.pick(&BITWISE),
        Type::Int(_) | Type::Real | Type::F32 => maker.rng.pick(&ARITHMETIC),
        Type::Str | Type::List(_) => Binary::Add,
        _ => return None,
    };
    let right = match (op, ty) {
        (Binary::Shl | Binary::Shr, Type::Int(int)) if maker.rng.chance(85) => {
            Literal::Int(maker.rng.i128(0..int.bits.into()), maker.rng.int_type()).into()
        }
        (Binary::Shl | Binary::Shr, _) => {
            let count = Type::Int(maker.rng.int_type());
            maker.expr(&count, depth)
        }
        (Binary::Div | Binary::Rem, Type::Int(int)) if maker.rng.chance(60) => {
            Literal::Int(maker.rng.i128(1..9), *int).into()
        }
        (_, Type::Real) if maker.rng.chance(20) => maker.expr(&INT, depth),
        _ => maker.expr(ty, depth),
    };
    Some((op, right))
}

/// Takes the value out of a larger one.
pub(super) fn extraction(maker: &mut Generator, ty: &Type, depth: usize) -> Option<Expr> {
    let (list, other) = (Type::list(ty.clone()), maker.any_type());
    Some(match maker.rng.u8(..8) {
        0 => {
            let pair = maker.construct(&Type::Tuple(vec![other, ty.clone()]), depth + 1);
            if maker.rng.chance(50) {
                Op::Field(1).of(ty, [pair])
            } else {
                Op::Position.of(ty, [pair, constants::worth(maker, 1)])
            }
        }
        1 => Op::Field(0).of(ty, [maker.construct(&Type::Record(vec![ty.clone(), other]), depth + 1)]),
        2 => Op::Index.of(ty, [maker.expr(&list, depth), maker.key(&list, depth)]),
        3 => {
            let (list, first) = (unshared_list(maker, &other, depth), maker.expr(ty, depth));
            let step = maker.closure(&[ty.clone(), other], ty, Annotation::Omitted, depth);
            Op::Method(Method::Fold).of(ty, [list, first, step])
        }
        _ if !ty.can_be_member() => return None,
        4 => {
            let container = container_of(maker, ty, depth);
            let key = maker.key(&container.ty, depth);
            Op::IndexOr.of(ty, [container, key, maker.expr(ty, depth)])
        }
        5 if maker.rng.chance(40) => Op::Unwrap.of(ty, [maker.expr(&ty.optional(), depth + 1)]),
        6 => {
            // A function in a block cannot name the type parameter of the one around it.
            let passed = Test::InPassedField { is_relayed: maker.rng.chance(30) };
            let tests = [Test::InField, Test::InMatchedTuple, passed, passed];
            let op =
                Op::Tested(maker.variables.fresh_name(), maker.rng.pick(&tests[..if ty.is_generic() { 2 } else { 4 }]));
            op.of(ty, [maker.expr(&ty.optional(), depth + 1), maker.expr(ty, depth)])
        }
        _ => Op::Coalesce.of(ty, [maker.expr(&ty.optional(), depth + 1), maker.expr(ty, depth)]),
    })
}

pub(super) fn through_a_union(maker: &mut Generator, ty: &Type, depth: usize) -> Option<Expr> {
    let is_closed = ty.is_printable() && !ty.mentions(&|it| matches!(it, Type::Unfilled(_)));
    let op = Op::Either(maker.variables.fresh_name(), maker.rng.pick(&UnionUse::ALL));
    is_closed.then(|| op.of(ty, maker.exprs(&[ty.clone(), ty.clone(), Type::Bool], depth)))
}

fn method_call(maker: &mut Generator, method: Method, operands: &[Type], ty: &Type, depth: usize) -> Expr {
    Op::Method(method).of(ty, maker.exprs(operands, depth))
}

fn condition(maker: &mut Generator, depth: usize) -> Expr {
    let bool = &Type::Bool;
    match maker.rng.u8(..8) {
        0 => Op::Not.of(bool, [maker.expr(bool, depth)]),
        1 | 2 => Op::Binary(maker.rng.pick(&[Binary::And, Binary::Or]))
            .of(bool, maker.exprs(&[Type::Bool, Type::Bool], depth)),
        3 => {
            let element = maker.type_where(Type::is_printable);
            let set = maker.rng.chance(50).then(|| maker.read(|it| matches!(it, Type::Set(_)), depth)).flatten();
            let container = set.unwrap_or_else(|| container_of(maker, &element, depth));
            let wanted = maker.expr(container.ty.parts()[0], depth);
            Op::Method(Method::Contains).of(bool, [container, wanted])
        }
        4 => identity(maker, depth).unwrap_or_else(|| maker.comparison(depth)),
        _ => maker.comparison(depth),
    }
}

fn identity(maker: &mut Generator, depth: usize) -> Option<Expr> {
    let ty = maker.any_type();
    let is_object = matches!(ty, Type::Record(_)) || maker.program.kind(&ty) == Some(DataKind::Struct);
    is_object.then(|| Op::Same.of(&Type::Bool, maker.exprs(&[ty.clone(), ty], depth)))
}

fn numeric(maker: &mut Generator, ty: &Type, depth: usize) -> Expr {
    let is_signed = !matches!(ty, Type::Int(IntType { is_signed: false, .. }));
    let operands = [ty.clone(), ty.clone()];
    match (maker.rng.u8(..10), ty) {
        (0, _) if is_signed => Op::Negate.of(ty, [maker.expr(ty, depth)]),
        (1, Type::Int(_)) => Op::Not.of(ty, [maker.expr(ty, depth)]),
        (2, Type::Int(_)) if is_signed => method_call(maker, Method::Abs, &operands[..1], ty, depth),
        (3..6, Type::Int(_)) => {
            let method = maker.rng.pick(&[Method::WrappingAdd, Method::WrappingSub, Method::WrappingMul]);
            method_call(maker, method, &operands, ty, depth)
        }
        (6 | 7, &INT) => {
            let measured =
                maker.type_where(|it| matches!(it, Type::List(_) | Type::Map(..) | Type::Set(_) | Type::Unfilled(_)));
            method_call(maker, Method::Len, &[if measured == INT { Type::Str } else { measured }], ty, depth)
        }
        (1..4, Type::Real) => {
            let method = maker.rng.pick(&[Method::Abs, Method::Sqrt, Method::Floor]);
            method_call(maker, method, &operands[..1], ty, depth)
        }
        _ => {
            let from = match maker.rng.scalar() {
                Type::Bool | Type::Char if !matches!(ty, Type::Int(_)) => INT,
                from => from,
            };
            Op::Cast.of(ty, [maker.expr(&from, depth)])
        }
    }
}

fn list_operation(maker: &mut Generator, ty: &Type, element: &Type, depth: usize) -> Expr {
    let roll = maker.rng.u8(..6);
    if let Some(map) = maker.read(|it| roll == 0 && matches!(it, Type::Map(..)) && it.parts().contains(&element), depth)
    {
        let method = if map.ty.parts()[0] == element { Method::Keys } else { Method::Values };
        return Op::Method(method).of(ty, [map]);
    }
    if let Some(set) = maker.read(|it| roll < 2 && matches!(it, Type::Set(it) if **it == *element), depth) {
        return Op::Method(Method::ToList).of(ty, [set]);
    }
    match roll {
        1 if *element == Type::Char => method_call(maker, Method::Chars, &[Type::Str], ty, depth),
        1 | 2 if maker.program.is_ordered(element) => {
            method_call(maker, Method::Sorted, std::slice::from_ref(ty), ty, depth)
        }
        3 => {
            let test = maker.closure(std::slice::from_ref(element), &Type::Bool, Annotation::Omitted, depth);
            Op::Method(Method::Filter).of(ty, [unshared_list(maker, element, depth), test])
        }
        _ => {
            let from = maker.any_type();
            let list = unshared_list(maker, &from, depth);
            Op::Method(Method::Map).of(ty, [list, maker.closure(&[from], element, Annotation::Omitted, depth)])
        }
    }
}

fn optional_operation(maker: &mut Generator, ty: &Type, present: &Type, depth: usize) -> Expr {
    if matches!(present, Type::Int(_)) && maker.rng.chance(50) {
        let method = maker.rng.pick(&[Method::CheckedAdd, Method::CheckedSub, Method::CheckedMul]);
        return method_call(maker, method, &[present.clone(), present.clone()], ty, depth);
    }
    match maker.rng.u8(..10) {
        0..2 => return higher_order::maybe(maker, ty, depth),
        9 if present.can_be_member() => {
            let fields = vec![INT, if maker.rng.chance(50) { present.clone() } else { ty.clone() }];
            let holder = if maker.rng.chance(50) { Type::Tuple(fields) } else { Type::Record(fields) };
            return Op::OptionalField(1).of(ty, [maker.expr(&holder.optional(), depth)]);
        }
        2..5 if maker.program.is_ordered(present) => {
            let method = maker.rng.pick(&[Method::Min, Method::Max]);
            return method_call(maker, method, &[Type::list(present.clone())], ty, depth);
        }
        _ => {}
    }
    let container = container_of(maker, present, depth);
    let key = maker.key(&container.ty, depth);
    match container.ty {
        Type::List(_) if maker.rng.chance(30) => Op::Method(Method::Pop).of(ty, [container]),
        Type::Map(..) if maker.rng.chance(40) => Op::Method(Method::Remove).of(ty, [container, key]),
        _ => Op::Method(Method::Get).of(ty, [container, key]),
    }
}

/// A list or a map.
fn container_of(maker: &mut Generator, element: &Type, depth: usize) -> Expr {
    let found = maker.read(|it| matches!(it, Type::List(value) | Type::Map(_, value) if **value == *element), depth);
    found.unwrap_or_else(|| maker.expr(&Type::list(element.clone()), depth))
}

/// The reference does not say what a method sees of a list that its callback changes.
fn unshared_list(maker: &mut Generator, element: &Type, depth: usize) -> Expr {
    let list = Type::list(element.clone());
    method_call(maker, Method::Clone, std::slice::from_ref(&list), &list, depth)
}

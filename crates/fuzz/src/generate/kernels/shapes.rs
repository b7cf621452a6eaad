//! The types of a kernel of objects, and what it may do with each. That decides how they can be laid out.

use super::{Dice, Generator};
use crate::model::{DataKind, INT, Type};

/// A struct or a record.
#[derive(Clone)]
pub(super) struct Shape {
    pub(super) ty: Type,
    /// Its fields, each with whether anything reads it. The first is an `int` that is read.
    pub(super) fields: Vec<(Type, bool)>,
    pub(super) is_changed: bool,
    /// By `same`.
    pub(super) is_compared: bool,
}

/// One shape, and perhaps a second that has the same fields or holds the first.
pub(super) fn declared(maker: &mut Generator, number: &Type) -> Vec<Shape> {
    let mut fields = vec![INT];
    fields.extend((0..maker.rng.usize(..4)).map(|_| maker.rng.pick(&[INT, number.clone(), Type::Real, Type::Str])));
    let first = shape(maker, fields.clone());
    let inner = first.ty.clone();
    let second = match maker.rng.u8(..6) {
        0 => Some(fields),
        1..4 => Some(vec![INT, maker.rng.pick(&[inner.clone(), inner.clone(), inner.optional(), Type::list(inner)])]),
        _ => None,
    };
    let second = second.map(|fields| shape(maker, fields)).filter(|second| second.ty != first.ty);
    [first].into_iter().chain(second).collect()
}

/// An enum or a union, which may hold a number, a reference or neither.
pub(super) fn sum(maker: &mut Generator, shape: &Shape, number: &Type) -> Type {
    let mut members = vec![INT];
    let others = [number.clone(), Type::Real, Type::Str, shape.ty.clone()];
    members.extend(others.into_iter().filter(|_| maker.rng.chance(55)));
    if maker.rng.chance(40) {
        let last = maker.rng.pick(&[Type::Nil, Type::Str]);
        return Type::union(members.into_iter().chain([last]));
    }
    let mut variants = Vec::from_iter(members.into_iter().map(|member| vec![member]));
    variants.push(maker.rng.pick(&[Vec::new(), vec![INT, Type::Str], vec![shape.ty.clone(), number.clone()]]));
    maker.rng.shuffle(&mut variants);
    maker.program.add_plain_type(DataKind::Enum, variants)
}

fn shape(maker: &mut Generator, fields: Vec<Type>) -> Shape {
    let ty = match maker.rng.u8(..8) {
        0 => Type::Record(fields.clone()),
        _ => maker.program.add_plain_type(DataKind::Struct, vec![fields.clone()]),
    };
    let fields = fields.into_iter().enumerate().map(|(index, ty)| (ty, index == 0 || maker.rng.chance(65))).collect();
    Shape { ty, fields, is_changed: maker.rng.chance(35), is_compared: maker.rng.chance(20) }
}

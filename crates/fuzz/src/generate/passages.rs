//! Values that pass through interfaces, type arguments of methods, indexes that can miss, and reflection.

use super::{Dice, Generator};
use crate::model::{Expr, INT, Op, Passage, SourceUse, Type};

pub(super) fn any(maker: &mut Generator, ty: &Type, depth: usize) -> Option<Expr> {
    if ty.members().iter().all(Type::can_be_member) && maker.rng.chance(30) {
        let passage = Passage::Sourced { is_written: maker.rng.bool(), by: maker.rng.pick(&SourceUse::ALL) };
        return Some(Op::Passage(passage).of(ty, [maker.expr(ty, depth)]));
    }
    let (is_relayed, other) = (maker.rng.bool(), maker.type_where(can_pass));
    let (passage, operand) = match (maker.rng.u8(..6), ty) {
        (..3, &INT) => (Passage::Size { is_relayed }, &other),
        (..3, Type::Str) => (Passage::Label { is_relayed }, &other),
        (3 | 4, Type::Str) => (Passage::Reflected, &other),
        _ if !can_pass(ty) => return None,
        (0 | 3, _) => (Passage::Matched { is_relayed }, ty),
        (1 | 4, _) => (Passage::Tested { is_relayed }, ty),
        (2, _) => (Passage::TypeArgument, ty),
        _ => (Passage::Miss, ty),
    };
    Some(Op::Passage(passage).of(ty, [maker.expr(operand, depth)]))
}

/// Nil converts to no interface, and is a miss.
fn can_pass(ty: &Type) -> bool {
    !ty.is_generic() && ty.members().iter().all(Type::can_be_member)
}

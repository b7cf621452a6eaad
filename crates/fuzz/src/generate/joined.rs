//! A `??`, an `if` or a `match` whose sides have different types, and whose union is shown.

use std::mem::discriminant;

use super::{Dice, Generator};
use crate::model::{Expr, INT, IntType, Literal, Op, Pattern, Type, Wrapper};

/// `ty` is `str`, or `()` for a statement that prints.
pub(super) fn shown(maker: &mut Generator, ty: &Type, depth: usize) -> Option<Expr> {
    let joined = if maker.rng.chance(50) { other_fallback(maker, depth) } else { other_branches(maker, depth) }?;
    let wrapper = if maker.rng.chance(25) { Wrapper::Ok } else { maker.rng.pick(&Wrapper::ALL) };
    Some(Op::Show(wrapper).of(ty, [joined]))
}

fn other_fallback(maker: &mut Generator, depth: usize) -> Option<Expr> {
    let present = maker.type_where(|it| it.members().iter().all(Type::can_be_member));
    let is_other = |it: &Type| it.can_be_member() && present.members().iter().all(|one| stay_apart(one, it));
    let fallback = Some(maker.type_where(is_other)).filter(is_other)?;
    let union = Type::union([present.clone(), fallback.clone()]);
    Some(Op::Coalesce.of(&union, [maker.expr(&present.optional(), depth + 1), side(maker, &fallback, &union, depth)]))
}

fn other_branches(maker: &mut Generator, depth: usize) -> Option<Expr> {
    let is_named = |it: &Type| matches!(it, Type::Named(..)) && it.can_be_member();
    let first = Some(maker.type_where(is_named)).filter(is_named)?;
    let is_other = |it: &Type| is_named(it) && stay_apart(&first, it);
    let second = Some(maker.type_where(is_other)).filter(is_other)?;
    let union = Type::union([first.clone(), second.clone()]);
    if maker.rng.chance(50) {
        let condition = maker.expr(&Type::Bool, depth + 1);
        let [then, otherwise] = [first, second].map(|ty| side(maker, &ty, &union, depth));
        return Some(Op::If.of(&union, [condition, then, otherwise]));
    }
    let mut operands = vec![maker.expr(&INT, depth)];
    for ty in [&first, &second, maker.rng.pick(&[&first, &second])] {
        operands.extend([Literal::Bool(true).into(), side(maker, ty, &union, depth)]);
    }
    let patterns = vec![Pattern::Literal(Literal::Int(0, IntType::INT)), Pattern::Range(1, 3), Pattern::Wildcard];
    Some(Op::Match(patterns).of(&union, operands))
}

fn side(maker: &mut Generator, ty: &Type, union: &Type, depth: usize) -> Expr {
    Op::Join.of(union, [maker.expr(ty, depth)])
}

/// Whether a join makes a union of the two. Numbers alone form none, and types that look alike may join by their parts.
fn stay_apart(a: &Type, b: &Type) -> bool {
    let is_number = |ty: &Type| matches!(ty, Type::Int(_) | Type::Real | Type::F32);
    match (a, b) {
        (Type::Named(a, _), Type::Named(b, _)) => a != b,
        (Type::Tuple(a), Type::Tuple(b)) | (Type::Record(a), Type::Record(b)) => a.len() != b.len(),
        _ => discriminant(a) != discriminant(b) && !(is_number(a) && is_number(b)),
    }
}

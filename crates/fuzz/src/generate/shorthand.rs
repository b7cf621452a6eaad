//! Copies with changes, and formats.

use super::{Dice, Generator};
use crate::model::{Binary, Expr, Format, INT, Op, Type};

/// Of a struct or a record.
pub(super) fn copy(maker: &mut Generator, ty: &Type, depth: usize) -> Expr {
    let fields = maker.program.fields(ty);
    let mut order: Vec<_> = (0..fields.len()).map(Some).collect();
    maker.rng.shuffle(&mut order);
    order.truncate(maker.rng.usize(usize::from(matches!(ty, Type::Record(_)))..=order.len()));
    order.insert(if maker.rng.chance(50) { 0 } else { order.len() }, None);
    let types: Vec<_> = order.iter().map(|index| index.map_or(ty, |index| &fields[index]).clone()).collect();
    Op::Copy(order).of(ty, maker.exprs(&types, depth))
}

pub(super) fn formatted(maker: &mut Generator, depth: usize) -> Expr {
    let alignment = maker.rng.pick(&[None, Some('<'), Some('^'), Some('>')]);
    let fill = alignment.and(maker.rng.pick(&[None, Some('*'), Some('0'), Some(':'), Some('é')]));
    let mut format = Format { fill, alignment, ..Format::default() };
    let ty = if maker.rng.chance(70) {
        Type::Int(maker.rng.int_type())
    } else {
        maker.rng.pick(&[Type::Str, Type::list(INT)])
    };
    if let Type::Int(_) = ty {
        let base = maker.rng.pick(&[None, None, Some('x'), Some('X'), Some('b'), Some('o')]);
        format = Format { has_plus: maker.rng.chance(30), is_grouped: maker.rng.chance(40), base, ..format };
    }
    let width = Op::Binary(Binary::BitAnd).of(&INT, [maker.expr(&INT, depth), Expr::int(15)]);
    Op::Format(format).of(&Type::Str, [maker.expr(&ty, depth), width])
}

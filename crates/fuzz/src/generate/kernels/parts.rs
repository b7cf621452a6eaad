//! A kernel of structs that each hold a struct that holds a list. One can lie in the other only if nothing else has it.

use super::terms::{assign, binary, block, by, element, element_type, length, mix_into, number, push, tuple, update};
use super::{Dice, Generator, Parameters, call_to_new, for_each, hold, variable};
use crate::model::{Binary, DataKind, Expr, INT, Op, Type};

/// Of each way to share a part.
const SHARING_PERCENT: u8 = 12;

pub(super) fn body(maker: &mut Generator, parameters: &Parameters) -> Expr {
    let Parameters { lists: [a, _, c], n, x, .. } = parameters.clone();
    let list = Type::list(INT);
    let inner = maker.program.add_plain_type(DataKind::Struct, vec![vec![INT, list.clone()]]);
    let outer = maker.program.add_plain_type(DataKind::Struct, vec![vec![INT, inner.clone()]]);
    let (i, mut statements, mut round) = (variable(maker, &INT), Vec::new(), Vec::new());
    let [total, wholes, lists] =
        [Expr::int(0), Op::List.of(&Type::list(outer.clone()), []), Op::List.of(&Type::list(list.clone()), [])]
            .map(|value| hold(maker, &mut statements, value));
    let new = |maker: &mut Generator, ty: &Type, held: &Expr| {
        let construct = |_: &mut Generator, fields: &[Expr]| Op::Fields(vec![0, 1]).of(ty, fields.to_vec());
        let fields = vec![i.clone(), held.clone()];
        if maker.rng.chance(25) { call_to_new(maker, fields, construct) } else { construct(maker, &fields) }
    };
    let count = |object: &Expr| Op::Field(0).of(&INT, [object.clone()]);
    let part_of = |whole: &Expr| Op::Field(1).of(&inner, [whole.clone()]);
    let items_of = |part: &Expr| Op::Field(1).of(&list, [part.clone()]);

    let items = hold(maker, &mut round, Op::List.of(&list, [i.clone()]));
    let part = new(maker, &inner, &items);
    let part = hold(maker, &mut round, part);
    let seen = maker.rng.chance(2 * SHARING_PERCENT).then(|| hold(maker, &mut round, items_of(&part)));
    round.push(push(wholes.clone(), new(maker, &outer, &part)));
    let other = element(wholes.clone(), binary(Binary::Rem, by(Binary::Mul, i.clone(), 5), length(wholes.clone())));
    let sharing = [
        push(items, i.clone()),
        update(Binary::Add, count(&part), Expr::int(7)),
        push(wholes.clone(), Op::Fields(vec![0, 1]).of(&outer, [i.clone(), part])),
        push(lists.clone(), items_of(&part_of(&other))),
        assign(items_of(&part_of(&other)), Op::List.of(&list, [])),
    ];
    let mut changes = Vec::from_iter(sharing.into_iter().filter(|_| maker.rng.chance(SHARING_PERCENT)));
    changes.extend(seen.map(|seen| push(seen, i.clone())));
    changes.extend([other.clone(), part_of(&other)].map(|it| update(Binary::Add, count(&it), Expr::int(1))));
    changes.extend([push(items_of(&part_of(&other)), i.clone()), mix_into(&total, element(a, i.clone()))]);
    maker.rng.shuffle(&mut changes);
    round.extend(changes);
    statements.push(for_each(maker, &i, Expr::range(n), block(round)));

    let [whole, kept, item] = [&outer, &list, &INT].map(|ty| variable(maker, ty));
    let mut reads = Vec::from([&whole, &part_of(&whole)].map(|it| mix_into(&total, count(it))));
    reads.push(for_each(maker, &item, items_of(&part_of(&whole)), block([mix_into(&total, item.clone())])));
    statements.push(for_each(maker, &whole, wholes, block(reads)));
    statements.push(for_each(maker, &kept, lists, block([mix_into(&total, length(kept.clone()))])));
    Expr::block(statements, tuple([x, number(0, &element_type(&c)), total]))
}

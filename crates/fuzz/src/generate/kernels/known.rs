//! Lists whose lengths and elements a release build can work out, and changes that make them one more or one less.

use super::scope::Scope;
use super::terms::{
    assign, binary, block, by, cast, closure, element, element_type, length, mix_into, name, repeated, when,
};
use super::{Dice, Generator, for_each, hold, variable};
use crate::model::{Binary, Expr, INT, Method, Op, Type};

/// Adds a list and a grid of a constant width to the scope, and indices for them. Gives the statements that add what
/// they hold to the total.
///
/// Those statements call nothing, since nothing is known of the lists that share a function with a kernel's arguments.
pub(super) fn declare(maker: &mut Generator, scope: &mut Scope, statements: &mut Vec<Expr>, total: &Expr) -> Vec<Expr> {
    let (width, filler) = (maker.rng.pick(&[2, 3, 4, 8, 9]), scope.scalars[0].clone());
    let repeated = |item: Expr, count| repeated(item, Expr::int(count));
    let list = hold(maker, statements, repeated(filler.clone(), width));
    let grid = hold(maker, statements, repeated(repeated(filler.clone(), width), width));
    let indices = indices(maker, scope, width);
    let indices = kept(maker, statements, indices);

    let other = width + maker.rng.pick(&[-1, -1, 1]);
    let row = element(grid.clone(), Expr::int(maker.rng.i128(0..2)));
    let change = match maker.rng.u8(..9) {
        0 => Some(assign(row, repeated(filler, other))),
        1 => Some(assign(list.clone(), repeated(filler, other))),
        2 => Some(assign(row, list.clone())),
        3 => {
            let alias = hold(maker, statements, indices.clone());
            Some(assign(element(alias, Expr::int(0)), Expr::int(maker.rng.pick(&[-1, width - 1, width]))))
        }
        _ => None,
    };
    statements.extend(change.map(|change| when(by(Binary::Gt, scope.k.clone(), 1), change)));

    let given = maker.rng.pick(&scope.lists);
    scope.lists = vec![list.clone(), list.clone(), given];
    scope.grids.push(grid.clone());
    scope.indices = Some(indices);
    let row = variable(maker, &list.ty);
    let digests = [list, row.clone()].map(|list| {
        let item = variable(maker, &element_type(&list));
        for_each(maker, &item, list, block([mix_into(total, item.clone())]))
    });
    let [of_list, of_row] = digests;
    vec![of_list, for_each(maker, &row, grid, block([of_row]))]
}

/// A literal of one to nine integers from `low` to `high`.
pub(super) fn table(maker: &mut Generator, low: i128, high: i128) -> Expr {
    let numbers = Vec::from_iter((0..maker.rng.u8(1..10)).map(|_| Expr::int(maker.rng.i128(low..=high))));
    Op::List.of(&Type::list(INT), numbers)
}

/// They are below `width`, give or take one.
fn indices(maker: &mut Generator, scope: &Scope, width: i128) -> Expr {
    let end = width + maker.rng.pick(&[0, 0, 0, 1, -1]);
    if maker.rng.chance(40) {
        return table(maker, 0, end - 1);
    }
    let i = variable(maker, &INT);
    let data =
        cast(element(scope.lists[0].clone(), binary(Binary::Rem, i.clone(), length(scope.lists[0].clone()))), &INT);
    let values = [
        i.clone(),
        binary(Binary::Sub, Expr::int(end - 1), i.clone()),
        by(Binary::Rem, binary(Binary::Add, i.clone(), scope.k.clone()), end),
        by(Binary::BitAnd, data.clone(), end - 1),
        by(Binary::Rem, data, end),
    ];
    let make = closure(&[i], maker.rng.pick(&values));
    Op::Method(Method::Map).of(&Type::list(INT), [Expr::range(Expr::int(end)), make])
}

/// A variable, or for a literal perhaps a global.
fn kept(maker: &mut Generator, statements: &mut Vec<Expr>, value: Expr) -> Expr {
    if !matches!(value.op, Op::List) || maker.rng.chance(60) {
        return hold(maker, statements, value);
    }
    // Each trial must find it as it was at first.
    let global = variable(maker, &value.ty);
    maker.program.globals.push((name(&global), value.clone()));
    statements.push(assign(global.clone(), value));
    global
}

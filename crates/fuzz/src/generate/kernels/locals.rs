//! What a kernel declares before its loops.

use super::scope::Scope;
use super::terms::{
    assign, block, by, cast, closure, either, element_type, length, method, mix_into, name, number, offset, repeated,
};
use super::{Dice, Generator, for_each, hold, variable};
use crate::model::{Binary, Expr, INT, Literal, Method, Op, Type};

/// A variable, a field or a global.
pub(super) fn total(maker: &mut Generator, statements: &mut Vec<Expr>, start: Expr) -> Expr {
    match maker.rng.u8(..20) {
        0 => {
            let global = variable(maker, &start.ty);
            maker.program.globals.push((name(&global), number(0, &start.ty)));
            statements.push(assign(global.clone(), start));
            global
        }
        1 => in_a_field(maker, statements, start),
        _ => hold(maker, statements, start),
    }
}

/// May add one to the scope. If it is new, gives the statement that adds what it holds to the total.
pub(super) fn collection(
    maker: &mut Generator,
    scope: &mut Scope,
    statements: &mut Vec<Expr>,
    total: &Expr,
) -> Option<Expr> {
    let (list, k) = (maker.rng.pick(&scope.lists), scope.k.clone());
    let filler = cast(scope.scalars[0].clone(), &element_type(&list));
    let size = offset(maker.rng.pick(&[scope.n.clone(), length(list.clone())]), maker.rng.pick(&[0, 0, 1, -1]));
    let made = match maker.rng.u8(..24) {
        0 | 1 => repeated(filler, Expr::int(maker.rng.pick(&[3, 4, 7, 8, 9, 15, 16, 63, 64, 256]))),
        2 | 3 => repeated(filler, size),
        4 | 5 => {
            let rows = [list.clone(), scope.list_like(maker, &list), list.clone()];
            Op::List.of(&Type::list(list.ty), &rows[..maker.rng.usize(2..=3)])
        }
        6 => repeated(maker.rng.pick(&[list.clone(), method(Method::Clone, [list])]), k),
        7 => repeated(repeated(filler, maker.rng.pick(&[k, Expr::int(3), Expr::int(4)])), size),
        8 | 9 => table(maker, list),
        10 => {
            let field = in_a_field(maker, statements, list);
            scope.lists.extend([field.clone(), field]);
            return None;
        }
        11 => {
            let other = maker.rng.pick(&[Literal::Nil, Literal::Str("dino"), Literal::Real(0.5)]).into();
            scope.unions.push(union(maker, statements, [list, other], k));
            return None;
        }
        _ => return None,
    };
    let made = hold(maker, statements, made);
    let (digest, item) = (|list| mix_into(total, Op::Digest.of(&INT, [list])), variable(maker, &element_type(&made)));
    let (kept, each) = match &item.ty {
        Type::List(_) => (&mut scope.grids, vec![digest(item.clone())]),
        Type::Tuple(fields) | Type::Record(fields) => {
            let field = |(index, ty)| mix_into(total, Op::Field(index).of(ty, [item.clone()]));
            (&mut scope.tables, fields.iter().enumerate().map(field).collect())
        }
        _ => {
            scope.lists.extend([made.clone(), made.clone()]);
            return Some(digest(made));
        }
    };
    kept.push(made.clone());
    Some(for_each(maker, &item, made, block(each)))
}

/// A list with a pair for each element of this one.
fn table(maker: &mut Generator, list: Expr) -> Expr {
    let (item, other) = (variable(maker, &element_type(&list)), Type::Int(maker.rng.int_type()));
    let (types, fields) = (vec![item.ty.clone(), other.clone()], [item.clone(), cast(item.clone(), &other)]);
    let pair = match maker.rng.chance(70) {
        true => Op::Tuple.of(&Type::Tuple(types), fields),
        false => Op::Fields(vec![0, 1]).of(&Type::Record(types), fields),
    };
    Op::Method(Method::Map).of(&Type::list(pair.ty.clone()), [list, closure(&[item], pair)])
}

/// A variable or a field, which holds the first of the members if `k` is even.
fn union(maker: &mut Generator, statements: &mut Vec<Expr>, members: [Expr; 2], k: Expr) -> Expr {
    let ty = Type::union(members.iter().map(|it| it.ty.clone()));
    let [first, second] = members.map(|it| it.widened(&ty));
    let value = either(by(Binary::Eq, by(Binary::BitAnd, k, 1), 0), first, second);
    if maker.rng.chance(50) { in_a_field(maker, statements, value) } else { hold(maker, statements, value) }
}

fn in_a_field(maker: &mut Generator, statements: &mut Vec<Expr>, value: Expr) -> Expr {
    let ty = value.ty.clone();
    let record = Op::Fields(vec![0]).of(&Type::Record(vec![ty.clone()]), [value]);
    Op::Field(0).of(&ty, [hold(maker, statements, record)])
}

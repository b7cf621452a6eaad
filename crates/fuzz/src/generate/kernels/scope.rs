//! What the code of a loop can name, and the indices and bounds that it makes of that.

use super::terms::{binary, by, cast, either, element, element_type, length, method, number, offset};
use super::{Dice, Generator, variable};
use crate::model::{Binary, Expr, INT, Method, Op, Type};

#[derive(Clone)]
pub(super) struct Scope {
    pub(super) lists: Vec<Expr>,
    /// Lists of lists.
    pub(super) grids: Vec<Expr>,
    /// Lists of tuples or records that have two numbers.
    pub(super) tables: Vec<Expr>,
    /// Unions, one of whose members is a list of numbers.
    pub(super) unions: Vec<Expr>,
    /// A list of `int`s whose range is known, and about that of the indices of other lists.
    pub(super) indices: Option<Expr>,
    /// Numbers of any type.
    pub(super) scalars: Vec<Expr>,
    /// Of the loops around, the innermost last.
    pub(super) counters: Vec<Counter>,
    pub(super) n: Expr,
    pub(super) k: Expr,
    /// Whether the code keeps to what can be vectorised.
    pub(super) is_plain: bool,
}

/// An integer of any type that changes from round to round.
#[derive(Clone)]
pub(super) struct Counter {
    pub(super) value: Expr,
    /// An `int` that it is meant to stay below.
    pub(super) end: Expr,
}

impl Scope {
    pub(super) fn new(lists: &[Expr], [n, k, x]: [Expr; 3], is_plain: bool) -> Self {
        let (grids, tables, unions, indices, counters) = Default::default();
        Scope { lists: lists.into(), grids, tables, unions, indices, scalars: vec![x], counters, n, k, is_plain }
    }

    pub(super) fn list(&self, maker: &mut Generator) -> Expr {
        if self.grids.is_empty() || maker.rng.chance(45) {
            return maker.rng.pick(&self.lists);
        }
        let grid = maker.rng.pick(&self.grids);
        let row = match (&self.counters[..], maker.rng.u8(..6)) {
            ([outer, _, ..], ..4) => offset(outer.value.clone(), maker.rng.pick(&[0, 0, 0, 0, 0, 1, -1])),
            ([outer, ..], ..2) => by(Binary::BitAnd, outer.value.clone(), 1),
            (_, 4) => binary(Binary::Rem, self.k.clone(), length(grid.clone())),
            _ => Expr::int(maker.rng.i128(0..2)),
        };
        element(grid, row)
    }

    /// An `enumerate` or a `zip`, and a variable for each part of a pair, which it adds to the scope.
    pub(super) fn pairs(&mut self, maker: &mut Generator) -> (Expr, [Expr; 2]) {
        let (list, other) = (self.list(maker), maker.rng.chance(50).then(|| self.list(maker)));
        let parts = [other.as_ref().map_or(INT, element_type), element_type(&list)].map(|ty| variable(maker, &ty));
        let ty = Type::list(Type::Tuple(parts.iter().map(|it| it.ty.clone()).collect()));
        let value = if other.is_some() { self.k.clone() } else { parts[0].clone() };
        self.counters.push(Counter { value, end: length(list.clone()) });
        self.scalars.extend(parts.clone());
        let method = if other.is_some() { Method::Zip } else { Method::Enumerate };
        (Op::Method(method).of(&ty, Vec::from_iter(other.into_iter().chain([list]))), parts)
    }

    pub(super) fn item(&self, maker: &mut Generator) -> Expr {
        if let Some(table) = self.tables.first().filter(|_| maker.rng.chance(50)) {
            let (entry, field) = (element(table.clone(), self.index(maker, table)), maker.rng.usize(..2));
            return Op::Field(field).of(&entry.ty.parts()[field].clone(), [entry]);
        }
        let list = self.list(maker);
        let index = self.index(maker, &list);
        element(list, index)
    }

    pub(super) fn counter(&self, maker: &mut Generator) -> Counter {
        match self.counters.last() {
            Some(innermost) if maker.rng.chance(75) => innermost.clone(),
            Some(_) => maker.rng.pick(&self.counters),
            None => Counter { value: self.k.clone(), end: self.n.clone() },
        }
    }

    /// Likely to be in the list, or just outside it.
    pub(super) fn index(&self, maker: &mut Generator, list: &Expr) -> Expr {
        use Binary::*;
        let Counter { value: i, end } = self.counter(maker);
        if let Some(indices) = self.indices.clone().filter(|_| maker.rng.chance(65)) {
            let at = binary(Rem, cast(i, &INT), length(indices.clone()));
            return offset(element(indices, at), maker.rng.pick(&[0, 0, 0, 0, 1, -1]));
        }
        let ty = i.ty.clone();
        let [k, end, len] = [self.k.clone(), end, length(list.clone())].map(|it| cast(it, &ty));
        if let [.., outer, inner] = &self.counters[..]
            && maker.rng.chance(35)
        {
            let (major, minor) = maker.rng.pick(&[(outer, inner), (outer, inner), (inner, outer)]);
            let [row, column] = [major, minor].map(|it| cast(it.value.clone(), &INT));
            return match maker.rng.u8(..4) {
                0 => binary(maker.rng.pick(&[Add, Add, Sub]), row, column),
                _ => binary(Add, binary(Mul, row, minor.end.clone()), column),
            };
        }
        match maker.rng.u8(..if self.is_plain { 19 } else { 32 }) {
            ..12 => i,
            12..15 => offset(i, maker.rng.pick(&[1, 1, -1, -1, 2, -2, 7])),
            15 | 16 => binary(maker.rng.pick(&[Add, Add, Sub]), i, k),
            17 => binary(Sub, offset(maker.rng.pick(&[end, len]), maker.rng.pick(&[-1, -1, -1, 0])), i),
            18 => offset(by(Mul, i, maker.rng.pick(&[2, 2, 3])), maker.rng.pick(&[0, 1, -1])),
            19 => binary(Mul, i.clone(), maker.rng.pick(&[k, i])),
            20 | 21 => {
                let shifted = binary(maker.rng.pick(&[Add, Add, Sub]), i, k.clone());
                let divisor = [len.clone(), len.clone(), offset(len, 1), k, number(maker.rng.i128(2..10), &ty)];
                binary(Rem, shifted, maker.rng.pick(&divisor))
            }
            22 | 23 => {
                let masks = [offset(len.clone(), -1), len, k, number(maker.rng.pick(&[1, 3, 7, 8, 15, 63, -2]), &ty)];
                binary(BitAnd, offset(i, maker.rng.pick(&[0, 0, 1, -3])), maker.rng.pick(&masks))
            }
            24 => by(Shr, offset(i, maker.rng.pick(&[0, 0, 1, -1])), maker.rng.pick(&[1, 1, 2])),
            25 => by(Div, offset(i, maker.rng.pick(&[0, 1, -1, -2])), maker.rng.pick(&[2, 2, 3])),
            26 => by(maker.rng.pick(&[BitXor, BitOr, Shl]), i, 1),
            27 => method(Method::Min, [offset(i, maker.rng.pick(&[1, 2])), offset(len, maker.rng.pick(&[-1, -1, 0]))]),
            28 => {
                either(by(Gt, i.clone(), maker.rng.pick(&[0, 1])), offset(i, maker.rng.pick(&[-1, -2])), number(0, &ty))
            }
            29 => maker.rng.pick(&[k, offset(len, -1), number(0, &ty), number(3, &ty)]),
            _ => {
                let data = element(maker.rng.pick(&self.lists), i);
                let data = if matches!(data.ty, Type::Int(_)) { data } else { cast(data, &INT) };
                maker.rng.pick(&[data.clone(), by(BitAnd, data.clone(), 7), by(Rem, data, 8)])
            }
        }
    }

    /// An `int` at which a loop might end.
    pub(super) fn bound(&self, maker: &mut Generator) -> Expr {
        let len = length(self.list(maker));
        match (maker.rng.u8(..20), self.counters.last()) {
            (..8, Some(_)) => self.k.clone(),
            (8..11, Some(outer)) => cast(outer.value.clone(), &INT),
            (..2, None) if !self.grids.is_empty() => length(maker.rng.pick(&self.grids)),
            (..5, None) | (11 | 12, _) => self.n.clone(),
            (13, _) => Expr::int(maker.rng.pick(&[3, 4, 8, 9, 16, 64, 256])),
            (14, _) => method(Method::Min, [len, length(self.list(maker))]),
            (15, _) if maker.rng.chance(50) => by(Binary::Div, len, 2),
            (15, _) => binary(Binary::Sub, len, self.k.clone()),
            _ => len,
        }
    }

    /// Holds if the index is in the list, give or take one.
    pub(super) fn guard(&self, maker: &mut Generator, list: &Expr, index: &Expr) -> Expr {
        use Binary::*;
        let (index, len) = (cast(index.clone(), &INT), length(list.clone()));
        let above = by(maker.rng.pick(&[Ge, Ge, Gt]), index.clone(), maker.rng.pick(&[0, 0, 0, -1]));
        let below = match maker.rng.u8(..6) {
            0 => binary(Le, index, offset(len, maker.rng.pick(&[-1, 0]))),
            1 => binary(maker.rng.pick(&[Gt, Ge, Ne]), len, index),
            2 => binary(Lt, index, self.bound(maker)),
            _ => binary(Lt, offset(index, maker.rng.pick(&[0, 0, 0, 1, -1])), len),
        };
        let both = |op| binary(op, above.clone(), below.clone());
        maker.rng.pick(&[both(And), both(And), both(And), both(Or), above.clone(), below.clone(), below.clone()])
    }

    /// Another list that a variable for this one could hold.
    pub(super) fn list_like(&self, maker: &mut Generator, list: &Expr) -> Expr {
        maker.rng.pick(&Vec::from_iter(self.lists.iter().filter(|it| element_type(it) == element_type(list)).cloned()))
    }
}

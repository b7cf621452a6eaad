//! The ways in which a loop counts.

use super::numbers::Numbers;
use super::scope::{Counter, Scope};
use super::terms::{
    assign, binary, block, by, cast, either, element, element_type, length, method, name, number, offset, update, when,
};
use super::{Dice, Generator, hold, known, variable};
use crate::model::{Binary, Direction, Expr, INT, Method, Op, Pattern, RangeForm, Type, VarId};

/// A loop that lacks only its body.
pub(super) struct Head {
    pub(super) label: VarId,
    before: Vec<Expr>,
    /// `Op::For` or `Op::While`, with what it walks or tests.
    op: (Op, Expr),
    first: Vec<Expr>,
    last: Vec<Expr>,
}

struct Heads<'a> {
    maker: &'a mut Generator,
    scope: &'a mut Scope,
    head: Head,
}

impl Head {
    /// Adds its variables to the scope.
    pub(super) fn new(maker: &mut Generator, scope: &mut Scope) -> Head {
        let (label, (before, first, last)) = (maker.variables.fresh_name(), Default::default());
        let head = Head { label, before, op: (Op::While(label), Expr::unit()), first, last };
        let mut heads = Heads { maker, scope, head };
        let is_inner = !heads.scope.counters.is_empty();
        match heads.maker.rng.u8(..if heads.scope.is_plain { 17 } else { 21 }) {
            _ if is_inner && heads.maker.rng.chance(25) => heads.short_while(),
            _ if heads.maker.rng.chance(8) => heads.over_a_table(),
            ..11 => heads.range(),
            11 | 12 if heads.maker.rng.chance(50) => heads.over_pairs(),
            11 | 12 => heads.over_a_list(),
            13..15 | 17 => heads.upwards(),
            15 => heads.downwards(),
            16 => heads.near_a_value(),
            18 | 19 => heads.inwards(),
            _ => heads.halving(),
        }
        heads.head
    }

    /// If not, the next round would be the same as this.
    pub(super) fn may_be_continued(&self) -> bool {
        self.last.is_empty()
    }

    pub(super) fn around(self, body: Vec<Expr>) -> Expr {
        let (op, subject) = self.op;
        block([self.before, vec![op.statement([subject, block([self.first, body, self.last].concat())])]].concat())
    }
}

impl Heads<'_> {
    fn range(&mut self) {
        let (ty, (start, end)) = (self.counter_type(), self.bounds());
        let direction = self.maker.rng.pick(&[Direction::Down, Direction::Down, Direction::Back]);
        let direction = if self.maker.rng.chance(25) { direction } else { Direction::Up };
        let is_inclusive = self.maker.rng.chance(25);
        let last = offset(end.clone(), if is_inclusive && self.maker.rng.chance(70) { -1 } else { 0 });
        let mut operands = vec![cast(start, &ty), cast(last, &ty)];
        operands.extend(self.maker.rng.chance(20).then(|| self.step()));
        let value = self.walk(Op::Range(RangeForm { is_inclusive, direction }).of(&Type::list(ty), operands));
        self.scope.counters.push(Counter { value, end });
    }

    /// `for v in x..x + end`, where `x` may be near the end of its type.
    fn near_a_value(&mut self) {
        let (x, end) = (self.scope.scalars[0].clone(), self.scope.bound(self.maker));
        let Type::Int(int) = x.ty else { return self.range() };
        let (last, is_inclusive) = match self.maker.rng.u8(..4) {
            0 => (number(int.greatest(), &x.ty), true),
            roll => (binary(Binary::Add, x.clone(), cast(end.clone(), &x.ty)), roll == 1),
        };
        let form = RangeForm { is_inclusive, direction: self.maker.rng.pick(&[Direction::Up, Direction::Down]) };
        let value = self.walk(Op::Range(form).of(&Type::list(x.ty.clone()), [x.clone(), last]));
        self.scope.counters.push(Counter { value: binary(Binary::Sub, value.clone(), x), end });
        self.scope.scalars.extend([value.clone(), value]);
    }

    fn over_a_list(&mut self) {
        let list = self.scope.list(self.maker);
        let item = self.walk(list.clone());
        let value = hold(self.maker, &mut self.head.before, Expr::int(0));
        self.head.last.push(update(Binary::Add, value.clone(), Expr::int(1)));
        self.scope.counters.push(Counter { value, end: length(list) });
        self.scope.scalars.extend([item.clone(), item.clone(), item]);
    }

    fn over_pairs(&mut self) {
        let (pairs, parts) = self.scope.pairs(self.maker);
        let pattern = Pattern::Tuple(parts.iter().map(|it| Pattern::Bind(name(it))).collect());
        self.head.op = (Op::For(self.head.label, pattern), pairs);
    }

    /// As over the directions from a cell.
    fn over_a_table(&mut self) {
        let (low, outer) = (self.maker.rng.pick(&[0, 0, -1]), self.scope.counters.last().cloned());
        let table = self.scope.indices.clone().unwrap_or_else(|| known::table(self.maker, low, 3));
        let item = self.walk(table);
        self.scope.scalars.push(item.clone());
        self.scope.counters.push(match outer.filter(|_| self.maker.rng.chance(50)) {
            Some(Counter { value, end }) => Counter { value: binary(Binary::Add, cast(value, &INT), item), end },
            None => Counter { value: item, end: Expr::int(4) },
        });
    }

    /// So few rounds between constants that they are written out, or just too many. Each way to test ends differently.
    fn short_while(&mut self) {
        use Binary::*;
        let (ty, low) = (self.counter_type(), self.maker.rng.i128(1..3));
        let (high, rises) = (low + self.maker.rng.pick(&[0, 1, 1, 2, 2, 3, 4, 5, 6]), self.maker.rng.chance(50));
        let (first, limit) = if rises { (low, high) } else { (high, low) };
        let i = hold(self.maker, &mut self.head.before, number(first, &ty));
        let test = self.maker.rng.pick(if rises { &[Le, Le, Lt, Ne] } else { &[Ge, Ge, Gt, Ne] });
        self.head.op.1 = by(test, i.clone(), limit);
        let step = update(if rises { Add } else { Sub }, i.clone(), number(1, &ty));
        if self.maker.rng.chance(20) { &mut self.head.first } else { &mut self.head.last }.push(step);
        self.scope.counters.push(Counter { value: i, end: Expr::int(high + 1) });
    }

    fn upwards(&mut self) {
        use Binary::*;
        let (ty, (start, end)) = (self.counter_type(), self.bounds());
        let (i, limit) = (hold(self.maker, &mut self.head.before, cast(start, &ty)), cast(end.clone(), &ty));
        self.head.op.1 = match self.maker.rng.u8(..8) {
            0 => binary(Le, i.clone(), offset(limit, self.maker.rng.pick(&[-1, -1, 0]))),
            1 => binary(self.maker.rng.pick(&[Lt, Le]), offset(i.clone(), self.maker.rng.pick(&[1, 2])), limit),
            2 => binary(self.maker.rng.pick(&[Ne, Gt]), limit, i.clone()),
            _ => binary(Lt, i.clone(), limit),
        };
        self.scope.counters.push(Counter { value: i.clone(), end });
        let by_one = update(Add, i.clone(), number(1, &ty));
        match self.maker.rng.u8(..if self.scope.is_plain { 6 } else { 10 }) {
            0 => self.head.first.push(by_one),
            1 | 2 => {
                let step = cast(self.step(), &ty);
                self.head.last.push(update(Add, i, step));
            }
            6 => self.head.last.push(assign(i.clone(), offset(by(Mul, i, 2), 1))),
            7.. => {
                let skip = when(Numbers { maker: self.maker, scope: self.scope }.condition(), by_one.clone());
                if self.maker.rng.chance(50) { &mut self.head.first } else { &mut self.head.last }.push(skip);
                self.head.last.push(by_one);
            }
            _ => self.head.last.push(by_one),
        }
    }

    fn downwards(&mut self) {
        let (ty, (start, end)) = (self.counter_type(), self.bounds());
        let steps_first = self.maker.rng.chance(50);
        let top = offset(cast(end.clone(), &ty), if steps_first { 0 } else { -1 });
        let i = hold(self.maker, &mut self.head.before, top);
        let test = if steps_first == self.maker.rng.chance(85) { Binary::Gt } else { Binary::Ge };
        self.head.op.1 = binary(test, i.clone(), cast(start, &ty));
        let step = if self.maker.rng.chance(25) { self.step() } else { Expr::int(1) };
        let step = update(Binary::Sub, i.clone(), cast(step, &ty));
        if steps_first { &mut self.head.first } else { &mut self.head.last }.push(step);
        self.scope.counters.push(Counter { value: i, end });
    }

    fn inwards(&mut self) {
        let ([low, high], end) = self.ends();
        let moves = [update(Binary::Add, low.clone(), Expr::int(1)), update(Binary::Sub, high.clone(), Expr::int(1))];
        self.scope.counters.extend([low, high].map(|value| Counter { value, end: end.clone() }));
        self.head.last.extend(moves);
    }

    /// A binary search.
    fn halving(&mut self) {
        use Binary::*;
        let ([low, high], end) = self.ends();
        let half = by(Shr, binary(Sub, high.clone(), low.clone()), 1);
        let middles = [by(Div, binary(Add, low.clone(), high.clone()), 2), binary(Add, low.clone(), half)];
        let middle = self.maker.rng.pick(&middles);
        let middle = hold(self.maker, &mut self.head.first, middle);
        let list = self.scope.list(self.maker);
        let wanted = cast(self.scope.scalars[0].clone(), &element_type(&list));
        let moves = [(low, 1), (high, -1)].map(|(end, side)| block([assign(end, offset(middle.clone(), side))]));
        let [up, down] = moves;
        self.head.last.push(either(binary(Lt, element(list, middle.clone()), wanted), up, down));
        self.scope.counters.push(Counter { value: middle, end });
    }

    /// Declares two variables, and has the loop go on until they meet.
    fn ends(&mut self) -> ([Expr; 2], Expr) {
        let (start, end) = self.bounds();
        let last = offset(end.clone(), self.maker.rng.pick(&[-1, -1, -1, 0]));
        let [low, high] = [start, last].map(|it| hold(self.maker, &mut self.head.before, it));
        self.head.op.1 = binary(self.maker.rng.pick(&[Binary::Lt, Binary::Le]), low.clone(), high.clone());
        ([low, high], end)
    }

    /// Makes it a `for`, and gives its variable.
    fn walk(&mut self, walked: Expr) -> Expr {
        let item = variable(self.maker, &element_type(&walked));
        self.head.op = (Op::For(self.head.label, Pattern::Bind(name(&item))), walked);
        item
    }

    fn bounds(&mut self) -> (Expr, Expr) {
        if !self.scope.counters.is_empty() && self.maker.rng.chance(30) {
            // As over the neighbours of a cell.
            return self.maker.rng.pick(&[[-1, 2], [0, 3], [0, 2], [-2, 3], [0, 5], [1, 1]]).map(Expr::int).into();
        }
        let start = match (self.maker.rng.u8(..12), self.scope.counters.last()) {
            (0 | 1, Some(outer)) => offset(cast(outer.value.clone(), &INT), self.maker.rng.pick(&[0, 1])),
            (2, _) => self.scope.k.clone(),
            (3..7, _) => Expr::int(self.maker.rng.pick(&[1, 1, 1, 2])),
            _ => Expr::int(0),
        };
        (start, offset(self.scope.bound(self.maker), self.maker.rng.pick(&[0, 0, 0, 0, 0, 0, -1, -1, -1, -2, 1])))
    }

    fn step(&mut self) -> Expr {
        let unknown = method(Method::Max, [self.scope.k.clone(), Expr::int(1)]);
        self.maker.rng.pick(&[Expr::int(2), Expr::int(2), Expr::int(3), Expr::int(8), unknown])
    }

    fn counter_type(&mut self) -> Type {
        if self.maker.rng.chance(80) { INT } else { Type::Int(self.maker.rng.int_type()) }
    }
}

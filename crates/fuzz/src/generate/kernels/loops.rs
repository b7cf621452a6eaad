//! A kernel that loops over lists of numbers.

use super::heads::Head;
use super::numbers::Numbers;
use super::scope::{Counter, Scope};
use super::terms::{assign, binary, block, cast, closure, either, element, element_type, length, method};
use super::terms::{mix_into, name, number, offset, pop, push, update, when};
use super::{Generator, Parameters, call_to_new, for_each, hold, variable};
use crate::model::{Binary, Expr, INT, Method, Op, Type, VarId};

const DEEPEST_LOOP: usize = 3;

struct Loops<'a> {
    maker: &'a mut Generator,
    scope: Scope,
    /// Places of the three types of the result.
    totals: [Expr; 3],
    /// Of the loops around, each with whether it may be continued.
    labels: Vec<(VarId, bool)>,
}

pub(super) fn body(maker: &mut Generator, parameters: &Parameters) -> Expr {
    let scope = Scope::new(parameters, maker.chance(50));
    let (mut statements, [a, _, c]) = (Vec::new(), &parameters.lists);
    let first = if maker.chance(50) { parameters.x.clone() } else { number(0, &element_type(a)) };
    let starts = [first, number(maker.rng.i128(0..2), &element_type(c)), Expr::int(0)];
    let totals = starts.map(|start| total(maker, &mut statements, start));
    let mut loops = Loops { maker, scope, totals, labels: Vec::new() };
    let mut digests = Vec::from_iter(loops.more_lists(&mut statements));
    let mut work = vec![if loops.maker.chance(92) { loops.repetition() } else { loops.whole_list() }];
    work.extend(loops.maker.chance(12).then(|| loops.statement()));
    let result = loops.result();
    if !loops.maker.chance(15) {
        return Expr::block([statements, work, digests].concat(), result);
    }
    // This shows what the variables hold after a panic.
    digests.push(Op::Print.statement([result.clone()]));
    Expr::block(statements, Op::Defer.of(&result.ty.clone(), [block(digests), Expr::block(work, result)]))
}

/// A variable, a field or a global.
fn total(maker: &mut Generator, statements: &mut Vec<Expr>, start: Expr) -> Expr {
    let ty = start.ty.clone();
    match maker.rng.u8(..20) {
        0 => {
            let global = variable(maker, &ty);
            maker.program.globals.push((name(&global), number(0, &ty)));
            statements.push(assign(global.clone(), start));
            global
        }
        1 => in_a_field(maker, statements, start),
        _ => hold(maker, statements, start),
    }
}

fn in_a_field(maker: &mut Generator, statements: &mut Vec<Expr>, value: Expr) -> Expr {
    let ty = value.ty.clone();
    let record = Op::Fields(vec![0]).of(&Type::Record(vec![ty.clone()]), [value]);
    Op::Field(0).of(&ty, [hold(maker, statements, record)])
}

impl Loops<'_> {
    /// May declare a list, or a list of lists. Gives the statement that adds what that holds to the result.
    fn more_lists(&mut self, statements: &mut Vec<Expr>) -> Option<Expr> {
        let (list, Scope { n, k, .. }) = (self.maker.pick(&self.scope.lists), self.scope.clone());
        let filler = cast(self.scope.scalars[0].clone(), &element_type(&list));
        let repeated = |item: Expr, count| Op::Repeat.of(&Type::list(item.ty.clone()), [item, count]);
        let constant = Expr::int(self.maker.pick(&[3, 4, 7, 8, 9, 15, 16, 63, 64, 256]));
        let size = offset(self.maker.pick(&[n.clone(), length(list.clone())]), self.maker.pick(&[0, 0, 1, -1]));
        let made = match self.maker.rng.u8(..20) {
            0 | 1 => repeated(filler, constant),
            2 | 3 => repeated(filler, size),
            4 => {
                let field = in_a_field(self.maker, statements, list);
                self.scope.lists.extend([field.clone(), field]);
                return None;
            }
            5 | 6 => {
                let rows = [list.clone(), self.scope.list_like(self.maker, &list), list];
                Op::List.of(&Type::list(rows[0].ty.clone()), &rows[..self.maker.rng.usize(2..=3)])
            }
            7 => repeated(self.maker.pick(&[list.clone(), method(Method::Clone, [list])]), k),
            8 => repeated(repeated(filler, self.maker.pick(&[k, Expr::int(3), Expr::int(4)])), size),
            _ => return None,
        };
        let made = hold(self.maker, statements, made);
        let digest = |list| mix_into(&self.totals[2], Op::Digest.of(&INT, [list]));
        if !matches!(element_type(&made), Type::List(_)) {
            self.scope.lists.extend([made.clone(), made.clone()]);
            return Some(digest(made));
        }
        self.scope.grids.push(made.clone());
        let row = variable(self.maker, &element_type(&made));
        Some(for_each(self.maker, &row, made, block([digest(row.clone())])))
    }

    fn result(&self) -> Expr {
        Op::Tuple.of(&Type::Tuple(self.totals.iter().map(|it| it.ty.clone()).collect()), self.totals.clone())
    }

    fn repetition(&mut self) -> Expr {
        let outer = self.scope.clone();
        let head = Head::new(self.maker, &mut self.scope);
        self.labels.push((head.label, head.may_be_continued()));
        let nests = self.labels.len() < DEEPEST_LOOP && self.maker.chance(if self.labels.len() == 1 { 25 } else { 8 });
        let count = self.maker.pick(&[1, 1, 1, 2, 2, 3]) - usize::from(nests);
        let (place, mut body) = (self.maker.rng.usize(..=count), Vec::new());
        for index in 0..=count {
            body.extend((nests && index == place).then(|| self.repetition()));
            body.extend((index < count).then(|| self.statement()));
        }
        self.labels.pop();
        self.scope = outer;
        head.around(body)
    }

    /// A loop that a method of the library runs.
    fn whole_list(&mut self) -> Expr {
        let (outer, total) = (self.scope.clone(), self.maker.pick(&self.totals));
        let (end, index) = (self.scope.bound(self.maker), variable(self.maker, &INT));
        self.scope.counters.push(Counter { value: index.clone(), end: end.clone() });
        let make = closure(&[index], self.value(&total.ty));
        self.scope = outer;
        let mapped = Op::Method(Method::Map).of(&Type::list(total.ty.clone()), [Expr::range(end), make]);
        let given = self.scope.lists.iter().find(|it| it.ty == mapped.ty).filter(|_| self.maker.chance(30)).cloned();
        let fold = self.maker.pick(&[Method::Sum, Method::Sum, Method::Product]);
        assign(total.clone(), Op::Method(fold).of(&total.ty, [given.unwrap_or(mapped)]))
    }

    fn statement(&mut self) -> Expr {
        match self.maker.rng.u8(..if self.scope.is_plain { 13 } else { 26 }) {
            ..7 => {
                let place = self.scope.item(self.maker);
                self.store(place)
            }
            7..11 => {
                let total = self.maker.pick(&self.totals);
                self.accumulation(total)
            }
            11 | 13 => when(self.condition(), self.statement()),
            12 | 14..17 => self.guarded(),
            17 | 18 if !self.labels.is_empty() => when(self.condition(), self.jump()),
            17..21 => {
                let counter = self.scope.counter(self.maker).value;
                let is_due = binary(Binary::Eq, cast(counter, &INT), self.scope.k.clone());
                let change = self.change_of_a_bound();
                if self.maker.chance(70) { when(is_due, change) } else { change }
            }
            21 | 22 => self.swap(),
            23 | 24 => {
                // A second index, which counts what has been kept.
                let (list, count) = (self.scope.list(self.maker), self.totals[2].clone());
                let keep = self.store(element(list, count.clone()));
                when(self.condition(), block([keep, update(Binary::Add, count, Expr::int(1))]))
            }
            _ => when(self.condition(), Op::Print.statement([self.value(&INT)])),
        }
    }

    fn store(&mut self, place: Expr) -> Expr {
        if self.maker.chance(30) {
            return self.accumulation(place);
        }
        let value = self.value(&place.ty);
        assign(place, value)
    }

    fn accumulation(&mut self, place: Expr) -> Expr {
        use Binary::*;
        let value = self.value(&place.ty);
        match (self.maker.rng.u8(..10), &place.ty) {
            (0, Type::Int(_)) => update(self.maker.pick(&[BitXor, BitOr, BitAnd]), place, value),
            (1, Type::Int(_)) => {
                let combine = self.maker.pick(&[Method::Min, Method::Max, Method::WrappingAdd]);
                assign(place.clone(), method(combine, [place, value]))
            }
            (2, _) => {
                let twice = binary(Mul, place.clone(), number(2, &place.ty));
                assign(place, binary(self.maker.pick(&[Add, Sub]), twice, value))
            }
            _ => update(self.maker.pick(&[Add, Add, Add, Add, Sub, Mul]), place, value),
        }
    }

    /// Uses an element after a test of its index. The list may shrink between the two.
    fn guarded(&mut self) -> Expr {
        let (mut statements, list) = (Vec::new(), self.scope.list(self.maker));
        let index = Scope { is_plain: self.maker.chance(60), ..self.scope.clone() }.index(self.maker, &list);
        let index = if self.maker.chance(50) { hold(self.maker, &mut statements, index) } else { index };
        let guard = self.scope.guard(self.maker, &list, &index);
        let mut uses =
            Vec::from_iter((!self.scope.is_plain && self.maker.chance(15)).then(|| self.change_of_a_bound()));
        let (item, total) = (element(list, index), self.maker.pick(&self.totals));
        uses.push(match self.maker.chance(50) {
            true => self.store(item),
            false => update(Binary::Add, total.clone(), cast(item, &total.ty)),
        });
        match self.maker.rng.u8(..5) {
            0 if !self.labels.is_empty() => {
                statements.extend([when(Op::Not.of(&Type::Bool, [guard]), self.jump()), block(uses)]);
            }
            1 => statements.push(either(guard, block(uses), block([self.accumulation(total)]))),
            _ => statements.push(when(guard, block(uses))),
        }
        block(statements)
    }

    fn jump(&mut self) -> Expr {
        match (self.maker.pick(&self.labels), self.maker.rng.u8(..8)) {
            (_, 0) => Op::Return.statement([self.result()]),
            ((label, true), 1..4) => Op::Continue(label).statement([]),
            ((label, _), _) => Op::Break(label).statement([]),
        }
    }

    /// Of a length, of which list a place holds, or of a number that a loop counts with.
    fn change_of_a_bound(&mut self) -> Expr {
        let list = self.scope.list(self.maker);
        match self.maker.rng.u8(..9) {
            0 | 1 => block([pop(list)]),
            2 => call_to_new(self.maker, vec![list], |_, parameters| block([pop(parameters[0].clone())])),
            3 => Op::Method(Method::Clear).statement([list]),
            4 | 5 => {
                let value = self.value(&element_type(&list));
                push(list, value)
            }
            6 => {
                let other = self.scope.list_like(self.maker, &list);
                assign(list, other)
            }
            _ => {
                let candidates = [self.scope.n.clone(), self.scope.k.clone(), self.scope.counter(self.maker).value];
                let place = Some(self.maker.pick(&candidates)).filter(|it| matches!(it.op, Op::Var(_)));
                let place = place.unwrap_or(self.scope.n.clone());
                assign(place.clone(), offset(place, self.maker.pick(&[1, 1, 2, -1])))
            }
        }
    }

    fn swap(&mut self) -> Expr {
        let (mut statements, list) = (Vec::new(), self.scope.list(self.maker));
        let lists = [self.scope.list_like(self.maker, &list), list];
        let [first, second] = lists.map(|list| element(list.clone(), self.scope.index(self.maker, &list)));
        let kept = hold(self.maker, &mut statements, first.clone());
        block([statements, vec![assign(first, second.clone()), assign(second, kept)]].concat())
    }

    fn value(&mut self, ty: &Type) -> Expr {
        let depth = self.maker.pick(&[0, 1, 1, 1, 1, 2, 2]);
        Numbers { maker: self.maker, scope: &self.scope }.value(ty, depth)
    }

    fn condition(&mut self) -> Expr {
        Numbers { maker: self.maker, scope: &self.scope }.condition()
    }
}

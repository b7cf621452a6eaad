//! A kernel that loops over lists of numbers.

use super::heads::Head;
use super::numbers::Numbers;
use super::scope::{Counter, Scope};
use super::terms::{
    assign, binary, block, cast, closure, either, element, element_type, method, name, number, offset, pop, push,
    tuple, update, when,
};
use super::{Dice, Generator, Parameters, call_to_new, hold, known, locals, variable};
use crate::model::{Binary, Expr, INT, IntType, Literal, Method, Op, Pattern, Type, VarId};

const DEEPEST_LOOP: usize = 3;
/// In every third such stretch no list changes its length, so that a build of only those programs can rely on that.
const STRETCH_OF_SEEDS: u64 = 200;

struct Loops<'a> {
    maker: &'a mut Generator,
    scope: Scope,
    /// Places of the three types of the result.
    totals: [Expr; 3],
    /// Of the loops around, each with whether it may be continued.
    labels: Vec<(VarId, bool)>,
}

pub(super) fn body(maker: &mut Generator, parameters: &Parameters) -> Expr {
    let Parameters { lists, n, k, x } = parameters.clone();
    let mut scope = Scope::new(&lists, [n, k, x.clone()], maker.rng.chance(55));
    let first = maker.rng.pick(&[number(0, &x.ty), x]);
    let starts = [first, number(maker.rng.i128(0..2), &element_type(&lists[2])), Expr::int(0)];
    let mut statements = Vec::new();
    let totals = starts.map(|start| locals::total(maker, &mut statements, start));
    let mut digests = match maker.rng.chance(20) {
        true => known::declare(maker, &mut scope, &mut statements, &totals[2]),
        false => Vec::from_iter(locals::collection(maker, &mut scope, &mut statements, &totals[2])),
    };
    let mut loops = Loops { maker, scope, totals, labels: Vec::new() };
    let mut work = vec![if loops.maker.rng.chance(88) { loops.repetition() } else { loops.whole_list() }];
    work.extend(loops.maker.rng.chance(12).then(|| loops.statement()));
    let result = loops.result();
    if !loops.maker.rng.chance(15) {
        return Expr::block([statements, work, digests].concat(), result);
    }
    // This shows what the variables hold after a panic.
    digests.push(Op::Print.statement([result.clone()]));
    Expr::block(statements, Op::Defer.of(&result.ty.clone(), [block(digests), Expr::block(work, result)]))
}

impl Loops<'_> {
    fn result(&self) -> Expr {
        tuple(self.totals.clone())
    }

    fn repetition(&mut self) -> Expr {
        let outer = self.scope.clone();
        let head = Head::new(self.maker, &mut self.scope);
        self.labels.push((head.label, head.may_be_continued()));
        let nests =
            self.labels.len() < DEEPEST_LOOP && self.maker.rng.chance(if self.labels.len() == 1 { 25 } else { 8 });
        let count = self.maker.rng.pick(&[1, 1, 1, 2, 2, 3]) - usize::from(nests);
        let place = self.maker.rng.usize(..=count);
        let mut body = Vec::from_iter(self.maker.rng.chance(6).then(|| self.dispatch()));
        for index in 0..=count {
            body.extend((nests && index == place).then(|| self.repetition()));
            body.extend((index < count).then(|| self.statement()));
        }
        self.labels.pop();
        self.scope = outer;
        head.around(body)
    }

    /// Many arms, as an interpreter has.
    fn dispatch(&mut self) -> Expr {
        let counter = cast(self.scope.counter(self.maker).value, &INT);
        let mut operands = vec![binary(Binary::BitAnd, counter, Expr::int(7))];
        let codes = (0..self.maker.rng.i128(5..8)).map(|code| Pattern::Literal(Literal::Int(code, IntType::INT)));
        let patterns = Vec::from_iter(codes.chain([Pattern::Wildcard]));
        for _ in &patterns {
            let arm = if self.maker.rng.chance(8) { self.jump() } else { self.statement() };
            operands.extend([Literal::Bool(true).into(), block([arm])]);
        }
        Op::Match(patterns).statement(operands)
    }

    /// A loop that a method of the library runs.
    fn whole_list(&mut self) -> Expr {
        let (outer, total) = (self.scope.clone(), self.maker.rng.pick(&self.totals));
        let (source, make) =
            if self.maker.rng.chance(50) { self.of_pairs(&total.ty) } else { self.of_indices(&total.ty) };
        self.scope = outer;
        let mapped = Op::Method(Method::Map).of(&Type::list(total.ty.clone()), [source, make]);
        let given =
            self.scope.lists.iter().find(|it| it.ty == mapped.ty).filter(|_| self.maker.rng.chance(30)).cloned();
        let fold = self.maker.rng.pick(&[Method::Sum, Method::Sum, Method::Product]);
        assign(total.clone(), Op::Method(fold).of(&total.ty, [given.unwrap_or(mapped)]))
    }

    /// What is mapped, and the closure for it.
    fn of_indices(&mut self, result: &Type) -> (Expr, Expr) {
        let (end, index) = (self.scope.bound(self.maker), variable(self.maker, &INT));
        self.scope.counters.push(Counter { value: index.clone(), end: end.clone() });
        (Expr::range(end), closure(&[index], self.value(result)))
    }

    /// As `of_indices`. The closure may change the lists, which the pairs must not show.
    fn of_pairs(&mut self, result: &Type) -> (Expr, Expr) {
        let (pairs, parts) = self.scope.pairs(self.maker);
        let pair = variable(self.maker, &element_type(&pairs));
        let pattern = Pattern::Tuple(parts.iter().map(|it| Pattern::Bind(name(it))).collect());
        let change = self.maker.rng.chance(30).then(|| self.swap());
        let arm = Expr::block(Vec::from_iter(change), self.value(result));
        (
            pairs,
            closure(
                std::slice::from_ref(&pair),
                Op::Match(vec![pattern]).of(result, [pair.clone(), Literal::Bool(true).into(), arm]),
            ),
        )
    }

    fn statement(&mut self) -> Expr {
        if !self.labels.is_empty()
            && let Some(union) = self.scope.unions.pop()
        {
            return self.narrowed(union);
        }
        match self.maker.rng.u8(..if self.scope.is_plain { 13 } else { 28 }) {
            ..7 => {
                let place = self.scope.item(self.maker);
                self.store(place)
            }
            7..11 => {
                let total = self.maker.rng.pick(&self.totals);
                self.accumulation(total)
            }
            11 | 13 => when(self.condition(), self.statement()),
            12 | 14..17 => self.guarded(),
            17 | 18 if !self.labels.is_empty() => when(self.condition(), self.jump()),
            17..21 => {
                let counter = self.scope.counter(self.maker).value;
                let is_due = binary(Binary::Eq, cast(counter, &INT), self.scope.k.clone());
                let change = self.change_of_a_bound();
                if self.maker.rng.chance(70) { when(is_due, change) } else { change }
            }
            21 | 22 => self.swap(),
            23 | 24 => {
                // A second index, which counts what has been kept.
                let (list, count) = (self.scope.list(self.maker), self.totals[2].clone());
                let keep = self.store(element(list, count.clone()));
                when(self.condition(), block([keep, update(Binary::Add, count, Expr::int(1))]))
            }
            25 | 26 => {
                // The list that grows may be one that the loop reads.
                let list = self.scope.list(self.maker);
                let value = self.value(&element_type(&list));
                if self.keeps_lengths() { self.swap() } else { when(self.condition(), push(list, value)) }
            }
            _ => when(self.condition(), Op::Print.statement([self.value(&INT)])),
        }
    }

    /// Uses the list that the union may hold. Nothing of it may be loaded before the test.
    fn narrowed(&mut self, union: Expr) -> Expr {
        let ty = union.ty.members().iter().find(|it| matches!(it, Type::List(_))).expect("a member is a list").clone();
        let (list, outer) = (variable(self.maker, &ty), self.scope.clone());
        self.scope = Scope { lists: vec![list.clone()], grids: Vec::new(), tables: Vec::new(), ..outer.clone() };
        let place = self.scope.item(self.maker);
        let used = self.store(place);
        self.scope = outer;
        Op::Narrow(name(&list), ty).statement([union, block([used]), block([])])
    }

    fn store(&mut self, place: Expr) -> Expr {
        if self.maker.rng.chance(30) {
            return self.accumulation(place);
        }
        let value = self.value(&place.ty);
        assign(place, value)
    }

    fn accumulation(&mut self, place: Expr) -> Expr {
        use Binary::*;
        let value = self.value(&place.ty);
        match (self.maker.rng.u8(..10), &place.ty) {
            (0, Type::Int(_)) => update(self.maker.rng.pick(&[BitXor, BitOr, BitAnd]), place, value),
            (1, Type::Int(_)) => {
                let combine = self.maker.rng.pick(&[Method::Min, Method::Max, Method::WrappingAdd]);
                assign(place.clone(), method(combine, [place, value]))
            }
            (2, _) => {
                let twice = binary(Mul, place.clone(), number(2, &place.ty));
                assign(place, binary(self.maker.rng.pick(&[Add, Sub]), twice, value))
            }
            _ => update(self.maker.rng.pick(&[Add, Add, Add, Add, Sub, Mul]), place, value),
        }
    }

    /// Uses an element after a test of its index. The list may shrink between the two.
    fn guarded(&mut self) -> Expr {
        let (mut statements, list) = (Vec::new(), self.scope.list(self.maker));
        let index = Scope { is_plain: self.maker.rng.chance(60), ..self.scope.clone() }.index(self.maker, &list);
        let index = if self.maker.rng.chance(50) { hold(self.maker, &mut statements, index) } else { index };
        let guard = self.scope.guard(self.maker, &list, &index);
        let mut uses =
            Vec::from_iter((!self.scope.is_plain && self.maker.rng.chance(15)).then(|| self.change_of_a_bound()));
        let (item, total) = (element(list, index), self.maker.rng.pick(&self.totals));
        uses.push(match self.maker.rng.chance(50) {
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
        match (self.maker.rng.pick(&self.labels), self.maker.rng.u8(..8)) {
            (_, 0) => Op::Return.statement([self.result()]),
            ((label, true), 1..4) => Op::Continue(label).statement([]),
            ((label, _), _) => Op::Break(label).statement([]),
        }
    }

    /// Of a length, of which list a place holds, or of a number that a loop counts with.
    fn change_of_a_bound(&mut self) -> Expr {
        let list = self.scope.list(self.maker);
        match self.maker.rng.u8(if self.keeps_lengths() { 6..9 } else { 0..9 }) {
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
                let place = Some(self.maker.rng.pick(&candidates)).filter(|it| matches!(it.op, Op::Var(_)));
                let place = place.unwrap_or(self.scope.n.clone());
                assign(place.clone(), offset(place, self.maker.rng.pick(&[1, 1, 2, -1])))
            }
        }
    }

    fn keeps_lengths(&self) -> bool {
        self.maker.program.seed / STRETCH_OF_SEEDS % 3 == 2
    }

    fn swap(&mut self) -> Expr {
        let (mut statements, list) = (Vec::new(), self.scope.list(self.maker));
        let lists = [self.scope.list_like(self.maker, &list), list];
        let [first, second] = lists.map(|list| element(list.clone(), self.scope.index(self.maker, &list)));
        let kept = hold(self.maker, &mut statements, first.clone());
        block([statements, vec![assign(first, second.clone()), assign(second, kept)]].concat())
    }

    fn value(&mut self, ty: &Type) -> Expr {
        let depth = self.maker.rng.pick(&[0, 1, 1, 1, 1, 2, 2]);
        Numbers { maker: self.maker, scope: &self.scope }.value(ty, depth)
    }

    fn condition(&mut self) -> Expr {
        Numbers { maker: self.maker, scope: &self.scope }.condition()
    }
}

//! Parallel sections. Their calls may change whatever they reach, and the evaluator finds out whether that is theirs.

use super::terms::{block, by, closure, tuple};
use super::{Access, Dice, Generator, tasks};
use crate::model::{Annotation, Binary, Expr, INT, Method, Op, Pattern, Section, TaskUse, Type, VarId};

/// How many calls a section may have.
const COUNTS: [i128; 8] = [0, 1, 2, 2, 3, 5, 9, 40];
/// The last of those that a `run`, or a section inside another, may have.
const FEW: usize = 5;

/// Makes a section, and the closures that it calls.
pub(super) struct Sections<'a> {
    maker: &'a mut Generator,
    /// How many closures of sections are being made.
    nesting: usize,
    /// A closure from outside the section, which changes something there.
    meddler: Option<Expr>,
}

/// Which call of a closure may print or die.
#[derive(Clone, Copy, PartialEq)]
enum Noisy {
    None,
    TheOnlyOne,
    /// The one whose argument is this.
    Number(i128),
}

impl<'a> Sections<'a> {
    pub(super) fn new(maker: &'a mut Generator) -> Self {
        Sections { maker, nesting: 0, meddler: None }
    }

    /// Declares a variable for the result of a section. That may be under a `defer` or a `catch`, which its panics skip.
    pub(super) fn declaration(mut self) -> Expr {
        let mut statements = Vec::new();
        if self.maker.rng.chance(35) {
            let change = silenced(self.maker.change());
            let (declaration, meddler) = self.maker.variables.bound(procedure(change));
            statements.push(declaration);
            self.meddler = Some(meddler);
        }
        let section = self.section();
        let ty = section.ty.clone();
        let value = match self.maker.rng.u8(..10) {
            0 | 1 => deferring_a_print(section),
            2 => Op::Task(TaskUse::Caught).of(&ty, [section, self.maker.expr(&ty, 0)].map(procedure)),
            3 => Op::Task(self.maker.rng.pick(&[TaskUse::Spawned, TaskUse::Timed])).of(&ty, [procedure(section)]),
            _ => section,
        };
        self.maker.variables.declared(Expr::block(statements, value))
    }

    fn section(&mut self) -> Expr {
        use Section::*;
        let section = self.maker.rng.pick(match self.nesting {
            0 => &[Map, Map, Map, Filter, Reduce, Sort, SortByKey, Join, Join, Run, Run, Dealt, Piped],
            _ => &[Join, Join, Join, Map, Reduce, SortByKey],
        });
        let count = self.maker.rng.pick(if section == Run || self.nesting > 0 { &COUNTS[..=FEW] } else { &COUNTS });
        let noisy = match self.maker.rng.chance(if self.nesting == 0 { 45 } else { 15 }) {
            true if section == Join => Noisy::TheOnlyOne,
            true => Noisy::Number(self.maker.rng.i128(0..count.max(1))),
            false => Noisy::None,
        };
        let result = |closure: &Expr| closure.operands[0].ty.clone();
        let (ty, operands) = match section {
            Sort | SortByKey => return self.sorted(section, count),
            Join => {
                let sides = self.maker.rng.pick(&[[noisy, Noisy::None], [Noisy::None, noisy]]);
                let sides = sides.map(|noisy| self.work(section, None, noisy));
                (Type::Tuple(sides.iter().map(result).collect()), sides.to_vec())
            }
            Run | Dealt | Piped => {
                let mut operands = vec![Expr::int(count), self.work(section, Some(&INT), noisy)];
                if section == Piped {
                    operands.push(self.work(section, Some(&result(&operands[1])), Noisy::None));
                }
                (Type::list(result(&operands[operands.len() - 1])), operands)
            }
            Map | Filter | Reduce => {
                let list = self.list_at_hand().filter(|_| noisy == Noisy::None);
                let items = list.unwrap_or(Expr::range(Expr::int(count)));
                let work = self.work(section, Some(items.ty.parts()[0]), noisy);
                let ty = match section {
                    Map => Type::list(result(&work)),
                    Reduce => result(&work).optional(),
                    _ => items.ty.clone(),
                };
                (ty, vec![items, work])
            }
        };
        Op::Section(section).of(&ty, operands)
    }

    fn list_at_hand(&mut self) -> Option<Expr> {
        self.maker.read(|it| matches!(it, Type::List(_)) && it.is_printable(), 0).filter(|_| self.maker.rng.chance(60))
    }

    /// Sorts a list, and gives it.
    fn sorted(&mut self, section: Section, count: i128) -> Expr {
        let has_key = section == Section::SortByKey;
        let at_hand = self.list_at_hand().filter(|list| has_key || self.maker.program.is_ordered(&list.ty));
        let mut list = at_hand.unwrap_or_else(|| pairs_with_few_keys(self.maker.variables.fresh_name(), count * 3));
        list.wrap(Op::Opaque);
        let (declaration, list) = self.maker.variables.bound(list);
        let key = has_key.then(|| self.work(section, Some(list.ty.parts()[0]), Noisy::None));
        let sort = Op::Section(section).statement(Vec::from_iter([list.clone()].into_iter().chain(key)));
        Expr::block(vec![declaration, sort], list)
    }

    /// A closure that `section` calls.
    fn work(&mut self, section: Section, parameter: Option<&Type>, noisy: Noisy) -> Expr {
        let (outer, newest_outer) = (self.maker.variables.visible.clone(), self.maker.variables.newest_name());
        for variable in self.maker.variables.visible.iter_mut().filter(|it| it.access == Access::Assignable) {
            variable.access = Access::ReadOnly;
        }
        let has_tasks = std::mem::replace(&mut self.maker.has_tasks, section.has_threads());
        let name = parameter.map(|ty| self.maker.variables.declare(ty, Access::ReadOnly));
        self.nesting += 1;
        let mut statements = if section == Section::SortByKey { Vec::new() } else { self.quiet_statements() };
        statements.extend(self.noise(noisy, name));
        let mut body = Expr::block(statements, silenced(self.result(section, outer.len())));
        self.nesting -= 1;
        (self.maker.variables.visible, self.maker.has_tasks) = (outer, has_tasks);
        body.rewrite(&mut |expr| hide_write(expr, newest_outer));
        let ty = Type::function(Vec::from_iter(parameter.cloned()), body.ty.clone());
        Op::Closure(Vec::from_iter(name), Annotation::Written).of(&ty, [body])
    }

    fn quiet_statements(&mut self) -> Vec<Expr> {
        let mut statements = vec![silenced(self.maker.declaration(1))];
        for _ in 0..self.maker.rng.usize(1..3) {
            statements.push(match self.maker.rng.u8(..10) {
                0 if self.nesting < 3 => {
                    let section = self.section();
                    self.maker.variables.declared(section)
                }
                0..2 if self.maker.has_tasks => silenced(tasks::statement(self.maker, 1)),
                0..3 => silenced(self.maker.statement(1)),
                3..6 => silenced(self.maker.change_to_newest()),
                _ => {
                    let change = procedure(silenced(self.meddling()));
                    self.maker.variables.declared(Op::Task(TaskUse::Attempted).of(&Type::Str, [change]))
                }
            });
        }
        statements
    }

    fn noise(&mut self, noisy: Noisy, parameter: Option<VarId>) -> Option<Expr> {
        let number = match noisy {
            Noisy::None => return None,
            Noisy::TheOnlyOne => None,
            Noisy::Number(number) => parameter.map(|id| [Op::Var(id).of(&INT, []), Expr::int(number)]),
        };
        let statement =
            if self.maker.rng.chance(60) { self.meddling() } else { self.maker.scoped(|it| it.statement(2)) };
        let noise = deferring_a_print(block([statement]));
        Some(match number {
            Some(sides) => Op::If.statement([Op::Binary(Binary::Eq).of(&Type::Bool, sides), noise, Expr::unit()]),
            None => noise,
        })
    }

    /// A change that is likely to be to something of another's.
    fn meddling(&mut self) -> Expr {
        let meddler = self.meddler.clone().filter(|_| self.maker.rng.chance(60));
        meddler.map_or_else(|| self.maker.change(), |meddler| Op::Apply.statement([meddler]))
    }

    /// The variables from `first_own` on are those of the call. They may hold what is the caller's.
    fn result(&mut self, section: Section, first_own: usize) -> Expr {
        let own = self.maker.variables.visible[first_own..].iter().filter(|it| it.ty.is_printable());
        let mut parts = Vec::from_iter(own.map(|it| it.read()));
        let whole = match section {
            Section::Filter => return self.maker.comparison(1),
            Section::SortByKey => {
                let outer = Vec::from_iter(self.maker.variables.visible.drain(..first_own));
                let key = self.maker.read(|it| matches!(it, Type::Int(_) | Type::Char | Type::Str), 0);
                self.maker.variables.visible.splice(..0, outer);
                return key.unwrap_or(Expr::int(0));
            }
            _ if parts.len() == 1 => parts.remove(0),
            _ if parts.is_empty() => Expr::int(0),
            _ => tuple(parts),
        };
        if section == Section::Reduce { Op::List.of(&Type::list(whole.ty.clone()), [whole]) } else { whole }
    }
}

/// With each `print` replaced by its operands.
pub(super) fn silenced(mut expr: Expr) -> Expr {
    expr.rewrite(&mut |it| {
        if let Op::Print = it.op {
            let dropped = |value| Op::Let(Pattern::Wildcard, Annotation::Omitted).statement([value]);
            *it = Expr::block(it.operands.drain(..).map(dropped).collect(), Expr::unit());
        }
    });
    expr
}

/// The compiler refuses a plain write to what a closure has captured, so the object goes through a function.
fn hide_write(expr: &mut Expr, newest_outer: VarId) {
    use Method::*;
    let mut object = match expr.op {
        Op::Assign(_) | Op::Method(Push | Pop | Insert | Remove | Reverse) => &mut expr.operands[0],
        _ => return,
    };
    while matches!(object.op, Op::Field(_) | Op::Index | Op::Position) {
        object = &mut object.operands[0];
    }
    if object.descendants().iter().any(|it| matches!(it.op, Op::Var(id) if id <= newest_outer)) {
        object.wrap(Op::Opaque);
    }
}

fn procedure(body: Expr) -> Expr {
    closure(&[], body)
}

fn deferring_a_print(value: Expr) -> Expr {
    Op::Defer.of(&value.ty.clone(), [Op::Print.statement([Expr::int(-1)]), Expr::block(Vec::new(), value)])
}

/// `(0..count).map(|name| (name * 37 % 11, name))`
fn pairs_with_few_keys(name: VarId, count: i128) -> Expr {
    let number = Op::Var(name).of(&INT, []);
    let pair = tuple([by(Binary::Rem, by(Binary::Mul, number.clone(), 37), 11), number.clone()]);
    Op::Method(Method::Map).of(&Type::list(pair.ty.clone()), [Expr::range(Expr::int(count)), closure(&[number], pair)])
}

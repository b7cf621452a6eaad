//! What a program of each [`Kind`] declares, and what its `main` does.

use super::items::FUNCTIONS;
use super::kernels::{self, Kernel};
use super::parallel::{Sections, silenced};
use super::{Dice, Generator, Kind, higher_order, items, tasks};
use crate::evaluate::{Panic, evaluate};
use crate::model::{Expr, FunctionId, Lines, Op};

const STATEMENTS: usize = 12;
/// Set in the family of a program that shares its types with no other.
const ALONE: u64 = 1 << 40;

/// Adds statements to `main`, and keeps those that run to their end.
struct Main<'a> {
    maker: &'a mut Generator,
    /// Once a statement that panics has been kept.
    has_ended: bool,
}

pub(super) fn fill(maker: &mut Generator, kind: Kind) {
    let seed = maker.program.seed;
    maker.program.main = Expr::block(Vec::new(), Expr::unit());
    let kernel = match kind {
        Kind::Mixed => {
            mixed(Main { maker, has_ended: false });
            [(3, Kernel::Loops), (7, Kernel::Objects)].into_iter().find(|it| it.0 == seed % 10).map(|it| it.1)
        }
        Kind::Parallel if seed % 16 == 15 => Some(Kernel::SharedLoops),
        Kind::Parallel => return parallel(Main { maker, has_ended: false }),
        Kind::Loops => Some(if seed % 8 == 7 { Kernel::Objects } else { Kernel::Loops }),
    };
    if kernel == Some(Kernel::Objects) {
        maker.program.family = seed | ALONE;
    }
    let tried = kernel.map(|kernel| kernels::tried(maker, kernel));
    maker.program.main.operands.splice(..0, tried);
}

fn mixed(mut main: Main) {
    (0..3).for_each(|_| items::declare_global(main.maker));
    (0..FUNCTIONS).for_each(|index| items::declare_function(main.maker, FunctionId(index)));
    for round in 0..STATEMENTS * 2 {
        let may_end = round > STATEMENTS / 2 && main.maker.rng.chance(30);
        main.add(
            |_| may_end,
            |maker| match round {
                ..4 => maker.declaration(2),
                5 | 9 => higher_order::step_shown(maker, 2),
                4..STATEMENTS => maker.statement(3),
                _ => shown(maker, round - STATEMENTS),
            },
        );
    }
}

fn parallel(mut main: Main) {
    items::declare_global(main.maker);
    main.maker.has_tasks = false;
    items::declare_function(main.maker, FunctionId(0));
    let function = &mut main.maker.program.functions[0];
    function.body = silenced(function.body.clone());
    main.maker.has_tasks = true;
    for _ in 0..2 {
        main.add(|_| false, |maker| maker.declaration(1));
    }
    for round in 0..main.maker.rng.usize(1..3) {
        let may_die = main.maker.rng.chance(if round == 0 { 30 } else { 60 });
        let may_end = |panic| may_die && (panic == Panic::SharedWrite || round > 0);
        while !main.has_ended && !main.add(may_end, |maker| Sections::new(maker).declaration()) {}
        main.add(|_| false, Generator::change_to_newest);
        main.add(|_| false, |maker| if round == 0 { tasks::statement(maker, 1) } else { Op::Churn.statement([]) });
    }
    for index in 0..main.maker.variables.visible.len() {
        main.add(|_| false, |maker| shown(maker, index));
    }
}

/// Prints that variable, if there is one that can be printed.
fn shown(maker: &Generator, index: usize) -> Expr {
    match maker.variables.visible.get(index).filter(|it| it.ty.is_printable()) {
        Some(variable) if index.is_multiple_of(3) => Op::Print.statement([Expr::int(index as i128), variable.read()]),
        Some(variable) => Op::Print.statement([variable.read()]),
        None => Expr::unit(),
    }
}

impl Main<'_> {
    /// Whether the statement was kept. One that panics is, if `may_end` allows that panic.
    fn add(&mut self, may_end: impl Fn(Panic) -> bool, make: impl FnOnce(&mut Generator) -> Expr) -> bool {
        if self.has_ended {
            return false;
        }
        let (known, statement) = (self.maker.variables.visible.len(), make(self.maker));
        let program = &mut self.maker.program;
        let end = program.main.operands.len() - 1;
        program.main.operands.insert(end, statement);
        match evaluate(program, &Lines::new()).map(|it| it.panic) {
            Some(None) => {}
            Some(Some((panic, _))) if may_end(panic) => self.has_ended = true,
            _ => {
                program.main.operands.remove(end);
                self.maker.variables.visible.truncate(known);
                return false;
            }
        }
        true
    }
}

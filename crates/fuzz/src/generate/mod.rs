//! Makes a well-typed program from a seed: its types, globals, functions and `main`.

mod constants;
mod control;
mod dice;
mod empty;
mod expr;
mod family;
mod higher_order;
mod items;
mod joined;
mod kernels;
mod matching;
mod operations;
mod parallel;
mod passages;
mod paths;
mod patterns;
mod programs;
mod shorthand;
mod tasks;
mod terms;
mod types;
mod values;
mod variables;

use clap::ValueEnum;
use fastrand::Rng;

use self::dice::Dice;
use self::higher_order::Steps;
use self::items::Signature;
use self::paths::Routes;
use self::patterns::Patterns;
use self::variables::{Access, Variable, Variables};
use crate::model::{Expr, Program, Type, VarId};

/// How many seeds in a row give programs with the same types.
const FAMILY_SIZE: u64 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Kind {
    /// All of the language but parallel sections
    Mixed,
    /// One small function that loops over lists or objects, and is tried on many inputs
    Loops,
    /// A few parallel sections, tasks and caught panics
    Parallel,
}

pub fn generate(kind: Kind, seed: u64) -> Program {
    // Small programs would otherwise be mostly the code that prints their types.
    let family = seed / if kind == Kind::Mixed { FAMILY_SIZE } else { 5 * FAMILY_SIZE };
    let mut rng = Rng::with_seed(!family);
    let (data, globals, functions) = Default::default();
    let mut program = Program {
        seed,
        family,
        data,
        globals,
        functions,
        main: Expr::unit(),
        is_split: rng.chance(30) && kind != Kind::Loops,
        is_erased: false,
    };
    let (pool, steps) =
        if kind == Kind::Loops { Default::default() } else { family::declare(&mut rng, &mut program, kind) };
    let (rng, (routes, variables, body)) = (Rng::with_seed(seed), Default::default());
    // Programs with no tasks can run on WebAssembly.
    let has_tasks = seed % 4 == 1;
    let mut generator = Generator { rng, program, pool, steps, routes, variables, body, recursion: None, has_tasks };
    programs::fill(&mut generator, kind);
    generator.program.number_sites();
    generator.program
}

/// Its methods make the core of the language. Each further feature is a module of functions, which take it as `maker`.
struct Generator {
    rng: Rng,
    program: Program,
    /// The types that this program favours, so that an expression often finds a variable of its type.
    pool: Vec<Type>,
    steps: Steps,
    routes: Routes,
    variables: Variables,
    body: Body,
    /// The function that is being made, once it is past its base case.
    recursion: Option<Signature>,
    /// Whether the code that is being made may wait.
    has_tasks: bool,
}

/// Where the function or closure that is being made can jump.
#[derive(Default)]
struct Body {
    result: Option<Type>,
    /// Each with the type of its `break`s, if they have values.
    loops: Vec<(VarId, Option<Type>)>,
}

impl Generator {
    fn patterns(&mut self) -> Patterns<'_> {
        Patterns { rng: &mut self.rng, program: &self.program, variables: &mut self.variables }
    }

    fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let length = self.variables.visible.len();
        let result = work(self);
        self.variables.visible.truncate(length);
        result
    }

    fn in_body(&mut self, result: &Type, work: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let outer = std::mem::replace(&mut self.body, Body { result: Some(result.clone()), loops: Vec::new() });
        let body = work(self);
        self.body = outer;
        body
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evaluate::{Panic, evaluate};
    use crate::model::{Lines, Op, Passage, Pattern, Section, Test};

    #[test]
    fn a_few_programs_hold_every_kind_of_code() {
        let programs = Vec::from_iter((0..40).map(|at| generate(Kind::Mixed, at / 2 * FAMILY_SIZE + at % 2)));
        let has = |test: &dyn Fn(&Program, &Expr) -> bool| {
            programs.iter().any(|program| program.nodes().into_iter().any(|node| test(program, node)))
        };
        let runs_again = |(pattern, arm): (&Pattern, &[Expr])| {
            matches!((pattern, &arm[0].op), (Pattern::Or(_), Op::Block)) && !pattern.variables().is_empty()
        };
        type Arm<'a> = (&'a Pattern, &'a [Expr]);
        let has_arm = |test: &dyn Fn(Arm) -> bool| {
            has(&|_, it| matches!(&it.op, Op::Match(all) if all.iter().zip(it.operands[1..].chunks(2)).any(test)))
        };
        assert!(has(&|_, it| matches!(it.op, Op::Try) && matches!(it.operands[0].op, Op::Apply)));
        assert!(has(&|_, it| matches!(it.op, Op::LetOpen(..))));
        assert!(has(&|_, it| matches!(it.op, Op::Inspect(_))));
        assert!(has(&|_, it| matches!(it.op, Op::Passage(_))));
        assert!(has(&|_, it| matches!(it.op, Op::Passage(Passage::Sourced { .. }))));
        assert!(has(&|_, it| matches!(it.op, Op::Tested(_, Test::InPassedField { .. }))));
        assert!(has(&|_, it| matches!(it.op, Op::Show(_)) && matches!(it.operands[0].op, Op::Coalesce)));
        assert!(has(&|_, it| matches!(it.op, Op::Show(_)) && matches!(it.operands[0].op, Op::If | Op::Match(_))));
        assert!(has(&|_, it| matches!(it.op, Op::Position)));
        assert!(has(&|_, it| matches!(it.op, Op::Copy(_))));
        assert!(has(&|_, it| matches!(it.op, Op::Format(_))));
        assert!(has(&|program, it| {
            matches!(it.op, Op::Call(id) if it.operands.len() < program.functions[id.0].parameters.len())
        }));
        assert!(has(&|_, it| matches!(it.op, Op::Defer)));
        assert!(has(&|_, it| matches!(it.op, Op::Task(_))));
        assert!(has(&|program, it| matches!(&it.ty, Type::Map(key, _) if program.protocols(key).hash.is_some())));
        assert!(has_arm(&runs_again));
        assert!(has_arm(&|(it, _)| matches!(it, Pattern::Member(_, inner) if matches!(**inner, Pattern::Fields(..)))));
    }

    #[test]
    fn a_family_shares_its_types_and_nothing_else() {
        let [first, second] = [0, FAMILY_SIZE - 1].map(|seed| generate(Kind::Mixed, seed));
        assert_eq!(format!("{:?}", first.data), format!("{:?}", second.data));
        assert_ne!(evaluate(&first, &Lines::new()), evaluate(&second, &Lines::new()));
    }

    #[test]
    fn parallel_programs_have_each_section_and_each_end_of_a_shared_write() {
        use Section::*;
        let programs = Vec::from_iter((0..100).map(|seed| generate(Kind::Parallel, seed)));
        for section in [Map, Filter, Reduce, Sort, SortByKey, Join, Run, Dealt, Piped] {
            assert!(programs.iter().any(|it| it.has(|op| matches!(op, Op::Section(it) if *it == section))));
        }
        let results = Vec::from_iter(programs.iter().map(|it| evaluate(it, &Lines::new()).unwrap()));
        assert!(results.iter().any(|it| matches!(it.panic, Some((Panic::SharedWrite, _)))));
        assert!(results.iter().any(|it| it.panic.is_none() && it.output.contains("shared write at line")));
        assert!(results.iter().any(|it| it.panic.is_none() && !it.output.contains("shared write")));
    }

    #[test]
    fn most_kernels_are_tried_on_both_sides_of_an_edge() {
        let is_on_both_sides = |seed: &u64| {
            let output = evaluate(&generate(Kind::Loops, *seed), &Lines::new()).unwrap().output;
            let [summaries, panics] =
                ["#", " at line "].map(|it| output.lines().filter(|line| line.contains(it)).count());
            (1..summaries).contains(&panics)
        };
        let count = (0..40).map(|at| at * 25).filter(is_on_both_sides).count();
        assert!(count > 20, "{count}");
    }
}

//! Makes a well-typed program from a seed: its types, globals, functions and `main`.

mod constants;
mod control;
mod empty;
mod expr;
mod higher_order;
mod joined;
mod kernels;
mod parallel;
mod passages;
mod paths;
mod patterns;
mod programs;
mod shorthand;
mod tasks;
mod types;
mod values;

use std::collections::BTreeMap;
use std::rc::Rc;

use clap::ValueEnum;
use fastrand::Rng;

use self::paths::Route;
use self::programs::FUNCTIONS;
use crate::model::{
    Annotation, Binary, Expr, Function, FunctionId, Home, INT, Op, Pattern, Program, Style, Type, VarId,
};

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
    let program = Program {
        seed,
        family,
        data,
        globals,
        functions,
        main: Expr::unit(),
        is_split: rng.u8(..100) < 30 && kind != Kind::Loops,
        is_erased: false,
    };
    let (pool, steps, routes, variables, body) = Default::default();
    // The others can run on WebAssembly.
    let has_tasks = seed % 4 == 1;
    let mut generator =
        Generator { rng, program, pool, steps, routes, variables, names: 0, body, recursion: None, has_tasks };
    if kind != Kind::Loops {
        generator.declare_types(kind);
    }
    generator.rng = Rng::with_seed(seed);
    programs::fill(&mut generator, kind);
    generator.program.number_sites();
    generator.program
}

struct Generator {
    rng: Rng,
    program: Program,
    /// The types that this program favours, so that an expression often finds a variable of its type.
    pool: Vec<Type>,
    /// The types of the functions that may give nil, which this program passes around.
    steps: Vec<Type>,
    routes: BTreeMap<Type, Rc<[Route]>>,
    variables: Vec<Variable>,
    names: usize,
    body: Body,
    /// The function that is being made, once it is past its base case.
    recursion: Option<Signature>,
    /// Whether the code that is being made may wait.
    has_tasks: bool,
}

#[derive(Clone)]
struct Signature {
    id: FunctionId,
    parameters: Vec<(VarId, Type)>,
    result: Type,
}

/// Where the function or closure that is being made can jump.
#[derive(Default)]
struct Body {
    result: Option<Type>,
    /// Each with the type of its `break`s, if they have values.
    loops: Vec<(VarId, Option<Type>)>,
}

#[derive(Clone)]
struct Variable {
    id: VarId,
    ty: Type,
    access: Access,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    ReadOnly,
    /// Read-only, and of a union that the checker may have made smaller: each use converts it back.
    Narrowed,
    Assignable,
}

impl Variable {
    fn read(&self) -> Expr {
        let value = Op::Var(self.id).of(&self.ty, []);
        if self.access == Access::Narrowed { value.widened(&self.ty) } else { value }
    }
}

impl Generator {
    fn declare_global(&mut self) {
        let ty = self.any_type();
        // An initialiser that sees no variable and runs no code cannot show whether the global was reached.
        let others = std::mem::take(&mut self.variables);
        let value = self.construct(&ty, 0);
        self.variables = others;
        let id = self.declare(&ty, Access::Assignable);
        self.program.globals.push((id, value));
    }

    fn declare_function(&mut self, id: FunctionId) {
        let home = [Home::BasePackage, Home::MiddlePackage, Home::Module, Home::Root][id.0 * 4 / FUNCTIONS];
        let is_higher_order = self.chance(45);
        let (name, style, first) = self.function_head(id, home, is_higher_order);
        let annotation = if self.chance(70) { Annotation::Written } else { Annotation::Omitted };
        let is_recursive = first == INT && style == Style::Plain && self.chance(70);
        let function = self.scoped(|this| {
            let is_fixed = is_recursive || first == Type::Parameter || style == Style::Method;
            let access = if is_fixed { Access::ReadOnly } else { Access::Assignable };
            let mut parameters = vec![(this.declare(&first, access), first.clone())];
            let (others, result) = if is_higher_order { this.higher_order_signature(&first) } else { this.signature() };
            parameters.extend(others.into_iter().map(|ty| (this.declare(&ty, Access::Assignable), ty)));
            let default = this.default_for(&parameters);
            let body = this.in_body(&result, |this| match is_recursive {
                true => this.recursive_body(Signature { id, parameters: parameters.clone(), result: result.clone() }),
                false if is_higher_order => this.higher_order_body(&result, 2),
                false => this.block(&result, 3),
            });
            Function { name, home, style, annotation, is_recursive, parameters, default, body }
        });
        self.program.functions.push(function);
    }

    /// The types of the parameters after the first, and of the result.
    fn signature(&mut self) -> (Vec<Type>, Type) {
        let others = (0..self.rng.usize(..4)).map(|_| self.any_type()).collect();
        let result = self.any_type();
        (others, if result.can_be_member() && self.chance(20) { result.optional() } else { result })
    }

    /// The name, the style and the type of the first parameter.
    fn function_head(&mut self, id: FunctionId, home: Home, is_higher_order: bool) -> (FunctionId, Style, Type) {
        if is_higher_order {
            return (id, Style::Plain, self.pick(&[self.input(), self.input(), INT, Type::Parameter]));
        }
        let first = self.type_where(|ty| ty.can_be_member());
        let set: Vec<_> =
            self.program.functions.iter().filter(|it| it.home == home && it.style == Style::Overloaded).collect();
        if let Some(name) = set.first().map(|it| it.name) {
            if set.iter().all(|it| it.parameters[0].1 != first) {
                return (name, Style::Overloaded, first);
            }
        } else if self.chance(20) {
            return (id, Style::Overloaded, first);
        }
        if home == Home::BasePackage && matches!(&first, Type::Named(_, arguments) if arguments.is_empty()) {
            return (id, Style::Method, first);
        }
        (id, Style::Plain, self.pick(&[first.clone(), first, Type::Parameter, Type::Parameter, INT]))
    }

    /// Counts its first parameter down. It may call itself as its last act, or from a closure.
    fn recursive_body(&mut self, signature: Signature) -> Expr {
        let (count, result) = (Op::Var(signature.parameters[0].0).of(&INT, []), &signature.result.clone());
        let is_done = Op::Binary(Binary::Le).of(&Type::Bool, [count, Expr::int(0)]);
        let leave = Expr::block(vec![Op::Return.statement([self.expr(result, 1)])], Expr::unit());
        let mut statements = vec![Op::If.statement([is_done, leave, Expr::unit()])];
        self.recursion = Some(signature.clone());
        let value = if self.is_step_or_its_result(result) {
            self.higher_order_body(result, 2)
        } else {
            statements.extend([self.statement(2), self.statement(2)]);
            let call = self.recursive_call(&signature, 1);
            if self.chance(50) {
                call
            } else {
                statements.push(self.declared(call));
                self.expr(result, 2)
            }
        };
        self.recursion = None;
        Expr::block(statements, value)
    }

    fn recursive_call(&mut self, signature: &Signature, depth: usize) -> Expr {
        // The arguments make no such call, or there might be no end to them.
        let recursion = self.recursion.take();
        let count = Op::Var(signature.parameters[0].0).of(&INT, []);
        let mut arguments = vec![Op::Binary(Binary::Sub).of(&INT, [count, Expr::int(1)])];
        arguments.extend(signature.parameters[1..].iter().map(|(_, ty)| self.expr(ty, depth)));
        self.recursion = recursion;
        Op::Call(signature.id).of(&signature.result, arguments)
    }

    fn fresh_name(&mut self) -> VarId {
        self.names += 1;
        VarId(self.names)
    }

    fn declare(&mut self, ty: &Type, access: Access) -> VarId {
        let id = self.fresh_name();
        self.variables.push(Variable { id, ty: ty.clone(), access });
        id
    }

    /// A `let`, whose variable is in scope from now on.
    fn declared(&mut self, value: Expr) -> Expr {
        Op::Let(Pattern::Bind(self.declare(&value.ty, Access::Assignable)), Annotation::Omitted).statement([value])
    }

    /// A `let` and its variable, which no other code finds.
    fn bound(&mut self, value: Expr) -> (Expr, Expr) {
        let id = self.fresh_name();
        let variable = Op::Var(id).of(&value.ty, []);
        (Op::Let(Pattern::Bind(id), Annotation::Omitted).statement([value]), variable)
    }

    fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let length = self.variables.len();
        let result = work(self);
        self.variables.truncate(length);
        result
    }

    fn in_body(&mut self, result: &Type, work: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let outer = std::mem::replace(&mut self.body, Body { result: Some(result.clone()), loops: Vec::new() });
        let body = work(self);
        self.body = outer;
        body
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evaluate::{Panic, evaluate};
    use crate::model::{Lines, Passage, Section, Test};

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

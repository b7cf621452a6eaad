//! Makes a well-typed program from a seed: its types, globals, functions and `main`.

mod control;
mod expr;
mod paths;
mod types;
mod values;

use std::collections::BTreeMap;
use std::rc::Rc;

use fastrand::Rng;

use self::paths::Route;
use crate::evaluate::evaluate;
use crate::model::{
    Annotation, Binary, Expr, Function, FunctionId, Home, INT, Op, Pattern, Program, Style, Type, VarId,
};

const FUNCTIONS: usize = 8;
const STATEMENTS: usize = 12;

pub fn generate(seed: u64) -> Program {
    let mut rng = Rng::with_seed(seed);
    let (data, globals, functions) = Default::default();
    let program = Program { seed, data, globals, functions, main: Expr::unit(), is_split: rng.u8(..100) < 30 };
    let (pool, routes, variables, body) = Default::default();
    let mut generator = Generator { rng, program, pool, routes, variables, names: 0, body };
    generator.declare_types();
    (0..3).for_each(|_| generator.declare_global());
    (0..FUNCTIONS).for_each(|index| generator.declare_function(FunctionId(index)));
    generator.declare_main();
    generator.program
}

struct Generator {
    rng: Rng,
    program: Program,
    /// The types that this program favours, so that an expression often finds a variable of its type.
    pool: Vec<Type>,
    routes: BTreeMap<Type, Rc<[Route]>>,
    variables: Vec<Variable>,
    names: usize,
    body: Body,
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
    Assignable,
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
        let (name, style, first) = self.function_head(id, home);
        let is_recursive = first == INT && style != Style::Overloaded;
        let function = self.scoped(|this| {
            let is_fixed = is_recursive || first == Type::Parameter || style == Style::Method;
            let access = if is_fixed { Access::ReadOnly } else { Access::Assignable };
            let mut parameters = vec![(this.declare(&first, access), first)];
            for _ in 0..this.rng.usize(..4) {
                let ty = this.any_type();
                parameters.push((this.declare(&ty, Access::Assignable), ty));
            }
            let result = this.any_type();
            let result = if result.can_be_member() && this.chance(20) { result.optional() } else { result };
            let body = this.in_body(&result, |this| match is_recursive {
                true => this.recursive_body(id, &parameters, &result),
                false => this.block(&result, 3),
            });
            Function { name, home, style, parameters, body }
        });
        self.program.functions.push(function);
    }

    /// The name, the style and the type of the first parameter.
    fn function_head(&mut self, id: FunctionId, home: Home) -> (FunctionId, Style, Type) {
        let first = self.type_where(|ty| ty.can_be_member());
        let set: Vec<_> =
            self.program.functions.iter().filter(|it| it.home == home && it.style == Style::Overloaded).collect();
        if let Some(name) = set.first().map(|it| it.name) {
            if set.iter().all(|it| it.parameters[0].1 != first) {
                return (name, Style::Overloaded, first);
            }
        } else if self.chance(12) {
            return (id, Style::Overloaded, first);
        }
        if home == Home::BasePackage && matches!(&first, Type::Named(_, arguments) if arguments.is_empty()) {
            return (id, Style::Method, first);
        }
        let style = self.pick(&[Style::Inferred, Style::Annotated]);
        (id, style, self.pick(&[first.clone(), first, Type::Parameter, Type::Parameter, INT]))
    }

    /// Counts its first parameter down, and may call itself as its last act.
    fn recursive_body(&mut self, id: FunctionId, parameters: &[(VarId, Type)], result: &Type) -> Expr {
        let count = Op::Var(parameters[0].0).of(&INT, []);
        let is_done = Op::Binary(Binary::Le).of(&Type::Bool, [count.clone(), Expr::int(0)]);
        let leave = Expr::block(vec![Op::Return.statement([self.expr(result, 1)])], Expr::unit());
        let mut statements =
            vec![Op::If.statement([is_done, leave, Expr::unit()]), self.statement(2), self.statement(2)];
        let mut arguments = vec![Op::Binary(Binary::Sub).of(&INT, [count, Expr::int(1)])];
        arguments.extend(parameters[1..].iter().map(|(_, ty)| self.expr(ty, 1)));
        let call = Op::Call(id).of(result, arguments);
        if self.chance(50) {
            return Expr::block(statements, call);
        }
        let pattern = Pattern::Bind(self.declare(result, Access::Assignable));
        statements.push(Op::Let(pattern, Annotation::Omitted).statement([call]));
        Expr::block(statements, self.expr(result, 2))
    }

    /// Keeps the statements that run to their end, and at times a last one that panics.
    fn declare_main(&mut self) {
        self.program.main = Expr::block(Vec::new(), Expr::unit());
        for round in 0..STATEMENTS * 2 {
            let known = self.variables.len();
            let statement = match round {
                ..4 => self.declaration(2),
                4..STATEMENTS => self.statement(3),
                _ => match self.variables.get(round - STATEMENTS).filter(|it| it.ty.is_printable()) {
                    Some(variable) => Op::Print.statement([Op::Var(variable.id).of(&variable.ty, [])]),
                    None => continue,
                },
            };
            let end = self.program.main.operands.len() - 1;
            self.program.main.operands.insert(end, statement);
            match evaluate(&self.program).map(|it| it.panic) {
                Some(None) => {}
                Some(Some(_)) if round > STATEMENTS / 2 && self.chance(30) => break,
                _ => {
                    self.program.main.operands.remove(end);
                    self.variables.truncate(known);
                }
            }
        }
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

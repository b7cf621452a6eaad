//! Kernels: small functions of the kinds that a release build rewrites most. Each is tried on inputs at its edges.

mod heads;
mod known;
mod locals;
mod loops;
mod numbers;
mod objects;
mod parts;
mod scope;
mod shapes;
mod sharing;
mod trials;

use fastrand::Rng;

use super::{Dice, Generator, terms};
use crate::evaluate::passes;
use crate::model::{Annotation, Expr, Function, FunctionId, Home, INT, IntType, Op, Pattern, Style, Type};

/// How many seeds in a row give kernels of one type, which share the code that tries them.
const RUN_OF_SEEDS: u64 = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kernel {
    Loops,
    /// Structs, and stacks of unions. It declares types of its own.
    Objects,
    /// Loops that run in a parallel section, on lists of which some are shared.
    SharedLoops,
}

/// The variables that [`crate::model::Trial`] describes.
#[derive(Clone)]
struct Parameters {
    lists: [Expr; 3],
    n: Expr,
    k: Expr,
    x: Expr,
}

/// Declares a kernel, and gives the statement that tries it.
pub(super) fn tried(maker: &mut Generator, kernel: Kernel) -> Expr {
    let [input, output] = element_types(maker.program.seed / RUN_OF_SEEDS);
    let lists = [&input, &input, &output].map(|ty| variable(maker, &Type::list(ty.clone())));
    let [n, k, x] = [&INT, &INT, &input].map(|ty| variable(maker, ty));
    let all = [&lists[..], &[n.clone(), k.clone(), x.clone()]].concat();
    let parameters = Parameters { lists, n, k, x };
    let body = match kernel {
        Kernel::Loops | Kernel::SharedLoops => loops::body(maker, &parameters),
        Kernel::Objects if maker.rng.chance(30) => parts::body(maker, &parameters),
        Kernel::Objects => objects::body(maker, &parameters),
    };
    let mut value = function_value(maker, &all, body);
    let mut trials = trials::chosen(&mut maker.rng, &maker.program, &value);
    if kernel == Kernel::SharedLoops {
        let body = sharing::body(maker, &parameters, value);
        value = function_value(maker, &all, body);
        trials.retain(|trial| passes(&maker.program, &value, trial, 1).is_some());
    }
    if trials.is_empty() { tried(maker, kernel) } else { Op::Trials(trials).statement([value]) }
}

fn function_value(maker: &mut Generator, parameters: &[Expr], body: Expr) -> Expr {
    let ty = Type::function(Vec::from_iter(parameters.iter().map(|it| it.ty.clone())), body.ty.clone());
    Op::Function(function(maker, parameters, body)).of(&ty, [])
}

fn element_types(run: u64) -> [Type; 2] {
    let mut rng = Rng::with_seed(run);
    let [input, other] = [(); 2].map(|()| match rng.u8(..16) {
        0 => Type::Real,
        1 => rng.choice([Type::Real, Type::F32]).unwrap_or(INT),
        2..6 => INT,
        _ => Type::Int(IntType { bits: 8 << rng.u32(..4), is_signed: rng.bool() }),
    });
    [input.clone(), if rng.u8(..3) == 0 { other } else { input }]
}

/// One that the generator of other code does not see.
fn variable(maker: &mut Generator, ty: &Type) -> Expr {
    Op::Var(maker.variables.fresh_name()).of(ty, [])
}

/// The parameters are variables.
fn function(maker: &mut Generator, parameters: &[Expr], body: Expr) -> FunctionId {
    let name = FunctionId(maker.program.functions.len());
    maker.program.functions.push(Function {
        name,
        home: Home::Root,
        style: Style::Plain,
        annotation: Annotation::Written,
        is_recursive: false,
        parameters: parameters.iter().map(|it| (terms::name(it), it.ty.clone())).collect(),
        default: None,
        body,
    });
    name
}

/// Calls a new function, whose body `make` gives for its parameters.
fn call_to_new(
    maker: &mut Generator,
    arguments: Vec<Expr>,
    make: impl FnOnce(&mut Generator, &[Expr]) -> Expr,
) -> Expr {
    let parameters = Vec::from_iter(arguments.iter().map(|it| variable(maker, &it.ty)));
    let body = make(maker, &parameters);
    let ty = body.ty.clone();
    Op::Call(function(maker, &parameters, body)).of(&ty, arguments)
}

/// Adds a `let` to the statements, and gives its variable.
fn hold(maker: &mut Generator, statements: &mut Vec<Expr>, value: Expr) -> Expr {
    let (declaration, variable) = maker.variables.bound(value);
    statements.push(declaration);
    variable
}

fn for_each(maker: &mut Generator, variable: &Expr, walked: Expr, body: Expr) -> Expr {
    Op::For(maker.variables.fresh_name(), Pattern::Bind(terms::name(variable))).statement([walked, body])
}

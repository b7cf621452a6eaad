//! Globals and named functions.

use super::terms::when;
use super::{Access, Dice, Generator, higher_order};
use crate::model::{Annotation, Binary, Expr, Function, FunctionId, Home, INT, Op, Style, Type, VarId};

/// How many a program has at most, besides its kernels.
pub(super) const FUNCTIONS: usize = 8;

#[derive(Clone)]
pub(super) struct Signature {
    id: FunctionId,
    parameters: Vec<(VarId, Type)>,
    pub result: Type,
}

pub(super) fn declare_global(maker: &mut Generator) {
    let ty = maker.any_type();
    // An initialiser that sees no variable and runs no code cannot show whether the global was reached.
    let others = std::mem::take(&mut maker.variables.visible);
    let value = maker.construct(&ty, 0);
    maker.variables.visible = others;
    let id = maker.variables.declare(&ty, Access::Assignable);
    maker.program.globals.push((id, value));
}

pub(super) fn declare_function(maker: &mut Generator, id: FunctionId) {
    let home = [Home::BasePackage, Home::MiddlePackage, Home::Module, Home::Root][id.0 * 4 / FUNCTIONS];
    let is_higher_order = maker.rng.chance(45);
    let (name, style, first) = function_head(maker, id, home, is_higher_order);
    let annotation = if maker.rng.chance(70) { Annotation::Written } else { Annotation::Omitted };
    let is_recursive = first == INT && style == Style::Plain && maker.rng.chance(70);
    let function = maker.scoped(|maker| {
        let is_fixed = is_recursive || first == Type::Parameter || style == Style::Method;
        let access = if is_fixed { Access::ReadOnly } else { Access::Assignable };
        let mut parameters = vec![(maker.variables.declare(&first, access), first.clone())];
        let (others, result) =
            if is_higher_order { maker.steps.signature(&mut maker.rng, &first) } else { signature(maker) };
        parameters.extend(others.into_iter().map(|ty| (maker.variables.declare(&ty, Access::Assignable), ty)));
        let default = default_for(maker, &parameters);
        let body = maker.in_body(&result, |maker| match is_recursive {
            true => recursive_body(maker, Signature { id, parameters: parameters.clone(), result: result.clone() }),
            false if is_higher_order => higher_order::body(maker, &result, 2),
            false => maker.block(&result, 3),
        });
        Function { name, home, style, annotation, is_recursive, parameters, default, body }
    });
    maker.program.functions.push(function);
}

/// The types of the parameters after the first, and of the result.
fn signature(maker: &mut Generator) -> (Vec<Type>, Type) {
    let others = (0..maker.rng.usize(..4)).map(|_| maker.any_type()).collect();
    let result = maker.any_type();
    (others, if result.can_be_member() && maker.rng.chance(20) { result.optional() } else { result })
}

/// The name, the style and the type of the first parameter.
fn function_head(
    maker: &mut Generator,
    id: FunctionId,
    home: Home,
    is_higher_order: bool,
) -> (FunctionId, Style, Type) {
    if is_higher_order {
        return (id, Style::Plain, maker.rng.pick(&[maker.steps.input(), maker.steps.input(), INT, Type::Parameter]));
    }
    let first = maker.type_where(|ty| ty.can_be_member());
    let set: Vec<_> =
        maker.program.functions.iter().filter(|it| it.home == home && it.style == Style::Overloaded).collect();
    if let Some(name) = set.first().map(|it| it.name) {
        if set.iter().all(|it| it.parameters[0].1 != first) {
            return (name, Style::Overloaded, first);
        }
    } else if maker.rng.chance(20) {
        return (id, Style::Overloaded, first);
    }
    if home == Home::BasePackage && matches!(&first, Type::Named(_, arguments) if arguments.is_empty()) {
        return (id, Style::Method, first);
    }
    (id, Style::Plain, maker.rng.pick(&[first.clone(), first, Type::Parameter, Type::Parameter, INT]))
}

/// Counts its first parameter down. It may call itself as its last act, or from a closure.
fn recursive_body(maker: &mut Generator, signature: Signature) -> Expr {
    let (count, result) = (Op::Var(signature.parameters[0].0).of(&INT, []), &signature.result.clone());
    let is_done = Op::Binary(Binary::Le).of(&Type::Bool, [count, Expr::int(0)]);
    let mut statements = vec![when(is_done, Op::Return.statement([maker.expr(result, 1)]))];
    maker.recursion = Some(signature.clone());
    let value = if maker.steps.is_step_or_its_result(result) {
        higher_order::body(maker, result, 2)
    } else {
        statements.extend([maker.statement(2), maker.statement(2)]);
        let call = recursive_call(maker, &signature, 1);
        if maker.rng.chance(50) {
            call
        } else {
            statements.push(maker.variables.declared(call));
            maker.expr(result, 2)
        }
    };
    maker.recursion = None;
    Expr::block(statements, value)
}

pub(super) fn recursive_call(maker: &mut Generator, signature: &Signature, depth: usize) -> Expr {
    // The arguments make no such call, or there might be no end to them.
    let recursion = maker.recursion.take();
    let count = Op::Var(signature.parameters[0].0).of(&INT, []);
    let mut arguments = vec![Op::Binary(Binary::Sub).of(&INT, [count, Expr::int(1)])];
    arguments.extend(signature.parameters[1..].iter().map(|(_, ty)| maker.expr(ty, depth)));
    maker.recursion = recursion;
    Op::Call(signature.id).of(&signature.result, arguments)
}

/// For the last of a function's parameters, which are the newest variables.
fn default_for(maker: &mut Generator, parameters: &[(VarId, Type)]) -> Option<Expr> {
    let [_, .., (_, ty)] = parameters else { return None };
    (ty.is_printable() && maker.rng.chance(50)).then_some(())?;
    let earlier = maker.variables.visible
        [maker.variables.visible.len() - parameters.len()..maker.variables.visible.len() - 1]
        .to_vec();
    let all = std::mem::replace(&mut maker.variables.visible, earlier);
    let default = maker.expr(ty, 0);
    maker.variables.visible = all;
    Some(default)
}

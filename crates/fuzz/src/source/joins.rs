//! Leaves it to inference to make a `T?`, wherever a `T` and a nil are sure to be joined.

use crate::model::{Expr, Op, Program, Type};

pub fn left_to_inference(program: &Program) -> Program {
    let mut program = program.clone();
    if program.has_unreachable_values() {
        return program;
    }
    for function in &mut program.functions {
        visit(&mut function.body);
        // What a recursive function seems to give may come only from itself, so its base case keeps the whole type.
        join_results(&mut function.body, if function.is_recursive { Results::Last } else { Results::All });
    }
    visit(&mut program.main);
    program
}

#[derive(PartialEq)]
enum Results {
    All,
    Last,
}

fn visit(expr: &mut Expr) {
    expr.operands.iter_mut().for_each(visit);
    match (&expr.op, &mut expr.operands[..]) {
        (Op::Closure(..), [body]) => join_results(body, Results::All),
        (Op::If, [condition, then, otherwise])
            if !condition.may_be_constant() && make_the_union(&[given(then), given(otherwise)], &expr.ty) =>
        {
            leave_unconverted(then);
            leave_unconverted(otherwise);
        }
        _ => {}
    }
}

fn join_results(body: &mut Expr, results: Results) {
    let mut sources = vec![given(body)];
    early_results(body, &mut sources);
    if make_the_union(&sources, &body.ty) {
        leave_unconverted(body);
        if results == Results::All {
            leave_returns_unconverted(body);
        }
    }
}

fn make_the_union(sources: &[Type], union: &Type) -> bool {
    union.present().is_some() && Type::union(sources.iter().cloned()) == *union
}

/// The types that `return` and `?` surely give.
fn early_results(expr: &Expr, found: &mut Vec<Type>) {
    match (&expr.op, &expr.operands[..]) {
        (Op::Closure(..), _) => return,
        (Op::Return, [value]) => found.push(given(value)),
        (Op::Try, [value]) if value.ty.is_union() => found.push(Type::Nil),
        _ => {}
    }
    expr.live_operands().iter().for_each(|operand| early_results(operand, found));
}

/// The type of the value once it is left unconverted.
fn given(expr: &Expr) -> Type {
    match (&expr.op, &expr.operands[..]) {
        (Op::Block, [.., value]) => given(value),
        (Op::Widen, [value]) if is_nil_or_the_rest(&value.ty, &expr.ty) => value.ty.clone(),
        _ => expr.ty.clone(),
    }
}

fn leave_unconverted(expr: &mut Expr) {
    match (&expr.op, &mut expr.operands[..]) {
        (Op::Block, [.., value]) => leave_unconverted(value),
        (Op::Widen, [value]) if is_nil_or_the_rest(&value.ty, &expr.ty) => expr.op = Op::Join,
        _ => {}
    }
}

fn leave_returns_unconverted(expr: &mut Expr) {
    match (&expr.op, &mut expr.operands[..]) {
        (Op::Closure(..), _) => return,
        (Op::Return, [value]) => leave_unconverted(value),
        _ => {}
    }
    expr.operands.iter_mut().for_each(leave_returns_unconverted);
}

fn is_nil_or_the_rest(part: &Type, union: &Type) -> bool {
    *part == Type::Nil || union.present().as_ref() == Some(part)
}

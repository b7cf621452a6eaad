//! Makes a failing program smaller while it goes on failing in the same way.

use std::collections::BTreeSet;

use crate::model::{Annotation, Expr, FunctionId, Literal, Op, Program, Type};

pub fn shrink(mut program: Program, mut still_fails: impl FnMut(&Program) -> bool) -> Program {
    let mut attempt = |program: &mut Program, change: &dyn Fn(&mut Program)| {
        let mut candidate = program.clone();
        change(&mut candidate);
        let is_better = declares_all_names(&candidate) && still_fails(&candidate);
        if is_better {
            *program = candidate;
        }
        is_better
    };
    if program.is_split {
        attempt(&mut program, &|it| it.is_split = false);
    }
    loop {
        let before = size(&program);
        let functions = (0..program.functions.len()).rev().map(|it| Body::Function(FunctionId(it)));
        for body in [Body::Main].into_iter().chain(functions) {
            if !matches!(body, Body::Function(id) if !program.reached_functions().contains(&id)) {
                shrink_at(&mut program, body, &[], &mut attempt);
            }
        }
        for index in (0..program.globals.len()).rev() {
            attempt(&mut program, &|it| _ = it.globals.remove(index));
        }
        if size(&program) == before {
            return program;
        }
    }
}

#[derive(Clone, Copy)]
enum Body {
    Main,
    Function(FunctionId),
}

/// `path` leads from the body through operands.
fn shrink_at(
    program: &mut Program,
    body: Body,
    path: &[usize],
    attempt: &mut impl FnMut(&mut Program, &dyn Fn(&mut Program)) -> bool,
) {
    while replacements(node(program, body, path))
        .iter()
        .any(|new| attempt(program, &|it| *node(it, body, path) = new.clone()))
    {}
    let expr = node(program, body, path).clone();
    if matches!(expr.op, Op::Block) {
        for index in (0..expr.operands.len() - 1).rev() {
            attempt(program, &|it| _ = node(it, body, path).operands.remove(index));
        }
    }
    if let Op::Trials(trials) = &expr.op {
        let alone = |trial| Op::Trials(vec![trial]);
        _ = trials.len() > 1
            && trials.iter().any(|trial| attempt(program, &|it| node(it, body, path).op = alone(*trial)));
    }
    let count = node(program, body, path).operands.len();
    let free = match expr.op {
        // The target of an assignment has to stay a place, and a jump a jump.
        Op::Assign(_) | Op::Leave => 1..count,
        // The index decides the type.
        Op::Position => 0..1,
        Op::Fill(_) => {
            let last = expr.operands[0].operands.len() - 1;
            return shrink_at(program, body, &[path, &[0, last]].concat(), attempt);
        }
        _ => 0..count,
    };
    for index in free {
        shrink_at(program, body, &[path, &[index]].concat(), attempt);
    }
}

fn node<'a>(program: &'a mut Program, body: Body, path: &[usize]) -> &'a mut Expr {
    let root = match body {
        Body::Main => &mut program.main,
        Body::Function(id) => &mut program.functions[id.0].body,
    };
    path.iter().fold(root, |expr, &index| &mut expr.operands[index])
}

/// Smaller expressions of the same type, the smallest first.
fn replacements(expr: &Expr) -> Vec<Expr> {
    let literal = match expr.ty {
        _ if expr.operands.is_empty() || matches!(expr.op, Op::Join) => return Vec::new(),
        Type::Bool => Some(Literal::Bool(false)),
        Type::Int(int) => Some(Literal::Int(1, int)),
        Type::Real => Some(Literal::Real(1.0)),
        Type::Str => Some(Literal::Str("a")),
        _ => None,
    };
    let is_whole = |it: &&Expr| {
        !matches!(
            it.op,
            Op::Let(..)
                | Op::LetOpen(..)
                | Op::Join
                | Op::Literal(Literal::Unit)
                | Op::Return
                | Op::Closure(_, Annotation::Omitted)
        )
    };
    let mut inner: Vec<_> =
        parts_outside_closures(expr).into_iter().filter(|it| it.ty == expr.ty).filter(is_whole).collect();
    inner.sort_by_key(|it| it.descendants().len());
    if inner.len() > 3 {
        inner.drain(1..inner.len() - 2);
    }
    literal.map(Expr::from).into_iter().chain(inner.into_iter().cloned()).collect()
}

/// A `return` in a closure would mean something else outside it.
fn parts_outside_closures(expr: &Expr) -> Vec<&Expr> {
    let operands = expr.operands.iter().filter(|_| !matches!(expr.op, Op::Closure(..)));
    operands.flat_map(|it| [vec![it], parts_outside_closures(it)].concat()).collect()
}

fn size(program: &Program) -> usize {
    program.nodes().len()
}

/// Names are unique, and a change only removes or lifts code: so a name that is still declared is still in scope.
fn declares_all_names(program: &Program) -> bool {
    let parameters = program.functions.iter().flat_map(|it| &it.parameters).map(|(id, _)| *id);
    let mut declared: BTreeSet<_> = parameters.chain(program.globals.iter().map(|(id, _)| *id)).collect();
    let nodes = program.nodes();
    let is_filled = |id: &_| nodes.iter().any(|it| matches!(&it.op, Op::Fill(other) if other == id));
    nodes.iter().all(|expr| {
        match &expr.op {
            Op::Var(id) | Op::Break(id) | Op::Continue(id) => return declared.contains(id),
            Op::LetOpen(id, _) => return is_filled(id) && declared.insert(*id),
            Op::Let(pattern, _) => declared.extend(pattern.variables()),
            Op::For(label, pattern) => declared.extend(pattern.variables().into_iter().chain([*label])),
            Op::While(id) | Op::Loop(id) | Op::Narrow(id, _) | Op::Conditions(id) => declared.extend([*id]),
            Op::Match(patterns) => declared.extend(patterns.iter().flat_map(|it| it.variables())),
            Op::Closure(names, _) => declared.extend(names),
            _ => {}
        }
        true
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evaluate::evaluate;
    use crate::generate::{Kind, generate};
    use crate::model::Lines;

    #[test]
    fn a_program_that_prints_shrinks_to_a_few_nodes() {
        let prints =
            |program: &Program| evaluate(program, &Lines::new()).is_some_and(|expected| !expected.output.is_empty());
        let programs = [1, 2, 4].map(|seed| generate(Kind::Mixed, seed));
        let before: usize = programs.iter().map(size).sum();
        let after: usize = programs.into_iter().map(|program| size(&shrink(program, prints))).sum();
        assert!(before > 100 && after < before / 10, "from {before} nodes to {after}");
    }
}

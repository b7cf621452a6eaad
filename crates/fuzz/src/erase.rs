//! Takes the annotations off a program's functions and closures, wherever that cannot change its meaning.
//!
//! A named function takes its types from each call. A function *value* has one type, and a parameter that nothing fills
//! in is `never`. So a value loses its annotations only where something is sure to call it or to write its type.
//! A returned closure that converts its parameter to a union keeps them too, since it could be inferred to take that
//! union.

use crate::model::{Annotation, Expr, Op, Pattern, Program, Type, VarId};

pub fn erase(program: &Program) -> Program {
    let (original, mut program) = (program, Program { is_erased: true, ..program.clone() });
    let mut eraser = Eraser::new(original);
    for function in &mut program.functions {
        function.annotation = Annotation::Omitted;
        eraser.may_return_closures = !function.body.ty.is_printable();
        // Each call of the function settles its result.
        eraser.expr(&mut function.body, Place::Settles);
        let is_called = |(id, _): &(VarId, Type)| eraser.calls(&function.body, *id);
        eraser.called_parameters.push(function.parameters.iter().map(is_called).collect());
    }
    eraser.may_return_closures = false;
    program.globals.iter_mut().for_each(|(_, value)| eraser.expr(value, Place::Settles));
    eraser.expr(&mut program.main, Place::LeavesOpen);
    program
}

/// The erased program, which is accepted only if its calls give the types that the annotations would have.
pub fn erase_and_confirm(program: &Program) -> Program {
    let mut program = erase(program);
    if !program.has_unreachable_values() {
        program.functions.iter_mut().for_each(|function| confirm(&mut function.body));
        confirm(&mut program.main);
    }
    program
}

fn confirm(expr: &mut Expr) {
    expr.operands.iter_mut().for_each(confirm);
    let is_closed =
        expr.ty.is_printable() && !expr.ty.mentions(&|it| matches!(it, Type::Parameter | Type::Unfilled(_)));
    if matches!(expr.op, Op::Call(_) | Op::Apply) && is_closed {
        expr.wrap(Op::Confirm);
    }
}

/// What an expression's place does to the parameter types of the function values in it.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Settles,
    LeavesOpen,
}

struct Eraser<'a> {
    original: &'a Program,
    /// For each function so far, which of its parameters it is sure to call.
    called_parameters: Vec<Vec<bool>>,
    trusts_places: bool,
    /// Of the function that is being erased.
    may_return_closures: bool,
}

impl<'a> Eraser<'a> {
    fn new(original: &'a Program) -> Self {
        Eraser {
            original,
            called_parameters: Vec::new(),
            may_return_closures: false,
            trusts_places: !original.has_unreachable_values(),
        }
    }

    fn expr(&self, expr: &mut Expr, place: Place) {
        let place = if self.trusts_places { place } else { Place::LeavesOpen };
        for index in 0..expr.operands.len() {
            let inner = self.place_of_operand(expr, index, place);
            self.expr(&mut expr.operands[index], inner);
        }
        let is_settled = place == Place::Settles && !(self.may_return_closures && self.may_widen_a_parameter(expr));
        match (&mut expr.op, place) {
            (Op::Closure(_, annotation), _) if is_settled => *annotation = Annotation::Omitted,
            (Op::Function(_) | Op::Call(_), Place::LeavesOpen) if !expr.ty.is_printable() => expr.wrap(Op::Ascribe),
            _ => {}
        }
    }

    fn place_of_operand(&self, expr: &Expr, index: usize, place: Place) -> Place {
        let settles = match (&expr.op, &expr.operands[index..]) {
            (Op::Tuple | Op::List | Op::Fields(_) | Op::If, _) | (Op::Block, [_]) => return place,
            // A `let` passes its place on to its value.
            (Op::Let(_, Annotation::Omitted), _) => return place,
            (Op::Block, [Expr { op: Op::Let(Pattern::Bind(id), _), operands, .. }, rest @ ..]) => {
                !operands[0].ty.is_printable() && rest.iter().any(|it| self.calls(it, *id))
            }
            (Op::Let(_, Annotation::Written), _) => true,
            (Op::Apply, _) => index == 0,
            (Op::Call(id), _) => self.is_called(id.0, index),
            _ => false,
        };
        if settles { Place::Settles } else { Place::LeavesOpen }
    }

    /// Whether the closure, or a function that it reaches, converts a value of a parameter's type to a union.
    fn may_widen_a_parameter(&self, closure: &Expr) -> bool {
        let Type::Function(parameters, _) = &closure.ty else { return false };
        let is_conversion = |it: &&Expr| matches!(it.op, Op::Widen | Op::Join);
        let mut conversions = self.original.nodes_from(closure).into_iter().filter(is_conversion);
        conversions.any(|it| parameters.contains(&it.operands[0].ty))
    }

    fn is_called(&self, function: usize, parameter: usize) -> bool {
        self.called_parameters.get(function).is_some_and(|it| it[parameter])
    }

    /// Whether code that is surely checked calls the variable, or the elements of that list.
    fn calls(&self, expr: &Expr, id: VarId) -> bool {
        let is_it = |expr: &Expr| matches!(expr.op, Op::Var(other) if other == id);
        let here = match (&expr.op, &expr.operands[..]) {
            (Op::Apply, [Expr { op: Op::Index, operands, .. }, ..]) => is_it(&operands[0]),
            (Op::Apply, [callee, ..]) => is_it(callee),
            (Op::For(_, Pattern::Bind(element)), [list, body]) => is_it(list) && self.calls(body, *element),
            (Op::Call(callee), arguments) => {
                arguments.iter().enumerate().any(|(index, it)| is_it(it) && self.is_called(callee.0, index))
            }
            _ => false,
        };
        here || expr.live_operands().iter().any(|it| self.calls(it, id))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::{Kind, generate};
    use crate::model::{INT, Literal};

    /// The annotation of `f` in `let f = |n: int| 1; if <condition> { f(2); }`, once that is erased.
    fn annotation_when_called_under(condition: Expr) -> Annotation {
        let (f, ty) = (VarId(0), Type::function([INT], INT));
        let closure = Op::Closure(vec![VarId(1)], Annotation::Written).of(&ty, [Expr::int(1)]);
        let call = Expr::block(vec![Op::Apply.of(&INT, [Op::Var(f).of(&ty, []), Expr::int(2)])], Expr::unit());
        let declaration = Op::Let(Pattern::Bind(f), Annotation::Omitted).statement([closure]);
        let mut body = Expr::block(vec![declaration], Op::If.statement([condition, call, Expr::unit()]));
        Eraser::new(&Program { main: body.clone(), ..generate(Kind::Mixed, 0) }).expr(&mut body, Place::LeavesOpen);
        let Op::Closure(_, annotation) = body.operands[0].operands[0].op else { unreachable!() };
        annotation
    }

    #[test]
    fn a_closure_keeps_its_annotations_if_its_only_call_may_be_dead() {
        let no = Expr::from(Literal::Bool(false));
        assert_eq!(annotation_when_called_under(no.clone()), Annotation::Written);
        assert_eq!(annotation_when_called_under(Op::Opaque.of(&Type::Bool, [no])), Annotation::Omitted);
    }
}

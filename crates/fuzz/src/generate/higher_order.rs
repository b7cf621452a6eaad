//! Code in the manner of parser combinators. A *step* is a function of one input that may give nil. Steps are passed
//! to functions and closures that use `?` on what they give, are kept in lists, and are made by other functions.

use fastrand::Rng;

use super::terms::{block, when};
use super::{Access, Dice, Generator, Variable};
use crate::model::{Annotation, Expr, Literal, Method, Op, Pattern, Type};

/// The types of the steps that a program passes around. They all take the same input.
#[derive(Default)]
pub(super) struct Steps(pub Vec<Type>);

impl Steps {
    pub fn input(&self) -> Type {
        self.0[0].parts()[0].clone()
    }

    pub fn is_step_or_its_result(&self, ty: &Type) -> bool {
        self.0.iter().any(|step| step == ty || result_of(step) == ty)
    }

    /// The types of the parameters after the first, and of the result: of a step, or of a function that takes steps.
    pub fn signature(&self, rng: &mut Rng, first: &Type) -> (Vec<Type>, Type) {
        let own = match first {
            Type::Parameter => {
                Type::function([self.input()], Type::Tuple(vec![first.clone(), self.input()]).optional())
            }
            _ => self.any(rng),
        };
        if *first == self.input() && rng.chance(35) {
            return (Vec::new(), result_of(&own).clone());
        }
        let never_nil = Type::function([self.input()], result_of(&own).without(&Type::Nil));
        let choices = [own.clone(), own.clone(), self.any(rng), Type::list(own.clone()), never_nil];
        let others = (0..rng.usize(1..3)).map(|_| rng.pick(&choices)).collect();
        (others, if rng.chance(60) { own } else { result_of(&own).clone() })
    }

    fn any(&self, rng: &mut Rng) -> Type {
        let index = usize::from(rng.chance(30));
        self.0[index].clone()
    }
}

/// For a function that gives a step, or what a step gives.
pub(super) fn body(maker: &mut Generator, result: &Type, depth: usize) -> Expr {
    match result {
        Type::Function(parameters, inner) if maker.rng.chance(80) => {
            maker.closure(parameters, inner, Annotation::Written, depth)
        }
        Type::Function(..) => maker.expr(result, depth),
        _ => fallible_body(maker, result, depth),
    }
}

/// Runs some step, and prints what it gives.
pub(super) fn step_shown(maker: &mut Generator, depth: usize) -> Expr {
    let step = maker.steps.any(&mut maker.rng);
    let result = result_of(&step);
    let call = maker.rng.chance(40).then(|| maker.call_giving(result, depth)).flatten();
    Op::Print.statement([call.unwrap_or_else(|| run_step(maker, &step, depth))])
}

/// For a function or closure whose result may be nil.
pub(super) fn fallible_body(maker: &mut Generator, result: &Type, depth: usize) -> Expr {
    let (present, inner) = (result.without(&Type::Nil), depth.saturating_sub(1));
    maker.scoped(|maker| {
        let mut statements = Vec::from_iter(maker.rng.chance(70).then(|| search(maker, result)).flatten());
        if !statements.is_empty() && maker.rng.chance(60) {
            return Expr::block(statements, nil(result));
        }
        let can_be_tried = |ty: &Type| ty.can_be_member() || ty.present().is_some();
        let input = [maker.steps.input()];
        let takes_input = |ty: &Type| match ty {
            Type::Function(inputs, result) => *inputs == input && can_be_tried(result),
            _ => false,
        };
        let nearest: Vec<_> =
            maker.variables.visible.iter().rev().filter(|it| takes_input(&it.ty)).take(2).cloned().collect();
        for step in nearest {
            if maker.rng.chance(if depth > 0 { 75 } else { 30 }) {
                let call = Op::Apply.of(result_of(&step.ty), [step.read(), next_input(maker)]);
                statements.push(attempt(maker, call));
            }
        }
        let other = match maker.rng.u8(..10) {
            0..5 if statements.is_empty() => Some(consumption(maker)),
            0..3 if depth > 0 => {
                let step = maker.steps.any(&mut maker.rng);
                step_giving(maker, result_of(&step), inner)
            }
            _ => None,
        };
        statements.extend(other.map(|call| attempt(maker, call)));
        match maker.rng.u8(..10) {
            0 => statements.push(maker.statement(inner)),
            1 => statements.push(refusal(maker, result)),
            _ => {}
        }
        let value = match maker.rng.u8(..10) {
            0..3 if depth > 0 => step_giving(maker, result, inner).unwrap_or_else(|| maker.expr(result, inner)),
            roll if roll == 3 || statements.is_empty() => maybe(maker, result, inner),
            _ => maker.expr(&present, inner).widened(result),
        };
        Expr::block(statements, value)
    })
}

/// `if c { value } else { nil }`
pub(super) fn maybe(maker: &mut Generator, ty: &Type, depth: usize) -> Expr {
    let mut branches = [maker.expr(&ty.without(&Type::Nil), depth).widened(ty), nil(ty)];
    if maker.rng.chance(30) {
        branches.reverse();
    }
    let [then, otherwise] = branches;
    Op::If.of(ty, [unknown_condition(maker), then, otherwise])
}

/// `if c { return nil; }`
fn refusal(maker: &mut Generator, result: &Type) -> Expr {
    when(unknown_condition(maker), Op::Return.statement([nil(result)]))
}

/// Gives the rest of the input, or nil: which of them it can give is known only once the input's type is.
fn consumption(maker: &mut Generator) -> Expr {
    let input = maker.steps.input();
    let method = if input == Type::Str { Method::StripPrefix } else { Method::CheckedSub };
    Op::Method(method).of(&input.optional(), [next_input(maker), maker.rng.literal(&input).into()])
}

/// Mostly the one that was bound last.
fn next_input(maker: &mut Generator) -> Expr {
    let input = maker.steps.input();
    let last = maker.variables.visible.iter().rfind(|it| it.ty == input).map(Variable::read);
    last.filter(|_| maker.rng.chance(85)).unwrap_or_else(|| maker.expr(&input, 0))
}

/// `let pattern = call?;`
fn attempt(maker: &mut Generator, call: Expr) -> Expr {
    let value = Op::Try.of(&call.ty.present().unwrap_or(call.ty.clone()), [call]);
    Op::Let(maker.patterns().irrefutable(&value.ty), Annotation::Omitted).statement([value])
}

/// `for step in steps { if let hit = step(input) { return hit; } }`
fn search(maker: &mut Generator, result: &Type) -> Option<Expr> {
    let step = Type::function([maker.steps.input()], result.clone());
    let steps = maker.read(|it| matches!(it, Type::List(element) if **element == step), 0)?;
    let [label, element, id] = [(); 3].map(|()| maker.variables.fresh_name());
    let call = Op::Apply.of(result, [Op::Var(element).of(&step, []), next_input(maker)]);
    let hit = Variable { id, ty: result.without(&Type::Nil), access: Access::ReadOnly }.read();
    let leave = block([Op::Return.statement([hit.widened(result)])]);
    let test = Op::Narrow(id, Type::Nil).statement([call, Expr::unit(), leave]);
    Some(Op::For(label, Pattern::Bind(element)).statement([steps, block([test])]))
}

fn step_giving(maker: &mut Generator, result: &Type, depth: usize) -> Option<Expr> {
    let step = Type::function([maker.steps.input()], result.clone());
    let call = maker.rng.chance(40).then(|| maker.call_giving(result, depth)).flatten();
    call.or_else(|| maker.steps.0.contains(&step).then(|| run_step(maker, &step, depth)))
}

fn run_step(maker: &mut Generator, step: &Type, depth: usize) -> Expr {
    let callee = maker.call_giving(step, depth).unwrap_or_else(|| maker.expr(step, depth));
    Op::Apply.of(result_of(step), [callee, next_input(maker)])
}

fn unknown_condition(maker: &mut Generator) -> Expr {
    let mut condition = maker.comparison(0);
    if condition.may_be_constant() {
        condition.wrap(Op::Opaque);
    }
    condition
}

fn result_of(step: &Type) -> &Type {
    step.parts()[1]
}

fn nil(union: &Type) -> Expr {
    Expr::from(Literal::Nil).widened(union)
}

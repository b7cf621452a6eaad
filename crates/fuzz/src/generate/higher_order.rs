//! Code in the manner of parser combinators. A *step* is a function of one input that may give nil. Steps are passed
//! to functions and closures that use `?` on what they give, are kept in lists, and are made by other functions.

use super::{Access, Generator, Variable};
use crate::model::{Annotation, Expr, INT, Literal, Method, Op, Pattern, Type};

impl Generator {
    pub(super) fn declare_steps(&mut self) {
        let narrow = Type::Int(self.int_type());
        let input = self.pick(&[INT, INT, Type::Str, narrow]);
        let (first, second) = (self.small_type(), self.small_type());
        let other = self.pick(&[input.clone(), Type::Tuple(vec![second, input.clone()])]);
        let results = [Type::Tuple(vec![first, input.clone()]), other];
        self.steps = results.iter().map(|result| Type::function([input.clone()], result.optional())).collect();
        self.pool.extend([self.steps[0].clone(), Type::list(self.steps[0].clone())]);
    }

    pub(super) fn input(&self) -> Type {
        self.steps[0].parts()[0].clone()
    }

    pub(super) fn is_step_or_its_result(&self, ty: &Type) -> bool {
        self.steps.iter().any(|step| step == ty || result_of(step) == ty)
    }

    /// The types of the parameters after the first, and of the result: of a step, or of a function that takes steps.
    pub(super) fn higher_order_signature(&mut self, first: &Type) -> (Vec<Type>, Type) {
        let own = match first {
            Type::Parameter => {
                Type::function([self.input()], Type::Tuple(vec![first.clone(), self.input()]).optional())
            }
            _ => self.step_type(),
        };
        if *first == self.input() && self.chance(35) {
            return (Vec::new(), result_of(&own).clone());
        }
        let never_nil = Type::function([self.input()], result_of(&own).without(&Type::Nil));
        let choices = [own.clone(), own.clone(), self.step_type(), Type::list(own.clone()), never_nil];
        let others = (0..self.rng.usize(1..3)).map(|_| self.pick(&choices)).collect();
        (others, if self.chance(60) { own } else { result_of(&own).clone() })
    }

    /// For a function that gives a step, or what a step gives.
    pub(super) fn higher_order_body(&mut self, result: &Type, depth: usize) -> Expr {
        match result {
            Type::Function(parameters, inner) if self.chance(80) => {
                self.closure(parameters, inner, Annotation::Written, depth)
            }
            Type::Function(..) => self.expr(result, depth),
            _ => self.fallible_body(result, depth),
        }
    }

    /// Runs some step, and prints what it gives.
    pub(super) fn step_shown(&mut self, depth: usize) -> Expr {
        let step = self.step_type();
        let result = result_of(&step);
        let call = self.chance(40).then(|| self.call_giving(result, depth)).flatten();
        Op::Print.statement([call.unwrap_or_else(|| self.run_step(&step, depth))])
    }

    /// For a function or closure whose result may be nil.
    pub(super) fn fallible_body(&mut self, result: &Type, depth: usize) -> Expr {
        let (present, inner) = (result.without(&Type::Nil), depth.saturating_sub(1));
        self.scoped(|this| {
            let mut statements = Vec::from_iter(this.chance(70).then(|| this.search(result)).flatten());
            if !statements.is_empty() && this.chance(60) {
                return Expr::block(statements, nil(result));
            }
            let can_be_tried = |ty: &Type| ty.can_be_member() || ty.present().is_some();
            let takes_input = |ty: &Type| matches!(ty, Type::Function(inputs, result) if *inputs == [this.input()] && can_be_tried(result));
            let nearest: Vec<_> = this.variables.iter().rev().filter(|it| takes_input(&it.ty)).take(2).cloned().collect();
            for step in nearest {
                if this.chance(if depth > 0 { 75 } else { 30 }) {
                    let call = Op::Apply.of(result_of(&step.ty), [step.read(), this.next_input()]);
                    statements.push(this.attempt(call));
                }
            }
            let other = match this.rng.u8(..10) {
                0..5 if statements.is_empty() => Some(this.consumption()),
                0..3 if depth > 0 => {
                    let step = this.step_type();
                    this.step_giving(result_of(&step), inner)
                }
                _ => None,
            };
            statements.extend(other.map(|call| this.attempt(call)));
            match this.rng.u8(..10) {
                0 => statements.push(this.statement(inner)),
                1 => statements.push(this.refusal(result)),
                _ => {}
            }
            let value = match this.rng.u8(..10) {
                0..3 if depth > 0 => this.step_giving(result, inner).unwrap_or_else(|| this.expr(result, inner)),
                roll if roll == 3 || statements.is_empty() => this.maybe(result, inner),
                _ => this.expr(&present, inner).widened(result),
            };
            Expr::block(statements, value)
        })
    }

    /// `if c { value } else { nil }`
    pub(super) fn maybe(&mut self, ty: &Type, depth: usize) -> Expr {
        let mut branches = [self.expr(&ty.without(&Type::Nil), depth).widened(ty), nil(ty)];
        if self.chance(30) {
            branches.reverse();
        }
        let [then, otherwise] = branches;
        Op::If.of(ty, [self.unknown_condition(), then, otherwise])
    }

    /// `if c { return nil; }`
    fn refusal(&mut self, result: &Type) -> Expr {
        let leave = Expr::block(vec![Op::Return.statement([nil(result)])], Expr::unit());
        Op::If.statement([self.unknown_condition(), leave, Expr::unit()])
    }

    /// Gives the rest of the input, or nil: which of them it can give is known only once the input's type is.
    fn consumption(&mut self) -> Expr {
        let input = self.input();
        let method = if input == Type::Str { Method::StripPrefix } else { Method::CheckedSub };
        Op::Method(method).of(&input.optional(), [self.next_input(), self.literal(&input).into()])
    }

    /// Mostly the one that was bound last.
    fn next_input(&mut self) -> Expr {
        let input = self.input();
        let last = self.variables.iter().rfind(|it| it.ty == input).map(Variable::read);
        last.filter(|_| self.chance(85)).unwrap_or_else(|| self.expr(&input, 0))
    }

    /// `let pattern = call?;`
    fn attempt(&mut self, call: Expr) -> Expr {
        let value = Op::Try.of(&call.ty.present().unwrap_or(call.ty.clone()), [call]);
        Op::Let(self.irrefutable(&value.ty), Annotation::Omitted).statement([value])
    }

    /// `for step in steps { if let hit = step(input) { return hit; } }`
    fn search(&mut self, result: &Type) -> Option<Expr> {
        let step = Type::function([self.input()], result.clone());
        let steps = self.read(|it| matches!(it, Type::List(element) if **element == step), 0)?;
        let [label, element, id] = [(); 3].map(|()| self.fresh_name());
        let call = Op::Apply.of(result, [Op::Var(element).of(&step, []), self.next_input()]);
        let hit = Variable { id, ty: result.without(&Type::Nil), access: Access::ReadOnly }.read();
        let leave = Expr::block(vec![Op::Return.statement([hit.widened(result)])], Expr::unit());
        let test = Op::Narrow(id, Type::Nil).statement([call, Expr::unit(), leave]);
        Some(Op::For(label, Pattern::Bind(element)).statement([steps, Expr::block(vec![test], Expr::unit())]))
    }

    fn step_giving(&mut self, result: &Type, depth: usize) -> Option<Expr> {
        let step = Type::function([self.input()], result.clone());
        let call = self.chance(40).then(|| self.call_giving(result, depth)).flatten();
        call.or_else(|| self.steps.contains(&step).then(|| self.run_step(&step, depth)))
    }

    fn run_step(&mut self, step: &Type, depth: usize) -> Expr {
        let callee = self.call_giving(step, depth).unwrap_or_else(|| self.expr(step, depth));
        Op::Apply.of(result_of(step), [callee, self.next_input()])
    }

    fn step_type(&mut self) -> Type {
        let index = usize::from(self.chance(30));
        self.steps[index].clone()
    }

    fn unknown_condition(&mut self) -> Expr {
        let mut condition = self.comparison(0);
        if condition.may_be_constant() {
            condition.wrap(Op::Opaque);
        }
        condition
    }
}

fn result_of(step: &Type) -> &Type {
    step.parts()[1]
}

fn nil(union: &Type) -> Expr {
    Expr::from(Literal::Nil).widened(union)
}

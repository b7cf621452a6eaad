//! Says what a generated program must print, by walking its tree as the language reference describes.

mod library;
mod operators;
mod place;
mod value;

use std::rc::Rc;

use self::place::Place;
use self::value::{LONGEST_TEXT, Shape, Shared, Value, shared};
use crate::model::{Binary, Expr, FunctionId, Literal, Op, Pattern, Program, Type, VarId};

const STEPS: usize = 20_000;
const CHURN_STEPS: usize = 1000;
const DEEPEST_CALL: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expected {
    pub output: String,
    pub panic: Option<Panic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Panic {
    Overflow,
    DivisionByZero,
    OutOfRange,
    NoSuchKey,
    Nil,
}

/// `None` if the program runs too long, or prints a cycle or a string that needs escapes.
pub fn evaluate(program: &Program) -> Option<Expected> {
    let mut machine =
        Machine { program, globals: Vec::new(), scope: Vec::new(), output: String::new(), steps: STEPS, depth: 0 };
    for (id, value) in &program.globals {
        let value = machine.expr(value).ok()?;
        machine.globals.push((*id, shared(value)));
    }
    let panic = match machine.expr(&program.main) {
        Ok(_) => None,
        Err(Stop::Panic(panic)) => Some(panic),
        Err(_) => return None,
    };
    Some(Expected { output: machine.output, panic })
}

impl Panic {
    pub fn words(self) -> &'static str {
        match self {
            Panic::Overflow => "overflow",
            Panic::DivisionByZero => "division by zero",
            Panic::OutOfRange => "out of range",
            Panic::NoSuchKey => "no such key",
            Panic::Nil => "nil",
        }
    }
}

type Outcome<'a, T = Value<'a>> = Result<T, Stop<'a>>;
type Scope<'a> = Vec<(VarId, Shared<Value<'a>>)>;

enum Stop<'a> {
    Break(VarId, Value<'a>),
    Continue(VarId),
    Return(Value<'a>),
    Panic(Panic),
    TooLarge,
}

struct Machine<'a> {
    program: &'a Program,
    globals: Scope<'a>,
    scope: Scope<'a>,
    output: String,
    steps: usize,
    depth: usize,
}

impl<'a> Machine<'a> {
    fn expr(&mut self, expr: &'a Expr) -> Outcome<'a> {
        self.spend(1)?;
        match (&expr.op, &expr.operands[..]) {
            (Op::Closure(parameters, _), [body]) => Ok(Value::Closure(parameters, body, Rc::new(self.scope.clone()))),
            (Op::Binary(op @ (Binary::And | Binary::Or)), [left, right]) => match self.expr(left)? {
                left if left.is_true() == (*op == Binary::Or) => Ok(left),
                _ => self.expr(right),
            },
            (Op::Repeat(count), [element]) => Ok(Value::list(self.all(std::iter::repeat_n(element, *count))?)),
            (Op::IndexOr, [from, key, default]) => {
                Place::element(self.expr(from)?, self.expr(key)?).read().or_else(|_| self.expr(default))
            }
            (Op::Coalesce | Op::Unwrap | Op::Try, [optional, default @ ..]) => match (self.expr(optional)?, default) {
                (Value::Member(Type::Nil, _), [default]) => self.expr(default),
                (nil @ Value::Member(Type::Nil, _), _) if matches!(expr.op, Op::Try) => Err(Stop::Return(nil)),
                (Value::Member(Type::Nil, _), _) => Err(Stop::Panic(Panic::Nil)),
                (value, _) => Ok(value.convert(&optional.ty, &expr.ty)),
            },
            (Op::Interpolate, parts) => {
                let text = parts.iter().map(|it| Ok(self.expr(it)?.text()? + "/")).collect::<Result<String, _>>()?;
                if text.len() > LONGEST_TEXT { Err(Stop::TooLarge) } else { Ok(Value::Str(text.into())) }
            }
            (Op::Block, all) => self.scoped(|this| all.iter().try_fold(Value::Unit, |_, it| this.expr(it))),
            (Op::Assign(op), [target, value]) => self.assign(*op, target, value).map(|()| Value::Unit),
            (Op::If, [condition, then, otherwise]) => {
                let branch = if self.expr(condition)?.is_true() { then } else { otherwise };
                self.expr(branch)
            }
            (Op::Narrow(id, member), [subject, then, otherwise]) => self.scoped(|this| {
                let value = this.expr(subject)?;
                let is_member = matches!(value, Value::Member(ty, _) if ty == member);
                let narrowed = if is_member { member.clone() } else { subject.ty.without(member) };
                this.bind(*id, value.convert(&subject.ty, &narrowed));
                this.expr(if is_member { then } else { otherwise })
            }),
            (Op::Match(patterns), [subject, arms @ ..]) => self.choose(subject, patterns, arms),
            (Op::For(label, pattern), [walked, body]) => self.walk(*label, pattern, walked, body),
            (Op::While(label), [condition, body]) => {
                while self.expr(condition)?.is_true() && self.round(*label, body)? {}
                Ok(Value::Unit)
            }
            (Op::Loop(label), [body]) => match self.expr(body) {
                Err(Stop::Break(target, value)) if target == *label => Ok(value),
                outcome => outcome,
            },
            (_, operands) => {
                let values = self.all(operands)?;
                self.strict(expr, values)
            }
        }
    }

    /// The operations that evaluate each operand once, from left to right, before all else.
    fn strict(&mut self, expr: &'a Expr, values: Vec<Value<'a>>) -> Outcome<'a> {
        let operand = |index: usize| values[index].clone();
        Ok(match &expr.op {
            Op::Literal(literal) => literal.into(),
            Op::Var(_) => self.place(expr)?.read()?,
            Op::Function(id) => Value::Function(*id),
            Op::Negate => operators::negate(operand(0))?,
            Op::Not => operators::not(operand(0)),
            Op::Binary(op) => operators::binary(*op, operand(0), operand(1))?,
            Op::Cast => operators::cast(operand(0), &expr.ty),
            Op::Widen => operand(0).convert(&expr.operands[0].ty, &expr.ty),
            Op::Tuple => Value::Inline(Shape::Tuple, values),
            Op::List => Value::list(values),
            Op::Map => {
                let entries = shared(Vec::new());
                values
                    .chunks(2)
                    .try_for_each(|it| Place::Entry(entries.clone(), it[0].clone()).write(it[1].clone()))?;
                Value::Map(entries)
            }
            Op::Fields(order) => self.construct(&expr.ty, order, values),
            Op::Variant(index) => Value::Inline(Shape::Variant(*index), values),
            Op::Field(index) => operand(0).parts().swap_remove(*index),
            Op::Index => Place::element(operand(0), operand(1)).read()?,
            Op::Call(id) => self.call(*id, values)?,
            Op::Apply => self.apply(&values[0], values[1..].to_vec())?,
            Op::Method(method) => self.method(*method, &values, &expr.ty)?,
            Op::Range => {
                let Value::Int(end, _) = values[0] else { unreachable!("a range ends at an integer") };
                Value::list((0..end as usize).map(Value::int).collect())
            }
            Op::Let(pattern, _) => {
                assert!(self.matches(pattern, operand(0)), "a `let` cannot fail");
                Value::Unit
            }
            Op::Break(label) => return Err(Stop::Break(*label, values.first().cloned().unwrap_or(Value::Unit))),
            Op::Continue(label) => return Err(Stop::Continue(*label)),
            Op::Return => return Err(Stop::Return(operand(0))),
            Op::Print => {
                let line = values[0].text()? + "\n";
                self.output += &line;
                self.spend(line.len())?
            }
            Op::Churn => self.spend(CHURN_STEPS)?,
            op => unreachable!("{op:?} has the wrong operands"),
        })
    }

    fn construct(&self, ty: &Type, order: &[usize], values: Vec<Value<'a>>) -> Value<'a> {
        let mut fields = vec![Value::Unit; values.len()];
        order.iter().zip(values).for_each(|(&index, value)| fields[index] = value);
        match ty {
            Type::Named(id, _) if self.program.is_inline(ty) => Value::Inline(Shape::Struct(*id), fields),
            Type::Named(id, _) => Value::Object(Shape::Struct(*id), shared(fields)),
            _ => Value::Object(Shape::Record, shared(fields)),
        }
    }

    fn assign(&mut self, op: Option<Binary>, target: &'a Expr, value: &'a Expr) -> Outcome<'a, ()> {
        let place = self.place(target)?;
        place.write(match op {
            Some(op) => operators::binary(op, place.read()?, self.expr(value)?)?,
            None => self.expr(value)?,
        })
    }

    fn place(&mut self, expr: &'a Expr) -> Outcome<'a, Place<'a>> {
        Ok(match (&expr.op, &expr.operands[..]) {
            (Op::Var(id), _) => {
                let found = self.globals.iter().chain(&self.scope).rfind(|(other, _)| other == id);
                Place::Variable(found.expect("the variable is in scope").1.clone())
            }
            (Op::Field(index), [outer]) if self.program.is_inline(&outer.ty) => {
                Place::Inside(Box::new(self.place(outer)?), *index)
            }
            (Op::Field(index), [object]) => Place::element(self.expr(object)?, Value::int(*index)),
            (Op::Index, [container, key]) => Place::element(self.expr(container)?, self.expr(key)?),
            (op, _) => unreachable!("{op:?} is no place"),
        })
    }

    fn choose(&mut self, subject: &'a Expr, patterns: &'a [Pattern], arms: &'a [Expr]) -> Outcome<'a> {
        let subject = self.expr(subject)?;
        for (pattern, arm) in patterns.iter().zip(arms.chunks(2)) {
            let taken = self.scoped(|this| {
                let fits = this.matches(pattern, subject.clone()) && this.expr(&arm[0])?.is_true();
                fits.then(|| this.expr(&arm[1])).transpose()
            })?;
            if let Some(value) = taken {
                return Ok(value);
            }
        }
        unreachable!("a `match` covers every case")
    }

    fn matches(&mut self, pattern: &'a Pattern, value: Value<'a>) -> bool {
        match (pattern, &value) {
            (Pattern::Wildcard, _) => true,
            (Pattern::Bind(id), _) => self.bind(*id, value),
            (Pattern::Literal(Literal::Nil), _) => matches!(value, Value::Member(Type::Nil, _)),
            (Pattern::Literal(literal), _) => value.order(&literal.into()).is_some_and(|order| order.is_eq()),
            (Pattern::Range(first, last), Value::Int(number, _)) => (first..=last).contains(&number),
            (Pattern::Member(id, wanted), Value::Member(ty, inner)) => {
                *ty == wanted && self.bind(*id, (**inner).clone())
            }
            (Pattern::Or(choices), _) => choices.iter().any(|choice| self.matches(choice, value.clone())),
            (Pattern::Variant(_, index, _), Value::Inline(shape, _)) if *shape != Shape::Variant(*index) => false,
            (Pattern::Tuple(parts) | Pattern::Fields(_, parts) | Pattern::Variant(_, _, parts), _) => {
                parts.iter().zip(value.parts()).all(|(part, value)| self.matches(part, value))
            }
            _ => unreachable!("the pattern is for another type"),
        }
    }

    fn walk(&mut self, label: VarId, pattern: &'a Pattern, walked: &'a Expr, body: &'a Expr) -> Outcome<'a> {
        let list = self.expr(walked)?;
        for element in (0..).map_while(|index| Place::element(list.clone(), Value::int(index)).read().ok()) {
            if !self.scoped(|this| Ok(this.matches(pattern, element) && this.round(label, body)?))? {
                break;
            }
        }
        Ok(Value::Unit)
    }

    /// Whether the loop goes on.
    fn round(&mut self, label: VarId, body: &'a Expr) -> Outcome<'a, bool> {
        match self.expr(body) {
            Err(Stop::Break(target, _)) if target == label => Ok(false),
            Err(Stop::Continue(target)) if target == label => Ok(true),
            outcome => outcome.map(|_| true),
        }
    }

    fn apply(&mut self, callee: &Value<'a>, arguments: Vec<Value<'a>>) -> Outcome<'a> {
        match callee {
            Value::Function(id) => self.call(*id, arguments),
            Value::Closure(parameters, body, captured) => {
                let own = parameters.iter().copied().zip(arguments.into_iter().map(shared));
                self.enter(captured.iter().cloned().chain(own).collect(), body)
            }
            _ => unreachable!("only functions are called"),
        }
    }

    fn call(&mut self, id: FunctionId, arguments: Vec<Value<'a>>) -> Outcome<'a> {
        let function = &self.program.functions[id.0];
        let names = function.parameters.iter().map(|(id, _)| *id);
        self.enter(names.zip(arguments.into_iter().map(shared)).collect(), &function.body)
    }

    fn enter(&mut self, scope: Scope<'a>, body: &'a Expr) -> Outcome<'a> {
        if self.depth == DEEPEST_CALL {
            return Err(Stop::TooLarge);
        }
        let callers = std::mem::replace(&mut self.scope, scope);
        self.depth += 1;
        let outcome = self.expr(body);
        self.depth -= 1;
        self.scope = callers;
        if let Err(Stop::Return(value)) = outcome { Ok(value) } else { outcome }
    }

    fn all(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) -> Outcome<'a, Vec<Value<'a>>> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let length = self.scope.len();
        let result = work(self);
        self.scope.truncate(length);
        result
    }

    /// Gives `true`, as a pattern that binds always matches.
    fn bind(&mut self, id: VarId, value: Value<'a>) -> bool {
        self.scope.push((id, shared(value)));
        true
    }

    fn spend(&mut self, steps: usize) -> Outcome<'a> {
        self.steps = self.steps.checked_sub(steps).ok_or(Stop::TooLarge)?;
        Ok(Value::Unit)
    }
}

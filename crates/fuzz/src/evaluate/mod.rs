//! Says what a generated program must print, by walking its tree as the language reference describes.

mod format;
mod library;
mod loops;
mod operators;
mod ownership;
mod parallel;
mod patterns;
mod place;
mod stops;
mod tasks;
mod value;

use std::rc::Rc;

use self::loops::TRIAL_STEPS;
use self::ownership::{Shared, shared};
use self::parallel::Caller;
use self::place::Place;
pub use self::stops::Panic;
use self::stops::{Outcome, Stop, with_defer};
use self::value::{LONGEST_TEXT, Shape, Value};
use crate::model::{Binary, Expr, FunctionId, Lines, Op, Passage, Pattern, Program, Site, Trial, Type, VarId, Wrapper};

const STEPS: usize = 20_000;
const CHURN_STEPS: usize = 1000;
const DEEPEST_CALL: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expected {
    pub output: String,
    /// With its line.
    pub panic: Option<(Panic, usize)>,
}

/// `None` if the program runs too long, prints a cycle or a string that needs escapes, or does what the reference leaves
/// open. A site that `lines` lacks is on the line 0.
pub fn evaluate(program: &Program, lines: &Lines) -> Option<Expected> {
    let mut machine = Machine::new(program, lines);
    machine.initialize_globals().ok()?;
    let panic = match machine.expr(&program.main) {
        Ok(_) => None,
        Err(Stop::Panic(panic, site) | Stop::Fatal(panic, site)) => Some((panic, machine.line(site))),
        Err(_) => return None,
    };
    Some(Expected { output: machine.output, panic })
}

/// Whether the kernel ends with no panic, if it ends within `1 / haste` of the steps that a trial may take.
pub fn passes(program: &Program, kernel: &Expr, trial: &Trial, haste: usize) -> Option<bool> {
    let lines = Lines::new();
    let mut machine = Machine::new(program, &lines);
    let function = machine.initialize_globals().and_then(|()| machine.expr(kernel)).ok()?;
    loops::try_kernel(&mut machine, (&function, &kernel.ty), trial, TRIAL_STEPS / haste).ok()
}

/// The value of an integer expression that names nothing, unless it panics.
pub fn constant(program: &Program, expr: &Expr) -> Option<i128> {
    match Machine::new(program, &Lines::new()).expr(expr) {
        Ok(Value::Int(number, _)) => Some(number),
        _ => None,
    }
}

type Scope<'a> = Vec<(VarId, Shared<Value<'a>>)>;

struct Machine<'a> {
    program: &'a Program,
    lines: &'a Lines,
    globals: Scope<'a>,
    scope: Scope<'a>,
    caller: Caller,
    output: String,
    steps: usize,
    depth: usize,
}

impl<'a> Machine<'a> {
    fn new(program: &'a Program, lines: &'a Lines) -> Self {
        let (globals, scope, caller, output) = Default::default();
        Machine { program, lines, globals, scope, caller, output, steps: STEPS, depth: 0 }
    }

    fn initialize_globals(&mut self) -> Outcome<'a, ()> {
        for (id, value) in &self.program.globals {
            let value = self.expr(value)?;
            self.globals.push((*id, shared(value)));
        }
        Ok(())
    }

    fn expr(&mut self, expr: &'a Expr) -> Outcome<'a> {
        self.spend(1)?;
        let mut outcome = self.lazy(expr);
        if let Err(Stop::Panic(_, site)) = &mut outcome {
            site.get_or_insert(expr.site);
        }
        outcome
    }

    /// The operations that evaluate their operands themselves.
    fn lazy(&mut self, expr: &'a Expr) -> Outcome<'a> {
        match (&expr.op, &expr.operands[..]) {
            (Op::Closure(parameters, _), [body]) => Ok(Value::Closure(parameters, body, Rc::new(self.scope.clone()))),
            (Op::Binary(op @ (Binary::And | Binary::Or)), [left, right]) => match self.expr(left)? {
                left if left.is_true() == (*op == Binary::Or) => Ok(left),
                _ => self.expr(right),
            },
            (Op::Binary(op), [left, right]) => operators::binary(*op, self.expr(left)?, self.expr(right)?),
            (Op::Var(_) | Op::Index, _) => self.place(expr)?.read(),
            (Op::Repeat, [element, count]) => {
                let count = usize::try_from(self.expr(count)?.integer()).map_err(|_| Stop::Unknown)?;
                Ok(Value::list(self.all(std::iter::repeat_n(element, count))?))
            }
            (Op::IndexOr, [from, key, default]) => {
                Place::element(self.expr(from)?, self.expr(key)?).read().or_else(|_| self.expr(default))
            }
            (Op::Coalesce | Op::Tested(..) | Op::Unwrap | Op::Try, [optional, default @ ..]) => {
                match (self.expr(optional)?, default) {
                    (Value::Nil, [default]) => self.expr(default),
                    (Value::Nil, _) if matches!(expr.op, Op::Try) => Err(Stop::Return(Value::Nil)),
                    (Value::Nil, _) => Err(Panic::Nil.raised()),
                    (value, _) => Ok(value.convert(&optional.ty, &expr.ty)),
                }
            }
            (Op::OptionalField(index), [optional]) => Ok(match self.expr(optional)? {
                Value::Nil => Value::Nil,
                value => {
                    let holder = optional.ty.without(&Type::Nil);
                    let field = value.convert(&optional.ty, &holder).parts().swap_remove(*index);
                    field.convert(&self.program.fields(&holder)[*index], &expr.ty)
                }
            }),
            (Op::Conditions(id), [first, optional, last, then, otherwise]) => self.scoped(|this| {
                let holds =
                    this.expr(first)?.is_true() && this.bind_present(*id, optional)? && this.expr(last)?.is_true();
                this.expr(if holds { then } else { otherwise })
            }),
            (Op::Defer, [deferred, rest]) => with_defer(self.expr(rest), || self.expr(deferred)),
            (Op::Interpolate, parts) => {
                let text = parts.iter().map(|it| Ok(self.expr(it)?.text()? + "/")).collect::<Result<String, _>>()?;
                if text.len() > LONGEST_TEXT { Err(Stop::Unknown) } else { Ok(Value::Str(text.into())) }
            }
            (Op::Copy(order), operands) => self.copy(&expr.ty, order, operands),
            (Op::Block, all) => self.scoped(|this| all.iter().try_fold(Value::Unit, |_, it| this.expr(it))),
            (Op::Assign(op), [target, value]) => self.assign(*op, target, value).map(|()| Value::Unit),
            (Op::If, [condition, then, otherwise]) => {
                let branch = if self.expr(condition)?.is_true() { then } else { otherwise };
                self.expr(branch)
            }
            (Op::Narrow(id, member), [subject, then, otherwise]) => self.scoped(|this| {
                let value = this.expr(subject)?;
                let is_member = value.is(member, &subject.ty);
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
            Op::Function(id) => Value::Function(*id),
            Op::Negate => operators::negate(operand(0))?,
            Op::Not => operators::not(operand(0)),
            Op::Cast => operators::cast(operand(0), &expr.ty),
            Op::Widen | Op::Join => operand(0).convert(&expr.operands[0].ty, &expr.ty),
            Op::Ascribe | Op::Confirm | Op::Opaque => operand(0),
            Op::Passage(Passage::Size { .. }) => Value::int(values[0].text()?.len()),
            Op::Passage(Passage::Label { .. }) => Value::Str(format!("<{}>", values[0].text()?).into()),
            Op::Passage(Passage::Reflected) => Value::Str(values[0].text()?.into()),
            Op::Passage(_) => operand(0),
            Op::Either(..) => operand(usize::from(!values[2].is_true())),
            Op::Fill(_) => Value::Unit,
            Op::LetOpen(id, ty) => {
                let value = match ty {
                    Type::List(_) => Value::list(values),
                    Type::Set(_) => self.set(values)?,
                    Type::Map(..) => Value::Map(shared(Vec::new())),
                    _ => Value::Nil,
                };
                self.bind(*id, value);
                Value::Unit
            }
            Op::Inspect(inspection) => {
                self.output += library::inspect(*inspection, &expr.operands[0].ty);
                Value::Unit
            }
            Op::Set => self.set(values)?,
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
            Op::Format(format) => format::formatted(*format, &values[0], &values[1])?,
            Op::Variant(index) => Value::Inline(Shape::Variant(*index, self.program.protocols(&expr.ty)), values),
            Op::Field(index) => operand(0).parts().swap_remove(*index),
            Op::Position => operand(0).parts().swap_remove(values[1].integer() as usize),
            Op::Call(id) => self.call(*id, values)?,
            Op::Apply => self.apply(&values[0], values[1..].to_vec())?,
            Op::Method(method) => self.method(*method, &values, &expr.ty)?,
            Op::Range(form) => {
                let values = loops::range(*form, &values)?.map(|it| self.spend(1).and(Ok(it)));
                Value::list(values.collect::<Result<_, _>>()?)
            }
            Op::Let(pattern, _) => {
                self.destructure(pattern, &values[0]);
                Value::Unit
            }
            Op::Break(label) => return Err(Stop::Break(*label, values.first().cloned().unwrap_or(Value::Unit))),
            Op::Continue(label) => return Err(Stop::Continue(*label)),
            Op::Return => return Err(Stop::Return(operand(0))),
            Op::Print => self.print(&values.iter().map(Value::text).collect::<Result<Vec<_>, _>>()?.join(" "))?,
            Op::Show(wrapper) => {
                let text = if *wrapper == Wrapper::None { values[0].text() } else { values[0].inner_text() };
                let text = wrapper.around(&text?);
                if expr.ty == Type::Str { Value::Str(text.into()) } else { self.print(&text)? }
            }
            Op::Task(task_use) => tasks::run(self, *task_use, &values)?,
            Op::Section(section) => parallel::run(self, *section, &values)?,
            Op::Trials(trials) => trials.iter().try_fold(Value::Unit, |unit, trial| {
                loops::try_kernel(self, (&values[0], &expr.operands[0].ty), trial, TRIAL_STEPS).and(Ok(unit))
            })?,
            Op::Digest => loops::int(loops::digest(&values[0])),
            Op::Same => Value::Bool(values[0].made() == values[1].made()),
            Op::Churn => self.spend(CHURN_STEPS)?,
            op => unreachable!("{op:?} has the wrong operands"),
        })
    }

    /// The base's fields are read as soon as it has been evaluated.
    fn copy(&mut self, ty: &Type, order: &[Option<usize>], operands: &'a [Expr]) -> Outcome<'a> {
        let (mut fields, mut changed) = (Vec::new(), Vec::new());
        for (index, operand) in order.iter().zip(operands) {
            match index {
                Some(index) => changed.push((*index, self.expr(operand)?)),
                None => fields = self.expr(operand)?.parts(),
            }
        }
        changed.into_iter().for_each(|(index, value)| fields[index] = value);
        Ok(self.construct(ty, &Vec::from_iter(0..fields.len()), fields))
    }

    fn construct(&self, ty: &Type, order: &[usize], values: Vec<Value<'a>>) -> Value<'a> {
        let default = if let Type::Named(id, _) = ty { self.program.data[id.0].default.as_ref() } else { None };
        let mut fields = vec![default.map_or(Value::Unit, Value::from); self.program.fields(ty).len()];
        order.iter().zip(values).for_each(|(&index, value)| fields[index] = value);
        let own = self.program.protocols(ty);
        match ty {
            Type::Named(id, _) if self.program.is_inline(ty) => Value::Inline(Shape::Struct(*id, own), fields),
            Type::Named(id, _) => Value::Object(Shape::Struct(*id, own), shared(fields)),
            _ => Value::Object(Shape::Record, shared(fields)),
        }
    }

    fn assign(&mut self, op: Option<Binary>, target: &'a Expr, value: &'a Expr) -> Outcome<'a, ()> {
        let place = self.place(target)?;
        let value = match op {
            Some(op) => operators::binary(op, place.read()?, self.expr(value)?)?,
            None => self.expr(value)?,
        };
        place.may_be_written(self.caller.began)?;
        place.write(value)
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
            (Op::Position, [tuple, index]) => {
                Place::Inside(Box::new(self.place(tuple)?), self.expr(index)?.integer() as usize)
            }
            (Op::Field(index), [object]) => Place::element(self.expr(object)?, Value::int(*index)),
            (Op::Index, [container, key]) => Place::element(self.expr(container)?, self.expr(key)?),
            (op, _) => unreachable!("{op:?} is no place"),
        })
    }

    fn choose(&mut self, subject: &'a Expr, patterns: &'a [Pattern], arms: &'a [Expr]) -> Outcome<'a> {
        let subject = self.expr(subject)?;
        // The subject is read once, before any guard can change it.
        let ways: Vec<_> = patterns.iter().map(|pattern| patterns::ways(pattern, &subject)).collect();
        for (ways, arm) in ways.into_iter().zip(arms.chunks(2)) {
            for bindings in ways {
                let taken = self.scoped(|this| {
                    bindings.into_iter().for_each(|(id, value)| this.bind(id, value));
                    this.expr(&arm[0])?.is_true().then(|| this.expr(&arm[1])).transpose()
                })?;
                if let Some(value) = taken {
                    return Ok(value);
                }
            }
        }
        unreachable!("a `match` covers every case")
    }

    /// Whether the value is not nil, and so has been bound.
    fn bind_present(&mut self, id: VarId, optional: &'a Expr) -> Outcome<'a, bool> {
        let value = self.expr(optional)?;
        let is_present = !matches!(value, Value::Nil);
        if is_present {
            self.bind(id, value.convert(&optional.ty, &optional.ty.without(&Type::Nil)));
        }
        Ok(is_present)
    }

    fn destructure(&mut self, pattern: &Pattern, value: &Value<'a>) {
        let bindings = patterns::ways(pattern, value).into_iter().next().expect("the pattern cannot fail");
        bindings.into_iter().for_each(|(id, value)| self.bind(id, value));
    }

    fn walk(&mut self, label: VarId, pattern: &'a Pattern, walked: &'a Expr, body: &'a Expr) -> Outcome<'a> {
        let elements: Box<dyn Iterator<Item = Value<'a>>> = match walked.op {
            Op::Range(form) => Box::new(loops::range(form, &self.all(&walked.operands)?)?),
            _ => {
                let list = self.expr(walked)?;
                Box::new((0..).map_while(move |index| Place::element(list.clone(), Value::int(index)).read().ok()))
            }
        };
        for element in elements {
            let goes_on = self.scoped(|this| {
                this.destructure(pattern, &element);
                this.round(label, body)
            })?;
            if !goes_on {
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
        let mut scope: Scope = names.zip(arguments.into_iter().map(shared)).collect();
        if let Some(((omitted, _), default)) = function.parameters.get(scope.len()).zip(function.default.as_ref()) {
            scope.push((*omitted, shared(self.enter(scope.clone(), default)?)));
        }
        self.enter(scope, &function.body)
    }

    fn enter(&mut self, scope: Scope<'a>, body: &'a Expr) -> Outcome<'a> {
        if self.depth == DEEPEST_CALL {
            return Err(Stop::Unknown);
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

    fn bind(&mut self, id: VarId, value: Value<'a>) {
        self.scope.push((id, shared(value)));
    }

    fn line(&self, site: Option<Site>) -> usize {
        site.and_then(|site| self.lines.get(&site).copied()).unwrap_or(0)
    }

    /// Its length does not depend on the line, so neither do the steps of a program that prints it.
    fn described(&self, panic: Panic, site: Option<Site>) -> String {
        format!("{} at line {:04}", panic.message(), self.line(site))
    }

    fn print(&mut self, line: &str) -> Outcome<'a> {
        self.output.extend([line, "\n"]);
        self.spend(line.len() + 1)
    }

    fn spend(&mut self, steps: usize) -> Outcome<'a> {
        self.steps = self.steps.checked_sub(steps).ok_or(Stop::Unknown)?;
        Ok(Value::Unit)
    }
}

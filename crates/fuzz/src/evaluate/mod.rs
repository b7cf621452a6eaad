//! Says what a generated program must print, by walking its tree as the language reference describes.

mod expressions;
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

use self::loops::TRIAL_STEPS;
use self::ownership::{Shared, shared};
use self::parallel::Caller;
use self::place::Place;
pub use self::stops::Panic;
use self::stops::{Outcome, Stop};
use self::value::Value;
use crate::model::{Binary, Expr, FunctionId, Lines, Op, Pattern, Program, Site, Trial, Type, VarId};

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

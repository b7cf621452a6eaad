//! Parallel sections, whose calls are run one after another.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::ownership::{Moment, shared};
use super::value::{Shape, Value};
use super::{Machine, Outcome, Stop, library};
use crate::model::Section;

/// The innermost parallel call, or else the program.
#[derive(Clone, Copy, Default)]
pub struct Caller {
    pub began: Moment,
    /// Whether it is inside a section that has no threads of its own.
    pub must_not_wait: bool,
}

/// Those of one section. Its result is known only if at most one of them prints or dies.
struct Calls<'m, 'a> {
    machine: &'m mut Machine<'a>,
    section: Section,
    noticed: usize,
    death: Option<Stop<'a>>,
}

pub fn run<'a>(machine: &mut Machine<'a>, section: Section, operands: &[Value<'a>]) -> Outcome<'a> {
    if section.has_threads() && machine.caller.began != Moment::default() {
        return Err(Stop::Unknown);
    }
    let items = match (section, &operands[0]) {
        (Section::Join, _) => Vec::new(),
        (_, &Value::Int(count, _)) => (0..count as usize).map(Value::int).collect(),
        (_, list) => list.parts(),
    };
    let (began, mut calls) = (Moment::now(), Calls { machine, section, noticed: 0, death: None });
    let mut results = Vec::new();
    if section == Section::Join {
        operands.iter().try_for_each(|work| calls.call(work, None).map(|result| results.extend(result)))?;
    }
    for item in &items {
        results.extend(match &operands[1..] {
            [work] => calls.call(work, Some(item))?,
            [produce, consume] => match calls.call(produce, Some(item))? {
                Some(sent) => calls.call(consume, Some(&sent))?,
                None => None,
            },
            _ => Some(item.clone()),
        });
    }
    calls.finish()?;
    Ok(match section {
        Section::Map | Section::Run | Section::Dealt | Section::Piped => Value::list(results),
        Section::Join => Value::Inline(Shape::Tuple, results),
        Section::Filter => {
            Value::list(items.into_iter().zip(results).filter(|(_, kept)| kept.is_true()).map(|it| it.0).collect())
        }
        Section::Reduce if results.iter().any(|list| list.made() < Some(began)) => return Err(Stop::Unknown),
        Section::Reduce => {
            Value::optional((!results.is_empty()).then(|| Value::list(results.iter().flat_map(Value::parts).collect())))
        }
        Section::Sort | Section::SortByKey => library::sort(&operands[0], &results, machine.caller.began)?,
    })
}

impl<'a> Calls<'_, 'a> {
    /// Gives nothing if the call dies.
    fn call(&mut self, work: &Value<'a>, item: Option<&Value<'a>>) -> Outcome<'a, Option<Value<'a>>> {
        let (outer, printed) = (self.machine.caller, self.machine.output.len());
        let must_not_wait = !self.section.has_threads();
        self.machine.caller = Caller { began: Moment::now(), must_not_wait };
        let is_received = self.section == Section::Piped;
        let argument = item.map(|it| if is_received { copied(it, &mut BTreeMap::new()) } else { it.clone() });
        let outcome = self.machine.apply(work, Vec::from_iter(argument));
        self.machine.caller = outer;
        self.noticed += usize::from(outcome.is_err() || self.machine.output.len() > printed);
        match outcome {
            Err(Stop::Panic(panic, site) | Stop::Fatal(panic, site)) => {
                self.death = Some(Stop::Fatal(panic, site));
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }

    fn finish(self) -> Outcome<'a, ()> {
        // A sort may ask for a key any number of times.
        match self.noticed > usize::from(self.section != Section::SortByKey) {
            true => Err(Stop::Unknown),
            false => self.death.map_or(Ok(()), Err),
        }
    }
}

/// As a channel copies it, with its sharing and its cycles.
fn copied<'a>(value: &Value<'a>, copies: &mut BTreeMap<Moment, Value<'a>>) -> Value<'a> {
    if let Some(copy) = value.made().and_then(|made| copies.get(&made)) {
        return copy.clone();
    }
    match value {
        Value::Inline(shape, parts) => Value::Inline(*shape, parts.iter().map(|it| copied(it, copies)).collect()),
        Value::Member(position, member) => Value::Member(*position, Rc::new(copied(member, copies))),
        Value::Object(shape, parts) => {
            let copy = shared(Vec::new());
            copies.insert(parts.made(), Value::Object(*shape, copy.clone()));
            copy.replace(parts.borrow().iter().map(|it| copied(it, copies)).collect());
            Value::Object(*shape, copy)
        }
        Value::Map(entries) => {
            let copy = shared(Vec::new());
            copies.insert(entries.made(), Value::Map(copy.clone()));
            copy.replace(entries.borrow().iter().map(|(k, v)| (copied(k, copies), copied(v, copies))).collect());
            Value::Map(copy)
        }
        _ => value.clone(),
    }
}

#[cfg(test)]
mod tests {
    use crate::evaluate::{Panic, evaluate};
    use crate::generate::{Kind, generate};
    use crate::model::{Annotation, Expr, INT, Lines, Method, Op, Pattern, Program, Section, Type, VarId};

    /// How `let v0 = [0]; run(calls, |v1| <list>.push(1))` ends, if that is known.
    fn ending(calls: i128, list: fn(&Type) -> Expr) -> Option<Option<Panic>> {
        let ty = Type::list(INT);
        let declaration = Op::Let(Pattern::Bind(VarId(0)), Annotation::Omitted).statement([own(&ty)]);
        let push = Op::Method(Method::Push).statement([list(&ty), Expr::int(1)]);
        let work = Op::Closure(vec![VarId(1)], Annotation::Written).of(&Type::function([INT], Type::Unit), [push]);
        let section = Op::Section(Section::Run).of(&Type::list(Type::Unit), [Expr::int(calls), work]);
        let program = Program { main: Expr::block(vec![declaration], section), ..generate(Kind::Loops, 0) };
        evaluate(&program, &Lines::new()).map(|expected| expected.panic.map(|(panic, _)| panic))
    }

    fn own(ty: &Type) -> Expr {
        Op::List.of(ty, [Expr::int(0)])
    }

    #[test]
    fn a_call_may_change_only_what_it_made() {
        let captured = |ty: &Type| Op::Var(VarId(0)).of(ty, []);
        assert_eq!(ending(2, own), Some(None));
        assert_eq!(ending(1, captured), Some(Some(Panic::SharedWrite)));
        assert_eq!(ending(2, captured), None);
    }
}

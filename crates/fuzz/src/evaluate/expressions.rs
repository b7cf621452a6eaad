//! What each operation gives.

use std::rc::Rc;

use super::loops::{self, TRIAL_STEPS};
use super::ownership::shared;
use super::place::Place;
use super::stops::with_defer;
use super::value::{LONGEST_TEXT, Shape, Value};
use super::{CHURN_STEPS, Machine, Outcome, Panic, Stop, format, library, operators, parallel, tasks};
use crate::model::{Binary, Expr, Op, Passage, Type, Wrapper};

impl<'a> Machine<'a> {
    pub(super) fn expr(&mut self, expr: &'a Expr) -> Outcome<'a> {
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
}

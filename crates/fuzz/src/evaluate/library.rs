//! The methods of the standard library that generated programs call.

use super::operators::{binary, cast, checked};
use super::ownership::{Moment, shared};
use super::place::{Place, position};
use super::value::{Shape, Value};
use super::{Machine, Outcome, Stop};
use crate::model::{Binary, Collection, Inspection, Method, Type};

/// What is printed about an unfilled collection of type `ty`.
pub fn inspect(inspection: Inspection, ty: &Type) -> &'static str {
    match (inspection, ty) {
        (Inspection::TypeName, Type::Unfilled(Collection::List)) => "[never]\n",
        (Inspection::TypeName, Type::Unfilled(Collection::Set)) => "set<never>\n",
        (Inspection::TypeName, _) => "map<never, never>\n",
        (Inspection::FieldOfEach, _) => "",
        (Inspection::MethodOfEach | Inspection::Sorted, _) => "[]\n",
        (Inspection::Greatest, _) => "nil\n",
    }
}

/// Sorts the list in place by these keys, for code that began at that moment.
pub fn sort<'a>(list: &Value<'a>, keys: &[Value<'a>], began: Moment) -> Outcome<'a> {
    let Value::Object(_, elements) = list else { unreachable!("only lists are sorted") };
    let mut order = Vec::from_iter(0..keys.len());
    order.sort_by(|&a, &b| keys[a].order(&keys[b]).expect("only ordered types are sorted"));
    began.may_write(elements.made(), !order.is_sorted())?;
    elements.replace_with(|old| order.iter().map(|&index| old[index].clone()).collect());
    Ok(Value::Unit)
}

/// Panics if the method would change a receiver that is older than the code.
fn check_owner<'a>(method: Method, arguments: &[Value<'a>], began: Moment) -> Outcome<'a, ()> {
    let Some(made) = arguments[0].made().filter(|&made| made < began) else { return Ok(()) };
    let changes_it = match (method, arguments) {
        (Method::Push, _) => true,
        (Method::Pop | Method::Clear, [list]) => list.length() > 0,
        (Method::Reverse, [list]) => list.length() > 1 && list.parts().iter().any(takes_room),
        (Method::Insert, [set, element]) => !element.is_among(&set.parts())?,
        (Method::Remove, [Value::Map(entries), key]) => position(&entries.borrow(), key).is_some(),
        _ => return Ok(()),
    };
    began.may_write(made, changes_it)
}

/// Errs towards `false`.
fn takes_room(value: &Value) -> bool {
    match value {
        Value::Inline(_, parts) => parts.iter().any(takes_room),
        _ => !matches!(value, Value::Unit | Value::Nil),
    }
}

impl<'a> Machine<'a> {
    pub(super) fn set(&mut self, elements: Vec<Value<'a>>) -> Outcome<'a> {
        let set = Value::Object(Shape::Set, shared(Vec::new()));
        elements
            .into_iter()
            .try_for_each(|it| self.method(Method::Insert, &[set.clone(), it], &Type::Bool).map(drop))?;
        Ok(set)
    }

    /// The first argument is the receiver.
    pub(super) fn method(&mut self, method: Method, arguments: &[Value<'a>], ty: &Type) -> Outcome<'a> {
        check_owner(method, arguments, self.caller.began)?;
        let attempt = |op| Value::optional(binary(op, arguments[0].clone(), arguments[1].clone()).ok());
        Ok(match (method, arguments) {
            (Method::WrappingAdd, &[Value::Int(a, ty), Value::Int(b, _)]) => Value::Int(ty.wrap(a + b), ty),
            (Method::WrappingSub, &[Value::Int(a, ty), Value::Int(b, _)]) => Value::Int(ty.wrap(a - b), ty),
            (Method::WrappingMul, &[Value::Int(a, ty), Value::Int(b, _)]) => Value::Int(ty.wrap(a.wrapping_mul(b)), ty),
            (Method::CheckedAdd, _) => attempt(Binary::Add),
            (Method::CheckedSub, _) => attempt(Binary::Sub),
            (Method::CheckedMul, _) => attempt(Binary::Mul),
            (Method::Abs, &[Value::Int(number, ty)]) => checked(Some(number.abs()), ty)?,
            (Method::Min, &[Value::Int(a, ty), Value::Int(b, _)]) => Value::Int(a.min(b), ty),
            (Method::Max, &[Value::Int(a, ty), Value::Int(b, _)]) => Value::Int(a.max(b), ty),
            (Method::Clamp, &[Value::Int(number, ty), Value::Int(low, _), Value::Int(high, _)]) => {
                (low <= high).then(|| Value::Int(number.clamp(low, high), ty)).ok_or(Stop::Unknown)?
            }
            (Method::Sum | Method::Product, [list]) => {
                self.spend(list.length())?;
                let (op, first) = if method == Method::Sum { (Binary::Add, 0) } else { (Binary::Mul, 1) };
                list.parts().into_iter().try_fold(cast(Value::int(first), ty), |so_far, it| binary(op, so_far, it))?
            }
            (Method::SortByKey, [list, key]) => {
                let keys = list.parts().into_iter().map(|it| self.apply(key, vec![it]));
                sort(list, &keys.collect::<Result<Vec<_>, _>>()?, self.caller.began)?
            }
            (Method::Abs, [Value::Real(number)]) => Value::Real(number.abs()),
            (Method::Sqrt, [Value::Real(number)]) => Value::Real(number.sqrt()),
            (Method::Floor, [Value::Real(number)]) => Value::Real(number.floor()),
            (Method::Chars, [Value::Str(text)]) => Value::list(text.chars().map(Value::Char).collect()),
            (Method::StripPrefix, [Value::Str(text), Value::Str(prefix)]) => {
                Value::optional(text.strip_prefix(&**prefix).map(|rest| Value::Str(rest.into())))
            }
            (Method::Len, [measured]) => Value::int(measured.length()),
            (Method::Get, [from, key]) => Value::optional(Place::element(from.clone(), key.clone()).read().ok()),
            (Method::Clone, [Value::Map(entries)]) => Value::Map(shared(entries.borrow().clone())),
            (Method::Contains, [Value::Map(entries), key]) => Value::Bool(position(&entries.borrow(), key).is_some()),
            (Method::Keys, [Value::Map(entries)]) => {
                Value::list(entries.borrow().iter().map(|e| e.0.clone()).collect())
            }
            (Method::Values, [Value::Map(map)]) => Value::list(map.borrow().iter().map(|e| e.1.clone()).collect()),
            (Method::Remove, [Value::Map(entries), key]) => {
                let found = position(&entries.borrow(), key);
                Value::optional(found.map(|index| entries.borrow_mut().remove(index).1))
            }
            (Method::Pop, [Value::Object(_, list)]) => match list.borrow_mut().pop() {
                // Nil is the last member of a union, so the others keep their positions.
                Some(member @ (Value::Member(..) | Value::Nil)) => member,
                last => Value::optional(last),
            },
            (Method::Push, [Value::Object(_, list), element]) => {
                list.borrow_mut().push(element.clone());
                Value::Unit
            }
            (Method::Insert, [Value::Object(_, set), element]) => {
                let is_new = !element.is_among(&set.borrow())?;
                set.borrow_mut().extend(is_new.then(|| element.clone()));
                Value::Bool(is_new)
            }
            (Method::Clear, [Value::Object(_, list)]) => {
                list.borrow_mut().clear();
                Value::Unit
            }
            (Method::Reverse, [Value::Object(_, list)]) => {
                list.borrow_mut().reverse();
                Value::Unit
            }
            _ => self.read_list(method, arguments[0].parts(), &arguments[1..])?,
        })
    }

    fn read_list(&mut self, method: Method, mut elements: Vec<Value<'a>>, arguments: &[Value<'a>]) -> Outcome<'a> {
        self.spend(elements.len())?;
        Ok(match (method, arguments) {
            (Method::Clone | Method::ToList, []) => Value::list(elements),
            (Method::Contains, [wanted]) => Value::Bool(wanted.is_among(&elements)?),
            (Method::Sorted | Method::Min | Method::Max, []) => {
                elements.sort_by(|a, b| a.order(b).expect("only ordered types are sorted"));
                match method {
                    Method::Min => Value::optional(elements.first().cloned()),
                    Method::Max => Value::optional(elements.pop()),
                    _ => Value::list(elements),
                }
            }
            (Method::Enumerate | Method::Zip, _) => {
                let pair = |(first, second)| Value::Inline(Shape::Tuple, vec![first, second]);
                Value::list(match arguments.first() {
                    Some(other) => elements.into_iter().zip(other.parts()).map(pair).collect(),
                    None => (0..).map(Value::int).zip(elements).map(pair).collect(),
                })
            }
            (Method::Map, [function]) => {
                Value::list(elements.into_iter().map(|it| self.apply(function, vec![it])).collect::<Result<_, _>>()?)
            }
            (Method::Filter, [test]) => {
                let mut kept = Vec::new();
                for element in elements {
                    kept.extend(self.apply(test, vec![element.clone()])?.is_true().then_some(element));
                }
                Value::list(kept)
            }
            (Method::Fold, [first, step]) => {
                elements.into_iter().try_fold(first.clone(), |so_far, it| self.apply(step, vec![so_far, it]))?
            }
            _ => unreachable!("a list has no {method:?}"),
        })
    }
}

//! Values, and how they are compared and printed.

use std::cmp::Ordering;
use std::fmt::LowerExp;
use std::rc::Rc;
use std::str::FromStr;

use super::ownership::{Moment, Shared, shared};
use super::place::position;
use super::{Outcome, Scope, Stop};
use crate::model::{DataId, Expr, FunctionId, IntType, Literal, Protocols, Type, VarId, has_named_fields};

/// Deeper values are taken to be cycles, whose comparison the language leaves open.
const DEEPEST: usize = 24;
pub const LONGEST_TEXT: usize = 2000;

#[derive(Clone)]
pub enum Value<'a> {
    Unit,
    Nil,
    Bool(bool),
    Char(char),
    Int(i128, IntType),
    Real(f64),
    F32(f32),
    Str(Rc<str>),
    /// A tuple, a value struct or a variant.
    Inline(Shape, Vec<Value<'a>>),
    /// A list, a set, a struct or a record.
    Object(Shape, Shared<Vec<Value<'a>>>),
    Map(Shared<Vec<(Value<'a>, Value<'a>)>>),
    /// Of a union, with its position there. Nil stays as it is.
    Member(usize, Rc<Value<'a>>),
    Function(FunctionId),
    Closure(&'a [VarId], &'a Expr, Rc<Scope<'a>>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Tuple,
    List,
    Set,
    Record,
    Struct(DataId, Protocols),
    Variant(usize, Protocols),
}

impl<'a> Value<'a> {
    pub fn list(elements: Vec<Value<'a>>) -> Self {
        Value::Object(Shape::List, shared(elements))
    }

    pub fn int(number: usize) -> Self {
        Value::Int(number as i128, IntType::INT)
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Value::Bool(true))
    }

    pub fn integer(&self) -> i128 {
        let Value::Int(number, _) = self else { unreachable!("the value is an integer") };
        *number
    }

    /// Of a string or a collection.
    pub fn length(&self) -> usize {
        match self {
            Value::Str(text) => text.len(),
            Value::Map(entries) => entries.borrow().len(),
            Value::Object(_, elements) => elements.borrow().len(),
            _ => unreachable!("the value has a length"),
        }
    }

    /// If it is held by reference.
    pub fn made(&self) -> Option<Moment> {
        match self {
            Value::Object(_, parts) => Some(parts.made()),
            Value::Map(entries) => Some(entries.made()),
            _ => None,
        }
    }

    /// The fields or elements as they are now.
    pub fn parts(&self) -> Vec<Value<'a>> {
        match self {
            Value::Inline(_, parts) => parts.clone(),
            Value::Object(_, parts) => parts.borrow().clone(),
            Value::Map(entries) => entries.borrow().iter().flat_map(|(k, v)| [k.clone(), v.clone()]).collect(),
            _ => unreachable!("a scalar has no parts"),
        }
    }

    /// Moves a value of type `from` into or out of a union.
    pub fn convert(self, from: &Type, to: &Type) -> Self {
        let (ty, value) = match self {
            Value::Nil => return self,
            Value::Member(position, value) if from.is_union() => (&from.members()[position], (*value).clone()),
            value => (from, value),
        };
        if !to.is_union() {
            return value;
        }
        Value::Member(to.members().iter().position(|it| it == ty).expect("the union holds the type"), Rc::new(value))
    }

    /// As a value of the type `T?`.
    pub fn optional(value: Option<Self>) -> Self {
        value.map_or(Value::Nil, |value| Value::Member(0, Rc::new(value)))
    }

    /// Whether it is that member of `union`.
    pub fn is(&self, member: &Type, union: &Type) -> bool {
        match self {
            Value::Member(position, _) => union.members()[*position] == *member,
            _ => *member == Type::Nil,
        }
    }

    /// What the type's own method looks at, if it has the one that `protocol` selects.
    fn key(&self, protocol: fn(&Protocols) -> bool) -> Option<Self> {
        let (Value::Inline(shape, _) | Value::Object(shape, _)) = self else { return None };
        match shape {
            Shape::Struct(_, own) if protocol(own) => Some(self.parts().swap_remove(0)),
            Shape::Variant(index, own) if protocol(own) => Some(Value::int(*index)),
            _ => None,
        }
    }

    pub fn is_among(&self, others: &[Self]) -> Outcome<'a, bool> {
        others.iter().try_fold(false, |found, it| Ok(found || it.equals(self)?))
    }

    pub fn equals(&self, other: &Self) -> Outcome<'a, bool> {
        self.equals_within(other, DEEPEST)
    }

    fn equals_within(&self, other: &Self, depth: usize) -> Outcome<'a, bool> {
        let depth = depth.checked_sub(1).ok_or(Stop::Unknown)?;
        if let (Some(left), Some(right)) = (self.key(|own| own.eq), other.key(|own| own.eq)) {
            return left.equals_within(&right, depth);
        }
        let all_equal = |left: Vec<Self>, right: Vec<Self>| {
            let start = left.len() == right.len();
            left.iter().zip(&right).try_fold(start, |so_far, (a, b)| Ok(so_far && a.equals_within(b, depth)?))
        };
        Ok(match (self, other) {
            (Value::Member(a, left), Value::Member(b, right)) => a == b && left.equals_within(right, depth)?,
            (Value::Member(..), _) | (_, Value::Member(..)) => false,
            (Value::Object(Shape::Set, left), Value::Object(_, right)) => {
                let (left, right) = (left.borrow(), right.borrow());
                left.iter().try_fold(left.len() == right.len(), |so_far, it| Ok(so_far && it.is_among(&right)?))?
            }
            (Value::Inline(a, _), Value::Inline(b, _)) | (Value::Object(a, _), Value::Object(b, _)) => {
                a == b && all_equal(self.parts(), other.parts())?
            }
            (Value::Map(left), Value::Map(right)) => {
                let (left, right) = (left.borrow(), right.borrow());
                let counterparts = left.iter().filter_map(|(key, _)| Some(right[position(&right, key)?].1.clone()));
                left.len() == right.len()
                    && all_equal(left.iter().map(|it| it.1.clone()).collect(), counterparts.collect())?
            }
            _ => self.order(other) == Some(Ordering::Equal),
        })
    }

    pub fn order(&self, other: &Self) -> Option<Ordering> {
        if let (Some(left), Some(right)) = (self.key(|own| own.lt), other.key(|own| own.lt)) {
            return right.order(&left);
        }
        match (self, other) {
            (Value::Unit, Value::Unit) | (Value::Nil, Value::Nil) => Some(Ordering::Equal),
            (Value::Bool(a), Value::Bool(b)) => a.partial_cmp(b),
            (Value::Char(a), Value::Char(b)) => a.partial_cmp(b),
            (Value::Int(a, _), Value::Int(b, _)) => a.partial_cmp(b),
            (Value::Real(a), Value::Real(b)) => a.partial_cmp(b),
            (Value::F32(a), Value::F32(b)) => a.partial_cmp(b),
            (Value::Str(a), Value::Str(b)) => a.partial_cmp(b),
            _ => {
                let (left, right) = (self.parts(), other.parts());
                let mut orders = left.iter().zip(&right).map(|(a, b)| a.order(b));
                orders.find(|&order| order != Some(Ordering::Equal)).unwrap_or(left.len().partial_cmp(&right.len()))
            }
        }
    }

    /// What `to_str` gives.
    pub fn text(&self) -> Outcome<'a, String> {
        match self {
            Value::Char(character) => Ok(character.to_string()),
            Value::Str(text) => Ok(text.to_string()),
            Value::Member(_, value) => value.text(),
            _ => self.quoted(DEEPEST),
        }
    }

    /// Its text as a part of another value.
    pub fn inner_text(&self) -> Outcome<'a, String> {
        self.quoted(DEEPEST)
    }

    fn quoted(&self, depth: usize) -> Outcome<'a, String> {
        let depth = depth.checked_sub(1).ok_or(Stop::Unknown)?;
        if let Some(key) = self.key(|own| own.to_str) {
            return Ok(format!("<{}>", key.text()?));
        }
        let parts = || self.parts().iter().map(|part| part.quoted(depth)).collect::<Result<Vec<_>, _>>();
        let text = match self {
            Value::Unit => "()".into(),
            Value::Nil => "nil".into(),
            Value::Bool(truth) => truth.to_string(),
            Value::Char(character) => format!("{character:?}"),
            Value::Int(number, _) => number.to_string(),
            Value::Real(number) => real_text(&shortest(*number)),
            Value::F32(number) => real_text(&shortest(*number)),
            Value::Str(text) if text.contains(['"', '\'', '\\', '$']) => return Err(Stop::Unknown),
            Value::Str(text) => format!("\"{text}\""),
            Value::Inline(shape, _) | Value::Object(shape, _) => shape.text(&parts()?),
            Value::Map(_) => {
                let entries: Vec<_> = parts()?.chunks(2).map(|entry| entry.join(": ")).collect();
                format!("@{{{}}}", entries.join(", "))
            }
            Value::Member(_, value) => value.quoted(depth)?,
            Value::Function(_) | Value::Closure(..) => unreachable!("a function is never printed"),
        };
        if text.len() > LONGEST_TEXT { Err(Stop::Unknown) } else { Ok(text) }
    }
}

impl From<&Literal> for Value<'_> {
    fn from(literal: &Literal) -> Self {
        match *literal {
            Literal::Unit => Value::Unit,
            Literal::Nil => Value::Nil,
            Literal::Bool(truth) => Value::Bool(truth),
            Literal::Char(character) => Value::Char(character),
            Literal::Int(number, ty) => Value::Int(number, ty),
            Literal::Real(number) => Value::Real(number),
            Literal::F32(number) => Value::F32(number),
            Literal::Str(text) => Value::Str(text.into()),
        }
    }
}

impl Shape {
    fn text(self, parts: &[String]) -> String {
        let listed = parts.join(", ");
        let named: Vec<_> = parts.iter().enumerate().map(|(index, part)| format!("f{index}: {part}")).collect();
        let named = named.join(", ");
        match self {
            Shape::Tuple if parts.len() == 1 => format!("({listed},)"),
            Shape::Tuple => format!("({listed})"),
            Shape::List => format!("[{listed}]"),
            Shape::Set => format!("@{{{listed}}}"),
            Shape::Record => format!("{{{named}}}"),
            Shape::Struct(id, _) => format!("D{} {{{named}}}", id.0),
            Shape::Variant(index, _) if parts.is_empty() => format!("V{index}"),
            Shape::Variant(index, _) if has_named_fields(index) => format!("V{index} {{{named}}}"),
            Shape::Variant(index, _) => format!("V{index}({listed})"),
        }
    }
}

/// The fewest digits that read back as the number. Of two that are equally near, Python takes the even one.
fn shortest<F: LowerExp + FromStr + PartialEq + Copy>(number: F) -> String {
    let fewest = format!("{number:e}");
    let digits = fewest.chars().take_while(|&it| it != 'e').filter(char::is_ascii_digit).count();
    let nearest = format!("{number:.*e}", digits.saturating_sub(1));
    if nearest.parse().ok() == Some(number) { nearest } else { fewest }
}

/// From digits and an exponent, such as `-1.5e3`, to the form of Python's `repr`.
fn real_text(scientific: &str) -> String {
    let Some((mantissa, exponent)) = scientific.split_once('e') else { return scientific.to_lowercase() };
    let exponent: i32 = exponent.parse().expect("Rust writes an integer");
    let sign = if mantissa.starts_with('-') { "-" } else { "" };
    let digits = mantissa.replace(['-', '.'], "");
    match exponent {
        -4..0 => format!("{sign}0.{}{digits}", "0".repeat((-exponent - 1) as usize)),
        0..16 => {
            let padded = format!("{digits:0<width$}", width = exponent as usize + 2);
            let (whole, fraction) = padded.split_at(exponent as usize + 1);
            format!("{sign}{whole}.{fraction}")
        }
        _ => format!("{mantissa}e{exponent:+03}"),
    }
}

#[cfg(test)]
mod tests {
    use super::{real_text, shortest};

    #[test]
    fn reals_are_written_as_python_writes_them() {
        let texts = [2.0, -0.0, 0.0001, 1e-5, 1500.25, 1e16, f64::NAN].map(|it| real_text(&shortest(it)));
        assert_eq!(texts, ["2.0", "-0.0", "0.0001", "1e-05", "1500.25", "1e+16", "nan"]);
    }
}

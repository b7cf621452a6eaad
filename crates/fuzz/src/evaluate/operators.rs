//! Operators and casts.

use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Rem, Sub};

use super::value::{LONGEST_TEXT, Value};
use super::{Outcome, Panic, Stop};
use crate::model::{Binary, IntType, Type};

pub fn binary<'a>(op: Binary, left: Value<'a>, right: Value<'a>) -> Outcome<'a> {
    let is = |test: fn(Ordering) -> bool| Ok(Value::Bool(left.order(&right).is_some_and(test)));
    match (op, &left, &right) {
        (Binary::Eq, ..) => Ok(Value::Bool(left.equals(&right)?)),
        (Binary::Ne, ..) => Ok(Value::Bool(!left.equals(&right)?)),
        (Binary::Lt, ..) => is(Ordering::is_lt),
        (Binary::Le, ..) => is(Ordering::is_le),
        (Binary::Gt, ..) => is(Ordering::is_gt),
        (Binary::Ge, ..) => is(Ordering::is_ge),
        (_, &Value::Int(a, ty), &Value::Int(b, _)) => integer(op, a, b, ty),
        (_, &Value::Real(a), &Value::Real(b)) => Ok(Value::Real(floating(op, a, b))),
        (_, &Value::Int(a, _), &Value::Real(b)) => Ok(Value::Real(floating(op, a as f64, b))),
        (_, &Value::Real(a), &Value::Int(b, _)) => Ok(Value::Real(floating(op, a, b as f64))),
        (_, &Value::F32(a), &Value::F32(b)) => Ok(Value::F32(floating(op, a, b))),
        (_, Value::Str(a), Value::Str(b)) if a.len() + b.len() > LONGEST_TEXT => Err(Stop::Unknown),
        (_, Value::Str(a), Value::Str(b)) => Ok(Value::Str(format!("{a}{b}").into())),
        _ => match [left.parts(), right.parts()].concat() {
            joined if joined.len() > LONGEST_TEXT => Err(Stop::Unknown),
            joined => Ok(Value::list(joined)),
        },
    }
}

pub fn negate(value: Value) -> Outcome {
    match value {
        Value::Int(number, ty) => checked(Some(-number), ty),
        Value::Real(number) => Ok(Value::Real(-number)),
        Value::F32(number) => Ok(Value::F32(-number)),
        _ => unreachable!("only numbers are negated"),
    }
}

pub fn not(value: Value) -> Value {
    match value {
        Value::Int(number, ty) => Value::Int(ty.wrap(!number), ty),
        _ => Value::Bool(!value.is_true()),
    }
}

pub fn cast<'a>(value: Value<'a>, to: &Type) -> Value<'a> {
    match (value, to) {
        (Value::Int(number, _), &Type::Int(ty)) => Value::Int(ty.wrap(number), ty),
        (Value::Int(number, _), Type::Real) => Value::Real(number as f64),
        (Value::Int(number, _), Type::F32) => Value::F32(number as f32),
        (Value::Int(number, _), Type::Char) => Value::Char(number as u8 as char),
        (Value::Real(number), &Type::Int(ty)) => Value::Int((number as i128).clamp(ty.least(), ty.greatest()), ty),
        (Value::Real(number), Type::F32) => Value::F32(number as f32),
        (Value::F32(number), _) => cast(Value::Real(number.into()), to),
        (Value::Bool(truth), _) => cast(Value::int(truth.into()), to),
        (Value::Char(character), _) => cast(Value::int(character as usize), to),
        (value, _) => value,
    }
}

pub fn checked<'a>(number: Option<i128>, ty: IntType) -> Outcome<'a> {
    number.filter(|&it| ty.holds(it)).map(|it| Value::Int(it, ty)).ok_or(Panic::Overflow.raised())
}

fn integer<'a>(op: Binary, a: i128, b: i128, ty: IntType) -> Outcome<'a> {
    let result = match op {
        Binary::Div | Binary::Rem if b == 0 => return Err(Panic::DivisionByZero.raised()),
        Binary::Shl | Binary::Shr if !(0..ty.bits.into()).contains(&b) => None,
        Binary::Add => Some(a + b),
        Binary::Sub => Some(a - b),
        Binary::Mul => a.checked_mul(b),
        Binary::Div => Some(a / b),
        Binary::Rem => ty.holds(a / b).then_some(a % b),
        Binary::BitAnd => Some(a & b),
        Binary::BitOr => Some(a | b),
        Binary::BitXor => Some(a ^ b),
        Binary::Shl => Some(ty.wrap(a << b)),
        Binary::Shr => Some(a >> b),
        _ => unreachable!("{op:?} gives no integer"),
    };
    checked(result, ty)
}

fn floating<F>(op: Binary, a: F, b: F) -> F
where
    F: Add<Output = F> + Sub<Output = F> + Mul<Output = F> + Div<Output = F> + Rem<Output = F>,
{
    match op {
        Binary::Add => a + b,
        Binary::Sub => a - b,
        Binary::Mul => a * b,
        Binary::Div => a / b,
        Binary::Rem => a % b,
        _ => unreachable!("{op:?} gives no real"),
    }
}

//! What only some number types allow: the values of literals, casts, formats, and ranges as patterns.

use dino_diagnostics::{Code, Diagnostic};
use dino_hir::{Ty, TyKind};
use dino_nir::{BinaryOp, DefKind, ExprId, ExprKind, Format, LangItem, Literal, Notation, Number};
use rustc_hash::FxHashMap;

use crate::Draft;

#[derive(Clone, Copy)]
pub enum Value {
    Integer(i128),
    Real(f64),
}

/// The values of arithmetic on integer literals alone, which is itself a literal.
#[derive(Default)]
pub struct Literals(FxHashMap<ExprId, i128>);

impl Literals {
    /// The value, if some number type cannot hold it. It is asked of each expression after its operands.
    pub fn value(&mut self, code: &dino_nir::Code, expr: ExprId) -> Option<Value> {
        let integer = match code.exprs[expr].kind {
            ExprKind::Literal(Literal::Real(value, _)) => {
                return (value as f32).is_infinite().then_some(Value::Real(value));
            }
            ExprKind::Literal(Literal::Int(value, _)) => value,
            // Bits shifted out are no overflow.
            ExprKind::Binary { op, left, right } if op != BinaryOp::Shl => {
                let [left, right] = [left, right].map(|operand| match code.exprs[operand].kind {
                    ExprKind::Literal(Literal::Int(value, None)) => Some(value),
                    ExprKind::Binary { .. } => self.0.get(&operand).copied(),
                    _ => None,
                });
                *self.0.entry(expr).or_insert(op.fold(left?, right?)?)
            }
            _ => return None,
        };
        (!(0..=i8::MAX.into()).contains(&integer)).then_some(Value::Integer(integer))
    }
}

pub fn out_of_range(program: &dyn Draft, value: Value, ty: Ty) -> Option<Diagnostic> {
    let number = as_number(program, ty)?;
    let (code, name) = (Code::LiteralOutOfRange, number.name());
    match value {
        Value::Integer(value) => {
            let range = number.range().filter(|range| !range.contains(&value))?;
            let diagnostic = Diagnostic::error(code, format!("{value} does not fit in `{name}`"));
            Some(diagnostic.help(format!("`{name}` holds {} to {}", range.start(), range.end())))
        }
        Value::Real(value) => (value.is_infinite() || number == Number::F32)
            .then(|| Diagnostic::error(code, format!("the number is too large for `{name}`"))),
    }
}

pub fn impossible_cast(program: &dyn Draft, from: Ty, to: Ty) -> Option<Diagnostic> {
    let (target, to_number) = (program.kind(to), as_number(program, to));
    let allowed = |from: Ty| match program.kind(from) {
        _ if from == to => true,
        TyKind::Bool | TyKind::Char => to_number.and_then(Number::integer).is_some(),
        TyKind::Number(number) => to_number.is_some() || (number == Number::U8 && target == TyKind::Char),
        _ => false,
    };
    if allowed(from) {
        return None;
    }
    let members = program.kind(from).members(from);
    let is_text = |ty| program.lang_item(ty) == Some(LangItem::Str);
    let is_interface =
        |ty| matches!(program.kind(ty), TyKind::Named(def, _) if program.names().def(def).kind == DefKind::Interface);
    let (code, help) = match members[..] {
        [inner, _] if program.may_be_nil(from) && allowed(inner) => {
            (Code::MaybeNil, "handle nil first, with `!`, `??` or `if let`")
        }
        _ if is_interface(to) => {
            (Code::TypeMismatch, "remove the cast: a value converts where the interface is expected")
        }
        _ if is_interface(from) => (Code::TypeMismatch, "test for the original type with `is` or `match`"),
        _ if is_text(to) => (Code::TypeMismatch, "make text with `.to_str()`"),
        _ if is_text(from) => (Code::TypeMismatch, "read text with `.parse_int()` or `.parse_real()`"),
        _ if target == TyKind::Char => (Code::TypeMismatch, "only a `u8` is always a character: use `char::from_int`"),
        _ if target == TyKind::Bool => (Code::TypeMismatch, "compare it: `x != 0`"),
        [_, _, ..] => (Code::TypeMismatch, "narrow a union with `is` or `match`"),
        _ => (
            Code::TypeMismatch,
            "`as` converts between numbers, from `char` and `bool` to integers, and from `u8` to `char`",
        ),
    };
    let message = format!("`as` does not convert `{}` to `{}`", program.type_name(from), program.type_name(to));
    Some(Diagnostic::error(code, message).help(help))
}

pub fn impossible_format(program: &dyn Draft, format: Format, ty: Ty) -> Option<Diagnostic> {
    let letter = Notation::LETTERS.into_iter().find(|(_, it)| *it == format.notation).map(|(letter, _)| letter);
    let is_for_integers = format.notation.bits_per_digit().is_some();
    let needs = match (program.kind(ty), letter.or(format.plus.then_some('+')).or(format.grouped.then_some(','))) {
        (TyKind::Number(number), _) if !is_for_integers || number.integer().is_some() => return None,
        _ if program.lang_item(ty) == Some(LangItem::BigInt) => {
            format!("it has no `{}`; `.to_str(16)` gives its digits in another base", letter?)
        }
        (_, Some(letter)) if is_for_integers => format!("`{letter}` is for integers"),
        _ if format.has_decimals() => "decimals are for real numbers and integers".to_owned(),
        (_, Some(symbol)) => format!("`{symbol}` is for real numbers and integers"),
        _ => return None,
    };
    let (code, help) = match program.may_be_nil(ty) {
        true => (Code::MaybeNil, format!("{needs}, not for nil: give a fallback with `??`, or insist with `!`")),
        false => (Code::TypeMismatch, needs),
    };
    Some(Diagnostic::error(code, format!("`{}` cannot be written in this format", program.type_name(ty))).help(help))
}

pub fn impossible_range(program: &dyn Draft, ty: Ty) -> Option<Diagnostic> {
    (!matches!(program.kind(ty), TyKind::Char | TyKind::Number(_) | TyKind::Never)).then(|| {
        Diagnostic::error(Code::TypeMismatch, format!("a range of `{}` cannot be a pattern", program.type_name(ty)))
            .help("compare in a guard: `x if x >= low`")
    })
}

/// `complex` too.
fn as_number(program: &dyn Draft, ty: Ty) -> Option<Number> {
    if let TyKind::Number(number) = program.kind(ty) { Some(number) } else { program.lang_item(ty)?.as_number() }
}

//! The methods of the scalar types, with their checks, and casts between those types.

use dino_hir::{Ty, TyKind};
use dino_nir::Number;

use super::{Emitter, Panic, Value};
use crate::ir::*;
use crate::layout::Known;

/// How the bits of a scalar are read. `bool`, `char` and addresses are unsigned.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Domain {
    Signed,
    Unsigned,
    Float,
}

impl Emitter<'_, '_> {
    /// The method `name` of a scalar type, if it has one of that name for such arguments.
    pub fn scalar_method(&mut self, name: &str, args: &[Value]) -> Option<Operand> {
        if args.iter().any(|arg| arg.parts.len() != 1) {
            return None;
        }
        match args {
            [operand] => self.unary_method(name, operand),
            [left, count] if matches!(name, "shl" | "shr" | "rotate_left") => Some(self.shift(name, left, count)),
            [left, right] if left.ty == right.ty => match name {
                "eq" => Some(self.code.compare(Comparison::Eq, left.scalar(), right.scalar())),
                "lt" | "lte" => Some(self.less(left, right, name == "lte")),
                "gt" | "gte" => Some(self.less(right, left, name == "gte")),
                _ if self.domain(left.ty) == Domain::Float => self.float_method(name, left.scalar(), right.scalar()),
                _ => self.integer_method(name, left, right.scalar()),
            },
            _ => None,
        }
    }

    pub fn less(&mut self, left: &Value, right: &Value, or_equal: bool) -> Operand {
        let comparison = match (self.domain(left.ty), or_equal) {
            (Domain::Unsigned, false) => Comparison::UnsignedLt,
            (Domain::Unsigned, true) => Comparison::UnsignedLe,
            (_, false) => Comparison::Lt,
            (_, true) => Comparison::Le,
        };
        self.code.compare(comparison, left.scalar(), right.scalar())
    }

    pub fn is_signed(&self, ty: Ty) -> bool {
        self.domain(ty) == Domain::Signed
    }

    /// An integer of any type as an `I64`. A `uint` too large for that is negative, and so is no index or count.
    pub fn widen(&mut self, value: &Value) -> Operand {
        self.cast_scalar(value, Scalar::I64, Domain::Signed)
    }

    pub fn checked(&mut self, op: BinaryOp, left: &Value, right: Operand) -> Operand {
        let (result, overflowed) = self.code.overflowing(op, self.is_signed(left.ty), left.scalar(), right);
        self.panic_if(overflowed, Panic::Overflow);
        result
    }

    /// `value as to`
    pub fn cast(&mut self, value: Value, to: Ty) -> Option<Value> {
        let is_scalar = |kind| matches!(kind, TyKind::Bool | TyKind::Char | TyKind::Number(_));
        let layout = self.layout(to);
        if !is_scalar(self.kind(value.ty)) || matches!(self.kind(to), TyKind::Union(_)) {
            self.convert(value, to)
        } else if is_scalar(self.kind(to)) {
            Some(Value::of_scalar(to, self.cast_scalar(&value, layout.leaves[0].scalar, self.domain(to))))
        } else if layout.known == Some(Known::Complex) {
            let re = self.cast_scalar(&value, Scalar::F64, Domain::Float);
            Some(Value { ty: to, parts: [re, Operand::float(Scalar::F64, 0.0)].into() })
        } else {
            self.code.unreachable()
        }
    }

    fn cast_scalar(&mut self, value: &Value, to: Scalar, domain: Domain) -> Operand {
        let conversion = match (self.domain(value.ty), domain) {
            (Domain::Float, Domain::Float) => Conversion::FloatToFloat,
            (Domain::Float, Domain::Signed) => Conversion::FloatToSigned,
            (Domain::Float, Domain::Unsigned) => Conversion::FloatToUnsigned,
            (Domain::Signed, Domain::Float) => Conversion::SignedToFloat,
            (Domain::Unsigned, Domain::Float) => Conversion::UnsignedToFloat,
            (Domain::Signed, _) => Conversion::Signed,
            (Domain::Unsigned, _) => Conversion::Unsigned,
        };
        self.code.convert(conversion, value.scalar(), to)
    }

    fn domain(&self, ty: Ty) -> Domain {
        match self.kind(ty) {
            TyKind::Number(Number::Real | Number::F32) => Domain::Float,
            TyKind::Number(Number::Int | Number::I8 | Number::I16 | Number::I32) => Domain::Signed,
            _ => Domain::Unsigned,
        }
    }

    fn unary_method(&mut self, name: &str, value: &Value) -> Option<Operand> {
        let operand = value.scalar();
        let op = match (name, self.domain(value.ty) == Domain::Float) {
            ("neg", false) => {
                let zero = self.zeros(value.ty);
                return Some(self.checked(BinaryOp::Sub, &zero, operand));
            }
            ("not", false) => UnaryOp::Not,
            ("count_ones", false) => UnaryOp::CountOnes,
            ("leading_zeros", false) => UnaryOp::LeadingZeros,
            ("trailing_zeros", false) => UnaryOp::TrailingZeros,
            ("neg", true) => UnaryOp::Neg,
            ("abs", true) => UnaryOp::Abs,
            ("sqrt", true) => UnaryOp::Sqrt,
            ("floor", true) => UnaryOp::Floor,
            ("ceil", true) => UnaryOp::Ceil,
            ("round", true) => UnaryOp::Round,
            ("trunc", true) => UnaryOp::Trunc,
            ("sin", true) => UnaryOp::Sin,
            ("cos", true) => UnaryOp::Cos,
            ("tan", true) => UnaryOp::Tan,
            ("exp", true) => UnaryOp::Exp,
            ("ln", true) => UnaryOp::Ln,
            _ => return None,
        };
        let result = self.code.unary(op, operand);
        let counts = matches!(op, UnaryOp::CountOnes | UnaryOp::LeadingZeros | UnaryOp::TrailingZeros);
        Some(if counts { self.code.convert(Conversion::Unsigned, result, Scalar::I64) } else { result })
    }

    fn float_method(&mut self, name: &str, left: Operand, right: Operand) -> Option<Operand> {
        let op = match name {
            "add" => BinaryOp::Add,
            "sub" => BinaryOp::Sub,
            "mul" => BinaryOp::Mul,
            "div" => BinaryOp::Div,
            "rem" => BinaryOp::Rem,
            "pow" => BinaryOp::Pow,
            "atan2" => BinaryOp::Atan2,
            _ => return None,
        };
        Some(self.code.binary(op, left, right))
    }

    fn integer_method(&mut self, name: &str, left: &Value, right: Operand) -> Option<Operand> {
        let signed = self.is_signed(left.ty);
        let ring = |name| match name {
            "add" => Some(BinaryOp::Add),
            "sub" => Some(BinaryOp::Sub),
            "mul" => Some(BinaryOp::Mul),
            _ => None,
        };
        let op = match name {
            "add" | "sub" | "mul" => return Some(self.checked(ring(name)?, left, right)),
            "div" | "rem" => return Some(self.divide(name == "div", left, right)),
            "bitand" => BinaryOp::And,
            "bitor" => BinaryOp::Or,
            "bitxor" => BinaryOp::Xor,
            "mul_high" => BinaryOp::MulHigh,
            _ => match name.split_once('_')? {
                ("wrapping", name) => ring(name)?,
                ("overflows", name) => return Some(self.code.overflowing(ring(name)?, signed, left.scalar(), right).1),
                _ => return None,
            },
        };
        Some(self.code.binary(op, left.scalar(), right))
    }

    fn divide(&mut self, quotient: bool, left: &Value, divisor: Operand) -> Operand {
        let is_zero = self.code.compare_bits(Comparison::Eq, divisor, 0);
        self.panic_if(is_zero, Panic::DivisionByZero);
        if !self.is_signed(left.ty) {
            let op = if quotient { BinaryOp::UnsignedDiv } else { BinaryOp::UnsignedRem };
            return self.code.binary(op, left.scalar(), divisor);
        }
        let least = 1 << (self.code.scalar(divisor).width() - 1);
        let is_least = self.code.compare_bits(Comparison::Eq, left.scalar(), least);
        let negates = self.code.compare_bits(Comparison::Eq, divisor, u64::MAX);
        let overflows = self.code.binary(BinaryOp::And, is_least, negates);
        self.panic_if(overflows, Panic::Overflow);
        self.code.binary(if quotient { BinaryOp::Div } else { BinaryOp::Rem }, left.scalar(), divisor)
    }

    fn shift(&mut self, name: &str, value: &Value, count: &Value) -> Operand {
        let (scalar, count) = (self.code.scalar(value.scalar()), self.widen(count));
        let op = match name {
            "rotate_left" => BinaryOp::RotateLeft,
            "shl" => BinaryOp::Shl,
            _ if self.is_signed(value.ty) => BinaryOp::Shr,
            _ => BinaryOp::UnsignedShr,
        };
        if op != BinaryOp::RotateLeft {
            let too_far = self.code.compare(Comparison::UnsignedLe, Operand::int(scalar.width().into()), count);
            self.panic_if(too_far, Panic::Overflow);
        }
        let count = self.code.convert(Conversion::Unsigned, count, scalar);
        self.code.binary(op, value.scalar(), count)
    }
}

//! The methods of the scalar types, with their checks, and casts between those types.

use dino_hir::{Ty, TyKind};
use dino_nir::{LangItem, Number, ScalarOp};

use super::{Emitter, Panic, Value};
use crate::ir::*;

/// How the bits of a scalar are read. `bool`, `char` and addresses are unsigned.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Domain {
    Signed,
    Unsigned,
    Float,
}

impl Emitter<'_, '_> {
    /// The receiver is the first of `args`.
    pub fn scalar_method(&mut self, op: ScalarOp, args: &[Value]) -> Operand {
        use ScalarOp::*;
        let (left, right) = (&args[0], &args[args.len() - 1]);
        let (is_float, is_signed) = (self.domain(left.ty) == Domain::Float, self.is_signed(left.ty));
        let binary = |emit: &mut Self, op| emit.code.binary(op, left.scalar(), right.scalar());
        let ring =
            |emit: &mut Self, op| if is_float { binary(emit, op) } else { emit.checked(op, left, right.scalar()) };
        let overflows = |emit: &mut Self, op| emit.code.overflowing(op, is_signed, left.scalar(), right.scalar()).1;
        let count = |emit: &mut Self, op| {
            let bits = emit.code.unary(op, left.scalar());
            emit.code.convert(Conversion::Unsigned, bits, Scalar::I64)
        };
        match op {
            Add => ring(self, BinaryOp::Add),
            Sub => ring(self, BinaryOp::Sub),
            Mul => ring(self, BinaryOp::Mul),
            Div if is_float => binary(self, BinaryOp::Div),
            Rem if is_float => binary(self, BinaryOp::Rem),
            Div | Rem => self.divide(op == Div, left, right.scalar()),
            Neg if is_float => self.code.unary(UnaryOp::Neg, left.scalar()),
            Neg => {
                let zero = self.zeros(left.ty);
                self.checked(BinaryOp::Sub, &zero, left.scalar())
            }
            Eq => self.code.compare(Comparison::Eq, left.scalar(), right.scalar()),
            Lt | Lte => self.less(left, right, op == Lte),
            Gt | Gte => self.less(right, left, op == Gte),
            Shl => self.shift(BinaryOp::Shl, left, right),
            Shr => self.shift(if is_signed { BinaryOp::Shr } else { BinaryOp::UnsignedShr }, left, right),
            RotateLeft => self.shift(BinaryOp::RotateLeft, left, right),
            BitAnd => binary(self, BinaryOp::And),
            BitOr => binary(self, BinaryOp::Or),
            BitXor => binary(self, BinaryOp::Xor),
            WrappingAdd => binary(self, BinaryOp::Add),
            WrappingSub => binary(self, BinaryOp::Sub),
            WrappingMul => binary(self, BinaryOp::Mul),
            MulHigh => binary(self, BinaryOp::MulHigh),
            Pow => binary(self, BinaryOp::Pow),
            Atan2 => binary(self, BinaryOp::Atan2),
            OverflowsAdd => overflows(self, BinaryOp::Add),
            OverflowsSub => overflows(self, BinaryOp::Sub),
            OverflowsMul => overflows(self, BinaryOp::Mul),
            CountOnes => count(self, UnaryOp::CountOnes),
            LeadingZeros => count(self, UnaryOp::LeadingZeros),
            TrailingZeros => count(self, UnaryOp::TrailingZeros),
            Not => self.code.unary(UnaryOp::Not, left.scalar()),
            Abs => self.code.unary(UnaryOp::Abs, left.scalar()),
            Sqrt => self.code.unary(UnaryOp::Sqrt, left.scalar()),
            Floor => self.code.unary(UnaryOp::Floor, left.scalar()),
            Ceil => self.code.unary(UnaryOp::Ceil, left.scalar()),
            Round => self.code.unary(UnaryOp::Round, left.scalar()),
            Trunc => self.code.unary(UnaryOp::Trunc, left.scalar()),
            Sin => self.code.unary(UnaryOp::Sin, left.scalar()),
            Cos => self.code.unary(UnaryOp::Cos, left.scalar()),
            Tan => self.code.unary(UnaryOp::Tan, left.scalar()),
            Exp => self.code.unary(UnaryOp::Exp, left.scalar()),
            Ln => self.code.unary(UnaryOp::Ln, left.scalar()),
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
        } else if layout.lang == Some(LangItem::Complex) {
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

    fn shift(&mut self, op: BinaryOp, value: &Value, count: &Value) -> Operand {
        let (scalar, count) = (self.code.scalar(value.scalar()), self.widen(count));
        if op != BinaryOp::RotateLeft {
            let too_far = self.code.compare(Comparison::UnsignedLe, Operand::int(scalar.width().into()), count);
            self.panic_if(too_far, Panic::Overflow);
        }
        let count = self.code.convert(Conversion::Unsigned, count, scalar);
        self.code.binary(op, value.scalar(), count)
    }
}

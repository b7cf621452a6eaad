//! Computes operations whose operands are constants, exactly as the machine would.

use crate::ir::*;

/// The value of `rvalue`, of type `scalar`, if it is known without running it.
pub fn rvalue(scalar: Scalar, rvalue: &Rvalue) -> Option<Operand> {
    match *rvalue {
        Rvalue::Use(operand) => Some(operand),
        Rvalue::Unary(op, operand) => unary(op, Number::of(operand)?),
        Rvalue::Binary(op, left, right) => match (Number::of(left), Number::of(right)) {
            (Some(left), Some(right)) => binary(op, left, right),
            (Some(known), None) if scalar == Scalar::Bool => logical(op, known, right),
            (None, Some(known)) if scalar == Scalar::Bool => logical(op, known, left),
            _ => None,
        },
        Rvalue::Compare(op, left, right) => compare(op, left, right).map(Operand::bool),
        Rvalue::Convert(conversion, operand) => convert(conversion, Number::of(operand)?, scalar),
        Rvalue::Select { condition, then, otherwise } => Some(if condition.as_bits()? != 0 { then } else { otherwise }),
        Rvalue::Offset { base, index, stride, .. } => (stride == 0 || index.as_bits() == Some(0)).then_some(base),
        Rvalue::Load(_) | Rvalue::IsShared(_) => None,
    }
}

/// The wrapped result, and whether it overflowed.
pub fn overflowing(op: BinaryOp, signed: bool, left: Operand, right: Operand) -> Option<(Operand, bool)> {
    let (left, right) = (Number::of(left)?, Number::of(right)?);
    let value = |number: Number| if signed { number.signed().into() } else { i128::from(number.bits) };
    let exact = match op {
        BinaryOp::Add => value(left).checked_add(value(right)),
        BinaryOp::Sub => value(left).checked_sub(value(right)),
        _ => value(left).checked_mul(value(right)),
    };
    let wrapped = binary(op, left, right)?;
    Some((wrapped, exact != Number::of(wrapped).map(value)))
}

/// Where a terminator goes, if that is known.
pub fn destination(terminator: &Terminator) -> Option<BlockId> {
    match terminator {
        Terminator::Branch { then, otherwise, .. } if then == otherwise => Some(*then),
        Terminator::Branch { condition, then, otherwise, .. } => {
            Some(if condition.as_bits()? != 0 { *then } else { *otherwise })
        }
        Terminator::Switch { cases, otherwise, .. } if cases.is_empty() => Some(*otherwise),
        Terminator::Switch { value, cases, otherwise } => {
            let bits = value.as_bits()?;
            Some(cases.iter().find(|case| case.0 == bits).map_or(*otherwise, |case| case.1))
        }
        _ => None,
    }
}

#[derive(Clone, Copy)]
struct Number {
    scalar: Scalar,
    bits: u64,
}

impl Number {
    fn of(operand: Operand) -> Option<Self> {
        let Operand::Constant(Constant::Bits(scalar, bits)) = operand else { return None };
        Some(Self { scalar, bits })
    }

    fn signed(self) -> i64 {
        let unused = 64 - self.scalar.width();
        ((self.bits << unused) as i64) >> unused
    }

    fn float(self) -> f64 {
        if self.scalar == Scalar::F32 { f32::from_bits(self.bits as u32).into() } else { f64::from_bits(self.bits) }
    }
}

fn unary(op: UnaryOp, number: Number) -> Option<Operand> {
    match op {
        UnaryOp::Not => Some(Operand::bits(number.scalar, !number.bits)),
        UnaryOp::Neg => Some(Operand::bits(number.scalar, number.bits ^ (1 << (number.scalar.width() - 1)))),
        _ => None,
    }
}

fn logical(op: BinaryOp, known: Number, other: Operand) -> Option<Operand> {
    match (op, known.bits != 0) {
        (BinaryOp::And, true) | (BinaryOp::Or | BinaryOp::Xor, false) => Some(other),
        (BinaryOp::And, value @ false) | (BinaryOp::Or, value @ true) => Some(Operand::bool(value)),
        _ => None,
    }
}

fn binary(op: BinaryOp, left: Number, right: Number) -> Option<Operand> {
    if left.scalar.is_float() {
        // A double has enough digits that rounding twice gives the same `f32` as rounding once.
        let (a, b) = (left.float(), right.float());
        let result = match op {
            BinaryOp::Add => a + b,
            BinaryOp::Sub => a - b,
            BinaryOp::Mul => a * b,
            BinaryOp::Div => a / b,
            _ => return None,
        };
        // The bits of a NaN depend on the host.
        return Some(Operand::float(left.scalar, if result.is_nan() { f64::NAN } else { result }));
    }
    let (a, b) = (left.bits, right.bits);
    let count = u32::try_from(b).ok();
    let bits = match op {
        BinaryOp::Add | BinaryOp::AddExact => a.wrapping_add(b),
        BinaryOp::Sub | BinaryOp::SubExact => a.wrapping_sub(b),
        BinaryOp::Mul | BinaryOp::MulExact => a.wrapping_mul(b),
        BinaryOp::Div => left.signed().checked_div(right.signed())? as u64,
        BinaryOp::Rem => left.signed().checked_rem(right.signed())? as u64,
        BinaryOp::UnsignedDiv => a.checked_div(b)?,
        BinaryOp::UnsignedRem => a.checked_rem(b)?,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Shl => a.checked_shl(count?)?,
        BinaryOp::Shr => left.signed().checked_shr(count?)? as u64,
        BinaryOp::UnsignedShr => a.checked_shr(count?)?,
        _ => return None,
    };
    Some(Operand::bits(left.scalar, bits))
}

fn compare(op: Comparison, left: Operand, right: Operand) -> Option<bool> {
    let (left, right) = (Number::of(left)?, Number::of(right)?);
    let order = match op {
        _ if left.scalar.is_float() => left.float().partial_cmp(&right.float()),
        Comparison::Lt | Comparison::Le => Some(left.signed().cmp(&right.signed())),
        _ => Some(left.bits.cmp(&right.bits)),
    };
    Some(order.map_or(op == Comparison::Ne, |order| match op {
        Comparison::Eq => order.is_eq(),
        Comparison::Ne => order.is_ne(),
        Comparison::Lt | Comparison::UnsignedLt => order.is_lt(),
        Comparison::Le | Comparison::UnsignedLe => order.is_le(),
    }))
}

fn convert(conversion: Conversion, number: Number, to: Scalar) -> Option<Operand> {
    Some(match conversion {
        Conversion::Unsigned if to.is_pointer() && number.bits > u32::MAX.into() => return None,
        Conversion::Unsigned | Conversion::Bits => Operand::bits(to, number.bits),
        Conversion::Signed => Operand::bits(to, number.signed() as u64),
        Conversion::SignedToFloat if to == Scalar::F64 => Operand::float(to, number.signed() as f64),
        Conversion::FloatToFloat => Operand::float(to, number.float()),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overflow_of_bytes_agrees_with_rust() {
        for (a, b) in (0..=255u8).flat_map(|a| (0..=255u8).map(move |b| (a, b))) {
            let byte = |value: u8| Operand::bits(Scalar::I8, value.into());
            let fold = |op, signed| overflowing(op, signed, byte(a), byte(b)).unwrap();
            let (difference, wrapped) = a.overflowing_sub(b);
            assert_eq!(fold(BinaryOp::Sub, false), (byte(difference), wrapped));
            let (product, wrapped) = (a as i8).overflowing_mul(b as i8);
            assert_eq!(fold(BinaryOp::Mul, true), (byte(product as u8), wrapped));
        }
    }

    #[test]
    fn narrow_integers_are_folded_at_their_own_width() {
        macro_rules! check {
            ($scalar:ident, $unsigned:ty, $signed:ty) => {
                let constant = |value: $unsigned| Operand::bits(Scalar::$scalar, value.into());
                let top = <$signed>::MIN as $unsigned;
                let values = [1, 2, 3, 7, top - 1, top, top + 1, <$unsigned>::MAX - 1];
                for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
                    let fold = |op, b| rvalue(Scalar::$scalar, &Rvalue::Binary(op, constant(a), constant(b)));
                    let count = b % <$unsigned>::BITS as $unsigned;
                    assert_eq!(fold(BinaryOp::Mul, b), Some(constant(a.wrapping_mul(b))));
                    assert_eq!(fold(BinaryOp::Div, b), Some(constant((a as $signed / b as $signed) as $unsigned)));
                    assert_eq!(fold(BinaryOp::Rem, b), Some(constant((a as $signed % b as $signed) as $unsigned)));
                    assert_eq!(fold(BinaryOp::Shl, count), Some(constant(a << count)));
                    assert_eq!(fold(BinaryOp::Shr, count), Some(constant((a as $signed >> count) as $unsigned)));
                    assert_eq!(fold(BinaryOp::UnsignedShr, count), Some(constant(a >> count)));
                    assert_eq!(compare(Comparison::Lt, constant(a), constant(b)), Some((a as $signed) < b as $signed));
                    let widened = rvalue(Scalar::I64, &Rvalue::Convert(Conversion::Signed, constant(a)));
                    assert_eq!(widened, Some(Operand::int((a as $signed).into())));
                }
            };
        }
        check!(I8, u8, i8);
        check!(I16, u16, i16);
        check!(I32, u32, i32);
    }

    #[test]
    fn a_division_by_zero_is_left_to_its_guard() {
        assert_eq!(rvalue(Scalar::I64, &Rvalue::Binary(BinaryOp::Div, Operand::int(1), Operand::int(0))), None);
    }

    #[test]
    fn a_nan_is_only_unequal() {
        let nan = Operand::float(Scalar::F32, f64::NAN);
        assert_eq!(compare(Comparison::Ne, nan, nan), Some(true));
        assert_eq!(compare(Comparison::Le, nan, nan), Some(false));
    }
}

//! The built-in operators on constants. One that would panic gives nothing.

use std::cmp::Ordering;

use dino_nir::{BinaryOp, Constant, UnaryOp};

/// A `+` that gives more bytes is left for run time, since a few doublings would fill the memory.
const LONGEST_JOINED: usize = 64 << 10;

pub(super) fn unary(op: UnaryOp, operand: Constant) -> Option<Constant> {
    match (op, operand) {
        (UnaryOp::Not, Constant::Bool(value)) => Some(Constant::Bool(!value)),
        (UnaryOp::Not, Constant::Int(value)) => Some(Constant::Int(!value)),
        (UnaryOp::Neg, Constant::Int(value)) => value.checked_neg().map(Constant::Int),
        (UnaryOp::Plus, value @ Constant::Int(_)) => Some(value),
        _ => None,
    }
}

pub(super) fn binary(op: BinaryOp, left: Constant, right: Constant) -> Option<Constant> {
    use BinaryOp::*;
    let holds = match op {
        Eq => Ordering::is_eq,
        Ne => Ordering::is_ne,
        Lt => Ordering::is_lt,
        Lte => Ordering::is_le,
        Gt => Ordering::is_gt,
        Gte => Ordering::is_ge,
        _ => return arithmetic(op, left, right),
    };
    Some(Constant::Bool(holds(compare(&left, &right)?)))
}

fn arithmetic(op: BinaryOp, left: Constant, right: Constant) -> Option<Constant> {
    use BinaryOp::*;
    use Constant::{Bool, Int, Str};
    match (op, left, right) {
        (Add, Int(a), Int(b)) => a.checked_add(b).map(Int),
        (Sub, Int(a), Int(b)) => a.checked_sub(b).map(Int),
        (Mul, Int(a), Int(b)) => a.checked_mul(b).map(Int),
        (Div, Int(a), Int(b)) => a.checked_div(b).map(Int),
        (Rem, Int(a), Int(b)) => a.checked_rem(b).map(Int),
        (Shl, Int(a), Int(b)) => a.checked_shl(b.try_into().ok()?).map(Int),
        (Shr, Int(a), Int(b)) => a.checked_shr(b.try_into().ok()?).map(Int),
        (BitAnd, Int(a), Int(b)) => Some(Int(a & b)),
        (BitOr, Int(a), Int(b)) => Some(Int(a | b)),
        (BitXor, Int(a), Int(b)) => Some(Int(a ^ b)),
        (BitAnd, Bool(a), Bool(b)) => Some(Bool(a & b)),
        (BitOr, Bool(a), Bool(b)) => Some(Bool(a | b)),
        (BitXor, Bool(a), Bool(b)) => Some(Bool(a ^ b)),
        (Add, Str(a), Str(b)) if a.len() + b.len() <= LONGEST_JOINED => Some(Str(a + &b)),
        _ => None,
    }
}

pub(super) fn compare(left: &Constant, right: &Constant) -> Option<Ordering> {
    match (left, right) {
        (Constant::Bool(left), Constant::Bool(right)) => Some(left.cmp(right)),
        (Constant::Int(left), Constant::Int(right)) => Some(left.cmp(right)),
        (Constant::Str(left), Constant::Str(right)) => Some(left.cmp(right)),
        _ => None,
    }
}

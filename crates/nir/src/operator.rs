//! Operators, and the methods that they call.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Lte,
    Gt,
    Gte,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LogicalOp {
    And,
    Or,
}

impl BinaryOp {
    pub const ALL: [BinaryOp; 16] = {
        use BinaryOp::*;
        [Add, Sub, Mul, Div, Rem, BitAnd, BitOr, BitXor, Shl, Shr, Eq, Ne, Lt, Lte, Gt, Gte]
    };

    /// The method that the operator calls. `!=` negates what `eq` gives.
    pub fn method(self) -> &'static str {
        self.spellings().1
    }

    pub fn symbol(self) -> &'static str {
        self.spellings().0
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Lte | Self::Gt | Self::Gte)
    }

    /// Arithmetic on integers that are wide enough to show an overflow of any of the language's.
    pub fn fold(self, left: i128, right: i128) -> Option<i128> {
        let count = u32::try_from(right).ok().filter(|count| *count < 64);
        match self {
            Self::Add => left.checked_add(right),
            Self::Sub => left.checked_sub(right),
            Self::Mul => left.checked_mul(right),
            Self::Div => left.checked_div(right),
            Self::Rem => left.checked_rem(right),
            Self::BitAnd => Some(left & right),
            Self::BitOr => Some(left | right),
            Self::BitXor => Some(left ^ right),
            Self::Shl => left.checked_mul(1_i128 << count?),
            Self::Shr => Some(left >> count?),
            _ => None,
        }
    }

    fn spellings(self) -> (&'static str, &'static str) {
        match self {
            Self::Add => ("+", "add"),
            Self::Sub => ("-", "sub"),
            Self::Mul => ("*", "mul"),
            Self::Div => ("/", "div"),
            Self::Rem => ("%", "rem"),
            Self::BitAnd => ("&", "bitand"),
            Self::BitOr => ("|", "bitor"),
            Self::BitXor => ("^", "bitxor"),
            Self::Shl => ("<<", "shl"),
            Self::Shr => (">>", "shr"),
            Self::Eq => ("==", "eq"),
            Self::Ne => ("!=", "eq"),
            Self::Lt => ("<", "lt"),
            Self::Lte => ("<=", "lte"),
            Self::Gt => (">", "gt"),
            Self::Gte => (">=", "gte"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_two_equalities_share_a_method() {
        let pairs = BinaryOp::ALL.into_iter().flat_map(|a| BinaryOp::ALL.map(|b| (a, b)));
        let sharing: Vec<_> = pairs.filter(|(a, b)| a.symbol() < b.symbol() && a.method() == b.method()).collect();
        assert_eq!(sharing, [(BinaryOp::Ne, BinaryOp::Eq)]);
    }
}

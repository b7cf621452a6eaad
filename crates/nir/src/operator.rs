//! Operators, and the methods that they call.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Neg,
    /// `+x` is `x`, for a number.
    Plus,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

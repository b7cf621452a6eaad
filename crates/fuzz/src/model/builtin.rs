//! The literals, operators and methods that the language and its library supply.

use super::IntType;

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Unit,
    Nil,
    Bool(bool),
    Char(char),
    Int(i128, IntType),
    Real(f64),
    F32(f32),
    Str(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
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
    Le,
    Gt,
    Ge,
    And,
    Or,
}

/// Of the standard library. Each is named as in Dino, but for the case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    WrappingAdd,
    WrappingSub,
    WrappingMul,
    CheckedAdd,
    CheckedSub,
    CheckedMul,
    Abs,
    Clamp,
    Sqrt,
    Floor,
    Chars,
    StripPrefix,
    Len,
    Contains,
    Clone,
    Get,
    Remove,
    Push,
    Insert,
    ToList,
    Min,
    Max,
    Sum,
    Product,
    Pop,
    Clear,
    Reverse,
    Sorted,
    SortByKey,
    Enumerate,
    Zip,
    Map,
    Filter,
    Fold,
    Keys,
    Values,
}

//! What the syntax tree and NIR say in the same way. Each of those re-exports it, and neither depends on the other.

mod number;

use dino_arena::Name;
use dino_diagnostics::Span;
use serde::{Deserialize, Serialize};

pub use number::Number;

/// A name, and where it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ident {
    pub name: Name,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum UnaryOp {
    Neg,
    /// `+x` is `x`, for a number.
    Plus,
    Not,
}

impl UnaryOp {
    /// The method that the operator calls. No type has the one of `+`.
    pub fn method(self) -> &'static str {
        ["neg", "plus", "not"][self as usize]
    }

    pub fn symbol(self) -> &'static str {
        ["-", "+", "!"][self as usize]
    }
}

/// Where a format puts what fills its width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Padding {
    /// `<`
    AlignLeft,
    /// `>`
    AlignRight,
    /// `0`, with none of the others.
    Zeros,
    /// `^`
    Center,
}

//! The ways in which evaluation can leave an expression without a value.

use super::value::Value;
use crate::model::{Site, VarId};

pub type Outcome<'a, T = Value<'a>> = Result<T, Stop<'a>>;

pub enum Stop<'a> {
    Break(VarId, Value<'a>),
    Continue(VarId),
    Return(Value<'a>),
    /// It gets its site from the first expression that it leaves.
    Panic(Panic, Option<Site>),
    /// A panic that has left a parallel call. Nothing catches it, and no more `defer`s run.
    Fatal(Panic, Option<Site>),
    /// The program is too large to follow, or does what the reference leaves open.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Panic {
    Overflow,
    DivisionByZero,
    OutOfRange { index: i128, length: usize },
    NoSuchKey,
    Nil,
    SharedWrite,
}

impl Panic {
    pub(super) fn raised<'a>(self) -> Stop<'a> {
        Stop::Panic(self, None)
    }

    /// How the message starts.
    pub fn message(self) -> String {
        match self {
            Panic::Overflow => "overflow".into(),
            Panic::DivisionByZero => "division by zero".into(),
            Panic::OutOfRange { index, length } => {
                format!("out of range: the index is {index} but the length is {length}")
            }
            Panic::NoSuchKey => "no such key".into(),
            Panic::Nil => "nil".into(),
            Panic::SharedWrite => "shared write".into(),
        }
    }
}

/// How a block ends, given how its body did, and what its `defer` does.
pub fn with_defer<'a>(body: Outcome<'a>, deferred: impl FnOnce() -> Outcome<'a>) -> Outcome<'a> {
    if matches!(body, Err(Stop::Fatal(..) | Stop::Unknown)) {
        return body;
    }
    match (body, deferred()) {
        (_, Err(Stop::Unknown)) | (Err(Stop::Panic(..)), Err(Stop::Fatal(..))) => Err(Stop::Unknown),
        (first @ Err(Stop::Panic(..)), _) | (first, Ok(_)) => first,
        (_, panic) => panic,
    }
}

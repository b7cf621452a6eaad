//! The parts that types are made of.

use std::rc::Rc;

use dino_arena::id;
use dino_diagnostics::Span;
use dino_nir::{DefId, Number};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smallvec::SmallVec;

use crate::NumberSet;

/// A type: either interned and free of variables ("ground"), or a node that inference may still refine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(u32);

pub type Terms = SmallVec<[Term; 4]>;
pub type Args = Rc<[Term]>;

id! {
    /// The sorted field names of a record.
    #[derive(Serialize, Deserialize)]
    pub FieldsId
}

id! {
    /// Something that waits for a variable to change.
    pub Sleeper
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Head {
    Never,
    Nil,
    Bool,
    Char,
    /// Stands where an error was reported, and agrees with everything.
    Error,
    Number(Number),
    Named(DefId),
    Tuple,
    Record(FieldsId),
    /// `{x: A, ..}`, in a written signature only. In a body it is a variable with requirements.
    Row(FieldsId),
    Union,
    /// The last argument is the result.
    Function,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Node {
    Var(Var),
    Same(Term),
    /// A variable that got its type at this place.
    Bound(Term, Span),
    Con(Head, Args),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Var {
    /// For a number literal, the types that it can still take.
    pub literal: Option<NumberSet>,
    /// The literal has been stored or passed on. It still takes the type that a place requires, but an `int` no longer
    /// turns into a `real` merely by standing beside one.
    pub firm: bool,
    /// Something will say what it is, so a use of it checks that and does not decide it.
    pub patient: bool,
    /// It is the type of a closure's parameter that the body assigns to, which its callers have yet to supply.
    pub assigned_parameter: bool,
    /// It is the result of a closure that is called by the name of its `let`.
    pub called_result: bool,
    /// It is the type of a closure's parameter that the body cannot use if it is nil. A callee is told of that.
    pub refuses_nil: bool,
    /// It is the type of a field of a record that is written out, with these fields.
    pub field_of: Option<FieldsId>,
    pub foreign: Foreign,
    /// It is a part of the type of a join, as the error is of a function's `Result`.
    pub joined: Option<JoinedPart>,
    /// How many variables were merged into it, as a power of two; keeps chains of links short.
    pub rank: u8,
}

impl Var {
    /// With only what a question about it tells.
    pub(crate) fn told(literal: Option<NumberSet>, refuses_nil: bool) -> Var {
        Var { literal, firm: literal.is_some(), refuses_nil, ..Var::default() }
    }
}

/// What a join brings together, which decides the unions that it may form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Joining {
    /// Only structs, enums and records form a union.
    Branches,
    /// Those of a literal: any types do, but for numbers alone, `()` and a `Result`.
    Elements,
    /// What the members of a union hold. As `Any`, but tuples stay apart, since each may be changed in place.
    Places,
    Any,
    /// As `Any`, for the errors of `Result`s. Nothing needs them soon, so it waits for the last of them.
    Errors,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct JoinedPart {
    pub joining: Joining,
    /// Where the join ends, in the order of its item's code. What is stored later has to fit the union.
    pub until: u32,
}

/// Whether a variable belongs to the caller of the instance that is being solved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Foreign {
    #[default]
    No,
    /// It is only in the result.
    Output,
    /// It is in an argument, so the caller may yet learn it.
    Input,
    /// As `Input`, but in a parameter of a function that is passed, so it is mostly the callee who supplies it.
    Callback,
}

impl Term {
    pub const NEVER: Term = Term(0);
    pub const NIL: Term = Term(1);
    pub const BOOL: Term = Term(2);
    pub const CHAR: Term = Term(3);
    pub const ERROR: Term = Term(4);
    pub const UNIT: Term = Term(5);
    pub const INT: Term = Term::number(Number::Int);
    /// The heads of the constants above, in order. The numbers follow them.
    pub(crate) const FIRST_HEADS: [Head; 6] =
        [Head::Never, Head::Nil, Head::Bool, Head::Char, Head::Error, Head::Tuple];

    /// Whether code runs is inferred as a type is: a guard is a variable that becomes one of these two.
    pub const LIVE: Term = Term::BOOL;
    pub const DEAD: Term = Term::NEVER;

    /// How many terms are the same in every store: those above, and the numbers.
    pub(crate) const CONSTANTS: usize = Self::FIRST_HEADS.len() + Number::ALL.len();

    const NODE: u32 = 1 << 31;

    pub const fn number(number: Number) -> Term {
        Term(Self::FIRST_HEADS.len() as u32 + number as u32)
    }

    pub fn as_number(self) -> Option<Number> {
        Number::ALL.get(self.index_among(Self::FIRST_HEADS.len())?).copied()
    }

    pub fn is_ground(self) -> bool {
        self.0 & Self::NODE == 0
    }

    pub fn to_ty(self) -> dino_hir::Ty {
        debug_assert!(self.is_ground());
        dino_hir::Ty(self.0)
    }

    pub fn from_ty(ty: dino_hir::Ty) -> Term {
        Term(ty.0)
    }

    pub(crate) fn interned(index: usize) -> Term {
        Term(index as u32)
    }

    pub(crate) fn node(index: usize) -> Term {
        Term(index as u32 | Self::NODE)
    }

    /// Its position among the interned types, or among the nodes.
    pub(crate) fn index(self) -> usize {
        (self.0 & !Self::NODE) as usize
    }

    fn index_among(self, first: usize) -> Option<usize> {
        (self.0 as usize).checked_sub(first)
    }
}

// The bit of a node goes last, since small numbers take fewer bytes.
impl Serialize for Term {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.rotate_left(1).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Term {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(u32::deserialize(deserializer)?.rotate_right(1)))
    }
}

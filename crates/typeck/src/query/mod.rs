//! What an editor asks about the inside of an item, which may have errors.
//!
//! Where a generic function's scheme leaves a type open, its instances answer, as far as they have been reached.

mod referents;
mod selections;
mod types;

use std::fmt;

use dino_arena::Name;
use dino_diagnostics::Span;
use dino_nir::{DefId, ExprId, LocalId, PatId};

use crate::Checker;

/// Something in a body that has a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Expr(ExprId),
    Pat(PatId),
    Local(LocalId),
    Result,
}

/// A type or a signature, and what its variables must satisfy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spelled {
    pub text: String,
    pub requirements: Vec<String>,
}

/// What a name means that only types can decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Referent {
    Item(DefId),
    /// Of a struct or a variant.
    Field(DefId, Name),
}

/// What can follow a `.`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selection {
    /// With its type.
    Field(Name, String),
    /// The language derives one with no definition, or the function already requires it of a generic type.
    Method(Name, Option<DefId>),
}

impl Checker<'_> {
    /// As [`Checker::check_items`], but it leaves alone what cannot put an error in these items. A checker that has
    /// been asked this does so from then on, and cannot serve code generation.
    pub fn check_only(&self, items: &[DefId]) {
        self.infer.borrow_mut().check_only(items);
    }

    /// As [`Checker::signature`].
    pub fn spelled_signature(&self, def: DefId) -> Spelled {
        self.infer.borrow_mut().inferred_signature(def)
    }

    /// The types of parts of an item, in the terms of its signature. What an error has hidden has none.
    pub fn types_in(&self, item: DefId, subjects: &[Subject]) -> Vec<Option<String>> {
        self.infer.borrow_mut().types_in(item, subjects)
    }

    /// As [`Checker::types_in`], with the requirements that name the type's variables.
    pub fn type_in(&self, item: DefId, subject: Subject) -> Option<Spelled> {
        self.infer.borrow_mut().type_in(item, subject)
    }

    /// What a type that depends on the caller has turned out to be, sorted. It is `None` for any other type.
    pub fn types_at_calls(&self, item: DefId, subject: Subject) -> Option<Vec<String>> {
        self.infer.borrow_mut().types_at_calls(item, subject)
    }

    /// The fields, methods and chosen overloads that an item's body names. The span is that of the name, or of the
    /// whole path of a function. A name in a generic function may mean something else for each caller.
    pub fn referents(&self, item: DefId) -> Vec<(Span, Referent)> {
        self.infer.borrow_mut().referents(item)
    }

    /// The fields and methods of an expression, or `None` if an error has hidden its type.
    pub fn selections(&self, item: DefId, receiver: ExprId) -> Option<Vec<Selection>> {
        self.infer.borrow_mut().selections(item, receiver)
    }
}

impl fmt::Display for Spelled {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.requirements[..] {
            [] => formatter.write_str(&self.text),
            _ => write!(formatter, "{} where {}", self.text, self.requirements.join(", ")),
        }
    }
}

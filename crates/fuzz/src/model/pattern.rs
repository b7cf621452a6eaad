//! Patterns.

use super::{DataId, Literal, Type, VarId};

#[derive(Clone, Debug)]
pub enum Pattern {
    Wildcard,
    Bind(VarId),
    Literal(Literal),
    Range(i128, i128),
    Tuple(Vec<Pattern>),
    /// With the position of the element that is the `..`, which is a `Bind` or a `Wildcard`.
    List(Vec<Pattern>, Option<usize>),
    /// Of a struct, or else of a record.
    Fields(Option<DataId>, Vec<Pattern>),
    Variant(DataId, usize, Vec<Pattern>),
    /// The member of a union at this position, other than nil. Only the inner pattern is written.
    Member(usize, Box<Pattern>),
    /// `name: Type`
    Typed(VarId, Type),
    /// A name after a `nil` arm, for a subject of this type.
    Present(VarId, Type),
    /// All bind the same names. If that is none, no two match the same value.
    Or(Vec<Pattern>),
}

impl Pattern {
    pub fn variables(&self) -> Vec<VarId> {
        match self {
            Pattern::Bind(id) | Pattern::Typed(id, _) | Pattern::Present(id, _) => vec![*id],
            Pattern::Member(_, inner) => inner.variables(),
            Pattern::Or(choices) => choices[0].variables(),
            Pattern::Tuple(parts)
            | Pattern::List(parts, _)
            | Pattern::Fields(_, parts)
            | Pattern::Variant(_, _, parts) => parts.iter().flat_map(Pattern::variables).collect(),
            _ => Vec::new(),
        }
    }
}

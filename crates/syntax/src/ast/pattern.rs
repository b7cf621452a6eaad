//! Patterns.

use super::*;

#[derive(Clone, Debug)]
pub struct Pattern {
    pub kind: PatternKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum PatternKind {
    Wildcard,
    /// A lone name: a constant or variant if one is in scope, and otherwise a new variable.
    Name(Ident),
    /// Any other path, such as `E::A`.
    Path(Path),
    /// `nil` included.
    Literal(LiteralPattern),
    /// `1..=9`, `'a'..'z'`, `1..` or `..=9`. Each end is a [`PatternKind::Literal`], or a [`PatternKind::Name`] or
    /// [`PatternKind::Path`] that must name a constant.
    Range {
        start: Option<PatternId>,
        end: Option<PatternId>,
        inclusive: bool,
        op_span: Span,
    },
    Parenthesized(PatternId),
    /// `()`, `(p,)` or `(p, q)`.
    Tuple(Vec<PatternId>),
    /// `[p, q]`, with at most one [`PatternKind::Rest`] among its elements.
    List(Vec<PatternId>),
    /// `..` in a list or a variant, with the [`PatternKind::Name`] or [`PatternKind::Wildcard`] that follows it.
    Rest(Option<PatternId>),
    /// `E::B(p, q)`, with at most one [`PatternKind::Rest`], which has no name.
    Variant {
        path: Path,
        elements: Delimited<PatternId>,
    },
    /// `P {x, y: p, ..}`, or with no path `{x, y: p, ..}`. `rest` is the `..`.
    Fields {
        path: Option<Path>,
        fields: Delimited<FieldPattern>,
        rest: Option<Span>,
    },
    /// `name: Type`, or with no name `_: Type`.
    Typed {
        name: Option<Ident>,
        ty: TypeId,
    },
    /// Two or more alternatives.
    Or(Vec<PatternId>),
    Error,
}

#[derive(Clone, Debug)]
pub struct LiteralPattern {
    /// A `-` stands before the literal, which is then a number.
    pub negative: bool,
    pub literal: Literal,
}

#[derive(Clone, Copy, Debug)]
pub struct FieldPattern {
    pub name: Ident,
    /// For the shorthand `{x}`, the pattern `x` with the span of `name`.
    pub pattern: PatternId,
    pub shorthand: bool,
}

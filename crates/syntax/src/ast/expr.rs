//! Expressions, blocks and statements.

use super::*;

#[derive(Clone, Debug)]
pub struct Block {
    pub statements: Vec<Statement>,
    /// The last expression, if no `;` follows it.
    pub tail: Option<ExprId>,
    /// With its braces.
    pub span: Span,
}

/// An empty statement (a lone `;`) leaves nothing in the tree.
#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    /// With its `;`.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Let(Let),
    Item(ItemId),
    /// An expression whose value is dropped. One that ends in a block needs no `;`.
    Expr {
        expr: ExprId,
        semicolon: bool,
    },
    /// `defer expr;`. The `;` may be left out as after any expression.
    Defer {
        expr: ExprId,
        semicolon: bool,
    },
}

/// `let pattern: Type = value else { … };`
#[derive(Clone, Debug)]
pub struct Let {
    pub attributes: Vec<Attribute>,
    pub pattern: PatternId,
    /// In `let x: T = …` the type is here and the pattern is a bare name, with or without `else`.
    pub ty: Option<TypeId>,
    pub value: Option<ExprId>,
    pub otherwise: Option<BlockId>,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// A `-` before a number is a [`ExprKind::Unary`] around it.
    Literal(Literal),
    /// A string with at least one `${…}`.
    Interpolation(Vec<StringPart>),
    /// A name or path, `self` included.
    Path(Path),
    Parenthesized(ExprId),
    /// `()`, `(a,)` or `(a, b)`.
    Tuple(Vec<ExprId>),
    List(Vec<ExprId>),
    /// `[element; count]`
    Repeat {
        element: ExprId,
        count: ExprId,
    },
    /// `@{k: v}`, or the empty `@{}`.
    Map(Vec<MapEntry>),
    /// `@{a, b}`. Never empty.
    Set(Vec<ExprId>),
    /// `{x: 1, y}`
    Record(Delimited<FieldValue>),
    /// `Path {x: 1, y}`
    Struct {
        path: Box<Path>,
        fields: Delimited<FieldValue>,
    },
    /// `receiver.name`. A method call is a [`ExprKind::Call`] whose callee is directly this.
    Field {
        receiver: ExprId,
        name: Ident,
    },
    /// `receiver.0`
    TupleField {
        receiver: ExprId,
        index: u32,
        index_span: Span,
    },
    /// `receiver.` with no name yet. It has been reported.
    IncompleteField {
        receiver: ExprId,
        dot: Span,
    },
    Call {
        callee: ExprId,
        /// Only a method call has these here. Those of any other are in its path.
        type_args: Option<Box<Delimited<TypeId>>>,
        args: Delimited<ExprId>,
    },
    Index {
        receiver: ExprId,
        index: ExprId,
        brackets: Span,
    },
    /// `operand?`. The operator is the last byte of the span.
    Try(ExprId),
    /// `operand!`. The operator is the last byte of the span.
    Unwrap(ExprId),
    /// The `operand&` of `operand&.name`. The nearest [`ExprKind::OptionalChain`] around it is what a nil skips.
    Optional(ExprId),
    /// Postfix operators from an [`ExprKind::Optional`] up to the next one, or to the last of the chain.
    OptionalChain(ExprId),
    Unary {
        op: UnaryOp,
        op_span: Span,
        operand: ExprId,
    },
    Binary {
        op: BinaryOp,
        op_span: Span,
        left: ExprId,
        right: ExprId,
    },
    /// `target = value`, or with `op` `target += value`.
    Assign {
        op: Option<BinaryOp>,
        op_span: Span,
        target: ExprId,
        value: ExprId,
    },
    /// `start..end` or `start..=end`. An inclusive range has an end.
    Range {
        start: Option<ExprId>,
        end: Option<ExprId>,
        inclusive: bool,
        op_span: Span,
    },
    /// `operand as ty`
    Cast {
        operand: ExprId,
        op_span: Span,
        ty: TypeId,
    },
    /// `operand is ty`
    Is {
        operand: ExprId,
        op_span: Span,
        ty: TypeId,
    },
    /// With a `result`, the body is a block.
    Closure {
        params: Delimited<Param>,
        result: Option<TypeId>,
        body: ExprId,
    },
    Block(BlockId),
    /// `otherwise` is a [`ExprKind::Block`], another [`ExprKind::If`] or an error.
    If {
        conditions: Vec<Condition>,
        then: BlockId,
        otherwise: Option<ExprId>,
    },
    Match {
        subject: ExprId,
        arms: Delimited<Arm>,
    },
    /// A label's name has no `'`; its span has.
    While {
        label: Option<Ident>,
        conditions: Vec<Condition>,
        body: BlockId,
    },
    Loop {
        label: Option<Ident>,
        body: BlockId,
    },
    For {
        label: Option<Ident>,
        pattern: PatternId,
        iterable: ExprId,
        body: BlockId,
    },
    Break {
        label: Option<Ident>,
        value: Option<ExprId>,
    },
    Continue {
        label: Option<Ident>,
    },
    Return(Option<ExprId>),
    Error,
}

/// An `if` or a `while` has one or more, with commas between them.
#[derive(Clone, Copy, Debug)]
pub enum Condition {
    Expr(ExprId),
    /// `let pattern = value`. In `if let x: int = v` the pattern is a [`PatternKind::Typed`].
    Let {
        pattern: PatternId,
        value: ExprId,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Arm {
    pub pattern: PatternId,
    pub guard: Option<ExprId>,
    pub body: ExprId,
    /// Without its comma.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct MapEntry {
    pub key: ExprId,
    pub value: ExprId,
}

#[derive(Clone, Copy, Debug)]
pub struct FieldValue {
    /// For `..base`, the `..`. A literal has one such at most, first or last.
    pub name: Ident,
    /// For the shorthand `{x}`, the path `x` with the span of `name`.
    pub value: ExprId,
    pub shorthand: bool,
}

impl FieldValue {
    /// Whether it is `..base`, which stands for the fields that are not written.
    pub fn is_base(&self) -> bool {
        self.name.name == ".."
    }
}

#[derive(Clone, Debug)]
pub enum StringPart {
    /// Decoded, and never empty.
    Text { text: String, span: Span },
    /// The span runs from `${` to `}`.
    Value { expr: ExprId, format: Option<Format>, span: Span },
}

/// What follows the `:` in `${x:>8.3}`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Format {
    pub fill: Option<char>,
    pub padding: Option<Padding>,
    pub plus: bool,
    pub width: Option<u32>,
    /// In braces, in place of `width`.
    pub computed_width: Option<ExprId>,
    pub grouped: bool,
    pub decimals: Option<u32>,
    pub computed_decimals: Option<ExprId>,
    /// One of `xXboe`.
    pub notation: Option<char>,
}

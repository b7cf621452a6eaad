//! The syntax tree: everything that was written, with exact spans.
//!
//! A [`File`] owns every item, expression, block, pattern and type in flat arenas, and nodes name their children by
//! id, so no tree is too deep to drop. Chains (`a + b + …`, `a.f().g()…`, `else if`) have no limit on their length:
//! walk them through [`dino_arena::deep`]. Walk from [`File::root`], since an arena may hold nodes that error recovery
//! abandoned.
//!
//! Each `Error` node stands for text that has been reported already: later stages say nothing more about it.

use std::ops::Index;

use dino_arena::{Arena, Name, id};
use dino_diagnostics::Span;

id!(pub ItemId);
id!(pub ExprId);
id!(pub BlockId);
id!(pub PatternId);
id!(pub TypeId);

/// One parsed source file. Index it by any id: `file[expr]`.
#[derive(Clone, Debug)]
pub struct File {
    /// The whole text.
    pub span: Span,
    /// The `#!` first line, without its line end.
    pub shebang: Option<Span>,
    pub root: Module,
    /// Every comment, documentation included, in order.
    pub comments: Vec<Comment>,
    pub nodes: Nodes,
}

#[derive(Clone, Debug, Default)]
pub struct Nodes {
    pub items: Arena<ItemId, Item>,
    pub exprs: Arena<ExprId, Expr>,
    pub blocks: Arena<BlockId, Block>,
    pub patterns: Arena<PatternId, Pattern>,
    pub types: Arena<TypeId, Type>,
}

/// The contents of a file or of `mod name { … }`.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// Its `//!` lines.
    pub docs: Option<Docs>,
    pub items: Vec<ItemId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comment {
    pub kind: CommentKind,
    /// With its markers, without its line end.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommentKind {
    /// `// …`
    Line,
    /// `/* … */`
    Block,
    /// `/// …`
    OuterDoc,
    /// `//! …`
    InnerDoc,
}

/// A run of documentation comments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Docs {
    /// The lines joined by `\n`, each without its marker and the one space after it.
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ident {
    pub name: Name,
    pub span: Span,
}

/// A list between delimiters.
#[derive(Clone, Debug)]
pub struct Delimited<T> {
    pub items: Vec<T>,
    /// From the opening delimiter to the closing one.
    pub span: Span,
    /// Some of the list could not be read and has been reported, so do not complain of what it lacks.
    pub broken: bool,
}

/// `a::b::c`, `Stack<int>` (in a type) or `Stack::<int>::new`. Never empty.
#[derive(Clone, Debug)]
pub struct Path {
    pub segments: Vec<PathSegment>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct PathSegment {
    /// The keywords `package`, `self`, `super` and `Self` appear as names of that spelling, in any position.
    pub name: Ident,
    pub type_args: Option<Delimited<TypeId>>,
}

// Items

#[derive(Clone, Debug)]
pub struct Item {
    pub docs: Option<Docs>,
    pub attributes: Vec<Attribute>,
    /// The `pub` keyword.
    pub public: Option<Span>,
    pub kind: ItemKind,
    /// From the first attribute, or else the first keyword, to the closing `}` or `;`.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ItemKind {
    Function(Function),
    Struct(Struct),
    Enum(Enum),
    Impl(Impl),
    Alias(Alias),
    Const(Binding),
    /// `let` at the top of a module.
    Global(Binding),
    Use(UseTree),
    Module {
        name: Ident,
        module: Module,
        braces: Span,
    },
    Extern(Extern),
    /// Text that is no item, or an item too broken to have a name.
    Error,
}

/// `#[name]` or `#[name(a, key = "value")]`.
#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: Ident,
    pub args: Option<Delimited<AttributeArg>>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct AttributeArg {
    pub name: Ident,
    /// The literal after `=`, and its span.
    pub value: Option<(Literal, Span)>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Ident,
    pub generics: Option<Delimited<Ident>>,
    /// `self` is the first of them, if it is there.
    pub params: Delimited<Param>,
    pub result: Option<TypeId>,
    /// Absent only inside `extern`. A body that could not be read is a block whose tail is an error.
    pub body: Option<BlockId>,
}

/// A parameter of a function or closure.
#[derive(Clone, Debug)]
pub struct Param {
    pub kind: ParamKind,
    pub ty: Option<TypeId>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum ParamKind {
    /// The keyword `self`. The parser allows it only first, and only in a member of `impl` or `extern NAME`.
    Receiver(Span),
    Pattern(PatternId),
}

#[derive(Clone, Debug)]
pub struct Struct {
    /// The `value` keyword.
    pub value: Option<Span>,
    pub name: Ident,
    pub generics: Option<Delimited<Ident>>,
    pub fields: Delimited<Field>,
}

/// A field of a struct or of a variant.
#[derive(Clone, Debug)]
pub struct Field {
    pub docs: Option<Docs>,
    pub attributes: Vec<Attribute>,
    pub public: Option<Span>,
    pub name: Ident,
    pub ty: TypeId,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub name: Ident,
    pub generics: Option<Delimited<Ident>>,
    pub variants: Delimited<Variant>,
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub docs: Option<Docs>,
    pub attributes: Vec<Attribute>,
    pub name: Ident,
    pub payload: Payload,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Payload {
    Unit,
    Tuple(Delimited<TypeId>),
    Fields(Delimited<Field>),
}

#[derive(Clone, Debug)]
pub struct Impl {
    pub generics: Option<Delimited<Ident>>,
    pub ty: TypeId,
    /// Functions, constants and errors.
    pub members: Delimited<ItemId>,
}

/// `type Name<T> = …;`
#[derive(Clone, Debug)]
pub struct Alias {
    pub name: Ident,
    pub generics: Option<Delimited<Ident>>,
    pub ty: TypeId,
}

/// `name: Type = value;` after `const`, or after `let` at the top of a module.
#[derive(Clone, Debug)]
pub struct Binding {
    pub name: Ident,
    pub ty: Option<TypeId>,
    pub value: ExprId,
}

/// What follows `use`.
#[derive(Clone, Debug)]
pub struct UseTree {
    /// The names before the `::*` or `::{…}`, or the whole path of a single import. Keywords appear as in a [`Path`].
    /// Empty only for a bare `*` or `{…}`.
    pub path: Vec<Ident>,
    pub kind: UseKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum UseKind {
    Single {
        alias: Option<Ident>,
    },
    /// The span of the `*`.
    Wildcard(Span),
    Group(Delimited<UseTree>),
}

/// `extern { … }`, which declares C functions, or `extern Name<T> { … }`, which declares a primitive type.
#[derive(Clone, Debug)]
pub struct Extern {
    pub name: Option<Ident>,
    pub generics: Option<Delimited<Ident>>,
    /// Functions, constants and errors.
    pub members: Delimited<ItemId>,
}

// Statements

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

// Expressions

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
        condition: Condition,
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
        condition: Condition,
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
    pub name: Ident,
    /// For the shorthand `{x}`, the path `x` with the span of `name`.
    pub value: ExprId,
    pub shorthand: bool,
}

#[derive(Clone, Debug)]
pub enum StringPart {
    /// Decoded, and never empty.
    Text { text: String, span: Span },
    /// The span runs from `${` to `}`.
    Value { expr: ExprId, format: Option<Format>, span: Span },
}

/// What follows the `:` in `${x:>8.3}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub padding: Option<Padding>,
    pub width: Option<u32>,
    pub decimals: Option<u32>,
    pub hexadecimal: bool,
    /// Without the `:`.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Padding {
    /// `<`
    AlignLeft,
    /// `>`
    AlignRight,
    /// `0`
    Zeros,
}

/// A decoded literal. Its spelling is the text of its node's span.
#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Nil,
    Bool(bool),
    /// A magnitude too large for `u128` is `u128::MAX`, which no type holds.
    Integer {
        magnitude: u128,
        suffix: Option<NumberSuffix>,
    },
    /// Infinite if out of range. The suffix is `real`, `f32` or `complex`.
    Real {
        value: f64,
        suffix: Option<NumberSuffix>,
    },
    /// `2i` or `4.5j`.
    Imaginary(f64),
    Char(char),
    Byte(u8),
    Str(String),
    Bytes(Vec<u8>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NumberSuffix {
    Int,
    Uint,
    I8,
    I16,
    I32,
    U8,
    U16,
    U32,
    Real,
    F32,
    Complex,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Neg,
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
    Shl,
    Shr,
    BitAnd,
    BitXor,
    BitOr,
    /// `??`
    Coalesce,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    And,
    Or,
}

// Patterns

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
    /// `E::B(p, q)`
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

// Types

#[derive(Clone, Debug)]
pub struct Type {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TypeKind {
    /// `int`, `never`, `Self`, `map<K, V>`, `a::B<T>`.
    Path(Path),
    Nil,
    /// `_`
    Infer,
    Parenthesized(TypeId),
    /// `()`, `(A,)` or `(A, B)`.
    Tuple(Vec<TypeId>),
    List(TypeId),
    /// `{x: A, y: B}`. `rest` is the `..` of an open record.
    Record {
        fields: Delimited<FieldType>,
        rest: Option<Span>,
    },
    /// `fn(A) -> B`. With no result it returns `()`.
    Function {
        params: Delimited<TypeId>,
        result: Option<TypeId>,
    },
    /// `T?`
    Optional(TypeId),
    /// Two or more members.
    Union(Vec<TypeId>),
    Typeof(ExprId),
    Error,
}

#[derive(Clone, Copy, Debug)]
pub struct FieldType {
    pub name: Ident,
    pub ty: TypeId,
}

impl ItemKind {
    /// The name that the item declares.
    pub fn name(&self) -> Option<Ident> {
        match self {
            Self::Function(Function { name, .. })
            | Self::Struct(Struct { name, .. })
            | Self::Enum(Enum { name, .. })
            | Self::Alias(Alias { name, .. })
            | Self::Const(Binding { name, .. })
            | Self::Global(Binding { name, .. })
            | Self::Module { name, .. } => Some(*name),
            Self::Extern(block) => block.name,
            Self::Impl(_) | Self::Use(_) | Self::Error => None,
        }
    }
}

impl NumberSuffix {
    pub const ALL: [Self; 11] = {
        use NumberSuffix::*;
        [Int, Uint, I8, I16, I32, U8, U16, U32, Real, F32, Complex]
    };

    /// Its spelling, which is the name of its type.
    pub fn name(self) -> &'static str {
        match self {
            Self::Int => "int",
            Self::Uint => "uint",
            Self::I8 => "i8",
            Self::I16 => "i16",
            Self::I32 => "i32",
            Self::U8 => "u8",
            Self::U16 => "u16",
            Self::U32 => "u32",
            Self::Real => "real",
            Self::F32 => "f32",
            Self::Complex => "complex",
        }
    }
}

impl UnaryOp {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Neg => "-",
            Self::Plus => "+",
            Self::Not => "!",
        }
    }
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Sub => "-",
            Self::Mul => "*",
            Self::Div => "/",
            Self::Rem => "%",
            Self::Shl => "<<",
            Self::Shr => ">>",
            Self::BitAnd => "&",
            Self::BitXor => "^",
            Self::BitOr => "|",
            Self::Coalesce => "??",
            Self::Eq => "==",
            Self::Ne => "!=",
            Self::Lt => "<",
            Self::Le => "<=",
            Self::Gt => ">",
            Self::Ge => ">=",
            Self::And => "&&",
            Self::Or => "||",
        }
    }
}

macro_rules! index_by {
    ($($id:ident => $arena:ident: $node:ident,)*) => {$(
        impl Index<$id> for Nodes {
            type Output = $node;

            fn index(&self, id: $id) -> &$node {
                &self.$arena[id]
            }
        }

        impl Index<$id> for File {
            type Output = $node;

            fn index(&self, id: $id) -> &$node {
                &self.nodes[id]
            }
        }
    )*};
}

index_by! {
    ItemId => items: Item,
    ExprId => exprs: Expr,
    BlockId => blocks: Block,
    PatternId => patterns: Pattern,
    TypeId => types: Type,
}

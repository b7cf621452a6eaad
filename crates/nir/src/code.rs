//! Expressions, patterns and written types. Parentheses are gone, and `-` is folded into a number after it.

use std::rc::Rc;

use dino_arena::{Arena, Name, id};
use dino_diagnostics::Span;
use serde::{Deserialize, Serialize};

use crate::{BinaryOp, Constant, DefId, Ident, Literal, LogicalOp, ScId, Segment, Shared, UnaryOp};

id!(#[derive(Serialize, Deserialize)] pub ExprId);
id!(#[derive(Serialize, Deserialize)] pub PatId);
id!(#[derive(Serialize, Deserialize)] pub TypeId);
id!(#[derive(Serialize, Deserialize)] pub LocalId);
id! {
    /// A loop, numbered within its body.
    pub LoopId
}

/// The nodes of one header or body. Each node has one parent.
#[derive(Clone, Debug, Default)]
pub struct Code {
    pub exprs: Arena<ExprId, Expr>,
    pub pats: Arena<PatId, Pat>,
    pub types: Arena<TypeId, Type>,
    pub locals: Arena<LocalId, Local>,
}

/// A variable or parameter. The alternatives of `p | q` bind the same locals.
#[derive(Clone, Debug)]
pub struct Local {
    /// Empty in a compiled package.
    pub name: Name,
    pub span: Span,
    /// It stands alone on the left of `=` or `+=` somewhere, dead branches included.
    pub reassigned: bool,
    /// A closure or a function that captures it reassigns it.
    pub reassigned_in_closure: bool,
    /// `#[allow(unused)]` stands on its `let`.
    pub allow_unused: bool,
    /// Present if a named function captures it, there and where it is declared.
    pub shared: Option<Shared>,
    /// The value of a shared variable that is a constant expression.
    pub constant: Option<Constant>,
}

impl Local {
    pub fn is_of_script(&self) -> bool {
        self.shared.is_some_and(|shared| shared.of_script)
    }
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// Already reported.
    Error,
    /// A branch, loop body or right operand of `&&` or `||` that a constant condition rules out. It holds the names
    /// written in it, which count as used.
    Dead(Vec<Name>),
    /// `declared(path)` has become a `Bool`.
    Literal(Literal),
    Interpolation(Vec<Segment>),
    Local(LocalId),
    Global(DefId),
    Const(DefId),
    /// An overload set, never empty. The uses of a large one share it.
    Functions {
        set: Rc<[DefId]>,
        type_args: Vec<TypeId>,
    },
    /// A variant with no fields, or the constructor of one with parentheses.
    Variant(VariantPath),
    /// `Type::name`: a function or constant of an `impl` block.
    Member {
        ty: TypeId,
        name: Ident,
        type_args: Vec<TypeId>,
    },
    /// `()` is the empty tuple.
    Tuple(Vec<ExprId>),
    List(Vec<ExprId>),
    Repeat {
        value: ExprId,
        count: ExprId,
    },
    Map(Vec<(ExprId, ExprId)>),
    Set(Vec<ExprId>),
    /// Fields are in written order, with no name twice, here and in `Construct`.
    Record(Vec<(Ident, ExprId)>),
    Construct {
        constructor: Constructor,
        fields: Vec<(Ident, ExprId)>,
    },
    /// `Struct {..base, x: 1}`, or with no type a record.
    Copy {
        ty: Option<TypeId>,
        base: ExprId,
        /// Otherwise it is evaluated after the fields.
        base_is_first: bool,
        fields: Vec<(Ident, ExprId)>,
    },
    Range {
        start: Option<ExprId>,
        end: Option<ExprId>,
        inclusive: bool,
    },
    /// `t.0` has the name `0`. A `t.` that has been reported has the empty name.
    Field {
        base: ExprId,
        name: Ident,
    },
    Index {
        base: ExprId,
        index: ExprId,
    },
    Call {
        callee: ExprId,
        args: Vec<ExprId>,
    },
    MethodCall {
        receiver: ExprId,
        name: Ident,
        type_args: Vec<TypeId>,
        args: Vec<ExprId>,
    },
    Unary {
        op: UnaryOp,
        operand: ExprId,
    },
    Binary {
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
    },
    Logical {
        op: LogicalOp,
        left: ExprId,
        right: ExprId,
    },
    /// `value ?? fallback`
    Coalesce {
        value: ExprId,
        fallback: ExprId,
    },
    /// `value&.a.b`: nil if `value` is, and otherwise `rest`, a chain of postfix operators on a `Present`.
    Optional {
        value: ExprId,
        rest: ExprId,
    },
    /// The value of the `Optional` around it, without nil. It is the first thing that `rest` evaluates.
    Present,
    /// `e?`
    Try(ExprId),
    /// `e!`
    Unwrap(ExprId),
    Cast {
        value: ExprId,
        ty: TypeId,
    },
    Is {
        value: ExprId,
        ty: TypeId,
    },
    /// The place is a `Local`, `Global`, `Field`, `Index` or `Error`.
    Assign {
        place: ExprId,
        op: Option<BinaryOp>,
        value: ExprId,
    },
    /// A condition of an `if` or a `while`. A list of conditions is a chain of `&&`.
    Let {
        pattern: PatId,
        value: ExprId,
    },
    Block {
        scope: ScId,
        statements: Vec<Statement>,
        tail: Option<ExprId>,
    },
    /// `known` is the value of a constant condition.
    If {
        condition: ExprId,
        known: Option<bool>,
        then: ExprId,
        otherwise: Option<ExprId>,
    },
    Match {
        subject: ExprId,
        arms: Vec<Arm>,
    },
    Loop {
        id: LoopId,
        body: ExprId,
    },
    While {
        id: LoopId,
        condition: ExprId,
        known: Option<bool>,
        body: ExprId,
    },
    For {
        id: LoopId,
        pattern: PatId,
        iterable: ExprId,
        body: ExprId,
    },
    Break {
        target: LoopId,
        value: Option<ExprId>,
    },
    Continue(LoopId),
    Return(Option<ExprId>),
    Closure(Box<Closure>),
}

#[derive(Clone, Copy, Debug)]
pub struct VariantPath {
    pub def: DefId,
    /// The enum as it was written, if that says more than `def`: `Self`, an alias, or type arguments.
    pub ty: Option<TypeId>,
}

/// What stands before `{` in a literal or pattern.
#[derive(Clone, Copy, Debug)]
pub enum Constructor {
    Struct(TypeId),
    Variant(VariantPath),
}

/// Items in a block are not statements: they are definitions in its scope.
#[derive(Clone, Debug)]
pub enum Statement {
    /// `scope` holds the new variables. With no value, the pattern is a plain binding.
    Let { scope: ScId, pattern: PatId, ty: Option<TypeId>, value: Option<ExprId>, otherwise: Option<ExprId> },
    /// Its value is dropped.
    Expr(ExprId),
    /// A `Closure` with no parameters, which is called when the block is left. The value of its body is dropped.
    Defer(ExprId),
}

#[derive(Clone, Debug)]
pub struct Arm {
    pub scope: ScId,
    pub pattern: PatId,
    pub guard: Option<ExprId>,
    pub value: ExprId,
}

#[derive(Clone, Debug)]
pub struct Closure {
    pub scope: ScId,
    pub params: Vec<(PatId, Option<TypeId>)>,
    pub result: Option<TypeId>,
    pub body: ExprId,
    /// The variables from outside that it, or a closure in it, names; in order of first mention.
    pub captures: Vec<LocalId>,
    /// The variable that it is the first value of, if it names that.
    pub itself: Option<LocalId>,
}

#[derive(Clone, Debug)]
pub struct Pat {
    pub kind: PatKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum PatKind {
    /// Already reported. It holds the variables that it would have bound.
    Error(Vec<LocalId>),
    Wildcard,
    Bind(LocalId),
    Nil,
    /// Matches what equals a `Literal` other than nil, a `Const` or a `Member`.
    Value(ExprId),
    /// Each end is as in `Value`.
    Range {
        start: Option<ExprId>,
        end: Option<ExprId>,
        inclusive: bool,
    },
    Tuple(Vec<PatId>),
    /// `rest` is the position of the `..` among `elements`. That one is a `Bind` or a `Wildcard`, for a list.
    List {
        elements: Vec<PatId>,
        rest: Option<u32>,
    },
    /// A variant with no fields (`None`) or with parentheses. `rest` is the position of a `..` among the fields.
    Variant {
        path: VariantPath,
        fields: Option<Vec<PatId>>,
        rest: Option<u32>,
    },
    /// `P {x, ..}`, or with no constructor `{x, ..}`, which matches records and structs.
    Fields {
        constructor: Option<Constructor>,
        fields: Vec<(Ident, PatId)>,
        rest: bool,
    },
    /// `name: Type`, a member of a union.
    Typed {
        pattern: PatId,
        ty: TypeId,
    },
    Or(Vec<PatId>),
}

#[derive(Clone, Debug)]
pub struct Type {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TypeKind {
    /// Already reported.
    Error,
    /// `_`
    Infer,
    Never,
    Nil,
    /// An index into [`crate::Header::generics`] of the item.
    Param(u32),
    /// The target of the `impl`, or the interface or `extern` type, that is the item's parent; in a struct or
    /// enum, that type.
    SelfType,
    /// A struct, enum, interface, alias or primitive. `args` is empty if none are written; its length is not checked
    /// yet.
    Named {
        def: DefId,
        args: Vec<TypeId>,
    },
    Tuple(Vec<TypeId>),
    List(TypeId),
    /// `open` is a closing `..`. No name is there twice.
    Record {
        fields: Vec<(Ident, TypeId)>,
        open: bool,
    },
    /// `T?` is `T | nil`.
    Union(Vec<TypeId>),
    /// With no `result` it gives `()`.
    Function {
        params: Vec<TypeId>,
        result: Option<TypeId>,
    },
    TypeOf(ExprId),
}

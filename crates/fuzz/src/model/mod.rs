//! Generated programs as trees. Each expression knows its exact type, so every conversion is a node.

mod joined;
mod liveness;
mod loops;
mod parallel;
mod passages;
mod sites;
mod tasks;
mod types;

use std::collections::BTreeSet;

pub use self::joined::Wrapper;
pub use self::loops::{Direction, Filling, RangeForm, Trial};
pub use self::parallel::Section;
pub use self::passages::{Passage, SourceUse};
pub use self::sites::{Lines, Site};
pub use self::tasks::TaskUse;
pub use self::types::{Collection, Data, DataId, DataKind, INT, IntType, Protocols, Type};

#[derive(Clone)]
pub struct Program {
    /// Names it among others that are built with it.
    pub seed: u64,
    /// Programs of one family have the same `data`, and so share the code that is generated for those types.
    pub family: u64,
    pub data: Vec<Data>,
    pub globals: Vec<(VarId, Expr)>,
    /// Each calls only itself and those before it.
    pub functions: Vec<Function>,
    /// A block.
    pub main: Expr,
    /// Whether it is spread over packages and modules, or is one file.
    pub is_split: bool,
    /// Whether the methods of [`Protocols`] have no annotations.
    pub is_erased: bool,
}

#[derive(Clone)]
pub struct Function {
    /// That of the first function of its overload set.
    pub name: FunctionId,
    pub home: Home,
    pub style: Style,
    /// Of the parameters and the result. The first parameter of an overload always has its type.
    pub annotation: Annotation,
    /// If so, its first parameter counts down.
    pub is_recursive: bool,
    /// The first parameter of a generic function has the type [`Type::Parameter`].
    pub parameters: Vec<(VarId, Type)>,
    /// Of the last parameter. It names only those before that, and calls nothing.
    pub default: Option<Expr>,
    pub body: Expr,
}

/// Where an item of a split program is. Each sees those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Home {
    BasePackage,
    MiddlePackage,
    Module,
    Root,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Plain,
    Overloaded,
    Method,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FunctionId(pub usize);

/// Names a variable or a loop, uniquely in the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct VarId(pub usize);

#[derive(Clone, Debug)]
pub struct Expr {
    pub op: Op,
    pub ty: Type,
    /// In the order in which they are written.
    pub operands: Vec<Expr>,
    pub site: Site,
}

#[derive(Clone, Debug)]
pub enum Op {
    Literal(Literal),
    Var(VarId),
    Function(FunctionId),
    Negate,
    Not,
    Binary(Binary),
    Cast,
    /// From a member or a smaller union.
    Widen,
    /// A `Widen` that is not written, since the join that it is a part of makes the union.
    Join,
    /// Its operand, at a written type.
    Ascribe,
    /// Its operand, which is refused unless it has been inferred to have exactly this type.
    Confirm,
    /// Its operand, hidden from the rules on constants.
    Opaque,
    Passage(Passage),
    Task(TaskUse),
    Section(Section),
    /// Calls a kernel with each, and prints what came of that.
    Trials(Vec<Trial>),
    /// A number that depends on all of a string, or of a list of numbers.
    Digest,
    Same,
    Tuple,
    List,
    Set,
    /// `let v = [];`, or an empty map or set, or `nil`: the type is open until the variable's `Fill`.
    LetOpen(VarId, Type),
    /// A statement that puts a value in the variable.
    Fill(VarId),
    /// Prints something about an unfilled collection, and leaves its type open.
    Inspect(Inspection),
    /// `[e; count]`
    Repeat,
    /// Keys and values in turn.
    Map,
    /// A struct or a record, and which field each operand is. One that has a default may be left out.
    Fields(Vec<usize>),
    /// A struct or a record with `..base`: which field each operand is, and none for the base.
    Copy(Vec<Option<usize>>),
    Variant(usize),
    Field(usize),
    /// `tuple[constant]`
    Position,
    Index,
    /// `a[i] ?? d`
    IndexOr,
    Unwrap,
    Coalesce,
    /// As `Coalesce`, but written as a test for nil and a use that it allows.
    Tested(VarId, Test),
    /// `e&.field`
    OptionalField(usize),
    /// The first operand if the third holds, or else the second. All are evaluated, and the value passes through a
    /// union.
    Either(VarId, UnionUse),
    /// `e?`
    Try,
    /// Stands for a value of any type, and jumps away.
    Leave,
    Interpolate,
    /// The text of a join whose sides are `Join`s. As a statement, it prints that.
    Show(Wrapper),
    /// A value and a width.
    Format(Format),
    Call(FunctionId),
    /// Calls the first operand.
    Apply,
    Closure(Vec<VarId>, Annotation),
    Method(Method),
    /// The last operand is its value.
    Block,
    Let(Pattern, Annotation),
    Assign(Option<Binary>),
    If,
    /// `if a, let v = b, c`, and its two branches.
    Conditions(VarId),
    /// A block that defers the first operand, and goes on with the second.
    Defer,
    /// Binds the first operand, a union, and tests it for a member. Each branch sees the variable narrowed.
    Narrow(VarId, Type),
    /// The subject, then a guard and a body for each pattern.
    Match(Vec<Pattern>),
    For(VarId, Pattern),
    While(VarId),
    /// Ends in its first round, at the latest with the value of its body.
    Loop(VarId),
    /// Only as what a `for`, a `map` or a section walks. It has the type of the list of its values.
    Range(RangeForm),
    /// With a value, out of a [`Op::Loop`].
    Break(VarId),
    Continue(VarId),
    Return,
    Print,
    /// Makes enough garbage for a collection.
    Churn,
}

/// How a union that holds a value is formed, and then used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnionUse {
    Field,
    Assignment,
    Index,
    Method,
    Call,
    Loop,
    Overload,
    Error,
    TuplePart,
}

impl UnionUse {
    pub const ALL: [UnionUse; 9] = {
        use UnionUse::*;
        [Field, Assignment, Index, Method, Call, Loop, Overload, Error, TuplePart]
    };
}

/// Where a value is when it is tested for nil.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    InField,
    /// Then it goes to a function that cannot take nil, directly or through another.
    InPassedField {
        is_relayed: bool,
    },
    InMatchedTuple,
}

/// What stands around the width in `${n:*^+{width},x}`. Only an integer has more than a fill and an alignment.
#[derive(Clone, Copy, Debug, Default)]
pub struct Format {
    pub fill: Option<char>,
    pub alignment: Option<char>,
    pub has_plus: bool,
    pub is_grouped: bool,
    pub base: Option<char>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inspection {
    TypeName,
    /// A loop that reads a field of each element.
    FieldOfEach,
    /// The list of what a method of each element gives.
    MethodOfEach,
    Sorted,
    Greatest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Annotation {
    Written,
    Omitted,
}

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
    Map,
    Filter,
    Fold,
    Keys,
    Values,
}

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

impl Program {
    pub fn kind(&self, ty: &Type) -> Option<DataKind> {
        match ty {
            Type::Named(id, _) => Some(self.data[id.0].kind),
            _ => None,
        }
    }

    /// Those that `.` can read.
    pub fn fields(&self, ty: &Type) -> Vec<Type> {
        match ty {
            Type::Tuple(fields) | Type::Record(fields) => fields.clone(),
            Type::Named(..) if self.kind(ty) != Some(DataKind::Enum) => self.variants(ty).remove(0),
            _ => Vec::new(),
        }
    }

    pub fn variants(&self, ty: &Type) -> Vec<Vec<Type>> {
        let Type::Named(id, arguments) = ty else { return Vec::new() };
        let field = |field: &Type| arguments.first().map_or(field.clone(), |argument| field.substitute(argument));
        self.data[id.0].variants.iter().map(|fields| fields.iter().map(field).collect()).collect()
    }

    /// Whether the fields are part of the variable, field or element that holds the value.
    pub fn is_inline(&self, ty: &Type) -> bool {
        matches!(ty, Type::Tuple(_)) || self.kind(ty) == Some(DataKind::ValueStruct)
    }

    pub fn protocols(&self, ty: &Type) -> Protocols {
        match ty {
            Type::Named(id, _) => self.data[id.0].protocols,
            _ => Protocols::default(),
        }
    }

    /// Whether values equal themselves, and never change in what `eq` and `hash` look at.
    pub fn is_key(&self, ty: &Type) -> bool {
        match ty {
            Type::Named(..) if self.protocols(ty).eq => self.protocols(ty).hash.is_some(),
            Type::Named(..) => {
                let is_key = |field: &Type| !field.mentions(&|it| it == ty) && self.is_key(field);
                self.kind(ty) != Some(DataKind::Struct) && self.variants(ty).iter().flatten().all(is_key)
            }
            Type::Tuple(parts) | Type::Union(parts) => parts.iter().all(|part| self.is_key(part)),
            _ => matches!(ty, Type::Int(_) | Type::Bool | Type::Char | Type::Str | Type::Nil),
        }
    }

    /// Whether values are in a total order.
    pub fn is_ordered(&self, ty: &Type) -> bool {
        match ty {
            Type::Tuple(_) | Type::List(_) => ty.parts().into_iter().all(|part| self.is_ordered(part)),
            _ => matches!(ty, Type::Int(_) | Type::Char | Type::Str) || self.protocols(ty).lt,
        }
    }

    pub fn has_sections(&self) -> bool {
        self.has(|op| matches!(op, Op::Section(_)))
    }

    pub fn has_tasks(&self) -> bool {
        self.has(|op| matches!(op, Op::Task(_) | Op::Trials(_)) || matches!(op, Op::Section(it) if it.has_threads()))
    }

    /// Whether `main` or the value of a global reaches such an operation.
    pub fn has(&self, is_wanted: impl Fn(&Op) -> bool) -> bool {
        let values = self.globals.iter().flat_map(|(_, value)| self.nodes_from(value));
        values.chain(self.nodes()).any(|node| is_wanted(&node.op))
    }

    /// Every expression that `main` reaches.
    pub fn nodes(&self) -> Vec<&Expr> {
        self.nodes_from(&self.main)
    }

    /// Every expression that `start` holds or reaches through calls, parents first.
    pub fn nodes_from<'a>(&'a self, start: &'a Expr) -> Vec<&'a Expr> {
        let functions = self.functions_from(start).into_iter().map(|id| &self.functions[id.0].body);
        functions.chain([start]).flat_map(Expr::descendants).collect()
    }

    pub fn reached_functions(&self) -> BTreeSet<FunctionId> {
        self.functions_from(&self.main)
    }

    fn functions_from(&self, start: &Expr) -> BTreeSet<FunctionId> {
        let mut reached = BTreeSet::new();
        let mut pending = vec![start];
        while let Some(expr) = pending.pop() {
            pending.extend(&expr.operands);
            if let Op::Call(id) | Op::Function(id) = expr.op
                && reached.insert(id)
            {
                pending.push(&self.functions[id.0].body);
            }
        }
        reached
    }
}

impl Function {
    pub fn is_generic(&self) -> bool {
        self.parameters.first().is_some_and(|(_, ty)| *ty == Type::Parameter)
    }

    pub fn parameter_types(&self) -> Vec<Type> {
        self.parameters.iter().map(|(_, ty)| ty.clone()).collect()
    }
}

impl Op {
    pub fn of(self, ty: &Type, operands: impl Into<Vec<Expr>>) -> Expr {
        Expr { op: self, ty: ty.clone(), operands: operands.into(), site: Site::default() }
    }

    pub fn statement(self, operands: impl Into<Vec<Expr>>) -> Expr {
        self.of(&Type::Unit, operands)
    }
}

impl Expr {
    pub fn unit() -> Expr {
        Literal::Unit.into()
    }

    pub fn int(number: i128) -> Expr {
        Literal::Int(number, IntType::INT).into()
    }

    pub fn block(mut statements: Vec<Expr>, value: Expr) -> Expr {
        let ty = value.ty.clone();
        statements.push(value);
        Op::Block.of(&ty, statements)
    }

    /// `0..end`
    pub fn range(end: Expr) -> Expr {
        Op::Range(RangeForm::default()).of(&Type::list(INT), [Expr::int(0), end])
    }

    pub fn widened(self, union: &Type) -> Expr {
        Op::Widen.of(union, [self])
    }

    /// Puts a node above this one.
    pub fn wrap(&mut self, op: Op) {
        let inner = std::mem::replace(self, Expr::unit());
        *self = op.of(&inner.ty.clone(), [inner]);
    }

    /// Lets `change` at this and all that it holds, parents last.
    pub fn rewrite(&mut self, change: &mut impl FnMut(&mut Expr)) {
        self.operands.iter_mut().for_each(|operand| operand.rewrite(change));
        change(self);
    }

    /// This and all that it holds, parents first.
    pub fn descendants(&self) -> Vec<&Expr> {
        std::iter::once(self).chain(self.operands.iter().flat_map(Expr::descendants)).collect()
    }
}

impl From<Literal> for Expr {
    fn from(literal: Literal) -> Expr {
        let ty = match literal {
            Literal::Unit => Type::Unit,
            Literal::Nil => Type::Nil,
            Literal::Bool(_) => Type::Bool,
            Literal::Char(_) => Type::Char,
            Literal::Int(_, int) => Type::Int(int),
            Literal::Real(_) => Type::Real,
            Literal::F32(_) => Type::F32,
            Literal::Str(_) => Type::Str,
        };
        Op::Literal(literal).of(&ty, [])
    }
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

/// Every third variant of an enum names its fields.
pub fn has_named_fields(variant: usize) -> bool {
    variant % 3 == 2
}

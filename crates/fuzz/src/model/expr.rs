//! Expressions and statements.

use super::{
    Annotation, Binary, FunctionId, INT, IntType, Literal, Method, Passage, Pattern, RangeForm, Section, Site, TaskUse,
    Trial, Type, VarId, Wrapper,
};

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

//! Types, as they are written.

use super::*;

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

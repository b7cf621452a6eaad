//! Functions at fixed types.

use std::rc::Rc;

use dino_arena::{Arena, id};
use dino_nir::{Body, DefId, DefKind, ExprId, LocalId, Names, PatId, TypeId};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::{Conversion, Dispatch, Implementation, Implementations, Ty};

id! {
    /// Ids follow the order of demand, so no output may depend on them.
    pub InstanceId
}

#[derive(Clone, Debug)]
pub struct Instance {
    /// One for each of the header's generics, and then for each of its captures.
    pub type_args: Vec<Ty>,
    pub params: Vec<Ty>,
    pub result: Ty,
    pub kind: InstanceKind,
    /// All that its code calls or mentions, with the lang functions that depend on the user's methods.
    pub callees: Vec<InstanceId>,
}

impl Instance {
    /// The item, if it is one with a body.
    pub fn item(&self) -> Option<DefId> {
        if let InstanceKind::Body(def, _) | InstanceKind::Declared(def) = self.kind { Some(def) } else { None }
    }

    /// The global whose first value it gives.
    pub fn global(&self, names: &dyn Names) -> Option<DefId> {
        match self.kind {
            InstanceKind::Body(def, _) if self.params.is_empty() && names.def(def).kind == DefKind::Global => Some(def),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub enum InstanceKind {
    /// A function, or with no parameters the value of a constant or the first value of a global.
    Body(DefId, Box<TypedBody>),
    /// What [`crate::Program::signature`] gives in the place of a `Body` that has not been looked at. It has no callees.
    Declared(DefId),
    /// A function with a [`dino_nir::Link`]: an intrinsic or a C function.
    Extern(DefId),
    /// Makes the variant at this position of the enum `result` from its fields.
    Constructor(u32),
    /// Works on the structure of `params[0]`: a tuple, record, struct, enum, union or `nil`. `parts` has the instance
    /// of the same protocol for the type of each field or member, but for those of type `never`.
    Derived { protocol: Protocol, parts: Vec<(Ty, InstanceId)> },
    /// Stands in for the callee where a union is used through its members. It is expanded at each call.
    Dispatch(Dispatch),
    /// Calls what is in this slot of the table of `params[0]`, which is an interface.
    Virtual(u32),
    /// Makes the interface `result` of a `params[0]`. It is never called: a conversion uses it.
    Implementation(Implementation),
}

/// A method that a type has without defining it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Protocol {
    /// `eq(self, other) -> bool`
    Eq,
    /// `hash(self) -> int`. A part's own `hash` may give any integer type.
    Hash,
    /// `_hash_into(self, state: int) -> int`: how a table hashes a key. The state starts as a secret, and takes in each part.
    HashInto,
    /// `lt(self, other) -> bool`, for tuples: by the first element that is less either way.
    Lt,
    /// `to_str(self) -> str`, for unions: that of the member.
    ToStr,
    /// `_write_to(self, out: Builder)`: the text of a value that stands inside another.
    Write,
}

impl Protocol {
    pub fn method(self) -> &'static str {
        match self {
            Self::Eq => "eq",
            Self::Hash => "hash",
            Self::HashInto => "_hash_into",
            Self::Lt => "lt",
            Self::ToStr => "to_str",
            Self::Write => "_write_to",
        }
    }

    /// For a method that programs do not know of, the one that they define in its place.
    pub fn served_by(self) -> Option<Self> {
        match self {
            Self::HashInto => Some(Self::Hash),
            Self::Write => Some(Self::ToStr),
            _ => None,
        }
    }
}

/// Code after an expression of type `never` is not reached, and its tables mean nothing. That includes the
/// expression that has it as an operand, a pattern of type `never`, and a body with a parameter of type `never`.
#[derive(Clone, Debug)]
pub struct TypedBody {
    pub body: Rc<Body>,
    /// A `Local` has its narrowed type here, except as the place of a plain assignment and on the left of `is`.
    pub exprs: Arena<ExprId, Ty>,
    /// The type that a pattern takes apart. If the subject is a wider union, the pattern first tests that it is this.
    pub pats: Arena<PatId, Ty>,
    pub locals: Arena<LocalId, Ty>,
    /// The right side of each `is`.
    pub tested: FxHashMap<TypeId, Ty>,
    /// For the written type of a `let`, the type that its value converts to. With an `else`, that has nil too.
    pub declared: FxHashMap<TypeId, Ty>,
    /// Each pattern of a `let`, a `for` or a parameter that tests something, with the type of its subject.
    pub must_match: Vec<(PatId, Ty)>,
    pub calls: FxHashMap<(ExprId, Role), Call>,
    /// For each expression whose value goes to a place of another type: an argument, a field, an element, a key, a
    /// variable or a result. A branch of an expression that [chooses](dino_nir::ExprKind::chooses) goes straight to the
    /// function's result, or else to the type of the outermost such expression.
    pub conversions: FxHashMap<ExprId, Conversion>,
    pub implementations: Implementations,
    /// Index expressions whose miss is a nil, not a panic.
    pub keeps_miss: FxHashSet<ExprId>,
    /// The fields and variables that count as `e!` after a test for nil, each with the type that it is read as.
    /// `exprs` has that type without nil, and a nil is a panic.
    pub insisted: FxHashMap<ExprId, Ty>,
    /// Expressions that this instance never starts, since the types rule out the `is` before them.
    pub dead: FxHashSet<ExprId>,
}

/// Which of an expression's calls is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Role {
    /// - `Call`: present if the callee is `Functions`, `Variant` or a `Member` function, which is then not evaluated;
    ///   else the callee is a function value.
    /// - `MethodCall`: the receiver is the first argument. If absent, the field of that name is called.
    /// - `Unary` but for `+`, `Binary`, and `Assign` with an operator. Absent for a comparison with the literal `nil`.
    /// - `Functions`, `Variant` with parentheses, `Member` or `Field` used as a function value, whose parameters and
    ///   result convert to and from the instance's. A `Field` binds its base as the first argument.
    /// - `Const`, or a `Member` that is a constant: the instance that gives its value.
    /// - `Index`: `index`. Absent for a tuple, a map, and a list or `bstr` with an integer.
    /// - `For`: `next`. Absent for a list, map, set, `bstr`, `Iter` and the range types. For a union, what pulls
    ///   the next item, in a tuple of one, from the `Iter` of its member.
    Main,
    /// Makes the `Iter` that stands in for the receiver of a `MethodCall`, or for what a `For` walks.
    Iterator,
    /// On an `Index` that is assigned, or through which a value is changed in place: `set_index`.
    Store,
    /// `to_str`: on the value of an interpolated segment.
    ToStr,
    /// `to_str`: on `Unwrap` of a `Result`, for its error.
    ErrorToStr,
    /// On the expression of a `PatKind::Value` that is not a plain literal: `eq`.
    Matches,
    /// On a `Construct`: gives the default of a field. It counts the fields that are left out, in declared order.
    Default(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    pub callee: InstanceId,
    /// The two operands, evaluated in written order, are passed the other way round: `a > b` as `b.lt(a)`.
    pub swapped: bool,
    /// The `bool` result is inverted: `a != b`, or `a >= b` through `lt`.
    pub negated: bool,
}

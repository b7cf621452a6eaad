//! What resolving an item took for granted about other packages, which its NIR does not show.

use dino_arena::Name;

use crate::ExprId;

/// A path that was looked up, in a form that lets it be looked up again. `S` names a scope, `D` a definition and `L`
/// a list of them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Assumption<S, D, L> {
    /// The innermost scope with items around the path.
    pub scope: S,
    pub path: Vec<Name>,
    pub claim: Claim<D, L>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Claim<D, L> {
    /// It names these definitions. For `Type::member` that is the type, since the checker finds the member.
    Names(Role, L),
    /// The literal `node` is the answer to `declared(path)`.
    Declared { node: ExprId, self_type: Option<D> },
}

/// Where a path stands, which decides the namespaces that it is looked up in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Type,
    /// A function wins over a variable of the same scope.
    Callee,
    /// A variable wins over a function of the same scope.
    Operand,
    /// A lone name that matches a constant or a variant.
    Pattern,
}

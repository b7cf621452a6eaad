//! The variables that the code which is being made can use.

use crate::model::{Annotation, Expr, Op, Pattern, Type, VarId};

#[derive(Default)]
pub(super) struct Variables {
    /// The newest last.
    pub visible: Vec<Variable>,
    /// How many have been given out, also to loops and to variables that were never visible.
    names: usize,
}

#[derive(Clone)]
pub(super) struct Variable {
    pub id: VarId,
    pub ty: Type,
    pub access: Access,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    ReadOnly,
    /// Read-only, and of a union that the checker may have made smaller: each use converts it back.
    Narrowed,
    Assignable,
}

impl Variable {
    pub fn read(&self) -> Expr {
        let value = Op::Var(self.id).of(&self.ty, []);
        if self.access == Access::Narrowed { value.widened(&self.ty) } else { value }
    }
}

impl Variables {
    pub fn fresh_name(&mut self) -> VarId {
        self.names += 1;
        VarId(self.names)
    }

    pub fn newest_name(&self) -> VarId {
        VarId(self.names)
    }

    pub fn declare(&mut self, ty: &Type, access: Access) -> VarId {
        let id = self.fresh_name();
        self.visible.push(Variable { id, ty: ty.clone(), access });
        id
    }

    /// A `let`, whose variable is in scope from now on.
    pub fn declared(&mut self, value: Expr) -> Expr {
        Op::Let(Pattern::Bind(self.declare(&value.ty, Access::Assignable)), Annotation::Omitted).statement([value])
    }

    /// A `let` and its variable, which no other code finds.
    pub fn bound(&mut self, value: Expr) -> (Expr, Expr) {
        let id = self.fresh_name();
        let variable = Op::Var(id).of(&value.ty, []);
        (Op::Let(Pattern::Bind(id), Annotation::Omitted).statement([value]), variable)
    }
}

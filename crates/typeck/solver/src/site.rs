//! The callees that the solver finds, which become those of an instance.

use std::rc::Rc;

use dino_hir::{Protocol, Role};
use dino_nir::{BinaryOp, DefId, LangItem, UnaryOp};
use dino_types::{Term, Terms};
use serde::{Deserialize, Serialize};

use crate::{Dispatch, Origin, ParamValues};

/// A callee that the solver has found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Site {
    pub at: Origin,
    pub target: Target,
    pub terms: Terms,
    pub how: How,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct How {
    /// Absent for a call that the next stage makes of its own accord.
    pub role: Option<Role>,
    pub swapped: bool,
    pub negated: bool,
    /// The callee may need wider [`crate::parameters`] than the arguments' types.
    pub may_widen: bool,
}

/// Each says what the site's `terms` are.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Target {
    /// `generics…, owner, parameters…, result`
    Item(DefId, ParamValues),
    /// `left, right`: an operator of numbers, whose types may still be those of literals.
    Binary(BinaryOp),
    /// `operand`: likewise.
    Unary(UnaryOp),
    /// `type`: the method that it has for the protocol, its own or a derived one.
    Protocol(Protocol),
    /// `type`: the method that its structure gives it.
    Derived(Protocol),
    /// `union, left, right`: the derived `eq` of the union that holds both operands.
    Compared,
    /// `enum`
    Constructor(u32),
    /// `generics…`
    Lang(LangItem),
    /// `inputs…, (member, its result)…, what is captured, result`
    Dispatch(Rc<Dispatch>),
    /// `type, interface`: the code converts the one to the other. It belongs to no expression.
    Implementation,
    /// Withdraws the call that was recorded before.
    Failed,
}

impl How {
    pub const IMPLICIT: How = How { role: None, swapped: false, negated: false, may_widen: false };

    pub fn plain(role: Role) -> How {
        How { role: Some(role), ..How::IMPLICIT }
    }
}

impl Site {
    pub fn map_terms(mut self, map: impl FnMut(Term) -> Term) -> Site {
        self.terms = self.terms.into_iter().map(map).collect();
        self
    }
}

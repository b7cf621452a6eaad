//! What is done with the member that a union holds, in a form that can name an instance.

use std::rc::Rc;

use dino_hir::Role;
use dino_nir::{BinaryOp, DefId};
use serde::{Deserialize, Serialize};

use crate::{Call, Callee, Constants, Goal, Origin};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Dispatch {
    pub operation: Operation,
    /// Which input is the union.
    pub position: usize,
    /// How many inputs are values. The others are type arguments and the owner of a member.
    pub arity: usize,
    pub inputs: usize,
    /// The item whose code it is, which decides the methods that it sees.
    pub item: DefId,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Operation {
    Call {
        callee: Callee,
        type_args: usize,
        is_field_tested: bool,
    },
    Binary(BinaryOp),
    Index {
        keeps_miss: bool,
    },
    Store,
    /// Makes the `Iter` that `for` walks.
    Iterate,
    /// Takes the next item from that.
    Pull,
}

impl Dispatch {
    /// What finds the callee for one member, once all types are known.
    pub fn goal(&self, at: Origin) -> Goal {
        match &self.operation {
            Operation::Call { callee, type_args, is_field_tested } => {
                let call = Call::of(callee.clone(), self.arity, at.span, Role::Main);
                Goal::Call(Rc::new(Call { type_args: *type_args, is_field_tested: *is_field_tested, ..call }))
            }
            Operation::Binary(op) => Goal::Binary(*op, Role::Main),
            Operation::Index { keeps_miss } => Goal::Index { constants: Constants::Any, keeps_miss: *keeps_miss },
            Operation::Store => Goal::Store(Constants::Any),
            Operation::Iterate | Operation::Pull => Goal::Iterate,
        }
    }
}

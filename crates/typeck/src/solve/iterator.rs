//! Where an `Iter` stands in for another value: one with `next` gets its methods, and `for` takes one with `iter`.

use std::rc::Rc;

use dino_arena::Name;
use dino_hir::Role;
use dino_nir::{DefId, LangItem};

use super::{Call, Callee, Constraint, Goal, Origin, Step};
use crate::context::Infer;
use crate::types::Term;

impl Infer<'_> {
    /// Whether a resolved type has `next`, and `Iter` has a method `name` where the type has nothing of its own.
    pub(super) fn borrows_from_iter(&mut self, ty: Term, name: Name, item: DefId) -> bool {
        if !self.has_next(ty, item) || name.starts_with('_') {
            return false;
        }
        let iter = self.store.con(self.lang.iter, [Term::UNIT]);
        self.members_of(ty, name, item).is_empty()
            && self.field_type(ty, name).is_none()
            && !self.methods_of(iter, name, item).is_empty()
    }

    pub(super) fn has_next(&mut self, ty: Term, item: DefId) -> bool {
        self.names.lang(LangItem::IterFromNext).is_some() && !self.methods_of(ty, "next".into(), item).is_empty()
    }

    /// Makes the same call on an `Iter` of the receiver.
    pub(super) fn call_through_iter(&mut self, constraint: &Constraint, call: &Call) -> Step {
        let (at, iter) = (constraint.at, self.store.patient());
        let callee = Callee::Items(self.names.lang(LangItem::IterFromNext).into_iter().collect());
        let wrap = Call { callee, ..Call::method("iter", 1, at.span, Role::Iterator) };
        self.require(Goal::Call(Rc::new(wrap)), &constraint.inputs[..1], &[iter], at);
        let inputs = [&[iter], &constraint.inputs[1..]].concat();
        self.require(Goal::Call(Rc::new(call.clone())), &inputs, &constraint.outputs, at);
        Step::Done
    }

    /// What `for` gets from a resolved type's `iter`, if it has that method.
    pub(super) fn item_through_iter(&mut self, ty: Term, at: Origin) -> Option<Term> {
        self.methods_of(ty, "iter".into(), at.item).first()?;
        let item = self.store.patient();
        let iter = self.store.con(self.lang.iter, [item]);
        self.require(Goal::Call(Rc::new(Call::method("iter", 1, at.span, Role::Iterator))), &[ty], &[iter], at);
        Some(item)
    }
}

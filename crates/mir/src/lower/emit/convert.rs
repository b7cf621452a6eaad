//! The conversions that the checker allows without a word in the program, and tests of a value's type.

use std::rc::Rc;

use dino_hir::{Ty, TyKind};

use super::{Emitter, Value};
use crate::ir::*;

impl Emitter<'_, '_> {
    /// Into or out of a union, from a number to a wider kind, or to `()`, which drops the value. One that cannot be a
    /// `to` is not reached.
    pub fn convert(&mut self, value: Value, to: Ty) -> Option<Value> {
        match (self.kind(value.ty), self.kind(to)) {
            (TyKind::Never, _) | (_, TyKind::Never) => self.code.unreachable(),
            _ if value.ty == to => Some(value),
            _ if to == self.cx.types.unit => Some(self.unit()),
            (TyKind::Union(members), TyKind::Union(targets)) => {
                let shared = (0..members.len()).filter(|&index| targets.contains(&members[index]));
                self.match_variants(&value, shared, to, |emit, index| Some(emit.payload(&value, index, 0)))
            }
            (TyKind::Union(members), _) => match members.iter().position(|&member| member == to) {
                Some(index) => Some(self.payload(&value, index, 0)),
                None => self.code.unreachable(),
            },
            (_, TyKind::Union(targets)) => match targets.iter().position(|&member| member == value.ty) {
                Some(index) => self.variant(to, index, vec![value]),
                None => self.code.unreachable(),
            },
            (TyKind::Number(_), _) => self.cast(value, to),
            _ => self.code.unreachable(),
        }
    }

    /// The types that a value of `ty` can have.
    pub fn members(&self, ty: Ty) -> Rc<[Ty]> {
        self.kind(ty).members(ty)
    }

    /// Whether every value of `part` is one of `whole`.
    pub fn fits(&self, part: Ty, whole: Ty) -> bool {
        let members = self.members(whole);
        part == whole || self.members(part).iter().all(|member| members.contains(member))
    }

    pub fn is_type(&mut self, value: &Value, ty: Ty) -> Operand {
        if self.fits(value.ty, ty) {
            return Operand::bool(true);
        }
        let mut found = Operand::bool(false);
        for (index, &member) in self.members(value.ty).iter().enumerate() {
            if self.fits(member, ty) {
                let is_member = self.is_variant(value, index);
                found = self.code.binary(BinaryOp::Or, found, is_member);
            }
        }
        found
    }

    pub fn is_nil(&mut self, value: &Value) -> Operand {
        self.is_type(value, self.cx.types.nil)
    }

    /// A value that is known not to be nil, as the type that says so.
    pub fn without_nil(&mut self, value: Value) -> Option<Value> {
        let others = self.members(value.ty).iter().copied().filter(|&member| member != self.cx.types.nil).collect();
        self.convert(value, self.cx.program.intern(TyKind::Union(others)))
    }
}

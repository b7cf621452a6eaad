//! Carries out the checker's conversions, and tests a value's type.

use std::rc::Rc;

use dino_arena::deep;
use dino_hir::{Conversion, ConversionKind, Ty, TyKind};

use super::{ERR, Emitter, OK, Value};
use crate::ir::*;
use crate::layout::Encoding;

impl Emitter<'_, '_> {
    /// For a value that no expression gives, so that the checker must be asked.
    pub fn convert(&mut self, value: Value, to: Ty) -> Option<Value> {
        if value.ty == to {
            return self.returned(value);
        }
        let conversion = self.cx.program.conversion(value.ty, to, &self.cx.implementations);
        self.apply(&conversion, value)
    }

    pub fn apply(&mut self, conversion: &Conversion, value: Value) -> Option<Value> {
        let to = conversion.to;
        match conversion.kind {
            ConversionKind::Identity => Some(value),
            ConversionKind::Unreachable => self.code.unreachable(),
            ConversionKind::Discard => Some(self.unit()),
            ConversionKind::IntoUnion(member) => self.variant(to, member as usize, vec![value]),
            ConversionKind::OutOfUnion(member) => Some(self.payload(&value, member as usize, 0)),
            ConversionKind::BetweenUnions(ref members) if self.lie_alike(value.ty, to, members) => {
                Some(Value { ty: to, ..value })
            }
            ConversionKind::BetweenUnions(ref members) => {
                let join = self.join(to);
                let cases: Vec<_> = members.iter().map(|member| (member.0 as usize, self.code.block())).collect();
                self.switch_variants(&value, &cases, None);
                for ((before, block), &(_, after)) in cases.into_iter().zip(members.iter()) {
                    if self.code.enter(block).is_some() {
                        let member = self.payload(&value, before, 0);
                        self.variant(to, after as usize, vec![member]).and_then(|value| self.arrive(&join, value));
                    }
                }
                self.joined(&join)
            }
            ConversionKind::ByParts => deep(|| self.convert_parts(value, to)),
            ConversionKind::ThroughMember(member) => self.convert(value, member).and_then(|it| self.convert(it, to)),
            ConversionKind::ByMembers(ref members) => {
                let members = members.iter().map(|member| *member as usize);
                self.match_variants(&value, members, to, |emit, member| Some(emit.payload(&value, member, 0)))
            }
            ConversionKind::Widen => self.cast(value, to),
            ConversionKind::Interfaces => self.convert_with_interfaces(value, to),
        }
    }

    /// Whether each of `members`, by its position in either union, has the same bits in both.
    fn lie_alike(&mut self, from: Ty, to: Ty, members: &[(u32, u32)]) -> bool {
        let (before, after) = (self.layout(from), self.layout(to));
        let (before, after) = (before.sum(), after.sum());
        let is_alike = |&(old, new): &(u32, u32)| {
            let (old, new) = (&before.variants[old as usize], &after.variants[new as usize]);
            old.code == new.code && old.leaves == new.leaves
        };
        matches!(before.encoding, Encoding::Leaf(_))
            && before.encoding == after.encoding
            && self.cx.layouts.scalars(from) == self.cx.layouts.scalars(to)
            && members.iter().all(is_alike)
    }

    fn convert_parts(&mut self, value: Value, to: Ty) -> Option<Value> {
        match self.kind(value.ty) {
            TyKind::Function(..) => Some(self.function_as(value, to)),
            TyKind::Tuple(parts) => {
                let parts = (0..parts.len()).map(|position| self.field(&value, position)).collect();
                self.product(to, parts)
            }
            _ => self.match_variants(&value, [OK, ERR].into_iter(), to, |emit, variant| {
                let part = emit.payload(&value, variant, 0);
                emit.variant(to, variant, vec![part])
            }),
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
        if let Some(found) = self.is_original_type(value, ty) {
            return found;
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

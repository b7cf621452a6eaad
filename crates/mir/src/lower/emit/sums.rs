//! Makes and takes apart the variants of enums and the members of unions.

use dino_hir::{Ty, TyKind};
use rustc_hash::FxHashSet;

use super::{Emitter, Value};
use crate::ir::*;
use crate::layout::{BoxTag, Encoding, TAG_MASK};

impl Emitter<'_, '_> {
    pub fn variant(&mut self, ty: Ty, index: usize, fields: Vec<Value>) -> Option<Value> {
        let layout = self.layout(ty);
        let (encoding, variant) = (layout.sum().encoding, &layout.sum().variants[index]);
        let parts = self.flatten(fields, variant.fields.iter().copied())?;
        if let Encoding::Boxed(tag) = encoding {
            return Some(Value::of_scalar(ty, self.boxed_variant(ty, index, tag, &parts)));
        }
        let mut value = self.zeros(ty);
        for (&leaf, part) in variant.leaves.iter().zip(parts) {
            value.parts[leaf] = self.code.reinterpret(part, layout.leaves[leaf].scalar);
        }
        if let (Encoding::Leaf(leaf), Some(code)) = (encoding, variant.code) {
            value.parts[leaf] = Operand::bits(layout.leaves[leaf].scalar, code);
        }
        Some(value)
    }

    /// A field of a value that is known to be this variant.
    pub fn payload(&mut self, value: &Value, index: usize, field: usize) -> Value {
        let layout = self.layout(value.ty);
        let variant = &layout.sum().variants[index];
        let ty = variant.fields[field];
        let parts = if let Encoding::Boxed(tag) = layout.sum().encoding {
            let untag = if let BoxTag::InPointer { .. } = tag { variant.code.unwrap_or(0) as i64 } else { 0 };
            let base = self.code.offset(Scalar::Ref, value.scalar(), Operand::int(-untag), 1);
            let object = self.cx.layouts.object(value.ty, index);
            self.load(base, &object.fields[field])
        } else {
            let leaves = variant.leaves[variant.ranges[field].clone()].iter().zip(self.cx.layouts.scalars(ty));
            leaves.map(|(&leaf, scalar)| self.code.reinterpret(value.parts[leaf], scalar)).collect()
        };
        Value { ty, parts }
    }

    pub fn is_variant(&mut self, value: &Value, index: usize) -> Operand {
        let layout = self.layout(value.ty);
        let variants = &layout.sum().variants;
        let discriminant = self.discriminant(value);
        if let Some(code) = variants[index].code {
            return self.code.compare_bits(Comparison::Eq, discriminant, code);
        }
        variants.iter().filter_map(|variant| variant.code).fold(Operand::bool(true), |so_far, code| {
            let differs = self.code.compare_bits(Comparison::Ne, discriminant, code);
            self.code.binary(BinaryOp::And, so_far, differs)
        })
    }

    /// Ends the block. With no `otherwise`, the value is known to be one of the cases.
    pub fn switch_variants(&mut self, value: &Value, cases: &[(usize, BlockId)], otherwise: Option<BlockId>) {
        let layout = self.layout(value.ty);
        let variants = &layout.sum().variants;
        let otherwise = otherwise.filter(|_| cases.len() < variants.len());
        let mut coded: Vec<_> =
            cases.iter().filter_map(|&(index, block)| Some((variants[index].code?, block))).collect();
        let uncoded = cases.iter().find(|case| variants[case.0].code.is_none()).map(|case| case.1);
        if let (Some(_), Some(otherwise)) = (uncoded, otherwise) {
            let named: FxHashSet<usize> = cases.iter().map(|case| case.0).collect();
            let rest = variants.iter().enumerate().filter(|(index, _)| !named.contains(index));
            coded.extend(rest.filter_map(|(_, variant)| Some((variant.code?, otherwise))));
        }
        let default = match uncoded.or(otherwise) {
            Some(block) => block,
            None if matches!(coded.len(), 1 | 2) => coded.remove(0).1,
            // An empty block is unreachable, which spares a jump table its range check.
            None => self.code.block(),
        };
        let discriminant = self.discriminant(value);
        self.code.switch(discriminant, coded, default);
    }

    /// Emits `case` for each of some variants, one of which the value is, and gives what the chosen one gives.
    pub fn match_variants(
        &mut self,
        value: &Value,
        variants: impl Iterator<Item = usize>,
        result: Ty,
        mut case: impl FnMut(&mut Self, usize) -> Option<Value>,
    ) -> Option<Value> {
        let join = self.join(result);
        let cases: Vec<_> = variants.map(|index| (index, self.code.block())).collect();
        self.switch_variants(value, &cases, None);
        for (index, block) in cases {
            self.code.enter(block).and_then(|()| case(self, index)).and_then(|value| self.arrive(&join, value));
        }
        self.joined(&join)
    }

    /// Calls `case` with the member that a union holds, or with the value itself if it is no union.
    pub fn match_members(
        &mut self,
        value: Value,
        result: Ty,
        mut case: impl FnMut(&mut Self, Value) -> Option<Value>,
    ) -> Option<Value> {
        let TyKind::Union(members) = self.kind(value.ty) else { return case(self, value) };
        self.match_variants(&value, 0..members.len(), result, |emit, index| {
            let member = emit.payload(&value, index, 0);
            case(emit, member)
        })
    }

    /// An integer or a pointer that tells the variants apart by their codes.
    pub fn discriminant(&mut self, value: &Value) -> Operand {
        let layout = self.layout(value.ty);
        match layout.sum().encoding {
            Encoding::Single => Operand::int(0),
            Encoding::Leaf(leaf) => value.parts[leaf],
            Encoding::Boxed(BoxTag::None) => value.scalar(),
            Encoding::Boxed(BoxTag::InObject) => {
                self.code.load(Scalar::I32, Memory::at(value.scalar(), 0, Alias::immutable()))
            }
            Encoding::Boxed(BoxTag::InPointer { immediates_end }) => {
                let bits = self.code.reinterpret(value.scalar(), Scalar::I64);
                let tag = self.code.binary(BinaryOp::And, bits, Operand::bits(Scalar::I64, TAG_MASK));
                if layout.sum().variants.iter().all(|variant| !variant.fields.is_empty()) {
                    return tag;
                }
                let is_immediate = self.code.compare_bits(Comparison::UnsignedLt, bits, immediates_end);
                self.code.select(is_immediate, bits, tag)
            }
        }
    }

    fn boxed_variant(&mut self, ty: Ty, index: usize, tag: BoxTag, parts: &[Operand]) -> Operand {
        let layout = self.layout(ty);
        let variant = &layout.sum().variants[index];
        let code = variant.code.unwrap_or(0);
        let object = self.cx.layouts.object(ty, index);
        match tag {
            BoxTag::InObject if variant.fields.is_empty() => {
                let contents = vec![Datum::Scalar(Constant::Bits(Scalar::I32, code))];
                self.cx.module.statics.shared(Symbol::new(&format!("dino.variant.{code}")), 4, contents)
            }
            BoxTag::InObject => {
                let tag = Field { offset: 0, alias: Alias::immutable(), value: Operand::bits(Scalar::I32, code) };
                self.new_object(&object, parts, Some(tag))
            }
            _ if variant.fields.is_empty() => Operand::bits(Scalar::Ref, code),
            _ => {
                let address = self.new_object(&object, parts, None);
                self.code.offset(Scalar::Ref, address, Operand::int(code as i64), 1)
            }
        }
    }
}

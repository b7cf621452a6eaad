//! `a[i]` on tuples, lists, byte strings and maps.

use dino_hir::{Call, Definition, Ty, TyKind};
use dino_nir::{LangItem, Number};

use super::{Emitter, Index, Panic, Value};
use crate::ir::*;

impl Emitter<'_, '_> {
    pub fn index(&mut self, integer: &Value) -> Index {
        Index { bits: self.widen(integer), is_uint: self.kind(integer.ty) == TyKind::Number(Number::Uint) }
    }

    /// `ty` is the type of the result.
    pub fn element(&mut self, base: Value, index: Value, ty: Ty, keeps_miss: bool) -> Option<Value> {
        if self.layout(base.ty).lang == Some(LangItem::Map) {
            let (key, entry) = self.map_entry(&base, index)?;
            return self.map_value(&base, key, entry, keeps_miss.then_some(ty));
        }
        let index = self.index(&index);
        self.match_members(base, ty, |emit, base| {
            if let TyKind::Tuple(_) = emit.kind(base.ty) {
                return emit
                    .switch_positions(&base, index, ty, ty, keeps_miss, |emit, item| Some(emit.field(&base, item)));
            }
            if !keeps_miss {
                let (buffer, item) = emit.checked_items(&base, index);
                return Some(emit.buffer_get(item, buffer, index.bits));
            }
            let len = emit.len(&base);
            let hit = emit.code.compare(Comparison::UnsignedLt, index.bits, len);
            emit.choose(ty, hit, |emit, hit| Some(if hit { emit.item(&base, index.bits) } else { emit.nil() }))
        })
    }

    /// Calls an `index` that is marked `#[miss]`, and goes on with what that has found.
    pub fn find(&mut self, index: Call, args: Vec<Value>) -> Option<Value> {
        let key = args[1].clone();
        let found = self.call_as_checked(index, args)?;
        let (is_nil, missed, hit) = (self.is_nil(&found), self.code.block(), self.code.block());
        self.code.branch(is_nil, missed, hit);
        self.code.enter(missed).and_then(|()| self.missing_key(key));
        self.code.enter(hit)?;
        self.without_nil(found)
    }

    /// Of a list or a map.
    pub fn set_element(&mut self, base: &Value, index: Value, value: Value) -> Option<Value> {
        let args = self.type_args(base.ty);
        if self.layout(base.ty).lang == Some(LangItem::Map) {
            let insert = self.cx.program.lang_function(LangItem::MapInsert, &args);
            return self.call(insert, vec![base.clone(), index, value]).map(|_| self.unit());
        }
        let (value, index) = (self.convert(value, args[0])?, self.index(&index));
        let (buffer, _) = self.checked_items(base, index);
        self.check_owner(base.scalar());
        self.buffer_set(buffer, index.bits, &value);
        Some(self.unit())
    }

    /// Gives `key` as the map's type of key, and the number of its entry, which is negative for a miss.
    pub fn map_entry(&mut self, map: &Value, key: Value) -> Option<(Value, Operand)> {
        let args = self.type_args(map.ty);
        let key = self.convert(key, args[0])?;
        let entry = self.call_lang(LangItem::MapFind, &args, &[&map.parts, &key.parts])?;
        Some((key, entry.scalar()))
    }

    /// Takes what [`Self::map_entry`] gives. A miss is a panic, unless there is a `nilable` type to give.
    pub fn map_value(&mut self, map: &Value, key: Value, entry: Operand, nilable: Option<Ty>) -> Option<Value> {
        let args = self.type_args(map.ty);
        let hit = self.code.compare(Comparison::Le, Operand::int(0), entry);
        self.choose(nilable.unwrap_or(args[1]), hit, |emit, hit| match (hit, nilable) {
            (true, _) => emit.call_lang(LangItem::MapValueAt, &args, &[&map.parts, &[entry]]),
            (false, Some(_)) => Some(emit.nil()),
            (false, None) => emit.missing_key(key.clone()),
        })
    }

    /// Panics, and shows the key unless that would take code which the checker has not been asked about.
    pub fn missing_key(&mut self, mut key: Value) -> Option<Value> {
        if !self.cx.program.prints_by_structure(key.ty) {
            return self.call_lang(LangItem::NoSuchUnprintedKey, &[], &[]);
        }
        // A copy is shown, so that an object which is made only to be looked up can still stay off the heap.
        let is_product = match self.kind(key.ty) {
            TyKind::Named(..) => matches!(*self.cx.program.definition(key.ty), Definition::Struct { .. }),
            kind => matches!(kind, TyKind::Record(_)),
        };
        if is_product && self.layout(key.ty).lang.is_none() {
            let fields = self.named_fields(&key, key.ty);
            key = self.product_by_name(key.ty, fields)?;
        }
        self.call_lang(LangItem::NoSuchKey, &[key.ty], &[&key.parts])
    }

    /// Emits `case` for each position that `index` can be. The checker has ruled out those that do not fit `item`.
    pub fn switch_positions(
        &mut self,
        tuple: &Value,
        index: Index,
        item: Ty,
        result: Ty,
        keeps_miss: bool,
        mut case: impl FnMut(&mut Self, usize) -> Option<Value>,
    ) -> Option<Value> {
        let fields = &self.layout(tuple.ty).fields;
        if let Some(position) =
            index.bits.as_bits().and_then(|it| usize::try_from(it).ok()).filter(|&it| it < fields.len())
        {
            return case(self, position);
        }
        let (join, missed) = (self.join(result), self.code.block());
        let possible: Vec<usize> = (0..fields.len()).filter(|&position| self.fits(fields[position].1, item)).collect();
        let cases: Vec<_> = possible.into_iter().map(|position| (position as u64, self.code.block())).collect();
        self.code.switch(index.bits, cases.clone(), missed);
        for (position, block) in cases {
            self.code.enter(block).and_then(|()| case(self, position as usize)).and_then(|it| self.arrive(&join, it));
        }
        if self.code.enter(missed).is_some() {
            if keeps_miss {
                self.arrive(&join, self.nil());
            } else {
                self.panic_if(Operand::bool(true), Panic::OutOfRange { index, len: Operand::int(fields.len() as i64) });
            }
        }
        self.joined(&join)
    }
}

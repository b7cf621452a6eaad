//! Tuples, records and structs.

use dino_arena::Name;
use dino_hir::Ty;
use dino_nir::LangField;

use super::{Emitter, Value};
use crate::ir::*;
use crate::layout::{Form, Use};

impl Emitter<'_, '_> {
    /// From a value for each field, in the layout's order.
    pub fn product(&mut self, ty: Ty, values: Vec<Value>) -> Option<Value> {
        let layout = self.layout(ty);
        let mut parts = Vec::new();
        for (index, (value, field)) in values.into_iter().zip(&layout.fields).enumerate() {
            let value = self.convert(value, field.1)?;
            parts.extend(value.parts.into_iter().filter(|_| self.cx.layouts.keeps(ty, index)));
        }
        let object = (!matches!(layout.form, Form::Inline(_))).then(|| self.cx.layouts.object(ty, 0));
        if layout.is_shared {
            let class = object.as_ref().and_then(|it| it.fields.iter().flatten().next()).map(|slot| slot.alias);
            self.note_use(ty, Use::Made(class));
        }
        Some(match object {
            Some(object) => Value::of_scalar(ty, self.new_object(&object, &parts, None)),
            None => Value { ty, parts: parts.into() },
        })
    }

    /// Fields that are not given are zero.
    pub fn product_by_name(&mut self, ty: Ty, named: Vec<(Name, Value)>) -> Option<Value> {
        let layout = self.layout(ty);
        let values = self.arrange(&layout.fields, named);
        self.product(ty, values)
    }

    /// Puts values in the order of `fields`. Of two with one name, the later counts.
    pub fn arrange(&mut self, fields: &[(Name, Ty)], named: Vec<(Name, Value)>) -> Vec<Value> {
        let mut named: rustc_hash::FxHashMap<_, _> = named.into_iter().collect();
        fields.iter().map(|(name, ty)| named.remove(name).unwrap_or_else(|| self.zeros(*ty))).collect()
    }

    /// Converts each value to its type, and gives all their leaves.
    pub fn flatten(&mut self, values: Vec<Value>, types: impl Iterator<Item = Ty>) -> Option<Vec<Operand>> {
        let mut parts = Vec::new();
        for (value, ty) in values.into_iter().zip(types) {
            parts.extend(self.convert(value, ty)?.parts);
        }
        Some(parts)
    }

    pub fn field(&mut self, whole: &Value, index: usize) -> Value {
        if self.layout(whole.ty).is_shared {
            self.note_use(whole.ty, Use::Read(index));
        }
        self.field_to_copy(whole, index)
    }

    /// For the same field of another value of its type. It is zeros if nothing else reads it.
    fn field_to_copy(&mut self, whole: &Value, index: usize) -> Value {
        let layout = self.layout(whole.ty);
        let parts = if !self.cx.layouts.keeps(whole.ty, index) {
            self.zeros(layout.fields[index].1).parts
        } else if let Form::Inline(ranges) = &layout.form {
            whole.parts[ranges[index].clone()].into()
        } else {
            let object = self.cx.layouts.object(whole.ty, 0);
            self.load(whole.scalar(), &object.fields[index])
        };
        Value { ty: layout.fields[index].1, parts }
    }

    /// All the fields, to make a value of type `to` from.
    pub fn named_fields(&mut self, whole: &Value, to: Ty) -> Vec<(Name, Value)> {
        let (layout, read) = (self.layout(whole.ty), if whole.ty == to { Self::field_to_copy } else { Self::field });
        layout.fields.iter().enumerate().map(|(index, field)| (field.0, read(self, whole, index))).collect()
    }

    pub fn field_index(&mut self, ty: Ty, name: Name) -> usize {
        self.layout(ty).field_index(name).expect("the checker, or `prim`, has given the type this field")
    }

    pub fn field_named(&mut self, whole: &Value, name: Name) -> Value {
        let index = self.field_index(whole.ty, name);
        self.field(whole, index)
    }

    pub fn lang_field(&mut self, whole: &Value, field: LangField) -> Value {
        self.field_named(whole, field.name())
    }

    /// The value with one field replaced. A struct or a record is changed, and anything else is copied.
    pub fn with_field(&mut self, mut whole: Value, index: usize, value: Value) -> Option<Value> {
        let layout = self.layout(whole.ty);
        let value = self.convert(value, layout.fields[index].1)?;
        match &layout.form {
            Form::Inline(ranges) if ranges[index].is_empty() => {}
            Form::Inline(ranges) => whole.parts[ranges[index].clone()].copy_from_slice(&value.parts),
            Form::Large => {
                let object = self.cx.layouts.object(whole.ty, 0);
                let copy = self.new_object(&object, &[], None);
                let bytes = Operand::int(object.shape.size.into());
                self.code.push(Inst::Copy { to: copy, from: whole.scalar(), bytes });
                self.store(copy, &object.fields[index], &value.parts);
                whole.parts[0] = copy;
            }
            _ => {
                let object = self.cx.layouts.object(whole.ty, 0);
                self.check_owner(whole.scalar());
                self.store_with_barrier(whole.scalar(), &object.fields[index], &value.parts);
            }
        }
        Some(whole)
    }
}

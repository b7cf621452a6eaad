//! Lists and byte strings, whose elements generated code reaches without a call.

use dino_hir::Ty;
use dino_nir::{LangField, LangItem};

use super::{Emitter, Index, Panic, Value};
use crate::ir::*;
use crate::statics;

impl Emitter<'_, '_> {
    /// A list that is the whole of `buffer`.
    pub fn list(&mut self, ty: Ty, buffer: Operand, len: Operand) -> Option<Value> {
        let index = self.field_index(ty, LangField::Items.name());
        let items = Value::of_scalar(self.layout(ty).fields[index].1, buffer);
        let fields = [(LangField::Items, items), (LangField::Len, self.int(len)), (LangField::Capacity, self.int(len))];
        self.product_by_name(ty, fields.map(|(field, value)| (field.name(), value)).into())
    }

    /// Fills a buffer from a table in static data. `parts` are the leaves of all the elements.
    pub fn fill_from_table(&mut self, ty: Ty, buffer: Operand, parts: &[Constant]) {
        let (from, bytes) = self.table(ty, parts);
        self.code.push(Inst::Copy { to: buffer, from, bytes });
    }

    /// The address and size of such a table, which must not be written.
    pub fn table(&mut self, ty: Ty, parts: &[Constant]) -> (Operand, Operand) {
        let element = self.cx.layouts.element(ty);
        let (size, target) = (element.shape.size, self.cx.request.target);
        let rows = parts.chunks(element.slots.len());
        let bytes = Operand::int(rows.len() as i64 * i64::from(size));
        let contents = rows.flat_map(|row| statics::image(&element.slots, row, size, target)).collect();
        (self.cx.module.statics.constant(element.align, contents), bytes)
    }

    pub fn len(&mut self, sequence: &Value) -> Operand {
        self.lang_field(sequence, LangField::Len).scalar()
    }

    /// The sequence has at least `count` elements.
    pub fn len_without(&mut self, sequence: &Value, count: usize) -> Operand {
        let len = self.len(sequence);
        self.code.binary(BinaryOp::Sub, len, Operand::int(count as i64))
    }

    /// A new list of the elements between the first `front` and the last `back`, which the list has.
    pub fn middle(&mut self, list: &Value, front: usize, back: usize) -> Value {
        let (len, element) = (self.len_without(list, front + back), self.type_args(list.ty)[0]);
        let buffer = self.new_buffer(element, len);
        let (items, _) = self.items(list);
        self.copy_items(element, [buffer, Operand::int(0), items, Operand::int(front as i64), len])
            .and_then(|()| self.list(list.ty, buffer, len))
            .expect("copying always comes to its end")
    }

    /// The buffer of a list or a `bstr`, and the type of its elements. A call can give a list another.
    pub fn items(&mut self, sequence: &Value) -> (Operand, Ty) {
        let is_list = self.layout(sequence.ty).lang == Some(LangItem::List);
        let buffer = self.lang_field(sequence, if is_list { LangField::Items } else { LangField::Bytes });
        (buffer.scalar(), self.type_args(buffer.ty)[0])
    }

    /// `index` is in range.
    pub fn item(&mut self, sequence: &Value, index: Operand) -> Value {
        let (buffer, ty) = self.items(sequence);
        self.buffer_get(ty, buffer, index)
    }

    /// As `items`, or a panic if `index` is out of range. The buffer is loaded before the check, where an optimiser
    /// can always take it out of a loop.
    pub fn checked_items(&mut self, sequence: &Value, index: Index) -> (Operand, Ty) {
        let (len, items) = (self.len(sequence), self.items(sequence));
        let missed = self.code.compare(Comparison::UnsignedLe, len, index.bits);
        self.panic_if(missed, Panic::OutOfRange { index, len });
        items
    }
}

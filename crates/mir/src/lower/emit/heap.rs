//! Objects, buffers, and loads and stores of whole values.

use dino_hir::Ty;
use dino_nir::LangItem;

use super::{Emitter, Panic, Value};
use crate::ir::*;
use crate::layout::{Object, Slot, Use};
use crate::lower::Note;
use crate::module::{OwnerTests, Support};

impl Emitter<'_, '_> {
    /// `parts` are the leaves of all the fields, in order.
    pub fn new_object(&mut self, object: &Object, parts: &[Operand], tag: Option<Field>) -> Operand {
        let allocate = if self.cx.request.is_parallel() { LangItem::AllocateInRun } else { LangItem::Allocate };
        self.need(allocate, Support::Allocate);
        let shape = self.cx.module.statics.shape(&object.shape, self.cx.request.target);
        let field = |(slot, &value): (&Slot, &Operand)| Field { offset: slot.offset, alias: slot.alias, value };
        let fields = tag.into_iter().chain(object.fields.iter().flatten().zip(parts).map(field)).collect();
        let result = self.code.local(Scalar::Ref);
        self.code.push(Inst::Heap(HeapOp::New { result, shape, fields }));
        result.into()
    }

    pub fn load(&mut self, base: Operand, slots: &[Slot]) -> Operands {
        slots.iter().map(|slot| self.code.load(slot.leaf.scalar, slot.at(base))).collect()
    }

    /// For memory outside the heap, or an object that is newer than any other.
    pub fn store(&mut self, base: Operand, slots: &[Slot], parts: &[Operand]) {
        slots.iter().zip(parts).for_each(|(slot, &part)| self.code.push(Inst::Store(slot.at(base), part)));
    }

    /// Comes before each change to the object, element or global at `target`, unless that has just been made.
    pub fn check_owner(&mut self, target: Operand) {
        if !self.cx.request.is_parallel() {
            return;
        }
        let [of_object, of_global] = [LangItem::IsShared, LangItem::IsSharing].map(|it| self.cx.declare_lang(it));
        self.note(Note::Needs(Support::OwnerTests(OwnerTests { of_object, of_global })));
        let is_shared = self.code.compute(Scalar::Bool, Rvalue::IsShared(target));
        self.panic_if(is_shared, Panic::SharedWrite);
    }

    /// A buffer is told from an object by being a `Ptr`.
    pub fn check_buffer_owner(&mut self, buffer: Operand) {
        if self.cx.request.is_parallel() {
            let start = self.code.reinterpret(buffer, Scalar::Ptr);
            self.check_owner(start);
        }
    }

    /// For an object or a buffer on the heap.
    pub fn store_with_barrier(&mut self, base: Operand, slots: &[Slot], parts: &[Operand]) {
        self.store(base, slots, parts);
        for (slot, &value) in slots.iter().zip(parts).filter(|(slot, _)| slot.is_reference()) {
            self.need(LangItem::WriteBarrier, Support::WriteBarrier);
            self.code.push(Inst::Heap(HeapOp::Barrier {
                base,
                offset: slot.offset,
                value,
                is_mixed: slot.leaf.is_mixed,
            }));
        }
    }

    pub fn new_buffer(&mut self, element: Ty, count: Operand) -> Operand {
        if count.as_bits() == Some(0) {
            return self.empty_buffer();
        }
        self.note_use(element, Use::InBuffer);
        if let Some(mut object) = count.as_bits().and_then(|count| self.short_buffer(element, count)) {
            object.fields.iter_mut().for_each(|slots| slots.retain(Slot::is_reference));
            return self.new_object(&object, &vec![Operand::NULL; object.shape.references.len()], None);
        }
        let shape = &self.cx.layouts.element(element).shape;
        let (allocator, first) = if shape.references.is_empty() {
            (LangItem::AllocateBytes, Operand::int(shape.size.into()))
        } else {
            (LangItem::AllocateBuffer, Operand::address(self.cx.module.statics.shape(shape, self.cx.request.target)))
        };
        let allocator = self.need(allocator, Support::BufferAllocator);
        self.code.call(Callee::Direct(allocator), vec![first, count], &[Scalar::Ref])[0]
    }

    /// Generated code allocates such a buffer itself, which is quicker than a call but more code.
    pub fn short_buffer(&mut self, element: Ty, count: u64) -> Option<Object> {
        self.note_use(element, Use::InBuffer);
        self.cx.request.optimize.then(|| self.cx.layouts.short_buffer(element, count)).flatten()
    }

    pub fn empty_buffer(&mut self) -> Operand {
        self.cx.module.statics.constant(8, vec![Datum::Zeros(8)])
    }

    /// It must not be used after an allocation.
    pub fn element_address(&mut self, element: Ty, buffer: Operand, index: Operand) -> Operand {
        let stride = self.cx.layouts.element(element).shape.size;
        self.code.offset(Scalar::Ptr, buffer, index, stride)
    }

    pub fn buffer_get(&mut self, ty: Ty, buffer: Operand, index: Operand) -> Value {
        let (address, element) = (self.element_address(ty, buffer, index), self.cx.layouts.element(ty));
        Value { ty, parts: self.load(address, &element.slots) }
    }

    pub fn buffer_set(&mut self, buffer: Operand, index: Operand, value: &Value) {
        let (address, element) = (self.element_address(value.ty, buffer, index), self.cx.layouts.element(value.ty));
        self.store_with_barrier(address, &element.slots, &value.parts);
    }

    /// Declares a function of the runtime, and what it is for.
    fn need(&mut self, item: LangItem, role: fn(Symbol) -> Support) -> Symbol {
        let symbol = self.cx.declare_lang(item);
        self.note(Note::Needs(role(symbol)));
        symbol
    }
}

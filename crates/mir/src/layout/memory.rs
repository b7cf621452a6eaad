//! Where the scalars of a value lie in an object or a buffer.

use std::cmp::Reverse;
use std::fmt::Write;
use std::rc::Rc;

use dino_arena::deep;
use dino_hir::{Ty, TyKind};
use serde::{Deserialize, Serialize};

use super::{BoxTag, Encoding, Form, Layouts, Leaf, is_length};
use crate::ir::{Alias, Holds, Memory, OBJECT_ALIGN, Operand, Scalar, Symbol};

const MAX_SHORT_SCALARS: u64 = 16;

/// The place of one leaf.
#[derive(Clone, Copy)]
pub struct Slot {
    pub leaf: Leaf,
    pub offset: u32,
    pub alias: Alias,
}

/// All that the collector knows of an object.
#[derive(Clone, Serialize, Deserialize)]
pub struct Shape {
    pub symbol: Symbol,
    pub size: u32,
    pub references: Vec<u32>,
}

pub struct Object {
    pub shape: Shape,
    pub fields: Vec<Vec<Slot>>,
}

/// A value on its own in memory: in a buffer, a global or raw memory.
pub struct Element {
    /// Its size is the distance between elements.
    pub shape: Shape,
    pub align: u32,
    pub slots: Vec<Slot>,
}

impl Layouts<'_> {
    /// Of a struct, a record or a large value, which have only the variant 0, or of a variant of a boxed enum.
    pub fn object(&mut self, ty: Ty, variant: usize) -> Rc<Object> {
        if let Some(object) = self.objects.get(&(ty, variant)) {
            return object.clone();
        }
        let layout = self.of(ty);
        let object = Rc::new(match &layout.form {
            Form::Sum(sum) => {
                let tag_bytes = if sum.encoding == Encoding::Boxed(BoxTag::InObject) { 4 } else { 0 };
                let fields = self.leaves_of(sum.variants[variant].fields.iter().copied());
                self.arrange(fields, tag_bytes, |_, _| Alias::immutable())
            }
            Form::Reference => {
                let stored = self.stored_fields(ty, &layout.fields);
                let mut fields = self.leaves_of(stored.into_iter().map(|it| it.1));
                for (leaves, _) in fields.iter_mut().zip(&layout.fields).filter(|it| is_length(layout.lang, it.1.0)) {
                    leaves.iter_mut().for_each(|leaf| leaf.holds = Holds::Length);
                }
                let owner = self.program.type_symbol(ty);
                self.arrange(fields, 0, |field, leaf| {
                    Alias::named(&format!("{owner}.{}.{leaf}", layout.fields[field].0))
                })
            }
            _ => {
                let fields = self.leaves_of(layout.fields.iter().map(|field| field.1));
                self.immutable_object(fields)
            }
        });
        self.objects.insert((ty, variant), object.clone());
        object
    }

    pub fn immutable_object(&self, fields: Vec<Vec<Leaf>>) -> Object {
        self.arrange(fields, 0, |_, _| Alias::immutable())
    }

    /// The table of an interface. The first field says which type the value has. Each of the others is a slot: the
    /// address of code, and the table to pass to that.
    pub fn interface_table(&self, slots: u32) -> Object {
        let slot = vec![Leaf::non_null(Scalar::Ptr), Leaf::any(Scalar::Ref)];
        let fields = std::iter::once(vec![Leaf::non_null(Scalar::Ptr)]).chain(vec![slot; slots as usize]);
        self.arrange(fields.collect(), 0, |_, _| Alias::named("interface table"))
    }

    /// The object that holds a variable which closures share.
    pub fn cell(&mut self, ty: Ty) -> Object {
        let (fields, owner) = (self.leaves_of([ty].into_iter()), self.program.type_symbol(ty));
        self.arrange(fields, 0, |_, leaf| Alias::named(&format!("cell {owner}.{leaf}")))
    }

    pub fn element(&mut self, ty: Ty) -> Rc<Element> {
        if let Some(element) = self.elements.get(&ty) {
            return element.clone();
        }
        let (layout, owner) = (self.of(ty), self.program.type_symbol(ty));
        let slot = |(index, leaf)| Slot { leaf, offset: 0, alias: Alias::named(&format!("element {owner}.{index}")) };
        let mut slots: Vec<Slot> = self.described_leaves(ty).into_iter().enumerate().map(slot).collect();
        let end = if layout.is_value_product() && matches!(self.program.kind(ty), TyKind::Named(..)) {
            self.place_as_c_does(ty, &mut slots, 0)
        } else {
            let mut order: Vec<&mut Slot> = slots.iter_mut().collect();
            order.sort_by_key(|slot| Reverse(slot.leaf.scalar.bytes(self.target)));
            self.place(order, 0)
        };
        let align = self.align(&slots);
        let element = Rc::new(Element { shape: Shape::new(end.next_multiple_of(align), slots.iter()), align, slots });
        self.elements.insert(ty, element.clone());
        element
    }

    /// A buffer of `count` elements as an object with a field for each, if it is short enough to be allocated as one.
    pub fn short_buffer(&mut self, ty: Ty, count: u64) -> Option<Object> {
        let element = self.element(ty);
        if !(1..=MAX_SHORT_SCALARS).contains(&count.saturating_mul(element.slots.len() as u64)) {
            return None;
        }
        let (count, stride) = (count as u32, element.shape.size);
        let item =
            |index| element.slots.iter().map(|slot| Slot { offset: index * stride + slot.offset, ..*slot }).collect();
        let fields: Vec<Vec<Slot>> = (0..count).map(item).collect();
        Some(Object { shape: Shape::new(object_size(count * stride), fields.iter().flatten()), fields })
    }

    /// The leaves of a type, with all that is known of them.
    pub fn described_leaves(&mut self, ty: Ty) -> Vec<Leaf> {
        let mut leaves = self.of(ty).leaves.clone();
        for leaf in &mut leaves {
            if let Some(referent) = leaf.referent {
                leaf.holds = Holds::Object(self.least_size(referent));
            }
        }
        leaves
    }

    fn least_size(&mut self, referent: Ty) -> u32 {
        if let Some(&size) = self.least_sizes.get(&referent) {
            return size;
        }
        let (layout, target) = (self.of(referent), self.target);
        let scalars = self.stored_fields(referent, &layout.fields).into_iter().flat_map(|field| self.scalars(field.1));
        let size = object_size(scalars.map(|scalar| scalar.bytes(target)).sum());
        self.least_sizes.insert(referent, size);
        size
    }

    fn leaves_of(&mut self, types: impl Iterator<Item = Ty>) -> Vec<Vec<Leaf>> {
        types.map(|ty| self.described_leaves(ty)).collect()
    }

    /// Lays the fields out after `reserved` bytes. `alias` is given the positions of a field and of a leaf in it.
    fn arrange(&self, fields: Vec<Vec<Leaf>>, reserved: u32, alias: impl Fn(usize, usize) -> Alias) -> Object {
        let slots = |(field, leaves): (usize, Vec<Leaf>)| {
            (0..).zip(leaves).map(|(index, leaf)| Slot { leaf, offset: 0, alias: alias(field, index) }).collect()
        };
        let mut fields: Vec<Vec<Slot>> = fields.into_iter().enumerate().map(slots).collect();
        let mut order: Vec<&mut Slot> = fields.iter_mut().flatten().collect();
        // Narrow leaves come first, to fill the rest of a word that a tag has begun. References stay together, so
        // that more types share a shape.
        order.sort_by_key(|slot| (slot.leaf.scalar.bytes(self.target), slot.leaf.scalar == Scalar::Ref));
        let size = object_size(self.place(order, reserved));
        Object { shape: Shape::new(size, fields.iter().flatten()), fields }
    }

    /// In declared order, each inner struct being aligned and padded as a whole. Gives the end.
    fn place_as_c_does(&mut self, ty: Ty, slots: &mut [Slot], start: u32) -> u32 {
        let (layout, align) = (self.of(ty), self.align(slots));
        let Form::Inline(ranges) = &layout.form else { return self.place(slots.iter_mut().collect(), start) };
        let mut end = start.next_multiple_of(align);
        for (field, range) in layout.fields.iter().zip(ranges).filter(|(_, range)| !range.is_empty()) {
            end = deep(|| self.place_as_c_does(field.1, &mut slots[range.clone()], end));
        }
        end.next_multiple_of(align)
    }

    fn align(&self, slots: &[Slot]) -> u32 {
        slots.iter().map(|slot| slot.leaf.scalar.bytes(self.target)).max().unwrap_or(1)
    }

    fn place(&self, order: Vec<&mut Slot>, start: u32) -> u32 {
        order.into_iter().fold(start, |end, slot| {
            let bytes = slot.leaf.scalar.bytes(self.target);
            slot.offset = end.next_multiple_of(bytes);
            slot.offset + bytes
        })
    }
}

impl Shape {
    fn new<'a>(size: u32, slots: impl Iterator<Item = &'a Slot>) -> Self {
        Self::with(size, slots.filter(|slot| slot.is_reference()).map(|slot| slot.offset).collect())
    }

    /// `references` are offsets.
    pub fn with(size: u32, mut references: Vec<u32>) -> Self {
        references.sort_unstable();
        let mut name = format!("dino.shape.{size}");
        references.iter().for_each(|offset| _ = write!(name, ".{offset}"));
        Self { symbol: Symbol::new(&name), size, references }
    }
}

impl Slot {
    pub fn at(&self, base: Operand) -> Memory {
        Memory { base, offset: self.offset, alias: self.alias, holds: self.leaf.holds }
    }

    pub fn is_reference(&self) -> bool {
        self.leaf.scalar == Scalar::Ref
    }
}

fn object_size(used: u32) -> u32 {
    used.max(1).next_multiple_of(OBJECT_ALIGN)
}

//! Assignment. A place's references and indices are evaluated once, and the place is found anew at each access,
//! since the right side may have moved it.

use std::ops::Range;

use dino_arena::{Name, deep};
use dino_hir::{Role, Ty, TyKind};
use dino_nir::{DefId, ExprId, ExprKind, LangItem, LocalId as VariableId};

use super::Lowerer;
use crate::ir::*;
use crate::layout::{Form, Slot, Use};
use crate::lower::emit::{Emitter, Index, Locals, Value};

/// Where the leaves of a value are now. It does not outlast a call.
pub enum Location {
    Locals(Locals),
    Heap { base: Operand, slots: Vec<Slot> },
    Global { base: Operand, slots: Vec<Slot> },
}

struct Place {
    expr: ExprId,
    /// What reading it gives.
    ty: Ty,
    kind: PlaceKind,
}

enum PlaceKind {
    Variable(VariableId),
    Global(DefId),
    /// A value that no variable holds. Assigning to it does nothing.
    Temporary(Value),
    Field(Box<Place>, Name),
    /// Of a tuple, by an index that only the checker knows to be constant.
    Position(Box<Place>, Index),
    Element {
        list: Value,
        index: Index,
    },
    Entry {
        map: Value,
        key: Value,
    },
    /// Through the type's own `index` and `set_index`.
    Custom {
        base: Value,
        index: Value,
    },
    /// A union that is known to hold a narrower type.
    Narrowed(Box<Place>),
}

impl Lowerer<'_, '_> {
    pub fn assign(&mut self, expr: ExprId, place: ExprId, has_operator: bool, value: ExprId) -> Option<Value> {
        let place = self.place(place)?;
        self.note_change(&place, has_operator);
        let value = if has_operator {
            let operands = vec![self.read(&place)?, self.converted(value)?];
            self.call(expr, Role::Main, operands)?
        } else {
            self.converted(value)?
        };
        self.write(&place, value).map(|()| self.emit.unit())
    }

    pub fn load(&mut self, ty: Ty, location: &Location) -> Value {
        match location {
            Location::Locals(locals) => self.emit.snapshot(ty, locals),
            Location::Heap { base, slots } | Location::Global { base, slots } => {
                Value { ty, parts: self.emit.load(*base, slots) }
            }
        }
    }

    /// Notes the struct or record that an assignment to `place` changes. `is_read` if the old value matters.
    fn note_change(&mut self, mut place: &Place, mut is_read: bool) {
        loop {
            (place, is_read) = match &place.kind {
                PlaceKind::Field(whole, name) => {
                    for &ty in self.emit.members(whole.ty).iter() {
                        self.emit.note_use(ty, Use::Changed);
                        if let (Some(field), true) = (self.emit.layout(ty).field_index(*name), is_read) {
                            self.emit.note_use(ty, Use::Read(field));
                        }
                    }
                    (&**whole, true)
                }
                PlaceKind::Position(whole, _) => (&**whole, true),
                PlaceKind::Narrowed(whole) => (&**whole, is_read),
                _ => return,
            };
        }
    }

    fn place(&mut self, expr: ExprId) -> Option<Place> {
        let place = |ty, kind| Some(Place { expr, ty, kind });
        deep(|| match *self.kind(expr) {
            ExprKind::Local(variable) => {
                let whole = place(self.typed.locals[variable], PlaceKind::Variable(variable))?;
                if whole.ty == self.ty(expr) {
                    Some(whole)
                } else {
                    place(self.ty(expr), PlaceKind::Narrowed(whole.into()))
                }
            }
            ExprKind::Global(def) => place(self.emit.cx.global(def).ty, PlaceKind::Global(def)),
            ExprKind::Field { base, name } => {
                let base = self.holder(base)?;
                let whole = self.field_place(expr, base, name.name);
                match self.typed.insisted.contains_key(&expr) {
                    true => place(self.ty(expr), PlaceKind::Narrowed(whole.into())),
                    false => Some(whole),
                }
            }
            ExprKind::Index { base, index } => self.index_place(expr, base, index),
            _ => self.temporary(expr),
        })
    }

    fn temporary(&mut self, expr: ExprId) -> Option<Place> {
        let value = self.expr(expr)?;
        Some(Place { expr, ty: value.ty, kind: PlaceKind::Temporary(value) })
    }

    /// What a field is in: the place of a tuple or a value struct, or else a reference, evaluated now.
    fn holder(&mut self, expr: ExprId) -> Option<Place> {
        let is_inline = self.emit.members(self.ty(expr)).iter().any(|&ty| self.emit.layout(ty).is_value_product());
        if is_inline { self.place(expr) } else { self.temporary(expr) }
    }

    fn field_place(&mut self, expr: ExprId, base: Place, name: Name) -> Place {
        let layout = self.emit.layout(base.ty);
        let ty = layout.field_index(name).map_or(self.read_ty(expr), |index| layout.fields[index].1);
        Place { expr, ty, kind: PlaceKind::Field(base.into(), name) }
    }

    fn index_place(&mut self, expr: ExprId, base: ExprId, index: ExprId) -> Option<Place> {
        let place = |ty, kind| Some(Place { expr, ty, kind });
        let is_custom = self.call_of(expr, Role::Store).or(self.call_of(expr, Role::Main)).is_some();
        let members = self.emit.members(self.ty(base));
        if !is_custom && members.iter().any(|&ty| matches!(self.emit.kind(ty), TyKind::Tuple(_))) {
            let (tuple, index) = (self.place(base)?, self.expr(index)?);
            let index = self.emit.index(&index);
            return match index.bits.as_bits() {
                Some(position) if members.len() == 1 => {
                    Some(self.field_place(expr, tuple, Name::from(&position.to_string())))
                }
                _ => place(self.ty(expr), PlaceKind::Position(tuple.into(), index)),
            };
        }
        let (base, index) = (self.expr(base)?, self.converted(index)?);
        let args = self.emit.type_args(base.ty);
        match self.emit.layout(base.ty).lang.filter(|_| !is_custom) {
            Some(LangItem::List) => place(args[0], PlaceKind::Element { list: base, index: self.emit.index(&index) }),
            Some(LangItem::Map) => place(args[1], PlaceKind::Entry { map: base, key: index }),
            _ => place(self.ty(expr), PlaceKind::Custom { base, index }),
        }
    }

    fn read(&mut self, place: &Place) -> Option<Value> {
        if let Some(location) = self.locate(place) {
            return Some(self.load(place.ty, &location));
        }
        let ty = place.ty;
        let value = deep(|| match &place.kind {
            PlaceKind::Temporary(value) => Some(value.clone()),
            PlaceKind::Field(whole, name) => {
                let whole = self.read(whole)?;
                self.emit.match_members(whole, ty, |emit, member| Some(emit.field_named(&member, *name)))
            }
            PlaceKind::Position(whole, index) => {
                let whole = self.read(whole)?;
                self.emit.match_members(whole, ty, |emit, tuple| {
                    emit.switch_positions(&tuple, *index, ty, ty, false, |emit, item| Some(emit.field(&tuple, item)))
                })
            }
            PlaceKind::Entry { map, key } => self.read_entry(place.expr, map, key.clone(), None),
            PlaceKind::Custom { base, index } => self.call(place.expr, Role::Main, vec![base.clone(), index.clone()]),
            PlaceKind::Narrowed(whole) => self.read(whole).inspect(|value| self.check_tested(place.expr, value)),
            PlaceKind::Variable(_) | PlaceKind::Global(_) | PlaceKind::Element { .. } => {
                unreachable!("these are located")
            }
        })?;
        self.emit.convert(value, ty)
    }

    fn write(&mut self, place: &Place, value: Value) -> Option<()> {
        deep(|| match &place.kind {
            PlaceKind::Temporary(_) => Some(()),
            PlaceKind::Narrowed(whole) => self.write(whole, value),
            PlaceKind::Entry { map, key } => self.write_entry(place.expr, map, key.clone(), value).map(drop),
            PlaceKind::Custom { base, index } => {
                self.call(place.expr, Role::Store, vec![base.clone(), index.clone(), value]).map(drop)
            }
            PlaceKind::Position(whole, index) => self.update(whole, |emit, tuple| {
                let replace = |emit: &mut Emitter, item| emit.with_field(tuple.clone(), item, value.clone());
                emit.switch_positions(&tuple, *index, place.ty, tuple.ty, false, replace)
            }),
            _ => {
                // The field of each member of a union has a type of its own.
                let is_of_union =
                    matches!(&place.kind, PlaceKind::Field(whole, _) if self.emit.members(whole.ty).len() > 1);
                let value = if is_of_union { value } else { self.emit.convert(value, place.ty)? };
                let span = self.nodes.exprs[place.expr].span;
                match (self.locate(place), &place.kind) {
                    (Some(Location::Locals(locals)), _) => self.emit.assign(&locals, &value.parts),
                    (Some(Location::Heap { base, slots }), _) => {
                        self.check_owner(place, base);
                        self.emit.store_with_barrier(base, &slots, &value.parts)
                    }
                    (Some(Location::Global { base, slots }), _) => {
                        // The globals of `prim` and `std` are a thread's own, or have a lock.
                        if !self.owner.def.package.is_builtin() {
                            self.check_owner(place, base);
                        }
                        self.emit.store(base, &slots, &value.parts)
                    }
                    (None, PlaceKind::Field(whole, name)) => self.update(whole, |emit, member| {
                        emit.at(span);
                        let index = emit.field_index(member.ty, *name);
                        emit.with_field(member, index, value.clone())
                    })?,
                    (None, _) => unreachable!("only a field is sometimes located"),
                }
                Some(())
            }
        })
    }

    /// `base` is where `place` has been located.
    fn check_owner(&mut self, place: &Place, base: Operand) {
        if self.emit.cx.request.is_parallel() {
            self.at(place.expr);
            self.emit.check_owner(if let PlaceKind::Element { list, .. } = &place.kind { list.scalar() } else { base });
        }
    }

    /// Changes a part of a value that cannot be reached in place, by reading and writing all of it.
    fn update(&mut self, place: &Place, change: impl FnMut(&mut Emitter, Value) -> Option<Value>) -> Option<()> {
        let old = self.read(place)?;
        let new = self.emit.match_members(old, place.ty, change)?;
        self.write(place, new)
    }

    /// Checks its bounds and finds it. Gives `None`, having emitted nothing, for one that is not simply in memory.
    fn locate(&mut self, place: &Place) -> Option<Location> {
        match &place.kind {
            PlaceKind::Variable(variable) => Some(self.variable_location(*variable)),
            PlaceKind::Global(def) => {
                let global = self.emit.cx.global(*def);
                Some(Location::Global { base: global.address, slots: global.slots })
            }
            PlaceKind::Element { list, index } => {
                self.at(place.expr);
                let (buffer, ty) = self.emit.checked_items(list, *index);
                let base = self.emit.element_address(ty, buffer, index.bits);
                Some(Location::Heap { base, slots: self.emit.cx.layouts.element(ty).slots.clone() })
            }
            PlaceKind::Field(whole, name) => {
                let layout = self.emit.layout(whole.ty);
                let index = layout.field_index(*name).filter(|&it| self.emit.cx.layouts.keeps(whole.ty, it))?;
                match (&layout.form, &whole.kind) {
                    (Form::Inline(ranges), _) => Some(deep(|| self.locate(whole))?.part(ranges[index].clone())),
                    (Form::Reference, PlaceKind::Temporary(object)) => {
                        let slots = self.emit.cx.layouts.object(whole.ty, 0).fields[index].clone();
                        Some(Location::Heap { base: object.scalar(), slots })
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

impl Location {
    fn part(self, leaves: Range<usize>) -> Self {
        match self {
            Self::Locals(locals) => Self::Locals(locals[leaves].into()),
            Self::Heap { base, slots } => Self::Heap { base, slots: slots[leaves].into() },
            Self::Global { base, slots } => Self::Global { base, slots: slots[leaves].into() },
        }
    }
}

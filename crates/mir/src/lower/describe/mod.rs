//! Describes types to a debugger. The leaves of a value lie differently in a variable, an object and a buffer, so a
//! type has a description for each arrangement. `printers.py` reads the names that are chosen here.

mod sums;

use dino_arena::{Name, deep};
use dino_hir::{Ty, TyKind};
use dino_nir::{DefId, DefKind, LangField, LangItem};
use rustc_hash::FxHashMap;

use super::Context;
use crate::ir::*;
use crate::layout::{Form, Slot};

pub const GDB_SCRIPT: &str = include_str!("printers.py");

/// The descriptions that have been begun.
#[derive(Default)]
pub struct Described {
    values: FxHashMap<(Ty, Arrangement), Symbol>,
    objects: FxHashMap<Ty, Symbol>,
    /// For each generic type, the sizes of the ever larger instances of it that are being described.
    growth: FxHashMap<DefId, Vec<usize>>,
}

/// A type such as `struct P<T> { next: P<[T]>? }` leads to new ones without end, so it is followed only this far.
const MAX_GROWTH: usize = 4;

/// Where the leaves of a value lie.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Arrangement {
    offsets: Vec<u32>,
    bytes: u32,
    reading: Reading,
}

/// Before version 14, gdb takes every variant's fields from the first variant, or crashes, unless it has read the
/// value from an address of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Reading {
    ByAddress,
    /// As an element of an array, or from registers.
    AsPart,
}

impl Context<'_> {
    /// For a variable's scalars, or with `slots` for a value in memory. A reference is shown as its object.
    pub(super) fn label(&mut self, name: Name, ty: Ty, slots: Option<&[Slot]>) -> Label {
        let is_object = matches!(self.layouts.of(ty).form, Form::Reference | Form::Large);
        // A type that only a debugger hears of is no error.
        let oversized = self.layouts.oversized;
        let ty = if is_object { self.object_type(ty) } else { self.storage_type(ty, slots) };
        self.layouts.oversized = oversized;
        Label { name: Symbol(name), ty, indirections: is_object.into() }
    }

    /// A debugger reads a result by C's rules. They name the registers that Dino uses for one or two scalars, if each
    /// is described as a word of its own; but only on x86-64 for a pair with a float in it.
    pub(super) fn result_type(&mut self, ty: Ty) -> Option<Symbol> {
        let (oversized, target) = (self.layouts.oversized, self.request.target);
        let offsets = match self.layouts.scalars(ty)[..] {
            [_] => Some(vec![0]),
            [a, b] if target.is("x86_64") || !a.is_float() && !b.is_float() => Some(vec![0, 8]),
            _ => None,
        };
        let described = offsets.map(|offsets| {
            let arrangement = self.arrangement(ty, offsets, Reading::AsPart);
            self.value_type(ty, arrangement)
        });
        self.layouts.oversized = oversized;
        described
    }

    fn storage_type(&mut self, ty: Ty, slots: Option<&[Slot]>) -> Symbol {
        let offsets = slots.map_or_else(|| lay_out_parts(self.layouts.scalars(ty), self.request.target), offsets_of);
        let reading = if slots.is_none() && self.request.optimize { Reading::AsPart } else { Reading::ByAddress };
        let arrangement = self.arrangement(ty, offsets, reading);
        self.value_type(ty, arrangement)
    }

    fn arrangement(&mut self, ty: Ty, offsets: Vec<u32>, reading: Reading) -> Arrangement {
        let ends = offsets.iter().zip(self.layouts.scalars(ty)).map(|(at, it)| at + it.bytes(self.request.target));
        Arrangement { bytes: ends.max().unwrap_or(0), offsets, reading }
    }

    fn value_type(&mut self, ty: Ty, arrangement: Arrangement) -> Symbol {
        let key = (ty, arrangement);
        if let Some(&id) = self.described.values.get(&key) {
            return id;
        }
        let Arrangement { offsets, bytes, reading } = &key.1;
        let id = Symbol::new(&format!("{} at {offsets:?} of {bytes} {reading:?}", self.program.type_symbol(ty)));
        self.described.values.insert(key.clone(), id);
        let opaque = || ("...".to_owned(), TypeForm::Fields(Vec::new()));
        let (name, form) = self.unless_endless(ty, |cx| cx.value_form(ty, id, &key.1)).unwrap_or_else(opaque);
        self.add_type(id, &name, *bytes, form)
    }

    fn unless_endless<T>(&mut self, ty: Ty, describe: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let def = match self.program.kind(ty) {
            TyKind::Named(def, args) if !args.is_empty() && !def.package.is_builtin() => def,
            _ => return Some(deep(|| describe(self))),
        };
        // A name that had to be shortened always counts as larger.
        let name = self.program.type_name(ty);
        let (size, sizes) =
            (name.matches(['<', '(', '[', '{', '|', '?']).count(), self.described.growth.entry(def).or_default());
        let (count, has_grown) = (sizes.len(), sizes.last() < Some(&size) || name.contains("..."));
        if has_grown && count == MAX_GROWTH {
            self.module.has_endless_types = true;
            return None;
        }
        sizes.extend(has_grown.then_some(size));
        let described = deep(|| describe(self));
        self.described.growth.entry(def).or_default().truncate(count);
        Some(described)
    }

    fn value_form(&mut self, ty: Ty, id: Symbol, arrangement: &Arrangement) -> (String, TypeForm) {
        let Arrangement { offsets, reading, .. } = arrangement;
        let (layout, name) = (self.layouts.of(ty), self.program.type_name(ty));
        let form = match (&layout.form, self.program.kind(ty)) {
            (Form::Reference | Form::Large, _) => return (String::new(), TypeForm::Pointer(self.object_type(ty))),
            (Form::Sum(sum), _) => return self.sum_form(ty, sum, id, arrangement),
            (Form::Inline(_), _) if matches!(layout.lang, Some(LangItem::Str | LangItem::Bstr | LangItem::List)) => {
                let name = if layout.lang == Some(LangItem::Str) { "&str".to_owned() } else { name };
                return (name, self.slice((layout.fields[0].1, offsets[0]), offsets[1]));
            }
            (Form::Inline(ranges), _) => {
                let fields = (0..).zip(layout.fields.iter().zip(ranges));
                let fields = Vec::from_iter(fields.filter(|it| self.layouts.keeps(ty, it.0))).into_iter();
                let fields = fields.map(|(_, (&field, range))| self.member(field, &offsets[range.clone()], *reading));
                TypeForm::Fields(fields.collect())
            }
            (_, TyKind::Bool) => TypeForm::Bool,
            (_, TyKind::Char) => TypeForm::Char,
            (_, TyKind::Number(number)) => match number.integer() {
                Some((true, _)) => TypeForm::Signed,
                Some((false, _)) => TypeForm::Unsigned,
                None => TypeForm::Float,
            },
            (_, TyKind::Function(..)) => {
                let code = self.add_type(Symbol::new("code"), "", self.request.target.pointer_bytes, TypeForm::Code);
                TypeForm::Fields(vec![Member { name: Symbol::new("code"), offset: offsets[0], ty: code }])
            }
            // A debugger shows the table's symbol, which names the original type.
            (_, TyKind::Named(def, _)) if self.program.names().def(def).kind == DefKind::Interface => {
                let address = self.add_type(Symbol::new("code"), "", self.request.target.pointer_bytes, TypeForm::Code);
                let member = |(name, &offset)| Member { name: Symbol::new(name), offset, ty: address };
                TypeForm::Fields(["table", "data"].into_iter().zip(offsets).map(member).collect())
            }
            // A buffer or an address.
            (_, TyKind::Named(_, args)) => {
                TypeForm::Pointer(self.element_type(args.first().copied().unwrap_or(self.types.unit)))
            }
            _ => TypeForm::Fields(Vec::new()),
        };
        (name, form)
    }

    /// What a struct, a record or a large value refers to.
    fn object_type(&mut self, ty: Ty) -> Symbol {
        if let Some(&id) = self.described.objects.get(&ty) {
            return id;
        }
        let id = Symbol::new(&format!("{} object", self.program.type_symbol(ty)));
        self.described.objects.insert(ty, id);
        let (layout, object) = (self.layouts.of(ty), self.layouts.object(ty, 0));
        let field = |field: LangField| {
            let index = layout.field_index(field.name()).expect("`prim` has this field");
            (layout.fields[index].1, object.fields[index][0].offset)
        };
        let form = deep(|| match layout.lang {
            Some(LangItem::List) => self.slice(field(LangField::Items), field(LangField::Len).1),
            Some(LangItem::Map) => {
                let columns = [LangField::Keys, LangField::Values].map(|column| {
                    let (name, (buffer, _)) = (column.name(), field(column));
                    let shown = format!("[{}]", self.program.type_name(self.element_of(buffer)));
                    let form = self.slice(field(column), field(LangField::Used).1);
                    let ty = self.add_type(Symbol::new(&format!("{id}.{name}")), &shown, object.shape.size, form);
                    Member { name: Symbol(name), offset: 0, ty }
                });
                let counts = [LangField::Len, LangField::Gaps]
                    .map(|it| self.member((it.name(), field(it).0), &[field(it).1], Reading::ByAddress));
                TypeForm::Fields(columns.into_iter().chain(counts).collect())
            }
            _ => {
                let kept = (0..layout.fields.len()).filter(|&index| self.layouts.keeps(ty, index));
                let (fields, slots): (Vec<_>, Vec<_>) =
                    kept.map(|it| (layout.fields[it], object.fields[it].clone())).unzip();
                TypeForm::Fields(self.members(&fields, &slots))
            }
        });
        // A record's name would only repeat its fields.
        let is_record = matches!(self.program.kind(ty), TyKind::Record(_));
        let name = if is_record { String::new() } else { self.program.type_name(ty) };
        self.add_type(id, &name, object.shape.size, form)
    }

    fn element_type(&mut self, ty: Ty) -> Symbol {
        let element = self.layouts.element(ty);
        let offsets = offsets_of(&element.slots);
        self.value_type(ty, Arrangement { offsets, bytes: element.shape.size, reading: Reading::AsPart })
    }

    fn element_of(&self, buffer: Ty) -> Ty {
        self.program.kind(buffer).type_args()[0]
    }

    /// A debugger prints the elements of a struct with just these two fields.
    fn slice(&mut self, (buffer, at): (Ty, u32), length_at: u32) -> TypeForm {
        let length = self.member((Name::from("length"), self.types.int), &[length_at], Reading::AsPart);
        TypeForm::Fields(vec![self.member((Name::from("data_ptr"), buffer), &[at], Reading::AsPart), length])
    }

    fn members(&mut self, fields: &[(Name, Ty)], slots: &[Vec<Slot>]) -> Vec<Member> {
        fields
            .iter()
            .zip(slots)
            .map(|(&field, slots)| self.member(field, &offsets_of(slots), Reading::ByAddress))
            .collect()
    }

    /// It starts at its first leaf in memory.
    fn member(&mut self, (name, ty): (Name, Ty), offsets: &[u32], reading: Reading) -> Member {
        let offset = offsets.iter().copied().min().unwrap_or(0);
        let arrangement = self.arrangement(ty, offsets.iter().map(|at| at - offset).collect(), reading);
        let is_position = name.starts_with(|first: char| first.is_ascii_digit());
        let name = if is_position { Symbol::new(&format!("__{name}")) } else { Symbol(name) };
        Member { name, offset, ty: self.value_type(ty, arrangement) }
    }

    fn add_type(&mut self, id: Symbol, name: &str, bytes: u32, form: TypeForm) -> Symbol {
        self.module.types.insert(id, Type { id, name: Symbol::new(name), bytes, form });
        id
    }
}

fn offsets_of(slots: &[Slot]) -> Vec<u32> {
    slots.iter().map(|slot| slot.offset).collect()
}

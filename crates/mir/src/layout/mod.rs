//! How the values of each type are split into scalars. It follows from the type's structure and a [`Plan`].

mod cycles;
mod memory;
mod plan;
mod structures;
mod sum;
mod usage;

use std::ops::Range;
use std::rc::Rc;

use dino_arena::{Name, deep};
use dino_hir::{Definition, Program, Ty, TyKind};
use dino_nir::{LangField, LangItem, Number};
use rustc_hash::FxHashMap;

use self::cycles::{Cycles, all_parts, inline_parts};
pub use self::memory::{Element, Object, Shape, Slot};
use self::plan::Choice;
pub use self::plan::Plan;
pub use self::structures::{Structures, Survey};
pub use self::sum::{BoxTag, Encoding, FIRST_IMMEDIATE, Sum, TAG_MASK};
pub use self::usage::{Usage, Use};
use crate::ir::{Holds, Scalar, Target};

/// The language's limit on the size of an inline value.
pub const MAX_INLINE_BYTES: u64 = 64 << 10;

/// A value with more scalars than this is kept in an immutable object, so that moving it takes one instruction.
const MAX_LEAVES: usize = 64;
const _: () = assert!(dino_hir::MAX_C_SCALARS <= MAX_LEAVES, "what crosses to C is inline");

pub struct Layout {
    /// A value is these scalars.
    pub leaves: Vec<Leaf>,
    pub form: Form,
    /// The fields of a tuple, record or struct.
    pub fields: Vec<(Name, Ty)>,
    pub lang: Option<LangItem>,
    /// Whether the language holds it by reference, whatever its form.
    pub is_shared: bool,
    niche: Option<Niche>,
    /// The size that the language's limit counts, even where the value is kept in an object.
    inline_bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leaf {
    pub scalar: Scalar,
    pub holds: Holds,
    /// Several variants that have fields share it.
    pub is_mixed: bool,
    /// The struct or record that it refers to. Its size is not known yet, since its fields may lead back here.
    referent: Option<Ty>,
}

pub enum Form {
    /// Has no parts. A function is its code, then its environment. An interface is its table, then its data.
    Opaque,
    /// A tuple, a value struct or what the plan makes a value, with the leaves of each field.
    Inline(Vec<Range<usize>>),
    /// A tuple or value struct with too many leaves: changing a field makes a new object.
    Large,
    /// A record or struct.
    Reference,
    /// A union or an enum.
    Sum(Sum),
}

/// Bit patterns that one leaf never has, and so can stand for the empty variants of a sum around it.
#[derive(Clone, Debug)]
struct Niche {
    leaf: usize,
    free: Range<u64>,
}

pub struct Layouts<'p> {
    program: &'p dyn Program,
    pub target: &'p Target,
    plan: &'p Plan,
    /// The symbols of the types that the plan has been asked about.
    pub planned: FxHashMap<Ty, Name>,
    /// The first type that was over [`MAX_INLINE_BYTES`], until it is taken to be reported.
    pub oversized: Option<Ty>,
    layouts: FxHashMap<Ty, Rc<Layout>>,
    objects: FxHashMap<(Ty, usize), Rc<Object>>,
    elements: FxHashMap<Ty, Rc<Element>>,
    least_sizes: FxHashMap<Ty, u32>,
    inline_cycles: Cycles,
    reference_cycles: Cycles,
}

impl<'p> Layouts<'p> {
    pub fn new(program: &'p dyn Program, target: &'p Target, plan: &'p Plan) -> Self {
        Self {
            program,
            target,
            plan,
            planned: FxHashMap::default(),
            oversized: None,
            layouts: FxHashMap::default(),
            objects: FxHashMap::default(),
            elements: FxHashMap::default(),
            least_sizes: FxHashMap::default(),
            inline_cycles: Cycles::default(),
            reference_cycles: Cycles::default(),
        }
    }

    pub fn of(&mut self, ty: Ty) -> Rc<Layout> {
        let layout = self.layouts.get(&ty).cloned().unwrap_or_else(|| {
            let layout = Rc::new(deep(|| self.compute(ty)));
            self.layouts.insert(ty, layout.clone());
            layout
        });
        if layout.inline_bytes > MAX_INLINE_BYTES {
            self.oversized.get_or_insert(ty);
        }
        layout
    }

    pub fn scalars(&mut self, ty: Ty) -> Vec<Scalar> {
        self.of(ty).leaves.iter().map(|leaf| leaf.scalar).collect()
    }

    /// Whether a value of this type can lead back to itself.
    pub fn can_be_cyclic(&mut self, ty: Ty) -> bool {
        let program = self.program;
        self.reference_cycles.contains(program, ty, &mut |ty| all_parts(program, ty))
            || self.reference_cycles.is_open_ended(ty)
    }

    pub fn has_endless_types(&self) -> bool {
        self.inline_cycles.has_met_growth() || self.reference_cycles.has_met_growth()
    }

    /// Unless the plan leaves the field out.
    pub fn keeps(&mut self, ty: Ty, field: usize) -> bool {
        self.choice(ty).is_none_or(|choice| choice.unread.binary_search(&field).is_err())
    }

    fn choice(&mut self, ty: Ty) -> Option<&'p Choice> {
        if self.plan.is_default() {
            return None;
        }
        self.plan.choice(*self.planned.entry(ty).or_insert_with(|| Name::from(&self.program.type_symbol(ty))))
    }

    fn compute(&mut self, ty: Ty) -> Layout {
        match self.program.kind(ty) {
            TyKind::Never | TyKind::Nil => self.opaque(&[], None),
            TyKind::Bool => self.opaque(&[Leaf::any(Scalar::Bool)], None),
            TyKind::Char => self.opaque(&[Leaf::any(Scalar::I32)], Some(u64::from(char::MAX) + 1..u32::MAX.into())),
            TyKind::Number(number) => self.opaque(&[Leaf::any(number_scalar(number))], None),
            TyKind::Function(..) => self.opaque(&[Leaf::non_null(Scalar::Ptr), Leaf::any(Scalar::Ref)], Some(0..1)),
            TyKind::Tuple(items) => {
                let fields = items.iter().enumerate().map(|(index, &item)| (Name::from(&index.to_string()), item));
                self.product(fields.collect(), None)
            }
            TyKind::Record(fields) => self.shared(ty, fields.to_vec(), None),
            TyKind::Union(members) => self.sum(members.iter().map(|&member| vec![member]).collect()),
            TyKind::Named(def, _) => {
                let lang = self.program.names().def(def).lang;
                Layout { lang, ..self.named(ty, lang) }
            }
        }
    }

    fn named(&mut self, ty: Ty, lang: Option<LangItem>) -> Layout {
        match &*self.program.definition(ty) {
            Definition::Struct { is_value: true, fields } => self.product(fields.clone(), lang),
            Definition::Struct { fields, .. } => self.shared(ty, fields.clone(), lang),
            Definition::Enum(variants) => {
                let variants = variants.iter().map(|it| it.fields.iter().map(|field| field.1).collect()).collect();
                let program = self.program;
                if self.inline_cycles.contains(program, ty, &mut |ty| inline_parts(program, ty)) {
                    self.boxed_sum(variants)
                } else {
                    self.sum(variants)
                }
            }
            Definition::Interface { .. } => {
                self.opaque(&[Leaf::non_null(Scalar::Ref), Leaf::any(Scalar::Ref)], Some(0..FIRST_IMMEDIATE))
            }
            Definition::Primitive => match lang {
                Some(LangItem::Buffer) => self.pointer(),
                // The collector ignores it if it is C's, and else it keeps Dino's memory alive.
                Some(LangItem::Pointer) => self.opaque(&[Leaf::any(Scalar::Ref)], None),
                Some(LangItem::Size | LangItem::Long) => {
                    self.opaque(&[Leaf::any(Scalar::integer(self.target.pointer_bytes))], None)
                }
                _ => self.opaque(&[Leaf::any(Scalar::Ptr)], None),
            },
        }
    }

    /// `free` is a niche in the first leaf.
    fn opaque(&self, leaves: &[Leaf], free: Option<Range<u64>>) -> Layout {
        Layout {
            leaves: leaves.to_vec(),
            form: Form::Opaque,
            fields: Vec::new(),
            lang: None,
            is_shared: false,
            niche: free.map(|free| Niche { leaf: 0, free }),
            inline_bytes: leaves.iter().map(|leaf| u64::from(leaf.scalar.bytes(self.target))).sum(),
        }
    }

    fn pointer(&self) -> Layout {
        self.opaque(&[Leaf::non_null(Scalar::Ref)], Some(0..FIRST_IMMEDIATE))
    }

    /// A struct or a record.
    fn shared(&mut self, ty: Ty, fields: Vec<(Name, Ty)>, lang: Option<LangItem>) -> Layout {
        let pointer = Layout { is_shared: true, ..self.pointer() };
        if let Some(room) = self.choice(ty).and_then(|choice| choice.room) {
            let stored = self.stored_fields(ty, &fields);
            let value = self.product(stored, lang);
            if room.fits(&value.leaves) && matches!(value.form, Form::Inline(_)) {
                return Layout { fields, is_shared: true, inline_bytes: pointer.inline_bytes, ..value };
            }
        }
        let leaves = vec![Leaf { referent: Some(ty), ..Leaf::non_null(Scalar::Ref) }];
        Layout { leaves, form: Form::Reference, fields, ..pointer }
    }

    /// The fields of `ty`, with `nil`, which has no leaves, as the type of those that are left out.
    fn stored_fields(&mut self, ty: Ty, fields: &[(Name, Ty)]) -> Vec<(Name, Ty)> {
        let stored = |(index, &(name, field))| match self.keeps(ty, index) {
            true => (name, field),
            false => (name, self.program.intern(TyKind::Nil)),
        };
        fields.iter().enumerate().map(stored).collect()
    }

    fn product(&mut self, fields: Vec<(Name, Ty)>, lang: Option<LangItem>) -> Layout {
        let (mut layout, ranges) = self.concatenate(fields.iter().map(|field| field.1));
        if layout.leaves.len() > MAX_LEAVES {
            return Layout { form: Form::Large, fields, inline_bytes: layout.inline_bytes, ..self.pointer() };
        }
        for (field, range) in
            fields.iter().zip(&ranges).filter(|(field, range)| is_length(lang, field.0) && !range.is_empty())
        {
            layout.leaves[range.start] = Leaf { holds: Holds::Length, ..self.of(field.1).leaves[0] };
        }
        Layout { form: Form::Inline(ranges), fields, ..layout }
    }

    /// The leaves of several types end to end, and which belong to each.
    fn concatenate(&mut self, types: impl Iterator<Item = Ty>) -> (Layout, Vec<Range<usize>>) {
        let mut whole = self.opaque(&[], None);
        let mut ranges = Vec::new();
        for ty in types {
            let (part, start) = (self.of(ty), whole.leaves.len());
            if let (None, Some(niche)) = (&whole.niche, &part.niche) {
                whole.niche = Some(Niche { leaf: start + niche.leaf, free: niche.free.clone() });
            }
            whole.leaves.extend(&part.leaves);
            whole.inline_bytes = whole.inline_bytes.saturating_add(part.inline_bytes);
            ranges.push(start..whole.leaves.len());
        }
        (whole, ranges)
    }
}

impl Layout {
    pub fn field_index(&self, name: Name) -> Option<usize> {
        self.fields.iter().position(|field| field.0 == name)
    }

    /// Of a union or an enum.
    pub fn sum(&self) -> &Sum {
        let Form::Sum(sum) = &self.form else { unreachable!("only a union or an enum has variants") };
        sum
    }

    /// Whether it is a tuple or a value struct.
    pub fn is_value_product(&self) -> bool {
        !self.is_shared && matches!(self.form, Form::Inline(_) | Form::Large)
    }
}

impl Leaf {
    pub fn any(scalar: Scalar) -> Self {
        Self { scalar, holds: Holds::Anything, is_mixed: false, referent: None }
    }

    fn mixed(scalar: Scalar) -> Self {
        Self { is_mixed: true, ..Self::any(scalar) }
    }

    fn non_null(scalar: Scalar) -> Self {
        Self { holds: Holds::NonNull, ..Self::any(scalar) }
    }
}

pub fn number_scalar(number: Number) -> Scalar {
    match number.integer() {
        Some((_, bits)) => Scalar::integer(bits / 8),
        None if number == Number::F32 => Scalar::F32,
        None => Scalar::F64,
    }
}

fn is_length(owner: Option<LangItem>, field: Name) -> bool {
    matches!(owner, Some(LangItem::Str | LangItem::Bstr | LangItem::List)) && field == LangField::Len.name()
}

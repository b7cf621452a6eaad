//! Describes enums and unions, in each of their encodings.

use dino_arena::Name;
use dino_hir::{Definition, Ty, TyKind};

use super::{Arrangement, Reading};
use crate::ir::*;
use crate::layout::{BoxTag, Encoding, Form, Sum, TAG_MASK};
use crate::lower::Context;

/// A variant as the source names it.
struct Case {
    name: String,
    fields: Vec<(Name, Ty)>,
}

impl Context<'_> {
    /// The name and the form of the description `id`.
    pub(super) fn sum_form(&mut self, ty: Ty, sum: &Sum, id: Symbol, arrangement: &Arrangement) -> (String, TypeForm) {
        let &Arrangement { ref offsets, mut bytes, reading } = arrangement;
        let kind = self.program.kind(ty);
        if let TyKind::Union(members) = &kind
            && let [present, absent] = members[..]
            && absent == self.types.nil
            && matches!(self.layouts.of(present).form, Form::Reference)
            && let Some(object) = self.unless_endless(present, |cx| cx.object_type(present))
        {
            return (String::new(), TypeForm::Pointer(object));
        }
        let (name, cases, target) = (self.program.type_name(ty), self.cases(ty), self.request.target);
        let mut variants = Vec::new();
        for (index, (case, variant)) in cases.iter().zip(&sum.variants).enumerate() {
            let id = Symbol::new(&format!("{id} {index}"));
            let fields = match sum.encoding {
                Encoding::Boxed(_) if variant.fields.is_empty() => Vec::new(),
                Encoding::Boxed(BoxTag::InObject) => {
                    let object = self.layouts.object(ty, index);
                    bytes = bytes.max(object.shape.size);
                    self.members(&case.fields, &object.fields)
                }
                Encoding::Boxed(tag) => vec![self.boxed_fields(ty, index, case, id, tag)],
                Encoding::Single | Encoding::Leaf(_) => {
                    let offsets: Vec<_> = variant.leaves.iter().map(|&leaf| offsets[leaf]).collect();
                    let fields = case.fields.iter().zip(&variant.ranges);
                    fields.map(|(&field, range)| self.member(field, &offsets[range.clone()], reading)).collect()
                }
            };
            if sum.encoding == Encoding::Single {
                return (case.name.clone(), TypeForm::Fields(fields));
            }
            variants.push((variant.code, self.case_member(id, &case.name, bytes, fields)));
        }
        // Where gdb looks only at the first variant, that is right if no other has fields.
        let with_fields = cases.iter().filter(|case| !case.fields.is_empty()).count();
        let first = cases.iter().position(|case| !case.fields.is_empty());
        first.into_iter().for_each(|first| variants.swap(0, first));
        let shows_all = reading == Reading::AsPart && with_fields > 1 && matches!(sum.encoding, Encoding::Leaf(_));
        let tag = if let TyKind::Union(_) = kind { "__member" } else { "__variant" };
        let by =
            |offset, bits, variants| TypeForm::Variants { tag: Tag { name: tag, offset, bits }, variants, shows_all };
        let word = target.pointer_bytes * 8;
        let form = match sum.encoding {
            Encoding::Single => TypeForm::Fields(Vec::new()),
            Encoding::Leaf(leaf) => by(offsets[leaf], self.layouts.scalars(ty)[leaf].bytes(target) * 8, variants),
            Encoding::Boxed(BoxTag::None) => by(0, word, variants),
            Encoding::Boxed(BoxTag::InObject) => {
                let object = self.add_type(Symbol::new(&format!("{id} object")), &name, bytes, by(0, 32, variants));
                return (String::new(), TypeForm::Pointer(object));
            }
            Encoding::Boxed(BoxTag::InPointer { .. }) => {
                let (boxed, immediates): (Vec<_>, _) = variants.into_iter().partition(|it| it.0 <= Some(TAG_MASK));
                let boxed = by(0, TAG_MASK.count_ones(), boxed);
                if immediates.is_empty() {
                    return (name, boxed);
                }
                // The low bits tell only once the whole word has been found to be no immediate.
                let boxed = self.add_type(Symbol::new(&format!("{id} boxed")), &name, bytes, boxed);
                let fields = vec![Member { name: Symbol::new("__0"), offset: 0, ty: boxed }];
                let other = self.case_member(Symbol::new(&format!("{id} other")), "_", bytes, fields);
                by(0, word, [vec![(None, other)], immediates].concat())
            }
        };
        (name, form)
    }

    fn cases(&self, ty: Ty) -> Vec<Case> {
        if let TyKind::Union(members) = self.program.kind(ty) {
            let fields = |member| if member == self.types.nil { Vec::new() } else { vec![(Name::from("0"), member)] };
            return members.iter().map(|&it| Case { name: self.program.type_name(it), fields: fields(it) }).collect();
        }
        let definition = self.program.definition(ty);
        let Definition::Enum(variants) = &*definition else { unreachable!("a sum is a union or an enum") };
        variants.iter().map(|variant| Case { name: variant.name.to_string(), fields: variant.fields.clone() }).collect()
    }

    /// The pointer to a variant's object. DWARF has no way to take a tag off it, so its name warns of one.
    fn boxed_fields(&mut self, ty: Ty, index: usize, case: &Case, id: Symbol, tag: BoxTag) -> Member {
        let object = self.layouts.object(ty, index);
        let fields = TypeForm::Fields(self.members(&case.fields, &object.fields));
        let object = self.add_type(Symbol::new(&format!("{id} object")), &case.name, object.shape.size, fields);
        let (bytes, pointer) = (self.request.target.pointer_bytes, TypeForm::Pointer(object));
        let ty = self.add_type(Symbol::new(&format!("{id} pointer")), "", bytes, pointer);
        Member { name: Symbol::new(if tag == BoxTag::None { "__fields" } else { "__tagged" }), offset: 0, ty }
    }

    fn case_member(&mut self, id: Symbol, name: &str, bytes: u32, fields: Vec<Member>) -> Member {
        Member { name: Symbol::new(name), offset: 0, ty: self.add_type(id, name, bytes, TypeForm::Fields(fields)) }
    }
}

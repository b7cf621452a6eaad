//! How a union or an enum says which variant it is.

use std::cmp::Reverse;
use std::ops::Range;

use dino_hir::Ty;

use super::{Form, Layout, Layouts, Leaf, MAX_LEAVES, Niche};
use crate::ir::{OBJECT_ALIGN, Scalar};

/// The bits of an object's address that are always zero.
pub const TAG_MASK: u64 = OBJECT_ALIGN as u64 - 1;

/// The empty variants of a boxed enum are the small integers from here up. Those below are its niche.
pub const FIRST_IMMEDIATE: u64 = TAG_MASK + 1;

pub struct Sum {
    /// A union's members are its variants, each with one field.
    pub variants: Vec<SumVariant>,
    pub encoding: Encoding,
}

pub struct SumVariant {
    pub fields: Vec<Ty>,
    /// What the discriminant is for this variant. At most one has none, and is whatever the others are not.
    pub code: Option<u64>,
    /// Unless boxed: for each field, its part of `leaves`.
    pub ranges: Vec<Range<usize>>,
    /// Unless boxed: for each leaf of the fields, the leaf of the sum that holds its bits.
    pub leaves: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// There is one variant at most.
    Single,
    /// This leaf is the discriminant: a tag of its own, or a leaf of the variant that has no code.
    /// A leaf holds references in every variant or in none, and is zero where it is unused.
    Leaf(usize),
    /// A reference to an immutable object.
    Boxed(BoxTag),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BoxTag {
    /// One variant has fields, and the reference is the discriminant.
    None,
    /// The low bits of the reference, unless it is below `immediates_end`.
    InPointer { immediates_end: u64 },
    /// An `I32` at the start of the object. Empty variants are static objects.
    InObject,
}

type Payload = (Layout, Vec<Range<usize>>);
type Encoded = (Vec<Leaf>, Option<Niche>, Encoding);

impl Layouts<'_> {
    pub(super) fn sum(&mut self, variants: Vec<Vec<Ty>>) -> Layout {
        let payloads: Vec<Payload> = variants.iter().map(|fields| self.concatenate(fields.iter().copied())).collect();
        let largest = payloads.iter().map(|payload| payload.0.inline_bytes).max().unwrap_or(0);
        if payloads.iter().any(|payload| payload.0.leaves.len() > MAX_LEAVES) {
            return Layout { inline_bytes: largest, ..self.boxed_sum(variants) };
        }
        let describe = |(fields, (layout, ranges)): (Vec<Ty>, &Payload)| SumVariant {
            fields,
            code: None,
            ranges: ranges.clone(),
            leaves: (0..layout.leaves.len()).collect(),
        };
        let mut variants: Vec<SumVariant> = variants.into_iter().zip(&payloads).map(describe).collect();
        let (leaves, niche, encoding) = match &payloads[..] {
            [] => (Vec::new(), None, Encoding::Single),
            [(only, _)] => (only.leaves.clone(), only.niche.clone(), Encoding::Single),
            _ => in_niche(&mut variants, &payloads)
                .or_else(|| self.in_reference(&mut variants, &payloads))
                .unwrap_or_else(|| self.tagged(&mut variants, &payloads)),
        };
        let layout = self.opaque(&leaves, None);
        let inline_bytes = layout.inline_bytes.max(largest);
        Layout { form: Form::Sum(Sum { variants, encoding }), niche, inline_bytes, ..layout }
    }

    /// It must not ask for the layouts of the fields, which may contain this type.
    pub(super) fn boxed_sum(&mut self, variants: Vec<Vec<Ty>>) -> Layout {
        let empty = variants.iter().filter(|fields| fields.is_empty()).count() as u64;
        let tag = match variants.len() as u64 - empty {
            0 | 1 => BoxTag::None,
            full if full <= TAG_MASK + 1 => BoxTag::InPointer { immediates_end: FIRST_IMMEDIATE + empty },
            _ => BoxTag::InObject,
        };
        let (mut tags, mut immediates) = (0.., FIRST_IMMEDIATE..);
        let describe = |fields: Vec<Ty>| {
            let code = match tag {
                BoxTag::None | BoxTag::InPointer { .. } if fields.is_empty() => immediates.next(),
                BoxTag::None => None,
                BoxTag::InPointer { .. } | BoxTag::InObject => tags.next(),
            };
            SumVariant { fields, code, ranges: Vec::new(), leaves: Vec::new() }
        };
        let variants = variants.into_iter().map(describe).collect();
        Layout { form: Form::Sum(Sum { variants, encoding: Encoding::Boxed(tag) }), ..self.pointer() }
    }

    /// Needs no tag if just one variant has references, since the first of them is never a small integer.
    fn in_reference(&self, variants: &mut [SumVariant], payloads: &[Payload]) -> Option<Encoded> {
        let mut with_references = (0..payloads.len()).filter(|&index| references(&payloads[index]) > 0);
        let host = with_references.next().filter(|_| self.plan.packs_tags && with_references.next().is_none())?;
        let Niche { leaf, mut free } = payloads[host].0.niche.clone()?;
        if payloads[host].0.leaves[leaf].scalar != Scalar::Ref || free.end - free.start < variants.len() as u64 - 1 {
            return None;
        }
        let leaves = self.overlay(variants, payloads, Vec::new());
        let others = variants.iter_mut().enumerate().filter(|(index, _)| *index != host);
        others.for_each(|(_, variant)| variant.code = free.next());
        let leaf = variants[host].leaves[leaf];
        Some((leaves, Some(Niche { leaf, free }), Encoding::Leaf(leaf)))
    }

    fn tagged(&self, variants: &mut [SumVariant], payloads: &[Payload]) -> Encoded {
        let count = variants.len() as u64;
        let tag = if count <= u8::MAX.into() { Scalar::I8 } else { Scalar::I32 };
        (0..).zip(&mut *variants).for_each(|(code, variant)| variant.code = Some(code));
        let niche = Niche { leaf: 0, free: count..1 << tag.width() };
        (self.overlay(variants, payloads, vec![tag]), Some(niche), Encoding::Leaf(0))
    }

    /// Lays the variants over each other, after `scalars`: first their references, and then the rest.
    fn overlay(&self, variants: &mut [SumVariant], payloads: &[Payload], mut scalars: Vec<Scalar>) -> Vec<Leaf> {
        let first_reference = scalars.len();
        let first_plain = first_reference + payloads.iter().map(references).max().unwrap_or(0);
        scalars.resize(first_plain, Scalar::Ref);
        for (variant, (payload, _)) in variants.iter_mut().zip(payloads) {
            let mut widest_first: Vec<_> = payload.leaves.iter().map(|leaf| leaf.scalar).enumerate().collect();
            widest_first.sort_by_key(|(_, scalar)| Reverse(scalar.bytes(self.target)));
            let (mut next_reference, mut next_plain) = (first_reference, first_plain);
            for (index, scalar) in widest_first {
                let next = if scalar == Scalar::Ref { &mut next_reference } else { &mut next_plain };
                match scalars.get_mut(*next) {
                    None => scalars.push(scalar),
                    Some(shared) if *shared == scalar => {}
                    Some(shared) => *shared = Scalar::integer(shared.bytes(self.target).max(scalar.bytes(self.target))),
                }
                variant.leaves[index] = *next;
                *next += 1;
            }
        }
        scalars.into_iter().map(Leaf::mixed).collect()
    }
}

fn references((layout, _): &Payload) -> usize {
    layout.leaves.iter().filter(|leaf| leaf.scalar == Scalar::Ref).count()
}

/// Needs no tag if only one variant has leaves, and their niche has room for the other variants.
fn in_niche(variants: &mut [SumVariant], payloads: &[Payload]) -> Option<Encoded> {
    let mut with_leaves = payloads.iter().map(|payload| &payload.0).filter(|layout| !layout.leaves.is_empty());
    let full = with_leaves.next()?;
    let Niche { leaf, mut free } = full.niche.clone()?;
    if with_leaves.next().is_some() || free.end - free.start < variants.len() as u64 - 1 {
        return None;
    }
    variants.iter_mut().filter(|variant| variant.leaves.is_empty()).for_each(|variant| variant.code = free.next());
    let leaves = full.leaves.iter().map(|leaf| Leaf { is_mixed: leaf.is_mixed, ..Leaf::any(leaf.scalar) }).collect();
    Some((leaves, Some(Niche { leaf, free }), Encoding::Leaf(leaf)))
}

//! The entries for types.

use dino_mir::{Member, Symbol, Tag, Type, TypeForm};
use gimli::write::{AttributeValue, UnitEntryId};
use gimli::{DwAte, DwTag};
use rustc_hash::FxHashMap;

use super::Tree;

pub struct Types(FxHashMap<Symbol, UnitEntryId>);

impl Types {
    pub fn describe(tree: &mut Tree, types: &[Type]) -> Self {
        let entry = |ty: &Type| (ty.id, add_type(tree, tag_of(&ty.form), ty.name.as_str(), ty.bytes));
        let known = Self(types.iter().map(entry).collect());
        types.iter().for_each(|ty| known.fill(tree, known.get(ty.id), &ty.form));
        known
    }

    pub fn get(&self, id: Symbol) -> UnitEntryId {
        self.0[&id]
    }

    fn fill(&self, tree: &mut Tree, entry: UnitEntryId, form: &TypeForm) {
        match form {
            TypeForm::Signed => set_encoding(tree, entry, gimli::DW_ATE_signed),
            TypeForm::Unsigned => set_encoding(tree, entry, gimli::DW_ATE_unsigned),
            TypeForm::Float => set_encoding(tree, entry, gimli::DW_ATE_float),
            TypeForm::Bool => set_encoding(tree, entry, gimli::DW_ATE_boolean),
            TypeForm::Char => set_encoding(tree, entry, gimli::DW_ATE_UTF),
            TypeForm::Code => {
                let function = tree.0.add(tree.0.root(), gimli::DW_TAG_subroutine_type);
                tree.set_type(entry, function);
            }
            TypeForm::Pointer(target) => tree.set_type(entry, self.get(*target)),
            TypeForm::Fields(members) => members.iter().for_each(|member| self.add_member(tree, entry, member)),
            TypeForm::Variants { tag, variants, shows_all: true } => {
                add_tag(tree, entry, *tag, variants);
                variants.iter().for_each(|(_, member)| self.add_member(tree, entry, member));
            }
            TypeForm::Variants { tag, variants, shows_all: false } => {
                let part = tree.0.add(entry, gimli::DW_TAG_variant_part);
                let tag = add_tag(tree, part, *tag, variants);
                tree.set(tag, gimli::DW_AT_artificial, AttributeValue::FlagPresent);
                tree.set(part, gimli::DW_AT_discr, AttributeValue::UnitRef(tag));
                for (code, member) in variants {
                    let variant = tree.0.add(part, gimli::DW_TAG_variant);
                    code.iter().for_each(|code| tree.set_number(variant, gimli::DW_AT_discr_value, *code));
                    self.add_member(tree, variant, member);
                }
            }
        }
    }

    fn add_member(&self, tree: &mut Tree, parent: UnitEntryId, member: &Member) {
        let entry = tree.add_named(parent, gimli::DW_TAG_member, member.name.as_str());
        tree.set_type(entry, self.get(member.ty));
        tree.set_number(entry, gimli::DW_AT_data_member_location, member.offset);
    }
}

fn tag_of(form: &TypeForm) -> DwTag {
    match form {
        TypeForm::Code | TypeForm::Pointer(_) => gimli::DW_TAG_pointer_type,
        TypeForm::Fields(_) | TypeForm::Variants { .. } => gimli::DW_TAG_structure_type,
        _ => gimli::DW_TAG_base_type,
    }
}

fn add_type(tree: &mut Tree, tag: DwTag, name: &str, bytes: u32) -> UnitEntryId {
    let entry = tree.add_named(tree.0.root(), tag, name);
    tree.set_number(entry, gimli::DW_AT_byte_size, bytes);
    entry
}

fn set_encoding(tree: &mut Tree, entry: UnitEntryId, encoding: DwAte) {
    tree.set(entry, gimli::DW_AT_encoding, AttributeValue::Encoding(encoding));
}

/// Its type names the codes.
fn add_tag(tree: &mut Tree, parent: UnitEntryId, tag: Tag, variants: &[(Option<u64>, Member)]) -> UnitEntryId {
    let bytes = tag.bits.div_ceil(8);
    let integer = add_type(tree, gimli::DW_TAG_base_type, &format!("u{}", 8 * bytes), bytes);
    set_encoding(tree, integer, gimli::DW_ATE_unsigned);
    let codes = add_type(tree, gimli::DW_TAG_enumeration_type, "", bytes);
    tree.set_type(codes, integer);
    tree.set(codes, gimli::DW_AT_enum_class, AttributeValue::FlagPresent);
    for (code, member) in variants.iter().filter_map(|(code, member)| Some(((*code)?, member))) {
        let named = tree.add_named(codes, gimli::DW_TAG_enumerator, member.name.as_str());
        tree.set_number(named, gimli::DW_AT_const_value, code);
    }

    let entry = tree.add_named(parent, gimli::DW_TAG_member, tag.name);
    tree.set_type(entry, codes);
    if tag.bits < 8 * bytes {
        tree.set_number(entry, gimli::DW_AT_bit_size, tag.bits);
        tree.set_number(entry, gimli::DW_AT_data_bit_offset, 8 * tag.offset);
    } else {
        tree.set_number(entry, gimli::DW_AT_data_member_location, tag.offset);
    }
    entry
}

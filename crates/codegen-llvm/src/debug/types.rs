//! DWARF for types. LLVM's C interface cannot make variant parts, so the nodes are written as text and parsed.

use std::fmt::{self, Write};

use dino_mir::{Member, Symbol, Tag, Type, TypeForm};
use inkwell::context::Context;
use inkwell::llvm_sys::core::LLVMValueAsMetadata;
use inkwell::llvm_sys::prelude::LLVMMetadataRef;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::values::AsValueRef;
use rustc_hash::FxHashMap;

use crate::Result;

/// The nodes belong to the context, and so outlive the module that they were parsed into.
pub struct Types(FxHashMap<Symbol, LLVMMetadataRef>);

impl Types {
    pub fn new(context: &Context, types: &[Type]) -> Result<Self> {
        let text = Text { types, numbers: types.iter().map(|ty| ty.id).zip(0..).collect() };
        let buffer = MemoryBuffer::create_from_memory_range_copy(format!("{text}\0").as_bytes(), "types");
        let nodes = context.create_module_from_ir(buffer)?.get_global_metadata("types");
        // SAFETY: each value wraps a node of the context.
        let nodes = nodes.iter().map(|node| unsafe { LLVMValueAsMetadata(node.as_value_ref()) });
        Ok(Self(types.iter().map(|ty| ty.id).zip(nodes).collect()))
    }

    pub fn get(&self, id: Symbol) -> LLVMMetadataRef {
        self.0[&id]
    }
}

/// A module of LLVM's text, whose list `types` has a node for each type.
struct Text<'a> {
    types: &'a [Type],
    numbers: FxHashMap<Symbol, usize>,
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (number, ty) in self.types.iter().enumerate() {
            writeln!(out, "!{number} = {}", self.node(ty))?;
        }
        writeln!(out, "!types = {}", list((0..self.types.len()).map(|number| format!("!{number}"))))
    }
}

impl Text<'_> {
    fn node(&self, ty: &Type) -> String {
        let common = format!("name: {}, size: {}", quoted(ty.name), u64::from(ty.bytes) * 8);
        let basic = |encoding| format!("!DIBasicType({common}, encoding: DW_ATE_{encoding})");
        let pointer = |target| format!("!DIDerivedType(tag: DW_TAG_pointer_type, {common}, baseType: {target})");
        let structure =
            |elements| format!("distinct !DICompositeType(tag: DW_TAG_structure_type, {common}, elements: {elements})");
        match &ty.form {
            TypeForm::Signed => basic("signed"),
            TypeForm::Unsigned => basic("unsigned"),
            TypeForm::Float => basic("float"),
            TypeForm::Bool => basic("boolean"),
            TypeForm::Char => basic("UTF"),
            TypeForm::Code => pointer("!DISubroutineType(types: !{null})".to_owned()),
            TypeForm::Pointer(target) => pointer(format!("!{}", self.numbers[target])),
            TypeForm::Fields(members) => structure(list(members.iter().map(|member| self.member(member, None)))),
            TypeForm::Variants { tag, variants, shows_all: true } => {
                let members = variants.iter().map(|(_, member)| self.member(member, None));
                structure(list(std::iter::once(self.tag(ty, *tag, variants, "0")).chain(members)))
            }
            TypeForm::Variants { tag, variants, shows_all: false } => {
                let elements = list(variants.iter().map(|(code, member)| self.member(member, *code)));
                let tag = self.tag(ty, *tag, variants, "DIFlagArtificial");
                let part = format!("tag: DW_TAG_variant_part, elements: {elements}, discriminator: {tag}");
                structure(format!("!{{!DICompositeType({part})}}"))
            }
        }
    }

    /// Its type names the codes. Its scope keeps LLVM from sharing it with an equal one.
    fn tag(&self, owner: &Type, tag: Tag, variants: &[(Option<u64>, Member)], flags: &str) -> String {
        let (Tag { name, bits, .. }, width, offset) = (tag, tag.bits.next_multiple_of(8), tag.offset * 8);
        let code = |(code, member): &(Option<u64>, Member)| {
            Some(format!("!DIEnumerator(name: {}, value: {}, isUnsigned: true)", quoted(member.name), (*code)?))
        };
        let integer = format!("!DIBasicType(name: \"u{width}\", size: {width}, encoding: DW_ATE_unsigned)");
        let codes = format!("baseType: {integer}, size: {width}, elements: {}", list(variants.iter().filter_map(code)));
        let ty = format!("!DICompositeType(tag: DW_TAG_enumeration_type, flags: DIFlagEnumClass, {codes})");
        let bit_field = if bits < width { " | DIFlagBitField, extraData: i64 0" } else { "" };
        let place = format!("scope: !{}, size: {bits}, offset: {offset}", self.numbers[&owner.id]);
        format!(
            "!DIDerivedType(tag: DW_TAG_member, name: \"{name}\", baseType: {ty}, {place}, flags: {flags}{bit_field})"
        )
    }

    fn member(&self, member: &Member, code: Option<u64>) -> String {
        let (name, ty, offset) = (quoted(member.name), self.numbers[&member.ty], u64::from(member.offset) * 8);
        let code = code.map_or(String::new(), |code| format!(", extraData: i64 {code}"));
        format!("!DIDerivedType(tag: DW_TAG_member, name: {name}, baseType: !{ty}, offset: {offset}{code})")
    }
}

fn list(nodes: impl Iterator<Item = String>) -> String {
    format!("!{{{}}}", nodes.collect::<Vec<_>>().join(", "))
}

fn quoted(name: Symbol) -> String {
    let mut text = String::from('"');
    for character in name.as_str().chars() {
        match character {
            '"' | '\\' => _ = write!(text, "\\{:02X}", u32::from(character)),
            _ => text.push(character),
        }
    }
    text + "\""
}

//! The object file: its sections, its symbols, and what the linker must fill in.

use std::ops::Range;

use dino_mir::{Constant, Convention, Copies, Datum, Linkage, Static, Symbol};
use object::write::{self, Comdat, Object, Relocation, SectionId, StandardSection, SymbolId, SymbolSection};
use object::{
    Architecture, BinaryFormat, ComdatKind, Endianness, RelocationFlags, SymbolFlags, SymbolKind, SymbolScope,
};
use object::{SectionFlags, SectionKind, elf};
use rustc_hash::FxHashMap;

use crate::assembler::{Assembler, Reach};
use crate::bytes_of;
use crate::function::Generated;

pub struct Elf {
    object: Object<'static>,
    /// Each is at an offset from a symbol of the object.
    symbols: FxHashMap<Symbol, (SymbolId, u64)>,
    /// They wait until all is defined.
    fixes: Vec<Fix>,
}

pub struct CodeSection<'a> {
    pub id: SectionId,
    pub functions: Vec<Generated<'a>>,
    /// See [`Assembler::call_by_relay`].
    pub relays: Range<u32>,
}

/// A place that the linker fills in with an address or a distance.
pub struct Fix {
    pub section: SectionId,
    pub offset: u64,
    /// One of ELF's `R_X86_64_…`.
    pub kind: u32,
    pub target: Anchor,
    pub addend: i64,
}

#[derive(Clone, Copy)]
pub enum Anchor {
    Section(SectionId),
    Symbol(Symbol),
}

impl Elf {
    pub fn new() -> Self {
        let object = Object::new(BinaryFormat::Elf, Architecture::X86_64, Endianness::Little);
        let mut elf = Self { object, symbols: FxHashMap::default(), fixes: Vec::new() };
        // Without it, a linker makes the stack executable.
        elf.add_section(".note.GNU-stack", SectionKind::Other, Vec::new(), 1);
        elf
    }

    pub fn add_section(&mut self, name: &str, kind: SectionKind, bytes: Vec<u8>, align: u64) -> SectionId {
        let section = self.object.add_section(Vec::new(), name.into(), kind);
        self.object.set_section_data(section, bytes, align);
        section
    }

    pub fn fix(&mut self, fix: Fix) {
        self.fixes.push(fix);
    }

    /// The `locations` that panics name are many. They follow the code, which so finds them with no help from the linker.
    pub fn add_code(&mut self, mut code: Assembler, functions: &[Generated], locations: &[&Static]) -> SectionId {
        let unique = functions.iter().filter(|it| it.function.linkage != Linkage::Merged);
        let mut offsets = FxHashMap::from_iter(unique.map(|it| (it.function.symbol, it.code.start)));
        for location in locations {
            offsets.insert(location.symbol, code.offset());
            code.raw(&image(&location.contents).0);
        }
        let (bytes, references) = code.finish(|symbol| offsets.get(&symbol).copied());
        let section = self.add_section(".text", SectionKind::Text, bytes, 16);
        let start = self.object.section_symbol(section);
        self.symbols.extend(locations.iter().map(|it| (it.symbol, (start, offsets[&it.symbol].into()))));
        for Generated { function, code, .. } in functions {
            let (start, size) = (code.start.into(), code.len() as u64);
            let id = self.define(function.symbol, function.linkage, SymbolKind::Text, section, start, size);
            if function.signature.convention == Convention::C && function.linkage != Linkage::Internal {
                self.object.symbol_mut(id).scope = SymbolScope::Dynamic;
            }
        }
        for reference in references {
            // A distance counts from the end of the instruction.
            let (kind, addend) = match reference.reach {
                Reach::Near => (elf::R_X86_64_PC32, -4),
                Reach::Called => (elf::R_X86_64_PLT32, -4),
                Reach::InLibrary => (elf::R_X86_64_GOTPCREL, -4),
                Reach::PerThread => (elf::R_X86_64_TPOFF32, 0),
            };
            let (offset, target) = (reference.offset.into(), Anchor::Symbol(reference.symbol));
            self.fix(Fix { section, offset, kind, target, addend });
        }
        section
    }

    pub fn add_static(&mut self, data: &Static) {
        let kind = if data.copies == Copies::One { SymbolKind::Data } else { SymbolKind::Tls };
        if data.linkage == Linkage::Imported {
            self.import(data.symbol, kind);
            return;
        }
        let (bytes, addresses) = image(&data.contents);
        let is_zero = addresses.is_empty() && bytes.iter().all(|byte| *byte == 0);
        let standard = match (kind, data.mutable, is_zero) {
            (SymbolKind::Tls, _, true) => StandardSection::UninitializedTls,
            (SymbolKind::Tls, _, false) => StandardSection::Tls,
            (_, true, true) => StandardSection::UninitializedData,
            (_, true, false) => StandardSection::Data,
            _ if addresses.is_empty() => StandardSection::ReadOnlyData,
            _ => StandardSection::ReadOnlyDataWithRel,
        };
        let section = match data.linkage {
            Linkage::Merged => self.object.add_subsection(standard, data.symbol.as_str().as_bytes()),
            _ => self.object.section_id(standard),
        };
        let (size, align) = (bytes.len() as u64, data.align.into());
        let start = match self.object.section(section).is_bss() {
            true => self.object.append_section_bss(section, size, align),
            false => self.object.append_section_data(section, &bytes, align),
        };
        if data.linkage == Linkage::Internal && !data.mutable {
            // Constants are many, and their names tell nothing, so they stay out of the symbol table.
            self.symbols.insert(data.symbol, (self.object.section_symbol(section), start));
        } else {
            self.define(data.symbol, data.linkage, kind, section, start, size);
        }
        for (offset, symbol) in addresses {
            let (offset, target) = (start + offset, Anchor::Symbol(symbol));
            self.fix(Fix { section, offset, kind: elf::R_X86_64_64, target, addend: 0 });
        }
    }

    pub fn finish(mut self) -> Vec<u8> {
        for Fix { section, offset, kind, target, addend } in std::mem::take(&mut self.fixes) {
            let (symbol, start) = match target {
                Anchor::Section(section) => (self.object.section_symbol(section), 0),
                Anchor::Symbol(symbol) => match self.symbols.get(&symbol) {
                    Some(known) => *known,
                    None => (self.import(symbol, SymbolKind::Unknown), 0),
                },
            };
            let (addend, flags) = (start as i64 + addend, RelocationFlags::Elf { r_type: kind });
            let relocation = Relocation { offset, symbol, addend, flags };
            self.object.add_relocation(section, relocation).expect("ELF takes any addend");
        }
        self.object.write().expect("each symbol and section is of a kind that ELF has")
    }

    fn define(
        &mut self,
        symbol: Symbol,
        linkage: Linkage,
        kind: SymbolKind,
        section: SectionId,
        value: u64,
        size: u64,
    ) -> SymbolId {
        let scope = if linkage == Linkage::Internal { SymbolScope::Compilation } else { SymbolScope::Linkage };
        let (weak, place) = (linkage == Linkage::Merged, SymbolSection::Section(section));
        let id =
            self.object.add_symbol(write::Symbol { value, size, scope, weak, section: place, ..bare(symbol, kind) });
        if weak {
            self.object.add_comdat(Comdat { kind: ComdatKind::Any, symbol: id, sections: vec![section] });
            // `object` leaves this flag to its caller, and GNU ld refuses a group without it.
            if let SectionFlags::Elf { sh_flags } = self.object.section_flags_mut(section) {
                *sh_flags |= u64::from(elf::SHF_GROUP);
            }
        }
        self.symbols.insert(symbol, (id, 0));
        id
    }

    fn import(&mut self, symbol: Symbol, kind: SymbolKind) -> SymbolId {
        let id = self.object.add_symbol(bare(symbol, kind));
        self.symbols.insert(symbol, (id, 0));
        id
    }
}

fn bare(symbol: Symbol, kind: SymbolKind) -> write::Symbol {
    let (scope, section, flags) = (SymbolScope::Unknown, SymbolSection::Undefined, SymbolFlags::None);
    write::Symbol { name: symbol.as_str().into(), value: 0, size: 0, kind, scope, weak: false, section, flags }
}

/// With zeros where the addresses go, and the offset of each of those.
fn image(contents: &[Datum]) -> (Vec<u8>, Vec<(u64, Symbol)>) {
    let (mut bytes, mut addresses) = (Vec::new(), Vec::new());
    for datum in contents {
        match *datum {
            Datum::Bytes(ref more) => bytes.extend(more),
            Datum::Zeros(count) => bytes.resize(bytes.len() + count as usize, 0),
            Datum::Scalar(Constant::Bits(scalar, bits)) => {
                bytes.extend(&bits.to_le_bytes()[..bytes_of(scalar) as usize])
            }
            Datum::Scalar(Constant::Address(symbol)) => {
                addresses.push((bytes.len() as u64, symbol));
                bytes.extend([0; 8]);
            }
        }
    }
    (bytes, addresses)
}

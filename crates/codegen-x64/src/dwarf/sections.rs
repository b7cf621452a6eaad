//! From the sections that gimli writes to those of the object.

use std::convert::Infallible;

use gimli::write::{EndianVec, RelocateWriter, Relocation, RelocationTarget, Sections};
use gimli::{LittleEndian, SectionId};
use object::{SectionKind, elf};

use super::Start;
use crate::elf::{Anchor, Elf, Fix};

#[derive(Clone)]
pub struct Section {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<Relocation>,
}

impl Default for Section {
    fn default() -> Self {
        Self { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() }
    }
}

impl RelocateWriter for Section {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}

/// What the addresses in those sections count from.
#[derive(Default)]
pub struct Anchors(Vec<Anchor>);

impl Anchors {
    pub fn add(&mut self, anchor: Anchor) -> Start {
        self.0.push(anchor);
        Start(self.0.len() - 1)
    }

    pub fn add_to_object(self, elf: &mut Elf, mut sections: Sections<Section>) {
        let mut added = Vec::new();
        let Ok(()) = sections.for_each_mut(|id, Section { bytes, relocations }| {
            let (kind, align) =
                if id == SectionId::EhFrame { (SectionKind::ReadOnlyData, 8) } else { (SectionKind::Debug, 1) };
            if !bytes.slice().is_empty() {
                added.push((id, elf.add_section(id.name(), kind, bytes.take(), align), std::mem::take(relocations)));
            }
            Ok::<(), Infallible>(())
        });
        let section_of = |id| added.iter().find(|it| it.0 == id).expect("no offset is into an empty section").1;
        for &(_, section, ref relocations) in &added {
            for relocation in relocations {
                let target = match relocation.target {
                    RelocationTarget::Symbol(index) => self.0[index],
                    RelocationTarget::Section(id) => Anchor::Section(section_of(id)),
                };
                let kind = match (relocation.eh_pe, relocation.size) {
                    (Some(_), _) => elf::R_X86_64_PC32,
                    (None, 4) => elf::R_X86_64_32,
                    (None, _) => elf::R_X86_64_64,
                };
                elf.fix(Fix { section, offset: relocation.offset as u64, kind, target, addend: relocation.addend });
            }
        }
    }
}

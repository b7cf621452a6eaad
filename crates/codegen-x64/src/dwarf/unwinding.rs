//! How to find a function's caller, from any of its instructions.

use gimli::write::CallFrameInstruction::{Cfa, CfaOffset, CfaRegister, Offset, Restore};
use gimli::write::{CommonInformationEntry, FrameDescriptionEntry, FrameTable};
use gimli::{Encoding, X86_64};

use super::{ENCODING, Start};
use crate::calls::PROLOGUE_STEPS;
use crate::elf::CodeSection;
use crate::function::Generated;

/// One entry covers a whole section, since the linker spends time on each.
pub fn table(code: &[(Start, &CodeSection)]) -> FrameTable {
    let mut at_entry = CommonInformationEntry::new(Encoding { version: 1, ..ENCODING }, 1, -8, X86_64::RA);
    at_entry.fde_address_encoding = gimli::DW_EH_PE_pcrel | gimli::DW_EH_PE_sdata4;
    at_entry.add_instruction(Cfa(X86_64::RSP, 8));
    at_entry.add_instruction(Offset(X86_64::RA, -8));
    let mut table = FrameTable::default();
    let at_entry = table.add_cie(at_entry);

    for (start, section) in code.iter().filter(|(_, section)| section.end > 0) {
        let mut steps = FrameDescriptionEntry::new(start.plus(0), section.end);
        for Generated { code, returns, .. } in &section.functions {
            let [pushed, framed] = PROLOGUE_STEPS.map(|step| code.start + step);
            steps.add_instruction(pushed, CfaOffset(16));
            steps.add_instruction(pushed, Offset(X86_64::RBP, -16));
            steps.add_instruction(framed, CfaRegister(X86_64::RBP));
            for &offset in returns {
                steps.add_instruction(offset, Cfa(X86_64::RSP, 8));
                if offset + 1 < code.end {
                    steps.add_instruction(offset + 1, Cfa(X86_64::RBP, 16));
                }
            }
            steps.add_instruction(code.end, Cfa(X86_64::RSP, 8));
            steps.add_instruction(code.end, Restore(X86_64::RBP));
        }
        table.add_fde(at_entry, steps);
    }
    table
}

//! How to find a function's caller, from any of its instructions.

use std::ops::Range;

use gimli::write::CallFrameInstruction::{Cfa, CfaOffset, CfaRegister, Offset};
use gimli::write::{CommonInformationEntry, FrameDescriptionEntry, FrameTable};
use gimli::{Encoding, X86_64};

use super::{ENCODING, Start};
use crate::calls::PROLOGUE_STEPS;
use crate::elf::CodeSection;
use crate::function::Generated;

/// Each function has an entry of its own, since lldb counts the steps from the start of the function.
pub fn table(code: &[(Start, &CodeSection)]) -> FrameTable {
    let mut at_entry = CommonInformationEntry::new(Encoding { version: 1, ..ENCODING }, 1, -8, X86_64::RA);
    at_entry.fde_address_encoding = gimli::DW_EH_PE_pcrel | gimli::DW_EH_PE_sdata4;
    at_entry.add_instruction(Cfa(X86_64::RSP, 8));
    at_entry.add_instruction(Offset(X86_64::RA, -8));
    let mut table = FrameTable::default();
    let at_entry = table.add_cie(at_entry);

    for (start, section) in code {
        let entry = |code: &Range<u32>| FrameDescriptionEntry::new(start.plus(code.start), code.end - code.start);
        for Generated { code, returns, .. } in &section.functions {
            let (mut steps, [pushed, framed]) = (entry(code), PROLOGUE_STEPS);
            steps.add_instruction(pushed, CfaOffset(16));
            steps.add_instruction(pushed, Offset(X86_64::RBP, -16));
            steps.add_instruction(framed, CfaRegister(X86_64::RBP));
            for &offset in returns {
                steps.add_instruction(offset - code.start, Cfa(X86_64::RSP, 8));
                if offset + 1 < code.end {
                    steps.add_instruction(offset + 1 - code.start, Cfa(X86_64::RBP, 16));
                }
            }
            table.add_fde(at_entry, steps);
        }
        if !section.relays.is_empty() {
            table.add_fde(at_entry, entry(&section.relays));
        }
    }
    table
}

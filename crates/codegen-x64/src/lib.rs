//! MIR to an ELF object for x86-64, in one pass and with no optimisation. It is many times quicker than LLVM at that.
//!
//! Its code calls and is called by LLVM's, so the units of one program may come from either.

mod assembler;
mod calls;
mod control;
mod convention;
mod dwarf;
mod elf;
mod floats;
mod frame;
mod function;
mod instructions;
mod integers;
mod moves;
#[cfg(test)]
mod tests;

use dino_mir::{Convention, Copies, Function, Linkage, Scalar, Target, Unit, is_location, symbols};

use crate::assembler::Assembler;
use crate::elf::{CodeSection, Elf};
use crate::function::Reaches;

static LAYOUT: Target = Target { pointer_bytes: 8, traits: Vec::new() };

/// For a unit that MIR has not optimised. Absent if it needs what only LLVM's back end has: the rules for a user's C
/// functions, or the runtime's assembly. Calls share nothing, and equal units give equal bytes.
pub fn emit(unit: &Unit) -> Option<Vec<u8>> {
    if unit.functions.iter().any(needs_llvm) || unit.statics.iter().any(|it| it.copies == Copies::PerThreadOnDemand) {
        return None;
    }
    let (mut elf, reaches) = (Elf::new(), Reaches::of(unit));
    let defined = unit.functions.iter().filter(|function| function.body.is_some());
    let (merged, own): (Vec<_>, Vec<_>) = defined.partition(|function| function.linkage == Linkage::Merged);
    let (locations, other_statics): (Vec<_>, Vec<_>) = unit.statics.iter().partition(|it| is_location(it.symbol));
    // The linker keeps or drops a section as a whole.
    let mut groups = vec![(&own[..], &locations[..])];
    groups.extend(merged.chunks(1).map(|function| (function, &[][..])));
    let sections = Vec::from_iter(groups.into_iter().map(|(functions, locations)| {
        let mut code = Assembler::default();
        let functions = Vec::from_iter(functions.iter().map(|it| function::generate(&mut code, it, &reaches)));
        let relays = code.add_relays();
        CodeSection { id: elf.add_code(code, &functions, locations), functions, relays }
    }));
    other_statics.into_iter().for_each(|data| elf.add_static(data));
    dwarf::describe(&mut elf, unit, &sections);
    Some(elf.finish())
}

fn needs_llvm(function: &Function) -> bool {
    match function.signature.convention {
        Convention::CallsC(_) | Convention::CalledFromC(_) => true,
        Convention::Dino | Convention::C => symbols::SUPPLIED.contains(&function.symbol.as_str()),
    }
}

fn bytes_of(scalar: Scalar) -> u32 {
    scalar.bytes(&LAYOUT)
}

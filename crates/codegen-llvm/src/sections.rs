//! Sections that let the linker drop what a program does not use.

use dino_mir::{Constant, Datum, Inlining, Linkage, Unit};
use inkwell::module::Module;

use crate::{System, Target};

/// Gives each function, and each static that names others, a section that the linker can drop.
/// It runs after optimisation, because LLVM leaves a global with a named section alone.
pub fn split(module: &Module, unit: &Unit, target: Target) {
    // Mach-O and WebAssembly objects are divided by symbol already, and so is whatever is merged.
    if target.system != System::Linux {
        return;
    }
    let owned = |linkage| matches!(linkage, Linkage::Internal | Linkage::Exported);
    for function in unit.functions.iter().filter(|function| owned(function.linkage)) {
        if let Some(value) = module.get_function(function.symbol.as_str()) {
            let prefix = if function.inlining == Inlining::Cold { ".text.unlikely" } else { ".text" };
            value.as_global_value().set_section(Some(&format!("{prefix}.{}", function.symbol)));
        }
    }
    for data in unit.statics.iter().filter(|data| owned(data.linkage)) {
        let names_others = data.contents.iter().any(|datum| matches!(datum, Datum::Scalar(Constant::Address(_))));
        if let Some(value) = module.get_global(data.symbol.as_str()).filter(|_| names_others) {
            let prefix = if value.is_constant() { ".data.rel.ro" } else { ".data" };
            value.set_section(Some(&format!("{prefix}.{}", data.symbol)));
        }
    }
}

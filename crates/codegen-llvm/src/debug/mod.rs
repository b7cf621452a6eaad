//! DWARF for a unit: its functions, their lines, scopes and variables, and its globals.

mod scopes;
mod types;

use std::ptr;

use dino_mir::{DWARF_VERSION, Label, Symbol, Unit};
use inkwell::context::Context;
use inkwell::debug_info::{
    AsDIScope, DICompileUnit, DIFile, DWARFEmissionKind, DWARFSourceLanguage, DebugInfoBuilder, debug_metadata_version,
};
use inkwell::llvm_sys::core::LLVMGlobalSetMetadata;
use inkwell::llvm_sys::debuginfo::LLVMDIBuilderCreateGlobalVariableExpression;
use inkwell::module::{FlagBehavior, Module};
use inkwell::values::{AsValueRef, GlobalValue};

pub use self::scopes::Scopes;
use self::types::Types;
use crate::{Optimization, Result};

pub struct DebugInfo<'ctx> {
    context: &'ctx Context,
    builder: DebugInfoBuilder<'ctx>,
    unit: DICompileUnit<'ctx>,
    types: Types,
    optimized: bool,
}

const DW_OP_DEREF: i64 = 0x06;

/// gdb finds a Rust variable by its bare name only if it is local to its unit.
const IS_LOCAL_TO_UNIT: i32 = 1;

impl<'ctx> DebugInfo<'ctx> {
    /// Absent if no code of the unit has source.
    pub fn new(
        context: &'ctx Context,
        module: &Module<'ctx>,
        unit: &Unit,
        optimization: Optimization,
    ) -> Result<Option<Self>> {
        let has_source = unit.functions.iter().flat_map(|function| &function.body).any(|body| body.source.is_some());
        if !has_source {
            return Ok(None);
        }
        for (flag, version) in
            [("Debug Info Version", debug_metadata_version()), ("Dwarf Version", DWARF_VERSION.into())]
        {
            let version = context.i32_type().const_int(version.into(), false);
            module.add_basic_value_flag(flag, FlagBehavior::Warning, version);
        }
        let (types, optimized) = (Types::new(context, &unit.debug.types)?, optimization == Optimization::Full);
        // With Rust as the language, gdb prints strings, slices and enums by itself, and takes paths with `::`.
        let (language, kind) = (DWARFSourceLanguage::Rust, DWARFEmissionKind::Full);
        let (builder, unit) = module.create_debug_info_builder(
            true, language, &unit.name, "", "dinoc", optimized, "", 0, "", kind, 0, false, false, "", "",
        );
        Ok(Some(Self { context, builder, unit, types, optimized }))
    }

    pub fn describe_global(&self, global: GlobalValue<'ctx>, label: Label) {
        let (name, file) = (label.name.as_str(), self.unit.get_file());
        let location = self.builder.create_expression(vec![DW_OP_DEREF; label.indirections.into()]);
        // SAFETY: every node and the global belong to this context, and the name is given with its length.
        unsafe {
            let described = LLVMDIBuilderCreateGlobalVariableExpression(
                self.builder.as_mut_ptr(),
                self.unit.as_debug_info_scope().as_mut_ptr(),
                name.as_ptr().cast(),
                name.len(),
                ptr::null(),
                0,
                file.as_mut_ptr(),
                0,
                self.types.get(label.ty),
                IS_LOCAL_TO_UNIT,
                location.as_mut_ptr(),
                ptr::null_mut(),
                0,
            );
            LLVMGlobalSetMetadata(global.as_value_ref(), self.context.get_kind_id("dbg"), described);
        }
    }

    pub fn finish(self) {
        self.builder.finalize();
    }

    fn file(&self, path: Symbol) -> DIFile<'ctx> {
        self.builder.create_file(path.as_str(), "")
    }
}

/// The section is not mapped, and `strip` removes it.
pub fn embed_gdb_section(module: &Module, contents: &[u8]) {
    let bytes = Vec::from_iter(contents.iter().map(u8::to_string)).join(",");
    module
        .set_inline_assembly(&format!(".pushsection .debug_gdb_scripts, \"\", %progbits\n.byte {bytes}\n.popsection"));
}

//! DWARF for functions and lines.

use dino_mir::{Position, Source};
use inkwell::context::Context;
use inkwell::debug_info::{
    AsDIScope, DIFlags, DIFlagsConstants, DILocation, DIScope, DWARFEmissionKind, DWARFSourceLanguage,
    DebugInfoBuilder, debug_metadata_version,
};
use inkwell::module::{FlagBehavior, Module};
use inkwell::values::FunctionValue;

use crate::Optimization;

pub struct DebugInfo<'ctx> {
    context: &'ctx Context,
    builder: DebugInfoBuilder<'ctx>,
    optimized: bool,
}

const DWARF_VERSION: u32 = 4;

impl<'ctx> DebugInfo<'ctx> {
    pub fn new(context: &'ctx Context, module: &Module<'ctx>, name: &str, optimization: Optimization) -> Self {
        for (flag, version) in [("Debug Info Version", debug_metadata_version()), ("Dwarf Version", DWARF_VERSION)] {
            let version = context.i32_type().const_int(version.into(), false);
            module.add_basic_value_flag(flag, FlagBehavior::Warning, version);
        }
        let optimized = optimization == Optimization::Full;
        let (language, kind) = (DWARFSourceLanguage::C, DWARFEmissionKind::Full);
        let (builder, _) = module.create_debug_info_builder(
            true, language, name, ".", "dinoc", optimized, "", 0, "", kind, 0, false, false, "", "",
        );
        Self { context, builder, optimized }
    }

    /// Gives the scope of the function's statements.
    pub fn describe(&self, function: FunctionValue<'ctx>, source: &Source) -> DIScope<'ctx> {
        let file = self.builder.create_file(source.file.as_str(), ".");
        let ty = self.builder.create_subroutine_type(file, None, &[], DIFlags::ZERO);
        let (scope, name, line) = (file.as_debug_info_scope(), source.name.as_str(), source.position.line);
        let subprogram = self.builder.create_function(
            scope,
            name,
            None,
            file,
            line,
            ty,
            false,
            true,
            line,
            DIFlags::ZERO,
            self.optimized,
        );
        function.set_subprogram(subprogram);
        subprogram.as_debug_info_scope()
    }

    pub fn location(&self, scope: DIScope<'ctx>, position: Position) -> DILocation<'ctx> {
        self.builder.create_debug_location(self.context, position.line, position.column, scope, None)
    }

    pub fn finish(self) {
        self.builder.finalize();
    }
}

//! DWARF for one function: its scopes, the places in them, and where its variables are.

use std::ops::Range;

use dino_mir::{Body, Position, Source, Symbol, Variable};
use inkwell::basic_block::BasicBlock;
use inkwell::debug_info::{AsDIScope, DIFile, DIFlags, DIFlagsConstants, DILocation, DIScope, DISubprogram};
use inkwell::llvm_sys::debuginfo::{
    LLVMDIBuilderCreateAutoVariable, LLVMDIBuilderCreateParameterVariable, LLVMDIBuilderInsertDeclareRecordAtEnd,
    LLVMMetadataReplaceAllUsesWith,
};
use inkwell::llvm_sys::prelude::LLVMMetadataRef;
use inkwell::values::{AsValueRef, FunctionValue, PointerValue};

use super::{DW_OP_DEREF, DebugInfo};

/// Indexed by [`dino_mir::ScopeId`].
pub struct Scopes<'ctx>(Vec<Scope<'ctx>>);

#[derive(Clone, Copy)]
struct Scope<'ctx> {
    node: DIScope<'ctx>,
    file: DIFile<'ctx>,
    inlined_at: Option<DILocation<'ctx>>,
    /// How many it has so far.
    parameters: u32,
}

const DW_OP_LLVM_FRAGMENT: i64 = 0x1000;

impl<'ctx> DebugInfo<'ctx> {
    /// A function with no source is described only if one that has some may be inlined into it.
    pub fn describe(&self, function: FunctionValue<'ctx>, body: &Body) -> Option<Scopes<'ctx>> {
        let (subprogram, file) = match body.source {
            Some(source) => self.subprogram(source, DIFlags::ZERO),
            None if self.optimized => {
                let name = Symbol::new(&function.get_name().to_string_lossy());
                self.subprogram(
                    Source { name, file: Symbol::new("<built-in>"), line: 0, result: None },
                    DIFlags::ARTIFICIAL,
                )
            }
            None => return None,
        };
        function.set_subprogram(subprogram);
        let mut scopes =
            Scopes(vec![Scope { node: subprogram.as_debug_info_scope(), file, inlined_at: None, parameters: 0 }]);
        for &dino_mir::Scope { start, inlined } in &body.scopes {
            let outer = scopes.0[start.scope.0 as usize];
            let scope = match inlined.map(|source| self.subprogram(Source { result: None, ..source }, DIFlags::ZERO)) {
                Some((callee, file)) => {
                    let inlined_at = Some(self.location(&scopes, start));
                    Scope { node: callee.as_debug_info_scope(), file, inlined_at, parameters: 0 }
                }
                None => {
                    let block = self.builder.create_lexical_block(outer.node, outer.file, start.line, start.column);
                    Scope { node: block.as_debug_info_scope(), ..outer }
                }
            };
            scopes.0.push(scope);
        }
        Some(scopes)
    }

    pub fn location(&self, scopes: &Scopes<'ctx>, position: Position) -> DILocation<'ctx> {
        let scope = scopes.0[position.scope.0 as usize];
        self.builder.create_debug_location(self.context, position.line, position.column, scope.node, scope.inlined_at)
    }

    /// `slots` hold the variable's pieces, each at a range of its bytes. A single one holds all of it.
    pub fn declare(
        &self,
        scopes: &mut Scopes<'ctx>,
        variable: &Variable,
        slots: &[(PointerValue<'ctx>, Range<u32>)],
        block: BasicBlock<'ctx>,
    ) {
        let (node, location) = (self.variable(scopes, variable), self.location(scopes, variable.position));
        for (slot, bytes) in slots {
            let expression = self.builder.create_expression(match slots {
                [_] => vec![DW_OP_DEREF; variable.label.indirections.into()],
                _ => vec![DW_OP_LLVM_FRAGMENT, i64::from(bytes.start) * 8, bytes.len() as i64 * 8],
            });
            // SAFETY: all of these belong to this context, and the slot and the block to the scopes' function.
            unsafe {
                LLVMDIBuilderInsertDeclareRecordAtEnd(
                    self.builder.as_mut_ptr(),
                    slot.as_value_ref(),
                    node,
                    expression.as_mut_ptr(),
                    location.as_mut_ptr(),
                    block.as_mut_ptr(),
                );
            }
        }
    }

    fn variable(&self, scopes: &mut Scopes<'ctx>, variable: &Variable) -> LLVMMetadataRef {
        let scope = &mut scopes.0[variable.position.scope.0 as usize];
        scope.parameters += u32::from(variable.is_parameter);
        let (builder, node, file) = (self.builder.as_mut_ptr(), scope.node.as_mut_ptr(), scope.file.as_mut_ptr());
        let (name, line) = (variable.label.name.as_str(), variable.position.line);
        let (name, length, ty) = (name.as_ptr().cast(), name.len(), self.types.get(variable.label.ty));
        // One that is optimised out must still hide an outer variable of its name.
        let keep = self.optimized.into();
        // SAFETY: every node belongs to this context, and the name is given with its length.
        unsafe {
            if variable.is_parameter {
                LLVMDIBuilderCreateParameterVariable(
                    builder,
                    node,
                    name,
                    length,
                    scope.parameters,
                    file,
                    line,
                    ty,
                    keep,
                    0,
                )
            } else {
                LLVMDIBuilderCreateAutoVariable(builder, node, name, length, file, line, ty, keep, 0, 0)
            }
        }
    }

    fn subprogram(&self, source: Source, flags: DIFlags) -> (DISubprogram<'ctx>, DIFile<'ctx>) {
        let Source { name, file, line, result } = source;
        let file = self.file(file);
        // inkwell cannot name a type that it has not made, so the result starts as a placeholder.
        // SAFETY: it is replaced below.
        let result = result.map(|id| (unsafe { self.builder.create_placeholder_derived_type(self.context) }, id));
        let ty = self.builder.create_subroutine_type(file, result.map(|it| it.0.as_type()), &[], DIFlags::ZERO);
        let (scope, name, optimized) = (self.unit.as_debug_info_scope(), name.as_str(), self.optimized);
        let function =
            self.builder.create_function(scope, name, Some(""), file, line, ty, false, true, line, flags, optimized);
        if let Some((placeholder, id)) = result {
            // SAFETY: both belong to this context, and neither the placeholder nor `ty` is used again.
            unsafe { LLVMMetadataReplaceAllUsesWith(placeholder.as_mut_ptr(), self.types.get(id)) };
        }
        (function, file)
    }
}

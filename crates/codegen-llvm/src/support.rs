//! The functions that the runtime needs and Dino cannot express. A unit that imports one gets its own definition.

use dino_mir::symbols;
use inkwell::attributes::AttributeLoc;
use inkwell::module::Linkage;
use inkwell::values::{BasicValueEnum, FunctionValue};

use crate::generator::{Generator, unwind_tables};
use crate::{Arch, Error, Result, System, atomics, switching};

type Define<'ctx> = fn(&Generator<'ctx>, FunctionValue<'ctx>) -> Result<()>;

/// Defines the imported `function`, if it is one of these.
pub fn supply<'ctx>(unit: &Generator<'ctx>, name: &str, function: FunctionValue<'ctx>) -> Result<()> {
    let define: Define<'ctx> = match name {
        symbols::CALL_MARKED => |unit, function| assemble(unit, function, switching::call_marked),
        symbols::RETURN_TO_MARK => |unit, function| assemble(unit, function, switching::return_to_mark),
        symbols::CALL_AT_TOP => |unit, function| assemble(unit, function, switching::call_at_top),
        symbols::CALL_ON_STACK => call_on_stack as Define<'ctx>,
        symbols::ATOMIC_LOAD => atomics::load as Define<'ctx>,
        symbols::ATOMIC_STORE => atomics::store as Define<'ctx>,
        symbols::ATOMIC_ADD => atomics::add as Define<'ctx>,
        symbols::ATOMIC_REPLACE => atomics::replace as Define<'ctx>,
        symbols::PAUSE => atomics::pause as Define<'ctx>,
        "__errno_location" if unit.target.system == System::Wasi => errno_location as Define<'ctx>,
        _ => return Ok(()),
    };
    function.set_linkage(Linkage::Internal);
    unit.builder.position_at_end(unit.context.append_basic_block(function, ""));
    define(unit, function)
}

/// Makes `text` the whole of the function. On a target that has none, the runtime never calls it.
fn assemble<'ctx>(
    unit: &Generator<'ctx>,
    function: FunctionValue<'ctx>,
    text: fn(Arch) -> Option<String>,
) -> Result<()> {
    if let Some(text) = text(unit.target.arch) {
        ["naked", "noinline"].iter().for_each(|name| unit.add_attribute(function, AttributeLoc::Function, name));
        // The text has `.cfi` lines, which need a table to go in.
        function.add_attribute(AttributeLoc::Function, unwind_tables(unit.context));
        let ty = unit.context.void_type().fn_type(&[], false);
        let code = unit.context.create_inline_asm(ty, text, "~{memory}".to_owned(), true, false, None, false);
        unit.builder.build_indirect_call(ty, code, &[], "")?;
    }
    unit.builder.build_unreachable()?;
    Ok(())
}

/// WASI's C library has only the variable.
fn errno_location<'ctx>(unit: &Generator<'ctx>, function: FunctionValue<'ctx>) -> Result<()> {
    unit.describe_definition(function);
    let errno = unit.module.add_global(unit.context.i32_type(), None, "errno");
    unit.builder.build_return(Some(&errno.as_pointer_value()))?;
    Ok(())
}

/// `fn(stack_top, code, argument) -> never` calls `code(argument)` with the stack pointer at `stack_top`.
fn call_on_stack<'ctx>(unit: &Generator<'ctx>, function: FunctionValue<'ctx>) -> Result<()> {
    let [stack_top, BasicValueEnum::PointerValue(code), argument] = function.get_params()[..] else {
        return Err(Error("`dino_call_on_stack` takes three pointers".to_owned()));
    };
    unit.describe_definition(function);
    // Alone in its frame it has nothing on the old stack to lose.
    unit.add_attribute(function, AttributeLoc::Function, "noinline");
    // WebAssembly's call stack belongs to the engine.
    if unit.target.arch != Arch::Wasm32 {
        unit.call_intrinsic("llvm.stackrestore", &[stack_top.get_type()], &[stack_top])?;
    }
    let ty = unit.context.void_type().fn_type(&[argument.get_type().into()], false);
    unit.builder.build_indirect_call(ty, code, &[argument.into()], "")?;
    unit.builder.build_unreachable()?;
    Ok(())
}

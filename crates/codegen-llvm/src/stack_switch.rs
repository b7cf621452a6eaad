//! The one function of the runtime that Dino cannot express: moving to another stack.

use inkwell::attributes::AttributeLoc;
use inkwell::module::Linkage;
use inkwell::values::{BasicValueEnum, FunctionValue};

use crate::declare::Generator;
use crate::{Arch, Error, Result};

/// `fn(stack_top, code, argument) -> never` calls `code(argument)` with the stack pointer at `stack_top`.
/// A unit that imports it gets a definition of its own.
pub const NAME: &str = "dino_call_on_stack";

pub fn define<'ctx>(unit: &Generator<'ctx>, function: FunctionValue<'ctx>) -> Result<()> {
    let [stack_top, BasicValueEnum::PointerValue(code), argument] = function.get_params()[..] else {
        return Err(Error(format!("`{NAME}` takes three pointers")));
    };
    function.set_linkage(Linkage::Internal);
    // Alone in its frame it has nothing on the old stack to lose.
    unit.add_attribute(function, AttributeLoc::Function, "noinline");
    unit.builder.position_at_end(unit.context.append_basic_block(function, ""));
    // WebAssembly's call stack belongs to the engine.
    if unit.target.arch != Arch::Wasm32 {
        unit.call_intrinsic("llvm.stackrestore", &[stack_top.get_type()], &[stack_top])?;
    }
    let ty = unit.context.void_type().fn_type(&[argument.get_type().into()], false);
    unit.builder.build_indirect_call(ty, code, &[argument.into()], "")?;
    unit.builder.build_unreachable()?;
    Ok(())
}

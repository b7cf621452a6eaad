//! Calls of the C library's functions whose results are rounded in its own way, such as `pow` and `sin`.
//!
//! LLVM knows them by name. It would work them out with the host's library, or turn `pow(8, x)` into `exp2(3 * x)`, and
//! the last bits would differ from a debug build's. So it is told only that they have no effects.

use dino_mir::Scalar;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::values::{BasicMetadataValueEnum, BasicValueEnum, CallSiteValue, FunctionValue};

use crate::Result;
use crate::generator::Generator;

/// Lets a call be dropped, shared or taken out of a loop. With no value, `memory` is `memory(none)`.
const PURE: [&str; 4] = ["memory", "nounwind", "willreturn", "speculatable"];

impl<'ctx> Generator<'ctx> {
    /// `name` is that of the function for `F64`.
    pub fn call_maths(&self, name: &str, scalar: Scalar, args: &[BasicValueEnum<'ctx>]) -> Result<CallSiteValue<'ctx>> {
        let name = format!("{name}{}", if scalar == Scalar::F32 { "f" } else { "" });
        let ty = self.function_type(&vec![scalar; args.len()], &[scalar]);
        let function = self.module.get_function(&name).unwrap_or_else(|| {
            let function = self.module.add_function(&name, ty, None);
            PURE.iter().for_each(|attribute| self.add_attribute(function, AttributeLoc::Function, attribute));
            function
        });
        self.keep_exact(function);
        let args: Vec<BasicMetadataValueEnum> = args.iter().map(|&arg| arg.into()).collect();
        Ok(self.builder.build_indirect_call(ty, function.as_global_value().as_pointer_value(), &args, "")?)
    }

    /// For any C function that gives a float.
    pub fn keep_exact(&self, function: FunctionValue<'ctx>) {
        self.add_attribute(function, AttributeLoc::Function, "nobuiltin");
    }
}

/// For a function that the program declares itself, since it may then look at `errno`.
pub fn allow_effects(function: FunctionValue) {
    for name in PURE {
        function.remove_enum_attribute(AttributeLoc::Function, Attribute::get_named_enum_kind_id(name));
    }
}

//! The declarations of functions, with their attributes, and how the linker sees a symbol.

use dino_mir::{Convention, Effort, Function, Holds, Inlining, Linkage, OBJECT_ALIGN, Scalar, Symbol, symbols};
use inkwell::GlobalVisibility;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::module;
use inkwell::values::{FunctionValue, GlobalValue};

use crate::foreign::Bridge;
use crate::generator::Generator;
use crate::{System, effort};

pub fn function<'ctx>(unit: &Generator<'ctx>, function: &Function) -> FunctionValue<'ctx> {
    let signature = &function.signature;
    let is_c = signature.convention == Convention::C;
    let name = match function.symbol.as_str() {
        symbols::MAIN if is_c && unit.target.system == System::Wasi => symbols::WASI_MAIN,
        name => name,
    };
    let value = function_as(unit, name, function);
    // Each unit has its own copy of what calls C.
    let is_local = matches!(signature.convention, Convention::CallsC(_));
    let linkage = if is_local { Linkage::Internal } else { function.linkage };
    link(unit, function.symbol, value.as_global_value(), linkage, is_c);
    value
}

/// Declares it under another name, and leaves its linkage to the caller.
pub fn function_as<'ctx>(unit: &Generator<'ctx>, name: &str, function: &Function) -> FunctionValue<'ctx> {
    let signature = &function.signature;
    let is_c = signature.convention == Convention::C;
    let ty = match &signature.convention {
        Convention::CalledFromC(signature) => Bridge::new(unit, signature).function_type(),
        _ => unit.function_type(&signature.params, &signature.results),
    };
    let value = unit.module.add_function(name, ty, None);
    let inlining: &[&str] = match function.inlining {
        _ if effort::of(function) == Effort::None => &["optnone", "noinline"],
        Inlining::Auto => &[],
        Inlining::Always => &["alwaysinline"],
        Inlining::Cold => &["cold", "noinline"],
    };
    for name in inlining.iter().chain(&["nounwind"]).chain(function.never_returns.then_some(&"noreturn")) {
        unit.add_attribute(value, AttributeLoc::Function, name);
    }
    if function.body.is_some() {
        unit.describe_definition(value);
    }
    for (index, holds) in (0..).zip(&function.params_hold) {
        if let Holds::Object(bytes) = *holds {
            for (name, number) in [("dereferenceable", bytes), ("align", OBJECT_ALIGN)] {
                let attribute =
                    unit.context.create_enum_attribute(Attribute::get_named_enum_kind_id(name), number.into());
                value.add_attribute(AttributeLoc::Param(index), attribute);
            }
        }
    }
    if is_c && signature.results.iter().any(|result| result.is_float()) {
        unit.keep_exact(value);
    }
    if is_c {
        // RISC-V passes a 32-bit integer with its sign repeated through the register.
        for (index, _) in signature.params.iter().enumerate().filter(|(_, param)| **param == Scalar::I32) {
            unit.add_attribute(value, AttributeLoc::Param(index as u32), "signext");
        }
    }
    value
}

pub fn link<'ctx>(unit: &Generator<'ctx>, symbol: Symbol, global: GlobalValue<'ctx>, linkage: Linkage, is_c: bool) {
    match linkage {
        Linkage::Internal => return global.set_linkage(module::Linkage::Internal),
        Linkage::Exported | Linkage::Imported => {}
        Linkage::Merged => {
            global.set_linkage(module::Linkage::WeakODR);
            if unit.target.system != System::MacOs {
                global.set_comdat(unit.module.get_or_insert_comdat(symbol.as_str()));
            }
        }
    }
    if !is_c && unit.is_all_near {
        global.set_visibility(GlobalVisibility::Hidden);
    }
}

//! Which of LLVM's passes run on a unit.

use dino_mir::{Effort, Unit};
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::TargetMachine;
use inkwell::values::CallSiteValue;

use crate::{Result, effort};

pub fn optimize(module: &Module, unit: &Unit, machine: &TargetMachine) -> Result<()> {
    let run = |passes: &str| {
        let options = PassBuilderOptions::create();
        options.set_loop_slp_vectorization(true);
        module.run_passes(passes, machine, options)
    };
    let defined = unit.functions.iter().filter(|function| function.body.is_some());
    let efforts = Vec::from_iter(defined.map(|function| (function.symbol, effort::of(function))));
    let with =
        |effort| efforts.iter().filter(move |it| it.1 == effort).filter_map(|it| module.get_function(it.0.as_str()));
    let [no_passes, never_inlined] = ["optnone", "noinline"]
        .map(|name| module.get_context().create_enum_attribute(Attribute::get_named_enum_kind_id(name), 0));

    if with(Effort::Light).next().is_some() {
        // This saves the later stages more time than it takes. No other pass then touches such a function, and the
        // fast instruction selector takes it.
        run("function(sroa)")?;
    }
    for function in with(Effort::Light) {
        [no_passes, never_inlined].into_iter().for_each(|it| function.add_attribute(AttributeLoc::Function, it));
    }
    let blocks = with(Effort::WithoutInlining).flat_map(|function| function.get_basic_blocks());
    let calls = blocks.flat_map(|block| block.get_instructions()).filter_map(|it| CallSiteValue::try_from(it).ok());
    calls.for_each(|call| call.add_attribute(AttributeLoc::Function, never_inlined));
    if efforts.iter().any(|it| it.1 > Effort::Light) {
        run("default<O3>")?;
    }
    Ok(())
}

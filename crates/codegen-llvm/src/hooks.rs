//! Functions that run before `main`, or at `exit`.

use dino_mir::Symbol;
use inkwell::module::Linkage;
use inkwell::values::FunctionValue;

use crate::generator::Generator;
use crate::{System, declare};

#[derive(Clone, Copy)]
pub enum Moment {
    Start,
    Exit,
}

/// Starts to define the unit's one function for that moment. Other units may have the same, so it may run again.
pub fn begin<'ctx>(unit: &Generator<'ctx>, moment: Moment, name: &str) -> FunctionValue<'ctx> {
    let function = unit.module.add_function(name, unit.function_type(&[], &[]), Some(Linkage::Internal));
    let (section, list) = match moment {
        Moment::Start => (".init_array", "llvm.global_ctors"),
        Moment::Exit => (".fini_array", "llvm.global_dtors"),
    };
    // From its own lists, LLVM's C interface would make the older `.ctors` and `.dtors`, which lld leaves unused.
    if unit.target.system == System::Linux {
        put_in_section(unit, function, section, Symbol::new(&format!("{name}.hook")));
    } else {
        put_in_list(unit, function, list);
    }
    unit.builder.position_at_end(unit.context.append_basic_block(function, ""));
    function
}

/// The linker keeps the entry and the function of only one unit.
fn put_in_section<'ctx>(unit: &Generator<'ctx>, function: FunctionValue<'ctx>, section: &str, symbol: Symbol) {
    let code = function.as_global_value();
    let entry = unit.module.add_global(code.as_pointer_value().get_type(), None, symbol.as_str());
    entry.set_initializer(&code.as_pointer_value());
    entry.set_section(Some(section));
    entry.set_alignment(unit.layout.pointer_bytes);
    declare::link(unit, symbol, entry, dino_mir::Linkage::Merged, false);
    entry.get_comdat().into_iter().for_each(|group| code.set_comdat(group));
}

fn put_in_list<'ctx>(unit: &Generator<'ctx>, function: FunctionValue<'ctx>, list: &str) {
    const USUAL_PRIORITY: u64 = 65535;
    let priority = unit.context.i32_type().const_int(USUAL_PRIORITY, false);
    let code = function.as_global_value().as_pointer_value();
    let entry = unit.context.const_struct(&[priority.into(), code.into(), code.get_type().const_null().into()], false);
    let entries = entry.get_type().const_array(&[entry]);
    let global = unit.module.add_global(entries.get_type(), None, list);
    global.set_linkage(Linkage::Appending);
    global.set_initializer(&entries);
}

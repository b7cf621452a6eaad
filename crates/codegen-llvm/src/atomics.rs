//! The bodies of the functions by which the runtime's threads synchronise.

use inkwell::attributes::AttributeLoc;
use inkwell::values::{BasicValue, FunctionValue, IntValue, PointerValue};
use inkwell::{AtomicOrdering, AtomicRMWBinOp};

use crate::generator::Generator;
use crate::{Arch, Result};

const ORDER: AtomicOrdering = AtomicOrdering::SequentiallyConsistent;
const ALIGN: u32 = 8;

/// `fn(at) -> int`
pub fn load<'ctx>(unit: &Generator<'ctx>, function: FunctionValue<'ctx>) -> Result<()> {
    let (at, _) = begin(unit, function);
    let value = unit.builder.build_load(unit.context.i64_type(), at, "")?;
    if let Some(load) = value.as_instruction_value() {
        load.set_alignment(ALIGN)?;
        load.set_atomic_ordering(ORDER)?;
    }
    unit.build_return(&[value]).map(drop)
}

/// `fn(at, value)`. It only releases, which on x86-64 is a plain store.
pub fn store<'ctx>(unit: &Generator<'ctx>, function: FunctionValue<'ctx>) -> Result<()> {
    let (at, values) = begin(unit, function);
    let store = unit.builder.build_store(at, values[0])?;
    store.set_alignment(ALIGN)?;
    store.set_atomic_ordering(AtomicOrdering::Release)?;
    unit.build_return(&[]).map(drop)
}

/// `fn(at, amount) -> int` gives the old value.
pub fn add<'ctx>(unit: &Generator<'ctx>, function: FunctionValue<'ctx>) -> Result<()> {
    let (at, values) = begin(unit, function);
    let old = unit.builder.build_atomicrmw(AtomicRMWBinOp::Add, at, values[0], ORDER)?;
    unit.build_return(&[old.into()]).map(drop)
}

/// `fn(at, expected, new) -> int` gives the old value, and stores only if that is `expected`.
pub fn replace<'ctx>(unit: &Generator<'ctx>, function: FunctionValue<'ctx>) -> Result<()> {
    let (at, values) = begin(unit, function);
    let outcome = unit.builder.build_cmpxchg(at, values[0], values[1], ORDER, ORDER)?;
    unit.build_return(&[unit.builder.build_extract_value(outcome, 0, "")?]).map(drop)
}

/// `fn()` tells the processor that the thread spins.
pub fn pause<'ctx>(unit: &Generator<'ctx>, function: FunctionValue<'ctx>) -> Result<()> {
    describe(unit, function);
    match unit.target.arch {
        Arch::X86_64 => _ = unit.call_intrinsic("llvm.x86.sse2.pause", &[], &[])?,
        Arch::Aarch64 => {
            const YIELD: u64 = 1;
            unit.call_intrinsic("llvm.aarch64.hint", &[], &[unit.context.i32_type().const_int(YIELD, false).into()])?;
        }
        Arch::Riscv64 | Arch::Wasm32 => {}
    }
    unit.build_return(&[]).map(drop)
}

/// Gives the address, and the other parameters.
fn begin<'ctx>(unit: &Generator<'ctx>, function: FunctionValue<'ctx>) -> (PointerValue<'ctx>, Vec<IntValue<'ctx>>) {
    describe(unit, function);
    let params = function.get_params();
    (params[0].into_pointer_value(), params[1..].iter().map(|param| param.into_int_value()).collect())
}

fn describe<'ctx>(unit: &Generator<'ctx>, function: FunctionValue<'ctx>) {
    unit.describe_definition(function);
    unit.add_attribute(function, AttributeLoc::Function, "alwaysinline");
}

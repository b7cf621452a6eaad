//! Two editions of a function: one for every x86-64, and one for those with AVX2. The function itself calls the one that
//! the processor can run, which is found when the program starts.
//!
//! Neither may fuse a multiplication with an addition, so their results are the same bit for bit.

use dino_mir::{Body, EditionsHere, Function, Linkage, Symbol};
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::values::{BasicMetadataValueEnum, FunctionValue, GlobalValue};
use inkwell::{InlineAsmDialect, IntPredicate};
use rustc_hash::FxHashMap;

use crate::generator::Generator;
use crate::hooks::{self, Moment};
use crate::{Error, Result, body, declare};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edition {
    Baseline,
    Avx2,
}

pub struct Editions<'ctx> {
    functions: FxHashMap<Symbol, ([FunctionValue<'ctx>; 2], EditionsHere)>,
    /// A byte that is 1 if the processor can run the second.
    has_avx2: GlobalValue<'ctx>,
}

const FLAG: &str = "dino.has_avx2";
const FEATURES: &str = "+avx2,+bmi,+bmi2,+lzcnt,+popcnt";

/// Leaves in `esi` whether the processor has all of [`FEATURES`], and the system saves the wide registers.
const DETECTION: &str = "
    xorl %esi, %esi
    xorl %eax, %eax
    cpuid
    cmpl $$7, %eax
    jb 1f
    # SSE3, SSSE3, SSE4.1, SSE4.2, POPCNT, OSXSAVE and AVX
    movl $$1, %eax
    cpuid
    notl %ecx
    testl $$0x18980201, %ecx
    jnz 1f
    # The states of SSE and AVX
    xorl %ecx, %ecx
    xgetbv
    notl %eax
    testl $$6, %eax
    jnz 1f
    # BMI1, AVX2 and BMI2
    movl $$7, %eax
    xorl %ecx, %ecx
    cpuid
    notl %ebx
    testl $$0x128, %ebx
    jnz 1f
    # LZCNT
    movl $$0x80000001, %eax
    cpuid
    andl $$0x20, %ecx
    movl %ecx, %esi
1:";

impl<'ctx> Editions<'ctx> {
    /// Declares the editions of `functions`, if there are any.
    pub fn declare<'a>(
        unit: &Generator<'ctx>,
        of_exported: EditionsHere,
        functions: impl Iterator<Item = &'a Function>,
    ) -> Result<Option<Self>> {
        let declare = |function: &Function| {
            let here = if function.linkage == Linkage::Exported { of_exported } else { EditionsHere::Both };
            let edition = |name, is_private| {
                let symbol = Symbol::new(&format!("{}.{name}", function.symbol));
                let value = declare::function_as(unit, symbol.as_str(), function);
                let linkage = if is_private { Linkage::Internal } else { Linkage::Exported };
                declare::link(unit, symbol, value.as_global_value(), linkage, false);
                value
            };
            let (baseline, avx2) =
                (edition("baseline", here != EditionsHere::Extended), edition("avx2", here == EditionsHere::Both));
            for (key, value) in [("target-features", FEATURES), ("tune-cpu", "x86-64-v3")] {
                avx2.add_attribute(AttributeLoc::Function, unit.context.create_string_attribute(key, value));
            }
            (function.symbol, ([baseline, avx2], here))
        };
        let functions: FxHashMap<_, _> = functions.map(declare).collect();
        if functions.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self { functions, has_avx2: detect_at_start(unit)? }))
    }

    pub fn get(&self, symbol: Symbol, edition: Edition) -> Option<FunctionValue<'ctx>> {
        self.functions.get(&symbol).map(|(both, _)| both[edition as usize])
    }
}

/// Defines a function, with its editions if it has any.
pub fn define<'ctx>(unit: &mut Generator<'ctx>, symbol: Symbol, value: FunctionValue<'ctx>, body: &Body) -> Result<()> {
    let found = unit.editions.as_ref().and_then(|it| Some((*it.functions.get(&symbol)?, it.has_avx2)));
    let Some((([baseline, avx2], here), has_avx2)) = found else {
        return body::generate(unit, symbol, value, body, None);
    };
    if here != EditionsHere::Baseline {
        body::generate(unit, symbol, avx2, body, Some(Edition::Avx2))?;
    }
    if here == EditionsHere::Extended {
        return Ok(());
    }
    body::generate(unit, symbol, baseline, body, Some(Edition::Baseline))?;

    let Generator { context, builder, .. } = &*unit;
    let [entry, on_baseline, on_avx2] = [(); 3].map(|()| context.append_basic_block(value, ""));
    builder.position_at_end(entry);
    let flag = builder.build_load(context.i8_type(), has_avx2.as_pointer_value(), "")?.into_int_value();
    let is_set = builder.build_int_compare(IntPredicate::NE, flag, context.i8_type().const_zero(), "")?;
    unit.facts.expect(builder.build_conditional_branch(is_set, on_avx2, on_baseline)?, true)?;
    let args: Vec<BasicMetadataValueEnum> = value.get_param_iter().map(Into::into).collect();
    for (block, edition) in [(on_baseline, baseline), (on_avx2, avx2)] {
        builder.position_at_end(block);
        let call = builder.build_call(edition, &args, "")?;
        // This function stays small enough to be copied into its callers.
        let never_inlined = context.create_enum_attribute(Attribute::get_named_enum_kind_id("noinline"), 0);
        call.add_attribute(AttributeLoc::Function, never_inlined);
        unit.build_return(call.try_as_basic_value().basic().as_slice())?;
    }
    Ok(())
}

/// Gives the flag that is set before `main`. All units share it.
fn detect_at_start<'ctx>(unit: &Generator<'ctx>) -> Result<GlobalValue<'ctx>> {
    let Generator { context, builder, .. } = unit;
    let flag = unit.module.add_global(context.i8_type(), None, FLAG);
    declare::link(unit, Symbol::new(FLAG), flag, Linkage::Merged, false);
    flag.set_initializer(&context.i8_type().const_zero());
    hooks::begin(unit, Moment::Start, "dino.detect_avx2");
    let (ty, registers) = (context.i32_type().fn_type(&[], false), "={si},~{ax},~{bx},~{cx},~{dx},~{flags}");
    let dialect = Some(InlineAsmDialect::ATT);
    let code = context.create_inline_asm(ty, DETECTION.to_owned(), registers.to_owned(), true, false, dialect, false);
    let found = builder.build_indirect_call(ty, code, &[], "")?.try_as_basic_value().basic();
    let found = found.ok_or_else(|| Error("the detection gave no result".to_owned()))?.into_int_value();
    let is_there = builder.build_int_compare(IntPredicate::NE, found, context.i32_type().const_zero(), "")?;
    builder.build_store(flag.as_pointer_value(), builder.build_int_z_extend(is_there, context.i8_type(), "")?)?;
    builder.build_return(None)?;
    Ok(flag)
}

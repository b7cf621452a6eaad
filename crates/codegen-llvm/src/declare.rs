//! The module of a unit: types, constants, and the declarations of its functions and statics.

use std::borrow::Cow;

use dino_mir::{
    Constant, Convention, Copies, Datum, Function, Holds, Inlining, Linkage, OBJECT_ALIGN, Scalar, Static, Symbol,
    Unit, symbols,
};
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::builder::Builder;
use inkwell::context::Context;
use inkwell::module::{self, Module};
use inkwell::targets::TargetMachine;
use inkwell::types::{BasicMetadataTypeEnum, BasicType, BasicTypeEnum, FunctionType, IntType};
use inkwell::values::{BasicValueEnum, FunctionValue, GlobalValue, InstructionValue, UnnamedAddress};
use inkwell::{AddressSpace, GlobalVisibility, ThreadLocalMode};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::debug::{DebugInfo, embed_gdb_script};
use crate::editions::{self, Editions};
use crate::effort::is_too_long_to_optimize;
use crate::feedback::Counters;
use crate::foreign::Bridge;
use crate::memory::Facts;
use crate::{Arch, Cpu, Error, Optimization, Options, Result, System, Target, body, support, thread_storage};

/// What the functions of one unit share while they are generated.
pub struct Generator<'ctx> {
    pub context: &'ctx Context,
    // Before `module`, which it must not outlive.
    pub debug: Option<DebugInfo<'ctx>>,
    pub module: Module<'ctx>,
    pub builder: Builder<'ctx>,
    pub target: Target,
    pub layout: dino_mir::Target,
    pub facts: Facts<'ctx>,
    /// Whether all Dino code is in one executable, so that it needs no table of addresses.
    pub is_all_near: bool,
    pub editions: Option<Editions<'ctx>>,
    pub counters: Option<Counters<'ctx>>,
    globals: FxHashMap<Symbol, GlobalValue<'ctx>>,
    /// The statics whose symbols name only what each thread's copy is made from.
    templates: FxHashSet<Symbol>,
    /// Given to every function that the unit defines.
    definition_attributes: Vec<Attribute>,
}

/// Gives each function, and each static that names others, a section that the linker can drop.
/// It runs after optimisation, because LLVM leaves a global with a named section alone.
pub fn split_sections(module: &Module, unit: &Unit, target: Target) {
    // Mach-O and WebAssembly objects are divided by symbol already, and so is whatever is merged.
    if target.system != System::Linux {
        return;
    }
    let owned = |linkage| matches!(linkage, Linkage::Internal | Linkage::Exported);
    for function in unit.functions.iter().filter(|function| owned(function.linkage)) {
        if let Some(value) = module.get_function(function.symbol.as_str()) {
            let prefix = if function.inlining == Inlining::Cold { ".text.unlikely" } else { ".text" };
            value.as_global_value().set_section(Some(&format!("{prefix}.{}", function.symbol)));
        }
    }
    for data in unit.statics.iter().filter(|data| owned(data.linkage)) {
        let names_others = data.contents.iter().any(|datum| matches!(datum, Datum::Scalar(Constant::Address(_))));
        if let Some(value) = module.get_global(data.symbol.as_str()).filter(|_| names_others) {
            let prefix = if value.is_constant() { ".data.rel.ro" } else { ".data" };
            value.set_section(Some(&format!("{prefix}.{}", data.symbol)));
        }
    }
}

pub fn unwind_tables(context: &Context) -> Attribute {
    const AT_EVERY_INSTRUCTION: u64 = 2;
    context.create_enum_attribute(Attribute::get_named_enum_kind_id("uwtable"), AT_EVERY_INSTRUCTION)
}

impl<'ctx> Generator<'ctx> {
    pub fn new(
        context: &'ctx Context,
        unit: &Unit,
        target: Target,
        machine: &TargetMachine,
        options: &Options,
    ) -> Result<Self> {
        let module = context.create_module(&unit.name);
        module.set_triple(&machine.get_triple());
        module.set_data_layout(&machine.get_target_data().get_data_layout());

        // Unbounded recursion has to overflow the stack, so every call stays a call.
        let mut attributes = vec![("disable-tail-calls", "true")];
        if target.arch != Arch::Wasm32 {
            attributes.push(("probe-stack", "inline-asm"));
        }
        if options.optimization == Optimization::None || options.debug_info || target.system == System::MacOs {
            attributes.push(("frame-pointer", "all"));
        }
        let mut definition_attributes: Vec<_> =
            attributes.into_iter().map(|(key, value)| context.create_string_attribute(key, value)).collect();
        let mut debug = None;
        if options.debug_info {
            definition_attributes.push(unwind_tables(context));
            debug = DebugInfo::new(context, &module, unit, options.optimization)?;
        }
        Ok(Self {
            context,
            debug,
            module,
            builder: context.create_builder(),
            target,
            layout: target.for_mir(),
            facts: Facts::new(context),
            is_all_near: true,
            editions: None,
            counters: None,
            globals: FxHashMap::default(),
            templates: FxHashSet::default(),
            definition_attributes,
        })
    }

    pub fn generate(mut self, unit: &Unit, options: &Options) -> Result<Module<'ctx>> {
        let functions: Vec<_> = unit.functions.iter().map(|function| self.declare_function(function)).collect();
        let stored = Vec::from_iter(unit.statics.iter().map(|data| match data.copies {
            Copies::PerThreadOnDemand => Cow::Owned(thread_storage::template_of(data, &self.layout)),
            Copies::One | Copies::PerThread => Cow::Borrowed(data),
        }));
        let statics: Vec<_> = stored.iter().map(|data| self.declare_static(data)).collect();
        for (data, global) in stored.iter().zip(statics) {
            if data.linkage != Linkage::Imported {
                let parts = data.contents.iter().map(|datum| self.datum(datum)).collect::<Result<Vec<_>>>()?;
                global.set_initializer(&self.context.const_struct(&parts, true));
            }
        }
        if self.target.arch == Arch::X86_64 && options.cpu == Cpu::Baseline {
            let gains = |function: &&Function| function.gains_from_extensions && function.body.is_some();
            self.editions = Editions::declare(&self, unit.functions.iter().filter(gains))?;
        }
        self.counters = Counters::new(&self, unit, options.feedback.clone())?;
        for (function, value) in unit.functions.iter().zip(functions) {
            self.define(function, value).map_err(|error| Error(format!("in `{}`: {error}", function.symbol)))?;
        }
        if let Some(debug) = self.debug.take() {
            for &(symbol, label) in &unit.debug.globals {
                debug.describe_global(self.global(symbol)?, label);
            }
            debug.finish();
        }
        if let (Some(script), System::Linux) = (unit.debug.gdb_script, self.target.system) {
            embed_gdb_script(&self.module, script);
        }
        Ok(self.module)
    }

    fn define(&mut self, function: &Function, value: FunctionValue<'ctx>) -> Result<()> {
        match (&function.body, &function.signature.convention) {
            (Some(body), Convention::CalledFromC(signature)) => {
                let inner = Bridge::new(self, signature).define_entry(value, &function.signature)?;
                body::generate(self, function.symbol, inner, body, None)
            }
            (Some(body), _) => editions::define(self, function.symbol, value, body),
            (None, Convention::CallsC(callee)) => Bridge::define_call(self, value, callee),
            (None, _) => support::supply(self, function.symbol.as_str(), value),
        }
    }

    pub fn describe_definition(&self, function: FunctionValue<'ctx>) {
        self.definition_attributes.iter().for_each(|&it| function.add_attribute(AttributeLoc::Function, it));
    }

    /// Several results are returned as one struct.
    pub fn build_return(&self, results: &[BasicValueEnum<'ctx>]) -> Result<InstructionValue<'ctx>> {
        Ok(match results {
            [] => self.builder.build_return(None)?,
            [only] => self.builder.build_return(Some(only))?,
            several => self.builder.build_aggregate_return(several)?,
        })
    }

    pub fn scalar_type(&self, scalar: Scalar) -> BasicTypeEnum<'ctx> {
        match scalar {
            Scalar::Bool => self.context.bool_type().into(),
            Scalar::F32 => self.context.f32_type().into(),
            Scalar::F64 => self.context.f64_type().into(),
            Scalar::Ptr | Scalar::Ref => self.context.ptr_type(AddressSpace::default()).into(),
            Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 => self.bits_type(scalar).into(),
        }
    }

    /// The integer that is as wide as `scalar` is in memory.
    pub fn bits_type(&self, scalar: Scalar) -> IntType<'ctx> {
        match scalar.bytes(&self.layout) {
            1 => self.context.i8_type(),
            2 => self.context.i16_type(),
            4 => self.context.i32_type(),
            _ => self.context.i64_type(),
        }
    }

    pub fn function_type(&self, params: &[Scalar], results: &[Scalar]) -> FunctionType<'ctx> {
        let params: Vec<BasicMetadataTypeEnum> = params.iter().map(|&param| self.scalar_type(param).into()).collect();
        let results: Vec<_> = results.iter().map(|&result| self.scalar_type(result)).collect();
        match results[..] {
            [] => self.context.void_type().fn_type(&params, false),
            [only] => only.fn_type(&params, false),
            _ => self.context.struct_type(&results, false).fn_type(&params, false),
        }
    }

    pub fn constant(&self, constant: Constant) -> Result<BasicValueEnum<'ctx>> {
        let (scalar, bits) = match constant {
            Constant::Address(symbol) if self.templates.contains(&symbol) => {
                return thread_storage::ask(self, self.global(symbol)?.as_pointer_value().into());
            }
            Constant::Address(symbol) => return Ok(self.global(symbol)?.as_pointer_value().into()),
            Constant::Bits(scalar, bits) => (scalar, bits),
        };
        Ok(match self.scalar_type(scalar) {
            BasicTypeEnum::IntType(ty) => ty.const_int(bits, false).into(),
            BasicTypeEnum::PointerType(ty) => self.bits_type(scalar).const_int(bits, false).const_to_pointer(ty).into(),
            ty if scalar == Scalar::F32 => ty.into_float_type().const_float(f32::from_bits(bits as u32).into()).into(),
            ty => ty.into_float_type().const_float(f64::from_bits(bits)).into(),
        })
    }

    pub fn global(&self, symbol: Symbol) -> Result<GlobalValue<'ctx>> {
        self.globals.get(&symbol).copied().ok_or_else(|| Error(format!("`{symbol}` is not declared")))
    }

    pub fn add_attribute(&self, function: FunctionValue<'ctx>, place: AttributeLoc, name: &str) {
        function.add_attribute(place, self.context.create_enum_attribute(Attribute::get_named_enum_kind_id(name), 0));
    }

    fn declare_function(&mut self, function: &Function) -> FunctionValue<'ctx> {
        let signature = &function.signature;
        let is_c = signature.convention == Convention::C;
        let name = match function.symbol.as_str() {
            symbols::MAIN if is_c && self.target.system == System::Wasi => symbols::WASI_MAIN,
            name => name,
        };
        let value = self.add_function(name, function);
        // Each unit has its own copy of what calls C.
        let is_local = matches!(signature.convention, Convention::CallsC(_));
        let linkage = if is_local { Linkage::Internal } else { function.linkage };
        self.link(function.symbol, value.as_global_value(), linkage, is_c);
        value
    }

    /// Declares it with its attributes.
    pub fn add_function(&self, name: &str, function: &Function) -> FunctionValue<'ctx> {
        let signature = &function.signature;
        let is_c = signature.convention == Convention::C;
        let ty = match &signature.convention {
            Convention::CalledFromC(signature) => Bridge::new(self, signature).function_type(),
            _ => self.function_type(&signature.params, &signature.results),
        };
        let value = self.module.add_function(name, ty, None);
        let inlining: &[&str] = match function.inlining {
            _ if function.body.as_ref().is_some_and(is_too_long_to_optimize) => &["optnone", "noinline"],
            Inlining::Auto => &[],
            Inlining::Always => &["alwaysinline"],
            Inlining::Cold => &["cold", "noinline"],
        };
        for name in inlining.iter().chain(&["nounwind"]).chain(function.never_returns.then_some(&"noreturn")) {
            self.add_attribute(value, AttributeLoc::Function, name);
        }
        if function.body.is_some() {
            self.describe_definition(value);
        }
        for (index, holds) in (0..).zip(&function.params_hold) {
            if let Holds::Object(bytes) = *holds {
                for (name, number) in [("dereferenceable", bytes), ("align", OBJECT_ALIGN)] {
                    let attribute =
                        self.context.create_enum_attribute(Attribute::get_named_enum_kind_id(name), number.into());
                    value.add_attribute(AttributeLoc::Param(index), attribute);
                }
            }
        }
        if is_c && signature.results.iter().any(|result| result.is_float()) {
            self.keep_exact(value);
        }
        if is_c {
            // RISC-V passes a 32-bit integer with its sign repeated through the register.
            for (index, _) in signature.params.iter().enumerate().filter(|(_, param)| **param == Scalar::I32) {
                self.add_attribute(value, AttributeLoc::Param(index as u32), "signext");
            }
        }
        value
    }

    fn declare_static(&mut self, data: &Static) -> GlobalValue<'ctx> {
        let parts: Vec<_> = data.contents.iter().map(|datum| self.datum_type(datum)).collect();
        let global = self.module.add_global(self.context.struct_type(&parts, true), None, data.symbol.as_str());
        global.set_alignment(data.align);
        global.set_constant(!data.mutable);
        if !data.mutable {
            global.set_unnamed_address(UnnamedAddress::Global);
        }
        match data.copies {
            Copies::One => {}
            Copies::PerThread => global.set_thread_local_mode(Some(ThreadLocalMode::LocalExecTLSModel)),
            Copies::PerThreadOnDemand => _ = self.templates.insert(data.symbol),
        }
        self.link(data.symbol, global, data.linkage, data.linkage == Linkage::Imported);
        if data.linkage == Linkage::Internal && !data.mutable {
            // Constants are many, and their names tell nothing, so they stay out of the symbol table.
            global.set_linkage(module::Linkage::Private);
        }
        global
    }

    fn link(&mut self, symbol: Symbol, global: GlobalValue<'ctx>, linkage: Linkage, is_c: bool) {
        self.globals.insert(symbol, global);
        match linkage {
            Linkage::Internal => return global.set_linkage(module::Linkage::Internal),
            Linkage::Exported | Linkage::Imported => {}
            Linkage::Merged => {
                global.set_linkage(module::Linkage::WeakODR);
                if self.target.system != System::MacOs {
                    global.set_comdat(self.module.get_or_insert_comdat(symbol.as_str()));
                }
            }
        }
        if !is_c && self.is_all_near {
            global.set_visibility(GlobalVisibility::Hidden);
        }
    }

    fn datum_type(&self, datum: &Datum) -> BasicTypeEnum<'ctx> {
        match *datum {
            Datum::Bytes(ref bytes) => self.context.i8_type().array_type(bytes.len() as u32).into(),
            Datum::Zeros(count) => self.context.i8_type().array_type(count).into(),
            Datum::Scalar(Constant::Bits(Scalar::Bool, _)) => self.context.i8_type().into(),
            Datum::Scalar(Constant::Bits(scalar, _)) => self.scalar_type(scalar),
            Datum::Scalar(Constant::Address(_)) => self.scalar_type(Scalar::Ptr),
        }
    }

    fn datum(&self, datum: &Datum) -> Result<BasicValueEnum<'ctx>> {
        match *datum {
            Datum::Bytes(ref bytes) => Ok(self.context.const_string(bytes, false).into()),
            Datum::Zeros(_) => Ok(self.datum_type(datum).const_zero()),
            Datum::Scalar(Constant::Bits(Scalar::Bool, bit)) => self.constant(Constant::Bits(Scalar::I8, bit)),
            Datum::Scalar(constant) => self.constant(constant),
        }
    }
}

//! The module of a unit: the order in which it is generated, and its types and constants.

use std::borrow::Cow;

use dino_mir::{Constant, Convention, Copies, Function, Linkage, Scalar, Symbol, Unit};
use inkwell::AddressSpace;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::builder::Builder;
use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::targets::TargetMachine;
use inkwell::types::{BasicMetadataTypeEnum, BasicType, BasicTypeEnum, FunctionType, IntType};
use inkwell::values::{BasicValueEnum, FunctionValue, GlobalValue, InstructionValue};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::debug::{DebugInfo, embed_gdb_section};
use crate::editions::{self, Editions};
use crate::feedback::Counters;
use crate::foreign::Bridge;
use crate::memory::Facts;
use crate::{Arch, Error, Optimization, Options, Result, System, Target, body, data, declare, support, thread_storage};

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
        let functions: Vec<_> = unit.functions.iter().map(|function| declare::function(&self, function)).collect();
        let values = functions.iter().map(|value| value.as_global_value());
        self.globals.extend(unit.functions.iter().map(|function| function.symbol).zip(values));
        let stored = Vec::from_iter(unit.statics.iter().map(|data| match data.copies {
            Copies::PerThreadOnDemand => Cow::Owned(thread_storage::template_of(data, &self.layout)),
            Copies::One | Copies::PerThread => Cow::Borrowed(data),
        }));
        let statics: Vec<_> = stored.iter().map(|data| data::declare(&self, data)).collect();
        self.globals.extend(stored.iter().map(|data| data.symbol).zip(statics.iter().copied()));
        self.templates.extend(stored.iter().filter(|it| it.copies == Copies::PerThreadOnDemand).map(|it| it.symbol));
        for (data, global) in stored.iter().zip(statics).filter(|(data, _)| data.linkage != Linkage::Imported) {
            data::initialize(&self, data, global)?;
        }
        if options.has_editions(self.target) {
            let gains = |function: &&Function| function.gains_from_extensions && function.body.is_some();
            self.editions = Editions::declare(&self, unit.editions, unit.functions.iter().filter(gains))?;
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
        if let (Some(contents), System::Linux) = (unit.debug.gdb_section(), self.target.system) {
            embed_gdb_section(&self.module, &contents);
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
}

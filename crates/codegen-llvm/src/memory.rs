//! Loads, stores and address arithmetic, with the facts that let LLVM move and remove them.

use dino_mir::{Alias, Holds, MAX_LENGTH, Memory, OBJECT_ALIGN, Operand, Scalar, Symbol};
use inkwell::context::Context;
use inkwell::types::BasicTypeEnum;
use inkwell::values::{BasicValue, BasicValueEnum, InstructionValue, IntValue, MetadataValue, PointerValue};
use rustc_hash::FxHashMap;

use crate::Result;
use crate::body::BodyGenerator;
use crate::generator::Generator;

/// The metadata of one module.
pub struct Facts<'ctx> {
    context: &'ctx Context,
    alias_tags: FxHashMap<Symbol, MetadataValue<'ctx>>,
}

/// The weights that clang gives `__builtin_expect`.
const LIKELY: u64 = 2000;
const UNLIKELY: u64 = 1;

impl<'ctx> Facts<'ctx> {
    pub fn new(context: &'ctx Context) -> Self {
        Self { context, alias_tags: FxHashMap::default() }
    }

    pub fn expect(&self, branch: InstructionValue<'ctx>, expected: bool) -> Result<()> {
        self.weigh(branch, [expected, !expected].into_iter().map(|taken| if taken { LIKELY } else { UNLIKELY }))
    }

    /// Says how often it goes to each of its targets.
    pub fn weigh(&self, branch: InstructionValue<'ctx>, weights: impl Iterator<Item = u64>) -> Result<()> {
        let weights = weights.map(|weight| self.context.i32_type().const_int(weight, false).into());
        let parts: Vec<_> =
            [self.context.metadata_string("branch_weights").into()].into_iter().chain(weights).collect();
        self.attach(branch, "prof", self.context.metadata_node(&parts))
    }

    /// Each class is a type of its own below one root, so no two of them overlap.
    fn alias_tag(&mut self, class: Symbol) -> MetadataValue<'ctx> {
        let context = self.context;
        *self.alias_tags.entry(class).or_insert_with(|| {
            let offset = context.i64_type().const_zero().into();
            let root = context.metadata_node(&[context.metadata_string("Dino").into()]);
            let ty = context.metadata_node(&[context.metadata_string(class.as_str()).into(), root.into(), offset]);
            context.metadata_node(&[ty.into(), ty.into(), offset])
        })
    }

    /// Both ends are included. They must leave out some value of the type.
    fn between(&self, load: InstructionValue<'ctx>, loaded: IntValue<'ctx>, low: i64, high: i64) -> Result<()> {
        let ty = loaded.get_type();
        let bound = |number: i64| ty.const_int(number as u64 & u64::MAX >> (64 - ty.get_bit_width()), false).into();
        self.attach(load, "range", self.context.metadata_node(&[bound(low), bound(high.wrapping_add(1))]))
    }

    pub fn mark_unpredictable(&self, select: InstructionValue<'ctx>) -> Result<()> {
        self.attach(select, "unpredictable", self.context.metadata_node(&[]))
    }

    fn attach(&self, instruction: InstructionValue<'ctx>, kind: &str, node: MetadataValue<'ctx>) -> Result<()> {
        Ok(instruction.set_metadata(node, self.context.get_kind_id(kind))?)
    }
}

impl<'ctx> Generator<'ctx> {
    /// A `bool` takes a byte in memory.
    pub fn stored_type(&self, scalar: Scalar) -> BasicTypeEnum<'ctx> {
        self.scalar_type(if scalar == Scalar::Bool { Scalar::I8 } else { scalar })
    }

    pub fn narrow_loaded(&self, value: BasicValueEnum<'ctx>, scalar: Scalar) -> Result<BasicValueEnum<'ctx>> {
        if scalar != Scalar::Bool {
            return Ok(value);
        }
        Ok(self.builder.build_int_truncate(value.into_int_value(), self.context.bool_type(), "")?.into())
    }

    pub fn widen_to_store(&self, value: BasicValueEnum<'ctx>, scalar: Scalar) -> Result<BasicValueEnum<'ctx>> {
        if scalar != Scalar::Bool {
            return Ok(value);
        }
        Ok(self.builder.build_int_z_extend(value.into_int_value(), self.context.i8_type(), "")?.into())
    }

    pub fn byte_offset(&self, base: PointerValue<'ctx>, offset: u32) -> Result<PointerValue<'ctx>> {
        match offset {
            0 => Ok(base),
            _ => self.offset(base, self.context.i64_type().const_int(offset.into(), false), 1, true),
        }
    }

    pub fn offset(
        &self,
        base: PointerValue<'ctx>,
        index: IntValue<'ctx>,
        stride: u32,
        in_bounds: bool,
    ) -> Result<PointerValue<'ctx>> {
        let element = self.context.i8_type().array_type(stride);
        // SAFETY: LLVM crashes on indices that do not fit the element type, and one integer index fits every type.
        Ok(unsafe {
            match in_bounds {
                true => self.builder.build_in_bounds_gep(element, base, &[index], "")?,
                false => self.builder.build_gep(element, base, &[index], "")?,
            }
        })
    }
}

impl<'ctx> BodyGenerator<'_, 'ctx> {
    pub fn load(&mut self, memory: Memory, scalar: Scalar) -> Result<BasicValueEnum<'ctx>> {
        let value = self.builder().build_load(self.unit.stored_type(scalar), self.address(memory)?, "")?;
        if let Some(load) = value.as_instruction_value() {
            self.describe_access(load, memory.alias, scalar)?;
            let facts = &self.unit.facts;
            match memory.holds {
                Holds::Anything if scalar == Scalar::Bool => facts.between(load, value.into_int_value(), 0, 1)?,
                Holds::Anything => {}
                Holds::NonNull => facts.attach(load, "nonnull", self.unit.context.metadata_node(&[]))?,
                Holds::Object(bytes) => {
                    let context = self.unit.context;
                    let number =
                        |n: u32| context.metadata_node(&[context.i64_type().const_int(n.into(), false).into()]);
                    facts.attach(load, "nonnull", context.metadata_node(&[]))?;
                    facts.attach(load, "align", number(OBJECT_ALIGN))?;
                    facts.attach(load, "dereferenceable", number(bytes))?
                }
                Holds::Length => facts.between(load, value.into_int_value(), 0, MAX_LENGTH as i64 - 1)?,
                Holds::Within(low, high) => facts.between(load, value.into_int_value(), low.into(), high.into())?,
                Holds::AtLeast(low) => facts.between(load, value.into_int_value(), low.into(), i64::MAX)?,
            }
        }
        self.unit.narrow_loaded(value, scalar)
    }

    pub fn store(&mut self, memory: Memory, value: Operand) -> Result<()> {
        let scalar = self.body.scalar(value);
        let value = self.unit.widen_to_store(self.read(value)?, scalar)?;
        let store = self.builder().build_store(self.address(memory)?, value)?;
        self.describe_access(store, memory.alias, scalar)
    }

    pub fn copy(&self, to: Operand, from: Operand, bytes: Operand) -> Result<()> {
        self.builder().build_memmove(self.read_pointer(to)?, 1, self.read_pointer(from)?, 1, self.read_size(bytes)?)?;
        Ok(())
    }

    pub fn prefetch(&self, address: Operand) -> Result<()> {
        let address = self.read(address)?;
        let [for_reading, to_keep_near, as_data] =
            [0, 3, 1].map(|it| self.unit.context.i32_type().const_int(it, false));
        let args = [address, for_reading.into(), to_keep_near.into(), as_data.into()];
        self.unit.call_intrinsic("llvm.prefetch", &[address.get_type()], &args).map(drop)
    }

    fn address(&self, memory: Memory) -> Result<PointerValue<'ctx>> {
        self.unit.byte_offset(self.read_pointer(memory.base)?, memory.offset)
    }

    fn describe_access(&mut self, access: InstructionValue<'ctx>, alias: Alias, scalar: Scalar) -> Result<()> {
        let Alias::Class(class) = alias else { return Ok(access.set_alignment(1)?) };
        access.set_alignment(scalar.bytes(&self.unit.layout))?;
        let tag = self.unit.facts.alias_tag(class);
        self.unit.facts.attach(access, "tbaa", tag)
    }

    fn read_size(&self, bytes: Operand) -> Result<IntValue<'ctx>> {
        Ok(self.builder().build_int_truncate_or_bit_cast(
            self.read_int(bytes)?,
            self.unit.bits_type(Scalar::Ptr),
            "",
        )?)
    }
}

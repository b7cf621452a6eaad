//! The functions that stand between MIR's scalars and C's ABI, in each direction.

mod abi;

use dino_mir::{CFunction, CSignature, CType, Scalar, Signature};
use inkwell::AddressSpace;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::module::Linkage;
use inkwell::types::{AnyType, BasicMetadataTypeEnum, BasicType, BasicTypeEnum, FunctionType};
use inkwell::values::{BasicMetadataValueEnum, BasicValueEnum, CallSiteValue, FunctionValue, PointerValue};

use self::abi::{Passing, Piece, Plan};
use crate::generator::Generator;
use crate::{Result, maths};

type Values<'ctx> = Vec<BasicValueEnum<'ctx>>;

/// A C signature as the target's ABI has it.
pub struct Bridge<'a, 'ctx> {
    unit: &'a Generator<'ctx>,
    signature: &'a CSignature,
    plan: Plan,
}

/// The side that makes a value extends it. The other assumes nothing, since ABIs differ in whether it may.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Caller,
    Callee,
}

impl<'a, 'ctx> Bridge<'a, 'ctx> {
    pub fn new(unit: &'a Generator<'ctx>, signature: &'a CSignature) -> Self {
        Self { unit, signature, plan: abi::plan(unit.target.arch, signature) }
    }

    pub fn function_type(&self) -> FunctionType<'ctx> {
        let fixed = self.params().take(self.signature.fixed.unwrap_or(usize::MAX));
        let params = self.indirect_result().map(|_| self.unit.scalar_type(Scalar::Ptr)).into_iter();
        let params = params.chain(fixed.flat_map(|(ty, passing)| self.types(ty, passing)));
        let params: Vec<BasicMetadataTypeEnum> = params.map(Into::into).collect();
        let is_variadic = self.signature.fixed.is_some();
        match &self.direct_result().map_or_else(Vec::new, |(ty, passing)| self.types(ty, passing))[..] {
            [] => self.unit.context.void_type().fn_type(&params, is_variadic),
            [only] => only.fn_type(&params, is_variadic),
            several => self.unit.context.struct_type(several, false).fn_type(&params, is_variadic),
        }
    }

    /// Makes `function`, which takes and gives scalars, a call of `callee`.
    pub fn define_call(unit: &'a Generator<'ctx>, function: FunctionValue<'ctx>, callee: &'a CFunction) -> Result<()> {
        let bridge = Self::new(unit, &callee.signature);
        unit.add_attribute(function, AttributeLoc::Function, "alwaysinline");
        bridge.begin(function);
        let result_place = bridge.indirect_result().map(|ty| bridge.place_for(ty)).transpose()?;
        let mut args: Values = result_place.map(Into::into).into_iter().collect();
        let mut scalars = function.get_param_iter();
        for (ty, passing) in bridge.params() {
            args.extend(bridge.pack(ty, passing, scalars.by_ref().take(ty.scalar_count()).collect())?);
        }

        let (name, ty, attributes) = (callee.name.as_str(), bridge.function_type(), bridge.attributes(Side::Caller));
        // It may have been declared in another way, so the call has its own type and attributes.
        let declared = unit.module.get_function(name).unwrap_or_else(|| {
            let declared = unit.module.add_function(name, ty, None);
            let is_declared = |place| !matches!(place, AttributeLoc::Param(index) if index >= declared.count_params());
            attributes.iter().filter(|it| is_declared(it.0)).for_each(|it| declared.add_attribute(it.0, it.1));
            declared
        });
        maths::allow_effects(declared);
        if callee.signature.result.as_ref().is_some_and(CType::has_float) {
            unit.keep_exact(declared);
        }
        let args: Vec<BasicMetadataValueEnum> = args.into_iter().map(Into::into).collect();
        let call = unit.builder.build_indirect_call(ty, declared.as_global_value().as_pointer_value(), &args, "")?;
        attributes.iter().for_each(|&(place, attribute)| call.add_attribute(place, attribute));

        let received = result_place.map_or_else(|| bridge.results_of(call), |place| Ok(vec![place.into()]))?;
        let result = bridge.result().map(|(ty, passing)| bridge.unpack(ty, passing, received));
        bridge.finish(&result.transpose()?.unwrap_or_default())
    }

    /// Makes `function`, which C calls, a call of a new one with the signature `inner`. Gives that, still empty.
    pub fn define_entry(&self, function: FunctionValue<'ctx>, inner: &Signature) -> Result<FunctionValue<'ctx>> {
        let name = format!("{}.body", function.get_name().to_string_lossy());
        let ty = self.unit.function_type(&inner.params, &inner.results);
        let body = self.unit.module.add_function(&name, ty, Some(Linkage::Internal));
        self.unit.describe_definition(body);
        self.attributes(Side::Callee).into_iter().for_each(|(place, it)| function.add_attribute(place, it));
        self.begin(function);
        let mut received = function.get_param_iter();
        let result_place = self.indirect_result().and_then(|_| received.next());
        let mut args: Vec<BasicMetadataValueEnum> = Vec::new();
        for (ty, passing) in self.params() {
            let values = received.by_ref().take(self.types(ty, passing).len()).collect();
            args.extend(self.unpack(ty, passing, values)?.into_iter().map(BasicMetadataValueEnum::from));
        }
        let scalars = self.results_of(self.unit.builder.build_call(body, &args, "")?)?;
        let results = match (self.result(), result_place) {
            (Some((CType::Struct { fields, .. }, _)), Some(place)) => {
                self.store_fields(place.into_pointer_value(), fields, scalars)?;
                Vec::new()
            }
            (Some((ty, passing)), _) => self.pack(ty, passing, scalars)?,
            (None, _) => Vec::new(),
        };
        self.finish(&results).map(|()| body)
    }

    fn params(&self) -> impl Iterator<Item = (&CType, &Passing)> {
        self.signature.params.iter().zip(&self.plan.params)
    }

    fn result(&self) -> Option<(&CType, &Passing)> {
        self.signature.result.as_ref().zip(self.plan.result.as_ref())
    }

    fn direct_result(&self) -> Option<(&CType, &Passing)> {
        self.result().filter(|(_, passing)| **passing != Passing::Indirect)
    }

    fn indirect_result(&self) -> Option<&CType> {
        self.result().filter(|(_, passing)| **passing == Passing::Indirect).map(|(ty, _)| ty)
    }

    fn attributes(&self, side: Side) -> Vec<(AttributeLoc, Attribute)> {
        let (context, kind) = (self.unit.context, Attribute::get_named_enum_kind_id);
        let typed = |name, ty| context.create_type_attribute(kind(name), self.memory_type(ty).as_any_type_enum());
        let extension = |ty: &CType| match *ty {
            // RISC-V repeats the top bit of 32, whatever the type's sign.
            CType::Scalar { scalar: Scalar::I32, .. }
            | CType::Scalar { scalar: Scalar::I8 | Scalar::I16, signed: true } => {
                Some(context.create_enum_attribute(kind("signext"), 0))
            }
            CType::Scalar { scalar: Scalar::Bool | Scalar::I8 | Scalar::I16, .. } => {
                Some(context.create_enum_attribute(kind("zeroext"), 0))
            }
            _ => None,
        };
        let mut attributes =
            Vec::from_iter(self.indirect_result().map(|ty| (AttributeLoc::Param(0), typed("sret", ty))));
        let mut index = attributes.len() as u32;
        for (ty, passing) in self.params() {
            let attribute = match passing {
                Passing::OnStack => Some(typed("byval", ty)),
                _ => extension(ty).filter(|_| side == Side::Caller),
            };
            attributes.extend(attribute.map(|attribute| (AttributeLoc::Param(index), attribute)));
            index += self.types(ty, passing).len() as u32;
        }
        let extended = self.signature.result.as_ref().and_then(extension).filter(|_| side == Side::Callee);
        attributes.extend(extended.map(|attribute| (AttributeLoc::Return, attribute)));
        attributes
    }

    /// Of the values that LLVM is given for one of C's.
    fn types(&self, ty: &CType, passing: &Passing) -> Vec<BasicTypeEnum<'ctx>> {
        match (ty, passing) {
            (&CType::Scalar { scalar, .. }, _) => vec![self.unit.scalar_type(scalar)],
            (_, Passing::Pieces(pieces)) => pieces.iter().map(|piece| self.piece_type(piece)).collect(),
            _ => vec![self.unit.context.ptr_type(AddressSpace::default()).into()],
        }
    }

    fn piece_type(&self, piece: &Piece) -> BasicTypeEnum<'ctx> {
        let scalar = self.unit.stored_type(piece.scalar);
        if piece.count == 1 { scalar } else { scalar.array_type(piece.count).into() }
    }

    /// From the scalars of a value to what the ABI passes. A struct goes through memory, which LLVM optimises away.
    fn pack(&self, ty: &CType, passing: &Passing, scalars: Values<'ctx>) -> Result<Values<'ctx>> {
        let CType::Struct { fields, .. } = ty else { return Ok(scalars) };
        let place = self.place_for(ty)?;
        self.store_fields(place, fields, scalars)?;
        let Passing::Pieces(pieces) = passing else { return Ok(vec![place.into()]) };
        pieces.iter().map(|piece| self.load(place, piece.offset, self.piece_type(piece))).collect()
    }

    fn unpack(&self, ty: &CType, passing: &Passing, values: Values<'ctx>) -> Result<Values<'ctx>> {
        let CType::Struct { fields, .. } = ty else { return Ok(values) };
        let place = match passing {
            Passing::Pieces(pieces) => {
                let place = self.place_for(ty)?;
                pieces.iter().zip(values).try_for_each(|(piece, value)| self.store(place, piece.offset, value))?;
                place
            }
            _ => values[0].into_pointer_value(),
        };
        let field = |&(offset, scalar): &(u32, Scalar)| {
            self.unit.narrow_loaded(self.load(place, offset, self.unit.stored_type(scalar))?, scalar)
        };
        fields.iter().map(field).collect()
    }

    fn store_fields(&self, place: PointerValue<'ctx>, fields: &[(u32, Scalar)], scalars: Values<'ctx>) -> Result<()> {
        let store = |(&(offset, scalar), value)| self.store(place, offset, self.unit.widen_to_store(value, scalar)?);
        fields.iter().zip(scalars).try_for_each(store)
    }

    /// It is rounded up to whole words, as pieces are.
    fn place_for(&self, ty: &CType) -> Result<PointerValue<'ctx>> {
        let words = self.unit.context.i64_type().array_type(self.bytes(ty).div_ceil(8));
        Ok(self.unit.builder.build_alloca(words, "")?)
    }

    /// It claims no alignment and no more bytes than C's memory has.
    fn memory_type(&self, ty: &CType) -> BasicTypeEnum<'ctx> {
        self.unit.context.i8_type().array_type(self.bytes(ty)).into()
    }

    fn bytes(&self, ty: &CType) -> u32 {
        match *ty {
            CType::Scalar { scalar, .. } => scalar.bytes(&self.unit.layout),
            CType::Struct { bytes, .. } => bytes,
        }
    }

    fn load(&self, place: PointerValue<'ctx>, offset: u32, ty: BasicTypeEnum<'ctx>) -> Result<BasicValueEnum<'ctx>> {
        Ok(self.unit.builder.build_load(ty, self.unit.byte_offset(place, offset)?, "")?)
    }

    fn store(&self, place: PointerValue<'ctx>, offset: u32, value: BasicValueEnum<'ctx>) -> Result<()> {
        self.unit.builder.build_store(self.unit.byte_offset(place, offset)?, value)?;
        Ok(())
    }

    fn results_of(&self, call: CallSiteValue<'ctx>) -> Result<Values<'ctx>> {
        match call.try_as_basic_value().basic() {
            Some(BasicValueEnum::StructValue(several)) => (0..several.get_type().count_fields())
                .map(|index| Ok(self.unit.builder.build_extract_value(several, index, "")?))
                .collect(),
            other => Ok(other.into_iter().collect()),
        }
    }

    fn begin(&self, function: FunctionValue<'ctx>) {
        self.unit.describe_definition(function);
        self.unit.builder.position_at_end(self.unit.context.append_basic_block(function, ""));
    }

    fn finish(&self, results: &[BasicValueEnum<'ctx>]) -> Result<()> {
        self.unit.build_return(results).map(drop)
    }
}

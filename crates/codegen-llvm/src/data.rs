//! Static data.

use dino_mir::{Constant, Copies, Datum, Linkage, Scalar, Static};
use inkwell::types::BasicTypeEnum;
use inkwell::values::{BasicValueEnum, GlobalValue, UnnamedAddress};
use inkwell::{ThreadLocalMode, module};

use crate::generator::Generator;
use crate::{Result, declare};

pub fn declare<'ctx>(unit: &Generator<'ctx>, data: &Static) -> GlobalValue<'ctx> {
    let parts: Vec<_> = data.contents.iter().map(|datum| type_of(unit, datum)).collect();
    let global = unit.module.add_global(unit.context.struct_type(&parts, true), None, data.symbol.as_str());
    global.set_alignment(data.align);
    global.set_constant(!data.mutable);
    if !data.mutable {
        global.set_unnamed_address(UnnamedAddress::Global);
    }
    if data.copies == Copies::PerThread {
        global.set_thread_local_mode(Some(ThreadLocalMode::LocalExecTLSModel));
    }
    declare::link(unit, data.symbol, global, data.linkage, data.is_of_c());
    if data.linkage == Linkage::Internal && !data.mutable {
        // Constants are many, and their names tell nothing, so they stay out of the symbol table.
        global.set_linkage(module::Linkage::Private);
    }
    global
}

/// All that it names must have been declared.
pub fn initialize<'ctx>(unit: &Generator<'ctx>, data: &Static, global: GlobalValue<'ctx>) -> Result<()> {
    let parts = data.contents.iter().map(|datum| value_of(unit, datum)).collect::<Result<Vec<_>>>()?;
    global.set_initializer(&unit.context.const_struct(&parts, true));
    Ok(())
}

fn type_of<'ctx>(unit: &Generator<'ctx>, datum: &Datum) -> BasicTypeEnum<'ctx> {
    match *datum {
        Datum::Bytes(ref bytes) => unit.context.i8_type().array_type(bytes.len() as u32).into(),
        Datum::Zeros(count) => unit.context.i8_type().array_type(count).into(),
        Datum::Scalar(Constant::Bits(Scalar::Bool, _)) => unit.context.i8_type().into(),
        Datum::Scalar(Constant::Bits(scalar, _)) => unit.scalar_type(scalar),
        Datum::Scalar(Constant::Address(_)) => unit.scalar_type(Scalar::Ptr),
    }
}

fn value_of<'ctx>(unit: &Generator<'ctx>, datum: &Datum) -> Result<BasicValueEnum<'ctx>> {
    match *datum {
        Datum::Bytes(ref bytes) => Ok(unit.context.const_string(bytes, false).into()),
        Datum::Zeros(_) => Ok(type_of(unit, datum).const_zero()),
        Datum::Scalar(Constant::Bits(Scalar::Bool, bit)) => unit.constant(Constant::Bits(Scalar::I8, bit)),
        Datum::Scalar(constant) => unit.constant(constant),
    }
}

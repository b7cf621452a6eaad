//! Arithmetic, comparisons and conversions. No float operation has a fast-math flag, so results are IEEE's exactly.

use dino_mir::{BinaryOp, Comparison, Conversion, Operand, Rvalue, Scalar, UnaryOp};
use inkwell::builder::Builder;
use inkwell::intrinsics::Intrinsic;
use inkwell::types::BasicTypeEnum;
use inkwell::values::{BasicValue, BasicValueEnum, CallSiteValue, InstructionOpcode as Opcode};
use inkwell::{FloatPredicate, IntPredicate};

use crate::body::BodyGenerator;
use crate::generator::Generator;
use crate::{Error, Result};

type Value<'ctx> = BasicValueEnum<'ctx>;

impl<'ctx> Generator<'ctx> {
    /// `types` chooses among the overloads of the intrinsic.
    pub fn call_intrinsic(
        &self,
        name: &str,
        types: &[BasicTypeEnum<'ctx>],
        args: &[Value<'ctx>],
    ) -> Result<CallSiteValue<'ctx>> {
        let function = Intrinsic::find(name)
            .and_then(|intrinsic| intrinsic.get_declaration(&self.module, types))
            .ok_or_else(|| Error(format!("the installed LLVM has no `{name}`")))?;
        let args: Vec<_> = args.iter().map(|&arg| arg.into()).collect();
        Ok(self.builder.build_call(function, &args, "")?)
    }
}

impl<'ctx> BodyGenerator<'_, 'ctx> {
    pub fn rvalue(&mut self, rvalue: &Rvalue, result: Scalar) -> Result<Value<'ctx>> {
        match *rvalue {
            Rvalue::Use(operand) => self.read(operand),
            Rvalue::Unary(op, operand) => self.unary(op, operand),
            Rvalue::Binary(op, left, right) => self.binary(op, left, right),
            Rvalue::Compare(comparison, left, right) => self.compare(comparison, left, right),
            Rvalue::Convert(conversion, operand) => self.convert(conversion, operand, result),
            Rvalue::Select { condition, then, otherwise } => {
                let condition = self.read_int(condition)?;
                let chosen = self.builder().build_select(condition, self.read(then)?, self.read(otherwise)?, "")?;
                // Constants are folded at once.
                if let Some(select) = chosen.as_instruction_value() {
                    self.unit.facts.mark_unpredictable(select)?;
                }
                Ok(chosen)
            }
            Rvalue::IsShared(_) => Err(Error("a test of an owner was not expanded".to_owned())),
            Rvalue::Load(memory) => self.load(memory, result),
            Rvalue::Offset { base, index, stride, in_bounds } => {
                Ok(self.unit.offset(self.read_pointer(base)?, self.read_int(index)?, stride, in_bounds)?.into())
            }
        }
    }

    /// A struct of the wrapped result and whether it overflowed.
    pub fn overflowing(&self, op: BinaryOp, signed: bool, left: Operand, right: Operand) -> Result<Value<'ctx>> {
        let name = match (op, signed) {
            (BinaryOp::Add, true) => "llvm.sadd.with.overflow",
            (BinaryOp::Add, false) => "llvm.uadd.with.overflow",
            (BinaryOp::Sub, true) => "llvm.ssub.with.overflow",
            (BinaryOp::Sub, false) => "llvm.usub.with.overflow",
            (BinaryOp::Mul, true) => "llvm.smul.with.overflow",
            (BinaryOp::Mul, false) => "llvm.umul.with.overflow",
            _ => return Err(Error(format!("{op:?} has no overflowing form"))),
        };
        self.intrinsic(name, &[self.read(left)?, self.read(right)?])
    }

    fn unary(&self, op: UnaryOp, operand: Operand) -> Result<Value<'ctx>> {
        let zero_is_poison = self.unit.context.bool_type().const_zero().into();
        let name = match op {
            UnaryOp::Not => return Ok(self.builder().build_not(self.read_int(operand)?, "")?.into()),
            UnaryOp::Neg => {
                return Ok(self.builder().build_float_neg(self.read(operand)?.into_float_value(), "")?.into());
            }
            UnaryOp::LeadingZeros => return self.intrinsic("llvm.ctlz", &[self.read(operand)?, zero_is_poison]),
            UnaryOp::TrailingZeros => return self.intrinsic("llvm.cttz", &[self.read(operand)?, zero_is_poison]),
            UnaryOp::CountOnes => "llvm.ctpop",
            UnaryOp::Abs => "llvm.fabs",
            UnaryOp::Sqrt => "llvm.sqrt",
            UnaryOp::Floor => "llvm.floor",
            UnaryOp::Ceil => "llvm.ceil",
            UnaryOp::Round => "llvm.round",
            UnaryOp::Trunc => "llvm.trunc",
            UnaryOp::Sin => return self.maths("sin", &[operand]),
            UnaryOp::Cos => return self.maths("cos", &[operand]),
            UnaryOp::Tan => return self.maths("tan", &[operand]),
            UnaryOp::Exp => return self.maths("exp", &[operand]),
            UnaryOp::Ln => return self.maths("log", &[operand]),
        };
        self.intrinsic(name, &[self.read(operand)?])
    }

    fn binary(&self, op: BinaryOp, left: Operand, right: Operand) -> Result<Value<'ctx>> {
        let is_float = self.body.scalar(left).is_float();
        let opcode = match op {
            BinaryOp::Add if is_float => Opcode::FAdd,
            BinaryOp::Sub if is_float => Opcode::FSub,
            BinaryOp::Mul if is_float => Opcode::FMul,
            BinaryOp::Div if is_float => Opcode::FDiv,
            BinaryOp::Rem if is_float => Opcode::FRem,
            BinaryOp::Add => Opcode::Add,
            BinaryOp::Sub => Opcode::Sub,
            BinaryOp::Mul => Opcode::Mul,
            BinaryOp::Div => Opcode::SDiv,
            BinaryOp::Rem => Opcode::SRem,
            BinaryOp::UnsignedDiv => Opcode::UDiv,
            BinaryOp::UnsignedRem => Opcode::URem,
            BinaryOp::And => Opcode::And,
            BinaryOp::Or => Opcode::Or,
            BinaryOp::Xor => Opcode::Xor,
            BinaryOp::Shl => Opcode::Shl,
            BinaryOp::Shr => Opcode::AShr,
            BinaryOp::UnsignedShr => Opcode::LShr,
            BinaryOp::AddExact | BinaryOp::SubExact | BinaryOp::MulExact => {
                let build = match op {
                    BinaryOp::AddExact => Builder::build_int_nsw_add,
                    BinaryOp::SubExact => Builder::build_int_nsw_sub,
                    _ => Builder::build_int_nsw_mul,
                };
                return Ok(build(self.builder(), self.read_int(left)?, self.read_int(right)?, "")?.into());
            }
            BinaryOp::RotateLeft => {
                let value = self.read(left)?;
                return self.intrinsic("llvm.fshl", &[value, value, self.read(right)?]);
            }
            BinaryOp::MulHigh => return self.mul_high(left, right),
            BinaryOp::Pow => return self.maths("pow", &[left, right]),
            BinaryOp::Atan2 => return self.maths("atan2", &[left, right]),
        };
        Ok(self.builder().build_binop(opcode, self.read(left)?, self.read(right)?, "")?)
    }

    fn mul_high(&self, left: Operand, right: Operand) -> Result<Value<'ctx>> {
        let (builder, wide) = (self.builder(), self.unit.context.i128_type());
        let (left, right) = (self.read_int(left)?, self.read_int(right)?);
        let product = builder.build_int_nuw_mul(
            builder.build_int_z_extend(left, wide, "")?,
            builder.build_int_z_extend(right, wide, "")?,
            "",
        )?;
        let width = wide.const_int(left.get_type().get_bit_width().into(), false);
        let high = builder.build_right_shift(product, width, false, "")?;
        Ok(builder.build_int_truncate(high, left.get_type(), "")?.into())
    }

    fn compare(&self, comparison: Comparison, left: Operand, right: Operand) -> Result<Value<'ctx>> {
        let (int, float) = match comparison {
            Comparison::Eq => (IntPredicate::EQ, FloatPredicate::OEQ),
            Comparison::Ne => (IntPredicate::NE, FloatPredicate::UNE),
            Comparison::Lt => (IntPredicate::SLT, FloatPredicate::OLT),
            Comparison::Le => (IntPredicate::SLE, FloatPredicate::OLE),
            Comparison::UnsignedLt => (IntPredicate::ULT, FloatPredicate::OLT),
            Comparison::UnsignedLe => (IntPredicate::ULE, FloatPredicate::OLE),
        };
        let builder = self.builder();
        let holds = match (self.read(left)?, self.read(right)?) {
            (Value::IntValue(left), Value::IntValue(right)) => builder.build_int_compare(int, left, right, "")?,
            (Value::PointerValue(left), Value::PointerValue(right)) => {
                builder.build_int_compare(int, left, right, "")?
            }
            (Value::FloatValue(left), Value::FloatValue(right)) => {
                builder.build_float_compare(float, left, right, "")?
            }
            _ => return Err(Error(format!("{left:?} and {right:?} cannot be compared"))),
        };
        Ok(holds.into())
    }

    fn convert(&self, conversion: Conversion, operand: Operand, to: Scalar) -> Result<Value<'ctx>> {
        let (from, value, ty) = (self.body.scalar(operand), self.read(operand)?, self.unit.scalar_type(to));
        let saturate = |name| returned(self.unit.call_intrinsic(name, &[ty, value.get_type()], &[value])?);
        let opcode = match conversion {
            _ if value.get_type() == ty => return Ok(value),
            Conversion::Unsigned if from.is_pointer() => Opcode::PtrToInt,
            Conversion::Unsigned if to.is_pointer() => Opcode::IntToPtr,
            // Integers are declared from narrow to wide, and so are floats.
            Conversion::Unsigned | Conversion::Signed if to < from => Opcode::Trunc,
            Conversion::Unsigned => Opcode::ZExt,
            Conversion::Signed => Opcode::SExt,
            Conversion::FloatToFloat if to < from => Opcode::FPTrunc,
            Conversion::FloatToFloat => Opcode::FPExt,
            Conversion::SignedToFloat => Opcode::SIToFP,
            Conversion::UnsignedToFloat => Opcode::UIToFP,
            Conversion::FloatToUnsigned if to <= Scalar::I16 => return self.clamp_to_unsigned(value, to),
            Conversion::FloatToSignedExact => Opcode::FPToSI,
            Conversion::FloatToSigned => return saturate("llvm.fptosi.sat"),
            Conversion::FloatToUnsigned => return saturate("llvm.fptoui.sat"),
            Conversion::Bits => Opcode::BitCast,
        };
        Ok(self.builder().build_cast(opcode, value, ty, "")?)
    }

    /// As LLVM's saturating conversion to 8 or 16 bits, which it has no vector form of on x86-64.
    fn clamp_to_unsigned(&self, value: Value<'ctx>, to: Scalar) -> Result<Value<'ctx>> {
        let (builder, ty) = (self.builder(), self.unit.bits_type(to));
        let mut number = value.into_float_value();
        let most = f64::from((1u32 << ty.get_bit_width()) - 1);
        // A NaN fails the first test, and so becomes 0.
        for (is_inside, limit) in [(FloatPredicate::OGT, 0.0), (FloatPredicate::OLT, most)] {
            let limit = number.get_type().const_float(limit);
            let keeps = builder.build_float_compare(is_inside, number, limit, "")?;
            number = builder.build_select(keeps, number, limit, "")?.into_float_value();
        }
        let whole = builder.build_float_to_signed_int(number, self.unit.context.i32_type(), "")?;
        Ok(builder.build_int_truncate(whole, ty, "")?.into())
    }

    fn maths(&self, name: &str, operands: &[Operand]) -> Result<Value<'ctx>> {
        let args = operands.iter().map(|&operand| self.read(operand)).collect::<Result<Vec<_>>>()?;
        returned(self.unit.call_maths(name, self.body.scalar(operands[0]), &args)?)
    }

    /// Calls an intrinsic that is overloaded on the type of its first argument.
    fn intrinsic(&self, name: &str, args: &[Value<'ctx>]) -> Result<Value<'ctx>> {
        returned(self.unit.call_intrinsic(name, &[args[0].get_type()], args)?)
    }
}

fn returned(call: CallSiteValue<'_>) -> Result<Value<'_>> {
    call.try_as_basic_value().basic().ok_or_else(|| Error("an intrinsic gave no result".to_owned()))
}

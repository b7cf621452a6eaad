//! That each operation is given the scalars that it takes, and each call those of its callee's signature.

use super::{Checked, Stage, require};
use crate::ir::*;
use crate::module::{Module, RoutineKind};

pub fn check(module: &Module, stage: Stage, function: &Function, body: &Body) -> Checked {
    let types = Types { module, stage, body };
    let params = &function.signature.params;
    require(types.are((0..params.len() as u32).map(|index| LocalId(index).into()), params), || {
        "its first locals are not its parameters".into()
    })?;
    for (index, block) in body.blocks.iter().enumerate() {
        for Statement { inst, .. } in &block.statements {
            require(types.inst_fits(inst), || format!("the types do not fit in `{inst}` in b{index}"))?;
            require(stage == Stage::BeforeRoots || !matches!(inst, Inst::Heap(_)), || {
                format!("`{inst}` is left in b{index}")
            })?;
        }
        require(types.terminator_fits(&block.terminator, function), || {
            format!("the types do not fit in `{}` in b{index}", block.terminator)
        })?;
    }
    let mut wrong = None;
    body.operands(|&operand| wrong = wrong.or((!types.is_well_formed(operand)).then_some(operand)));
    wrong.map_or(Ok(()), |operand| Err(format!("the constant `{operand}` is too wide, or is not defined")))
}

struct Types<'a> {
    module: &'a Module,
    stage: Stage,
    body: &'a Body,
}

impl Types<'_> {
    fn is(&self, operand: impl Into<Operand>, scalar: Scalar) -> bool {
        self.body.scalar(operand.into()).is_like(scalar)
    }

    fn are(&self, operands: impl ExactSizeIterator<Item = Operand>, scalars: &[Scalar]) -> bool {
        operands.len() == scalars.len() && operands.zip(scalars).all(|(operand, &scalar)| self.is(operand, scalar))
    }

    fn is_well_formed(&self, operand: Operand) -> bool {
        match operand.as_constant() {
            Some(Constant::Bits(scalar, bits)) => Operand::bits(scalar, bits) == operand,
            Some(Constant::Address(symbol)) => {
                self.module.statics.get(symbol).is_some() || self.module.routines.contains_key(&symbol)
            }
            None => true,
        }
    }

    fn inst_fits(&self, inst: &Inst) -> bool {
        use Scalar::*;
        match *inst {
            Inst::Assign(local, ref rvalue) => self.rvalue_fits(rvalue, self.body.scalar(local.into())),
            Inst::Overflowing { result, overflowed, op, left, right, .. } => {
                let scalar = self.body.scalar(result.into());
                matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul)
                    && scalar.is_integer()
                    && self.are([left, right, overflowed.into()].into_iter(), &[scalar, scalar, Bool])
            }
            Inst::Store(memory, value) => self.memory_fits(memory, self.body.scalar(value)),
            Inst::Copy { to, from, bytes } => self.are([to, from, bytes].into_iter(), &[Ptr, Ptr, I64]),
            Inst::Call { ref results, callee: Callee::Direct(callee), ref args } => {
                self.call_fits(callee, args, results)
            }
            Inst::Call { callee: Callee::Indirect(address), .. } | Inst::Prefetch(address) => self.is(address, Ptr),
            Inst::Guard { failed, handler, ref args } => {
                self.is(failed, Bool)
                    && self.call_fits(handler, args, &[])
                    && self.module.routines[&handler].function.never_returns
            }
            Inst::Heap(HeapOp::New { result, .. }) => self.body.scalar(result.into()) == Ref,
            Inst::Heap(HeapOp::Barrier { base, value, .. }) => self.is(base, Ptr) && self.is(value, Ref),
        }
    }

    fn call_fits(&self, callee: Symbol, args: &[Operand], results: &[LocalId]) -> bool {
        let Some(callee) = self.module.routines.get(&callee) else { return false };
        let signature = &callee.function.signature;
        // An allocator's signature has the shadow stack before any call passes it.
        let unpassed = usize::from(self.stage == Stage::BeforeRoots && callee.kind == RoutineKind::Allocator);
        self.are(args.iter().copied(), &signature.params[..signature.params.len() - unpassed])
            && self.are(results.iter().map(|&local| local.into()), &signature.results)
    }

    fn memory_fits(&self, memory: Memory, scalar: Scalar) -> bool {
        self.is(memory.base, Scalar::Ptr)
            && match memory.holds {
                Holds::Anything => true,
                Holds::NonNull | Holds::Object(_) => scalar.is_pointer(),
                Holds::Length | Holds::AtLeast(_) => scalar == Scalar::I64,
                Holds::Within(..) => scalar.is_integer(),
            }
    }

    fn rvalue_fits(&self, rvalue: &Rvalue, result: Scalar) -> bool {
        match *rvalue {
            Rvalue::Use(operand) => self.is(operand, result),
            Rvalue::Unary(op, operand) => self.is(operand, result) && unary_takes(op, result),
            Rvalue::Binary(op, left, right) => {
                self.is(left, result) && self.is(right, result) && binary_takes(op, result)
            }
            Rvalue::Compare(comparison, left, right) => {
                let scalar = self.body.scalar(left);
                result == Scalar::Bool && self.is(right, scalar) && comparison_takes(comparison, scalar)
            }
            Rvalue::Convert(conversion, operand) => converts(conversion, self.body.scalar(operand), result),
            Rvalue::Select { condition, then, otherwise } => {
                self.are([condition, then, otherwise].into_iter(), &[Scalar::Bool, result, result])
            }
            Rvalue::IsShared(address) => result == Scalar::Bool && self.is(address, Scalar::Ptr),
            Rvalue::Load(memory) => self.memory_fits(memory, result),
            Rvalue::Offset { base, index, .. } => {
                result.is_pointer() && self.is(base, Scalar::Ptr) && self.is(index, Scalar::I64)
            }
        }
    }

    fn terminator_fits(&self, terminator: &Terminator, function: &Function) -> bool {
        match terminator {
            Terminator::Jump(_) | Terminator::Unreachable => true,
            Terminator::Branch { condition, .. } => self.is(*condition, Scalar::Bool),
            Terminator::Switch { value, cases, .. } => {
                let scalar = self.body.scalar(*value);
                let mut bits: Vec<u64> = cases.iter().map(|case| case.0).collect();
                bits.sort_unstable();
                scalar.is_integer()
                    && bits.is_sorted_by(|a, b| a < b)
                    && bits.last().is_none_or(|&last| Operand::bits(scalar, last).as_bits() == Some(last))
            }
            Terminator::Return(values) => {
                !function.never_returns && self.are(values.iter().copied(), &function.signature.results)
            }
        }
    }
}

fn unary_takes(op: UnaryOp, scalar: Scalar) -> bool {
    use UnaryOp::*;
    match op {
        Not => scalar.is_integer() || scalar == Scalar::Bool,
        CountOnes | LeadingZeros | TrailingZeros => scalar.is_integer(),
        Neg | Abs | Sqrt | Floor | Ceil | Round | Trunc | Sin | Cos | Tan | Exp | Ln => scalar.is_float(),
    }
}

fn binary_takes(op: BinaryOp, scalar: Scalar) -> bool {
    use BinaryOp::*;
    match op {
        Add | Sub | Mul | Div | Rem => scalar.is_integer() || scalar.is_float(),
        And | Or | Xor => scalar.is_integer() || scalar == Scalar::Bool,
        AddExact | SubExact | MulExact => scalar.is_integer(),
        UnsignedDiv | UnsignedRem | Shl | Shr | UnsignedShr | RotateLeft | MulHigh => scalar.is_integer(),
        Pow | Atan2 => scalar.is_float(),
    }
}

fn comparison_takes(comparison: Comparison, scalar: Scalar) -> bool {
    match comparison {
        Comparison::Eq | Comparison::Ne => true,
        Comparison::Lt | Comparison::Le => scalar.is_integer() || scalar.is_float(),
        Comparison::UnsignedLt | Comparison::UnsignedLe => !scalar.is_float(),
    }
}

fn converts(conversion: Conversion, from: Scalar, to: Scalar) -> bool {
    use Conversion::*;
    match conversion {
        Unsigned => !from.is_float() && !to.is_float(),
        Signed => from.is_integer() && (to.is_integer() || to == Scalar::Bool),
        SignedToFloat => from.is_integer() && to.is_float(),
        UnsignedToFloat => (from.is_integer() || from == Scalar::Bool) && to.is_float(),
        FloatToSigned | FloatToUnsigned | FloatToSignedExact => from.is_float() && to.is_integer(),
        FloatToFloat => from.is_float() && to.is_float(),
        Bits => {
            from.width() == to.width() && (from.is_float() && to.is_integer() || from.is_integer() && to.is_float())
        }
    }
}

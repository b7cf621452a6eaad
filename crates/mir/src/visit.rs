//! Uniform access to what instructions read, write and jump to.

use smallvec::SmallVec;

use crate::ir::*;

/// Defines a visitor of operands twice, for shared and for mutable references.
macro_rules! operand_visitors {
    ($name:ident, $($mutable:tt)?) => {
        impl Rvalue {
            pub fn $name(&$($mutable)? self, mut visit: impl FnMut(&$($mutable)? Operand)) {
                match self {
                    Self::Use(a) | Self::Unary(_, a) | Self::Convert(_, a) | Self::IsShared(a) => visit(a),
                    Self::Load(Memory { base, .. }) => visit(base),
                    Self::Binary(_, a, b) | Self::Compare(_, a, b) | Self::Offset { base: a, index: b, .. } => {
                        [a, b].into_iter().for_each(visit)
                    }
                    Self::Select { condition, then, otherwise } => {
                        [condition, then, otherwise].into_iter().for_each(visit)
                    }
                }
            }
        }

        impl Inst {
            pub fn $name(&$($mutable)? self, mut visit: impl FnMut(&$($mutable)? Operand)) {
                match self {
                    Self::Assign(_, rvalue) => rvalue.$name(visit),
                    Self::Prefetch(a) => visit(a),
                    Self::Overflowing { left: a, right: b, .. }
                    | Self::Store(Memory { base: a, .. }, b)
                    | Self::Heap(HeapOp::Barrier { base: a, value: b, .. }) => [a, b].into_iter().for_each(visit),
                    Self::Copy { to, from, bytes } => [to, from, bytes].into_iter().for_each(visit),
                    Self::Call { callee: Callee::Direct(_), args, .. } => args.into_iter().for_each(visit),
                    Self::Call { callee: Callee::Indirect(first), args, .. } | Self::Guard { failed: first, args, .. } => {
                        std::iter::once(first).chain(args).for_each(visit)
                    }
                    Self::Heap(HeapOp::New { fields, .. }) => {
                        fields.into_iter().for_each(|Field { value, .. }| visit(value))
                    }
                }
            }
        }

        impl Terminator {
            pub fn $name(&$($mutable)? self, mut visit: impl FnMut(&$($mutable)? Operand)) {
                match self {
                    Self::Branch { condition: a, .. } | Self::Switch { value: a, .. } => visit(a),
                    Self::Return(values) => values.into_iter().for_each(visit),
                    Self::Jump(_) | Self::Unreachable => {}
                }
            }
        }
    };
}

operand_visitors!(operands,);
operand_visitors!(operands_mut, mut);

impl Inst {
    /// The locals that it assigns.
    #[inline]
    pub fn results(&self) -> SmallVec<[LocalId; 2]> {
        match self {
            Self::Assign(result, _) | Self::Heap(HeapOp::New { result, .. }) => {
                SmallVec::from_buf_and_len([*result; 2], 1)
            }
            Self::Overflowing { result, overflowed, .. } => SmallVec::from_buf([*result, *overflowed]),
            Self::Call { results, .. } => SmallVec::from_slice(results),
            _ => SmallVec::new(),
        }
    }

    pub fn results_mut(&mut self, mut visit: impl FnMut(&mut LocalId)) {
        match self {
            Self::Assign(result, _) | Self::Heap(HeapOp::New { result, .. }) => visit(result),
            Self::Overflowing { result, overflowed, .. } => [result, overflowed].into_iter().for_each(visit),
            Self::Call { results, .. } => results.iter_mut().for_each(visit),
            _ => {}
        }
    }

    /// Whether it may be dropped when nothing reads its results.
    pub(crate) fn is_pure(&self) -> bool {
        matches!(self, Self::Assign(..) | Self::Overflowing { .. } | Self::Heap(HeapOp::New { .. }))
    }

    pub fn direct_callee(&self) -> Option<Symbol> {
        match *self {
            Self::Call { callee: Callee::Direct(symbol), .. } | Self::Guard { handler: symbol, .. } => Some(symbol),
            _ => None,
        }
    }
}

impl Comparison {
    /// For integers: what holds, with the sides exchanged, where this does not.
    pub(crate) fn negated(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Lt => Self::Le,
            Self::Le => Self::Lt,
            Self::UnsignedLt => Self::UnsignedLe,
            Self::UnsignedLe => Self::UnsignedLt,
        }
    }
}

impl BinaryOp {
    /// Each operation that wraps, with its form that is known not to.
    const EXACT_FORMS: [(Self, Self); 3] =
        [(Self::Add, Self::AddExact), (Self::Sub, Self::SubExact), (Self::Mul, Self::MulExact)];

    /// Any other than `Add`, `Sub` and `Mul` stays as it is.
    pub(crate) fn exact(self) -> Self {
        Self::EXACT_FORMS.into_iter().find(|forms| forms.0 == self).map_or(self, |forms| forms.1)
    }

    /// The reverse of [`Self::exact`].
    pub(crate) fn wrapping(self) -> Self {
        Self::EXACT_FORMS.into_iter().find(|forms| forms.1 == self).map_or(self, |forms| forms.0)
    }

    pub(crate) fn is_exact(self) -> bool {
        self.wrapping() != self
    }
}

impl Terminator {
    #[inline]
    pub fn successors(&self) -> SmallVec<[BlockId; 2]> {
        match self {
            Self::Jump(target) => SmallVec::from_buf_and_len([*target; 2], 1),
            Self::Branch { then, otherwise, .. } => SmallVec::from_buf([*then, *otherwise]),
            Self::Switch { cases, otherwise, .. } => cases.iter().map(|case| case.1).chain([*otherwise]).collect(),
            Self::Return(_) | Self::Unreachable => SmallVec::new(),
        }
    }

    pub fn successors_mut(&mut self, mut visit: impl FnMut(&mut BlockId)) {
        match self {
            Self::Jump(target) => visit(target),
            Self::Branch { then, otherwise, .. } => [then, otherwise].into_iter().for_each(visit),
            Self::Switch { cases, otherwise, .. } => {
                cases.iter_mut().map(|case| &mut case.1).chain([otherwise]).for_each(visit)
            }
            Self::Return(_) | Self::Unreachable => {}
        }
    }
}

impl Body {
    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.iter().flat_map(|block| &block.statements).map(|statement| &statement.inst)
    }

    pub fn insts_mut(&mut self) -> impl Iterator<Item = &mut Inst> {
        self.blocks.iter_mut().flat_map(|block| &mut block.statements).map(|statement| &mut statement.inst)
    }

    pub fn operands(&self, mut visit: impl FnMut(&Operand)) {
        for block in &self.blocks {
            block.statements.iter().for_each(|statement| statement.inst.operands(&mut visit));
            block.terminator.operands(&mut visit);
        }
    }

    /// The parts of variables are among them.
    pub fn operands_mut(&mut self, mut visit: impl FnMut(&mut Operand)) {
        for block in &mut self.blocks {
            block.statements.iter_mut().for_each(|statement| statement.inst.operands_mut(&mut visit));
            block.terminator.operands_mut(&mut visit);
        }
        self.variables.iter_mut().flat_map(|variable| &mut variable.parts).flatten().for_each(visit);
    }

    /// Every function and static that it names, with repeats.
    pub(crate) fn symbols(&self, mut visit: impl FnMut(Symbol)) {
        self.insts().filter_map(Inst::direct_callee).for_each(&mut visit);
        self.operands(|operand| operand.as_address().into_iter().for_each(&mut visit));
    }

    pub(crate) fn predecessors(&self) -> Vec<SmallVec<[usize; 2]>> {
        let mut predecessors = vec![SmallVec::new(); self.blocks.len()];
        for (index, block) in self.blocks.iter().enumerate() {
            block.terminator.successors().iter().for_each(|next| predecessors[next.0 as usize].push(index));
        }
        predecessors
    }

    /// Puts the blocks in the order of their `keys`, and those with the same key in the order that they had.
    pub(crate) fn sort_blocks_by(&mut self, keys: &[usize]) {
        let mut sorted = Vec::from_iter(std::mem::take(&mut self.blocks).into_iter().enumerate());
        sorted.sort_by_key(|(old, _)| keys[*old]);
        let mut moved = vec![BlockId(0); sorted.len()];
        (0..).zip(&sorted).for_each(|(new, (old, _))| moved[*old] = BlockId(new));
        self.blocks = sorted.into_iter().map(|(_, block)| block).collect();
        self.blocks.iter_mut().for_each(|block| block.terminator.successors_mut(|to| *to = moved[to.0 as usize]));
    }

    pub(crate) fn new_local(&mut self, scalar: Scalar) -> LocalId {
        self.locals.push(Local { scalar, single: false });
        LocalId(self.locals.len() as u32 - 1)
    }

    /// Replaces every mention of each local.
    pub(crate) fn rename_locals(&mut self, rename: impl Fn(LocalId) -> LocalId) {
        self.operands_mut(|operand| {
            if let Operand::Local(local) = operand {
                *local = rename(*local);
            }
        });
        self.insts_mut().for_each(|inst| inst.results_mut(|local| *local = rename(*local)));
    }
}

impl Operand {
    pub(crate) const NULL: Operand = Operand::Constant(Constant::Bits(Scalar::Ref, 0));

    pub(crate) fn bits(scalar: Scalar, bits: u64) -> Self {
        Self::Constant(Constant::Bits(scalar, bits & (u64::MAX >> (64 - scalar.width()))))
    }

    pub(crate) fn int(value: i64) -> Self {
        Self::bits(Scalar::I64, value as u64)
    }

    pub(crate) fn bool(value: bool) -> Self {
        Self::bits(Scalar::Bool, value.into())
    }

    pub(crate) fn float(scalar: Scalar, value: f64) -> Self {
        Self::bits(scalar, if scalar == Scalar::F32 { (value as f32).to_bits().into() } else { value.to_bits() })
    }

    pub(crate) fn address(symbol: Symbol) -> Self {
        Self::Constant(Constant::Address(symbol))
    }

    pub(crate) fn as_bits(self) -> Option<u64> {
        if let Self::Constant(Constant::Bits(_, bits)) = self { Some(bits) } else { None }
    }

    pub(crate) fn as_local(self) -> Option<LocalId> {
        if let Self::Local(local) = self { Some(local) } else { None }
    }

    pub(crate) fn as_address(self) -> Option<Symbol> {
        if let Self::Constant(Constant::Address(symbol)) = self { Some(symbol) } else { None }
    }

    pub(crate) fn as_constant(self) -> Option<Constant> {
        if let Self::Constant(constant) = self { Some(constant) } else { None }
    }
}

impl From<LocalId> for Operand {
    fn from(local: LocalId) -> Self {
        Self::Local(local)
    }
}

impl Scalar {
    /// In bits. A pointer counts as the widest that any target has.
    pub(crate) fn width(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::I8 => 8,
            Self::I16 => 16,
            Self::I32 | Self::F32 => 32,
            Self::I64 | Self::F64 | Self::Ptr | Self::Ref => 64,
        }
    }

    pub fn integer(bytes: u32) -> Self {
        match bytes {
            1 => Self::I8,
            2 => Self::I16,
            4 => Self::I32,
            _ => Self::I64,
        }
    }
}

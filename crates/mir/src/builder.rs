//! Appends instructions to a body, folding constants on the way.

use std::sync::LazyLock;

use smallvec::SmallVec;

use crate::fold;
use crate::ir::*;

/// After a terminator, nothing may be added until [`Builder::enter`] has found a block that is reached.
pub struct Builder {
    pub body: Body,
    /// Given to what is added next.
    pub position: Position,
    current: BlockId,
    /// For each block that is reached, the scope that all paths to it share.
    reached: Vec<Option<ScopeId>>,
}

impl Builder {
    pub fn new() -> Self {
        let body = Body { blocks: vec![Block::default()], ..Body::default() };
        Self { body, position: Position::default(), current: BlockId(0), reached: vec![Some(ScopeId::FUNCTION)] }
    }

    /// Goes on with a body all of whose blocks are reached.
    pub fn resume(body: Body) -> Self {
        let reached = vec![Some(ScopeId::FUNCTION); body.blocks.len()];
        Self { reached, body, position: Position::default(), current: BlockId(0) }
    }

    pub fn local(&mut self, scalar: Scalar) -> LocalId {
        self.body.new_local(scalar)
    }

    /// A local that may be assigned again.
    pub fn variable(&mut self, first: Operand) -> LocalId {
        let local = self.local(self.scalar(first));
        self.assign(local, first);
        local
    }

    /// As [`Self::variable`], but it has that constant from the function's start, so any path may read it.
    pub fn variable_from_start(&mut self, first: Operand) -> LocalId {
        let local = self.local(self.scalar(first));
        let inst = Inst::Assign(local, Rvalue::Use(first));
        self.body.blocks[0].statements.push(Statement { inst, position: Position::default() });
        local
    }

    pub fn scalar(&self, operand: Operand) -> Scalar {
        self.body.scalar(operand)
    }

    pub fn block(&mut self) -> BlockId {
        self.body.blocks.push(Block::default());
        self.reached.push(None);
        BlockId(self.reached.len() as u32 - 1)
    }

    /// Goes on in `block`, if anything so far jumps to it.
    pub fn enter(&mut self, block: BlockId) -> Option<()> {
        self.current = block;
        self.reached[block.0 as usize].map(|scope| self.position.scope = scope)
    }

    pub fn push(&mut self, inst: Inst) {
        self.body.blocks[self.current.0 as usize].statements.push(Statement { inst, position: self.position });
    }

    pub fn assign(&mut self, local: LocalId, value: Operand) {
        self.push(Inst::Assign(local, Rvalue::Use(value)));
    }

    pub fn compute(&mut self, scalar: Scalar, rvalue: Rvalue) -> Operand {
        fold::rvalue(scalar, &rvalue).unwrap_or_else(|| {
            let local = self.local(scalar);
            self.push(Inst::Assign(local, rvalue));
            local.into()
        })
    }

    pub fn unary(&mut self, op: UnaryOp, operand: Operand) -> Operand {
        self.compute(self.scalar(operand), Rvalue::Unary(op, operand))
    }

    pub fn binary(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Operand {
        self.compute(self.scalar(left), Rvalue::Binary(op, left, right))
    }

    pub fn compare(&mut self, op: Comparison, left: Operand, right: Operand) -> Operand {
        self.compute(Scalar::Bool, Rvalue::Compare(op, left, right))
    }

    /// Compares with a constant of the operand's own type.
    pub fn compare_bits(&mut self, op: Comparison, left: Operand, bits: u64) -> Operand {
        self.compare(op, left, Operand::bits(self.scalar(left), bits))
    }

    pub fn select(&mut self, condition: Operand, then: Operand, otherwise: Operand) -> Operand {
        self.compute(self.scalar(then), Rvalue::Select { condition, then, otherwise })
    }

    pub fn convert(&mut self, conversion: Conversion, operand: Operand, to: Scalar) -> Operand {
        let from = self.scalar(operand);
        if from == to {
            operand
        } else if from.is_pointer() && to.is_pointer() {
            let local = self.local(to);
            self.assign(local, operand);
            local.into()
        } else {
            self.compute(to, Rvalue::Convert(conversion, operand))
        }
    }

    /// The same bits as another type, dropping high ones or adding zeros.
    pub fn reinterpret(&mut self, operand: Operand, to: Scalar) -> Operand {
        let from = self.scalar(operand);
        if from == to {
            return operand;
        }
        let plain = |scalar: Scalar| if scalar.is_float() { Scalar::integer(scalar.width() / 8) } else { scalar };
        let bits = self.convert(Conversion::Bits, operand, plain(from));
        let resized = self.convert(Conversion::Unsigned, bits, plain(to));
        self.convert(Conversion::Bits, resized, to)
    }

    /// The wrapped result, and whether it overflowed.
    pub fn overflowing(&mut self, op: BinaryOp, signed: bool, left: Operand, right: Operand) -> (Operand, Operand) {
        if let Some((result, overflowed)) = fold::overflowing(op, signed, left, right) {
            return (result, Operand::bool(overflowed));
        }
        let (result, overflowed) = (self.local(self.scalar(left)), self.local(Scalar::Bool));
        self.push(Inst::Overflowing { result, overflowed, op, signed, left, right });
        (result.into(), overflowed.into())
    }

    /// A pointer into the object at `base`. Unless it is a `Ref`, it must not be used after an allocation.
    pub fn offset(&mut self, scalar: Scalar, base: Operand, index: Operand, stride: u32) -> Operand {
        self.compute(scalar, Rvalue::Offset { base, index, stride, in_bounds: true })
    }

    pub fn load(&mut self, scalar: Scalar, memory: Memory) -> Operand {
        self.compute(scalar, Rvalue::Load(memory))
    }

    pub fn call(&mut self, callee: Callee, args: Vec<Operand>, results: &[Scalar]) -> Operands {
        let results: SmallVec<[LocalId; 2]> = results.iter().map(|&scalar| self.local(scalar)).collect();
        let operands = results.iter().map(|&local| local.into()).collect();
        self.push(Inst::Call { results, callee, args });
        operands
    }

    pub fn terminate(&mut self, terminator: Terminator) {
        let terminator = fold::destination(&terminator).map_or(terminator, Terminator::Jump);
        for next in terminator.successors() {
            let shared = self.reached[next.0 as usize].get_or_insert(self.position.scope);
            *shared = self.body.common_scope(*shared, self.position.scope);
        }
        let block = &mut self.body.blocks[self.current.0 as usize];
        (block.terminator, block.position) = (terminator, self.position);
    }

    pub fn jump(&mut self, target: BlockId) {
        self.terminate(Terminator::Jump(target));
    }

    /// Ends the block and goes on in a new one, which later code can jump back to.
    pub fn loop_head(&mut self) -> BlockId {
        let head = self.block();
        self.jump(head);
        self.current = head;
        head
    }

    pub fn branch(&mut self, condition: Operand, then: BlockId, otherwise: BlockId) {
        self.terminate(Terminator::Branch { condition, then, otherwise, expected: None });
    }

    /// Goes on if `condition` holds, and else jumps to `otherwise`.
    pub fn require(&mut self, condition: Operand, otherwise: BlockId) -> Option<()> {
        let then = self.block();
        self.branch(condition, then, otherwise);
        self.enter(then)
    }

    /// `value` may also be a `Bool` or a pointer.
    pub fn switch(&mut self, value: Operand, cases: Vec<(u64, BlockId)>, otherwise: BlockId) {
        if self.scalar(value) == Scalar::Bool {
            let target = |bits| cases.iter().find(|case| case.0 == bits).map_or(otherwise, |case| case.1);
            self.branch(value, target(1), target(0));
        } else if let [(bits, then)] = cases[..] {
            let equal = self.compare_bits(Comparison::Eq, value, bits);
            self.branch(equal, then, otherwise);
        } else {
            let value = if self.scalar(value).is_pointer() { self.reinterpret(value, Scalar::I64) } else { value };
            self.terminate(Terminator::Switch { value, cases, otherwise });
        }
    }

    /// Ends the block in a place that is never reached.
    pub fn unreachable<T>(&mut self) -> Option<T> {
        self.terminate(Terminator::Unreachable);
        None
    }
}

impl Memory {
    pub(crate) fn at(base: Operand, offset: u32, alias: Alias) -> Self {
        Self { base, offset, alias, holds: Holds::Anything }
    }
}

impl Alias {
    pub(crate) fn named(class: &str) -> Self {
        Self::Class(Symbol::new(class))
    }

    pub(crate) fn shadow_stack() -> Self {
        static CLASS: LazyLock<Alias> = LazyLock::new(|| Alias::named("shadow stack"));
        *CLASS
    }

    /// Whether it is the class of some part of the elements of buffers.
    pub(crate) fn is_element(self) -> bool {
        matches!(self, Self::Class(class) if class.as_str().starts_with("element "))
    }

    /// The class of all that is written only when its object is made.
    pub(crate) fn immutable() -> Self {
        static CLASS: LazyLock<Alias> = LazyLock::new(|| Alias::named("immutable"));
        *CLASS
    }
}

//! Allocation: a bump of the shape's cursor, or a call of the runtime when that passes the limit.

use super::Placer;
use crate::Request;
use crate::builder::Builder;
use crate::ir::*;
use crate::module::{Facts, Module, Routine, RoutineKind};
use crate::statics::run_of;

/// Defines `dino.new(shape, size, shadow stack)`, if anything allocates. In a parallel build the run follows the shape.
pub fn define_shared(module: &mut Module, request: &Request) -> Option<Symbol> {
    let allocate = module.allocate?;
    let mut code = Builder::new();
    let shape = code.local(Scalar::Ptr).into();
    let run = request.is_parallel().then(|| code.local(Scalar::Ptr).into());
    let (size, shadow_stack) = (code.local(Scalar::I64).into(), code.local(Scalar::Ptr).into());
    let params = code.body.locals.iter().map(|param| param.scalar).collect();
    let result = code.local(Scalar::Ref);
    let (slow, done) = bump(&mut code, module, request.target, result, run.unwrap_or(shape), size);
    code.enter(slow);
    code.push(Inst::Call {
        results: [result].as_slice().into(),
        callee: Callee::Direct(allocate),
        args: arguments(shape, run, &[shadow_stack]),
    });
    code.jump(done);
    code.enter(done);
    code.terminate(Terminator::Return([result.into()].as_slice().into()));

    let symbol = Symbol::new("dino.new");
    let signature = Signature { convention: Convention::Dino, params, results: vec![Scalar::Ref] };
    let mut routine = Routine::new(symbol, signature, request.linking);
    (routine.kind, routine.facts) = (RoutineKind::Allocator, Facts::OF_ALLOCATOR);
    routine.function.body = Some(code.body);
    module.routines.insert(symbol, routine);
    Some(symbol)
}

impl Placer<'_> {
    pub(super) fn allocate(&mut self, result: LocalId, shape: Symbol, fields: &[Field], live: &[LocalId]) {
        let size = Operand::int(self.module.statics.shape_of(shape).size.into());
        let (shape, run) = (Operand::address(shape), self.has_runs.then(|| Operand::address(run_of(shape))));
        let object = if let Some(shared) = self.shared_allocation {
            let free = self.save_for_call(live);
            self.code.call(Callee::Direct(shared), arguments(shape, run, &[size, free]), &[Scalar::Ref])[0]
        } else {
            let object = self.code.local(Scalar::Ref);
            let (slow, done) = bump(&mut self.code, self.module, self.target, object, run.unwrap_or(shape), size);
            self.code.enter(slow);
            let fast_frame = self.frame.clone();
            let allocate = self.module.allocate.expect("whoever emits an allocation declares its function");
            let args = arguments(shape, run, &[self.save_for_call(live)]);
            self.code.push(Inst::Call { results: [object].as_slice().into(), callee: Callee::Direct(allocate), args });
            self.frame.meet(&fast_frame);
            self.code.jump(done);
            self.code.enter(done);
            object.into()
        };
        for field in fields {
            self.code.push(Inst::Store(Memory::at(object, field.offset, field.alias), field.value));
        }
        self.code.assign(result, object);
    }
}

fn arguments(shape: Operand, run: Option<Operand>, rest: &[Operand]) -> Vec<Operand> {
    [&[shape], run.as_slice(), rest].concat()
}

/// Emits the fast path. Gives the block of the slow one, which is left to the caller, and the block after both.
fn bump(
    code: &mut Builder,
    module: &Module,
    target: &Target,
    result: LocalId,
    run: Operand,
    size: Operand,
) -> (BlockId, BlockId) {
    let word = |index| Memory::at(run, index * target.pointer_bytes, Alias::named("allocator"));
    let (cursor, limit) = (word(module.statics.shape_words.cursor), word(module.statics.shape_words.limit));
    let (object, limit) = (code.load(Scalar::Ptr, cursor), code.load(Scalar::Ptr, limit));
    let next = code.compute(Scalar::Ptr, Rvalue::Offset { base: object, index: size, stride: 1, in_bounds: false });
    let condition = code.compare(Comparison::UnsignedLe, next, limit);
    let (fast, slow, done) = (code.block(), code.block(), code.block());
    code.terminate(Terminator::Branch { condition, then: fast, otherwise: slow, expected: Some(true) });
    code.enter(fast);
    code.push(Inst::Store(cursor, next));
    code.assign(result, object);
    code.jump(done);
    (slow, done)
}

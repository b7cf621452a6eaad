//! The intrinsics by which the runtime sees the shadow stack, and calls a function value on a stack that it can leave.

use dino_nir::symbols;

use super::{Emitter, Value};
use crate::ir::*;
use crate::module::{Facts, RoutineKind};

impl Emitter<'_, '_> {
    /// Any other task may run before it returns, so it counts as an allocator, and is handed the shadow stack.
    pub(super) fn call_marked(&mut self, function: &Value) {
        let symbol = self.call_support(symbols::CALL_MARKED, function.parts.to_vec());
        let routine = &mut self.cx.module.routines[&symbol];
        if routine.kind != RoutineKind::Allocator {
            (routine.kind, routine.facts) = (RoutineKind::Allocator, Facts::OF_ALLOCATOR);
            routine.function.signature.params.push(Scalar::Ptr);
        }
    }

    pub(super) fn call_at_top(&mut self, args: &[Value]) {
        self.call_support(symbols::CALL_AT_TOP, args.iter().flat_map(|arg| arg.parts.clone()).collect());
    }

    /// It counts as an allocator, so that the function is handed the shadow stack.
    pub(super) fn place_in_shadow_stack(&mut self, name: &str) -> Operand {
        let symbol = Symbol::new(name);
        let signature = Signature { params: vec![Scalar::Ptr], results: vec![Scalar::Ptr], ..Signature::default() };
        let routine = self.import(symbol, signature);
        (routine.kind, routine.facts) = (RoutineKind::Allocator, Facts::OF_ALLOCATOR);
        self.code.call(Callee::Direct(symbol), Vec::new(), &[Scalar::Ptr])[0]
    }

    /// The back end defines the function. Its first two parameters are the parts of a function value.
    fn call_support(&mut self, name: &str, args: Vec<Operand>) -> Symbol {
        let symbol = Symbol::new(name);
        let mut params = vec![Scalar::Ptr; args.len()];
        params[1] = Scalar::Ref;
        self.import(symbol, Signature { params, ..Signature::default() });
        self.code.call(Callee::Direct(symbol), args, &[]);
        symbol
    }
}

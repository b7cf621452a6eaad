//! The checks that parallel code changes only what it has made: leaving out those that cannot fail, and making calls
//! of the runtime of the rest.

use crate::ir::*;
use crate::module::Module;

pub fn expand(module: &mut Module) {
    let Some(tests) = module.owner_tests else { return };
    let Module { routines, statics, .. } = module;
    for function in routines.values_mut().map(|routine| &mut routine.function) {
        let Some(body) = &mut function.body else { continue };
        for inst in body.insts_mut() {
            let Inst::Assign(result, Rvalue::IsShared(target)) = *inst else { continue };
            let call = |callee, args| Inst::Call { results: [result].as_slice().into(), callee, args };
            *inst = match target.as_constant() {
                None => call(Callee::Direct(tests.of_object), vec![target]),
                Some(Constant::Address(symbol)) if statics.get(symbol).is_some_and(|it| it.mutable) => {
                    call(Callee::Direct(tests.of_global), Vec::new())
                }
                // Such as the empty buffer.
                Some(_) => Inst::Assign(result, Rvalue::Use(Operand::bool(false))),
            };
        }
    }
}

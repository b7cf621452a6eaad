//! The checks that parallel code changes only what it has made: leaving out those that cannot fail, and making calls
//! of the runtime of the rest.

mod fresh;
mod reach;

pub use self::fresh::simplify;
pub use self::reach::remove_outside_parallel_code;
use crate::ir::*;
use crate::module::{Module, PARALLEL_CODE};

/// Also takes away the marks of parallel code.
pub fn expand(module: &mut Module) {
    let (tests, mark) = (module.owner_tests, Symbol::new(PARALLEL_CODE));
    if tests.is_none() && !module.routines.contains_key(&mark) {
        return;
    }
    let Module { routines, statics, .. } = module;
    for inst in routines.values_mut().flat_map(|routine| &mut routine.function.body).flat_map(Body::insts_mut) {
        match (&*inst, tests) {
            (Inst::Call { results, callee, args }, _) if *callee == Callee::Direct(mark) => {
                *inst = Inst::Assign(results[0], Rvalue::Use(args[0]));
            }
            (&Inst::Assign(result, Rvalue::IsShared(target)), Some(tests)) => {
                let call = |callee, args| Inst::Call { results: [result].as_slice().into(), callee, args };
                *inst = match target.as_constant() {
                    None => call(Callee::Direct(tests.of_object), vec![target]),
                    Some(Constant::Address(symbol)) if statics.get(symbol).is_some_and(|it| it.mutable) => {
                        call(Callee::Direct(tests.of_global), Vec::new())
                    }
                    // Such as the empty buffer.
                    Some(_) => Inst::Assign(result, NOT_SHARED),
                };
            }
            _ => {}
        }
    }
}

const NOT_SHARED: Rvalue = Rvalue::Use(Operand::Constant(Constant::Bits(Scalar::Bool, 0)));

fn has_tests(body: &Body) -> bool {
    body.insts().any(|inst| matches!(inst, Inst::Assign(_, Rvalue::IsShared(_))))
}

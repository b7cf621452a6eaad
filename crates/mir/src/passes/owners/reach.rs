//! Code that no parallel work can reach needs no checks.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{NOT_SHARED, has_tests};
use crate::ir::*;
use crate::module::{Module, PARALLEL_CODE, RoutineKind};
use crate::passes::{cleanup, units};

/// The numbers of parameters and of results, which a call through a value shares with all that it can call.
type Arity = (usize, usize);

/// The module must be a whole program.
pub fn remove_outside_parallel_code(module: &mut Module) {
    if module.owner_tests.is_none() {
        return;
    }
    let parallel = parallel_code(module);
    for (_, routine) in module.routines.iter_mut().filter(|(symbol, _)| !parallel.contains(symbol)) {
        let Some(body) = routine.function.body.as_mut().filter(|body| has_tests(body)) else { continue };
        for inst in body.insts_mut() {
            if let Inst::Assign(_, rvalue @ Rvalue::IsShared(_)) = inst {
                *rvalue = NOT_SHARED;
            }
        }
        cleanup::function(&mut routine.function);
    }
}

fn parallel_code(module: &Module) -> FxHashSet<Symbol> {
    let (mark, live) = (Callee::Direct(Symbol::new(PARALLEL_CODE)), units::reached(module));
    let bodies = || live.iter().flat_map(|symbol| &module.routines[symbol].function.body);
    let mut values: FxHashMap<Arity, Vec<Symbol>> = FxHashMap::default();
    let mut pending = Vec::new();
    for symbol in used_as_values(module, bodies()) {
        let routine = &module.routines[&symbol];
        let Signature { params, results, .. } = &routine.function.signature;
        values.entry((params.len(), results.len())).or_default().push(symbol);
        // C may keep one, and call it from parallel code.
        pending.extend((routine.kind == RoutineKind::Callback).then_some(symbol));
    }
    for inst in bodies().flat_map(Body::insts) {
        match inst {
            Inst::Call { callee, args, .. } if *callee == mark => match args[0].as_constant() {
                Some(Constant::Address(code)) => pending.push(code),
                _ => pending.extend(values.values().flatten()),
            },
            _ => {}
        }
    }
    let mut found = FxHashSet::default();
    while let Some(symbol) = pending.pop() {
        let body =
            module.routines.get(&symbol).and_then(|it| it.function.body.as_ref()).filter(|_| found.insert(symbol));
        for inst in body.into_iter().flat_map(Body::insts) {
            if let Inst::Call { callee: Callee::Indirect(_), args, results } = inst {
                pending.extend(values.remove(&(args.len(), results.len())).unwrap_or_default());
            }
            pending.extend(inst.direct_callee());
        }
    }
    found
}

/// The functions whose addresses the bodies name, or the statics that those name.
fn used_as_values<'a>(module: &Module, bodies: impl Iterator<Item = &'a Body>) -> FxHashSet<Symbol> {
    let (mut pending, mut seen) = (Vec::new(), FxHashSet::default());
    for body in bodies {
        body.operands(|operand| {
            if let Some(Constant::Address(symbol)) = operand.as_constant() {
                pending.push(symbol);
            }
        });
    }
    while let Some(symbol) = pending.pop() {
        if seen.insert(symbol) {
            pending.extend(module.statics.get(symbol).into_iter().flat_map(units::symbols_in));
        }
    }
    seen.retain(|symbol| module.routines.contains_key(symbol));
    seen
}

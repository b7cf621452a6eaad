//! Takes the hidden location away from the functions that only hand it to others that do not need it.

use super::spread;
use crate::ir::*;
use crate::module::Module;

pub fn remove_unused(module: &mut Module) {
    let routines = &mut module.routines;
    let mut users = Vec::new();
    let mut passers = vec![Vec::new(); routines.len()];
    for (index, routine) in routines.values().enumerate().filter(|it| it.1.facts.takes_location) {
        let Some(body) = &routine.function.body else {
            users.push(index);
            continue;
        };
        let location = Operand::Local(LocalId(routine.function.signature.params.len() as u32 - 1));
        let mut other_uses = 0;
        body.operands(|operand| other_uses += usize::from(*operand == location));
        for inst in body.insts() {
            if let Inst::Call { callee: Callee::Direct(callee), args, .. } = inst
                && let Some((callee, _, routine)) = routines.get_full(callee)
                && routine.facts.takes_location
                && args.last() == Some(&location)
            {
                passers[callee].push(index);
                other_uses -= 1;
            }
        }
        users.extend((other_uses > 0).then_some(index));
    }

    let needs = spread(users, &passers);
    let loses: rustc_hash::FxHashSet<Symbol> = routines
        .iter()
        .zip(needs)
        .filter(|((_, it), needs)| it.facts.takes_location && !needs)
        .map(|it| *it.0.0)
        .collect();
    for (symbol, routine) in routines {
        if loses.contains(symbol) {
            routine.facts.takes_location = false;
            routine.function.signature.params.pop();
            // Its local stays until the next cleanup, with nothing assigned to it.
            let location = routine.function.signature.params.len();
            routine.function.body.iter_mut().for_each(|body| body.locals[location].single = false);
        }
        for inst in routine.function.body.iter_mut().flat_map(Body::insts_mut) {
            if let Inst::Call { callee: Callee::Direct(callee), args, .. } = inst
                && loses.contains(callee)
            {
                args.pop();
            }
        }
    }
}

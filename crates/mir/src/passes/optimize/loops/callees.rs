//! What a loop may call, and still be optimised.

use rustc_hash::FxHashSet;

use crate::ir::*;
use crate::module::Module;
use crate::passes::effects::can_return;
use crate::passes::spread;

pub struct Callees {
    /// The functions that are rarely run, such as the one that makes a list grow.
    pub cold: FxHashSet<Symbol>,
    /// Those that only make new things: if they return, they have assigned no field, and no global but the collector's.
    pub makers: FxHashSet<Symbol>,
}

impl Callees {
    pub fn of(module: &Module) -> Self {
        let cold = module.routines.iter().filter(|(_, routine)| routine.function.inlining == Inlining::Cold);
        Self { cold: cold.map(|(&symbol, _)| symbol).collect(), makers: makers(module) }
    }
}

fn makers(module: &Module) -> FxHashSet<Symbol> {
    let (mut writers, mut callers) = (Vec::new(), vec![Vec::new(); module.routines.len()]);
    for (index, (symbol, routine)) in module.routines.iter().enumerate() {
        if module.buffer_allocators.contains(symbol) || module.bookkeepers.contains(symbol) {
            continue;
        }
        writers.extend(routine.function.body.is_none().then_some(index));
        let blocks = routine.function.body.iter().flat_map(|body| body.blocks.iter().zip(can_return(body)));
        for Statement { inst, .. } in blocks.filter(|(_, returns)| *returns).flat_map(|(block, _)| &block.statements) {
            match *inst {
                Inst::Call { callee: Callee::Direct(callee), .. } => {
                    module.routines.get_index_of(&callee).into_iter().for_each(|callee| callers[callee].push(index))
                }
                Inst::Store(memory, _) if memory.alias.is_element() => {}
                Inst::Store(..) | Inst::Call { .. } => writers.push(index),
                _ => {}
            }
        }
    }
    module.routines.keys().zip(spread(writers, &callers)).filter(|(_, writes)| !writes).map(|it| *it.0).collect()
}

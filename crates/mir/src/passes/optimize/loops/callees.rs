//! What a loop may call, and still be optimised.

use rustc_hash::FxHashSet;

use crate::ir::*;
use crate::module::{Module, Routine};
use crate::passes::effects::can_return;
use crate::passes::{Causes, survey};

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
    let writers = Causes::settle(survey(&module.routines, |routine| causes_of_writes(module, routine)).iter());
    module.routines.keys().zip(writers).filter(|(_, writes)| !writes).map(|it| *it.0).collect()
}

fn causes_of_writes(module: &Module, routine: &Routine) -> Causes {
    let Function { symbol, body, .. } = &routine.function;
    if module.buffer_allocators.contains(symbol) || module.bookkeepers.contains(symbol) {
        return Causes::default();
    }
    let mut causes = Causes { has_it_itself: body.is_none(), ..Causes::default() };
    let blocks = body.iter().flat_map(|body| body.blocks.iter().zip(can_return(body)));
    for Statement { inst, .. } in blocks.filter(|(_, returns)| *returns).flat_map(|(block, _)| &block.statements) {
        match *inst {
            Inst::Call { callee: Callee::Direct(callee), .. } => {
                causes.sources.extend(module.routines.get_index_of(&callee))
            }
            Inst::Store(memory, _) if memory.alias.is_element() => {}
            Inst::Store(..) | Inst::Call { .. } => causes.has_it_itself = true,
            _ => {}
        }
    }
    causes
}

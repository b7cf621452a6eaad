//! Finds which functions can allocate, and which can return after a collection.
//!
//! The two differ for code that allocates only to word a panic. Its callers never run again, so they need no roots.

use dino_diagnostics::{Code, Diagnostic};

use super::{Causes, spread, survey};
use crate::ir::*;
use crate::module::{Facts, Module, Routine, RoutineKind};

pub fn infer(module: &mut Module) {
    let causes = survey(&module.routines, |routine| causes(module, routine));
    let [allocates, collects] = [0, 1].map(|effect| Causes::settle(causes.iter().map(|both| &both[effect])));
    for (index, routine) in module.routines.values_mut().enumerate() {
        (routine.facts.allocates, routine.facts.collects) = (allocates[index], collects[index]);
    }
}

pub fn check_no_alloc(module: &Module) -> Result<(), Vec<Diagnostic>> {
    let mut errors = Vec::new();
    for routine in module.routines.values() {
        let (body, may_panic) = match (&routine.function.body, routine.kind) {
            (Some(body), RoutineKind::NoAlloc | RoutineKind::Allocator) => (body, false),
            (Some(body), RoutineKind::NoAllocUntilPanic) => (body, true),
            _ => continue,
        };
        let allocates = |facts: Facts| if may_panic { facts.collects } else { facts.allocates };
        let blocks = body.blocks.iter().zip(can_return(body)).filter(|(_, returns)| *returns || !may_panic);
        let cause =
            blocks.flat_map(|it| &it.0.statements).find_map(|Statement { inst, .. }| match inst.direct_callee() {
                Some(callee) => {
                    allocates(module.routines[&callee].facts).then(|| format!("it calls `{callee}`, which can"))
                }
                None => allocates_itself(inst).then(|| "it makes an object or calls a function value".into()),
            });
        let Some(cause) = cause else { continue };
        let message = format!("`{}` is marked `#[no_alloc]`, but can allocate", routine.function.symbol);
        let error = Diagnostic::error(Code::TypeMismatch, message).help("remove the attribute, or the allocation");
        errors.push(routine.span.into_iter().fold(error, |error, span| error.label(span, cause.clone())));
    }
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

/// For each block.
pub fn can_return(body: &Body) -> Vec<bool> {
    let returns =
        (0..body.blocks.len()).filter(|&index| matches!(body.blocks[index].terminator, Terminator::Return(_)));
    spread(returns, &body.predecessors())
}

fn allocates_itself(inst: &Inst) -> bool {
    matches!(inst, Inst::Heap(HeapOp::New { .. }) | Inst::Call { callee: Callee::Indirect(_), .. })
}

/// Why it may allocate, and why it may collect.
fn causes(module: &Module, routine: &Routine) -> [Causes; 2] {
    let (Some(body), RoutineKind::Plain | RoutineKind::Value | RoutineKind::Callback) =
        (&routine.function.body, routine.kind)
    else {
        let given = [routine.facts.allocates, routine.facts.collects];
        return given.map(|has_it_itself| Causes { has_it_itself, ..Causes::default() });
    };
    let mut both = <[Causes; 2]>::default();
    for (block, returns) in body.blocks.iter().zip(can_return(body)) {
        for Statement { inst, .. } in &block.statements {
            let callee = inst.direct_callee().and_then(|callee| module.routines.get_index_of(&callee));
            for causes in &mut both[..if returns { 2 } else { 1 }] {
                causes.has_it_itself |= allocates_itself(inst);
                causes.sources.extend(callee.filter(|callee| causes.sources.last() != Some(callee)));
            }
        }
    }
    both
}

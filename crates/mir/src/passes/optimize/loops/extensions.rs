//! Finds the functions that would be faster with what newer processors have: wider vectors, and instructions that
//! count bits and round floats.

use super::lanes::Lanes;
use crate::ir::*;
use crate::module::{Module, Routine};
use crate::passes::optimize::nest::Nest;
use crate::passes::optimize::ranges::{Node, Ranges};
use crate::passes::{Causes, survey};

/// A loop that is known to be shorter than this fills no wide vector.
const MIN_ROUNDS: i128 = 16;
/// In statements. The back end compiles such a function twice.
const MAX_SIZE: usize = 6000;

/// Whether a loop that the back end can vectorise computes something. One that fills or copies is fast as it is.
pub fn has_vector_work(ranges: &Ranges) -> bool {
    Lanes::all(ranges).iter().any(|lanes| {
        let computes = |&value| !matches!(ranges.values[value].node, Node::Load { .. } | Node::Carried { .. });
        lanes.overflows.is_empty() && lanes.can_last(ranges, MIN_ROUNDS) && lanes.data.iter().any(computes)
    })
}

/// Adds those with such instructions to the functions that have vector work, and leaves out the unfit.
///
/// The choice of an edition costs a little at each call, and keeps the function from being inlined. So it is made
/// outside a function with no loop, by those that call it.
pub fn settle(module: &mut Module) {
    let (mut causes, repeats): (Vec<_>, Vec<_>) =
        survey(&module.routines, |routine| causes_of_gain(module, routine)).into_iter().unzip();
    causes.iter_mut().for_each(|causes| causes.sources.retain(|&callee| !repeats[callee]));
    let gains = Causes::settle(causes.iter());
    for ((routine, gains), repeats) in module.routines.values_mut().zip(gains).zip(repeats) {
        let Function { signature, inlining, effort, body, .. } = &routine.function;
        let is_fit = signature.convention == Convention::Dino && *inlining == Inlining::Auto && *effort == Effort::Full;
        let is_small = || body.as_ref().is_some_and(|body| body.insts().count() <= MAX_SIZE);
        routine.function.gains_from_extensions = gains && repeats && is_fit && is_small();
    }
}

/// Also gives whether it has a loop or calls itself.
fn causes_of_gain(module: &Module, routine: &Routine) -> (Causes, bool) {
    let Some(body) = routine.function.body.as_ref().filter(|_| !routine.is_of_runtime()) else {
        return Default::default();
    };
    let nest = Nest::of(body);
    let is_recursive = body.insts().any(|inst| inst.direct_callee() == Some(routine.function.symbol));
    let is_hot = |block| is_recursive || nest.as_ref().is_none_or(|nest| nest.around(block).is_some());
    let hot = body.blocks.iter().enumerate().filter(|it| is_hot(it.0)).flat_map(|it| &it.1.statements);
    let mut causes = Causes { has_it_itself: routine.function.gains_from_extensions, ..Causes::default() };
    for Statement { inst, .. } in hot {
        causes.has_it_itself |= has_own_instruction(inst);
        causes.sources.extend(inst.direct_callee().and_then(|callee| module.routines.get_index_of(&callee)));
    }
    (causes, is_recursive || nest.is_some())
}

fn has_own_instruction(inst: &Inst) -> bool {
    use UnaryOp::*;
    matches!(inst, Inst::Assign(_, Rvalue::Unary(CountOnes | Floor | Ceil | Round | Trunc, _)))
}

//! What one function can tell of the owners of its objects.
//!
//! An object is tested by a `Ref`, and a buffer by a `Ptr` into it. `prim` and `std` write to a buffer that is in a field
//! only if it has the owner of the object around it.

use super::{NOT_SHARED, has_tests};
use crate::ir::*;
use crate::passes::spread;

/// Tests a buffer by the object that holds it, and does not test what the function has made. `makes_buffer` knows the
/// runtime's allocators. Gives whether the body, which must be clean, needs cleaning.
pub fn simplify(body: &mut Body, params: usize, makes_buffer: impl Fn(Symbol) -> bool) -> bool {
    if !has_tests(body) {
        return false;
    }
    let (holders, may_be_shared) = (holders(body), may_be_shared(body, params, makes_buffer));
    let mut is_changed = false;
    for inst in body.insts_mut() {
        if let Inst::Assign(_, rvalue) = inst
            && let Rvalue::IsShared(Operand::Local(tested)) = *rvalue
        {
            let target = holders[tested.0 as usize].unwrap_or(tested);
            let is_own = !may_be_shared[target.0 as usize];
            *rvalue = if is_own { NOT_SHARED } else { Rvalue::IsShared(target.into()) };
            is_changed |= is_own || target != tested;
        }
    }
    is_changed
}

/// For each `Ptr` into a buffer that was read from a field, the object that has the field.
fn holders(body: &Body) -> Vec<Option<LocalId>> {
    let (mut read_from, mut holders) = (vec![None; body.locals.len()], vec![None; body.locals.len()]);
    let local = |id: LocalId| body.locals[id.0 as usize];
    for inst in body.insts() {
        match *inst {
            Inst::Assign(result, Rvalue::Load(Memory { base: Operand::Local(base), alias, .. }))
                if local(result).single && local(base).single && local(base).scalar == Scalar::Ref =>
            {
                // A field that never changes may be what a closure has captured.
                read_from[result.0 as usize] = (alias != Alias::Any && alias != Alias::immutable()).then_some(base);
            }
            Inst::Assign(result, Rvalue::Use(Operand::Local(buffer)))
            | Inst::Assign(result, Rvalue::Offset { base: Operand::Local(buffer), in_bounds: true, .. })
                if local(result).single && local(result).scalar == Scalar::Ptr =>
            {
                holders[result.0 as usize] = read_from[buffer.0 as usize].or(holders[buffer.0 as usize]);
            }
            _ => {}
        }
    }
    holders
}

/// For each local, whether any of its values can come from outside the function.
fn may_be_shared(body: &Body, params: usize, makes_buffer: impl Fn(Symbol) -> bool) -> Vec<bool> {
    let mut copies = vec![Vec::new(); body.locals.len()];
    let mut seeds = Vec::from_iter(0..params);
    for inst in body.insts() {
        for result in inst.results().into_iter().map(|local| local.0 as usize) {
            match *inst {
                Inst::Heap(HeapOp::New { .. })
                | Inst::Assign(_, Rvalue::Use(Operand::Constant(Constant::Bits(..)))) => {}
                Inst::Call { callee: Callee::Direct(callee), .. } if makes_buffer(callee) => {}
                Inst::Assign(_, Rvalue::Use(Operand::Local(source)))
                | Inst::Assign(_, Rvalue::Offset { base: Operand::Local(source), in_bounds: true, .. }) => {
                    copies[source.0 as usize].push(result)
                }
                _ => seeds.push(result),
            }
        }
    }
    spread(seeds, &copies)
}

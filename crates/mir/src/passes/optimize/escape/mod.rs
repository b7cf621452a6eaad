//! Escape analysis: an object that its function only loads from and stores to becomes a local for each field.
//!
//! That holds also for a variable that is given one object after another. An object that leaves the function as the last
//! thing done with it, as a list that is filled and then returned, is only allocated there.

mod dissolve;
mod lifetimes;
mod webs;

use rustc_hash::FxHashMap;

use self::webs::Webs;
use crate::ir::*;

/// Gives whether it changed anything. The body must be clean, and needs cleaning afterwards.
pub fn replace_objects(function: &mut Function) -> bool {
    let params = function.signature.params.len();
    let makes_objects = |body: &&mut Body| body.insts().any(|inst| matches!(inst, Inst::Heap(HeapOp::New { .. })));
    let Some(body) = function.body.as_mut().filter(makes_objects) else { return false };
    let forwarded = forward_immutable_fields(body);
    let mut webs = Webs::of(body, params);
    let births = lifetimes::study(body, params, &mut webs);
    let can_dissolve = webs.all.iter().any(|web| !web.is_refused);
    if can_dissolve {
        dissolve::dissolve(body, &webs, births);
    }
    forwarded || can_dissolve
}

/// Such a field has its first value, wherever the object has been since.
fn forward_immutable_fields(body: &mut Body) -> bool {
    let mut objects: FxHashMap<LocalId, Vec<(Field, Scalar)>> = FxHashMap::default();
    for inst in body.insts() {
        if let Inst::Heap(HeapOp::New { result, fields, .. }) = inst
            && body.locals[result.0 as usize].single
        {
            objects.insert(*result, fields.iter().map(|&field| (field, body.scalar(field.value))).collect());
        }
    }
    let (Body { locals, blocks, .. }, immutable) = (body, Alias::immutable());
    let mut forwarded = false;
    for Statement { inst, .. } in blocks.iter_mut().flat_map(|block| &mut block.statements) {
        if let Inst::Assign(result, rvalue) = inst
            && let Rvalue::Load(Memory { base: Operand::Local(base), offset, alias, .. }) = *rvalue
            && let Some(fields) = objects.get(&base).filter(|_| alias == immutable)
            && let Some((field, stored)) = fields.iter().find(|(field, _)| field.offset == offset)
            // A branch that is never taken may read the object as one of another type.
            && stored.is_like(locals[result.0 as usize].scalar)
            && field.value.as_local().is_none_or(|local| locals[local.0 as usize].single)
        {
            *rvalue = Rvalue::Use(field.value);
            forwarded = true;
        }
    }
    forwarded
}

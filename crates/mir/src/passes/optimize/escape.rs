//! Escape analysis: an object that its function only loads from and stores to becomes a local for each field.

use rustc_hash::FxHashMap;

use crate::ir::*;

/// Gives whether it changed anything. The body must be clean, and needs cleaning afterwards.
pub fn replace_objects(body: &mut Body) -> bool {
    let mut objects: FxHashMap<LocalId, Vec<Field>> = FxHashMap::default();
    for inst in body.insts() {
        if let Inst::Heap(HeapOp::New { result, fields, .. }) = inst
            && body.locals[result.0 as usize].single
        {
            objects.insert(*result, fields.clone());
        }
    }
    if objects.is_empty() {
        return false;
    }
    let forwarded = forward_immutable_fields(body, &objects);
    remove_escaping(body, &mut objects);
    if !objects.is_empty() {
        dissolve(body, &objects);
    }
    forwarded || !objects.is_empty()
}

/// Such a field has its first value, wherever the object has been since.
fn forward_immutable_fields(body: &mut Body, objects: &FxHashMap<LocalId, Vec<Field>>) -> bool {
    let (Body { locals, blocks, .. }, immutable) = (body, Alias::immutable());
    let mut forwarded = false;
    for Statement { inst, .. } in blocks.iter_mut().flat_map(|block| &mut block.statements) {
        if let Inst::Assign(_, rvalue) = inst
            && let Rvalue::Load(Memory { base: Operand::Local(base), offset, alias, .. }) = *rvalue
            && let Some(fields) = objects.get(&base).filter(|_| alias == immutable)
            && let Some(field) = fields.iter().find(|field| field.offset == offset)
            && field.value.as_local().is_none_or(|local| locals[local.0 as usize].single)
        {
            *rvalue = Rvalue::Use(field.value);
            forwarded = true;
        }
    }
    forwarded
}

fn remove_escaping(body: &Body, objects: &mut FxHashMap<LocalId, Vec<Field>>) {
    let mut escape = |operand: &Operand| _ = operand.as_local().and_then(|local| objects.remove(&local));
    for block in &body.blocks {
        for Statement { inst, .. } in &block.statements {
            match inst {
                Inst::Assign(_, Rvalue::Load(_)) => {}
                Inst::Store(_, value) | Inst::Heap(HeapOp::Barrier { value, .. }) => escape(value),
                _ => inst.operands(&mut escape),
            }
        }
        block.terminator.operands(&mut escape);
    }
}

fn dissolve(body: &mut Body, objects: &FxHashMap<LocalId, Vec<Field>>) {
    let is_dissolved = |base: Operand| base.as_local().is_some_and(|local| objects.contains_key(&local));
    let mut blocks = std::mem::take(&mut body.blocks);
    // Only a field that is read needs a local.
    let mut fields: FxHashMap<(Operand, u32), LocalId> = FxHashMap::default();
    for Statement { inst, .. } in blocks.iter_mut().flat_map(|block| &mut block.statements) {
        if let Inst::Assign(result, rvalue) = inst
            && let Rvalue::Load(Memory { base, offset, .. }) = *rvalue
            && is_dissolved(base)
        {
            let scalar = body.scalar((*result).into());
            *rvalue = Rvalue::Use((*fields.entry((base, offset)).or_insert_with(|| body.new_local(scalar))).into());
        }
    }
    let assign =
        |base, offset, value| fields.get(&(base, offset)).map(|&local| Inst::Assign(local, Rvalue::Use(value)));
    for block in &mut blocks {
        for Statement { inst, position } in std::mem::take(&mut block.statements) {
            let mut emit = |inst| block.statements.push(Statement { inst, position });
            match inst {
                Inst::Heap(HeapOp::New { result, fields, .. }) if is_dissolved(result.into()) => {
                    fields.iter().filter_map(|field| assign(result.into(), field.offset, field.value)).for_each(emit)
                }
                Inst::Store(Memory { base, offset, .. }, value) if is_dissolved(base) => {
                    assign(base, offset, value).into_iter().for_each(emit)
                }
                Inst::Heap(HeapOp::Barrier { base, .. }) if is_dissolved(base) => {}
                _ => emit(inst),
            }
        }
    }
    body.blocks = blocks;
}

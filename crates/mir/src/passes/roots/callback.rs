//! C hands a callback no shadow stack, so it takes the end that the latest call of C has left.

use crate::ir::*;

/// Loads the end from `left_at` into the local that it gives. C may call back again, so each return restores it.
pub fn borrow_shadow_stack(body: &mut Body, left_at: Memory) -> LocalId {
    let start = body.new_local(Scalar::Ptr);
    let statement = |inst| Statement { inst, position: Position::default() };
    body.blocks[0].statements.insert(0, statement(Inst::Assign(start, Rvalue::Load(left_at))));
    for block in body.blocks.iter_mut().filter(|block| matches!(block.terminator, Terminator::Return(_))) {
        block.statements.push(statement(Inst::Store(left_at, start.into())));
    }
    start
}

//! Finds the paths on which a recursive function ends at once, as at the leaves of a tree.

use crate::builder::Builder;
use crate::ir::*;

/// A body that does what `function` does: it has the paths that return with no effect and no loop, and on any other
/// starts over by calling `function`. Absent if there is no such path.
pub fn base_cases(function: &Function) -> Option<Body> {
    let mut body = function.body.clone()?;
    // Blocks are in reverse postorder, so only the edges of loops lead backwards.
    let mut returns = vec![false; body.blocks.len()];
    for (index, block) in body.blocks.iter().enumerate().rev() {
        let goes_on = block.terminator.successors().iter().any(|next| returns[next.0 as usize]);
        returns[index] = (goes_on || matches!(block.terminator, Terminator::Return(_)))
            && block.statements.iter().all(|statement| can_be_repeated(&statement.inst));
    }
    returns[0].then_some(())?;

    let start_over = BlockId(body.blocks.len() as u32);
    for (index, block) in body.blocks.iter_mut().enumerate() {
        if let Terminator::Switch { cases, otherwise, .. } = &mut block.terminator
            && !returns[otherwise.0 as usize]
        {
            cases.retain(|(_, next)| returns[next.0 as usize]);
        }
        block.terminator.successors_mut(|next| {
            if next.0 as usize <= index || !returns[next.0 as usize] {
                *next = start_over;
            }
        });
    }
    // The body may assign to its parameters.
    let (mut args, position) = (Vec::new(), body.blocks[0].position);
    for (param, &scalar) in (0..).zip(&function.signature.params) {
        let copy = body.new_local(scalar);
        let inst = Inst::Assign(copy, Rvalue::Use(LocalId(param).into()));
        body.blocks[0].statements.insert(0, Statement { inst, position });
        args.push(copy.into());
    }
    let mut code = Builder::resume(body);
    let block = code.block();
    code.enter(block);
    code.position = position;
    let results = code.call(Callee::Direct(function.symbol), args, &function.signature.results);
    code.terminate(Terminator::Return(results));
    crate::passes::cleanup::run(&mut code.body, function.signature.params.len());
    Some(code.body)
}

/// A guard that fails ends the program, at the place where the function itself would.
fn can_be_repeated(inst: &Inst) -> bool {
    matches!(inst, Inst::Assign(..) | Inst::Overflowing { .. } | Inst::Guard { .. })
}

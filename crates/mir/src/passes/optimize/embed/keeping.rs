//! Which references may outlive the call of their function, or be told from a copy of their object.

use smallvec::SmallVec;

use crate::ir::*;
use crate::module::Routines;
use crate::passes::spread;

pub struct Keeping<'a> {
    routines: &'a Routines,
    /// For each routine, the position of its first local in `is_kept`.
    starts: Vec<usize>,
    is_kept: Vec<bool>,
}

/// Where an operand goes.
#[derive(Clone, Copy)]
enum Use {
    Copy(LocalId),
    /// The positions of a routine and of its parameter.
    Argument(usize, usize),
    Elsewhere,
}

impl<'a> Keeping<'a> {
    pub fn of(routines: &'a Routines) -> Self {
        let (mut starts, mut count) = (Vec::new(), 0);
        for routine in routines.values() {
            starts.push(count);
            count += routine.function.body.as_ref().map_or(0, |body| body.locals.len());
        }
        let (mut kept, mut sources) = (Vec::new(), vec![SmallVec::<[usize; 2]>::new(); count]);
        for (routine, &start) in routines.values().zip(&starts) {
            let Some(body) = &routine.function.body else { continue };
            let mut note = |operand: Operand, to: Use| {
                let Some(local) = operand.as_local().filter(|_| body.scalar(operand).is_pointer()) else { return };
                let list = match to {
                    Use::Copy(copy) => &mut sources[start + copy.0 as usize],
                    Use::Argument(callee, param) => &mut sources[starts[callee] + param],
                    Use::Elsewhere => return kept.push(start + local.0 as usize),
                };
                list.push(start + local.0 as usize);
            };
            body.insts().for_each(|inst| uses(routines, inst, &mut note));
            body.blocks.iter().for_each(|block| block.terminator.operands(|&it| note(it, Use::Elsewhere)));
        }
        Self { routines, starts, is_kept: spread(kept, &sources) }
    }

    /// For a local of the routine at that position.
    pub fn is_kept(&self, routine: usize, local: LocalId) -> bool {
        self.is_kept[self.starts[routine] + local.0 as usize]
    }

    /// Visits the operands of which there may be a copy after `inst`.
    pub fn copied_by(&self, inst: &Inst, mut visit: impl FnMut(Operand)) {
        uses(self.routines, inst, |operand, to| match to {
            Use::Argument(callee, param) if !self.is_kept[self.starts[callee] + param] => {}
            _ => visit(operand),
        });
    }
}

/// Leaves out the operands whose objects are only read or written.
fn uses(routines: &Routines, inst: &Inst, mut visit: impl FnMut(Operand, Use)) {
    match *inst {
        Inst::Assign(_, Rvalue::Load(Memory { alias: Alias::Class(_), .. }))
        | Inst::Prefetch(_)
        | Inst::Heap(HeapOp::Barrier { .. }) => {}
        Inst::Store(Memory { alias: Alias::Class(_), .. }, value) => visit(value, Use::Elsewhere),
        Inst::Assign(_, Rvalue::Compare(_, _, Operand::Constant(_))) => {}
        Inst::Assign(copy, ref rvalue @ (Rvalue::Use(_) | Rvalue::Select { .. })) => {
            rvalue.operands(|&operand| visit(operand, Use::Copy(copy)))
        }
        Inst::Call { callee: Callee::Direct(callee), ref args, .. }
            if let Some((callee, _, routine)) = routines.get_full(&callee)
                && routine.function.body.is_some() =>
        {
            args.iter().enumerate().for_each(|(param, &arg)| visit(arg, Use::Argument(callee, param)))
        }
        _ => inst.operands(|&operand| visit(operand, Use::Elsewhere)),
    }
}

//! Finds the parameters that are given the same constant at every call, such as a size or a modulus. The back end
//! would see that for itself only if the calls were in the callee's unit.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::summary::Summaries;
use crate::ir::*;
use crate::module::Module;
use crate::passes::agreement::Agreement;

/// A function, and the position of a parameter.
type Parameter = (Symbol, u32);

/// What a local or a parameter holds, whenever it is read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin {
    Bits(Scalar, u64),
    /// A parameter of the function that the local is in.
    Parameter(u32),
}

pub struct Arguments(FxHashMap<Parameter, Origin>);

impl Arguments {
    pub fn of(module: &Module, summaries: &Summaries) -> Self {
        let callers = Vec::from_iter(summaries.iter().map(|(symbol, _)| &module.routines[&symbol].function));
        let passed: Vec<_> = callers.par_iter().map(|caller| passed_by(caller)).collect();
        let mut flow = Agreement::default();
        for (caller, passed) in callers.iter().zip(passed) {
            for (parameter, origin) in passed {
                match origin {
                    Some(Origin::Parameter(position)) => flow.copy((caller.symbol, position), parameter),
                    _ => flow.give(parameter, origin),
                }
            }
            if caller.linkage == Linkage::Exported || !summaries.is_only_called(caller.symbol) {
                positions(caller).for_each(|position| flow.give((caller.symbol, position), None));
            }
        }
        Self(flow.solve())
    }

    /// Makes the function start by assigning the constants to those parameters.
    pub fn put_in(&self, function: &mut Function) {
        for position in positions(function) {
            if let (Some(&Origin::Bits(scalar, bits)), Some(body)) =
                (self.0.get(&(function.symbol, position)), &mut function.body)
            {
                let inst = Inst::Assign(LocalId(position), Rvalue::Use(Operand::bits(scalar, bits)));
                body.blocks[0].statements.insert(0, Statement { inst, position: Position::default() });
                body.locals[position as usize].single = false;
            }
        }
    }
}

fn positions(function: &Function) -> std::ops::Range<u32> {
    0..function.signature.params.len() as u32
}

/// What each direct call in the function passes.
fn passed_by(function: &Function) -> FxHashSet<(Parameter, Option<Origin>)> {
    let Some(body) = &function.body else { return FxHashSet::default() };
    let of_constant = |constant| match constant {
        Constant::Bits(scalar, bits) => Some(Origin::Bits(scalar, bits)),
        Constant::Address(_) => None,
    };
    let mut flow = Agreement::default();
    positions(function).for_each(|position| flow.give(LocalId(position), Some(Origin::Parameter(position))));
    // Any other local that is assigned once is left with no origin.
    let mut is_followed = Vec::from_iter(body.locals.iter().map(|local| !local.single));
    for inst in body.insts() {
        if let Inst::Assign(_, Rvalue::Use(Operand::Local(from))) = inst {
            is_followed[from.0 as usize] = true;
        }
    }
    for inst in body.insts() {
        match *inst {
            Inst::Assign(to, Rvalue::Use(Operand::Local(from))) => flow.copy(from, to),
            Inst::Assign(to, Rvalue::Use(Operand::Constant(constant))) => flow.give(to, of_constant(constant)),
            _ => inst.results().iter().filter(|it| is_followed[it.0 as usize]).for_each(|&it| flow.give(it, None)),
        }
    }
    let (origins, mut passed) = (flow.solve(), FxHashSet::default());
    let origin = |arg: &Operand| match *arg {
        Operand::Local(local) => origins.get(&local).copied(),
        Operand::Constant(constant) => of_constant(constant),
    };
    for inst in body.insts() {
        if let Inst::Call { callee: Callee::Direct(callee), args, .. } | Inst::Guard { handler: callee, args, .. } =
            inst
        {
            passed.extend((0..).map(|position| (*callee, position)).zip(args.iter().map(origin)));
        }
    }
    passed
}

//! Gives a function a copy for each known function that it is passed, in which the calls of that are direct.

use std::fmt::Write;

use super::{Optimizer, size};
use crate::ir::*;
use crate::module::RoutineKind;
use crate::passes::cleanup;

const MAX_SIZE: usize = 2000;

impl Optimizer<'_> {
    pub(super) fn specialize_calls(&mut self, caller: Symbol) {
        let mut calls = Vec::new();
        for (position, inst) in self.body(caller).insts().enumerate() {
            if let Inst::Call { callee: Callee::Direct(callee), args, .. } = inst {
                let known: Vec<_> =
                    args.iter().enumerate().filter_map(|(index, &arg)| Some((index, self.code_in(arg)?))).collect();
                calls.extend((!known.is_empty()).then_some((position, *callee, known)));
            }
        }
        let calls =
            calls.into_iter().filter_map(|(at, callee, known)| Some((at, self.clone_for(callee, &known)?, known)));
        let mut calls = calls.collect::<Vec<_>>().into_iter().peekable();
        let insts = self.module.routines[&caller].function.body.iter_mut().flat_map(Body::insts_mut);
        for (position, inst) in insts.enumerate() {
            if let (Some((_, clone, known)), Inst::Call { callee, args, .. }) =
                (calls.next_if(|it| it.0 == position), inst)
            {
                *callee = Callee::Direct(clone);
                known.into_iter().for_each(|(index, _)| args[index] = Operand::bits(Scalar::Ptr, 0));
            }
        }
    }

    fn code_in(&self, operand: Operand) -> Option<Symbol> {
        let Constant::Address(symbol) = operand.as_constant()? else { return None };
        (self.module.routines.get(&symbol)?.kind == RoutineKind::Value).then_some(symbol)
    }

    /// The copy of `callee` that ignores some parameters, and has these functions in their place.
    fn clone_for(&mut self, callee: Symbol, known: &[(usize, Symbol)]) -> Option<Symbol> {
        let mut name = callee.to_string();
        known.iter().for_each(|(index, code)| _ = write!(name, ".with.{index}.{code}"));
        let symbol = Symbol::new(&name);
        if self.module.routines.contains_key(&symbol) {
            return Some(symbol);
        }
        self.wait_for(callee);
        let original = &self.module.routines[&callee];
        original.function.body.as_ref().filter(|body| size(body) <= MAX_SIZE)?;
        self.clones_left = self.clones_left.checked_sub(1)?;
        let mut clone = original.clone();
        clone.function.symbol = symbol;
        known.iter().for_each(|&(index, _)| clone.function.params_hold[index] = Holds::Anything);
        clone.function.body.as_mut()?.operands_mut(|operand| {
            let code = known.iter().find(|(index, _)| *operand == Operand::Local(LocalId(*index as u32)));
            *operand = code.map_or(*operand, |&(_, code)| Operand::address(code));
        });
        cleanup::function(&mut clone.function);
        self.module.routines.insert(symbol, clone);
        Some(symbol)
    }
}

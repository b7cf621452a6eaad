//! Puts off the functions that can be optimised side by side.
//!
//! Specialising adds functions to the module, so its order matters. But most functions never meet the address of
//! another, and need only that their callees be done. They come out the same whenever that is.

use rayon::prelude::*;

use super::inline::Inliner;
use super::{MAX_ROUNDS, Optimizer, State, improve, size};
use crate::ir::*;
use crate::module::PARALLEL_CODE;
use crate::passes::units;
use crate::statics::is_location;

impl Optimizer<'_> {
    /// For a function whose callees have been visited. Gives whether it has been put off.
    pub(super) fn put_off(&mut self, symbol: Symbol) -> bool {
        let Some(wave) = self.wave_of(symbol) else { return false };
        self.waves.resize(self.waves.len().max(wave + 1), Vec::new());
        self.waves[wave].push(symbol);
        self.states.insert(symbol, State::PutOff { wave });
        true
    }

    /// The first that it can be in. Absent if it is recursive, or may meet the address of a function.
    pub(super) fn wave_of(&self, symbol: Symbol) -> Option<usize> {
        let (body, mut has_values) = (self.body(symbol), self.captured.contains_key(&symbol));
        let is_function = |address| !is_location(address) && self.module.routines.contains_key(&address);
        body.operands(|operand| has_values |= operand.as_address().is_some_and(is_function));
        let after = |callee: Symbol| match self.states.get(&callee) {
            Some(State::PutOff { wave }) => Some(wave + 1),
            Some(State::Started | State::Done { shows_values: true, .. }) => None,
            Some(State::Done { .. }) => Some(0),
            None => (callee.as_str() != PARALLEL_CODE).then_some(0),
        };
        (!has_values).then_some(())?;
        body.insts().filter_map(Inst::direct_callee).try_fold(0, |wave, callee| Some(after(callee)?.max(wave)))
    }

    /// Comes before any use of the body of a function that may have been put off.
    pub(super) fn wait_for(&mut self, symbol: Symbol) {
        if let Some(State::PutOff { .. }) = self.states.get(&symbol) {
            self.catch_up();
        }
    }

    pub(super) fn catch_up(&mut self) {
        for wave in std::mem::take(&mut self.waves) {
            let mut functions = Vec::from_iter(wave.into_iter().map(|symbol| units::take(self.module, symbol)));
            let inliner = Inliner { module: self.module, states: &self.states };
            let optimize = |function: &mut Function| {
                let written_size = function.body.as_ref().map_or(0, size);
                _ = (0..MAX_ROUNDS).all(|_| improve(inliner, function));
                inliner.conclude(function, written_size)
            };
            let costs: Vec<_> = functions.par_iter_mut().map(optimize).collect();
            for (function, cost) in functions.into_iter().zip(costs) {
                let symbol = function.symbol;
                self.module.routines[&symbol].function = function;
                self.states.insert(symbol, State::Done { cost, shows_values: false });
            }
        }
    }
}

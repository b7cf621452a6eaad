//! The optimisations that must come before roots are placed, because they remove objects and calls that can collect.
//! The back end does the rest.

mod base_cases;
mod captured;
mod dispatch;
mod embed;
mod escape;
mod flow;
mod inline;
mod loops;
mod nest;
mod ranges;
mod rounds;
mod specialize;
mod threading;
mod waves;

use dino_arena::deep;
use rustc_hash::FxHashMap;

pub use self::dispatch::copy_into_arms as copy_dispatch_into_arms;
pub use self::embed::run as embed_objects;
use self::inline::Inliner;
pub use self::loops::run as optimize_loops;
pub use self::rounds::{most_rounds, repeated_blocks};
use super::{cleanup, owners, units};
use crate::ir::*;
use crate::module::Module;

/// Inlining shows which function a value is, which gives a call to inline, and so on: a round for each link of a
/// chain of iterators.
const MAX_ROUNDS: usize = 32;

/// Inlines, specialises and dissolves objects in all that the roots reach.
pub fn run(module: &mut Module) {
    // On a thread of the pool, for which it costs little to share out a wave.
    rayon::scope(|_| {
        let (clones_left, (states, waves, captured)) = (module.routines.len(), Default::default());
        let mut optimizer = Optimizer { module, states, waves, captured, clones_left };
        optimizer.module.roots.clone().into_iter().for_each(|root| optimizer.visit(root));
        optimizer.catch_up();
    });
}

struct Optimizer<'a> {
    module: &'a mut Module,
    states: FxHashMap<Symbol, State>,
    /// The functions that have been put off. Each calls only those of earlier waves, and those that are done.
    waves: Vec<Vec<Symbol>>,
    /// For the copies of closures that are made for one environment.
    captured: FxHashMap<Symbol, captured::Specialized>,
    /// Specialising at most doubles the number of functions.
    clones_left: usize,
}

#[derive(Clone, Copy)]
enum State {
    Started,
    PutOff {
        wave: usize,
    },
    Done {
        cost: inline::Cost,
        /// Whether inlining it can give a caller the address of a function.
        shows_values: bool,
    },
}

impl Optimizer<'_> {
    /// Callees come first, so that what is inlined is already small.
    fn visit(&mut self, symbol: Symbol) {
        let has_body = || self.module.routines.get(&symbol).is_some_and(|routine| routine.function.body.is_some());
        if self.states.contains_key(&symbol) || !has_body() {
            return;
        }
        self.states.insert(symbol, State::Started);
        inline::limit_wide_method(&mut self.module.routines[&symbol]);
        let written_size = size(self.body(symbol));
        for round in 0..MAX_ROUNDS {
            if self.use_captured(symbol) {
                cleanup::function(&mut self.module.routines[&symbol].function);
            }
            self.specialize_calls(symbol);
            let named = units::named_by(self.body(symbol));
            named.iter().for_each(|&next| deep(|| self.visit(next)));
            if round == 0 && self.put_off(symbol) {
                return;
            }
            named.iter().for_each(|&next| self.wait_for(next));
            if !self.change(symbol, improve) {
                break;
            }
        }
        let cost = self.change(symbol, |inliner, function| inliner.conclude(function, written_size));
        let shows_values = inline::is_ever_inlined(&self.module.routines[&symbol]) && self.wave_of(symbol).is_none();
        self.states.insert(symbol, State::Done { cost, shows_values });
    }

    fn change<T>(&mut self, symbol: Symbol, work: impl FnOnce(Inliner, &mut Function) -> T) -> T {
        let mut function = units::take(self.module, symbol);
        let result = work(Inliner { module: self.module, states: &self.states }, &mut function);
        self.module.routines[&symbol].function = function;
        result
    }

    fn body(&self, symbol: Symbol) -> &Body {
        self.module.routines[&symbol].function.body.as_ref().expect("only functions with bodies are optimised")
    }
}

/// One round. Gives whether another may find more.
fn improve(inliner: Inliner, function: &mut Function) -> bool {
    let inlined = inliner.inline_calls(function);
    if inlined {
        cleanup::function(function);
    }
    let (params, allocators) = (function.signature.params.len(), &inliner.module.buffer_allocators);
    if function.body.as_mut().is_some_and(|it| owners::simplify(it, params, |it| allocators.contains(&it))) {
        cleanup::function(function);
    }
    let replaced = escape::replace_objects(function);
    if replaced {
        cleanup::function(function);
    }
    inlined || replaced
}

/// Roughly in machine instructions.
pub fn size(body: &Body) -> usize {
    let cost = |inst: &Inst| match inst {
        // A check often goes once its code is in the caller's loop, and an offset becomes part of an access.
        Inst::Assign(_, Rvalue::Use(_) | Rvalue::Offset { .. }) | Inst::Guard { .. } => 0,
        Inst::Assign(_, Rvalue::Load(Memory { holds: Holds::Length, .. })) => 0,
        Inst::Call { args, .. } => 2 + args.len(),
        Inst::Heap(HeapOp::New { fields, .. }) => 4 + fields.len(),
        Inst::Heap(HeapOp::Barrier { .. }) => 4,
        _ => 1,
    };
    body.insts().map(cost).sum::<usize>() + body.blocks.len()
}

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

use dino_arena::deep;
use rustc_hash::FxHashMap;

pub use self::dispatch::copy_into_arms as copy_dispatch_into_arms;
pub use self::embed::run as embed_objects;
pub use self::loops::run as optimize_loops;
pub use self::rounds::{most_rounds, repeated_blocks};
use super::{cleanup, owners};
use crate::ir::*;
use crate::module::Module;

/// Inlining shows which function a value is, which gives a call to inline, and so on: a round for each link of a
/// chain of iterators.
const MAX_ROUNDS: usize = 32;

/// Inlines, specialises and dissolves objects in all that the roots reach.
pub fn run(module: &mut Module) {
    let clones_left = module.routines.len();
    let mut optimizer = Optimizer { module, states: FxHashMap::default(), captured: FxHashMap::default(), clones_left };
    optimizer.module.roots.clone().into_iter().for_each(|root| optimizer.visit(root));
}

struct Optimizer<'a> {
    module: &'a mut Module,
    states: FxHashMap<Symbol, State>,
    /// For the copies of closures that are made for one environment.
    captured: FxHashMap<Symbol, captured::Specialized>,
    /// Specialising at most doubles the number of functions.
    clones_left: usize,
}

#[derive(Clone, Copy)]
enum State {
    Started,
    /// `size` is absent if it calls a function that is not done, and so is recursive.
    Done {
        size: Option<usize>,
        /// How much the back end is sure to copy in place of a call.
        forced: usize,
    },
}

impl Optimizer<'_> {
    /// Callees come first, so that what is inlined is already small.
    fn visit(&mut self, symbol: Symbol) {
        let has_body = self.module.routines.get(&symbol).is_some_and(|routine| routine.function.body.is_some());
        if !has_body || self.states.contains_key(&symbol) {
            return;
        }
        self.states.insert(symbol, State::Started);
        self.limit_wide_method(symbol);
        let written_size = size(self.body(symbol));
        for _ in 0..MAX_ROUNDS {
            if self.use_captured(symbol) {
                cleanup::function(&mut self.module.routines[&symbol].function);
            }
            self.specialize_calls(symbol);
            let mut named = Vec::new();
            self.body(symbol).symbols(|next| named.push(next));
            named.into_iter().for_each(|next| deep(|| self.visit(next)));

            let inlined = self.inline_calls(symbol);
            let function = &mut self.module.routines[&symbol].function;
            if inlined {
                cleanup::function(function);
            }
            let (params, allocators) = (function.signature.params.len(), &self.module.buffer_allocators);
            if function.body.as_mut().is_some_and(|it| owners::simplify(it, params, |it| allocators.contains(&it))) {
                cleanup::function(function);
            }
            let replaced = escape::replace_objects(function);
            if replaced {
                cleanup::function(function);
            } else if !inlined {
                break;
            }
        }
        self.unroll_recursion(symbol);
        let body = self.body(symbol);
        let is_started = |callee| matches!(self.states.get(&callee), Some(State::Started));
        let size = (!body.insts().filter_map(Inst::direct_callee).any(is_started)).then(|| size(body));
        let state = self.limit_forcing(symbol, written_size, size);
        self.states.insert(symbol, state);
    }

    fn body(&self, symbol: Symbol) -> &Body {
        self.module.routines[&symbol].function.body.as_ref().expect("only functions with bodies are optimised")
    }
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

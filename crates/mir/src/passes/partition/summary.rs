//! What each function of a finished program names.

use std::ops::Index;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::*;
use crate::module::Module;
use crate::passes::optimize::{repeated_blocks, size};
use crate::passes::{survey, units};
use crate::statics::is_location;

/// Of the functions that the roots reach.
pub struct Summaries {
    functions: FxHashMap<Symbol, Summary>,
    /// The functions and statics whose addresses are used for more than a direct call or a load.
    escaping: FxHashSet<Symbol>,
    /// How many calls name each function.
    sites: FxHashMap<Symbol, usize>,
}

#[derive(Default)]
pub struct Summary {
    pub size: usize,
    pub has_loop: bool,
    /// Of functions that have bodies.
    pub calls: Vec<Call>,
    /// The functions whose addresses it takes, or finds in static data.
    values: Vec<Symbol>,
    /// The statics that it loads from.
    loaded: Vec<Symbol>,
    escaping: FxHashSet<Symbol>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Call {
    pub callee: Symbol,
    pub is_in_loop: bool,
}

impl Summaries {
    pub fn of(module: &Module) -> Self {
        let mut all = survey(&module.routines, |it| it.function.body.as_ref().map(|body| Summary::of(module, body)));
        let (mut functions, mut pending) = (FxHashMap::default(), module.roots.clone());
        while let Some(symbol) = pending.pop() {
            if let Some(summary) = module.routines.get_index_of(&symbol).and_then(|index| all[index].take()) {
                pending.extend(summary.named());
                functions.insert(symbol, summary);
            }
        }
        let escaping = functions.values().flat_map(|summary| &summary.escaping).copied().collect();
        let mut sites = FxHashMap::default();
        functions
            .values()
            .flat_map(|summary| &summary.calls)
            .for_each(|call| *sites.entry(call.callee).or_default() += 1);
        Self { functions, escaping, sites }
    }

    /// In no order.
    pub fn iter(&self) -> impl Iterator<Item = (Symbol, &Summary)> {
        self.functions.iter().map(|(&symbol, summary)| (symbol, summary))
    }

    pub fn is_only_called(&self, function: Symbol) -> bool {
        !self.escaping.contains(&function)
    }

    pub fn has_one_call(&self, function: Symbol) -> bool {
        self.sites.get(&function) == Some(&1)
    }

    /// The statics that nothing can write to, in no order and with repeats.
    pub fn only_read(&self) -> impl Iterator<Item = Symbol> {
        let loaded = self.functions.values().flat_map(|summary| &summary.loaded);
        loaded.copied().filter(|symbol| !self.escaping.contains(symbol))
    }
}

impl Index<Symbol> for Summaries {
    type Output = Summary;

    fn index(&self, function: Symbol) -> &Summary {
        &self.functions[&function]
    }
}

impl Summary {
    fn of(module: &Module, body: &Body) -> Self {
        let has_body = |symbol: &Symbol| module.routines.get(symbol).is_some_and(|it| it.function.body.is_some());
        let repeated = repeated_blocks(body);
        let mut summary = Self { size: size(body), has_loop: repeated.contains(&true), ..Self::default() };
        let mut pending = Vec::new();
        let blocks = body.blocks.iter().zip(repeated);
        for (inst, is_in_loop) in
            blocks.flat_map(|(block, repeats)| block.statements.iter().map(move |it| (&it.inst, repeats)))
        {
            let call = inst.direct_callee().map(|callee| Call { callee, is_in_loop });
            // Most are checks with one handler. Two tell as much as more would.
            let is_news = |call: &Call| !matches!(inst, Inst::Guard { .. }) || !summary.calls.ends_with(&[*call; 2]);
            summary.calls.extend(call.filter(|call| is_news(call) && has_body(&call.callee)));
            match inst {
                Inst::Assign(_, Rvalue::Load(memory)) => summary.loaded.extend(memory.base.as_address()),
                _ => inst.operands(|operand| pending.extend(operand.as_address())),
            }
        }
        body.blocks.iter().for_each(|block| block.terminator.operands(|operand| pending.extend(operand.as_address())));
        let held = |&symbol: &Symbol| module.statics.get(symbol).into_iter().flat_map(units::symbols_in);
        summary.loaded.sort_unstable();
        summary.loaded.dedup();
        pending.extend(summary.loaded.iter().flat_map(held));
        while let Some(symbol) = pending.pop() {
            if !is_location(symbol) && summary.escaping.insert(symbol) {
                summary.values.extend(Some(symbol).filter(has_body));
                pending.extend(held(&symbol));
            }
        }
        summary
    }

    /// The functions with bodies, with repeats.
    pub fn named(&self) -> impl Iterator<Item = Symbol> {
        self.calls.iter().map(|call| call.callee).chain(self.values.iter().copied())
    }
}

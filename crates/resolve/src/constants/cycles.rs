//! Finds the constants whose values depend on themselves.

use std::cell::RefCell;

use dino_diagnostics::{Code, Diagnostic};
use dino_nir::DefId;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::context::Context;
use crate::definitions::Definitions;

/// Of a longer cycle, only this many links are shown.
const LABELS: usize = 8;

#[derive(Default)]
pub(crate) struct Cycles {
    /// The constants that are being resolved, outermost first, and the position of each.
    open: RefCell<Vec<DefId>>,
    positions: RefCell<FxHashMap<DefId, usize>>,
    /// The constants of the cycles that have been reported.
    cyclic: RefCell<FxHashSet<DefId>>,
}

impl Cycles {
    pub fn resolving<T>(&self, constant: DefId, resolve: impl FnOnce() -> T) -> T {
        self.positions.borrow_mut().insert(constant, self.open.borrow().len());
        self.open.borrow_mut().push(constant);
        let resolved = resolve();
        self.open.borrow_mut().pop();
        self.positions.borrow_mut().remove(&constant);
        resolved
    }

    /// Whether a constant whose value is needed is still being resolved. That cycle is reported once.
    pub fn is_closed_by(&self, cx: Context, needed: DefId) -> bool {
        let Some(&position) = self.positions.borrow().get(&needed) else { return false };
        if !self.includes(needed) {
            let cycle = self.open.borrow()[position..].to_vec();
            self.cyclic.borrow_mut().extend(&cycle);
            cx.errors.report(cycle_error(cx.defs, cycle));
        }
        true
    }

    pub fn includes(&self, constant: DefId) -> bool {
        self.cyclic.borrow().contains(&constant)
    }
}

/// It starts at the same constant whichever was asked for.
fn cycle_error(defs: &Definitions, mut cycle: Vec<DefId>) -> Diagnostic {
    let text_order = |def: DefId| (defs.module_tree().path(defs.file_of(def)?.module), defs.def(def).span.start).into();
    let first = (0..cycle.len()).min_by_key::<Option<_>, _>(|at| text_order(cycle[*at])).unwrap_or(0);
    cycle.rotate_left(first);
    let message = format!("the constant `{}` depends on itself", defs.def(cycle[0]).name);
    let links = cycle.iter().zip(cycle.iter().cycle().skip(1)).take(LABELS);
    let diagnostic = links.fold(Diagnostic::error(Code::CyclicDefinition, message), |diagnostic, (def, next)| {
        diagnostic.label(defs.def(*def).span, format!("needs `{}`", defs.def(*next).name))
    });
    diagnostic.help("give one of them a value that does not need the others")
}

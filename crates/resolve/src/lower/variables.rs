//! The variables of one header or body, and what closures capture of them.

use std::rc::Rc;

use dino_arena::{Arena, Name};
use dino_diagnostics::Span;
use dino_nir::{Change, Code, Ident, Local, LocalId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::captures::Survey;
use crate::shadowing::Shadowing;

#[derive(Default)]
pub(super) struct Variables {
    pub survey: Rc<Survey>,
    /// Those that are not found by their names, by the offsets of their declarations: what functions capture, and the
    /// closures that name themselves.
    by_offset: FxHashMap<u32, LocalId>,
    all: Arena<LocalId, Variable>,
    pub visible: Shadowing<LocalId>,
    /// One for each open closure, outermost first.
    closures: Vec<Captures>,
}

struct Variable {
    name: Name,
    is_of_script: bool,
    /// How many blocks with items are around it: those opened later are looked in first.
    blocks: usize,
    closures: usize,
}

#[derive(Default)]
struct Captures {
    in_order: Vec<LocalId>,
    all: FxHashSet<LocalId>,
}

impl Variables {
    /// Adds one that is not yet visible, inside this many blocks with items.
    pub fn add(&mut self, code: &mut Code, name: Ident, blocks: usize) -> LocalId {
        self.add_inside(code, name, blocks, self.closures.len())
    }

    /// Adds what stands in this function for a variable of the code around it.
    pub fn add_outer(&mut self, code: &mut Code, name: Ident) -> LocalId {
        self.add_inside(code, name, 0, 0)
    }

    /// One of those that are not found by their names, if it has been added.
    pub fn declared_at(&self, span: Span) -> Option<LocalId> {
        self.by_offset.get(&span.start).copied()
    }

    pub fn blocks_around(&self, local: LocalId) -> usize {
        self.all[local].blocks
    }

    pub fn make_visible(&mut self, local: LocalId) {
        self.visible.insert(self.all[local].name, local);
    }

    pub fn enter_closure(&mut self) {
        self.closures.push(Captures::default());
    }

    /// Gives what it captures.
    pub fn leave_closure(&mut self) -> Vec<LocalId> {
        self.closures.pop().unwrap_or_default().in_order
    }

    pub fn is_in_closure(&self) -> bool {
        !self.closures.is_empty()
    }

    /// Has each closure between the variable and here capture it.
    pub fn capture(&mut self, local: LocalId) {
        let Variable { is_of_script: false, closures, .. } = self.all[local] else { return };
        for closure in self.closures[closures..].iter_mut().rev() {
            if !closure.all.insert(local) {
                break;
            }
            closure.in_order.push(local);
        }
    }

    fn add_inside(&mut self, code: &mut Code, Ident { name, span }: Ident, blocks: usize, closures: usize) -> LocalId {
        if let Some(known) = self.declared_at(span) {
            return known;
        }
        let local = Local {
            name,
            span,
            reassigned: self.survey.change(span) == Change::Reassigned,
            reassigned_in_closure: self.survey.reassigned_in_closure.contains(&span.start),
            allow_unused: false,
            shared: self.survey.shared(span),
            constant: None,
        };
        let id = self.all.alloc(Variable { name, is_of_script: local.is_of_script(), blocks, closures });
        if local.shared.is_some() || self.survey.recursive.contains(&span.start) {
            self.by_offset.insert(span.start, id);
        }
        code.locals.alloc(local)
    }
}

//! The variables in scope, and what closures capture of them.

use dino_arena::{Arena, Name};
use dino_nir::{Ident, Local, LocalId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowerer;
use super::assignments::Assignments;
use crate::scopes::{Miss, Wanted, Within};

#[derive(Default)]
pub(super) struct Variables {
    pub assignments: Assignments,
    pub all: Arena<LocalId, Variable>,
    pub visible: FxHashMap<Name, LocalId>,
    /// What each visible variable took the place of, in order.
    hidden: Vec<(Name, Option<LocalId>)>,
    /// One for each open closure, outermost first.
    closures: Vec<Captures>,
}

pub(super) struct Variable {
    /// How many blocks with items are around it: those opened later are looked in first.
    pub blocks: usize,
    closures: usize,
}

#[derive(Default)]
struct Captures {
    in_order: Vec<LocalId>,
    all: FxHashSet<LocalId>,
}

impl Lowerer<'_> {
    /// A variable that is not yet visible.
    pub(super) fn new_variable(&mut self, Ident { name, span }: Ident) -> LocalId {
        let variables = &mut self.variables;
        variables.all.alloc(Variable { blocks: self.blocks.len(), closures: variables.closures.len() });
        self.code.locals.alloc(Local {
            name,
            span,
            reassigned: variables.assignments.anywhere.contains(&span.start),
            reassigned_in_closure: variables.assignments.in_closure.contains(&span.start),
            allow_unused: false,
        })
    }

    pub(super) fn make_visible(&mut self, local: LocalId) {
        let name = self.code.locals[local].name;
        let before = self.variables.visible.insert(name, local);
        self.variables.hidden.push((name, before));
    }

    /// Has each closure between the variable and here capture it.
    pub(super) fn capture(&mut self, local: LocalId) {
        let Variables { all, closures, .. } = &mut self.variables;
        for closure in closures[all[local].closures..].iter_mut().rev() {
            if !closure.all.insert(local) {
                break;
            }
            closure.in_order.push(local);
        }
    }

    /// Ends the scopes that `lower` opens, and their variables, when it returns.
    pub(super) fn scoped<R>(&mut self, lower: impl FnOnce(&mut Self) -> R) -> R {
        let (scope, blocks, mark) = (self.scope, self.blocks.len(), self.variables.hidden.len());
        let result = lower(self);
        self.scope = scope;
        self.blocks.truncate(blocks);
        for (name, before) in self.variables.hidden.drain(mark..).rev() {
            match before {
                Some(local) => self.variables.visible.insert(name, local),
                None => self.variables.visible.remove(&name),
            };
        }
        result
    }

    /// Lowers the inside of a closure, and gives what it captures.
    pub(super) fn capturing<R>(&mut self, lower: impl FnOnce(&mut Self) -> R) -> (R, Vec<LocalId>) {
        self.variables.closures.push(Captures::default());
        let result = self.scoped(lower);
        (result, self.variables.closures.pop().unwrap_or_default().in_order)
    }

    /// The variables or type parameters that a missing name may be a misspelling of.
    pub(super) fn nearby_names(&self, miss: &Miss) -> impl Iterator<Item = Name> {
        let wanted = match miss {
            Miss::NotFound { within: Within::Scope(place), wanted, .. } if *place == self.place() => Some(*wanted),
            _ => None,
        };
        let variables = self.variables.visible.keys().copied().filter(move |_| wanted == Some(Wanted::Value));
        variables.chain(self.generics.iter().map(|param| param.name).filter(move |_| wanted == Some(Wanted::Type)))
    }
}

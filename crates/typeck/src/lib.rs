//! Type inference and checking, an item at a time.
//!
//! A body is walked once (`walk`) into constraints, which are solved as far as they can be for every use (`solve`).
//! What is left is the item's scheme (`items`). Each instance that the program reaches then solves those to the end,
//! which gives typed HIR (`mono`).

mod context;
mod explain;
mod items;
mod lang;
mod mono;
mod query;
mod solve;
#[cfg(test)]
mod tests;
mod types;
mod walk;

use std::cell::RefCell;

use dino_diagnostics::Diagnostic;
use dino_hir::{Entry, InstanceId};
use dino_nir::{DefId, Names};

use crate::context::Infer;
pub use crate::mono::Mark;
pub use crate::query::{Referent, Selection, Spelled, Subject};

/// How many passes the solver may take over one group of functions, unless [`Options`] says otherwise.
pub const DEFAULT_MAX_PASSES: u32 = 10_000_000;
/// How often a function may lead to itself at a larger type.
pub const MAX_GROWTH: u32 = 64;
/// How many instances of generic functions one call may lead to.
pub const MAX_INSTANCES_PER_CALL: usize = 50_000;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub max_passes: Option<u32>,
    /// Shuffles the solver's work list, which must change nothing.
    pub shuffle_seed: Option<u64>,
    /// Keeps what each pass learns, for [`Checker::take_trace`].
    pub trace: bool,
}

/// Checks on demand, and once there are no errors, serves as the [`dino_hir::Program`].
pub struct Checker<'n> {
    names: &'n dyn Names,
    infer: RefCell<Infer<'n>>,
}

impl<'n> Checker<'n> {
    pub fn new(names: &'n dyn Names, options: Options) -> Self {
        Self { names, infer: RefCell::new(Infer::new(names, options)) }
    }

    /// Checks all that `main` reaches.
    pub fn check_program(&self, main: DefId) -> Option<Entry> {
        self.infer.borrow_mut().check_program(main)
    }

    /// Checks all that a test reaches. It takes no parameters, and is run in place of `main`.
    pub fn check_test(&self, test: DefId) -> Option<Entry> {
        self.infer.borrow_mut().check_test(test)
    }

    /// Checks items of any kind and all that they reach. It gives the instances of the functions that are not generic.
    pub fn check_items(&self, items: &[DefId]) -> Vec<InstanceId> {
        self.infer.borrow_mut().check_items(items)
    }

    pub fn take_diagnostics(&self) -> Vec<Diagnostic> {
        let diagnostics = std::mem::take(&mut self.infer.borrow_mut().diagnostics);
        diagnostics.into_iter().collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    /// How many items outside the standard library have been checked.
    pub fn checked_items(&self) -> usize {
        self.infer.borrow().items.checked()
    }

    /// A function's inferred signature with its requirements, or the type of a constant or a global.
    pub fn signature(&self, def: DefId) -> String {
        self.infer.borrow_mut().inferred_signature(def).to_string()
    }

    pub fn take_trace(&self) -> String {
        self.infer.borrow_mut().trace.as_mut().map(|trace| trace.take()).unwrap_or_default()
    }

    /// The instances outside the standard library that have been reached, with their types and callees.
    pub fn dump_hir(&self) -> String {
        self.infer.borrow_mut().dump_hir()
    }
}

/// `1 argument`, `2 arguments`
fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

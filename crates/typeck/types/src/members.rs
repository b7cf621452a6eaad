//! A type seen as a flat union.

use rustc_hash::FxHashSet;

use crate::{Term, Terms};

#[derive(Clone, Debug, Default)]
pub struct Members {
    /// Constructors other than `nil`, and literals.
    pub known: Terms,
    /// Variables, which may yet become unions themselves.
    pub open: Terms,
    pub nil: bool,
}

impl Members {
    pub fn len(&self) -> usize {
        self.known.len() + self.open.len() + usize::from(self.nil)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn iter(&self) -> impl Iterator<Item = Term> {
        self.known.iter().chain(&self.open).copied().chain(self.nil.then_some(Term::NIL))
    }

    pub(crate) fn distinct(mut self) -> Self {
        for list in [&mut self.known, &mut self.open] {
            // Most unions are tiny, and need no table.
            if list.len() > 8 || (1..list.len()).any(|last| list[..last].contains(&list[last])) {
                let mut seen = FxHashSet::default();
                list.retain(|term| seen.insert(*term));
            }
        }
        self
    }
}

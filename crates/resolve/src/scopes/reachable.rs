//! All that the wildcards of one scope lead to, so that a name at the end of a long chain of them is found at once.

use std::cell::Cell;

use dino_nir::{ImportId, PkgId};
use rustc_hash::FxHashMap;

use super::View;
use super::wildcards::{Seen, Step};
use crate::definitions::Place;

/// A tree whose branches are those that a walk in written order takes if nothing stops it.
pub(super) struct Reachable(FxHashMap<Seen, Branch>);

struct Branch {
    from: Seen,
    import: ImportId,
    is_used: Cell<bool>,
}

impl Reachable {
    pub fn new(start: Seen, steps: impl Fn(Seen) -> Vec<Step>) -> Self {
        let mut branches = FxHashMap::default();
        let mut open = vec![(start, steps(start).into_iter())];
        while let Some((from, rest)) = open.last_mut() {
            match rest.next() {
                Some(Step { to, .. }) if to == start || branches.contains_key(&to) => {}
                Some(Step { import, to }) => {
                    branches.insert(to, Branch { from: *from, import, is_used: Cell::new(false) });
                    open.push((to, steps(to).into_iter()));
                }
                None => drop(open.pop()),
            }
        }
        Self(branches)
    }

    /// In no fixed order.
    pub fn all(&self) -> impl Iterator<Item = Seen> {
        self.0.keys().copied()
    }

    /// Each way in which a scope is reached.
    pub fn views_of(&self, place: Place) -> impl Iterator<Item = Seen> {
        View::ALL.into_iter().map(move |view| (place, view)).filter(|seen| self.0.contains_key(seen))
    }

    /// The wildcards on the way to `end` that no earlier call has given.
    pub fn newly_used(&self, end: Seen) -> impl Iterator<Item = (PkgId, ImportId)> {
        let branches = std::iter::successors(self.0.get(&end), |branch| self.0.get(&branch.from));
        branches.take_while(|branch| !branch.is_used.replace(true)).map(|branch| (branch.from.0.package, branch.import))
    }
}

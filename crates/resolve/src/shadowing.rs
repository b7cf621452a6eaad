//! The variables that are in scope during a walk, of which an inner one hides an outer one of its name.

use dino_arena::Name;
use rustc_hash::FxHashMap;

pub(crate) struct Shadowing<V> {
    visible: FxHashMap<Name, V>,
    /// What each visible variable took the place of, in order.
    hidden: Vec<(Name, Option<V>)>,
}

/// A point in the walk, to go back to when a scope ends.
#[derive(Clone, Copy)]
pub(crate) struct Mark(usize);

impl<V> Default for Shadowing<V> {
    fn default() -> Self {
        Self { visible: FxHashMap::default(), hidden: Vec::new() }
    }
}

impl<V: Copy> Shadowing<V> {
    pub fn get(&self, name: Name) -> Option<V> {
        self.visible.get(&name).copied()
    }

    /// In no fixed order.
    pub fn names(&self) -> impl Iterator<Item = Name> {
        self.visible.keys().copied()
    }

    pub fn insert(&mut self, name: Name, variable: V) {
        self.hidden.push((name, self.visible.insert(name, variable)));
    }

    pub fn mark(&self) -> Mark {
        Mark(self.hidden.len())
    }

    /// What the names that have been inserted after the mark now mean, in that order.
    pub fn since(&self, Mark(start): Mark) -> impl Iterator<Item = V> {
        self.hidden[start..].iter().map(|(name, _)| self.visible[name])
    }

    pub fn restore(&mut self, Mark(start): Mark) {
        for (name, before) in self.hidden.drain(start..).rev() {
            match before {
                Some(variable) => self.visible.insert(name, variable),
                None => self.visible.remove(&name),
            };
        }
    }
}

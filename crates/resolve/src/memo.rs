//! Answers that are found once and then kept.

use std::cell::RefCell;
use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Nothing is ever taken out. An answer that can change has a [`crate::definitions::Revision`] in its key.
pub(crate) struct Memo<K, V>(RefCell<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Eq + Hash + Clone, V: Clone> Memo<K, V> {
    /// `find` may ask this memo other questions.
    pub fn get_or(&self, key: K, find: impl FnOnce() -> V) -> V {
        self.get(&key).unwrap_or_else(|| self.keep(key, find()))
    }

    pub fn get(&self, key: &K) -> Option<V> {
        self.0.borrow().get(key).cloned()
    }

    /// Gives the answer that was kept first.
    pub fn keep(&self, key: K, answer: V) -> V {
        self.0.borrow_mut().entry(key).or_insert(answer).clone()
    }

    /// In no fixed order.
    pub fn keys(&self) -> Vec<K> {
        self.0.borrow().keys().cloned().collect()
    }
}

//! The names that a text may mention. Words in comments and strings count too, which is safe and needs no lexer.

use std::hash::Hasher;

use rustc_hash::FxHasher;
use serde::{Deserialize, Serialize};

/// The hash of a name. Two names that share one are taken for each other, which only costs time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Word(u32);

/// Sorted, with each once.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Words(Box<[Word]>);

impl Word {
    pub fn of(name: &str) -> Self {
        let mut hasher = FxHasher::default();
        hasher.write(name.as_bytes());
        Self(hasher.finish() as u32)
    }
}

/// With repeats.
pub fn names_in(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|character: char| !unicode_ident::is_xid_continue(character));
    runs.filter(|run| run.starts_with(|first: char| !first.is_ascii_digit()))
}

impl Words {
    pub fn iter(&self) -> impl Iterator<Item = Word> {
        self.0.iter().copied()
    }

    pub fn has_any(&self, others: &[Word]) -> bool {
        others.iter().any(|word| self.0.binary_search(word).is_ok())
    }
}

impl FromIterator<Word> for Words {
    fn from_iter<I: IntoIterator<Item = Word>>(words: I) -> Self {
        let mut words = Vec::from_iter(words);
        words.sort_unstable();
        words.dedup();
        Self(words.into())
    }
}

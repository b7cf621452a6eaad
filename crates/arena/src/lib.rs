//! Typed ids, arenas, interned names and kept answers.

mod memo;

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use memo::Memo;

/// An interned string: copied and compared for equality in constant time, ordered by its text.
pub type Name = ustr::Ustr;

/// A dense index into one [`Arena`]. Declare one with [`id!`].
pub trait Id: Copy + Eq {
    fn from_index(index: usize) -> Self;
    fn index(self) -> usize;
}

/// Declares a four-byte [`Id`] type.
#[macro_export]
macro_rules! id {
    ($(#[$attribute:meta])* $visibility:vis $name:ident) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(pub u32);

        impl $crate::Id for $name {
            #[inline]
            fn from_index(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(formatter, "{}({})", stringify!($name), self.0)
            }
        }
    };
}

/// Runs one level of a recursion whose depth the user's program decides, growing the stack when it is low.
pub fn deep<R>(level: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(256 << 10, 8 << 20, level)
}

/// Owns values of `T` and names them by `I`, in the order of allocation.
#[derive(Clone)]
pub struct Arena<I: Id, T>(id_arena::Arena<T, Dense<I>>);

impl<I: Id, T> Arena<I, T> {
    pub fn new() -> Self {
        Self(id_arena::Arena::new())
    }

    pub fn alloc(&mut self, value: T) -> I {
        self.0.alloc(value)
    }

    pub fn next_id(&self) -> I {
        self.0.next_id()
    }

    pub fn get(&self, id: I) -> Option<&T> {
        self.0.get(id)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = I> + ExactSizeIterator + use<I, T> {
        (0..self.len()).map(I::from_index)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (I, &T)> + ExactSizeIterator {
        self.0.iter()
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator {
        self.0.iter().map(|(_, value)| value)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().map(|(_, value)| value)
    }
}

impl<I: Id, T> Default for Arena<I, T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<I: Id, T> FromIterator<T> for Arena<I, T> {
    fn from_iter<Values: IntoIterator<Item = T>>(values: Values) -> Self {
        let values = values.into_iter();
        let mut arena = Self(id_arena::Arena::with_capacity(values.size_hint().0));
        for value in values {
            arena.alloc(value);
        }
        arena
    }
}

impl<I: Id, T> Index<I> for Arena<I, T> {
    type Output = T;

    fn index(&self, id: I) -> &T {
        &self.0[id]
    }
}

impl<I: Id, T> IndexMut<I> for Arena<I, T> {
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.0[id]
    }
}

impl<I: Id, T: fmt::Debug> fmt::Debug for Arena<I, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_map().entries(self.values().enumerate()).finish()
    }
}

impl<I: Id, T: Serialize> Serialize for Arena<I, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.values())
    }
}

impl<'de, I: Id, T: Deserialize<'de>> Deserialize<'de> for Arena<I, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::from_iter)
    }
}

/// Ids carry no arena number, so that one id can index side tables too and is the same in every run.
#[derive(Clone)]
struct Dense<I>(PhantomData<fn() -> I>);

impl<I: Id> id_arena::ArenaBehavior for Dense<I> {
    type Id = I;

    fn new_id(_arena: u32, index: usize) -> I {
        I::from_index(index)
    }

    fn index(id: I) -> usize {
        id.index()
    }

    fn arena_id(_id: I) -> u32 {
        0
    }

    fn new_arena_id() -> u32 {
        0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    id!(WordId);

    #[test]
    fn an_id_indexes_a_side_table() {
        let mut words = Arena::<WordId, &str>::new();
        words.alloc("a");
        let second = words.alloc("bcd");
        let lengths: Arena<WordId, usize> = words.values().map(|word| word.len()).collect();
        assert_eq!((words[second], lengths[second]), ("bcd", 3));
    }

    #[test]
    fn recursion_outgrows_the_thread_stack() {
        fn depth(levels: u32) -> u32 {
            if levels == 0 { 0 } else { deep(|| depth(levels - 1) + 1) }
        }
        assert_eq!(depth(300_000), 300_000);
    }
}

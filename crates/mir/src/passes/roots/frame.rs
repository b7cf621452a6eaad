//! What a function's slots of the shadow stack are known to hold.

use crate::ir::{LocalId, Operand};

#[derive(Clone, Default)]
pub struct Frame {
    slots: Vec<Slot>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Slot {
    Unknown,
    Null,
    /// The present value of this local.
    Holds(LocalId),
}

impl Frame {
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Makes the frame hold `live`, which is sorted, and nothing else. Gives the stores that this takes.
    pub fn hold(&mut self, live: &[LocalId]) -> Vec<(usize, Operand)> {
        self.keep(live);
        let mut is_held = vec![false; live.len()];
        for slot in &self.slots {
            if let Slot::Holds(local) = slot {
                live.binary_search(local).into_iter().for_each(|position| is_held[position] = true);
            }
        }
        let mut missing = live.iter().zip(is_held).filter(|it| !it.1).map(|it| *it.0);
        let mut stores = Vec::new();
        for (index, slot) in self.slots.iter_mut().enumerate().filter(|it| !matches!(it.1, Slot::Holds(_))) {
            // A gap is cleared, or it would keep garbage alive.
            let new = missing.next().map_or(Slot::Null, Slot::Holds);
            if std::mem::replace(slot, new) != new {
                stores.push((index, if let Slot::Holds(local) = new { local.into() } else { Operand::NULL }));
            }
        }
        for local in missing {
            stores.push((self.slots.len(), local.into()));
            self.slots.push(Slot::Holds(local));
        }
        stores
    }

    /// Keeps what no round of a loop changes: its `invariants`, which are sorted.
    pub fn enter_loop(&mut self, invariants: &[LocalId]) {
        self.keep(invariants);
        self.slots.iter_mut().filter(|slot| **slot == Slot::Null).for_each(|slot| *slot = Slot::Unknown);
    }

    /// Forgets the locals that are not among `locals`.
    fn keep(&mut self, locals: &[LocalId]) {
        let is_kept = |slot: &Slot| matches!(slot, Slot::Holds(local) if locals.binary_search(local).is_ok());
        self.slots.truncate(self.slots.iter().rposition(is_kept).map_or(0, |last| last + 1));
        self.slots
            .iter_mut()
            .filter(|slot| !is_kept(slot) && **slot != Slot::Null)
            .for_each(|slot| *slot = Slot::Unknown);
    }

    /// For a local that has been assigned.
    pub fn forget(&mut self, local: LocalId) {
        self.slots.iter_mut().filter(|slot| **slot == Slot::Holds(local)).for_each(|slot| *slot = Slot::Unknown);
    }

    /// Keeps what another path to the same block agrees on.
    pub fn meet(&mut self, other: &Frame) {
        self.slots.truncate(other.len());
        self.slots.iter_mut().zip(&other.slots).filter(|(a, b)| a != b).for_each(|(slot, _)| *slot = Slot::Unknown);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const A: LocalId = LocalId(1);
    const B: LocalId = LocalId(2);
    const C: LocalId = LocalId(3);

    #[test]
    fn a_reference_is_written_once() {
        let mut frame = Frame::default();
        assert_eq!(frame.hold(&[A]), [(0, A.into())]);
        assert_eq!(frame.hold(&[A, B]), [(1, B.into())]);
        frame.forget(A);
        assert_eq!(frame.hold(&[A, B]), [(0, A.into())]);
    }

    #[test]
    fn a_dead_slot_is_cleared_or_reused_or_given_up() {
        let mut frame = Frame::default();
        frame.hold(&[A, B]);
        assert_eq!(frame.hold(&[B]), [(0, Operand::NULL)]);
        assert_eq!(frame.hold(&[B, C]), [(0, C.into())]);
        assert_eq!((frame.hold(&[C]), frame.len()), (vec![], 1));
    }
}

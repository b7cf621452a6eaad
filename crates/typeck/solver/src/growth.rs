//! Noticing that a function leads to itself at ever larger types.

use dino_nir::DefId;
use rustc_hash::FxHashMap;

/// How often a function may lead to itself at a larger type.
pub const MAX_GROWTH: u32 = 64;

/// For each function or type on the way to the present one: how often its types have grown, and their last size.
#[derive(Default)]
pub struct Growth(FxHashMap<DefId, (u32, usize)>);

/// What [`Growth::leave`] restores.
pub struct Entered(DefId, Option<(u32, usize)>);

impl Growth {
    /// `None` if the types have grown too often.
    pub fn enter(&mut self, def: DefId, size: usize) -> Option<Entered> {
        let growth = self.0.get(&def).map_or(0, |(growth, last)| growth + u32::from(size > *last));
        (growth <= MAX_GROWTH).then(|| Entered(def, self.0.insert(def, (growth, size))))
    }

    pub fn leave(&mut self, Entered(def, outer): Entered) {
        match outer {
            Some(outer) => self.0.insert(def, outer),
            None => self.0.remove(&def),
        };
    }
}

//! Sets of objects. A pointer always points into the same one, so two that a pointer may be in are merged.

use dino_arena::id;
use rustc_hash::FxHashMap;

use crate::ir::*;
use crate::passes::optimize::ranges::Interval;

id!(pub Region);

/// What code that is not followed may read and write: C, the runtime, and the callers of function values.
pub const OUTSIDE: Region = Region(0);

/// One scalar of all the objects or elements of a region.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Part {
    class: Symbol,
    offset: u32,
    scalar: Scalar,
}

pub struct Regions {
    /// The region that each was merged into, or itself.
    parents: Vec<Region>,
    /// Only those of regions that stand for themselves count.
    traits: Vec<Traits>,
    /// Where the pointers in each part point.
    targets: Vec<FxHashMap<Part, Region>>,
}

#[derive(Clone, Copy, Default)]
pub struct Traits {
    /// How many allocations, static data and empty variants are in it.
    pub origins: u32,
    /// The integers in those static data.
    pub initial: Option<Interval>,
    pub has_elements: bool,
    pub has_pointers: bool,
    /// Whether an object of it is written after it has been made, or referred to elsewhere than at its start.
    pub is_changed: bool,
    /// Whether a reference to it becomes an integer, as to read a tag.
    pub is_seen_as_bits: bool,
    /// Whether it is a global, which has a class of its own, or is accessed by code that is to stay as it is.
    pub keeps_classes: bool,
}

impl Part {
    /// Absent for raw memory.
    pub fn of(alias: Alias, offset: u32, scalar: Scalar) -> Option<Self> {
        let Alias::Class(class) = alias else { return None };
        // The class of an element says which part it is, and the offset may also say which element.
        let offset = if alias.is_element() { 0 } else { offset };
        Some(Self { class, offset, scalar: if scalar.is_pointer() { Scalar::Ref } else { scalar } })
    }
}

impl Regions {
    pub fn new() -> Self {
        let mut regions = Self { parents: Vec::new(), traits: Vec::new(), targets: Vec::new() };
        regions.fresh();
        regions
    }

    pub fn fresh(&mut self) -> Region {
        let region = Region(self.parents.len() as u32);
        self.parents.push(region);
        self.traits.push(Traits::default());
        self.targets.push(FxHashMap::default());
        region
    }

    /// The one that stands for all that `region` has been merged with.
    pub fn find(&mut self, mut region: Region) -> Region {
        while self.parents[region.0 as usize] != region {
            let grandparent = self.parents[self.parents[region.0 as usize].0 as usize];
            self.parents[region.0 as usize] = grandparent;
            region = grandparent;
        }
        region
    }

    pub fn traits(&mut self, region: Region) -> &mut Traits {
        let region = self.find(region);
        &mut self.traits[region.0 as usize]
    }

    /// Where the pointers in that part of `region` point.
    pub fn target(&mut self, region: Region, part: Part) -> Region {
        let region = self.find(region);
        if region == OUTSIDE {
            return OUTSIDE;
        }
        self.targets[region.0 as usize].get(&part).copied().unwrap_or_else(|| {
            let target = self.fresh();
            self.targets[region.0 as usize].insert(part, target);
            target
        })
    }

    pub fn merge(&mut self, first: Region, second: Region) {
        let (mut next, mut pending) = (Some((first, second)), Vec::new());
        while let Some((first, second)) = next.take().or_else(|| pending.pop()) {
            let mut pair = [self.find(first), self.find(second)];
            if pair[0] == pair[1] {
                continue;
            }
            pair.sort_by_key(|&it| (it == OUTSIDE, self.targets[it.0 as usize].len()));
            let [lost, kept] = pair.map(|region| region.0 as usize);
            self.parents[lost] = pair[1];
            self.traits[kept] = self.traits[kept].with(self.traits[lost]);
            for (part, target) in std::mem::take(&mut self.targets[lost]) {
                let other =
                    if pair[1] == OUTSIDE { OUTSIDE } else { *self.targets[kept].entry(part).or_insert(target) };
                pending.push((target, other));
            }
        }
    }

    /// Gives what stands for each region in the end, and the traits of those.
    pub fn finish(mut self) -> (Vec<Region>, Vec<Traits>) {
        let all = (0..self.parents.len() as u32).map(Region);
        for region in all.clone() {
            // C can be given the address of a buffer as an integer.
            if let Traits { is_seen_as_bits: true, has_elements: true, .. } = self.traits(region) {
                self.merge(region, OUTSIDE);
            }
        }
        (all.map(|region| self.find(region)).collect(), self.traits)
    }
}

impl Traits {
    fn with(self, other: Self) -> Self {
        Self {
            origins: self.origins.saturating_add(other.origins),
            initial: self.initial.into_iter().chain(other.initial).reduce(Interval::union),
            has_elements: self.has_elements || other.has_elements,
            has_pointers: self.has_pointers || other.has_pointers,
            is_changed: self.is_changed || other.is_changed,
            is_seen_as_bits: self.is_seen_as_bits || other.is_seen_as_bits,
            keeps_classes: self.keeps_classes || other.keeps_classes,
        }
    }
}

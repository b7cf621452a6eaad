//! Which unit defines each function.

use std::fmt;
use std::ops::Index;

use rustc_hash::FxHashMap;

use super::summary::Summaries;
use crate::ir::*;
use crate::module::{Module, Routine};
use crate::passes::effort::SMALL_PROGRAM;

/// A program of this size, with all that it uses of `prim` and `std`, has no collector. As one unit it is smallest.
const TINY_PROGRAM: usize = 1500;
/// A module is cut in two until its parts have about this size at most.
const MAX_PART_SIZE: usize = 6000;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// All of a small program, but for the following.
    Program,
    /// The second editions of what is in `Program`, which take as long to compile as the first.
    Extended,
    /// What a small program rarely runs.
    Cold,
    /// One of the parts of a source module.
    Module(Symbol, usize),
    /// A function that other programs may have too. It is alone, since they may not have its neighbours.
    Common(Symbol),
}

pub struct Places(FxHashMap<Symbol, Place>);

impl Places {
    pub fn new(module: &Module, summaries: &Summaries) -> Self {
        if summaries.iter().map(|(_, summary)| summary.size).sum::<usize>() <= TINY_PROGRAM {
            return Self(summaries.iter().map(|(symbol, _)| (symbol, Place::Program)).collect());
        }
        let (mut sizes, mut places) = (FxHashMap::<Symbol, usize>::default(), FxHashMap::default());
        let mut own = Vec::new();
        for (symbol, summary) in summaries.iter() {
            let routine = &module.routines[&symbol];
            if routine.is_common() {
                places.insert(symbol, Place::Common(symbol));
            } else {
                *sizes.entry(routine.home).or_default() += summary.size;
                own.push(routine);
            }
        }
        let is_small = sizes.values().sum::<usize>() <= SMALL_PROGRAM;
        let place = |Routine { function, home, .. }: &Routine| match function.inlining {
            _ if !is_small => Place::Module(*home, part(function.symbol, sizes[home])),
            Inlining::Cold => Place::Cold,
            Inlining::Auto | Inlining::Always => Place::Program,
        };
        places.extend(own.into_iter().map(|routine| (routine.function.symbol, place(routine))));
        Self(places)
    }
}

/// By a hash of its name, so that no function moves until the module has doubled. Its closures go with it.
fn part(function: Symbol, module_size: usize) -> usize {
    let parts = module_size.div_ceil(MAX_PART_SIZE).next_power_of_two();
    let family = function.as_str().split('.').next().unwrap_or_default();
    let [low, high, ..] = *blake3::hash(family.as_bytes()).as_bytes();
    usize::from(u16::from_le_bytes([low, high])) % parts
}

impl Index<Symbol> for Places {
    type Output = Place;

    fn index(&self, function: Symbol) -> &Place {
        &self.0[&function]
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Program => formatter.write_str("program"),
            Self::Extended => formatter.write_str("program.extended"),
            Self::Cold => formatter.write_str("program.cold"),
            Self::Module(home, part) => write!(formatter, "{home}.{part}"),
            Self::Common(function) => function.fmt(formatter),
        }
    }
}

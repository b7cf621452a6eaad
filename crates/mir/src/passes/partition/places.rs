//! Which unit defines each function.

use std::fmt;
use std::ops::Index;

use rustc_hash::{FxHashMap, FxHashSet};

use super::summary::Summaries;
use crate::ir::*;
use crate::module::{Module, Routine};
use crate::passes::agreement::Agreement;
use crate::passes::effort::SMALL_PROGRAM;

/// A program of this size, with all that it uses of `prim` and `std`, has no collector. As one unit it is smallest.
const TINY_PROGRAM: usize = 1500;
/// A module is cut in two until its parts have about this size at most.
const MAX_PART_SIZE: usize = 6000;
/// A function of this size that has a loop, or calls itself, gains next to nothing by being inlined.
const MIN_HEAD_SIZE: usize = 100;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// A part of a small program: a large function, its *head*, with the others that only it leads to. One part has
    /// no head, and holds the rest.
    Program(Option<Symbol>),
    /// The second editions of what is in such a part, which take as long to compile as the first.
    Extended(Option<Symbol>),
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
            return Self(summaries.iter().map(|(symbol, _)| (symbol, Place::Program(None))).collect());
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
        let heads = if is_small { heads(&own, summaries) } else { FxHashMap::default() };
        let place = |Routine { function, home, .. }: &Routine| match function.inlining {
            _ if !is_small => Place::Module(*home, part(function.symbol, sizes[home])),
            Inlining::Cold => Place::Cold,
            Inlining::Auto | Inlining::Always => Place::Program(heads.get(&function.symbol).copied()),
        };
        places.extend(own.into_iter().map(|routine| (routine.function.symbol, place(routine))));
        Self(places)
    }

    pub fn is_head(&self, function: Symbol) -> bool {
        self[function] == Place::Program(Some(function))
    }
}

/// For those of a small program's `own` functions that have one.
fn heads(own: &[&Routine], summaries: &Summaries) -> FxHashMap<Symbol, Symbol> {
    let is_head = |&Function { symbol, inlining, effort, .. }: &Function| {
        let summary = &summaries[symbol];
        let repeats = summary.has_loop || summary.calls.iter().any(|call| call.callee == symbol);
        summary.size >= MIN_HEAD_SIZE && repeats && inlining == Inlining::Auto && effort == Effort::Full
    };
    let heads = FxHashSet::from_iter(own.iter().filter(|it| is_head(&it.function)).map(|it| it.function.symbol));
    let mut flow = Agreement::default();
    for &Routine { function: Function { symbol, ref signature, .. }, .. } in own.iter().copied() {
        if heads.contains(&symbol) || signature.convention == Convention::C {
            flow.give(symbol, heads.get(&symbol).copied());
        }
        summaries[symbol].named().filter(|named| !heads.contains(named)).for_each(|named| flow.copy(symbol, named));
    }
    flow.solve()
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
            Self::Program(None) => formatter.write_str("program"),
            Self::Program(Some(head)) => write!(formatter, "program.{head}"),
            Self::Extended(head) => write!(formatter, "{}.extended", Self::Program(*head)),
            Self::Cold => formatter.write_str("program.cold"),
            Self::Module(home, part) => write!(formatter, "{home}.{part}"),
            Self::Common(function) => function.fmt(formatter),
        }
    }
}

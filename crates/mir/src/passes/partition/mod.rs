//! Cuts an optimised program into units, which the back end compiles side by side and the driver caches by content.
//!
//! What a unit holds follows from names and from the code near it, so an edit changes few of them. `places` gives each
//! function its unit. `copies` adds the callees that the back end may want to inline there. `arguments` tells a
//! function what its callers in other units always pass. `tables` takes out the locations, which change with every
//! added line.

mod arguments;
mod copies;
mod places;
mod summary;
mod tables;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::arguments::Arguments;
use self::places::{Place, Places};
use self::summary::Summaries;
use super::units;
use crate::Request;
use crate::ir::*;
use crate::module::Module;

/// The functions of one unit.
#[derive(Default)]
struct Members {
    own: BTreeSet<Symbol>,
    copies: BTreeSet<Symbol>,
}

/// The units that take longest to compile come first. The common ones are likely to be cached.
pub fn split(mut module: Module, request: &Request) -> Vec<Unit> {
    let summaries = Summaries::of(&module);
    summaries.only_read().for_each(|global| module.statics.make_constant(global));
    let (members, is_described) = (members(&module, &summaries, request), request.debug.is_some());
    let is_apart =
        members.keys().any(|it| matches!(it, Place::Module(..) | Place::Program(Some(_)) | Place::Extended(_)));
    let arguments = is_apart.then(|| Arguments::of(&module, &summaries));
    let functions = functions(&mut module, &members);
    let unit = |(place, functions)| unit(&module, arguments.as_ref(), is_described, place, functions);
    let (mut units, tables): (Vec<_>, Vec<_>) = functions.into_par_iter().map(unit).unzip();
    for (unit, place) in units.iter_mut().zip(members.keys()) {
        unit.editions = match *place {
            Place::Program(head) if members.contains_key(&Place::Extended(head)) => EditionsHere::Baseline,
            Place::Extended(_) => EditionsHere::Extended,
            _ => EditionsHere::Both,
        };
    }
    link(&mut units, &module.roots);
    let size_of = |unit: &Unit| {
        unit.functions.iter().filter(|it| it.body.is_some()).map(|it| summaries[it.symbol].size).sum::<usize>()
    };
    units.sort_by_cached_key(|unit| (unit.is_common, Reverse(size_of(unit))));
    let statics: Vec<Static> = tables.into_iter().flatten().collect();
    units.extend((!statics.is_empty()).then(|| Unit { name: "locations".into(), statics, ..Unit::default() }));
    // Nothing waits for the memory.
    rayon::spawn(move || drop(module));
    units
}

/// A function has a definition of its own only if somebody names it who has no copy.
fn members(module: &Module, summaries: &Summaries, request: &Request) -> BTreeMap<Place, Members> {
    let places = Places::new(module, summaries);
    let mut members: BTreeMap<Place, Members> = BTreeMap::new();
    let mut pending = module.roots.clone();
    let mut seen: FxHashSet<Symbol> = pending.iter().copied().collect();
    while let Some(symbol) = pending.pop() {
        let has_two = request.has_editions && module.routines[&symbol].function.gains_from_extensions;
        let second = match places[symbol] {
            Place::Program(head) if has_two => Some(Place::Extended(head)),
            _ => None,
        };
        for place in [places[symbol].clone()].into_iter().chain(second) {
            let copies = copies::wanted_by(symbol, &place, module, summaries, &places);
            let named = [symbol].into_iter().chain(copies.iter().copied()).flat_map(|user| summaries[user].named());
            pending.extend(named.filter(|next| !copies.contains(next) && seen.insert(*next)));
            let members = members.entry(place).or_default();
            members.own.insert(symbol);
            members.copies.extend(copies);
        }
    }
    members
}

/// Those of each unit. A body is moved to the one that owns it, once the others have their copies.
fn functions<'a>(module: &mut Module, members: &'a BTreeMap<Place, Members>) -> Vec<(&'a Place, Vec<Function>)> {
    let copy = |symbol: &Symbol, linkage| Function { linkage, ..module.routines[symbol].function.clone() };
    let copies = |(place, Members { own, copies }): (&'a Place, &Members)| {
        let editions = own.iter().filter(|_| matches!(place, Place::Extended(_))).map(|it| copy(it, Linkage::Exported));
        (place, Vec::from_iter(editions.chain(copies.difference(own).map(|it| copy(it, Linkage::Internal)))))
    };
    let mut all: Vec<_> = members.par_iter().map(copies).collect();
    for (place, functions) in all.iter_mut().filter(|(place, _)| !matches!(place, Place::Extended(_))) {
        let own = members[place].own.iter().map(|&symbol| units::take(module, symbol));
        functions.splice(..0, own.map(|function| Function { linkage: Linkage::Exported, ..function }));
    }
    all
}

/// With the table of its locations.
fn unit(
    module: &Module,
    arguments: Option<&Arguments>,
    is_described: bool,
    place: &Place,
    mut functions: Vec<Function>,
) -> (Unit, Option<Static>) {
    let is_common = matches!(place, Place::Common(_));
    for function in &mut functions {
        if let (Some(arguments), false, Effort::Full) = (arguments, is_common, function.effort) {
            arguments.put_in(function);
        }
        function.body.iter_mut().filter(|_| !is_described).for_each(forget_positions);
    }
    let mut unit = Unit { name: place.to_string(), functions, is_common, ..Unit::default() };
    let table = tables::take_locations(&mut unit);
    units::declare(module, is_described, &mut unit);
    (unit, table)
}

fn forget_positions(body: &mut Body) {
    for block in &mut body.blocks {
        block.position = Position::default();
        block.statements.iter_mut().for_each(|statement| statement.position = Position::default());
    }
}

/// Hides what only one of the program's own units names, so that the back end knows all its uses.
fn link(units: &mut [Unit], roots: &[Symbol]) {
    let mut users: FxHashMap<Symbol, usize> = roots.iter().map(|&root| (root, 1)).collect();
    units.iter_mut().flat_map(shared).for_each(|(symbol, _)| *users.entry(symbol).or_default() += 1);
    for (symbol, linkage) in units.iter_mut().filter(|unit| !unit.is_common).flat_map(shared) {
        if users[&symbol] == 1 && *linkage != Linkage::Imported {
            *linkage = Linkage::Internal;
        }
    }
}

/// All that the linker would see of a unit.
fn shared(unit: &mut Unit) -> impl Iterator<Item = (Symbol, &mut Linkage)> {
    let functions = unit.functions.iter_mut().map(|function| (function.symbol, &mut function.linkage));
    let statics = unit.statics.iter_mut().map(|item| (item.symbol, &mut item.linkage));
    functions.chain(statics).filter(|(_, linkage)| **linkage != Linkage::Internal)
}

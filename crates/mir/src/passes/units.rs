//! Splits what the roots reach into units that each declare all that they name.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::survey;
use crate::ir::*;
use crate::lower::GDB_SCRIPT;
use crate::module::{Module, Routine};
use crate::statics::is_location;
use crate::{Exports, Linking, Request, Roots, symbols};

pub fn split(mut module: Module, request: &Request) -> (Vec<Unit>, Exports) {
    let (whole, by_module) = match (request.roots, request.linking) {
        (Roots::Program(_) | Roots::Tests(_), _) => ("program", false),
        (Roots::Library(_), linking) => ("library", matches!(linking, Linking::Separate { .. }) && !request.optimize),
        (Roots::Step(_), _) => ("step", false),
    };
    if let Linking::WholeProgram = request.linking {
        module.roots.iter().for_each(|root| module.routines[root].function.linkage = Linkage::Exported);
    }
    let mut homes: BTreeMap<&str, BTreeSet<Symbol>> = BTreeMap::new();
    if !by_module {
        homes.entry(whole).or_default();
    }
    let mut exports = Exports::new();
    for symbol in reached(&module) {
        let routine = &module.routines[&symbol];
        homes.entry(if by_module { routine.home.as_str() } else { whole }).or_default().insert(symbol);
        if matches!(request.roots, Roots::Library(_) | Roots::Step(_)) && routine.function.linkage != Linkage::Internal
        {
            exports.insert(symbol.to_string(), routine.facts.to_flags());
        }
    }
    let units: Vec<_> = homes.into_iter().map(|(name, symbols)| unit(&mut module, request, name, &symbols)).collect();
    if let Roots::Step(_) = request.roots {
        let shared = units.iter().flat_map(|unit| &unit.statics).filter(|item| item.linkage == Linkage::Merged);
        exports.extend(shared.map(|item| (item.symbol.to_string(), 0)));
    }
    (units, exports)
}

/// The functions with bodies that the roots lead to.
pub fn reached(module: &Module) -> FxHashSet<Symbol> {
    Mentions::of(module).reached_from(module.roots.clone())
}

/// Spares the later passes the functions that have been inlined at all their calls. Gives what [`reached`] would.
pub fn drop_unreached(module: &mut Module) -> FxHashSet<Symbol> {
    let tests = module.owner_tests.iter().flat_map(|tests| [tests.of_object, tests.of_global]);
    let called_later = [module.allocate, module.write_barrier].into_iter().flatten().chain(tests).collect();
    let mentions = Mentions::of(module);
    let [now, later] = [module.roots.clone(), called_later].map(|roots| mentions.reached_from(roots));
    module.routines.retain(|symbol, it| it.function.body.is_none() || now.contains(symbol) || later.contains(symbol));
    now
}

/// All that it names besides locations, with some repeats.
pub fn named_by(body: &Body) -> Vec<Symbol> {
    let mut named = Vec::new();
    body.symbols(|symbol| named.extend((named.last() != Some(&symbol) && !is_location(symbol)).then_some(symbol)));
    named
}

struct Mentions<'a> {
    module: &'a Module,
    /// For each routine.
    named: Vec<Vec<Symbol>>,
}

impl<'a> Mentions<'a> {
    fn of(module: &'a Module) -> Self {
        let named = |routine: &Routine| routine.function.body.as_ref().map_or(Vec::new(), named_by);
        Self { module, named: survey(&module.routines, named) }
    }

    fn reached_from(&self, mut pending: Vec<Symbol>) -> FxHashSet<Symbol> {
        let Module { routines, statics, .. } = self.module;
        let mut seen: FxHashSet<Symbol> = pending.iter().copied().collect();
        while let Some(symbol) = pending.pop() {
            let visit = |next| pending.extend(seen.insert(next).then_some(next));
            match routines.get_index_of(&symbol) {
                Some(index) => self.named[index].iter().copied().for_each(visit),
                None => statics.get(symbol).into_iter().flat_map(symbols_in).for_each(visit),
            }
        }
        seen.retain(|symbol| routines.get(symbol).is_some_and(|routine| routine.function.body.is_some()));
        seen
    }
}

fn unit(module: &mut Module, request: &Request, name: &str, defined: &BTreeSet<Symbol>) -> Unit {
    let functions = defined.iter().map(|&symbol| take(module, symbol)).collect();
    let mut unit = declaring(module, request.debug.is_some(), name, functions);
    if let Linking::WholeProgram = request.linking {
        let defined = unit.statics.iter_mut().filter(|item| item.linkage != Linkage::Imported);
        defined.for_each(|item| item.linkage = Linkage::Internal);
    }
    unit
}

/// Leaves the module's function with no body.
pub fn take(module: &mut Module, symbol: Symbol) -> Function {
    let function = &mut module.routines[&symbol].function;
    let body = function.body.take();
    Function { body, ..function.clone() }
}

/// The unit of `functions`, with all that they name.
pub fn declaring(module: &Module, is_described: bool, name: &str, functions: Vec<Function>) -> Unit {
    let mut unit = Unit { name: name.into(), functions, ..Unit::default() };
    declare(module, is_described, &mut unit);
    unit
}

/// Adds all that the unit names and does not have.
pub fn declare(module: &Module, is_described: bool, unit: &mut Unit) {
    let mut pending = Vec::new();
    unit.functions.iter().flat_map(|it| &it.body).for_each(|body| body.symbols(|symbol| pending.push(symbol)));
    let functions = unit.functions.iter().map(|function| function.symbol);
    let mut seen: FxHashSet<Symbol> = functions.chain(unit.statics.iter().map(|item| item.symbol)).collect();
    while let Some(symbol) = pending.pop() {
        if !seen.insert(symbol) {
            continue;
        }
        if let Some(item) = module.statics.get(symbol) {
            pending.extend(symbols_in(item));
            unit.statics.push(item.clone());
        } else {
            let function = &module.routines[&symbol].function;
            let inlining = if function.inlining == Inlining::Cold { Inlining::Cold } else { Inlining::Auto };
            let (linkage, signature, params_hold) = (Linkage::Imported, function.signature.clone(), Vec::new());
            // How the definition is compiled is no concern of this unit's, and must not change it.
            let (effort, gains_from_extensions, body) = Default::default();
            unit.functions.push(Function {
                linkage,
                signature,
                params_hold,
                inlining,
                effort,
                gains_from_extensions,
                body,
                ..*function
            });
        }
    }
    if is_described {
        unit.debug = descriptions(module, unit);
    }
}

fn descriptions(module: &Module, unit: &Unit) -> Descriptions {
    let globals: Vec<_> =
        unit.statics.iter().filter_map(|it| Some((it.symbol, *module.globals.get(&it.symbol)?))).collect();
    let bodies = || unit.functions.iter().flat_map(|function| &function.body);
    let labels = bodies().flat_map(|body| &body.variables).map(|it| it.label).chain(globals.iter().map(|it| it.1));
    let mut pending: Vec<_> = labels.map(|it| it.ty).chain(bodies().filter_map(|body| body.source?.result)).collect();
    let (mut types, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some(id) = pending.pop() {
        if seen.insert(id) {
            pending.extend(module.types[&id].form.parts());
            types.push(module.types[&id].clone());
        }
    }
    let has_entry =
        unit.functions.iter().any(|function| function.symbol.as_str() == symbols::MAIN && function.body.is_some());
    Descriptions { types, globals, gdb_script: has_entry.then_some(GDB_SCRIPT) }
}

pub fn symbols_in(item: &Static) -> impl Iterator<Item = Symbol> {
    item.contents.iter().filter_map(|datum| match datum {
        Datum::Scalar(Constant::Address(symbol)) => Some(*symbol),
        _ => None,
    })
}

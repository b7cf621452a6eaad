//! Makes some units of a debug build, for a client that has kept the others.
//!
//! The client says which instances a unit has. The unit also gets their closures, and its own copy of each adapter that
//! they use, so it depends on other units only through the symbols of instances.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use dino_arena::Name;
use dino_diagnostics::{Diagnostic, FileId};
use dino_hir::{InstanceId, Program};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::*;
use crate::layout::Plan;
use crate::lower::Lowering;
use crate::module::{Facts, Module, Routine, RoutineKind};
use crate::passes::units::{declaring, symbols_in};
use crate::statics::is_location;
use crate::{Request, Roots, passes};

pub struct Piecemeal<'p> {
    lowering: Lowering<'p>,
    request: &'p Request<'p>,
    pieces: FxHashMap<Piece, Vec<Symbol>>,
}

/// What a unit is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    Instance(InstanceId),
    /// What runs before `main` or a test.
    Entry,
}

/// What the code of a piece depends on, besides its own text and the declarations that it uses.
pub struct Needs {
    /// Those that it names, but for precompiled ones.
    pub instances: Vec<InstanceId>,
    /// The files whose lines its adapters name in a panic.
    pub positions: Vec<FileId>,
}

pub struct Assembled {
    /// Each with the C libraries that it calls.
    pub units: Vec<(Unit, Vec<Name>)>,
    /// For each of their pieces, all that its callers rely on besides its signature.
    pub conventions: FxHashMap<Piece, u8>,
    /// Why the units are right only as the whole program, and are of no use to another build, if that is so.
    pub inseparable: Option<&'static str>,
}

impl<'p> Piecemeal<'p> {
    /// It does not look at the globals that the entries of `request` list.
    pub fn new(program: &'p dyn Program, request: &'p Request<'p>) -> Self {
        static NO_PLAN: LazyLock<Plan> = LazyLock::new(Plan::default);
        Self { lowering: Lowering::new(program, request, &NO_PLAN), request, pieces: FxHashMap::default() }
    }

    pub fn lower(&mut self, id: InstanceId) -> Needs {
        let symbol = self.lowering.instance(id);
        self.add(Piece::Instance(id), vec![symbol])
    }

    pub fn lower_entry(&mut self, roots: Roots) -> Needs {
        let symbols = self.lowering.entry(roots);
        self.add(Piece::Entry, symbols)
    }

    /// Each piece must have been lowered. It fails as [`crate::lower`] does.
    pub fn assemble(self, units: &[(Name, Vec<Piece>)]) -> Result<Assembled, Vec<Diagnostic>> {
        let (mut module, request) = (self.lowering.finish()?, self.request);
        let symbols_of =
            |pieces: &[Piece]| Vec::from_iter(pieces.iter().flat_map(|piece| &self.pieces[piece]).copied());
        module.roots = units.iter().flat_map(|(_, pieces)| symbols_of(pieces)).collect();
        let inseparable = match settle_conventions(&mut module) {
            true => module.has_endless_types.then_some("it has a type that grows without end"),
            false => Some("it has a callback or a `#[no_alloc]` function"),
        };
        passes::check(&mut module, request)?;
        passes::finish(&mut module, request);
        let convention = |piece: &Piece| {
            let Facts { takes_location, collects, .. } = module.routines[&self.pieces[piece][0]].facts;
            (*piece, Facts { takes_location, collects, ..Facts::default() }.to_flags())
        };
        let conventions = units.iter().flat_map(|(_, pieces)| pieces).map(convention).collect();
        let units = units.iter().map(|(name, pieces)| unit(&mut module, request, name, symbols_of(pieces))).collect();
        Ok(Assembled { units, conventions, inseparable })
    }

    fn add(&mut self, piece: Piece, symbols: Vec<Symbol>) -> Needs {
        let (module, mut owners, mut positions) = (self.lowering.module(), BTreeSet::new(), Vec::new());
        visit_named(module, &symbols, |symbol| {
            let Routine { owner, span, ref function, .. } = module.routines[&symbol];
            if let (None, Some(body)) = (owner, &function.body) {
                let file = || span.expect("an adapter that names a location has the span of that").file;
                body.symbols(|named| positions.extend(is_location(named).then(file)));
            }
            owners.extend(owner.filter(|owner| !symbols.contains(owner)));
            // What another's closure names counts too, since its owner may be left with no use of it.
            owner != Some(symbol)
        });
        self.pieces.insert(piece, symbols);
        Needs {
            instances: owners.into_iter().filter_map(|owner| self.lowering.instance_of(owner)).collect(),
            positions,
        }
    }
}

/// A `#[no_alloc]` function has no shadow stack to hand on, and neither has C when it calls back at a time of its own
/// choosing. With either, each function takes one only if it needs it, which depends on the whole program.
/// Gives whether it has neither.
fn settle_conventions(module: &mut Module) -> bool {
    let mut defined = module.routines.values().filter(|routine| routine.function.body.is_some());
    let are_fixed = !module.has_callbacks && defined.all(|routine| routine.kind != RoutineKind::NoAllocUntilPanic);
    for routine in module.routines.values_mut().filter(|routine| routine.kind == RoutineKind::Replaceable) {
        if are_fixed {
            (routine.facts.allocates, routine.facts.collects) = (true, true);
        } else {
            routine.kind = RoutineKind::Plain;
        }
    }
    are_fixed
}

fn unit(module: &mut Module, request: &Request, name: &str, members: Vec<Symbol>) -> (Unit, Vec<Name>) {
    let mut defined: BTreeMap<Symbol, Linkage> = members.iter().map(|member| (*member, Linkage::Exported)).collect();
    visit_named(module, &members, |symbol| {
        let routine = &module.routines[&symbol];
        let linkage = match routine.owner {
            Some(owner) if defined.contains_key(&owner) => Linkage::Exported,
            None if routine.function.body.is_some() => Linkage::Merged,
            _ => return false,
        };
        defined.insert(symbol, linkage);
        true
    });
    let define = |(symbol, linkage): (Symbol, Linkage)| {
        let function = &mut module.routines[&symbol].function;
        let own_body = function.body.take_if(|_| linkage == Linkage::Exported);
        let copy = function.clone();
        Function { linkage, body: own_body.or(copy.body), ..copy }
    };
    let functions = defined.into_iter().map(define).collect();
    let unit = declaring(module, request.debug.is_some(), name, functions);
    let named = FxHashSet::from_iter(unit.functions.iter().map(|function| function.symbol));
    let called = module.libraries.iter().filter(|(symbol, _)| named.contains(symbol));
    let libraries = BTreeSet::from_iter(called.map(|(_, library)| *library));
    (unit, Vec::from_iter(libraries))
}

/// Shows once each routine that the bodies of `start` name, also through statics, and goes on into those that it is told to.
fn visit_named(module: &Module, start: &[Symbol], mut enters: impl FnMut(Symbol) -> bool) {
    let (mut pending, mut seen) = (start.to_vec(), FxHashSet::from_iter(start.iter().copied()));
    while let Some(symbol) = pending.pop() {
        let mut meet = |named: Symbol| {
            if seen.insert(named) && (!module.routines.contains_key(&named) || enters(named)) {
                pending.push(named);
            }
        };
        match module.routines.get(&symbol) {
            Some(routine) => routine.function.body.iter().for_each(|body| body.symbols(&mut meet)),
            None => module.statics.get(symbol).into_iter().flat_map(symbols_in).for_each(meet),
        }
    }
}

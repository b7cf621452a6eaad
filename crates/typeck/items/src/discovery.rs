//! Finding the types of a script's variables, and of globals whose values leave them open, from their whole module.
//!
//! A function may be generic and still decide such a type, as `fn note(x) { seen.push(x); }` does for `note("a")`. So
//! the module is first inferred on the side, with each function generic in the variables that it may use.
//! Only the types are kept. The module is then checked as if they were written.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use dino_arena::{Memo, deep};
use dino_diagnostics::Diagnostic;
use dino_hir::Role;
use dino_nir::{Capture, DefId, DefKind, Header, ModuleVariableKind, ModuleVariables, Slot};
use dino_solver::{Call, Callee, Failure, Goal, Origin, Purpose, Solver, ending};
use dino_types::{Head, Term, Terms};
use dino_walk::{Rows, walk_body};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Catalog, headers};

/// A method that an operator or generic code calls is handed no types, and goes by those of the round before.
const MAX_ROUNDS: usize = 8;

type Types = FxHashMap<Slot, Term>;
type Errors = (Vec<Diagnostic>, Vec<Failure>);

#[derive(Default)]
pub(crate) struct Discoveries {
    /// By module. Those that a discovery needs are kept apart, since in a cycle they depend on its being open.
    finished: Rc<Memo<DefId, Rc<Types>>>,
    /// The modules whose discoveries have led to this catalog.
    open: Vec<DefId>,
    round: Option<Round>,
    /// Of the discoveries that have given a variable the error type.
    errors: RefCell<Errors>,
    has_reported: Cell<bool>,
    has_script: Cell<bool>,
}

/// One inference of a module, which has a catalog of its own.
struct Round {
    module: DefId,
    variables: Rc<ModuleVariables>,
    /// What the round before has found in full.
    earlier: Types,
    has_asked_for_earlier: Cell<bool>,
    /// The positions of the globals whose values fix their types.
    fixed: RefCell<FxHashSet<usize>>,
    captured: Memo<DefId, Rc<[Slot]>>,
}

impl Discoveries {
    pub fn take_errors(&self, has_found_errors: bool) -> Errors {
        self.has_reported.update(|before| before || has_found_errors);
        Some(self.errors.take()).filter(|_| !self.has_reported.get()).unwrap_or_default()
    }

    pub fn modules(&self) -> Vec<DefId> {
        self.finished.keys()
    }

    /// Whether the catalog is one of a round, in which functions have other signatures than in a build.
    pub fn is_round(&self) -> bool {
        self.round.is_some()
    }

    pub fn has_script(&self) -> bool {
        self.has_script.get()
    }
}

/// The variables whose types each use of an item gives it.
pub(crate) fn captured_by(catalog: &Catalog, def: DefId, header: &Header) -> Rc<[Slot]> {
    let own = header.captures().iter().map(Capture::slot);
    let Some(round) = &catalog.discoveries.round else { return own.collect() };
    round
        .captured
        .get_or(def, || own.chain(round.open_in(def).into_iter().map(|at| round.variables.all[at].slot())).collect())
}

/// `None` while the module is deciding it, and for a slot that is not the module's.
pub(crate) fn type_of(catalog: &Catalog, solver: &mut Solver, module: DefId, slot: Slot) -> Option<Term> {
    let own = &catalog.discoveries;
    if let Some(round) = own.round.as_ref().filter(|round| round.module == module) {
        round.has_asked_for_earlier.set(true);
        return round.earlier.get(&slot).copied();
    }
    let variables = catalog.names.module_variables(module).filter(|_| !own.open.contains(&module))?;
    own.has_script.update(|before| before || variables.script.is_some());
    own.finished.get_or(module, || Rc::new(deep(|| discover(catalog, solver, module, &variables)))).get(&slot).copied()
}

fn discover(outer: &Catalog, solver: &mut Solver, module: DefId, variables: &Rc<ModuleVariables>) -> Types {
    let own = &outer.discoveries;
    let finished = if own.open.is_empty() { Rc::default() } else { own.finished.clone() };
    let (mut types, mut errors) = (Types::default(), Errors::default());
    for _ in 0..MAX_ROUNDS {
        let (has_asked_for_earlier, fixed, captured) = Default::default();
        let earlier = types.iter().map(|(slot, ty)| (*slot, *ty)).filter(|(_, ty)| is_whole(solver, *ty)).collect();
        let round =
            Some(Round { module, variables: variables.clone(), earlier, has_asked_for_earlier, fixed, captured });
        let open = own.open.iter().copied().chain([module]).collect();
        let mut catalog = Catalog::new(solver.names, None).building_on(outer.recalled.earlier.clone());
        catalog.discoveries = Discoveries { finished: finished.clone(), open, round, ..Discoveries::default() };
        let catalog = Rc::new(catalog);
        let Some(round) = &catalog.discoveries.round else { break };
        let before =
            std::mem::replace(&mut types, solver.rehearse(catalog.clone(), |solver| round.run(&catalog, solver)));
        errors = catalog.take_errors();
        if types == before || !round.has_asked_for_earlier.get() {
            break;
        }
    }
    if types.values().any(|ty| solver.store.has_error(*ty)) {
        let (diagnostics, failures) = &mut *own.errors.borrow_mut();
        diagnostics.extend(errors.0);
        failures.extend(errors.1);
    }
    types
}

/// Whether a ground type has no part that an error has hidden, or that nothing has filled in.
fn is_whole(solver: &Solver, ty: Term) -> bool {
    let (mut pending, mut seen) = (vec![ty], FxHashSet::from_iter([ty]));
    while let Some(part) = pending.pop() {
        pending.extend(solver.store.args(part).iter().filter(|arg| seen.insert(**arg)));
    }
    ty != Term::NIL && !seen.contains(&Term::NEVER) && !seen.contains(&Term::ERROR)
}

impl Round {
    /// The positions of the variables that an item may use, and whose types are being found.
    fn open_in(&self, item: DefId) -> Vec<usize> {
        let used = self.variables.used_by.get(&item).into_iter().flatten();
        used.copied().filter(|at| !self.fixed.borrow().contains(at)).collect()
    }

    fn run(&self, catalog: &Catalog, solver: &mut Solver) -> Types {
        let frame = solver.open_frame(Purpose::Ground);
        let globals = self.open_globals(catalog, solver);
        self.has_asked_for_earlier.set(false);
        let terms: Terms = self.variables.all.iter().map(|_| solver.store.patient()).collect();
        let by_slot: Types = self.variables.all.iter().map(|it| it.slot()).zip(terms.iter().copied()).collect();
        for (item, variable) in
            globals.iter().map(|(at, def)| (*def, Some(terms[*at]))).chain(self.variables.script.zip(Some(None)))
        {
            let at = Origin::at_item(item, catalog.names.def(item).span);
            let (signature, _) = headers::lower_signature(catalog, solver, item, Rows::AsRequirements);
            solver.written(item).captured_in(&signature).for_each(|(slot, ty)| solver.equate(by_slot[&slot], ty, at));
            walk_body(solver, &catalog.aliases, item, &signature);
            variable
                .into_iter()
                .for_each(|it| solver.require(Goal::First { adds_nil: false }, &[signature.result()], &[it], at));
        }
        // What the statements of a script leave open is for the other functions, first those that have all their types.
        let mut unasked = self.variables.users.clone();
        unasked
            .retain(|user| catalog.names.def(*user).kind == DefKind::Function && Some(*user) != self.variables.script);
        for takes_any in [false, true] {
            if takes_any || self.variables.script.is_some() {
                ending::solve_and_settle(solver, frame);
            }
            let is_open = |term: &Term| solver.store.variables([*term]).iter().any(|var| solver.store.is_unknown(*var));
            let open: Vec<bool> =
                terms.iter().map(|term| !takes_any && self.variables.script.is_none() || is_open(term)).collect();
            unasked.retain(|user| {
                let used = self.open_in(*user);
                used.iter().any(|at| open[*at]) && !self.call(solver, *user, &used, &terms, takes_any)
            });
        }
        ending::conclude(solver, frame);
        let fixed = self.fixed.take();
        let found = self.variables.all.iter().zip(terms).enumerate().filter(|(at, _)| !fixed.contains(at));
        let types = found.map(|(_, (variable, term))| (variable.slot(), solver.store.grounded(term))).collect();
        catalog.close_frame(solver);
        types
    }

    /// Sets aside the globals whose values fix their types without the others, and gives the rest with their positions.
    fn open_globals(&self, catalog: &Catalog, solver: &mut Solver) -> Vec<(usize, DefId)> {
        let global = |(at, variable): (usize, &dino_nir::ModuleVariable)| match variable.kind {
            ModuleVariableKind::Global(def) => Some((at, def)),
            _ => None,
        };
        let mut globals: Vec<_> = self.variables.all.iter().enumerate().filter_map(global).collect();
        // A global uses more than any that it uses, unless they are in a cycle.
        globals.sort_by_key(|(_, def)| self.variables.used_by.get(def).map_or(0, Vec::len));
        globals.retain(|(at, def)| {
            let is_fixed = self.open_in(*def).is_empty()
                && (solver.written(*def).complete
                    || catalog.inferred(solver, *def).is_none_or(|it| it.scheme.signature.result().is_ground()));
            self.fixed.borrow_mut().extend(is_fixed.then_some(*at));
            !is_fixed
        });
        globals.sort_unstable();
        globals
    }

    /// Calls a function with unknown arguments, unless it is generic and not `takes_any`. Tells if it is done with.
    fn call(&self, solver: &mut Solver, function: DefId, used: &[usize], terms: &[Term], takes_any: bool) -> bool {
        // One that captures more is reached through the function around it.
        if !solver.names.header(function).captures().is_empty() {
            return true;
        }
        let written = solver.written(function);
        if !takes_any && (0..written.arity).any(|position| written.fixed_param(position).is_none()) {
            return false;
        }
        let handed = used.iter().map(|at| (self.variables.all[*at].slot(), terms[*at])).collect();
        let span = solver.names.def(function).span;
        let at = Origin { captured: solver.store.record(Head::Record, handed), ..Origin::at_item(function, span) };
        let (args, result) = (Terms::from_iter((0..written.arity).map(|_| solver.store.fresh())), solver.store.fresh());
        let call = Call::of(Callee::Items(Rc::new([function])), args.len(), span, Role::Main);
        solver.require(Goal::Call(Rc::new(call)), &args, &[result], at);
        true
    }
}

//! Inferring a body once, for all its uses: its signature, and the constraints that still wait on it.

use std::cell::RefCell;
use std::rc::Rc;

use dino_arena::{Memo, deep};
use dino_audit::cyclic_globals;
use dino_diagnostics::{Code, Diagnostic};
use dino_nir::{DefId, DefKind, slot_of};
use dino_solver::Items as _;
use dino_solver::parameters::UnionPlaces;
use dino_solver::{
    Callable, Constants, Constraint, FrameId, Goal, Holder, Origin, Purpose, Requirements, SignatureTerms, Site,
    Solver, ending,
};
use dino_types::{Snapshot, Term, Terms};
use dino_walk::{Rows, walk_body};
use rustc_hash::FxHashMap;

use crate::inferred::{Finished, Generalized, Interface};
use crate::{Catalog, GlobalType, Inferred, Member, answers, discovery, headers, validate};

#[derive(Default)]
pub struct Schemes {
    finished: Memo<DefId, Rc<Inferred>>,
    unfinished: RefCell<FxHashMap<DefId, (FrameId, SignatureTerms)>>,
    /// The items whose bodies this checker has read. It has taken the other schemes from compiled packages.
    read: RefCell<Vec<DefId>>,
    /// If present, it gets a copy of each group that is inferred.
    pub copies: Option<RefCell<Vec<Generalized>>>,
}

impl Schemes {
    pub fn known(&self, def: DefId) -> Option<Rc<Inferred>> {
        self.finished.get(&def)
    }

    pub fn has_begun(&self, def: DefId) -> bool {
        self.known(def).is_some() || self.unfinished.borrow().contains_key(&def)
    }

    pub fn read(&self) -> Vec<DefId> {
        self.read.borrow().clone()
    }

    fn keep(&self, group: Generalized) {
        for inferred in group.into_members() {
            self.unfinished.borrow_mut().remove(&inferred.scheme.def);
            self.finished.keep(inferred.scheme.def, Rc::new(inferred));
        }
    }
}

pub fn callable(catalog: &Catalog, solver: &mut Solver, def: DefId) -> Option<Callable> {
    let written = solver.written(def);
    if written.broken {
        return None;
    }
    if written.complete {
        // A default of an interface is checked for the types that take it, and not for its callers. Those
        // only learn from it what it does to the variables that it captures.
        let is_default = written.captured.is_empty() && dino_solver::interfaces::owner_of(catalog.names, def).is_some();
        let has_requirements = written.has_body && !is_default && !written.shape.is_ground();
        let signature = written.instantiate(&mut solver.store);
        return Some(Callable { signature, sole_uses: written.sole_uses.clone(), has_requirements, may_widen: false });
    }
    if let Some(callable) = answers::callable(catalog, solver, def) {
        return Some(callable);
    }
    if let Some(inferred) = inferred(catalog, solver, def) {
        let Interface { shape, sole_uses, may_widen } = &inferred.interface;
        let signature = SignatureTerms { terms: solver.store.instantiate(shape), generic_count: written.generics };
        let has_requirements = !inferred.scheme.group.constraints.is_empty();
        return Some(Callable { signature, sole_uses: sole_uses.clone(), has_requirements, may_widen: *may_widen });
    }
    let (frame, signature) = catalog.schemes.unfinished.borrow().get(&def)?.clone();
    solver.agenda.merge(&mut solver.store, frame);
    Some(Callable { signature, sole_uses: Rc::default(), has_requirements: false, may_widen: false })
}

/// Infers the item's body, unless that has begun or is stored. `None` while it is part of a group that is being solved.
pub fn inferred(catalog: &Catalog, solver: &mut Solver, def: DefId) -> Option<Rc<Inferred>> {
    catalog.schemes.known(def).or_else(|| {
        if !catalog.schemes.unfinished.borrow().contains_key(&def) && !take_stored(catalog, solver, def) {
            deep(|| define(catalog, solver, def));
        }
        catalog.schemes.known(def)
    })
}

/// Tells whether a compiled package has the item's scheme.
#[inline(never)]
fn take_stored(catalog: &Catalog, solver: &mut Solver, def: DefId) -> bool {
    let stored = catalog.earlier().and_then(|earlier| earlier.schemes(catalog.names, def));
    stored.and_then(|stored| stored.load(solver)).map(|group| catalog.schemes.keep(group)).is_some()
}

fn define(catalog: &Catalog, solver: &mut Solver, def: DefId) {
    validate::module(catalog, solver, catalog.names.def(def).module);
    let frame = solver.open_frame(Purpose::Definition);
    let (signature, _) = headers::lower_signature(catalog, solver, def, Rows::AsRequirements);
    catalog.schemes.unfinished.borrow_mut().insert(def, (frame, signature.clone()));
    let walked = walk_body(solver, &catalog.aliases, def, &signature);
    if let Some(members) = catalog.groups.add(solver, frame, Member { def, signature, walked }) {
        generalize(catalog, solver, members);
    }
}

/// Copies a solved group out of its frame, and closes that.
#[inline(never)]
fn generalize(catalog: &Catalog, solver: &mut Solver, mut members: Vec<Member>) {
    members.iter().for_each(|member| require_fixed_value(catalog, solver, member));
    catalog.groups.show(solver, &members);
    let mut pending: Vec<Constraint> = solver.agenda.pending().map(|(_, constraint)| constraint.clone()).collect();
    pending.sort_by_key(|constraint| constraint.at.order);
    let (places, mut interfaces) = (UnionPlaces::of(&solver.store, &pending), Vec::new());
    for Member { signature, .. } in &mut members {
        let store = &mut solver.store;
        let may_widen = places.has_parameter_of(store, signature);
        pending.extend(places.untie_result(store, signature));
        interfaces.push(Interface {
            shape: store.shape(&signature.terms),
            sole_uses: signature.sole_uses(store),
            may_widen,
        });
    }
    let index_params = if solver.agenda.top().recursive { Vec::new() } else { index_params(catalog, &pending) };

    let (mut snapshot, store) = (Snapshot::with_flags(), &mut solver.store);
    for member in &mut members {
        member.signature = member.signature.map_terms(|term| snapshot.copy(store, term));
    }
    let constraints = pending.iter().map(|it| it.map_terms(|term| snapshot.copy(store, term))).collect();
    let nodes_used = snapshot.node_count();
    let mut sites: FxHashMap<DefId, Vec<Site>> = FxHashMap::default();
    for site in std::mem::take(&mut solver.agenda.top_mut().sites) {
        sites.entry(site.at.item).or_default().push(site.map_terms(|term| snapshot.copy(store, term)));
    }
    members.iter_mut().for_each(|member| member.walked.tables.map_terms(|term| snapshot.copy(store, term)));
    solver.check_type_size(Origin::at_item(members[0].def, catalog.names.def(members[0].def).span));
    let clues = std::mem::take(&mut solver.agenda.top_mut().clues);
    catalog.close_frame(solver);

    catalog.schemes.read.borrow_mut().extend(members.iter().map(|member| member.def));
    let requirements = Requirements { shape: snapshot.finish(Terms::new()), nodes_used, constraints };
    let members = members.into_iter().zip(interfaces).map(|(Member { def, signature, walked }, interface)| Finished {
        def,
        signature,
        interface,
        tables: walked.tables,
        sites: sites.remove(&def).unwrap_or_default(),
    });
    let group = Generalized { members: members.collect(), requirements, index_params, clues };
    catalog.schemes.copies.iter().for_each(|copies| copies.borrow_mut().push(group.clone()));
    catalog.schemes.keep(group);
}

/// A constant or a global has one type, which no use may decide unless the client says so. A program's global takes
/// what its value leaves open from its module.
fn require_fixed_value(catalog: &Catalog, solver: &mut Solver, member: &Member) {
    let (def, result) = (catalog.names.def(member.def), member.signature.result());
    let frame = solver.agenda.top();
    let is_open = catalog.inputs.global_type(member.def) != GlobalType::Own && !frame.recursive;
    if def.kind == DefKind::Function || is_open || solver.store.ground(result).is_some() {
        return;
    }
    let (is_recursive, has_failed) = (frame.recursive, !frame.failures.is_empty());
    if def.kind == DefKind::Global
        && !is_recursive
        && !has_failed
        && catalog.names.module_variables(def.module).is_some()
    {
        // While its module is deciding, each use that is not handed the type fills it in for itself.
        if let Some(ty) = discovery::type_of(catalog, solver, def.module, slot_of(def.span)) {
            solver.equate(ty, result, Origin::at_item(member.def, def.span));
            // Making `_?` equal to `int?` takes a guess.
            ending::solve_and_settle(solver, solver.agenda.top().id);
        }
        return;
    }
    if is_recursive && def.kind == DefKind::Global {
        // With no type it has no instance, so the ordering of globals would not see the cycle.
        catalog.report(cyclic_globals(catalog.names, &[member.def]));
    } else if !is_recursive && !has_failed {
        let name = solver.spell(result);
        let diagnostic =
            Diagnostic::error(Code::TypeMismatch, format!("the value of `{}` does not fix its type", def.name))
                .label(def.span, format!("this is only known to be `{name}`"))
                .help(format!("write the type, as in `let {}: {} = …`", def.name, name.replace('_', "int")));
        catalog.report(diagnostic);
    }
    for var in solver.store.variables([result]) {
        solver.store.bind(var, Term::ERROR, def.span);
    }
}

fn index_params(catalog: &Catalog, requirements: &[Constraint]) -> Vec<u32> {
    let mut params = Vec::new();
    for requirement in requirements {
        let used: Vec<&Constants> = match &requirement.goal {
            Goal::Index { constants, .. } | Goal::Store(constants) => vec![constants],
            Goal::Call(call) => call.arguments.iter().map(|argument| &argument.constants).collect(),
            Goal::Instance(usage) => {
                let positions = catalog.index_params(usage.callee).unwrap_or_default();
                positions.into_iter().map(|position| &usage.constants[position as usize]).collect()
            }
            Goal::Mutate(holders) => holders
                .iter()
                .filter_map(|it| if let Holder::Element(_, index) = it { Some(index) } else { None })
                .collect(),
            _ => Vec::new(),
        };
        params.extend(used.into_iter().flat_map(Constants::params));
    }
    params.sort_unstable();
    params.dedup();
    params
}

//! Type inference and checking, an item at a time. This crate is the checker's face: it joins the parts, which are the
//! crates in its folder, and answers people's and editors' questions about what they found.
//!
//! A body is walked once (`walk`) into constraints, which are solved as far as they can be for every use (`solver`).
//! What is left is the item's scheme (`items`). Each instance that the program reaches then solves those to the end,
//! which gives typed HIR (`instances`), on which the last rules are checked (`audit`).

mod explain;
mod query;
#[cfg(test)]
mod tests;

use std::cell::{RefCell, RefMut};
use std::rc::Rc;

use dino_diagnostics::Diagnostic;
use dino_hir::{Entry, InstanceId, InstanceKind};
use dino_instances::check_main;
use dino_items::{Catalog, Observer};
use dino_nir::{DefId, Names};
use dino_solver::Items as _;

use crate::explain::trace::Trace;
use crate::explain::{dump, short, signature};
pub use dino_audit::{in_order_of_initialization, place_of_global};
pub use dino_instances::{
    Extent, Instances, MAX_INSTANCES_PER_CALL, PortableInstance, Search, called_item, check_items, check_value,
    distinct_warnings, instance_warnings, misused_script_variables, uncalled_warnings, uses_script_variables,
};
pub use dino_items::{Answers, Earlier, GlobalType, Inputs, StoredSchemes};
pub use dino_solver::MAX_GROWTH;

pub use crate::explain::Spelled;
pub use crate::query::{Queries, Referent, Selection, Subject, UsedTypes};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub max_passes: Option<u32>,
    /// Shuffles the solver's work list, which must change nothing.
    pub shuffle_seed: Option<u64>,
    /// Keeps what each pass learns, for [`Checker::take_trace`].
    pub trace: bool,
}

/// Checks on demand, and reports each error once.
pub struct Checker<'n> {
    instances: Rc<Instances<'n>>,
    search: RefCell<Search<'n>>,
    trace: Rc<Trace>,
}

impl<'n> Checker<'n> {
    pub fn new(names: &'n dyn Names, options: Options) -> Self {
        Self::with_extent(names, options, Extent::All)
    }

    /// With less than [`Extent::All`] it finds only the errors that are reported in the items that it is asked about.
    pub fn with_extent(names: &'n dyn Names, options: Options, extent: Extent) -> Self {
        Self::start(names, options, extent, None)
    }

    /// It does not look at what `earlier` knows, nor at what only that leads to. So it is for its client to follow
    /// the calls from there, and to order the globals.
    pub fn building_on(names: &'n dyn Names, options: Options, earlier: Rc<dyn Earlier>) -> Self {
        Self::start(names, options, Extent::All, Some(earlier))
    }

    fn start(names: &'n dyn Names, options: Options, extent: Extent, earlier: Option<Rc<dyn Earlier>>) -> Self {
        let (Options { max_passes, shuffle_seed, trace: traces }, trace) = (options, Rc::new(Trace::default()));
        let catalog = Catalog::new(names, traces.then(|| trace.clone() as Rc<dyn Observer>)).building_on(earlier);
        let instances = Rc::new(Instances::new(catalog, dino_solver::Options { max_passes, shuffle_seed }));
        Self { search: RefCell::new(Search::new(instances.clone(), extent)), instances, trace }
    }

    /// Once there are no errors, they are the [`dino_hir::Program`].
    pub fn instances(&self) -> &Instances<'n> {
        &self.instances
    }

    pub fn shared_instances(&self) -> Rc<Instances<'n>> {
        self.instances.clone()
    }

    /// The one that the methods below use. None of them may be called while it is held.
    pub fn search(&self) -> RefMut<'_, Search<'n>> {
        self.search.borrow_mut()
    }

    /// One that knows nothing of the errors that have been reported.
    pub fn new_search(&self) -> Search<'n> {
        Search::new(self.instances.clone(), Extent::All)
    }

    pub fn inputs(&self) -> &Inputs {
        &self.instances.catalog.inputs
    }

    pub fn queries(&self) -> Queries<'n> {
        Queries::new(self.instances.clone())
    }

    /// Checks all that `main` reaches.
    pub fn check_program(&self, main: DefId) -> Option<Entry> {
        check_main(&mut self.search.borrow_mut(), main)
    }

    /// Checks all that a test reaches.
    pub fn check_test(&self, test: DefId) -> Option<Entry> {
        dino_instances::check_test(&mut self.search.borrow_mut(), test)
    }

    /// Checks items of any kind and all that they reach. It gives the instances of the functions that are not generic.
    pub fn check_items(&self, items: &[DefId]) -> Vec<InstanceId> {
        let search = &mut self.search.borrow_mut();
        let roots = check_items(search, items);
        search.report(self.instances.order_globals(&roots.all).cycles);
        search.report(misused_script_variables(&self.instances, &roots.all));
        roots.functions
    }

    /// Finds the errors in the types that a module's blocks extend.
    pub fn read_impl_blocks(&self, module: DefId) {
        let (catalog, solver) = (&self.instances.catalog, &mut self.instances.solver());
        let members =
            catalog.names.member_names(Some(module)).into_iter().flat_map(|it| catalog.names.members(module, it));
        members.for_each(|member| drop(catalog.extended_type(solver, member)));
    }

    pub fn take_diagnostics(&self) -> Vec<Diagnostic> {
        self.search.borrow_mut().take_diagnostics()
    }

    /// The warnings that need types, of those `wanted` items that have been checked.
    pub fn warnings(&self, wanted: impl Fn(DefId) -> bool) -> Vec<Diagnostic> {
        dino_instances::warnings(&self.instances, &wanted)
    }

    /// The items with no type parameters that have been reached.
    pub fn plain_functions(&self) -> impl Iterator<Item = DefId> {
        let instances = self.instances.ids_from(0).filter_map(|id| self.instances.known(id));
        instances.filter_map(|instance| match instance.kind {
            InstanceKind::Body(def, _) if instance.type_args.is_empty() => Some(def),
            _ => None,
        })
    }

    /// How many items outside the standard library have been checked.
    pub fn checked_items(&self) -> usize {
        self.instances.catalog.checked()
    }

    /// A function's whole scheme, or the type of a constant or a global.
    pub fn signature(&self, def: DefId) -> Spelled {
        signature::inferred_signature(&self.instances, def)
    }

    /// As [`Checker::signature`] in three lines at most, with only what is asked directly of the parameters.
    /// [`Queries::signature`] also looks at how the function is used.
    pub fn short_signature(&self, def: DefId) -> String {
        short::short_signature(&self.instances, def, None)
    }

    pub fn take_trace(&self) -> String {
        self.trace.take()
    }

    /// The instances outside the standard library that have been reached, with their types and callees.
    pub fn dump_hir(&self) -> String {
        dump::dump_hir(&self.instances)
    }
}

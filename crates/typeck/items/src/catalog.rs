//! The parts that keep the answers, behind the trait through which the solver asks.

use std::cell::RefCell;
use std::rc::Rc;

use dino_arena::Memo;
use dino_diagnostics::Diagnostic;
use dino_nir::{DefId, Names, Slot};
use dino_solver::{Callable, Data, Edition, Failure, Items, MemberKey, Question, Reply, Scheme, Solver, Written};
use dino_types::{Shape, Term};
use dino_walk::Aliases;

use crate::answers::Recalled;
use crate::discovery::Discoveries;
use crate::group::Groups;
use crate::headers::Headers;
use crate::member_lists::MemberLists;
use crate::schemes::Schemes;
use crate::validate::Validated;
use crate::{Earlier, Inferred, Inputs, Observer, answers, data, discovery, headers, overloads, schemes};

pub struct Catalog<'n> {
    pub names: &'n dyn Names,
    pub inputs: Inputs,
    pub(crate) aliases: Aliases,
    pub(crate) headers: Headers,
    pub(crate) data: Memo<DefId, Rc<Data>>,
    pub(crate) schemes: Schemes,
    pub(crate) groups: Groups,
    pub(crate) validated: Validated,
    pub(crate) discoveries: Discoveries,
    pub(crate) recalled: Recalled,
    members: MemberLists,
    extensions: Memo<DefId, Rc<[DefId]>>,
    precedence: Memo<(DefId, DefId), bool>,
    diagnostics: RefCell<Vec<Diagnostic>>,
    failures: RefCell<Vec<Failure>>,
}

impl<'n> Catalog<'n> {
    pub fn new(names: &'n dyn Names, observer: Option<Rc<dyn Observer>>) -> Self {
        Self {
            names,
            inputs: Inputs::default(),
            aliases: Aliases::default(),
            headers: Headers::default(),
            data: Memo::default(),
            schemes: Schemes::default(),
            groups: Groups::new(observer),
            validated: Validated::default(),
            discoveries: Discoveries::default(),
            recalled: Recalled::default(),
            members: MemberLists::default(),
            extensions: Memo::default(),
            precedence: Memo::default(),
            diagnostics: RefCell::default(),
            failures: RefCell::default(),
        }
    }

    pub fn building_on(mut self, earlier: Option<Rc<dyn Earlier>>) -> Self {
        self.recalled.earlier = earlier;
        self
    }

    pub fn earlier(&self) -> Option<&dyn Earlier> {
        self.recalled.earlier.as_deref()
    }

    /// `None` if the item has no body, or is in a group that is being solved.
    pub fn inferred(&self, solver: &mut Solver, def: DefId) -> Option<Rc<Inferred>> {
        self.written(solver, def).has_body.then(|| schemes::inferred(self, solver, def)).flatten()
    }

    /// Whether the types of a function's instances can differ by their arguments, as far as is known without inferring.
    pub fn is_generic(&self, solver: &mut Solver, def: DefId) -> bool {
        !self.written(solver, def).is_fixed() && self.known_scheme(def).is_none_or(|scheme| scheme.is_generic())
    }

    /// Those whose bodies this checker has inferred, in no particular order.
    pub fn inferred_items(&self) -> Vec<DefId> {
        self.schemes.read()
    }

    /// How many functions, constants, globals and types have been checked, outside the standard library.
    pub fn checked(&self) -> usize {
        let items = [self.schemes.read(), self.data.keys(), self.aliases.expanded()].concat();
        items.iter().filter(|item| !item.package.is_builtin()).count()
    }

    /// The errors that have been found since the last call: in declarations, and in solving. Each is an item's own,
    /// whatever uses the item.
    pub fn take_errors(&self) -> (Vec<Diagnostic>, Vec<Failure>) {
        (self.diagnostics.take(), self.failures.take())
    }

    /// Says whether checking has just found errors. If it never has, it gives those that have kept a module from
    /// finding the type of a variable, since that type has then hidden them.
    pub fn take_hidden_errors(&self, has_found_errors: bool) -> (Vec<Diagnostic>, Vec<Failure>) {
        self.discoveries.take_errors(has_found_errors)
    }

    /// The modules whose variables have got their types from all of their code. What that has asked of other items is
    /// not among their [`crate::Answers`].
    pub fn discovering_modules(&self) -> Vec<DefId> {
        self.discoveries.modules()
    }

    /// Whether anything that has been inferred uses a variable of a script.
    pub fn has_script_variables(&self) -> bool {
        self.discoveries.has_script()
    }

    pub(crate) fn report(&self, diagnostic: Diagnostic) {
        self.diagnostics.borrow_mut().push(diagnostic);
    }

    /// Closes the top frame, and reports what has failed in it.
    pub(crate) fn close_frame(&self, solver: &mut Solver) {
        self.failures.borrow_mut().extend(solver.close_frame().failures);
    }
}

impl Items for Catalog<'_> {
    fn written(&self, solver: &mut Solver, def: DefId) -> Rc<Written> {
        headers::written(self, solver, def)
    }

    fn callable(&self, solver: &mut Solver, def: DefId) -> Option<Callable> {
        schemes::callable(self, solver, def)
    }

    fn scheme(&self, solver: &mut Solver, def: DefId) -> Option<Rc<Scheme>> {
        Some(schemes::inferred(self, solver, def)?.scheme.clone())
    }

    fn known_scheme(&self, def: DefId) -> Option<Rc<Scheme>> {
        Some(self.schemes.known(def)?.scheme.clone())
    }

    fn index_params(&self, def: DefId) -> Option<Vec<u32>> {
        let known = self.schemes.known(def).map(|inferred| inferred.scheme.index_params.clone());
        known.or_else(|| answers::index_params(self, def))
    }

    fn recall(&self, solver: &Solver, function: DefId, question: &dyn Fn(&Solver) -> Question) -> Option<Reply> {
        answers::reply(self, function, || question(solver))
    }

    fn data(&self, solver: &mut Solver, def: DefId) -> Rc<Data> {
        self.data.get_or(def, || Rc::new(data::read(self, solver, def)))
    }

    fn extended_type(&self, solver: &mut Solver, member: DefId) -> Rc<Shape> {
        headers::extended_type(self, solver, member)
    }

    fn members(&self, solver: &mut Solver, wanted: MemberKey) -> Rc<[DefId]> {
        self.members.of(self, solver, wanted)
    }

    fn extension_modules(&self, item: DefId) -> Rc<[DefId]> {
        self.extensions.get_or(item, || self.names.extension_modules(item))
    }

    fn wins_over(&self, solver: &mut Solver, a: DefId, b: DefId) -> bool {
        self.precedence.get_or((a, b), || overloads::wins_over(self, solver, a, b))
    }

    fn module_variable(&self, solver: &mut Solver, module: DefId, slot: Slot) -> Term {
        discovery::type_of(self, solver, module, slot).unwrap_or_else(|| solver.store.fresh())
    }

    fn edition(&self) -> Edition {
        self.inputs.newest_edition()
    }

    fn end_pass(&self, solver: &Solver) {
        self.groups.show_pass(solver);
    }
}

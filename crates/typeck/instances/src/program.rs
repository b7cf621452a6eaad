//! The instances, as the stages and the clients above see them.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;

use dino_arena::Name;
use dino_audit::{Draft, GlobalOrder};
use dino_hir::{
    Conversion, Definition, Implementations, Instance, InstanceId, InstanceKind, Program, Protocol, Reflected, Ty,
    TyKind,
};
use dino_items::Catalog;
use dino_nir::{DefId, LangItem, Names};
use dino_solver::{Options, SignatureTerms, Solver, reflection};
use dino_types::Term;

use crate::builder::{Builder, instance};
use crate::table::Key;
use crate::{conversions, ground, implicit, symbol};

pub struct Instances<'n> {
    pub catalog: Rc<Catalog<'n>>,
    builder: RefCell<Builder<'n>>,
}

impl<'n> Instances<'n> {
    pub fn new(catalog: Catalog<'n>, options: Options) -> Self {
        let catalog = Rc::new(catalog);
        let (solver, (table, types, implicit, texts, implementations)) =
            (Solver::new(catalog.names, catalog.clone(), options), Default::default());
        Self {
            catalog: catalog.clone(),
            builder: RefCell::new(Builder { catalog, solver, table, types, implicit, texts, implementations }),
        }
    }

    /// Nothing else may be asked of `self` while it is held.
    pub fn solver(&self) -> RefMut<'_, Solver<'n>> {
        RefMut::map(self.builder.borrow_mut(), |builder| &mut builder.solver)
    }

    /// Those that have been named, from the `first` on. A later call gives the same ones first.
    pub fn ids_from(&self, first: usize) -> impl Iterator<Item = InstanceId> + use<> {
        (first as u32..self.builder.borrow().table.len() as u32).map(InstanceId)
    }

    /// As [`Program::instance`], but it solves nothing.
    pub fn known(&self, id: InstanceId) -> Option<Rc<Instance>> {
        Some(self.builder.borrow().table.solved(id)?.instance.clone())
    }

    /// The item that an instance is of, and its result. It solves nothing.
    pub fn item_of(&self, id: InstanceId) -> Option<(DefId, Ty)> {
        match self.builder.borrow().table.key(id) {
            (Key::Item(def, terms, _) | Key::Virtual(def, terms), _) => Some((*def, terms.last()?.to_ty())),
            (Key::Constructor(..) | Key::Derived(..) | Key::Dispatch(..) | Key::Implementation(..), _) => None,
        }
    }

    /// Whether it becomes a function, and is not expanded at each call. It solves nothing.
    pub fn has_own_code(&self, id: InstanceId) -> bool {
        let builder = &mut *self.builder();
        match builder.table.key(id).0 {
            Key::Item(def, ..) => builder.solver.written(def).has_body,
            Key::Derived(_, ty, _) => !builder.solver.store.is_interface(ty),
            Key::Constructor(..) | Key::Dispatch(..) | Key::Virtual(..) | Key::Implementation(..) => false,
        }
    }

    /// As [`Program::symbol`].
    pub fn interned_symbol(&self, id: InstanceId) -> Name {
        symbol::symbol(&mut self.builder(), id)
    }

    /// Whether an earlier build has found no error in it, so that a search stops there.
    pub(crate) fn is_checked_earlier(&self, id: InstanceId) -> bool {
        let earlier = self.catalog.earlier();
        earlier.is_some_and(|earlier| self.has_own_code(id) && earlier.has_checked(&self.interned_symbol(id)))
    }

    /// Whether its failures would be its callers' to mend.
    pub fn is_generic(&self, id: InstanceId) -> bool {
        self.builder().solved(id).is_generic
    }

    /// Whether an argument leaves, so that no call is made and no search solves the instance.
    pub fn is_never_called(&self, id: InstanceId) -> bool {
        matches!(self.builder.borrow().table.key(id), (Key::Item(_, terms, _), _) if terms[..terms.len() - 1].contains(&Term::NEVER))
    }

    /// Of the globals that the roots reach through the instances that have been solved.
    pub fn order_globals(&self, roots: &[InstanceId]) -> GlobalOrder {
        dino_audit::order_globals(self.catalog.names, roots, &|id| self.known(id))
    }

    pub(crate) fn builder(&self) -> RefMut<'_, Builder<'n>> {
        self.builder.borrow_mut()
    }
}

impl Program for Instances<'_> {
    fn names(&self) -> &dyn Names {
        self.catalog.names
    }

    fn kind(&self, ty: Ty) -> TyKind {
        let builder = &mut *self.builder();
        builder.types.kind(&builder.solver, Term::from_ty(ty))
    }

    fn intern(&self, kind: TyKind) -> Ty {
        ground::term_of(&mut self.solver(), kind).to_ty()
    }

    fn definition(&self, ty: Ty) -> Rc<Definition> {
        let builder = &mut *self.builder();
        builder.types.definition(&mut builder.solver, Term::from_ty(ty))
    }

    fn type_name(&self, ty: Ty) -> String {
        self.solver().spell(Term::from_ty(ty))
    }

    fn type_symbol(&self, ty: Ty) -> String {
        let builder = &mut *self.builder();
        builder.types.symbol(&builder.solver, Term::from_ty(ty))
    }

    fn conversion(&self, from: Ty, to: Ty, implementations: &Implementations) -> Conversion {
        let builder = &mut *self.builder();
        builder.implementations = implementations.clone();
        conversions::between(builder, from, to)
    }

    fn prints_by_structure(&self, ty: Ty) -> bool {
        implicit::prints_by_structure(&mut self.solver(), Term::from_ty(ty))
    }

    fn reflect(&self, ty: Ty) -> Rc<[Reflected]> {
        let builder = &mut *self.builder();
        builder.types.reflect(&mut builder.solver, Term::from_ty(ty))
    }

    fn reflect_members(&self, union: Ty) -> Vec<Ty> {
        reflection::members(&self.solver(), Term::from_ty(union)).iter().map(|member| member.to_ty()).collect()
    }

    fn field_default(&self, owner: Ty, default: DefId) -> InstanceId {
        let instance = implicit::field_default(&mut self.builder(), Term::from_ty(owner), default);
        instance.expect("the intrinsic that needs it has been checked")
    }

    fn instance(&self, id: InstanceId) -> Rc<Instance> {
        self.builder().solved(id).instance.clone()
    }

    fn signature(&self, id: InstanceId) -> Rc<Instance> {
        let builder = &mut *self.builder();
        if let (None, (Key::Item(def, terms, _), _)) = (builder.table.solved(id), builder.table.key(id)) {
            let written = builder.solver.written(*def);
            if written.has_body {
                let signature = SignatureTerms { terms: terms.clone(), generic_count: written.generics };
                return Rc::new(instance(&signature, InstanceKind::Declared(*def), Vec::new()));
            }
        }
        builder.solved(id).instance.clone()
    }

    fn can_miss(&self, id: InstanceId) -> bool {
        self.builder().can_miss(id)
    }

    fn symbol(&self, id: InstanceId) -> String {
        self.interned_symbol(id).to_string()
    }

    fn initializer(&self, global: DefId) -> InstanceId {
        implicit::item_at(&mut self.builder(), global, &[]).expect("a checked program's globals have values")
    }

    fn lang_function(&self, item: LangItem, type_args: &[Ty]) -> InstanceId {
        let type_args: Vec<Term> = type_args.iter().copied().map(Term::from_ty).collect();
        let instance = implicit::lang_function(&mut self.builder(), item, &type_args);
        instance.expect("code is generated only if no lang item is missing")
    }
}

impl Draft for Instances<'_> {
    fn item(&self, instance: InstanceId) -> Option<DefId> {
        Some(self.item_of(instance)?.0)
    }

    fn has_error(&self, ty: Ty) -> bool {
        self.solver().store.has_error(Term::from_ty(ty))
    }

    fn own_method(&self, ty: Ty, protocol: Protocol) -> Option<DefId> {
        let method = implicit::protocol_method(&mut self.builder(), protocol, Term::from_ty(ty)).ok()?;
        self.item_of(method).map(|(def, _)| def).filter(|def| !def.package.is_builtin())
    }
}

//! The questions that the solver asks about items, and their answers.

use std::hash::Hash;
use std::rc::Rc;

use dino_arena::Name;
use dino_diagnostics::Span;
use dino_nir::{DefId, Reflection, Release, Slot, VariantShape};
use dino_types::{Head, Shape, Store, Term, Terms};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{Constraint, Question, Reply, Solver};

pub type Candidates = SmallVec<[DefId; 4]>;

/// Which members of a type are wanted.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MemberKey {
    /// Where they are written; with none, in `prim` and `std`.
    pub module: Option<DefId>,
    /// Of the type. Members that extend every type, or a union, count for any.
    pub head: Option<Head>,
    pub name: Name,
    /// Only functions that take `self`.
    pub only_methods: bool,
}

/// Finds each answer on demand, with the solver that asks, and keeps it.
pub trait Items {
    /// Of a function, a constant or a global.
    fn written(&self, solver: &mut Solver, def: DefId) -> Rc<Written>;

    /// The signature for one call, in the top frame. `None` if it could not be read.
    fn callable(&self, solver: &mut Solver, def: DefId) -> Option<Callable>;

    /// Infers the item's body, unless that has begun or is stored. `None` while it is part of a group that is being solved.
    fn scheme(&self, solver: &mut Solver, def: DefId) -> Option<Rc<Scheme>>;

    /// As [`Items::scheme`], but only of one that has been asked for.
    fn known_scheme(&self, def: DefId) -> Option<Rc<Scheme>>;

    /// The [`Scheme::index_params`] of an item whose scheme is known, or was to an earlier build.
    fn index_params(&self, def: DefId) -> Option<Vec<u32>>;

    /// What an earlier build was told, if that still holds and spares inferring the function.
    fn recall(&self, solver: &Solver, function: DefId, question: &dyn Fn(&Solver) -> Question) -> Option<Reply>;

    /// Of a struct or an enum.
    fn data(&self, solver: &mut Solver, def: DefId) -> Rc<Data>;

    /// The generics of a member's `impl` block or `extern` type, then the type that it extends.
    fn extended_type(&self, solver: &mut Solver, member: DefId) -> Rc<Shape>;

    fn members(&self, solver: &mut Solver, wanted: MemberKey) -> Rc<[DefId]>;

    /// As [`dino_nir::Names::extension_modules`].
    fn extension_modules(&self, item: DefId) -> Rc<[DefId]>;

    /// Whether the overload `a` is chosen before `b` where both fit.
    fn wins_over(&self, solver: &mut Solver, a: DefId, b: DefId) -> bool;

    /// The type of one of a module's [`dino_nir::ModuleVariables`], where no caller hands it over.
    fn module_variable(&self, solver: &mut Solver, module: DefId, slot: Slot) -> Term;

    /// The newest edition of any module.
    fn edition(&self) -> Edition;

    /// Tells that nothing is awake in a frame of definitions.
    fn end_pass(&self, solver: &Solver);
}

/// Counts the changes to the members of modules. An answer that depends on members is kept under the edition that it
/// was found in, so a change makes it unreachable and nothing has to be cleared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edition(pub u32);

/// A function's signature as it is written. A constant or a global is a function with no parameters.
#[derive(Clone, Default)]
pub struct Written {
    /// The terms of a [`SignatureTerms`].
    pub shape: Shape,
    /// Those of its header, and then one for each of `captured`.
    pub generics: usize,
    /// The variables whose types each use gives it.
    pub captured: Rc<[Slot]>,
    /// Those that are not its `impl` block's.
    pub own_generics: usize,
    pub arity: usize,
    /// How many of the last parameters have defaults.
    pub defaults: usize,
    /// As [`dino_nir::Signature::shorter`].
    pub shorter: Option<DefId>,
    /// It stands for another function, in a call that leaves arguments out.
    pub needs_default: bool,
    pub since: Release,
    pub has_self: bool,
    pub has_result: bool,
    pub has_body: bool,
    pub reflection: Option<Reflection>,
    /// It leaves no type to infer. A caller then needs the body only for the requirements of its generics.
    pub complete: bool,
    /// It could not be read, so calls are not checked against it.
    pub broken: bool,
    pub has_error: bool,
    /// It has a record that ends with `..`.
    pub has_row: bool,
    pub param_spans: Vec<Span>,
    /// As [`SignatureTerms::sole_uses`] gives them.
    pub sole_uses: Rc<[bool]>,
}

/// `generics…, owner, parameters…, result`, where the owner is the `Self` of a member and otherwise `()`.
#[derive(Clone, Serialize, Deserialize)]
pub struct SignatureTerms {
    pub terms: Terms,
    pub generic_count: usize,
}

/// A function's signature for one call.
pub struct Callable {
    pub signature: SignatureTerms,
    pub sole_uses: Rc<[bool]>,
    pub has_requirements: bool,
    /// As [`crate::How::may_widen`].
    pub may_widen: bool,
}

/// An item's signature and requirements, for every use.
pub struct Scheme {
    pub def: DefId,
    /// In the nodes of the group's shape.
    pub signature: SignatureTerms,
    /// The parameters that may be used to index a tuple.
    pub index_params: Vec<u32>,
    pub group: Rc<Requirements>,
}

/// The constraints that still wait in a group of items that need each other's types.
#[derive(Clone, Serialize, Deserialize)]
pub struct Requirements {
    pub shape: Shape,
    /// The first so many nodes are all that the signatures and the constraints use.
    pub nodes_used: usize,
    pub constraints: Vec<Constraint>,
}

/// The fields of a struct, or the variants of an enum.
#[derive(Default)]
pub struct Data {
    pub fields: Option<Fields>,
    pub variants: Vec<Variant>,
}

/// In declared order.
pub type Fields = IndexMap<Name, Field, FxBuildHasher>;

pub struct Field {
    /// The type's generics, then the field's type.
    pub shape: Shape,
    /// As [`dino_nir::Field::default`].
    pub default: Option<DefId>,
    pub span: Span,
}

pub struct Variant {
    pub name: Name,
    pub shape: VariantShape,
    pub fields: Fields,
}

impl Written {
    pub fn instantiate(&self, store: &mut Store) -> SignatureTerms {
        SignatureTerms { terms: store.instantiate(&self.shape), generic_count: self.generics }
    }

    /// How many generics its header and its `impl` block declare.
    pub fn declared_generics(&self) -> usize {
        self.generics - self.captured.len()
    }

    /// Each captured variable with its type in one of its signatures.
    pub fn captured_in(&self, signature: &SignatureTerms) -> impl Iterator<Item = (Slot, Term)> {
        self.captured.iter().copied().zip(signature.generics()[self.declared_generics()..].iter().copied())
    }

    /// The numbers of arguments that a call may have, with any receiver.
    pub fn counts(&self) -> std::ops::RangeInclusive<usize> {
        self.arity - self.defaults..=self.arity
    }

    /// The result, if it is written and names no generic.
    pub fn fixed_result(&self) -> Option<Term> {
        self.shape.roots.last().copied().filter(|result| result.is_ground())
    }

    /// Whether every type in it is the same at every call.
    pub fn is_fixed(&self) -> bool {
        self.complete && self.shape.is_ground()
    }

    /// The type of a parameter, if it is the same at every call.
    pub fn fixed_param(&self, position: usize) -> Option<Term> {
        let param = self.shape.roots.get(self.generics + 1 + position).filter(|_| position < self.arity);
        param.copied().filter(|param| !self.has_row && param.is_ground())
    }
}

impl SignatureTerms {
    pub fn generics(&self) -> &[Term] {
        &self.terms[..self.generic_count]
    }

    pub fn owner(&self) -> Term {
        self.terms[self.generic_count]
    }

    pub fn params(&self) -> &[Term] {
        &self.inputs()[self.generic_count + 1..]
    }

    /// All but the result.
    pub fn inputs(&self) -> &[Term] {
        &self.terms[..self.terms.len() - 1]
    }

    pub fn result(&self) -> Term {
        self.terms[self.terms.len() - 1]
    }

    pub fn map_terms(&self, map: impl FnMut(Term) -> Term) -> Self {
        Self { terms: self.terms.iter().copied().map(map).collect(), ..*self }
    }

    /// For each parameter, whether it is a type variable that no other parameter, and no part of the result, has.
    pub fn sole_uses(&self, store: &Store) -> Rc<[bool]> {
        let params = self.params();
        let result = Some(self.result()).filter(|result| !store.is_unknown(*result));
        let is_sole = |position: usize| {
            let others = params[..position].iter().chain(&params[position + 1..]).copied();
            let param = store.resolve(params[position]);
            store.is_unknown(param) && !store.variables(others.chain(result)).contains(&param)
        };
        (0..params.len()).map(is_sole).collect()
    }
}

impl Scheme {
    pub fn is_generic(&self) -> bool {
        !self.index_params.is_empty() || self.signature.inputs().iter().any(|term| !term.is_ground())
    }
}

impl Data {
    /// Those of a struct, or of each variant.
    pub fn field_lists(&self) -> impl Iterator<Item = &Fields> {
        self.fields.iter().chain(self.variants.iter().map(|variant| &variant.fields))
    }
}

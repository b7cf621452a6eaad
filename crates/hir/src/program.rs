//! The questions that code generation asks of the checker.

use std::rc::Rc;

use dino_nir::{DefId, LangItem, Names};

use crate::{Conversion, Definition, Implementations, Instance, InstanceId, Reflected, Ty, TyKind};

/// A program that has been checked without errors. Answers are found on demand and kept.
pub trait Program {
    fn names(&self) -> &dyn Names;

    fn kind(&self, ty: Ty) -> TyKind;

    /// The type of this kind. A union may be given in any order, nested, or with fewer than two members.
    fn intern(&self, kind: TyKind) -> Ty;

    /// Of a [`TyKind::Named`] type.
    fn definition(&self, ty: Ty) -> Rc<Definition>;

    /// As `type_name` spells it.
    fn type_name(&self, ty: Ty) -> String;

    /// A short name that is unique to the type's structure and the same in every build.
    fn type_symbol(&self, ty: Ty) -> String;

    /// For a value that is not that of an expression, and so has no entry in [`crate::TypedBody::conversions`]: a
    /// variable that is read as its narrowed type, a part that a pattern binds, or an argument that a function value or
    /// a derived method hands on.
    fn conversion(&self, from: Ty, to: Ty, implementations: &Implementations) -> Conversion;

    /// Whether values of the type are printed by the language alone. No code of the user's takes part then, so it can
    /// be done where the checker has not asked for it.
    fn prints_by_structure(&self, ty: Ty) -> bool;

    /// The variants of an enum, or the one that a struct, a record or a tuple counts as.
    fn reflect(&self, ty: Ty) -> Rc<[Reflected]>;

    /// The members of a union, as `std::reflect` numbers them.
    fn reflect_members(&self, union: Ty) -> Vec<Ty>;

    /// The instance of a [`crate::ReflectedField::default`] of `owner`.
    fn field_default(&self, owner: Ty, default: DefId) -> InstanceId;

    fn instance(&self, id: InstanceId) -> Rc<Instance>;

    /// As [`Program::instance`], for a caller, which does not need the body.
    fn signature(&self, id: InstanceId) -> Rc<Instance>;

    /// Whether it is an `index` that is marked `#[miss]`.
    fn can_miss(&self, id: InstanceId) -> bool;

    /// A name that is unique to the instance and the same in every build. It starts with the readable path.
    fn symbol(&self, id: InstanceId) -> String;

    /// The instance that gives a global its first value; its `result` is the global's type.
    fn initializer(&self, global: DefId) -> InstanceId;

    /// A function that is a lang item, with one type for each of its header's generics.
    fn lang_function(&self, item: LangItem, type_args: &[Ty]) -> InstanceId;
}

/// Where a program starts.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Gives `()`, `int`, `never` or a `Result`.
    pub main: InstanceId,
    /// `to_str` of the error, if `main` gives a `Result` that can have one.
    pub error_to_str: Option<InstanceId>,
    /// The globals that the program reaches, in the order of initialisation.
    pub globals: Vec<DefId>,
}

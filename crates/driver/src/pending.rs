//! The interfaces of the stages that have not landed yet. Each part goes when its crate arrives.
#![allow(unused_variables, clippy::all)]

use std::rc::Rc;

use dino_arena::Name;
use dino_diagnostics::Diagnostic;
use dino_hir::{Entry, InstanceId};
use dino_nir::*;

// dino_typeck
#[derive(Default)]
pub struct Options {
    pub max_passes: Option<u32>,
    pub shuffle_seed: Option<u64>,
    pub trace: bool,
}
pub struct Checker<'a>(std::marker::PhantomData<Rc<&'a ()>>);
impl<'a> Checker<'a> {
    pub fn new(names: &'a dyn Names, options: Options) -> Self {
        Self(Default::default())
    }
    pub fn check_program(&self, main: DefId) -> Option<Entry> {
        None
    }
    pub fn check_items(&self, items: &[DefId]) -> Vec<InstanceId> {
        Vec::new()
    }
    pub fn take_diagnostics(&self) -> Vec<Diagnostic> {
        Vec::new()
    }
    pub fn checked_items(&self) -> usize {
        0
    }
    pub fn signature(&self, def: DefId) -> String {
        todo!()
    }
    pub fn take_trace(&self) -> String {
        todo!()
    }
    pub fn dump_hir(&self) -> String {
        todo!()
    }
}

use dino_hir::{Definition, Instance, Ty, TyKind};
impl dino_hir::Program for Checker<'_> {
    fn names(&self) -> &dyn Names {
        todo!()
    }
    fn kind(&self, ty: Ty) -> TyKind {
        todo!()
    }
    fn intern(&self, kind: TyKind) -> Ty {
        todo!()
    }
    fn definition(&self, ty: Ty) -> Rc<Definition> {
        todo!()
    }
    fn type_name(&self, ty: Ty) -> String {
        todo!()
    }
    fn type_symbol(&self, ty: Ty) -> String {
        todo!()
    }
    fn instance(&self, id: InstanceId) -> Rc<Instance> {
        todo!()
    }
    fn symbol(&self, id: InstanceId) -> String {
        todo!()
    }
    fn initializer(&self, global: DefId) -> InstanceId {
        todo!()
    }
    fn lang_function(&self, name: &str, type_args: &[Ty]) -> InstanceId {
        todo!()
    }
}

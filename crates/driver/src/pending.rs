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

// dino_mir
pub fn lower(
    program: &dino_typeck::Checker,
    request: &dino_mir::Request,
) -> Result<dino_mir::Lowered, Vec<Diagnostic>> {
    todo!()
}

// dino_package
pub struct Archive;
pub struct Dependency {
    pub key: String,
    pub package: String,
    pub hash: [u8; 32],
}
pub struct ObjectCode {
    pub target: String,
    pub compiler: String,
    pub bytes: Vec<u8>,
    pub symbols: Vec<Symbol>,
    pub libraries: Vec<String>,
}
pub struct Symbol {
    pub name: String,
    pub flags: Vec<u8>,
}
pub fn write(library: &Library, dependencies: &[Dependency], object: Option<&ObjectCode>) -> Vec<u8> {
    todo!()
}
impl Archive {
    pub fn open(bytes: Vec<u8>, shown_as: &str) -> Result<Archive, Diagnostic> {
        todo!()
    }
    pub fn name(&self) -> Name {
        todo!()
    }
    pub fn bytes(&self) -> &[u8] {
        todo!()
    }
    pub fn hash(&self) -> [u8; 32] {
        todo!()
    }
    pub fn dependencies(&self) -> &[Dependency] {
        todo!()
    }
    pub fn object_code(&self) -> Option<ObjectCode> {
        todo!()
    }
}
impl Compiled for Archive {
    fn outline(&self) -> &Outline {
        todo!()
    }
    fn header(&self, def: DefIndex, links: &dyn Links) -> Option<Header> {
        todo!()
    }
    fn body(&self, def: DefIndex, links: &dyn Links) -> Option<Body> {
        todo!()
    }
    fn extension_modules(&self, def: DefIndex) -> Option<Vec<Reference>> {
        todo!()
    }
}

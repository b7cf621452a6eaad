//! Modules with no file, which the prompt appends to and changes.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use dino_arena::Name;
use dino_nir::{Def, DefId, DefKind, Items, Namespace, ScopeKind};
use dino_syntax::ast;
use rustc_hash::FxHashMap;

use super::{Definitions, LoadedFile, Place};

pub(crate) struct Growing<'a>(pub(super) &'a Definitions);

#[derive(Default)]
pub(super) struct Growth {
    /// Each growing module, and the modules whose `impl` blocks it has been given.
    modules: RefCell<FxHashMap<DefId, Vec<DefId>>>,
    revision: Cell<Revision>,
}

/// Counts the changes to growing modules. Reading a file is no change, since a file is read before it is looked in.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Revision(u32);

/// What can be done to a growing module.
pub(crate) enum Change {
    /// Replaces what one of its scopes has under a name.
    Define(Place, Namespace, Name, Vec<DefId>),
    /// Replaces its members of a name.
    SetMembers(DefId, Name, Vec<DefId>),
    Rename(DefId, Name),
    /// Shows it the `impl` blocks of other modules, but not their names.
    Extend(DefId, Vec<DefId>),
}

impl Growing<'_> {
    /// A module with no file, which sees the names of the module `parent` and can be appended to.
    pub fn add(&self, parent: DefId, name: Name) -> DefId {
        let (outer, package) = (self.0.open(parent).scope, parent.package);
        let mut packages = self.0.packages.borrow_mut();
        let (module, kind, span) = (packages.next_def(package), DefKind::Module, packages[parent].span);
        let def = Def { allow_unused: true, ..Def::new(name, kind, Some(parent), module, span) };
        packages.define(package, def);
        let scope = packages[package].tree.add(ScopeKind::Module(Box::new(Items::inside(outer))), None, module);
        packages[package].scopes.insert(module.index, scope);
        self.0.live.borrow_mut().insert(Place { package, scope });
        self.0.growth.modules.borrow_mut().insert(module, Vec::new());
        module
    }

    /// Collects `items` of a tree with no syntax errors, in a scope of their own inside a growing module.
    pub fn append(&self, module: DefId, ast: Arc<ast::File>, items: &[ast::ItemId]) -> (Place, Rc<LoadedFile>) {
        let around = self.0.open(module);
        let kind = ScopeKind::Block(Some(Box::new(Items::inside(around.scope))));
        let place = Place { scope: self.0.add_scope(kind, around.scope, module), ..around };
        self.0.live.borrow_mut().insert(place);
        self.start_revision();
        (place, self.0.collect(module, place.scope, ast, items, Vec::new()))
    }

    pub fn change(&self, change: Change) {
        self.start_revision();
        let mut packages = self.0.packages.borrow_mut();
        match change {
            Change::Define(place, namespace, name, defs) => {
                packages[place.package].tree.redefine(place.scope, namespace, name, defs);
            }
            Change::SetMembers(module, name, members) => {
                packages[module.package].members.entry(module.index).or_default().insert(name, members);
            }
            Change::Rename(def, name) => packages[def].name = name,
            Change::Extend(module, mut more) => {
                let mut growing = self.0.growth.modules.borrow_mut();
                let extensions = growing.entry(module).or_default();
                more.retain(|other| *other != module && !extensions.contains(other));
                extensions.extend(more);
            }
        }
    }

    pub fn contains(&self, module: DefId) -> bool {
        self.0.growth.modules.borrow().contains_key(&module)
    }

    /// What [`Change::Extend`] has given a module.
    pub fn given_extensions(&self, module: DefId) -> Vec<DefId> {
        self.0.growth.modules.borrow().get(&module).cloned().unwrap_or_default()
    }

    pub fn revision(&self) -> Revision {
        self.0.growth.revision.get()
    }

    fn start_revision(&self) {
        self.0.growth.revision.update(|Revision(count)| Revision(count + 1));
    }
}

//! What a client tells the checker besides the program's text, and may change later.

use std::cell::{Cell, RefCell};
use std::hash::Hash;

use dino_hir::Ty;
use dino_nir::{DefId, Names};
use dino_solver::Edition;
use rustc_hash::FxHashMap;

/// Where the type of a global comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum GlobalType {
    /// Its annotation and its value must fix it.
    #[default]
    Own,
    /// Each use may fill in what those leave open.
    Open,
    /// It is this type, one of those that an open global can have, as if that were written.
    Given(Ty),
}

#[derive(Default)]
pub struct Inputs {
    globals: RefCell<FxHashMap<DefId, GlobalType>>,
    editions: RefCell<FxHashMap<DefId, Edition>>,
    newest: Cell<Edition>,
}

impl Inputs {
    pub fn global_type(&self, global: DefId) -> GlobalType {
        self.globals.borrow().get(&global).copied().unwrap_or_default()
    }

    pub fn set_global_type(&self, global: DefId, ty: GlobalType) {
        self.globals.borrow_mut().insert(global, ty);
    }

    /// Says that [`Names::members`] gives other answers for the module from now on.
    pub fn note_new_members(&self, module: DefId) {
        self.newest.update(|Edition(count)| Edition(count + 1));
        self.editions.borrow_mut().insert(module, self.newest.get());
    }

    pub fn newest_edition(&self) -> Edition {
        self.newest.get()
    }

    /// The newest edition of any module that the definition is, or is inside.
    pub fn edition_around(&self, names: &dyn Names, def: DefId) -> Edition {
        let editions = self.editions.borrow();
        let around = std::iter::successors((!editions.is_empty()).then_some(def), |def| names.def(*def).parent);
        around.filter_map(|outer| editions.get(&outer).copied()).max().unwrap_or_default()
    }
}

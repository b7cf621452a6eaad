//! Finding the methods and constants of a type.

use std::rc::Rc;

use dino_arena::Name;
use dino_nir::{DefId, DefKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::context::Infer;
use crate::types::{Head, Term};

pub type Candidates = SmallVec<[DefId; 4]>;

/// The members of one name in one module (or with none, in `prim` and `std`), by the head of the type that they
/// extend. Those under no head extend every type, or a union.
pub type MemberCache = FxHashMap<(Option<DefId>, Name), Rc<FxHashMap<Option<Head>, Candidates>>>;

impl Infer<'_> {
    /// The members named `name` that code in `item` sees for a resolved type.
    pub fn members_of(&mut self, ty: Term, name: Name, item: DefId) -> Candidates {
        let head = self.store.head(ty);
        let extensions = self.extension_modules(item);
        let home = self.home_module(head);
        // The built-in types' members include those of every module of `prim` and `std`.
        let extensions = extensions.iter().filter(|module| home.is_some() || !module.package.is_builtin());
        let mut found = Candidates::new();
        for module in std::iter::once(home).chain(extensions.map(|module| Some(*module))) {
            let by_head = self.members_in(module, name);
            for member in [head, None].iter().filter_map(|head| by_head.get(head)).flatten() {
                if !found.contains(member) {
                    found.push(*member);
                }
            }
        }
        found
    }

    /// As [`Self::members_of`], but only functions that take `self`.
    pub fn methods_of(&mut self, ty: Term, name: Name, item: DefId) -> Candidates {
        let mut members = self.members_of(ty, name, item);
        members.retain(|member| self.names.def(*member).kind == DefKind::Function && self.written(*member).has_self);
        members
    }

    /// The names of all members that code in `item` sees for a resolved type.
    pub fn member_names_of(&mut self, ty: Term, item: DefId) -> Vec<Name> {
        let extensions = self.extension_modules(item);
        let modules =
            std::iter::once(self.home_module(self.store.head(ty))).chain(extensions.iter().copied().map(Some));
        let mut names: Vec<Name> = modules.flat_map(|module| self.names.member_names(module)).collect();
        if self.has_next(ty, item) {
            names.extend(self.names.member_names(None));
        }
        names.retain(|&name| {
            !name.starts_with('_')
                && (!self.members_of(ty, name, item).is_empty() || self.borrows_from_iter(ty, name, item))
        });
        names
    }

    /// The module that defines the type; none for a built-in one.
    pub fn home_module(&self, head: Option<Head>) -> Option<DefId> {
        match head {
            Some(Head::Named(def)) if def.package != dino_nir::PkgId::PRIM => Some(self.names.def(def).module),
            _ => None,
        }
    }

    fn extension_modules(&mut self, item: DefId) -> Rc<[DefId]> {
        self.items.extensions.entry(item).or_insert_with(|| self.names.extension_modules(item)).clone()
    }

    fn members_in(&mut self, module: Option<DefId>, name: Name) -> Rc<FxHashMap<Option<Head>, Candidates>> {
        if let Some(by_head) = self.member_cache.get(&(module, name)) {
            return by_head.clone();
        }
        let members =
            module.map_or_else(|| self.names.builtin_members(name), |module| self.names.members(module, name));
        let mut by_head: FxHashMap<_, Candidates> = FxHashMap::default();
        for member in members {
            by_head.entry(self.extended_head(member)).or_default().push(member);
        }
        self.member_cache.entry((module, name)).or_insert(Rc::new(by_head)).clone()
    }
}

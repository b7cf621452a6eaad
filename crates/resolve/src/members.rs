//! The members of `impl` blocks, and the modules whose members a piece of code sees.

use std::cell::OnceCell;
use std::rc::Rc;

use dino_arena::{Memo, Name};
use dino_nir::{DefId, DefKind, LangItem, PkgId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::definitions::{Definitions, MembersByName, Place, Revision};
use crate::scopes::{Lookups, Seen, View};

/// The folder of `std` whose `impl` blocks all code sees, as it sees those of `prim`. No other file of `std` is read
/// until a name in it is needed.
const EXTENSIONS: &str = "extensions";

pub(crate) struct Members {
    defs: Rc<Definitions>,
    lookups: Rc<Lookups>,
    builtins: OnceCell<Rc<Builtins>>,
    /// By module (none for the built-in ones) and name.
    by_target: Memo<(Option<DefId>, Name, Revision), Rc<ByTarget>>,
    extensions: Memo<(Place, Revision), Rc<[DefId]>>,
    supplied: Memo<Seen, Rc<[DefId]>>,
}

/// What `prim` and the extensions of `std` give to all code.
struct Builtins {
    members: MembersByName,
    lang: FxHashMap<LangItem, DefId>,
}

type ByTarget = FxHashMap<Option<DefId>, Vec<DefId>>;

impl Members {
    pub fn new(defs: Rc<Definitions>, lookups: Rc<Lookups>) -> Self {
        let (builtins, by_target, extensions, supplied) = Default::default();
        Self { defs, lookups, builtins, by_target, extensions, supplied }
    }

    /// Of `prim`.
    pub fn lang(&self, item: LangItem) -> Option<DefId> {
        self.builtins().lang.get(&item).copied()
    }

    /// Of one module, or with no module those that all code sees.
    pub fn named(&self, module: Option<DefId>, name: Name) -> Vec<DefId> {
        self.with_members(module, |members| members.get(&name).cloned().unwrap_or_default())
    }

    /// Sorted.
    pub fn names(&self, module: Option<DefId>) -> Vec<Name> {
        let mut names: Vec<Name> = self.with_members(module, |members| members.keys().copied().collect());
        names.sort_unstable();
        names
    }

    /// The members called `name` that code at `place` sees in blocks for the named type `ty`. With no type, those in
    /// blocks for any other kind of type, such as a list or a type parameter.
    pub fn of_type(&self, place: Place, ty: Option<DefId>, name: Name) -> Vec<DefId> {
        self.among(&self.extensions_at(place), ty, name)
    }

    /// As [`Members::of_type`], for code that sees the `impl` blocks of `extensions`.
    pub fn among(&self, extensions: &[DefId], ty: Option<DefId>, name: Name) -> Vec<DefId> {
        let home = ty.filter(|ty| ty.package != PkgId::PRIM).map(|ty| self.defs.def(ty).module);
        let mut found = Vec::new();
        for module in std::iter::once(home).chain(extensions.iter().copied().map(Some)) {
            found.extend(self.by_target(module, name).get(&ty).into_iter().flatten());
        }
        without_repeats(found)
    }

    /// The module that `place` is in, and then the others whose `impl` blocks its code sees.
    pub fn extensions_at(&self, place: Place) -> Rc<[DefId]> {
        self.extensions.get_or((place, self.defs.growing().revision()), || {
            let own = self.defs.def(self.defs.owner(place)).module;
            let mut modules = vec![own];
            for scope in self.defs.enclosing(place) {
                let owner = self.defs.owner(scope);
                modules.extend(Some(owner).filter(|owner| self.defs.def(*owner).kind == DefKind::Module));
                for target in self.lookups.imports().wildcard_targets((scope, View::Everything)) {
                    modules.extend(&*self.supplied_by(target));
                }
            }
            if let Some(prelude) = self.lookups.prelude(place.package) {
                modules.extend(&*self.supplied_by((self.defs.open(prelude), View::Public)));
            }
            without_repeats(modules.into_iter().chain(self.defs.growing().given_extensions(own))).into()
        })
    }

    /// The extension modules of an item whose code is in all of `places`, of which there is one at least.
    pub fn extensions_in(&self, places: &[Place]) -> Rc<[DefId]> {
        match places {
            [only] => self.extensions_at(*only),
            _ => without_repeats(places.iter().flat_map(|place| self.extensions_at(*place).to_vec())).into(),
        }
    }

    /// The modules that have members, among `start` and what its wildcards lead to.
    pub fn supplied_by(&self, start: Seen) -> Rc<[DefId]> {
        self.supplied.get_or(start, || {
            let (mut reached, mut seen, mut next) = (vec![start], FxHashSet::from_iter([start]), 0);
            while let Some(&from) = reached.get(next) {
                if self.supplied.get(&from).is_none_or(|known| !known.is_empty()) {
                    reached.extend(self.lookups.imports().wildcard_targets(from).filter(|to| seen.insert(*to)));
                }
                next += 1;
            }
            let has_members = |owner: &DefId| {
                self.defs.growing().contains(*owner) || self.defs.with_members(*owner, |it| !it.is_empty())
            };
            let owners = reached.iter().map(|(place, _)| self.defs.owner(*place));
            let modules: Rc<[DefId]> = without_repeats(owners.filter(has_members)).into();
            // Where one scope leads to none, neither does any on the way.
            if modules.is_empty() {
                reached.into_iter().for_each(|passed| drop(self.supplied.keep(passed, modules.clone())));
            }
            modules
        })
    }

    fn with_members<R>(&self, module: Option<DefId>, read: impl FnOnce(&MembersByName) -> R) -> R {
        match module {
            Some(module) => self.defs.with_members(module, read),
            None => read(&self.builtins().members),
        }
    }

    fn builtins(&self) -> Rc<Builtins> {
        if !self.defs.packages().contains(PkgId::STD) {
            return self.read_builtins(Vec::new());
        }
        self.builtins.get_or_init(|| self.read_builtins(self.extensions_of_std())).clone()
    }

    fn extensions_of_std(&self) -> Vec<DefId> {
        let Some(folder) = self.defs.child_module(PkgId::STD.root(), EXTENSIONS.into()) else { return Vec::new() };
        let names = self.defs.module_tree().child_names(folder);
        names.into_iter().filter_map(|name| self.defs.child_module(folder, name)).collect()
    }

    fn read_builtins(&self, extensions: Vec<DefId>) -> Rc<Builtins> {
        let (defs, mut all) = (self.defs.all_defs(PkgId::PRIM), MembersByName::default());
        let modules = defs.iter().copied().filter(|def| self.defs.def(*def).kind == DefKind::Module);
        for module in modules.chain(extensions) {
            self.defs.with_members(module, |members| {
                members.iter().for_each(|(name, defs)| all.entry(*name).or_default().extend(defs));
            });
        }
        let lang = defs.iter().filter_map(|&def| Some((self.defs.def(def).lang?, def))).collect();
        Rc::new(Builtins { members: all, lang })
    }

    fn by_target(&self, module: Option<DefId>, name: Name) -> Rc<ByTarget> {
        self.by_target.get_or((module, name, self.defs.growing().revision()), || {
            let mut by_target = ByTarget::default();
            for member in self.named(module, name) {
                let target = self.defs.def(member).parent.and_then(|block| self.lookups.behind_aliases(block));
                by_target.entry(target).or_default().push(member);
            }
            Rc::new(by_target)
        })
    }
}

pub(crate) fn without_repeats(defs: impl IntoIterator<Item = DefId>) -> Vec<DefId> {
    let mut seen = FxHashSet::default();
    defs.into_iter().filter(|def| seen.insert(*def)).collect()
}

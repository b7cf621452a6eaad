//! The packages of a build and their definitions, alike for source and for compiled packages.

use std::ops::{Index, IndexMut};

use dino_arena::{Arena, Name};
use rustc_hash::FxHashMap;

use crate::{Def, DefId, DefIndex, PkgId, ScId, ScopeTree};

/// Index it by [`PkgId`] or by [`DefId`].
#[derive(Debug, Default)]
pub struct Packages(Arena<PkgId, Package>);

/// What has been read of a package so far.
#[derive(Debug)]
pub struct Package {
    pub name: Name,
    /// By the name that its paths use for each.
    pub dependencies: Vec<(Name, PkgId)>,
    /// The first is the root module.
    pub defs: Arena<DefIndex, Def>,
    pub tree: ScopeTree,
    /// The scope of each module and enum.
    pub scopes: FxHashMap<DefIndex, ScId>,
    /// For each module, the members of its `impl` blocks, interfaces and `extern` types, in written order.
    pub members: FxHashMap<DefIndex, FxHashMap<Name, Vec<DefId>>>,
}

impl Packages {
    pub fn add(&mut self, name: Name, dependencies: Vec<(Name, PkgId)>) -> PkgId {
        let (defs, tree, scopes, members) = Default::default();
        self.0.alloc(Package { name, dependencies, defs, tree, scopes, members })
    }

    pub fn define(&mut self, package: PkgId, def: Def) -> DefId {
        DefId { package, index: self[package].defs.alloc(def) }
    }

    /// The id that the next definition of `package` gets.
    pub fn next_def(&self, package: PkgId) -> DefId {
        DefId { package, index: self[package].defs.next_id() }
    }

    pub fn contains(&self, package: PkgId) -> bool {
        self.0.get(package).is_some()
    }

    pub fn by_name(&self, name: Name) -> Option<PkgId> {
        self.0.iter().find(|(_, package)| package.name == name).map(|(id, _)| id)
    }
}

impl PkgId {
    pub fn root(self) -> DefId {
        DefId { package: self, index: DefIndex(0) }
    }
}

impl Index<PkgId> for Packages {
    type Output = Package;

    #[inline]
    fn index(&self, id: PkgId) -> &Package {
        &self.0[id]
    }
}

impl IndexMut<PkgId> for Packages {
    fn index_mut(&mut self, id: PkgId) -> &mut Package {
        &mut self.0[id]
    }
}

impl Index<DefId> for Packages {
    type Output = Def;

    #[inline]
    fn index(&self, id: DefId) -> &Def {
        &self[id.package].defs[id.index]
    }
}

impl IndexMut<DefId> for Packages {
    fn index_mut(&mut self, id: DefId) -> &mut Def {
        &mut self[id.package].defs[id.index]
    }
}

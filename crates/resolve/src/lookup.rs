//! Finds names in scopes, and follows paths through modules.

use std::rc::Rc;

use dino_arena::Name;
use dino_diagnostics::{Code, Diagnostic, Span};
use dino_nir::{DefId, Ident, Items, Names, Namespace, PkgId, ScId};
use smallvec::SmallVec;

use crate::Resolver;

/// A scope that holds items.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub package: PkgId,
    pub scope: ScId,
}

/// How much of a scope a look-up sees.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum View {
    /// What is `pub`.
    Public,
    /// Every definition, and what is imported with `pub use`.
    Definitions,
    Everything,
}

/// What one namespace has under a name: nothing, one definition, an overload set, or definitions that clash.
#[derive(Clone, Default)]
pub(crate) struct Found {
    pub defs: SmallVec<[DefId; 1]>,
    pub by_wildcard: bool,
    /// The last named import that added to it.
    pub last_import: Option<Span>,
}

/// Why a name gives nothing. It costs little until it is reported.
#[derive(Clone)]
pub(crate) enum Miss {
    NotFound { within: Within, name: Ident, wanted: Wanted },
    Clash { name: Ident, found: Rc<Found> },
    Worded(Rc<Diagnostic>),
}

#[derive(Clone, Copy)]
pub(crate) enum Within {
    /// That scope and those around it.
    Scope(Place),
    /// A module or a type.
    Def(DefId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    Anything,
    /// What stands before `::`.
    Qualifier,
    Type,
    Value,
    Variant,
    Constant,
}

pub(crate) type Lookup<T = Found> = Result<T, Miss>;

/// What came of searching the module and the type that a path's prefix names.
pub(crate) enum Searched<T> {
    Found(T),
    /// One of the two is present.
    Absent {
        module: Option<DefId>,
        ty: Option<DefId>,
    },
}

impl Found {
    pub fn of(def: Option<DefId>) -> Self {
        Self { defs: def.into_iter().collect(), ..Found::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.defs.is_empty()
    }

    pub fn merge(&mut self, other: Found) {
        if self.is_empty() {
            self.defs = other.defs;
        } else {
            let new: Vec<DefId> = other.defs.into_iter().filter(|def| !self.defs.contains(def)).collect();
            self.defs.extend(new);
        }
    }

    /// For any namespace but functions.
    pub fn single(self, name: Ident) -> Lookup<Option<DefId>> {
        match self.defs[..] {
            [] => Ok(None),
            [def] => Ok(Some(def)),
            _ => Err(Miss::Clash { name, found: Rc::new(self) }),
        }
    }
}

impl From<Diagnostic> for Miss {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Worded(Rc::new(diagnostic))
    }
}

impl<T> Searched<T> {
    pub fn or_missing(self, name: Ident, wanted: Wanted) -> Lookup<T> {
        match self {
            Self::Found(found) => Ok(found),
            Self::Absent { module, ty } => {
                let owner = module.or(ty).expect("a prefix that names nothing is a miss");
                Err(Miss::NotFound { within: Within::Def(owner), name, wanted })
            }
        }
    }
}

impl Resolver {
    /// What a name means where `place` is the innermost scope with items.
    pub(crate) fn lexical(&self, place: Place, name: Name, namespace: Namespace) -> Lookup {
        for (place, view) in self.scope_chain(place) {
            // The modules of `prim` are in nobody's scope.
            if namespace == Namespace::Modules && view == View::Public && place.package == PkgId::PRIM {
                break;
            }
            let found = self.in_scope(place, name, namespace, view)?;
            if !found.is_empty() {
                return Ok(found);
            }
        }
        Ok(Found::default())
    }

    /// `place`, the scopes around it, the prelude and `prim`. The last two are read only when they are come to.
    pub(crate) fn scope_chain(&self, place: Place) -> impl Iterator<Item = (Place, View)> {
        let prelude = std::iter::once_with(move || self.prelude(place.package)).flatten();
        let last = prelude.chain([PkgId::PRIM.root()]).map(|module| (self.open(module), View::Public));
        self.enclosing(place).map(|place| (place, View::Everything)).chain(last)
    }

    /// `place` and the scopes around it, out to its module.
    pub(crate) fn enclosing(&self, place: Place) -> impl Iterator<Item = Place> {
        std::iter::successors(Some(place), |place| {
            self.with_items(*place, |items| items.outer).map(|scope| Place { scope, ..*place })
        })
    }

    pub(crate) fn prelude(&self, user: PkgId) -> Option<DefId> {
        self.standard_library(user).and_then(|root| self.child_module(root, Name::from("prelude")))
    }

    /// The root of `std`, if the package sees it.
    pub(crate) fn standard_library(&self, user: PkgId) -> Option<DefId> {
        (user != PkgId::PRIM).then_some(PkgId::STD.root())
    }

    /// One scope alone. A definition or a named import hides the wildcards.
    pub(crate) fn in_scope(&self, place: Place, name: Name, namespace: Namespace, view: View) -> Lookup {
        let found = self.explicit(place, name, namespace, view)?;
        if found.is_empty() { self.through_wildcards(place, name, namespace, view) } else { Ok(found) }
    }

    /// What one scope defines or imports by name.
    pub(crate) fn explicit(&self, place: Place, name: Name, namespace: Namespace, view: View) -> Lookup {
        let packages = self.packages.borrow();
        let tree = &packages[place.package].tree;
        let (items, owner) = (tree.items(place.scope), tree.scopes[place.scope].owner);
        let is_visible = |def: &DefId| view > View::Public || packages[*def].public;
        let defs = items.defined(namespace, name).iter().copied().filter(is_visible).collect();
        let mut imports = items.named_imports.get(&name).cloned().unwrap_or_default();
        imports.retain(|import| view == View::Everything || tree.imports[*import].public);
        let has_files = namespace == Namespace::Modules && items.outer.is_none();
        drop(packages);

        let mut found = Found { defs, ..Found::default() };
        for import in imports {
            let mut imported = self.imported(place.package, import, namespace)?;
            if !imported.is_empty() {
                self.mark_used(place.package, import);
                found.last_import = Some(self.packages.borrow()[place.package].tree.imports[import].span);
            }
            // Re-exporting an overload set does not publish its private part.
            if view == View::Public && imported.defs.iter().any(|def| self.def(*def).public) {
                imported.defs.retain(|def| self.def(*def).public);
            }
            found.merge(imported);
        }
        Ok(if found.is_empty() && has_files { Found::of(self.child_module(owner, name)) } else { found })
    }

    /// `owner::name`, as far as `view` sees. A type has only its variants here.
    pub(crate) fn inside(&self, owner: DefId, name: Name, namespace: Namespace, view: View) -> Lookup {
        // Passing through `a` to the file `a/b.dino` does not read `a.dino`.
        if namespace == Namespace::Modules
            && owner != owner.package.root()
            && let Some(child) = self.child_module(owner, name)
        {
            return Ok(Found::of(Some(child)));
        }
        match self.scope_owner(owner) {
            Some(owner) => self.in_scope(self.open(owner), name, namespace, view),
            None => Ok(Found::default()),
        }
    }

    /// Tries `look` on the module and on the type that `prefix` names, in the order that a path's start is tried.
    pub(crate) fn search<T>(
        &self,
        place: Place,
        prefix: &[Ident],
        mut look: impl FnMut(DefId) -> Lookup<Option<T>>,
    ) -> Lookup<Searched<T>> {
        let (&name, modules) = prefix.split_last().expect("a prefix has a segment");
        let within = self.follow_modules(place, modules)?;
        let near = self.near_module(place, within, name)?;
        if let Some(found) = near.map(&mut look).transpose()?.flatten() {
            return Ok(Searched::Found(found));
        }
        let ty = self.find(place, within, name.name, Namespace::Types)?.single(name)?;
        if let Some(found) = ty.map(&mut look).transpose()?.flatten() {
            return Ok(Searched::Found(found));
        }
        let far = if near.is_none() { self.far_module(within, name)? } else { None };
        if let Some(found) = far.map(&mut look).transpose()?.flatten() {
            return Ok(Searched::Found(found));
        }
        match (near.or(far), ty) {
            (None, None) => Err(Miss::NotFound { within, name, wanted: Wanted::Qualifier }),
            (module, ty) => Ok(Searched::Absent { module, ty }),
        }
    }

    /// The type that a path of two or more segments names.
    pub(crate) fn qualified_type(&self, place: Place, path: &[Ident]) -> Lookup<DefId> {
        let (&name, prefix) = path.split_last().expect("a path has a segment");
        let look = |owner| self.find(place, Within::Def(owner), name.name, Namespace::Types)?.single(name);
        self.search(place, prefix, look)?.or_missing(name, Wanted::Type)
    }

    /// The module that one segment names.
    pub(crate) fn module_at(&self, place: Place, within: Within, name: Ident) -> Lookup<Option<DefId>> {
        match self.near_module(place, within, name)? {
            None => self.far_module(within, name),
            module => Ok(module),
        }
    }

    pub(crate) fn with_items<R>(&self, place: Place, read: impl FnOnce(&Items) -> R) -> R {
        read(self.packages.borrow()[place.package].tree.items(place.scope))
    }

    /// The module or item that a scope is, or is written in.
    pub(crate) fn owner(&self, place: Place) -> DefId {
        self.packages.borrow()[place.package].tree.scopes[place.scope].owner
    }

    /// One name in one namespace, as code at `place` sees it.
    pub(crate) fn find(&self, place: Place, within: Within, name: Name, namespace: Namespace) -> Lookup {
        match within {
            Within::Scope(scope) => self.lexical(scope, name, namespace),
            Within::Def(owner) => self.inside(owner, name, namespace, self.view(owner.package, place.package)),
        }
    }

    fn follow_modules(&self, place: Place, modules: &[Ident]) -> Lookup<Within> {
        modules.iter().try_fold(Within::Scope(place), |within, &name| match self.module_at(place, within, name)? {
            Some(module) => Ok(Within::Def(module)),
            None => Err(Miss::NotFound { within, name, wanted: Wanted::Qualifier }),
        })
    }

    /// A keyword, or a module that is in scope or in the module before it.
    fn near_module(&self, place: Place, within: Within, name: Ident) -> Lookup<Option<DefId>> {
        let here = || match within {
            Within::Scope(scope) => self.def(self.owner(scope)).module,
            Within::Def(module) => module,
        };
        match (name.name.as_str(), within) {
            ("package", Within::Scope(_)) => Ok(Some(place.package.root())),
            ("self", Within::Scope(_)) => Ok(Some(here())),
            ("super", _) => match self.def(here()).parent {
                Some(parent) if parent.package == place.package => Ok(Some(self.def(parent).module)),
                _ => Err(Diagnostic::error(Code::UnresolvedName, "`super` names no module here")
                    .label(name.span, "there is nothing above the package's root")
                    .help("remove `super::`")
                    .into()),
            },
            (_, Within::Def(_)) => self.find(place, within, name.name, Namespace::Modules)?.single(name),
            (_, Within::Scope(scope)) => {
                let found = self.lexical(scope, name.name, Namespace::Modules)?;
                // The files beside the root come after the types in scope, in the root itself as elsewhere.
                let is_imported = found.by_wildcard || found.last_import.is_some();
                let is_beside_root = |module| self.module_path(module).is_some_and(|path| *path == [name.name]);
                Ok(found.single(name)?.filter(|module| is_imported || !is_beside_root(*module)))
            }
        }
    }

    /// What a path can start with though it is not in scope: a module of the root, a dependency or `std`.
    fn far_module(&self, within: Within, name: Ident) -> Lookup<Option<DefId>> {
        let Within::Scope(Place { package, .. }) = within else { return Ok(None) };
        let root = package.root();
        let defs = self.with_items(self.open(root), |items| items.defined(Namespace::Modules, name.name).into());
        let dependency = || {
            let packages = self.packages.borrow();
            packages[package].dependencies.iter().find(|(key, _)| *key == name.name).map(|(_, id)| id.root())
        };
        let builtin = || match name.name.as_str() {
            "std" => self.standard_library(package),
            "prim" if package == PkgId::STD => Some(PkgId::PRIM.root()),
            _ => None,
        };
        let inline = Found { defs, ..Found::default() }.single(name)?;
        // A file of tests is often named for the package that it tests.
        let tested = || dependency().filter(|_| self.test_packages.borrow().contains_key(&package));
        Ok(inline.or_else(tested).or_else(|| self.child_module(root, name.name)).or_else(dependency).or_else(builtin))
    }

    /// What a path written in `user` sees of `package`. For privacy, `std` is part of `prim`, and so are a program's
    /// tests of the program.
    pub(crate) fn view(&self, package: PkgId, user: PkgId) -> View {
        let is_inside = package == user
            || (package, user) == (PkgId::PRIM, PkgId::STD)
            || self.test_packages.borrow().get(&user) == Some(&Some(package));
        if is_inside { View::Everything } else { View::Public }
    }
}

//! Finds names in scopes, and follows paths through modules.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use dino_arena::{Memo, Name, deep};
use dino_diagnostics::{Code, Diagnostic};
use dino_nir::{DefId, DefKind, Ident, Namespace, PkgId};
use dino_syntax::ast;
use rustc_hash::FxHashSet;

use super::imports::ImportPaths;
use super::{Found, Imports, Lookup, Miss, Searched, View, Wanted, Within};
use crate::definitions::{Definitions, Origin, Place};
use crate::walk::listed;

/// What the aliases and `impl` blocks of compiled packages name, which takes decoding them.
pub(crate) trait StoredAliases {
    fn stored_target(&self, def: DefId) -> Option<DefId>;
}

pub(crate) struct Lookups {
    defs: Rc<Definitions>,
    imports: Imports,
    stored: Weak<dyn StoredAliases>,
    /// The named type that each alias or `impl` block stands for.
    targets: Memo<DefId, Option<DefId>>,
    open_aliases: RefCell<FxHashSet<DefId>>,
}

impl Lookups {
    pub fn new(defs: Rc<Definitions>, stored: Weak<dyn StoredAliases>) -> Rc<Self> {
        Rc::new_cyclic(|this: &Weak<Self>| {
            let imports = Imports::new(defs.clone(), this.clone());
            Self { defs, imports, stored, targets: Memo::default(), open_aliases: RefCell::default() }
        })
    }

    pub fn imports(&self) -> &Imports {
        &self.imports
    }

    /// What a name means where `place` is the innermost scope with items.
    pub fn lexical(&self, place: Place, name: Name, namespace: Namespace) -> Lookup {
        // What a wildcard brings in that `std` has gained hides nothing.
        let mut addition = None;
        for (place, view) in self.scope_chain(place) {
            // The modules of `prim` are in nobody's scope.
            if namespace == Namespace::Modules && view == View::Public && place.package == PkgId::PRIM {
                break;
            }
            let found = self.imports.in_scope(place, name, namespace, view)?;
            if found.by_wildcard && self.defs.are_additions(&found.defs) {
                addition.get_or_insert(found);
            } else if !found.is_empty() {
                return Ok(found);
            }
        }
        Ok(addition.unwrap_or_default())
    }

    /// `place`, the scopes around it, the prelude and `prim`. The last two are read only when they are come to.
    pub fn scope_chain(&self, place: Place) -> impl Iterator<Item = (Place, View)> {
        let prelude = std::iter::once_with(move || self.prelude(place.package)).flatten();
        let last = prelude.chain([PkgId::PRIM.root()]).map(|module| (self.defs.open(module), View::Public));
        self.defs.enclosing(place).map(|place| (place, View::Everything)).chain(last)
    }

    pub fn prelude(&self, user: PkgId) -> Option<DefId> {
        self.standard_library(user).and_then(|root| self.defs.child_module(root, Name::from("prelude")))
    }

    /// The root of `std`, if the package sees it.
    pub fn standard_library(&self, user: PkgId) -> Option<DefId> {
        (user != PkgId::PRIM).then_some(PkgId::STD.root())
    }

    /// `owner::name`, as far as `view` sees. A type has only its variants here.
    pub fn inside(&self, owner: DefId, name: Name, namespace: Namespace, view: View) -> Lookup {
        // Passing through `a` to the file `a/b.dino` does not read `a.dino`.
        if namespace == Namespace::Modules
            && owner != owner.package.root()
            && let Some(child) = self.defs.child_module(owner, name)
        {
            return Ok(Found::of(Some(child)));
        }
        match self.scope_owner(owner) {
            Some(owner) => self.imports.in_scope(self.defs.open(owner), name, namespace, view),
            None => Ok(Found::default()),
        }
    }

    /// Tries `look` on the module and on the type that `prefix` names, in the order that a path's start is tried.
    pub fn search<T>(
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
    pub fn qualified_type(&self, place: Place, path: &[Ident]) -> Lookup<DefId> {
        let (&name, prefix) = path.split_last().expect("a path has a segment");
        let look = |owner| self.find(place, Within::Def(owner), name.name, Namespace::Types)?.single(name);
        self.search(place, prefix, look)?.or_missing(name, Wanted::Type)
    }

    /// The module that one segment names.
    pub fn module_at(&self, place: Place, within: Within, name: Ident) -> Lookup<Option<DefId>> {
        match self.near_module(place, within, name)? {
            None => self.far_module(within, name),
            module => Ok(module),
        }
    }

    /// One name in one namespace, as code at `place` sees it.
    pub fn find(&self, place: Place, within: Within, name: Name, namespace: Namespace) -> Lookup {
        match within {
            Within::Scope(scope) => self.lexical(scope, name, namespace),
            Within::Def(owner) => {
                self.inside(owner, name, namespace, View::of(&self.defs, owner.package, place.package))
            }
        }
    }

    /// Every scope that a look-up has been through.
    pub fn searched_scopes(&self, within: Within) -> Vec<(Place, View)> {
        match within {
            Within::Scope(place) => self.imports.with_wildcard_targets(self.scope_chain(place)),
            Within::Def(owner) => self
                .imports
                .with_wildcard_targets(self.scope_owner(owner).map(|owner| (self.defs.open(owner), View::Everything))),
        }
    }

    /// The module or enum that holds the names inside `def`.
    pub fn scope_owner(&self, def: DefId) -> Option<DefId> {
        self.behind_aliases(def).filter(|def| matches!(self.defs.def(*def).kind, DefKind::Module | DefKind::Enum))
    }

    /// What an alias or an `impl` block stands for, if that is a named type. Any other definition stands for itself.
    pub fn behind_aliases(&self, def: DefId) -> Option<DefId> {
        if !matches!(self.defs.def(def).kind, DefKind::Alias | DefKind::Impl) {
            return Some(def);
        }
        if let Some(known) = self.targets.get(&def) {
            return known;
        }
        // An alias that leads back to itself stands for nothing.
        if !self.open_aliases.borrow_mut().insert(def) {
            return None;
        }
        let target = deep(|| self.written_target(def).and_then(|target| self.behind_aliases(target)));
        self.open_aliases.borrow_mut().remove(&def);
        if self.imports.is_importing() && target.is_none() { None } else { self.targets.keep(def, target) }
    }

    /// The type that an alias or `impl` block names. It is not lowered for this, so its mistakes are not reported.
    fn written_target(&self, def: DefId) -> Option<DefId> {
        let Some((file, site)) = self.defs.site(def) else { return self.stored.upgrade()?.stored_target(def) };
        let (generics, mut ty) = match &file.ast[site.item].kind {
            ast::ItemKind::Alias(alias) => (&alias.generics, alias.ty),
            ast::ItemKind::Impl(block) => (&block.generics, block.ty),
            _ => return None,
        };
        while let ast::TypeKind::Parenthesized(inner) = file.ast[ty].kind {
            ty = inner;
        }
        let ast::TypeKind::Path(path) = &file.ast[ty].kind else { return None };
        let path: Vec<_> = path.segments.iter().map(|segment| segment.name).collect();
        let place = Place { package: def.package, scope: site.items };
        match path[..] {
            [name] if listed(generics).iter().any(|param| param.name == name.name) => None,
            [name] => self.lexical(place, name.name, Namespace::Types).ok()?.single(name).ok()?,
            _ => self.qualified_type(place, &path).ok(),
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
            Within::Scope(scope) => self.defs.def(self.defs.owner(scope)).module,
            Within::Def(module) => module,
        };
        match (name.name.as_str(), within) {
            ("package", Within::Scope(_)) => Ok(Some(place.package.root())),
            ("self", Within::Scope(_)) => Ok(Some(here())),
            ("super", _) => match self.defs.def(here()).parent {
                Some(parent) if parent.package == place.package => Ok(Some(self.defs.def(parent).module)),
                _ => Err(Diagnostic::error(Code::UnresolvedName, "`super` names no module here")
                    .label(name.span, "there is nothing above the package's root")
                    .help("remove `super::`")
                    .into()),
            },
            (_, Within::Def(_)) => self.find(place, within, name.name, Namespace::Modules)?.single(name),
            (_, Within::Scope(scope)) => {
                let found = self.lexical(scope, name.name, Namespace::Modules)?;
                let is_addition = found.by_wildcard && self.defs.are_additions(&found.defs);
                if is_addition && self.far_module(within, name)?.is_some() {
                    return Ok(None);
                }
                // The files beside the root come after the types in scope, in the root itself as elsewhere.
                let is_imported = found.by_wildcard || found.last_import.is_some();
                let is_beside_root = |module: DefId| {
                    module.package == place.package && self.defs.module_tree().is_beside_root(module, name.name)
                };
                Ok(found.single(name)?.filter(|module| is_imported || !is_beside_root(*module)))
            }
        }
    }

    /// What a path can start with though it is not in scope: a module of the root, a dependency or `std`.
    fn far_module(&self, within: Within, name: Ident) -> Lookup<Option<DefId>> {
        let Within::Scope(Place { package, .. }) = within else { return Ok(None) };
        let root = package.root();
        let defs = self.defs.with_items(self.defs.open(root), |items| {
            items.defined(Namespace::Modules, name.name).iter().copied().collect()
        });
        let dependency = || {
            let packages = self.defs.packages();
            packages[package].dependencies.iter().find(|(key, _)| *key == name.name).map(|(_, id)| id.root())
        };
        let builtin = || match name.name.as_str() {
            "std" => self.standard_library(package),
            "prim" if package == PkgId::STD => Some(PkgId::PRIM.root()),
            _ => None,
        };
        let inline = Found { defs, ..Found::default() }.single(name)?;
        // A file of tests is often named for the package that it tests.
        let tested = || dependency().filter(|_| matches!(self.defs.origin(package), Origin::Tests(_)));
        Ok(inline
            .or_else(tested)
            .or_else(|| self.defs.child_module(root, name.name))
            .or_else(dependency)
            .or_else(builtin))
    }
}

impl ImportPaths for Lookups {
    fn named_target(&self, place: Place, path: &[Ident], namespace: Namespace) -> Lookup {
        let (&name, prefix) = path.split_last().expect("an import has a path");
        let look = |within, tried| match tried {
            Namespace::Modules => self.module_at(place, within, name).map(Found::of),
            _ => self.find(place, within, name.name, tried),
        };
        let look_everywhere = |within| {
            let found = look(within, namespace)?;
            let exists = |other| !look(within, other).is_ok_and(|found| found.is_empty());
            Ok((!found.is_empty() || Namespace::ALL.into_iter().any(exists)).then_some(found))
        };
        let found = if prefix.is_empty() {
            let within = Within::Scope(place);
            look_everywhere(within)?.ok_or(Miss::NotFound { within, name, wanted: Wanted::Anything })?
        } else {
            let searched = self.search(place, prefix, |owner| look_everywhere(Within::Def(owner)))?;
            searched.or_missing(name, Wanted::Anything)?
        };
        if namespace == Namespace::Functions { Ok(found) } else { found.single(name).map(Found::of) }
    }

    fn wildcard_target(&self, place: Place, path: &[Ident]) -> Lookup<DefId> {
        let star = Ident { name: Name::from("*"), ..path[path.len() - 1] };
        self.search(place, path, |owner| Ok(self.scope_owner(owner)))?.or_missing(star, Wanted::Variant)
    }
}

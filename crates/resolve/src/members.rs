//! The members of `impl` blocks, and the modules whose members a piece of code sees.

use std::rc::Rc;

use dino_arena::{Name, deep};
use dino_nir::{DefId, DefKind, ExprKind, HeaderKind, LangItem, Names, Namespace, PkgId, TypeKind};
use dino_syntax::ast;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::collect::ident;
use crate::lookup::{Place, View};
use crate::walk::listed;
use crate::{Origin, Resolver};

#[derive(Default)]
pub(crate) struct Members {
    builtins: Option<Rc<Builtins>>,
    /// By module (none for the built-in ones) and name.
    pub by_target: FxHashMap<(Option<DefId>, Name), Rc<ByTarget>>,
    /// The named type that an alias or an `impl` block stands for.
    targets: FxHashMap<DefId, Option<DefId>>,
    scope_extensions: FxHashMap<Place, Rc<[DefId]>>,
    item_extensions: FxHashMap<DefId, Rc<[DefId]>>,
}

/// What `prim` and `std` give to all code.
#[derive(Default)]
pub(crate) struct Builtins {
    members: ByName,
    pub lang: FxHashMap<LangItem, DefId>,
}

type ByName = FxHashMap<Name, Vec<DefId>>;
pub(crate) type ByTarget = FxHashMap<Option<DefId>, Vec<DefId>>;

impl Resolver {
    /// Reads the members of one module, or with no module those of `prim` and `std`.
    pub(crate) fn with_members<R>(&self, module: Option<DefId>, read: impl FnOnce(&ByName) -> R) -> R {
        let Some(module) = module else { return read(&self.builtins().members) };
        self.open(module);
        read(self.packages.borrow()[module.package].members.get(&module.index).unwrap_or(&ByName::default()))
    }

    pub(crate) fn builtins(&self) -> Rc<Builtins> {
        if let Some(known) = &self.members.borrow().builtins {
            return known.clone();
        }
        let mut builtins = Builtins::default();
        let has_std = self.packages.borrow().contains(PkgId::STD);
        for id in [PkgId::PRIM].into_iter().chain(has_std.then_some(PkgId::STD)).flat_map(|id| self.all_defs(id)) {
            let def = self.def(id);
            builtins.lang.extend(def.lang.map(|item| (item, id)));
            if def.kind == DefKind::Module {
                self.with_members(Some(id), |members| {
                    members.iter().for_each(|(name, defs)| builtins.members.entry(*name).or_default().extend(defs));
                });
            }
        }
        let builtins = Rc::new(builtins);
        self.members.borrow_mut().builtins = has_std.then(|| builtins.clone());
        builtins
    }

    /// The members called `name` that code at `place` sees in blocks for the named type `ty`. With no type, those in
    /// blocks for any other kind of type, such as a list or a type parameter.
    pub(crate) fn members_of(&self, place: Place, ty: Option<DefId>, name: Name) -> Vec<DefId> {
        let home = ty.filter(|ty| !ty.package.is_builtin()).map(|ty| self.def(ty).module);
        let mut found = Vec::new();
        for module in std::iter::once(home).chain(self.extensions_at(place).iter().copied().map(Some)) {
            found.extend(self.members_by_target(module, name).get(&ty).into_iter().flatten());
        }
        without_repeats(found)
    }

    /// What an alias or an `impl` block stands for, if that is a named type. Any other definition stands for itself.
    pub(crate) fn behind_aliases(&self, def: DefId) -> Option<DefId> {
        if !matches!(self.def(def).kind, DefKind::Alias | DefKind::Impl) {
            return Some(def);
        }
        if let Some(known) = self.members.borrow().targets.get(&def) {
            return *known;
        }
        // An alias that leads back to itself finds this entry.
        self.members.borrow_mut().targets.insert(def, None);
        let target = deep(|| self.written_target(def).and_then(|target| self.behind_aliases(target)));
        match self.is_importing() && target.is_none() {
            true => self.members.borrow_mut().targets.remove(&def),
            false => self.members.borrow_mut().targets.insert(def, target),
        };
        target
    }

    pub(crate) fn extensions_of(&self, item: DefId) -> Rc<[DefId]> {
        if let Some(known) = self.members.borrow().item_extensions.get(&item) {
            return known.clone();
        }
        let modules = match (self.origin(item.package), self.site(item)) {
            (Origin::Compiled(linked), _) => linked.extension_modules(self, item).into(),
            (_, Some((_, site))) if self.has_header(item) => {
                let around = self.extensions_at(Place { package: item.package, scope: site.items });
                let blocks = self.blocks_with_items(item);
                let inside = blocks.iter().flat_map(|block| self.extensions_at(*block).to_vec());
                if blocks.is_empty() { around } else { without_repeats(around.iter().copied().chain(inside)).into() }
            }
            _ => self.extensions_at(self.open(self.def(item).module)),
        };
        self.members.borrow_mut().item_extensions.insert(item, modules.clone());
        modules
    }

    /// The modules among `start` and what its wildcards lead to.
    pub(crate) fn modules_through(&self, start: impl IntoIterator<Item = (Place, View)>) -> Vec<DefId> {
        let owners = self.with_wildcard_targets(start).into_iter().map(|(place, _)| self.owner(place));
        without_repeats(owners.filter(|owner| self.def(*owner).kind == DefKind::Module))
    }

    fn extensions_at(&self, place: Place) -> Rc<[DefId]> {
        if let Some(known) = self.members.borrow().scope_extensions.get(&place) {
            return known.clone();
        }
        let own = self.open(self.def(self.owner(place)).module);
        let scopes = std::iter::once(own).chain(self.enclosing(place)).map(|place| (place, View::Everything));
        let prelude = self.prelude(place.package).map(|prelude| (self.open(prelude), View::Public));
        let mut modules = self.modules_through(scopes.chain(prelude));
        if self.prompt.borrow().module == Some(self.owner(own)) {
            modules.extend(&self.prompt.borrow().extensions);
        }
        let modules: Rc<[DefId]> = modules.into();
        self.members.borrow_mut().scope_extensions.insert(place, modules.clone());
        modules
    }

    /// The blocks of an item's body that have items or imports, and are not dead.
    fn blocks_with_items(&self, item: DefId) -> Vec<Place> {
        if self.file_of(item).is_none_or(|file| file.block_scopes.is_empty()) || !self.has_body(item) {
            return Vec::new();
        }
        let place = |expr: &dino_nir::Expr| match expr.kind {
            ExprKind::Block { scope, .. } => Some(Place { package: item.package, scope }),
            _ => None,
        };
        self.body(item).code.exprs.values().filter_map(place).filter(|block| self.is_entered(*block)).collect()
    }

    fn members_by_target(&self, module: Option<DefId>, name: Name) -> Rc<ByTarget> {
        if let Some(known) = self.members.borrow().by_target.get(&(module, name)) {
            return known.clone();
        }
        let mut by_target = ByTarget::default();
        for member in self.with_members(module, |members| members.get(&name).cloned().unwrap_or_default()) {
            let target = self.def(member).parent.and_then(|block| self.behind_aliases(block));
            by_target.entry(target).or_default().push(member);
        }
        self.members.borrow_mut().by_target.entry((module, name)).or_insert(Rc::new(by_target)).clone()
    }

    /// The type that an alias or `impl` block names. It is not lowered for this, so its mistakes are not reported.
    fn written_target(&self, def: DefId) -> Option<DefId> {
        let Some((file, site)) = self.site(def) else {
            let header = self.header(def);
            let (HeaderKind::Alias(ty) | HeaderKind::Impl { target: ty }) = header.kind else { return None };
            let TypeKind::Named { def, .. } = header.code.types[ty].kind else { return None };
            return Some(def);
        };
        let (generics, mut ty) = match &file.ast[site.item].kind {
            ast::ItemKind::Alias(alias) => (&alias.generics, alias.ty),
            ast::ItemKind::Impl(block) => (&block.generics, block.ty),
            _ => return None,
        };
        while let ast::TypeKind::Parenthesized(inner) = file.ast[ty].kind {
            ty = inner;
        }
        let ast::TypeKind::Path(path) = &file.ast[ty].kind else { return None };
        let path: Vec<_> = path.segments.iter().map(|segment| ident(segment.name)).collect();
        let place = Place { package: def.package, scope: site.items };
        match path[..] {
            [name] if listed(generics).iter().any(|param| param.name == name.name) => None,
            [name] => self.lexical(place, name.name, Namespace::Types).ok()?.single(name).ok()?,
            _ => self.qualified_type(place, &path).ok(),
        }
    }
}

fn without_repeats(defs: impl IntoIterator<Item = DefId>) -> Vec<DefId> {
    let mut seen = FxHashSet::default();
    defs.into_iter().filter(|def| seen.insert(*def)).collect()
}

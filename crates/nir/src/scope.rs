//! The tree of scopes of one package, and the names that each declares.

use dino_arena::{Arena, Name, id};
use dino_diagnostics::Span;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{DefId, DefKind, Ident, LocalId, ScId};

id! {
    /// One imported name or wildcard, within its package.
    pub ImportId
}

#[derive(Debug, Default)]
pub struct ScopeTree {
    pub scopes: Arena<ScId, Scope>,
    pub imports: Arena<ImportId, Import>,
}

#[derive(Debug)]
pub struct Scope {
    pub kind: ScopeKind,
    /// Absent for a module, which does not see the names around it.
    pub parent: Option<ScId>,
    /// The module or item that it is, or is written in.
    pub owner: DefId,
}

/// What a scope can hold.
#[derive(Debug)]
pub enum ScopeKind {
    Module(Box<Items>),
    /// The variants of an enum.
    Enum(Box<Items>),
    /// An `impl` block, an interface or an `extern` type, which also has `Self`.
    Impl {
        type_params: Vec<Name>,
    },
    /// A function or closure; also the value of a constant or global.
    Function {
        type_params: Vec<Name>,
        params: Vec<LocalId>,
    },
    /// A block, with its hoisted items and imports if it has any.
    Block(Option<Box<Items>>),
    /// The variables of one pattern, for the rest of its block, arm or loop.
    BlockVars(Vec<LocalId>),
}

/// The names that are visible throughout a scope.
#[derive(Debug, Default)]
pub struct Items {
    /// The next scope outwards that has items.
    pub outer: Option<ScId>,
    /// One table for each [`Namespace`]. The definitions of one name are in written order.
    tables: [FxHashMap<Name, SmallVec<[DefId; 1]>>; 4],
    /// By the name that each brings in.
    pub named_imports: FxHashMap<Name, SmallVec<[ImportId; 1]>>,
    pub wildcards: Vec<ImportId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Namespace {
    Modules,
    Types,
    Functions,
    /// Variables, constants, globals and variants.
    Variables,
}

/// One leaf of a `use` declaration, as it is written.
#[derive(Clone, Debug)]
pub struct Import {
    pub scope: ScId,
    /// Never empty. For a wildcard, what stands before `::*`.
    pub path: Vec<Ident>,
    /// The name that it brings in; absent for a wildcard.
    pub name: Option<Name>,
    pub public: bool,
    pub allow_unused: bool,
    pub span: Span,
}

impl ScopeTree {
    pub fn add(&mut self, kind: ScopeKind, parent: Option<ScId>, owner: DefId) -> ScId {
        self.scopes.alloc(Scope { kind, parent, owner })
    }

    /// # Panics
    /// If the scope cannot hold items.
    pub fn items(&self, scope: ScId) -> &Items {
        match &self.scopes[scope].kind {
            ScopeKind::Module(items) | ScopeKind::Enum(items) | ScopeKind::Block(Some(items)) => items,
            _ => panic!("{scope:?} holds no items"),
        }
    }

    pub fn define(&mut self, scope: ScId, namespace: Namespace, name: Name, def: DefId) {
        self.items_mut(scope).tables[namespace as usize].entry(name).or_default().push(def);
    }

    /// Replaces what the scope defines under a name.
    pub fn redefine(&mut self, scope: ScId, namespace: Namespace, name: Name, defs: Vec<DefId>) {
        let table = &mut self.items_mut(scope).tables[namespace as usize];
        if defs.is_empty() {
            table.remove(&name)
        } else {
            table.insert(name, defs.into())
        };
    }

    pub fn import(&mut self, import: Import) -> ImportId {
        let (scope, name) = (import.scope, import.name);
        let id = self.imports.alloc(import);
        let items = self.items_mut(scope);
        match name {
            Some(name) => items.named_imports.entry(name).or_default().push(id),
            None => items.wildcards.push(id),
        }
        id
    }

    fn items_mut(&mut self, scope: ScId) -> &mut Items {
        match &mut self.scopes[scope].kind {
            ScopeKind::Module(items) | ScopeKind::Enum(items) | ScopeKind::Block(Some(items)) => items,
            _ => panic!("{scope:?} holds no items"),
        }
    }
}

impl Items {
    pub fn inside(outer: ScId) -> Self {
        Self { outer: Some(outer), ..Self::default() }
    }

    pub fn defined(&self, namespace: Namespace, name: Name) -> &[DefId] {
        self.tables[namespace as usize].get(&name).map_or(&[], |defs| defs)
    }

    /// The names that are defined in `namespace` or imported by name, in no fixed order.
    pub fn names(&self, namespace: Namespace) -> impl Iterator<Item = Name> {
        self.tables[namespace as usize].keys().chain(self.named_imports.keys()).copied()
    }

    /// As [`Items::names`], over every namespace. A name may come more than once.
    pub fn all_names(&self) -> impl Iterator<Item = Name> {
        self.tables.iter().flat_map(FxHashMap::keys).chain(self.named_imports.keys()).copied()
    }
}

impl Namespace {
    pub const ALL: [Self; 4] = [Self::Modules, Self::Types, Self::Functions, Self::Variables];

    /// Where a definition of this kind is found. An `impl` block has no name.
    pub fn of(kind: DefKind) -> Option<Self> {
        match kind {
            DefKind::Module => Some(Self::Modules),
            DefKind::Struct | DefKind::Enum | DefKind::Interface | DefKind::Alias | DefKind::Primitive => {
                Some(Self::Types)
            }
            DefKind::Function => Some(Self::Functions),
            DefKind::Const | DefKind::Global | DefKind::Variant(_) => Some(Self::Variables),
            DefKind::Impl => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{DefIndex, PkgId};

    #[test]
    fn a_name_has_its_own_definitions_in_each_namespace() {
        let [module, first, second, ty] = [0, 1, 2, 3].map(|it| DefId { package: PkgId(2), index: DefIndex(it) });
        let (mut tree, name) = (ScopeTree::default(), Name::from("point"));
        let scope = tree.add(ScopeKind::Module(Box::default()), None, module);
        tree.define(scope, Namespace::Functions, name, first);
        tree.define(scope, Namespace::Types, name, ty);
        tree.define(scope, Namespace::Functions, name, second);
        assert_eq!(tree.items(scope).defined(Namespace::Functions, name), [first, second]);
        assert_eq!(tree.items(scope).defined(Namespace::Variables, name), []);

        tree.redefine(scope, Namespace::Functions, name, Vec::new());
        assert_eq!(tree.items(scope).names(Namespace::Functions).count(), 0);
        assert_eq!(tree.items(scope).defined(Namespace::Types, name), [ty]);
    }
}

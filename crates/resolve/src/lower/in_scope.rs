//! What names mean at the point that lowering has reached: the open scopes, their variables, and the items beyond.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use dino_arena::Name;
use dino_nir::*;
use dino_syntax::ast;

use super::variables::Variables;
use super::{Assumed, Lowered, idents};
use crate::context::Context;
use crate::definitions::{LoadedFile, Place};
use crate::errors::ERRORS_WITH_ADVICE;
use crate::paths::{Paths, TypeName, Value};
use crate::scopes::{Defs, Lookup, Miss, Wanted, Within};
use crate::shadowing;
use crate::walk::generics_of;

pub(super) struct InScope<'a> {
    pub self_type: Option<DefId>,
    pub generics: Vec<Generic>,
    pub variables: Variables,
    /// The innermost scope.
    pub scope: ScId,
    /// The item is the `main` that a script's statements make.
    pub is_script: bool,
    cx: Context<'a>,
    def: DefId,
    /// The innermost scope with items that is around the item.
    around: ScId,
    /// The open blocks of this item that have items, outermost first.
    blocks: Vec<ScId>,
    /// All such blocks so far, each with the scope around it.
    entered: Vec<(Place, ScId)>,
    assumptions: RefCell<Vec<Assumed>>,
    misses: Cell<usize>,
}

/// A point to go back to when scopes end.
pub(super) struct Mark {
    scope: ScId,
    blocks: usize,
    variables: shadowing::Mark,
}

impl<'a> InScope<'a> {
    /// At the start of an item.
    pub fn new(cx: Context<'a>, loaded: &LoadedFile, def: DefId) -> Self {
        let (site, inherited) = (loaded.site(def), cx.defs.block_of(def).map(|block| loaded.site(block).item));
        let generics = inherited.into_iter().chain([site.item]).flat_map(|item| generics_of(&loaded.ast[item].kind));
        Self {
            self_type: cx.defs.self_type(def),
            generics: generics.map(|param| Generic { name: param.name, span: param.span }).collect(),
            variables: Variables::default(),
            scope: site.scope,
            is_script: loaded.ast.root.script == Some(site.item),
            cx,
            def,
            around: site.items,
            blocks: Vec::new(),
            entered: Vec::new(),
            assumptions: RefCell::default(),
            misses: Cell::new(0),
        }
    }

    pub fn finish<T>(self, nir: T) -> Lowered<T> {
        Lowered { nir, assumptions: self.assumptions.take(), blocks: self.entered }
    }

    pub fn mark(&self) -> Mark {
        Mark { scope: self.scope, blocks: self.blocks.len(), variables: self.variables.visible.mark() }
    }

    /// Ends the scopes that have been opened since the mark, and their variables.
    pub fn restore(&mut self, mark: Mark) {
        self.scope = mark.scope;
        self.blocks.truncate(mark.blocks);
        self.variables.visible.restore(mark.variables);
    }

    /// A variable that is not yet visible.
    pub fn new_variable(&mut self, code: &mut Code, name: Ident) -> LocalId {
        self.variables.add(code, name, self.blocks.len())
    }

    /// The innermost scope that has items.
    pub fn place(&self) -> Place {
        Place { package: self.def.package, scope: self.blocks.last().copied().unwrap_or(self.around) }
    }

    pub fn paths(&self) -> Paths<'_> {
        Paths { generics: &self.generics, blocks: self.blocks.len(), ..self.cx.paths(self.place(), self.self_type) }
    }

    /// Opens a scope inside the current one. It lasts until [`InScope::restore`].
    pub fn open_scope(&mut self, kind: ScopeKind) -> ScId {
        self.scope = self.cx.defs.add_scope(kind, self.scope, self.def);
        self.scope
    }

    /// Opens a block whose scope was made, with its items, when the file was read.
    pub fn enter_block(&mut self, scope: ScId) -> ScId {
        self.blocks.push(scope);
        self.entered.push((self.place(), self.scope));
        self.scope = scope;
        scope
    }

    /// What a path names, variables included.
    pub fn value(&self, path: &[Ident], role: Role, wanted: Wanted) -> Lookup<Value> {
        let value = match self.variable_named(path) {
            Some(local) => {
                let inner_blocks = self.blocks.len() - self.variables.blocks_around(local);
                self.paths().lone_value(path[0], role, inner_blocks)?.unwrap_or(Value::Local(local))
            }
            None => self.paths().value(path, role, wanted)?,
        };
        self.assume_names(path, role, value.defs());
        Ok(value)
    }

    /// As [`InScope::value`], and a miss is reported.
    pub fn needed_value(&self, path: &[Ident], role: Role, wanted: Wanted) -> Option<Value> {
        self.found(self.value(path, role, wanted))
    }

    pub fn variable_named(&self, path: &[Ident]) -> Option<LocalId> {
        self.variables.visible.get(path[0].name).filter(|_| path.len() == 1)
    }

    pub fn type_name(&self, path: &[Ident]) -> Lookup<TypeName> {
        let ty = self.paths().type_name(path)?;
        if let TypeName::Def(def) = ty {
            self.assume_names(path, Role::Type, Defs::One(def));
        }
        Ok(ty)
    }

    /// What a lone name matches; `Some(None)` if it binds.
    pub fn constant_or_variant(&self, name: Ident) -> Option<Option<DefId>> {
        let is_matched = |def: &DefId| self.cx.defs.def(*def).kind != DefKind::Global;
        match self.cx.lookups.lexical(self.place(), name.name, Namespace::Variables) {
            // A name goes on binding when a wildcard comes to supply a new constant of `std`.
            Ok(found)
                if found.by_wildcard
                    && self.cx.defs.are_additions(&found.defs)
                    && self.cx.defs.def(found.defs[0]).kind == DefKind::Const =>
            {
                Some(None)
            }
            Ok(found) if found.defs.iter().any(is_matched) => {
                self.assume_names(&[name], Role::Pattern, found.defs.clone());
                self.found(found.single(name))
            }
            // A broken import is needed only by a name that is written like a constant.
            Err(miss) if name.name.starts_with(char::is_uppercase) => self.found(Err(miss)),
            _ => Some(None),
        }
    }

    /// The answer to `declared(path)`, which is to be the expression `node`.
    pub fn is_declared(&self, path: &ast::Path, node: ExprId) -> bool {
        let (path, paths) = (idents(path), self.paths());
        if self.variable_named(&path).is_some() {
            return true;
        }
        // Only this package can give members to its own types, and a compiled one does not keep them all.
        let is_own_member = || match paths.value(&path, Role::Operand, Wanted::Value) {
            Ok(Value::Member(ty)) => paths.named_type(ty).is_some_and(|ty| ty.package == self.def.package),
            _ => false,
        };
        if self.generics.iter().all(|param| param.name != path[0].name) && !is_own_member() {
            self.assume(&path, Claim::Declared { node, self_type: paths.self_type });
        }
        paths.is_declared(&path)
    }

    /// The answer of a look-up, or `None` once its miss has been reported.
    pub fn found<T>(&self, lookup: Lookup<T>) -> Option<T> {
        let miss = match lookup {
            Ok(found) => return Some(found),
            Err(miss) => miss,
        };
        match self.cx.errors.misplaced(self.def, &miss) {
            Some(diagnostic) => self.cx.errors.report(diagnostic),
            None if self.misses.replace(self.misses.get() + 1) < ERRORS_WITH_ADVICE => {
                self.cx.errors.report_miss(&miss, self.nearby_names(&miss).collect());
            }
            None => self.cx.errors.report_miss(&miss, Vec::new()),
        }
        None
    }

    /// Notes what a path names, if another package had a say in that.
    fn assume_names(&self, path: &[Ident], role: Role, defs: Defs) {
        let (own, first) = (self.def.package, path[0].name);
        if self.cx.defs.packages()[own].dependencies.is_empty() || first == "Self" {
            return;
        }
        // A dependency may pass on what `std` has, and later put its own in its place.
        let may_be_passed_on = |def: DefId| def.package == PkgId::STD && first != "std";
        let is_foreign = |def: DefId| def.package != own && (!def.package.is_builtin() || may_be_passed_on(def));
        // An overload set is not searched at each use: `Resolver::export` drops one that is all the package's own.
        if defs.len() > 1 || defs.first().copied().is_some_and(is_foreign) {
            self.assume(path, Claim::Names(role, defs.shared()));
        }
    }

    fn assume(&self, path: &[Ident], claim: Claim<DefId, Rc<[DefId]>>) {
        let path = path.iter().map(|segment| segment.name).collect();
        self.assumptions.borrow_mut().push(Assumption { scope: self.place(), path, claim });
    }

    /// The variables or type parameters that a missing name may be a misspelling of.
    fn nearby_names(&self, miss: &Miss) -> impl Iterator<Item = Name> {
        let wanted = match miss {
            Miss::NotFound { within: Within::Scope(place), wanted, .. } if *place == self.place() => Some(*wanted),
            _ => None,
        };
        let of_script = self.variables.survey.script_names.iter().filter(|_| !self.is_script);
        let variables =
            self.variables.visible.names().chain(of_script.copied()).filter(move |_| wanted == Some(Wanted::Value));
        variables.chain(self.generics.iter().map(|param| param.name).filter(move |_| wanted == Some(Wanted::Type)))
    }
}

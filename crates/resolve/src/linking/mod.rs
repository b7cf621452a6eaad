//! Decodes the items of compiled packages, against their dependencies as they are in this build.

mod externals;
mod recheck;
mod unreadable;

use std::cell::RefCell;
use std::rc::Rc;

use dino_arena::{Memo, Name};
use dino_diagnostics::{Code, Diagnostic, FileId, Span};
use dino_nir::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::context::Context;
use crate::definitions::{Numbers, Place};
use crate::members::without_repeats;
pub(crate) use externals::Externals;
use recheck::Recheck;
use unreadable::{unreadable_body, unreadable_header};

/// A compiled package, and what its numbers stand for in this build.
pub(crate) struct Linked {
    compiled: Rc<dyn Compiled>,
    numbers: Numbers,
    externals: Externals,
    found: Memo<u32, Option<DefId>>,
    /// The entries of the import table that are being looked for.
    sought: RefCell<FxHashSet<u32>>,
    lists: Memo<u32, Result<Rc<[DefId]>, Stale>>,
    /// Whether each assumption about what a path names still holds.
    verdicts: Memo<u32, Result<(), Stale>>,
    /// For messages: each `declared(…)` whose answer has changed, in words.
    changes: RefCell<FxHashMap<Span, String>>,
}

/// Why an item cannot be used. The text follows "the compiled package `name`".
#[derive(Clone)]
struct Stale {
    problem: String,
    /// Where in the item.
    at: Option<Span>,
}

impl Linked {
    pub fn new(compiled: Rc<dyn Compiled>, numbers: Numbers) -> Self {
        let (externals, found, sought, lists, verdicts, changes) = Default::default();
        Self { compiled, numbers, externals, found, sought, lists, verdicts, changes }
    }

    /// Whether the definition has a header.
    pub fn stores(&self, def: DefId) -> bool {
        self.compiled.outline().defs[def.index.0 as usize].is_reached
    }

    pub fn header(&self, cx: Context, def: DefId) -> Header {
        let header = self.decode(cx, def, |links| self.compiled.header(def.index, links)).and_then(|mut header| {
            self.bring_up_to_date(cx, def, &mut header.code, |reliance| &reliance.header).map(|()| header)
        });
        self.reported(cx, def, header).unwrap_or_else(|| unreadable_header(cx.defs.def(def)))
    }

    pub fn body(&self, cx: Context, def: DefId, header: &Header) -> Body {
        let params = match &header.kind {
            HeaderKind::Function(signature) => signature.params.len(),
            _ => 0,
        };
        let fitting = |body: Body| if body.params.len() == params { Ok(body) } else { Err(Unreadable::Damaged) };
        let body = self.decode(cx, def, |links| fitting(self.compiled.body(def.index, links)?)).and_then(|mut body| {
            self.bring_up_to_date(cx, def, &mut body.code, |reliance| &reliance.body).map(|()| body)
        });
        self.reported(cx, def, body).unwrap_or_else(|| unreadable_body(cx.defs.def(def).span, params))
    }

    /// Its value is worked out again, since it may have come from a constant of a dependency.
    pub fn constant(&self, cx: Context, def: DefId) -> (Header, Body) {
        let mut header = self.header(cx, def);
        let body = self.body(cx, def, &header);
        if let HeaderKind::Const { ty, value } = &mut header.kind {
            let annotation = ty.map(|ty| &header.code.types[ty].kind);
            *value = Recheck::new(cx, def, &self.changes).value_of(&body, annotation);
        }
        (header, body)
    }

    /// A module that its package has lost is left out: the checker names any method that is then missing.
    pub fn extension_modules(&self, cx: Context, item: DefId) -> Rc<[DefId]> {
        let scopes = self.reliance(item).map_or(&[][..], |reliance| &reliance.scopes);
        if !scopes.is_empty() {
            return cx.members.extensions_in(&scopes.iter().map(|scope| self.place(cx, *scope)).collect::<Vec<_>>());
        }
        let stored = self.compiled.extension_modules(item.index);
        let stored = stored.into_iter().flatten().filter_map(|reference| self.def(cx, reference).ok());
        let own = cx.defs.def(item).module;
        let mut modules = vec![own];
        modules.extend(stored.filter(|module| cx.defs.def(*module).kind == DefKind::Module));
        if !item.package.is_builtin() {
            modules.extend(&*cx.members.extensions_at(cx.defs.open(own)));
        }
        without_repeats(modules).into()
    }

    /// The type that an alias or an `impl` block names.
    pub fn target(&self, cx: Context, def: DefId) -> Option<DefId> {
        if !self.stores(def) {
            let aliases = &self.compiled.outline().aliases;
            let position = aliases.binary_search_by_key(&def.index, |(alias, _)| *alias).ok()?;
            return self.def(cx, aliases[position].1).ok();
        }
        let header = cx.items.header(def);
        let (HeaderKind::Alias(ty) | HeaderKind::Impl { target: ty }) = header.kind else { return None };
        let TypeKind::Named { def, .. } = header.code.types[ty].kind else { return None };
        Some(def)
    }

    pub fn unique_path(&self, def: DefId) -> String {
        self.compiled.outline().defs[def.index.0 as usize].unique_path.clone()
    }

    fn decode<T>(
        &self,
        cx: Context,
        item: DefId,
        read: impl FnOnce(&dyn Links) -> Result<T, Unreadable>,
    ) -> Result<T, Stale> {
        let links = ItemLinks { cx, linked: self, item, failure: RefCell::default() };
        read(&links).map_err(|unreadable| match unreadable {
            Unreadable::OtherKind(def) if def.package != item.package => Stale::other_kind(cx, def),
            _ => links.failure.take().unwrap_or_else(Stale::damaged),
        })
    }

    /// `prim` and `std` are only ever built together, so nothing in them can be out of date.
    fn bring_up_to_date(
        &self,
        cx: Context,
        item: DefId,
        code: &mut dino_nir::Code,
        part: fn(&Reliance) -> &Vec<u32>,
    ) -> Result<(), Stale> {
        if item.package.is_builtin() {
            return Ok(());
        }
        let recheck = Recheck::new(cx, item, &self.changes);
        for &number in self.reliance(item).into_iter().flat_map(part) {
            let Assumption { scope, path, claim } = &self.compiled.outline().assumptions[number as usize];
            let place = self.place(cx, *scope);
            match *claim {
                Claim::Names(role, list) => {
                    self.verdicts.get_or(number, || recheck.path(place, path, role, &self.list(cx, list)?))?;
                }
                Claim::Declared { node, self_type } => {
                    let self_type = self_type.map(|index| DefId { index, ..item });
                    recheck.declared(place, path, self_type, code, node)?;
                }
            }
        }
        recheck.variants(code)?;
        recheck.branches(code)
    }

    fn reported<T>(&self, cx: Context, item: DefId, outcome: Result<T, Stale>) -> Option<T> {
        let name = self.compiled.outline().name;
        let report = |Stale { problem, at }| {
            cx.errors.report_once(
                Diagnostic::error(Code::BadPackage, format!("the compiled package `{name}` {problem}"))
                    .label(at.unwrap_or(cx.defs.def(item).span), format!("in `{}`", cx.defs.shown_path(item)))
                    .help(format!("build `{name}` again from its source")),
            );
        };
        outcome.map_err(report).ok()
    }

    fn reliance(&self, item: DefId) -> Option<&Reliance> {
        self.compiled.outline().reliances.get(item.index.0 as usize)
    }

    fn place(&self, cx: Context, scope: OutlineScope) -> Place {
        self.numbers.place(&cx.defs.packages(), scope)
    }

    fn def(&self, cx: Context, reference: Reference) -> Result<DefId, Stale> {
        let outline = self.compiled.outline();
        let number = match reference {
            Reference::Own(index) => {
                let def = outline.defs.get(index.0 as usize).map(|_| DefId { package: self.numbers.package, index });
                return def.ok_or_else(Stale::damaged);
            }
            Reference::External(number) => number,
        };
        let external = outline.externals.get(number as usize).ok_or_else(Stale::damaged)?;
        // An entry whose search leads back to it finds nothing.
        let find = || self.sought.borrow_mut().insert(number).then_some(());
        self.found.get_or(number, || find().and_then(|()| self.externals.find(cx, external))).ok_or_else(|| {
            let (path, signature) = (joined(&external.path), external.signature.as_deref().unwrap_or_default());
            Stale::new(format!("needs `{path}{signature}`, which `{}` no longer has", external.package))
        })
    }

    fn list(&self, cx: Context, number: u32) -> Result<Rc<[DefId]>, Stale> {
        self.lists.get_or(number, || {
            self.with_overloads(cx, self.compiled.outline().lists.get(number as usize).ok_or_else(Stale::damaged)?)
        })
    }

    /// The definitions, and the overloads that a dependency has put beside any function among them. Those of `std`
    /// are left out, since a program keeps its meaning when `std` grows.
    fn with_overloads(&self, cx: Context, references: &[Reference]) -> Result<Rc<[DefId]>, Stale> {
        let mut all = references.iter().map(|reference| self.def(cx, *reference)).collect::<Result<Vec<_>, _>>()?;
        let mut sets = FxHashSet::default();
        for id in all.clone() {
            let def = cx.defs.def(id);
            let is_foreign = id.package != self.numbers.package && !id.package.is_builtin();
            if is_foreign && def.kind == DefKind::Function && def.public && sets.insert((def.module, def.name)) {
                cx.defs.with_items(cx.defs.open(def.module), |items| {
                    all.extend(
                        items.defined(Namespace::Functions, def.name).iter().filter(|it| cx.defs.def(**it).public),
                    );
                });
            }
        }
        Ok(if sets.is_empty() { all } else { without_repeats(all) }.into())
    }
}

impl Stale {
    fn new(problem: String) -> Self {
        Self { problem, at: None }
    }

    fn damaged() -> Self {
        Self::new("is damaged".to_owned())
    }

    fn other_kind(cx: Context, def: DefId) -> Self {
        let (path, kind) = (cx.defs.shown_path(def), crate::errors::described(cx.defs.def(def).kind));
        Self::new(format!("was built before `{path}` became {kind}"))
    }
}

struct ItemLinks<'a> {
    cx: Context<'a>,
    linked: &'a Linked,
    item: DefId,
    /// What stopped the decoding.
    failure: RefCell<Option<Stale>>,
}

impl ItemLinks<'_> {
    fn noted<T>(&self, outcome: Result<T, Stale>) -> Option<T> {
        outcome.map_err(|stale| self.failure.replace(Some(stale))).ok()
    }
}

impl Links for ItemLinks<'_> {
    fn def(&self, reference: Reference) -> Option<(DefId, DefKind)> {
        self.noted(self.linked.def(self.cx, reference)).map(|def| (def, self.cx.defs.def(def).kind))
    }

    fn overloads(&self, stored: Overloads) -> Option<Rc<[DefId]>> {
        let (set, checked) = match stored {
            Overloads::Listed(references) => (self.noted(self.linked.with_overloads(self.cx, references))?, usize::MAX),
            // The members of a shared list are all of one kind.
            Overloads::Shared(number) => (self.noted(self.linked.list(self.cx, number))?, 1),
        };
        let is_function = |def: &DefId| self.cx.defs.def(*def).kind == DefKind::Function;
        (!set.is_empty() && set.iter().take(checked).all(is_function)).then_some(set)
    }

    fn file(&self, number: u32) -> Option<FileId> {
        self.linked.numbers.files.get(number as usize).copied()
    }

    fn scope(&self) -> ScId {
        self.cx.defs.open(self.cx.defs.def(self.item).module).scope
    }
}

fn joined(path: &[Name]) -> String {
    path.iter().map(Name::as_str).collect::<Vec<_>>().join("::")
}

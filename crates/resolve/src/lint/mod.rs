//! The warnings of `dinoc check`. They read NIR and the scope tree, never the syntax tree.

mod body;

use dino_arena::Name;
use dino_diagnostics::{Code as Lint, Diagnostic};
use dino_nir::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::body::{unreachable_code, unused_variables};
use crate::context::Context;
use crate::definitions::{Origin, Place};
use crate::items::Items;
use crate::roots::{Named, Roots};
use crate::scopes::View;
use crate::sources::Layout;

/// The methods that the language calls without their name being written, besides those of binary operators.
const PROTOCOLS: [&str; 8] = ["neg", "not", "index", "set_index", "next", "to_str", "hash", "_write_to"];

pub(crate) struct Lints<'a> {
    items: &'a Items,
    cx: Context<'a>,
}

impl<'a> Lints<'a> {
    pub fn new(items: &'a Items) -> Self {
        Self { items, cx: items.context() }
    }

    pub fn lint(&self, package: PkgId) -> Vec<Diagnostic> {
        let items = Roots::new(self.items).all_items(package);
        self.lint_items(package, &items, &self.used_items(package, &items, self.called_by(package, |_| true)))
    }

    pub fn lint_apart(&self, package: PkgId) -> Option<Vec<Diagnostic>> {
        let items = Roots::new(self.items).all_items(package);
        let is_of_tests = |other| matches!(self.cx.defs.origin(other), Origin::Tests(_));
        let used = self.used_items(package, &items, self.called_by(package, is_of_tests));
        let may_be_called = |item: &DefId| {
            let Some(block) = self.cx.defs.block_of(*item).filter(|_| !used.contains(item)) else { return false };
            self.cx.lookups.behind_aliases(block).is_none_or(|ty| ty.package != package || used.contains(&ty))
        };
        let is_sure = self.cx.defs.packages()[package].dependencies.is_empty() || !items.iter().any(may_be_called);
        is_sure.then(|| self.lint_items(package, &items, &used))
    }

    fn lint_items(&self, package: PkgId, items: &[DefId], used: &FxHashSet<DefId>) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        let mut is_whole = self.cx.defs.files_read(package).iter().all(|file| file.errors.is_empty());
        for &item in items {
            let own = self.lint_item(item);
            is_whole &= own.is_some();
            warnings.extend(own.into_iter().flatten());
        }
        if is_whole {
            warnings.extend(self.unused_items(package, items, used));
            warnings.extend(self.unused_imports(package, items));
        }
        warnings
    }

    pub fn lint_item(&self, item: DefId) -> Option<Vec<Diagnostic>> {
        let header = Some(self.items.header(item)).filter(|header| !has_errors(&header.code))?;
        let defaults = self.items.with_defaults(&[item]).split_off(1);
        let defaults = Vec::from_iter(defaults.into_iter().map(|default| self.items.body(default)));
        if defaults.iter().any(|default| has_errors(&default.code)) {
            return None;
        }
        if !self.items.has_body(item) || self.cx.defs.is_default(item) {
            return Some(Vec::new());
        }
        let body = Some(self.items.body(item)).filter(|body| !has_errors(&body.code))?;
        let unused = if self.cx.defs.def(item).allow_unused {
            Vec::new()
        } else {
            unused_variables(&header.code, &defaults, &body.code)
        };
        Some([unused, unreachable_code(&body.code)].concat())
    }

    fn unused_items(&self, package: PkgId, items: &[DefId], used: &FxHashSet<DefId>) -> Vec<Diagnostic> {
        let warning = |&id: &DefId| {
            let def = self.cx.defs.def(id);
            let (lint, what) = match def.kind {
                DefKind::Function if self.cx.defs.block_of(id).is_some() => (Lint::UnusedFunction, "method"),
                DefKind::Function => (Lint::UnusedFunction, "function"),
                DefKind::Struct | DefKind::Enum | DefKind::Interface | DefKind::Alias => (Lint::UnusedType, "type"),
                _ => return None,
            };
            // One warning covers what is inside an unused function, and the methods of an unused type.
            let is_unused = |def: DefId| def.package == package && self.cx.defs.has_header(def) && !used.contains(&def);
            let outer = def.parent.and_then(|parent| self.cx.lookups.behind_aliases(parent));
            (is_unused(id) && !outer.is_some_and(is_unused)).then(|| {
                Diagnostic::warning(lint, format!("the {what} `{}` is never used", def.name))
                    .label(def.span, "never used")
                    .help(format!("remove it, or call it `_{}` if it is meant to stay", def.name))
            })
        };
        items.iter().filter_map(warning).collect()
    }

    /// What can be reached from the items that need no use. A member is reached by any mention of its name.
    fn used_items(&self, package: PkgId, items: &[DefId], called_from_outside: Vec<Name>) -> FxHashSet<DefId> {
        let (mut members, mut by_name) = (ByName::default(), ByName::default());
        let main = self.cx.lookups.imports().in_scope(
            self.cx.defs.open(package.root()),
            "main".into(),
            Namespace::Functions,
            View::Everything,
        );
        let mut pending = main.unwrap_or_default().defs.to_vec();
        pending.extend(self.cx.defs.file_of(package.root()).and_then(|file| file.script()));
        // A dependent can call the methods of any value that it is given.
        let is_library =
            pending.is_empty() && !matches!(self.cx.defs.origin(package), Origin::Source(Layout::LoneFile));
        for &item in items {
            let name = self.cx.defs.def(item).name;
            by_name.entry(name).or_default().push(item);
            members.entry(name).or_default().extend(self.cx.defs.block_of(item).map(|_| item));
            pending.extend(
                (self.needs_no_use(item) || is_library && self.cx.defs.block_of(item).is_some()).then_some(item),
            );
        }
        let mut named = Named::default();
        // `std` may use what is private to `prim`.
        if package == PkgId::PRIM && self.cx.defs.packages().contains(PkgId::STD) {
            Roots::new(self.items)
                .all_items(PkgId::STD)
                .into_iter()
                .for_each(|item| named.by(self.items, item, |def| pending.push(def)));
        }
        for name in protocol_names().chain(called_from_outside) {
            pending.extend(members.remove(&name).into_iter().flatten());
        }
        // The members of a type count only once the type itself is used.
        let mut waiting: FxHashMap<DefId, Vec<DefId>> = FxHashMap::default();
        let mut used = FxHashSet::default();
        while let Some(def) = pending.pop() {
            let ty = self.cx.defs.block_of(def).and_then(|block| self.cx.lookups.behind_aliases(block));
            if let Some(ty) = ty.filter(|ty| ty.package == package && !used.contains(ty)) {
                waiting.entry(ty).or_default().push(def);
            } else if def.package == package && used.insert(def) {
                pending.extend(waiting.remove(&def).into_iter().flatten());
                named.by(self.items, def, |def| pending.push(def));
                self.each_mention(def, |mention| {
                    let named = match mention {
                        Mention::Member(name) => members.remove(&name),
                        Mention::Dead(name) => by_name.remove(&name),
                    };
                    pending.extend(named.into_iter().flatten());
                });
            }
        }
        used
    }

    /// The members that the resolved code of some other packages mentions.
    fn called_by(&self, package: PkgId, counts: impl Fn(PkgId) -> bool) -> Vec<Name> {
        let (mut names, is_caller) =
            (Vec::new(), |other: PkgId| other != package && !other.is_builtin() && counts(other));
        for item in self.items.resolved().into_iter().filter(|it| is_caller(it.package)) {
            self.each_mention(item, |mention| {
                if let Mention::Member(name) = mention {
                    names.push(name);
                }
            });
        }
        names
    }

    fn needs_no_use(&self, item: DefId) -> bool {
        let def = self.cx.defs.def(item);
        let is_test = matches!(&self.items.header(item).kind, HeaderKind::Function(signature) if signature.hints.test);
        // A method is visible wherever its value is, so those of a public type are public.
        let ty = self.cx.defs.block_of(item).and_then(|block| self.cx.lookups.behind_aliases(block));
        let is_public = def.public || ty.is_some_and(|ty| ty.package == item.package && self.cx.defs.def(ty).public);
        let has_no_lint = matches!(def.kind, DefKind::Const | DefKind::Global | DefKind::Primitive);
        is_public || is_test || has_no_lint || def.allow_unused || def.lang.is_some() || def.name.starts_with('_')
    }

    fn unused_imports(&self, package: PkgId, items: &[DefId]) -> Vec<Diagnostic> {
        // What each file mentions, and whether any of that is in a dead branch.
        let mut mentions: FxHashMap<_, (FxHashSet<Mention>, bool)> = FxHashMap::default();
        for item in self.items.with_defaults(items) {
            let (in_file, has_dead) = mentions.entry(self.cx.defs.def(item).span.file).or_default();
            self.each_mention(item, |mention| {
                *has_dead |= matches!(mention, Mention::Dead(_));
                in_file.insert(mention);
            });
        }
        let imports = self.cx.defs.files_read(package).into_iter().flat_map(|file| file.imports());
        let warning = |id| {
            let import = self.cx.defs.import(package, id);
            let is_silenced = import.public || import.allow_unused || import.name.is_some_and(|it| it.starts_with('_'));
            let mentions = mentions.entry(import.span.file).or_default();
            let is_needed = is_silenced
                || !self.cx.defs.is_live(Place { package, scope: import.scope })
                || self.cx.lookups.imports().is_used(package, id)
                || self.may_supply(package, id, mentions);
            (!is_needed).then(|| {
                let what = import
                    .name
                    .map_or("nothing that this imports is".into(), |it| format!("the import `{it}` is never"));
                Diagnostic::warning(Lint::UnusedImport, format!("{what} used"))
                    .label(import.span, "unused")
                    .help("remove it")
            })
        };
        imports.filter_map(warning).collect()
    }

    /// Whether an import may be for a dead branch or for methods, neither of which is looked up here. One that is
    /// broken has its error already.
    fn may_supply(&self, package: PkgId, id: ImportId, (mentions, has_dead): &(FxHashSet<Mention>, bool)) -> bool {
        let Ok(targets) = self.cx.lookups.imports().targets(package, id) else { return true };
        if let Some(name) = self.cx.defs.import(package, id).name {
            return mentions.contains(&Mention::Dead(name));
        }
        let start = targets.iter().flat_map(|defs| defs.iter());
        let start = start.map(|target| (self.cx.defs.open(*target), View::of(self.cx.defs, target.package, package)));
        let is_dead_name = |name| mentions.contains(&Mention::Dead(name));
        let has_dead_name = |(place, _): (Place, View)| {
            self.cx
                .defs
                .with_items(place, |items| Namespace::ALL.into_iter().flat_map(|it| items.names(it)).any(is_dead_name))
        };
        let is_called = |name| {
            mentions.contains(&Mention::Member(name)) || is_dead_name(name) || protocol_names().any(|it| it == name)
        };
        let has_method = |module| self.items.member_names(Some(module)).into_iter().any(is_called);
        *has_dead && self.cx.lookups.imports().with_wildcard_targets(start.clone()).into_iter().any(has_dead_name)
            || start.flat_map(|start| self.cx.members.supplied_by(start).to_vec()).any(has_method)
    }

    fn each_mention(&self, item: DefId, mut visit: impl FnMut(Mention)) {
        let (header, body) = (self.items.resolved_header(item), self.items.resolved_body(item));
        // A value that converts to an interface needs every one of its methods.
        if let Some(HeaderKind::Interface { methods }) = header.as_ref().map(|header| &header.kind) {
            methods.iter().for_each(|method| visit(Mention::Member(self.cx.defs.def(*method).name)));
        }
        let codes = header.iter().map(|header| &header.code).chain(body.iter().map(|body| &body.code));
        for expr in codes.flat_map(|code| code.exprs.values()) {
            match &expr.kind {
                ExprKind::Field { name, .. } | ExprKind::MethodCall { name, .. } | ExprKind::Member { name, .. } => {
                    visit(Mention::Member(name.name));
                }
                ExprKind::Dead(names) => names.iter().for_each(|name| visit(Mention::Dead(*name))),
                _ => {}
            }
        }
    }
}

type ByName = FxHashMap<Name, Vec<DefId>>;

/// A name in NIR that stands for no definition yet.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mention {
    Member(Name),
    Dead(Name),
}

fn protocol_names() -> impl Iterator<Item = Name> {
    BinaryOp::ALL.into_iter().map(BinaryOp::method).chain(PROTOCOLS).map(Name::from)
}

fn has_errors(code: &Code) -> bool {
    code.exprs.values().any(|expr| matches!(expr.kind, ExprKind::Error))
        || code.pats.values().any(|pat| matches!(pat.kind, PatKind::Error(_)))
        || code.types.values().any(|ty| matches!(ty.kind, TypeKind::Error))
}

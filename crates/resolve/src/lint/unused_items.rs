//! The functions and types that nothing uses.

use dino_arena::Name;
use dino_diagnostics::{Code as Lint, Diagnostic};
use dino_nir::{DefId, DefKind, HeaderKind, Names, Namespace, PkgId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::mentions::{Mention, each_mention, protocol_names};
use crate::definitions::Origin;
use crate::everything::all_items;
use crate::items::Items;
use crate::roots::Named;
use crate::scopes::View;
use crate::sources::Layout;

type ByName = FxHashMap<Name, Vec<DefId>>;

pub(super) fn unused_items(items: &Items, package: PkgId, all: &[DefId], used: &FxHashSet<DefId>) -> Vec<Diagnostic> {
    let cx = items.context();
    let warning = |&id: &DefId| {
        let def = cx.defs.def(id);
        let (lint, what) = match def.kind {
            DefKind::Function if cx.defs.block_of(id).is_some() => (Lint::UnusedFunction, "method"),
            DefKind::Function => (Lint::UnusedFunction, "function"),
            DefKind::Struct | DefKind::Enum | DefKind::Interface | DefKind::Alias => (Lint::UnusedType, "type"),
            _ => return None,
        };
        // One warning covers what is inside an unused function, and the methods of an unused type.
        let is_unused = |def: DefId| def.package == package && cx.defs.has_header(def) && !used.contains(&def);
        let outer = def.parent.and_then(|parent| cx.lookups.behind_aliases(parent));
        (is_unused(id) && !outer.is_some_and(is_unused)).then(|| {
            Diagnostic::warning(lint, format!("the {what} `{}` is never used", def.name))
                .label(def.span, "never used")
                .help(format!("remove it, or call it `_{}` if it is meant to stay", def.name))
        })
    };
    all.iter().filter_map(warning).collect()
}

/// What can be reached from the items that need no use. A member is reached by any mention of its name.
pub(super) fn used_items(
    items: &Items,
    package: PkgId,
    all: &[DefId],
    called_from_outside: Vec<Name>,
) -> FxHashSet<DefId> {
    let cx = items.context();
    let (mut members, mut by_name) = (ByName::default(), ByName::default());
    let main = cx.lookups.imports().in_scope(
        cx.defs.open(package.root()),
        "main".into(),
        Namespace::Functions,
        View::Everything,
    );
    let mut pending = main.unwrap_or_default().defs.to_vec();
    pending.extend(cx.defs.file_of(package.root()).and_then(|file| file.script()));
    // A dependent can call the methods of any value that it is given.
    let is_library = pending.is_empty() && !matches!(cx.defs.origin(package), Origin::Source(Layout::LoneFile));
    for &item in all {
        let name = cx.defs.def(item).name;
        by_name.entry(name).or_default().push(item);
        members.entry(name).or_default().extend(cx.defs.block_of(item).map(|_| item));
        pending.extend((needs_no_use(items, item) || is_library && cx.defs.block_of(item).is_some()).then_some(item));
    }
    let mut named = Named::default();
    // `std` may use what is private to `prim`.
    if package == PkgId::PRIM && cx.defs.packages().contains(PkgId::STD) {
        all_items(items, PkgId::STD).into_iter().for_each(|item| named.by(items, item, |def| pending.push(def)));
    }
    for name in protocol_names().chain(called_from_outside) {
        pending.extend(members.remove(&name).into_iter().flatten());
    }
    // The members of a type count only once the type itself is used.
    let mut waiting: FxHashMap<DefId, Vec<DefId>> = FxHashMap::default();
    let mut used = FxHashSet::default();
    while let Some(def) = pending.pop() {
        let ty = cx.defs.block_of(def).and_then(|block| cx.lookups.behind_aliases(block));
        if let Some(ty) = ty.filter(|ty| ty.package == package && !used.contains(ty)) {
            waiting.entry(ty).or_default().push(def);
        } else if def.package == package && used.insert(def) {
            pending.extend(waiting.remove(&def).into_iter().flatten());
            named.by(items, def, |def| pending.push(def));
            each_mention(items, def, |mention| {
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
pub(super) fn called_by(items: &Items, package: PkgId, counts: impl Fn(PkgId) -> bool) -> Vec<Name> {
    let (mut names, is_caller) = (Vec::new(), |other: PkgId| other != package && !other.is_builtin() && counts(other));
    for item in items.resolved().into_iter().filter(|it| is_caller(it.package)) {
        each_mention(items, item, |mention| {
            if let Mention::Member(name) = mention {
                names.push(name);
            }
        });
    }
    names
}

fn needs_no_use(items: &Items, item: DefId) -> bool {
    let cx = items.context();
    let def = cx.defs.def(item);
    let is_test = matches!(&items.header(item).kind, HeaderKind::Function(signature) if signature.hints.test);
    // A method is visible wherever its value is, so those of a public type are public.
    let ty = cx.defs.block_of(item).and_then(|block| cx.lookups.behind_aliases(block));
    let is_public = def.public || ty.is_some_and(|ty| ty.package == item.package && cx.defs.def(ty).public);
    let has_no_lint = matches!(def.kind, DefKind::Const | DefKind::Global | DefKind::Primitive);
    is_public || is_test || has_no_lint || def.allow_unused || def.lang.is_some() || def.name.starts_with('_')
}

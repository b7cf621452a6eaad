//! Where a build starts checking: at `main`, or at what a library's dependents can reach.

use dino_arena::Name;
use dino_diagnostics::{Code, Diagnostic};
use dino_nir::{DefId, DefKind, ImportId, Names, Namespace, PkgId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::everything::{all_items, checked_targets};
use crate::items::Items;
use crate::scopes::View;

/// What a dependent can reach of a library.
pub(crate) struct Reach {
    pub roots: Vec<DefId>,
    /// The roots, and whatever their NIR names, and so on.
    pub reached: FxHashSet<DefId>,
}

pub(crate) fn main(items: &Items, package: PkgId) -> Option<DefId> {
    let cx = items.context();
    let root = cx.defs.open(package.root());
    if let Some(script) = cx.defs.file_of(package.root()).and_then(|file| file.script()) {
        return Some(script);
    }
    let name = Name::from("main");
    let set = match cx.lookups.imports().in_scope(root, name, Namespace::Functions, View::Everything) {
        Ok(found) => found.defs,
        Err(miss) => {
            cx.errors.report_as_is(&miss);
            return None;
        }
    };
    let is_entry = |def: &DefId| match &items.header(*def).kind {
        dino_nir::HeaderKind::Function(it) => it.params.is_empty() && it.link.is_none(),
        _ => false,
    };
    let mut entries = set.iter().copied().filter(is_entry);
    if let Some(main) = entries.next() {
        entries.for_each(|other| cx.errors.report_duplicate(main, other));
        return Some(main);
    }
    if cx.defs.file_of(package.root()).is_some_and(|file| cx.errors.may_have_lost(&file, name)) {
        return None;
    }
    cx.errors.report(match set.first() {
        Some(def) => Diagnostic::error(Code::NoMain, "the program has no `fn main()` without parameters")
            .label(cx.defs.def(*def).span, "a program cannot start here")
            .help("write `fn main() { … }`, and read the arguments with `std::env::args()`"),
        None => Diagnostic::error(Code::NoMain, "the program has no `main` function")
            .label(cx.defs.def(package.root()).span, "expected in this file")
            .help("add `fn main() { … }`"),
    });
    None
}

pub(crate) fn reach(items: &Items, package: PkgId) -> Reach {
    let cx = items.context();
    if package.is_builtin() {
        let roots = all_items(items, package);
        return Reach { reached: items.with_defaults(&roots).into_iter().collect(), roots };
    }
    let all = cx.defs.all_defs(package);
    let mut roots: FxHashSet<DefId> = public_items(items, package, &all);
    // No value of a type that nothing names can exist, so its members wait until the type is reached.
    let mut waiting: FxHashMap<DefId, Vec<DefId>> = FxHashMap::default();
    let written = all.iter().filter(|def| !cx.defs.is_default(**def));
    for (member, block) in written.filter_map(|def| Some((*def, cx.defs.block_of(*def)?))) {
        match cx.lookups.behind_aliases(block).filter(|ty| ty.package == package) {
            Some(ty) => waiting.entry(ty).or_default().push(member),
            None => roots.extend([member]),
        }
    }
    let mut pending: Vec<DefId> = all.iter().copied().filter(|def| roots.contains(def)).collect();
    let (mut reached, mut named) = (FxHashSet::default(), Named::default());
    while let Some(def) = pending.pop() {
        if def.package != package || !reached.insert(def) {
            continue;
        }
        let members = waiting.remove(&def).unwrap_or_default();
        roots.extend(&members);
        pending.extend(members);
        named.by(items, def, |named| pending.push(named));
    }
    Reach { roots: all.into_iter().filter(|def| roots.contains(def) && cx.defs.has_header(*def)).collect(), reached }
}

fn public_items(items: &Items, package: PkgId, all: &[DefId]) -> FxHashSet<DefId> {
    let cx = items.context();
    let mut contents: FxHashMap<DefId, Vec<DefId>> = FxHashMap::default();
    for def in all.iter().filter(|def| cx.defs.def(**def).public) {
        contents.entry(cx.defs.def(*def).parent.unwrap_or(*def)).or_default().push(*def);
    }
    let (mut public, mut named) = (FxHashSet::default(), Named::default());
    let mut pending = vec![package.root()];
    while let Some(def) = pending.pop() {
        if def.package != package || !public.insert(def) || cx.defs.def(def).kind != DefKind::Module {
            continue;
        }
        pending.extend(contents.remove(&def).into_iter().flatten());
        let mut imports: Vec<ImportId> = cx.defs.with_items(cx.defs.open(def), |items| {
            items.named_imports.values().flatten().chain(&items.wildcards).copied().collect()
        });
        imports.sort_unstable();
        for import in imports.into_iter().filter(|import| cx.defs.import(package, *import).public) {
            checked_targets(items, package, import).iter().for_each(|defs| named.among(defs, |def| pending.push(def)));
        }
    }
    public
}

/// Follows what items name. An overload set is given only once, however many of them use it.
#[derive(Default)]
pub(crate) struct Named {
    /// By address. The resolver keeps each set, so no two have the same.
    sets: FxHashSet<*const DefId>,
}

impl Named {
    /// Resolves an item, and calls `visit` on each definition that it cannot do without.
    pub fn by(&mut self, items: &Items, def: DefId, mut visit: impl FnMut(DefId)) {
        let defs = items.context().defs;
        if !defs.has_header(def) {
            return defs.def(def).parent.into_iter().for_each(visit);
        }
        defs.block_of(def).into_iter().for_each(&mut visit);
        items.header(def).kind.defaults().into_iter().for_each(&mut visit);
        items.header(def).code.each_list(|list| self.among(list, &mut visit));
        if items.has_body(def) {
            items.body(def).code.each_list(|list| self.among(list, &mut visit));
        }
    }

    fn among(&mut self, list: &[DefId], visit: impl FnMut(DefId)) {
        if list.len() < 2 || self.sets.insert(list.as_ptr()) {
            list.iter().copied().for_each(visit);
        }
    }
}

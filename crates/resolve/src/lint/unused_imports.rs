//! The imports that nothing uses.

use dino_diagnostics::{Code as Lint, Diagnostic};
use dino_nir::{DefId, ImportId, Names, PkgId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::mentions::{Mention, each_mention, protocol_names};
use crate::definitions::Place;
use crate::items::Items;
use crate::scopes::View;

pub(super) fn unused_imports(items: &Items, package: PkgId, all: &[DefId]) -> Vec<Diagnostic> {
    let cx = items.context();
    // What each file mentions, and whether any of that is in a dead branch.
    let mut mentions: FxHashMap<_, (FxHashSet<Mention>, bool)> = FxHashMap::default();
    for item in items.with_defaults(all) {
        let (in_file, has_dead) = mentions.entry(cx.defs.def(item).span.file).or_default();
        each_mention(items, item, |mention| {
            *has_dead |= matches!(mention, Mention::Dead(_));
            in_file.insert(mention);
        });
    }
    let imports = cx.defs.files_read(package).into_iter().flat_map(|file| file.imports());
    let warning = |id| {
        let import = cx.defs.import(package, id);
        let is_silenced = import.public || import.allow_unused || import.name.is_some_and(|it| it.starts_with('_'));
        let mentions = mentions.entry(import.span.file).or_default();
        let is_needed = is_silenced
            || !cx.defs.is_live(Place { package, scope: import.scope })
            || cx.lookups.imports().is_used(package, id)
            || may_supply(items, package, id, mentions);
        (!is_needed).then(|| {
            let what =
                import.name.map_or("nothing that this imports is".into(), |it| format!("the import `{it}` is never"));
            Diagnostic::warning(Lint::UnusedImport, format!("{what} used"))
                .label(import.span, "unused")
                .help("remove it")
        })
    };
    imports.filter_map(warning).collect()
}

/// Whether an import may be for a dead branch or for methods, neither of which is looked up here. One that is
/// broken has its error already.
fn may_supply(items: &Items, package: PkgId, id: ImportId, (mentions, has_dead): &(FxHashSet<Mention>, bool)) -> bool {
    let cx = items.context();
    let Ok(targets) = cx.lookups.imports().targets(package, id) else { return true };
    if let Some(name) = cx.defs.import(package, id).name {
        return mentions.contains(&Mention::Dead(name));
    }
    let start = targets.iter().flat_map(|defs| defs.iter());
    let start = start.map(|target| (cx.defs.open(*target), View::of(cx.defs, target.package, package)));
    let is_dead_name = |name| mentions.contains(&Mention::Dead(name));
    let has_dead_name =
        |(place, _): (Place, View)| cx.defs.with_items(place, |items| items.all_names().any(is_dead_name));
    let is_called =
        |name| mentions.contains(&Mention::Member(name)) || is_dead_name(name) || protocol_names().any(|it| it == name);
    let has_method = |module| items.member_names(Some(module)).into_iter().any(is_called);
    *has_dead && cx.lookups.imports().with_wildcard_targets(start.clone()).into_iter().any(has_dead_name)
        || start.flat_map(|start| cx.members.supplied_by(start).to_vec()).any(has_method)
}

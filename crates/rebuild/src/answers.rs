//! Keeping what the items of a file have answered, and asking them again.

use std::collections::BTreeMap;
use std::rc::Rc;

use dino_arena::Name;
use dino_nir::{DefId, Names};
use dino_typeck::{Answers, Checker};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::changes::Changes;
use crate::encoding::Packed;
use crate::files::{FileIndex, Files, Place, Source};

/// By the unique paths of the items.
pub type ByItem = FxHashMap<Name, Answers>;

#[derive(Default, Serialize, Deserialize)]
pub struct FileAnswers {
    by_item: Option<Packed<ByItem>>,
    /// The types in the questions that may change, by their unique paths.
    questioned: BTreeMap<Name, Place>,
}

/// An item whose answers have changed if any of `supplied` has.
pub struct Supplier {
    pub item: Place,
    pub supplied: Vec<Place>,
}

impl FileAnswers {
    pub fn unpack(&self) -> ByItem {
        self.by_item.as_ref().map(Packed::unpack).unwrap_or_default()
    }
}

/// Asks the items of an affected file all that they were asked before. Gives those that answer otherwise, and the rest.
pub fn ask_again(
    files: &mut Files,
    file: FileIndex,
    changes: &Changes,
    checker: &Checker,
) -> (Vec<Place>, Vec<Supplier>) {
    let (names, instances) = (files.workspace.resolver, checker.instances());
    let (mut changed, mut suppliers) = (Vec::new(), Vec::new());
    for (path, answers) in files.list[file].answers.unpack() {
        // An item that is gone has changed the outline, or was in a block.
        let Some((def, Source::Watched(item))) = names.find(path).map(|def| (def, files.source_of(def))) else {
            continue;
        };
        if changes.has_changed(item) {
            continue;
        }
        let types: Option<Vec<DefId>> = answers.supplied_types().into_iter().map(|ty| names.find(ty)).collect();
        match types.filter(|_| answers.still_hold(&instances.catalog, &mut instances.solver(), def)) {
            Some(types) => {
                let supplied = types.into_iter().filter_map(|ty| files.source_of(ty).place()).collect();
                suppliers.push(Supplier { item, supplied });
            }
            None => changed.push(item),
        }
    }
    (changed, suppliers)
}

/// Puts what this build's items have answered in their files, in place of what no longer holds.
pub fn keep(files: &mut Files, changes: &Changes, checker: &Checker) {
    let (names, instances, watched) = (files.workspace.resolver, checker.instances(), files.workspace.watched.clone());
    let given = Answers::given(&instances.catalog, &mut instances.solver(), &|item| watched.contains(&item.package));
    let mut by_file: FxHashMap<FileIndex, ByItem> = FxHashMap::default();
    for (item, mut answers) in given {
        answers.is_audited = checker.search().has_audited(item);
        let Some(Place { file, .. }) = files.source_of(item).place() else { continue };
        by_file.entry(file).or_default().insert(Name::from(&names.unique_path(item)), answers);
    }
    for file in 0..files.list.len() {
        let (earlier, mut by_item) = (files.list[file].answers.clone(), by_file.remove(&file).unwrap_or_default());
        let (outdated, mut questioned): (BTreeMap<_, _>, BTreeMap<_, _>) =
            earlier.questioned.iter().map(|(ty, place)| (*ty, *place)).partition(|(_, it)| changes.has_changed(*it));
        if changes.affects(file) {
            questioned.clear();
        } else if by_item.is_empty() && outdated.is_empty() {
            continue;
        }
        for answers in by_item.values_mut() {
            let mut passing = Vec::new();
            for ty in answers.questioned_types() {
                match names.find(ty).map_or(Source::Unwatched, |def| files.source_of(def)) {
                    Source::Fixed => {}
                    Source::Watched(place) => _ = questioned.insert(ty, place),
                    Source::Unwatched => passing.push(ty),
                }
            }
            answers.forget_questions(|ty| passing.contains(&ty));
        }
        for (item, mut answers) in if changes.affects(file) { ByItem::default() } else { earlier.unpack() } {
            answers.forget_questions(|ty| outdated.contains_key(&ty));
            match by_item.get_mut(&item) {
                Some(now) => now.add_earlier(answers),
                None => _ = by_item.insert(item, answers),
            }
        }
        files.list[file].answers = Rc::new(FileAnswers { by_item: Some(Packed::of(&by_item)), questioned });
    }
}

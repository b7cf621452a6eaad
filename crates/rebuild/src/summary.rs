//! What a library keeps beside its object code, so that its dependents need not check it again.

use std::collections::BTreeMap;

use dino_nir::{Names, PkgId};
use dino_typeck::{Answers, Checker};
use serde::{Deserialize, Serialize};

use crate::Revision;
use crate::encoding::{Fingerprint, Packed};
use crate::graph::Check;

/// It is sorted, so that a library has the same bytes each time.
#[derive(Default, Serialize, Deserialize)]
pub struct Summary {
    checks: Vec<(Fingerprint, Check)>,
    /// By the items' unique paths.
    answers: BTreeMap<Fingerprint, Packed<Answers>>,
}

impl Summary {
    /// Of `packages`, once their [`crate::Calls`] have been followed.
    pub fn of(revision: Revision, checker: &Checker, packages: &[PkgId]) -> Self {
        let (names, instances) = (revision.files.workspace.resolver, checker.instances());
        let given =
            Answers::given(&instances.catalog, &mut instances.solver(), &|item| packages.contains(&item.package));
        let answers = given.into_iter().filter_map(|(item, answers)| {
            Some((Fingerprint::of_text(&names.unique_path(item)), Packed::of(&answers.if_complete()?)))
        });
        let mut checks = Vec::from_iter(revision.graph.nodes.into_iter().filter_map(|(id, it)| Some((id, it.check?))));
        checks.sort_by_key(|(id, _)| *id);
        Self { checks, answers: answers.collect() }
    }

    pub(crate) fn check(&self, instance: Fingerprint) -> Option<&Check> {
        Some(&self.checks[self.checks.binary_search_by_key(&instance, |(id, _)| *id).ok()?].1)
    }

    pub(crate) fn answers(&self, item: Fingerprint) -> Option<Answers> {
        Some(self.answers.get(&item)?.unpack())
    }
}

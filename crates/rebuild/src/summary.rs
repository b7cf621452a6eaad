//! What a library keeps beside its object code, so that its dependents need not check it again.

use std::cell::OnceCell;

use dino_nir::{Names, PkgId};
use dino_typeck::{Answers, Checker, StoredSchemes};
use serde::{Deserialize, Serialize};

use crate::Revision;
use crate::encoding::{Fingerprint, Table};
use crate::graph::Check;

#[derive(Serialize, Deserialize)]
pub struct Summary {
    /// By the instances' symbols.
    checks: Table<Check>,
    /// By the items' unique paths.
    answers: Table<Answers>,
    /// Likewise, of the items whose answers would not be enough.
    schemes: Table<StoredSchemes>,
    /// The checks that have been asked for, by their positions.
    #[serde(skip)]
    decoded: OnceCell<Vec<OnceCell<Box<Check>>>>,
}

impl Summary {
    /// Of `packages`, once their [`crate::Calls`] have been followed.
    pub fn of(revision: Revision, checker: &Checker, packages: &[PkgId]) -> Self {
        let (names, instances) = (revision.files.workspace.resolver, checker.instances());
        let given =
            Answers::given(&instances.catalog, &mut instances.solver(), &|item| packages.contains(&item.package));
        let id_of = |item| Fingerprint::of_text(&names.unique_path(item));
        let (mut complete, mut others) = (Vec::new(), Vec::new());
        for (item, answers) in given {
            match answers.if_complete() {
                Some(answers) => complete.push((vec![id_of(item)], answers)),
                None => others.push(item),
            }
        }
        let groups = StoredSchemes::of(names, revision.earlier(), others).into_iter();
        Self {
            checks: Table::of(revision.graph.nodes.into_iter().filter_map(|(id, node)| Some((vec![id], node.check?)))),
            answers: Table::of(complete),
            schemes: Table::of(groups.map(|(members, schemes)| (members.into_iter().map(id_of).collect(), schemes))),
            decoded: OnceCell::new(),
        }
    }

    pub(crate) fn check(&self, instance: Fingerprint) -> Option<&Check> {
        let position = self.checks.position(instance)?;
        let decoded = self.decoded.get_or_init(|| (0..self.checks.key_count()).map(|_| OnceCell::new()).collect());
        Some(decoded[position].get_or_init(|| Box::new(self.checks.at(position))))
    }

    pub(crate) fn answers(&self, item: Fingerprint) -> Option<Answers> {
        self.answers.get(item)
    }

    pub(crate) fn schemes(&self, item: Fingerprint) -> Option<StoredSchemes> {
        self.schemes.get(item)
    }
}

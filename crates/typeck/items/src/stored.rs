//! The schemes that a compiled package keeps, so that its dependents need not infer its generic items.

use std::rc::Rc;

use dino_nir::{DefId, Names};
use dino_solver::{Options, Solver};
use dino_types::Relocatable;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::inferred::Generalized;
use crate::{Catalog, Earlier};

/// Those of one group.
#[derive(Serialize, Deserialize)]
pub struct StoredSchemes(Relocatable<Generalized>);

impl StoredSchemes {
    /// Of items that are known to have no error, each with the members of its group.
    ///
    /// They are inferred once more, by a solver that does nothing else and takes them in the order of their paths.
    /// What a scheme means does not depend on the order of the work, but its bytes do.
    pub fn of(names: &dyn Names, earlier: Rc<dyn Earlier>, mut items: Vec<DefId>) -> Vec<(Vec<DefId>, Self)> {
        let mut catalog = Catalog::new(names, None).building_on(Some(earlier));
        catalog.schemes.copies = Some(Default::default());
        let catalog = Rc::new(catalog);
        let solver = &mut Solver::new(names, catalog.clone(), Options::default());
        items.sort_by_cached_key(|item| names.unique_path(*item));
        items.iter().for_each(|item| drop(catalog.inferred(solver, *item)));
        // It may pass a limit that the user has raised for the first inference.
        let (errors, failures) = catalog.take_errors();
        if !errors.is_empty() || !failures.is_empty() {
            return Vec::new();
        }

        let (wanted, groups) = (FxHashSet::from_iter(items), catalog.schemes.copies.iter().flat_map(|it| it.take()));
        let stored = groups.filter_map(|group| {
            let members = Vec::from_iter(group.members.iter().map(|member| member.def));
            members.iter().find(|member| wanted.contains(member))?;
            Some((members, Self(Relocatable::of(group, &mut solver.store, names)?)))
        });
        stored.collect()
    }

    pub(crate) fn load(self, solver: &mut Solver) -> Option<Generalized> {
        let group = self.0.into_value(&mut solver.store, solver.names)?;
        group.clues.iter().for_each(|clue| solver.clues.add(*clue));
        Some(group)
    }
}

//! What one scope has under a name: its own definitions, and what its `use` declarations bring in.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use dino_arena::{Memo, Name, deep};
use dino_nir::{DefId, Ident, ImportId, Namespace, PkgId, Release};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::answers::{Answers, Question};
use super::reachable::Reachable;
use super::wildcards::{Seen, Step, Wildcards};
use super::{Defs, Found, Lookup, Miss, View};
use crate::definitions::{Definitions, Place};

/// Follows the path of a `use`, which needs the scopes around it.
pub(super) trait ImportPaths {
    fn named_target(&self, place: Place, path: &[Ident], namespace: Namespace) -> Lookup;

    /// A module or an enum.
    fn wildcard_target(&self, place: Place, path: &[Ident]) -> Lookup<DefId>;
}

pub(crate) struct Imports {
    defs: Rc<Definitions>,
    paths: Weak<dyn ImportPaths>,
    answers: Answers,
    wildcards: RefCell<Wildcards>,
    /// How many scopes the look-ups from each have walked through.
    walked: RefCell<FxHashMap<Seen, usize>>,
    shortcuts: Memo<Seen, Rc<Shortcut>>,
    used: RefCell<FxHashSet<(PkgId, ImportId)>>,
}

struct Shortcut {
    reachable: Reachable,
    /// For each namespace, the scopes that have to be asked for any name.
    unlisted: [Vec<Seen>; 4],
}

/// A scope gets a [`Shortcut`] when its look-ups have walked this many times as far as making one can.
const WALKS_BEFORE_SHORTCUT: usize = 4;

impl Imports {
    pub(super) fn new(defs: Rc<Definitions>, paths: Weak<dyn ImportPaths>) -> Self {
        let (answers, wildcards, walked, shortcuts, used) = Default::default();
        Self { defs, paths, answers, wildcards, walked, shortcuts, used }
    }

    /// A definition or a named import hides the wildcards.
    pub fn in_scope(&self, place: Place, name: Name, namespace: Namespace, view: View) -> Lookup {
        let found = self.explicit(place, name, namespace, view)?;
        if found.is_empty() { self.through_wildcards(place, name, namespace, view) } else { Ok(found) }
    }

    /// What one scope defines or imports by name.
    pub fn explicit(&self, place: Place, name: Name, namespace: Namespace, view: View) -> Lookup {
        let (defined, is_imported, is_outermost) = self.defs.with_items(place, |items| {
            (items.defined(namespace, name).len(), items.named_imports.contains_key(&name), items.outer.is_none())
        });
        let gather = || self.gather(place, name, namespace, view);
        let found = match namespace {
            _ if defined == 0 && !is_imported => Found::default(),
            Namespace::Functions if if is_imported { !self.is_importing() } else { defined > 1 } => {
                let question = Question::Overloads((place, view), name);
                self.answers.complete(question, self.defs.growing().revision(), gather)?
            }
            _ => gather()?,
        };
        let has_files = namespace == Namespace::Modules && is_outermost;
        Ok(if found.is_empty() && has_files {
            Found::of(self.defs.child_module(self.defs.owner(place), name))
        } else {
            found
        })
    }

    /// For a name that the scope does not have itself.
    pub fn through_wildcards(&self, place: Place, name: Name, namespace: Namespace, view: View) -> Lookup {
        if self.defs.with_items(place, |items| items.wildcards.is_empty()) {
            return Ok(Found::default());
        }
        let (from, is_complete) = ((place, view), !self.is_importing());
        self.answers.remembered(Question::Wildcards(from, name, namespace), self.defs.growing().revision(), || {
            let shortcut = is_complete.then(|| self.by_shortcut(from, name, namespace)).flatten();
            let found = shortcut.unwrap_or_else(|| self.by_walking(from, name, namespace, is_complete))?;
            // A name that `std` has gained clashes with no other. Among functions the checker chooses.
            let defs = match namespace {
                Namespace::Functions => found.defs,
                _ => Release::oldest(&found.defs, |def| self.defs.since(def)),
            };
            Ok(Found { defs, by_wildcard: true, ..found })
        })
    }

    /// What a named import brings into one namespace. It is a miss only if it brings nothing into any.
    pub fn imported(&self, package: PkgId, id: ImportId, namespace: Namespace) -> Lookup {
        self.answers.of_import(package, id, namespace, || {
            let import = self.defs.import(package, id);
            self.paths().named_target(Place { package, scope: import.scope }, &import.path, namespace)
        })
    }

    /// What an import names in each namespace; for a wildcard, its module or enum.
    pub fn targets(&self, package: PkgId, id: ImportId) -> Lookup<Vec<Defs>> {
        let import = self.defs.import(package, id);
        if import.name.is_some() {
            return Namespace::ALL.into_iter().map(|it| Ok(self.imported(package, id, it)?.defs)).collect();
        }
        let place = Place { package, scope: import.scope };
        self.resolve_wildcards(place);
        self.wildcards.borrow().target(place, id).into_iter().map(|target| target.map(Defs::One)).collect()
    }

    /// Why wildcards of a scope lead nowhere.
    pub fn broken_wildcards(&self, place: Place) -> Vec<Miss> {
        self.resolve_wildcards(place);
        self.wildcards.borrow().misses(place)
    }

    /// Where the wildcards of one scope lead, in written order.
    pub fn wildcard_targets(&self, from: Seen) -> impl Iterator<Item = Seen> + use<> {
        self.steps(from).into_iter().map(|step| step.to)
    }

    /// The given scopes, and all that their wildcards lead to.
    pub fn with_wildcard_targets(&self, start: impl IntoIterator<Item = Seen>) -> Vec<Seen> {
        let mut reached: Vec<_> = start.into_iter().collect();
        let mut seen: FxHashSet<_> = reached.iter().copied().collect();
        let mut next = 0;
        while let Some(&from) = reached.get(next) {
            reached.extend(self.wildcard_targets(from).filter(|target| seen.insert(*target)));
            next += 1;
        }
        reached
    }

    /// Whether any look-up has been answered through the import.
    pub fn is_used(&self, package: PkgId, import: ImportId) -> bool {
        self.used.borrow().contains(&(package, import))
    }

    /// Whether answers may be incomplete, because an import is being resolved.
    pub(super) fn is_importing(&self) -> bool {
        self.answers.is_importing()
    }

    fn gather(&self, place: Place, name: Name, namespace: Namespace, view: View) -> Lookup {
        let packages = self.defs.packages();
        let tree = &packages[place.package].tree;
        let items = tree.items(place.scope);
        let is_visible = |def: &DefId| view > View::Public || packages[*def].public;
        let defined = items.defined(namespace, name).iter().copied().filter(is_visible).collect();
        let mut imports = items.named_imports.get(&name).cloned().unwrap_or_default();
        imports.retain(|import| view == View::Everything || tree.imports[*import].public);
        drop(packages);

        let (mut parts, mut last_import) = (SmallVec::<[Defs; 2]>::from_iter([defined]), None);
        let is_public = |def: &DefId| self.defs.def(*def).public;
        for import in imports {
            let imported = self.imported(place.package, import, namespace)?.defs;
            if !imported.is_empty() {
                self.used.borrow_mut().insert((place.package, import));
                last_import = Some(self.defs.packages()[place.package].tree.imports[import].span);
            }
            // Re-exporting an overload set does not publish its private part.
            let is_filtered = view == View::Public && imported.iter().any(is_public);
            parts.push(if is_filtered { imported.iter().copied().filter(is_public).collect() } else { imported });
        }
        Ok(Found { defs: Defs::union(&parts), by_wildcard: false, last_import })
    }

    /// Nothing if there is no shortcut, or several scopes have the name, since one may then hide another.
    fn by_shortcut(&self, from: Seen, name: Name, namespace: Namespace) -> Option<Lookup> {
        let shortcut = self.shortcuts.get(&from)?;
        let mut candidates = shortcut.unlisted[namespace as usize].clone();
        candidates.extend(self.wildcards.borrow().holders(name).iter().flat_map(|it| shortcut.reachable.views_of(*it)));
        candidates.retain(|seen| self.may_have(*seen, name, namespace));
        match candidates[..] {
            [] => Some(Ok(Found::default())),
            [holder] => Some(self.explicit(holder.0, name, namespace, holder.1).map(|found| {
                if !found.is_empty() {
                    self.used.borrow_mut().extend(shortcut.reachable.newly_used(holder));
                }
                Found { defs: found.defs, ..Found::default() }
            })),
            _ => None,
        }
    }

    /// As [`Imports::explicit`] judges, but without following an import.
    fn may_have(&self, (place, view): Seen, name: Name, namespace: Namespace) -> bool {
        let is_file = namespace == Namespace::Modules && self.defs.child_module(self.defs.owner(place), name).is_some();
        let tree = &self.defs.packages()[place.package].tree;
        let items = tree.items(place.scope);
        let mut imports = items.named_imports.get(&name).into_iter().flatten();
        is_file
            || !items.defined(namespace, name).is_empty()
            || imports.any(|import| view == View::Everything || tree.imports[*import].public)
    }

    fn by_walking(&self, from: Seen, name: Name, namespace: Namespace, is_complete: bool) -> Lookup {
        let (mut seen, mut parts) = (FxHashSet::from_iter([from]), Vec::new());
        self.walk(from, name, namespace, &mut seen, &mut parts)?;
        if is_complete {
            // What no wildcard supplies here, none supplies to a scope on the way.
            let is_barren = parts.is_empty() && !self.answers.has_met_cycle();
            for &passed in seen.iter().filter(|passed| is_barren && **passed != from) {
                let question = Question::Wildcards(passed, name, namespace);
                _ = self.answers.complete(question, self.defs.growing().revision(), || Ok(Found::default()));
            }
            let walked = *self.walked.borrow_mut().entry(from).and_modify(|it| *it += seen.len() - 1).or_default();
            if walked > WALKS_BEFORE_SHORTCUT * self.wildcards.borrow().target_count().max(16) {
                self.shortcuts.get_or(from, || Rc::new(self.shortcut(from)));
            }
        }
        Ok(Found { defs: Defs::union(&parts), ..Found::default() })
    }

    /// Follows wildcards in written order, stopping at each scope that has the name itself.
    fn walk(
        &self,
        from: Seen,
        name: Name,
        namespace: Namespace,
        seen: &mut FxHashSet<Seen>,
        parts: &mut Vec<Defs>,
    ) -> Lookup<()> {
        if self.answers.is_nothing(Question::Wildcards(from, name, namespace), self.defs.growing().revision()) {
            return Ok(());
        }
        self.resolve_wildcards(from.0);
        let steps = self.wildcards.borrow_mut().steps_towards(&self.defs, from, name, namespace);
        for Step { import, to } in steps {
            if !seen.insert(to) {
                continue;
            }
            let before = parts.len();
            match self.explicit(to.0, name, namespace, to.1)?.defs {
                Defs::None => deep(|| self.walk(to, name, namespace, seen, parts))?,
                defs => parts.push(defs),
            }
            self.used.borrow_mut().extend((parts.len() > before).then_some((from.0.package, import)));
        }
        Ok(())
    }

    fn shortcut(&self, from: Seen) -> Shortcut {
        let reachable = Reachable::new(from, |from| self.steps(from));
        let wildcards = self.wildcards.borrow();
        let unlisted = Namespace::ALL.map(|namespace| {
            reachable.all().filter(|(place, _)| wildcards.has_unlisted_names(&self.defs, *place, namespace)).collect()
        });
        Shortcut { reachable, unlisted }
    }

    fn steps(&self, from: Seen) -> Vec<Step> {
        self.resolve_wildcards(from.0);
        self.wildcards.borrow_mut().steps(&self.defs, from)
    }

    fn resolve_wildcards(&self, place: Place) {
        if self.wildcards.borrow().knows(place) {
            return;
        }
        self.wildcards.borrow_mut().add(&self.defs, place);
        if self.defs.with_items(place, |items| items.wildcards.is_empty()) {
            return;
        }
        self.answers.with_new_wildcards(place, || _ = self.aim_wildcards(place), || self.settle_wildcards());
    }

    /// Resolves the paths again until no wildcard changes, since each may start with a name that another supplies.
    fn settle_wildcards(&self) {
        let unsettled = || self.answers.unsettled();
        let count = |place: &Place| self.defs.with_items(*place, |items| items.wildcards.len());
        // Each round fixes at least one more wildcard, unless two of them keep hiding each other's module.
        let mut rounds = 0;
        while rounds < unsettled().iter().map(count).sum::<usize>() {
            let places = unsettled();
            let changes = places.iter().filter(|place| self.aim_wildcards(**place)).count();
            if changes == 0 && places.len() == unsettled().len() {
                break;
            }
            rounds += 1;
        }
    }

    /// Resolves the path of each wildcard of a scope, given the others. Answers whether any changed.
    fn aim_wildcards(&self, place: Place) -> bool {
        let aim = |position: usize, target| {
            self.answers.forget_partial();
            self.wildcards.borrow_mut().aim(place, position, target)
        };
        let mut changed = false;
        for (position, import) in self.defs.with_items(place, |items| items.wildcards.clone()).into_iter().enumerate() {
            let before = aim(position, None);
            let target = self.paths().wildcard_target(place, &self.defs.import(place.package, import).path);
            changed |= before != target.as_ref().ok().copied();
            aim(position, Some(target));
        }
        changed
    }

    fn paths(&self) -> Rc<dyn ImportPaths> {
        self.paths.upgrade().expect("the look-ups outlive their imports")
    }
}

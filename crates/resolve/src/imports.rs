//! What `use` declarations bring in.
//!
//! Imports may depend on each other in cycles. One that is being resolved gives nothing to those it asks, so only the
//! outermost question has a complete answer, and only that answer is kept.

use std::mem;
use std::rc::Rc;

use dino_arena::{Name, deep};
use dino_nir::{DefId, DefKind, Ident, Import, ImportId, Names, Namespace, PkgId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Resolver;
use crate::lookup::{Found, Lookup, Miss, Place, View, Wanted, Within};

#[derive(Default)]
pub(crate) struct Imports {
    kept: FxHashMap<Question, Lookup>,
    /// Answers given while another question was open. They save repeating work until that one is answered.
    partial: FxHashMap<Question, Lookup>,
    open_questions: usize,
    open_imports: FxHashSet<(PkgId, ImportId)>,
    wildcards: FxHashMap<Place, Rc<Vec<Wildcard>>>,
    /// The scopes whose wildcards may yet change.
    unsettled: Vec<Place>,
    used: FxHashSet<(PkgId, ImportId)>,
}

#[derive(Clone)]
pub(crate) struct Wildcard {
    pub import: ImportId,
    /// A module or an enum. It is absent while the wildcard's own path is being resolved.
    pub target: Option<Lookup<DefId>>,
}

/// A scope that a wildcard leads to.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub import: ImportId,
    pub target: DefId,
    pub view: View,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Question {
    Import(PkgId, ImportId, Namespace),
    Wildcards(Place, Name, Namespace, View),
}

impl Resolver {
    pub(crate) fn import(&self, package: PkgId, import: ImportId) -> Import {
        self.packages.borrow()[package].tree.imports[import].clone()
    }

    /// What a named import brings into one namespace. It is a miss only if it brings nothing into any.
    pub(crate) fn imported(&self, package: PkgId, id: ImportId, namespace: Namespace) -> Lookup {
        if self.imports.borrow().open_imports.contains(&(package, id)) {
            return Ok(Found::default());
        }
        self.remembered(Question::Import(package, id, namespace), || {
            let import = self.import(package, id);
            self.imports.borrow_mut().open_imports.insert((package, id));
            let found = self.follow_import(Place { package, scope: import.scope }, &import.path, namespace);
            self.imports.borrow_mut().open_imports.remove(&(package, id));
            found
        })
    }

    /// Everything that an import names; for a wildcard, its module or enum.
    pub(crate) fn import_targets(&self, package: PkgId, id: ImportId) -> Lookup<Vec<DefId>> {
        let import = self.import(package, id);
        if import.name.is_none() {
            let wildcards = self.wildcards(Place { package, scope: import.scope });
            let position = wildcards.partition_point(|wildcard| wildcard.import < id);
            return wildcards[position].target.clone().into_iter().collect();
        }
        let mut targets = Vec::new();
        for namespace in Namespace::ALL {
            targets.extend(self.imported(package, id, namespace)?.defs);
        }
        Ok(targets)
    }

    pub(crate) fn through_wildcards(&self, place: Place, name: Name, namespace: Namespace, view: View) -> Lookup {
        if self.with_items(place, |items| items.wildcards.is_empty()) {
            return Ok(Found::default());
        }
        self.remembered(Question::Wildcards(place, name, namespace, view), || {
            let mut seen = FxHashSet::from_iter([(place, view)]);
            Ok(Found { by_wildcard: true, ..self.supplied(place, name, namespace, view, &mut seen)? })
        })
    }

    /// Where the wildcards of one scope lead, of those that `view` sees.
    pub(crate) fn steps(&self, place: Place, view: View) -> Vec<Step> {
        let importer = self.def(self.owner(place)).module;
        let step = |wildcard: &Wildcard| {
            let target = *wildcard.target.as_ref()?.as_ref().ok()?;
            let is_public = self.packages.borrow()[place.package].tree.imports[wildcard.import].public;
            // A plain `use` is passed on only to the modules inside the one that has it.
            let own_view = match self.view(target.package, place.package) {
                View::Everything if !self.ancestry(importer).any(|outer| outer == target) => View::Definitions,
                whole => whole,
            };
            (is_public || view == View::Everything).then(|| Step {
                import: wildcard.import,
                target,
                view: view.min(own_view),
            })
        };
        self.wildcards(place).iter().filter_map(step).collect()
    }

    /// The given scopes, and all that their wildcards lead to.
    pub(crate) fn with_wildcard_targets(&self, start: impl IntoIterator<Item = (Place, View)>) -> Vec<(Place, View)> {
        let mut reached: Vec<_> = start.into_iter().collect();
        let mut seen: FxHashSet<_> = reached.iter().copied().collect();
        let mut next = 0;
        while let Some(&(place, view)) = reached.get(next) {
            let targets = self.steps(place, view).into_iter().map(|step| (self.open(step.target), step.view));
            reached.extend(targets.filter(|target| seen.insert(*target)));
            next += 1;
        }
        reached
    }

    /// One for each wildcard of the scope, in written order.
    pub(crate) fn wildcards(&self, place: Place) -> Rc<Vec<Wildcard>> {
        if let Some(known) = self.imports.borrow().wildcards.get(&place) {
            return known.clone();
        }
        let unresolved = |import: &ImportId| Wildcard { import: *import, target: None };
        let wildcards = self.with_items(place, |items| items.wildcards.iter().map(unresolved).collect());

        // A wildcard's path may pass through a named import that is open, so it is resolved as a fresh question.
        let mut imports = self.imports.borrow_mut();
        imports.wildcards.insert(place, Rc::new(wildcards));
        imports.unsettled.push(place);
        let is_outermost = imports.unsettled.len() == 1;
        let interrupted = (mem::take(&mut imports.open_imports), mem::take(&mut imports.partial));
        drop(imports);
        deep(|| self.aim_wildcards(place));
        if is_outermost {
            self.settle_wildcards();
        }
        let mut imports = self.imports.borrow_mut();
        (imports.open_imports, imports.partial) = interrupted;
        imports.wildcards[&place].clone()
    }

    pub(crate) fn mark_used(&self, package: PkgId, import: ImportId) {
        self.imports.borrow_mut().used.insert((package, import));
    }

    /// Whether any look-up has been answered through the import.
    pub(crate) fn is_used(&self, package: PkgId, import: ImportId) -> bool {
        self.imports.borrow().used.contains(&(package, import))
    }

    /// Whether answers may be incomplete, because an import is being resolved.
    pub(crate) fn is_importing(&self) -> bool {
        let imports = self.imports.borrow();
        imports.open_questions > 0 || !imports.unsettled.is_empty()
    }

    fn follow_import(&self, place: Place, path: &[Ident], namespace: Namespace) -> Lookup {
        let (&name, prefix) = path.split_last().expect("an import has a path");
        let look = |within, tried| match tried {
            Namespace::Modules => self.module_at(place, within, name).map(Found::of),
            _ => self.find(place, within, name.name, tried),
        };
        let look_everywhere = |within| {
            let found = look(within, namespace)?;
            let exists = |other| !look(within, other).is_ok_and(|found| found.is_empty());
            Ok((!found.is_empty() || Namespace::ALL.into_iter().any(exists)).then_some(found))
        };
        let found = if prefix.is_empty() {
            let within = Within::Scope(place);
            look_everywhere(within)?.ok_or(Miss::NotFound { within, name, wanted: Wanted::Anything })?
        } else {
            let searched = self.search(place, prefix, |owner| look_everywhere(Within::Def(owner)))?;
            searched.or_missing(name, Wanted::Anything)?
        };
        if namespace == Namespace::Functions { Ok(found) } else { found.single(name).map(Found::of) }
    }

    /// Walks the graph of wildcards, stopping at each scope that has the name itself.
    fn supplied(
        &self,
        place: Place,
        name: Name,
        namespace: Namespace,
        view: View,
        seen: &mut FxHashSet<(Place, View)>,
    ) -> Lookup {
        let mut all = Found::default();
        for step in self.steps(place, view) {
            let target = self.open(step.target);
            if !seen.insert((target, step.view)) {
                continue;
            }
            let mut found = self.explicit(target, name, namespace, step.view)?;
            if found.is_empty() {
                found = deep(|| self.supplied(target, name, namespace, step.view, seen))?;
            }
            if !found.is_empty() {
                self.mark_used(place.package, step.import);
                all.merge(found);
            }
        }
        Ok(all)
    }

    /// Resolves the paths again until no wildcard changes, since each may start with a name that another supplies.
    fn settle_wildcards(&self) {
        let unsettled = || self.imports.borrow().unsettled.clone();
        let total = || unsettled().iter().map(|place| self.wildcards(*place).len()).sum::<usize>();
        // Each round fixes at least one more wildcard, unless two of them keep hiding each other's module.
        let mut rounds = 0;
        while rounds < total() {
            let places = unsettled();
            let changes = places.iter().filter(|place| self.aim_wildcards(**place)).count();
            if changes == 0 && places.len() == unsettled().len() {
                break;
            }
            rounds += 1;
        }
        self.imports.borrow_mut().unsettled.clear();
    }

    /// Resolves the path of each wildcard of a scope, given the others. Answers whether any changed.
    fn aim_wildcards(&self, place: Place) -> bool {
        let set_target = |position: usize, target| {
            let mut imports = self.imports.borrow_mut();
            imports.partial = FxHashMap::default();
            let wildcards = imports.wildcards.get_mut(&place).expect("the scope has been entered");
            mem::replace(&mut Rc::make_mut(wildcards)[position].target, target)
        };
        let mut changed = false;
        for (position, import) in self.with_items(place, |items| items.wildcards.clone()).into_iter().enumerate() {
            let before = set_target(position, None).and_then(Result::ok);
            let target = self.wildcard_target(place, &self.import(place.package, import).path);
            changed |= before != target.as_ref().ok().copied();
            set_target(position, Some(target));
        }
        changed
    }

    fn wildcard_target(&self, place: Place, path: &[Ident]) -> Lookup<DefId> {
        let star = Ident { name: Name::from("*"), ..path[path.len() - 1] };
        self.search(place, path, |owner| Ok(self.scope_owner(owner)))?.or_missing(star, Wanted::Variant)
    }

    /// The module or enum that holds the names inside `def`.
    pub(crate) fn scope_owner(&self, def: DefId) -> Option<DefId> {
        self.behind_aliases(def).filter(|def| matches!(self.def(*def).kind, DefKind::Module | DefKind::Enum))
    }

    fn remembered(&self, question: Question, answer: impl FnOnce() -> Lookup) -> Lookup {
        let mut imports = self.imports.borrow_mut();
        if let Some(known) = imports.kept.get(&question).or_else(|| imports.partial.get(&question)) {
            return known.clone();
        }
        imports.open_questions += 1;
        drop(imports);
        let found = deep(answer);
        self.imports.borrow_mut().open_questions -= 1;
        let is_complete = !self.is_importing();
        let mut imports = self.imports.borrow_mut();
        if is_complete {
            imports.partial = FxHashMap::default();
            imports.kept.insert(question, found.clone());
        } else {
            imports.partial.insert(question, found.clone());
        }
        found
    }
}

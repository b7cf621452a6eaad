//! Following the calls from where the checker has started, through the instances that it has skipped. Those that turn
//! out to be stale are checked. What needs the whole graph is then judged on that.

use dino_arena::Name;
use dino_diagnostics::Diagnostic;
use dino_hir::{InstanceId, Program};
use dino_nir::{DefId, Names, PkgId};
use dino_typeck::{
    Checker, Instances, MAX_INSTANCES_PER_CALL, called_item, distinct_warnings, in_order_of_initialization,
    instance_warnings, place_of_global, uncalled_warnings, uses_script_variables,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::encoding::Fingerprint;
use crate::graph::{Check, Global, Graph};
use crate::{Revision, StartOver};

/// Bits that the client gives to functions that are not generic, and wants to know whether any reached one has.
pub type Traits = u32;

pub struct Calls {
    pub traits: Traits,
    /// Those that need types.
    pub warnings: Vec<Diagnostic>,
    /// The instances that give the reached globals their values.
    pub(crate) globals: Vec<Fingerprint>,
}

impl Calls {
    /// For a checker that has found no errors. It may find some here, and then the result means nothing. Only the
    /// code of `warned` gets warnings.
    pub fn follow(
        revision: &mut Revision,
        checker: &Checker,
        traits_of: &dyn Fn(DefId) -> Traits,
        warned: Option<PkgId>,
    ) -> Result<Self, StartOver> {
        let (instances, known) = (checker.instances(), revision.graph.nodes.len());
        let mut walk = Walk { revision, checker, instances, traits_of, warned };
        let reached = walk.reach()?;
        let graph = &mut revision.graph;
        graph.nodes.iter_mut().filter(|(id, _)| !reached.contains(id)).for_each(|(_, node)| node.check = None);
        let checks = Vec::from_iter(reached.iter().filter_map(|id| Some((*id, graph.check(*id)?))));
        let traits = checks.iter().fold(0, |all, (_, check)| all | check.traits);
        let mut globals = Vec::from_iter(checks.iter().filter(|(_, check)| check.global.is_some()).map(|(id, _)| *id));
        globals.sort_unstable();
        // How many instances a call leads to is counted as they are checked.
        let may_pass_limit = graph.nodes.len() > known
            && checks.iter().filter(|(_, check)| check.is_generic).count() > MAX_INSTANCES_PER_CALL;
        // They decide what is precompiled.
        let has_other_traits = traits != graph.traits && !graph.units.is_empty();
        let (is_script_used_elsewhere, has_cycle) =
            (is_script_used_elsewhere(graph, &checks), order(graph, instances.names(), &globals).is_none());
        graph.traits = traits;
        match () {
            () if revision.is_from_nothing() => {}
            () if has_cycle => return Err(StartOver::ERROR),
            () if may_pass_limit => return Err(StartOver("it may have too many instances")),
            () if has_other_traits => return Err(StartOver("it links other parts of `std`")),
            () => {}
        }
        if is_script_used_elsewhere {
            revision.require_whole("code outside the script reaches its variables")?;
        }
        let warnings = warned.map(|package| warnings(revision, instances, package)).transpose()?;
        Ok(Self { traits, warnings: warnings.unwrap_or_default(), globals })
    }
}

struct Walk<'a, 's, 'n> {
    revision: &'a mut Revision<'s>,
    checker: &'a Checker<'n>,
    instances: &'a Instances<'n>,
    traits_of: &'a dyn Fn(DefId) -> Traits,
    warned: Option<PkgId>,
}

impl Walk<'_, '_, '_> {
    fn reach(&mut self) -> Result<FxHashSet<Fingerprint>, StartOver> {
        let roots = self.checker.search().roots().to_vec();
        let mut pending = with_own_code(&mut self.revision.graph, self.instances, &roots);
        let mut reached = self.revision.graph.set_for_all();
        reached.extend(&pending);
        while let Some(id) = pending.pop() {
            let check = match self.revision.graph.check(id) {
                None => self.check(id).map(|()| self.revision.graph.check(id))?,
                known => known,
            };
            pending.extend(check.into_iter().flat_map(|check| &check.calls).filter(|callee| reached.insert(**callee)));
        }
        Ok(reached)
    }

    fn check(&mut self, id: Fingerprint) -> Result<(), StartOver> {
        let (instances, names) = (self.instances, self.instances.names());
        let instance = self.revision.graph.instance_of(instances, id)?;
        if !self.revision.is_from_nothing() {
            let search = &mut self.checker.search();
            search.reach_root(instance);
            // The instances of a wrong program may have no end.
            (!search.has_reported()).then_some(()).ok_or(StartOver::ERROR)?;
        }
        let solved = instances.instance(instance);
        let item = solved.item();
        let global = solved.global(names).map(|def| {
            let (package, path) = (names.def(def.package.root()).name, Name::from(&names.unique_path(def)));
            Box::new(Global { package, place: place_of_global(names, def), path })
        });
        let is_warned = item.is_some_and(|item| Some(item.package) == self.warned);
        let check = Check {
            calls: with_own_code(&mut self.revision.graph, instances, &solved.callees).into(),
            item: called_item(instances, instance).map(|item| Fingerprint::of_text(&names.unique_path(item))),
            traits: item.filter(|_| solved.type_args.is_empty()).map_or(0, self.traits_of),
            global,
            is_generic: instances.is_generic(instance),
            uses_script_variables: uses_script_variables(names, &solved),
            has_warnings: is_warned && !instance_warnings(instances, instance).is_empty(),
        };
        self.revision.graph.renew(&mut self.revision.files, instances, instance).check = Some(check);
        Ok(())
    }
}

/// Those among `callees`, and what the others are expanded to. It is sorted.
pub(crate) fn with_own_code(graph: &mut Graph, instances: &Instances, callees: &[InstanceId]) -> Vec<Fingerprint> {
    let (mut pending, mut seen, mut found) = (callees.to_vec(), FxHashSet::default(), Vec::new());
    while let Some(callee) = pending.pop() {
        match seen.insert(callee) {
            true if instances.has_own_code(callee) => found.push(graph.id_of(instances, callee)),
            true => pending.extend(&instances.instance(callee).callees),
            false => {}
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}

/// The unique paths of the globals that `roots` reach, in the order of initialisation. Absent if some are in a cycle.
pub(crate) fn order(graph: &Graph, names: &dyn Names, roots: &[Fingerprint]) -> Option<Vec<Name>> {
    let callees =
        |id, visit: &mut dyn FnMut(_)| graph.check(id).iter().flat_map(|it| &it.calls).for_each(|it| visit(*it));
    let as_global = |id| {
        let Global { package, place, path } = &**graph.check(id)?.global.as_ref()?;
        Some((names.find(*package).map(|root| root.package), place, *path))
    };
    let (globals, cycles) = in_order_of_initialization(roots, callees, as_global);
    cycles.is_empty().then(|| globals.into_iter().map(|(.., path)| path).collect())
}

/// Whether code of another file leads to a variable of the script. The checker must then see all the way there.
fn is_script_used_elsewhere(graph: &Graph, checks: &[(Fingerprint, &Check)]) -> bool {
    let mut pending = Vec::from_iter(checks.iter().filter(|(_, check)| check.uses_script_variables).map(|(id, _)| *id));
    let file_of = |id: &Fingerprint| graph.nodes.get(id).and_then(|node| node.file);
    let Some(script) = pending.first().map(file_of) else { return false };
    let mut callers = FxHashMap::<Fingerprint, Vec<Fingerprint>>::default();
    checks.iter().for_each(|(id, check)| check.calls.iter().for_each(|it| callers.entry(*it).or_default().push(*id)));
    while let Some(id) = pending.pop_if(|id| file_of(id) == script) {
        pending.extend(callers.remove(&id).into_iter().flatten());
    }
    !pending.is_empty()
}

/// No warning is kept, since its positions would go stale. The code that had any is looked at again.
fn warnings(revision: &mut Revision, instances: &Instances, package: PkgId) -> Result<Vec<Diagnostic>, StartOver> {
    let (names, mut found) = (instances.names(), Vec::new());
    let nodes = revision.graph.nodes.iter().filter(|(_, node)| node.check.as_ref().is_some_and(|it| it.has_warnings));
    for id in Vec::from_iter(nodes.map(|(id, _)| *id)) {
        found.extend(instance_warnings(instances, revision.graph.instance_of(instances, id)?));
    }
    let mut of_items = FxHashMap::default();
    for item in instances.catalog.inferred_items().into_iter().filter(|item| item.package == package) {
        let own = uncalled_warnings(instances, item);
        if !own.is_empty() {
            let path = Name::from(&names.unique_path(item));
            let file = revision.files.source_of(item).place().map(|place| &mut revision.files.list[place.file]);
            file.into_iter().filter(|file| !file.warned.contains(&path)).for_each(|file| file.warned.push(path));
            of_items.insert(path, own);
        }
    }
    let mut unused =
        Vec::from_iter(revision.files.list.iter().flat_map(|file| &file.warned).chain(of_items.keys()).copied());
    if !unused.is_empty() {
        let used = FxHashSet::from_iter(revision.graph.nodes.values().filter_map(|node| node.check.as_ref()?.item));
        unused.retain(|item| !used.contains(&Fingerprint::of_text(item)));
    }
    // Nothing says whether a build from nothing would still infer an item that has no instance.
    if !unused.is_empty() {
        revision.require_whole("a function that is never called has a warning")?;
    }
    found.extend(unused.iter().filter_map(|item| of_items.remove(item)).flatten());
    Ok(distinct_warnings(names, found))
}

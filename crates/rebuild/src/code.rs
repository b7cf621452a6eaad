//! Following what the code of a program names, from its entry, and making the units in which anything has changed.

use std::collections::BTreeMap;

use dino_arena::Name;
use dino_diagnostics::Diagnostic;
use dino_hir::{Entry, InstanceId, Program};
use dino_mir::{Needs, Piece, Piecemeal, Request, Roots, Unit};
use dino_typeck::{Instances, PortableInstance};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::calls::{order, with_own_code};
use crate::encoding::Fingerprint;
use crate::files::{Source, file_module};
use crate::graph::{KeptUnit, Lowered, Node};
use crate::{Calls, Revision, StartOver};

pub struct UnitOfProgram {
    pub name: Name,
    /// Absent if it is as it was in the build that made the record.
    pub new: Option<Unit>,
    /// The C libraries that it calls.
    pub libraries: Vec<Name>,
}

/// The units of a debug build, sorted by name, or the errors that lowering has found.
pub fn units(
    revision: &mut Revision,
    calls: &Calls,
    instances: &Instances,
    request: &Request,
) -> Result<Result<Vec<UnitOfProgram>, Vec<Diagnostic>>, StartOver> {
    let start = Start::of(revision, calls, instances, request.roots)?;
    let (lowering, (pieces, unit_names)) = (Piecemeal::new(instances, request), Default::default());
    let mut walk = Walk { revision, instances, request, start, lowering, pieces, unit_names };
    let members = walk.reach()?;
    let (mut to_make, mut made_of) = (Vec::new(), Vec::new());
    for (unit, members) in &members {
        let kept = walk.revision.graph.units.get(unit);
        let is_stale = members.iter().any(|id| walk.pieces.contains_key(id));
        if is_stale || kept.is_none_or(|kept| kept.members != Fingerprint::of(members)) {
            let pieces = members.iter().map(|id| walk.lower(*id)).collect::<Result<_, _>>()?;
            to_make.push((walk.unit_names[unit], pieces));
            made_of.push(*unit);
        }
    }
    let (Walk { lowering, pieces, .. }, mut new) = (walk, FxHashMap::default());
    let assembled = match lowering.assemble(&to_make) {
        Ok(assembled) => assembled,
        Err(errors) => return Ok(Err(errors)),
    };
    assembled.inseparable.into_iter().try_for_each(|reason| revision.require_whole(reason))?;
    if has_stale_callers(revision, &pieces, &assembled.conventions) {
        return Err(StartOver("a function of `std` is called in another way"));
    }
    let graph = &mut revision.graph;
    graph.units.retain(|unit, _| members.contains_key(unit));
    for ((id, (name, _)), (unit, libraries)) in made_of.into_iter().zip(to_make).zip(assembled.units) {
        graph.units.insert(id, KeptUnit { name, members: Fingerprint::of(&members[&id]), libraries });
        new.insert(id, unit);
    }
    let mut all = Vec::from_iter(graph.units.iter().map(|(id, KeptUnit { name, libraries, .. })| UnitOfProgram {
        name: *name,
        new: new.remove(id),
        libraries: libraries.clone(),
    }));
    all.sort_by_key(|unit| unit.name);
    Ok(Ok(all))
}

/// Notes how the new code is called, and tells whether a unit that is kept calls any of it otherwise.
fn has_stale_callers(
    revision: &mut Revision,
    pieces: &FxHashMap<Fingerprint, Piece>,
    conventions: &FxHashMap<Piece, u8>,
) -> bool {
    let (nodes, mut changed) = (&mut revision.graph.nodes, FxHashSet::<Fingerprint>::default());
    for (id, piece) in pieces {
        let before = nodes.get_mut(id).and_then(|node| node.convention.replace(conventions[piece]));
        changed.extend(before.is_some_and(|before| before != conventions[piece]).then_some(*id));
    }
    let mut kept = nodes.iter().filter(|(id, _)| !pieces.contains_key(id)).filter_map(|(_, node)| node.code.as_ref());
    !changed.is_empty() && kept.any(|code| code.needs.iter().any(|needed| changed.contains(needed)))
}

/// What the code that starts a program is made of.
struct Start {
    id: Fingerprint,
    /// For each entry, the unique paths of the globals that it initialises.
    globals: Vec<Vec<Name>>,
}

impl Start {
    fn of(revision: &mut Revision, calls: &Calls, instances: &Instances, roots: Roots) -> Result<Self, StartOver> {
        let (mut called, mut globals) = (Vec::new(), Vec::new());
        for entry in roots.entries() {
            let own = [Some(entry.main), entry.error_to_str].map(|it| Some(instances.interned_symbol(it?)));
            let reaching = match roots {
                Roots::Program(_) => calls.globals.clone(),
                _ => with_own_code(&mut revision.graph, instances, &called_by(entry)),
            };
            globals.push(order(&revision.graph, instances.names(), &reaching).ok_or(StartOver::NOT_FOUND)?);
            called.push(own);
        }
        let tests = if let Roots::Tests(tests) = roots { tests } else { &[] };
        let test_names = Vec::from_iter(tests.iter().map(|(name, _)| name));
        Ok(Self { id: Fingerprint::of(&(called, &globals, test_names)), globals })
    }
}

fn called_by(entry: &Entry) -> Vec<InstanceId> {
    std::iter::once(entry.main).chain(entry.error_to_str).collect()
}

struct Walk<'a, 's, 'n> {
    revision: &'a mut Revision<'s>,
    instances: &'a Instances<'n>,
    request: &'a Request<'a>,
    start: Start,
    lowering: Piecemeal<'a>,
    /// The nodes that have been lowered.
    pieces: FxHashMap<Fingerprint, Piece>,
    unit_names: FxHashMap<Fingerprint, Name>,
}

impl Walk<'_, '_, '_> {
    /// Gives the sorted nodes of each unit.
    fn reach(&mut self) -> Result<BTreeMap<Fingerprint, Vec<Fingerprint>>, StartOver> {
        let (mut pending, mut reached) = (vec![self.start.id], FxHashSet::from_iter([self.start.id]));
        let mut members = BTreeMap::<Fingerprint, Vec<Fingerprint>>::new();
        while let Some(id) = pending.pop() {
            if self.revision.graph.nodes.get(&id).is_none_or(|node| node.code.is_none()) {
                self.lower(id)?;
            }
            if let Some(Lowered { unit, needs, .. }) = &self.revision.graph.nodes[&id].code {
                members.entry(*unit).or_default().push(id);
                pending.extend(needs.iter().filter(|needed| reached.insert(**needed)));
            }
        }
        let nodes = self.revision.graph.nodes.iter_mut();
        nodes.filter(|(id, _)| !reached.contains(id)).for_each(|(_, node)| node.code = None);
        members.values_mut().for_each(|members| members.sort_unstable());
        Ok(members)
    }

    fn lower(&mut self, id: Fingerprint) -> Result<Piece, StartOver> {
        if let Some(piece) = self.pieces.get(&id) {
            return Ok(*piece);
        }
        let (piece, needs, name) = if id == self.start.id {
            (Piece::Entry, self.lower_start()?, Name::from("entry"))
        } else {
            let instance = self.revision.graph.instance_of(self.instances, id)?;
            self.revision.graph.renew(&mut self.revision.files, self.instances, instance);
            (Piece::Instance(instance), self.lowering.lower(instance), self.unit_of(instance))
        };
        let (graph, unit) = (&mut self.revision.graph, Fingerprint::of_text(&name));
        let positions = needs.positions.into_iter().filter_map(|file| self.revision.files.index_of(file)).collect();
        let needs = needs.instances.into_iter().map(|needed| graph.id_of(self.instances, needed)).collect();
        graph.nodes.entry(id).or_default().code = Some(Lowered { unit, needs, positions });
        self.unit_names.insert(unit, name);
        Ok(*self.pieces.entry(id).or_insert(piece))
    }

    fn lower_start(&mut self) -> Result<Needs, StartOver> {
        let (instances, names, mut node) = (self.instances, self.instances.names(), Node::default());
        let mut entries = Vec::from_iter(self.request.roots.entries().into_iter().cloned());
        let mut called = FxHashSet::default();
        for (entry, globals) in entries.iter_mut().zip(&self.start.globals) {
            entry.globals =
                globals.iter().map(|global| names.find(*global)).collect::<Option<_>>().ok_or(StartOver::NOT_FOUND)?;
            called
                .extend(called_by(entry).into_iter().chain(entry.globals.iter().map(|it| instances.initializer(*it))));
        }
        for instance in called {
            let item = instances.item_of(instance).map(|(item, _)| item);
            let types = PortableInstance::of(instances, instance).types;
            for def in types.named_types().filter_map(|ty| names.find(ty)).chain(item) {
                let source = self.revision.files.source_of(def);
                node.mentions.extend(source.place());
                node.is_passing |= source == Source::Unwatched;
                // It tells the collector where the script's variables are.
                node.file = node.file.or(source.place().filter(|_| names.header(def).is_script()).map(|it| it.file));
            }
        }
        self.revision.graph.nodes.insert(self.start.id, node);
        Ok(match self.request.roots {
            Roots::Tests(tests) => {
                let tests = Vec::from_iter(tests.iter().map(|(name, _)| name.clone()).zip(entries));
                self.lowering.lower_entry(Roots::Tests(&tests))
            }
            _ => self.lowering.lower_entry(Roots::Program(&entries[0])),
        })
    }

    /// That of its file. A library's function goes with the types that it is used at, so that no unit has all the uses.
    fn unit_of(&mut self, instance: InstanceId) -> Name {
        let (names, files) = (self.instances.names(), &mut self.revision.files);
        let item = self.instances.item_of(instance).map(|(item, _)| item);
        let mut is_own = |def: &_| files.source_of(*def) != Source::Fixed;
        let file_of = |def| names.unique_path(file_module(names, def));
        let name = item.filter(&mut is_own).map(file_of).or_else(|| {
            let types = PortableInstance::of(self.instances, instance).types;
            let own = types.named_types().filter_map(|ty| names.find(ty)).find(is_own);
            own.map(|ty| format!("{}.types", file_of(ty))).or(item.map(file_of))
        });
        Name::from(name.as_deref().unwrap_or("derived"))
    }
}

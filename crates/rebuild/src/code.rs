//! Following what the code of a program names, from its entry, and making the units in which anything has changed.

use std::collections::BTreeMap;

use dino_arena::Name;
use dino_diagnostics::Diagnostic;
use dino_hir::{InstanceId, Program};
use dino_mir::{Piece, Piecemeal, Request, Unit};
use dino_typeck::{Instances, PortableInstance};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::encoding::Fingerprint;
use crate::files::{Source, file_module};
use crate::graph::{KeptUnit, Lowered};
use crate::start::Start;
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
        let (mut pending, mut reached) = (vec![self.start.id], self.revision.graph.set_for_all());
        reached.insert(self.start.id);
        let mut members = FxHashMap::<Fingerprint, Vec<Fingerprint>>::default();
        while let Some(id) = pending.pop() {
            if !self.revision.graph.has_code(id) {
                self.lower(id)?;
            }
            if let Some(Lowered { unit, needs, .. }) = &self.revision.graph.nodes[&id].code {
                members.entry(*unit).or_default().push(id);
                pending.extend(needs.iter().filter(|needed| reached.insert(**needed)));
            }
        }
        self.revision.graph.drop_code_but(&reached);
        members.values_mut().for_each(|members| members.sort_unstable());
        Ok(members.into_iter().collect())
    }

    fn lower(&mut self, id: Fingerprint) -> Result<Piece, StartOver> {
        if let Some(piece) = self.pieces.get(&id) {
            return Ok(*piece);
        }
        let (piece, needs, name) = if id == self.start.id {
            let (start, lowering) = (&self.start, &mut self.lowering);
            let needs =
                start.renew(self.revision, self.instances, self.request.roots, |_, it| lowering.lower_entry(it))?;
            (Piece::Entry, needs, Name::from("entry"))
        } else {
            let instance = self.revision.graph.instance_of(self.instances, id)?;
            self.revision.graph.renew(&mut self.revision.files, self.instances, instance);
            (Piece::Instance(instance), self.lowering.lower(instance), self.unit_of(instance))
        };
        let (graph, unit) = (&mut self.revision.graph, Fingerprint::of_text(&name));
        let files = needs.positions.into_iter().filter_map(|file| self.revision.files.index_of(file)).collect();
        let needs = needs.instances.into_iter().map(|needed| graph.id_of(self.instances, needed)).collect();
        graph.nodes.entry(id).or_default().code = Some(Lowered { unit, needs, files });
        self.unit_names.insert(unit, name);
        Ok(*self.pieces.entry(id).or_insert(piece))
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

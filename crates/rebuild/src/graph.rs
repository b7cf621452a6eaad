//! The instances of a program that have code of their own, each known by the fingerprint of its symbol.

use std::rc::Rc;

use dino_arena::Name;
use dino_hir::{InstanceId, Program};
use dino_typeck::{Instances, PortableInstance};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::changes::Changes;
use crate::encoding::{Fingerprint, Packed};
use crate::files::{FileIndex, Files, Place, Source};
use crate::{StartOver, Summary, Traits};

#[derive(Default, Serialize, Deserialize)]
pub struct Graph {
    pub nodes: FxHashMap<Fingerprint, Node>,
    /// By the fingerprints of their names.
    pub units: FxHashMap<Fingerprint, KeptUnit>,
    /// Of all that is reached.
    pub traits: Traits,
    #[serde(skip)]
    pub libraries: Rc<[Rc<Summary>]>,
    /// The nodes that this build's checker has named.
    #[serde(skip)]
    instances: FxHashMap<Fingerprint, InstanceId>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Node {
    /// Absent for the code that starts a program.
    instance: Option<Packed<PortableInstance>>,
    /// The one whose text it is made of.
    pub file: Option<FileIndex>,
    /// The declarations of its types, which that file need not mention.
    pub mentions: Vec<Place>,
    /// It comes from a package whose edits are not reported, so it is not kept.
    pub is_passing: bool,
    /// Present if it has no error. A library's may stand in for it.
    pub check: Option<Check>,
    /// Present if its unit has its code, or in a release build the record.
    pub code: Option<Lowered>,
    /// How that code was called. It outlasts an edit, so that a change shows.
    pub convention: Option<u8>,
}

#[derive(Serialize, Deserialize)]
pub struct Check {
    pub calls: Box<[Fingerprint]>,
    /// Of its item's unique path. Absent if it is never called, or is derived.
    pub item: Option<Fingerprint>,
    pub traits: Traits,
    /// If it gives a global its first value.
    pub global: Option<Box<Global>>,
    pub is_generic: bool,
    pub uses_script_variables: bool,
    pub has_warnings: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Global {
    pub package: Name,
    pub place: (String, u32),
    pub path: Name,
}

/// A release build has no use for its unit and its needs.
#[derive(Default, Serialize, Deserialize)]
pub struct Lowered {
    pub unit: Fingerprint,
    /// What its code names, which is not quite what it calls: some calls are folded away, and the runtime's are added.
    pub needs: Box<[Fingerprint]>,
    /// Any edit of these may change it, as when it names their lines.
    pub files: Box<[FileIndex]>,
}

#[derive(Serialize, Deserialize)]
pub struct KeptUnit {
    pub name: Name,
    /// Of the sorted list of its nodes.
    pub members: Fingerprint,
    pub libraries: Vec<Name>,
}

impl Graph {
    pub fn clear(&mut self, changes: &Changes) {
        for node in self.nodes.values_mut() {
            let is_affected = node.file.is_some_and(|file| changes.affects(file));
            if is_affected || node.mentions.iter().any(|place| changes.has_changed(*place)) {
                (node.check, node.code) = (None, None);
            }
            node.code.take_if(|code| code.files.iter().any(|file| changes.affects(*file)));
        }
    }

    pub fn check(&self, id: Fingerprint) -> Option<&Check> {
        let own = self.nodes.get(&id).and_then(|node| node.check.as_ref());
        own.or_else(|| self.libraries.iter().find_map(|library| library.check(id)))
    }

    pub fn has_code(&self, id: Fingerprint) -> bool {
        self.nodes.get(&id).is_some_and(|node| node.code.is_some())
    }

    /// An empty one, with room for each node.
    pub fn set_for_all(&self) -> FxHashSet<Fingerprint> {
        FxHashSet::with_capacity_and_hasher(self.nodes.len(), Default::default())
    }

    pub fn drop_code_but(&mut self, reached: &FxHashSet<Fingerprint>) {
        self.nodes.iter_mut().filter(|(id, _)| !reached.contains(id)).for_each(|(_, node)| node.code = None);
    }

    pub fn id_of(&mut self, instances: &Instances, instance: InstanceId) -> Fingerprint {
        let id = Fingerprint::of_text(&instances.interned_symbol(instance));
        self.instances.entry(id).or_insert(instance);
        id
    }

    pub fn instance_of(&mut self, instances: &Instances, id: Fingerprint) -> Result<InstanceId, StartOver> {
        if let Some(instance) = self.instances.get(&id) {
            return Ok(*instance);
        }
        let found = self.nodes.get(&id).and_then(|node| node.instance.as_ref()?.unpack().find(instances));
        found.filter(|instance| self.id_of(instances, *instance) == id).ok_or(StartOver::NOT_FOUND)
    }

    /// The node of an instance that is about to be checked or lowered. One that an edit has cleared is made again.
    pub fn renew(&mut self, files: &mut Files, instances: &Instances, instance: InstanceId) -> &mut Node {
        let id = self.id_of(instances, instance);
        let node = self.nodes.entry(id).or_default();
        if node.check.is_none() && node.code.is_none() {
            let portable = PortableInstance::of(instances, instance);
            let item = instances.item_of(instance).map(|(item, _)| files.source_of(item));
            let types = portable.types.named_types().filter_map(|ty| instances.names().find(ty));
            let types = Vec::from_iter(types.map(|ty| files.source_of(ty)));
            *node = Node {
                instance: Some(Packed::of(&portable)),
                file: item.and_then(Source::place).map(|place| place.file),
                mentions: types.iter().filter_map(|ty| ty.place()).collect(),
                is_passing: types.iter().chain(&item).any(|source| *source == Source::Unwatched),
                ..std::mem::take(node)
            };
        }
        node
    }
}

//! What a program does with its structs and records. Lowering notes it on the way.

use dino_arena::Name;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::ir::Alias;

/// Something that is done with a type.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Use {
    /// A struct or a record is made. The class of its first scalar marks its allocations.
    Made(Option<Alias>),
    /// The field at this position is read.
    Read(usize),
    /// A field is assigned.
    Changed,
    /// Values are told apart by the objects that they name: by `same`, or to find a cycle in printing.
    Compared,
    /// Its bits are seen as an address or as raw memory.
    Exposed,
    /// It is the original type of an interface.
    InInterface,
    /// It is the element of a list or a table.
    InBuffer,
}

/// The types of each [`Use`], by their symbols.
#[derive(Default)]
pub struct Usage {
    pub(super) made: FxHashMap<Name, Option<Alias>>,
    pub(super) read: FxHashSet<(Name, usize)>,
    pub(super) changed: FxHashSet<Name>,
    pub(super) compared: FxHashSet<Name>,
    pub(super) exposed: FxHashSet<Name>,
    pub(super) in_interfaces: FxHashSet<Name>,
    pub(super) in_buffers: FxHashSet<Name>,
    /// It calls a C function of its own, which may keep a pointer.
    pub calls_c: bool,
    /// It checks who owns what it writes to, as a parallel program does.
    pub checks_owners: bool,
}

impl Usage {
    pub fn add(&mut self, ty: Name, what: Use) {
        match what {
            Use::Made(class) => _ = self.made.insert(ty, class),
            Use::Read(field) => _ = self.read.insert((ty, field)),
            Use::Changed => _ = self.changed.insert(ty),
            Use::Compared => _ = self.compared.insert(ty),
            Use::Exposed => _ = self.exposed.insert(ty),
            Use::InInterface => _ = self.in_interfaces.insert(ty),
            Use::InBuffer => _ = self.in_buffers.insert(ty),
        }
    }
}

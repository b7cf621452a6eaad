//! What a program does with its structs and records. Lowering notes it on the way.

use dino_hir::Ty;
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use crate::ir::Alias;

#[derive(Default)]
pub struct Usage {
    /// The structs and records that are made, each with the class of its first scalar, which marks its allocations.
    pub made: IndexMap<Ty, Option<Alias>>,
    /// The positions of the fields that are read.
    pub read: FxHashSet<(Ty, usize)>,
    /// A field of these is assigned.
    pub changed: FxHashSet<Ty>,
    /// Values of these are told apart by the objects that they name: by `same`, or to find a cycle in printing.
    pub compared: FxHashSet<Ty>,
    /// The bits of these are seen as an address or as raw memory.
    pub exposed: FxHashSet<Ty>,
    /// The original types of interfaces.
    pub in_interfaces: FxHashSet<Ty>,
    /// The elements of lists and tables.
    pub in_buffers: FxHashSet<Ty>,
    /// It calls a C function of its own, which may keep a pointer.
    pub calls_c: bool,
    /// It checks who owns what it writes to, as a parallel program does.
    pub checks_owners: bool,
}

//! What lowering learns of one function or static besides its code, for the stages that look at a whole program.

use dino_diagnostics::FileId;
use dino_hir::Ty;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::tables::{Filling, Slot};
use crate::ir::{Body, Symbol};
use crate::layout::Use;
use crate::module::Support;

/// `T` stands for a type.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Note<T = Ty> {
    Uses(T, Use),
    Needs(Support),
    /// It calls a C function of the program's own.
    CallsC,
    /// It makes an interface with this table.
    Implements(Symbol),
    /// It is a table, which has this in a slot.
    Fills(Slot<T>, Filling<T>),
    /// It only calls what is in a slot.
    Dispatches(Slot<T>),
}

#[derive(Clone, Default)]
pub struct Notes {
    pub list: IndexSet<Note, FxBuildHasher>,
    /// Those whose lines it names, or whose bodies have decided its code.
    pub files: IndexSet<FileId, FxBuildHasher>,
}

/// What an emitter has made.
pub struct Emitted {
    pub body: Body,
    pub notes: Notes,
}

impl Notes {
    pub fn include(&mut self, other: &Self) {
        self.list.extend(&other.list);
        self.files.extend(&other.files);
    }
}

impl<T> Note<T> {
    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Note<U> {
        match self {
            Self::Uses(ty, what) => Note::Uses(convert(ty), what),
            Self::Needs(support) => Note::Needs(support),
            Self::CallsC => Note::CallsC,
            Self::Implements(table) => Note::Implements(table),
            Self::Fills((interface, slot), filling) => {
                let filling = match filling {
                    Filling::Default(code) => Filling::Default(code),
                    Filling::Adapter(code) => Filling::Adapter(code),
                    Filling::Copy((source, slot)) => Filling::Copy((convert(source), slot)),
                };
                Note::Fills((convert(interface), slot), filling)
            }
            Self::Dispatches((interface, slot)) => Note::Dispatches((convert(interface), slot)),
        }
    }

    /// What must be in the program, though the code may not name it.
    pub fn needs(&self) -> impl Iterator<Item = Symbol> + use<T> {
        let needs = match *self {
            Self::Needs(Support::Allocate(symbol) | Support::WriteBarrier(symbol))
            | Self::Implements(symbol)
            | Self::Fills(_, Filling::Default(symbol) | Filling::Adapter(symbol)) => [Some(symbol), None],
            Self::Needs(Support::OwnerTests(tests)) => [Some(tests.of_object), Some(tests.of_global)],
            _ => [None, None],
        };
        needs.into_iter().flatten()
    }
}

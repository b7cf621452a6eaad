//! What the driver asks of this stage, and what it gets back.

use std::collections::BTreeMap;

use dino_arena::Name;
use dino_diagnostics::{FileId, Span};
use dino_hir::{Entry, InstanceId};
use dino_nir::DefId;

use crate::{Copies, Target, Unit};

/// A status that tells a test that has returned from one that has called `exit(0)`.
pub const TEST_RETURNED: u8 = 113;

pub struct Request<'a> {
    pub roots: Roots<'a>,
    pub target: &'a Target,
    pub linking: Linking<'a>,
    pub parallelism: Parallelism,
    /// Whether the back end will optimise the result, so that it pays to prepare for that.
    pub optimize: bool,
    /// Whether a whole program is to be cut into units that can be compiled side by side, and of which an edit changes
    /// few.
    pub partition: bool,
    /// Whether the back end compiles a function twice if it [gains](crate::Function::gains_from_extensions) by that.
    pub has_editions: bool,
    /// Whether to check the invariants of MIR after each pass, and panic if one is broken.
    pub verify: bool,
    /// Present if the code is to be described to a debugger.
    pub debug: Option<&'a dyn DebugSources>,
}

/// Whether the code may do parallel work. All the objects of a program must agree on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Parallelism {
    /// It has no check of who owns an object, and one copy of the runtime's state.
    #[default]
    Absent,
    InProgram,
    /// It is loaded into a process that runs already.
    AtPrompt,
}

impl Request<'_> {
    /// Whether an optimisation may rely on having seen all the code that can run.
    pub(crate) fn optimizes_whole_program(&self) -> bool {
        let is_program = matches!(self.roots, Roots::Program(_) | Roots::Tests(_));
        is_program && self.optimize && matches!(self.linking, Linking::WholeProgram)
    }

    /// The flags of a symbol that some object defines already.
    pub(crate) fn precompiled(&self, symbol: &str) -> Option<u8> {
        if let Linking::Separate { precompiled } = self.linking { precompiled.get(symbol).copied() } else { None }
    }

    pub(crate) fn is_parallel(&self) -> bool {
        self.parallelism != Parallelism::Absent
    }

    /// Of the statics that hold a thread's state.
    pub(crate) fn copies_per_thread(&self) -> Copies {
        match self.parallelism {
            _ if self.target.is("wasm") => Copies::One,
            Parallelism::Absent => Copies::One,
            Parallelism::InProgram => Copies::PerThread,
            Parallelism::AtPrompt => Copies::PerThreadOnDemand,
        }
    }
}

pub trait DebugSources {
    /// Where a debugger finds the file.
    fn path(&self, file: FileId) -> Name;

    /// Of the variable or global that is declared at `span`, if it is to be shown.
    fn variable_name(&self, span: Span) -> Option<Name>;
}

#[derive(Clone, Copy)]
pub enum Roots<'a> {
    /// Gives C's `main` and all that it reaches.
    Program(&'a Entry),
    /// Gives a program that runs the one test that its argument names, and ends with [`TEST_RETURNED`] if that returns.
    Tests(&'a [(String, Entry)]),
    /// Gives these instances and all that they reach, for programs to link with.
    Library(&'a [InstanceId]),
    /// Gives a function for a REPL to call, and all that it reaches.
    Step(&'a Step),
}

impl<'a> Roots<'a> {
    /// Where the program can start.
    pub fn entries(self) -> Vec<&'a Entry> {
        match self {
            Self::Program(entry) => vec![entry],
            Self::Tests(tests) => tests.iter().map(|(_, entry)| entry).collect(),
            Self::Library(_) | Self::Step(_) => Vec::new(),
        }
    }
}

/// A C function of two pointers, each the start of the shadow stack, that evaluates globals in turn.
pub struct Step {
    pub symbol: String,
    pub evaluations: Vec<Evaluation>,
}

pub struct Evaluation {
    pub global: DefId,
    /// Whether the global is initialised. If not, it has no storage, and its value is only computed.
    pub is_kept: bool,
    pub echo: Option<Echo>,
}

/// The call `show(before, value, after)`.
pub struct Echo {
    pub show: InstanceId,
    pub before: String,
    pub after: String,
}

#[derive(Clone, Copy)]
pub enum Linking<'a> {
    /// Only the roots are exported. It gives one unit, unless [`Request::partition`] is set.
    WholeProgram,
    /// Functions go by structural names that the linker merges, and those of `precompiled` are only declared.
    /// A library that is not optimised gives a unit for each source module. For a program, see [`crate::Piecemeal`].
    Separate { precompiled: &'a Exports },
}

/// The functions that objects define, by symbol. Each has flags that say how to call it, which mean nothing outside
/// this crate.
pub type Exports = BTreeMap<String, u8>;

pub struct Lowered {
    pub units: Vec<Unit>,
    /// What the units of a library or a step define; for a step, its globals too.
    pub exports: Exports,
    /// The C libraries that the units call, from `#[link(lib = …)]`, sorted.
    pub libraries: Vec<String>,
}

//! All the functions of a program or a library, with what the passes know of each.

use std::collections::BTreeSet;

use dino_arena::Name;
use dino_diagnostics::Span;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::Linking;
use crate::ir::{Callee, Function, HeapOp, Inst, Label, Linkage, Signature, Symbol, Type};
use crate::statics::Statics;

/// A call of one of these stands for an address in the shadow stack, until roots are placed: the first slot of the
/// function, and the one after those that hold its references.
pub const ROOTS_START: &str = "dino.roots_start";
pub const ROOTS_END: &str = "dino.roots_end";

/// A call of this takes the parts of a function value that is to run in parallel, and gives its code.
pub const PARALLEL_CODE: &str = "dino.parallel_code";

/// How the symbols of the runtime start.
pub const RUNTIME: &str = "prim::runtime";

pub type Routines = IndexMap<Symbol, Routine, FxBuildHasher>;

pub struct Module {
    pub routines: Routines,
    pub statics: Statics,
    /// What must be kept.
    pub roots: Vec<Symbol>,
    /// The runtime's functions that heap operations turn into, where there are any.
    pub allocate: Option<Symbol>,
    pub write_barrier: Option<Symbol>,
    /// Those that give a new buffer.
    pub buffer_allocators: FxHashSet<Symbol>,
    /// Those that only tell the collector about an address, and change no value there.
    pub bookkeepers: FxHashSet<Symbol>,
    /// Present if anything is checked for its owner.
    pub owner_tests: Option<OwnerTests>,
    /// On WebAssembly, where the user's code calls that of `std` or of a compiled package.
    pub library_calls: Vec<(Symbol, Span)>,
    /// The C libraries that imported routines are in.
    pub libraries: BTreeSet<(Symbol, Name)>,
    /// Whether C is given any function of the user's to call.
    pub has_callbacks: bool,
    /// Whether a type was followed only to a depth, which depends on which type was met first.
    pub has_endless_types: bool,
    /// For a debugger: types by their ids, and globals by their statics.
    pub types: FxHashMap<Symbol, Type>,
    pub globals: FxHashMap<Symbol, Label>,
}

/// What some code adds to the fields of its [`Module`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Support {
    Allocate(Symbol),
    WriteBarrier(Symbol),
    BufferAllocator(Symbol),
    Bookkeeper(Symbol),
    OwnerTests(OwnerTests),
    Library(Symbol, Name),
}

/// The runtime's functions that [`crate::Rvalue::IsShared`] turns into.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct OwnerTests {
    pub of_object: Symbol,
    pub of_global: Symbol,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Routine {
    pub function: Function,
    /// The source module whose unit it belongs to.
    pub home: Symbol,
    /// The instance that it is, or is written in. Absent for an adapter, and for what is of precompiled code.
    pub owner: Option<Symbol>,
    /// Only a build from nothing reports errors, so it is not kept.
    #[serde(skip)]
    pub span: Option<Span>,
    pub kind: RoutineKind,
    pub facts: Facts,
    /// Whether it is a method that a type has by its structure.
    pub is_derived: bool,
    /// Unless it is known to be called only a few times.
    pub may_repeat: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RoutineKind {
    Plain,
    /// The code of a function value, which takes the shadow stack whether it needs it or not.
    Value,
    /// It counts as one that collects, whatever it does, so that no edit of its body concerns its callers.
    Replaceable,
    /// Marked `#[no_alloc]` in `prim` or `std`.
    NoAlloc,
    /// Marked so in a program, where it may still allocate to word a panic, as for a missing key.
    NoAllocUntilPanic,
    /// Of the runtime, where collections happen. The shadow stack is its last written parameter.
    Allocator,
    /// Runs the `defer`s after a panic. It never returns, so its callers need not know that it allocates.
    Unwinder,
    /// Called by C, which hands it no shadow stack.
    Callback,
}

/// What a caller must know.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Facts {
    /// After its written parameters comes the location that its panics name.
    pub takes_location: bool,
    /// It may allocate, if only on its way to a panic.
    pub allocates: bool,
    /// It may collect and then return, so it takes the shadow stack last, and callers put their references there.
    pub collects: bool,
    /// It reaches tasks. This is found only for WebAssembly, which has none.
    pub switches_stacks: bool,
}

impl Module {
    pub fn new(statics: Statics) -> Self {
        let (routines, roots, types, globals) = Default::default();
        Self {
            routines,
            statics,
            roots,
            allocate: None,
            write_barrier: None,
            buffer_allocators: FxHashSet::default(),
            bookkeepers: FxHashSet::default(),
            owner_tests: None,
            library_calls: Vec::new(),
            libraries: BTreeSet::new(),
            has_callbacks: false,
            has_endless_types: false,
            types,
            globals,
        }
    }

    pub fn add(&mut self, support: Support) {
        match support {
            Support::Allocate(symbol) => self.allocate = Some(symbol),
            Support::WriteBarrier(symbol) => self.write_barrier = Some(symbol),
            Support::BufferAllocator(symbol) => _ = self.buffer_allocators.insert(symbol),
            Support::Bookkeeper(symbol) => _ = self.bookkeepers.insert(symbol),
            Support::OwnerTests(tests) => self.owner_tests = Some(tests),
            Support::Library(symbol, library) => _ = self.libraries.insert((symbol, library)),
        }
    }

    /// Whether a collection can happen in `inst`, after which the function goes on.
    pub fn can_collect(&self, inst: &Inst) -> bool {
        match inst {
            Inst::Call { callee: Callee::Direct(callee), .. } => self.routines[callee].facts.collects,
            Inst::Call { .. } | Inst::Heap(HeapOp::New { .. }) => true,
            _ => false,
        }
    }
}

impl Routine {
    /// With no body yet, and at home among the functions that no module has the source of.
    pub fn new(symbol: Symbol, signature: Signature, linking: Linking) -> Self {
        let linkage = match linking {
            Linking::WholeProgram => Linkage::Internal,
            Linking::Separate { .. } => Linkage::Merged,
        };
        let (params_hold, inlining, effort) = Default::default();
        let function = Function {
            symbol,
            linkage,
            signature,
            params_hold,
            inlining,
            effort,
            never_returns: false,
            gains_from_extensions: false,
            body: None,
        };
        let (home, facts) = (Symbol::new("generated"), Facts::default());
        Self {
            function,
            home,
            owner: None,
            span: None,
            kind: RoutineKind::Plain,
            facts,
            is_derived: false,
            may_repeat: true,
        }
    }

    /// Whether it is of `prim` or `std`, and is made for no type or function of another package. Its symbol has the
    /// paths of all those.
    pub fn is_common(&self) -> bool {
        let words = self.function.symbol.as_str().split(|it: char| !it.is_alphanumeric() && !"_-:".contains(it));
        let mut packages =
            words.filter_map(|word| Some(word.split_once("::")?.0)).filter(|it| !it.is_empty()).peekable();
        packages.peek().is_some() && packages.all(|package| matches!(package, "prim" | "std"))
    }

    pub fn is_of_runtime(&self) -> bool {
        self.home.as_str().starts_with(RUNTIME)
    }

    pub fn takes_shadow_stack(&self) -> bool {
        self.facts.collects && self.kind != RoutineKind::Callback || self.kind == RoutineKind::Value
    }
}

impl Facts {
    pub const OF_ALLOCATOR: Self =
        Self { takes_location: false, allocates: true, collects: true, switches_stacks: false };

    pub fn to_flags(self) -> u8 {
        u8::from(self.takes_location)
            | u8::from(self.allocates) << 1
            | u8::from(self.collects) << 2
            | u8::from(self.switches_stacks) << 3
    }

    pub fn from_flags(flags: u8) -> Self {
        Self {
            takes_location: flags & 1 != 0,
            allocates: flags & 2 != 0,
            collects: flags & 4 != 0,
            switches_stacks: flags & 8 != 0,
        }
    }
}

//! The state of inference, which the solver, the walker and instantiation share.

use dino_arena::Name;
use dino_diagnostics::{Diagnostic, Span};
use dino_nir::{DefId, Names};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Options;
use crate::explain::Trace;
use crate::items::Items;
use crate::lang::Lang;
use crate::mono::Instances;
use crate::solve::{Frame, MemberCache, Probes, Slot};
use crate::types::{Spelling, Store, Symbols, Term};

pub struct Infer<'n> {
    pub names: &'n dyn Names,
    pub lang: Lang,
    pub store: Store,
    pub symbols: Symbols,

    pub frames: Vec<Frame>,
    pub frames_opened: u32,
    pub merges: u64,
    pub slots: Vec<Slot>,
    pub max_passes: u32,
    pub shuffler: Option<fastrand::Rng>,
    pub trace: Option<Trace>,

    pub items: Items,
    pub member_cache: MemberCache,
    pub probes: Probes,
    pub instances: Instances,

    /// The index expressions that may give nil for a miss, to blame when that nil is not handled.
    pub kept_misses: FxHashSet<Span>,
    /// Where each parameter with no written type is first called, by the parameter's place.
    pub called_params: FxHashMap<Span, Span>,
    pub diagnostics: Vec<Diagnostic>,
}

impl<'n> Infer<'n> {
    pub fn new(names: &'n dyn Names, options: Options) -> Self {
        let mut store = Store::new();
        Self {
            names,
            lang: Lang::new(names, &mut store),
            store,
            symbols: Symbols::default(),
            frames: Vec::new(),
            frames_opened: 0,
            merges: 0,
            slots: Vec::new(),
            max_passes: options.max_passes.unwrap_or(crate::DEFAULT_MAX_PASSES),
            shuffler: options.shuffle_seed.map(fastrand::Rng::with_seed),
            trace: options.trace.then(Trace::default),
            items: Items::default(),
            member_cache: MemberCache::default(),
            probes: Probes::default(),
            instances: Instances::default(),
            kept_misses: FxHashSet::default(),
            called_params: FxHashMap::default(),
            diagnostics: Vec::new(),
        }
    }

    pub fn name_of(&self, def: DefId) -> Name {
        self.names.def(def).name
    }

    pub fn spelling(&self) -> Spelling<'_> {
        Spelling::new(&self.store, self.names)
    }

    /// For a message: `[1, 2]` is spelled `[int]` even before its elements are joined.
    pub fn spell(&self, term: Term) -> String {
        let mut spelling = self.spelling();
        spelling.stand_in = Box::new(|var| self.likely_type(var));
        spelling.spell(term)
    }

    pub fn spell_all(&self, terms: &[Term]) -> String {
        terms.iter().map(|term| self.spell(*term)).collect::<Vec<_>>().join(", ")
    }
}

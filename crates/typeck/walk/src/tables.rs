//! What the walk of a body leaves behind.

use std::rc::Rc;

use dino_arena::Arena;
use dino_hir::{Ty, TypedBody};
use dino_nir::{Body, Code, ExprId, LocalId, PatId, TypeId};
use dino_types::{HasIds, Id, Term};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

/// What the walk did not reach has the type `never`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Tables {
    pub exprs: Arena<ExprId, Term>,
    pub pats: Arena<PatId, Term>,
    pub locals: Arena<LocalId, Term>,
    pub(crate) tested: Vec<(TypeId, Term)>,
    pub(crate) declared: Vec<(TypeId, Term)>,
    /// The expressions that may be dead, each with its guard.
    pub(crate) guards: Vec<(ExprId, Term)>,
    /// Likewise the alternatives of patterns.
    pub(crate) alternative_guards: Vec<(PatId, Term)>,
    /// As in [`TypedBody`], with the guard after the subject.
    pub(crate) must_match: Vec<(PatId, [Term; 2])>,
    pub(crate) keeps_miss: FxHashSet<ExprId>,
    /// In a script, the calls that may come before a captured `let x;` is assigned, each with that variable.
    pub before_assignment: Vec<(ExprId, LocalId)>,
    /// As in [`TypedBody`], and also those that turn out to keep their nil.
    pub(crate) insisted: Vec<(ExprId, Term)>,
}

impl Tables {
    pub(crate) fn new(code: &Code) -> Tables {
        Tables {
            exprs: code.exprs.ids().map(|_| Term::NEVER).collect(),
            pats: code.pats.ids().map(|_| Term::NEVER).collect(),
            locals: code.locals.ids().map(|_| Term::NEVER).collect(),
            tested: Vec::new(),
            declared: Vec::new(),
            guards: Vec::new(),
            alternative_guards: Vec::new(),
            must_match: Vec::new(),
            keeps_miss: FxHashSet::default(),
            before_assignment: Vec::new(),
            insisted: Vec::new(),
        }
    }

    pub fn map_terms(&mut self, mut map: impl FnMut(Term) -> Term) {
        self.terms().filter(|term| !term.is_ground()).for_each(|term| *term = map(*term));
    }

    fn terms(&mut self) -> impl Iterator<Item = &mut Term> {
        let arenas = self.exprs.values_mut().chain(self.pats.values_mut()).chain(self.locals.values_mut());
        let written = self.tested.iter_mut().chain(&mut self.declared);
        let pairs = written.map(|(_, term)| term).chain(self.guards.iter_mut().map(|(_, term)| term));
        let pairs = pairs.chain(self.insisted.iter_mut().map(|(_, term)| term));
        let of_patterns = self.must_match.iter_mut().flat_map(|(_, terms)| terms);
        let of_patterns = of_patterns.chain(self.alternative_guards.iter_mut().map(|(_, guard)| guard));
        arenas.chain(pairs).chain(of_patterns)
    }

    /// The body with the ground type that `ground` gives for each term, and as yet no calls.
    pub fn typed(&self, body: Rc<Body>, mut ground: impl FnMut(Term) -> Term) -> TypedBody {
        let mut read = |term: &Term| ground(*term).to_ty();
        let live = Term::LIVE.to_ty();
        let mut pats: Arena<PatId, Ty> = self.pats.values().map(&mut read).collect();
        for (alternative, guard) in &self.alternative_guards {
            // A dead guard is `never`, and a pattern of that type matches nothing.
            pats[*alternative] = Some(read(guard)).filter(|guard| *guard != live).unwrap_or(pats[*alternative]);
        }
        let must_match = self.must_match.iter().filter(|(_, [_, guard])| read(guard) == live).collect::<Vec<_>>();
        TypedBody {
            body,
            must_match: must_match.into_iter().map(|(it, [ty, _])| (*it, read(ty))).collect(),
            exprs: self.exprs.values().map(&mut read).collect(),
            pats,
            locals: self.locals.values().map(&mut read).collect(),
            tested: self.tested.iter().map(|(written, ty)| (*written, read(ty))).collect(),
            declared: self.declared.iter().map(|(written, ty)| (*written, read(ty))).collect(),
            dead: self.guards.iter().filter(|(_, guard)| read(guard) != live).map(|(expr, _)| *expr).collect(),
            keeps_miss: self.keeps_miss.clone(),
            insisted: (self.insisted.iter())
                .filter_map(|(expr, wider)| Some((*expr, read(wider))).filter(|it| it.1 != read(&self.exprs[*expr])))
                .collect(),
            calls: FxHashMap::default(),
            conversions: FxHashMap::default(),
            implementations: Rc::default(),
        }
    }
}

impl HasIds for Tables {
    fn each_id(&mut self, visit: &mut dyn FnMut(Id)) {
        self.terms().for_each(|term| term.each_id(visit));
    }
}

//! What the walk of a body leaves behind.

use dino_arena::Arena;
use dino_diagnostics::Span;
use dino_nir::{Code, ExprId, Format, LocalId, PatId, TypeId};
use rustc_hash::FxHashSet;

use crate::types::{Term, Terms};

/// What the walk did not reach has the type `never`.
pub struct Tables {
    pub exprs: Arena<ExprId, Term>,
    pub pats: Arena<PatId, Term>,
    pub locals: Arena<LocalId, Term>,
    pub tested: Vec<(TypeId, Term)>,
    /// The expressions that may be dead, each with its guard.
    pub guards: Vec<(ExprId, Term)>,
    pub keeps_miss: FxHashSet<ExprId>,
    pub checks: Vec<Check>,
}

/// A rule that teaches inference nothing, and so is checked when the types are known.
#[derive(Clone)]
pub struct Check {
    pub kind: CheckKind,
    pub terms: Terms,
    pub guard: Term,
    pub span: Span,
}

/// Each says what the check's terms are.
#[derive(Clone)]
pub enum CheckKind {
    /// `type`
    Integer(i128),
    /// `type`
    Real(f64),
    /// `from, to`
    Cast,
    /// `value`
    Format(Format),
    /// `subject`
    RangePattern,
    /// `subject`: the unguarded arms of a `match` cover it.
    Arms(Vec<PatId>),
    /// `subject`: the pattern of a `let`, `for` or parameter covers it.
    Irrefutable(PatId),
}

impl Tables {
    pub fn new(code: &Code) -> Tables {
        Tables {
            exprs: code.exprs.ids().map(|_| Term::NEVER).collect(),
            pats: code.pats.ids().map(|_| Term::NEVER).collect(),
            locals: code.locals.ids().map(|_| Term::NEVER).collect(),
            tested: Vec::new(),
            guards: Vec::new(),
            keeps_miss: FxHashSet::default(),
            checks: Vec::new(),
        }
    }

    pub fn map_terms(&mut self, mut map: impl FnMut(Term) -> Term) {
        let arenas = self.exprs.values_mut().chain(self.pats.values_mut()).chain(self.locals.values_mut());
        let pairs = self.tested.iter_mut().map(|(_, term)| term).chain(self.guards.iter_mut().map(|(_, term)| term));
        let checks = self.checks.iter_mut().flat_map(|check| check.terms.iter_mut().chain([&mut check.guard]));
        arenas.chain(pairs).chain(checks).filter(|term| !term.is_ground()).for_each(|term| *term = map(*term));
    }
}

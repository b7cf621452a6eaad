//! The types of the parts of a body.

use dino_hir::{Instance, InstanceKind};
use dino_items::Inferred;
use dino_nir::DefId;
use dino_solver::Solver;
use dino_types::Term;
use indexmap::IndexSet;

use crate::explain::signature::Shown;
use crate::explain::{short, signature};
use crate::{Instances, Queries, Subject};

pub fn types_in(instances: &Instances, item: DefId, subjects: &[Subject]) -> Vec<Option<String>> {
    let spelled = signature::show(instances, item, |solver, shown, spelling| {
        subjects.iter().map(|subject| Some(spelling.spell(known_type(solver, shown, *subject)?))).collect()
    });
    spelled.unwrap_or_else(|| vec![None; subjects.len()])
}

pub fn type_in(instances: &Instances, item: DefId, subject: Subject, label: &str) -> Option<String> {
    signature::with_scheme(instances, item, |solver, shown| {
        let ty = known_type(solver, shown, subject)?;
        Some(short::short_type(instances, solver, shown, label, ty))
    })?
}

/// `None` if the type is the same for every caller.
pub fn terms_at_calls(queries: &Queries, item: DefId, subject: Subject) -> Option<IndexSet<Term>> {
    queries.inferred(item).filter(|it| it.scheme.is_generic() && !subject.in_scheme(it).is_ground())?;
    let types = queries.uses_of(item).into_iter().filter_map(|instance| subject.in_instance(&instance));
    Some(types.filter(|ty| ![Term::NEVER, Term::ERROR].contains(ty)).collect())
}

/// What the walk did not reach has the type `never`, which tells nothing unless it is a function's result.
pub fn known_type(solver: &Solver, shown: &Shown, subject: Subject) -> Option<Term> {
    let ty = solver.store.resolve(shown.placement.of(subject.in_scheme(shown.inferred)));
    (ty != Term::ERROR && (ty != Term::NEVER || subject == Subject::Result)).then_some(ty)
}

impl Subject {
    pub(super) fn in_scheme(self, inferred: &Inferred) -> Term {
        match self {
            Subject::Expr(expr) => inferred.tables.exprs[expr],
            Subject::Pat(pattern) => inferred.tables.pats[pattern],
            Subject::Local(local) => inferred.tables.locals[local],
            Subject::Result => inferred.scheme.signature.result(),
        }
    }

    pub(super) fn in_instance(self, instance: &Instance) -> Option<Term> {
        let InstanceKind::Body(_, body) = &instance.kind else { return None };
        Some(Term::from_ty(match self {
            Subject::Expr(expr) => body.exprs[expr],
            Subject::Pat(pattern) => body.pats[pattern],
            Subject::Local(local) => body.locals[local],
            Subject::Result => instance.result,
        }))
    }
}

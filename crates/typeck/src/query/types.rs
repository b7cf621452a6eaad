//! The types of the parts of a body.

use dino_hir::{Instance, InstanceKind};
use dino_nir::DefId;
use indexmap::IndexSet;

use super::{Spelled, Subject};
use crate::context::Infer;
use crate::explain::Shown;
use crate::items::Member;
use crate::solve::Constraint;
use crate::types::Term;

impl Infer<'_> {
    pub(super) fn types_in(&mut self, item: DefId, subjects: &[Subject]) -> Vec<Option<String>> {
        let spelled = self.show(item, |infer, shown, spelling| {
            subjects.iter().map(|subject| Some(spelling.spell(infer.known_type(shown, *subject)?))).collect()
        });
        spelled.unwrap_or_else(|| vec![None; subjects.len()])
    }

    pub(super) fn type_in(&mut self, item: DefId, subject: Subject) -> Option<Spelled> {
        self.show(item, |infer, shown, spelling| {
            let ty = infer.known_type(shown, subject)?;
            let mut variables = infer.store.variables([ty]);
            variables.retain(|var| infer.store.is_unknown(*var));
            let concerns =
                |it: &&Constraint| infer.store.variables(it.terms()).iter().any(|var| variables.contains(var));
            let needs: IndexSet<String> =
                shown.requirements.iter().filter(concerns).filter_map(|it| infer.requirement(it, spelling)).collect();
            Some(Spelled { text: spelling.spell(ty), requirements: Vec::from_iter(needs) })
        })?
    }

    pub(super) fn types_at_calls(&mut self, item: DefId, subject: Subject) -> Option<Vec<String>> {
        let mut types: Vec<String> = self.terms_at_calls(item, subject)?.into_iter().map(|ty| self.spell(ty)).collect();
        types.sort();
        types.dedup();
        Some(types)
    }

    /// `None` if the type is the same for every caller.
    pub(super) fn terms_at_calls(&mut self, item: DefId, subject: Subject) -> Option<IndexSet<Term>> {
        let used = self.written(item).has_body.then(|| self.finished_scheme(item)).flatten()?;
        if !used.member().is_generic() || subject.in_scheme(used.member()).is_ground() {
            return None;
        }
        let types = self.uses_of(item).into_iter().filter_map(|instance| subject.in_instance(&instance));
        Some(types.filter(|ty| ![Term::NEVER, Term::ERROR].contains(ty)).collect())
    }

    /// What the walk did not reach has the type `never`, which tells nothing unless it is a function's result.
    pub(super) fn known_type(&self, shown: &Shown, subject: Subject) -> Option<Term> {
        let ty = self.store.resolve(shown.placement.of(subject.in_scheme(shown.member)));
        (ty != Term::ERROR && (ty != Term::NEVER || subject == Subject::Result)).then_some(ty)
    }
}

impl Subject {
    pub(super) fn in_scheme(self, member: &Member) -> Term {
        match self {
            Subject::Expr(expr) => member.tables.exprs[expr],
            Subject::Pat(pattern) => member.tables.pats[pattern],
            Subject::Local(local) => member.tables.locals[local],
            Subject::Result => member.signature.result(),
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

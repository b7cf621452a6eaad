//! The places in the subject of a `match` where a name is not nil, because an earlier arm has taken every nil there.

use dino_arena::{Name, deep};
use dino_diagnostics::Span;
use dino_nir::{Code, DefId, ExprId, ExprKind, PatId, PatKind};
use dino_solver::{Goal, Refinement};
use dino_types::{Fit, Term, Terms, Trial};
use rustc_hash::FxHashMap;

use crate::forms;
use crate::walker::Walker;

/// One step from a subject to a part of it.
#[derive(Clone, Copy)]
pub struct PathStep {
    /// The type that is taken apart. In a union it is one member, and an arm for one says nothing of another.
    pub ty: Term,
    pub variant: Option<DefId>,
    pub field: Name,
}

/// The places by their variants and fields, each with the types on the way.
#[derive(Default)]
pub struct NeverNil(FxHashMap<Vec<(Option<DefId>, Name)>, Vec<Terms>>);

impl NeverNil {
    /// For `if let` and the like, which bind no nil: neither the value, nor an element of a tuple written there.
    pub fn in_condition(code: &Code, value: ExprId) -> Self {
        let mut never_nil = Self::default();
        never_nil.add(&[]);
        if let ExprKind::Tuple(elements) = &code.exprs[value].kind {
            // The error type agrees with whatever the tuple's is.
            (0..elements.len())
                .for_each(|it| never_nil.add(&[PathStep { ty: Term::ERROR, variant: None, field: position_name(it) }]));
        }
        never_nil
    }

    /// Adds the places at which a walked pattern takes every nil, whatever the rest of the subject is.
    pub fn add_taken_by(&mut self, walker: &Walker, pattern: PatId, path: &mut Vec<PathStep>) {
        let code = walker.code;
        let numbered =
            |parts: &[PatId]| parts.iter().enumerate().map(|(position, it)| (position_name(position), *it)).collect();
        let parts: Vec<(Name, PatId)> = match &code.pats[pattern].kind {
            PatKind::Nil => return self.add(path),
            PatKind::Or(alternatives) => {
                return alternatives.iter().for_each(|it| deep(|| self.add_taken_by(walker, *it, path)));
            }
            PatKind::Tuple(parts) | PatKind::Variant { fields: Some(parts), rest: None, .. } => numbered(parts),
            PatKind::List { elements, rest } => list_places(elements, *rest),
            PatKind::Fields { fields, .. } => fields.iter().map(|(name, it)| (name.name, *it)).collect(),
            _ => return,
        };
        let mut tested =
            parts.into_iter().filter(|(_, it)| !matches!(code.pats[*it].kind, PatKind::Wildcard | PatKind::Bind(_)));
        if let (Some((field, part)), None) = (tested.next(), tested.next()) {
            path.push(PathStep { ty: walker.tables.pats[pattern], variant: forms::variant_of(code, pattern), field });
            deep(|| self.add_taken_by(walker, part, path));
            path.pop();
        }
    }

    /// The type that is left at the end of `path`, where the subject has the type `ty`.
    pub fn narrow(&self, walker: &mut Walker, path: &[PathStep], mut ty: Term, span: Span) -> Term {
        let Some(earlier) = (!self.0.is_empty()).then(|| self.0.get(&names_of(path))).flatten() else { return ty };
        for types in earlier {
            let pairs: Terms = types.iter().zip(path).flat_map(|(earlier, step)| [*earlier, step.ty]).collect();
            let at = walker.at(span);
            match Trial::exact().equal_pairs(&walker.solver.store, &pairs) {
                Fit::No => {}
                Fit::Yes => return walker.derive(Goal::Refine(Refinement::WithoutNil), &[ty], at),
                _ => ty = walker.derive(Goal::Refine(Refinement::AfterNilArm), &[&[ty], &pairs[..]].concat(), at),
            }
        }
        ty
    }

    fn add(&mut self, path: &[PathStep]) {
        self.0.entry(names_of(path)).or_default().push(path.iter().map(|step| step.ty).collect());
    }
}

pub fn position_name(position: usize) -> Name {
    position.to_string().into()
}

/// Each element of a list pattern, with a name that it shares only with the same place in a pattern of the same shape.
pub fn list_places(elements: &[PatId], rest: Option<u32>) -> Vec<(Name, PatId)> {
    let name = |position: usize| format!("{position} of {} {rest:?}", elements.len()).into();
    elements.iter().enumerate().map(|(position, element)| (name(position), *element)).collect()
}

fn names_of(path: &[PathStep]) -> Vec<(Option<DefId>, Name)> {
    path.iter().map(|step| (step.variant, step.field)).collect()
}

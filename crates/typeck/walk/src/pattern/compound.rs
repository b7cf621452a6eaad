//! The patterns that have parts: tuples, lists, variants, structs and records.

use std::rc::Rc;

use dino_arena::Name;
use dino_diagnostics::{Code, Diagnostic, Span};
use dino_nir::{Constructor, Ident, PatId, VariantPath, VariantShape};
use dino_solver::{Access, Goal, messages};
use dino_types::{Head, Term, Terms};

use super::{Context, take_apart};
use crate::nil_arms::{self, PathStep};
use crate::shaped;
use crate::walker::Walker;

pub(super) fn tuple_pattern(
    walker: &mut Walker,
    elements: &[PatId],
    subject: Term,
    context: &mut Context,
    span: Span,
) -> Term {
    let parts: Terms = elements.iter().map(|_| walker.solver.store.patient()).collect();
    let ty = walker.solver.store.con(Head::Tuple, parts.iter().copied());
    let at = walker.at(span);
    walker.require(Goal::Destructure { refutable: context.refutable }, &[ty, subject], &parts, at);
    for (position, (element, part)) in elements.iter().zip(parts).enumerate() {
        let step = PathStep { ty, variant: None, field: nil_arms::position_name(position) };
        subpattern(walker, step, *element, part, context);
    }
    ty
}

pub(super) fn list_pattern(
    walker: &mut Walker,
    elements: &[PatId],
    rest: Option<u32>,
    subject: Term,
    context: &mut Context,
    span: Span,
) -> Term {
    let element = walker.solver.store.patient();
    let (ty, at) = (walker.solver.store.con(walker.solver.lang.list, [element]), walker.at(span));
    walker.require(Goal::Destructure { refutable: context.refutable }, &[ty, subject], &[element], at);
    for (position, (field, pattern)) in nil_arms::list_places(elements, rest).into_iter().enumerate() {
        let part = if rest == Some(position as u32) { ty } else { element };
        subpattern(walker, PathStep { ty, variant: None, field }, pattern, part, context);
    }
    ty
}

pub(super) fn variant_pattern(
    walker: &mut Walker,
    path: VariantPath,
    patterns: Option<&[PatId]>,
    rest: Option<u32>,
    subject: Term,
    context: &mut Context,
    span: Span,
) -> Term {
    let written = if patterns.is_some() { VariantShape::Tuple } else { VariantShape::Unit };
    let (shaped, patterns) =
        (shaped::variant_written_as(walker, path, Some(written), span), patterns.unwrap_or_default());
    let fields = shaped.as_ref().map(|shaped| shaped::field_types(walker, shaped)).unwrap_or_default();
    let skipped = fields.len().checked_sub(patterns.len()).filter(|skipped| *skipped == 0 || rest.is_some());
    let (Some(shaped), Some(skipped)) = (&shaped, skipped) else {
        if let Some(shaped) = shaped {
            let name = format!("`{}`", shaped::shaped_name(walker, &shaped));
            walker.error(messages::wrong_count(&name, fields.len(), patterns.len(), span));
        }
        patterns.iter().for_each(|pattern| take_apart(walker, *pattern, Term::ERROR, context));
        return Term::ERROR;
    };
    fits(walker, shaped.ty, subject, context, span);
    for (written, pattern) in (0..).zip(patterns) {
        let position = written as usize + if rest.is_some_and(|rest| written >= rest) { skipped } else { 0 };
        let step = PathStep { ty: shaped.ty, variant: Some(path.def), field: nil_arms::position_name(position) };
        subpattern(walker, step, *pattern, fields[position], context);
    }
    shaped.ty
}

pub(super) fn struct_pattern(
    walker: &mut Walker,
    constructor: Constructor,
    fields: &[(Ident, PatId)],
    rest: bool,
    subject: Term,
    context: &mut Context,
    span: Span,
) -> Term {
    let shaped = shaped::constructed(walker, constructor, span);
    shaped.iter().for_each(|shaped| fits(walker, shaped.ty, subject, context, span));
    let variant = if let Constructor::Variant(path) = constructor { Some(path.def) } else { None };
    let (ty, mut all_exist) = (shaped.as_ref().map_or(Term::ERROR, |shaped| shaped.ty), true);
    for (name, pattern) in fields {
        let field = shaped.as_ref().and_then(|shaped| shaped::declared_field(walker, shaped, *name));
        all_exist &= field.is_some();
        let step = PathStep { ty, variant, field: name.name };
        subpattern(walker, step, *pattern, field.map_or(Term::ERROR, |(ty, _)| ty), context);
    }
    let Some(shaped) = shaped.filter(|_| all_exist) else { return Term::ERROR };
    if let Some(unnamed) = shaped::unnamed_fields(&shaped, fields).filter(|_| !rest) {
        let diagnostic = Diagnostic::error(Code::TypeMismatch, format!("the pattern leaves out {unnamed}"));
        walker.error(diagnostic.label(span, "not every field is named").help("end the pattern with `..`"));
    }
    shaped.ty
}

pub(super) fn record_pattern(
    walker: &mut Walker,
    fields: &[(Ident, PatId)],
    rest: bool,
    subject: Term,
    context: &mut Context,
    span: Span,
) -> Term {
    let names: Rc<[Name]> = fields.iter().map(|(name, _)| name.name).collect();
    let at = walker.at(span);
    let ty = walker.derive(Goal::Select { fields: names, rest, refutable: context.refutable }, &[subject], at);
    for (name, pattern) in fields {
        let at = walker.at(name.span);
        let field = walker.derive(Goal::Field(name.name, Access::Pattern), &[ty], at);
        subpattern(walker, PathStep { ty, variant: None, field: name.name }, *pattern, field, context);
    }
    ty
}

/// Requires that a pattern of type `ty` can take the subject apart.
fn fits(walker: &mut Walker, ty: Term, subject: Term, context: &Context, span: Span) {
    if context.refutable {
        let at = walker.at(span);
        walker.require(Goal::Matches, &[ty, subject], &[], at);
    } else {
        walker.convert(subject, ty, span, None);
    }
}

fn subpattern(walker: &mut Walker, step: PathStep, pattern: PatId, ty: Term, context: &mut Context) {
    context.path.push(step);
    take_apart(walker, pattern, ty, context);
    context.path.pop();
}

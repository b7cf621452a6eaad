//! Patterns.

use std::rc::Rc;

use dino_arena::{Name, deep};
use dino_diagnostics::{Code, Diagnostic, Span};
use dino_hir::Role;
use dino_nir::{
    Arm, BinaryOp, Constructor, DefId, ExprId, ExprKind, Ident, LocalId, PatId, PatKind, TypeId, VariantPath,
    VariantShape,
};

use super::flow::Test;
use super::usage::is_irrefutable;
use super::{CheckKind, Walker};
use crate::solve::{Access, Goal, Refinement, wrong_count};
use crate::types::{Head, Term, Terms};

/// Whether a variable's type is written, or may gain nil by being a walker.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    Exact,
    Inferred,
}

/// What the arms of a `match` have left for the next.
pub struct Cases {
    whole: Term,
    remaining: Term,
    /// The places in the subject where an arm has taken every nil.
    never_nil: Vec<Path>,
}

/// The way from a subject to one of its parts: at each step the variant, if any, and the field.
type Path = Vec<(Option<DefId>, Name)>;

struct Context<'a> {
    refutable: bool,
    binding: Binding,
    path: Path,
    never_nil: &'a [Path],
    /// The variables that an earlier alternative has bound.
    bound: Vec<LocalId>,
}

impl Walker<'_, '_> {
    pub(super) fn irrefutable(&mut self, pattern: PatId, subject: Term, binding: Binding) {
        if !is_irrefutable(self.code, pattern) {
            self.check(CheckKind::Irrefutable(pattern), &[subject], self.code.pats[pattern].span);
        }
        self.pattern(pattern, subject, &mut Context::new(false, binding, &[]));
    }

    /// For `if let` and the like, which bind no nil: neither the value, nor an element of a tuple written there.
    pub(super) fn refutable(&mut self, pattern: PatId, subject: Term, value: ExprId) {
        let mut never_nil = vec![Path::new()];
        if let ExprKind::Tuple(elements) = &self.code.exprs[value].kind {
            never_nil.extend((0..elements.len()).map(|position| vec![(None, position_name(position))]));
        }
        self.pattern(pattern, subject, &mut Context::new(true, Binding::Inferred, &never_nil));
    }

    pub(super) fn begin_cases(&mut self, subject: ExprId, whole: Term, arms: &[Arm]) -> Cases {
        // A parameter that is matched only against one enum's variants can be nothing but that enum.
        let is_open_param = self.as_local(subject).is_some_and(|local| self.params.contains(&local))
            && self.infer.store.as_var(self.infer.store.resolve(whole)).is_some_and(|var| !var.patient);
        let mut enums =
            arms.iter().map(|arm| self.variant_of(arm.pattern).and_then(|it| self.infer.names.def(it).parent));
        if is_open_param
            && let Some(Some(first)) = enums.next()
            && enums.all(|other| other == Some(first))
        {
            let ty = self.open_named(first, self.span(subject));
            self.convert(whole, ty, self.span(subject), None);
        }
        Cases { whole, remaining: whole, never_nil: Vec::new() }
    }

    /// Walks an arm's pattern, and gives the guard under which the later arms are tried.
    pub(super) fn arm_pattern(&mut self, arm: &Arm, cases: &mut Cases) -> Term {
        let mut later = self.flow.guard;
        let mut context = Context::new(true, Binding::Inferred, &cases.never_nil);
        match self.code.pats[arm.pattern].kind {
            PatKind::Typed { pattern, ty } => {
                let test = self.typed(arm.pattern, pattern, ty, [cases.remaining, cases.whole], &mut context);
                if arm.guard.is_none()
                    && is_irrefutable(self.code, pattern)
                    && self.infer.store.is_unknown(test.no_guard)
                {
                    (cases.remaining, later) = (test.no, test.no_guard);
                }
            }
            PatKind::Bind(_) | PatKind::Wildcard => self.pattern(arm.pattern, cases.remaining, &mut context),
            _ => self.pattern(arm.pattern, cases.whole, &mut context),
        }
        if arm.guard.is_none() {
            self.nil_paths(arm.pattern, &mut Path::new(), &mut cases.never_nil);
        }
        later
    }

    fn pattern(&mut self, pattern: PatId, subject: Term, context: &mut Context) {
        let span = self.code.pats[pattern].span;
        self.tables.pats[pattern] = deep(|| match &self.code.pats[pattern].kind {
            PatKind::Error(locals) => {
                locals.iter().for_each(|local| self.tables.locals[*local] = Term::ERROR);
                Term::ERROR
            }
            PatKind::Wildcard => self.without_excluded_nil(subject, context, span),
            PatKind::Bind(local) => {
                let ty = self.without_excluded_nil(subject, context, span);
                self.bind(*local, ty, context, span);
                ty
            }
            PatKind::Nil => {
                let at = self.at(span);
                self.derive(Goal::Refine(Refinement::OnlyNil), &[subject], at)
            }
            PatKind::Value(value) => {
                let ty = self.value_pattern(*value, subject);
                if !matches!(self.code.exprs[*value].kind, ExprKind::Literal(_)) {
                    self.binary(*value, BinaryOp::Eq, [ty, ty], Role::Matches);
                }
                ty
            }
            PatKind::Range { start, end, .. } => {
                let ends: Terms = start.iter().chain(end).map(|end| self.value_pattern(*end, subject)).collect();
                let at = self.at(span);
                let ty = ends.first().copied().unwrap_or(subject);
                self.require(Goal::Equal, &[ends.last().copied().unwrap_or(ty), ty], &[], at);
                self.check(CheckKind::RangePattern, &[ty], span);
                ty
            }
            PatKind::Tuple(elements) => self.tuple_pattern(elements, subject, context, span),
            PatKind::Variant { path, fields, rest } => {
                self.variant_pattern(*path, fields.as_deref(), *rest, subject, context, span)
            }
            PatKind::Fields { constructor: Some(constructor), fields, rest } => {
                self.struct_pattern(*constructor, fields, *rest, subject, context, span)
            }
            PatKind::Fields { constructor: None, fields, rest } => {
                self.record_pattern(fields, *rest, subject, context, span)
            }
            PatKind::Typed { pattern: inner, ty } => self.typed(pattern, *inner, *ty, [subject; 2], context).yes,
            PatKind::Or(alternatives) => {
                let (before, mut after) = (self.flow.clone(), None);
                for alternative in alternatives {
                    self.flow = before.clone();
                    self.pattern(*alternative, subject, context);
                    after.take().into_iter().for_each(|other| self.merge_in(other, span));
                    after = Some(self.flow.clone());
                }
                subject
            }
        });
    }

    fn without_excluded_nil(&mut self, subject: Term, context: &Context, span: Span) -> Term {
        if !context.never_nil.contains(&context.path) {
            return subject;
        }
        let at = self.at(span);
        self.derive(Goal::Refine(Refinement::WithoutNil), &[subject], at)
    }

    fn bind(&mut self, local: LocalId, ty: Term, context: &mut Context, span: Span) {
        if context.bound.contains(&local) {
            return self.convert(ty, self.tables.locals[local], span, Some(self.code.locals[local].span));
        }
        context.bound.push(local);
        self.infer.store.mark(ty, |literal| literal.firm |= literal.literal.is_some());
        self.tables.locals[local] = ty;
        if context.binding == Binding::Inferred && self.is_walker(local) {
            self.tables.locals[local] = self.first_value(ty, true, span);
            self.note_assignment(local, ty, span);
        }
    }

    /// Requires that a pattern of type `ty` can take the subject apart.
    fn fits(&mut self, ty: Term, subject: Term, context: &Context, span: Span) {
        if context.refutable {
            let at = self.at(span);
            self.require(Goal::Matches, &[ty, subject], &[], at);
        } else {
            self.convert(subject, ty, span, None);
        }
    }

    fn subpattern(&mut self, step: (Option<DefId>, Name), pattern: PatId, ty: Term, context: &mut Context) {
        context.path.push(step);
        self.pattern(pattern, ty, context);
        context.path.pop();
    }

    fn value_pattern(&mut self, value: ExprId, subject: Term) -> Term {
        // A literal takes its type from the subject, and a subject that leaves has none to give.
        if matches!(self.code.exprs[value].kind, ExprKind::Literal(_))
            && self.infer.store.resolve(subject) == Term::NEVER
        {
            return Term::NEVER;
        }
        let (ty, at) = (self.infer_expr(value), self.at(self.span(value)));
        self.require(Goal::Matches, &[ty, subject], &[], at);
        ty
    }

    fn tuple_pattern(&mut self, elements: &[PatId], subject: Term, context: &mut Context, span: Span) -> Term {
        let parts: Terms = elements.iter().map(|_| self.infer.store.patient()).collect();
        let ty = self.infer.store.con(Head::Tuple, parts.iter().copied());
        let at = self.at(span);
        self.require(Goal::Destructure { refutable: context.refutable }, &[ty, subject], &parts, at);
        for (position, (element, part)) in elements.iter().zip(parts).enumerate() {
            self.subpattern((None, position_name(position)), *element, part, context);
        }
        ty
    }

    fn variant_pattern(
        &mut self,
        path: VariantPath,
        patterns: Option<&[PatId]>,
        rest: Option<u32>,
        subject: Term,
        context: &mut Context,
        span: Span,
    ) -> Term {
        let written = if patterns.is_some() { VariantShape::Tuple } else { VariantShape::Unit };
        let (shaped, patterns) = (self.variant_written_as(path, Some(written), span), patterns.unwrap_or_default());
        let fields = shaped.as_ref().map(|shaped| self.field_types(shaped)).unwrap_or_default();
        let skipped = fields.len().checked_sub(patterns.len()).filter(|skipped| *skipped == 0 || rest.is_some());
        let (Some(shaped), Some(skipped)) = (&shaped, skipped) else {
            if let Some(shaped) = shaped {
                let at = self.at(span);
                self.error(wrong_count(&format!("`{}`", self.shaped_name(&shaped)), fields.len(), patterns.len(), at));
            }
            patterns.iter().for_each(|pattern| self.pattern(*pattern, Term::ERROR, context));
            return Term::ERROR;
        };
        self.fits(shaped.ty, subject, context, span);
        for (written, pattern) in (0..).zip(patterns) {
            let position = written as usize + if rest.is_some_and(|rest| written >= rest) { skipped } else { 0 };
            self.subpattern((Some(path.def), position_name(position)), *pattern, fields[position], context);
        }
        shaped.ty
    }

    fn struct_pattern(
        &mut self,
        constructor: Constructor,
        fields: &[(Ident, PatId)],
        rest: bool,
        subject: Term,
        context: &mut Context,
        span: Span,
    ) -> Term {
        let shaped = self.constructor(constructor, span);
        shaped.iter().for_each(|shaped| self.fits(shaped.ty, subject, context, span));
        let variant = if let Constructor::Variant(path) = constructor { Some(path.def) } else { None };
        let mut all_exist = true;
        for (name, pattern) in fields {
            let field = shaped.as_ref().and_then(|shaped| self.declared_field(shaped, *name));
            all_exist &= field.is_some();
            self.subpattern((variant, name.name), *pattern, field.map_or(Term::ERROR, |(ty, _)| ty), context);
        }
        let Some(shaped) = shaped.filter(|_| all_exist) else { return Term::ERROR };
        if let Some(unnamed) = self.unnamed_fields(&shaped, fields).filter(|_| !rest) {
            let diagnostic = Diagnostic::error(Code::TypeMismatch, format!("the pattern leaves out {unnamed}"));
            self.error(diagnostic.label(span, "not every field is named").help("end the pattern with `..`"));
        }
        shaped.ty
    }

    fn record_pattern(
        &mut self,
        fields: &[(Ident, PatId)],
        rest: bool,
        subject: Term,
        context: &mut Context,
        span: Span,
    ) -> Term {
        let names: Rc<[Name]> = fields.iter().map(|(name, _)| name.name).collect();
        let at = self.at(span);
        let ty = self.derive(Goal::Select { fields: names, rest, refutable: context.refutable }, &[subject], at);
        for (name, pattern) in fields {
            let at = self.at(name.span);
            let field = self.derive(Goal::Field(name.name, Access::Pattern), &[ty], at);
            self.subpattern((None, name.name), *pattern, field, context);
        }
        ty
    }

    /// `subjects` are what earlier arms have left of the subject, and all of it.
    fn typed(&mut self, whole: PatId, inner: PatId, ty: TypeId, subjects: [Term; 2], context: &mut Context) -> Test {
        let (tested, span) = (self.lower(ty), self.code.pats[whole].span);
        let test = self.test(subjects[0], tested, span);
        // A generic function may be used at types that leave the arm dead; elsewhere that is a mistake.
        if self.is_surely_live() && self.infer.store.resolve(test.yes_guard) == Term::DEAD && subjects[0] == subjects[1]
        {
            let at = self.at(span);
            self.require(Goal::Matches, &[tested, subjects[1]], &[], at);
        }
        self.flow.guard = test.yes_guard;
        let binding = std::mem::replace(&mut context.binding, Binding::Exact);
        self.pattern(inner, test.yes, context);
        context.binding = binding;
        self.tables.pats[whole] = test.yes;
        test
    }

    fn variant_of(&self, pattern: PatId) -> Option<DefId> {
        match self.code.pats[pattern].kind {
            PatKind::Variant { path, .. } | PatKind::Fields { constructor: Some(Constructor::Variant(path)), .. } => {
                Some(path.def)
            }
            _ => None,
        }
    }

    /// Adds the places at which the pattern takes every nil, whatever the rest of the subject is.
    fn nil_paths(&self, pattern: PatId, path: &mut Path, found: &mut Vec<Path>) {
        let numbered =
            |parts: &[PatId]| parts.iter().enumerate().map(|(position, it)| (position_name(position), *it)).collect();
        let parts: Vec<(Name, PatId)> = match &self.code.pats[pattern].kind {
            PatKind::Nil => return found.push(path.clone()),
            PatKind::Or(alternatives) => {
                return alternatives.iter().for_each(|it| deep(|| self.nil_paths(*it, path, found)));
            }
            PatKind::Tuple(parts) | PatKind::Variant { fields: Some(parts), rest: None, .. } => numbered(parts),
            PatKind::Fields { fields, .. } => fields.iter().map(|(name, it)| (name.name, *it)).collect(),
            _ => return,
        };
        let mut tested = parts
            .into_iter()
            .filter(|(_, it)| !matches!(self.code.pats[*it].kind, PatKind::Wildcard | PatKind::Bind(_)));
        if let (Some((name, part)), None) = (tested.next(), tested.next()) {
            path.push((self.variant_of(pattern), name));
            deep(|| self.nil_paths(part, path, found));
            path.pop();
        }
    }
}

impl<'a> Context<'a> {
    fn new(refutable: bool, binding: Binding, never_nil: &'a [Path]) -> Self {
        Context { refutable, binding, path: Path::new(), never_nil, bound: Vec::new() }
    }
}

fn position_name(position: usize) -> Name {
    position.to_string().into()
}

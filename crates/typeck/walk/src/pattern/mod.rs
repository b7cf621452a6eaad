//! Gives each pattern a type, and binds its variables.

mod compound;

use std::collections::BTreeMap;

use dino_arena::deep;
use dino_diagnostics::Span;
use dino_hir::Role;
use dino_nir::{Arm, BinaryOp, ExprId, ExprKind, LocalId, PatId, PatKind, TypeId};
use dino_solver::{Goal, Refinement};
use dino_types::{Term, Terms};

use self::compound::{list_pattern, record_pattern, struct_pattern, tuple_pattern, variant_pattern};
use crate::flow::Test;
use crate::nil_arms::{NeverNil, PathStep};
use crate::walker::Walker;
use crate::{expr, flow, forms, sinks, variables, written};

/// Whether a variable's type is written, or may gain nil by being a [cursor](variables::is_cursor).
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    Exact,
    Inferred,
}

/// What the arms of a `match` have left for the next.
pub struct Cases {
    whole: Term,
    remaining: Term,
    never_nil: NeverNil,
}

struct Context<'a> {
    refutable: bool,
    binding: Binding,
    path: Vec<PathStep>,
    never_nil: &'a NeverNil,
    /// Inside an alternative, what it binds. The variables get their types when all the alternatives are known.
    in_alternative: Option<Vec<Bound>>,
}

/// A variable, and the type of the part that one pattern binds it to.
#[derive(Clone, Copy)]
struct Bound {
    local: LocalId,
    ty: Term,
    binding: Binding,
    span: Span,
}

pub fn irrefutable(walker: &mut Walker, pattern: PatId, subject: Term, binding: Binding) {
    if !forms::is_irrefutable(walker.code, pattern) {
        walker.tables.must_match.push((pattern, [subject, walker.flow.guard]));
    }
    take_apart(walker, pattern, subject, &mut Context::new(false, binding, &NeverNil::default()));
}

/// For `if let` and the like.
pub fn refutable(walker: &mut Walker, pattern: PatId, subject: Term, value: ExprId) {
    let never_nil = NeverNil::in_condition(walker.code, value);
    take_apart(walker, pattern, subject, &mut Context::new(true, Binding::Inferred, &never_nil));
}

pub fn begin_cases(walker: &mut Walker, subject: ExprId, whole: Term, arms: &[Arm]) -> Cases {
    // A parameter that is matched only against one enum's variants, or only against lists, can be nothing else.
    let is_open_param = forms::as_local(walker.code, subject).is_some_and(|local| walker.variables.is_param(local))
        && walker.solver.store.as_var(walker.solver.store.resolve(whole)).is_some_and(|var| !var.patient);
    let mut enums = arms
        .iter()
        .map(|arm| forms::variant_of(walker.code, arm.pattern).and_then(|it| walker.solver.names.def(it).parent));
    if is_open_param
        && let Some(Some(first)) = enums.next()
        && enums.all(|other| other == Some(first))
    {
        let ty = written::open_named(walker, first, walker.span(subject));
        walker.convert(whole, ty, walker.span(subject), None);
    }
    let is_list = |arm: &Arm| matches!(walker.code.pats[arm.pattern].kind, PatKind::List { .. });
    if is_open_param && !arms.is_empty() && arms.iter().all(is_list) {
        let element = walker.solver.store.fresh();
        let ty = walker.solver.store.con(walker.solver.lang.list, [element]);
        walker.convert(whole, ty, walker.span(subject), None);
    }
    Cases { whole, remaining: whole, never_nil: NeverNil::default() }
}

/// Walks an arm's pattern, and gives the guard under which the later arms are tried.
pub fn arm_pattern(walker: &mut Walker, arm: &Arm, cases: &mut Cases) -> Term {
    let mut later = walker.flow.guard;
    let mut context = Context::new(true, Binding::Inferred, &cases.never_nil);
    match walker.code.pats[arm.pattern].kind {
        PatKind::Typed { pattern, ty } => {
            let test = typed(walker, arm.pattern, pattern, ty, [cases.remaining, cases.whole], &mut context);
            if arm.guard.is_none()
                && forms::is_irrefutable(walker.code, pattern)
                && walker.solver.store.is_unknown(test.no_guard)
            {
                (cases.remaining, later) = (test.no, test.no_guard);
            }
        }
        PatKind::Bind(_) | PatKind::Wildcard => take_apart(walker, arm.pattern, cases.remaining, &mut context),
        _ => take_apart(walker, arm.pattern, cases.whole, &mut context),
    }
    if arm.guard.is_none() {
        cases.never_nil.add_taken_by(walker, arm.pattern, &mut Vec::new());
    }
    later
}

fn take_apart(walker: &mut Walker, pattern: PatId, subject: Term, context: &mut Context) {
    let span = walker.code.pats[pattern].span;
    walker.tables.pats[pattern] = deep(|| match &walker.code.pats[pattern].kind {
        PatKind::Error(locals) => {
            locals.iter().for_each(|local| walker.tables.locals[*local] = Term::ERROR);
            Term::ERROR
        }
        PatKind::Wildcard => context.never_nil.narrow(walker, &context.path, subject, span),
        PatKind::Bind(local) => {
            let ty = context.never_nil.narrow(walker, &context.path, subject, span);
            bind(walker, Bound { local: *local, ty, binding: context.binding, span }, context);
            ty
        }
        PatKind::Nil => {
            let at = walker.at(span);
            walker.derive(Goal::Refine(Refinement::OnlyNil), &[subject], at)
        }
        PatKind::Value(value) => {
            let ty = value_pattern(walker, *value, subject);
            if !matches!(walker.code.exprs[*value].kind, ExprKind::Literal(_)) {
                expr::binary(walker, *value, BinaryOp::Eq, [ty, ty], Role::Matches);
            }
            ty
        }
        PatKind::Range { start, end, .. } => {
            let ends: Terms = start.iter().chain(end).map(|end| value_pattern(walker, *end, subject)).collect();
            let at = walker.at(span);
            let ty = ends.first().copied().unwrap_or(subject);
            walker.require(Goal::Equal, &[ends.last().copied().unwrap_or(ty), ty], &[], at);
            ty
        }
        PatKind::Tuple(elements) => tuple_pattern(walker, elements, subject, context, span),
        PatKind::List { elements, rest } => list_pattern(walker, elements, *rest, subject, context, span),
        PatKind::Variant { path, fields, rest } => {
            variant_pattern(walker, *path, fields.as_deref(), *rest, subject, context, span)
        }
        PatKind::Fields { constructor: Some(constructor), fields, rest } => {
            struct_pattern(walker, *constructor, fields, *rest, subject, context, span)
        }
        PatKind::Fields { constructor: None, fields, rest } => {
            record_pattern(walker, fields, *rest, subject, context, span)
        }
        PatKind::Typed { pattern: inner, ty } => typed(walker, pattern, *inner, *ty, [subject; 2], context).yes,
        PatKind::Or(alternatives) => {
            any_of(walker, alternatives, subject, context, span);
            subject
        }
    });
}

/// Each variable has the join of the types that the alternatives bind it to, leaving out those that are dead.
fn any_of(walker: &mut Walker, alternatives: &[PatId], subject: Term, context: &mut Context, span: Span) {
    let (before, mut after, outer) = (walker.flow.clone(), None, context.in_alternative.take());
    let mut variables: BTreeMap<LocalId, Vec<(Bound, Term)>> = BTreeMap::new();
    for alternative in alternatives {
        (walker.flow, context.in_alternative) = (before.clone(), Some(Vec::new()));
        take_apart(walker, *alternative, subject, context);
        if !walker.is_surely_live() {
            walker.tables.alternative_guards.push((*alternative, walker.flow.guard));
        }
        for bound in context.in_alternative.take().unwrap_or_default() {
            variables.entry(bound.local).or_default().push((bound, walker.flow.guard));
        }
        after.take().into_iter().for_each(|other| flow::merge_in(walker, other, span));
        after = Some(walker.flow.clone());
    }
    context.in_alternative = outer;
    for sources in variables.into_values() {
        let (first, guard) = (sources[0].0, walker.flow.guard);
        let ty = sinks::joined(walker, span, |walker, sink| {
            for (bound, its_guard) in sources {
                walker.flow.guard = its_guard;
                sinks::feed(walker, bound.ty, bound.span, sink);
            }
            walker.flow.guard = guard;
        });
        bind(walker, Bound { ty, ..first }, context);
    }
}

fn bind(walker: &mut Walker, bound: Bound, context: &mut Context) {
    if let Some(in_alternative) = &mut context.in_alternative {
        return in_alternative.push(bound);
    }
    let Bound { local, ty, binding, span } = bound;
    walker.solver.store.mark(ty, |literal| literal.firm |= literal.literal.is_some());
    walker.tables.locals[local] = ty;
    if binding == Binding::Inferred && variables::is_cursor(walker, local) {
        walker.tables.locals[local] = variables::first_value(walker, ty, true, span);
        flow::note_assignment(walker, local, ty, span);
    }
}

fn value_pattern(walker: &mut Walker, value: ExprId, subject: Term) -> Term {
    // A literal takes its type from the subject, and a subject that leaves has none to give.
    if matches!(walker.code.exprs[value].kind, ExprKind::Literal(_))
        && walker.solver.store.resolve(subject) == Term::NEVER
    {
        return Term::NEVER;
    }
    let (ty, at) = (expr::infer_expr(walker, value), walker.at(walker.span(value)));
    walker.require(Goal::Matches, &[ty, subject], &[], at);
    ty
}

/// `subjects` are what earlier arms have left of the subject, and all of it.
fn typed(
    walker: &mut Walker,
    whole: PatId,
    inner: PatId,
    ty: TypeId,
    subjects: [Term; 2],
    context: &mut Context,
) -> Test {
    let (tested, span) = (written::lower(walker, ty), walker.code.pats[whole].span);
    let test = flow::test(walker, subjects[0], tested, span);
    // A generic function may be used at types that leave the arm dead; elsewhere that is a mistake.
    if walker.is_surely_live()
        && walker.solver.store.resolve(test.yes_guard) == Term::DEAD
        && subjects[0] == subjects[1]
    {
        let at = walker.at(span);
        walker.require(Goal::Matches, &[tested, subjects[1]], &[], at);
    }
    if let PatKind::Bind(local) = walker.code.pats[inner].kind {
        walker.variables.note_tested(local, subjects[0]);
    }
    walker.flow.guard = test.yes_guard;
    let binding = std::mem::replace(&mut context.binding, Binding::Exact);
    take_apart(walker, inner, test.yes, context);
    context.binding = binding;
    walker.tables.pats[whole] = test.yes;
    test
}

impl<'a> Context<'a> {
    fn new(refutable: bool, binding: Binding, never_nil: &'a NeverNil) -> Self {
        Context { refutable, binding, path: Vec::new(), never_nil, in_alternative: None }
    }
}

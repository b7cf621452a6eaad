//! Expressions that branch, loop or leave.

use dino_diagnostics::{Code, Diagnostic, Span};
use dino_nir::{Arm, Closure, ExprId, ExprKind, LangItem, LoopId, PatKind, Statement};
use dino_solver::messages::UnitSource;
use dino_solver::{Goal, How, Refinement, Target};
use dino_types::{Term, Terms};

use crate::flow::Flow;
use crate::pattern::Binding;
use crate::sinks::Sink;
use crate::tuple_arms::TupleArms;
use crate::walker::Walker;
use crate::{conditions, expr, flow, forms, insist, literals, paths, pattern, script, sinks, variables, written};

/// Those around the present point, within its function or closure.
#[derive(Default)]
pub struct Loops(Vec<Loop>);

struct Loop {
    id: LoopId,
    /// Absent for `while` and `for`, which have no value.
    sink: Option<Sink>,
    exits: Option<Flow>,
}

/// `while`, `for`, and the expressions that leave.
#[inline(never)]
pub fn infer_control(walker: &mut Walker, expr: ExprId) -> Term {
    let span = walker.span(expr);
    match walker.code.exprs[expr].kind {
        ExprKind::While { id, condition, known, body } => {
            enter_loop(walker, id, None, span);
            let (yes, mut no) = conditions::condition(walker, condition);
            no.reachable &= known != Some(true);
            walker.flow = yes;
            leave_loop(walker, body, Some(no), span);
        }
        ExprKind::For { id, pattern, iterable, body } => {
            let source = insist::infer_receiver(walker, iterable, "next");
            let at = walker.site(expr).with_span(walker.span(iterable));
            let item = walker.derive(Goal::Iterate, &[source], at);
            enter_loop(walker, id, None, walker.span(body));
            let done = walker.flow.clone();
            pattern::irrefutable(walker, pattern, item, Binding::Inferred);
            leave_loop(walker, body, Some(done), span);
        }
        ExprKind::Break { target, value } => leave_by_break(walker, target, value, span),
        ExprKind::Return(value) => {
            let sink = walker.sinks.result();
            sinks::send_or_unit(walker, value, span, sink);
            walker.flow.reachable = false;
        }
        _ => walker.flow.reachable = false,
    }
    if walker.flow.reachable { Term::UNIT } else { Term::NEVER }
}

/// The closure that a `defer` puts off.
pub fn deferred(walker: &mut Walker, expr: ExprId) {
    let ExprKind::Closure(inner) = &walker.code.exprs[expr].kind else { return };
    walker.enter(expr);
    walker.tables.exprs[expr] = closure(walker, inner, walker.span(expr), true);
    // The list that it goes on is a global, which the program must be seen to reach.
    let at = walker.site(expr);
    walker.require(Goal::Record(Target::Lang(LangItem::Defer), How::IMPLICIT), &[], &[], at);
}

#[inline(never)]
pub fn closure(walker: &mut Walker, closure: &Closure, span: Span, drops_value: bool) -> Term {
    closure.captures.iter().for_each(|local| variables::require_assigned(walker, *local, span, "captured"));
    let (outer, loops) = (walker.flow.clone(), std::mem::take(&mut walker.loops));
    walker.flow.forget(|local| walker.code.locals[local].reassigned);
    paths::forget_assigned(walker, None);
    let is_never_made = walker.is_never_made;
    (walker.is_never_made, walker.flow.reachable) = (is_never_made || !outer.reachable, true);
    // Its variable is still unknown unless a type is written there.
    let itself = closure.itself.filter(|local| walker.solver.store.is_unknown(walker.tables.locals[*local]));
    let itself = itself.filter(|local| !variables::is_cursor(walker, *local));
    let mut params = Terms::new();
    for (pattern, written) in &closure.params {
        let (ty, binding) = match written {
            Some(ty) => (written::lower(walker, *ty), Binding::Exact),
            None if itself.is_some() && variables::is_tested_for_nil(walker, *pattern) => {
                (walker.solver.store.open_nil(), Binding::Exact)
            }
            None => (walker.solver.store.patient(), Binding::Inferred),
        };
        if matches!(walker.code.pats[*pattern].kind, PatKind::Bind(local) if walker.code.locals[local].reassigned) {
            walker.solver.store.mark(ty, |var| var.assigned_parameter |= written.is_none());
        }
        pattern::irrefutable(walker, *pattern, ty, binding);
        params.push(ty);
    }
    let name_itself = |walker: &mut Walker, result: Term| {
        let Some(local) = itself else { return };
        let (ty, at) = (walker.solver.store.function(&params, result), walker.at(span));
        walker.solver.equate(ty, walker.tables.locals[local], at);
    };
    let result = match closure.result {
        Some(ty) => {
            let result = written::lower(walker, ty);
            name_itself(walker, result);
            sinks::function_body(walker, closure.body, Sink::Place(result, Some(walker.code.types[ty].span)));
            result
        }
        None if drops_value => {
            sinks::function_body(walker, closure.body, Sink::Discard);
            Term::UNIT
        }
        None => {
            let joined = walker.solver.store.fresh();
            walker.solver.store.mark(joined, |result| result.patient = itself.is_some());
            name_itself(walker, joined);
            let sink = sinks::open_join(walker, joined);
            sinks::function_body(walker, closure.body, sink);
            walker.flow.guard = outer.guard;
            if itself.is_some() { joined } else { literals::widenable(walker, joined, walker.span(closure.body)) }
        }
    };
    (walker.flow, walker.loops, walker.is_never_made) = (outer, loops, is_never_made);
    walker.solver.store.function(&params, result)
}

pub fn branch(walker: &mut Walker, expr: ExprId, sink: Sink) {
    let span = walker.span(expr);
    walker.enter(expr);
    let was_reachable = walker.flow.reachable;
    let mut ty = walker.sinks.type_of(sink);
    match &walker.code.exprs[expr].kind {
        ExprKind::Block { statements, tail, .. } => {
            for statement in statements {
                variables::statement(walker, statement);
                script::after_statement(walker, expr, statement);
            }
            let end = Span { start: span.end.saturating_sub(1).max(span.start), ..span };
            let last = statements.last().and_then(|it| if let Statement::Expr(last) = it { Some(*last) } else { None });
            let end = last.map_or(end, |last| walker.span(last));
            if tail.is_none() {
                let is_loop = last.is_some_and(|it| {
                    matches!(walker.code.exprs[it].kind, ExprKind::While { .. } | ExprKind::For { .. })
                });
                sinks::note_unit(walker, end, if is_loop { UnitSource::Loop } else { UnitSource::Semicolon }, sink);
            }
            sinks::send_or_unit(walker, *tail, end, sink);
            ty = if tail.is_some() { ty } else { Term::UNIT };
        }
        ExprKind::If { condition, known, then, otherwise } => {
            let (yes, mut no) = conditions::condition(walker, *condition);
            no.reachable &= *known != Some(true);
            walker.flow = yes;
            sinks::send(walker, *then, if otherwise.is_some() { sink } else { Sink::Discard });
            let after_then = std::mem::replace(&mut walker.flow, no);
            otherwise.iter().for_each(|otherwise| sinks::send(walker, *otherwise, sink));
            flow::merge_in(walker, after_then, span);
            if otherwise.is_none() {
                sinks::note_unit(walker, span, UnitSource::IfWithNoElse, sink);
                sinks::send_or_unit(walker, None, span, sink);
                ty = Term::UNIT;
            }
        }
        ExprKind::Match { subject, arms } => match_arms(walker, *subject, arms, sink, span),
        ExprKind::Loop { id, body } => {
            enter_loop(walker, *id, Some(sink), span);
            leave_loop(walker, *body, None, span);
        }
        ExprKind::Optional { value, rest } => {
            let (nilable, at) = (expr::infer_expr(walker, *value), walker.at(walker.span(*value)));
            let (start, skipped) = (walker.code.start_of_chain(*rest), walker.flow.clone());
            walker.tables.exprs[start] = walker.derive(Goal::Refine(Refinement::WithoutNil), &[nilable], at);
            sinks::send(walker, *rest, sink);
            flow::merge_in(walker, skipped, span);
            sinks::feed(walker, Term::NIL, span, sink);
        }
        ExprKind::Coalesce { value, fallback } => {
            let (nilable, at) = (expr::infer_expr(walker, *value), walker.at(walker.span(*value)));
            let present = walker.derive(Goal::Refine(Refinement::WithoutNil), &[nilable], at);
            let skipped = walker.flow.clone();
            sinks::with_fallback(walker, sink, |walker| {
                sinks::feed(walker, present, at.span, sink);
                sinks::send(walker, *fallback, sink);
            });
            flow::merge_in(walker, skipped, span);
        }
        _ => {}
    }
    walker.tables.exprs[expr] = if was_reachable && !walker.flow.reachable { Term::NEVER } else { ty };
}

#[inline(never)]
fn match_arms(walker: &mut Walker, subject: ExprId, arms: &[Arm], sink: Sink, span: Span) {
    let whole = expr::infer_expr(walker, subject);
    let mut cases = pattern::begin_cases(walker, subject, whole, arms);
    let mut after = Flow { reachable: false, ..walker.flow.clone() };
    let mut tuple_arms = TupleArms::default();
    for arm in arms {
        let mut unmatched = walker.flow.clone();
        unmatched.guard = pattern::arm_pattern(walker, arm, &mut cases);
        tuple_arms.note(walker, subject, arm);
        if let Some(guard) = arm.guard {
            if forms::may_match_twice(walker.code, arm.pattern) {
                flow::forget_assigned_within(walker, walker.span(guard));
            }
            let (yes, no) = conditions::condition(walker, guard);
            unmatched = flow::merge(walker, unmatched, no, span);
            walker.flow = yes;
        }
        sinks::send(walker, arm.value, sink);
        let done = std::mem::replace(&mut walker.flow, unmatched);
        after = flow::merge(walker, after, done, span);
    }
    walker.flow = after;
}

fn enter_loop(walker: &mut Walker, id: LoopId, sink: Option<Sink>, repeated: Span) {
    flow::forget_assigned_within(walker, repeated);
    walker.loops.0.push(Loop { id, sink, exits: None });
}

/// Walks the body, and goes on from the loop's `break`s and its ordinary end.
fn leave_loop(walker: &mut Walker, body: ExprId, ordinary_end: Option<Flow>, span: Span) {
    let endless = Flow { reachable: false, ..walker.flow.clone() };
    sinks::send(walker, body, Sink::Discard);
    walker.flow = ordinary_end.unwrap_or(endless);
    if let Some(exits) = walker.loops.0.pop().and_then(|it| it.exits) {
        flow::merge_in(walker, exits, span);
    }
}

fn leave_by_break(walker: &mut Walker, target: LoopId, value: Option<ExprId>, span: Span) {
    if let Some(index) = walker.loops.0.iter().rposition(|it| it.id == target) {
        let sink = walker.loops.0[index].sink;
        sinks::send_or_unit(walker, value, span, sink.unwrap_or(Sink::Discard));
        if sink.is_none() && value.is_some() {
            let diagnostic = Diagnostic::error(Code::TypeMismatch, "only a `loop` can be left with a value");
            walker
                .error(diagnostic.label(span, "this leaves a `while` or `for`").help("assign the value to a variable"));
        }
        let exits = walker.loops.0[index].exits.take();
        let here = walker.flow.clone();
        walker.loops.0[index].exits = Some(match exits {
            Some(exits) => flow::merge(walker, exits, here, span),
            None => here,
        });
    }
    walker.flow.reachable = false;
}

pub fn is_branching(kind: &ExprKind) -> bool {
    matches!(
        kind,
        ExprKind::Block { .. }
            | ExprKind::If { .. }
            | ExprKind::Match { .. }
            | ExprKind::Loop { .. }
            | ExprKind::Coalesce { .. }
            | ExprKind::Optional { .. }
    )
}

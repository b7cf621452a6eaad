//! Expressions that branch, loop or leave, and where their values go.

use dino_arena::deep;
use dino_diagnostics::{Code, Diagnostic, Span};
use dino_nir::{
    Arm, BinaryOp, Closure, ExprId, ExprKind, LocalId, LogicalOp, LoopId, PatId, PatKind, Statement, TypeKind, UnaryOp,
};

use super::flow::{FactKind, Flow};
use super::pattern::Binding;
use super::usage::compared_with_nil;
use super::{CheckKind, Walker};
use crate::solve::{Goal, Join, Refinement};
use crate::types::{Term, Terms};

/// Where the value of an expression goes. Branches pass it inwards, so that nested ones form one join.
#[derive(Clone, Copy)]
pub enum Sink {
    Discard,
    /// A place of this type, which it has because of that span.
    Place(Term, Option<Span>),
    Join(usize),
}

pub struct OpenJoin {
    target: Term,
    /// Each source, then its guard.
    inputs: Terms,
    spans: Vec<Span>,
}

pub struct Loop {
    id: LoopId,
    /// Absent for `while` and `for`, which have no value.
    sink: Option<Sink>,
    exits: Option<Flow>,
}

impl Walker<'_, '_> {
    pub(super) fn open_join(&mut self, target: Term) -> Sink {
        self.joins.push(OpenJoin { target, inputs: Terms::new(), spans: Vec::new() });
        Sink::Join(self.joins.len() - 1)
    }

    /// The one type of what `walk` puts in the sink that it is given.
    pub(super) fn joined(&mut self, span: Span, walk: impl FnOnce(&mut Self, Sink)) -> Term {
        let (target, guard) = (self.infer.store.fresh(), self.flow.guard);
        let sink = self.open_join(target);
        walk(self, sink);
        self.close_join(guard, span);
        target
    }

    pub(super) fn function_body(&mut self, body: ExprId, sink: Sink) {
        let guard = self.flow.guard;
        self.results.push(sink);
        self.send(body, sink);
        self.results.pop();
        if let Sink::Join(_) = sink {
            self.close_join(guard, self.span(body));
        }
    }

    /// Walks an expression whose value goes to `sink`.
    pub(super) fn send(&mut self, expr: ExprId, sink: Sink) {
        if is_branching(&self.code.exprs[expr].kind) {
            return deep(|| self.branch(expr, sink));
        }
        let expected = if let Sink::Place(ty, _) = sink { Some(ty) } else { None };
        let ty = self.infer_expecting(expr, expected);
        self.feed(ty, self.span(expr), sink);
    }

    pub(super) fn feed(&mut self, ty: Term, span: Span, sink: Sink) {
        match sink {
            _ if ty == Term::NEVER => {}
            Sink::Discard => {}
            Sink::Place(place, because) => self.convert(ty, place, span, because),
            Sink::Join(index) => {
                self.joins[index].inputs.extend([ty, self.flow.guard]);
                self.joins[index].spans.push(span);
            }
        }
    }

    /// The flows in which a `bool` expression is true and false.
    pub(super) fn condition(&mut self, expr: ExprId) -> (Flow, Flow) {
        let (code, span) = (self.code, self.span(expr));
        if !is_test(code, expr) {
            self.send(expr, Sink::Place(Term::BOOL, None));
            return (self.flow.clone(), self.flow.clone());
        }
        self.enter(expr);
        self.tables.exprs[expr] = Term::BOOL;
        deep(|| match code.exprs[expr].kind {
            ExprKind::Unary { op, operand } => {
                let at = self.site(expr);
                self.require(Goal::Unary(op), &[Term::BOOL], &[Term::BOOL], at);
                let (yes, no) = self.condition(operand);
                (no, yes)
            }
            ExprKind::Logical { op, left, right } => {
                let (yes, no) = self.condition(left);
                let (onward, decided) = if op == LogicalOp::And { (yes, no) } else { (no, yes) };
                self.flow = onward;
                let (yes, no) = self.condition(right);
                if op == LogicalOp::And {
                    (yes, self.merge(decided, no, span))
                } else {
                    (self.merge(decided, yes, span), no)
                }
            }
            ExprKind::Binary { op, left, right } => {
                self.infer_expr(left);
                self.infer_expr(right);
                let local = compared_with_nil(code, op, left, right).and_then(|operand| self.as_local(operand));
                self.split(local, [FactKind::Nil(op == BinaryOp::Eq), FactKind::Nil(op != BinaryOp::Eq)], span)
            }
            ExprKind::Is { value, ty } => {
                let (subject, tested, local) = (self.infer_expr(value), self.lower(ty), self.as_local(value));
                self.tables.tested.push((ty, tested));
                if let TypeKind::Nil = code.types[ty].kind {
                    return self.split(local, [FactKind::Nil(true), FactKind::Nil(false)], span);
                }
                let test = self.test(subject, tested, span);
                let (mut yes, mut no) = self.split(local, [FactKind::Is(test.yes), FactKind::Is(test.no)], span);
                (yes.guard, no.guard) = (test.yes_guard, test.no_guard);
                (yes, no)
            }
            ExprKind::Let { pattern, value } => {
                let subject = self.infer_expr(value);
                let no = self.flow.clone();
                self.refutable(pattern, subject, value);
                (self.flow.clone(), no)
            }
            _ => (self.flow.clone(), self.flow.clone()),
        })
    }

    /// `while`, `for`, and the expressions that leave.
    pub(super) fn infer_control(&mut self, expr: ExprId) -> Term {
        let span = self.span(expr);
        match self.code.exprs[expr].kind {
            ExprKind::While { id, condition, known, body } => {
                self.enter_loop(id, None, span);
                let (yes, mut no) = self.condition(condition);
                no.reachable &= known != Some(true);
                self.flow = yes;
                self.leave_loop(body, Some(no), span);
            }
            ExprKind::For { id, pattern, iterable, body } => {
                let source = self.infer_expr(iterable);
                let at = self.site(expr).with_span(self.span(iterable));
                let item = self.derive(Goal::Iterate, &[source], at);
                self.enter_loop(id, None, self.span(body));
                let done = self.flow.clone();
                self.irrefutable(pattern, item, Binding::Inferred);
                self.leave_loop(body, Some(done), span);
            }
            ExprKind::Break { target, value } => self.leave_by_break(target, value, span),
            ExprKind::Return(value) => {
                let sink = self.results.last().copied().unwrap_or(Sink::Discard);
                self.send_or_unit(value, span, sink);
                self.flow.reachable = false;
            }
            _ => self.flow.reachable = false,
        }
        if self.flow.reachable { Term::UNIT } else { Term::NEVER }
    }

    pub(super) fn closure(&mut self, closure: &Closure, span: Span) -> Term {
        closure.captures.iter().for_each(|local| self.require_assigned(*local, span, "captured"));
        let (outer, loops) = (self.flow.clone(), std::mem::take(&mut self.loops));
        self.flow.forget(|local| self.code.locals[local].reassigned);
        self.flow.reachable = true;
        let mut params = Terms::new();
        for (pattern, written) in &closure.params {
            let (ty, binding) = match written {
                Some(ty) => (self.lower(*ty), Binding::Exact),
                None => (self.infer.store.patient(), Binding::Inferred),
            };
            self.irrefutable(*pattern, ty, binding);
            params.push(ty);
        }
        let result = match closure.result {
            Some(ty) => {
                let result = self.lower(ty);
                self.function_body(closure.body, Sink::Place(result, Some(self.code.types[ty].span)));
                result
            }
            None => {
                let joined = self.infer.store.fresh();
                let sink = self.open_join(joined);
                self.function_body(closure.body, sink);
                self.flow.guard = outer.guard;
                self.widenable(joined, self.span(closure.body))
            }
        };
        (self.flow, self.loops) = (outer, loops);
        self.infer.store.function(&params, result)
    }

    pub(super) fn as_local(&self, expr: ExprId) -> Option<LocalId> {
        super::usage::as_local(self.code, expr)
    }

    fn close_join(&mut self, guard: Term, span: Span) {
        let Some(OpenJoin { target, inputs, spans }) = self.joins.pop() else { return };
        let store = &self.infer.store;
        if let [source, source_guard] = inputs[..]
            && source_guard == guard
            && store.is_unknown(target)
            && ![Term::NIL, store.resolve(target)].contains(&store.resolve(source))
            && self.infer.store.unify(source, target, spans[0]).is_ok()
        {
            return self.infer.propagate();
        }
        let at = crate::solve::Origin { guard, ..self.at(span) };
        self.require(Goal::Join(Join { spans: spans.into(), known: 0 }), &inputs, &[target], at);
    }

    fn branch(&mut self, expr: ExprId, sink: Sink) {
        let span = self.span(expr);
        self.enter(expr);
        let was_reachable = self.flow.reachable;
        let mut ty = match sink {
            Sink::Discard => Term::UNIT,
            Sink::Place(ty, _) => ty,
            Sink::Join(index) => self.joins[index].target,
        };
        match &self.code.exprs[expr].kind {
            ExprKind::Block { statements, tail, .. } => {
                statements.iter().for_each(|statement| self.statement(statement));
                let end = Span { start: span.end.saturating_sub(1).max(span.start), ..span };
                let last =
                    statements.last().and_then(|it| if let Statement::Expr(last) = it { Some(*last) } else { None });
                self.send_or_unit(*tail, last.map_or(end, |last| self.span(last)), sink);
                ty = if tail.is_some() { ty } else { Term::UNIT };
            }
            ExprKind::If { condition, known, then, otherwise } => {
                let (yes, mut no) = self.condition(*condition);
                no.reachable &= *known != Some(true);
                self.flow = yes;
                self.send(*then, if otherwise.is_some() { sink } else { Sink::Discard });
                let after_then = std::mem::replace(&mut self.flow, no);
                otherwise.iter().for_each(|otherwise| self.send(*otherwise, sink));
                self.merge_in(after_then, span);
                if otherwise.is_none() {
                    self.send_or_unit(None, span, sink);
                    ty = Term::UNIT;
                }
            }
            ExprKind::Match { subject, arms } => self.match_arms(*subject, arms, sink, span),
            ExprKind::Loop { id, body } => {
                self.enter_loop(*id, Some(sink), span);
                self.leave_loop(*body, None, span);
            }
            ExprKind::Coalesce { value, fallback } => {
                let (nilable, at) = (self.infer_expr(*value), self.at(self.span(*value)));
                let present = self.derive(Goal::Refine(Refinement::WithoutNil), &[nilable], at);
                self.feed(present, at.span, sink);
                let skipped = self.flow.clone();
                self.send(*fallback, sink);
                self.merge_in(skipped, span);
            }
            _ => {}
        }
        self.tables.exprs[expr] = if was_reachable && !self.flow.reachable { Term::NEVER } else { ty };
    }

    fn send_or_unit(&mut self, value: Option<ExprId>, span: Span, sink: Sink) {
        match value {
            Some(value) => self.send(value, sink),
            None if self.flow.reachable => self.feed(Term::UNIT, span, sink),
            None => {}
        }
    }

    fn match_arms(&mut self, subject: ExprId, arms: &[Arm], sink: Sink, span: Span) {
        let whole = self.infer_expr(subject);
        let patterns: Vec<PatId> = arms.iter().filter(|arm| arm.guard.is_none()).map(|arm| arm.pattern).collect();
        let is_broken = arms.iter().any(|arm| matches!(self.code.pats[arm.pattern].kind, PatKind::Error(_)));
        if !is_broken {
            self.check(CheckKind::Arms(patterns), &[whole], Span { end: self.span(subject).end, ..span });
        }
        let mut cases = self.begin_cases(subject, whole, arms);
        let mut after = Flow { reachable: false, ..self.flow.clone() };
        for arm in arms {
            let mut unmatched = self.flow.clone();
            unmatched.guard = self.arm_pattern(arm, &mut cases);
            if let Some(guard) = arm.guard {
                let (yes, no) = self.condition(guard);
                unmatched = self.merge(unmatched, no, span);
                self.flow = yes;
            }
            self.send(arm.value, sink);
            let done = std::mem::replace(&mut self.flow, unmatched);
            after = self.merge(after, done, span);
        }
        self.flow = after;
    }

    fn enter_loop(&mut self, id: LoopId, sink: Option<Sink>, repeated: Span) {
        self.flow.forget(|local| self.usage.is_assigned_within(local, repeated));
        self.loops.push(Loop { id, sink, exits: None });
    }

    /// Walks the body, and goes on from the loop's `break`s and its ordinary end.
    fn leave_loop(&mut self, body: ExprId, ordinary_end: Option<Flow>, span: Span) {
        let endless = Flow { reachable: false, ..self.flow.clone() };
        self.send(body, Sink::Discard);
        self.flow = ordinary_end.unwrap_or(endless);
        if let Some(exits) = self.loops.pop().and_then(|it| it.exits) {
            self.merge_in(exits, span);
        }
    }

    fn leave_by_break(&mut self, target: LoopId, value: Option<ExprId>, span: Span) {
        if let Some(index) = self.loops.iter().rposition(|it| it.id == target) {
            let sink = self.loops[index].sink;
            self.send_or_unit(value, span, sink.unwrap_or(Sink::Discard));
            if sink.is_none() && value.is_some() {
                let diagnostic = Diagnostic::error(Code::TypeMismatch, "only a `loop` can be left with a value");
                self.error(
                    diagnostic.label(span, "this leaves a `while` or `for`").help("assign the value to a variable"),
                );
            }
            let exits = self.loops[index].exits.take();
            let here = self.flow.clone();
            self.loops[index].exits = Some(match exits {
                Some(exits) => self.merge(exits, here, span),
                None => here,
            });
        }
        self.flow.reachable = false;
    }
}

pub(super) fn is_branching(kind: &ExprKind) -> bool {
    matches!(
        kind,
        ExprKind::Block { .. }
            | ExprKind::If { .. }
            | ExprKind::Match { .. }
            | ExprKind::Loop { .. }
            | ExprKind::Coalesce { .. }
    )
}

/// Whether the expression is a `bool` that can narrow.
pub(super) fn is_test(code: &dino_nir::Code, mut expr: ExprId) -> bool {
    loop {
        match code.exprs[expr].kind {
            ExprKind::Unary { op: UnaryOp::Not, operand } => expr = operand,
            ExprKind::Binary { op, left, right } => return compared_with_nil(code, op, left, right).is_some(),
            ExprKind::Logical { .. } | ExprKind::Is { .. } | ExprKind::Let { .. } => return true,
            _ => return false,
        }
    }
}

//! Declaring variables, and assigning to them and to parts of values.

use dino_diagnostics::{Code, Diagnostic, Span};
use dino_hir::Role;
use dino_nir::{BinaryOp, ExprId, ExprKind, LocalId, PatId, PatKind, Statement, TypeId};

use super::Walker;
use super::control::Sink;
use super::flow::Flow;
use super::pattern::Binding;
use crate::solve::{Access, Constants, Goal, Holder};
use crate::types::{Term, Terms};

impl Walker<'_, '_> {
    pub(super) fn statement(&mut self, statement: &Statement) {
        match *statement {
            Statement::Expr(expr) => self.send(expr, Sink::Discard),
            Statement::Let { pattern, ty, value: Some(value), otherwise: None, .. } => self.define(pattern, ty, value),
            Statement::Let { pattern, ty, value: Some(value), otherwise: Some(otherwise), .. } => {
                self.define_or_leave(pattern, ty, value, otherwise);
            }
            Statement::Let { pattern, ty, value: None, .. } => {
                let declared = ty.map(|ty| self.lower(ty)).unwrap_or_else(|| self.infer.store.patient());
                self.irrefutable(pattern, declared, Binding::Exact);
                if let PatKind::Bind(local) = self.code.pats[pattern].kind {
                    self.flow.unassigned.push(local);
                    self.untyped.extend(ty.is_none().then_some(local));
                }
            }
        }
    }

    /// The type of a variable whose first value has the type `value`.
    pub(super) fn first_value(&mut self, value: Term, walker: bool, span: Span) -> Term {
        if !walker && self.infer.store.ground(value).is_some_and(|ty| ty != Term::NIL) {
            return value;
        }
        let variable = self.infer.store.patient();
        self.give_first_value(value, variable, walker, span);
        variable
    }

    pub(super) fn is_walker(&self, local: LocalId) -> bool {
        self.code.locals[local].reassigned && self.usage.nil_tested.contains(&local)
    }

    pub(super) fn require_assigned(&mut self, local: LocalId, span: Span, used: &str) {
        if self.flow.reachable && self.flow.unassigned.contains(&local) {
            self.flow.unassigned.retain(|other| *other != local);
            let variable = &self.code.locals[local];
            let diagnostic =
                Diagnostic::error(Code::Uninitialized, format!("`{}` may have no value yet", variable.name))
                    .label(span, format!("it is {used} here"))
                    .label(variable.span, "it is declared with no value")
                    .help("assign it on every path before this, or give it a first value");
            self.error(diagnostic);
        }
    }

    pub(super) fn assign(&mut self, expr: ExprId, place: ExprId, op: Option<BinaryOp>, value: ExprId) -> Term {
        let span = self.span(value);
        self.enter(place);
        match self.code.exprs[place].kind {
            ExprKind::Local(local) => self.assign_local(expr, place, local, op, value),
            ExprKind::Index { base, index } => {
                let operands = [self.infer_expr(base), self.infer_expr(index)];
                let old = op.map(|_| self.index(place, index, operands));
                let new = self.new_value(expr, op.zip(old), value, None);
                let at = self.site(place);
                let element = self.derive(Goal::Store(self.constants_of(index)), &[operands[0], operands[1], new], at);
                self.tables.exprs[place] = old.unwrap_or(element);
                self.mutate(place);
            }
            ExprKind::Field { base, name } => {
                let (base, at) = (self.infer_expr(base), self.at(name.span));
                let field = self.derive(Goal::Field(name.name, Access::Write), &[base], at);
                self.tables.exprs[place] = field;
                let new = self.new_value(expr, op.map(|op| (op, field)), value, Some(field));
                self.store_in(field, new, span, None);
                self.mutate(place);
            }
            _ => {
                let global = self.infer_expr(place);
                let new = self.new_value(expr, op.map(|op| (op, global)), value, Some(global));
                self.convert(new, global, span, None);
            }
        }
        Term::UNIT
    }

    fn give_first_value(&mut self, value: Term, variable: Term, walker: bool, span: Span) {
        let at = self.at(span);
        if self.is_surely_live() {
            self.infer.close(value, &self.inputs, at);
        }
        self.require(Goal::First { walker }, &[value], &[variable], at);
    }

    fn define(&mut self, pattern: PatId, ty: Option<TypeId>, value: ExprId) {
        let name = if let PatKind::Bind(local) = self.code.pats[pattern].kind { Some(local) } else { None };
        let (subject, binding) = match ty {
            Some(ty) => {
                let declared = self.lower(ty);
                self.send(value, Sink::Place(declared, Some(self.code.types[ty].span)));
                (declared, Binding::Exact)
            }
            None => {
                let found = self.infer_expr(value);
                let is_settled_by_binding = name.is_some_and(|local| self.is_walker(local));
                (
                    if is_settled_by_binding { found } else { self.first_value(found, false, self.span(value)) },
                    Binding::Inferred,
                )
            }
        };
        self.irrefutable(pattern, subject, binding);
        if let Some(local) = name.filter(|local| !self.code.locals[*local].reassigned) {
            match self.constants_of(value) {
                Constants::Any => {}
                constants => drop(self.constants.insert(local, constants)),
            }
        }
    }

    fn define_or_leave(&mut self, pattern: PatId, ty: Option<TypeId>, value: ExprId, otherwise: ExprId) {
        let mut subject = self.infer_expr(value);
        let mut guard = self.flow.guard;
        if let Some(ty) = ty {
            let (declared, span) = (self.lower(ty), self.span(value));
            if self.may_have_several_members(value, subject) {
                // `name: Type` picks a member, as it does in any other pattern.
                let test = self.test(subject, declared, span);
                (subject, guard) = (test.yes, test.yes_guard);
            } else {
                let nilable = self.infer.store.nilable(declared);
                self.convert(subject, nilable, span, Some(self.code.types[ty].span));
                subject = nilable;
            }
        }
        let matched = Flow { guard, ..self.flow.clone() };
        self.send(otherwise, Sink::Discard);
        if self.flow.reachable {
            let diagnostic = Diagnostic::error(Code::TypeMismatch, "the `else` of a `let` must leave")
                .label(self.span(otherwise), "this can reach its end")
                .help(
                    "end it with `return`, `break`, `continue` or `panic(…)`; for a fallback value, write `?? value`",
                );
            self.error(diagnostic);
        }
        self.flow = matched;
        self.refutable(pattern, subject, value);
    }

    /// A call of a named function whose result is unknown may be waiting for the written type to choose it.
    fn may_have_several_members(&self, value: ExprId, ty: Term) -> bool {
        let is_call = matches!(self.code.exprs[value].kind, ExprKind::Call { .. });
        let members = self.infer.store.members(ty);
        members.known.len() > 1 || (!members.open.is_empty() && !is_call)
    }

    fn assign_local(&mut self, expr: ExprId, place: ExprId, local: LocalId, op: Option<BinaryOp>, value: ExprId) {
        let (declared, span) = (self.tables.locals[local], self.span(value));
        self.tables.exprs[place] = declared;
        let old = op.map(|op| (op, self.infer_expr(place)));
        let new = self.new_value(expr, old, value, Some(declared));
        if self.untyped.contains(&local) && !self.is_surely_live() {
            // Which assignment is the first depends on the branches that a use leaves alive.
            let first = self.first_value(new, self.is_walker(local), span);
            self.convert(first, declared, span, None);
        } else if self.untyped.remove(&local) {
            self.give_first_value(new, declared, self.is_walker(local), span);
        } else {
            self.store_in(declared, new, span, Some(self.code.locals[local].span));
        }
        self.note_assignment(local, new, span);
    }

    /// After `let x = return;` the variable's type is `never`, which says nothing of what the writer meant it to hold.
    fn store_in(&mut self, place: Term, value: Term, span: Span, declared_at: Option<Span>) {
        if self.flow.reachable || self.infer.store.resolve(place) != Term::NEVER {
            self.convert(value, place, span, declared_at);
        }
    }

    /// What an assignment stores. `old` is the operator of `+=` and the like, with the value in the place.
    fn new_value(&mut self, expr: ExprId, old: Option<(BinaryOp, Term)>, value: ExprId, place: Option<Term>) -> Term {
        let operand = self.infer_expecting(value, place.filter(|_| old.is_none()));
        old.map_or(operand, |(op, old)| self.binary(expr, op, [old, operand], Role::Main))
    }

    /// Requires that whatever holds the assigned field or element by value can itself be changed.
    fn mutate(&mut self, mut place: ExprId) {
        let at = self.site(place);
        let (mut holders, mut inputs) = (Vec::new(), Terms::new());
        loop {
            let (container, index) = match self.code.exprs[place].kind {
                ExprKind::Field { base, .. } => (base, Term::UNIT),
                ExprKind::Index { base, index } => (base, self.tables.exprs[index]),
                _ => break,
            };
            inputs.extend([self.tables.exprs[container], index]);
            holders.push(match self.code.exprs[container].kind {
                ExprKind::Local(local) if self.receiver == Some(local) => Holder::Copy(self.span(container)),
                ExprKind::Local(local)
                    if self.flow.reachable && self.narrowed(local) != self.tables.exprs[container] =>
                {
                    inputs.push(self.narrowed(local));
                    Holder::Renarrowed
                }
                ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Error => Holder::Variable,
                ExprKind::Field { .. } => Holder::Field,
                ExprKind::Index { index, .. } => Holder::Element(Some(container), self.constants_of(index)),
                _ => Holder::Temporary(self.span(container)),
            });
            place = container;
        }
        self.require(Goal::Mutate(holders.into()), &inputs, &[], at);
    }
}

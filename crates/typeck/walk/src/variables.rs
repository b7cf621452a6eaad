//! Declaring variables, and assigning to them.

use dino_diagnostics::{Code, Diagnostic, Span};
use dino_nir::{BinaryOp, ExprId, ExprKind, LocalId, PatId, PatKind, Statement, TypeId};
use dino_solver::{Goal, close};
use dino_types::Term;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::flow::Flow;
use crate::pattern::Binding;
use crate::sinks::Sink;
use crate::walker::Walker;
use crate::{constants, control, expr, flow, insist, pattern, place, sinks, written};

#[derive(Default)]
pub struct Variables {
    params: Vec<LocalId>,
    receiver: Option<LocalId>,
    /// Those declared with neither a type nor a value, until their first assignment.
    untyped: FxHashSet<LocalId>,
    /// Those that hold a closure with a parameter that has no written type, each with its first call so far.
    open_closures: FxHashMap<LocalId, Option<Span>>,
    /// Those that a pattern `name: Type` binds, each with the type that it tests.
    tested: FxHashMap<LocalId, Term>,
}

impl Variables {
    pub fn add_param(&mut self, local: LocalId, is_self: bool) {
        self.params.push(local);
        self.receiver = self.receiver.or(is_self.then_some(local));
    }

    pub fn is_param(&self, local: LocalId) -> bool {
        self.params.contains(&local)
    }

    /// Gives the first call, if this is a later one of a closure that takes its type from its calls.
    pub fn note_call(&mut self, local: LocalId, call: Span) -> Option<Span> {
        Some(*self.open_closures.get_mut(&local)?.get_or_insert(call)).filter(|first| *first != call)
    }

    pub fn note_tested(&mut self, local: LocalId, subject: Term) {
        self.tested.insert(local, subject);
    }

    pub fn tested(&self, local: LocalId) -> Option<Term> {
        self.tested.get(&local).copied()
    }

    pub fn is_self(&self, local: LocalId) -> bool {
        self.receiver == Some(local)
    }
}

#[inline(never)]
pub fn statement(walker: &mut Walker, statement: &Statement) {
    match *statement {
        Statement::Expr(expr) => sinks::send(walker, expr, Sink::Discard),
        Statement::Defer(closure) => control::deferred(walker, closure),
        Statement::Let { pattern, ty, value: Some(value), otherwise: None, .. } => define(walker, pattern, ty, value),
        Statement::Let { pattern, ty, value: Some(value), otherwise: Some(otherwise), .. } => {
            define_or_leave(walker, pattern, ty, value, otherwise);
        }
        Statement::Let { pattern, ty, value: None, .. } => {
            let declared = ty.map(|ty| written::lower(walker, ty)).unwrap_or_else(|| walker.solver.store.patient());
            pattern::irrefutable(walker, pattern, declared, Binding::Exact);
            if let PatKind::Bind(local) = walker.code.pats[pattern].kind {
                walker.flow.unassigned.push(local);
                walker.variables.untyped.extend(ty.is_none().then_some(local));
            }
        }
    }
}

/// The type of a variable whose first value has the type `value`.
pub fn first_value(walker: &mut Walker, value: Term, adds_nil: bool, span: Span) -> Term {
    if !adds_nil && walker.solver.store.ground(value).is_some_and(|ty| ty != Term::NIL) {
        return value;
    }
    let variable = walker.solver.store.patient();
    give_first_value(walker, value, variable, adds_nil, span);
    variable
}

/// A cursor is reassigned and tested for nil, as `node` is in a loop over a linked list. Its type has nil.
pub fn is_cursor(walker: &Walker, local: LocalId) -> bool {
    walker.code.locals[local].reassigned && walker.usage.nil_tested.contains(&local)
}

pub fn is_tested_for_nil(walker: &Walker, pattern: PatId) -> bool {
    matches!(walker.code.pats[pattern].kind, PatKind::Bind(local) if walker.usage.nil_tested.contains(&local))
}

pub fn require_assigned(walker: &mut Walker, local: LocalId, span: Span, used: &str) {
    if walker.flow.reachable && walker.flow.unassigned.contains(&local) {
        walker.flow.unassigned.retain(|other| *other != local);
        let variable = &walker.code.locals[local];
        let diagnostic = Diagnostic::error(Code::Uninitialized, format!("`{}` may have no value yet", variable.name))
            .label(span, format!("it is {used} here"))
            .label(variable.span, "it is declared with no value")
            .help("assign it on every path before this, or give it a first value");
        walker.error(diagnostic);
    }
}

pub fn assign_local(
    walker: &mut Walker,
    expr: ExprId,
    place: ExprId,
    local: LocalId,
    op: Option<BinaryOp>,
    value: ExprId,
) {
    let (declared, span) = (walker.tables.locals[local], walker.span(value));
    walker.tables.exprs[place] = declared;
    let old = op.map(|op| (op, expr::infer_expr(walker, place)));
    let new = place::new_value(walker, expr, place, old, value, Some(declared));
    if walker.variables.untyped.contains(&local) && !walker.is_surely_live() {
        // Which assignment is the first depends on the branches that a use leaves alive.
        let first = first_value(walker, new, is_cursor(walker, local), span);
        walker.convert(first, declared, span, None);
    } else if walker.variables.untyped.remove(&local) {
        give_first_value(walker, new, declared, is_cursor(walker, local), span);
    } else {
        place::store_in(walker, declared, new, span, Some(walker.code.locals[local].span));
    }
    flow::note_assignment(walker, local, new, span);
}

fn give_first_value(walker: &mut Walker, value: Term, variable: Term, adds_nil: bool, span: Span) {
    let at = walker.at(span);
    if walker.is_surely_live() {
        close(walker.solver, value, &walker.inputs, at);
    }
    walker.require(Goal::First { adds_nil }, &[value], &[variable], at);
}

fn define(walker: &mut Walker, pattern: PatId, ty: Option<TypeId>, value: ExprId) {
    let name = if let PatKind::Bind(local) = walker.code.pats[pattern].kind { Some(local) } else { None };
    if let (Some(local), None, ExprKind::Closure(closure)) = (name, ty, &walker.code.exprs[value].kind)
        && closure.params.iter().any(|(_, ty)| ty.is_none())
    {
        walker.variables.open_closures.insert(local, None);
    }
    let itself = if let ExprKind::Closure(closure) = &walker.code.exprs[value].kind { closure.itself } else { None };
    let declared = ty.map(|ty| (ty, written::lower(walker, ty)));
    let early = itself.map(|local| {
        walker.tables.locals[local] = declared.map_or_else(|| walker.solver.store.patient(), |(_, ty)| ty);
        (local, walker.tables.locals[local])
    });
    let (subject, binding) = match declared {
        Some((ty, declared)) => {
            walker.tables.declared.push((ty, declared));
            sinks::send(walker, value, Sink::Place(declared, Some(walker.code.types[ty].span)));
            (declared, Binding::Exact)
        }
        None => {
            let mut found = expr::infer_expr(walker, value);
            if matches!(walker.code.exprs[value].kind, ExprKind::Closure(_))
                && name.is_some_and(|local| walker.usage.called.contains(&local))
                && let Some(&result) = walker.solver.store.args(found).last()
            {
                walker.solver.store.mark(result, |var| var.called_result = true);
            }
            if matches!(walker.code.pats[pattern].kind, PatKind::Tuple(_) | PatKind::Fields { .. }) {
                found = insist::always(walker, value, found);
            }
            let is_settled_by_binding = name.is_some_and(|local| is_cursor(walker, local));
            (
                if is_settled_by_binding { found } else { first_value(walker, found, false, walker.span(value)) },
                Binding::Inferred,
            )
        }
    };
    pattern::irrefutable(walker, pattern, subject, binding);
    if let Some((local, early)) = early {
        let at = walker.at(walker.span(value));
        walker.require(Goal::Equal, &[walker.tables.locals[local], early], &[], at);
    }
    if let Some(local) = name.filter(|local| !walker.code.locals[*local].reassigned) {
        walker.constants.note(local, constants::constants_of(walker, value));
    }
}

fn define_or_leave(walker: &mut Walker, pattern: PatId, ty: Option<TypeId>, value: ExprId, otherwise: ExprId) {
    let mut subject = expr::infer_expr(walker, value);
    let mut guard = walker.flow.guard;
    if let Some(ty) = ty {
        let (declared, span) = (written::lower(walker, ty), walker.span(value));
        let has_interface = [subject, declared].iter().any(|ty| !walker.solver.store.interfaces_in(*ty).is_empty());
        if has_interface || may_have_several_members(walker, value, subject) {
            // `name: Type` picks a member, as it does in any other pattern.
            let test = flow::test(walker, subject, declared, span);
            (subject, guard) = (test.yes, test.yes_guard);
        } else {
            let nilable = walker.solver.store.nilable(declared);
            walker.convert(subject, nilable, span, Some(walker.code.types[ty].span));
            walker.tables.declared.push((ty, nilable));
            subject = nilable;
        }
    }
    let matched = Flow { guard, ..walker.flow.clone() };
    sinks::send(walker, otherwise, Sink::Discard);
    if walker.flow.reachable {
        let diagnostic = Diagnostic::error(Code::TypeMismatch, "the `else` of a `let` must leave")
            .label(walker.span(otherwise), "this can reach its end")
            .help("end it with `return`, `break`, `continue` or `panic(…)`; for a fallback value, write `?? value`");
        walker.error(diagnostic);
    }
    walker.flow = matched;
    pattern::refutable(walker, pattern, subject, value);
}

/// A call of a named function whose result is unknown may be waiting for the written type to choose it.
fn may_have_several_members(walker: &Walker, value: ExprId, ty: Term) -> bool {
    let is_call = matches!(walker.code.exprs[value].kind, ExprKind::Call { .. });
    let members = walker.solver.store.members(ty);
    members.known.len() > 1 || (!members.open.is_empty() && !is_call)
}

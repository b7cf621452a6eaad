//! Where the value of an expression goes: nowhere, to a place, or into a join with the values of other branches.

use dino_arena::deep;
use dino_diagnostics::Span;
use dino_nir::{ExprId, ExprKind};
use dino_solver::messages::{Clue, Leaves, UnitSource};
use dino_solver::{Goal, Join, Origin, Taker, schedule};
use dino_types::{Joining, Term, Terms};

use crate::walker::Walker;
use crate::{control, expr, insist};

/// Branches pass it inwards, so that nested ones form one join.
#[derive(Clone, Copy)]
pub enum Sink {
    Discard,
    /// A place of this type, which it has because of that span.
    Place(Term, Option<Span>),
    Join(usize),
}

#[derive(Default)]
pub struct Sinks {
    joins: Vec<OpenJoin>,
    /// Those of the function, then of the closures being walked.
    results: Vec<Sink>,
}

struct OpenJoin {
    target: Term,
    joining: Joining,
    /// Each source, then its guard.
    inputs: Terms,
    spans: Vec<Span>,
    /// How many of the sources, from the first, are the sides of one `??`.
    sides: usize,
}

impl Sinks {
    /// Where `return` goes.
    pub fn result(&self) -> Sink {
        self.results.last().copied().unwrap_or(Sink::Discard)
    }

    /// What `return` leaves.
    pub fn leaves(&self) -> Leaves {
        if self.results.len() > 1 { Leaves::Closure } else { Leaves::Function }
    }

    /// Says what the innermost join brings together, if that is not branches.
    pub fn join_as(&mut self, joining: Joining) {
        self.joins.last_mut().into_iter().for_each(|join| join.joining = joining);
    }

    pub fn type_of(&self, sink: Sink) -> Term {
        match sink {
            Sink::Discard => Term::UNIT,
            Sink::Place(ty, _) => ty,
            Sink::Join(index) => self.joins[index].target,
        }
    }
}

pub fn open_join(walker: &mut Walker, target: Term) -> Sink {
    let (inputs, spans) = Default::default();
    walker.sinks.joins.push(OpenJoin { target, joining: Joining::Branches, inputs, spans, sides: 0 });
    Sink::Join(walker.sinks.joins.len() - 1)
}

/// The one type of what `walk` puts in the sink that it is given.
pub fn joined(walker: &mut Walker, span: Span, walk: impl FnOnce(&mut Walker, Sink)) -> Term {
    let (target, guard) = (walker.solver.store.fresh(), walker.flow.guard);
    let sink = open_join(walker, target);
    walk(walker, sink);
    close_join(walker, guard, span);
    target
}

/// Has `walk` put the sides of a `??` in `sink`. If nothing else goes there, they join as the elements of a literal do.
pub fn with_fallback(walker: &mut Walker, sink: Sink, walk: impl FnOnce(&mut Walker)) {
    let Sink::Join(index) = sink else { return walk(walker) };
    let is_first = walker.sinks.joins[index].spans.is_empty();
    walk(walker);
    if is_first {
        walker.sinks.joins[index].sides = walker.sinks.joins[index].spans.len();
    }
}

pub fn function_body(walker: &mut Walker, body: ExprId, sink: Sink) {
    let guard = walker.flow.guard;
    walker.sinks.results.push(sink);
    send(walker, body, sink);
    walker.sinks.results.pop();
    if let Sink::Join(_) = sink {
        close_join(walker, guard, walker.span(body));
    }
}

/// Walks an expression whose value goes to `sink`.
pub fn send(walker: &mut Walker, expr: ExprId, sink: Sink) {
    if control::is_branching(&walker.code.exprs[expr].kind) {
        return deep(|| control::branch(walker, expr, sink));
    }
    let expected = if let Sink::Place(ty, _) = sink { Some(ty) } else { None };
    let ty = expr::infer_expecting(walker, expr, expected);
    let ty = expected.map_or(ty, |place| insist::given_to(walker, expr, ty, Taker::Place, &[place]));
    if let ExprKind::While { .. } | ExprKind::For { .. } = walker.code.exprs[expr].kind {
        note_unit(walker, walker.span(expr), UnitSource::Loop, sink);
    }
    feed(walker, ty, walker.span(expr), sink);
}

pub fn send_or_unit(walker: &mut Walker, value: Option<ExprId>, span: Span, sink: Sink) {
    match value {
        Some(value) => send(walker, value, sink),
        None if walker.flow.reachable => feed(walker, Term::UNIT, span, sink),
        None => {}
    }
}

pub fn note_unit(walker: &mut Walker, span: Span, source: UnitSource, sink: Sink) {
    if !matches!(sink, Sink::Discard) {
        walker.solver.note(Clue::Unit(span, source));
    }
}

pub fn feed(walker: &mut Walker, ty: Term, span: Span, sink: Sink) {
    match sink {
        _ if ty == Term::NEVER => {}
        Sink::Discard => {}
        Sink::Place(place, because) => walker.convert(ty, place, span, because),
        Sink::Join(index) => {
            walker.sinks.joins[index].inputs.extend([ty, walker.flow.guard]);
            walker.sinks.joins[index].spans.push(span);
        }
    }
}

fn close_join(walker: &mut Walker, guard: Term, span: Span) {
    let Some(OpenJoin { target, joining, inputs, spans, sides }) = walker.sinks.joins.pop() else { return };
    let joining = if sides == spans.len() { joining.max(Joining::Elements) } else { joining };
    let store = &walker.solver.store;
    if let [source, source_guard] = inputs[..]
        && source_guard == guard
        && store.is_unknown(target)
        && ![Term::NIL, store.resolve(target)].contains(&store.resolve(source))
        && walker.solver.store.unify(source, target, spans[0]).is_ok()
    {
        return schedule::propagate(walker.solver);
    }
    let at = Origin { guard, ..walker.at(span) };
    walker.require(Goal::Join(Join::new(spans.into(), joining)), &inputs, &[target], at);
}

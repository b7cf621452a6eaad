//! What the waiting constraints say of a variable: what flows into it, and whether more is to come.

use dino_types::{Foreign, Head, Store, Term, Terms};
use rustc_hash::FxHashSet;

use crate::unions::Source;
use crate::{Callee, Constraint, ConstraintId, Goal, Refinement, Solver, Tier, unions};

/// Whether some constraint is yet to say what the resolved variable is.
pub fn is_awaited(solver: &Solver, var: Term) -> bool {
    deciders(solver, var).next().is_some()
}

/// Whether the awaited variable is only a parameter of closures that calls give, as in `adder(1)(2)`. The callee says
/// what that is only if nothing flows into it.
pub fn is_parameter_of_result(solver: &Solver, var: Term) -> bool {
    deciders(solver, var)
        .all(|it| matches!(it.goal, Goal::Instance(_)) && solver.store.parameters_in(it.output()).contains(&var))
}

/// Whether the resolved variable is a part of the result of a generic function, which is yet to say what it is.
pub fn is_given_by_call(solver: &Solver, var: Term) -> bool {
    deciders(solver, var).any(|it| matches!(it.goal, Goal::Instance(_)))
}

/// The calls that may give the resolved variable a value, as the parameter of a closure that they are passed, and have
/// a guess to take by `tier`.
pub fn suppliers(solver: &Solver, var: Term, tier: Tier) -> Vec<ConstraintId> {
    let supplies = |(id, it): &(ConstraintId, &Constraint)| {
        matches!(it.goal, Goal::Instance(_))
            && solver.agenda.tier_of(*id).is_some_and(|next| next <= tier)
            && it.inputs.iter().any(|input| solver.store.parameters_in(*input).contains(&var))
    };
    let mut calls: Vec<_> = solver.sleepers(var).filter(supplies).collect();
    calls.sort_by_key(|(_, it)| (it.at.order, it.at.span));
    calls.into_iter().map(|(id, _)| id).collect()
}

fn deciders<'a>(solver: &'a Solver, var: Term) -> impl Iterator<Item = &'a Constraint> {
    let among = move |terms: &[Term]| mentions(&solver.store, terms, var);
    let deciders = solver.sleepers(var).filter(move |(id, constraint)| match constraint.goal {
        Goal::Matches => among(&constraint.inputs[..1]) && solver.store.is_unknown(constraint.inputs[1]),
        Goal::Instance(_) => {
            let can_go_on = solver.agenda.tier_of(*id).is_some_and(|tier| tier < Tier::Final);
            let is_whole_result = solver.store.resolve(constraint.output()) == var;
            among(&constraint.outputs) && !among(&constraint.inputs) && (can_go_on || is_whole_result)
        }
        _ => constraint.outputs.iter().any(|output| solver.store.resolve(*output) == var),
    });
    deciders.map(|(_, constraint)| constraint)
}

/// Whether the resolved variable is part of an argument of a call whose callee is unknown, and may yet ask for a wider
/// type.
pub fn awaits_callee(solver: &Solver, var: Term) -> bool {
    solver.sleepers(var).any(|(_, other)| {
        let has_operand = matches!(&other.goal, Goal::Apply(_))
            || matches!(&other.goal, Goal::Call(call) if matches!(call.callee, Callee::Method(_)));
        has_operand
            && solver.store.is_unknown(other.inputs[0])
            && !other.terms().any(|term| solver.store.resolve(term) == var)
    })
}

/// Whether a union has an open member that waits to be made what another union has, as a parameter's `T?` does.
pub fn awaits_equal(solver: &Solver, union: Term) -> bool {
    let open = solver.store.members(union).open;
    open.iter().any(|var| solver.sleepers(*var).any(|(_, other)| matches!(other.goal, Goal::Equal)))
}

/// Whether a constraint of this frame, or the caller of this instance, is yet to say what the variable is.
pub fn may_be_learned(solver: &Solver, var: Term) -> bool {
    is_input(&solver.store, var) || is_awaited(solver, var)
}

/// Whether the resolved variable is part of an argument of the call that is being asked about.
pub fn is_input(store: &Store, var: Term) -> bool {
    store.as_var(var).is_some_and(|var| var.foreign >= Foreign::Input)
}

/// The first known type that is converted into a resolved variable: what it will most likely become.
pub fn likely_type(solver: &Solver, var: Term) -> Option<Term> {
    solver.sleepers(var).find_map(|(_, other)| match other.goal {
        Goal::Convert(_)
            if solver.store.resolve(other.inputs[1]) == var && !solver.store.is_unknown(other.inputs[0]) =>
        {
            Some(other.inputs[0])
        }
        _ => None,
    })
}

pub fn has_unjoined_part(solver: &Solver, terms: &[Term]) -> bool {
    solver
        .store
        .variables(terms.iter().copied())
        .iter()
        .any(|var| solver.store.is_unknown(*var) && likely_type(solver, *var).is_some())
}

pub fn live_sources(solver: &Solver, constraint: &Constraint) -> Vec<Source> {
    let Goal::Join(join) = &constraint.goal else { return Vec::new() };
    let pairs = constraint.inputs.chunks(2).zip(join.spans.iter());
    let live = pairs.filter(|(pair, _)| solver.store.resolve(pair[1]) == Term::LIVE);
    live.map(|(pair, span)| (solver.store.resolve(pair[0]), *span)).collect()
}

/// Whether the resolved variable is a field of something unknown, which values stored there must not shape.
pub fn is_part_of_unknown(solver: &Solver, var: Term) -> bool {
    solver
        .sleepers(var)
        .any(|(_, other)| matches!(other.goal, Goal::Field(..)) && solver.store.resolve(other.output()) == var)
}

/// A union, or an interface, that the value of `target` is converted into.
pub fn expected_union(solver: &Solver, target: Term) -> Option<Term> {
    solver.sleepers(target).find_map(|(_, other)| {
        let Goal::Convert(_) = other.goal else { return None };
        let (from, to) = (solver.store.resolve(other.inputs[0]), solver.store.resolve(other.inputs[1]));
        let is_union = solver.store.head(to) == Some(Head::Union) && solver.store.members(to).known.len() > 1;
        (from == target && (is_union || !solver.store.interfaces_in(to).is_empty())).then_some(to)
    })
}

/// What is converted into the resolved variable, in the order of the code, and whether only patterns are.
pub fn sources_of(solver: &mut Solver, var: Term, running: Option<&Constraint>) -> (Vec<Source>, bool) {
    let mut conversions: Vec<_> = (solver.sleepers(var).map(|(_, other)| other).chain(running))
        .filter(|other| matches!(other.goal, Goal::Convert(_) | Goal::Matches))
        .filter(|other| solver.store.resolve(other.at.guard) == Term::LIVE)
        .map(|other| (other.at, other.inputs[0], other.inputs[1], matches!(other.goal, Goal::Matches)))
        .collect();
    conversions.sort_by_key(|(at, ..)| (at.order, at.span));
    let (mut sources, mut only_patterns) = (Vec::new(), true);
    for (at, from, to, is_pattern) in conversions {
        let target = solver.store.members(to);
        if target.open[..] != [var] {
            continue;
        }
        let unplaced = unions::unplaced(&solver.store, &solver.store.members(from), &target);
        let source = solver.store.union(unplaced.left_over.into_iter().chain(unplaced.open));
        if source != Term::NEVER {
            sources.push((source, at.span));
            only_patterns &= is_pattern;
        }
    }
    (sources, only_patterns)
}

/// The known sources, and those that flow into the unknown ones: in a cycle of functions, a nil that one returns
/// reaches the results of all.
pub fn known_upstream(solver: &mut Solver, target: Term, sources: Vec<Source>, takes_nil: bool) -> Vec<Source> {
    let mut seen = FxHashSet::from_iter([target]);
    let mut known = Vec::new();
    let start = |source: Source| (source, takes_nil || !solver.store.is_unknown(source.0));
    let mut queue: std::collections::VecDeque<_> = sources.into_iter().map(start).collect();
    while let Some(((term, span), keeps_nil)) = queue.pop_front() {
        let term = solver.store.resolve(term);
        if !solver.store.is_unknown(term) {
            let members = solver.store.members(term);
            let term = if keeps_nil { term } else { solver.store.union(members.known) };
            known.extend((term != Term::NEVER).then_some((term, span)));
        } else if seen.insert(term) {
            queue.extend(sources_of(solver, term, None).0.into_iter().map(|source| (source, keeps_nil)));
            for (_, other) in solver.sleepers(term) {
                let (further, keeps_nil) = match other.goal {
                    _ if other.outputs.first().is_none_or(|output| solver.store.resolve(*output) != term) => continue,
                    Goal::Join(_) => (live_sources(solver, other), keeps_nil),
                    Goal::Refine(Refinement::WithoutNil) => (vec![(other.inputs[0], span)], false),
                    Goal::First { .. } if solver.store.is_unknown(other.inputs[0]) => {
                        (vec![(other.inputs[0], span)], keeps_nil)
                    }
                    _ => continue,
                };
                queue.extend(further.into_iter().map(|source| (source, keeps_nil)));
            }
        }
    }
    known
}

/// When `target` may be joined from those of its sources and their guards that are known. That is soon if the others
/// wait only for `target` itself. Otherwise they may yet be found, and one of them may be nil, so it is early only if
/// some source `is_enough`.
pub fn partial_tier(solver: &Solver, target: Term, sources: &[Term], is_enough: impl Fn(Term) -> bool) -> Tier {
    match () {
        () if sources.iter().all(|it| !solver.store.is_unknown(*it) || waits_only_for(solver, *it, target)) => {
            // Another join of the ring may have the nil that this one would miss.
            if may_miss_nil(solver, sources) { Tier::Offered } else { Tier::Likely }
        }
        () if sources.iter().copied().any(is_enough) => Tier::PartialEarly,
        () => Tier::Partial,
    }
}

/// Whether a `?` may yet return nil among these sources of a join.
fn may_miss_nil(solver: &Solver, sources: &[Term]) -> bool {
    let store = &solver.store;
    let is_exit = |source: &Term| {
        let returns_it = |it: &Constraint| matches!(it.goal, Goal::Try) && store.resolve(it.outputs[1]) == *source;
        store.is_unknown(*source) && solver.sleepers(*source).any(|(_, other)| returns_it(other))
    };
    let says_what_it_returns = |it: &Term| store.members(*it).nil || store.head(*it) == Some(solver.lang.result);
    let mut sources: Terms = sources.iter().map(|source| store.resolve(*source)).collect();
    // A closure's results are joined first, and then converted to what it gives.
    if let [joined] = sources[..] {
        let joins = deciders(solver, joined).flat_map(|decider| live_sources(solver, decider));
        sources.extend(joins.map(|(source, _)| source));
    }
    sources.iter().any(is_exit) && !sources.iter().any(says_what_it_returns)
}

/// Whether an argument is yet to be found by something that does not wait for the call's own `result`.
pub fn awaits_argument(solver: &Solver, args: &[Term], result: Term) -> bool {
    let mut args = args.iter().map(|arg| solver.store.resolve(*arg));
    let result = solver.store.resolve(result);
    args.any(|arg| solver.store.is_unknown(arg) && is_awaited(solver, arg) && !waits_only_for(solver, arg, result))
}

/// The results of the functions among `args` that only the running constraint still mentions, and so nothing gives.
pub fn results_never_given(solver: &Solver, args: &[Term]) -> Terms {
    let store = &solver.store;
    let result = |arg: &Term| match store.parts(store.resolve(*arg))? {
        (Head::Function, parts) => Some(store.resolve(*parts.last()?)),
        _ => None,
    };
    let is_left = |var: &Term| {
        let is_own = store.as_var(*var).is_some_and(|it| it.literal.is_none() && it.foreign == Foreign::No);
        is_own && solver.sleepers(*var).next().is_none()
    };
    args.iter().filter_map(result).filter(is_left).collect()
}

/// Whether `var` is computed from `target`, and from no variable that may get its type in another way. A search that
/// finds too many variables says yes.
fn waits_only_for(solver: &Solver, var: Term, target: Term) -> bool {
    const MAX_VISITED: usize = 500;
    let store = &solver.store;
    let (mut stack, mut seen, mut has_other_start) = (vec![store.resolve(var)], FxHashSet::default(), false);
    while let Some(var) = stack.pop() {
        if !seen.insert(var) {
            continue;
        }
        if seen.len() > MAX_VISITED {
            return true;
        }
        has_other_start |= store.is_unknown(var) && is_input(store, var);
        if var != target {
            let feeders: Vec<_> = feeders(solver, var).collect();
            has_other_start |= is_start(solver, var, &feeders);
            let upstream = feeders.iter().flat_map(|(_, it)| ends(it).0.iter().chain([&it.at.guard]));
            stack.extend(store.variables(upstream.copied()));
        }
    }
    seen.contains(&target) && !has_other_start
}

/// The constraints that compute the resolved variable, or a type that it is a part of.
pub fn feeders<'a>(solver: &'a Solver, var: Term) -> impl Iterator<Item = (ConstraintId, &'a Constraint)> {
    solver.sleepers(var).filter(move |(_, it)| mentions(&solver.store, ends(it).1, var))
}

/// Whether a guess may give `var` a type before what `feeders` are waiting for is known.
fn is_start(solver: &Solver, var: Term, feeders: &[(ConstraintId, &Constraint)]) -> bool {
    let store = &solver.store;
    // It can go on with a value that it has been given, as a `fold` does with its first one.
    let is_value =
        |it: &Constraint| matches!(it.goal, Goal::Convert(_)) && store.head(store.resolve(it.inputs[0])).is_some();
    // A callee may supply the parameter of a closure that it also gives back.
    store.is_unknown(var) && (feeders.is_empty() || feeders.iter().any(|(_, it)| is_value(it)))
        || !suppliers(solver, var, Tier::Offered).is_empty()
}

/// What a constraint computes from, and what it computes.
fn ends(constraint: &Constraint) -> (&[Term], &[Term]) {
    match constraint.goal {
        Goal::Convert(_) => constraint.inputs.split_at(1),
        Goal::Matches => (&constraint.inputs[1..], &constraint.inputs[..1]),
        _ => (&constraint.inputs, &constraint.outputs),
    }
}

fn mentions(store: &Store, terms: &[Term], var: Term) -> bool {
    store.variables(terms.iter().copied()).contains(&var)
}

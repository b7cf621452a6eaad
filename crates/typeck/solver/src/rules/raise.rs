//! Giving an unknown the type of the values that flow into it: the arguments for one type parameter, or the elements
//! that are put in a list.

use dino_diagnostics::Span;
use dino_types::{Foreign, Joining, Term, Terms};
use rustc_hash::FxHashSet;

use crate::joining::{Operands, cycles, ending_at, results};
use crate::rules::link;
use crate::unions::Source;
use crate::{Constraint, Goal, Origin, Solver, Step, Tier, flows, joining, schedule, unions};

/// Gives the open parts of a new variable's type the types of the values put there, so that later uses have to
/// fit them. Parts of `generic` wait for each use.
pub fn close(solver: &mut Solver, value: Term, generic: &[Term], at: Origin) {
    let mut kept = None;
    loop {
        let mut closed_any = false;
        for var in solver.store.variables([value]) {
            if !solver.store.is_unknown(var) || solver.store.resolve(var) != var || is_assigned_parameter(solver, var) {
                continue;
            }
            let (sources, _) = flows::sources_of(solver, var, None);
            let is_ready = !sources.is_empty() && sources.iter().all(|(term, _)| !solver.store.is_unknown(*term));
            let kept = kept.get_or_insert_with(|| solver.store.variables(generic.iter().copied()));
            let is_link = link::is_link(solver, var, sources.iter().map(|(term, _)| *term));
            if is_ready
                && !is_link
                && !kept.contains(&var)
                && !flows::is_awaited(solver, var)
                && !awaits_errors(solver, var, None)
            {
                closed_any |= bind_to_join(solver, var, &sources, None, at);
                schedule::propagate(solver);
            }
        }
        if !closed_any {
            return;
        }
    }
}

/// For a conversion into `var`: joins all that are converted into it, as soon as `allowed` permits.
pub fn raise(solver: &mut Solver, var: Term, constraint: &Constraint, allowed: Tier) -> Step {
    if allowed == Tier::Certain {
        let is_outer = has_open_parts(solver, constraint) || gives_nil_to_caller(solver, var, constraint);
        return Step::Wait(Some(if is_outer { Tier::Outer } else { Tier::Ready }));
    }
    let (sources, only_patterns) = flows::sources_of(solver, var, Some(constraint));
    let tier = tier_of_raise(solver, var, constraint, &sources, only_patterns, allowed);
    if allowed < tier {
        return Step::Wait(Some(tier));
    }
    // `visit(root)` must not decide for `walk(child, visit)`, whose child may be a union that holds the root's type.
    if sources.iter().all(|(term, _)| joining::is_users_data(solver, *term) && term.is_ground()) {
        for call in flows::suppliers(solver, var, allowed) {
            schedule::guess(solver, call, allowed);
            if !solver.store.is_unknown(var) {
                return Step::BLOCKED;
            }
        }
    }
    let has_nil_already = solver.store.members(constraint.inputs[1]).nil;
    let mut known = flows::known_upstream(solver, var, sources.clone(), !has_nil_already);
    if joining::joined_part(solver, var).is_some() {
        cycles::add_coming_members(solver, var, &sources, &mut known);
    }
    // The join that they go through first is about to say what they have in common.
    let is_early = allowed < Tier::Backward && sources.iter().any(|(term, _)| solver.store.is_unknown(*term)) && {
        let part = joining::joined_part(solver, var);
        let operands = Operands::new(solver, &known, part.unwrap_or(ending_at(Joining::Any, constraint.at)), true);
        operands.differ() && (part.is_none() || !operands.can_unite(solver))
    };
    if is_early || allowed < Tier::Backward && will_unite(solver, var, &known) {
        return Step::Wait(Some(Tier::Backward));
    } else if allowed < Tier::Likely && awaits_caller(solver, var, &known) {
        return Step::Wait(Some(Tier::Likely));
    } else if !known.is_empty() {
        bind_to_join(solver, var, &known, Some(constraint), constraint.at);
    } else if allowed < Tier::Loose {
        return Step::Wait(Some(Tier::Loose));
    } else if let Some((first, _)) = sources.first() {
        solver.equate(*first, var, constraint.at);
    }
    Step::BLOCKED
}

fn will_unite(solver: &mut Solver, var: Term, sources: &[Source]) -> bool {
    joining::joined_part(solver, var).is_some_and(|part| Operands::new(solver, sources, part, false).will_unite(solver))
}

fn awaits_caller(solver: &mut Solver, var: Term, sources: &[Source]) -> bool {
    joining::joined_part(solver, var)
        .is_some_and(|part| Operands::new(solver, sources, part, false).awaits_caller(solver))
}

/// The earliest tier at which `var` may be joined from `sources`.
fn tier_of_raise(
    solver: &mut Solver,
    var: Term,
    constraint: &Constraint,
    sources: &[Source],
    only_patterns: bool,
    allowed: Tier,
) -> Tier {
    let is_input = flows::is_input(&solver.store, var);
    let types: Terms = sources.iter().map(|(term, _)| *term).collect();
    let all_known = types.iter().all(|term| !solver.store.is_unknown(*term));
    let known = || types.iter().filter(|term| !solver.store.is_unknown(**term));
    let has_only_literals = known().next().is_some() && known().all(|term| solver.store.as_literal(*term).is_some());
    let is_callback = solver.store.as_var(var).is_some_and(|var| var.foreign == Foreign::Callback);
    match () {
        () if flows::is_part_of_unknown(solver, var) => Tier::Final,
        () if flows::is_awaited(solver, var) => tier_of_awaited(solver, var, sources),
        () if has_only_literals && !is_input && is_assigned_parameter(solver, var) => Tier::PartialEarly,
        () if link::is_link(solver, var, types.iter().copied()) => Tier::Backward,
        // The caller may have a surer type to give than that of a literal.
        () if is_input && has_only_literals && !is_callback => Tier::Backward,
        () if is_input && has_only_literals && all_known => Tier::Offered,
        () if (all_known || allowed >= Tier::Likely) && awaits_errors(solver, var, Some(constraint)) => {
            Tier::PartialErrors
        }
        () if !all_known && is_errors(solver, var) => Tier::Likely,
        () if !all_known && allowed >= Tier::Likely => {
            flows::partial_tier(solver, var, &types, |source| !solver.store.is_unknown(source))
        }
        // A pattern is a use. The caller of a closure that is given back may yet supply what it is matched against.
        () if only_patterns && !is_input && !sources.is_empty() => Tier::PartialEarly,
        () if !all_known || is_input || only_patterns || flows::awaits_callee(solver, var) => Tier::Likely,
        // The `T` of a `T?` among them is about to be known, and may be wider than the others.
        () if sources.len() > 1 && types.iter().any(|ty| flows::awaits_equal(solver, *ty)) => Tier::Likely,
        () if gives_nil_to_caller(solver, var, constraint) => Tier::Outer,
        () if has_open_parts(solver, constraint) && sources.len() > 1 => Tier::Outer,
        () => Tier::Ready,
    }
}

fn has_open_parts(solver: &Solver, conversion: &Constraint) -> bool {
    let from = solver.store.resolve(conversion.inputs[0]);
    !from.is_ground() && solver.store.head(from).is_some()
}

/// Other calls may fill the same part of their results, and what they give fits in beside a nil.
fn gives_nil_to_caller(solver: &Solver, var: Term, conversion: &Constraint) -> bool {
    solver.store.members(conversion.inputs[0]).nil
        && solver.store.as_var(var).is_some_and(|var| var.foreign == Foreign::Output)
}

fn is_errors(solver: &Solver, var: Term) -> bool {
    joining::joined_part(solver, var).is_some_and(|part| part.joining == Joining::Errors)
}

fn awaits_errors(solver: &mut Solver, var: Term, running: Option<&Constraint>) -> bool {
    is_errors(solver, var) && results::may_gain_errors(solver, var, running)
}

/// A callee is yet to speak of `var`. If it is a parameter of the closure that the callee gives, the arguments go
/// first.
fn tier_of_awaited(solver: &mut Solver, var: Term, sources: &[Source]) -> Tier {
    let known: Vec<_> = sources.iter().copied().filter(|(term, _)| !solver.store.is_unknown(*term)).collect();
    // Arguments that differ need the callee to make it a union.
    match flows::is_parameter_of_result(solver, var) && unions::agree(&mut solver.store, var, &known) {
        true if known.len() == sources.len() => Tier::Offered,
        // The others may be what the first call gives.
        true if !known.is_empty() => Tier::PartialEarly,
        _ => Tier::Loose,
    }
}

fn is_assigned_parameter(solver: &Solver, var: Term) -> bool {
    solver.store.as_var(var).is_some_and(|var| var.assigned_parameter)
}

/// The type of `var`, if it is a part of a join.
fn join_part(
    solver: &mut Solver,
    var: Term,
    sources: &[Source],
    running: Option<&Constraint>,
    at: Origin,
) -> Option<Term> {
    let part = joining::joined_part(solver, var)?;
    let all = Operands::new(solver, sources, part, false);
    let (widest, _) = unions::join(&mut solver.store, var, sources)?;
    if !all.differ() {
        return Some(all.leave_room(solver, widest));
    }
    // Patterns, and values that are stored after the join, have to fit what its operands give.
    let others = solver.sleepers(var).map(|(_, other)| other).chain(running);
    let uses: FxHashSet<Span> = others
        .filter(|other| matches!(other.goal, Goal::Matches) || other.at.order.1 > part.until)
        .map(|other| other.at.span)
        .collect();
    let own: Vec<Source> = sources.iter().copied().filter(|(_, span)| !uses.contains(span)).collect();
    let operands = if own.len() < sources.len() { Operands::new(solver, &own, part, false) } else { all };
    operands.can_unite(solver).then(|| operands.unite(solver, at)).or_else(|| operands.widest_function(solver))
}

fn bind_to_join(solver: &mut Solver, var: Term, sources: &[Source], running: Option<&Constraint>, at: Origin) -> bool {
    let Some((widest, span)) = unions::join(&mut solver.store, var, sources) else { return false };
    let joined = join_part(solver, var, sources, running, at).unwrap_or(widest);
    for member in solver.store.members(joined).known {
        solver.store.mark(member, |literal| literal.firm = true);
    }
    let failed = solver.store.unify(joined, var, span).is_err();
    if failed {
        solver.equate(joined, var, at.with_span(span));
        solver.store.bind(var, Term::ERROR, span);
    }
    !failed
}

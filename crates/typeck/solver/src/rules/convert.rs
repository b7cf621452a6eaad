//! Equality of types, and values going to places.

use dino_diagnostics::{Code, Diagnostic};
use dino_types::{Clash, Head, Members, NumberSet, Term, Terms};

use crate::messages::{mismatch, missing};
use crate::rules::{insist, interface, join, link, nil_taking, parts, raise, spare_nil};
use crate::{Constraint, Goal, Solver, Step, Tier, flows, joining, unions, widening};

pub fn solve_equal(solver: &mut Solver, constraint: &Constraint, allowed: Tier) -> Step {
    let (a, b) = (solver.store.resolve(constraint.inputs[0]), solver.store.resolve(constraint.inputs[1]));
    let undecided = match solver.store.unify(a, b, constraint.at.span) {
        Ok(undecided) => undecided,
        Err(clash) => return solver.fail(constraint, mismatch::clash(solver, clash, a, b, constraint.at.span, None)),
    };
    if undecided != [(a, b)] {
        undecided.into_iter().for_each(|(a, b)| solver.require(Goal::Equal, &[a, b], &[], constraint.at));
        return Step::Done;
    }
    let (members_a, members_b) = (solver.store.members(a), solver.store.members(b));
    let (only_a, only_b) = (
        unions::unplaced(&solver.store, &members_a, &members_b),
        unions::unplaced(&solver.store, &members_b, &members_a),
    );
    let mut open = only_a.open.iter().chain(&only_b.open);
    let is_sure = open.clone().count() == 1 && !open.any(|var| flows::is_awaited(solver, *var));
    let tier = if is_sure { Tier::Ready } else { Tier::Backward };
    if allowed < tier {
        return Step::Wait(Some(tier));
    }
    // An open member is what only the other side has: against `int?`, the `T` of `T?` is `int`.
    let (rest_a, rest_b) = (solver.store.union(only_a.left_over), solver.store.union(only_b.left_over));
    let pairs = match (&only_a.open[..], &only_b.open[..], only_a.ambiguous.first()) {
        ([var], [], _) => vec![(*var, rest_b)],
        ([], [var], _) => vec![(*var, rest_a)],
        ([var_a], [var_b], _) => {
            let shared = solver.store.fresh();
            vec![(*var_a, solver.store.union([rest_b, shared])), (*var_b, solver.store.union([rest_a, shared]))]
        }
        ([], [], Some(pair)) => vec![*pair],
        _ => return Step::BLOCKED,
    };
    pairs.into_iter().for_each(|(var, ty)| solver.equate(ty, var, constraint.at));
    Step::BLOCKED
}

pub fn solve_conversion(solver: &mut Solver, constraint: &Constraint, allowed: Tier) -> Step {
    let (from, to) = (solver.store.resolve(constraint.inputs[0]), solver.store.resolve(constraint.inputs[1]));
    let is_pattern = matches!(constraint.goal, Goal::Matches);
    if is_pattern && matches!(to, Term::NEVER | Term::ERROR) {
        for var in solver.store.variables([from]).into_iter().filter(|_| to == Term::ERROR) {
            solver.store.bind(var, to, constraint.at.span);
        }
        return Step::Done;
    }
    if from == to || from == Term::NEVER {
        return Step::Done;
    }
    if solver.store.has_error(from) || solver.store.has_error(to) {
        return convert_exactly(solver, constraint, from, to);
    }
    if solver.store.is_unknown(to) {
        return raise::raise(solver, to, constraint, allowed);
    }
    if !is_pattern && let Some(step) = interface::convert(solver, constraint, from, to, allowed) {
        return step;
    }
    if let Some(record) = link::open_record(solver, to).filter(|_| !is_pattern && solver.store.is_unknown(from)) {
        if allowed == Tier::Certain {
            return Step::Wait(Some(Tier::Ready));
        }
        if link::tie_links(solver, from, record, constraint.at) {
            return Step::BLOCKED;
        }
    }
    if !is_pattern && let Some(step) = spare_nil::pass_closure(solver, constraint, from, to) {
        return step;
    }
    if let Some(step) = parts::convert(solver, constraint, from, to) {
        return step;
    }
    if solver.store.head(to) == Some(Head::Union) {
        return convert_into_union(solver, constraint, from, to, allowed);
    }
    let members = solver.store.members(from);
    if let [var] = members.open[..]
        && (to == Term::NIL || var == from)
    {
        let patient =
            to == Term::NIL || solver.store.is_interface(to) || solver.store.as_var(var).is_some_and(|var| var.patient);
        if allowed == Tier::Certain && solver.store.is_interface(to) {
            join::wake_join(solver, var);
        }
        let tier = match patient && !is_pattern && is_made_for_its_place(solver, var, to) {
            true => (allowed < Tier::Outer).then_some(Tier::Outer),
            false => backward_tier(solver, var, allowed).filter(|_| patient),
        };
        if let Some(tier) = tier {
            return Step::Wait(Some(tier));
        }
        if var != from {
            solver.store.bind(var, Term::NEVER, constraint.at.span);
        }
    }
    convert_exactly(solver, constraint, from, to)
}

/// Whether `var` is what a call gives, as in `cart = with_coupon(cart)?`, and goes to an object with a union in it.
/// Nothing converts to that, so the callee has to hear of it before it settles on narrower parts.
fn is_made_for_its_place(solver: &Solver, var: Term, place: Term) -> bool {
    let store = &solver.store;
    let is_object = match store.head(place) {
        Some(head @ Head::Named(_)) => head != solver.lang.result && !store.is_interface(place),
        head => matches!(head, Some(Head::Record(_))),
    };
    is_object && flows::is_given_by_call(solver, var) && store.has_union(place)
}

fn convert_exactly(solver: &mut Solver, constraint: &Constraint, from: Term, to: Term) -> Step {
    match solver.unify(from, to, constraint.at) {
        Ok(()) => Step::Done,
        Err(clash) => fail_conversion(solver, constraint, clash),
    }
}

fn convert_into_union(solver: &mut Solver, constraint: &Constraint, from: Term, to: Term, allowed: Tier) -> Step {
    let (source, target) = (solver.store.members(from), solver.store.members(to));
    for member in &source.known {
        let counterparts = solver.store.counterparts(*member, &target);
        let numbers: Option<NumberSet> = counterparts.iter().map(|other| other.as_number()).collect();
        if let [only] = counterparts[..] {
            if let Err(clash) = solver.unify(*member, only, constraint.at) {
                return fail_conversion(solver, constraint, clash);
            }
        } else if let Some(numbers) = numbers.filter(|_| solver.store.as_literal(*member).is_some()) {
            solver.store.restrict(*member, numbers);
        }
    }
    let mut unplaced = unions::unplaced(&solver.store, &solver.store.members(from), &target);
    unplaced.ambiguous.retain(|(member, first)| solver.store.as_literal(*member).is_none() || !first.is_ground());
    match (&target.open[..], unplaced.left_over.is_empty(), unplaced.open.first()) {
        ([], false, _) => fail_conversion(solver, constraint, Clash::Mismatch),
        ([var], false, _) | ([var], _, Some(_)) => raise::raise(solver, *var, constraint, allowed),
        ([], true, Some(&var)) => {
            if allowed == Tier::Certain {
                join::wake_join(solver, var);
            }
            if let Some(tier) = backward_tier(solver, var, allowed) {
                return Step::Wait(Some(tier));
            }
            let rest = unions::unplaced(&solver.store, &target, &Members { open: Terms::new(), ..source }).left_over;
            let mut rest = solver.store.union(rest);
            // What goes to a `Node?`, and also has its `.next` read, can only be a `Node`.
            if target.nil && rest != Term::NIL && nil_taking::is_refused_by_a_use(solver, var, rest) {
                rest = insist::without_nil(solver, rest);
            }
            solver.equate(rest, var, constraint.at);
            Step::BLOCKED
        }
        (_, true, None) => match unplaced.ambiguous.first() {
            None => Step::Done,
            Some(_) if allowed < Tier::Backward => Step::Wait(Some(Tier::Backward)),
            Some(&(member, first)) => {
                solver.equate(member, first, constraint.at);
                Step::BLOCKED
            }
        },
        _ => Step::BLOCKED,
    }
}

/// The tier to wait for before a use may decide the variable, or `None` if it has come.
fn backward_tier(solver: &Solver, var: Term, allowed: Tier) -> Option<Tier> {
    if allowed < Tier::Backward {
        return Some(Tier::Backward);
    }
    (allowed < Tier::Loose && flows::may_be_learned(solver, var)).then_some(Tier::Loose)
}

fn fail_conversion(solver: &mut Solver, constraint: &Constraint, clash: Clash) -> Step {
    let (from, to, span) = (constraint.inputs[0], constraint.inputs[1], constraint.at.span);
    let diagnostic = match constraint.goal {
        Goal::Convert(because) => (because
            .and_then(|param| missing::cannot_be_called(solver, from, to, param, constraint.at)))
        .or_else(|| interface::explain(solver, from, to, because, constraint.at))
        .unwrap_or_else(|| mismatch::clash(solver, clash, from, to, span, because)),
        _ => {
            let (pattern, subject) = (solver.spell(from), solver.spell(to));
            let is_data = |ty: &Term| joining::is_users_data(solver, solver.store.resolve(*ty));
            let help = match () {
                () if !solver.store.interfaces_in(to).is_empty() => {
                    Some(format!("test for the type first: `it: {pattern}`"))
                }
                () if is_data(&from) && is_data(&to) => Some(format!(
                    "where both are meant, write the union `{subject} | {pattern}` as the type of what is matched"
                )),
                () => None,
            };
            let diagnostic =
                Diagnostic::error(Code::TypeMismatch, format!("a pattern of `{pattern}` cannot match `{subject}`"));
            Diagnostic { help, ..diagnostic.label(span, format!("this matches `{pattern}`")) }
        }
    };
    // A pattern's variables would otherwise stay open, and the arm go unchecked for no stated reason.
    for var in solver.store.variables([from]).into_iter().filter(|_| matches!(constraint.goal, Goal::Matches)) {
        solver.store.bind(var, Term::ERROR, span);
    }
    let step = solver.fail(constraint, diagnostic);
    let member = unfit_member(solver, from, to).filter(|_| matches!(constraint.goal, Goal::Convert(_)));
    let member = member.map(|member| solver.store.approximate(&[member])[0]);
    solver.agenda.top_mut().failures.last_mut().into_iter().for_each(|failure| failure.member = member);
    step
}

/// The member of a union that keeps it from converting, also as a part of a `Result` or a tuple.
fn unfit_member(solver: &mut Solver, from: Term, to: Term) -> Option<Term> {
    let (from, to) = (solver.store.resolve(from), solver.store.resolve(to));
    let pairs: Vec<(Term, Term)> = match widening::fixed_parts(solver, from, to) {
        Some(0) => solver.store.args(from).iter().copied().zip(solver.store.args(to).iter().copied()).collect(),
        _ => vec![(from, to)],
    };
    pairs.into_iter().find_map(|(part, place)| {
        let mut members = Some(solver.store.members(part).known).filter(|members| members.len() > 1)?;
        members.retain(|member| !widening::may_fit(solver, *member, place));
        members.into_iter().min_by_key(|member| solver.spell(*member))
    })
}

//! Choosing among functions of one name, by their written signatures alone.

pub mod count;
pub(crate) mod index;

use dino_nir::{DefId, Release};
use dino_types::{Fit, Head, NumberSet, Term, Trial};
use smallvec::SmallVec;

use crate::{Call, Candidates, Constraint, SignatureTerms, Solver, Tier, flows, members, widening};

/// The types at a call.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub args: &'a [Term],
    pub type_args: &'a [Term],
    /// The `Type` of `Type::name(…)`.
    pub owner: Option<Term>,
    pub result: Term,
    /// Arguments and the result may also convert as [`widening`] allows. It is asked only if nothing fits without.
    pub widens: bool,
}

impl<'a> Request<'a> {
    pub(crate) fn of(constraint: &'a Constraint, call: &Call) -> Self {
        let (args, rest) = constraint.inputs.split_at(call.arguments.len());
        let (type_args, owner) = rest.split_at(call.type_args);
        Request { args, type_args, owner: owner.first().copied(), result: constraint.output(), widens: false }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Choice {
    Winner(DefId),
    Wait(Option<Tier>),
    NoneFits,
    Ambiguous(Vec<DefId>),
}

pub(crate) struct Attempt {
    def: DefId,
    since: Release,
    needs_default: bool,
    pub fit: Fit,
    literals: Vec<(Term, NumberSet)>,
    pub obstacle: Option<Obstacle>,
}

pub(crate) enum Obstacle {
    Arity,
    TypeArity,
    Owner,
    Argument(usize, Term),
    Result(Term),
}

pub(crate) fn choose(solver: &mut Solver, candidates: &[DefId], request: Request, allowed: Tier) -> Choice {
    let candidates = worth_trying(solver, candidates, request);
    let attempts = candidates.iter().map(|def| attempt(solver, *def, request));
    let mut live: SmallVec<[Attempt; 2]> = attempts.filter(|attempt| attempt.fit != Fit::No).collect();
    // What `std` has gained must not even delay a choice, since that could change what a program's types are.
    let oldest = live.iter().map(|attempt| attempt.since).min();
    live.retain(|attempt| Some(attempt.since) == oldest);
    if live.iter().any(|attempt| !attempt.needs_default && attempt.fit > Fit::Maybe) {
        live.retain(|attempt| !attempt.needs_default);
    }
    match &live[..] {
        [] => return Choice::NoneFits,
        [only] => return Choice::Winner(only.def),
        _ => {}
    }
    // With an error in one signature, no choice would mean anything.
    if let Some(damaged) = live.iter().find(|attempt| solver.written(attempt.def).has_error) {
        return Choice::Winner(damaged.def);
    }
    let all: Vec<DefId> = live.iter().map(|attempt| attempt.def).collect();
    let result_may_decide = solver.store.is_unknown(request.result) && results_differ(solver, &all);
    // A guess that is only being tried expects no result, where the real one would.
    if result_may_decide && solver.agenda.top().is_foresight {
        return Choice::Wait(None);
    }
    let surest = narrowest(solver, &all).filter(|def| live.iter().any(|it| it.def == *def && it.fit == Fit::Yes));
    let least = live.iter().map(|attempt| attempt.fit).min().unwrap_or(Fit::Yes);
    let tier = match least {
        _ if surest.is_some() && result_may_decide => Tier::Ready,
        _ if surest.is_some() => Tier::Certain,
        Fit::Yes => Tier::Certain,
        Fit::Literal => Tier::Likely,
        _ if allowed < Tier::Backward => Tier::Backward,
        _ if solver
            .store
            .variables(request.args.iter().copied())
            .iter()
            .any(|it| flows::may_be_learned(solver, *it)) =>
        {
            Tier::Loose
        }
        _ => Tier::Backward,
    };
    if allowed < tier {
        return Choice::Wait(Some(tier));
    }
    if let Some(winner) = surest {
        return Choice::Winner(winner);
    }
    let sure: Vec<&Attempt> = live.iter().filter(|attempt| attempt.fit > Fit::Maybe).collect();
    let preferred = settle_for_overloads(solver, &sure);
    match narrowest(solver, &preferred) {
        Some(winner) => Choice::Winner(winner),
        None if result_may_decide => Choice::Wait(None),
        None if preferred.is_empty() && allowed < Tier::Final => Choice::Wait(Some(Tier::Final)),
        None if preferred.is_empty() => match has_only_unfilled_parts(solver, request.args) {
            true => Choice::Ambiguous(all),
            false => Choice::Wait(None),
        },
        None => Choice::Ambiguous(preferred),
    }
}

pub(crate) fn may_fit(solver: &mut Solver, candidates: &[DefId], request: Request) -> bool {
    worth_trying(solver, candidates, request).iter().any(|def| attempt(solver, *def, request).fit != Fit::No)
}

/// The earliest release of a candidate that may fit.
pub(crate) fn oldest_that_may_fit(solver: &mut Solver, candidates: &[DefId], request: Request) -> Option<Release> {
    let candidates = worth_trying(solver, candidates, request);
    let attempts = candidates.iter().map(|def| attempt(solver, *def, request));
    attempts.filter(|attempt| attempt.fit != Fit::No).map(|attempt| attempt.since).min()
}

/// Whether `a` accepts no arguments that `b` does not.
pub fn accepts_no_more(solver: &mut Solver, a: DefId, b: DefId) -> bool {
    let a = solver.instantiate_written(a);
    let result = solver.store.fresh();
    let request = Request { args: a.params(), type_args: &[], owner: Some(a.owner()), result, widens: false };
    let attempt = attempt(solver, b, request);
    attempt.def == b && attempt.fit == Fit::Yes
}

pub fn results_differ(solver: &mut Solver, set: &[DefId]) -> bool {
    let results: Vec<_> = set.iter().map(|def| solver.written(*def).fixed_result()).collect();
    results.windows(2).any(|pair| pair[0] != pair[1])
}

/// Whether each argument is known but for parts that nothing will fill in, as `[]` is.
fn has_only_unfilled_parts(solver: &Solver, args: &[Term]) -> bool {
    let is_unfilled = |var: &Term| solver.store.is_unknown(*var) && !flows::may_be_learned(solver, *var);
    !args.iter().any(|arg| solver.store.is_unknown(*arg))
        && solver.store.variables(args.iter().copied()).iter().all(is_unfilled)
}

/// Gives the literals the first types with which some candidate fits, and returns those that then do.
fn settle_for_overloads(solver: &mut Solver, sure: &[&Attempt]) -> Vec<DefId> {
    let mut literals: Vec<Term> = sure.iter().flat_map(|it| &it.literals).map(|(literal, _)| *literal).collect();
    literals.sort_unstable();
    literals.dedup();
    let types_for = |attempt: &Attempt| -> Vec<_> {
        let preferred = |literal: &Term| {
            let needed = attempt.literals.iter().filter(|(other, _)| other == literal).map(|(_, types)| *types);
            needed.fold(solver.store.as_literal(*literal).unwrap_or(NumberSet::ALL), NumberSet::and).preferred()
        };
        literals.iter().map(preferred).collect()
    };
    let distance = |attempt: &Attempt| types_for(attempt).into_iter().map(NumberSet::rank).sum::<usize>();
    let nearest = sure.iter().map(|attempt| distance(attempt)).min();
    let preferred: Vec<&Attempt> = sure.iter().copied().filter(|it| Some(distance(it)) == nearest).collect();
    let choices: Vec<_> = preferred.iter().map(|attempt| types_for(attempt)).collect();
    if let Some(types) = choices.first().filter(|first| choices.iter().all(|other| other == *first)) {
        for (literal, number) in literals.iter().zip(types) {
            solver.store.restrict(*literal, NumberSet::of(&[*number]));
        }
    }
    preferred.iter().map(|attempt| attempt.def).collect()
}

fn narrowest(solver: &mut Solver, set: &[DefId]) -> Option<DefId> {
    let champion = set.iter().copied().reduce(|best, next| if wins_over(solver, next, best) { next } else { best })?;
    set.iter().all(|other| *other == champion || wins_over(solver, champion, *other)).then_some(champion)
}

fn wins_over(solver: &mut Solver, a: DefId, b: DefId) -> bool {
    solver.items.clone().wins_over(solver, a, b)
}

pub(crate) fn attempt(solver: &mut Solver, def: DefId, request: Request) -> Attempt {
    let def = count::form_for(solver, def, request.args.len());
    let written = solver.written(def);
    let mut trial = Trial::with_free_nodes(solver.store.node_count());
    let mut signature = solver.instantiate_written(def);
    // What a function captures takes no part in the choice.
    signature.terms.drain(written.declared_generics()..written.generics);
    signature.generic_count = written.declared_generics();
    let verdict = match () {
        () if written.broken => Ok(Fit::Yes),
        () if signature.params().len() != request.args.len() => Err(Obstacle::Arity),
        () if ![0, written.own_generics].contains(&request.type_args.len()) => Err(Obstacle::TypeArity),
        () => try_signature(solver, &mut trial, &signature, request, written.has_result),
    };
    let fit = *verdict.as_ref().unwrap_or(&Fit::No);
    Attempt {
        def,
        since: written.since,
        needs_default: written.needs_default,
        fit,
        literals: trial.literals,
        obstacle: verdict.err(),
    }
}

fn try_signature(
    solver: &mut Solver,
    trial: &mut Trial,
    signature: &SignatureTerms,
    request: Request,
    has_result: bool,
) -> Result<Fit, Obstacle> {
    let mut fit = Fit::Yes;
    let mut note = |found: Fit, obstacle: Obstacle| {
        fit = fit.min(found);
        if found == Fit::No { Err(obstacle) } else { Ok(()) }
    };
    for (given, generic) in request.type_args.iter().rev().zip(signature.generics().iter().rev()) {
        note(trial.equal(&solver.store, *given, *generic), Obstacle::TypeArity)?;
    }
    if let Some(owner) = request.owner {
        note(trial.equal(&solver.store, owner, signature.owner()), Obstacle::Owner)?;
    }
    for (position, (arg, param)) in request.args.iter().zip(signature.params()).enumerate() {
        let found = try_conversion(solver, trial, request, *arg, *param);
        note(found.min(try_rows(solver, trial)), Obstacle::Argument(position, *param))?;
    }
    if has_result && !solver.store.is_unknown(request.result) {
        note(
            try_conversion(solver, trial, request, signature.result(), request.result),
            Obstacle::Result(signature.result()),
        )?;
    }
    Ok(fit)
}

/// The index knows only the types that a candidate takes as they are.
fn worth_trying(solver: &mut Solver, candidates: &[DefId], request: Request) -> Candidates {
    if request.widens { candidates.into() } else { index::likely_candidates(solver, candidates, request.args) }
}

fn try_conversion(solver: &mut Solver, trial: &mut Trial, request: Request, from: Term, to: Term) -> Fit {
    if request.widens { widening::fit(solver, trial, from, to) } else { trial.convert(&solver.store, from, to) }
}

fn try_rows(solver: &mut Solver, trial: &mut Trial) -> Fit {
    let mut fit = Fit::Yes;
    while let Some((actual, row)) = trial.rows.pop() {
        let Some(Head::Row(fields)) = solver.store.head(row) else { continue };
        for (name, needed) in solver.store.field_names(fields).iter().zip(solver.store.args(row).iter()) {
            let found = members::field_type(solver, actual, *name);
            fit = fit.min(found.map_or(Fit::No, |found| trial.equal(&solver.store, found, *needed)));
        }
    }
    fit
}

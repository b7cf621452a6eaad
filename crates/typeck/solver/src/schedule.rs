//! Running constraints: at once, when woken, and for a guess.

use dino_arena::deep;
use dino_diagnostics::{Code, Diagnostic};
use dino_types::{Store, Term};

use crate::messages::requirement;
use crate::{Constraint, ConstraintId, FrameId, Goal, Purpose, Solver, Step, Tier, rules};

/// Runs what is awake, a round at a time, until nothing is.
pub fn propagate(solver: &mut Solver) {
    loop {
        let round = solver.agenda.take_awake(&mut solver.store);
        if round.is_empty() {
            return;
        }
        for id in round {
            if let Some(constraint) = solver.agenda.take_woken(id) {
                resume(solver, id, constraint, Tier::Certain);
            }
        }
    }
}

/// Runs a new constraint, and keeps it if it has to wait.
pub(crate) fn admit(solver: &mut Solver, mut constraint: Constraint) {
    let merges = solver.agenda.merges();
    let step = deep(|| rules::run(solver, &mut constraint, Tier::Certain));
    if !matches!(step, Step::Done) {
        let id = solver.agenda.add_slot();
        if let Goal::Join(_) = constraint.goal {
            // A join may have very many sources, so it sleeps on them once and not each time it waits.
            sleep_on(&mut solver.store, id, constraint.terms());
        }
        suspend(solver, id, constraint, step, merges);
    }
}

/// Propagates and guesses up to `limit` for as long as `id` is the root of its group and `proceed` agrees to the tier
/// of the next guess.
pub(crate) fn solve(solver: &mut Solver, id: FrameId, limit: Tier, proceed: impl Fn(&Solver, Tier) -> bool) {
    loop {
        propagate(solver);
        if !solver.agenda.is_root(id) {
            return;
        }
        if solver.agenda.top().purpose == Purpose::Definition {
            solver.items.end_pass(solver);
        }
        let Some(tier) = solver.agenda.next_tier().filter(|tier| *tier <= limit && proceed(solver, *tier)) else {
            return;
        };
        if solver.agenda.top().passes >= solver.max_passes {
            return exceed_passes(solver);
        }
        let Some((guesser, constraint)) = solver.agenda.take_guesser() else { return };
        resume(solver, guesser, constraint, tier);
        solver.agenda.top_mut().passes += u32::from(solver.store.has_woken());
    }
}

/// Lets a waiting constraint guess out of its turn.
pub(crate) fn guess(solver: &mut Solver, id: ConstraintId, tier: Tier) {
    if let Some(constraint) = solver.agenda.take(id) {
        resume(solver, id, constraint, tier);
    }
}

fn resume(solver: &mut Solver, id: ConstraintId, mut constraint: Constraint, allowed: Tier) {
    let merges = solver.agenda.merges();
    match rules::run(solver, &mut constraint, allowed) {
        Step::Done => {}
        // One that has just been allowed a guess, and took none, has none at that tier.
        Step::Wait(Some(tier)) if tier <= allowed => suspend(solver, id, constraint, Step::BLOCKED, merges),
        step => suspend(solver, id, constraint, step, merges),
    }
}

fn suspend(solver: &mut Solver, id: ConstraintId, constraint: Constraint, step: Step, merges_before: u64) {
    if solver.store.is_unknown(constraint.at.guard) {
        sleep_on(&mut solver.store, id, [constraint.at.guard]);
    } else if !matches!(constraint.goal, Goal::Join(_)) {
        sleep_on(&mut solver.store, id, constraint.terms());
    }
    if solver.agenda.merges() != merges_before {
        // Code that joined its group has run meanwhile, and may have bound what it was not yet sleeping on.
        solver.store.wake(id);
    }
    match step {
        Step::Done => {}
        Step::Wait(tier) => solver.agenda.put_back(id, constraint, tier),
        Step::Postpone(tier) => {
            solver.agenda.put_back(id, constraint, Some(tier));
            solver.agenda.postpone(id);
        }
    }
}

fn sleep_on(store: &mut Store, id: ConstraintId, terms: impl IntoIterator<Item = Term>) {
    for var in store.variables(terms) {
        store.sleep(var, id);
    }
}

fn exceed_passes(solver: &mut Solver) {
    let pending: Vec<_> = solver.agenda.pending().map(|(id, constraint)| (id, constraint.clone())).collect();
    let Some((_, first)) = pending.first() else { return };
    let message = format!("types are still unknown after {} passes", solver.max_passes);
    let mut diagnostic = Diagnostic::error(Code::Limit, message).help("raise `--max-passes`, or annotate these");
    for (_, constraint) in pending.iter().take(5) {
        let requirement = requirement::requirement(solver, constraint, &mut solver.spelling());
        diagnostic = diagnostic.label(constraint.at.span, format!("waiting: {}", requirement.unwrap_or_default()));
    }
    solver.fail_at(first.at, diagnostic);
    for (id, constraint) in pending {
        solver.agenda.take(id);
        for var in solver.store.variables(constraint.terms()) {
            solver.store.bind(var, Term::ERROR, constraint.at.span);
        }
    }
}

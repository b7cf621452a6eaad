//! Foreseeing the members that a union gains on its way round a cycle.
//!
//! `if n == 0 { Leaf {} } else { wrap(build(n - 1)) }` has to start from `Leaf`, and only then shows that `wrap` gives
//! a `Cat`. A guess is never taken back, so this one is first tried on a copy of the constraints in between.

use dino_types::{Head, Members, Snapshot, Term, Terms};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use crate::unions::Source;
use crate::{Constraint, Goal, Origin, Purpose, Solver, Tier, flows, joining, schedule};

/// How many constraints a cycle may have, and how often it may add members.
const MAX_COPIED: usize = 200;
const MAX_ROUNDS: usize = 16;

/// The constraints that compute the unknown sources of a join, mostly from its own type. A call among them may also
/// hide the whole cycle.
struct Cycle {
    constraints: Vec<Constraint>,
    target: Term,
    unknown: Terms,
}

/// What a copy of the cycle has come to.
struct Round {
    /// The kinds of type that its sources have, each with its number of parts and the position of the source.
    given: Vec<(Head, usize, usize)>,
    gives_nil: bool,
}

/// Adds to the `known` sources of `target` the structs, enums and records that its other `sources` would then be.
pub fn add_coming_members(solver: &mut Solver, target: Term, sources: &[Source], known: &mut Vec<Source>) {
    let unknown: Vec<Source> = sources.iter().copied().filter(|(term, _)| solver.store.is_unknown(*term)).collect();
    if unknown.is_empty() || solver.agenda.top().is_foresight {
        return;
    }
    let mut members: Terms = known.iter().flat_map(|(term, _)| solver.store.members(*term).known).collect();
    let is_data = |member: &Term| joining::is_users_data(solver, *member) && !solver.store.is_interface(*member);
    if members.is_empty() || !members.iter().all(is_data) {
        return;
    }
    let Some(cycle) = Cycle::find(solver, target, unknown.iter().map(|(term, _)| *term).collect()) else { return };
    let mut heads = FxHashSet::default();
    members.retain(|member| heads.insert(solver.store.head(*member)));
    let mut nil = known.iter().any(|(term, _)| solver.store.members(*term).nil);
    for _ in 0..MAX_ROUNDS {
        let guess = solver.store.union(Members { known: members.clone(), nil, ..Members::default() }.iter());
        let Some(mut round) = cycle.run(solver, guess) else { return };
        round.given.retain(|(head, ..)| heads.insert(Some(*head)));
        if round.given.is_empty() {
            return;
        }
        nil |= round.gives_nil;
        for (head, arity, position) in round.given {
            // Its parts stay open, since they may hold the union itself.
            let parts: Terms = (0..arity).map(|_| solver.store.fresh()).collect();
            let member = solver.store.con(head, parts);
            members.push(member);
            known.push((if nil { solver.store.nilable(member) } else { member }, unknown[position].1));
        }
    }
}

impl Cycle {
    /// `None` unless something other than joins and conversions leads to the `unknown` sources.
    fn find(solver: &Solver, target: Term, unknown: Terms) -> Option<Cycle> {
        let store = &solver.store;
        let (mut pending, mut seen, mut found) =
            (store.variables(unknown.clone()), FxHashSet::default(), IndexMap::new());
        // Such a call would come to this same guess.
        let own = solver.agenda.top().subject.as_ref().map(|(function, _)| *function);
        let calls_itself = |it: &Constraint| matches!(&it.goal, Goal::Instance(usage) if Some(usage.callee) == own);
        while let Some(var) = pending.pop() {
            if !seen.insert(var) || var == target {
                continue;
            }
            for (id, feeder) in flows::feeders(solver, var).filter(|(_, it)| !calls_itself(it)) {
                if found.insert(id.0, feeder).is_none() {
                    pending.extend(store.variables(feeder.terms()));
                }
                if found.len() > MAX_COPIED {
                    return None;
                }
            }
        }
        let computes = |it: &&Constraint| !matches!(it.goal, Goal::Join(_) | Goal::Convert(_) | Goal::First { .. });
        found.values().any(computes).then(|| {
            found.sort_by(|a, first, b, second| (first.at.order, a).cmp(&(second.at.order, b)));
            Cycle { constraints: found.into_values().cloned().collect(), target, unknown }
        })
    }

    /// Solves a copy in which the target is `guess`. `None` if that has joined a group of functions.
    fn run(&self, solver: &mut Solver, guess: Term) -> Option<Round> {
        let (mut snapshot, store) = (Snapshot::with_flags(), &mut solver.store);
        let mut copy = |term: Term| snapshot.copy(store, term);
        let constraints: Vec<Constraint> = self.constraints.iter().map(|it| it.map_terms(&mut copy)).collect();
        let roots = [self.target, guess].iter().chain(&self.unknown).map(|term| copy(*term)).collect();
        let (shape, subject, at) = (snapshot.finish(roots), solver.agenda.top().subject.clone(), constraints[0].at);

        let id = solver.open_frame(Purpose::Probe);
        let frame = solver.agenda.top_mut();
        (frame.context, frame.subject, frame.is_foresight) = (id, subject, true);
        let placement = solver.store.place(&shape, shape.node_count());
        let roots: Terms = shape.roots.iter().map(|root| placement.of(*root)).collect();
        solver.equate(roots[1], roots[0], Origin::at_item(at.item, at.span));
        for constraint in constraints {
            let mut constraint = constraint.map_terms(|term| placement.of(term));
            constraint.at.expr = None;
            schedule::admit(solver, constraint);
        }
        schedule::solve(solver, id, Tier::Partial, |_, _| true);
        if !solver.agenda.is_root(id) {
            return None;
        }
        let (mut given, mut gives_nil) = (Vec::new(), false);
        for (position, source) in roots[2..].iter().enumerate() {
            let members = solver.store.members(*source);
            gives_nil |= members.nil;
            let data = members.known.iter().filter(|member| joining::is_users_data(solver, **member));
            given.extend(
                data.filter_map(|it| solver.store.parts(*it)).map(|(head, parts)| (head, parts.len(), position)),
            );
        }
        solver.close_frame();
        Some(Round { given, gives_nil })
    }
}

//! What a generic function's requirements say about one call.
//!
//! A caller never copies the requirements: it asks, with its types as far as it knows them, and the answer is kept.
//! That is what keeps layers of wrappers linear.

use std::hash::Hash;
use std::rc::Rc;

use dino_arena::deep;
use dino_diagnostics::Span;
use dino_nir::DefId;
use dino_types::{Foreign, Placement, Shape, Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::{
    Constraint, Edition, Failure, FrameId, Growth, Origin, ParamValues, Purpose, Scheme, Solver, Tier, ending,
    messages, parameters, replies, schedule,
};

/// The frame of a question, and its types there.
type Unfinished = (FrameId, Terms);

#[derive(Default)]
pub struct Probes {
    pub(super) copied: usize,
    pub(crate) answers: FxHashMap<(ProbeKey, Tier), Rc<Answer>>,
    /// The functions of which something was learned that is not among `answers`.
    pub(crate) looked_into: FxHashSet<DefId>,
    unfinished: FxHashMap<ProbeKey, Unfinished>,
    /// The keys of `unfinished`, in the order of their frames, each with the entry that it hides.
    opened: Vec<(FrameId, ProbeKey, Option<Unfinished>)>,
    growth: Growth,
    /// Counts the times that a function was passed over because its body was still being read.
    passed_over: u64,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct ProbeKey {
    pub callee: DefId,
    pub asked: Asked,
    pub types: Rc<Shape>,
    pub constants: ParamValues,
    pub edition: Edition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Asked {
    Types,
    /// The same, for a guess that is only being tried. Its answer tries none of its own, so the trying comes to an end.
    Foreseen,
    /// See [`parameters`].
    Parameters,
}

#[derive(Default)]
pub(crate) struct Answer {
    /// The key's types after solving, if that taught anything.
    pub learned: Option<Shape>,
    /// The tier of its next guess; absent if nothing is left to solve.
    pub next: Option<Tier>,
    pub needs_constants: bool,
    pub failures: Vec<Failure>,
}

impl Probes {
    /// Notes that the frame has been opened for a question, which has these types in it.
    pub(crate) fn begin(&mut self, key: &ProbeKey, frame: FrameId, terms: &Terms) {
        let hidden = self.unfinished.insert(key.clone(), (frame, terms.clone()));
        self.opened.push((frame, key.clone(), hidden));
    }

    /// Forgets the questions of a frame, and of those that were merged into it.
    pub fn close(&mut self, frame: FrameId) {
        while let Some((_, key, hidden)) = self.opened.pop_if(|(id, ..)| *id >= frame) {
            match hidden {
                Some(outer) => self.unfinished.insert(key, outer),
                None => self.unfinished.remove(&key),
            };
        }
    }
}

pub(crate) enum Outcome {
    Answer(Rc<Answer>),
    /// The call is part of a cycle, and uses these types of the function in it.
    Shared(Terms),
}

/// `None` while the function's body is still being read. An answer that met such a one is not kept.
pub(super) fn scheme_of(solver: &mut Solver, function: DefId) -> Option<Rc<Scheme>> {
    let scheme = solver.items.clone().scheme(solver, function);
    if scheme.is_none() {
        solver.probes.passed_over += 1;
        solver.probes.looked_into.insert(function);
    }
    scheme
}

/// As [`scheme_of`], for a rule that reads the requirements instead of asking about them.
pub fn look_into(solver: &mut Solver, function: DefId) -> Option<Rc<Scheme>> {
    solver.probes.looked_into.insert(function);
    scheme_of(solver, function)
}

/// Puts a fresh copy of the scheme's requirements in the top frame, for a use at `terms`. Only an instance that is
/// solved to the end gets the types and callees of the body too.
pub fn apply_requirements(solver: &mut Solver, scheme: &Scheme, terms: &[Term], constants: ParamValues) -> Placement {
    apply_some_requirements(solver, scheme, terms, constants, |_| true)
}

pub(crate) fn apply_some_requirements(
    solver: &mut Solver,
    scheme: &Scheme,
    terms: &[Term],
    constants: ParamValues,
    is_wanted: impl Fn(&Constraint) -> bool,
) -> Placement {
    let (group, is_whole) = (&scheme.group, solver.agenda.top().purpose == Purpose::Ground);
    solver.agenda.top_mut().subject = Some((scheme.def, constants));
    let placement =
        solver.store.place(&group.shape, if is_whole { group.shape.node_count() } else { group.nodes_used });
    let at = Origin::at_item(scheme.def, solver.names.def(scheme.def).span);
    for (given, own) in terms.iter().zip(&scheme.signature.terms) {
        solver.equate(*given, placement.of(*own), at);
    }
    for requirement in group.constraints.iter().filter(|it| is_wanted(it)) {
        let mut constraint = requirement.map_terms(|term| placement.of(term));
        constraint.at.expr = constraint.at.expr.filter(|_| is_whole);
        schedule::admit(solver, constraint);
    }
    placement
}

/// A call with this many open parts, such as the fields of a large record, is not asked again as each is learned.
pub(super) fn is_wide(variables: &[Term]) -> bool {
    variables.len() > 48
}

/// `None` while the function's body is still being read.
pub(crate) fn probe(solver: &mut Solver, key: &ProbeKey, allowed: Tier, span: Span) -> Option<Outcome> {
    let memo = (key.clone(), allowed);
    if let Some(answer) = solver.probes.answers.get(&memo) {
        return Some(Outcome::Answer(answer.clone()));
    }
    let (outcome, is_final) = match replies::recall(solver, key, allowed) {
        Some(answer) => (Outcome::Answer(Rc::new(answer)), true),
        None => {
            let scheme = scheme_of(solver, key.callee)?;
            ask(solver, &scheme, key, allowed, span)
        }
    };
    match &outcome {
        Outcome::Answer(answer) if is_final => _ = solver.probes.answers.insert(memo, answer.clone()),
        _ => _ = solver.probes.looked_into.insert(key.callee),
    }
    Some(outcome)
}

/// Also says whether the outcome would be the same whoever asked.
fn ask(solver: &mut Solver, scheme: &Scheme, key: &ProbeKey, allowed: Tier, span: Span) -> (Outcome, bool) {
    if key.asked == Asked::Parameters && solver.probes.unfinished.contains_key(key) {
        solver.probes.passed_over += 1;
        return (Outcome::Answer(Rc::default()), false);
    }
    let context = solver.agenda.top().context;
    if let Some((frame, terms)) = solver.probes.unfinished.get(key).filter(|(frame, _)| *frame > context).cloned() {
        solver.agenda.merge(&mut solver.store, frame);
        return (Outcome::Shared(terms), false);
    }
    let size = key.types.node_count() + solver.store.weight_of(&key.types);
    let Some(entered) = solver.probes.growth.enter(key.callee, size) else {
        let failures = vec![Failure::new(key.callee, messages::endless(solver.name_of(key.callee), span))];
        return (Outcome::Answer(Rc::new(Answer { failures, ..Answer::default() })), false);
    };
    let passed_over = solver.probes.passed_over;
    let outcome = deep(|| match key.asked {
        Asked::Types | Asked::Foreseen => answer(solver, scheme, key, allowed),
        Asked::Parameters => parameters::answer(solver, scheme, key),
    });
    solver.probes.growth.leave(entered);
    (outcome, passed_over == solver.probes.passed_over)
}

fn answer(solver: &mut Solver, scheme: &Scheme, key: &ProbeKey, allowed: Tier) -> Outcome {
    let id = solver.open_frame(Purpose::Probe);
    solver.agenda.top_mut().is_foresight = key.asked == Asked::Foreseen;
    let terms = solver.store.instantiate(&key.types);
    let (inputs, result) = terms.split_at(terms.len() - 1);
    for (terms, foreign) in [(result, Foreign::Output), (inputs, Foreign::Input)] {
        for var in solver.store.variables(terms.iter().copied()) {
            solver.store.mark(var, |var| var.foreign = foreign);
        }
    }
    for var in inputs.iter().flat_map(|input| solver.store.parameters_in(*input)).collect::<Terms>() {
        solver.store.mark(var, |var| var.foreign = Foreign::Callback);
    }
    let variables = solver.store.variables(terms.iter().copied());
    let literals: Vec<_> = variables.iter().map(|var| solver.store.as_literal(*var)).collect();
    let has_learned = |solver: &Solver| {
        let now: Terms = variables.iter().map(|var| solver.store.resolve(*var)).collect();
        let is_same = |(now, before): (&Term, &_)| solver.store.as_var(*now).is_some_and(|var| var.literal == *before);
        !now.iter().zip(&literals).all(is_same) || solver.store.variables(now).len() < variables.len()
    };
    solver.probes.begin(key, id, &terms);
    apply_requirements(solver, scheme, &terms, key.constants.clone());
    // Once the caller has news, it may have more to add before anything else is guessed.
    let goes_on = |solver: &Solver| {
        (solver.is_lenient || solver.agenda.top().failures.is_empty()) && !solver.agenda.top().needs_constants
    };
    loop {
        schedule::solve(solver, id, allowed, |solver, tier| {
            goes_on(solver) && (tier <= Tier::Ready || is_wide(&variables) || !has_learned(solver))
        });
        if !solver.agenda.is_root(id) {
            return Outcome::Shared(terms);
        }
        if allowed < Tier::Final || !goes_on(solver) || has_learned(solver) || !ending::give_up(solver, &terms) {
            break;
        }
    }
    let learned = has_learned(solver).then(|| solver.store.shape(&terms));
    let is_pending = solver.agenda.pending().next().is_some();
    let next = is_pending.then(|| solver.agenda.next_tier().unwrap_or(Tier::Final));
    let mut frame = solver.close_frame();
    Failure::keep_distinct(&mut frame.failures);
    Outcome::Answer(Rc::new(Answer { learned, next, needs_constants: frame.needs_constants, failures: frame.failures }))
}

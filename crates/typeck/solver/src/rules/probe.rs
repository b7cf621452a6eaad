//! What a generic function's requirements say about one call.
//!
//! A caller never copies the requirements: it asks, with its types as far as it knows them, and the answer is kept.
//! That is what keeps layers of wrappers linear.

use std::hash::Hash;
use std::rc::Rc;

use dino_arena::deep;
use dino_diagnostics::Span;
use dino_nir::DefId;
use dino_types::{Foreign, MAX_TYPE_PARTS, Placement, Shape, Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::rules::index;
use crate::{
    CallStep, Constants, Constraint, Edition, Failure, FrameId, Growth, Origin, ParamValues, Purpose, Scheme, Solver,
    Step, Target, Tier, Use, ending, flows, messages, replies, schedule,
};

/// A key with more open parts than this is costly to copy at each level of calls.
const LARGE_KEY: usize = 200;
/// How many parts of large keys one call may lead to copying.
const MAX_COPIED: usize = 50 * MAX_TYPE_PARTS;

#[derive(Default)]
pub struct Probes {
    copied: usize,
    pub(crate) answers: FxHashMap<(ProbeKey, Tier), Rc<Answer>>,
    /// The functions of which something was learned that is not among `answers`.
    pub(crate) looked_into: FxHashSet<DefId>,
    unfinished: FxHashMap<ProbeKey, (FrameId, Terms)>,
    /// The keys of `unfinished`, in the order of their frames.
    opened: Vec<(FrameId, ProbeKey)>,
    growth: Growth,
    /// Counts the times that a function was passed over because its body was still being read.
    passed_over: u64,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct ProbeKey {
    pub callee: DefId,
    pub types: Rc<Shape>,
    pub constants: ParamValues,
    pub edition: Edition,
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
    /// Forgets the questions of a frame, and of those that were merged into it.
    pub fn close(&mut self, frame: FrameId) {
        while let Some((_, key)) = self.opened.pop_if(|(id, _)| *id >= frame) {
            self.unfinished.remove(&key);
        }
    }
}

pub(crate) enum Outcome {
    Answer(Rc<Answer>),
    /// The call is part of a cycle, and uses these types of the function in it.
    Shared(Terms),
}

pub fn solve_instance(solver: &mut Solver, constraint: &Constraint, usage: &Use, allowed: Tier) -> Step {
    let (terms, at): (Terms, _) =
        (constraint.inputs.iter().chain(&constraint.outputs).copied().collect(), constraint.at);
    if !solver.is_lenient && terms.iter().any(|term| solver.store.resolve(*term) == Term::ERROR) {
        return solver.fill_outputs(constraint, Term::ERROR);
    }
    let params = &constraint.inputs[constraint.inputs.len() - usage.constants.len()..];
    if params.iter().any(|param| solver.store.resolve(*param) == Term::NEVER) {
        // A result that has the type of another argument gets it from there.
        let is_tied =
            solver.store.variables(params.iter().copied()).contains(&solver.store.resolve(constraint.output()));
        return if is_tied { Step::Done } else { solver.fill_outputs(constraint, Term::NEVER) };
    }
    if allowed == Tier::Certain
        && is_wide(&solver.store.variables(terms.iter().copied()))
        && flows::has_unjoined_part(solver, &terms)
    {
        return Step::Postpone(Tier::Ready);
    }
    // The callee would go on without a branch that the argument is about to decide.
    if (Tier::PartialEarly..Tier::Backward).contains(&allowed)
        && flows::awaits_argument(solver, params, constraint.output())
    {
        return Step::Wait(Some(Tier::Backward));
    }
    // Or else the callee would make up a type for them from their uses.
    if allowed >= Tier::Loose {
        flows::results_never_given(solver, params).into_iter().for_each(|var| solver.store.bind_never(var));
    }
    let Some(types) = key_types(solver, &terms) else {
        return solver.fail(constraint, messages::type_too_large(at.span));
    };
    let has_constants = usage.constants.iter().any(|constants| !matches!(constants, Constants::Any));
    // With every type known there is nothing to learn, and the instance itself is checked later.
    if types.is_ground() && !has_constants {
        return Step::Done;
    }
    let known = solver.items.index_params(usage.callee);
    let Some(index_params) = known.or_else(|| Some(scheme_of(solver, usage.callee)?.index_params.clone())) else {
        return if types.is_ground() { Step::Done } else { Step::BLOCKED };
    };
    if types.is_ground() && index_params.is_empty() {
        return Step::Done;
    }
    let mut key = ProbeKey { callee: usage.callee, types, constants: Rc::default(), edition: solver.items.edition() };
    loop {
        let answer = match probe(solver, &key, allowed, at.span) {
            None => return Step::BLOCKED,
            Some(Outcome::Answer(answer)) => answer,
            Some(Outcome::Shared(shared)) => {
                terms.iter().zip(shared).for_each(|(own, shared)| solver.equate(*own, shared, at));
                return Step::Done;
            }
        };
        // The same failure reads better once the literals in the arguments have their types.
        if !answer.failures.is_empty()
            && !solver.is_lenient
            && allowed < Tier::Backward
            && flows::has_unjoined_part(solver, &terms)
        {
            return Step::Wait(Some(Tier::Backward));
        }
        if !answer.needs_constants {
            return accept(solver, constraint, usage, &terms, &answer, &key);
        }
        let values = (0..).zip(&usage.constants).map(|(position, constants)| match index_params.contains(&position) {
            true => index::constant_values(solver, constants, params[position as usize], at, allowed),
            false => Ok(None),
        });
        key.constants = match values.collect() {
            Ok(constants) => constants,
            Err(step) => return step,
        };
    }
}

/// `None` while the function's body is still being read. An answer that met such a one is not kept.
fn scheme_of(solver: &mut Solver, function: DefId) -> Option<Rc<Scheme>> {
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
    let (group, is_whole) = (&scheme.group, solver.agenda.top().purpose == Purpose::Ground);
    solver.agenda.top_mut().subject = Some((scheme.def, constants));
    let placement =
        solver.store.place(&group.shape, if is_whole { group.shape.node_count() } else { group.nodes_used });
    let at = Origin::at_item(scheme.def, solver.names.def(scheme.def).span);
    for (given, own) in terms.iter().zip(&scheme.signature.terms) {
        solver.equate(*given, placement.of(*own), at);
    }
    for requirement in &group.constraints {
        let mut constraint = requirement.map_terms(|term| placement.of(term));
        constraint.at.expr = constraint.at.expr.filter(|_| is_whole);
        schedule::admit(solver, constraint);
    }
    placement
}

/// A call with this many open parts, such as the fields of a large record, is not asked again as each is learned.
fn is_wide(variables: &[Term]) -> bool {
    variables.len() > 48
}

/// `None` if the types have grown past what may be copied.
fn key_types(solver: &mut Solver, terms: &[Term]) -> Option<Rc<Shape>> {
    let mut types = solver.store.shape(terms);
    if solver.agenda.top().purpose != Purpose::Probe {
        solver.probes.copied = 0;
    } else if types.node_count() > LARGE_KEY {
        // A type with no variables is one id, however large it grows.
        solver.store.variables(terms.iter().copied()).into_iter().for_each(|var| _ = solver.store.settle(var));
        types = solver.store.shape(terms);
        solver.probes.copied += if types.node_count() > LARGE_KEY { types.node_count() } else { 0 };
    }
    (types.node_count() <= MAX_TYPE_PARTS && solver.probes.copied <= MAX_COPIED).then(|| Rc::new(types))
}

fn accept(
    solver: &mut Solver,
    constraint: &Constraint,
    usage: &Use,
    terms: &[Term],
    answer: &Answer,
    key: &ProbeKey,
) -> Step {
    let at = constraint.at;
    if !answer.failures.is_empty() {
        let call = CallStep { span: at.span, caller: at.item, callee: solver.name_of(usage.callee) };
        let failures: Vec<_> =
            answer.failures.iter().map(|it| it.through(solver, call, Some(usage.callee), terms)).collect();
        solver.agenda.top_mut().failures.extend(failures);
    }
    if !answer.failures.is_empty() && !solver.is_lenient {
        solver.record(at, Target::Failed, &[], usage.how);
        for var in solver.store.variables(terms.iter().copied()) {
            solver.store.bind(var, Term::ERROR, at.span);
        }
        return Step::Done;
    }
    if !key.constants.is_empty() {
        solver.record(at, Target::Item(usage.callee, key.constants.clone()), terms, usage.how);
    }
    if let Some(learned) = &answer.learned {
        for (own, learned) in terms.iter().zip(solver.store.instantiate(learned)) {
            solver.equate(learned, *own, at);
        }
    }
    answer.next.map_or(Step::Done, |tier| Step::Wait(Some(tier)))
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
    let outcome = deep(|| answer(solver, scheme, key, allowed));
    solver.probes.growth.leave(entered);
    (outcome, passed_over == solver.probes.passed_over)
}

fn answer(solver: &mut Solver, scheme: &Scheme, key: &ProbeKey, allowed: Tier) -> Outcome {
    let id = solver.open_frame(Purpose::Probe);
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
    solver.probes.unfinished.insert(key.clone(), (id, terms.clone()));
    solver.probes.opened.push((id, key.clone()));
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

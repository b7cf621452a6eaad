//! What a generic function's requirements say about one call.
//!
//! A caller never copies the requirements: it asks, with its types as far as it knows them, and the answer is kept.
//! That is what keeps layers of wrappers linear.

use std::rc::Rc;

use dino_arena::deep;
use dino_diagnostics::{Code, Diagnostic, Span};
use dino_nir::DefId;
use rustc_hash::FxHashMap;

use super::{Constraint, Failure, FrameId, ParamValues, Purpose, Step, Target, Tier, Use, type_too_large};
use crate::context::Infer;
use crate::items::SchemeRef;
use crate::types::{Foreign, MAX_TYPE_PARTS, Shape, Term, Terms};

/// A key with more open parts than this is costly to copy at each level of calls.
const LARGE_KEY: usize = 200;
/// How many parts of large keys one call may lead to copying.
const MAX_COPIED: usize = 50 * MAX_TYPE_PARTS;

#[derive(Default)]
pub struct Probes {
    copied: usize,
    answers: FxHashMap<(ProbeKey, Tier), Rc<Answer>>,
    pub(super) unfinished: FxHashMap<ProbeKey, (FrameId, Terms)>,
    /// For each function that is being asked about: how often its types have grown on the way, and their last size.
    growth: FxHashMap<DefId, (u32, usize)>,
    /// Counts the times that a function was passed over because its body was still being read.
    passed_over: u64,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ProbeKey {
    callee: DefId,
    types: Rc<Shape>,
    constants: ParamValues,
}

#[derive(Default)]
struct Answer {
    /// The key's types after solving, if that taught anything.
    learned: Option<Shape>,
    /// The tier of its next guess; absent if nothing is left to solve.
    next: Option<Tier>,
    needs_constants: bool,
    failures: Vec<Failure>,
}

enum Reply {
    Answer(Rc<Answer>),
    /// The call is part of a cycle, and uses these types of the function in it.
    Shared(Terms),
}

impl Infer<'_> {
    pub(super) fn solve_instance(&mut self, constraint: &Constraint, usage: &Use, allowed: Tier) -> Step {
        let (terms, at): (Terms, _) =
            (constraint.inputs.iter().chain(&constraint.outputs).copied().collect(), constraint.at);
        if terms.iter().any(|term| self.store.resolve(*term) == Term::ERROR) {
            return self.fill_outputs(constraint, Term::ERROR);
        }
        let params = &constraint.inputs[constraint.inputs.len() - usage.constants.len()..];
        if params.iter().any(|param| self.store.resolve(*param) == Term::NEVER) {
            // A result that has the type of another argument gets it from there.
            let is_tied =
                self.store.variables(params.iter().copied()).contains(&self.store.resolve(constraint.output()));
            return if is_tied { Step::Done } else { self.fill_outputs(constraint, Term::NEVER) };
        }
        let Some(types) = self.key_types(&terms) else { return self.fail(constraint, type_too_large(at.span)) };
        let has_constants = usage.constants.iter().any(|constants| !matches!(constants, super::Constants::Any));
        // With every type known there is nothing to learn, and the instance itself is checked later.
        if types.is_ground() && !has_constants {
            return Step::Done;
        }
        let Some(scheme) = self.finished_scheme(usage.callee) else {
            self.probes.passed_over += 1;
            return if types.is_ground() { Step::Done } else { Step::BLOCKED };
        };
        if types.is_ground() && scheme.member().index_params.is_empty() {
            return Step::Done;
        }
        let mut key = ProbeKey { callee: usage.callee, types, constants: Rc::default() };
        loop {
            let answer = match self.probe(&scheme, &key, allowed, at.span) {
                Reply::Answer(answer) => answer,
                Reply::Shared(shared) => {
                    terms.iter().zip(shared).for_each(|(own, shared)| self.equate(*own, shared, at));
                    return Step::Done;
                }
            };
            // The same failure reads better once the literals in the arguments have their types.
            if !answer.failures.is_empty() && allowed < Tier::Backward && self.has_unjoined_part(&terms) {
                return Step::Wait(Some(Tier::Backward));
            }
            if !answer.needs_constants {
                return self.accept(constraint, usage, &terms, &answer, &key);
            }
            let wanted = &scheme.member().index_params;
            let values = (0..).zip(&usage.constants).map(|(position, constants)| match wanted.contains(&position) {
                true => self.constant_values(constants, at),
                false => Some(None),
            });
            let Some(constants) = values.collect() else { return Step::BLOCKED };
            key.constants = constants;
        }
    }

    /// `None` if the types have grown past what may be copied.
    fn key_types(&mut self, terms: &[Term]) -> Option<Rc<Shape>> {
        let mut types = self.store.shape(terms);
        if self.frame().purpose != Purpose::Probe {
            self.probes.copied = 0;
        } else if types.node_count() > LARGE_KEY {
            // A type with no variables is one id, however large it grows.
            self.store.variables(terms.iter().copied()).into_iter().for_each(|var| _ = self.store.settle(var));
            types = self.store.shape(terms);
            self.probes.copied += if types.node_count() > LARGE_KEY { types.node_count() } else { 0 };
        }
        (types.node_count() <= MAX_TYPE_PARTS && self.probes.copied <= MAX_COPIED).then(|| Rc::new(types))
    }

    fn accept(
        &mut self,
        constraint: &Constraint,
        usage: &Use,
        terms: &[Term],
        answer: &Answer,
        key: &ProbeKey,
    ) -> Step {
        let at = constraint.at;
        if !answer.failures.is_empty() {
            let name = self.name_of(usage.callee);
            self.frame().failures.extend(answer.failures.iter().map(|failure| failure.through(at.item, at.span, name)));
            self.record(at, Target::Failed, &[], usage.how);
            for var in self.store.variables(terms.iter().copied()) {
                self.store.bind(var, Term::ERROR, at.span);
            }
            return Step::Done;
        }
        if !key.constants.is_empty() {
            self.record(at, Target::Item(usage.callee, key.constants.clone()), terms, usage.how);
        }
        if let Some(learned) = &answer.learned {
            for (own, learned) in terms.iter().zip(self.store.instantiate(learned)) {
                self.equate(learned, *own, at);
            }
        }
        answer.next.map_or(Step::Done, |tier| Step::Wait(Some(tier)))
    }

    fn probe(&mut self, scheme: &SchemeRef, key: &ProbeKey, allowed: Tier, span: Span) -> Reply {
        let memo = (key.clone(), allowed);
        if let Some(answer) = self.probes.answers.get(&memo) {
            return Reply::Answer(answer.clone());
        }
        let context = self.frame().context;
        if let Some((frame, terms)) = self.probes.unfinished.get(key).filter(|(frame, _)| *frame > context).cloned() {
            self.merge_frames(frame);
            return Reply::Shared(terms);
        }
        let size = key.types.node_count() + self.store.weight_of(&key.types);
        let outer = self.probes.growth.get(&key.callee).copied();
        let growth = outer.map_or(0, |(growth, last)| growth + u32::from(size > last));
        if growth > crate::MAX_GROWTH {
            let failures = vec![Failure::new(key.callee, self.endless(key.callee, span))];
            return Reply::Answer(Rc::new(Answer { failures, ..Answer::default() }));
        }
        self.probes.growth.insert(key.callee, (growth, size));
        let passed_over = self.probes.passed_over;
        let reply = deep(|| self.answer(scheme, key, allowed));
        match outer {
            Some(outer) => self.probes.growth.insert(key.callee, outer),
            None => self.probes.growth.remove(&key.callee),
        };
        if let (Reply::Answer(answer), true) = (&reply, passed_over == self.probes.passed_over) {
            self.probes.answers.insert(memo, answer.clone());
        }
        reply
    }

    fn answer(&mut self, scheme: &SchemeRef, key: &ProbeKey, allowed: Tier) -> Reply {
        let id = self.open_frame(Purpose::Probe);
        let terms = self.store.instantiate(&key.types);
        let (inputs, result) = terms.split_at(terms.len() - 1);
        for (terms, foreign) in [(result, Foreign::Output), (inputs, Foreign::Input)] {
            for var in self.store.variables(terms.iter().copied()) {
                self.store.mark(var, |var| var.foreign = foreign);
            }
        }
        let variables = self.store.variables(terms.iter().copied());
        let literals: Vec<_> = variables.iter().map(|var| self.store.as_literal(*var)).collect();
        let has_learned = |infer: &Self| {
            let now: Terms = variables.iter().map(|var| infer.store.resolve(*var)).collect();
            let is_same =
                |(now, before): (&Term, &_)| infer.store.as_var(*now).is_some_and(|var| var.literal == *before);
            !now.iter().zip(&literals).all(is_same) || infer.store.variables(now).len() < variables.len()
        };
        self.probes.unfinished.insert(key.clone(), (id, terms.clone()));
        self.frame().probes.push(key.clone());
        self.frame().subject = Some((key.callee, key.constants.clone()));
        self.apply_requirements(scheme, &terms);
        // Once the caller has news, it may have more to add before anything else is guessed.
        let goes_on =
            |infer: &Self| infer.frames.last().is_some_and(|frame| frame.failures.is_empty() && !frame.needs_constants);
        loop {
            self.solve(id, allowed, |infer, tier| goes_on(infer) && (tier <= Tier::Ready || !has_learned(infer)));
            if !self.is_root(id) {
                return Reply::Shared(terms);
            }
            if allowed < Tier::Final || !goes_on(self) || has_learned(self) || !self.give_up(&terms) {
                break;
            }
        }
        let learned = has_learned(self).then(|| self.store.shape(&terms));
        let is_pending = self.pending().next().is_some();
        let next = is_pending.then(|| self.next_tier().unwrap_or(Tier::Final));
        let mut frame = self.close_frame();
        Failure::keep_distinct(&mut frame.failures);
        Reply::Answer(Rc::new(Answer {
            learned,
            next,
            needs_constants: frame.needs_constants,
            failures: frame.failures,
        }))
    }

    pub fn endless(&self, def: DefId, span: Span) -> Diagnostic {
        Diagnostic::error(Code::InstantiationLimit, format!("`{}` is used at ever larger types", self.name_of(def)))
            .label(span, "each use leads to another at a larger type")
            .help("make the recursion keep to one type, for example by wrapping the values in a recursive `enum`")
    }
}

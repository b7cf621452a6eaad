//! The solver's parts, and the few steps that every rule is made of.

use std::rc::Rc;

use dino_arena::Name;
use dino_diagnostics::{Code, Diagnostic, Span};
use dino_nir::{DefId, Names, Slot};
use dino_types::{Clash, LangTypes, Spelling, Store, Term, Terms};

use crate::interfaces::OpenConversions;
use crate::messages::clues::{Clue, Clues};
use crate::messages::mismatch;
use crate::overload::index::Indexes;
use crate::rules::Probes;
use crate::{
    Agenda, Blame, Constraint, ConstraintId, DEFAULT_MAX_PASSES, Data, Failure, Frame, FrameId, Goal, How, Items,
    Origin, Purpose, SignatureTerms, Site, Step, Target, Written, flows, messages, schedule,
};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub max_passes: Option<u32>,
    /// Shuffles the work list, which must change nothing.
    pub shuffle_seed: Option<u64>,
}

pub struct Solver<'n> {
    pub names: &'n dyn Names,
    pub lang: LangTypes,
    pub store: Store,
    pub agenda: Agenda,
    pub clues: Clues,
    pub(crate) items: Rc<dyn Items + 'n>,
    pub(crate) probes: Probes,
    pub(crate) conversions: OpenConversions,
    pub(crate) overloads: Indexes,
    pub(crate) max_passes: u32,
    /// Only types are wanted, so a call still tells what it can of them though its callee has an error.
    pub(crate) is_lenient: bool,
}

impl<'n> Solver<'n> {
    pub fn new(names: &'n dyn Names, items: Rc<dyn Items + 'n>, options: Options) -> Self {
        let mut store = Store::default();
        Self {
            names,
            lang: LangTypes::new(names, &mut store),
            store,
            agenda: Agenda::new(options.shuffle_seed),
            clues: Clues::default(),
            items,
            probes: Probes::default(),
            conversions: OpenConversions::default(),
            overloads: Indexes::default(),
            max_passes: options.max_passes.unwrap_or(DEFAULT_MAX_PASSES),
            is_lenient: false,
        }
    }

    /// Lends the types to a lenient solver that asks other `items`. Only ground types outlast it.
    pub fn rehearse<R>(&mut self, items: Rc<dyn Items + 'n>, work: impl FnOnce(&mut Self) -> R) -> R {
        self.aside(|own| {
            let mut other =
                Solver { lang: own.lang, is_lenient: true, ..Self::new(own.names, items, Options::default()) };
            std::mem::swap(&mut own.store, &mut other.store);
            let outcome = work(&mut other);
            own.store = other.store;
            outcome
        })
    }

    pub fn module_variable(&mut self, module: DefId, slot: Slot) -> Term {
        self.items.clone().module_variable(self, module, slot)
    }

    pub fn open_frame(&mut self, purpose: Purpose) -> FrameId {
        self.agenda.open(&mut self.store, purpose)
    }

    pub fn close_frame(&mut self) -> Frame {
        let frame = self.agenda.close(&mut self.store);
        self.probes.close(frame.id);
        frame
    }

    /// Drops the types that `question` makes.
    pub fn aside<R>(&mut self, question: impl FnOnce(&mut Self) -> R) -> R {
        self.open_frame(Purpose::Header);
        let answer = question(self);
        self.close_frame();
        answer
    }

    pub fn written(&mut self, def: DefId) -> Rc<Written> {
        self.items.clone().written(self, def)
    }

    pub fn instantiate_written(&mut self, def: DefId) -> SignatureTerms {
        self.written(def).instantiate(&mut self.store)
    }

    pub fn data(&mut self, def: DefId) -> Rc<Data> {
        self.items.clone().data(self, def)
    }

    /// Runs a new constraint, and keeps it if it has to wait.
    pub fn require(&mut self, goal: Goal, inputs: &[Term], outputs: &[Term], at: Origin) {
        schedule::admit(self, Constraint { goal, inputs: inputs.into(), outputs: outputs.into(), at });
    }

    /// Makes `found` equal to `expected`, or reports that it is not.
    pub fn equate(&mut self, found: Term, expected: Term, at: Origin) {
        if let Err(clash) = self.unify(found, expected, at) {
            self.fail_on(&[found, expected], at, mismatch::clash(self, clash, found, expected, at.span, None));
        }
    }

    pub fn note(&mut self, clue: Clue) {
        self.clues.add(clue);
        self.agenda.top_mut().clues.push(clue);
    }

    pub fn fail_at(&mut self, at: Origin, diagnostic: Diagnostic) {
        self.fail_on(&[], at, diagnostic);
    }

    pub(crate) fn fail_on(&mut self, terms: &[Term], at: Origin, diagnostic: Diagnostic) {
        // A term that was ground from the start is the same at every call, so it is not what a caller got wrong.
        let varies = terms.iter().any(|term| !term.is_ground());
        let terms: Terms = terms.iter().copied().filter(|term| !varies || !term.is_ground()).collect();
        let mut failure = Failure::new(at.item, self.clues.explain(self.names, at.item, diagnostic));
        failure.types = self.store.approximate(&terms);
        if self.clues.is_about_leaving_a_closure(&failure.diagnostic) {
            failure.blame = Blame::Body;
        }
        self.agenda.top_mut().failures.push(failure);
    }

    pub fn check_type_size(&mut self, at: Origin) {
        if self.store.take_overflow() {
            self.fail_at(at, messages::type_too_large(at.span));
        }
    }

    pub fn name_of(&self, def: DefId) -> Name {
        self.names.def(def).name
    }

    pub fn spelling(&self) -> Spelling<'_> {
        Spelling::new(&self.store, self.names)
    }

    /// For a message: `[1, 2]` is spelled `[int]` even before its elements are joined.
    pub fn spell(&self, term: Term) -> String {
        let mut spelling = self.spelling();
        spelling.stand_in = Box::new(|var| flows::likely_type(self, var));
        spelling.spell(term)
    }

    pub(crate) fn sleepers(&self, var: Term) -> impl Iterator<Item = (ConstraintId, &Constraint)> {
        self.agenda.sleepers(&self.store, var)
    }

    pub(crate) fn unify(&mut self, a: Term, b: Term, at: Origin) -> Result<(), Clash> {
        for (a, b) in self.store.unify(a, b, at.span)? {
            self.require(Goal::Equal, &[a, b], &[], at);
        }
        Ok(())
    }

    pub(crate) fn convert(&mut self, from: Term, to: Term, at: Origin, because: Option<Span>) {
        if from != to {
            self.require(Goal::Convert(because), &[from, to], &[], at);
        }
    }

    /// Notes the callee of an expression.
    pub(crate) fn record(&mut self, at: Origin, target: Target, terms: &[Term], how: How) {
        if at.expr.is_some() {
            self.agenda.top_mut().sites.push(Site { at, target, terms: terms.into(), how });
        }
    }

    /// Ends a constraint by giving its output its type.
    pub(crate) fn produce(&mut self, constraint: &Constraint, found: Term) -> Step {
        self.produce_in(constraint.output(), found, constraint.at);
        Step::Done
    }

    pub(crate) fn produce_in(&mut self, output: Term, found: Term, at: Origin) {
        if self.store.resolve(found) != Term::NEVER || self.store.is_unknown(output) {
            self.equate(found, output, at);
        }
    }

    /// Ends a constraint with an error. What it would have found agrees with everything, so nothing follows from it.
    pub(crate) fn fail(&mut self, constraint: &Constraint, diagnostic: Diagnostic) -> Step {
        let is_of_receiver = matches!(constraint.goal, Goal::Call(_)) && diagnostic.code == Code::NoMethod;
        self.fail_on(
            &constraint.inputs[..if is_of_receiver { 1 } else { constraint.inputs.len() }],
            constraint.at,
            diagnostic,
        );
        self.fill_outputs(constraint, Term::ERROR)
    }

    pub(crate) fn fill_outputs(&mut self, constraint: &Constraint, with: Term) -> Step {
        for output in &constraint.outputs {
            if self.store.is_unknown(*output) {
                self.store.bind(self.store.resolve(*output), with, constraint.at.span);
            }
        }
        Step::Done
    }

    /// Ends a constraint one of whose operands is an error, or is `never` and so meets every requirement.
    pub(crate) fn skip_unreached(&mut self, constraint: &Constraint, operands: &[Term]) -> Option<Step> {
        let has = |term: Term| operands.iter().any(|operand| self.store.resolve(*operand) == term);
        let reason = [Term::ERROR, Term::NEVER].into_iter().find(|term| has(*term))?;
        Some(self.fill_outputs(constraint, reason))
    }

    /// The first input resolved, or else how the constraint goes on without it.
    pub(crate) fn known_operand(&mut self, constraint: &Constraint) -> Result<Term, Step> {
        match self.skip_unreached(constraint, &constraint.inputs[..1]) {
            Some(step) => Err(step),
            None if self.store.is_unknown(constraint.inputs[0]) => Err(Step::BLOCKED),
            None => Ok(self.store.resolve(constraint.inputs[0])),
        }
    }
}

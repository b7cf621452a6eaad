//! Running constraints: at once, when woken, and for a guess.

use std::cmp::Reverse;

use dino_arena::deep;
use dino_diagnostics::{Code, Diagnostic};

use super::{Constraint, ConstraintId, FrameId, Goal, How, Origin, Site, Slot, Step, Target, Tier};
use crate::context::Infer;
use crate::types::{Term, Terms};

impl Infer<'_> {
    /// Runs a new constraint, and keeps it if it has to wait.
    pub fn require(&mut self, goal: Goal, inputs: &[Term], outputs: &[Term], at: Origin) {
        self.admit(Constraint { goal, inputs: inputs.into(), outputs: outputs.into(), at });
    }

    pub fn admit(&mut self, mut constraint: Constraint) {
        let merges = self.merges;
        if let Step::Wait(tier) = deep(|| self.run(&mut constraint, Tier::Certain)) {
            let id = ConstraintId(self.slots.len() as u32);
            self.slots.push(Slot { constraint: None, awake: false, tier: None, frozen: false });
            if let Goal::Join(_) = constraint.goal {
                // A join may have very many sources, so it sleeps on them once and not each time it waits.
                self.sleep_on(id, constraint.terms().collect());
            }
            self.suspend(id, constraint, tier, merges);
        }
    }

    pub fn record(&mut self, at: Origin, target: Target, terms: &[Term], how: How) {
        if at.expr.is_some() {
            self.frame().sites.push(Site { at, target, terms: terms.into(), how });
        }
    }

    /// Runs what is awake, a pass at a time, until nothing is.
    pub fn propagate(&mut self) {
        loop {
            self.collect_woken();
            let mut pass = std::mem::take(&mut self.frame().awake);
            if pass.is_empty() {
                return;
            }
            match &mut self.shuffler {
                Some(random) => random.shuffle(&mut pass),
                None => pass.sort_unstable(),
            }
            for id in pass {
                self.slot(id).awake = false;
                self.resume(id, Tier::Certain);
            }
        }
    }

    /// Propagates and guesses up to `limit` for as long as `id` is the root of its group and `proceed` agrees to the
    /// tier of the next guess.
    pub fn solve(&mut self, id: FrameId, limit: Tier, proceed: impl Fn(&Self, Tier) -> bool) {
        loop {
            self.propagate();
            if !self.is_root(id) {
                return;
            }
            self.trace_pass();
            let Some(tier) = self.next_tier().filter(|tier| *tier <= limit && proceed(self, *tier)) else { return };
            let Some(Reverse((_, _, guesser))) = self.frame().guesses.pop() else { return };
            if self.frame().passes >= self.max_passes {
                return self.exceed_passes();
            }
            self.slot(guesser).tier = None;
            self.resume(guesser, tier);
            let learned = !self.store.woken.is_empty();
            self.frame().passes += u32::from(learned);
        }
    }

    /// The tier of the next guess, which may turn out to need a later one.
    pub fn next_tier(&mut self) -> Option<Tier> {
        loop {
            let Reverse((tier, _, id)) = *self.frame().guesses.peek()?;
            let slot = self.slot(id);
            if slot.constraint.is_some() && slot.tier == Some(tier) && !slot.frozen {
                return Some(tier);
            }
            self.frame().guesses.pop();
        }
    }

    /// Offers each pending constraint's guess again, after their order or their being frozen has changed.
    pub fn reschedule(&mut self) {
        let guesses = self
            .pending()
            .filter_map(|(id, constraint)| Some(Reverse((self.slots[id.0 as usize].tier?, constraint.at.order, id))));
        self.frame().guesses = guesses.collect();
    }

    pub fn collect_woken(&mut self) {
        let Some(frame) = self.frames.last_mut() else { return };
        for id in self.store.woken.drain(..) {
            if let Some(slot) = self.slots.get_mut(id.0 as usize).filter(|slot| !slot.awake) {
                slot.awake = true;
                frame.awake.push(id);
            }
        }
    }

    fn resume(&mut self, id: ConstraintId, allowed: Tier) {
        let Some(mut constraint) = self.slot(id).constraint.take() else { return };
        let merges = self.merges;
        if let Step::Wait(tier) = self.run(&mut constraint, allowed) {
            // One that has just been allowed a guess, and took none, has none at that tier.
            let tier = tier.filter(|tier| *tier > allowed);
            self.suspend(id, constraint, tier, merges);
        }
    }

    fn suspend(&mut self, id: ConstraintId, constraint: Constraint, tier: Option<Tier>, merges_before: u64) {
        if self.store.is_unknown(constraint.at.guard) {
            self.sleep_on(id, Terms::from_slice(&[constraint.at.guard]));
        } else if !matches!(constraint.goal, Goal::Join(_)) {
            self.sleep_on(id, constraint.terms().collect());
        }
        if self.merges != merges_before {
            // Code that joined its group has run meanwhile, and may have bound what it was not yet sleeping on.
            self.store.woken.push(id);
        }
        if let Some(tier) = tier.filter(|tier| self.slot(id).tier != Some(*tier)) {
            self.frame().guesses.push(Reverse((tier, constraint.at.order, id)));
        }
        let slot = self.slot(id);
        slot.tier = tier;
        slot.constraint = Some(constraint);
    }

    fn sleep_on(&mut self, id: ConstraintId, terms: Terms) {
        for var in self.store.variables(terms) {
            self.store.sleep(var, id);
        }
    }

    fn run(&mut self, constraint: &mut Constraint, allowed: Tier) -> Step {
        dino_diagnostics::focus_on(constraint.at.span);
        match self.store.resolve(constraint.at.guard) {
            Term::LIVE => {}
            guard if guard.is_ground() => return self.drop_dead(constraint),
            _ => return Step::BLOCKED,
        }
        let step = match constraint.goal.clone() {
            Goal::Equal => self.solve_equal(constraint, allowed),
            Goal::Convert(_) | Goal::Matches => self.solve_conversion(constraint, allowed),
            Goal::Destructure { refutable } => self.solve_destructure(constraint, refutable, allowed),
            Goal::Join(_) => self.solve_join(constraint, allowed),
            Goal::First { walker } => self.solve_first(constraint, walker, allowed),
            Goal::Call(call) => self.solve_call(constraint, &call, allowed),
            Goal::Value(call) => self.solve_value(constraint, &call, allowed),
            Goal::Apply(arguments) => self.solve_apply(constraint, &arguments),
            Goal::Instance(usage) => self.solve_instance(constraint, &usage, allowed),
            Goal::Binary(op, role) => self.solve_binary(constraint, op, role, allowed),
            Goal::Unary(op) => self.solve_unary(constraint, op),
            Goal::Field(name, access) => self.solve_field(constraint, name, access),
            Goal::Select { fields, rest, refutable } => self.solve_select(constraint, &fields, rest, refutable),
            Goal::Index { constants, keeps_miss } => self.solve_index(constraint, &constants, keeps_miss),
            Goal::Store(constants) => self.solve_index(constraint, &constants, false),
            Goal::Mutate(holders) => self.solve_mutate(constraint, &holders),
            Goal::Iterate => self.solve_iterate(constraint),
            Goal::RangeBound => self.solve_range_bound(constraint),
            Goal::ShiftCount => self.solve_shift_count(constraint),
            Goal::Unwrap | Goal::Try => self.solve_unwrap(constraint),
            Goal::Refine(refinement) => self.solve_refine(constraint, refinement),
            Goal::Test => self.solve_test(constraint, allowed),
            Goal::AnyLive => self.solve_any_live(constraint),
            Goal::Record(target, how) => {
                self.record(constraint.at, target, &constraint.inputs, how);
                Step::Done
            }
            Goal::Fail(diagnostic) => self.fail(constraint, Diagnostic::clone(&diagnostic)),
        };
        self.check_type_size(constraint.at);
        step
    }

    /// Guards that a dead constraint would have decided are dead too.
    fn drop_dead(&mut self, constraint: &Constraint) -> Step {
        self.fill_outputs(constraint, Term::NEVER)
    }

    fn exceed_passes(&mut self) {
        let pending: Vec<_> = self.pending().map(|(id, constraint)| (id, constraint.clone())).collect();
        let Some((_, first)) = pending.first() else { return };
        let message = format!("types are still unknown after {} passes", self.max_passes);
        let mut diagnostic = Diagnostic::error(Code::Limit, message).help("raise `--max-passes`, or annotate these");
        for (_, constraint) in pending.iter().take(5) {
            let requirement = self.requirement(constraint, &mut self.spelling());
            diagnostic = diagnostic.label(constraint.at.span, format!("waiting: {}", requirement.unwrap_or_default()));
        }
        self.fail_at(first.at, diagnostic);
        for (id, constraint) in pending {
            self.slot(id).constraint = None;
            for var in self.store.variables(constraint.terms()) {
                self.store.bind(var, Term::ERROR, constraint.at.span);
            }
        }
    }
}

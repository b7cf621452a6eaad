//! The end of solving: which constraints wait for a use, and what becomes of those that nothing will wake.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Constraint, ConstraintId, FrameId, Goal, Purpose, Tier};
use crate::context::Infer;
use crate::types::{Term, Terms};

impl Infer<'_> {
    /// Whether some constraint is yet to say what the resolved variable is.
    pub fn is_awaited(&self, var: Term) -> bool {
        self.sleepers(var).any(|(id, constraint)| {
            let among = |terms: &[Term]| self.store.variables(terms.iter().copied()).contains(&var);
            match constraint.goal {
                Goal::Matches => among(&constraint.inputs[..1]) && self.store.is_unknown(constraint.inputs[1]),
                Goal::Instance(_) => {
                    let can_go_on = self.slots[id.0 as usize].tier.is_some_and(|tier| tier < Tier::Final);
                    let is_whole_result = self.store.resolve(constraint.output()) == var;
                    among(&constraint.outputs) && !among(&constraint.inputs) && (can_go_on || is_whole_result)
                }
                _ => constraint.outputs.iter().any(|output| self.store.resolve(*output) == var),
            }
        })
    }

    /// The pending constraints that sleep on a resolved variable, but for the one that is running.
    pub fn sleepers(&self, var: Term) -> impl Iterator<Item = (ConstraintId, &Constraint)> {
        let ids = self.store.sleepers(var).iter();
        ids.filter_map(|id| Some((*id, self.slots.get(id.0 as usize)?.constraint.as_ref()?)))
    }

    /// Freezes the constraints that are connected to `roots` or to one that is frozen already, and gives all the
    /// variables so connected.
    pub fn freeze(&mut self, roots: &[Term]) -> FxHashSet<Term> {
        let mut stack = self.store.variables(roots.iter().copied());
        let mut users: FxHashMap<Term, Vec<ConstraintId>> = FxHashMap::default();
        let mut uses = FxHashMap::default();
        let mut frozen = Vec::new();
        for (id, constraint) in self.pending() {
            let variables = self.store.variables(constraint.terms());
            if self.slots[id.0 as usize].frozen || self.waits_for_constants(constraint) {
                stack.extend(variables);
                frozen.push(id);
            } else {
                variables.iter().for_each(|var| users.entry(*var).or_default().push(id));
                uses.insert(id, variables);
            }
        }
        let mut connected = FxHashSet::default();
        while let Some(var) = stack.pop() {
            connected.insert(var);
            for id in users.remove(&var).unwrap_or_default() {
                stack.extend(uses.remove(&id).unwrap_or_default());
                frozen.push(id);
            }
        }
        frozen.into_iter().for_each(|id| self.slot(id).frozen = true);
        connected
    }

    /// Solves all that is not frozen, settling literals but leaving other types open.
    pub fn solve_and_settle(&mut self, id: FrameId) {
        loop {
            self.solve(id, Tier::Loose, |_, _| true);
            if !self.is_root(id) || !self.settle_waiting_literals(&[]) {
                return;
            }
        }
    }

    /// Solves all that is not frozen, to the end.
    pub fn finish(&mut self, id: FrameId) {
        loop {
            self.solve_and_settle(id);
            self.solve(id, Tier::Final, |_, _| true);
            if !self.is_root(id) || !self.give_up(&[]) {
                return;
            }
        }
    }

    /// Takes one last step that touches no variable in `kept`, and tells whether there was one.
    pub fn give_up(&mut self, kept: &[Term]) -> bool {
        if self.settle_waiting_literals(kept) {
            return true;
        }
        let mut unfilled = self.waiting_variables(kept);
        unfilled.retain(|var| !self.is_awaited(*var));
        unfilled.iter().for_each(|var| self.store.bind_never(*var));
        !unfilled.is_empty() || (self.frame().purpose != Purpose::Probe && self.abandon_first())
    }

    fn settle_waiting_literals(&mut self, kept: &[Term]) -> bool {
        let waiting = self.waiting_variables(kept);
        waiting.into_iter().filter(|var| self.store.settle(*var)).count() > 0
    }

    /// The variables of the constraints that are not frozen.
    fn waiting_variables(&self, kept: &[Term]) -> Terms {
        let thawed = self.pending().filter(|(id, _)| !self.slots[id.0 as usize].frozen);
        let mut variables = self.store.variables(kept.iter().copied().chain(thawed.flat_map(|(_, it)| it.terms())));
        variables.drain(..self.store.variables(kept.iter().copied()).len());
        variables
    }

    /// Breaks a ring of constraints that wait for each other: no value ever comes out of it.
    fn abandon_first(&mut self) -> bool {
        let thawed = self.pending().filter(|(id, _)| !self.slots[id.0 as usize].frozen);
        let has_its_arguments = |constraint: &Constraint| {
            matches!(constraint.goal, Goal::Call(_) | Goal::Value(_) | Goal::Instance(_))
                && constraint.inputs.iter().all(|input| !self.store.is_unknown(*input))
        };
        let first = thawed.min_by_key(|(id, constraint)| (!has_its_arguments(constraint), constraint.at.order, *id));
        let Some((id, undecidable)) = first.map(|(id, constraint)| (id, has_its_arguments(constraint))) else {
            return false;
        };
        let Some(constraint) = self.slot(id).constraint.take() else { return false };
        if undecidable {
            self.fail_undecided(&constraint);
        } else {
            self.fill_outputs(&constraint, Term::NEVER);
            // It still has to hold for whatever its inputs turn out to be.
            if !self.store.woken.is_empty() {
                self.store.woken.push(id);
                self.slot(id).constraint = Some(constraint);
            }
        }
        true
    }
}

//! Narrower views of a union, and the branches that they rule out.

use super::{Constraint, Refinement, Step, Tier};
use crate::context::Infer;
use crate::types::{Fit, Members, Term, Terms, Trial};

impl Infer<'_> {
    pub(super) fn solve_refine(&mut self, constraint: &Constraint, refinement: Refinement) -> Step {
        let wider = self.store.resolve(constraint.inputs[0]);
        let members = self.store.members(wider);
        let is_plain = !self.store.is_unknown(wider) && !members.nil && members.len() < 2;
        let narrower = match refinement {
            _ if wider == Term::ERROR => wider,
            Refinement::OnlyNil if members.nil => Term::NIL,
            Refinement::Assigned | Refinement::Merged if is_plain => wider,
            Refinement::Assigned if self.store.members(constraint.inputs[1]).nil => wider,
            Refinement::Merged if self.some_path_has_all(constraint) => wider,
            _ if !members.open.is_empty() => return Step::BLOCKED,
            Refinement::OnlyNil => Term::NEVER,
            Refinement::Assigned if !members.nil => wider,
            Refinement::Assigned if !self.store.members(constraint.inputs[1]).open.is_empty() => return Step::BLOCKED,
            Refinement::WithoutNil | Refinement::Assigned => self.store.union(members.known),
            Refinement::Merged => match self.merged_paths(constraint) {
                Some(merged) => merged,
                None => return Step::BLOCKED,
            },
        };
        self.produce(constraint, narrower)
    }

    pub(super) fn solve_test(&mut self, constraint: &Constraint, allowed: Tier) -> Step {
        let (subject, tested) = (self.store.resolve(constraint.inputs[0]), self.store.resolve(constraint.inputs[1]));
        if subject == Term::ERROR || tested == Term::ERROR {
            return self.produce_all(constraint, &[tested, subject, Term::LIVE, Term::LIVE]);
        }
        let (members, tested) = (self.store.members(subject), self.store.members(tested));
        if !members.open.is_empty() || !tested.open.is_empty() {
            return Step::BLOCKED;
        }
        let (mut yes, mut no) = (Members::default(), Members::default());
        (yes.nil, no.nil) = (members.nil && tested.nil, members.nil && !tested.nil);
        for member in members.known {
            let is_ground = self.store.ground(member).is_some();
            let fit = |other: &Term| (Trial::exact().equal(&self.store, member, *other), *other);
            match tested.known.iter().map(fit).max_by_key(|(fit, _)| *fit) {
                None | Some((Fit::No, _)) => no.known.push(member),
                Some((Fit::Yes, _)) => yes.known.push(member),
                Some((Fit::Literal, _)) if allowed < Tier::Likely => return Step::Wait(Some(Tier::Likely)),
                Some((Fit::Literal, other)) => {
                    for literal in self.store.variables([member, other]) {
                        self.store.settle(literal);
                    }
                    return Step::BLOCKED;
                }
                // What is open is in the tested type, as in `x is [_]`, or else nothing has filled it in.
                Some((Fit::Maybe, other)) if is_ground || allowed >= Tier::Loose => {
                    self.equate(member, other, constraint.at);
                    yes.known.push(member);
                }
                Some((Fit::Maybe, _)) => return Step::Wait(Some(Tier::Loose)),
            }
        }
        let guard = |members: &Members| if members.len() == 0 { Term::DEAD } else { Term::LIVE };
        let outputs = [self.store.union(yes.iter()), self.store.union(no.iter()), guard(&yes), guard(&no)];
        self.produce_all(constraint, &outputs)
    }

    pub(super) fn solve_any_live(&mut self, constraint: &Constraint) -> Step {
        let guards: Terms = constraint.inputs.iter().map(|guard| self.store.resolve(*guard)).collect();
        match () {
            () if guards.contains(&Term::LIVE) => self.produce(constraint, Term::LIVE),
            () if guards.iter().all(|guard| guard.is_ground()) => self.produce(constraint, Term::DEAD),
            () => Step::BLOCKED,
        }
    }

    fn produce_all(&mut self, constraint: &Constraint, found: &[Term]) -> Step {
        for (output, found) in constraint.outputs.iter().zip(found) {
            self.produce_in(*output, *found, constraint.at);
        }
        Step::Done
    }

    fn some_path_has_all(&self, constraint: &Constraint) -> bool {
        let declared = self.store.resolve(constraint.inputs[0]);
        let mut paths = constraint.inputs[1..].chunks(2);
        paths.any(|path| self.store.resolve(path[0]) == declared && self.store.resolve(path[1]) == Term::LIVE)
    }

    fn merged_paths(&mut self, constraint: &Constraint) -> Option<Term> {
        let mut live = Terms::new();
        for path in constraint.inputs[1..].chunks(2) {
            match self.store.resolve(path[1]) {
                Term::LIVE if !self.store.is_unknown(path[0]) => live.push(path[0]),
                Term::DEAD => {}
                _ => return None,
            }
        }
        Some(self.store.union(live))
    }
}

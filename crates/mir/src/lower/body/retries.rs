//! Or-patterns that bind variables under a guard. When the guard fails, each other way to match has its turn.
//!
//! `(a, _) | (_, a)` is a *choice*. The ways multiply with the choices, so they are not spelled out: a local for each
//! choice says which alternative to start from, and a failed guard moves the last choice on and matches again.

use dino_arena::deep;
use dino_nir::ExprId;

use super::Lowerer;
use super::decisions::Subject;
use super::patterns::Demand;
use crate::ir::*;

struct Attempt {
    /// Where the pattern is matched again.
    head: BlockId,
    /// A local for each choice that has not been lowered yet.
    positions: Vec<LocalId>,
}

impl Lowerer<'_, '_> {
    /// Ends the block.
    pub(super) fn try_each_way(
        &mut self,
        subject: &mut Subject,
        demands: &[Demand],
        guard: ExprId,
        matched: BlockId,
        failed: BlockId,
    ) -> Option<()> {
        let count = demands.iter().map(Demand::choices).sum();
        let positions = (0..count).map(|_| self.emit.code.variable(Operand::int(0))).collect();
        let mut attempt = Attempt { head: self.emit.code.loop_head(), positions };
        let retry = self.sequence(subject, &mut attempt, demands, failed, failed)?;
        self.branch(guard, None, matched, retry);
        Some(())
    }

    /// Goes on if all of `demands` hold, and gives the block that looks for their next way to. That one goes to `retry`
    /// when there is none left, whereas `failed` is for demands that hold in no way at all.
    fn sequence(
        &mut self,
        subject: &mut Subject,
        attempt: &mut Attempt,
        demands: &[Demand],
        failed: BlockId,
        retry: BlockId,
    ) -> Option<BlockId> {
        demands.iter().try_fold(retry, |retry, demand| match demand {
            Demand::Test { part, test, then } if demand.choices() > 0 => {
                self.require(subject, &Demand::test(*part, test.clone(), Vec::new()), failed)?;
                deep(|| self.sequence(subject, attempt, then, failed, retry))
            }
            Demand::Any(alternatives) if demand.binds() => {
                deep(|| self.choice(subject, attempt, alternatives, failed, retry))
            }
            _ => self.require(subject, std::slice::from_ref(demand), failed).map(|()| retry),
        })
    }

    /// As `sequence`, for one choice.
    fn choice(
        &mut self,
        subject: &mut Subject,
        attempt: &mut Attempt,
        alternatives: &[Vec<Demand>],
        failed: BlockId,
        retry: BlockId,
    ) -> Option<BlockId> {
        let position = attempt.positions.pop().expect("the choices have been counted");
        let code = &mut self.emit.code;
        let starts: Vec<BlockId> = (0..=alternatives.len()).map(|_| code.block()).collect();
        let (chosen, exhausted) = (code.block(), starts[alternatives.len()]);
        code.switch(position.into(), (0..).zip(starts[..alternatives.len()].iter().copied()).collect(), exhausted);

        let mut retries = Vec::new();
        for (index, demands) in alternatives.iter().enumerate() {
            let move_on = self.emit.code.block();
            self.emit.code.enter(starts[index])?;
            let Some(retry) = self.sequence(subject, attempt, demands, starts[index + 1], move_on) else { continue };
            retries.push((index as u64, retry));
            let code = &mut self.emit.code;
            code.assign(position, Operand::int(index as i64));
            code.jump(chosen);
            code.enter(move_on);
            code.assign(position, Operand::int(index as i64 + 1));
            code.jump(attempt.head);
        }

        let code = &mut self.emit.code;
        code.enter(exhausted)?;
        let has_matched = code.compare_bits(Comparison::Ne, position.into(), 0);
        code.assign(position, Operand::int(0));
        code.branch(has_matched, retry, failed);

        let (last, next_way) = (retries.pop()?, code.block());
        code.enter(next_way);
        code.switch(position.into(), retries, last.1);
        code.enter(chosen).map(|()| next_way)
    }
}

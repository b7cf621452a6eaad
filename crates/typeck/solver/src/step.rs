//! What comes of running a constraint, and the order in which guesses are taken.

use serde::{Deserialize, Serialize};

/// When a guess may be taken: only when no constraint has one of an earlier tier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Tier {
    /// No guess.
    Certain,
    /// As `Ready`, but it brings together values that flow into other variables, so it goes before those.
    Outer,
    /// All that flows into a variable is known.
    Ready,
    /// Functions in a cycle are all seen to give a `Result`, before anything is guessed of its parts.
    Results,
    /// A literal takes the type it prefers, or a join in a cycle goes on with the sources it has.
    Likely,
    /// A variable that a caller or a callee might have decided takes the type of what flows into it.
    Offered,
    /// As `Partial`, where a nil is less likely to be missed: in a join that has one, or in a variable or a parameter
    /// that has been given a value.
    PartialEarly,
    /// A join goes on with the sources it has, though the others are not seen to wait for it.
    Partial,
    /// The errors of a `Result` form their union, though more might have come.
    PartialErrors,
    /// A use decides a type that nothing flows into.
    Backward,
    /// Unknown types are made equal, though something may still be going to say what they are.
    Loose,
    /// What nothing fills in is `never`.
    Final,
}

pub enum Step {
    Done,
    /// It sleeps. It may have a guess to offer at the tier.
    Wait(Option<Tier>),
    /// Running it is costly and much is about to change, so nothing wakes it before its turn to guess at the tier.
    Postpone(Tier),
}

impl Step {
    pub const BLOCKED: Step = Step::Wait(None);
}

//! The arms of a `match` on a constant.

use std::cmp::Ordering;

use dino_arena::deep;
use dino_nir::{Constant, ExprId, PatId, PatKind};

use super::Fold;
use super::operators::compare;

/// Tells which arms of a `match` are dead. Ask it both questions of each arm in turn.
pub(crate) struct Arms {
    subject: Option<Constant>,
    /// Whether the present arm matches, if that is certain either way.
    matches: Option<bool>,
    is_decided: bool,
}

impl Arms {
    pub fn new(subject: Option<Constant>) -> Self {
        Self { subject, matches: None, is_decided: false }
    }

    /// Whether the next arm's guard is live.
    pub fn may_match(&mut self, fold: &Fold, pattern: PatId) -> bool {
        self.matches = self.subject.as_ref().and_then(|subject| matches(fold, pattern, subject));
        !self.is_decided && self.matches != Some(false)
    }

    /// Whether its value is live.
    pub fn may_run(&mut self, fold: &Fold, guard: Option<ExprId>) -> bool {
        let passes = guard.map_or(Some(true), |guard| fold.truth_of(guard));
        let may_run = !self.is_decided && self.matches != Some(false) && passes != Some(false);
        self.is_decided |= self.matches == Some(true) && passes == Some(true);
        may_run
    }
}

/// Whether a constant matches a pattern, if that is certain either way.
fn matches(fold: &Fold, pattern: PatId, subject: &Constant) -> Option<bool> {
    match fold.code.pats[pattern].kind.clone() {
        PatKind::Wildcard | PatKind::Bind(_) => Some(true),
        PatKind::Value(value) => Some(compare(subject, &fold.value_of(value)?)?.is_eq()),
        PatKind::Range { start, end, inclusive } => {
            let against = |bound: Option<ExprId>, open| match bound {
                Some(bound) => compare(subject, &fold.value_of(bound)?),
                None => Some(open),
            };
            let (start, end) = (against(start, Ordering::Greater)?, against(end, Ordering::Less)?);
            Some(start.is_ge() && (end.is_lt() || inclusive && end.is_eq()))
        }
        PatKind::Or(alternatives) => {
            let verdicts: Vec<_> = alternatives.iter().map(|it| deep(|| matches(fold, *it, subject))).collect();
            if verdicts.contains(&Some(true)) { Some(true) } else { (!verdicts.contains(&None)).then_some(false) }
        }
        _ => None,
    }
}

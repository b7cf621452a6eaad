//! Records that link to records like themselves, as in `{value: 1, next: {value: 2, next: nil}}`.
//!
//! The value fits a finite type as well as a recursive one that may end in nil. Its uses decide: a link that is fed
//! back to where the record itself goes can only be the latter.

use rustc_hash::FxHashSet;

use super::{Goal, Origin, Refinement};
use crate::context::Infer;
use crate::types::{Head, Term, Terms};

impl Infer<'_> {
    /// Whether the resolved variable is a field of a new record, and is given a record with the same fields.
    pub(super) fn is_link(&self, var: Term, mut sources: impl Iterator<Item = Term>) -> bool {
        let Some(fields) = self.store.as_var(var).and_then(|var| var.field_of) else { return false };
        sources.any(|source| self.store.head(self.store.resolve(source)) == Some(Head::Record(fields)))
    }

    /// The record that a place holds besides nil, if some of its fields are still unknown.
    pub(super) fn open_record(&self, place: Term) -> Option<Term> {
        let members = self.store.members(place);
        let ([record], []) = (&members.known[..], &members.open[..]) else { return None };
        let (Head::Record(_), fields) = self.store.parts(*record)? else { return None };
        fields.iter().any(|field| self.store.is_unknown(*field)).then_some(*record)
    }

    /// `value` goes where `record` does. Each unknown field of the record that it may come from is a link.
    pub(super) fn tie_links(&mut self, value: Term, record: Term, at: Origin) -> bool {
        let origins = self.unknown_origins(value);
        let mut links: Terms = self.store.args(record).iter().map(|field| self.store.resolve(*field)).collect();
        links.retain(|field| origins.contains(field));
        for link in &links {
            let nilable = self.store.nilable(record);
            self.equate(nilable, *link, at);
        }
        !links.is_empty()
    }

    /// The unknown types whose values may become this one, perhaps less their nil.
    fn unknown_origins(&self, value: Term) -> FxHashSet<Term> {
        let (mut origins, mut stack) = (FxHashSet::default(), vec![value]);
        while let Some(term) = stack.pop() {
            let term = self.store.resolve(term);
            if !self.store.is_unknown(term) || !origins.insert(term) {
                continue;
            }
            for (_, other) in self.sleepers(term) {
                let passes_on = matches!(
                    other.goal,
                    Goal::Join(_)
                        | Goal::First { .. }
                        | Goal::Unwrap
                        | Goal::Try
                        | Goal::Refine(Refinement::WithoutNil)
                );
                if passes_on && self.store.resolve(other.output()) == term {
                    stack.extend(&other.inputs);
                }
            }
        }
        origins
    }
}

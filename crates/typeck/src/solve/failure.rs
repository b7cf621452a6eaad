//! Errors on their way from a requirement to the call that does not meet it.

use dino_arena::Name;
use dino_diagnostics::{Code, Diagnostic, Label, Span};
use dino_nir::DefId;

use super::{Constraint, Origin, Step};
use crate::context::Infer;
use crate::types::{MAX_TYPE_PARTS, Term};

#[derive(Clone, Debug)]
pub struct Failure {
    pub diagnostic: Diagnostic,
    /// The item in whose code the requirement is.
    pub item: DefId,
    /// The calls that led there, innermost first.
    pub calls: Vec<CallStep>,
}

#[derive(Clone, Copy, Debug)]
pub struct CallStep {
    span: Span,
    caller: DefId,
    callee: Name,
}

/// Of a longer chain, the calls in the middle are left out.
const CALLS_SHOWN: usize = 8;

impl Failure {
    /// Of the failures behind one call, keeps the first of each kind.
    pub fn keep_distinct(failures: &mut Vec<Failure>) {
        let mut codes = rustc_hash::FxHashSet::default();
        failures.retain(|failure| codes.insert(failure.diagnostic.code));
    }

    pub fn new(item: DefId, diagnostic: Diagnostic) -> Failure {
        Failure { diagnostic, item, calls: Vec::new() }
    }

    pub fn through(&self, caller: DefId, span: Span, callee: Name) -> Failure {
        let mut failure = self.clone();
        if failure.calls.len() == CALLS_SHOWN {
            failure.calls.remove(CALLS_SHOWN / 2);
        }
        failure.calls.push(CallStep { span, caller, callee });
        failure
    }
}

impl Infer<'_> {
    /// Ends a constraint with an error. What it would have found agrees with everything, so nothing follows from it.
    pub fn fail(&mut self, constraint: &Constraint, diagnostic: Diagnostic) -> Step {
        self.fail_at(constraint.at, diagnostic);
        self.fill_outputs(constraint, Term::ERROR)
    }

    pub fn fail_at(&mut self, at: Origin, diagnostic: Diagnostic) {
        self.frame().failures.push(Failure::new(at.item, diagnostic));
    }

    pub fn fill_outputs(&mut self, constraint: &Constraint, with: Term) -> Step {
        for output in &constraint.outputs {
            if self.store.is_unknown(*output) {
                self.store.bind(self.store.resolve(*output), with, constraint.at.span);
            }
        }
        Step::Done
    }

    /// Ends a constraint one of whose operands is an error, or is `never` and so meets every requirement.
    pub fn skip_unreached(&mut self, constraint: &Constraint, operands: &[Term]) -> Option<Step> {
        let has = |term: Term| operands.iter().any(|operand| self.store.resolve(*operand) == term);
        let reason = [Term::ERROR, Term::NEVER].into_iter().find(|term| has(*term))?;
        Some(self.fill_outputs(constraint, reason))
    }

    pub fn check_type_size(&mut self, at: Origin) {
        if std::mem::take(&mut self.store.overflowed) {
            self.fail_at(at, type_too_large(at.span));
        }
    }

    /// Shows the failure from the user's outermost call inwards, leaving out the inside of the standard library.
    pub fn report(&mut self, failure: Failure) {
        let Failure { mut diagnostic, item, calls } = failure;
        let Some(outermost) = calls.last() else { return self.diagnostics.push(diagnostic) };
        let is_shown = |def: DefId| !def.package.is_builtin() || outermost.caller.package.is_builtin();
        let mut labels: Vec<Label> = Vec::new();
        for call in calls.iter().rev().filter(|call| is_shown(call.caller)) {
            let (name, caller) = (call.callee, self.name_of(call.caller));
            let message = match labels.is_empty() {
                true => format!("`{name}` cannot be used with these types"),
                false => format!("`{caller}` passes them on to `{name}`"),
            };
            if labels.iter().all(|label| label.span != call.span) {
                labels.push(Label { span: call.span, message });
            }
        }
        let mut inner = std::mem::take(&mut diagnostic.labels);
        if is_shown(item) {
            if let Some(requirement) = inner.first_mut() {
                requirement.message = format!("in `{}`: {}", self.name_of(item), requirement.message);
            }
            // A type that came from the caller has the function's name as its origin.
            let is_news = |position, label: &Label| position == 0 || label.span != self.names.def(item).span;
            inner = inner
                .into_iter()
                .enumerate()
                .filter(|(position, label)| is_news(*position, label))
                .map(|it| it.1)
                .collect();
            inner.retain(|label| labels.first().is_some_and(|first| first.span != label.span));
            labels.splice(1..1, inner);
        }
        self.diagnostics.push(Diagnostic { labels, fix: None, ..diagnostic });
    }
}

pub fn type_too_large(span: Span) -> Diagnostic {
    Diagnostic::error(Code::Limit, format!("a type has more than {MAX_TYPE_PARTS} distinct parts"))
        .label(span, "the type is made here")
        .help("give parts of it names with `struct`")
}

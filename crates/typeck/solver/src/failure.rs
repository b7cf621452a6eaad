//! Errors on their way from a requirement to the call that does not meet it.

use dino_arena::Name;
use dino_diagnostics::{Diagnostic, Label, Span};
use dino_nir::{DefId, Names};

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

    /// Shows the failure from the user's outermost call inwards, leaving out the inside of the standard library.
    pub fn into_diagnostic(self, names: &dyn Names) -> Diagnostic {
        let Failure { mut diagnostic, item, calls } = self;
        let Some(outermost) = calls.last() else { return diagnostic };
        let is_shown = |def: DefId| !def.package.is_builtin() || outermost.caller.package.is_builtin();
        let mut labels: Vec<Label> = Vec::new();
        for call in calls.iter().rev().filter(|call| is_shown(call.caller)) {
            let (name, caller) = (call.callee, names.def(call.caller).name);
            let message = match labels.is_empty() {
                true => format!("`{name}` cannot be used with these types"),
                false => format!("`{caller}` passes them on to `{name}`"),
            };
            if labels.iter().all(|label| label.span != call.span) {
                labels.push(Label { span: call.span, message });
            }
        }
        if is_shown(item) {
            let (def, mut inner) = (names.def(item), std::mem::take(&mut diagnostic.labels).into_iter());
            let requirement =
                inner.next().map(|it| Label { message: format!("in `{}`: {}", def.name, it.message), ..it });
            // A type that came from the caller has the function's name as its origin.
            let inner = requirement.into_iter().chain(inner.filter(|label| label.span != def.span));
            let outermost = labels.first().map(|label| label.span);
            labels.splice(1..1, inner.filter(|label| outermost != Some(label.span)));
        }
        Diagnostic { labels, fix: None, ..diagnostic }
    }
}

//! Errors on their way from a requirement to the code that is at fault.

use dino_arena::Name;
use dino_diagnostics::{Diagnostic, Label, Span};
use dino_nir::{DefId, Names};
use dino_types::{Fit, Head, MAX_TYPE_PARTS, Term, Terms, Trial};
use rustc_hash::FxHashSet;

use crate::{Fields, Solver, members};

#[derive(Clone, Debug)]
pub struct Failure {
    pub diagnostic: Diagnostic,
    /// The item in whose code the requirement is.
    pub item: DefId,
    /// The types that did not meet it, as [`dino_types::Store::approximate`] gives them. A check of an instance names none.
    pub types: Terms,
    /// The member of a union that it is about, likewise.
    pub member: Option<Term>,
    pub blame: Blame,
    /// The calls that led there, innermost first.
    calls: Vec<CallStep>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    /// The outermost call, which has passed the types in.
    Caller,
    /// The function of the outermost call, which has made them itself. Its callers are not at fault.
    Body,
    /// A type lacks a method that could have been derived, whichever code asks for it.
    Type,
}

#[derive(Clone, Copy, Debug)]
pub struct CallStep {
    pub span: Span,
    pub caller: DefId,
    pub callee: Name,
}

/// Of a longer chain, the calls in the middle are left out.
const CALLS_SHOWN: usize = 8;

impl Failure {
    pub fn new(item: DefId, diagnostic: Diagnostic) -> Failure {
        Failure { diagnostic, item, types: Terms::new(), member: None, blame: Blame::Caller, calls: Vec::new() }
    }

    /// Says that it is about one member of the union that is spelled `union`.
    pub(crate) fn note_member(&mut self, member: Term, union: &str) {
        if let (None, Some(label)) = (self.member, self.diagnostic.labels.first_mut()) {
            label.message += &format!(", for a member of `{union}`");
            self.member = Some(member);
        }
    }

    /// Where its member has joined a union, if that is in the code of the requirement or of a call on the way.
    pub fn member_origin(&self, solver: &Solver) -> Option<Span> {
        let mut items = std::iter::once(self.item).chain(self.calls.iter().map(|call| call.caller));
        items.find_map(|item| solver.clues.member_origin(item, self.member?))
    }

    /// Of the failures behind one call, keeps the first of each kind.
    pub fn keep_distinct(failures: &mut Vec<Failure>) {
        let mut codes = FxHashSet::default();
        failures.retain(|failure| codes.insert(failure.diagnostic.code));
    }

    /// Of the failures that one mistake has caused at several calls, keeps the first in the text.
    pub fn keep_one_for_each_mistake(failures: &mut Vec<Failure>) {
        failures.sort_by_key(|failure| failure.calls.last().map(|call| call.span));
        let mut mistakes = FxHashSet::default();
        failures.retain(|Failure { diagnostic, blame, calls, .. }| {
            let inside = calls
                .iter()
                .rev()
                .skip(1)
                .map(|call| call.span)
                .chain(diagnostic.labels.first().map(|it| it.span))
                .next();
            *blame == Blame::Caller
                || mistakes.insert((diagnostic.message.clone(), inside.filter(|_| *blame == Blame::Body)))
        });
    }

    /// As it is seen from a call of the function `callee`, whose signature has the types `signature` there.
    pub fn through(&self, solver: &mut Solver, call: CallStep, callee: Option<DefId>, signature: &[Term]) -> Failure {
        let mut failure = self.clone();
        if self.blame == Blame::Body {
            return failure;
        }
        if failure.calls.len() == CALLS_SHOWN {
            failure.calls.remove(CALLS_SHOWN / 2);
        }
        failure.calls.push(call);
        // The user cannot mend the body of a function of another package.
        let is_own = callee.is_some_and(|callee| callee.package == call.caller.package && !callee.package.is_builtin());
        if is_own
            && self.blame == Blame::Caller
            && !self.types.is_empty()
            && !is_any_part_of(solver, &self.types, signature)
        {
            failure.blame = Blame::Body;
        }
        failure
    }

    /// The item that is at fault and the place in it, if that item is not generic or is the requirement's own.
    pub fn outermost_place(&self) -> Option<(DefId, Span)> {
        match self.calls.last() {
            Some(_) if self.blame == Blame::Body => None,
            Some(call) => Some((call.caller, call.span)),
            None => Some((self.item, self.diagnostic.labels.first()?.span)),
        }
    }

    /// Shows the failure from the code that is at fault inwards, leaving out the inside of the standard library.
    pub fn into_diagnostic(mut self, names: &dyn Names) -> Diagnostic {
        if let Some(call) = self.calls.pop_if(|_| self.blame == Blame::Body) {
            let diagnostic = Failure { blame: Blame::Caller, ..self }.into_diagnostic(names);
            return diagnostic.label(call.span, format!("`{}` has these types when it is called here", call.callee));
        }
        let Failure { mut diagnostic, item, calls, .. } = self;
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

/// Whether any of `types` may be one of `wholes`, or stand inside one: as an element, a member or a field.
fn is_any_part_of(solver: &mut Solver, types: &[Term], wholes: &[Term]) -> bool {
    solver.aside(|solver| {
        let (mut pending, mut seen) = (wholes.to_vec(), FxHashSet::default());
        while let Some(whole) = pending.pop().filter(|_| seen.len() < MAX_TYPE_PARTS) {
            let whole = solver.store.ground(whole).unwrap_or(solver.store.resolve(whole));
            if solver.store.is_unknown(whole) || solver.store.has_error(whole) || !seen.insert(whole) {
                continue;
            }
            if types.iter().any(|ty| Trial::exact().convert(&solver.store, *ty, whole) != Fit::No) {
                return true;
            }
            let args = solver.store.args(whole);
            pending.extend(args.iter());
            if let Some(Head::Named(def)) =
                solver.store.head(whole).filter(|head| members::home_module(solver, Some(*head)).is_some())
            {
                let data = solver.data(def);
                pending.extend(
                    data.field_lists()
                        .flat_map(Fields::values)
                        .map(|field| solver.store.substitute(&field.shape, &args)),
                );
            }
        }
        false
    })
}

//! Equality of types, and values going to places.

use dino_diagnostics::{Code, Diagnostic, Span};

use super::{Constraint, Goal, Origin, Step, Tier};
use crate::context::Infer;
use crate::types::{Clash, Fit, Head, Members, NumberSet, Term, Terms, Trial};

/// The members of a value's type that have not found their place in a union.
#[derive(Default)]
pub(super) struct Unplaced {
    /// Those that only an open member of the union can take.
    pub left_over: Terms,
    /// Those that are not known yet.
    pub open: Terms,
    /// Those that may be any of several, each with the first.
    ambiguous: Vec<(Term, Term)>,
}

impl Infer<'_> {
    /// Makes `found` equal to `expected`, or reports that it is not.
    pub fn equate(&mut self, found: Term, expected: Term, at: Origin) {
        if let Err(clash) = self.unify(found, expected, at) {
            let diagnostic = self.clash(clash, found, expected, at.span, None);
            self.fail_at(at, diagnostic);
        }
    }

    pub fn convert(&mut self, from: Term, to: Term, at: Origin, because: Option<Span>) {
        if from != to {
            self.require(Goal::Convert(because), &[from, to], &[], at);
        }
    }

    /// Gives a constraint's output its type.
    pub fn produce(&mut self, constraint: &Constraint, found: Term) -> Step {
        self.produce_in(constraint.output(), found, constraint.at);
        Step::Done
    }

    pub fn produce_in(&mut self, output: Term, found: Term, at: Origin) {
        if self.store.resolve(found) != Term::NEVER || self.store.is_unknown(output) {
            self.equate(found, output, at);
        }
    }

    pub fn unify(&mut self, a: Term, b: Term, at: Origin) -> Result<(), Clash> {
        for (a, b) in self.store.unify(a, b, at.span)? {
            self.require(Goal::Equal, &[a, b], &[], at);
        }
        Ok(())
    }

    pub(super) fn solve_equal(&mut self, constraint: &Constraint, allowed: Tier) -> Step {
        let (a, b) = (self.store.resolve(constraint.inputs[0]), self.store.resolve(constraint.inputs[1]));
        let undecided = match self.store.unify(a, b, constraint.at.span) {
            Ok(undecided) => undecided,
            Err(clash) => return self.fail(constraint, self.clash(clash, a, b, constraint.at.span, None)),
        };
        if undecided != [(a, b)] {
            undecided.into_iter().for_each(|(a, b)| self.require(Goal::Equal, &[a, b], &[], constraint.at));
            return Step::Done;
        }
        let (members_a, members_b) = (self.store.members(a), self.store.members(b));
        let (only_a, only_b) = (self.unplaced(&members_a, &members_b), self.unplaced(&members_b, &members_a));
        let mut open = only_a.open.iter().chain(&only_b.open);
        let is_sure = open.clone().count() == 1 && !open.any(|var| self.is_awaited(*var));
        let tier = if is_sure { Tier::Ready } else { Tier::Backward };
        if allowed < tier {
            return Step::Wait(Some(tier));
        }
        // An open member is what only the other side has: against `int?`, the `T` of `T?` is `int`.
        let (rest_a, rest_b) = (self.store.union(only_a.left_over), self.store.union(only_b.left_over));
        let pairs = match (&only_a.open[..], &only_b.open[..], only_a.ambiguous.first()) {
            ([var], [], _) => vec![(*var, rest_b)],
            ([], [var], _) => vec![(*var, rest_a)],
            ([var_a], [var_b], _) => {
                let shared = self.store.fresh();
                vec![(*var_a, self.store.union([rest_b, shared])), (*var_b, self.store.union([rest_a, shared]))]
            }
            ([], [], Some(pair)) => vec![*pair],
            _ => return Step::BLOCKED,
        };
        pairs.into_iter().for_each(|(var, ty)| self.equate(ty, var, constraint.at));
        Step::BLOCKED
    }

    pub(super) fn solve_conversion(&mut self, constraint: &Constraint, allowed: Tier) -> Step {
        let (from, to) = (self.store.resolve(constraint.inputs[0]), self.store.resolve(constraint.inputs[1]));
        let is_pattern = matches!(constraint.goal, Goal::Matches);
        if is_pattern && matches!(to, Term::NEVER | Term::ERROR) {
            for var in self.store.variables([from]).into_iter().filter(|_| to == Term::ERROR) {
                self.store.bind(var, to, constraint.at.span);
            }
            return Step::Done;
        }
        if from == to || from == Term::NEVER {
            return Step::Done;
        }
        let has_error = |term: Term| term.is_ground() && self.store.has_error(term);
        if has_error(from) || has_error(to) {
            return self.convert_exactly(constraint, from, to);
        }
        if self.store.is_unknown(to) {
            return self.raise(to, constraint, allowed);
        }
        if let Some(record) = self.open_record(to).filter(|_| !is_pattern && self.store.is_unknown(from)) {
            if allowed == Tier::Certain {
                return Step::Wait(Some(Tier::Ready));
            }
            if self.tie_links(from, record, constraint.at) {
                return Step::BLOCKED;
            }
        }
        if self.store.head(to) == Some(Head::Union) {
            return self.convert_into_union(constraint, from, to, allowed);
        }
        let members = self.store.members(from);
        if let [var] = members.open[..]
            && (to == Term::NIL || var == from)
        {
            let patient = to == Term::NIL || self.store.as_var(var).is_some_and(|var| var.patient);
            if let Some(tier) = self.backward_tier(var, allowed).filter(|_| patient) {
                return Step::Wait(Some(tier));
            }
            if var != from {
                self.store.bind(var, Term::NEVER, constraint.at.span);
            }
        }
        self.convert_exactly(constraint, from, to)
    }

    /// Sorts the members of `from` by what `to` has for them. Those with one counterpart are left out.
    pub(super) fn unplaced(&self, from: &Members, to: &Members) -> Unplaced {
        let mut unplaced = Unplaced::default();
        unplaced.open.extend(from.open.iter().copied().filter(|var| !to.open.contains(var)));
        unplaced.left_over.extend((from.nil && !to.nil).then_some(Term::NIL));
        for member in &from.known {
            match self.store.counterparts(*member, to)[..] {
                [] => unplaced.left_over.push(*member),
                [_] => {}
                [first, ..] => unplaced.ambiguous.push((*member, first)),
            }
        }
        unplaced
    }

    fn convert_exactly(&mut self, constraint: &Constraint, from: Term, to: Term) -> Step {
        match self.unify(from, to, constraint.at) {
            Ok(()) => Step::Done,
            Err(clash) => self.fail_conversion(constraint, clash),
        }
    }

    fn convert_into_union(&mut self, constraint: &Constraint, from: Term, to: Term, allowed: Tier) -> Step {
        let (source, target) = (self.store.members(from), self.store.members(to));
        for member in &source.known {
            let counterparts = self.store.counterparts(*member, &target);
            let numbers: Option<NumberSet> = counterparts.iter().map(|other| other.as_number()).collect();
            if let [only] = counterparts[..] {
                if let Err(clash) = self.unify(*member, only, constraint.at) {
                    return self.fail_conversion(constraint, clash);
                }
            } else if let Some(numbers) = numbers.filter(|_| self.store.as_literal(*member).is_some()) {
                self.store.restrict(*member, numbers);
            }
        }
        let mut unplaced = self.unplaced(&self.store.members(from), &target);
        unplaced.ambiguous.retain(|(member, first)| self.store.as_literal(*member).is_none() || !first.is_ground());
        match (&target.open[..], unplaced.left_over.is_empty(), unplaced.open.first()) {
            ([], false, _) => self.fail_conversion(constraint, Clash::Mismatch),
            ([var], false, _) | ([var], _, Some(_)) => self.raise(*var, constraint, allowed),
            ([], true, Some(&var)) => {
                if allowed == Tier::Certain {
                    self.wake_join(var);
                }
                if let Some(tier) = self.backward_tier(var, allowed) {
                    return Step::Wait(Some(tier));
                }
                let rest = self.unplaced(&target, &Members { open: Terms::new(), ..source }).left_over;
                let rest = self.store.union(rest);
                self.equate(rest, var, constraint.at);
                Step::BLOCKED
            }
            (_, true, None) => match unplaced.ambiguous.first() {
                None => Step::Done,
                Some(_) if allowed < Tier::Backward => Step::Wait(Some(Tier::Backward)),
                Some(&(member, first)) => {
                    self.equate(member, first, constraint.at);
                    Step::BLOCKED
                }
            },
            _ => Step::BLOCKED,
        }
    }

    /// The tier to wait for before a use may decide the variable, or `None` if it has come.
    fn backward_tier(&self, var: Term, allowed: Tier) -> Option<Tier> {
        if allowed < Tier::Backward {
            return Some(Tier::Backward);
        }
        (allowed < Tier::Loose && self.may_be_learned(var)).then_some(Tier::Loose)
    }

    fn fail_conversion(&mut self, constraint: &Constraint, clash: Clash) -> Step {
        let (from, to, span) = (constraint.inputs[0], constraint.inputs[1], constraint.at.span);
        let diagnostic = match constraint.goal {
            Goal::Convert(because) => (because.and_then(|param| self.cannot_be_called(from, to, param, constraint.at)))
                .unwrap_or_else(|| self.clash(clash, from, to, span, because)),
            _ => {
                let (pattern, subject) = (self.spell(from), self.spell(to));
                Diagnostic::error(Code::TypeMismatch, format!("a pattern of `{pattern}` cannot match `{subject}`"))
                    .label(span, format!("this matches `{pattern}`"))
            }
        };
        // A pattern's variables would otherwise stay open, and the arm go unchecked for no stated reason.
        for var in self.store.variables([from]).into_iter().filter(|_| matches!(constraint.goal, Goal::Matches)) {
            self.store.bind(var, Term::ERROR, span);
        }
        self.fail(constraint, diagnostic)
    }

    fn clash(&self, clash: Clash, found: Term, expected: Term, span: Span, because: Option<Span>) -> Diagnostic {
        if clash == Clash::Infinite {
            return Diagnostic::error(Code::InfiniteType, "a type would have to contain itself")
                .label(span, format!("`{}` and `{}` would be one type", self.spell(found), self.spell(expected)))
                .help("a type can be recursive only through a record, struct, enum, list, map or set");
        }
        let (found_name, expected_name) = (self.spell(found), self.spell(expected));
        let members = self.store.members(found);
        let fits = |member: &Term| Trial::exact().convert(&self.store, *member, expected) != Fit::No;
        let only_nil_is_wrong = members.nil && members.len() > 1 && members.known.iter().all(fits);
        let mut diagnostic = if only_nil_is_wrong && !self.store.members(expected).nil {
            self.maybe_nil(found, span, &format!("used as `{expected_name}`"))
        } else {
            let message = format!("expected `{expected_name}`, found `{found_name}`");
            let mismatch =
                Diagnostic::error(Code::TypeMismatch, message).label(span, format!("this is `{found_name}`"));
            let mismatch =
                self.with_origin(mismatch, self.store.origin(found), format!("`{found_name}` comes from here"));
            Diagnostic { help: self.conversion_advice(found, expected), ..mismatch }
        };
        let labels = diagnostic.labels.len();
        for origin in [self.store.origin(expected), because] {
            let origin = origin.filter(|_| diagnostic.labels.len() == labels);
            diagnostic = self.with_origin(diagnostic, origin, format!("`{expected_name}` is expected because of this"));
        }
        diagnostic
    }

    fn conversion_advice(&self, found: Term, written: Term) -> Option<String> {
        let (found, expected) = (self.store.resolve(found), self.store.resolve(written));
        let (found_name, expected_name) = (self.spell(found), self.spell(expected));
        let is_number = |term: Term| term.as_number().is_some() || self.store.as_literal(term).is_some();
        Some(match () {
            () if found == Term::NIL => format!("a place that may hold nil has the type `{expected_name}?`"),
            () if self.store.as_literal(found).is_some()
                && is_number(expected)
                && self.store.origin(written).is_some() =>
            {
                "a variable keeps the type of its first value: to hold fractions, start it as `0.0`".to_owned()
            }
            () if is_number(found) && is_number(expected) => format!("convert it with `as {expected_name}`"),
            () if expected == Term::BOOL => {
                "nothing else counts as true: compare it, as in `x != 0` or `x != nil`".into()
            }
            () if expected == self.lang.str && self.store.origin(written).is_none() => {
                "make text of it with `.to_str()` or `\"${…}\"`".to_owned()
            }
            () if found == self.lang.str && expected.as_number().is_some() => {
                "read it with `.parse_int()` or `.parse_real()`".into()
            }
            () if found == Term::UNIT && self.store.head(expected) == Some(self.lang.result) => {
                "a function that uses `?` on a `Result` gives a `Result`: end it with `Ok(())`, or write `!` for `?`"
                    .to_owned()
            }
            () if found == Term::UNIT => {
                "remove the last `;` of the block, or give the `if` an `else`: otherwise the value is `()`".to_owned()
            }
            () if self.store.head(expected) == Some(self.lang.result) => "wrap it in `Ok(…)` or `Err(…)`".to_owned(),
            () if self.store.head(found) == Some(self.lang.result) => {
                "take its value out with `?`, `!` or `match`".into()
            }
            () if self.store.head(found) == Some(Head::Union) => "narrow it first with `is` or `match`".to_owned(),
            () if self.store.members(expected).len() == 1 && !(found_name.clone() + &expected_name).contains('_') => {
                format!("where both are meant, write the union `{expected_name} | {found_name}` as the type")
            }
            () => return None,
        })
    }
}

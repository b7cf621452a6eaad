//! Finding a type from the values that flow into it: branches, arguments for one type parameter, a first value.

use dino_diagnostics::Span;
use rustc_hash::FxHashSet;

use super::{Constraint, Goal, Origin, Refinement, Step, Tier};
use crate::context::Infer;
use crate::types::{Foreign, Head, Members, Term};

/// A type that flows into a variable, and the place it flows from.
type Source = (Term, Span);

impl Infer<'_> {
    /// Whether a constraint of this frame, or the caller of this instance, is yet to say what the variable is.
    pub fn may_be_learned(&self, var: Term) -> bool {
        self.store.as_var(var).is_some_and(|var| var.foreign == Foreign::Input) || self.is_awaited(var)
    }

    /// Gives the open parts of a new variable's type the types of the values put there, so that later uses have to
    /// fit them. Parts of `generic` wait for each use.
    pub fn close(&mut self, value: Term, generic: &[Term], at: Origin) {
        let mut kept = None;
        loop {
            let mut closed_any = false;
            for var in self.store.variables([value]) {
                if !self.store.is_unknown(var) || self.store.resolve(var) != var {
                    continue;
                }
                let (sources, _) = self.sources_of(var, None);
                let is_ready = !sources.is_empty() && sources.iter().all(|(term, _)| !self.store.is_unknown(*term));
                let kept = kept.get_or_insert_with(|| self.store.variables(generic.iter().copied()));
                let is_link = self.is_link(var, sources.iter().map(|(term, _)| *term));
                if is_ready && !is_link && !kept.contains(&var) && !self.is_awaited(var) {
                    closed_any |= self.bind_to_join(var, &sources, at);
                    self.propagate();
                }
            }
            if !closed_any {
                return;
            }
        }
    }

    /// The first known type that is converted into a resolved variable: what it will most likely become.
    pub fn likely_type(&self, var: Term) -> Option<Term> {
        self.sleepers(var).find_map(|(_, other)| match other.goal {
            Goal::Convert(_)
                if self.store.resolve(other.inputs[1]) == var && !self.store.is_unknown(other.inputs[0]) =>
            {
                Some(other.inputs[0])
            }
            _ => None,
        })
    }

    pub(super) fn has_unjoined_part(&self, terms: &[Term]) -> bool {
        self.store
            .variables(terms.iter().copied())
            .iter()
            .any(|var| self.store.is_unknown(*var) && self.likely_type(*var).is_some())
    }

    /// For a conversion into `var`: joins all that are converted into it, as soon as `allowed` permits.
    pub(super) fn raise(&mut self, var: Term, constraint: &Constraint, allowed: Tier) -> Step {
        let from = self.store.resolve(constraint.inputs[0]);
        let has_open_parts = !from.is_ground() && self.store.head(from).is_some();
        // Other calls may fill the same part of their results, and what they give fits in beside a nil.
        let gives_nil_to_caller =
            self.store.members(from).nil && self.store.as_var(var).is_some_and(|var| var.foreign == Foreign::Output);
        if allowed == Tier::Certain {
            return Step::Wait(Some(if has_open_parts || gives_nil_to_caller { Tier::Outer } else { Tier::Ready }));
        }
        let (sources, only_patterns) = self.sources_of(var, Some(constraint));
        let is_input = self.store.as_var(var).is_some_and(|var| var.foreign == Foreign::Input);
        let all_known = sources.iter().all(|(term, _)| !self.store.is_unknown(*term));
        let tier = match () {
            () if self.is_part_of_unknown(var) => Tier::Final,
            () if self.is_awaited(var) => Tier::Loose,
            () if self.is_link(var, sources.iter().map(|(term, _)| *term)) => Tier::Backward,
            // The caller may have a surer type to give than that of a literal.
            () if is_input && sources.iter().all(|(term, _)| self.store.as_literal(*term).is_some()) => Tier::Backward,
            () if !all_known || is_input || only_patterns => Tier::Likely,
            () if gives_nil_to_caller || (has_open_parts && sources.len() > 1) => Tier::Outer,
            () => Tier::Ready,
        };
        if allowed < tier {
            return Step::Wait(Some(tier));
        }
        let has_nil_already = self.store.members(constraint.inputs[1]).nil;
        let known = self.known_upstream(var, sources.clone(), !has_nil_already);
        if !known.is_empty() {
            self.bind_to_join(var, &known, constraint.at);
        } else if allowed < Tier::Loose {
            return Step::Wait(Some(Tier::Loose));
        } else if let Some((first, _)) = sources.first() {
            self.equate(*first, var, constraint.at);
        }
        Step::BLOCKED
    }

    pub(super) fn solve_join(&mut self, constraint: &mut Constraint, allowed: Tier) -> Step {
        let target = self.store.resolve(constraint.output());
        if !self.store.is_unknown(target) {
            return self.convert_sources(constraint, None);
        }
        let Goal::Join(join) = &mut constraint.goal else { return Step::Done };
        let is_known = |pair: &[Term]| match self.store.resolve(pair[1]) {
            Term::LIVE => !self.store.is_unknown(pair[0]) || self.store.resolve(pair[0]) == target,
            guard => guard.is_ground(),
        };
        join.known += constraint.inputs[2 * join.known..].chunks(2).take_while(|pair| is_known(pair)).count();
        let all_known = 2 * join.known == constraint.inputs.len();
        if !all_known && allowed < Tier::Likely {
            return Step::Wait(Some(Tier::Likely));
        }
        let sources = self.live_sources(constraint);
        let known = self.known_upstream(target, sources.clone(), true);
        let (joined, because) = match (self.join(target, &known), sources.first()) {
            (Some(joined), _) => joined,
            (None, _) if all_known => return self.produce(constraint, Term::NEVER),
            (None, _) if allowed < Tier::Loose => return Step::Wait(Some(Tier::Loose)),
            (None, _) => match sources.iter().find(|(term, _)| *term != target && self.store.is_unknown(*term)) {
                Some(first) => *first,
                None => return Step::BLOCKED,
            },
        };
        let joined = match self.absorbs(joined, &known) {
            true => joined,
            false => match self.expected_union(target) {
                Some(union) => union,
                // The place that the value goes to may yet turn out to be a union.
                None if allowed < Tier::Likely => return Step::Wait(Some(Tier::Likely)),
                None => joined,
            },
        };
        self.equate(joined, target, constraint.at.with_span(because));
        self.convert_sources(constraint, Some(because))
    }

    pub(super) fn solve_first(&mut self, constraint: &Constraint, walker: bool, allowed: Tier) -> Step {
        let (value, variable) = (self.store.resolve(constraint.inputs[0]), constraint.output());
        if self.store.is_unknown(value) && allowed < Tier::Loose {
            return Step::Wait(Some(Tier::Loose));
        }
        let mut literals = self.store.variables([value]);
        literals
            .retain(|var| self.store.as_var(*var).is_some_and(|it| it.literal.is_some() && it.foreign == Foreign::No));
        // A literal that other constraints share, as in `let g = gcd(10, n)`, gets its type from them if it can.
        let tiers = literals.iter().flat_map(|literal| {
            self.sleepers(*literal).map(|(_, other)| match other.goal {
                Goal::Convert(_) if self.store.is_unknown(other.inputs[0]) => Tier::Backward,
                _ => Tier::Likely,
            })
        });
        if let Some(tier) = tiers.max().filter(|tier| allowed < *tier) {
            return Step::Wait(Some(tier));
        }
        for literal in literals {
            self.store.settle(literal);
        }
        let declared = match value {
            Term::NIL => self.open_nil(),
            _ if walker => self.store.nilable(value),
            _ => value,
        };
        match self.store.is_unknown(variable) {
            true => self.equate(declared, variable, constraint.at),
            false => self.convert(value, variable, constraint.at, None),
        }
        Step::Done
    }

    /// The type that the literal `nil` gives a place: `T?` with `T` open.
    pub fn open_nil(&mut self) -> Term {
        let open = self.store.fresh();
        self.store.nilable(open)
    }

    /// The one type that known sources can have, and the source that decides it: the widest, with nil if any has it.
    pub(super) fn join(&mut self, target: Term, sources: &[Source]) -> Option<Source> {
        let mut widest: Option<(Members, Span)> = None;
        let mut nil = false;
        let width = |members: &Members| {
            let is_typed_number = members.known.iter().any(|member| member.as_number().is_some());
            (members.known.contains(&Term::ERROR), members.known.len(), is_typed_number, members.open.len())
        };
        for (term, span) in sources {
            let mut members = self.store.members(*term);
            members.open.retain(|var| *var != target);
            nil |= members.nil;
            if widest.as_ref().is_none_or(|(widest, _)| width(&members) > width(widest)) {
                widest = Some((members, *span));
            }
        }
        let (widest, span) = widest?;
        if widest.known.is_empty() && widest.open.is_empty() {
            return Some((self.open_nil(), span));
        }
        Some((self.store.union(Members { nil, ..widest }.iter()), span))
    }

    /// Whether each source is, at a glance, `joined` or a part of it.
    pub(super) fn absorbs(&self, joined: Term, sources: &[Source]) -> bool {
        let joined = self.store.members(joined);
        let is_number = |term: Term| term.as_number().is_some() || self.store.as_literal(term).is_some();
        let alike = |a: Term, b: Term| match (self.store.parts(a), self.store.parts(b)) {
            _ if b == Term::ERROR => true,
            _ if a.is_ground() && b.is_ground() => a == b,
            (Some((head_a, args_a)), Some((head_b, args_b))) => head_a == head_b && args_a.len() == args_b.len(),
            _ => is_number(a) && is_number(b),
        };
        let has_place = |member: &Term| joined.known.iter().any(|other| alike(*member, *other));
        sources.iter().all(|(term, _)| self.store.members(*term).known.iter().all(has_place))
    }

    fn bind_to_join(&mut self, var: Term, sources: &[Source], at: Origin) -> bool {
        let Some((joined, span)) = self.join(var, sources) else { return false };
        for member in self.store.members(joined).known {
            self.store.mark(member, |literal| literal.firm = true);
        }
        let failed = self.store.unify(joined, var, span).is_err();
        if failed {
            self.equate(joined, var, at.with_span(span));
            self.store.bind(var, Term::ERROR, span);
        }
        !failed
    }

    fn convert_sources(&mut self, constraint: &Constraint, because: Option<Span>) -> Step {
        let Goal::Join(join) = &constraint.goal else { return Step::Done };
        for (pair, span) in constraint.inputs.chunks(2).zip(join.spans.iter()) {
            self.convert(
                pair[0],
                constraint.output(),
                Origin { span: *span, guard: pair[1], ..constraint.at },
                because,
            );
        }
        Step::Done
    }

    fn live_sources(&self, constraint: &Constraint) -> Vec<Source> {
        let Goal::Join(join) = &constraint.goal else { return Vec::new() };
        let pairs = constraint.inputs.chunks(2).zip(join.spans.iter());
        let live = pairs.filter(|(pair, _)| self.store.resolve(pair[1]) == Term::LIVE);
        live.map(|(pair, span)| (self.store.resolve(pair[0]), *span)).collect()
    }

    /// Whether the resolved variable is a field of something unknown, which values stored there must not shape.
    fn is_part_of_unknown(&self, var: Term) -> bool {
        self.sleepers(var)
            .any(|(_, other)| matches!(other.goal, Goal::Field(..)) && self.store.resolve(other.output()) == var)
    }

    /// Lets the join that decides the resolved variable see the union that it now goes to.
    pub(super) fn wake_join(&mut self, target: Term) {
        let decides =
            |other: &Constraint| matches!(other.goal, Goal::Join(_)) && self.store.resolve(other.output()) == target;
        let join = self.sleepers(target).find(|(_, other)| decides(other)).map(|(id, _)| id);
        self.store.woken.extend(join);
    }

    /// A union that the value of `target` is converted into.
    fn expected_union(&self, target: Term) -> Option<Term> {
        self.sleepers(target).find_map(|(_, other)| {
            let Goal::Convert(_) = other.goal else { return None };
            let (from, to) = (self.store.resolve(other.inputs[0]), self.store.resolve(other.inputs[1]));
            (from == target && self.store.head(to) == Some(Head::Union) && self.store.members(to).known.len() > 1)
                .then_some(to)
        })
    }

    /// What is converted into the resolved variable, in the order of the code, and whether only patterns are.
    fn sources_of(&mut self, var: Term, running: Option<&Constraint>) -> (Vec<Source>, bool) {
        let mut conversions: Vec<_> = (self.sleepers(var).map(|(_, other)| other).chain(running))
            .filter(|other| matches!(other.goal, Goal::Convert(_) | Goal::Matches))
            .filter(|other| self.store.resolve(other.at.guard) == Term::LIVE)
            .map(|other| (other.at, other.inputs[0], other.inputs[1], matches!(other.goal, Goal::Matches)))
            .collect();
        conversions.sort_by_key(|(at, ..)| (at.order, at.span));
        let (mut sources, mut only_patterns) = (Vec::new(), true);
        for (at, from, to, is_pattern) in conversions {
            let target = self.store.members(to);
            if target.open[..] != [var] {
                continue;
            }
            let unplaced = self.unplaced(&self.store.members(from), &target);
            let source = self.store.union(unplaced.left_over.into_iter().chain(unplaced.open));
            if source != Term::NEVER {
                sources.push((source, at.span));
                only_patterns &= is_pattern;
            }
        }
        (sources, only_patterns)
    }

    /// The known sources, and those that flow into the unknown ones: in a cycle of functions, a nil that one returns
    /// reaches the results of all.
    fn known_upstream(&mut self, target: Term, sources: Vec<Source>, takes_nil: bool) -> Vec<Source> {
        let mut seen = FxHashSet::from_iter([target]);
        let mut known = Vec::new();
        let start = |source: Source| (source, takes_nil || !self.store.is_unknown(source.0));
        let mut queue: std::collections::VecDeque<_> = sources.into_iter().map(start).collect();
        while let Some(((term, span), keeps_nil)) = queue.pop_front() {
            let term = self.store.resolve(term);
            if !self.store.is_unknown(term) {
                let members = self.store.members(term);
                let term = if keeps_nil { term } else { self.store.union(members.known) };
                known.extend((term != Term::NEVER).then_some((term, span)));
            } else if seen.insert(term) {
                queue.extend(self.sources_of(term, None).0.into_iter().map(|source| (source, keeps_nil)));
                for (_, other) in self.sleepers(term) {
                    let (further, keeps_nil) = match other.goal {
                        _ if other.outputs.first().is_none_or(|output| self.store.resolve(*output) != term) => continue,
                        Goal::Join(_) => (self.live_sources(other), keeps_nil),
                        Goal::Refine(Refinement::WithoutNil) => (vec![(other.inputs[0], span)], false),
                        _ => continue,
                    };
                    queue.extend(further.into_iter().map(|source| (source, keeps_nil)));
                }
            }
        }
        known
    }
}

//! Shows that a polynomial is not negative, or finds what to test before a loop so that it never is in that loop.
//!
//! It replaces one atom after another, from the latest, by the bound at which the polynomial is least. For `a[i + 1]` in
//! `for i in 0..n`, the goal `len - i - 2` becomes `len - n - 1`, and that can be tested before the loop.

use std::cell::Cell;

use super::bounds::{Bound, Bounds, Side};
use super::facts::Scope;
use super::{Counters, Node, Polynomial, Ranges, Value};

/// How many goals are looked at for one question.
const FUEL: usize = 150;
const MAX_CHOICES: usize = 3;
const MAX_PATHS: usize = 4;

pub struct Prover<'a> {
    bounds: Bounds<'a>,
    fuel: Cell<usize>,
}

#[derive(Clone, Copy)]
pub struct Aim<'a> {
    /// The head of the loop before which tests can be made.
    pub head: usize,
    /// Whether an atom that the loop does not change can be had there.
    pub is_at_hand: &'a dyn Fn(Value) -> bool,
    /// Whether the goal holds with much to spare in usual programs, so that a test may rest on a loose bound.
    pub has_slack: bool,
}

/// The goal holds if, in any one of these lists, no polynomial is negative.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choices(pub Vec<Vec<Polynomial>>);

impl<'a> Prover<'a> {
    pub fn new(ranges: &'a Ranges, counters: &'a Counters) -> Self {
        Self { bounds: Bounds { ranges, counters }, fuel: Cell::new(0) }
    }

    /// What makes sure that `goal` is not negative in `block`. With no aim, nothing can be tested.
    pub fn solve(&self, goal: &Polynomial, block: usize, aim: Option<Aim>) -> Choices {
        self.fuel.set(FUEL);
        self.reduce(goal, &[self.bounds.ranges.facts.at(block)], aim)
    }

    /// Whether `weak` is not negative wherever `strong` is not.
    pub fn implies(&self, strong: &Polynomial, weak: &Polynomial) -> bool {
        weak.minus(strong).is_some_and(|spare| self.bounds.ranges.range(&spare).low >= 0)
    }

    pub fn both(&self, first: Choices, second: impl FnOnce() -> Choices) -> Choices {
        if first.is_hopeless() {
            return first;
        }
        let second = second();
        let joined = |a: &[Polynomial], b: &[Polynomial]| {
            a.iter().chain(b.iter().filter(|it| !a.contains(it))).cloned().collect()
        };
        let lists = first.0.iter().flat_map(|a| second.0.iter().map(move |b| joined(a, b)));
        lists.fold(Choices::NONE, |choices, list| self.either(choices, Choices(vec![list])))
    }

    /// Drops each list that asks more than another.
    pub fn either(&self, mut choices: Choices, more: Choices) -> Choices {
        let covers = |strong: &[Polynomial], weak: &[Polynomial]| {
            weak.iter().all(|weak| strong.iter().any(|strong| self.implies(strong, weak)))
        };
        for list in more.0 {
            if !choices.0.iter().any(|kept| covers(&list, kept)) {
                choices.0.retain(|kept| !covers(kept, &list));
                choices.0.push(list);
                choices.0.truncate(MAX_CHOICES);
            }
        }
        choices
    }

    fn reduce(&self, goal: &Polynomial, scopes: &[Scope], aim: Option<Aim>) -> Choices {
        let ranges = self.bounds.ranges;
        let range = ranges.range(goal);
        if range.low >= 0 {
            return Choices::proved();
        }
        let latest = goal.atoms().max_by_key(|&atom| self.bounds.rank(atom));
        let Some(atom) = latest.filter(|_| range.high >= 0 && self.fuel.get() > 0) else { return Choices::NONE };
        self.fuel.set(self.fuel.get() - 1);
        match aim {
            Some(aim) if ranges.is_fixed(atom, aim.head) => self.proved_or_tested(goal, scopes, aim),
            _ => self.eliminate(goal, atom, scopes, aim).unwrap_or(Choices::NONE),
        }
    }

    fn proved_or_tested(&self, goal: &Polynomial, scopes: &[Scope], aim: Aim) -> Choices {
        // A proof only spares a test, so it must not use up what the other goals need.
        let fuel = self.fuel.replace(self.fuel.get().min(FUEL / 10));
        let proof = self.reduce(goal, scopes, None);
        self.fuel.set(fuel);
        let fits = |number: i128| i64::try_from(number).is_ok() && i64::try_from(-number).is_ok();
        let can_be_written = fits(goal.constant) && goal.terms.iter().all(|term| fits(term.coefficient));
        if proof.is_hopeless() && can_be_written && goal.atoms().all(aim.is_at_hand) {
            return Choices(vec![vec![goal.clone()]]);
        }
        proof
    }

    fn eliminate(&self, goal: &Polynomial, atom: Value, scopes: &[Scope], aim: Option<Aim>) -> Option<Choices> {
        let (factor, rest) = goal.split(atom)?;
        let rises = factor.terms.first().map_or(factor.constant, |term| term.coefficient) > 0;
        let (side, slope) = if rises { (Side::Low, factor.clone()) } else { (Side::High, factor.negated()) };
        let with = |limit: &Polynomial, divisor: i128| {
            // The goal is a whole number, so a multiple of it that is above minus the divisor is not negative.
            Some(limit.times(&factor)?.plus(&rest.scaled(divisor)?)?.offset(divisor - 1))
        };
        let mut choices = Choices::NONE;
        for Bound { limit, divisor, premises, is_loose } in self.bounds.of(atom, side, scopes) {
            let Some(least) = with(&limit, divisor) else { continue };
            let is_modest = limit.constant.abs() < 1 << 32;
            let aim = aim.filter(|aim| !is_loose || aim.has_slack && is_modest);
            let goals = premises.iter().chain([&slope]);
            let needs = goals.fold(self.reduce(&least, scopes, aim), |needs, goal| {
                self.both(needs, || self.reduce(goal, scopes, aim))
            });
            choices = self.either(choices, needs);
            if choices.is_proved() {
                return Some(choices);
            }
        }
        let ranges = self.bounds.ranges;
        if ranges.values[atom].node == Node::Join && ranges.values.incoming[&atom].len() <= MAX_PATHS {
            let on_path = |&(from, given): &(usize, Value)| {
                let scopes = [&[ranges.facts.on_edge(from, ranges.values[atom].birth)], scopes].concat();
                with(ranges.polynomial(given), 1).map_or(Choices::NONE, |goal| self.reduce(&goal, &scopes, aim))
            };
            let paths = ranges.values.incoming[&atom].iter();
            choices = self.either(choices, paths.fold(Choices::proved(), |all, it| self.both(all, || on_path(it))));
        }
        Some(choices)
    }
}

impl Choices {
    pub const NONE: Self = Self(Vec::new());

    pub fn proved() -> Self {
        Self(vec![Vec::new()])
    }

    pub fn is_proved(&self) -> bool {
        self.0.iter().any(Vec::is_empty)
    }

    pub fn is_hopeless(&self) -> bool {
        self.0.is_empty()
    }
}

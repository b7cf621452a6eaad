//! Finds which guards of a loop cannot fail if some tests hold before it.

use std::collections::BTreeSet;

use super::ahead::Ahead;
use crate::ir::*;
use crate::passes::optimize::nest::{Loop, Site};
use crate::passes::optimize::ranges::{Aim, Choices, Estimate, Interval, Node, Polynomial, Prover, Ranges, Value};

/// Inputs with fewer bits than this are not expected to be enough.
const MIN_INPUT_BITS: u32 = 12;
/// What a weight is taken to fit in, if that lets its products with data be computed in 32 bits.
const WEIGHT_BITS: [u32; 3] = [22, 20, 18];

#[derive(Default)]
pub struct Plan {
    pub guards: BTreeSet<Site>,
    /// How many of those test something new in each round.
    pub varying: usize,
    /// Each of these must not overflow.
    pub computed: BTreeSet<Value>,
    /// Each of these must be false.
    pub denied: BTreeSet<Value>,
    /// None of these must be negative.
    pub margins: Vec<Polynomial>,
    pub choices: Vec<Choices>,
}

/// Answers for one guard after another.
pub struct Hoister<'a> {
    pub ranges: &'a Ranges<'a>,
    pub prover: &'a Prover<'a>,
}

impl Plan {
    /// Roughly in machine instructions.
    pub fn cost(&self) -> usize {
        let tested = self.margins.iter().chain(self.choices.iter().flat_map(|choices| choices.0.iter().flatten()));
        self.computed.len() + self.denied.len() + tested.map(|margin| margin.atoms().count()).sum::<usize>()
    }

    fn add(&mut self, prover: &Prover, mut needs: Choices) {
        if needs.0.len() > 1 {
            let is_new = !self.choices.contains(&needs);
            return self.choices.extend(is_new.then_some(needs));
        }
        for margin in needs.0.swap_remove(0) {
            if !self.margins.iter().any(|kept| prover.implies(kept, &margin)) {
                self.margins.retain(|kept| !prover.implies(&margin, kept));
                self.margins.push(margin);
            }
        }
    }
}

impl Hoister<'_> {
    /// Whether the guard at `site` can never fail.
    pub fn is_needless(&self, site: Site) -> bool {
        let condition = self.ranges.values.of(site).expect("a guard has a condition");
        let Node::Overflowed { op, signed, left, right } = self.ranges.values[condition].node else {
            return self.refute(condition, site.block, None).is_proved();
        };
        let [a, b] = [left, right].map(|operand| self.ranges.interval_at(operand, site.block));
        let scalar = self.ranges.values[left].scalar;
        let is_inside = |result| self.within(result, Interval::of_type(scalar), site.block, None).is_proved();
        !Interval::can_overflow(op, signed, scalar, a, b) || self.exact_result(site).is_some_and(is_inside)
    }

    /// For those of the loop's guards that are not `settled`.
    pub fn plan(&self, around: &Loop, ahead: &Ahead, settled: &BTreeSet<Site>) -> Plan {
        let aim = Aim { head: around.head, is_at_hand: &|value| ahead.has(value), has_slack: false };
        let mut plan = Plan::default();
        for (site, inst) in around.insts(self.ranges.body).filter(|(site, _)| !settled.contains(site)) {
            let (Inst::Guard { .. }, Some(condition)) = (inst, self.ranges.values.of(site)) else { continue };
            let needs = if let Some(result) = self.exact_result(site).filter(|&result| ahead.has(result)) {
                plan.computed.insert(result);
                Choices::proved()
            } else if ahead.has(condition) && !self.tests_a_divisor(condition) {
                plan.denied.insert(condition);
                Choices::proved()
            } else if let Node::Overflowed { .. } = self.ranges.values[condition].node {
                self.small_inputs(site, condition, Aim { has_slack: true, ..aim })
            } else {
                self.refute(condition, site.block, Some(aim))
            };
            if !needs.is_hopeless() {
                plan.add(self.prover, needs);
                plan.guards.insert(site);
                plan.varying += usize::from(!self.ranges.is_fixed(condition, around.head));
            }
        }
        plan
    }

    /// It is better tested for being positive, which later passes can use.
    fn tests_a_divisor(&self, condition: Value) -> bool {
        let values = &self.ranges.values;
        matches!(values[condition].node, Node::Compare(Comparison::Eq, left, _) if values[left].scalar == Scalar::I64)
    }

    /// The signed result whose overflow the guard at `site` is for.
    fn exact_result(&self, site: Site) -> Option<Value> {
        let before = Site { index: site.index.checked_sub(1)?, ..site };
        let is_checked =
            matches!(self.ranges.body.blocks[site.block].statements[before.index].inst, Inst::Overflowing { .. });
        self.ranges.values.of(before).filter(|&it| is_checked && matches!(self.ranges.values[it].node, Node::Exact(..)))
    }

    /// What makes sure that `condition` is false.
    fn refute(&self, condition: Value, block: usize, aim: Option<Aim>) -> Choices {
        let (values, prover) = (&self.ranges.values, self.prover);
        let below = |lesser, greater, aim| {
            let margin = self.ranges.polynomial(greater).minus(self.ranges.polynomial(lesser));
            margin.map_or(Choices::NONE, |margin| prover.solve(&margin.offset(-1), block, aim))
        };
        match values[condition].node {
            Node::Compare(_, left, _) if !values[left].scalar.is_integer() => Choices::NONE,
            // An index, or the count of a shift.
            Node::Compare(Comparison::UnsignedLe, len, index) => {
                prover.both(prover.solve(self.ranges.polynomial(index), block, aim), || below(index, len, aim))
            }
            // A divisor, which is most likely positive.
            Node::Compare(Comparison::Eq, divisor, refused) if values[divisor].scalar >= Scalar::I32 => {
                let is_refused = self.ranges.interval(refused).high <= 0;
                if is_refused { below(refused, divisor, aim) } else { Choices::NONE }
            }
            Node::Binary(BinaryOp::And, left, right) if matches!(values[right].node, Node::Compare(..)) => {
                let needs = self.refute(right, block, aim);
                let is_compared = matches!(values[left].node, Node::Compare(..));
                if is_compared && !needs.is_proved() {
                    prover.either(needs, self.refute(left, block, None))
                } else {
                    needs
                }
            }
            _ => Choices::NONE,
        }
    }

    /// What makes sure that the inputs of an operation are too small for it to overflow.
    fn small_inputs(&self, site: Site, condition: Value, aim: Aim) -> Choices {
        let Node::Overflowed { signed, left, .. } = self.ranges.values[condition].node else { return Choices::NONE };
        let estimate = |bits| Estimate::new(self.ranges, aim.head, small(bits, signed), None);
        let narrow = self.exact_result(site).filter(|&result| self.weighs_data(result, aim.head)).and_then(|result| {
            WEIGHT_BITS.into_iter().map(estimate).find_map(|mut it| it.of(result).fits(Scalar::I32).then_some(it))
        });
        let mut estimates = narrow.into_iter().chain(input_bits(self.ranges.values[left].scalar).map(estimate));
        let Some(found) = estimates.find_map(|mut it| it.rules_out(condition).then_some(it)) else {
            return Choices::NONE;
        };
        found.inputs.into_iter().fold(Choices::proved(), |needs, (input, small)| {
            self.prover.both(needs, || self.within(input, small, site.block, Some(aim)))
        })
    }

    /// Whether it adds up products of narrow data with weights that the loop does not change.
    fn weighs_data(&self, value: Value, head: usize) -> bool {
        let is_data =
            |atom| !self.ranges.is_fixed(atom, head) && matches!(self.ranges.values[atom].node, Node::Convert(..));
        let terms = &self.ranges.polynomial(value).terms;
        terms.iter().all(|term| term.factors.iter().any(|&atom| is_data(atom)))
            && terms.iter().any(|it| it.factors.len() > 1)
    }

    fn within(&self, value: Value, interval: Interval, block: usize, aim: Option<Aim>) -> Choices {
        let polynomial = self.ranges.polynomial(value);
        // An atom's own interval takes for granted that it has not overflowed.
        if matches!(self.ranges.values[value].node, Node::Exact(..)) && aim.is_none() && polynomial.atoms().eq([value])
        {
            return Choices::NONE;
        }
        let not_above = self.prover.solve(&polynomial.negated().offset(interval.high), block, aim);
        self.prover.both(not_above, || self.prover.solve(&polynomial.offset(-interval.low), block, aim))
    }
}

/// How many bits the inputs of an operation on `scalar` may be taken to need, from the most.
pub fn input_bits(scalar: Scalar) -> impl Iterator<Item = u32> {
    let width = scalar.width();
    let choices =
        [width - 1, width - 4, width * 3 / 4, width / 2, width / 2 - 2, width * 3 / 8, width / 3, width / 4, width / 5];
    choices.into_iter().filter(|&bits| bits >= MIN_INPUT_BITS)
}

/// The integers of so many bits, one of which is for the sign.
pub fn small(bits: u32, signed: bool) -> Interval {
    let all = Interval::of_bits(bits);
    Interval::new(if signed { all.low } else { 0 }, all.high)
}

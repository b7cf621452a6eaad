//! Which values can be had before a loop, with no fault, even if the loop would not have computed them.

use std::cell::RefCell;

use dino_arena::deep;
use rustc_hash::FxHashMap;

use crate::ir::*;
use crate::passes::optimize::nest::{Loop, Site};
use crate::passes::optimize::ranges::{Node, Ranges, Value};

/// How far a condition is taken apart.
const MAX_DEPTH: usize = 4;

pub struct Ahead<'a> {
    pub ranges: &'a Ranges<'a>,
    head: usize,
    /// The loop's loads that are safe. That of an element is so if its index is below this length.
    loads: FxHashMap<Value, Option<Value>>,
    answers: RefCell<FxHashMap<Value, bool>>,
}

impl<'a> Ahead<'a> {
    pub fn of(ranges: &'a Ranges, around: &Loop) -> Self {
        let mut ahead = Self { ranges, head: around.head, loads: FxHashMap::default(), answers: RefCell::default() };
        let mut lengths = FxHashMap::default();
        // After a test for nil or for a variant, a reference may be something else before the loop: null, or an object
        // of another type. So the search ends at the first.
        for &block in &around.blocks {
            for (index, Statement { inst, .. }) in ranges.body.blocks[block].statements.iter().enumerate() {
                let Some(value) = ranges.values.of(Site { block, index }) else { continue };
                match inst {
                    Inst::Guard { .. } if !ahead.is_about_numbers(value, true) && ahead.may_test_a_tag(value) => {
                        return ahead;
                    }
                    _ if !ranges.is_fixed(value, around.head) => {}
                    Inst::Guard { .. } => lengths.extend(ahead.checked_address(Site { block, index }, value)),
                    Inst::Assign(_, Rvalue::Load(_)) => ahead.note_load(value, &lengths),
                    _ => {}
                }
            }
            if ranges.values.tested[block].is_some_and(|tested| ahead.may_test_a_tag(tested)) {
                break;
            }
        }
        ahead
    }

    pub fn has(&self, value: Value) -> bool {
        if let Some(&answer) = self.answers.borrow().get(&value) {
            return answer;
        }
        let answer = self.ranges.is_fixed(value, self.head)
            && (self.held(value).is_some()
                || self.parts(value).is_some_and(|it| it.iter().all(|&it| deep(|| self.has(it)))));
        self.answers.borrow_mut().insert(value, answer);
        answer
    }

    /// For a load of an element, the length that its index must be below.
    pub fn length_for(&self, load: Value) -> Option<Value> {
        self.loads.get(&load).copied().flatten()
    }

    /// A constant or a local that is the value already.
    pub fn held(&self, value: Value) -> Option<Operand> {
        let Ranges { values, nest, .. } = self.ranges;
        match values[value].node {
            Node::Constant(constant) => return Some(Operand::Constant(constant)),
            // It would not keep its object alive on the way here.
            _ if values[value].scalar == Scalar::Ptr => return None,
            _ => {}
        }
        let comes_before =
            |&&(_, block): &&(_, usize)| block < self.head && nest.dominators.dominates(block, self.head);
        let single = values.holders.get(&value).and_then(|holders| holders.iter().find(comes_before)).map(|it| it.0);
        let variable = || values.on_entry[&self.head].iter().find(|it| it.1 == value).map(|it| it.0);
        single.or_else(variable).map(Operand::Local)
    }

    /// What it is computed from, if that is safe.
    fn parts(&self, value: Value) -> Option<Vec<Value>> {
        use BinaryOp::*;
        let values = &self.ranges.values;
        let (node, width) = (values[value].node, i128::from(values[value].scalar.width()));
        let is_number_in = |value, range: std::ops::Range<i128>| {
            self.ranges.polynomial(value).as_number().is_some_and(|number| range.contains(&number))
        };
        let is_safe = match node {
            Node::Load { base, .. } => {
                let (buffer, index) = self.element(base);
                return Some([buffer].into_iter().chain(index).chain(*self.loads.get(&value)?).collect());
            }
            Node::Binary(Div | Rem | UnsignedDiv | UnsignedRem, _, divisor) => is_number_in(divisor, 1..i128::MAX),
            Node::Binary(Shl | Shr | UnsignedShr, _, count) => is_number_in(count, 0..width),
            Node::Exact(..) | Node::Binary(..) | Node::Unary(..) | Node::Compare(..) => true,
            Node::Convert(..) | Node::Select(..) | Node::IsShared(_) => true,
            _ => false,
        };
        is_safe.then(|| node.operands().to_vec())
    }

    /// The buffer and the index of an address. An index of 0 has been folded away.
    pub fn element(&self, address: Value) -> (Value, Option<Value>) {
        match self.ranges.values[address].node {
            Node::Offset { base, index, .. } => (base, Some(index)),
            _ => (address, None),
        }
    }

    /// If the guard at `site` checks an index, the address that the next statement makes of it, and the length.
    fn checked_address(&self, site: Site, condition: Value) -> Option<(Value, Value)> {
        let values = &self.ranges.values;
        let Node::Compare(Comparison::UnsignedLe, len, index) = values[condition].node else { return None };
        let next = values.at[site.block].get(site.index + 1).copied()??;
        let is_first = self.ranges.polynomial(index).as_number() == Some(0);
        match (&self.ranges.body.blocks[site.block].statements[site.index + 1].inst, values[next].node) {
            (Inst::Assign(_, Rvalue::Offset { .. } | Rvalue::Use(_)), Node::Offset { index: used, .. })
                if used == index =>
            {
                Some((next, len))
            }
            (Inst::Assign(_, Rvalue::Load(_)), Node::Load { base, alias, .. }) if is_first && alias.is_element() => {
                self.element(base).1.is_none().then_some((base, len))
            }
            _ => None,
        }
    }

    fn note_load(&mut self, load: Value, lengths: &FxHashMap<Value, Value>) {
        let values = &self.ranges.values;
        let Node::Load { base, alias, .. } = values[load].node else { return };
        let holds = |value: Value| match values[value].node {
            Node::Load { holds, .. } | Node::Unknown(holds) => holds,
            _ => Holds::Anything,
        };
        // The tag that goes with a reference in memory can change in the loop, and a test of that is not noticed.
        let is_as_typed =
            |value: Value| !matches!(values[value].node, Node::Load { alias, .. } if alias != Alias::immutable());
        let (buffer, index) = self.element(base);
        if let Some(&len) = lengths.get(&base) {
            let is_sized = self.ranges.polynomial(len).as_number().is_some() && holds(buffer) != Holds::Anything;
            if holds(len) == Holds::Length || is_sized || is_as_typed(len) && is_as_typed(buffer) {
                self.loads.insert(load, Some(len));
            }
        } else if index.is_none() && !alias.is_element() {
            let is_static = matches!(values[base].node, Node::Constant(Constant::Address(_)));
            let is_object = matches!(holds(base), Holds::Object(_)) || is_as_typed(base);
            let is_null = matches!(values[base].node, Node::Constant(Constant::Bits(..)));
            if is_static || values[base].scalar == Scalar::Ref && is_object && !is_null {
                self.loads.insert(load, None);
            }
        }
    }

    /// Whether a branch on `tested` may tell what a reference is that the loop does not change.
    fn may_test_a_tag(&self, tested: Value) -> bool {
        match self.ranges.is_fixed(tested, self.head) {
            true => !self.is_about_numbers(tested, false),
            false => self.may_hold_a_tag(tested, MAX_DEPTH),
        }
    }

    /// `==` compares a fixed tag with another. And where an object has become locals, its fields stay fixed while the
    /// variable that held it is set to nil.
    fn may_hold_a_tag(&self, value: Value, depth: usize) -> bool {
        let (values, node) = (&self.ranges.values, self.ranges.values[value].node);
        let is_number = values[value].scalar == Scalar::I64 || values[value].scalar.is_float();
        let any_part = || depth == 0 || node.operands().iter().any(|&part| self.may_hold_a_tag(part, depth - 1));
        match node {
            Node::Constant(_) | Node::Overflowed { .. } | Node::Compare(Comparison::Lt | Comparison::Le, ..) => false,
            // The type of what an interface holds.
            Node::Compare(_, left, _) if values[left].scalar == Scalar::Ptr => true,
            Node::Convert(_, from) if values[from].scalar.is_pointer() => any_part(),
            Node::Select(..) if is_number => depth > 0 && any_part(),
            _ if is_number => false,
            _ if self.ranges.is_fixed(value, self.head) => !self.is_about_numbers(value, false),
            Node::Carried { .. } | Node::Join => true,
            Node::Compare(..) | Node::Unary(..) | Node::Binary(..) | Node::Select(..) => any_part(),
            _ => false,
        }
    }

    /// Whether a condition is surely no test of what a union holds. A guard tests no tag of 64 bits.
    fn is_about_numbers(&self, condition: Value, is_guard: bool) -> bool {
        let values = &self.ranges.values;
        match values[condition].node {
            Node::Overflowed { .. } | Node::IsShared(_) | Node::Compare(Comparison::Lt | Comparison::Le, ..) => true,
            Node::Compare(_, left, _) => is_guard && values[left].scalar == Scalar::I64,
            Node::Binary(BinaryOp::And, left, right) => [left, right]
                .iter()
                .all(|&it| matches!(values[it].node, Node::Compare(..)) && self.is_about_numbers(it, is_guard)),
            _ => false,
        }
    }
}

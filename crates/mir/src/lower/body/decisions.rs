//! Turns rows of patterns into switches.
//!
//! Rows in a run that test the same part share one switch, and a case that fails goes on with the rows after the run.
//! No row is copied into several cases, so the code is linear in the patterns.

use std::collections::VecDeque;

use dino_arena::deep;
use dino_hir::TyKind;
use dino_nir::{Arm, ExprId, LangItem, LocalId as VariableId, PatId, PatKind};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Lowerer;
use super::control::Destination;
use super::patterns::{Demand, Part, PartId, Parts, SUBJECT, Step, Test};
use crate::ir::*;
use crate::layout::Form;
use crate::lower::emit::Value;

#[derive(Clone)]
struct Row {
    /// Holds no `Bind`.
    pending: Vec<Demand>,
    bindings: Vec<(VariableId, PartId)>,
    guard: Option<ExprId>,
    /// In place of `pending`, if the guard can tell apart the ways in which the pattern matches.
    retried: Vec<Demand>,
    matched: BlockId,
}

pub struct Subject {
    parts: Parts,
    /// The parts that have been read on every path to the current block, oldest first.
    values: IndexMap<PartId, Value, FxBuildHasher>,
}

impl Lowerer<'_, '_> {
    /// Declares the variables of a pattern that the checker knows to match.
    pub fn bind(&mut self, pattern: PatId, value: Value) -> Option<()> {
        if let PatKind::Bind(variable) = self.nodes.pats[pattern].kind {
            return self.declare(variable, value);
        }
        let unreachable = self.emit.code.block();
        self.test(pattern, value, unreachable)
    }

    /// Goes on, with its variables declared, if the pattern matches.
    pub fn test(&mut self, pattern: PatId, value: Value, failed: BlockId) -> Option<()> {
        let matched = self.decide(value, &[(pattern, None)], failed)?;
        self.emit.code.enter(matched[0])
    }

    pub fn match_arms(&mut self, subject: ExprId, arms: &[Arm], to: &Destination) -> Option<()> {
        let (subject, unreachable) = (self.expr(subject)?, self.emit.code.block());
        let rows: Vec<_> = arms.iter().map(|arm| (arm.pattern, arm.guard)).collect();
        for (arm, block) in arms.iter().zip(self.decide(subject, &rows, unreachable)?) {
            if self.emit.code.enter(block).is_some() {
                self.at(arm.value);
                self.lower_into(arm.value, to);
            }
        }
        Some(())
    }

    /// Ends the block, and gives the one that each arm goes on in.
    fn decide(&mut self, value: Value, arms: &[(PatId, Option<ExprId>)], failed: BlockId) -> Option<Vec<BlockId>> {
        let mut subject = Subject { parts: Parts::new(value.ty), values: [(SUBJECT, value)].into_iter().collect() };
        // The parts of the arms that are matched before any guard has run.
        let (mut rows, mut unguarded) = (Vec::new(), None);
        for &(pattern, guard) in arms {
            let before = subject.parts.all.len();
            let demands = self.demands(&mut subject.parts, pattern, SUBJECT)?;
            let row = Row::new(guard, self.emit.code.block());
            let is_retried = guard.is_some() && demands.iter().any(|demand| demand.choices() > 0);
            unguarded = unguarded.or(guard.map(|_| if is_retried { before } else { subject.parts.all.len() }));
            rows.push(if is_retried { Row { retried: demands, ..row } } else { row.with(&demands) });
        }
        // An `eq` could shorten a list between the test of its length and the reading of an element.
        let reads_list = |part: &Part| part.origin.is_some_and(|(_, step)| step.least_len().is_some());
        let may_shorten = subject.parts.calls_eq && subject.parts.all.values().any(reads_list);
        if let Some(unguarded) = if may_shorten { Some(0) } else { unguarded } {
            self.read_mutable_parts(&mut subject, unguarded)?;
        }
        let blocks = rows.iter().map(|row| row.matched).collect();
        self.try_rows(&mut subject, rows, failed);
        Some(blocks)
    }

    /// A guard can assign to a field, and the arms after it must still see the subject as it was.
    /// The rest of a list is not copied yet for the first `unguarded` parts, since their arms may not be taken.
    fn read_mutable_parts(&mut self, subject: &mut Subject, unguarded: usize) -> Option<()> {
        for part in subject.parts.all.ids() {
            let Some((parent, step)) = subject.parts.all[part].origin else { continue };
            let can_wait = matches!(step, Step::Rest { .. }) && (part.0 as usize) < unguarded;
            if can_wait || !self.emit.layout(subject.parts.all[parent].ty).is_shared {
                continue;
            }
            let ty = subject.parts.all[part].ty;
            let (locals, zeros, done) = (self.emit.locals(ty), self.emit.zeros(ty), self.emit.code.block());
            self.emit.assign(&locals, &zeros.parts);
            let known = subject.values.len();
            if self.require_part(subject, part, done).is_some() {
                let value = self.part(subject, part);
                self.emit.assign(&locals, &value.parts);
                self.emit.code.jump(done);
            }
            subject.values.truncate(known);
            subject.values.insert(part, Value::of_locals(ty, &locals));
            self.emit.code.enter(done)?;
        }
        Some(())
    }

    /// Goes on if the subject has this part.
    fn require_part(&mut self, subject: &mut Subject, part: PartId, absent: BlockId) -> Option<()> {
        let Some((parent, step)) = subject.parts.all[part].origin else { return Some(()) };
        deep(|| self.require_part(subject, parent, absent))?;
        if let Some(least) = step.least_len() {
            let list = self.part(subject, parent);
            let len = self.emit.len(&list);
            let is_long_enough = self.emit.code.compare(Comparison::Le, Operand::int(least as i64), len);
            return self.emit.code.require(is_long_enough, absent);
        }
        if let Step::Original(ty) = step {
            let interface = self.part(subject, parent);
            let holds = self.emit.holds(&interface, ty);
            return self.emit.code.require(holds, absent);
        }
        let Step::Payload { variant, .. } = step else { return Some(()) };
        let parent = self.part(subject, parent);
        let is_variant = self.emit.is_variant(&parent, variant);
        self.emit.code.require(is_variant, absent)
    }

    fn part(&mut self, subject: &mut Subject, part: PartId) -> Value {
        let (None, Some((parent, step))) = (subject.values.get(&part), subject.parts.all[part].origin) else {
            return subject.values[&part].clone();
        };
        let parent = deep(|| self.part(subject, parent));
        let value = match step {
            Step::Field(field) => self.emit.field(&parent, field),
            Step::Payload { variant, field } => self.emit.payload(&parent, variant, field),
            Step::Element(index) => self.emit.item(&parent, Operand::int(index as i64)),
            Step::FromEnd(count) => {
                let index = self.emit.len_without(&parent, count);
                self.emit.item(&parent, index)
            }
            Step::Rest { front, back, .. } => self.emit.middle(&parent, front, back),
            Step::Original(ty) => self.emit.original(&parent, ty),
        };
        subject.values.insert(part, value.clone());
        value
    }

    /// Goes on, with their variables bound, if `demands` hold.
    pub(super) fn require(&mut self, subject: &mut Subject, demands: &[Demand], failed: BlockId) -> Option<()> {
        let matched = self.emit.code.block();
        self.try_rows(subject, vec![Row::new(None, matched).with(demands)], failed);
        self.emit.code.enter(matched)
    }

    /// Ends the block.
    fn try_rows(&mut self, subject: &mut Subject, rows: Vec<Row>, failed: BlockId) {
        let known = subject.values.len();
        let mut rows = VecDeque::from(rows);
        loop {
            let Some(row) = take_row(&mut rows) else { break self.emit.code.jump(failed) };
            let next = self.emit.code.block();
            deep(|| self.try_first(subject, row, &mut rows, next));
            if self.emit.code.enter(next).is_none() {
                break;
            }
        }
        subject.values.truncate(known);
    }

    /// Tries a row, with those after it that can share its test. Ends the block.
    fn try_first(
        &mut self,
        subject: &mut Subject,
        mut row: Row,
        rest: &mut VecDeque<Row>,
        next: BlockId,
    ) -> Option<()> {
        if row.pending.is_empty() {
            return self.accept(subject, row, next);
        }
        let first = row.pending.iter().position(|demand| matches!(demand, Demand::Test { .. })).unwrap_or(0);
        if let Demand::Test { part, test: Test::Case(_), .. } = row.pending[first] {
            rest.push_front(row);
            self.switch(subject, part, rest, next);
            return Some(());
        }
        match row.pending.remove(first) {
            Demand::Test { part, test, then } => {
                let value = self.part(subject, part);
                let holds = self.compare(value, test)?;
                self.emit.code.require(holds, next)?;
                row = row.with(&then);
            }
            Demand::Any(alternatives) => {
                let matched = self.emit.code.block();
                let rows = alternatives.iter().map(|demands| Row::new(None, matched).with(demands)).collect();
                self.try_rows(subject, rows, next);
                self.emit.code.enter(matched)?;
            }
            Demand::Bind(..) => {}
        }
        self.try_rows(subject, vec![row], next);
        Some(())
    }

    fn accept(&mut self, subject: &mut Subject, row: Row, next: BlockId) -> Option<()> {
        for (variable, part) in row.bindings {
            let value = self.part(subject, part);
            self.initialize(variable, value)?;
        }
        match row.guard {
            Some(guard) if !row.retried.is_empty() => {
                self.try_each_way(subject, &row.retried, guard, row.matched, next)?
            }
            Some(guard) => self.branch(guard, None, row.matched, next),
            None => self.emit.code.jump(row.matched),
        }
        Some(())
    }

    /// Takes the first rows of `rows`, as long as each wants `part` to be one case.
    fn switch(&mut self, subject: &mut Subject, part: PartId, rows: &mut VecDeque<Row>, next: BlockId) {
        let mut cases: Vec<(u64, BlockId, Vec<Row>)> = Vec::new();
        let mut positions = FxHashMap::default();
        while let Some(mut row) = take_row(rows) {
            let Some(case) = row.take_case(part) else {
                rows.push_front(row);
                break;
            };
            let position = *positions.entry(case).or_insert_with(|| {
                cases.push((case, self.emit.code.block(), Vec::new()));
                cases.len() - 1
            });
            cases[position].2.push(row);
        }
        let value = self.part(subject, part);
        if let Form::Sum(_) = self.emit.layout(value.ty).form {
            let targets: Vec<_> = cases.iter().map(|case| (case.0 as usize, case.1)).collect();
            self.emit.switch_variants(&value, &targets, Some(next));
        } else {
            self.emit.code.switch(value.scalar(), cases.iter().map(|case| (case.0, case.1)).collect(), next);
        }
        for (_, block, rows) in cases {
            if self.emit.code.enter(block).is_some() {
                self.try_rows(subject, rows, next);
            }
        }
    }

    fn compare(&mut self, value: Value, test: Test) -> Option<Operand> {
        let parts = match test {
            Test::Case(bits) => vec![self.emit.code.compare_bits(Comparison::Eq, value.scalar(), bits)],
            Test::Holds(ty) => vec![self.emit.holds(&value, ty)],
            Test::Equals(other, Some(call)) => vec![self.emit.call_as_checked(call, vec![value, other])?.scalar()],
            Test::Equals(other, None) => {
                let other = self.emit.convert(other, value.ty)?;
                match (self.emit.layout(value.ty).lang, self.emit.kind(value.ty)) {
                    (Some(known @ (LangItem::Str | LangItem::Bstr)), TyKind::Named(..)) => {
                        let function = if known == LangItem::Str { LangItem::StrEq } else { LangItem::BstrEq };
                        vec![self.emit.call_lang(function, &[], &[&value.parts, &other.parts])?.scalar()]
                    }
                    _ => {
                        let pairs = value.parts.into_iter().zip(other.parts);
                        pairs.map(|(a, b)| self.emit.code.compare(Comparison::Eq, a, b)).collect()
                    }
                }
            }
            Test::Range { start, end, inclusive } => {
                let from = start.map(|start| self.emit.less(&start, &value, true));
                from.into_iter().chain(end.map(|end| self.emit.less(&value, &end, inclusive))).collect()
            }
        };
        Some(parts.into_iter().fold(Operand::bool(true), |all, part| self.emit.code.binary(BinaryOp::And, all, part)))
    }
}

/// The first row, once it has been split into one for each alternative where that is due.
fn take_row(rows: &mut VecDeque<Row>) -> Option<Row> {
    loop {
        let mut row = rows.pop_front()?;
        let Some(position) = row.split_position() else { return Some(row) };
        if let Demand::Any(alternatives) = row.pending.remove(position) {
            alternatives.iter().rev().for_each(|demands| rows.push_front(row.clone().with(demands)));
        }
    }
}

impl Row {
    fn new(guard: Option<ExprId>, matched: BlockId) -> Self {
        Self { pending: Vec::new(), bindings: Vec::new(), guard, retried: Vec::new(), matched }
    }

    fn with(mut self, demands: &[Demand]) -> Self {
        for demand in demands {
            match *demand {
                Demand::Bind(variable, part) => self.bindings.push((variable, part)),
                _ => self.pending.push(demand.clone()),
            }
        }
        self
    }

    /// Splitting is free when nothing else is left to test, and no guard would be copied.
    fn split_position(&self) -> Option<usize> {
        self.pending.iter().position(|demand| match demand {
            Demand::Any(alternatives) if alternatives.is_empty() => true,
            Demand::Any(_) => self.pending.len() == 1 && self.guard.is_none(),
            _ => false,
        })
    }

    /// The case that the row wants `wanted` to be, which is from now on taken to hold.
    fn take_case(&mut self, wanted: PartId) -> Option<u64> {
        let (position, case, then) = self.pending.iter().enumerate().find_map(|(position, demand)| match demand {
            Demand::Test { part, test: Test::Case(case), then } if *part == wanted => {
                Some((position, *case, then.clone()))
            }
            _ => None,
        })?;
        self.pending.remove(position);
        *self = std::mem::replace(self, Self::new(None, self.matched)).with(&then);
        Some(case)
    }
}

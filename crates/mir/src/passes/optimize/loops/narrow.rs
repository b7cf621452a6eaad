//! Computes in 16 or 32 bits what is written in 64, where the ranges allow it, so that a vector has more lanes.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lanes::Lanes;
use crate::builder::Builder;
use crate::ir::*;
use crate::passes::optimize::nest::Site;
use crate::passes::optimize::ranges::{Estimate, Interval, Node, Ranges, Value};

/// What is to be narrow in one loop.
pub struct Narrowing {
    scalar: Scalar,
    sites: FxHashMap<Site, Form>,
    /// Those that are assigned on several paths of a round, as by `min`. Each gets a narrow twin, which is read instead.
    variables: Vec<LocalId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Whole,
    /// A product of 64 bits whose factors have 32, which vectors have an instruction for.
    Factors,
    /// A quotient of a dividend of 32 bits and a variable. Vectors divide only floats, which have the digits for that.
    Floating,
}

/// Emits one copy of the loop's statements.
pub struct Narrower<'a> {
    narrowing: &'a Narrowing,
    twins: FxHashMap<LocalId, LocalId>,
}

/// For the loops that have no guard left.
pub fn inner_loops(ranges: &Ranges) -> Option<Body> {
    let unguarded = Lanes::all(ranges).into_iter().filter(|lanes| lanes.overflows.is_empty());
    let estimate = |lanes: &Lanes| Estimate::new(ranges, lanes.around.head, Interval::ALL, None);
    let loops = unguarded.map(|lanes| (lanes.around, Narrowing::of(ranges, &lanes, &mut estimate(&lanes))));
    let loops: Vec<_> = loops.filter(|(_, narrowing)| !narrowing.sites.is_empty()).collect();
    let mut code = Builder::resume((!loops.is_empty()).then(|| ranges.body.clone())?);
    for (around, narrowing) in loops {
        let narrower = narrowing.begin(&mut code);
        for &block in &around.blocks {
            code.enter(BlockId(block as u32));
            for (index, statement) in std::mem::take(&mut code.body.blocks[block].statements).into_iter().enumerate() {
                narrower.emit(&mut code, Site { block, index }, statement);
            }
        }
    }
    Some(code.body)
}

impl Narrowing {
    pub fn of(ranges: &Ranges, lanes: &Lanes, estimate: &mut Estimate) -> Self {
        let values = &ranges.values;
        let (mut narrow, mut sites, mut span) = (FxHashSet::default(), FxHashMap::default(), Interval::exactly(0));
        let mut assigned: BTreeMap<LocalId, Vec<Value>> = BTreeMap::new();
        for (site, inst) in lanes.around.insts(ranges.body) {
            let (Some(&result), Some(value)) = (inst.results().first(), values.of(site)) else { continue };
            assigned.entry(result).or_default().push(value);
            let (node, is_data) = (values[value].node, lanes.data.contains(&value));
            narrow.extend(is_narrow(ranges, &narrow, value).then_some(value));
            if ranges.is_fixed(value, lanes.around.head) || matches!(inst, Inst::Assign(_, Rvalue::Use(_))) {
                continue;
            }
            if let Node::Convert(Conversion::Signed | Conversion::Unsigned, from) = node {
                narrow.extend((is_data && values[from].scalar <= Scalar::I32).then_some(value));
            }
            if node.operands().iter().any(|&operand| values[operand].scalar != Scalar::I64) {
                continue;
            }
            let has_narrow_operand = node.operands().iter().any(|&operand| is_narrow(ranges, &narrow, operand));
            if let Node::Binary(BinaryOp::Div, dividend, divisor) = node
                && ranges.polynomial(divisor).as_number().is_none()
            {
                if estimate.of(dividend).fits(Scalar::I32) {
                    narrow.insert(value);
                    sites.insert(site, Form::Floating);
                    span = span.union(Interval::of_type(Scalar::I32));
                }
            } else if pays(node, has_narrow_operand) && needed(ranges, value, estimate).fits(Scalar::I32) {
                narrow.insert(value);
                sites.insert(site, Form::Whole);
                span = span.union(needed(ranges, value, estimate));
            } else if let Node::Exact(BinaryOp::Mul, left, right) = node
                && is_data
                && estimate.of(left).union(estimate.of(right)).fits(Scalar::I32)
            {
                sites.insert(site, Form::Factors);
            }
        }
        // One width for all, since each change of width costs a shuffle.
        let scalar = if span.fits(Scalar::I16) { Scalar::I16 } else { Scalar::I32 };
        let on_entry = &values.on_entry[&lanes.around.head];
        assigned.retain(|variable, given| {
            given.len() > 1
                && on_entry.iter().all(|live| live.0 != *variable)
                && given.iter().any(|&value| is_narrow(ranges, &narrow, value))
                && given.iter().all(|&value| values[value].scalar == Scalar::I64 && estimate.of(value).fits(scalar))
        });
        Self { scalar, sites, variables: assigned.into_keys().collect() }
    }

    pub fn begin(&self, code: &mut Builder) -> Narrower<'_> {
        Narrower { narrowing: self, twins: self.variables.iter().map(|&it| (it, code.local(self.scalar))).collect() }
    }
}

impl Narrower<'_> {
    /// Adds what stands for the statement that was at `site`.
    pub fn emit(&self, code: &mut Builder, site: Site, Statement { mut inst, position }: Statement) {
        code.position = position;
        let (scalar, form) = (self.narrowing.scalar, self.narrowing.sites.get(&site).copied());
        let twin_of = |local: Option<LocalId>| self.twins.get(&local?).copied();
        inst.operands_mut(|operand| {
            let mut convert = |operand, to| code.convert(Conversion::Signed, operand, to);
            let wide = twin_of(operand.as_local()).map_or(*operand, |twin| convert(twin.into(), Scalar::I64));
            *operand = match form {
                None | Some(Form::Floating) => wide,
                Some(Form::Whole) => convert(wide, scalar),
                Some(Form::Factors) => [Scalar::I32, Scalar::I64].into_iter().fold(wide, convert),
            };
        });
        let result = inst.results().first().copied();
        if let (Some(Form::Whole), Inst::Assign(result, rvalue)) = (form, &mut inst)
            && code.scalar((*result).into()) == Scalar::I64
        {
            *rvalue = Rvalue::Convert(Conversion::Signed, code.compute(scalar, rvalue.clone()));
        }
        if let (Some(Form::Floating), Inst::Assign(_, rvalue)) = (form, &mut inst)
            && let Rvalue::Binary(_, dividend, divisor) = *rvalue
        {
            let dividend = code.convert(Conversion::Signed, dividend, Scalar::I32);
            let [a, b] = [dividend, divisor].map(|it| code.convert(Conversion::SignedToFloat, it, Scalar::F64));
            let quotient = code.binary(BinaryOp::Div, a, b);
            *rvalue = Rvalue::Convert(
                Conversion::Signed,
                code.convert(Conversion::FloatToSignedExact, quotient, Scalar::I32),
            );
        }
        code.push(inst);
        if let Some((result, twin)) = result.zip(twin_of(result)) {
            code.push(Inst::Assign(twin, Rvalue::Convert(Conversion::Signed, result.into())));
        }
    }
}

/// Narrowing pays where the data is narrow already, and for what vectors cannot do in 64 bits.
fn pays(node: Node, has_narrow_operand: bool) -> bool {
    use BinaryOp::*;
    match node {
        Node::Convert(Conversion::SignedToFloat, _) | Node::Binary(Div | Rem, ..) => true,
        Node::Exact(..) | Node::Compare(..) | Node::Binary(Add | Sub | Mul | And | Or | Xor | Shl | Shr, ..) => {
            has_narrow_operand
        }
        _ => false,
    }
}

fn is_narrow(ranges: &Ranges, narrow: &FxHashSet<Value>, value: Value) -> bool {
    let is_joined = ranges.values[value].node == Node::Join;
    let mut paths = ranges.values.incoming.get(&value).into_iter().flatten();
    narrow.contains(&value) || is_joined && paths.any(|path| narrow.contains(&path.1))
}

/// What a type must hold for the value to be computed in it.
fn needed(ranges: &Ranges, value: Value, estimate: &mut Estimate) -> Interval {
    let definition = ranges.values[value];
    let parts = definition.node.operands().into_iter().chain((definition.scalar == Scalar::I64).then_some(value));
    let all = parts.map(|part| estimate.of(part)).fold(Interval::exactly(0), Interval::union);
    match definition.node {
        // A count must stay below the width.
        Node::Binary(BinaryOp::Shl | BinaryOp::Shr, _, count) => {
            all.union(Interval::exactly(1 << estimate.of(count).high.clamp(0, 63)))
        }
        _ => all,
    }
}

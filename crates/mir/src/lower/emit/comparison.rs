//! Comparisons that the machine's own would get wrong: an `int` beside a `real`, and NaN in the order of sorting.

use dino_hir::{InstanceId, Ty, TyKind};
use dino_nir::{LangItem, Number};
use rustc_hash::FxHashSet;

use super::{Emitter, Join, Value};
use crate::ir::*;

/// Every integer up to this far from zero is a `real`.
const EXACT_INTEGERS: i64 = 1 << f64::MANTISSA_DIGITS;
/// So is every `int` that is a multiple of this.
const EXACT_MULTIPLE: i64 = 1 << (i64::BITS - f64::MANTISSA_DIGITS);

impl Emitter<'_, '_> {
    /// If `callee` compares an `int` that it takes as a `real` or a `complex`, takes from both operands as much as
    /// would make that conversion round.
    ///
    /// The subtraction from the real is exact if the two are within a factor of two, and otherwise cannot matter.
    pub fn keep_comparison_exact(&mut self, callee: InstanceId, args: &mut [Value]) {
        let (callee, types) = (self.cx.program.signature(callee), self.cx.types);
        let [left, right] = args else { return };
        let (integer, real) = if left.ty == types.int { (left, right) } else { (right, left) };
        let is_mixed = integer.ty == types.int && callee.result == types.bool && callee.params == [real.ty; 2];
        if !is_mixed || !(self.is_float(real.ty) || self.layout(real.ty).lang == Some(LangItem::Complex)) {
            return;
        }
        // Rounding takes no integer across such a constant.
        let is_small = |bits| f64::from_bits(bits).abs() < EXACT_INTEGERS as f64;
        if real.parts[0].as_bits().is_some_and(is_small) {
            return;
        }
        let code = &mut self.code;
        let shifted = code.binary(BinaryOp::Add, integer.scalar(), Operand::int(EXACT_INTEGERS));
        let may_round = code.compare(Comparison::UnsignedLt, Operand::int(2 * EXACT_INTEGERS), shifted);
        if may_round.as_bits() == Some(0) {
            return;
        }
        let (integer_left, real_left) = (code.variable(integer.scalar()), code.variable(real.parts[0]));
        let (then, otherwise) = (code.block(), code.block());
        code.terminate(Terminator::Branch { condition: may_round, then, otherwise, expected: Some(false) });
        code.enter(then);
        let low = code.binary(BinaryOp::Rem, integer.scalar(), Operand::int(EXACT_MULTIPLE));
        let high = code.binary(BinaryOp::Sub, integer.scalar(), low);
        let high = code.convert(Conversion::SignedToFloat, high, Scalar::F64);
        let difference = code.binary(BinaryOp::Sub, real.parts[0], high);
        code.assign(integer_left, low);
        code.assign(real_left, difference);
        code.jump(otherwise);
        code.enter(otherwise);
        (integer.parts[0], real.parts[0]) = (integer_left.into(), real_left.into());
    }

    /// Whether `ty` is a float, or has one among its tuples and lists.
    pub(super) fn holds_reals(&mut self, ty: Ty) -> bool {
        let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
        while let Some(ty) = pending.pop() {
            match self.kind(ty) {
                _ if self.is_float(ty) => return true,
                _ if !seen.insert(ty) => {}
                TyKind::Tuple(parts) => pending.extend(parts.iter()),
                kind if self.layout(ty).lang == Some(LangItem::List) => pending.extend(kind.type_args().iter()),
                _ => {}
            }
        }
        false
    }

    /// Whether `a` is sorted before `b`, for a type that [`Self::holds_reals`].
    pub(super) fn precedes_by_parts(&mut self, a: &Value, b: &Value, nan_is_last: Operand) -> Option<Operand> {
        match self.kind(a.ty) {
            TyKind::Tuple(parts) => {
                let answer = self.join(self.cx.types.bool);
                self.tuple_precedes(a, b, parts.len(), nan_is_last, &answer);
                Some(self.joined(&answer)?.scalar())
            }
            TyKind::Number(_) => {
                let follows = self.less(b, a, true);
                let is_less_or_nan = self.code.unary(UnaryOp::Not, follows);
                let needed = self.code.select(nan_is_last, a.scalar(), b.scalar());
                let is_number = self.code.compare(Comparison::Eq, needed, needed);
                Some(self.code.binary(BinaryOp::And, is_less_or_nan, is_number))
            }
            list => {
                let args: [&[Operand]; 3] = [&a.parts, &b.parts, &[nan_is_last]];
                Some(self.call_lang(LangItem::ListPrecedes, &list.type_args(), &args)?.scalar())
            }
        }
    }

    fn tuple_precedes(&mut self, a: &Value, b: &Value, len: usize, nan_is_last: Operand, answer: &Join) -> Option<()> {
        for index in 0..len - 1 {
            let (a, b) = (self.field(a, index), self.field(b, index));
            if matches!(self.kind(a.ty), TyKind::Number(_) | TyKind::Char) && a.parts.len() == 1 {
                // In a sort or a heap, a tie can be predicted, and which is less cannot.
                let (less, greater) = (self.less(&a, &b, false), self.less(&b, &a, false));
                let differs = self.code.binary(BinaryOp::Or, less, greater);
                self.answer_if(differs, less, answer)?;
                if !self.is_float(a.ty) {
                    continue;
                }
            }
            for (first, second, verdict) in [(&a, &b, true), (&b, &a, false)] {
                let precedes = self.precedes(first, second, nan_is_last)?;
                self.answer_if(precedes, Operand::bool(verdict), answer)?;
            }
        }
        let (a, b) = (self.field(a, len - 1), self.field(b, len - 1));
        let precedes = self.precedes(&a, &b, nan_is_last)?;
        self.arrive(answer, self.bool(precedes))
    }

    fn precedes(&mut self, a: &Value, b: &Value, nan_is_last: Operand) -> Option<Operand> {
        match self.kind(a.ty) {
            TyKind::Never => self.code.unreachable(),
            _ if self.is_float(a.ty) => self.precedes_by_parts(a, b, nan_is_last),
            _ => Some(self.call_lang(LangItem::Precedes, &[a.ty], &[&a.parts, &b.parts, &[nan_is_last]])?.scalar()),
        }
    }

    fn answer_if(&mut self, condition: Operand, verdict: Operand, answer: &Join) -> Option<()> {
        let (leave, stay) = (self.code.block(), self.code.block());
        self.code.branch(condition, leave, stay);
        self.code.enter(leave).and_then(|()| self.arrive(answer, self.bool(verdict)));
        self.code.enter(stay)
    }

    pub(super) fn is_float(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), TyKind::Number(Number::Real | Number::F32))
    }
}

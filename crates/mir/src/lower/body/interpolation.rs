//! Interpolated strings and their formats.

use dino_hir::{Role, TyKind};
use dino_nir::{ExprId, Format, LangItem, Number, Padding, Segment};

use super::Lowerer;
use crate::ir::*;
use crate::lower::emit::Value;
use crate::lower::lang_constant;

impl Lowerer<'_, '_> {
    pub fn interpolation(&mut self, segments: &[Segment]) -> Option<Value> {
        if let [Segment::Value { value: expr, format }] = *segments {
            let value = self.expr(expr)?;
            return self.formatted(expr, value, format);
        }
        let out = self.emit.call_lang(LangItem::BuilderNew, &[], &[])?;
        for segment in segments {
            match *segment {
                Segment::Text(ref text) => self.emit.write_text(&out, text)?,
                Segment::Value { value: expr, format } => {
                    let value = self.expr(expr)?;
                    if value.ty == self.emit.cx.types.int && format == Format::default() {
                        self.emit.call_lang(LangItem::BuilderInt, &[], &[&out.parts, &value.parts])?;
                    } else {
                        let text = self.formatted(expr, value, format)?;
                        self.emit.call_lang(LangItem::BuilderText, &[], &[&out.parts, &text.parts])?;
                    }
                }
            }
        }
        self.emit.call_lang(LangItem::BuilderFinish, &[], &[&out.parts])
    }

    fn formatted(&mut self, expr: ExprId, value: Value, format: Format) -> Option<Value> {
        self.at(expr);
        let number = if let TyKind::Number(number) = self.emit.kind(value.ty) { Some(number) } else { None };
        let is_number = number.is_some() || self.emit.layout(value.ty).lang == Some(LangItem::Complex);
        let text = match (number.map(|number| number.integer().is_some()), format.decimals) {
            (Some(true), _) if format.hexadecimal => self.hexadecimal(&value)?,
            (Some(true), Some(decimals @ 1..)) => self.integer_with_decimals(expr, value, decimals)?,
            (Some(false), Some(decimals)) => {
                let real = self.emit.cast(value, self.emit.cx.program.intern(TyKind::Number(Number::Real)))?;
                self.emit.call_lang(LangItem::FormatReal, &[], &[&real.parts, &[Operand::int(decimals.into())]])?
            }
            _ if value.ty == self.emit.cx.types.str => value,
            _ => self.call(expr, Role::ToStr, vec![value])?,
        };
        let Some(width) = format.width else { return Some(text) };
        let padding = match format.padding.unwrap_or(if is_number { Padding::AlignRight } else { Padding::AlignLeft }) {
            Padding::AlignLeft => LangItem::AlignLeft,
            Padding::AlignRight => LangItem::AlignRight,
            Padding::Zeros => LangItem::PadWithZeros,
        };
        let padding = lang_constant(self.emit.cx.program.names(), padding).into();
        self.emit.call_lang(
            LangItem::FormatPad,
            &[],
            &[&text.parts, &[Operand::int(width.into())], &[Operand::int(padding)]],
        )
    }

    fn hexadecimal(&mut self, value: &Value) -> Option<Value> {
        let (bits, is_signed) = (self.emit.widen(value), self.emit.is_signed(value.ty));
        let code = &mut self.emit.code;
        let negative =
            if is_signed { code.compare(Comparison::Lt, bits, Operand::int(0)) } else { Operand::bool(false) };
        let negated = code.binary(BinaryOp::Sub, Operand::int(0), bits);
        let magnitude = code.select(negative, negated, bits);
        self.emit.call_lang(LangItem::FormatHex, &[], &[&[magnitude], &[negative]])
    }

    /// Not by way of a real, which has too few digits: the integer, then what follows the `0` in `0.00`.
    fn integer_with_decimals(&mut self, expr: ExprId, value: Value, decimals: u32) -> Option<Value> {
        let digits = self.call(expr, Role::ToStr, vec![value])?;
        let zero = Operand::float(Scalar::F64, 0.0);
        let zero = self.emit.call_lang(LangItem::FormatReal, &[], &[&[zero], &[Operand::int(decimals.into())]])?;
        let point = self.emit.code.offset(Scalar::Ref, zero.parts[0], Operand::int(1), 1);
        let out = self.emit.call_lang(LangItem::BuilderNew, &[], &[])?;
        self.emit.call_lang(LangItem::BuilderText, &[], &[&out.parts, &digits.parts])?;
        self.emit.call_lang(
            LangItem::BuilderText,
            &[],
            &[&out.parts, &[point, Operand::int(i64::from(decimals) + 1)]],
        )?;
        self.emit.call_lang(LangItem::BuilderFinish, &[], &[&out.parts])
    }
}

//! Interpolated strings and their formats.

use dino_hir::{Role, TyKind};
use dino_nir::{ExprId, Format, LangItem, Notation, Number, Padding, Segment};

use super::Lowerer;
use crate::ir::*;
use crate::lower::emit::{Emitter, Value};
use crate::lower::lang_constant;

/// All that are joined in one step are live at once.
const MAX_PIECES: usize = 16;

impl Lowerer<'_, '_> {
    pub fn interpolation(&mut self, segments: &[Segment]) -> Option<Value> {
        if let [Segment::Value { value: expr, format }] = *segments {
            let value = self.expr(expr)?;
            return self.formatted(expr, value, format);
        }
        let mut pieces = Vec::new();
        for segment in segments {
            if pieces.len() == MAX_PIECES {
                pieces = vec![join(&mut self.emit, pieces)?];
            }
            pieces.push(match *segment {
                Segment::Text(ref text) => self.emit.str(text),
                Segment::Value { value: expr, format } => {
                    let value = self.expr(expr)?;
                    let is_plain_int = value.ty == self.emit.cx.types.int && format == Format::default();
                    if is_plain_int { value } else { self.formatted(expr, value, format)? }
                }
            });
        }
        join(&mut self.emit, pieces)
    }

    fn formatted(&mut self, expr: ExprId, value: Value, format: Format) -> Option<Value> {
        let width = self.amount(format.width, format.computed_width)?;
        let decimals = self.amount(format.decimals, format.computed_decimals)?;
        self.at(expr);
        let is_number = matches!(self.emit.kind(value.ty), TyKind::Number(_))
            || matches!(self.emit.layout(value.ty).lang, Some(LangItem::Complex | LangItem::BigInt));
        let mut text = self.bare_text(expr, value, format.notation, decimals)?;
        if format.plus {
            text = self.emit.call_lang(LangItem::FormatPlus, &[], &[&text.parts])?;
        }
        let padding = format.padding.unwrap_or(if is_number { Padding::AlignRight } else { Padding::AlignLeft });
        if format.grouped {
            let is_decimal = Operand::bool(format.notation.bits_per_digit().is_none());
            let filled = width.filter(|_| padding == Padding::Zeros).unwrap_or(Operand::int(0));
            text = self.emit.call_lang(LangItem::FormatGroups, &[], &[&text.parts, &[is_decimal], &[filled]])?;
        }
        let Some(width) = width else { return Some(text) };
        let padding = match padding {
            Padding::AlignLeft => LangItem::AlignLeft,
            Padding::Center => LangItem::AlignCenter,
            Padding::AlignRight => LangItem::AlignRight,
            Padding::Zeros => LangItem::PadWithZeros,
        };
        let padding = Operand::int(lang_constant(self.emit.cx.program.names(), padding).into());
        let fill = Operand::bits(Scalar::I32, format.fill.unwrap_or(' ').into());
        self.emit.call_lang(LangItem::FormatPad, &[], &[&text.parts, &[width], &[padding], &[fill]])
    }

    /// The width or the decimals, if the format has them.
    fn amount(&mut self, written: Option<u32>, computed: Option<ExprId>) -> Option<Option<Operand>> {
        match computed {
            Some(computed) => Some(Some(self.expr(computed)?.scalar())),
            None => Some(written.map(|number| Operand::int(number.into()))),
        }
    }

    /// Without a `+`, commas or padding.
    fn bare_text(
        &mut self,
        expr: ExprId,
        value: Value,
        notation: Notation,
        decimals: Option<Operand>,
    ) -> Option<Value> {
        let TyKind::Number(number) = self.emit.kind(value.ty) else {
            return if value.ty == self.emit.cx.types.str { Some(value) } else { self.whole(expr, value, decimals) };
        };
        if let Some(bits) = notation.bits_per_digit() {
            return self.by_bits(&value, bits, notation == Notation::CapitalHexadecimal);
        }
        let (formatter, detail) = match (notation, decimals) {
            (Notation::Scientific, Some(decimals)) => (LangItem::FormatScientific, decimals),
            (Notation::Scientific, None) => (LangItem::FormatShortScientific, Operand::bool(number == Number::F32)),
            (_, Some(decimals)) if number.integer().is_none() => (LangItem::FormatReal, decimals),
            // Not by way of a real, which has too few digits.
            _ => return self.whole(expr, value, decimals),
        };
        let real = self.emit.cast(value, self.emit.cx.program.intern(TyKind::Number(Number::Real)))?;
        self.emit.call_lang(formatter, &[], &[&real.parts, &[detail]])
    }

    /// The value's own text. Only an integer has `decimals`, which are zeros.
    fn whole(&mut self, expr: ExprId, value: Value, decimals: Option<Operand>) -> Option<Value> {
        let text = self.call(expr, Role::ToStr, vec![value])?;
        let Some(decimals) = decimals else { return Some(text) };
        self.emit.call_lang(LangItem::FormatWhole, &[], &[&text.parts, &[decimals]])
    }

    fn by_bits(&mut self, value: &Value, bits_per_digit: u32, has_capitals: bool) -> Option<Value> {
        let (bits, is_signed) = (self.emit.widen(value), self.emit.is_signed(value.ty));
        let code = &mut self.emit.code;
        let negative =
            if is_signed { code.compare(Comparison::Lt, bits, Operand::int(0)) } else { Operand::bool(false) };
        let negated = code.binary(BinaryOp::Sub, Operand::int(0), bits);
        let magnitude = code.select(negative, negated, bits);
        let (size, has_capitals) = (Operand::int(bits_per_digit.into()), Operand::bool(has_capitals));
        self.emit.call_lang(LangItem::FormatBits, &[], &[&[magnitude], &[negative], &[size], &[has_capitals]])
    }
}

/// Writes strings and `int`s into one buffer of just their size. A long first string grows instead, as by `+`.
fn join(emit: &mut Emitter, mut pieces: Vec<Value>) -> Option<Value> {
    let int = emit.cx.types.int;
    let may_be_long = |piece: &&Value| piece.ty != int && piece.parts[1].as_bits().is_none();
    let front = pieces.first().filter(may_be_long).cloned();
    if let Some(front) = &front {
        pieces[0] = emit.call_lang(LangItem::ShortFront, &[], &[&front.parts])?;
    }
    let mut places = Vec::new();
    let mut len = Operand::int(0);
    for piece in &pieces {
        let size = match piece.ty == int {
            true => emit.call_lang(LangItem::IntTextLen, &[], &[&piece.parts])?.scalar(),
            false => emit.len(piece),
        };
        places.push((len, size));
        len = emit.code.binary(BinaryOp::AddExact, len, size);
    }
    let byte = emit.cx.program.intern(TyKind::Number(Number::U8));
    let buffer = emit.new_buffer(byte, len);
    for (piece, (start, size)) in pieces.iter().zip(places) {
        if piece.ty == int {
            emit.call_lang(LangItem::StoreInt, &[], &[&piece.parts, &[buffer], &[start], &[size]])?;
        } else {
            let (bytes, _) = emit.items(piece);
            emit.copy_items(byte, [buffer, start, bytes, Operand::int(0), size])?;
        }
    }
    let text = Value { ty: emit.cx.types.str, parts: [buffer, len].into() };
    match front {
        Some(front) => emit.call_lang(LangItem::AfterLongFront, &[], &[&front.parts, &text.parts]),
        None => Some(text),
    }
}

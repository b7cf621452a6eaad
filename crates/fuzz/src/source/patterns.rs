//! The text of patterns and literals.

use super::{Literals, Writer, named, tuple, variant};
use crate::model::{IntType, Literal, Pattern};

impl Writer<'_> {
    pub(super) fn pattern(&self, pattern: &Pattern) -> String {
        let all = |parts: &[Pattern]| parts.iter().map(|part| self.pattern(part)).collect::<Vec<_>>();
        match pattern {
            Pattern::Wildcard => "_".into(),
            Pattern::Bind(id) | Pattern::Present(id, _) => self.variable(*id),
            Pattern::Literal(Literal::Int(number, _)) => number.to_string(),
            Pattern::Literal(literal) => self.literal(literal),
            Pattern::Range(first, last) => format!("{first}..={last}"),
            Pattern::Tuple(parts) => tuple(all(parts)),
            Pattern::List(parts, rest) => {
                let mut parts = all(parts);
                rest.iter().for_each(|rest| parts[*rest] = format!("..{}", parts[*rest].trim_start_matches('_')));
                format!("[{}]", parts.join(", "))
            }
            Pattern::Fields(None, parts) => named(all(parts)),
            Pattern::Fields(Some(id), parts) => format!("D{} {}", id.0, named(all(parts))),
            Pattern::Variant(id, index, parts) => format!("D{}::{}", id.0, variant(*index, all(parts))),
            Pattern::Member(_, inner) => self.pattern(inner),
            Pattern::Typed(id, ty) => format!("{}: {}", self.variable(*id), self.ty(ty)),
            Pattern::Or(choices) => {
                // A type would take the `|` after it.
                let enclosed = |text: String| if text.starts_with('v') { format!("({text})") } else { text };
                Vec::from_iter(all(choices).into_iter().map(enclosed)).join(" | ")
            }
        }
    }

    pub(super) fn literal(&self, literal: &Literal) -> String {
        match (literal, self.literals) {
            (Literal::Unit, _) => "()".into(),
            (Literal::Nil, _) => "nil".into(),
            (Literal::Bool(truth), _) => truth.to_string(),
            (Literal::Char(character), _) => format!("'{character}'"),
            // Arithmetic on plain literals overflows at compile time.
            (Literal::Int(number @ -99..=99, IntType::INT), Literals::Plain) => number.to_string(),
            (Literal::Int(number, int), _) => format!("{number}{}", int.name()),
            (Literal::Real(number), Literals::Plain) => format!("{number:?}"),
            (Literal::Real(number), _) => format!("{number:?}real"),
            (Literal::F32(number), _) => format!("{number:?}f32"),
            (Literal::Str(text), _) => format!("\"{text}\""),
        }
    }
}

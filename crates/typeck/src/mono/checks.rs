//! The rules that are checked once the types are known: ranges of literals, casts, formats and coverage.

use dino_diagnostics::{Code, Diagnostic};
use dino_nir::{Format, Number};

use crate::context::Infer;
use crate::items::Member;
use crate::solve::Failure;
use crate::types::{Term, Terms};
use crate::walk::{Check, CheckKind};

impl Infer<'_> {
    /// Runs, and removes, the checks of a body that are the same for every use.
    pub fn run_ready_checks(&mut self, member: &mut Member) {
        for check in std::mem::take(&mut member.tables.checks) {
            match self.run_check(&check, member, &|term| term) {
                Some(outcome) => self.frame().failures.extend(outcome.map(|it| Failure::new(member.def, it))),
                None => member.tables.checks.push(check),
            }
        }
    }

    /// `place` turns the member's terms into this frame's. It gives `None` if a type is still open.
    pub(super) fn run_check(
        &mut self,
        check: &Check,
        member: &Member,
        place: &dyn Fn(Term) -> Term,
    ) -> Option<Option<Diagnostic>> {
        if self.store.ground(place(check.guard))? != Term::LIVE {
            return Some(None);
        }
        let terms: Terms = check.terms.iter().map(|term| self.store.ground(place(*term))).collect::<Option<_>>()?;
        if terms.iter().any(|term| *term == Term::NEVER || self.store.has_error(*term)) {
            return Some(None);
        }
        let ty = terms[0];
        let diagnostic = match &check.kind {
            CheckKind::Integer(value) => ty.as_number().and_then(|number| integer_out_of_range(*value, number)),
            CheckKind::Real(value) => (value.is_infinite() || ty == Term::number(Number::F32)).then(|| {
                Diagnostic::error(Code::LiteralOutOfRange, format!("the number is too large for `{}`", self.spell(ty)))
            }),
            CheckKind::Cast => self.impossible_cast(ty, terms[1]),
            CheckKind::Format(format) => self.impossible_format(*format, ty),
            CheckKind::RangePattern => (ty != Term::CHAR && ty.as_number().is_none_or(|it| it == Number::Complex))
                .then(|| {
                    Diagnostic::error(
                        Code::TypeMismatch,
                        format!("a range of `{}` cannot be a pattern", self.spell(ty)),
                    )
                    .help("compare in a guard: `x if x >= low`")
                }),
            CheckKind::Arms(patterns) => return self.check_coverage(member, patterns, ty, place, check.span, true),
            CheckKind::Irrefutable(pattern) => {
                return self.check_coverage(member, &[*pattern], ty, place, check.span, false);
            }
        };
        Some(diagnostic.map(|diagnostic| diagnostic.label(check.span, format!("this is `{}`", self.spell(ty)))))
    }

    fn impossible_cast(&self, from: Term, to: Term) -> Option<Diagnostic> {
        let is_integer = |term: Term| term.as_number().is_some_and(|number| number.integer().is_some());
        let allowed = |from: Term| match from {
            _ if from == to => true,
            Term::BOOL | Term::CHAR => is_integer(to),
            _ if to == Term::CHAR => from == Term::number(Number::U8),
            _ => from.as_number().is_some_and(|number| number != Number::Complex) && to.as_number().is_some(),
        };
        let (members, from_name, to_name) = (self.store.members(from), self.spell(from), self.spell(to));
        let (code, help) = match members.known[..] {
            _ if allowed(from) => return None,
            [inner] if members.nil && allowed(inner) => {
                (Code::MaybeNil, "handle nil first, with `!`, `??` or `if let`")
            }
            _ if to == self.lang.str => (Code::TypeMismatch, "make text with `.to_str()`"),
            _ if from == self.lang.str => (Code::TypeMismatch, "read text with `.parse_int()` or `.parse_real()`"),
            _ if to == Term::CHAR => (Code::TypeMismatch, "only a `u8` is always a character: use `char::from_int`"),
            _ if to == Term::BOOL => (Code::TypeMismatch, "compare it: `x != 0`"),
            _ if members.len() > 1 => (Code::TypeMismatch, "narrow a union with `is` or `match`"),
            _ => (
                Code::TypeMismatch,
                "`as` converts between numbers, from `char` and `bool` to integers, and from `u8` to `char`",
            ),
        };
        Some(Diagnostic::error(code, format!("`as` does not convert `{from_name}` to `{to_name}`")).help(help))
    }

    fn impossible_format(&self, format: Format, ty: Term) -> Option<Diagnostic> {
        let number = ty.as_number().filter(|number| *number != Number::Complex);
        let needs = match number {
            Some(number) if format.hexadecimal && number.integer().is_none() => "`x` is for integers",
            Some(_) => return None,
            None if format.hexadecimal => "`x` is for integers",
            None => "decimals are for real numbers and integers",
        };
        let code = if self.store.members(ty).nil { Code::MaybeNil } else { Code::TypeMismatch };
        Some(Diagnostic::error(code, format!("`{}` cannot be written in this format", self.spell(ty))).help(needs))
    }
}

fn integer_out_of_range(value: i128, number: Number) -> Option<Diagnostic> {
    let range = number.range().filter(|range| !range.contains(&value))?;
    let diagnostic = Diagnostic::error(Code::LiteralOutOfRange, format!("{value} does not fit in `{}`", number.name()));
    Some(diagnostic.help(format!("`{}` holds {} to {}", number.name(), range.start(), range.end())))
}

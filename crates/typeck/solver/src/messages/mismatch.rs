//! Saying that a value is not of the type that its place has.

use dino_diagnostics::{Code, Diagnostic, Span};
use dino_types::{Clash, Fit, Head, Term, Trial};

use crate::messages::clues::UnitSource;
use crate::messages::{missing, question};
use crate::{Solver, messages};

pub fn clash(
    solver: &Solver,
    clash: Clash,
    found: Term,
    expected: Term,
    span: Span,
    because: Option<Span>,
) -> Diagnostic {
    if clash == Clash::Infinite {
        return Diagnostic::error(Code::InfiniteType, "a type would have to contain itself")
            .label(span, format!("`{}` and `{}` would be one type", solver.spell(found), solver.spell(expected)))
            .help("a type can be recursive only through a record, struct, enum, list, map or set");
    }
    if let Some(diagnostic) = question::mismatch(solver, found, expected, span, because) {
        return diagnostic;
    }
    let (found_name, expected_name) = (solver.spell(found), solver.spell(expected));
    let members = solver.store.members(found);
    let fits = |member: &Term| Trial::exact().convert(&solver.store, *member, expected) != Fit::No;
    let only_nil_is_wrong = members.nil && members.len() > 1 && members.known.iter().all(fits);
    let mut diagnostic = if only_nil_is_wrong && !solver.store.members(expected).nil {
        missing::maybe_nil(solver, found, span, &format!("used as `{expected_name}`"))
    } else {
        let message = format!("expected `{expected_name}`, found `{found_name}`");
        let mismatch = Diagnostic::error(Code::TypeMismatch, message).label(span, format!("this is `{found_name}`"));
        let mismatch =
            messages::with_origin(mismatch, solver.store.origin(found), format!("`{found_name}` comes from here"));
        Diagnostic { help: conversion_advice(solver, found, expected, span), ..mismatch }
    };
    let labels = diagnostic.labels.len();
    for origin in [solver.store.origin(expected), because] {
        let origin = origin.filter(|_| diagnostic.labels.len() == labels);
        diagnostic =
            messages::with_origin(diagnostic, origin, format!("`{expected_name}` is expected because of this"));
    }
    diagnostic
}

fn conversion_advice(solver: &Solver, found: Term, written: Term, span: Span) -> Option<String> {
    let (found, expected) = (solver.store.resolve(found), solver.store.resolve(written));
    let (found_name, expected_name) = (solver.spell(found), solver.spell(expected));
    let is_number = |term: Term| solver.store.numbers(term).is_some();
    let is_result = |term: Term| solver.store.head(term) == Some(solver.lang.result);
    Some(match () {
        () if found == Term::UNIT && is_result(expected) => {
            "end it with `Ok(…)` or `Err(…)`; `Ok(())` has no value".to_owned()
        }
        () if found == Term::UNIT => match solver.clues.units.get(&span)? {
            UnitSource::Loop => "the loop can end with no value: write one after it, such as `nil`".to_owned(),
            UnitSource::IfWithNoElse => "give the `if` an `else`: otherwise its value is `()`".to_owned(),
            UnitSource::Semicolon => {
                "end the block with a value, and no `;` after it: otherwise the value is `()`".to_owned()
            }
        },
        () if found == Term::NIL => format!("a place that may hold nil has the type `{expected_name}?`"),
        () if solver.store.as_literal(found).is_some()
            && is_number(expected)
            && solver.store.origin(written).is_some() =>
        {
            "a variable keeps the type of its first value: to hold fractions, start it as `0.0`".to_owned()
        }
        () if is_number(found) && is_number(expected) => format!("convert it with `as {expected_name}`"),
        () if let Some(advice) = messages::interface::advice(solver, found, expected) => advice,
        () if expected == Term::BOOL => "nothing else counts as true: compare it, as in `x != 0` or `x != nil`".into(),
        () if expected == solver.lang.str && solver.store.origin(written).is_none() => {
            "make text of it with `.to_str()` or `\"${…}\"`".to_owned()
        }
        () if found == solver.lang.str && expected.as_number().is_some() => {
            "read it with `.parse_int()` or `.parse_real()`".into()
        }
        () if is_result(found) && is_result(expected) => {
            "its value and its error must each fit: `.map(…)` changes the one, and `.map_err(…)` the other".into()
        }
        () if is_result(expected) => "wrap it in `Ok(…)` or `Err(…)`".to_owned(),
        () if is_result(found) => "take its value out with `?`, `!` or `match`".into(),
        () if solver.store.head(found) == Some(Head::Union) => "narrow it first with `is` or `match`".to_owned(),
        () if solver.store.members(expected).len() == 1 && !(found_name.clone() + &expected_name).contains('_') => {
            format!("where both are meant, write the union `{expected_name} | {found_name}` as the type")
        }
        () => return None,
    })
}

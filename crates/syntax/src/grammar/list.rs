//! Brackets and the lists in them, and the recovery that both share.

use chumsky::prelude::{IterParser, Parser};
use dino_diagnostics::Span;

use super::combinators::*;
use crate::ast::Delimited;
use crate::builder::Builder;
use crate::syntax_error;
use crate::token::{Kind, Place};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Commas {
    Required,
    OptionalAfterBrace,
}

/// One thing in brackets. Gives it, their span, and whether it was all that they held.
pub fn bracketed<'t, O: 't>(open: Kind, inside: impl Rule<'t, O>) -> Boxed<'t, (O, Span, bool)> {
    let inside = inside.within(Context::Free);
    step(move |input| {
        let opener = here(input);
        eat(input, open).then_some(())?;
        let output = dino_arena::deep(|| input.parse(&inside)).ok()?;
        let (found, closer) = (here(input), opener.partner());
        if found.index != closer.index {
            input.state().expected(closer.kind().describe(), found);
        }
        advance_to(input, closer.next());
        Some((output, opener.span().to(closer.span()), found.index == closer.index))
    })
    .boxed()
}

/// Elements in brackets, with commas between them. `what` names an element.
pub fn list<'t, O: 't>(open: Kind, what: &'static str, element: impl Rule<'t, O>) -> Boxed<'t, Delimited<O>> {
    list_with(open, what, Commas::Required, element.boxed())
}

pub fn list_with<'t, O: 't>(
    open: Kind,
    what: &'static str,
    commas: Commas,
    element: Boxed<'t, O>,
) -> Boxed<'t, Delimited<O>> {
    let elements = step(move |input| {
        let closer = here(input).previous().partner();
        // A closer that was mended leaves it in doubt what the list holds.
        let (mut items, mut broken) = (Vec::new(), closer.token().quiet);
        while here(input).index < closer.index {
            let first = here(input);
            match input.parse(&element) {
                Ok(item) => items.push(item),
                Err(_) => input.state().unexpected(what, first, None),
            }
            broken |= !finish_element(input, first, closer, commas);
        }
        input.state().faults += usize::from(broken);
        Some((items, broken))
    });
    bracketed(open, elements).map(|((items, broken), span, _)| Delimited { items, span, broken }).boxed()
}

/// Reads the comma after an element, and tells whether the list is still whole.
fn finish_element<'t>(input: &mut Input<'t, '_>, first: Place, closer: Place, commas: Commas) -> bool {
    let found = here(input);
    let has_element = found.index > first.index;
    let needs_none = commas == Commas::OptionalAfterBrace && found.previous().is(Kind::CloseBrace);
    if eat(input, Kind::Comma) || has_element && (found.index == closer.index || needs_none) {
        return has_element;
    }
    if has_element && found.is(Kind::Semicolon) {
        input.state().report_at(found, || {
            syntax_error(found.span(), "expected `,`, found `;`", "expected `,`")
                .help("the parts of a list are separated by commas")
                .fix(found.span(), ",")
        });
        return eat(input, Kind::Semicolon);
    }
    input.state().missing_separator(Kind::Comma, &format!("`,` or {}", closer.kind().describe()), found);
    if has_element && found.starts_line() {
        return true;
    }
    let follows_body = |place: Place| place.index > found.index && place.previous().is(Kind::CloseBrace);
    recover(input, |place| place.is(Kind::Comma) || place.starts_line() && follows_body(place));
    eat(input, Kind::Comma);
    false
}

/// Elements between `<` and `>`.
pub fn angle_list<'t, O: 't>(element: impl Rule<'t, O>) -> Boxed<'t, Delimited<O>> {
    let close = token_if(|place| place.kind().closes_angle()).to(true).or(missing("`,` or `>`").to(false));
    let elements = ahead(|place, _| !place.kind().closes_angle())
        .ignore_then(element.boxed())
        .separated_by(token(Kind::Comma))
        .allow_trailing()
        .collect();
    token(Kind::Lt)
        .ignore_then(elements.within(Context::Free))
        .then(close)
        .build(|(items, closed), span, _| Delimited { items, span, broken: !closed })
        .boxed()
}

/// What a list in parentheses is.
pub enum Parentheses<T> {
    Around(T),
    Tuple(Vec<T>),
    /// The elements that could be read.
    Broken(Vec<T>),
}

pub fn parentheses<'t, O: Copy + 't>(what: &'static str, element: impl Rule<'t, O>) -> impl Rule<'t, Parentheses<O>> {
    ahead(|_, _| true).then(list(Kind::OpenParen, what, element)).map(|(opener, list)| match list.items[..] {
        _ if list.broken => Parentheses::Broken(list.items),
        [only] if !opener.partner().previous().is(Kind::Comma) => Parentheses::Around(only),
        _ => Parentheses::Tuple(list.items),
    })
}

/// Fields in braces, and the `..` that may end them.
pub fn open_fields<'t, O: 't>(field: impl Rule<'t, O>) -> impl Rule<'t, (Delimited<O>, Option<Span>)> {
    let entry = field.map(Ok).or(token(Kind::DotDot).map(Err));
    list(Kind::OpenBrace, "a field", entry).build(|entries, _, builder: &mut Builder| {
        let (mut items, mut rest) = (Vec::new(), None);
        let count = entries.items.len();
        for (index, entry) in entries.items.into_iter().enumerate() {
            match entry {
                Ok(field) => items.push(field),
                Err(span) => {
                    if index + 1 < count {
                        let error = syntax_error(span, "`..` must be last", "fields follow this");
                        builder.report(error.help("move it after the last field"));
                    }
                    rest = Some(span);
                }
            }
        }
        (Delimited { items, span: entries.span, broken: entries.broken }, rest)
    })
}

/// Braces that must come next. What stands before them on the line is reported and skipped; if there are none,
/// `absent` stands for them.
pub fn required_braces<'t, O: 't>(braces: Boxed<'t, O>, absent: fn(Span, &mut Builder<'t>) -> O) -> Boxed<'t, O> {
    step(move |input| {
        let first = here(input);
        if !first.is(Kind::OpenBrace) {
            input.state().expected_with_help("`{`", first, "a body is always in braces");
            let ends_header = |place: Place| matches!(place.kind(), Kind::OpenBrace | Kind::Semicolon | Kind::Else);
            let mut after =
                recover(input, |place| ends_header(place) || place.starts_line() && !place.is_word("where"));
            if after.is(Kind::Semicolon) && after.next().is(Kind::Else) {
                after = after.next();
                advance_to(input, after);
            }
            input.state().quiet_through(after);
        }
        input.parse(&braces).ok().or_else(|| Some(absent(span_between(first, here(input)), input.state())))
    })
    .boxed()
}

pub fn absent_list<T>(span: Span, _: &mut Builder) -> Delimited<T> {
    Delimited { items: Vec::new(), span, broken: true }
}

/// A list with an element that could not be read is broken.
pub fn without_gaps<T>(list: Delimited<Option<T>>) -> Delimited<T> {
    let broken = list.broken || list.items.iter().any(Option::is_none);
    Delimited { items: list.items.into_iter().flatten().collect(), span: list.span, broken }
}

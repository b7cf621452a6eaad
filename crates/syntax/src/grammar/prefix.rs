//! The documentation, attributes and `pub` before an item, field or variant.

use chumsky::prelude::{IterParser, Parser};
use dino_diagnostics::Span;

use super::combinators::*;
use super::list::{bracketed, list};
use crate::ast::*;
use crate::builder::join_docs;
use crate::token::{Kind, Place};

pub struct Prefix {
    pub docs: Option<Docs>,
    pub attributes: Vec<Attribute>,
    pub public: Option<Span>,
}

pub fn prefix<'t>() -> Boxed<'t, Prefix> {
    ahead(|place, _| !place.kind().ends_group())
        .then(attributes())
        .then(token(Kind::Pub).or_not())
        .build(|((mut place, attributes), public), _, builder| {
            let mut docs = builder.docs_before(place, CommentKind::OuterDoc);
            while place.is(Kind::Hash) {
                place = place.next().over();
                docs = join_docs(docs, builder.docs_before(place, CommentKind::OuterDoc));
            }
            Prefix { docs, attributes, public }
        })
        .boxed()
}

/// The `//!` lines at the start of a module. It reads no token.
pub fn module_docs<'t>() -> impl Rule<'t, Option<Docs>> {
    ahead(|_, _| true).build(|first, _, builder| builder.docs_before(first, CommentKind::InnerDoc))
}

pub fn after_attributes(mut place: Place) -> Place {
    while place.is(Kind::Hash) {
        place = place.next().over();
    }
    place
}

pub fn attributes<'t>() -> Boxed<'t, Vec<Attribute>> {
    let literal = token_if(|place| place.kind().is_literal()).map(|place| Some((place.literal()?, place.span())));
    let value = token(Kind::Eq).ignore_then(literal.or(missing("a literal").to(None)));
    let arg = hyphenated_name().then(value.or_not()).map(|(name, value)| AttributeArg { name, value: value.flatten() });
    let inside = name().then(list(Kind::OpenParen, "a name", arg).or_not()).map(Some).or(missing("a name").to(None));
    token(Kind::Hash)
        .ignore_then(bracketed(Kind::OpenBracket, inside).checked().or_not())
        .build(|inside, span, _| match inside {
            Some(((Some((name, args)), ..), true)) => Some(Attribute { name, args, span }),
            _ => None,
        })
        .repeated()
        .collect::<Vec<_>>()
        .map(|attributes| attributes.into_iter().flatten().collect())
        .boxed()
}

/// Such as the code `unused-result`.
fn hyphenated_name<'t>() -> impl Rule<'t, Ident> {
    step(|input| {
        let first = Some(here(input)).filter(|first| first.is(Kind::Name))?;
        let is_joined = |place: Place, kind| place.is(kind) && place.touches_previous();
        let mut last = first;
        while is_joined(last.next(), Kind::Minus) && is_joined(last.next().next(), Kind::Name) {
            last = last.next().next();
        }
        advance_to(input, last.next());
        Some(input.state().name(first.span().to(last.span())))
    })
}

//! Patterns and parameters.
//!
//! A broken pattern keeps what names it can, so that their uses are no errors. Its shape may then be wrong, so the rule
//! around it makes an error of the value that it takes apart.

use chumsky::prelude::{Parser, choice, recursive};
use dino_diagnostics::Span;

use super::Rules;
use super::combinators::*;
use super::list::{Parentheses, list, open_fields, parentheses};
use super::types::{alternatives, annotation, unless_unfinished, value_path};
use crate::ast::*;
use crate::builder::Builder;
use crate::syntax_error;
use crate::token::{Kind, Place};

pub fn pattern<'t>(ty: Boxed<'t, TypeId>) -> Boxed<'t, PatternId> {
    recursive(|pattern| {
        let leading_bar = ahead(|_, context| context != Context::ClosureParams).then(token(Kind::Pipe)).or_not();
        leading_bar.ignore_then(alternatives(single(pattern.boxed(), ty), PatternKind::Or))
    })
    .boxed()
}

/// The pattern of a `let` or a parameter, where a type after it is an annotation and no test.
pub fn annotated<'t>(rules: &Rules<'t>) -> Boxed<'t, (PatternId, Option<TypeId>)> {
    let split = rules.pattern.clone().build(|pattern, _, builder| {
        let Pattern { kind, span } = &mut builder.nodes.patterns[pattern];
        let PatternKind::Typed { name, ty } = *kind else { return (pattern, None) };
        span.end = name.map_or(span.start + 1, |name| name.span.end);
        *kind = name.map_or(PatternKind::Wildcard, PatternKind::Name);
        (pattern, Some(ty))
    });
    let annotation = annotation(rules.ty.clone());
    step(move |input| {
        let (pattern, ty) = input.parse(&split).ok()?;
        Some((pattern, ty.or_else(|| input.parse(&annotation).ok()?)))
    })
    .boxed()
}

pub fn param<'t>(rules: &Rules<'t>) -> Boxed<'t, Param> {
    let receiver = token_if(|place| place.is(Kind::SelfValue) && !place.next().is(Kind::ColonColon))
        .map(|place| ParamKind::Receiver(place.span()))
        .then(annotation(rules.ty.clone()));
    receiver
        .or(annotated(rules).map(|(pattern, ty)| (ParamKind::Pattern(pattern), ty)))
        .build(|(kind, ty), span, _| Param { kind, ty, default: None, span })
        .boxed()
}

/// Reports each `self` among `params` and makes an error of it. Tells whether there was one.
pub fn reject_receivers(params: &mut [Param], builder: &mut Builder) -> bool {
    let faults = builder.faults;
    for param in params {
        if let ParamKind::Receiver(span) = param.kind {
            let error = syntax_error(span, "`self` can only be the first parameter of a method", "not allowed here");
            builder.report(error.help("methods are declared in `impl Type { … }`; give any other parameter a name"));
            param.kind = ParamKind::Pattern(builder.pattern(PatternKind::Error, span));
        }
    }
    builder.faults > faults
}

fn single<'t>(pattern: Boxed<'t, PatternId>, ty: Boxed<'t, TypeId>) -> Boxed<'t, PatternId> {
    let path = value_path(ty.clone());
    let fields = open_fields(field(pattern.clone())).boxed();
    let binder = declared_name().map(Some).or(token(Kind::Underscore).to(None));
    let typed = ahead(|place, _| place.next().is(Kind::Colon))
        .ignore_then(binder)
        .then_ignore(token(Kind::Colon))
        .then(ty)
        .map(|(name, ty)| PatternKind::Typed { name, ty })
        .node();
    let keyword = keyword_as_name().map(PatternKind::Name).node();
    let bound = literal().node().or(unless_unfinished(path.clone().map(constant))).boxed();
    let named = range_from(unless_unfinished(destructuring(path, pattern.clone(), fields.clone())), bound.clone());
    let tuple = parentheses("a pattern", pattern.clone()).map(|parentheses| match parentheses {
        Parentheses::Around(inner) => PatternKind::Parenthesized(inner),
        Parentheses::Tuple(elements) | Parentheses::Broken(elements) => PatternKind::Tuple(elements),
    });
    let record = fields.map(|(fields, rest)| PatternKind::Fields { path: None, fields, rest });
    let up_to = ahead(|place, _| {
        place.next().kind().starts_path() || matches!(place.next().kind(), Kind::Literal | Kind::Minus)
    })
    .ignore_then(range_operator())
    .then(bound.clone().or(error_node::<PatternKind>("a number or a character")))
    .map(|((inclusive, op_span), end)| PatternKind::Range { start: None, end: Some(end), inclusive, op_span });
    let literal = range_from(literal().node(), bound);
    let by_first = by_token(vec![
        (Kind::PATH_STARTS, named),
        (Kind::LITERALS, literal.clone()),
        (&[Kind::Minus], literal),
        (&[Kind::Underscore], token(Kind::Underscore).to(PatternKind::Wildcard).node()),
        (&[Kind::OpenParen], tuple.node()),
        (&[Kind::OpenBrace], record.node()),
        (&[Kind::DotDot, Kind::DotDotEq], up_to.node()),
        (&[Kind::OpenBracket], list_pattern(pattern)),
    ]);
    choice((typed, by_first, keyword, error_node::<PatternKind>("a pattern"))).boxed()
}

/// A path, and the elements or fields that follow it.
fn destructuring<'t>(
    path: Boxed<'t, Path>,
    pattern: Boxed<'t, PatternId>,
    fields: Boxed<'t, (Delimited<FieldPattern>, Option<Span>)>,
) -> impl Rule<'t, PatternKind> {
    let contents = with_rest(Kind::OpenParen, bare_rest().or(pattern).boxed()).map(Ok).or(fields.map(Err));
    ahead(|place, _| !place.is(Kind::SelfValue) || place.next().is(Kind::ColonColon))
        .ignore_then(path)
        .then(contents.or_not())
        .map(|(path, contents)| match contents {
            Some(Ok(elements)) => PatternKind::Variant { path, elements },
            Some(Err((fields, rest))) => PatternKind::Fields { path: Some(path), fields, rest },
            None => constant(path),
        })
}

fn constant(path: Path) -> PatternKind {
    match path.segments[..] {
        [PathSegment { name, type_args: None }] if Kind::keyword(&name.name).is_none() => PatternKind::Name(name),
        _ => PatternKind::Path(path),
    }
}

fn field<'t>(pattern: Boxed<'t, PatternId>) -> impl Rule<'t, FieldPattern> {
    declared_name().then(token(Kind::Colon).ignore_then(pattern).or_not()).build(|(name, pattern), _, builder| {
        let shorthand = pattern.is_none();
        let pattern = pattern.unwrap_or_else(|| builder.pattern(PatternKind::Name(name), name.span));
        FieldPattern { name, pattern, shorthand }
    })
}

fn literal<'t>() -> impl Rule<'t, PatternKind> {
    let is_number = |place: Place| {
        matches!(place.literal(), Some(Literal::Integer { .. } | Literal::Real { .. } | Literal::Imaginary(_)))
    };
    let kind = |negative, place: Place| {
        place.literal().map_or(PatternKind::Error, |literal| PatternKind::Literal(LiteralPattern { negative, literal }))
    };
    let number = token_if(is_number).map(move |place| kind(true, place)).or(missing("a number").to(PatternKind::Error));
    token_if(|place| place.kind().is_literal())
        .map(move |place| kind(false, place))
        .or(token(Kind::Minus).ignore_then(number))
}

pub fn range_operator<'t>() -> impl Rule<'t, (bool, Span)> {
    token_if(|place| matches!(place.kind(), Kind::DotDot | Kind::DotDotEq))
        .map(|place| (place.is(Kind::DotDotEq), place.span()))
}

/// `start`, or a range from it.
fn range_from<'t>(start: Boxed<'t, PatternId>, bound: Boxed<'t, PatternId>) -> Boxed<'t, PatternId> {
    let needed =
        ahead(|place, _| place.previous().is(Kind::DotDotEq)).ignore_then(error_node::<PatternKind>("the range's end"));
    start
        .then(range_operator().then(bound.or(needed).or_not()).or_not())
        .build(|(start, rest), span, builder| {
            let Some(((inclusive, op_span), end)) = rest else { return start };
            if matches!(builder.nodes[start].kind, PatternKind::Variant { .. } | PatternKind::Fields { .. }) {
                let error = syntax_error(builder.nodes[start].span, "a range starts with a literal or a constant", "");
                builder.report(error.help("write it like `1..=9`"));
                return builder.pattern(PatternKind::Error, span);
            }
            builder.pattern(PatternKind::Range { start: Some(start), end, inclusive, op_span }, span)
        })
        .boxed()
}

fn list_pattern<'t>(pattern: Boxed<'t, PatternId>) -> Boxed<'t, PatternId> {
    with_rest(Kind::OpenBracket, rest().or(pattern).boxed()).map(|list| PatternKind::List(list.items)).node()
}

/// Elements of which one may be a `..`.
fn with_rest<'t>(open: Kind, element: Boxed<'t, PatternId>) -> impl Rule<'t, Delimited<PatternId>> {
    list(open, "a pattern", element).build(move |list, _, builder| {
        let mut rests = (list.items.iter().map(|&element| &builder.nodes[element]))
            .filter(|element| matches!(element.kind, PatternKind::Rest(_)))
            .map(|element| element.span);
        if let (Some(first), Some(second)) = (rests.next(), rests.next()) {
            let whole = if open == Kind::OpenBracket { "a list pattern" } else { "a variant's pattern" };
            let error = syntax_error(second, format!("{whole} has at most one `..`"), "the second");
            builder.report(error.label(first, "the first").help("write `_` for each element that is skipped"));
        }
        list
    })
}

/// A `..` with no name after it, since the fields that it skips make no value.
fn bare_rest<'t>() -> Boxed<'t, PatternId> {
    ahead(|place, _| place.next().is(Kind::Comma) || place.next().kind().ends_group()).ignore_then(rest()).boxed()
}

/// `..` or `..name` as a whole element. `..9` and `..a::B` are ranges.
fn rest<'t>() -> Boxed<'t, PatternId> {
    let is_rest = |place: Place, _| {
        let has_name = matches!(place.next().kind(), Kind::Name | Kind::Underscore);
        let after = if has_name { place.next().next() } else { place.next() };
        place.is(Kind::DotDot) && (after.is(Kind::Comma) || after.kind().ends_group())
    };
    let binder = name().map(PatternKind::Name).or(token(Kind::Underscore).to(PatternKind::Wildcard)).node();
    ahead(is_rest).ignore_then(token(Kind::DotDot)).ignore_then(binder.or_not()).map(PatternKind::Rest).node()
}

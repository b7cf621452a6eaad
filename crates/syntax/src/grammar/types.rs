//! Types and paths.

use chumsky::prelude::{IterParser, Parser, empty, recursive};
use dino_diagnostics::Span;

use super::combinators::*;
use super::list::{Parentheses, angle_list, bracketed, list, open_fields, parentheses};
use crate::ast::*;
use crate::token::{Kind, Place};

pub fn ty<'t>(expr: Boxed<'t, ExprId>) -> Boxed<'t, TypeId> {
    recursive(|ty| {
        let question =
            token_if(|place| place.is(Kind::Question) || place.is(Kind::QuestionQuestion) && place.touches_previous());
        let member = primary(ty.boxed(), expr)
            .foldl_with(question.repeated(), |mut inner, marks: Place, extra| {
                for end in marks.token().start + 1..=marks.token().end {
                    let span = extra.state().nodes[inner].span;
                    inner = extra.state().ty(TypeKind::Optional(inner), Span { end, ..span });
                }
                inner
            })
            .boxed();
        alternatives(member, TypeKind::Union)
    })
    .boxed()
}

/// One `member`, or several with `|` between them.
pub fn alternatives<'t, K: NodeKind>(member: Boxed<'t, K::Id>, join: fn(Vec<K::Id>) -> K) -> Boxed<'t, K::Id> {
    let bar = ahead(|_, context| context != Context::ClosureParams).then(token(Kind::Pipe));
    member
        .clone()
        .then(bar.ignore_then(member).repeated().collect::<Vec<_>>())
        .build(move |(first, mut members), span, builder| {
            if members.is_empty() {
                return first;
            }
            members.insert(0, first);
            join(members).alloc(span, builder)
        })
        .boxed()
}

/// `-> Type`, if it is there.
pub fn result<'t>(ty: Boxed<'t, TypeId>) -> Boxed<'t, Option<TypeId>> {
    token(Kind::Arrow).ignore_then(nested::<TypeKind>(ty)).or_not().boxed()
}

/// `: Type`, if it is there.
pub fn annotation<'t>(ty: Boxed<'t, TypeId>) -> Boxed<'t, Option<TypeId>> {
    token(Kind::Colon).ignore_then(ty).or_not().boxed()
}

/// `: Type`, which must be there.
pub fn field_type<'t>(ty: Boxed<'t, TypeId>) -> Boxed<'t, TypeId> {
    token(Kind::Colon).ignore_then(ty).or(error_node::<TypeKind>("`:` and the field's type")).boxed()
}

/// The one name after `as`.
pub fn cast_target<'t>() -> Boxed<'t, TypeId> {
    path_with(empty().to(None).boxed()).map(TypeKind::Path).node().or(error_node::<TypeKind>("a type's name")).boxed()
}

/// A path in an expression or pattern, whose type arguments follow `::`.
pub fn value_path<'t>(ty: Boxed<'t, TypeId>) -> Boxed<'t, Path> {
    path_with(turbofish_args(ty).or_not().boxed())
}

/// `::<A, B>`
pub fn turbofish_args<'t>(ty: Boxed<'t, TypeId>) -> Boxed<'t, Delimited<TypeId>> {
    turbofish().ignore_then(type_args(ty)).boxed()
}

fn turbofish<'t>() -> impl Rule<'t, Place<'t>> {
    token_if(|place| place.is(Kind::ColonColon) && place.next().is(Kind::Lt))
}

fn type_args<'t>(ty: Boxed<'t, TypeId>) -> Boxed<'t, Delimited<TypeId>> {
    angle_list(nested::<TypeKind>(ty))
}

/// A path stops before a `::` that no name follows.
fn path_with<'t>(type_args: Boxed<'t, Option<Delimited<TypeId>>>) -> Boxed<'t, Path> {
    let segment = path_name().then(type_args).map(|(name, type_args)| PathSegment { name, type_args });
    segment
        .clone()
        .map(|first| vec![first])
        .foldl(token(Kind::ColonColon).ignore_then(segment).repeated(), |mut segments, next| {
            segments.push(next);
            segments
        })
        .build(|segments, span, _| Path { segments, span })
        .boxed()
}

pub fn path_name<'t>() -> impl Rule<'t, Ident> {
    token_if(|place| place.kind().starts_path()).build(|_, span, builder| builder.name(span))
}

/// Makes an error of a path that ends in `::`.
pub fn unless_unfinished<'t, K: NodeKind>(rule: impl Rule<'t, K>) -> Boxed<'t, K::Id> {
    let unfinished = token(Kind::ColonColon).then(keyword_as_name().ignored().or(missing("a name")));
    rule.then(unfinished.or_not()).map(|(kind, unfinished)| if unfinished.is_some() { K::ERROR } else { kind }).node()
}

fn primary<'t>(ty: Boxed<'t, TypeId>, expr: Boxed<'t, ExprId>) -> Boxed<'t, TypeId> {
    let args = turbofish().or_not().ignore_then(type_args(ty.clone())).or_not();
    let path = path_with(args.boxed()).map(|path| {
        let is_broken = |segment: &PathSegment| segment.type_args.as_ref().is_some_and(|args| args.broken);
        if path.segments.iter().any(is_broken) { TypeKind::Error } else { TypeKind::Path(path) }
    });
    let tuple = parentheses("a type", ty.clone()).map(|parentheses| match parentheses {
        Parentheses::Around(inner) => TypeKind::Parenthesized(inner),
        Parentheses::Tuple(elements) => TypeKind::Tuple(elements),
        Parentheses::Broken(_) => TypeKind::Error,
    });
    let list_of = bracketed(Kind::OpenBracket, ty.clone()).map(|(element, ..)| TypeKind::List(element));
    let field = declared_name().then(field_type(ty.clone())).map(|(name, ty)| FieldType { name, ty });
    // In `fn f() -> { … }` the type is missing and the braces are the body.
    let record = ahead(|place, _| {
        !place.previous().is(Kind::Arrow)
            || place.opens_record()
            || place.over().is(Kind::OpenBrace)
            || place.next().is(Kind::DotDot)
            || place.next().kind().closes()
    })
    .ignore_then(open_fields(field))
    .map(|(fields, rest)| if fields.broken { TypeKind::Error } else { TypeKind::Record { fields, rest } });
    let signature = list(Kind::OpenParen, "a type", ty.clone())
        .then(result(ty))
        .map(|(params, result)| if params.broken { TypeKind::Error } else { TypeKind::Function { params, result } });
    let function = token(Kind::Fn).ignore_then(signature.or(missing("`(`").to(TypeKind::Error)));
    let operand = bracketed(Kind::OpenParen, expr).map(|(expr, ..)| TypeKind::Typeof(expr));
    let type_of = token(Kind::Typeof).ignore_then(operand.or(missing("`(`").to(TypeKind::Error)));
    by_token(vec![
        (Kind::PATH_STARTS, unless_unfinished(path)),
        (&[Kind::Nil], token(Kind::Nil).to(TypeKind::Nil).node()),
        (&[Kind::Underscore], token(Kind::Underscore).to(TypeKind::Infer).node()),
        (&[Kind::OpenParen], tuple.node()),
        (&[Kind::OpenBracket], list_of.node()),
        (&[Kind::OpenBrace], record.node()),
        (&[Kind::Fn], ahead(|place, _| !place.next().is(Kind::Name)).ignore_then(function).node()),
        (&[Kind::Typeof], type_of.node()),
    ])
    .or(error_node::<TypeKind>("a type"))
    .boxed()
}

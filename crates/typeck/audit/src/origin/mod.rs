//! Adding to an error the place where the value that it is about got its type.

mod trail;

use dino_arena::Name;
use dino_diagnostics::{Code, Diagnostic, Span};
use dino_hir::{InstanceId, InstanceKind, Ty, TyKind};
use dino_nir::ExprKind;

use self::trail::{End, EndKind, Goal, Trail, innermost};
use crate::Draft;
use crate::coverage::Coverage;

/// Adds a label for the cause of an error about `ty`, if that is a nil, a `?` or a block that was meant as a record.
/// `span` is the error's place in `instance`.
pub fn with_origin(
    program: &dyn Draft,
    diagnostic: Diagnostic,
    instance: InstanceId,
    span: Span,
    ty: Ty,
) -> Diagnostic {
    let trail = |is_sought| Trail::from(program, instance, span, is_sought, Goal::Maker);
    let is_result = |ty: Ty| program.is_result(ty);
    let is_it = |other: Ty| other == ty;
    match diagnostic.code {
        Code::MaybeNil if program.may_be_nil(ty) => match trail(&is_it).ends[..] {
            [End { span, kind: EndKind::KeptMiss }] if diagnostic.fix.is_none() => {
                labelled(diagnostic, span, "a miss here is kept as nil").help(
                    "handle the nil with `if let` or `??`, or write `!` after the index to panic on a miss instead",
                )
            }
            [End { span, kind: EndKind::Holder }, ..] => labelled(diagnostic, span, "the nil is inside this value"),
            [End { span, .. }, ..] => labelled(diagnostic, span, "the nil comes from here"),
            [] => diagnostic,
        },
        Code::NoField | Code::NoMethod | Code::TypeMismatch if is_result(ty) => {
            let Some(question) = trail(&is_result).ends.into_iter().find(|end| end.kind == EndKind::Question) else {
                return diagnostic;
            };
            labelled(
                diagnostic,
                question.span,
                "this `?` returns nil beside the `Result`, so a caller has both to take off",
            )
            .help("turn the nil into an error: `value ?? return Err(why)`")
        }
        Code::NoField => match trail(&is_it)
            .lone_names
            .into_iter()
            .find(|(name, _)| Some(*name) == field_at(program, instance, span))
        {
            Some((name, block)) => labelled(diagnostic, block, "this is a block, not a record")
                .help(format!("a record with one such field is written `{{{name},}}`"))
                .fix(block, format!("{{{name},}}")),
            None => diagnostic,
        },
        _ => diagnostic,
    }
}

/// Adds a label for the place where `member` became one of the union that an error is about. It is sought from `start`,
/// the error's place in an instance. A generic function that fails has no instance, and then `fallback` is used.
pub fn with_member_origin(
    program: &dyn Draft,
    diagnostic: Diagnostic,
    member: Ty,
    start: Option<(InstanceId, Span)>,
    fallback: Option<Span>,
) -> Diagnostic {
    let is_it = |other: Ty| other == member;
    let trail = start.map(|(instance, span)| Trail::from(program, instance, span, &is_it, Goal::Member));
    match trail.and_then(|trail| Some(trail.ends.first()?.span)).or(fallback) {
        Some(span) => labelled(diagnostic, span, &format!("`{}` comes from here", program.type_name(member))),
        None => diagnostic,
    }
}

/// For a `match` in `instance` that does not cover every case: adds the origin of a member that it has no arm for.
pub fn with_missed_member(program: &dyn Draft, diagnostic: Diagnostic, instance: InstanceId) -> Diagnostic {
    let (InstanceKind::Body(_, body), Code::NonExhaustive) = (&program.instance(instance).kind, diagnostic.code) else {
        return diagnostic;
    };
    let code = &body.body.code;
    let missed = code.exprs.values().find_map(|expr| match &expr.kind {
        ExprKind::Match { subject, arms } if expr.span.start == diagnostic.labels[0].span.start => {
            let member = Coverage::new(program, body).missed_member(arms, body.exprs[*subject])?;
            Some((code.exprs[*subject].span, member))
        }
        _ => None,
    });
    missed
        .into_iter()
        .fold(diagnostic, |it, (span, member)| with_member_origin(program, it, member, Some((instance, span)), None))
}

/// For an instance whose result is refused: adds the `?` that makes it give nil, if there is one.
pub fn with_returned_nil(program: &dyn Draft, diagnostic: Diagnostic, id: InstanceId) -> Diagnostic {
    let is_nil = |ty: Ty| program.kind(ty) == TyKind::Nil;
    let trail = Trail::from_result(program, id, &is_nil);
    match trail.ends.iter().find(|end| end.kind == EndKind::Question) {
        Some(question) => labelled(diagnostic, question.span, "this `?` returns nil")
            .help("write `!` to insist on a value, `??` to give a fallback, or `&.` for `?.` to go on with nil"),
        None => diagnostic,
    }
}

fn labelled(diagnostic: Diagnostic, span: Span, message: &str) -> Diagnostic {
    let is_shown = diagnostic.labels.iter().any(|label| label.span.file == span.file && label.span.end == span.end);
    if is_shown { diagnostic } else { diagnostic.label(span, message) }
}

fn field_at(program: &dyn Draft, instance: InstanceId, span: Span) -> Option<Name> {
    let InstanceKind::Body(_, body) = &program.instance(instance).kind else { return None };
    if let ExprKind::Field { name, .. } = body.body.code.exprs[innermost(&body.body.code, span)?].kind {
        Some(name.name)
    } else {
        None
    }
}

//! The small parsers that rules are made of.

use chumsky::error::EmptyErr;
use chumsky::extra::{Full, SimpleState};
use chumsky::input::{InputRef, MapExtra};
use chumsky::prelude::{Parser, custom};
use dino_diagnostics::Span;

use crate::ast::{ExprId, ExprKind, Ident, PatternId, PatternKind, TypeId, TypeKind};
use crate::builder::Builder;
use crate::token::{Kind, Place, Token};
use crate::{MAX_NESTING, nesting_error, syntax_error};

pub type Extra<'t> = Full<EmptyErr, SimpleState<Builder<'t>>, Context>;
pub type Input<'t, 'p> = InputRef<'t, 'p, &'t [Token], Extra<'t>>;
pub type Boxed<'t, O> = chumsky::Boxed<'t, 't, &'t [Token], O, Extra<'t>>;

/// What encloses a rule, up to the nearest bracket.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Context {
    #[default]
    Free,
    /// A `{` starts the body.
    Condition,
    /// A `|` ends the parameters.
    ClosureParams,
}

pub trait Rule<'t, O>: Parser<'t, &'t [Token], O, Extra<'t>> + Clone + 't {
    /// Maps the output, given the span of the text that was read.
    fn build<U>(self, build: impl Fn(O, Span, &mut Builder<'t>) -> U + Clone + 't) -> impl Rule<'t, U>
    where
        O: 't,
    {
        self.map_with(move |output, extra: &mut MapExtra<'t, '_, &'t [Token], Extra<'t>>| {
            let tokens = extra.span();
            let builder = &mut extra.state().0;
            build(output, span_between(builder.source.at(tokens.start), builder.source.at(tokens.end)), builder)
        })
    }

    /// Makes a node of the kind that this rule gives.
    fn node(self) -> Boxed<'t, O::Id>
    where
        O: NodeKind,
    {
        self.build(|kind: O, span, builder| kind.alloc(span, builder)).boxed()
    }

    fn within(self, context: Context) -> impl Rule<'t, O> {
        self.with_ctx(context)
    }

    /// Also tells whether the text was free of errors.
    fn checked(self) -> impl Rule<'t, (O, bool)>
    where
        O: 't,
    {
        step(move |input| {
            let faults = input.state().faults;
            Some((input.parse(&self).ok()?, input.state().faults == faults))
        })
    }
}

impl<'t, O, P: Parser<'t, &'t [Token], O, Extra<'t>> + Clone + 't> Rule<'t, O> for P {}

/// The kind of an expression, pattern or type.
pub trait NodeKind: 'static {
    type Id: 'static;
    const ERROR: Self;
    fn alloc(self, span: Span, builder: &mut Builder) -> Self::Id;
}

macro_rules! node_kinds {
    ($($kind:ident $id:ident $alloc:ident,)*) => {$(
        impl NodeKind for $kind {
            type Id = $id;
            const ERROR: Self = $kind::Error;

            fn alloc(self, span: Span, builder: &mut Builder) -> $id {
                builder.$alloc(self, span)
            }
        }
    )*};
}

node_kinds! {
    ExprKind ExprId expr,
    PatternKind PatternId pattern,
    TypeKind TypeId ty,
}

/// A rule that reads the input itself. It may give nothing only if it has read nothing.
pub fn step<'t, O: 't>(run: impl Fn(&mut Input<'t, '_>) -> Option<O> + Clone + 't) -> impl Rule<'t, O> {
    custom(move |input| run(input).ok_or_else(EmptyErr::default))
}

pub fn here<'t>(input: &mut Input<'t, '_>) -> Place<'t> {
    Place { index: *input.cursor().inner(), source: input.state().source }
}

pub fn advance_to(input: &mut Input, place: Place) {
    for _ in here(input).index..place.index {
        input.next_ref();
    }
}

/// Reads the next token if it is of `kind`.
pub fn eat(input: &mut Input, kind: Kind) -> bool {
    here(input).is(kind) && input.next_ref().is_some()
}

/// After an error, skips to the first token in these brackets where parsing can go on.
pub fn recover<'t>(input: &mut Input<'t, '_>, resumes: impl Fn(Place<'t>) -> bool) -> Place<'t> {
    let place = here(input).seek(resumes);
    advance_to(input, place);
    place
}

/// From the token `first` up to, but without, the token `after`.
pub fn span_between(first: Place, after: Place) -> Span {
    match after.index {
        0 => first.source.span(0, 0),
        index if index == first.index => after.previous().end(),
        _ => first.span().to(after.previous().span()),
    }
}

/// Reads one token that is wanted.
pub fn token_if<'t>(wanted: impl Fn(Place<'t>) -> bool + Clone + 't) -> impl Rule<'t, Place<'t>> {
    step(move |input| {
        let place = here(input);
        (wanted(place) && input.next_ref().is_some()).then_some(place)
    })
}

pub fn token<'t>(kind: Kind) -> impl Rule<'t, Span> {
    step(move |input| {
        let place = here(input);
        eat(input, kind).then(|| place.span())
    })
}

/// A name that is a keyword only here.
pub fn word<'t>(word: &'static str) -> impl Rule<'t, Span> {
    token_if(move |place| place.is_word(word)).map(Place::span)
}

/// Succeeds where the test holds, reading nothing.
pub fn ahead<'t>(test: fn(Place<'t>, Context) -> bool) -> impl Rule<'t, Place<'t>> {
    step(move |input| {
        let place = here(input);
        test(place, *input.ctx()).then_some(place)
    })
}

/// Reports that `what` should be here, reading nothing.
pub fn missing<'t>(what: &'static str) -> impl Rule<'t, ()> {
    step(move |input| {
        let place = here(input);
        input.state().expected(what, place);
        Some(())
    })
}

/// Reads a token of `kind` or reports its absence, and tells which.
pub fn expect<'t>(kind: Kind) -> impl Rule<'t, bool> {
    token(kind).to(true).or(missing(kind.describe()).to(false))
}

/// Stands for a node that is not there, or for text that has been reported.
pub fn error_node<'t, K: NodeKind>(what: &'static str) -> Boxed<'t, K::Id> {
    missing(what).then(token(Kind::Error).or_not()).map(|_| K::ERROR).node()
}

pub fn name<'t>() -> impl Rule<'t, Ident> {
    token(Kind::Name).build(|span, _, builder| builder.name(span))
}

/// A name where one must be. A keyword that is followed as a name would be is reported, and taken for one.
pub fn declared_name<'t>() -> impl Rule<'t, Ident> {
    name().or(keyword_as_name())
}

pub fn keyword_as_name<'t>() -> impl Rule<'t, Ident> {
    step(|input| {
        use Kind::*;
        let place = here(input);
        let next = place.next().kind();
        let is_name = next.closes()
            || matches!(next, Eq | Colon | Comma | Semicolon)
            || !place.starts_line() && matches!(place.previous().kind(), Fn | Dot | Struct | Enum | Mod);
        if !place.kind().is_keyword() || !is_name {
            return None;
        }
        input.next_ref();
        input.state().report_at(place, || {
            syntax_error(place.span(), format!("expected a name, found {}", place.describe()), "this is a keyword")
                .help(format!("choose another name, such as `{}_`", place.text()))
        });
        Some(input.state().name(place.span()))
    })
}

/// Like `choice`, but goes straight to the alternative for the next token.
pub fn by_token<'t, O: 't>(alternatives: Vec<(&[Kind], Boxed<'t, O>)>) -> Boxed<'t, O> {
    let mut table = vec![None; Kind::COUNT];
    for (kinds, rule) in alternatives {
        for &kind in kinds {
            table[kind as usize] = Some(rule.clone());
        }
    }
    step(move |input| {
        let rule = table[here(input).kind() as usize].as_ref()?;
        input.parse(rule).ok()
    })
    .boxed()
}

/// Counts one level of a nesting that has no brackets. Past the limit, the rest of the statement is an error.
pub fn nested<'t, K: NodeKind>(rule: impl Rule<'t, K::Id>) -> Boxed<'t, K::Id> {
    step(move |input| {
        let first = here(input);
        if input.state().depth == MAX_NESTING {
            input.state().report_at(first, || nesting_error(first.span()));
            let after = recover(input, |place| place.is(Kind::Semicolon));
            input.state().quiet_through(after);
            return Some(K::ERROR.alloc(span_between(first, after), input.state()));
        }
        input.state().depth += 1;
        let node = dino_arena::deep(|| input.parse(&rule));
        input.state().depth -= 1;
        node.ok()
    })
    .boxed()
}

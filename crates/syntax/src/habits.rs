//! Translates the habits of Python, TypeScript and Rust into Dino, with one error for each.
//!
//! It runs only on a file that has errors, and rewrites its tokens: to what was meant where that is plain, so that the
//! rest is checked as usual, and otherwise to an error token. Brackets stay paired.

mod expression;
mod statement;

use dino_diagnostics::Diagnostic;
use rustc_hash::FxHashSet;

use crate::brackets;
use crate::token::{Kind, Place, Source, Token};

pub fn translate(source: &mut Source) -> Vec<Diagnostic> {
    let macros = macros(source);
    let (mut tokens, mut errors) = (Vec::with_capacity(source.tokens.len()), Vec::new());
    let mut line = Line::of(source.at(0));
    let mut place = source.at(0);
    while !place.is(Kind::End) {
        if place.starts_line() {
            line = Line::of(place);
        }
        line.has_ended |= place.is(Kind::Semicolon);
        let rewrite = statement::rewrite(place, &line).or_else(|| expression::rewrite(place, &macros));
        let Some(Rewrite { last, with, error }) = rewrite else {
            tokens.push(*place.token());
            place = place.next();
            continue;
        };
        // `def f(x):` is one mistake.
        if !(place.is(Kind::Colon) && line.is_reported) {
            errors.push(error);
        }
        line.is_reported = true;
        let first = tokens.len();
        tokens.extend(with);
        if let Some(first) = tokens.get_mut(first) {
            first.starts_line = place.starts_line();
        }
        place = last.next();
    }
    tokens.push(*place.token());
    for index in 1..tokens.len() {
        tokens[index].quiet |= tokens[index - 1].kind == Kind::Error;
    }
    source.tokens = tokens;
    brackets::link(&mut source.tokens);
    errors
}

/// `println!(…)` is well-formed, as an unwrap and a call, so no error leads to it.
pub fn calls_a_macro(source: &Source) -> bool {
    !macros(source).is_empty()
}

/// The names of Rust's macros that the file calls with `!` and does not have as variables.
fn macros<'t>(source: &'t Source<'t>) -> FxHashSet<&'t str> {
    let places = || (0..source.tokens.len()).map(|index| source.at(index)).filter(|place| place.is(Kind::Name));
    let mut names: FxHashSet<_> =
        places().filter(|&place| expression::macro_help(place).is_some()).map(Place::text).collect();
    if !names.is_empty() {
        for place in places() {
            let is_variable = matches!(place.previous().kind(), Kind::Let | Kind::For | Kind::Const)
                || !matches!(place.previous().kind(), Kind::Dot | Kind::ColonColon)
                    && !matches!(place.next().kind(), Kind::Bang | Kind::OpenParen);
            if is_variable {
                names.remove(place.text());
            }
        }
    }
    names
}

/// The tokens from the current one through `last` become `with`.
struct Rewrite<'t> {
    last: Place<'t>,
    with: Vec<Token>,
    error: Diagnostic,
}

struct Line<'t> {
    first: Place<'t>,
    is_reported: bool,
    /// Its first statement is over.
    has_ended: bool,
}

impl<'t> Line<'t> {
    fn of(first: Place<'t>) -> Self {
        Self { first, is_reported: false, has_ended: false }
    }
}

impl<'t> Rewrite<'t> {
    /// The first of `kinds` takes the span of all that is replaced.
    fn new(first: Place<'t>, last: Place<'t>, kinds: &[Kind], error: Diagnostic) -> Option<Self> {
        let mut with: Vec<_> = kinds.iter().map(|&kind| token_after(last, kind)).collect();
        if let Some(token) = with.first_mut() {
            (token.start, token.indent) = (first.token().start, first.token().indent);
        }
        Some(Self { last, with, error })
    }
}

/// A token of no width at the end of `place`.
fn token_after(place: Place, kind: Kind) -> Token {
    Token { kind, starts_line: false, quiet: true, start: place.token().end, ..*place.token() }
}

/// Whether a token of this kind surely ends an operand.
fn ends_operand(kind: Kind) -> bool {
    kind.starts_path() || kind.is_literal() || matches!(kind, Kind::CloseParen | Kind::CloseBracket | Kind::StringEnd)
}

/// Whether `place` is on the line of the token before it, and could not follow a name there.
fn is_juxtaposed(place: Place) -> bool {
    let kind = place.kind();
    !place.starts_line() && (kind.starts_path() || kind.is_literal() || matches!(kind, Kind::StringStart | Kind::Error))
}

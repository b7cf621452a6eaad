//! Habits inside expressions, patterns and types.

use dino_diagnostics::Span;
use rustc_hash::FxHashSet;

use super::{Rewrite, ends_operand, is_juxtaposed, token_after};
use crate::advice::{CLOSURE, earlier};
use crate::syntax_error;
use crate::token::{Kind, Place, Token};

pub fn rewrite<'t>(place: Place<'t>, macros: &FxHashSet<&str>) -> Option<Rewrite<'t>> {
    let next = place.next();
    let is_doubled = next.is(place.kind()) && next.touches_previous();
    match place.kind() {
        Kind::Star | Kind::DotDot | Kind::Name if let Some(rewrite) = rest_of_list(place) => Some(rewrite),
        Kind::AndAnd if next.is(Kind::Let) => let_after_and(place),
        Kind::Name if macros.contains(place.text()) => macro_call(place),
        Kind::Name if !place.previous().is(Kind::Dot) => word(place),
        Kind::Amp | Kind::AndAnd | Kind::Star if is_prefix(place) => reference(place),
        Kind::Star if is_doubled => {
            let error = syntax_error(place.span().to(next.span()), "Dino has no `**`", "here").help("write `a.pow(b)`");
            Rewrite::new(place, next, &[Kind::Star], error)
        }
        Kind::Plus | Kind::Minus if is_doubled => increment(place),
        Kind::EqEq | Kind::Ne if next.is(Kind::Eq) && next.touches_previous() => {
            let (span, meant) = (place.span().to(next.span()), place.text());
            let error = syntax_error(span, format!("Dino has no `{meant}=`"), "here")
                .help(format!("write `{meant}`, which never converts; `same(a, b)` tests identity"))
                .fix(span, meant);
            Rewrite::new(place, next, &[place.kind()], error)
        }
        Kind::OpenBrace => bare_map(place),
        _ => None,
    }
}

/// What to write instead, if this looks like a call of one of Rust's macros.
pub fn macro_help(place: Place) -> Option<&'static str> {
    let bang = place.next();
    if !bang.is(Kind::Bang) || place.previous().is(Kind::Dot) {
        return None;
    }
    Some(match (place.text(), bang.next().kind()) {
        ("vec", Kind::OpenBracket) => "a list is written `[1, 2]` or `[0; n]`",
        ("println", Kind::OpenParen) => "write `print(\"x is ${x}\")`, which ends the line",
        ("print", Kind::OpenParen) => "write `print(x)`, or `std::io::write(x)` for no line end",
        ("eprintln" | "eprint" | "dbg", Kind::OpenParen) => "write `eprint(\"x is ${x}\")`",
        ("format", Kind::OpenParen) => "every string interpolates: write `\"x is ${x}\"`",
        ("panic" | "assert" | "assert_eq", Kind::OpenParen) => "it is an ordinary function: remove the `!`",
        ("assert_ne" | "debug_assert", Kind::OpenParen) => "write `assert(condition)`",
        ("todo" | "unimplemented" | "unreachable", Kind::OpenParen) => "write `panic(\"why\")`",
        ("write" | "writeln", Kind::OpenParen) => "push onto a `std::str::Builder`, or return a string from `to_str`",
        ("matches", Kind::OpenParen) => "write `if let pattern = x { true } else { false }`",
        _ => return None,
    })
}

fn macro_call(place: Place) -> Option<Rewrite> {
    let (bang, opener) = (place.next(), place.next().next());
    let span = place.span().to(bang.span());
    let error = syntax_error(span, format!("`{}!` is a macro, and Dino has none", place.text()), "here");
    let error = error.help(macro_help(place)?);
    let error = match place.text() {
        "vec" => return Rewrite::new(place, bang, &[], error.fix(span, "")),
        "panic" | "assert" | "assert_eq" => error.fix(bang.span(), ""),
        "println" if !opener.holds(Kind::Comma) && !opener.next().text().contains(['{', ')']) => {
            error.fix(span, "print")
        }
        _ => error,
    };
    Rewrite::new(place, opener.partner(), &[Kind::Error], error)
}

fn word(place: Place) -> Option<Rewrite> {
    let (next, span) = (place.next(), place.span());
    let with_space = Span { end: next.token().start, ..span };
    let is_infix = ends_operand(place.previous().kind()) && next.kind().starts_expression() && !place.starts_line();
    let operator = |symbol: &str, span| {
        syntax_error(place.span(), format!("`{}` is not an operator", place.text()), "here")
            .help(format!("write `{symbol}`"))
            .fix(span, symbol)
    };
    let remove = |message: &str, help: &str| {
        Rewrite::new(place, place, &[], syntax_error(span, message, "remove this").help(help).fix(with_space, ""))
    };
    match place.text() {
        "and" if is_infix => Rewrite::new(place, place, &[Kind::AndAnd], operator("&&", span)),
        "or" if is_infix => Rewrite::new(place, place, &[Kind::OrOr, Kind::Pipe], operator("||", span)),
        "not" if place.previous().is(Kind::Is) && is_juxtaposed(next) => {
            let error = syntax_error(span, "Dino has no `is not`", "here").help("write `x != nil`, or `!(x is Type)`");
            Rewrite::new(place, next, &[Kind::Error], error)
        }
        "not" if is_juxtaposed(next) => Rewrite::new(place, place, &[Kind::Bang], operator("!", with_space)),
        "mut" if is_juxtaposed(next) => remove("Dino has no `mut`", "every variable and parameter can be assigned"),
        "ref" if is_juxtaposed(next) => remove("Dino has no `ref`", SHARED),
        "new" if is_juxtaposed(next) => {
            let error = syntax_error(span, "Dino has no `new` operator", "here")
                .help("write a struct literal, `P {x: 1}`, or call a function such as `P::new(…)`");
            let last = if next.next().is(Kind::OpenParen) { next.next().partner() } else { next };
            Rewrite::new(place, last, &[Kind::Error], error)
        }
        "await" if is_juxtaposed(next) => remove("Dino has no `await`", "a call returns when its work is done"),
        "lambda" => lambda(place),
        _ => None,
    }
}

const SHARED: &str = "lists, maps, records and structs are shared already, and the collector frees them";

fn lambda(place: Place) -> Option<Rewrite> {
    let colon = place.next().seek(|place| place.is_word("lambda") || !matches!(place.kind(), Kind::Name | Kind::Comma));
    let has_params = is_juxtaposed(place.next());
    if !colon.is(Kind::Colon) || !has_params && !matches!(place.previous().kind(), Kind::Eq) {
        return None;
    }
    let span = place.span().to(colon.span());
    let params = &place.source.text[place.token().end as usize..colon.token().start as usize];
    let error = syntax_error(place.span(), "Dino has no `lambda`", "here")
        .help(CLOSURE)
        .fix(span, format!("|{}|", params.trim()));
    let mut with = place.source.tokens[place.index..=colon.index].to_vec();
    with[0].kind = Kind::Pipe;
    with[colon.index - place.index].kind = Kind::Pipe;
    Some(Rewrite { last: colon, with, error })
}

/// Whether this operator stands where an operand should start.
fn is_prefix(place: Place) -> bool {
    use Kind::*;
    let (before, after) = (place.previous(), place.next());
    let may_end_operand = ends_operand(before.kind())
        || matches!(before.kind(), Bang | Question | QuestionQuestion | Underscore | Error | ColonColon | Dot | Star)
        || before.kind().closes_angle() && before.touches_previous()
        || before.is(CloseBrace) && !(place.starts_line() && after.touches_previous());
    !may_end_operand && (after.kind().starts_expression() || after.is(Underscore)) && after.touches_previous()
}

fn reference(place: Place) -> Option<Rewrite> {
    let mut last = place;
    if last.next().is(Kind::Label) {
        last = last.next();
    }
    if last.next().is_word("mut") {
        last = last.next();
    }
    let span = Span { end: last.next().token().start, ..place.span() };
    let help = match last.next().text() {
        _ if place.is(Kind::Star) => SHARED,
        "self" => "write `self`: a method can change the fields of its struct",
        "str" => "write `str`, the one string type",
        _ => SHARED,
    };
    let message = if place.is(Kind::Star) { "Dino has no `*` before a value" } else { "Dino has no `&` references" };
    let error = syntax_error(place.span().to(last.span()), message, "remove this").help(help).fix(span, "");
    Rewrite::new(place, last, &[], error)
}

/// `if a && let x = b`.
fn let_after_and(place: Place) -> Option<Rewrite> {
    earlier(place).find(|before| matches!(before.kind(), Kind::If | Kind::While))?;
    let span = if place.starts_line() { place.span() } else { place.previous().end().to(place.span()) };
    let error = syntax_error(place.span(), "`&&` cannot join a `let` to a condition", "here")
        .help("put a comma between conditions: `if a, let x = f(), x > 0 { … }`")
        .fix(span, ",");
    Rewrite::new(place, place, &[Kind::Comma], error)
}

/// `*rest`, `...rest` and `rest @ ..` at the end of a list pattern.
fn rest_of_list(place: Place) -> Option<Rewrite> {
    let (second, third) = (place.next(), place.next().next());
    let (name, last) = match (place.kind(), second.kind(), third.kind()) {
        (Kind::Star, Kind::Name, _) => (second, second),
        (Kind::DotDot, Kind::Dot, Kind::Name) => (third, third),
        (Kind::Name, Kind::At, Kind::DotDot) => (place, third),
        _ => return None,
    };
    let is_in_pattern = matches!(place.previous().kind(), Kind::Comma | Kind::OpenBracket)
        && last.next().is(Kind::CloseBracket)
        && matches!(last.next().next().kind(), Kind::Eq | Kind::FatArrow | Kind::If);
    is_in_pattern.then(|| {
        let (span, meant) = (place.span().to(last.span()), format!("..{}", name.text()));
        let error = syntax_error(span, "the rest of a list is not written so", "here");
        let dots = Token { kind: Kind::DotDot, ..*place.token() };
        let with = vec![dots, Token { starts_line: false, ..*name.token() }];
        Rewrite { last, with, error: error.help(format!("write `{meant}`")).fix(span, meant) }
    })
}

/// `x++` and `x--`.
fn increment(place: Place) -> Option<Rewrite> {
    let (last, after) = (place.next(), place.next().next());
    if !ends_operand(place.previous().kind()) || after.kind().starts_expression() && !after.starts_line() {
        return None;
    }
    let (span, sign) = (place.span().to(last.span()), place.text());
    let error = syntax_error(span, format!("Dino has no `{sign}{sign}`"), "here").help(format!("write `x {sign}= 1`"));
    let error = if after.is(Kind::Semicolon) { error.fix(span, format!(" {sign}= 1")) } else { error };
    Rewrite::new(place, last, &[Kind::PlusEq, Kind::Error], error)
}

/// `{"a": 1}`.
fn bare_map(place: Place) -> Option<Rewrite> {
    let is_value = matches!(
        place.previous().kind(),
        Kind::Eq | Kind::OpenParen | Kind::OpenBracket | Kind::Comma | Kind::Colon | Kind::Return | Kind::FatArrow
    );
    let key = place.next();
    let what = match key.next().kind() {
        _ if !is_value || !matches!(key.kind(), Kind::Literal | Kind::Error) => return None,
        Kind::Colon => "a map",
        Kind::Comma => "a set",
        _ => return None,
    };
    let error = syntax_error(place.span(), format!("{what} starts with `@{{`"), "expected `@` before this")
        .help("a map is `@{\"a\": 1}`, a set is `@{1, 2}`, and a record is `{a: 1}`")
        .fix(place.span(), "@{");
    let at = Token { end: place.token().start, start: place.token().start, ..token_after(place, Kind::At) };
    Some(Rewrite { last: place, with: vec![at, Token { starts_line: false, ..*place.token() }], error })
}

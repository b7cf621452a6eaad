//! What to write instead, judged from an unexpected token and its neighbours.

use dino_diagnostics::Diagnostic;

use crate::token::{Kind, Place};

pub fn advise(error: Diagnostic, found: Place) -> Diagnostic {
    if let Some((help, replacement)) = replacement(found) {
        return error.help(help).fix(found.span(), replacement);
    }
    match help(found) {
        Some(help) => error.help(help),
        None => error,
    }
}

/// How far back on a line advice looks, so that it takes constant time.
const LOOK_BACK: usize = 64;

/// The tokens before `found` in its statement, nearest first, without what nested brackets hold.
pub fn earlier(found: Place) -> impl Iterator<Item = Place> {
    std::iter::successors(Some(found), |place| {
        let before = place.previous();
        (!before.kind().opens() && !matches!(before.kind(), Kind::Semicolon | Kind::End)).then(|| before.partner())
    })
    .skip(1)
    .take(LOOK_BACK)
}

/// Whether the `)` at `closer` ends a function's parameters.
fn ends_parameters(closer: Place) -> bool {
    closer.is(Kind::CloseParen) && closer.partner().previous().previous().is(Kind::Fn)
}

fn replacement(found: Place) -> Option<(&'static str, &'static str)> {
    let before = found.previous();
    Some(match found.kind() {
        Kind::Colon | Kind::FatArrow if ends_parameters(before) => ("a result type follows `->`", " ->"),
        Kind::Semicolon if before.is(Kind::CloseBrace) && found.next().starts_line() && found.token().indent == 0 => {
            ("no `;` follows an item's closing brace", "")
        }
        Kind::Name if found.text() == "of" && earlier(found).any(|place| place.is(Kind::For)) => {
            ("write `for x in xs`", "in")
        }
        _ => return None,
    })
}

fn help(found: Place) -> Option<&'static str> {
    use Kind::*;
    let (before, after) = (found.previous(), found.next());
    let is_ternary = |place: Place| place.is(Question) && !place.touches_previous();
    let has_colon_ahead =
        || std::iter::successors(Some(found), |place| Some(place.over())).take(LOOK_BACK).any(|place| place.is(Colon));
    Some(match found.kind() {
        _ if is_ternary(before) || before.is(Question) && !found.starts_line() && has_colon_ahead() => TERNARY,
        Colon if earlier(found).any(is_ternary) => TERNARY,
        _ if before.is(Question) && found.is(Colon) => "an optional field or parameter is written `name: Type?`",
        If if !found.starts_line() && !before.is(Else) && !before.kind().opens() => {
            "write `if condition { a } else { b }`"
        }
        For if !found.starts_line() => "Dino has no comprehensions: write `xs.filter(|x| …).map(|x| …)`",
        In => "`in` belongs to `for`; to test membership write `xs.contains(x)`",
        Name if found.text() == "not" && after.is(In) => "write `!xs.contains(x)`",
        Name if found.text() == "where" => "remove the clause: what the body needs of a type is inferred",
        _ if before.is_word("defer") => "`defer` starts a statement in a block, and takes an expression or a block",
        Name if found.text() == "instanceof" => "write `x is Type`",
        _ if before.is_word("case") || before.is_word("default") && found.is(Colon) => ARMS,
        Colon if earlier(found).last().is_some_and(|first| first.previous().is(OpenInterpolation)) => {
            "a format has no spaces, and a width that is computed has braces: `${x:>8.3}`, `${x:<{width}}`"
        }
        CloseInterpolation if before.is(OpenInterpolation) => {
            "put a value between the braces, or write `\\${` for those two characters"
        }
        Name if matches!(before.text(), "dyn" | "impl") => {
            "a function's type is `fn(A) -> B`, and an interface goes by its name alone; other types can be left out"
        }
        Impl if matches!(before.kind(), Colon | Arrow) => {
            "a function's type is `fn(A) -> B`; other types can be left out"
        }
        Name if before.is(Name)
            && matches!(before.previous().kind(), OpenParen | Comma)
            && is_in_parameters(before) =>
        {
            "a parameter is written `name: Type`, or just `name`"
        }
        FatArrow if matches!(before.kind(), Name | CloseParen) => CLOSURE,
        Fn if after.is(OpenParen) => "a closure is written `|a, b| a + b`; a function has a name",
        OpenBrace if before.is(CloseParen) && before.partner().previous().is_word("function") => CLOSURE,
        At if before.is(Name) => "Dino has no `name @ pattern`: bind the name and test it in an `if` guard",
        _ if before.is(At) => "`@` starts a map, `@{key: value}`, or a set, `@{a, b}`; an attribute is `#[name]`",
        At => "an attribute is written `#[name]`",
        Dot if after.is(Literal) && after.touches_previous() && !before.kind().starts_path() => {
            "a real number has a digit before its point, as in `0.5`"
        }
        _ if before.is(Dot) && before.previous().is(Literal) && before.touches_previous() && !found.is(Dot) => {
            "a real number has a digit after its point, as in `1.0`"
        }
        Dot | OpenParen | Question | Bang if before.previous().is(As) => {
            "`as` takes one name; put the conversion in parentheses to go on: `(x as real).sqrt()`"
        }
        Dot if before.is(DotDot) => {
            "Dino has no `...`: copy with `{..base, x: 1}`, join lists with `+`; an inclusive range is `a..=b`"
        }
        DotDot if after.kind().starts_path() || after.is(Dot) => {
            "only a struct or a record is copied with `..`: `{..base, x: 1}`"
        }
        DotDot => "`..` stands only in the pattern of a list, a variant or a record; write `_` for each element",
        Colon if before.is(Name) && before.previous().is(OpenParen) && !is_in_parameters(before) => {
            "arguments have no names; to name values, pass a record: `f({a: 1})`"
        }
        Colon if before.is(OpenBracket) && after.is(CloseBracket) => "an empty map is `@{}`, and a copy `xs.clone()`",
        Colon if before.previous().is(OpenBracket) || before.is(OpenBracket) => "a slice is written `xs[a..b]`",
        Colon | Arrow if before.kind().is_literal() || before.is(Underscore) => ARMS,
        ColonColon if before.kind().closes_angle() => {
            "type arguments in an expression follow `::`: `Stack::<int>::new()`"
        }
        Eq if before.is(QuestionQuestion) => "write `x = x ?? default`",
        Eq if before.is(Name) && before.previous().is(Colon) || before.previous().is(Pipe) => {
            "only the parameters of a `fn` and the fields of a declaration have defaults"
        }
        Eq if before.is(Name) && matches!(before.previous().kind(), OpenBrace | Comma) => {
            "a field is written `name: value`, and a variant has no number"
        }
        OpenBracket if before.previous().is(Colon) || before.previous().is(Arrow) => {
            "a list's type is `[T]`, a map's `map<K, V>`"
        }
        Semicolon if before.previous().is(OpenBracket) => "a list's type is `[T]`, with no length",
        OpenParen if before.is(Let) => "a global has one name; take the value apart inside a function",
        Literal if before.is(Extern) => "write `extern { … }`, which declares C functions",
        Let if before.is(AndAnd) => "`let` is a whole condition of an `if` or a `while`, between commas",
        Let if matches!(before.kind(), Eq | OpenParen | OrOr | Bang) && !found.starts_line() => {
            "`let` starts a statement, or follows `if` or `while`"
        }
        Typeof => "`typeof(e)` is a type; `type_name(e)` gives its name, and `e is Type` tests it",
        Underscore => "`_` is a pattern; to drop a value write `let _ = …;`",
        Else => "`else` follows the `}` of an `if`, with no `;` between",
        Label if before.is(Lt) => "Dino has no lifetimes: the collector keeps a value while it is used",
        _ => return None,
    })
}

pub const CLOSURE: &str = "a closure is written `|a, b| a + b`";
const TERNARY: &str = "Dino has no `? :`: write `if condition { a } else { b }`, which has a value";
const ARMS: &str = "an arm is written `pattern => value,`, and `_` matches anything";

fn is_in_parameters(place: Place) -> bool {
    let opener = earlier(place).last().unwrap_or(place).previous();
    opener.is(Kind::OpenParen) && ends_parameters(opener.partner())
}

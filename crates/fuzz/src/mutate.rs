//! Damages a program a token at a time. Most changes keep the syntax valid, so that the later stages are reached.

use std::ops::Range;

use fastrand::Rng;

/// Words that can stand for one another. Whatever is in none of these is an ordinary name or a bracket.
const FAMILIES: [&str; 8] = [
    "+ - * / % << >> & ^ | ?? && || == != < <= > >= .. ..=",
    "= += -= *= <<=",
    "int uint u8 i8 i32 real f32 complex str bstr bool char never _ Self int? [int] (int,str) {x:int,..} fn()->int",
    "0 1 -1 256 9223372036854775807 1.5 2i 7u8 'a' \"a\" b\"a\" true false nil () [] @{} (1,nil) {x:1} (return) (break) (||1) panic(\"\") self",
    "break continue return",
    "if while match",
    "let const",
    "as is",
];
const VALUES: usize = 3;
const SUFFIXES: &str = "! ? () [0] [0..] .0 .x .len() .to_str() (nil)";

pub fn mutate(text: &str, corpus: &[String], rng: &mut Rng) -> String {
    let mut tokens = tokens(text);
    for _ in 0..[1, 1, 1, 2, 2, 4][rng.usize(..6)] {
        let donor = if rng.u8(..6) == 0 { self::tokens(&corpus[rng.usize(..corpus.len())]) } else { tokens.clone() };
        if !tokens.is_empty() && !donor.is_empty() {
            change(&mut tokens, &donor, rng);
        }
    }
    let ended =
        |token: &&str| if matches!(*token, ";" | "{" | "}") { format!("{token}\n") } else { format!("{token} ") };
    tokens.iter().map(ended).collect()
}

fn change<'a>(tokens: &mut Vec<&'a str>, donor: &[&'a str], rng: &mut Rng) {
    let (at, from) = (rng.usize(..tokens.len()), rng.usize(..donor.len()));
    let operands: Vec<_> = (0..tokens.len()).filter(|&it| is_operand(tokens[it])).collect();
    let operand = rng.choice(operands).unwrap_or(at);
    let (range, new) = match rng.u8(..20) {
        0 => (at..at + 1, Vec::new()),
        1 => (at..at + rng.usize(..2), vec![donor[from]]),
        2 | 3 => (statement(tokens, at), Vec::new()),
        4..7 => {
            let start = statement(tokens, at).start;
            (start..start, donor[statement(donor, from)].to_vec())
        }
        7 | 8 => (operand..operand + 1, vec![word(FAMILIES[VALUES], rng)]),
        9 | 10 => (operand + 1..operand + 1, vec![word(SUFFIXES, rng)]),
        11..15 => {
            let others: Vec<_> = donor.iter().copied().filter(|it| is_operand(it)).collect();
            (operand..operand + 1, Vec::from_iter(rng.choice(others)))
        }
        _ => match (at..tokens.len()).find_map(|it| Some((it, family(tokens[it])?))) {
            Some((at, family)) => (at..at + 1, vec![word(family, rng)]),
            None => (at..tokens.len(), Vec::new()),
        },
    };
    tokens.splice(range, new);
}

fn word(words: &'static str, rng: &mut Rng) -> &'static str {
    rng.choice(words.split(' ').collect::<Vec<_>>()).expect("no list is empty")
}

fn family(token: &str) -> Option<&'static str> {
    let is_literal = token.starts_with(|it: char| it.is_ascii_digit() || it == '"');
    FAMILIES
        .into_iter()
        .find(|family| family.split(' ').any(|it| it == token))
        .or(is_literal.then_some(FAMILIES[VALUES]))
}

fn is_operand(token: &str) -> bool {
    let is_keyword =
        "as const else enum extern fn for if impl in is let loop main match mod print pub struct use while";
    token.starts_with(|it: char| it.is_alphanumeric() || it == '"') && !is_keyword.split(' ').any(|it| it == token)
}

/// Roughly the statement or item around a token.
fn statement(tokens: &[&str], at: usize) -> Range<usize> {
    let start = tokens[..at].iter().rposition(|it| matches!(*it, ";" | "{" | "}")).map_or(0, |it| it + 1);
    let mut depth = 0;
    for (index, &token) in tokens.iter().enumerate().skip(start) {
        depth += i32::from(matches!(token, "{" | "@{" | "(" | "[")) - i32::from(matches!(token, "}" | ")" | "]"));
        let goes_on = matches!(tokens.get(index + 1), Some(&(";" | "else" | ".")));
        if depth < 0 || (depth == 0 && (token == ";" || (token == "}" && !goes_on))) {
            return start..index + usize::from(depth == 0);
        }
    }
    start..tokens.len()
}

/// Without line comments. A rough cut serves, since a wrong one is only another mutation.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let length =
            if text.starts_with("//") { text.find('\n').unwrap_or(text.len()) } else { token_length(text, first) };
        let (token, rest) = text.split_at(length);
        tokens.extend((!first.is_whitespace() && !token.starts_with("//")).then_some(token));
        text = rest;
    }
    tokens
}

fn token_length(text: &str, first: char) -> usize {
    let word = |text: &str| text.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(text.len());
    let rest = &text[first.len_utf8()..];
    let quoted = |quote: char| {
        let mut is_escaped = false;
        let end = rest.find(|it| {
            !std::mem::replace(&mut is_escaped, false) && {
                is_escaped = it == '\\';
                it == quote
            }
        });
        end.map_or(text.len(), |end| end + 2)
    };
    match first {
        'b' | 'r' if rest.starts_with('"') => 1 + token_length(rest, '"'),
        'b' if rest.starts_with('\'') => 1 + token_length(rest, '\''),
        '\'' if word(rest) > 0 && !rest[word(rest)..].starts_with('\'') => 1 + word(rest),
        '"' | '\'' => quoted(first),
        '0'..='9' => match text[word(text)..].strip_prefix('.') {
            Some(fraction) if fraction.starts_with(|it: char| it.is_ascii_digit()) => word(text) + 1 + word(fraction),
            _ => word(text),
        },
        _ if word(text) > 0 => word(text),
        _ => {
            let symbols =
                FAMILIES[..2].iter().chain(&["-> => :: @{ #[ /= %= |= &= ^= >>= /* */"]).flat_map(|it| it.split(' '));
            symbols.filter(|it| text.starts_with(it)).map(str::len).max().unwrap_or(first.len_utf8())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_and_operators_stay_whole() {
        let cut = tokens("'a: for é in 0..=1.5 { f('\\'', b\"x\\\"\"); } // no");
        assert_eq!(cut.join(" "), "'a : for é in 0 ..= 1.5 { f ( '\\'' , b\"x\\\"\" ) ; }");
        assert_eq!(cut[statement(&cut, 10)].concat(), "f('\\'',b\"x\\\"\");");
    }
}

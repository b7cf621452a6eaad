//! Splits a source text of SIZE lines into a list of tokens, once for each 100 of its lines.

enum Kind {
    Keyword,
    Name,
    Number,
    Text,
    Symbol,
}

struct Token<'a> {
    kind: Kind,
    text: &'a str,
    line: usize,
}

const KEYWORDS: [&str; 6] = ["fn", "let", "if", "else", "while", "return"];

fn tokenize(source: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut line, mut rest) = (Vec::new(), 1, source);
    while let Some(first) = rest.chars().next() {
        let start = rest;
        rest = &rest[first.len_utf8()..];
        let kind = if first.is_whitespace() {
            line += usize::from(first == '\n');
            continue;
        } else if first == '#' {
            rest = rest.trim_start_matches(|c| c != '\n');
            continue;
        } else if first.is_alphabetic() || first == '_' {
            rest = rest.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
            if KEYWORDS.contains(&&start[..start.len() - rest.len()]) {
                Kind::Keyword
            } else {
                Kind::Name
            }
        } else if first.is_ascii_digit() {
            rest = rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
            Kind::Number
        } else if first == '"' {
            rest = &rest.trim_start_matches(|c| c != '"')[1..];
            Kind::Text
        } else {
            if rest.starts_with('=') && "=!<>+-".contains(first) {
                rest = &rest[1..];
            }
            Kind::Symbol
        };
        tokens.push(Token { kind, text: &start[..start.len() - rest.len()], line });
    }
    tokens
}

fn random_source(lines: usize) -> String {
    let starts =
        ["    let total = ", "    if count >= ", "    while index != ", "    return ", "fn area(", "    x += "];
    let terms = ["width", "i", "3.25", "1000", "\"two words\"", "items[next_free]", "point.x", "f(a, 2)"];
    let operators = [" + ", " * ", " == ", " < ", ", "];
    let ends = [";\n", " {\n", "; } else {\n", ";  # as it was before\n"];
    let (mut source, mut seed) = (String::new(), 1);
    for _ in 0..lines {
        for options in [&starts[..], &terms, &operators, &terms, &ends] {
            seed = seed * 48271 % 2147483647;
            source += options[seed % options.len()];
        }
    }
    source
}

fn main() {
    let lines: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let source = random_source(lines);
    let (mut count, mut checksum) = (0, 0);
    for token in (0..=lines / 100).flat_map(|_| tokenize(&source)) {
        count += 1;
        checksum += match token.kind {
            Kind::Keyword => token.line,
            Kind::Name => token.text.len(),
            Kind::Number => 2 * token.text.len(),
            Kind::Text => 3 * token.text.len(),
            Kind::Symbol => usize::from(token.text == "=="),
        };
    }
    println!("tokens {count} checksum {checksum}");
}

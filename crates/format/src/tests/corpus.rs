//! The repository's Dino files, as they are and with the space between their tokens changed at random.
//!
//! `format` itself refuses a result whose tree or comments differ, or that is not stable. These tests show that it
//! has no need to.

use dino_syntax::ast::{ExprKind, File, PatternKind};
use fastrand::Rng;

use super::*;

/// Each is one token, though its start would be one too.
const OPERATORS: &str = "..= <<= >>= :: .. -> => ?? == != <= >= && || << >> += -= *= /= %= &= ^= |= #[";
const SPACES: &[&str] = &[" ", "  ", "\t", "\n", "\n      ", "\r\n"];
const COMMENTS: &[&str] =
    &[" /* a */ ", " // b\n", "\n// c\n", "\n\n/* d */\n\n", " /* e\n f */ ", "\n/* g */ /* h */ ", " /// i\n", "\n\n"];

fn corpus() -> Vec<String> {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let walks =
        ["bench", "examples", "std", "tests"].map(|it| walkdir::WalkDir::new(root.join(it)).sort_by_file_name());
    let paths = walks.into_iter().flatten().map(|entry| entry.unwrap().into_path());
    let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == "dino"));
    let texts: Vec<_> = paths.filter_map(|path| std::fs::read_to_string(path).ok()).collect();
    assert!(texts.len() > 200);
    texts
}

fn parse(text: &str) -> Option<File> {
    let (file, errors) = dino_syntax::parse(FileId(0), text);
    errors.is_empty().then_some(file)
}

/// The tokens, without the comments. A string is one token, with its interpolations.
fn tokens<'t>(file: &File, text: &'t str) -> Vec<&'t str> {
    let is_literal = |kind: &ExprKind| matches!(kind, ExprKind::Literal(_) | ExprKind::Interpolation(_));
    let expressions = file.nodes.exprs.values().filter(|it| is_literal(&it.kind)).map(|it| it.span);
    let patterns =
        file.nodes.patterns.values().filter(|it| matches!(it.kind, PatternKind::Literal(_))).map(|it| it.span);
    let comments = file.comments.iter().map(|comment| comment.span).chain(file.shebang);
    let mut lengths = vec![0; text.len()];
    for span in expressions.chain(patterns).chain(comments) {
        lengths[span.start as usize] = (span.end - span.start) as usize;
    }
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start_matches('\u{feff}').trim_start());
    while let Some(first) = rest.chars().next() {
        let length = match lengths[text.len() - rest.len()] {
            0 if first == '"' => rest[1..].find('"').unwrap() + 2,
            0 if first.is_alphanumeric() || matches!(first, '_' | '\'') => {
                let is_end = |next: char| next.is_ascii() && !next.is_alphanumeric() && next != '_';
                rest[first.len_utf8()..].find(is_end).unwrap() + first.len_utf8()
            }
            0 => OPERATORS.split(' ').find(|operator| rest.starts_with(operator)).map_or(1, str::len),
            length => length,
        };
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    tokens.retain(|token| !["//", "/*", "#!"].iter().any(|start| token.starts_with(start)));
    tokens
}

fn respace(tokens: &[&str], mut gap: impl FnMut() -> &'static str) -> String {
    let gaps = tokens.iter().map(|token| if *token == "??" { "" } else { gap() });
    // In a type, `??` must touch what it follows.
    gaps.zip(tokens).flat_map(|(gap, token)| [gap, token]).collect()
}

#[test]
fn every_file_formats_to_a_fixed_point() {
    for text in corpus() {
        match format(FileId(0), &text) {
            Ok(once) if once != text => check(&once, &once),
            Ok(_) | Err(Error::Syntax(_)) => {}
            Err(Error::Unfaithful) => panic!("unfaithful to\n{text}"),
        }
    }
}

#[test]
fn spacing_does_not_matter_and_comments_may_stand_anywhere() {
    let (mut corpus, mut random) = (corpus(), Rng::with_seed(1));
    random.shuffle(&mut corpus);
    let mut tried = 0;
    for text in corpus.iter().filter(|text| text.len() < 4_000).take(80) {
        let Some(file) = parse(text) else { continue };
        let tokens = tokens(&file, text);
        let (plain, spaced) = (respace(&tokens, || " "), respace(&tokens, || SPACES[random.usize(..SPACES.len())]));
        if parse(&plain).is_none() {
            continue;
        }
        check(&format!("\n{spaced}"), &formatted(&format!("\n{plain}")));

        let rarity = random.usize(1..12);
        let gap = || if random.usize(..rarity) == 0 { COMMENTS[random.usize(..COMMENTS.len())] } else { " " };
        let commented = respace(&tokens, gap);
        let once = formatted(&commented);
        assert_eq!(once.matches("/* a */").count(), commented.matches("/* a */").count());
        check(&once, &once);
        tried += 1;
    }
    assert!(tried > 60);
}

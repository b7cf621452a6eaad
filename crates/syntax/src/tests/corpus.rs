//! The repository's Dino files, as they are and with tokens changed at random.

use std::path::{Path, PathBuf};

use fastrand::Rng;
use walkdir::WalkDir;

use super::*;

/// Some of them are scripts.
fn parse(text: &str) -> (File, Vec<Diagnostic>) {
    crate::parse(FileId(0), text)
}

fn corpus() -> Vec<(PathBuf, String)> {
    let folders = ["../../tests/conformance", "../../bench"].map(|it| Path::new(env!("CARGO_MANIFEST_DIR")).join(it));
    let paths = folders.iter().flat_map(WalkDir::new).map(|entry| entry.unwrap().into_path());
    let sources = paths.filter(|path| path.extension().is_some_and(|it| it == "dino"));
    let mut files: Vec<_> =
        sources.filter_map(|path| Some((path.clone(), std::fs::read_to_string(path).ok()?))).collect();
    assert!(files.len() > 50);
    files.sort();
    files
}

#[test]
fn errors_are_on_the_marked_lines() {
    // That file is malformed to show that a module which nothing needs is never read.
    for (path, text) in corpus().iter().filter(|(path, _)| !path.ends_with("unfinished.dino")) {
        let marked = (0..).zip(text.lines()).filter(|(_, line)| line.contains("//~ error syntax")).map(|(at, _)| at);
        let line = |error: &Diagnostic| text[..error.labels[0].span.start as usize].matches('\n').count();
        let found: Vec<_> = parse(text).1.iter().map(line).collect();
        assert_eq!(found, marked.collect::<Vec<usize>>(), "{}", path.display());
    }
}

#[test]
fn good_code_has_no_habits() {
    for (path, text) in corpus().iter().filter(|(_, text)| parse(text).1.is_empty()) {
        assert_eq!(parse(&format!("{text}\nfn broken() {{ 1 + }}")).1.len(), 1, "{}", path.display());
    }
}

const FRAGMENTS: &str = "( ) [ ] { } \" ' ` ${ \\ /* // # #[ @ , ; : :: . .. ..= ? ?? ! = => -> < > >> >= | || & * ++ - \
    _ \n \r\n é 🦕 0x 1. 1e 'a r#\" b\" f\" fn let if else match for in as is impl use mod pub struct enum extern const \
    self type value typeof return break def class mut and not lambda elif new import println!( \"\"\"";

fn mutate(text: &mut String, random: &mut Rng) {
    let fragments: Vec<_> = FRAGMENTS.split(' ').collect();
    let tokens = crate::lexer::lex(FileId(0), text).0.tokens;
    let token = tokens[random.usize(..tokens.len())];
    let (start, end) = (token.start as usize, token.end as usize);
    let fragment = fragments[random.usize(..fragments.len())];
    match random.usize(..10) {
        0..3 => text.replace_range(start..end, ""),
        3..6 => text.replace_range(start..end, fragment),
        6..9 => text.insert_str(start, &format!("{fragment} ")),
        _ => text.truncate(end),
    }
}

#[test]
fn any_mutation_gives_a_tree_and_sound_errors() {
    let corpus = corpus();
    let mut random = Rng::with_seed(1);
    for _ in 0..1_500 {
        let mut text = corpus[random.usize(..corpus.len())].1.clone();
        for _ in 0..=random.usize(..6) {
            mutate(&mut text, &mut random);
        }
        let (file, errors) = parse(&text);
        let labels = errors.iter().flat_map(|error| &error.labels).map(|label| label.span);
        let fixes = errors.iter().filter_map(|error| Some(error.fix.as_ref()?.span));
        let nodes = &file.nodes;
        let spans = (labels.chain(fixes))
            .chain(nodes.exprs.values().map(|node| node.span))
            .chain(nodes.patterns.values().map(|node| node.span))
            .chain(nodes.types.values().map(|node| node.span))
            .chain(nodes.items.values().map(|node| node.span));
        for span in spans {
            assert!(text.get(span.start as usize..span.end as usize).is_some(), "{span:?} in {text}");
        }
        let tree = print(&file, Spans::Hidden);
        for mark in ["error", "broken"] {
            let is_unreported = errors.is_empty() && tree.matches(mark).count() > text.matches(mark).count();
            assert!(!is_unreported, "{text}\n{tree}");
        }
    }
}

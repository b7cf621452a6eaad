//! Reads `grammar.txt`, which explains its own notation.

use std::collections::BTreeMap;
use std::sync::LazyLock;

/// One way to write a rule.
#[derive(Debug)]
pub struct Form {
    pub weight: usize,
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Copy, Debug)]
pub enum Piece {
    Text(&'static str),
    OwnName,
    Pub,
    Hole(Hole),
}

#[derive(Clone, Copy, Debug)]
pub struct Hole {
    /// What the holes that are filled alike share, such as `int2`.
    pub key: &'static str,
    pub wants: Wanted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    Form,
    Digit,
    Somewhere,
    Item(Mention),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mention {
    Path,
    /// A path too, but the item need not be an earlier one.
    Recursive,
    Method,
    ExtendedType,
}

static RULES: LazyLock<BTreeMap<&str, Vec<Form>>> = LazyLock::new(|| {
    let rule = |text: &'static str| {
        let (name, forms) = text.split_once("]\n").expect("a rule's name is in brackets");
        (name, paragraphs(forms).filter(|it| it.starts_with(|first: char| first.is_ascii_digit())).map(form).collect())
    };
    include_str!("grammar.txt").split("\n[").skip(1).map(rule).collect()
});

/// None if there is no such rule.
pub fn forms(rule: &str) -> &'static [Form] {
    RULES.get(rule).map_or(&[], Vec::as_slice)
}

impl Form {
    pub fn holes(&self) -> impl Iterator<Item = Hole> {
        self.pieces.iter().filter_map(|piece| if let Piece::Hole(hole) = piece { Some(*hole) } else { None })
    }
}

impl Hole {
    /// Or the kind of item.
    pub fn rule(self) -> &'static str {
        self.key.trim_end_matches(|last: char| last.is_ascii_digit())
    }
}

/// Each line with the indented ones that follow it.
fn paragraphs(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = text.match_indices('\n').map(|(at, _)| at).find(|&at| !text[at + 1..].starts_with(' '));
        let (paragraph, rest) = text.split_at(end.map_or(text.len(), |at| at + 1));
        text = rest;
        (!paragraph.is_empty()).then(|| paragraph.trim_end())
    })
}

fn form(paragraph: &'static str) -> Form {
    let (weight, text) = paragraph.split_once(' ').unwrap_or((paragraph, ""));
    let mut pieces = Vec::new();
    for (index, part) in text.split('`').enumerate() {
        if index % 2 == 1 {
            pieces.push(hole(part));
            continue;
        }
        let lines = part.split("\n  ").flat_map(|line| ["\n", line]).skip(1);
        pieces.extend(lines.map(Piece::Text));
    }
    Form { weight: weight.parse().expect("a form starts with its weight"), pieces }
}

fn hole(text: &'static str) -> Piece {
    let (key, wants) = match text.split_at(1) {
        _ if text == "name" => return Piece::OwnName,
        _ if text == "pub" => return Piece::Pub,
        _ if text == "somewhere" => (text, Wanted::Somewhere),
        _ if text.starts_with("digit") => (text, Wanted::Digit),
        ("@", kind) => (kind, Wanted::Item(Mention::Path)),
        ("~", kind) => (kind, Wanted::Item(Mention::Recursive)),
        (".", kind) => (kind, Wanted::Item(Mention::Method)),
        ("^", kind) => (kind, Wanted::Item(Mention::ExtendedType)),
        _ => (text, Wanted::Form),
    };
    Piece::Hole(Hole { key, wants })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A form with a misspelt hole would never be chosen.
    #[test]
    fn every_hole_names_a_rule() {
        for hole in RULES.values().flatten().flat_map(Form::holes) {
            let needs_rule = matches!(hole.wants, Wanted::Form | Wanted::Item(_));
            assert!(!needs_rule || RULES.contains_key(hole.rule()), "{hole:?}");
        }
    }
}

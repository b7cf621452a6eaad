//! The wording of the solver's errors. Nothing here decides whether there is one.

pub(crate) mod candidates;
pub(crate) mod clues;
pub mod interface;
pub(crate) mod mismatch;
pub(crate) mod missing;
mod question;
pub(crate) mod requirement;

use dino_arena::Name;
use dino_diagnostics::{Code, Diagnostic, Span};
use dino_types::MAX_TYPE_PARTS;

pub use candidates::written_signature;
pub use clues::{Clue, Leaves, UnitSource};
pub use requirement::requirement;

/// `1 argument`, `2 arguments`
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn wrong_count(what: &str, takes: usize, given: usize, span: Span) -> Diagnostic {
    Diagnostic::error(Code::WrongArgumentCount, format!("{what} takes {}", count(takes, "argument")))
        .label(span, format!("it is given {given}"))
}

pub fn endless(name: Name, span: Span) -> Diagnostic {
    Diagnostic::error(Code::InstantiationLimit, format!("`{name}` is used at ever larger types"))
        .label(span, "each use leads to another at a larger type")
        .help("make the recursion keep to one type, for example by wrapping the values in a recursive `enum`")
}

pub(crate) fn type_too_large(span: Span) -> Diagnostic {
    Diagnostic::error(Code::Limit, format!("a type has more than {MAX_TYPE_PARTS} distinct parts"))
        .label(span, "the type is made here")
        .help("give parts of it names with `struct`")
}

pub(crate) fn private(name: Name, span: Span) -> Diagnostic {
    Diagnostic::error(Code::Private, format!("`{name}` is private to its package"))
        .label(span, "a name that starts with `_` is not visible here")
}

/// Adds a label for another place in the same file, unless it has one.
pub(crate) fn with_origin(diagnostic: Diagnostic, origin: Option<Span>, message: String) -> Diagnostic {
    let is_new = |origin: &Span| {
        let overlaps = |span: Span| span.start < origin.end && origin.start < span.end;
        diagnostic.labels.iter().all(|label| label.span.file == origin.file && !overlaps(label.span))
    };
    match origin.filter(is_new) {
        Some(origin) => diagnostic.label(origin, message),
        None => diagnostic,
    }
}

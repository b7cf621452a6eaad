//! The wording of the solver's errors. Nothing here decides whether there is one.

pub(crate) mod candidates;
pub(crate) mod mismatch;
pub(crate) mod missing;
pub(crate) mod requirement;

use dino_arena::Name;
use dino_diagnostics::{Code, Diagnostic, Span};
use dino_types::MAX_TYPE_PARTS;
use rustc_hash::{FxHashMap, FxHashSet};

pub use candidates::written_signature;
pub use requirement::requirement;

/// Places in the code that may help to explain a later error.
#[derive(Default)]
pub struct Clues {
    /// The index expressions that may give nil for a miss, to blame when that nil is not handled.
    kept_misses: FxHashSet<Span>,
    /// Where each parameter with no written type is first called, by the parameter's place.
    called_params: FxHashMap<Span, Span>,
}

impl Clues {
    pub fn note_called_param(&mut self, param: Span, call: Span) {
        self.called_params.entry(param).or_insert(call);
    }

    pub(crate) fn note_kept_miss(&mut self, index: Span) {
        self.kept_misses.insert(index);
    }
}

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

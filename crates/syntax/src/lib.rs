//! Text to syntax tree.
//!
//! The `lexer` cuts the text into tokens, `brackets` pairs its brackets and mends those that do not pair, and the
//! `grammar` builds the [`ast`]. Where a file has errors, `habits` translates what other languages write into Dino and
//! the grammar runs again, so that each such mistake costs one error.

pub mod ast;
pub mod print;
pub mod typing;

mod advice;
mod brackets;
mod builder;
mod entry;
mod grammar;
mod habits;
mod lexer;
#[cfg(test)]
mod tests;
mod token;

use dino_diagnostics::{Code, Diagnostic, FileId, MAX_FILE_SIZE, Span};

pub use entry::{Continuation, parse_entry};

/// How deep brackets and interpolations may nest; and, counted apart, the forms that nest with no brackets: prefix
/// operators, closures, conditions, `return` values, type arguments and function types. Chains of binary operators,
/// calls and `else if` do not count.
pub const MAX_NESTING: usize = 1_000;
/// The largest width, and the most decimals, in `${x:8.3}`.
pub const MAX_FORMAT_WIDTH: u32 = 65_535;
/// Of one function. Each is a function that takes all the parameters before it.
pub const MAX_DEFAULTS: usize = 64;
/// How many errors one file reports.
pub const MAX_ERRORS: usize = 500;
/// The words that cannot be names.
pub const KEYWORDS: &[&str] = token::Kind::KEYWORDS;

/// Parses one file. There is always a tree, with error nodes where the diagnostics point. They are in source order.
pub fn parse(file: FileId, text: &str) -> (ast::File, Vec<Diagnostic>) {
    let (tree, errors, root) = parse_by(file, text, grammar::parse);
    (ast::File { root, ..tree }, errors)
}

/// As [`parse`], for a file that cannot be a script: a statement at its top is an error.
pub fn parse_module(file: FileId, text: &str) -> (ast::File, Vec<Diagnostic>) {
    let (tree, errors, root) = parse_by(file, text, grammar::parse_module);
    (ast::File { root, ..tree }, errors)
}

/// Gives what the grammar finds at the top beside a tree whose `root` is empty.
fn parse_by<Top>(
    file: FileId,
    text: &str,
    grammar: for<'t> fn(&'t token::Source<'t>) -> grammar::Parsed<Top>,
) -> (ast::File, Vec<Diagnostic>, Top) {
    if text.len() > MAX_FILE_SIZE {
        let error = Diagnostic::error(Code::Limit, format!("this file is larger than {} MiB", MAX_FILE_SIZE >> 20))
            .label(Span { file, start: 0, end: 0 }, "")
            .help("split it into modules");
        let (tree, _, top) = parse_by(file, "", grammar);
        return (tree, vec![error], top);
    }
    let (mut source, mut errors) = lexer::lex(file, text);
    errors.extend(brackets::balance(&mut source));
    let mut parsed = grammar(&source);
    if !parsed.errors.is_empty() || habits::calls_a_macro(&source) {
        errors.extend(habits::translate(&mut source));
        parsed = grammar(&source);
    }
    errors.extend(parsed.errors);

    let span = Span { file, start: 0, end: text.len() as u32 };
    let root = ast::Module::default();
    let tree = ast::File { span, shebang: source.shebang, root, comments: source.comments, nodes: parsed.nodes };
    (tree, in_order_and_bounded(errors), parsed.top)
}

fn in_order_and_bounded(mut errors: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let place = |error: &Diagnostic| error.labels.first().map(|label| label.span);
    errors.sort_by_key(place);
    if let Some(span) = errors.get(MAX_ERRORS).and_then(place) {
        errors.truncate(MAX_ERRORS);
        errors.push(
            Diagnostic::error(Code::Limit, format!("this file has more than {MAX_ERRORS} syntax errors"))
                .label(span, "those from here on are not shown")
                .help("check that it is Dino source"),
        );
    }
    errors
}

fn syntax_error(span: Span, message: impl Into<String>, label: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::Syntax, message).label(span, label)
}

fn nesting_error(span: Span) -> Diagnostic {
    Diagnostic::error(Code::Limit, format!("this is nested more than {MAX_NESTING} deep"))
        .label(span, "the limit is passed here")
        .help("give the inner parts names of their own, with `let`, `fn` or `type`")
}

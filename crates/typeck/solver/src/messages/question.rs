//! Saying that what a `?` returns is not what its function gives.

use dino_diagnostics::{Code, Diagnostic, Span};
use dino_types::Term;

use crate::messages::clues::Leaves;
use crate::{Solver, messages};

/// For a mismatch between two results of one function, if one of them comes from a `?`.
pub fn mismatch(solver: &Solver, found: Term, expected: Term, span: Span, because: Option<Span>) -> Option<Diagnostic> {
    let is_result = |ty: Term| solver.store.head(solver.store.resolve(ty)) == Some(solver.lang.result);
    let question_at = |span: Span| Some((span, *solver.clues.questions.get(&span)?));
    let ((question, leaves), returned, other) = match question_at(span) {
        Some(here) if solver.store.resolve(found) == Term::NIL || is_result(found) && !is_result(expected) => {
            (here, found, expected)
        }
        _ if is_result(expected) && !is_result(found) => {
            ([because, solver.store.origin(expected)].into_iter().flatten().find_map(question_at)?, expected, found)
        }
        _ => return None,
    };
    let what = if leaves == Leaves::Closure { "closure" } else { "function" };
    let (gives, other_name) = (if is_result(returned) { "an error" } else { "nil" }, solver.spell(other));
    let help = match () {
        () if !is_result(returned) && is_result(other) => "turn the nil into an error: `value ?? return Err(why)`".to_owned(),
        () if !is_result(returned) => format!("write `!` or `?? fallback` in its place, or let the {what} give `{other_name}?`"),
        () if leaves == Leaves::Closure => {
            "`?` returns from the closure, not from the function around it: write a `for` loop, or leave the `?` out of \
             the closure and write `.iter().map(…).try_to_list()?`"
                .to_owned()
        }
        () if solver.store.resolve(other) == Term::UNIT => "end the function with `Ok(())`, or write `!` for `?`".to_owned(),
        () => "have the function give a `Result`, with its value in `Ok(…)`, or write `!` for `?`".to_owned(),
    };
    let message = format!("`?` returns {gives} from a {what} that gives `{other_name}`");
    let diagnostic =
        Diagnostic::error(Code::TypeMismatch, message).label(question, format!("this returns {gives}")).help(help);
    let elsewhere = if question == span { because.or(solver.store.origin(expected)) } else { Some(span) };
    Some(messages::with_origin(diagnostic, elsewhere, format!("the {what} gives `{other_name}` because of this")))
}

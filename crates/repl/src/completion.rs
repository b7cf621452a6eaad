//! What Tab offers: commands, the names in scope, what follows a path, and the fields and methods of a value.

use dino_arena::Name;
use dino_diagnostics::FileId;
use dino_nir::Names;
use dino_syntax::ast::{ExprKind, StatementKind};
use dino_syntax::typing::{before_dot, is_in_word, path_prefix, split_last_word};
use dino_typeck::Selection;

use crate::command;
use crate::scope::{Lifetime, Scope};
use crate::steps::{self, Entry, Step};

/// How far back from a `.` its receiver may start, which bounds the parses that look for it.
const MAX_RECEIVER_CHARACTERS: usize = 400;

/// Where the word that ends `text` starts, and the words that could stand there, sorted.
pub fn complete(scope: &Scope, text: &str) -> (usize, Vec<String>) {
    let (before, mut typed) = split_last_word(text);
    let mut words = if before.trim_start() == ":" {
        typed = text.trim_start();
        command::NAMES.map(Name::from).to_vec()
    } else if let Some(before) = before_dot(before) {
        let after_command = before.trim_start().strip_prefix(':').and_then(|it| it.split_once(char::is_whitespace));
        receiver(after_command.map_or(before, |(_, code)| code))
            .and_then(|receiver| members(scope, receiver))
            .unwrap_or_default()
    } else {
        names(scope, &path_prefix(before))
    };
    // A half-typed text has errors, which are not the next entry's.
    _ = scope.take_errors();
    words.retain(|word| word.starts_with(typed));
    words.sort_unstable();
    words.dedup();
    (text.len() - typed.len(), words.iter().map(Name::to_string).collect())
}

fn names(scope: &Scope, prefix: &[Name]) -> Vec<Name> {
    let keywords = dino_syntax::KEYWORDS.iter().filter(|_| prefix.is_empty()).map(|&word| Name::from(word));
    let names = scope.resolver.names_at(scope.module, 0, prefix).into_iter().map(|(name, _)| name);
    names.filter(|name| name.chars().all(is_in_word)).chain(keywords).collect()
}

/// The longest end of `text` that a `.` would apply to as a whole.
fn receiver(text: &str) -> Option<&str> {
    let starts = text.char_indices().rev().take(MAX_RECEIVER_CHARACTERS).map(|(start, _)| start);
    let is_receiver = |candidate: &&str| {
        let (ast, statements, errors) = dino_syntax::parse_entry(FileId(0), &format!("{candidate}.field"));
        let [statement] = &statements[..] else { return false };
        let StatementKind::Expr { expr, .. } = statement.kind else { return false };
        errors.is_empty() && matches!(ast[expr].kind, ExprKind::Field { .. })
    };
    starts.filter(|&start| !text[..start].ends_with(is_in_word)).map(|start| &text[start..]).filter(is_receiver).last()
}

fn members(scope: &Scope, receiver: &str) -> Option<Vec<Name>> {
    let file = scope.prompt.add_text("<completion>".to_owned(), receiver.to_owned());
    let Entry { ast, steps } = steps::parse(file, receiver).ok()?;
    let [Step::Expression(item)] = steps[..] else { return None };
    let checked = scope.check(&ast, &[item], Lifetime::Passing).ok()?;
    let global = checked.items()[0];
    let selections = scope.queries.selections(global, scope.resolver.body(global).value);
    scope.discard(checked);
    Some(selections?.into_iter().map(|(Selection::Field(name, _) | Selection::Method(name, _))| name).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_receiver_is_what_the_dot_binds_to() {
        assert_eq!(receiver("1 + f(a, b).c").map(str::trim), Some("f(a, b).c"));
        assert_eq!(receiver("let n = g(\"a (\"").map(str::trim), Some("\"a (\""));
        assert_eq!(receiver("for x in [1, 2]").map(str::trim), Some("[1, 2]"));
        assert_eq!(receiver("1 +"), None);
    }
}

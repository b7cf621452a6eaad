//! Entries from a person: line editing, history and completion.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use dino_diagnostics::Diagnostic;
use dino_syntax::Continuation;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{CompletionType, Config, Context, Editor, Helper};

use crate::session::{Outcome, Session, print};
use crate::{command, completion, unreadable_input};

const PROMPT: &str = "dino> ";
const HISTORY_ENTRIES: usize = 1_000;

/// A history that cannot be read or written is no reason to stop.
pub fn converse(session: &Session, history: Option<PathBuf>) -> Result<(), Diagnostic> {
    let config = Config::builder().completion_type(CompletionType::List).auto_add_history(true);
    let config = config.max_history_size(HISTORY_ENTRIES).map_err(unreadable_input)?.build();
    let mut editor = Editor::<_, FileHistory>::with_config(config).map_err(unreadable_input)?;
    editor.set_helper(Some(Assistant(session)));
    if let Some(file) = &history {
        _ = file.parent().map(std::fs::create_dir_all);
        _ = editor.load_history(file);
    }
    session.catch_interruptions();
    print(&format!("Dino {}. Enter `:help` for help.\n", env!("CARGO_PKG_VERSION")));
    loop {
        let entry = match editor.readline(PROMPT) {
            Ok(entry) => entry,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                session.report(vec![unreadable_input("it is not UTF-8")]);
                continue;
            }
            Err(error) => return Err(unreadable_input(error)),
        };
        // Now, since the entry may end the process.
        _ = history.as_ref().map(|file| editor.append_history(file));
        if session.answer(&entry) == Outcome::Quit {
            return Ok(());
        }
        // The prompt erases its line. A line of spaces wraps only if the output has left something there.
        if let Some((columns, _)) = editor.dimensions().filter(|_| io::stdout().is_terminal()) {
            print(&(" ".repeat(columns.into()) + "\r"));
        }
    }
}

struct Assistant<'s, 'a>(&'s Session<'a>);

impl Validator for Assistant<'_, '_> {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let goes_on = command::goes_on(context.input(), &mut Continuation::default());
        Ok(if goes_on { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}

impl Completer for Assistant<'_, '_> {
    type Candidate = String;

    fn complete(&self, entry: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        Ok(completion::complete(&self.0.scope, &entry[..cursor]))
    }
}

impl Hinter for Assistant<'_, '_> {
    type Hint = String;
}

impl Highlighter for Assistant<'_, '_> {}

impl Helper for Assistant<'_, '_> {}

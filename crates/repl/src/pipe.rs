//! Entries from a pipe or a file: no prompts, and each is answered as soon as it is whole.

use std::io::BufRead;

use dino_diagnostics::Diagnostic;
use dino_syntax::Continuation;

use crate::session::{Outcome, Session};
use crate::{command, unreadable_input};

/// Tells whether every entry succeeded.
pub fn read(session: &Session, input: impl BufRead) -> Result<bool, Diagnostic> {
    let (mut entry, mut continuation, mut succeeded) = (String::new(), Continuation::default(), true);
    for (index, line) in input.lines().enumerate() {
        let line = line.map_err(|error| unreadable_input(format_args!("line {}: {error}", index + 1)))?;
        entry += if index == 0 { line.trim_start_matches('\u{feff}') } else { &line };
        if command::goes_on(&entry, &mut continuation) {
            entry.push('\n');
            continue;
        }
        continuation = Continuation::default();
        match session.answer(&std::mem::take(&mut entry)) {
            Outcome::Succeeded => {}
            Outcome::Failed => succeeded = false,
            Outcome::Quit => break,
        }
    }
    Ok(session.answer(entry.trim_end()) != Outcome::Failed && succeeded)
}

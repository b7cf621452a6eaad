//! What an entry asks for: code, or a command that starts with `:`.

use dino_diagnostics::{Code, Diagnostic, closest};
use dino_syntax::Continuation;

pub const NAMES: [&str; 3] = [":help", ":quit", ":type"];

pub const HELP: &str = "\
Enter expressions, statements and items. A `;` at the end hides the value.
  :type EXPR   show the type, and run nothing
  :{ … :}      take the lines between as one entry, such as functions that call each other
  :help        show this
  :quit        leave, as Ctrl-D does
Tab completes a name. Ctrl-C drops the entry, or stops the code that runs.
";

#[derive(Debug, PartialEq, Eq)]
pub enum Command<'a> {
    Run(&'a str),
    Type(&'a str),
    Help,
    Quit,
}

impl<'a> Command<'a> {
    /// A command may be cut down to any start of its name.
    pub fn parse(entry: &'a str) -> Result<Self, Diagnostic> {
        let trimmed = entry.trim();
        if let Some(group) = trimmed.strip_prefix(":{") {
            let code =
                group.strip_suffix(":}").ok_or_else(|| mistake("this `:{` is never closed", "end it with `:}`"))?;
            return Ok(Self::Run(code));
        }
        if !trimmed.starts_with(':') {
            return Ok(Self::Run(entry));
        }
        let (word, rest) = trimmed.split_once(char::is_whitespace).unwrap_or((trimmed, ""));
        match (NAMES.into_iter().find(|name| word != ":" && name.starts_with(word)), rest.trim_start()) {
            (Some(":type"), "") => Err(mistake("`:type` needs an expression", "write one after it: `:type 1 + 2`")),
            (Some(":type"), expression) => Ok(Self::Type(expression)),
            (Some(":help"), _) => Ok(Self::Help),
            (Some(_), _) => Ok(Self::Quit),
            (None, _) => {
                let help =
                    closest(word, NAMES).map_or("`:help` lists them".to_owned(), |it| format!("did you mean `{it}`?"));
                Err(mistake(&format!("there is no command `{}`", word.escape_debug()), &help))
            }
        }
    }
}

/// Whether an entry, given without its last line end, goes on in the next line.
pub fn goes_on(entry: &str, continuation: &mut Continuation) -> bool {
    if entry.trim_start().starts_with(":{") {
        return !entry.trim_end().ends_with(":}");
    }
    match Command::parse(entry) {
        Ok(Command::Run(code)) => continuation.is_needed(code),
        Ok(Command::Type(code)) => continuation.is_needed(&entry[entry.trim_end().len() - code.len()..]),
        _ => false,
    }
}

fn mistake(message: &str, help: &str) -> Diagnostic {
    Diagnostic::error(Code::Syntax, message).help(help)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_can_be_shortened() {
        assert_eq!(Command::parse(" :t  1 + 2 "), Ok(Command::Type("1 + 2")));
        assert_eq!(Command::parse(":q"), Ok(Command::Quit));
        assert_eq!(Command::parse(":{ a\nb :}"), Ok(Command::Run(" a\nb ")));
        assert_eq!(Command::parse(":hepl").unwrap_err().help.unwrap(), "did you mean `:help`?");
        assert!(Command::parse(":").is_err());
    }

    #[test]
    fn a_group_and_the_expression_of_a_command_go_on() {
        let goes_on = |entry| goes_on(entry, &mut Continuation::default());
        assert!(goes_on(":{\nfn f() {}") && !goes_on(":{\nfn f() {\n:}"));
        assert!(goes_on(":type [1,") && goes_on(":type 1 +") && !goes_on(":type 1 +\n"));
        assert!(!goes_on(":help ("));
    }
}

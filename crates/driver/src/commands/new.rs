//! `dinoc new`.

use std::path::Path;

use dino_diagnostics::{Code, Diagnostic};

use super::Context;
use crate::builtins;
use crate::cli::NewArgs;
use crate::output::{self, Mode};
use crate::project::{LIBRARY_ROOT, PROGRAM_ROOT, manifest};
use crate::report::{Report, Result, shown};

const PROGRAM: &str = r#"fn main() { print(greeting("world")); }

fn greeting(name) { "Hello, ${name}!" }

#[test]
fn greets_by_name() { assert_eq(greeting("Dino"), "Hello, Dino!"); }
"#;

const LIBRARY: &str = r#"/// The sum of two numbers, or two strings or lists joined.
pub fn add(a, b) { a + b }

#[test]
fn adds_numbers() { assert_eq(add(2, 2), 4); }
"#;

impl Context {
    pub(super) fn new_package(&self, args: &NewArgs) -> Result<()> {
        let name = name_of(args)?;
        if args.path.symlink_metadata().is_ok() && !is_empty_folder(&args.path) {
            let error = Diagnostic::error(Code::Io, format!("`{}` exists already", shown(&args.path)));
            return Err(error.help("name a folder that is new or empty").into());
        }
        let (kind, root, source) =
            if args.lib { ("library", LIBRARY_ROOT, LIBRARY) } else { ("program", PROGRAM_ROOT, PROGRAM) };
        let manifest = format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\n\n[dependencies]\n");
        for (file, text) in
            [(&*format!("src/{root}"), source), (".gitignore", "/target\n"), (manifest::FILE_NAME, &manifest)]
        {
            output::write(&args.path.join(file), text.as_bytes(), Mode::Data)?;
        }
        self.terminal.progress("Created", format_args!("the {kind} `{name}` in `{}`", shown(&args.path)));
        Ok(())
    }
}

/// One that the package's tests and dependents can call it by.
fn name_of(args: &NewArgs) -> Result<String> {
    let folder = args.path.canonicalize().unwrap_or_else(|_| args.path.clone());
    let last_part = args.path.file_name().or(folder.file_name()).unwrap_or_default();
    let name = args.name.clone().unwrap_or_else(|| last_part.to_string_lossy().into_owned());
    let why = if !manifest::is_package_name(&name) {
        "use letters, digits, `_` and `-`, and start with a letter"
    } else if builtins::NAMES.contains(&name.as_str()) || !manifest::is_key(&manifest::key_for(&name)) {
        "the language has a use for that word"
    } else {
        return Ok(name);
    };
    let error = Diagnostic::error(Code::Manifest, format!("`{}` cannot be a package's name", name.escape_debug()));
    Err(Report::command_line(error.help(format!("{why}; `--name` gives the package another name than its folder"))))
}

fn is_empty_folder(path: &Path) -> bool {
    path.read_dir().is_ok_and(|mut entries| entries.all(|entry| entry.is_ok_and(|entry| entry.file_name() == ".git")))
}

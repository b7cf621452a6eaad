//! Diagnostics together with the files that they point into.

use std::io;
use std::path::Path;

use dino_diagnostics::{Code, Diagnostic, SourceMap};

pub type Result<T, E = Report> = std::result::Result<T, E>;

#[derive(Debug)]
pub struct Report {
    pub diagnostics: Vec<Diagnostic>,
    pub sources: SourceMap,
    pub blame: Blame,
}

/// What the user has to change, which decides the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    Project,
    CommandLine,
}

impl Report {
    pub fn new(mut diagnostics: Vec<Diagnostic>, sources: SourceMap) -> Self {
        dino_diagnostics::sort_and_deduplicate(&mut diagnostics, &sources);
        Self { diagnostics, sources, blame: Blame::Project }
    }

    pub fn command_line(diagnostic: Diagnostic) -> Self {
        Self { blame: Blame::CommandLine, ..diagnostic.into() }
    }

    pub fn followed_by(mut self, later: Report) -> Self {
        let offset = self.sources.len() as u32;
        later.sources.values().for_each(|file| _ = self.sources.alloc(file.clone()));
        for mut diagnostic in later.diagnostics {
            let labels = diagnostic.labels.iter_mut().map(|label| &mut label.span);
            labels.chain(diagnostic.fix.as_mut().map(|fix| &mut fix.span)).for_each(|span| span.file.0 += offset);
            self.diagnostics.push(diagnostic);
        }
        self
    }

    pub fn unless_errors(self) -> Result<Self> {
        if self.has_errors() { Err(self) } else { Ok(self) }
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

impl From<Diagnostic> for Report {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::new(vec![diagnostic], SourceMap::new())
    }
}

/// "cannot `action` `path`", and why.
pub fn io_error(action: &str, path: &Path, error: &io::Error) -> Diagnostic {
    let cause = error.to_string();
    let cause = cause.split(" (os error").next().unwrap_or_default().to_lowercase();
    Diagnostic::error(Code::Io, format!("cannot {action} `{}`: {cause}", shown(path)))
}

/// A path as the user would type it here.
pub fn shown(path: &Path) -> String {
    let relative = std::env::current_dir().ok().and_then(|here| pathdiff::diff_paths(path, here));
    let length = |path: &Path| path.as_os_str().len();
    match relative.filter(|relative| length(relative) < length(path)) {
        Some(relative) if length(&relative) == 0 => ".".to_owned(),
        Some(relative) => relative.display().to_string(),
        None => path.display().to_string(),
    }
}

//! What `dinoc` writes to standard output and error.
//!
//! A reader that has gone away is no reason to stop or to fail, so a closed pipe is ignored.

use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::Path;

use dino_diagnostics::{Colors, Renderer, Severity};

use crate::report::{Report, Result, io_error};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum MessageFormat {
    /// With excerpts of the source, on standard error
    #[default]
    Human,
    /// One object a line, on standard output
    Json,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Shown,
    Hidden,
}

#[derive(Clone, Copy)]
pub struct Terminal {
    format: MessageFormat,
    progress: Progress,
    colors: Colors,
}

impl Terminal {
    pub fn new(format: MessageFormat, progress: Progress) -> Self {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        let colors = if io::stderr().is_terminal() && !is_set("NO_COLOR") { Colors::Ansi } else { Colors::Plain };
        Self { format, progress, colors }
    }

    pub fn without_progress(self) -> Self {
        Self { progress: Progress::Hidden, ..self }
    }

    pub fn shows_progress(&self) -> bool {
        self.progress == Progress::Shown
    }

    pub fn progress(&self, verb: &str, subject: impl Display) {
        match (self.progress, self.colors) {
            (Progress::Hidden, _) => {}
            (Progress::Shown, Colors::Ansi) => self.note(format_args!("\x1b[1;32m{verb:>12}\x1b[0m {subject}\n")),
            (Progress::Shown, Colors::Plain) => self.note(format_args!("{verb:>12} {subject}\n")),
        }
    }

    pub fn report(&self, report: &Report) {
        let mut renderer = Renderer::new(&report.sources, self.colors);
        for diagnostic in &report.diagnostics {
            match self.format {
                MessageFormat::Json => _ = self.print(&(dino_diagnostics::to_json(diagnostic, &report.sources) + "\n")),
                MessageFormat::Human => self.note(renderer.render(diagnostic) + "\n"),
            }
        }
        if self.format == MessageFormat::Human && report.diagnostics.len() > 1 {
            self.note(summary(report) + "\n");
        }
    }

    /// To standard output.
    pub fn print(&self, text: &str) -> Result<()> {
        let mut out = io::stdout().lock();
        match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(io_error("write to", Path::new("standard output"), &error).into())
            }
            _ => Ok(()),
        }
    }

    /// To standard error.
    pub fn note(&self, text: impl Display) {
        _ = io::stderr().write_all(text.to_string().as_bytes());
    }
}

/// "2 errors, 1 warning"
fn summary(report: &Report) -> String {
    let count = |severity: Severity| match report.diagnostics.iter().filter(|it| it.severity == severity).count() {
        0 => None,
        1 => Some(format!("1 {}", severity.name())),
        many => Some(format!("{many} {}s", severity.name())),
    };
    [Severity::Error, Severity::Warning].into_iter().filter_map(count).collect::<Vec<_>>().join(", ")
}

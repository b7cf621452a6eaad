//! From a document to text, with the file's own line ends and no spaces before them.

use std::convert::Infallible;

use pretty::{Render, RenderAnnotated};

use crate::WIDTH;
use crate::layout::Doc;

/// What is written in place of the document that it annotates.
#[derive(Clone, Copy)]
pub enum Mark<'a> {
    Verbatim(&'a str),
    /// A comment that ends its line, and the column where it starts if the code leaves room.
    Remark {
        text: &'a str,
        column: Option<usize>,
    },
    Padding,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LineEnd {
    Lf,
    CrLf,
}

impl LineEnd {
    pub fn of(text: &str) -> Self {
        if text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { Self::CrLf } else { Self::Lf }
    }
}

pub fn write(doc: Doc, line_end: LineEnd) -> String {
    let mut writer = Writer { out: String::new(), line_end, settled: 0, is_in_mark: false };
    let Ok(()) = doc.inner.render_raw(WIDTH, &mut writer);
    writer.out
}

struct Writer {
    out: String,
    line_end: LineEnd,
    /// Spaces before this position are the user's text.
    settled: usize,
    is_in_mark: bool,
}

impl Writer {
    fn end_line(&mut self) {
        // A bare `\n` would make a line end of a carriage return that is text.
        let is_crlf = self.line_end == LineEnd::CrLf || self.out.ends_with('\r');
        self.out.push_str(if is_crlf { "\r\n" } else { "\n" });
    }

    fn pad(&mut self) {
        if !self.out.is_empty() && !self.out.ends_with([' ', '\n', '(', '[']) {
            self.out.push(' ');
        }
    }

    fn verbatim(&mut self, text: &str) {
        for (index, line) in text.lines().enumerate() {
            if index > 0 {
                self.end_line();
            }
            self.out.push_str(line);
        }
        self.settled = self.out.len();
    }

    fn remark(&mut self, text: &str, column: Option<usize>) {
        let line = self.out.rsplit('\n').next().unwrap_or_default();
        if !line.trim_start().is_empty() {
            let least = usize::from(!line.ends_with(' '));
            let spaces = column.map_or(0, |column| column.saturating_sub(line.chars().count()));
            self.out.extend(std::iter::repeat_n(' ', spaces.max(least)));
        }
        self.verbatim(text);
    }
}

impl Render for Writer {
    type Error = Infallible;

    fn write_str(&mut self, text: &str) -> Result<usize, Infallible> {
        match text {
            _ if self.is_in_mark => {}
            // A file starts with no blank line.
            "\n" if self.out.is_empty() => {}
            "\n" => {
                self.out.truncate(self.out.trim_end_matches(' ').len().max(self.settled));
                self.end_line();
            }
            _ => self.out.push_str(text),
        }
        Ok(text.len())
    }

    fn fail_doc(&self) -> Infallible {
        unreachable!("a group that holds a forced break is never flat")
    }
}

impl<'d> RenderAnnotated<'d, Mark<'_>> for Writer {
    fn push_annotation(&mut self, mark: &'d Mark) -> Result<(), Infallible> {
        match *mark {
            Mark::Verbatim(text) => self.verbatim(text),
            Mark::Remark { text, column } => self.remark(text, column),
            Mark::Padding => self.pad(),
        }
        self.is_in_mark = true;
        Ok(())
    }

    fn pop_annotation(&mut self) -> Result<(), Infallible> {
        self.is_in_mark = false;
        Ok(())
    }
}

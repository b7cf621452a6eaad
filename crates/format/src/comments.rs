//! Comments and blank lines. Every comment stays between the same two tokens, separators and operators aside.

use crate::cursor::Comment;
use crate::layout::Doc;
use crate::printer::Printer;

/// Where a gap is, which decides the blank lines that it keeps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    /// After an opening bracket, or inside an expression: none before the first thing in it.
    Tight,
    /// Between statements, items or elements.
    Loose,
}

impl<'a> Printer<'a> {
    /// A place where the line may break: the comments there and then `line`, which breaks if there are any.
    pub fn gap(&mut self, gap: Gap, line: Doc<'a>) -> Doc<'a> {
        let count = self.cursor.comments_above();
        let comments = self.comment_lines(count, gap);
        let blank = (gap == Gap::Loose || count > 0) && self.cursor.is_after_blank_line();
        let line = if blank || count > 0 { self.line_break(blank) } else { line };
        self.layout.join(&[comments, line])
    }

    /// The comments before a closing bracket or the end of the file. A line of the same group must follow them.
    pub fn last_comments(&mut self, gap: Gap) -> Doc<'a> {
        let count = if self.cursor.comments_above() > 0 { usize::MAX } else { 0 };
        lay!(self, self.comment_lines(count, gap), self.comments_in_line())
    }

    /// The `/* … */` comments that follow the last token on its line, and belong to it.
    pub fn comments_after_token(&mut self) -> Doc<'a> {
        self.comments_while(|comment| !comment.starts_line && !comment.ends_line)
    }

    /// The next token, after the comments that no gap has taken. If they end the line, it is indented on the next.
    pub fn after_comments(&mut self, token: impl FnOnce(&mut Self) -> Doc<'a>) -> Doc<'a> {
        if self.cursor.comment().is_none() {
            return token(self);
        }
        let (layout, above) = (self.layout, self.gap(Gap::Tight, self.layout.nothing()));
        let beside = self.comments_in_line();
        let is_closed_up = [",", ";", ")", "]"].iter().any(|token| self.cursor.is_at(token));
        let space = (!beside.is_empty() && !is_closed_up).then_some(" ");
        let doc = lay!(self, above, beside, space, token(self));
        if above.is_empty() { doc } else { layout.indent(doc) }
    }

    /// A space and the value that follows `=` or `=>`, which is indented as a whole if comments stand above it.
    pub fn value(&mut self, value: impl FnOnce(&mut Self) -> Doc<'a>) -> Doc<'a> {
        let gap = self.gap(Gap::Tight, self.layout.text(" "));
        let doc = lay!(self, gap, value(self));
        if gap.must_break() { self.layout.indent(doc) } else { doc }
    }

    /// Passes a `,` or `;` that the layout drops or writes anew. It stays in place, and is given, only if a
    /// documentation comment before it would otherwise come to describe what follows.
    pub fn separator(&mut self, separator: &'static str) -> Option<Doc<'a>> {
        if self.cursor.is_at(separator) && self.cursor.has_waiting_docs() {
            return Some(lay!(self, separator));
        }
        self.cursor.skip(separator);
        None
    }

    fn comments_in_line(&mut self) -> Doc<'a> {
        self.comments_while(|_| true)
    }

    fn comments_while(&mut self, wanted: impl Fn(&Comment) -> bool) -> Doc<'a> {
        let mut docs = Vec::new();
        while let Some(comment) = self.cursor.comment().filter(&wanted) {
            self.cursor.take_comment();
            docs.extend([self.layout.padding(), self.layout.verbatim(comment.text)]);
        }
        self.layout.join(&docs)
    }

    /// Up to `count` comments, each on a new line if it was written on one.
    fn comment_lines(&mut self, count: usize, gap: Gap) -> Doc<'a> {
        let mut docs = Vec::new();
        let mut has_line_ended = false;
        for index in 0..count {
            let Some(comment) = self.cursor.take_comment() else { break };
            let starts_line = comment.starts_line || has_line_ended;
            if starts_line {
                docs.push(self.line_break(comment.after_blank_line && (index > 0 || gap == Gap::Loose)));
            }
            has_line_ended = comment.ends_line;
            if comment.ends_line {
                let column = if starts_line { None } else { self.cursor.aligned_column(comment) };
                docs.push(self.layout.remark(comment.text, column));
            } else {
                docs.extend([self.layout.padding(), self.layout.verbatim(comment.text)]);
            }
        }
        self.layout.join(&docs)
    }

    fn line_break(&self, blank: bool) -> Doc<'a> {
        let line = self.layout.hard_line();
        if blank { self.layout.join(&[line, line]) } else { line }
    }
}

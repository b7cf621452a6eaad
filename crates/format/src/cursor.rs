//! A position in the source text, and the comments that have been passed and not yet taken.

use dino_diagnostics::Span;
use dino_syntax::ast::{self, CommentKind};

pub struct Cursor<'t> {
    text: &'t str,
    comments: &'t [ast::Comment],
    /// Where the last token ends.
    end: usize,
    /// Where the next token starts.
    next: usize,
    /// `comments[taken..passed]` stand before the next token and wait to be taken.
    taken: usize,
    passed: usize,
}

/// A comment, and how it stands among the lines.
#[derive(Clone, Copy)]
pub struct Comment<'t> {
    pub text: &'t str,
    pub starts_line: bool,
    pub ends_line: bool,
    pub after_blank_line: bool,
    start: usize,
}

impl<'t> Cursor<'t> {
    pub fn new(text: &'t str, comments: &'t [ast::Comment], start: usize) -> Self {
        let mut cursor = Self { text, comments, end: start, next: start, taken: 0, passed: 0 };
        cursor.move_to(start);
        cursor
    }

    pub fn is_at(&self, token: &str) -> bool {
        self.text[self.next..].starts_with(token)
    }

    /// Passes `token` if it is next. The comments before it go on waiting.
    pub fn skip(&mut self, token: &str) -> bool {
        let found = self.is_at(token);
        if found {
            self.move_to(self.next + token.len());
        }
        found
    }

    /// Passes a name or a literal, with any comments inside it, and gives its text.
    pub fn skip_span(&mut self, span: Span) -> &'t str {
        self.passed += self.comments[self.passed..].iter().take_while(|it| it.span.start < span.end).count();
        self.taken = self.passed;
        self.move_to(span.end as usize);
        self.slice(span)
    }

    /// Whether the last token and the next stand apart, and would be read as something else if they touched.
    pub fn must_stay_apart(&self) -> bool {
        let (last, next) = (self.text[..self.end].bytes().next_back(), self.text[self.next..].bytes().next());
        self.end < self.next && last == next && matches!(next, Some(b'?' | b'.' | b'-' | b'+'))
    }

    /// Whether a blank line stands before the next comment or token.
    pub fn is_after_blank_line(&self) -> bool {
        self.comment().map_or_else(|| self.line_ends_before(self.next) > 1, |comment| comment.after_blank_line)
    }

    /// Whether `span` lies on one line, and a `//` comment follows it there.
    pub fn is_remarked_on(&self, span: Span) -> bool {
        let after = self.text[span.end as usize..].trim_start_matches([' ', '\t', ',']);
        after.starts_with("//") && !self.spans_lines(span)
    }

    pub fn spans_lines(&self, span: Span) -> bool {
        self.slice(span).contains('\n')
    }

    /// The part of `span` from the next token on.
    pub fn rest_of(&self, span: Span) -> Span {
        Span { start: span.end.min(self.next as u32), ..span }
    }

    pub fn has_waiting_docs(&self) -> bool {
        self.waiting().iter().any(|it| matches!(it.kind, CommentKind::OuterDoc | CommentKind::InnerDoc))
    }

    /// The first comment that waits.
    pub fn comment(&self) -> Option<Comment<'t>> {
        self.waiting().first().map(|comment| self.describe(comment))
    }

    /// How many comments wait, up to the last one that ends its line.
    pub fn comments_above(&self) -> usize {
        self.waiting().iter().rposition(|comment| self.describe(comment).ends_line).map_or(0, |last| last + 1)
    }

    pub fn take_comment(&mut self) -> Option<Comment<'t>> {
        let comment = self.comment()?;
        self.taken += 1;
        Some(comment)
    }

    /// The column of a comment that was set off by more than a space.
    pub fn aligned_column(&self, comment: Comment) -> Option<usize> {
        let before = &self.text[..comment.start];
        let line = || before.rsplit(['\n', '\u{feff}']).next().unwrap_or_default();
        before.ends_with("  ").then(|| line().chars().count())
    }

    fn waiting(&self) -> &'t [ast::Comment] {
        &self.comments[self.taken..self.passed]
    }

    fn describe(&self, comment: &ast::Comment) -> Comment<'t> {
        let (start, end) = (comment.span.start as usize, comment.span.end as usize);
        let (line_ends, after) = (self.line_ends_before(start), &self.text[end..]);
        let space_after = &after[..after.len() - after.trim_start().len()];
        Comment {
            text: self.slice(comment.span),
            starts_line: line_ends > 0,
            ends_line: space_after.contains('\n') || space_after.len() == after.len(),
            after_blank_line: line_ends > 1,
            start,
        }
    }

    fn line_ends_before(&self, position: usize) -> usize {
        let before = &self.text[..position];
        before[before.trim_end().len()..].matches('\n').count()
    }

    fn move_to(&mut self, end: usize) {
        (self.end, self.next) = (end, end);
        loop {
            self.next = self.text.len() - self.text[self.next..].trim_start().len();
            match self.comments.get(self.passed) {
                Some(comment) if comment.span.start as usize == self.next => self.next = comment.span.end as usize,
                _ => return,
            }
            self.passed += 1;
        }
    }

    fn slice(&self, span: Span) -> &'t str {
        &self.text[span.start as usize..span.end as usize]
    }
}

//! The state of the walk, and the parts that layouts are written in.

use dino_arena::deep;
use dino_diagnostics::Span;
use dino_syntax::ast::*;

use crate::control::Body;
use crate::cursor::Cursor;
use crate::layout::{Doc, Layout};
use crate::writer::{self, LineEnd};

/// Joins [`Part`]s, which must come in the order of the source.
macro_rules! lay {
    ($printer:expr, $($part:expr),+ $(,)?) => {{
        let parts = [$({
            let part = $part;
            $crate::printer::Part::lay(part, $printer)
        }),+];
        $printer.layout.join(&parts)
    }};
}

/// Lays out a file that has no syntax errors.
pub fn lay_out(file: &File, text: &str) -> String {
    let mark = if text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let start = file.shebang.map_or(mark.len(), |line| line.end as usize);
    let arena = pretty::Arena::new();
    let cursor = Cursor::new(text, &file.comments, start);
    let mut printer = Printer { file, cursor, layout: Layout(&arena), is_remarked: false };
    let doc = printer.source_file(&text[mark.len()..start]);
    mark.to_owned() + &writer::write(doc, LineEnd::of(text))
}

pub struct Printer<'a> {
    pub file: &'a File,
    pub cursor: Cursor<'a>,
    pub layout: Layout<'a>,
    /// This code was written on one line with a comment at its end, and stays beside that comment if it fits.
    is_remarked: bool,
}

impl<'a> Printer<'a> {
    /// Lays out the statement, item or arm at `span`.
    pub fn line_of_code(&mut self, span: Span, lay: impl FnOnce(&mut Self) -> Doc<'a>) -> Doc<'a> {
        let outer = self.is_remarked;
        self.is_remarked = outer || self.cursor.is_remarked_on(span);
        let doc = deep(|| lay(self));
        self.is_remarked = outer;
        doc
    }

    /// Breaks its group because the style says so, however short that is.
    pub fn style_break(&self) -> Doc<'a> {
        if self.is_remarked { self.layout.nothing() } else { self.layout.force_break() }
    }

    pub fn each<T>(
        &mut self,
        parts: impl IntoIterator<Item = T>,
        mut lay: impl FnMut(&mut Self, T) -> Doc<'a>,
    ) -> Doc<'a> {
        let docs: Vec<_> = parts.into_iter().map(|part| lay(self, part)).collect();
        self.layout.join(&docs)
    }

    fn token(&mut self, token: &'a str) -> Doc<'a> {
        let apart = if self.cursor.must_stay_apart() { self.layout.padding() } else { self.layout.nothing() };
        let doc = self.after_comments(|printer| {
            printer.cursor.skip(token);
            printer.layout.text(token)
        });
        self.layout.join(&[apart, doc])
    }
}

/// A piece of a layout. Laying it out moves the cursor past its text.
pub trait Part<'a> {
    fn lay(self, printer: &mut Printer<'a>) -> Doc<'a>;
}

/// The next token, with any space that is written before and after it here.
impl<'a> Part<'a> for &'static str {
    fn lay(self, printer: &mut Printer<'a>) -> Doc<'a> {
        let (layout, token) = (printer.layout, self.trim());
        if token.is_empty() {
            return layout.text(self);
        }
        let (before, after) = self.split_once(token).unwrap_or_default();
        layout.join(&[layout.text(before), printer.token(token), layout.text(after)])
    }
}

impl<'a, T: Part<'a>> Part<'a> for Option<T> {
    fn lay(self, printer: &mut Printer<'a>) -> Doc<'a> {
        self.map_or(printer.layout.nothing(), |part| part.lay(printer))
    }
}

impl<'a, A: Part<'a>, B: Part<'a>> Part<'a> for (A, B) {
    fn lay(self, printer: &mut Printer<'a>) -> Doc<'a> {
        lay!(printer, self.0, self.1)
    }
}

macro_rules! parts {
    ($printer:ident; $($ty:ty, $part:ident => $doc:expr;)*) => {$(
        impl<'a> Part<'a> for $ty {
            fn lay(self, $printer: &mut Printer<'a>) -> Doc<'a> {
                let $part = self;
                $doc
            }
        }
    )*};
}

impl<'a> Part<'a> for Doc<'a> {
    fn lay(self, _: &mut Printer<'a>) -> Doc<'a> {
        self
    }
}

parts! { p;
    Span, span => p.after_comments(|p| p.layout.verbatim(p.cursor.skip_span(span)));
    Ident, name => name.span.lay(p);
    ExprId, id => deep(|| p.expression(id));
    PatternId, id => deep(|| p.pattern(id));
    TypeId, id => deep(|| p.written_type(id));
    BlockId, id => p.layout.group(p.block(id, Body::Short));
    &'a Path, path => p.path(path);
}

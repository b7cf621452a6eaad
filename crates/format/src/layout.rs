//! The documents of the `pretty` crate, each with its measures, so that no choice between layouts needs backtracking.

use pretty::{Arena, DocAllocator, DocBuilder, RefDoc};

use crate::WIDTH;
use crate::writer::Mark;

const INDENT: isize = 4;

#[derive(Clone, Copy)]
pub struct Doc<'a> {
    pub inner: RefDoc<'a, Mark<'a>>,
    /// Its width on one line; `usize::MAX` if it cannot stand on one.
    pub width: usize,
    /// Its width up to the first place where it can break, if it has one.
    pub head: Option<usize>,
}

impl Doc<'_> {
    pub fn is_empty(self) -> bool {
        matches!(*self.inner, pretty::Doc::Nil)
    }

    pub fn must_break(self) -> bool {
        self.width == usize::MAX
    }
}

/// Makes documents.
#[derive(Clone, Copy)]
pub struct Layout<'a>(pub &'a Arena<'a, Mark<'a>>);

type Builder<'a> = DocBuilder<'a, Arena<'a, Mark<'a>>, Mark<'a>>;

impl<'a> Layout<'a> {
    pub fn nothing(self) -> Doc<'a> {
        measured(self.0.nil(), 0, None)
    }

    pub fn text(self, text: &'a str) -> Doc<'a> {
        let doc = self.0.text(text);
        let width = if let pretty::Doc::RenderLen(width, _) = *doc { width } else { text.len() };
        measured(doc, width, None)
    }

    /// Text that may span lines, none of which is indented or trimmed.
    pub fn verbatim(self, text: &'a str) -> Doc<'a> {
        let mut lines = text.lines();
        let first = self.text(lines.next().unwrap_or_default());
        let Some(last) = lines.next_back() else { return first };
        let outline = self.join(&[first, self.hard_line(), self.text(last)]);
        self.wrap(outline, |doc| doc.nest(isize::MIN).annotate(Mark::Verbatim(text)))
    }

    /// A comment that ends its line. It takes no room, so it never makes the code before it break.
    pub fn remark(self, text: &'a str, column: Option<usize>) -> Doc<'a> {
        self.join(&[measured(self.0.nil().annotate(Mark::Remark { text, column }), 0, None), self.force_break()])
    }

    /// A space, unless one is there already or a bracket has just opened.
    pub fn padding(self) -> Doc<'a> {
        self.wrap(self.text(" "), |doc| doc.annotate(Mark::Padding))
    }

    /// A space, or a line break if its group is broken.
    pub fn line(self) -> Doc<'a> {
        measured(self.0.line(), 1, Some(0))
    }

    /// Nothing, or a line break if its group is broken.
    pub fn soft_line(self) -> Doc<'a> {
        measured(self.0.line_(), 0, Some(0))
    }

    pub fn hard_line(self) -> Doc<'a> {
        measured(self.0.hardline(), usize::MAX, Some(0))
    }

    /// Breaks every group around it.
    pub fn force_break(self) -> Doc<'a> {
        measured(self.0.nil().flat_alt(self.0.fail()), usize::MAX, None)
    }

    pub fn if_broken(self, broken: &'a str, flat: &'a str) -> Doc<'a> {
        measured(self.0.text(broken).flat_alt(self.0.text(flat)), flat.len(), None)
    }

    /// Stands on one line if it fits, and otherwise breaks each of its own lines.
    pub fn group(self, doc: Doc<'a>) -> Doc<'a> {
        self.wrap(doc, Builder::group)
    }

    pub fn indent(self, doc: Doc<'a>) -> Doc<'a> {
        self.wrap(doc, |doc| doc.nest(INDENT))
    }

    /// Joins from the right, so that the printer reaches the first part of a long list in one step.
    pub fn join(self, parts: &[Doc<'a>]) -> Doc<'a> {
        parts.iter().rfold(self.nothing(), |rest, part| {
            let head = part.head.or(rest.head.map(|head| head.saturating_add(part.width)));
            measured(self.builder(*part).append(self.builder(rest)), part.width.saturating_add(rest.width), head)
        })
    }

    /// `start` on one line with the head of `last`, which alone breaks, if there is room for that; else `otherwise`.
    pub fn hug(self, start: Doc<'a>, last: Doc<'a>, otherwise: Doc<'a>) -> Doc<'a> {
        let Some(needed) = last.head.map(|head| head.saturating_add(start.width)).filter(|needed| *needed <= WIDTH)
        else {
            return otherwise;
        };
        let hugged = self.join(&[start, last]);
        let choice = self.0.column(move |column| if column + needed <= WIDTH { hugged.inner } else { otherwise.inner });
        measured(choice, hugged.width, Some(needed))
    }

    fn wrap(self, doc: Doc<'a>, wrap: impl FnOnce(Builder<'a>) -> Builder<'a>) -> Doc<'a> {
        Doc { inner: wrap(self.builder(doc)).into_doc(), ..doc }
    }

    fn builder(self, doc: Doc<'a>) -> Builder<'a> {
        DocBuilder(self.0, doc.inner.into())
    }
}

fn measured<'a>(doc: Builder<'a>, width: usize, head: Option<usize>) -> Doc<'a> {
    Doc { inner: doc.into_doc(), width, head }
}

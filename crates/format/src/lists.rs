//! Whatever stands between brackets: lists with commas, and runs of statements or items.

use crate::comments::Gap;
use crate::layout::Doc;
use crate::printer::Printer;

/// A list in a type or a pattern that is no wider than this leaves the breaking to the code around it.
const SHORT_LIST: usize = 50;

/// The style of a list with commas.
#[derive(Clone, Copy)]
pub struct Commas {
    open: &'static str,
    close: &'static str,
    shape: Shape,
    last_comma: LastComma,
}

/// How a list breaks when it does not fit on its line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// An element a line.
    Column,
    /// The same, and with spaces inside the brackets while it does fit.
    Padded,
    /// The same, but a short one never breaks.
    Firm,
    /// As many elements a line as fit.
    Filled,
    /// Only inside its last element, if there is room for the others before that.
    Hugging,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LastComma {
    IfBroken,
    Always,
    Never,
}

impl Commas {
    pub const PARENS: Self = Self::between("(", ")");
    pub const BRACKETS: Self = Self::between("[", "]");
    pub const BRACES: Self = Self::between("{", "}");
    pub const ANGLES: Self = Self::between("<", ">").shaped(Shape::Firm);
    pub const BARS: Self = Self::between("|", "|").shaped(Shape::Firm);

    /// Parentheses around `len` elements, which for one need a comma to be a tuple.
    pub fn tuple(len: usize) -> Self {
        if len == 1 { Self::PARENS.ending(LastComma::Always) } else { Self::PARENS }
    }

    pub const fn shaped(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    pub const fn ending(self, last_comma: LastComma) -> Self {
        Self { last_comma, ..self }
    }

    const fn between(open: &'static str, close: &'static str) -> Self {
        Self { open, close, shape: Shape::Column, last_comma: LastComma::IfBroken }
    }
}

/// An element, with the gap before it and the comma after it.
struct Element<'a> {
    gap: Doc<'a>,
    doc: Doc<'a>,
    comma: Doc<'a>,
}

impl<'a> Printer<'a> {
    pub fn list<T>(
        &mut self,
        list: Commas,
        elements: impl IntoIterator<Item = T>,
        mut lay: impl FnMut(&mut Self, T) -> Doc<'a>,
    ) -> Doc<'a> {
        let layout = self.layout;
        let edge = if list.shape == Shape::Padded { layout.line() } else { layout.soft_line() };
        let open = lay!(self, list.open);
        let (mut laid, mut elements) = (Vec::new(), elements.into_iter().peekable());
        while let Some(element) = elements.next() {
            let gap = match list.shape {
                _ if laid.is_empty() => self.gap(Gap::Tight, edge),
                Shape::Filled => layout.group(self.gap(Gap::Loose, layout.line())),
                _ => self.gap(Gap::Loose, layout.line()),
            };
            let doc = lay!(self, lay(self, element), self.comments_after_token());
            let comma = self.separator(",").unwrap_or_else(|| match (elements.peek(), list.last_comma) {
                (Some(_), _) | (None, LastComma::Always) => layout.text(","),
                (None, LastComma::IfBroken) => layout.if_broken(",", ""),
                (None, LastComma::Never) => layout.nothing(),
            });
            laid.push(Element { gap, doc, comma });
        }
        let comments = self.last_comments(if laid.is_empty() { Gap::Tight } else { Gap::Loose });
        let close = lay!(self, list.close);
        self.arrange(list, [open, comments, edge, close], &laid)
    }

    /// Braces around statements, items or arms, a line for each if the group around them is broken.
    pub fn braces<T>(
        &mut self,
        lines: impl IntoIterator<Item = T>,
        mut lay: impl FnMut(&mut Self, T) -> Doc<'a>,
    ) -> Doc<'a> {
        let layout = self.layout;
        let open = lay!(self, "{", self.stray_semicolons());
        let mut gap = Gap::Tight;
        let lines = self.each(lines, |p, line| {
            let gap = p.gap(std::mem::replace(&mut gap, Gap::Loose), layout.line());
            lay!(p, gap, lay(p, line), p.stray_semicolons())
        });
        let inside = lay!(self, lines, self.last_comments(gap));
        lay!(self, open, layout.indent(inside), (!inside.is_empty()).then(|| layout.line()), "}")
    }

    fn stray_semicolons(&mut self) -> Doc<'a> {
        let mut kept = Vec::new();
        while self.cursor.is_at(";") {
            kept.extend(self.separator(";"));
        }
        self.layout.join(&kept)
    }

    fn arrange(&self, list: Commas, [open, comments, edge, close]: [Doc<'a>; 4], elements: &[Element<'a>]) -> Doc<'a> {
        let layout = self.layout;
        let inside: Vec<_> = elements.iter().flat_map(|it| [it.gap, it.doc, it.comma]).chain([comments]).collect();
        let edge = if elements.is_empty() && !comments.must_break() { layout.nothing() } else { edge };
        let column = layout.group(layout.join(&[open, layout.indent(layout.join(&inside)), edge, close]));
        let Some((last, others)) = elements.split_last() else { return column };
        let has_breaks =
            comments.must_break() || elements.iter().any(|it| it.gap.must_break() || it.comma.must_break());
        let is_in_line = list.shape == Shape::Hugging || list.shape == Shape::Firm && column.width <= SHORT_LIST;
        if has_breaks || !is_in_line {
            return column;
        }
        let others: Vec<_> = others.iter().flat_map(|it| [it.doc, layout.text(", ")]).collect();
        let start = layout.join(&[open, layout.join(&others)]);
        let comma = layout.text(if list.last_comma == LastComma::Always { "," } else { "" });
        let end = layout.join(&[last.doc, comma, comments, close]);
        if list.shape == Shape::Hugging { layout.hug(start, end, column) } else { layout.join(&[start, end]) }
    }
}

//! Types and paths.

use dino_diagnostics::Span;
use dino_syntax::ast::*;

use crate::comments::Gap;
use crate::layout::Doc;
use crate::lists::{Commas, LastComma, Shape};
use crate::printer::{Part, Printer};

/// Alternatives that are no wider than this leave the breaking to the code around them.
const SHORT_ALTERNATIVES: usize = 50;

impl<'a> Printer<'a> {
    pub fn written_type(&mut self, id: TypeId) -> Doc<'a> {
        let Type { kind, span } = &self.file[id];
        match kind {
            TypeKind::Path(path) => lay!(self, path),
            TypeKind::Nil | TypeKind::Infer | TypeKind::Error => lay!(self, *span),
            TypeKind::Parenthesized(inner) => lay!(self, "(", *inner, ")"),
            TypeKind::Tuple(elements) => self.firm_list(Commas::tuple(elements.len()), elements),
            TypeKind::List(element) => lay!(self, "[", *element, "]"),
            TypeKind::Record { fields, rest } => {
                self.open_fields(&fields.items, *rest, |p, field| lay!(p, field.name, ": ", field.ty))
            }
            TypeKind::Function { params, result } => {
                lay!(self, "fn", self.firm_list(Commas::PARENS, &params.items), result.map(|ty| (" -> ", ty)))
            }
            TypeKind::Optional(inner) => lay!(self, *inner, "?"),
            TypeKind::Union(members) => self.layout.indent(self.alternatives(members)),
            TypeKind::Typeof(operand) => lay!(self, "typeof", "(", *operand, ")"),
        }
    }

    pub fn path(&mut self, path: &'a Path) -> Doc<'a> {
        self.each(path.segments.iter().enumerate(), |p, (index, segment)| {
            let name = lay!(p, (index > 0).then_some("::"), segment.name);
            let Some(args) = &segment.type_args else { return name };
            lay!(p, name, p.cursor.is_at("::").then_some("::"), p.firm_list(Commas::ANGLES, &args.items))
        })
    }

    pub fn firm_list<T: Part<'a> + Copy>(&mut self, list: Commas, elements: &[T]) -> Doc<'a> {
        self.list(list.shaped(Shape::Firm), elements, |p, element| element.lay(p))
    }

    /// The fields of a type or a pattern, and the `..` that may end them.
    pub fn open_fields<T>(
        &mut self,
        fields: &[T],
        rest: Option<Span>,
        lay: impl Fn(&mut Self, &T) -> Doc<'a>,
    ) -> Doc<'a> {
        let last_comma = if rest.is_some() { LastComma::Never } else { LastComma::IfBroken };
        let elements = fields.iter().map(Some).chain(rest.map(|_| None));
        self.list(Commas::BRACES.shaped(Shape::Firm).ending(last_comma), elements, |p, field| match field {
            Some(field) => lay(p, field),
            None => lay!(p, ".."),
        })
    }

    /// `a | b | c`, or a line for each, starting with its bar.
    pub fn alternatives<T: Part<'a> + Copy>(&mut self, members: &[T]) -> Doc<'a> {
        let layout = self.layout;
        let (mut column, mut row) = (Vec::new(), Vec::new());
        for (index, member) in members.iter().enumerate() {
            if index > 0 {
                let comments = self.comments_after_token();
                self.cursor.skip("|");
                column.extend([comments, self.gap(Gap::Tight, layout.line()), layout.text("| ")]);
                row.extend([comments, layout.text(" | ")]);
            }
            let member = member.lay(self);
            column.push(member);
            row.push(member);
        }
        let column = layout.group(layout.join(&column));
        if column.width <= SHORT_ALTERNATIVES { layout.join(&row) } else { column }
    }
}

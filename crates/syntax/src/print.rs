//! Prints a tree as compact S-expressions, a line for each item and statement.

use std::fmt::{Display, Write};

use dino_arena::deep;
use dino_diagnostics::Span;

use crate::ast::*;

/// Without spans, two texts that differ only in layout and ordinary comments print alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spans {
    Shown,
    Hidden,
}

pub fn print(file: &File, spans: Spans) -> String {
    let mut printer = Printer { file, spans, out: String::new(), indent: 0, fresh: true };
    printer.module(&file.root);
    printer.out.push('\n');
    printer.out.trim_start().into()
}

/// Deeper lines are indented no further, so that the output stays linear in the input.
const MAX_INDENT: usize = 40;

struct Printer<'f> {
    file: &'f File,
    spans: Spans,
    out: String,
    indent: usize,
    /// The next word needs no space before it.
    fresh: bool,
}

/// A part of the tree.
trait Print {
    fn print(&self, printer: &mut Printer);
}

/// Prints `(head part…)`.
macro_rules! form {
    ($printer:expr, $head:expr $(, $part:expr)* $(,)?) => {
        $printer.form($head, &[$(&$part),*])
    };
}

// After the macro, which it uses.
mod kinds;

impl Printer<'_> {
    fn word(&mut self, word: impl Display) {
        let space = if std::mem::take(&mut self.fresh) { "" } else { " " };
        // Writing to a `String` cannot fail.
        let _ = write!(self.out, "{space}{word}");
    }

    fn form(&mut self, head: &str, parts: &[&dyn Print]) {
        self.word(format_args!("({head}"));
        self.fresh = head.is_empty();
        deep(|| parts.iter().for_each(|part| part.print(self)));
        self.out.push(')');
        self.fresh = false;
    }

    fn span(&mut self, span: Span) {
        if self.spans == Spans::Shown {
            let _ = write!(self.out, "@{}..{}", span.start, span.end);
        }
    }

    fn line(&mut self, part: &dyn Print) {
        self.out.push('\n');
        self.out.extend(std::iter::repeat_n("  ", self.indent.min(MAX_INDENT)));
        self.fresh = true;
        self.indent += 1;
        part.print(self);
        self.indent -= 1;
    }

    fn module(&mut self, module: &Module) {
        Lines(module.docs.as_slice()).print(self);
        Lines(&module.items).print(self);
    }
}

/// Each on a line of its own.
struct Lines<'a, T>(&'a [T]);

impl<T: Print> Print for Lines<'_, T> {
    fn print(&self, printer: &mut Printer) {
        self.0.iter().for_each(|part| printer.line(part));
    }
}

/// `(head part)`, if the part is there.
struct Tagged<'a, T>(&'static str, &'a Option<T>);

impl<T: Print> Print for Tagged<'_, T> {
    fn print(&self, printer: &mut Printer) {
        if let Some(part) = self.1 {
            printer.form(self.0, &[part]);
        }
    }
}

impl<T: Print> Print for Option<T> {
    fn print(&self, printer: &mut Printer) {
        self.iter().for_each(|part| part.print(printer));
    }
}

impl<T: Print> Print for Vec<T> {
    fn print(&self, printer: &mut Printer) {
        self.iter().for_each(|part| part.print(printer));
    }
}

impl<T: Print> Print for Delimited<T> {
    fn print(&self, printer: &mut Printer) {
        self.items.print(printer);
        self.broken.then_some("broken").print(printer);
    }
}

impl<T: Print> Print for &Delimited<T> {
    fn print(&self, printer: &mut Printer) {
        (*self).print(printer);
    }
}

/// Implements [`Print`] for each type by the code beside it.
macro_rules! print_as {
    ($printer:ident; $($ty:ty, $value:pat => $body:expr;)*) => {$(
        impl Print for $ty {
            fn print(&self, $printer: &mut Printer) {
                let $value = self;
                $body
            }
        }
    )*};
}

print_as! { p;
    &str, word => p.word(word);
    String, word => p.word(word);
    Ident, ident => p.word(ident.name);
    Docs, docs => form!(p, "doc", format!("{:?}", docs.text));
    Module, module => p.module(module);
    Attribute, attribute => form!(p, "#", attribute.name, attribute.args);
    AttributeArg, AttributeArg { name, value } => match value {
        Some((value, _)) => form!(p, "=", *name, *value),
        None => name.print(p),
    };
    Param, Param { kind, ty, default, .. } => match (ty, default) {
        (None, None) => kind.print(p),
        _ => form!(p, ":", *kind, *ty, Tagged("=", default)),
    };
    ParamKind, kind => match kind {
        ParamKind::Receiver(_) => p.word("self"),
        ParamKind::Pattern(pattern) => pattern.print(p),
    };
    Field, field => {
        let Field { docs, attributes, public, name, ty, default, .. } = field;
        form!(p, ":", *docs, *attributes, public.map(|_| "pub"), *name, *ty, Tagged("=", default));
    };
    Variant, variant => form!(p, "variant", variant.docs, variant.attributes, variant.name, variant.payload);
    Payload, payload => match payload {
        Payload::Unit => {}
        Payload::Tuple(types) => form!(p, "tuple", *types),
        Payload::Fields(fields) => form!(p, "fields", *fields),
    };
    UseTree, tree => {
        let path = tree.path.iter().map(|name| name.name.as_str()).collect::<Vec<_>>().join("::");
        match &tree.kind {
            UseKind::Single { alias: None } => p.word(path),
            UseKind::Single { alias } => form!(p, "as", path, *alias),
            UseKind::Wildcard(_) => p.word(format_args!("{path}::*")),
            UseKind::Group(trees) => form!(p, &format!("{path}::"), *trees),
        }
    };
    Path, path => for (index, segment) in path.segments.iter().enumerate() {
        p.fresh |= index > 0;
        p.word(format_args!("{}{}", if index > 0 { "::" } else { "" }, segment.name.name));
        if let Some(args) = &segment.type_args {
            p.out.push('<');
            p.fresh = true;
            deep(|| args.print(p));
            p.out.push('>');
            p.fresh = false;
        }
    };
    Statement, statement => match &statement.kind {
        StatementKind::Let(Let { attributes, pattern, ty, value, otherwise }) => {
            form!(p, "let", *attributes, *pattern, Tagged(":", ty), *value, Tagged("else", otherwise));
        }
        StatementKind::Item(item) => item.print(p),
        StatementKind::Defer { expr, .. } => form!(p, "defer", *expr),
        StatementKind::Expr { expr, semicolon } => {
            expr.print(p);
            p.out.extend(semicolon.then_some(';'));
        }
    };
    Condition, condition => match condition {
        Condition::Expr(expr) => expr.print(p),
        Condition::Let { pattern, value } => form!(p, "let", *pattern, *value),
    };
    Arm, arm => form!(p, "=>", arm.pattern, Tagged("if", &arm.guard), arm.body);
    MapEntry, entry => form!(p, ":", entry.key, entry.value);
    FieldType, field => form!(p, ":", field.name, field.ty);
    FieldValue, field => if field.shorthand { field.name.print(p) } else { form!(p, ":", field.name, field.value) };
    FieldPattern, field => if field.shorthand { field.name.print(p) } else { form!(p, ":", field.name, field.pattern) };
    StringPart, part => match part {
        StringPart::Text { text, .. } => p.word(format_args!("{text:?}")),
        StringPart::Value { expr, format, .. } => form!(p, "$", *expr, *format),
    };
    Format, format => {
        p.word(spell_format(format));
        format.computed_width.iter().chain(&format.computed_decimals).for_each(|amount| amount.print(p));
    };
    Literal, literal => p.word(spell_literal(literal));
    ItemId, id => {
        let Item { docs, attributes, public, kind, span } = &p.file[*id];
        if docs.is_none() && attributes.is_empty() && public.is_none() {
            kind.print(p);
        } else {
            form!(p, "item", *docs, *attributes, public.map(|_| "pub"), *kind);
        }
        p.span(*span);
    };
    BlockId, id => {
        let Block { statements, tail, span } = &p.file[*id];
        form!(p, "block", Lines(statements), Lines(tail.as_slice()));
        p.span(*span);
    };
    ExprId, id => {
        let Expr { kind, span } = &p.file[*id];
        kind.print(p);
        if !matches!(kind, ExprKind::Block(_)) {
            p.span(*span);
        }
    };
    PatternId, id => {
        let Pattern { kind, span } = &p.file[*id];
        kind.print(p);
        p.span(*span);
    };
    TypeId, id => {
        let Type { kind, span } = &p.file[*id];
        kind.print(p);
        p.span(*span);
    };
}

fn spell_literal(literal: &Literal) -> String {
    match literal {
        Literal::Nil => "nil".into(),
        Literal::Bool(value) => value.to_string(),
        Literal::Integer { magnitude, suffix } => format!("{magnitude}{}", suffix.map_or("", Number::name)),
        Literal::Real { value, suffix } => format!("{value:?}{}", suffix.map_or("", Number::name)),
        Literal::Imaginary(value) => format!("{value:?}i"),
        Literal::Char(character) => format!("{character:?}"),
        Literal::Byte(byte) => format!("b'{}'", byte.escape_ascii()),
        Literal::Str(text) => format!("{text:?}"),
        Literal::Bytes(bytes) => format!("b\"{}\"", bytes.escape_ascii()),
    }
}

fn spell_format(format: &Format) -> String {
    let (alignment, zero) = match format.padding {
        None => ("", ""),
        Some(Padding::AlignLeft) => ("<", ""),
        Some(Padding::Center) => ("^", ""),
        Some(Padding::AlignRight) => (">", ""),
        Some(Padding::Zeros) => ("", "0"),
    };
    let amount = |written: Option<u32>, computed: Option<ExprId>| {
        written.map(|number| number.to_string()).or(computed.map(|_| "{}".to_owned()))
    };
    let width = amount(format.width, format.computed_width).unwrap_or_default();
    let decimals = amount(format.decimals, format.computed_decimals).map(|it| format!(".{it}")).unwrap_or_default();
    let (plus, comma) = (if format.plus { "+" } else { "" }, if format.grouped { "," } else { "" });
    let (fill, notation) = (String::from_iter(format.fill), String::from_iter(format.notation));
    format!(":{fill}{alignment}{plus}{zero}{width}{comma}{decimals}{notation}")
}

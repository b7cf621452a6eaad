//! The form of each kind of item, expression, pattern and type.

use super::{Lines, Print, Printer, Tagged};
use crate::ast::*;

impl Print for ItemKind {
    fn print(&self, p: &mut Printer) {
        fn lines(members: &Delimited<ItemId>) -> Lines<'_, ItemId> {
            Lines(&members.items)
        }
        match self {
            Self::Function(Function { name, generics, params, result, body }) => {
                form!(p, "fn", *name, Tagged("<>", generics), Tagged("", &Some(params)), Tagged("->", result), *body);
            }
            Self::Struct(Struct { value, name, generics, fields }) => {
                form!(p, "struct", value.map(|_| "value"), *name, Tagged("<>", generics), *fields);
            }
            Self::Enum(Enum { name, generics, variants }) => form!(p, "enum", *name, Tagged("<>", generics), *variants),
            Self::Impl(Impl { generics, ty, members }) => form!(p, "impl", Tagged("<>", generics), *ty, lines(members)),
            Self::Alias(Alias { name, generics, ty }) => form!(p, "type", *name, Tagged("<>", generics), *ty),
            Self::Const(Binding { name, ty, value }) => form!(p, "const", *name, Tagged(":", ty), *value),
            Self::Global(Binding { name, ty, value }) => form!(p, "global", *name, Tagged(":", ty), *value),
            Self::Use(tree) => form!(p, "use", *tree),
            Self::Module { name, module, .. } => form!(p, "mod", *name, *module),
            Self::Interface(Interface { name, generics, members }) => {
                form!(p, "interface", *name, Tagged("<>", generics), lines(members));
            }
            Self::Extern(Extern { name, generics, members }) => {
                form!(p, "extern", *name, Tagged("<>", generics), lines(members));
            }
            Self::Error => p.word("error"),
        }
    }
}

impl Print for ExprKind {
    fn print(&self, p: &mut Printer) {
        let quoted = |label: &Option<Ident>| label.map(|label| format!("'{}", label.name));
        match self {
            Self::Literal(literal) => literal.print(p),
            Self::Interpolation(parts) => form!(p, "string", *parts),
            Self::Path(path) => path.print(p),
            Self::Parenthesized(inner) => form!(p, "paren", *inner),
            Self::Tuple(elements) => form!(p, "tuple", *elements),
            Self::List(elements) => form!(p, "list", *elements),
            Self::Repeat { element, count } => form!(p, "repeat", *element, *count),
            Self::Map(entries) => form!(p, "map", *entries),
            Self::Set(elements) => form!(p, "set", *elements),
            Self::Record(fields) => form!(p, "record", *fields),
            Self::Struct { path, fields } => form!(p, "new", **path, *fields),
            Self::Field { receiver, name } => form!(p, ".", *receiver, *name),
            Self::TupleField { receiver, index, .. } => form!(p, ".", *receiver, index.to_string()),
            Self::IncompleteField { receiver, .. } => form!(p, ".", *receiver, "error"),
            Self::Call { callee, type_args, args } => {
                form!(p, "call", *callee, Tagged("<>", &type_args.as_deref()), *args)
            }
            Self::Index { receiver, index, .. } => form!(p, "index", *receiver, *index),
            Self::Try(operand) => form!(p, "try", *operand),
            Self::Unwrap(operand) => form!(p, "unwrap", *operand),
            Self::Optional(operand) => form!(p, "&", *operand),
            Self::OptionalChain(last) => form!(p, "chain", *last),
            Self::Unary { op, operand, .. } => form!(p, op.symbol(), *operand),
            Self::Binary { op, left, right, .. } => form!(p, op.symbol(), *left, *right),
            Self::Assign { op, target, value, .. } => {
                form!(p, &format!("{}=", op.map_or("", BinaryOp::symbol)), *target, *value);
            }
            Self::Range { start, end, inclusive, .. } => form!(p, "range", *start, range_symbol(*inclusive), *end),
            Self::Cast { operand, ty, .. } => form!(p, "as", *operand, *ty),
            Self::Is { operand, ty, .. } => form!(p, "is", *operand, *ty),
            Self::Closure { params, result, body } => {
                form!(p, "closure", Tagged("", &Some(params)), Tagged("->", result), *body);
            }
            Self::Block(block) => block.print(p),
            Self::If { conditions, then, otherwise } => form!(p, "if", *conditions, *then, *otherwise),
            Self::Match { subject, arms } => {
                form!(p, "match", *subject, Lines(&arms.items), arms.broken.then_some("broken"));
            }
            Self::While { label, conditions, body } => form!(p, "while", quoted(label), *conditions, *body),
            Self::Loop { label, body } => form!(p, "loop", quoted(label), *body),
            Self::For { label, pattern, iterable, body } => form!(p, "for", quoted(label), *pattern, *iterable, *body),
            Self::Break { label, value } => form!(p, "break", quoted(label), *value),
            Self::Continue { label } => form!(p, "continue", quoted(label)),
            Self::Return(value) => form!(p, "return", *value),
            Self::Error => p.word("error"),
        }
    }
}

impl Print for PatternKind {
    fn print(&self, p: &mut Printer) {
        match self {
            Self::Wildcard => p.word("_"),
            Self::Name(name) => name.print(p),
            Self::Path(path) => path.print(p),
            Self::Literal(LiteralPattern { negative: true, literal }) => form!(p, "-", *literal),
            Self::Literal(LiteralPattern { literal, .. }) => literal.print(p),
            Self::Range { start, end, inclusive, .. } => form!(p, "range", *start, range_symbol(*inclusive), *end),
            Self::Parenthesized(inner) => form!(p, "paren", *inner),
            Self::Tuple(elements) => form!(p, "tuple", *elements),
            Self::List(elements) => form!(p, "list", *elements),
            Self::Rest(name) => form!(p, "rest", *name),
            Self::Variant { path, elements } => form!(p, "variant", *path, *elements),
            Self::Fields { path, fields, rest } => form!(p, "fields", Tagged("of", path), *fields, rest.map(|_| "..")),
            Self::Typed { name, ty } => form!(p, "is", name.map_or("_", |name| name.name.as_str()), *ty),
            Self::Or(alternatives) => form!(p, "|", *alternatives),
            Self::Error => p.word("error"),
        }
    }
}

impl Print for TypeKind {
    fn print(&self, p: &mut Printer) {
        match self {
            Self::Path(path) => path.print(p),
            Self::Nil => p.word("nil"),
            Self::Infer => p.word("_"),
            Self::Parenthesized(inner) => form!(p, "paren", *inner),
            Self::Tuple(elements) => form!(p, "tuple", *elements),
            Self::List(element) => form!(p, "list", *element),
            Self::Record { fields, rest } => form!(p, "record", *fields, rest.map(|_| "..")),
            Self::Function { params, result } => form!(p, "fn", *params, Tagged("->", result)),
            Self::Optional(inner) => form!(p, "?", *inner),
            Self::Union(members) => form!(p, "|", *members),
            Self::Typeof(expr) => form!(p, "typeof", *expr),
            Self::Error => p.word("error"),
        }
    }
}

fn range_symbol(inclusive: bool) -> &'static str {
    if inclusive { "..=" } else { ".." }
}

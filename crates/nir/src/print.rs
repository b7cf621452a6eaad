//! NIR as text: each node is `(label children…)`, and each statement has a line.

use dino_arena::{Id, deep};

use crate::*;

/// A definition's header and body. Variables are followed by their numbers, and definitions appear as unique paths.
pub fn print_item(names: &dyn Names, def: DefId, header: &Header, body: Option<&Body>) -> String {
    let mut printer = Printer { names, header, code: &header.code, out: String::new(), indent: 0 };
    printer.header(def);
    if let Some(body) = body {
        printer.code = &body.code;
        printer.text(" =");
        if !body.params.is_empty() {
            printer.text(" |");
            printer.separated(&body.params, |printer, param| printer.node(Node::Pat(*param)));
            printer.text("|");
        }
        printer.text(" ");
        printer.node(Node::Expr(body.value));
    }
    printer.out
}

/// Deeper blocks are indented no further, so that the text stays linear in the program.
const MAX_INDENT: usize = 32;

struct Printer<'a> {
    names: &'a dyn Names,
    header: &'a Header,
    code: &'a Code,
    out: String,
    indent: usize,
}

impl Printer<'_> {
    fn header(&mut self, def: DefId) {
        let keyword = self.header.kind.keyword();
        self.text(&format!("{keyword} {}", self.names.unique_path(def)));
        if !self.header.generics.is_empty() {
            self.text(&format!("<{}>", joined(self.header.generics.iter().map(|generic| generic.name))));
        }
        match &self.header.kind {
            HeaderKind::Function(signature) => self.signature(signature),
            HeaderKind::Struct { fields, .. } => self.fields(fields),
            HeaderKind::Enum { variants } => {
                self.text(" {");
                self.separated(variants, |printer, variant| {
                    printer.text(&printer.names.def(variant.def).name);
                    printer.fields(&variant.fields);
                });
                self.text("}");
            }
            HeaderKind::Interface { methods } => {
                self.text(&format!(" {{{}}}", joined(methods.iter().map(|method| self.names.def(*method).name))));
            }
            HeaderKind::Alias(ty) | HeaderKind::Impl { target: ty } => self.annotation(" = ", Some(*ty)),
            HeaderKind::Primitive { link_name } => self.text(&format!(" links {link_name}")),
            HeaderKind::Const { ty, .. } | HeaderKind::Global { ty } => self.annotation(": ", *ty),
        }
    }

    fn signature(&mut self, signature: &Signature) {
        self.text("(");
        self.separated(&signature.params, |printer, param| match param.ty {
            Some(ty) => printer.node(Node::Type(ty)),
            None => printer.text("_"),
        });
        self.text(")");
        self.annotation(" -> ", signature.result);
        if let Some(link) = signature.link.as_ref().filter(|link| !link.name.is_empty()) {
            self.text(&format!(" links {}", link.name));
        }
    }

    fn fields(&mut self, fields: &[Field]) {
        if !fields.is_empty() {
            self.text(" {");
            self.separated(fields, |printer, field| printer.annotation(&format!("{}: ", field.name), Some(field.ty)));
            self.text("}");
        }
    }

    fn annotation(&mut self, before: &str, ty: Option<TypeId>) {
        if let Some(ty) = ty {
            self.text(before);
            self.node(Node::Type(ty));
        }
    }

    fn node(&mut self, node: Node) {
        let code = self.code;
        let label = match node {
            Node::Expr(id) => match &code.exprs[id].kind {
                ExprKind::Block { statements, tail, .. } => return deep(|| self.block(statements, *tail)),
                kind => self.expr_label(kind),
            },
            Node::Pat(id) => self.pat_label(&code.pats[id].kind),
            Node::Type(id) => self.type_label(&code.types[id].kind),
        };
        let mut children = Vec::new();
        code.each_child(node, |child| children.push(child));
        self.list(&label, children);
    }

    fn list(&mut self, label: &str, children: Vec<Node>) {
        if children.is_empty() {
            return self.text(label);
        }
        self.text("(");
        self.text(label);
        for child in children {
            self.text(" ");
            deep(|| self.node(child));
        }
        self.text(")");
    }

    fn block(&mut self, statements: &[Statement], tail: Option<ExprId>) {
        self.text("{");
        self.indent += 1;
        for statement in statements {
            self.new_line();
            match *statement {
                Statement::Let { pattern, ty, value, otherwise, .. } => {
                    let parts = [
                        Some(Node::Pat(pattern)),
                        ty.map(Node::Type),
                        value.map(Node::Expr),
                        otherwise.map(Node::Expr),
                    ];
                    self.list("let", parts.into_iter().flatten().collect());
                }
                Statement::Expr(expr) => self.node(Node::Expr(expr)),
                Statement::Defer(closure) => self.list("defer", vec![Node::Expr(closure)]),
            }
            self.text(";");
        }
        if let Some(tail) = tail {
            self.new_line();
            self.node(Node::Expr(tail));
        }
        self.indent -= 1;
        if !statements.is_empty() || tail.is_some() {
            self.new_line();
        }
        self.text("}");
    }

    fn expr_label(&self, kind: &ExprKind) -> String {
        use ExprKind::*;
        let word = match kind {
            Dead(names) => return format!("dead[{}]", joined(names)),
            Literal(literal) => return literal_label(literal),
            Interpolation(segments) => {
                return format!("\"{}\"", segments.iter().map(segment_label).collect::<String>());
            }
            Local(local) => return self.local(*local),
            Global(def) | Const(def) | Variant(VariantPath { def, .. }) => return self.names.unique_path(*def),
            Functions { set, .. } => {
                return set.iter().map(|def| self.names.unique_path(*def)).collect::<Vec<_>>().join("|");
            }
            Member { name, .. } => return format!("::{}", name.name),
            Record(fields) => return self.fields_label(None, fields, false),
            Construct { constructor, fields } => return self.fields_label(Some(*constructor), fields, false),
            Copy { ty, fields, .. } => return self.fields_label(ty.map(Constructor::Struct), fields, true),
            Field { name, .. } => return format!(".{}", name.name),
            MethodCall { name, .. } => return format!(".{}()", name.name),
            Assign { op, .. } => return format!("{}=", op.map_or("", BinaryOp::symbol)),
            Loop { id, .. } => return format!("loop'{}", id.index()),
            While { id, .. } => return format!("while'{}", id.index()),
            For { id, .. } => return format!("for'{}", id.index()),
            Break { target, .. } => return format!("break'{}", target.index()),
            Continue(target) => return format!("continue'{}", target.index()),
            Closure(closure) => return format!("closure[{}]", joined(closure.captures.iter().map(|c| self.local(*c)))),
            Range { start, end, inclusive } => return range_label(*start, *end, *inclusive),
            Error => "error",
            Tuple(_) => "tuple",
            List(_) => "list",
            Repeat { .. } => "repeat",
            Map(_) => "map",
            Set(_) => "set",
            Index { .. } => "index",
            Call { .. } => "call",
            Unary { op, .. } => op.symbol(),
            Binary { op, .. } => op.symbol(),
            Logical { op: LogicalOp::And, .. } => "&&",
            Logical { op: LogicalOp::Or, .. } => "||",
            Coalesce { .. } => "??",
            Optional { .. } => "&.",
            Present => "present",
            Try(_) => "try",
            Unwrap(_) => "unwrap",
            Cast { .. } => "as",
            Is { .. } => "is",
            Let { .. } => "let",
            Block { .. } => "block",
            If { .. } => "if",
            Match { .. } => "match",
            Return(_) => "return",
        };
        word.to_owned()
    }

    fn pat_label(&self, kind: &PatKind) -> String {
        match kind {
            PatKind::Error(_) => "error".into(),
            PatKind::Wildcard => "_".into(),
            PatKind::Bind(local) => self.local(*local),
            PatKind::Nil => "nil".into(),
            PatKind::Value(_) => "equals".into(),
            PatKind::Range { start, end, inclusive } => range_label(*start, *end, *inclusive),
            PatKind::Tuple(_) => "tuple".into(),
            PatKind::List { rest, .. } => rest.map_or("list".into(), |position| format!("list..{position}")),
            PatKind::Variant { path, .. } => self.names.unique_path(path.def),
            PatKind::Fields { constructor, fields, rest } => self.fields_label(*constructor, fields, *rest),
            PatKind::Typed { .. } => "typed".into(),
            PatKind::Or(_) => "or".into(),
        }
    }

    fn type_label(&self, kind: &TypeKind) -> String {
        match kind {
            TypeKind::Error => "error".into(),
            TypeKind::Infer => "_".into(),
            TypeKind::Never => "never".into(),
            TypeKind::Nil => "nil".into(),
            TypeKind::Param(index) => self.header.generics[*index as usize].name.to_string(),
            TypeKind::SelfType => "Self".into(),
            TypeKind::Named { def, .. } => self.names.unique_path(*def),
            TypeKind::Tuple(_) => "tuple".into(),
            TypeKind::List(_) => "list".into(),
            TypeKind::Record { fields, open } => self.fields_label(None, fields, *open),
            TypeKind::Union(_) => "union".into(),
            TypeKind::Function { result, .. } => if result.is_some() { "fn->" } else { "fn" }.into(),
            TypeKind::TypeOf(_) => "typeof".into(),
        }
    }

    fn fields_label<T>(&self, constructor: Option<Constructor>, fields: &[(Ident, T)], rest: bool) -> String {
        let before = match constructor {
            Some(Constructor::Variant(path)) => self.names.unique_path(path.def),
            Some(Constructor::Struct(_)) => "struct".into(),
            None => String::new(),
        };
        let names = fields.iter().map(|(field, _)| field.name.as_str()).chain(rest.then_some(".."));
        format!("{before}{{{}}}", joined(names))
    }

    fn local(&self, local: LocalId) -> String {
        format!("{}#{}", self.code.locals[local].name, local.index())
    }

    fn separated<T>(&mut self, parts: &[T], mut print: impl FnMut(&mut Self, &T)) {
        for (position, part) in parts.iter().enumerate() {
            self.text(if position == 0 { "" } else { ", " });
            print(self, part);
        }
    }

    fn new_line(&mut self) {
        self.out.push('\n');
        self.out.extend(std::iter::repeat_n("    ", self.indent.min(MAX_INDENT)));
    }

    fn text(&mut self, text: &str) {
        self.out.push_str(text);
    }
}

fn literal_label(literal: &Literal) -> String {
    let suffix = |number: &Option<Number>| number.map_or("", Number::name);
    match literal {
        Literal::Nil => "nil".into(),
        Literal::Bool(value) => value.to_string(),
        Literal::Int(value, number) => format!("{value}{}", suffix(number)),
        Literal::Real(value, number) => format!("{value:?}{}", suffix(number)),
        Literal::Imaginary(value) => format!("{value:?}i"),
        Literal::Char(value) => format!("{value:?}"),
        Literal::Str(value) => format!("{value:?}"),
        Literal::Bytes(value) => format!("b\"{}\"", value.escape_ascii()),
    }
}

fn segment_label(segment: &Segment) -> String {
    match segment {
        Segment::Text(text) => text.escape_debug().to_string(),
        Segment::Value { format, .. } if *format == Format::default() => "${}".into(),
        Segment::Value { format, .. } => format!("${{:{format:?}}}"),
    }
}

fn range_label(start: Option<ExprId>, end: Option<ExprId>, inclusive: bool) -> String {
    let blank = |end: Option<ExprId>| if end.is_some() { "_" } else { "" };
    format!("{}..{}{}", blank(start), if inclusive { "=" } else { "" }, blank(end))
}

fn joined(parts: impl IntoIterator<Item = impl ToString>) -> String {
    parts.into_iter().map(|part| part.to_string()).collect::<Vec<_>>().join(", ")
}

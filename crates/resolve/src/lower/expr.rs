//! Expressions, apart from those that branch or loop.

use dino_arena::{Name, deep};
use dino_diagnostics::{Code, Diagnostic, Span};
use dino_nir::*;
use dino_syntax::ast;

use super::Lowerer;
use crate::scopes::Wanted;
use crate::walk::{self, Node};

impl Lowerer<'_> {
    pub(super) fn expr(&mut self, id: ast::ExprId) -> ExprId {
        self.expr_at(id, Role::Operand)
    }

    fn expr_at(&mut self, id: ast::ExprId, role: Role) -> ExprId {
        let ast::Expr { kind, span } = &self.file[walk::unwrapped(self.file, id)];
        let kind = match kind {
            ast::ExprKind::Block(block) => return deep(|| self.block(*block)),
            ast::ExprKind::Path(path) => self.value_path(path, role),
            _ => deep(|| self.expr_kind(kind, *span)),
        };
        self.add_expr(kind, *span)
    }

    fn exprs(&mut self, ids: &[ast::ExprId]) -> Vec<ExprId> {
        ids.iter().map(|id| self.expr(*id)).collect()
    }

    fn expr_kind(&mut self, kind: &ast::ExprKind, span: Span) -> ExprKind {
        use ast::ExprKind as Written;
        match kind {
            Written::Literal(value) => ExprKind::Literal(literal(value, false)),
            Written::Interpolation(parts) => ExprKind::Interpolation(parts.iter().map(|it| self.segment(it)).collect()),
            Written::Tuple(elements) => ExprKind::Tuple(self.exprs(elements)),
            Written::List(elements) => ExprKind::List(self.exprs(elements)),
            Written::Set(elements) => ExprKind::Set(self.exprs(elements)),
            Written::Repeat { element, count } => {
                ExprKind::Repeat { value: self.expr(*element), count: self.expr(*count) }
            }
            Written::Map(entries) => {
                ExprKind::Map(entries.iter().map(|entry| (self.expr(entry.key), self.expr(entry.value))).collect())
            }
            Written::Record(fields) if fields.items.iter().any(ast::FieldValue::is_base) => self.copy(None, fields),
            Written::Struct { path, fields } if fields.items.iter().any(ast::FieldValue::is_base) => {
                self.copy(Some(path), fields)
            }
            Written::Record(fields) => self.field_values(fields).map_or(ExprKind::Error, ExprKind::Record),
            Written::Struct { path, fields } => match (self.constructor(path), self.field_values(fields)) {
                (Some(constructor), Some(fields)) => ExprKind::Construct { constructor, fields },
                _ => ExprKind::Error,
            },
            Written::Field { receiver, name } => ExprKind::Field { base: self.expr(*receiver), name: *name },
            Written::TupleField { receiver, index, index_span } => {
                let name = Ident { name: Name::from(&index.to_string()), span: *index_span };
                ExprKind::Field { base: self.expr(*receiver), name }
            }
            Written::IncompleteField { receiver, dot } => ExprKind::Field {
                base: self.expr(*receiver),
                name: Ident { name: Name::default(), span: Span { start: dot.end, ..*dot } },
            },
            Written::Call { type_args: Some(types), .. } if types.broken => ExprKind::Error,
            Written::Call { callee, type_args, args } => {
                self.call(*callee, type_args.as_ref().map_or(&[], |it| &it.items), args)
            }
            Written::Index { receiver, index, .. } => {
                ExprKind::Index { base: self.expr(*receiver), index: self.expr(*index) }
            }
            Written::Try(operand) => {
                let operand = self.expr(*operand);
                self.checked(self.jumps.check_return("`?`", span)).map_or(ExprKind::Error, |()| ExprKind::Try(operand))
            }
            Written::Unwrap(operand) => ExprKind::Unwrap(self.expr(*operand)),
            Written::Optional(_) => ExprKind::Present,
            Written::OptionalChain(last) => self.optional_chain(*last),
            Written::Unary { op, operand, .. } => self.unary(*op, *operand),
            Written::Binary { op, left, right, .. } => self.binary(*op, *left, *right),
            Written::Assign { op, target, value, .. } => ExprKind::Assign {
                place: self.place_expr(*target),
                op: op.and_then(method_op),
                value: self.expr(*value),
            },
            Written::Range { start, end, inclusive, .. } => {
                let [start, end] = [start, end].map(|end| end.map(|end| self.expr(end)));
                ExprKind::Range { start, end, inclusive: *inclusive }
            }
            Written::Cast { operand, ty, .. } => ExprKind::Cast { value: self.expr(*operand), ty: self.ty(*ty) },
            Written::Is { operand, ty, .. } => ExprKind::Is { value: self.expr(*operand), ty: self.ty(*ty) },
            _ => self.control_expr(kind, span),
        }
    }

    fn optional_chain(&mut self, last: ast::ExprId) -> ExprKind {
        use ast::ExprKind::*;
        let mut step = last;
        loop {
            step = match self.file[step].kind {
                Optional(value) => return ExprKind::Optional { value: self.expr(value), rest: self.expr(last) },
                Field { receiver, .. } | TupleField { receiver, .. } | IncompleteField { receiver, .. } => receiver,
                Index { receiver: inner, .. } | Call { callee: inner, .. } | Try(inner) | Unwrap(inner) => inner,
                _ => return ExprKind::Error,
            };
        }
    }

    fn segment(&mut self, part: &ast::StringPart) -> Segment {
        match part {
            ast::StringPart::Text { text, .. } => Segment::Text(text.clone()),
            ast::StringPart::Value { expr, format, .. } => {
                Segment::Value { value: self.expr(*expr), format: format.map(|it| self.format(it)).unwrap_or_default() }
            }
        }
    }

    fn format(&mut self, format: ast::Format) -> Format {
        let ast::Format { fill, padding, plus, width, grouped, decimals, .. } = format;
        let notation = Notation::LETTERS.into_iter().find(|(letter, _)| Some(*letter) == format.notation);
        let notation = notation.map_or(Notation::Plain, |(_, notation)| notation);
        let [computed_width, computed_decimals] =
            [format.computed_width, format.computed_decimals].map(|amount| amount.map(|amount| self.expr(amount)));
        Format { padding, width, decimals, notation, fill, plus, grouped, computed_width, computed_decimals }
    }

    /// A literal with a `..base`.
    fn copy(&mut self, path: Option<&ast::Path>, written: &ast::Delimited<ast::FieldValue>) -> ExprKind {
        let constructor = path.map(|path| (self.constructor(path), path.span));
        if written.broken {
            written.items.iter().for_each(|field| _ = self.expr(field.value));
            return ExprKind::Error;
        }
        let Some(mut fields) = self.field_values(written) else { return ExprKind::Error };
        let base_is_first = written.items[0].is_base();
        let (_, base) = fields.remove(if base_is_first { 0 } else { fields.len() - 1 });
        let ty = match constructor {
            None => None,
            Some((Some(Constructor::Struct(ty)), _)) => Some(ty),
            Some((Some(Constructor::Variant(_)), span)) => {
                self.report(
                    Diagnostic::error(Code::TypeMismatch, "a variant cannot be copied with `..`")
                        .label(span, "the value after `..` might be another variant")
                        .help("take its fields out with a pattern, and write them all"),
                );
                return ExprKind::Error;
            }
            Some((None, _)) => return ExprKind::Error,
        };
        ExprKind::Copy { ty, base, base_is_first, fields }
    }

    fn field_values(&mut self, fields: &ast::Delimited<ast::FieldValue>) -> Option<Vec<(Ident, ExprId)>> {
        let lowered = fields.items.iter().map(|field| (field.name, self.expr(field.value))).collect();
        Some(self.distinct(lowered, "given")).filter(|distinct| !fields.broken && distinct.len() == fields.items.len())
    }

    fn call(&mut self, callee: ast::ExprId, type_args: &[ast::TypeId], args: &ast::Delimited<ast::ExprId>) -> ExprKind {
        let kind = match self.file[callee].kind {
            ast::ExprKind::Field { receiver, name } => ExprKind::MethodCall {
                receiver: self.expr(receiver),
                name,
                type_args: self.types(type_args),
                args: self.exprs(&args.items),
            },
            _ if self.is_builtin_declared(callee) => return self.declared(args),
            _ => ExprKind::Call { callee: self.expr_at(callee, Role::Callee), args: self.exprs(&args.items) },
        };
        if args.broken { ExprKind::Error } else { kind }
    }

    /// `declared` is no keyword, so a program may have its own.
    fn is_builtin_declared(&self, callee: ast::ExprId) -> bool {
        walk::lone_name(self.file, callee).is_some_and(|name| {
            name.name == "declared"
                && !self.names.variables.survey.outer_names.contains_key(&name.span.start)
                && self.names.value(&[name], Role::Callee, Wanted::Value).is_err()
        })
    }

    fn declared(&mut self, args: &ast::Delimited<ast::ExprId>) -> ExprKind {
        if let [arg] = args.items[..]
            && let ast::ExprKind::Path(path) = &self.file[arg].kind
        {
            return self.declared_for_each_use(path).unwrap_or_else(|| {
                ExprKind::Literal(Literal::Bool(self.names.is_declared(path, self.code.exprs.next_id())))
            });
        }
        if !args.broken {
            self.report(
                Diagnostic::error(Code::Syntax, "`declared` takes one name or path")
                    .label(args.span, "not a path")
                    .help("write it as in `declared(std::io::read_line)`"),
            );
        }
        ExprKind::Error
    }

    fn unary(&mut self, op: UnaryOp, operand: ast::ExprId) -> ExprKind {
        use ast::Literal::{Imaginary, Integer, Real};
        match (op, &self.file[operand].kind) {
            (UnaryOp::Neg, ast::ExprKind::Literal(number @ (Integer { .. } | Real { .. } | Imaginary(_)))) => {
                ExprKind::Literal(literal(number, true))
            }
            _ => ExprKind::Unary { op, operand: self.expr(operand) },
        }
    }

    fn binary(&mut self, op: ast::BinaryOp, left: ast::ExprId, right: ast::ExprId) -> ExprKind {
        let left = self.expr(left);
        let (op, deciding) = match (op, method_op(op)) {
            (_, Some(op)) => return ExprKind::Binary { op, left, right: self.expr(right) },
            (ast::BinaryOp::And, _) => (LogicalOp::And, false),
            (ast::BinaryOp::Or, _) => (LogicalOp::Or, true),
            _ => return ExprKind::Coalesce { value: left, fallback: self.expr(right) },
        };
        let right = match self.fold().truth_of(left) == Some(deciding) {
            true => self.dead(Node::Expr(right), self.file[right].span),
            false => self.expr(right),
        };
        ExprKind::Logical { op, left, right }
    }

    /// What is assigned to.
    fn place_expr(&mut self, target: ast::ExprId) -> ExprId {
        let place = self.expr(target);
        let mut root = place;
        while let ExprKind::Field { base, .. } | ExprKind::Index { base, .. } = self.code.exprs[root].kind {
            root = base;
        }
        let (what, help) = match self.code.exprs[root].kind {
            ExprKind::Const(_) => ("a constant", "declare it with `let` to make it a variable"),
            _ if root != place => return place,
            ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Error => return place,
            ExprKind::Member { .. } => ("a member of a type", "keep what changes in a field or a global"),
            ExprKind::Functions { .. } => ("a function", "write `let` before it to make a new variable"),
            ExprKind::Tuple(_) => ("a tuple", "assign each part by itself, or make new variables: `let (a, b) = …;`"),
            ExprKind::Unwrap(_) => ("the result of `!`", "remove the `!`"),
            ExprKind::Optional { .. } => ("the result of `&.`", "test for nil first: `if let x = a { x.field = … }`"),
            _ => ("this expression", "the left of `=` is a variable, a field or an element; `==` compares"),
        };
        let span = self.code.exprs[place].span;
        let diagnostic = Diagnostic::error(Code::InvalidAssignment, format!("cannot assign to {what}"));
        self.report(diagnostic.label(span, "cannot be assigned").help(help));
        self.add_expr(ExprKind::Error, span)
    }
}

pub(super) fn literal(written: &ast::Literal, negative: bool) -> Literal {
    let signed = |value: f64| if negative { -value } else { value };
    match written {
        ast::Literal::Nil => Literal::Nil,
        ast::Literal::Bool(value) => Literal::Bool(*value),
        ast::Literal::Integer { magnitude, suffix } => {
            let value = i128::try_from(*magnitude).unwrap_or(i128::MAX);
            Literal::Int(if negative { -value } else { value }, *suffix)
        }
        ast::Literal::Real { value, suffix } => Literal::Real(signed(*value), *suffix),
        ast::Literal::Imaginary(value) => Literal::Imaginary(signed(*value)),
        ast::Literal::Char(value) => Literal::Char(*value),
        ast::Literal::Byte(value) => Literal::Int(i128::from(*value), Some(Number::U8)),
        ast::Literal::Str(text) => Literal::Str(text.clone()),
        ast::Literal::Bytes(bytes) => Literal::Bytes(bytes.clone()),
    }
}

/// The operators that call a method.
fn method_op(op: ast::BinaryOp) -> Option<BinaryOp> {
    Some(match op {
        ast::BinaryOp::Add => BinaryOp::Add,
        ast::BinaryOp::Sub => BinaryOp::Sub,
        ast::BinaryOp::Mul => BinaryOp::Mul,
        ast::BinaryOp::Div => BinaryOp::Div,
        ast::BinaryOp::Rem => BinaryOp::Rem,
        ast::BinaryOp::Shl => BinaryOp::Shl,
        ast::BinaryOp::Shr => BinaryOp::Shr,
        ast::BinaryOp::BitAnd => BinaryOp::BitAnd,
        ast::BinaryOp::BitXor => BinaryOp::BitXor,
        ast::BinaryOp::BitOr => BinaryOp::BitOr,
        ast::BinaryOp::Eq => BinaryOp::Eq,
        ast::BinaryOp::Ne => BinaryOp::Ne,
        ast::BinaryOp::Lt => BinaryOp::Lt,
        ast::BinaryOp::Le => BinaryOp::Lte,
        ast::BinaryOp::Gt => BinaryOp::Gt,
        ast::BinaryOp::Ge => BinaryOp::Gte,
        ast::BinaryOp::Coalesce | ast::BinaryOp::And | ast::BinaryOp::Or => return None,
    })
}

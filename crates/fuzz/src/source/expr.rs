//! The text of expressions. Each is written so that it has exactly the type of its node.

use super::builtin::{method_name, symbol};
use super::{Literals, Writer, lines, loops, parallel, tuple, unions, variant};
use crate::model::{Annotation, Collection, Expr, FunctionId, Literal, Op, Style, Type, VarId};

impl Writer<'_> {
    pub(super) fn braced(&mut self, expr: &Expr) -> String {
        let parts = if matches!(expr.op, Op::Block) { &expr.operands[..] } else { std::slice::from_ref(expr) };
        let (value, statements) = parts.split_last().expect("a block has a value");
        self.indent += 1;
        let mut lines: Vec<_> = statements.iter().map(|it| self.bare(it) + ";").collect();
        lines.extend((!matches!(value.op, Op::Literal(Literal::Unit))).then(|| self.bare(value)));
        self.indent -= 1;
        let margin = "    ".repeat(self.indent);
        match &lines[..] {
            [] => "{}".into(),
            [line] if !line.contains('\n') => format!("{{ {line} }}"),
            _ => format!("{{\n{margin}    {}\n{margin}}}", lines.join(&format!("\n{margin}    "))),
        }
    }

    /// For a place whose type is written, where a member converts to a union by itself.
    pub(super) fn converted(&mut self, expr: &Expr) -> String {
        match (&expr.op, &expr.operands[..]) {
            (Op::Widen, [member]) if expr.ty.members()[1] == Type::Nil => self.converted(member),
            (Op::Widen, [member]) => self.suffixed(|this| this.converted(member)),
            _ => self.bare(expr),
        }
    }

    /// For a place where any expression may stand, and where a miss might be kept as a nil.
    pub(super) fn bare(&mut self, expr: &Expr) -> String {
        match expr.op {
            Op::Index if expr.ty.can_be_member() => self.unwrapped(expr) + "!",
            Op::Index => format!("id({})", self.unwrapped(expr)),
            _ => self.unwrapped(expr),
        }
    }

    pub(super) fn operand(&mut self, expr: &Expr) -> String {
        let text = self.unwrapped(expr);
        match expr.op {
            Op::Literal(_) if !text.starts_with('-') => text,
            Op::Widen if !expr.ty.is_generic() => text,
            Op::Var(_) | Op::Function(_) | Op::Opaque | Op::Confirm | Op::Tuple | Op::Repeat | Op::Interpolate => text,
            Op::Field(_) | Op::Position | Op::Index | Op::Unwrap | Op::Call(_) | Op::Apply | Op::Method(_) => text,
            _ => format!("({text})"),
        }
    }

    /// For the left of a test for nil.
    pub(super) fn tested(&mut self, expr: &Expr) -> String {
        if matches!(expr.op, Op::Index) { self.bare(expr) } else { self.operand(expr) }
    }

    pub(super) fn unwrapped(&mut self, expr: &Expr) -> String {
        let panics_at_its_start =
            matches!(expr.op, Op::Binary(_) | Op::Negate | Op::Index | Op::Unwrap | Op::Assign(_));
        if panics_at_its_start { lines::mark(expr.site) + &self.operation(expr) } else { self.operation(expr) }
    }

    fn operation(&mut self, expr: &Expr) -> String {
        match (&expr.op, &expr.operands[..]) {
            (Op::Literal(literal), _) => self.literal(literal),
            (Op::Var(id), _) => self.variable(*id),
            (Op::Widen, _) if !expr.ty.is_generic() => {
                format!("union{}({})", number_in(&mut self.unions, &expr.ty), self.converted(expr))
            }
            (Op::Widen | Op::Ascribe | Op::Leave, [value]) => {
                let text = self.bare(value);
                self.ascribed(&text, &expr.ty)
            }
            (Op::Confirm, [value]) => {
                format!("confirm{}({})", number_in(&mut self.confirmed, &expr.ty), self.unwrapped(value))
            }
            (Op::Join, [value]) => self.bare(value),
            (Op::Opaque, [value]) => format!("id({})", self.unwrapped(value)),
            (Op::Passage(passage), [value]) => {
                super::passages::text(*passage, &self.suffixed(|this| this.unwrapped(value)), &self.ty(&value.ty))
            }
            (Op::Function(id), _) => format!("g{}", id.0),
            (Op::Negate, [value]) => format!("-({})", self.unwrapped(value)),
            (Op::Not, [value]) => format!("!{}", self.operand(value)),
            (Op::Binary(op), [left, right]) => self.binary(symbol(*op), left, right),
            (Op::Cast, [value]) => format!("{} as {}", self.suffixed(|this| this.operand(value)), self.ty(&expr.ty)),
            (Op::Field(index), [outer]) if matches!(outer.ty, Type::Tuple(_)) => {
                format!("{}.{index}", self.operand(outer))
            }
            (Op::Field(index), [outer]) => format!("{}.f{index}", self.operand(outer)),
            (Op::Index | Op::Position, [from, key]) => format!("{}[{}]", self.operand(from), self.unwrapped(key)),
            (Op::IndexOr, [from, key, default]) => {
                format!("{}[{}] ?? {}", self.operand(from), self.unwrapped(key), self.tested(default))
            }
            (Op::OptionalField(index), [outer]) => {
                let prefix = if matches!(outer.ty.without(&Type::Nil), Type::Tuple(_)) { "" } else { "f" };
                format!("({})&.{prefix}{index}", self.bare(outer))
            }
            (Op::Tested(id, test), [value, default]) => self.tested_use(*id, *test, value, default),
            (Op::Either(id, used), operands) => {
                let operands: Vec<_> = operands.iter().map(|it| self.bare(it)).collect();
                unions::either(*id, *used, &operands)
            }
            (Op::Unwrap, [value]) => format!("{}!", self.tested(value)),
            (Op::Try, [value]) => format!("{}?", self.tested(value)),
            (Op::Coalesce, [value, default]) => format!("{} ?? {}", self.tested(value), self.tested(default)),
            (Op::Interpolate, parts) => {
                format!("\"{}\"", parts.iter().map(|part| format!("${{{}}}/", self.operand(part))).collect::<String>())
            }
            (Op::Show(wrapper), [joined]) => {
                super::joined::shown(*wrapper, &self.suffixed(|this| this.bare(joined)), &expr.ty)
            }
            (Op::Format(format), [value, width]) => {
                let before = [format.fill, format.alignment, format.has_plus.then_some('+')];
                let after = [format.is_grouped.then_some(','), format.base];
                let [before, after] = [&before[..], &after].map(|parts| String::from_iter(parts.iter().flatten()));
                format!("\"${{{}:{before}{{({})}}{after}}}\"", self.operand(value), self.unwrapped(width))
            }
            (Op::Call(id), arguments) => self.call(*id, arguments),
            (Op::Apply, [callee, arguments @ ..]) => {
                format!("{}({})", self.operand(callee), self.all(arguments).join(", "))
            }
            (Op::Method(method), [receiver, arguments @ ..]) => {
                let name = lines::mark(expr.site) + &method_name(*method);
                format!("{}.{name}({})", self.operand(receiver), self.all(arguments).join(", "))
            }
            (Op::Range(form), operands) => loops::range(*form, &self.operands(operands)),
            (Op::Section(section), operands) => {
                parallel::text(*section, &self.operands(operands), &lines::mark(expr.site))
            }
            (Op::Trials(trials), [kernel]) => loops::trials(&self.unwrapped(kernel), trials),
            (Op::Digest, [value]) => format!("trials::digest({})", self.unwrapped(value)),
            (Op::Same, pair) => format!("same({})", self.all(pair).join(", ")),
            (Op::Closure(names, annotation), [body]) => self.closure(names, *annotation, &expr.ty, body),
            (
                Op::Tuple | Op::List | Op::Set | Op::Repeat | Op::Map | Op::Fields(_) | Op::Copy(_) | Op::Variant(_),
                _,
            ) => self.constructor(expr),
            _ => self.control(expr),
        }
    }

    fn constructor(&mut self, expr: &Expr) -> String {
        let (name, is_generic) = match &expr.ty {
            Type::Named(id, arguments) => (format!("D{}", id.0), !arguments.is_empty()),
            _ => (String::new(), true),
        };
        let parts = if is_generic {
            self.all(&expr.operands)
        } else {
            expr.operands.iter().map(|it| self.converted(it)).collect()
        };
        match &expr.op {
            Op::Tuple => tuple(parts),
            _ if matches!(expr.ty, Type::Unfilled(_)) => empty(&expr.ty).into(),
            Op::List | Op::Set | Op::Map if parts.is_empty() => self.ascribed(empty(&expr.ty), &expr.ty),
            Op::Set => format!("@{{{}}}", parts.join(", ")),
            Op::Repeat => format!("[{}]", parts.join("; ")),
            Op::Map => format!("@{{{}}}", parts.chunks(2).map(|entry| entry.join(": ")).collect::<Vec<_>>().join(", ")),
            Op::Fields(order) => {
                let fields: Vec<_> = order.iter().zip(parts).map(|(index, part)| format!("f{index}: {part}")).collect();
                format!("{name} {{{}}}", fields.join(", ")).trim_start().into()
            }
            Op::Copy(order) => {
                let field = |(index, part): (&Option<usize>, String)| match index {
                    Some(index) => format!("f{index}: {part}"),
                    None => format!("..({part})"),
                };
                format!("{name} {{{}}}", Vec::from_iter(order.iter().zip(parts).map(field)).join(", "))
                    .trim_start()
                    .into()
            }
            Op::Variant(index) if is_generic => self.ascribed(&format!("{name}::{}", variant(*index, parts)), &expr.ty),
            Op::Variant(index) => format!("{name}::{}", variant(*index, parts)),
            _ => format!("[{}]", parts.join(", ")),
        }
    }

    pub(super) fn ascribed(&self, text: &str, ty: &Type) -> String {
        format!("{{ let it: {} = {text}; it }}", self.ty(ty))
    }

    pub(super) fn binary(&mut self, symbol: &str, left: &Expr, right: &Expr) -> String {
        match (&left.op, &right.op) {
            // A plain literal takes the type of the operand beside it, unless it is the count of a shift.
            (Op::Var(_) | Op::Field(_) | Op::Call(_), Op::Literal(Literal::Int(number @ 3.., _)))
                if left.ty == right.ty && !matches!(symbol, "<<" | ">>") =>
            {
                format!("{} {symbol} {number}", self.operand(left))
            }
            _ => {
                let write = |this: &mut Self| format!("{} {symbol} {}", this.operand(left), this.operand(right));
                if left.ty == right.ty { write(self) } else { self.suffixed(write) }
            }
        }
    }

    fn call(&mut self, id: FunctionId, arguments: &[Expr]) -> String {
        let function = &self.program.functions[id.0];
        let name = if self.recurses_by_closure(id) { "again".to_owned() } else { format!("g{}", function.name.0) };
        let texts = match function.style {
            Style::Method => {
                return format!("{}.{name}({})", self.operand(&arguments[0]), self.all(&arguments[1..]).join(", "));
            }
            Style::Plain if function.annotation == Annotation::Written && !function.is_generic() => {
                arguments.iter().map(|it| self.converted(it)).collect()
            }
            Style::Overloaded => self.suffixed(|this| this.all(arguments)),
            _ => self.all(arguments),
        };
        format!("{name}({})", texts.join(", "))
    }

    fn closure(&mut self, names: &[VarId], annotation: Annotation, ty: &Type, body: &Expr) -> String {
        let parameter = |(id, ty): (&VarId, &Type)| match annotation {
            Annotation::Written => format!("v{}: {}", id.0, self.ty(ty)),
            Annotation::Omitted => format!("v{}", id.0),
        };
        let parameters: Vec<_> = names.iter().zip(ty.parts()).map(parameter).collect();
        let (parameters, body) = (parameters.join(", "), self.braced(body));
        self.as_inner_function(names, &parameters, &body)
            .map_or_else(|| format!("|{parameters}| {body}"), |it| format!("({it})"))
    }

    pub(super) fn all(&mut self, exprs: &[Expr]) -> Vec<String> {
        exprs.iter().map(|expr| self.unwrapped(expr)).collect()
    }

    fn operands(&mut self, exprs: &[Expr]) -> Vec<String> {
        exprs.iter().map(|expr| self.operand(expr)).collect()
    }

    pub(super) fn suffixed<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.literals, Literals::Suffixed);
        let written = write(self);
        self.literals = outer;
        written
    }
}

/// Adds the type if it is new.
fn number_in(types: &mut Vec<Type>, ty: &Type) -> usize {
    types.iter().position(|known| known == ty).unwrap_or_else(|| {
        types.push(ty.clone());
        types.len() - 1
    })
}

/// The value that leaves the type's parts open.
pub(super) fn empty(ty: &Type) -> &'static str {
    match ty {
        Type::List(_) | Type::Unfilled(Collection::List) => "[]",
        Type::Map(..) | Type::Unfilled(Collection::Map) => "@{}",
        Type::Set(_) | Type::Unfilled(Collection::Set) => "set::new()",
        _ => "nil",
    }
}

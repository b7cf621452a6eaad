//! Constant expressions: which ones are, and the values of those that are a `bool`, an `int` or a `str`.

mod arms;
mod cycles;
mod operators;

use std::cell::RefCell;

use dino_arena::{Name, deep};
use dino_diagnostics::Diagnostic;
use dino_nir::*;
use rustc_hash::FxHashMap;

use crate::context::{Context, Cycle};
use crate::definitions::Place;
pub(crate) use arms::Arms;
pub(crate) use cycles::Cycles;
use operators::{binary, unary};

/// What is known of the variables of one header or body, which may still be growing.
#[derive(Default)]
pub(crate) struct Folder {
    /// The value and annotation of each variable that a plain `let` makes and nothing reassigns.
    fixed: FxHashMap<LocalId, (ExprId, Option<TypeId>)>,
    values: RefCell<FxHashMap<Valued, Option<Constant>>>,
}

/// What the names in some code stand for.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'a> {
    pub cx: Context<'a>,
    pub self_type: Option<DefId>,
    pub extensions: Extensions,
}

/// Whose `impl` blocks `Type::NAME` looks in.
#[derive(Clone, Copy)]
pub(crate) enum Extensions {
    At(Place),
    OfItem(DefId),
}

/// Works out the values of expressions.
pub(crate) struct Fold<'a> {
    folder: &'a Folder,
    code: &'a Code,
    setting: Setting<'a>,
}

impl Folder {
    /// For code that is complete.
    pub fn of(code: &Code) -> Self {
        let mut folder = Self::default();
        for expr in code.exprs.values() {
            if let ExprKind::Block { statements, .. } = &expr.kind {
                statements.iter().for_each(|statement| folder.note(code, statement));
            }
        }
        folder
    }

    pub fn note(&mut self, code: &Code, statement: &Statement) {
        if let Statement::Let { pattern, ty, value: Some(value), .. } = *statement
            && let PatKind::Bind(local) = code.pats[pattern].kind
            && !code.locals[local].reassigned
        {
            self.fixed.insert(local, (value, ty));
        }
    }

    pub fn fixed(&self, local: LocalId) -> Option<(ExprId, Option<TypeId>)> {
        self.fixed.get(&local).copied()
    }

    pub fn on<'a>(&'a self, code: &'a Code, setting: Setting<'a>) -> Fold<'a> {
        Fold { folder: self, code, setting }
    }
}

impl Fold<'_> {
    pub fn truth_of(&self, expr: ExprId) -> Option<bool> {
        match self.value_of(expr)? {
            Constant::Bool(truth) => Some(truth),
            _ => None,
        }
    }

    /// The value, if it keeps its own type under the annotation.
    pub fn value_as(&self, expr: ExprId, annotation: Option<&TypeKind>) -> Option<Constant> {
        self.value_of(expr).filter(|value| self.has_type(value, annotation))
    }

    pub fn value_of(&self, expr: ExprId) -> Option<Constant> {
        deep(|| match self.code.exprs[expr].kind {
            ExprKind::Literal(Literal::Bool(value)) => Some(Constant::Bool(value)),
            ExprKind::Literal(Literal::Int(value, None | Some(Number::Int))) => {
                value.try_into().ok().map(Constant::Int)
            }
            ExprKind::Literal(Literal::Str(ref text)) => Some(Constant::Str(text.clone())),
            ExprKind::Const(_) | ExprKind::Member { .. } => {
                self.setting.cx.items.constant_value(self.constant_named(expr)?).ok()?
            }
            ExprKind::Local(local) if let Some(value) = &self.code.locals[local].constant => Some(value.clone()),
            ExprKind::Local(local) => {
                let (value, ty) = self.folder.fixed(local)?;
                self.remembered(Valued::Variable(local), || {
                    self.value_as(value, ty.map(|ty| &self.code.types[ty].kind))
                })
            }
            ExprKind::Unary { op, operand } => unary(op, self.value_of(operand)?),
            ExprKind::Binary { op, left, right } => binary(op, self.value_of(left)?, self.value_of(right)?),
            ExprKind::Logical { op, left, right } => self.remembered(Valued::Logical(expr), || {
                let first = self.truth_of(left)?;
                if first == (op == LogicalOp::Or) { Some(first) } else { self.truth_of(right) }.map(Constant::Bool)
            }),
            ExprKind::Cast { value, ty } => {
                let value = match self.value_of(value)? {
                    Constant::Bool(truth) => Constant::Int(truth.into()),
                    value @ Constant::Int(_) => value,
                    Constant::Str(_) => return None,
                };
                self.has_type(&value, Some(&self.code.types[ty].kind)).then_some(value)
            }
            _ => None,
        })
    }

    /// The value of what a `match` looks at. Arithmetic on literals is computed in the type that the patterns give
    /// it, so `128 << 1` is 0 beside a `u8`, and is known only if they all leave it an `int`.
    pub fn subject(&self, subject: ExprId, mut patterns: impl Iterator<Item = PatId>) -> Option<Constant> {
        let value = self.value_of(subject)?;
        // The uses of a variable can give it a type too.
        let may_bind = self.is_alike_in_all_types(subject);
        (!self.depends_on_type(subject) || patterns.all(|pattern| self.takes_int(pattern, may_bind))).then_some(value)
    }

    /// Whether it is an operation whose type is still open, as a literal's is.
    pub fn depends_on_type(&self, expr: ExprId) -> bool {
        !matches!(self.code.exprs[expr].kind, ExprKind::Literal(_)) && self.has_open_type(expr)
    }

    /// The constant that an expression is the name of.
    pub fn constant_named(&self, expr: ExprId) -> Option<DefId> {
        match self.code.exprs[expr].kind {
            ExprKind::Const(def) => Some(def),
            ExprKind::Member { ty, name, .. } => match self.member_candidates(ty, name)[..] {
                [def] if self.setting.cx.defs.def(def).kind == DefKind::Const => Some(def),
                _ => None,
            },
            _ => None,
        }
    }

    /// Checks that the value of the constant `name` is a constant expression. An error with no diagnostic is a
    /// cycle, which has been reported.
    pub fn check(&self, expr: ExprId, name: Name) -> Result<(), Option<Diagnostic>> {
        let (Expr { kind, span }, cx) = (&self.code.exprs[expr], self.setting.cx);
        let acyclic = |def: DefId| cx.items.constant_value(def).map(drop).map_err(|Cycle| None);
        let is_allowed = match kind {
            ExprKind::Const(def) => return acyclic(*def),
            ExprKind::Member { ty, name, .. } => match &self.member_candidates(*ty, *name)[..] {
                candidates if candidates.iter().any(|def| cx.defs.def(*def).kind != DefKind::Const) => false,
                [only] => return acyclic(*only),
                // Among several, the checker chooses by type, and one may well be defined by another.
                _ => return Ok(()),
            },
            ExprKind::Variant(path) => cx.items.variant_shape(path.def) == Some(VariantShape::Unit),
            ExprKind::Error | ExprKind::Dead(_) | ExprKind::Literal(_) | ExprKind::Interpolation(_) => true,
            ExprKind::Unary { .. } | ExprKind::Binary { .. } | ExprKind::Logical { .. } | ExprKind::Cast { .. } => true,
            ExprKind::Coalesce { .. } | ExprKind::Tuple(_) | ExprKind::Range { .. } => true,
            _ => false,
        };
        if !is_allowed {
            let message = format!("the value of `const {name}` is not a constant expression");
            return Err(Some(
                Diagnostic::error(dino_diagnostics::Code::TypeMismatch, message)
                    .label(*span, "this is computed when the program runs")
                    .help(format!(
                        "write `let {name} = …;`; a `const` takes literals, constants and operators on them"
                    )),
            ));
        }
        let mut operands = Vec::new();
        self.code.each_child(Node::Expr(expr), |child| operands.push(child));
        operands.into_iter().try_for_each(|operand| match operand {
            Node::Expr(operand) => deep(|| self.check(operand, name)),
            _ => Ok(()),
        })
    }

    fn has_open_type(&self, expr: ExprId) -> bool {
        use BinaryOp::*;
        deep(|| match self.code.exprs[expr].kind {
            ExprKind::Literal(Literal::Int(_, None)) => true,
            ExprKind::Unary { operand, .. } | ExprKind::Binary { op: Shl | Shr, left: operand, .. } => {
                self.has_open_type(operand)
            }
            ExprKind::Binary { op: Add | Sub | Mul | Div | Rem | BitAnd | BitOr | BitXor, left, right } => {
                self.has_open_type(right) && self.has_open_type(left)
            }
            _ => false,
        })
    }

    /// Whether arithmetic on literals gives one value in every type in which it does not overflow.
    fn is_alike_in_all_types(&self, expr: ExprId) -> bool {
        deep(|| match self.code.exprs[expr].kind {
            ExprKind::Unary { op: UnaryOp::Not, .. } | ExprKind::Binary { op: BinaryOp::Div | BinaryOp::Shl, .. } => {
                false
            }
            ExprKind::Unary { operand, .. } => self.is_alike_in_all_types(operand),
            ExprKind::Binary { left, right, .. } => {
                self.is_alike_in_all_types(right) && self.is_alike_in_all_types(left)
            }
            _ => true,
        })
    }

    fn takes_int(&self, pattern: PatId, may_bind: bool) -> bool {
        let is_int = |expr: &ExprId| matches!(self.value_of(*expr), Some(Constant::Int(_)));
        match &self.code.pats[pattern].kind {
            PatKind::Wildcard => true,
            PatKind::Bind(_) => may_bind,
            PatKind::Value(value) => is_int(value),
            PatKind::Range { start, end, .. } => start.iter().chain(end).all(is_int),
            PatKind::Or(alternatives) => alternatives.iter().all(|it| deep(|| self.takes_int(*it, may_bind))),
            _ => false,
        }
    }

    fn has_type(&self, value: &Constant, annotation: Option<&TypeKind>) -> bool {
        let Context { defs, lookups, .. } = self.setting.cx;
        let item = match value {
            Constant::Bool(_) => LangItem::Bool,
            Constant::Int(_) => LangItem::Int,
            Constant::Str(_) => LangItem::Str,
        };
        match annotation {
            None | Some(TypeKind::Infer) => true,
            Some(TypeKind::Named { def, .. }) => {
                lookups.behind_aliases(*def).and_then(|ty| defs.def(ty).lang) == Some(item)
            }
            _ => false,
        }
    }

    fn member_candidates(&self, ty: TypeId, name: Ident) -> Vec<DefId> {
        let Setting { cx, self_type, extensions } = self.setting;
        let written = match self.code.types[ty].kind {
            TypeKind::SelfType => self_type,
            TypeKind::Named { def, .. } => Some(def),
            _ => None,
        };
        let Some(ty) = written.and_then(|ty| cx.lookups.behind_aliases(ty)) else { return Vec::new() };
        let members = match extensions {
            Extensions::At(place) => cx.members.of_type(place, Some(ty), name.name),
            Extensions::OfItem(item) => cx.members.among(&cx.items.extension_modules(item), Some(ty), name.name),
        };
        dino_nir::Release::oldest(&members, |member| cx.defs.def(member).since)
    }

    fn remembered(&self, key: Valued, evaluate: impl FnOnce() -> Option<Constant>) -> Option<Constant> {
        if let Some(known) = self.folder.values.borrow().get(&key) {
            return known.clone();
        }
        // In a damaged package a variable may be its own value.
        self.folder.values.borrow_mut().insert(key, None);
        let value = evaluate();
        self.folder.values.borrow_mut().insert(key, value.clone());
        value
    }
}

/// What is asked for its value more than once: a variable at each use, and `a && b` by each longer chain.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Valued {
    Variable(LocalId),
    Logical(ExprId),
}

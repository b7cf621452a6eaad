//! Constant expressions: which ones are, and the values of those that are a `bool`, an `int` or a `str`.

use std::cmp::Ordering;

use dino_arena::deep;
use dino_diagnostics::{Code, Diagnostic};
use dino_nir::*;

use super::Lowerer;
use super::paths::TypeName;
use crate::Resolver;

/// A `+` that gives more bytes is left for run time, since a few doublings would fill the memory.
const LONGEST_JOINED: usize = 64 << 10;

/// Whether a value keeps its own type under an annotation.
pub(super) fn has_type(resolver: &Resolver, value: &Constant, annotation: Option<&TypeKind>) -> bool {
    let item = match value {
        Constant::Bool(_) => LangItem::Bool,
        Constant::Int(_) => LangItem::Int,
        Constant::Str(_) => LangItem::Str,
    };
    match annotation {
        None | Some(TypeKind::Infer) => true,
        Some(TypeKind::Named { def, .. }) => {
            resolver.behind_aliases(*def).and_then(|ty| resolver.def(ty).lang) == Some(item)
        }
        _ => false,
    }
}

impl Lowerer<'_> {
    pub(super) fn truth_of(&mut self, expr: ExprId) -> Option<bool> {
        match self.value_of(expr)? {
            Constant::Bool(truth) => Some(truth),
            _ => None,
        }
    }

    pub(super) fn value_of(&mut self, expr: ExprId) -> Option<Constant> {
        deep(|| match self.code.exprs[expr].kind {
            ExprKind::Literal(Literal::Bool(value)) => Some(Constant::Bool(value)),
            ExprKind::Literal(Literal::Int(value, None | Some(Number::Int))) => {
                value.try_into().ok().map(Constant::Int)
            }
            ExprKind::Literal(Literal::Str(ref text)) => Some(Constant::Str(text.clone())),
            ExprKind::Const(def) => self.resolver.constant_value(def).ok()?,
            ExprKind::Member { ty, name, .. } => match self.member_candidates(ty, name)[..] {
                [def] if self.resolver.def(def).kind == DefKind::Const => self.resolver.constant_value(def).ok()?,
                _ => None,
            },
            ExprKind::Local(local) => {
                let (value, ty) = self.variables.all[local].fixed?;
                let value = self.remembered(Valued::Variable(local), |this| this.value_of(value))?;
                has_type(self.resolver, &value, ty.map(|ty| &self.code.types[ty].kind)).then_some(value)
            }
            ExprKind::Unary { op, operand } => unary(op, self.value_of(operand)?),
            ExprKind::Binary { op, left, right } => binary(op, self.value_of(left)?, self.value_of(right)?),
            ExprKind::Logical { op, left, right } => self.remembered(Valued::Logical(expr), |this| {
                let first = this.truth_of(left)?;
                if first == (op == LogicalOp::Or) { Some(first) } else { this.truth_of(right) }.map(Constant::Bool)
            }),
            ExprKind::Cast { value, ty } => {
                let value = match self.value_of(value)? {
                    Constant::Bool(truth) => Constant::Int(truth.into()),
                    value @ Constant::Int(_) => value,
                    Constant::Str(_) => return None,
                };
                has_type(self.resolver, &value, Some(&self.code.types[ty].kind)).then_some(value)
            }
            _ => None,
        })
    }

    /// Whether a constant matches a pattern, if that is certain either way.
    pub(super) fn matches(&mut self, pattern: PatId, subject: &Constant) -> Option<bool> {
        match self.code.pats[pattern].kind.clone() {
            PatKind::Wildcard | PatKind::Bind(_) => Some(true),
            PatKind::Value(value) => Some(compare(subject, &self.value_of(value)?)?.is_eq()),
            PatKind::Range { start, end, inclusive } => {
                let mut against = |bound: Option<ExprId>, open| match bound {
                    Some(bound) => compare(subject, &self.value_of(bound)?),
                    None => Some(open),
                };
                let (start, end) = (against(start, Ordering::Greater)?, against(end, Ordering::Less)?);
                Some(start.is_ge() && (end.is_lt() || inclusive && end.is_eq()))
            }
            PatKind::Or(alternatives) => {
                let verdicts: Vec<_> = alternatives.iter().map(|it| deep(|| self.matches(*it, subject))).collect();
                if verdicts.contains(&Some(true)) { Some(true) } else { (!verdicts.contains(&None)).then_some(false) }
            }
            _ => None,
        }
    }

    /// Answers false, having reported it, if `expr` is no constant expression or needs the constant that it defines.
    pub(super) fn check_constant_expression(&mut self, expr: ExprId) -> bool {
        let Expr { kind, span } = &self.code.exprs[expr];
        let is_acyclic = |def: DefId| self.resolver.constant_value(def).is_ok();
        let is_allowed = match kind {
            ExprKind::Const(def) => return is_acyclic(*def),
            ExprKind::Member { ty, name, .. } => {
                let candidates = self.member_candidates(*ty, *name);
                let is_constant = |def: &DefId| self.resolver.def(*def).kind == DefKind::Const;
                if candidates.iter().all(is_constant) {
                    // Among several, the checker chooses by type, and one may well be defined by another.
                    return candidates.len() != 1 || is_acyclic(candidates[0]);
                }
                false
            }
            ExprKind::Variant(path) => self.resolver.variant_shape(path.def) == Some(VariantShape::Unit),
            ExprKind::Error | ExprKind::Dead(_) | ExprKind::Literal(_) | ExprKind::Interpolation(_) => true,
            ExprKind::Unary { .. } | ExprKind::Binary { .. } | ExprKind::Logical { .. } | ExprKind::Cast { .. } => true,
            ExprKind::Coalesce { .. } | ExprKind::Tuple(_) | ExprKind::Range { .. } => true,
            _ => false,
        };
        if !is_allowed {
            let name = self.resolver.def(self.def).name;
            self.report(
                Diagnostic::error(
                    Code::TypeMismatch,
                    format!("the value of `const {name}` is not a constant expression"),
                )
                .label(*span, "this is computed when the program runs")
                .help(format!("write `let {name} = …;`; a `const` takes literals, constants and operators on them")),
            );
            return false;
        }
        let mut operands = Vec::new();
        self.code.each_child(Node::Expr(expr), |child| operands.push(child));
        operands.into_iter().all(|operand| match operand {
            Node::Expr(operand) => deep(|| self.check_constant_expression(operand)),
            _ => true,
        })
    }

    fn member_candidates(&self, ty: TypeId, name: Ident) -> Vec<DefId> {
        let ty = match self.code.types[ty].kind {
            TypeKind::SelfType => self.named_type(TypeName::SelfType),
            TypeKind::Named { def, .. } => self.named_type(TypeName::Def(def)),
            _ => None,
        };
        ty.map_or_else(Vec::new, |ty| self.resolver.members_of(self.place(), Some(ty), name.name))
    }

    fn remembered(&mut self, key: Valued, evaluate: impl FnOnce(&mut Self) -> Option<Constant>) -> Option<Constant> {
        if let Some(known) = self.values.get(&key) {
            return known.clone();
        }
        let value = evaluate(self);
        self.values.insert(key, value.clone());
        value
    }
}

/// What is asked for its value more than once: a variable at each use, and `a && b` by each longer chain.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Valued {
    Variable(LocalId),
    Logical(ExprId),
}

fn unary(op: UnaryOp, operand: Constant) -> Option<Constant> {
    match (op, operand) {
        (UnaryOp::Not, Constant::Bool(value)) => Some(Constant::Bool(!value)),
        (UnaryOp::Not, Constant::Int(value)) => Some(Constant::Int(!value)),
        (UnaryOp::Neg, Constant::Int(value)) => value.checked_neg().map(Constant::Int),
        (UnaryOp::Plus, value @ Constant::Int(_)) => Some(value),
        _ => None,
    }
}

fn binary(op: BinaryOp, left: Constant, right: Constant) -> Option<Constant> {
    use BinaryOp::*;
    let holds = match op {
        Eq => Ordering::is_eq,
        Ne => Ordering::is_ne,
        Lt => Ordering::is_lt,
        Lte => Ordering::is_le,
        Gt => Ordering::is_gt,
        Gte => Ordering::is_ge,
        _ => return arithmetic(op, left, right),
    };
    Some(Constant::Bool(holds(compare(&left, &right)?)))
}

fn arithmetic(op: BinaryOp, left: Constant, right: Constant) -> Option<Constant> {
    use BinaryOp::*;
    use Constant::{Bool, Int, Str};
    match (op, left, right) {
        (Add, Int(a), Int(b)) => a.checked_add(b).map(Int),
        (Sub, Int(a), Int(b)) => a.checked_sub(b).map(Int),
        (Mul, Int(a), Int(b)) => a.checked_mul(b).map(Int),
        (Div, Int(a), Int(b)) => a.checked_div(b).map(Int),
        (Rem, Int(a), Int(b)) => a.checked_rem(b).map(Int),
        (Shl, Int(a), Int(b)) => a.checked_shl(b.try_into().ok()?).map(Int),
        (Shr, Int(a), Int(b)) => a.checked_shr(b.try_into().ok()?).map(Int),
        (BitAnd, Int(a), Int(b)) => Some(Int(a & b)),
        (BitOr, Int(a), Int(b)) => Some(Int(a | b)),
        (BitXor, Int(a), Int(b)) => Some(Int(a ^ b)),
        (BitAnd, Bool(a), Bool(b)) => Some(Bool(a & b)),
        (BitOr, Bool(a), Bool(b)) => Some(Bool(a | b)),
        (BitXor, Bool(a), Bool(b)) => Some(Bool(a ^ b)),
        (Add, Str(a), Str(b)) if a.len() + b.len() <= LONGEST_JOINED => Some(Str(a + &b)),
        _ => None,
    }
}

fn compare(left: &Constant, right: &Constant) -> Option<Ordering> {
    match (left, right) {
        (Constant::Bool(left), Constant::Bool(right)) => Some(left.cmp(right)),
        (Constant::Int(left), Constant::Int(right)) => Some(left.cmp(right)),
        (Constant::Str(left), Constant::Str(right)) => Some(left.cmp(right)),
        _ => None,
    }
}

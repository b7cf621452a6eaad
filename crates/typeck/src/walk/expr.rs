//! The type of each kind of expression.

use std::rc::Rc;

use dino_arena::deep;
use dino_hir::Role;
use dino_nir::{BinaryOp, ExprId, ExprKind, Literal, Number, Segment, TypeId};

use super::control::{Sink, is_branching, is_test};
use super::{CheckKind, Walker};
use crate::solve::{Access, Call, Constants, Goal, fold};
use crate::types::{NumberSet, Term};

impl Walker<'_, '_> {
    pub(super) fn infer_expr(&mut self, expr: ExprId) -> Term {
        self.infer_expecting(expr, None)
    }

    /// `expected` is the type of the place that the value is sure to go to. The caller still converts it.
    pub(super) fn infer_expecting(&mut self, expr: ExprId, expected: Option<Term>) -> Term {
        let span = self.span(expr);
        dino_diagnostics::focus_on(span);
        if is_branching(&self.code.exprs[expr].kind) {
            let ty = self.joined(span, |walker, sink| walker.send(expr, sink));
            return if self.tables.exprs[expr] == Term::NEVER { Term::NEVER } else { ty };
        }
        if is_test(self.code, expr) {
            let (yes, no) = self.condition(expr);
            self.flow = self.merge(yes, no, span);
            return Term::BOOL;
        }
        self.enter(expr);
        let ty = deep(|| self.infer_plain(expr, expected));
        self.tables.exprs[expr] = ty;
        ty
    }

    /// Notes that the expression runs only if the current guard holds.
    pub(super) fn enter(&mut self, expr: ExprId) {
        if !self.is_surely_live() {
            self.tables.guards.push((expr, self.flow.guard));
        }
    }

    pub(super) fn binary(&mut self, expr: ExprId, op: BinaryOp, operands: [Term; 2], role: Role) -> Term {
        let at = self.site(expr);
        if op.is_comparison() {
            self.require(Goal::Binary(op, role), &operands, &[Term::BOOL], at);
            return Term::BOOL;
        }
        self.derive(Goal::Binary(op, role), &operands, at)
    }

    /// The integers that a walked expression can be.
    pub(super) fn constants_of(&self, expr: ExprId) -> Constants {
        self.branch_constants(expr).unwrap_or(Constants::Any)
    }

    /// `None` for a branch that gives no value.
    fn branch_constants(&self, expr: ExprId) -> Option<Constants> {
        let either = |branches: &mut dyn Iterator<Item = ExprId>| {
            branches.filter_map(|branch| deep(|| self.branch_constants(branch))).reduce(Constants::either)
        };
        Some(match &self.code.exprs[expr].kind {
            _ if self.tables.exprs[expr] == Term::NEVER => return None,
            ExprKind::Literal(Literal::Int(value, _)) => (*value).try_into().map_or(Constants::Any, Constants::One),
            ExprKind::Local(local) => self.constants.get(local).cloned().unwrap_or(Constants::Any),
            ExprKind::Const(def) => self.infer.constant(*def),
            ExprKind::Member { name, .. } => self.member_constant(expr, name.name),
            ExprKind::Unary { op: dino_nir::UnaryOp::Neg, operand } => {
                Constants::One(0).combine(Some(BinaryOp::Sub), deep(|| self.constants_of(*operand)))
            }
            ExprKind::Binary { op, left, right } => match deep(|| self.constants_of(*right)) {
                Constants::Any => Constants::Any,
                right => deep(|| self.constants_of(*left)).combine(Some(*op), right),
            },
            ExprKind::Block { tail: Some(tail), .. } => return deep(|| self.branch_constants(*tail)),
            ExprKind::If { then, otherwise: Some(otherwise), .. } => {
                return either(&mut [*then, *otherwise].into_iter());
            }
            ExprKind::Match { arms, .. } => return either(&mut arms.iter().map(|arm| arm.value)),
            _ => Constants::Any,
        })
    }

    fn infer_plain(&mut self, expr: ExprId, expected: Option<Term>) -> Term {
        let span = self.span(expr);
        match &self.code.exprs[expr].kind {
            ExprKind::Literal(literal) => self.literal(literal, span),
            ExprKind::Interpolation(segments) => self.interpolation(segments),
            ExprKind::Local(local) => {
                self.require_assigned(*local, span, "read");
                self.narrowed(*local)
            }
            ExprKind::Global(def) | ExprKind::Const(def) => self.item_value(expr, *def),
            ExprKind::Functions { .. } | ExprKind::Member { .. } => self.function_value(expr),
            ExprKind::Variant(path) => self.variant_value(expr, *path),
            ExprKind::Call { callee, args } => self.call(expr, *callee, args),
            ExprKind::MethodCall { receiver, name, type_args, args } => {
                self.method_call(expr, *receiver, *name, type_args, args)
            }
            ExprKind::Tuple(elements) => self.tuple(elements, expected),
            ExprKind::List(_) | ExprKind::Repeat { .. } | ExprKind::Map(_) | ExprKind::Set(_) => {
                self.collection(expr, expected)
            }
            ExprKind::Record(fields) => self.record(fields, expected),
            ExprKind::Construct { constructor, fields } => self.construct(*constructor, fields, span),
            ExprKind::Range { start, end, .. } => self.range(*start, *end, span),
            ExprKind::Field { base, name } => {
                let base = self.infer_expr(*base);
                let at = self.site(expr).with_span(name.span);
                self.derive(Goal::Field(name.name, Access::Read), &[base], at)
            }
            ExprKind::Index { base, index } => {
                let operands = [self.infer_expr(*base), self.infer_expr(*index)];
                self.index(expr, *index, operands)
            }
            ExprKind::Unary { op, operand } => {
                let (operand, at) = (self.infer_expr(*operand), self.site(expr));
                self.derive(Goal::Unary(*op), &[operand], at)
            }
            ExprKind::Binary { op, left, right } => {
                let operands = [self.infer_expr(*left), self.infer_expr(*right)];
                let ty = self.binary(expr, *op, operands, Role::Main);
                self.fold_literals(expr, *op, [*left, *right], ty);
                ty
            }
            ExprKind::Unwrap(operand) => {
                let (operand, at) = (self.infer_expr(*operand), self.site(expr));
                self.derive(Goal::Unwrap, &[operand], at)
            }
            ExprKind::Try(operand) => {
                let (operand, at) = (self.infer_expr(*operand), self.site(expr));
                let (value, exit) = (self.infer.store.patient(), self.infer.store.patient());
                self.require(Goal::Try, &[operand], &[value, exit], at);
                self.feed(exit, span, self.results.last().copied().unwrap_or(Sink::Discard));
                value
            }
            ExprKind::Cast { value, ty } => self.cast(*value, *ty, span),
            ExprKind::Assign { place, op, value } => self.assign(expr, *place, *op, *value),
            ExprKind::Closure(closure) => self.closure(closure, span),
            ExprKind::Error => Term::ERROR,
            _ => self.infer_control(expr),
        }
    }

    pub(super) fn index(&mut self, expr: ExprId, index: ExprId, operands: [Term; 2]) -> Term {
        let goal =
            Goal::Index { constants: self.constants_of(index), keeps_miss: self.usage.keeps_miss.contains(&expr) };
        let at = self.site(expr);
        self.derive(goal, &operands, at)
    }

    fn interpolation(&mut self, segments: &[Segment]) -> Term {
        for segment in segments {
            let Segment::Value { value, format } = segment else { continue };
            let (ty, at) = (self.infer_expr(*value), self.site(*value));
            let call = Call::method("to_str", 1, at.span, Role::ToStr);
            self.require(Goal::Call(Rc::new(call)), &[ty], &[self.infer.lang.str], at);
            if format.hexadecimal || format.decimals.is_some() {
                self.check(CheckKind::Format(*format), &[ty], at.span);
            }
        }
        self.infer.lang.str
    }

    fn cast(&mut self, value: ExprId, ty: TypeId, span: dino_diagnostics::Span) -> Term {
        let (from, to) = (self.infer_expr(value), self.lower(ty));
        // As in Rust, `65 as char` starts from a `u8`, and a literal too large for `int` from a `uint`.
        let start = match self.code.exprs[value].kind {
            ExprKind::Literal(Literal::Int(_, None)) if to == Term::CHAR => Some(Number::U8),
            ExprKind::Literal(Literal::Int(value, None)) if value > i64::MAX.into() => Some(Number::Uint),
            _ => None,
        };
        if let Some(start) = start {
            self.infer.store.restrict(from, NumberSet::of(&[start]));
        }
        self.check(CheckKind::Cast, &[from, to], span);
        to
    }

    /// Arithmetic on integer literals is itself a literal, which must fit the type that it gets.
    fn fold_literals(&mut self, expr: ExprId, op: BinaryOp, operands: [ExprId; 2], ty: Term) {
        let [left, right] = operands.map(|operand| match self.code.exprs[operand].kind {
            ExprKind::Literal(Literal::Int(value, None)) => Some(value),
            ExprKind::Binary { .. } => self.folded.get(&operand).copied(),
            _ => None,
        });
        // Bits shifted out are no overflow.
        if let Some(value) =
            left.zip(right).filter(|_| op != BinaryOp::Shl).and_then(|(left, right)| fold(op, left, right))
        {
            self.folded.insert(expr, value);
            self.check(CheckKind::Integer(value), &[ty], self.span(expr));
        }
    }
}

//! Following a value back to where it got its type.
//!
//! The search goes from an expression to those that it is made from, as long as their types still hold the one that is
//! sought. It does not see what is stored in a value after it is made.

use dino_arena::{Name, deep};
use dino_diagnostics::Span;
use dino_hir::{Definition, InstanceId, InstanceKind, Role, Ty, TyKind, TypedBody};
use dino_nir::{Expr, ExprId, ExprKind, LocalId, Node, PatId, Statement};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Draft;

/// Bounds the work for one error.
const MAX_STEPS: usize = 2_000;

/// An expression whose value has the type from nowhere else.
pub struct End {
    pub span: Span,
    pub kind: EndKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EndKind {
    Question,
    /// An index whose elements are never nil themselves.
    KeptMiss,
    /// A value that cannot be nil itself.
    Holder,
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// What makes a value of the type.
    Maker,
    /// What has the type by itself, before it joins others in a union.
    Member,
}

pub struct Trail<'a> {
    goal: Goal,
    program: &'a dyn Draft,
    is_sought: &'a dyn Fn(Ty) -> bool,
    holds: FxHashMap<Ty, bool>,
    seen: FxHashSet<(InstanceId, ExprId)>,
    pub ends: Vec<End>,
    /// The blocks on the way that are only a variable, as in `{title}`.
    pub lone_names: Vec<(Name, Span)>,
}

/// The instance that is being searched, and the calls by which the search has entered it.
#[derive(Clone, Copy)]
struct Level<'a> {
    id: InstanceId,
    body: &'a TypedBody,
    call: Option<(&'a Level<'a>, ExprId)>,
}

impl<'a> Trail<'a> {
    fn new(program: &'a dyn Draft, is_sought: &'a dyn Fn(Ty) -> bool, goal: Goal) -> Self {
        let (holds, seen, ends, lone_names) = Default::default();
        Self { goal, program, is_sought, holds, seen, ends, lone_names }
    }

    pub fn from(
        program: &'a dyn Draft,
        id: InstanceId,
        span: Span,
        is_sought: &'a dyn Fn(Ty) -> bool,
        goal: Goal,
    ) -> Self {
        let mut trail = Self::new(program, is_sought, goal);
        if let InstanceKind::Body(_, body) = &program.instance(id).kind
            && let Some(start) = innermost(&body.body.code, span)
        {
            let level = Level { id, body, call: None };
            // The result of the operation that failed is not where its operand came from.
            let is_made_here = goal == Goal::Member && is_sought(body.exprs[start]);
            if is_made_here || !trail.follow(level, start) {
                trail.follow_all(level, operands(&body.body.code, start));
            }
        }
        trail
    }

    /// Back from all that an instance gives.
    pub fn from_result(program: &'a dyn Draft, id: InstanceId, is_sought: &'a dyn Fn(Ty) -> bool) -> Self {
        let (mut trail, instance) = (Self::new(program, is_sought, Goal::Maker), program.instance(id));
        if let InstanceKind::Body(_, body) = &instance.kind {
            trail.follow_results(Level { id, body, call: None }, body.body.value, instance.result);
        }
        trail
    }

    /// Whether a value of the type has one of the sought type in it.
    fn holds(&mut self, ty: Ty) -> bool {
        if let Some(known) = self.holds.get(&ty).copied().or((self.holds.len() > MAX_STEPS).then_some(false)) {
            return known;
        }
        self.holds.insert(ty, false);
        let parts: Vec<Ty> = match self.program.kind(ty) {
            TyKind::Named(def, args) if def.package.is_builtin() => args.to_vec(),
            TyKind::Named(..) => match &*self.program.definition(ty) {
                Definition::Struct { fields, .. } => fields.iter().map(|it| it.1).collect(),
                Definition::Enum(variants) => {
                    variants.iter().flat_map(|variant| &variant.fields).map(|it| it.1).collect()
                }
                Definition::Interface { .. } | Definition::Primitive => Vec::new(),
            },
            TyKind::Tuple(parts) | TyKind::Union(parts) => parts.to_vec(),
            TyKind::Record(fields) => fields.iter().map(|it| it.1).collect(),
            TyKind::Function(_, result) => vec![result],
            _ => Vec::new(),
        };
        let holds = (self.is_sought)(ty) || parts.into_iter().any(|part| deep(|| self.holds(part)));
        self.holds.insert(ty, holds);
        holds
    }

    /// Whether it is the sought type, or a `Result` with that as its error.
    fn is_alone(&self, ty: Ty) -> bool {
        let is_result = self.program.is_result(ty);
        (self.is_sought)(ty) || (is_result && (self.is_sought)(self.program.kind(ty).type_args()[1]))
    }

    fn kind_of_end(&self, ty: Ty) -> EndKind {
        if self.program.may_be_nil(ty) { EndKind::Other } else { EndKind::Holder }
    }

    /// Tells whether any of them holds the type.
    fn follow_all(&mut self, level: Level, exprs: Vec<ExprId>) -> bool {
        exprs.into_iter().fold(false, |found, expr| deep(|| self.follow(level, expr)) | found)
    }

    fn follow(&mut self, level: Level, expr: ExprId) -> bool {
        let (code, ty) = (&level.body.body.code, level.body.exprs[expr]);
        let Expr { kind, span } = &code.exprs[expr];
        // What `?` returns is in its operand, whatever it gives itself.
        if let (ExprKind::Try(operand), Goal::Member, false) = (kind, self.goal, self.holds(ty)) {
            return self.follow_all(level, vec![*operand]);
        }
        if !self.holds(ty) && (self.goal == Goal::Member || self.program.kind(ty) != TyKind::Nil) {
            return false;
        }
        if self.seen.len() > MAX_STEPS || !self.seen.insert((level.id, expr)) {
            return true;
        }
        let goes_on = match kind {
            _ if self.goal == Goal::Member && self.is_alone(ty) => false,
            ExprKind::Local(local) => self.follow_variable(level, *local),
            ExprKind::Closure(closure) if let TyKind::Function(_, result) = self.program.kind(ty) => {
                self.follow_results(level, closure.body, result)
            }
            ExprKind::Block { statements, tail: Some(tail), .. } => {
                if let ([], ExprKind::Local(local)) = (&statements[..], &code.exprs[*tail].kind) {
                    self.lone_names.push((code.locals[*local].name, *span));
                }
                return self.follow_all(level, vec![*tail]);
            }
            // What is written out has no nil but those of its parts, whatever type was declared for them.
            ExprKind::Tuple(_)
            | ExprKind::List(_)
            | ExprKind::Map(_)
            | ExprKind::Record(_)
            | ExprKind::Copy { .. }
            | ExprKind::Construct { .. } => {
                self.follow_all(level, operands(code, expr));
                true
            }
            _ => self.follow_callee(level, expr) || self.follow_all(level, operands(code, expr)),
        };
        // A union that is written as such has no one place for a member.
        let is_end = !goes_on && (self.goal == Goal::Maker || self.is_alone(ty));
        let kind = if level.body.keeps_miss.contains(&expr) { EndKind::KeptMiss } else { self.kind_of_end(ty) };
        self.ends.extend(is_end.then_some(End { span: *span, kind }));
        true
    }

    fn follow_callee(&mut self, level: Level, call: ExprId) -> bool {
        let Some(id) = level.body.calls.get(&(call, Role::Main)).map(|call| call.callee) else { return false };
        let callee = self.program.instance(id);
        match &callee.kind {
            InstanceKind::Body(def, body) if !def.package.is_builtin() => {
                self.follow_results(Level { id, body, call: Some((&level, call)) }, body.body.value, callee.result)
            }
            _ => false,
        }
    }

    /// What a function or a closure gives: its last value, and those of its `return`s and `?`s.
    fn follow_results(&mut self, level: Level, body: ExprId, result: Ty) -> bool {
        let code = &level.body.body.code;
        let gives_nil = self.program.may_be_nil(result)
            && std::iter::once(result)
                .chain(self.program.kind(result).members(result).iter().copied())
                .any(self.is_sought);
        let (mut results, mut pending, mut found) = (vec![body], vec![body], false);
        while let Some(expr) = pending.pop() {
            match code.exprs[expr].kind {
                ExprKind::Closure(_) => continue,
                ExprKind::Return(Some(value)) => results.push(value),
                ExprKind::Try(value) if self.goal == Goal::Member => results.push(value),
                ExprKind::Try(value) if gives_nil && self.program.may_be_nil(level.body.exprs[value]) => {
                    self.ends.push(End { span: code.exprs[expr].span, kind: EndKind::Question });
                    found = true;
                }
                _ => {}
            }
            pending.extend(children(code, expr).into_iter().rev());
        }
        self.follow_all(level, results) | found
    }

    /// The values that a variable is declared with or assigned, or for a parameter, the call's arguments.
    fn follow_variable(&mut self, level: Level, local: LocalId) -> bool {
        let (body, declared) = (&level.body.body, level.body.body.code.locals[local].span);
        let binds = |pattern: &PatId| {
            (body.code.pats[*pattern].span.start..body.code.pats[*pattern].span.end).contains(&declared.start)
        };
        if let (true, Some((caller, call))) = (body.params.iter().any(binds), level.call) {
            return self.follow_all(*caller, operands(&caller.body.body.code, call));
        }
        let mut values = Vec::new();
        for expr in body.code.exprs.values() {
            match &expr.kind {
                ExprKind::Block { statements, .. } => {
                    values.extend(statements.iter().filter_map(|statement| match statement {
                        Statement::Let { pattern, value, .. } if binds(pattern) => *value,
                        _ => None,
                    }))
                }
                ExprKind::Assign { place, value, .. } if matches!(body.code.exprs[*place].kind, ExprKind::Local(it) if it == local) =>
                {
                    values.push(*value);
                }
                ExprKind::Let { pattern, value } | ExprKind::For { pattern, iterable: value, .. } if binds(pattern) => {
                    values.push(*value)
                }
                ExprKind::Match { subject, arms } if arms.iter().any(|arm| binds(&arm.pattern)) => {
                    values.push(*subject)
                }
                // A closure that is passed to a method gets the receiver's elements.
                ExprKind::MethodCall { receiver, args, .. } => {
                    let is_its = |arg: &ExprId| matches!(&body.code.exprs[*arg].kind, ExprKind::Closure(it) if it.params.iter().any(|it| binds(&it.0)));
                    values.extend(args.iter().any(is_its).then_some(*receiver));
                }
                _ => {}
            }
        }
        if !self.follow_all(level, values) && self.goal == Goal::Maker {
            self.ends.push(End { span: declared, kind: self.kind_of_end(level.body.locals[local]) });
        }
        true
    }
}

pub fn innermost(code: &dino_nir::Code, span: Span) -> Option<ExprId> {
    code.exprs.iter().find(|(_, it)| it.span.contains(span)).map(|(id, _)| id)
}

/// The expressions that the value of `expr` may be made from.
fn operands(code: &dino_nir::Code, expr: ExprId) -> Vec<ExprId> {
    match &code.exprs[expr].kind {
        ExprKind::If { then, otherwise, .. } => std::iter::once(*then).chain(*otherwise).collect(),
        ExprKind::Match { arms, .. } => arms.iter().map(|arm| arm.value).collect(),
        ExprKind::Coalesce { fallback, .. } => vec![*fallback],
        _ => children(code, expr),
    }
}

fn children(code: &dino_nir::Code, expr: ExprId) -> Vec<ExprId> {
    let mut children = Vec::new();
    code.each_child(Node::Expr(expr), |child| {
        children.extend(if let Node::Expr(child) = child { Some(child) } else { None })
    });
    children
}

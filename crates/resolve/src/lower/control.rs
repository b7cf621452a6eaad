//! Blocks, branches, loops and closures, with the branches that constant conditions rule out.

use dino_diagnostics::{Code, Diagnostic, Span};
use dino_nir::*;
use dino_syntax::ast;

use super::jumps::Inside;
use super::{Lowerer, captured, conditions, script};
use crate::constants::Arms;
use crate::walk::Node;

impl Lowerer<'_> {
    pub(super) fn block(&mut self, id: ast::BlockId) -> ExprId {
        let block = &self.file[id];
        let kind = self.scoped(|this| {
            let scope = match this.loaded.block_scopes.get(&id) {
                Some(scope) => this.names.enter_block(*scope),
                None => this.names.open_scope(ScopeKind::Block(None)),
            };
            let statements = block.statements.iter().filter_map(|statement| this.statement(statement)).collect();
            ExprKind::Block { scope, statements, tail: block.tail.map(|tail| this.expr(tail)) }
        });
        self.add_expr(kind, block.span)
    }

    pub(super) fn control_expr(&mut self, kind: &ast::ExprKind, span: Span) -> ExprKind {
        use ast::ExprKind as Written;
        match *kind {
            Written::Closure { ref params, result, body } => self.closure(params, result, body),
            Written::If { ref conditions, then, otherwise } => {
                let (condition, known, then) = self.scoped(|this| {
                    let (condition, known) = conditions::chain(this, conditions);
                    (condition, known, this.branch(then, known != Some(false)))
                });
                let otherwise = otherwise.map(|branch| self.branch_expr(branch, known != Some(true)));
                ExprKind::If { condition, known, then, otherwise }
            }
            Written::Match { subject, ref arms } => self.match_expr(subject, arms),
            Written::While { label, ref conditions, body } => self.scoped(|this| {
                let (condition, known) = conditions::chain(this, conditions);
                let (id, body) = this.looping(label, false, |this| this.branch(body, known != Some(false)));
                ExprKind::While { id, condition, known, body }
            }),
            Written::Loop { label, body } => {
                let (id, body) = self.looping(label, true, |this| this.block(body));
                ExprKind::Loop { id, body }
            }
            Written::For { label, pattern, iterable, body } => self.scoped(|this| {
                let iterable = this.expr(iterable);
                let (pattern, _) = this.binding_pattern(pattern);
                let (id, body) = this.looping(label, false, |this| this.block(body));
                ExprKind::For { id, pattern, iterable, body }
            }),
            Written::Break { label, value } => {
                let value = value.map(|value| self.expr(value));
                let target = self.checked(self.jumps.broken(label, value.is_some(), span));
                target.map_or(ExprKind::Error, |target| ExprKind::Break { target, value })
            }
            Written::Continue { label } => {
                self.checked(self.jumps.continued(label, span)).map_or(ExprKind::Error, ExprKind::Continue)
            }
            Written::Return(value) => {
                let value = value.map(|value| self.expr(value));
                match self.checked(self.jumps.check_return("`return`", span)) {
                    Some(()) if self.names.is_script && !self.names.variables.is_in_closure() => {
                        script::exit(self, value, span)
                    }
                    Some(()) => ExprKind::Return(value),
                    None => ExprKind::Error,
                }
            }
            _ => ExprKind::Error,
        }
    }

    fn statement(&mut self, statement: &ast::Statement) -> Option<Statement> {
        match &statement.kind {
            ast::StatementKind::Let(binding) => Some(self.let_statement(binding, statement.span)),
            ast::StatementKind::Defer { expr, .. } => Some(Statement::Defer(self.deferred(*expr, statement.span))),
            ast::StatementKind::Expr { expr, .. } => Some(Statement::Expr(self.expr(*expr))),
            // What could not be read may have left the block, so the checker must not take it to go on.
            ast::StatementKind::Item(item) if matches!(self.file[*item].kind, ast::ItemKind::Error) => {
                Some(Statement::Expr(self.add_expr(ExprKind::Error, statement.span)))
            }
            ast::StatementKind::Item(_) => None,
        }
    }

    fn let_statement(&mut self, binding: &ast::Let, span: Span) -> Statement {
        let ty = binding.ty.map(|ty| self.ty(ty));
        let itself = captured::closure_variable(self, binding);
        let mut value = binding.value.map(|value| self.expr(value));
        if let Some(ExprKind::Closure(closure)) = value.map(|value| &mut self.code.exprs[value].kind) {
            closure.itself = itself;
        }
        let otherwise = binding.otherwise.map(|block| self.block(block));
        let first_local = self.code.locals.next_id();
        let (pattern, scope) = match (&self.file[binding.pattern].kind, value) {
            (ast::PatternKind::Name(name), None) => self.plain_binding(*name),
            (written, None) => {
                if !matches!(written, ast::PatternKind::Error) {
                    let diagnostic = Diagnostic::error(Code::Syntax, "a `let` with no value declares one name");
                    self.report(
                        diagnostic.label(span, "this has no value").help("add `= value`, or a `let` for each name"),
                    );
                }
                value = Some(self.add_expr(ExprKind::Error, span));
                self.binding_pattern(binding.pattern)
            }
            _ => self.binding_pattern(binding.pattern),
        };
        if self.attributes(&binding.attributes).allow_unused {
            let new = self.code.locals.next_id().0;
            (first_local.0..new).for_each(|local| self.code.locals[LocalId(local)].allow_unused = true);
        }
        let statement = Statement::Let { scope, pattern, ty, value, otherwise };
        self.folder.note(&self.code, &statement);
        captured::share_constant(self, pattern);
        statement
    }

    fn branch(&mut self, block: ast::BlockId, is_live: bool) -> ExprId {
        if is_live { self.block(block) } else { self.dead(Node::Block(block), self.file[block].span) }
    }

    fn branch_expr(&mut self, expr: ast::ExprId, is_live: bool) -> ExprId {
        if is_live { self.expr(expr) } else { self.dead(Node::Expr(expr), self.file[expr].span) }
    }

    fn match_expr(&mut self, subject: ast::ExprId, written: &ast::Delimited<ast::Arm>) -> ExprKind {
        let subject = self.expr(subject);
        // The patterns may decide what type the subject is computed in.
        let early = if self.fold().depends_on_type(subject) { &written.items[..] } else { &[] };
        let early: Vec<_> = early.iter().map(|arm| self.unopened_pattern(arm.pattern)).collect();
        let mut judge = Arms::new(self.fold().subject(subject, early.iter().map(|(pattern, _)| *pattern)));
        let (mut early, mut arms) = (early.into_iter(), Vec::new());
        for arm in &written.items {
            arms.push(self.scoped(|this| {
                let (pattern, bindings) = early.next().unwrap_or_else(|| this.unopened_pattern(arm.pattern));
                let scope = this.open_bindings(bindings);
                let may_match = judge.may_match(&this.fold(), pattern);
                let guard = arm.guard.map(|guard| this.branch_expr(guard, may_match));
                let may_run = judge.may_run(&this.fold(), guard);
                Arm { scope, pattern, guard, value: this.branch_expr(arm.body, may_run) }
            }));
        }
        // The arms that could not be read may cover anything.
        if written.broken {
            let pattern = self.add_pat(PatKind::Error(Vec::new()), written.span);
            arms.push(Arm {
                scope: self.names.scope,
                pattern,
                guard: None,
                value: self.add_expr(ExprKind::Error, written.span),
            });
        }
        ExprKind::Match { subject, arms }
    }

    fn closure(
        &mut self,
        params: &ast::Delimited<ast::Param>,
        result: Option<ast::TypeId>,
        body: ast::ExprId,
    ) -> ExprKind {
        let (mut closure, captures) = self.capturing(Inside::Function, |this| {
            let patterns = this.parameters(&params.items, Vec::new());
            let types = params.items.iter().map(|param| param.ty.map(|ty| this.ty(ty)));
            let params = patterns.into_iter().zip(types).collect();
            let result = result.map(|ty| this.ty(ty));
            Closure {
                scope: this.names.scope,
                params,
                result,
                body: this.expr(body),
                captures: Vec::new(),
                itself: None,
            }
        });
        closure.captures = captures;
        if params.broken { ExprKind::Error } else { ExprKind::Closure(Box::new(closure)) }
    }

    fn deferred(&mut self, body: ast::ExprId, span: Span) -> ExprId {
        let ((scope, body), captures) = self.capturing(Inside::Defer, |this| {
            this.parameters(&[], Vec::new());
            (this.names.scope, this.expr(body))
        });
        let closure = Closure { scope, params: Vec::new(), result: None, body, captures, itself: None };
        self.add_expr(ExprKind::Closure(Box::new(closure)), span)
    }

    /// Lowers the inside of a closure or a `defer`, and gives what it captures.
    fn capturing<R>(&mut self, inside: Inside, lower: impl FnOnce(&mut Self) -> R) -> (R, Vec<LocalId>) {
        let outside = self.jumps.enter(inside);
        self.names.variables.enter_closure();
        let result = self.scoped(lower);
        self.jumps.leave(outside);
        (result, self.names.variables.leave_closure())
    }

    fn looping(
        &mut self,
        label: Option<Ident>,
        takes_value: bool,
        body: impl FnOnce(&mut Self) -> ExprId,
    ) -> (LoopId, ExprId) {
        let id = self.jumps.enter_loop(label, takes_value);
        let body = body(self);
        self.jumps.leave_loop();
        (id, body)
    }

    /// Ends the scopes that `lower` opens, and their variables, when it returns.
    fn scoped<R>(&mut self, lower: impl FnOnce(&mut Self) -> R) -> R {
        let mark = self.names.mark();
        let result = lower(self);
        self.names.restore(mark);
        result
    }
}

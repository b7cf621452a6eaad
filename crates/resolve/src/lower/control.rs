//! Blocks, branches, loops and closures, with the branches that constant conditions rule out.

use std::mem;

use dino_arena::Name;
use dino_diagnostics::{Code, Diagnostic, Span, closest};
use dino_nir::*;
use dino_syntax::ast;

use super::Lowerer;
use crate::constants::Arms;
use crate::definitions::ident;
use crate::walk::Node;

/// Where `break`, `continue` and `return` can go from here.
#[derive(Default)]
pub(super) struct Control {
    pub can_return: bool,
    /// The code is that of a `defer`, which nothing may leave.
    is_deferred: bool,
    /// The open loops of the innermost function or closure, outermost first.
    loops: Vec<OpenLoop>,
    /// Whether there is a loop around the innermost closure.
    has_cut_loop: bool,
    loops_made: u32,
}

impl Control {
    /// Goes into a closure or a `defer`, from which no loop can be left. It gives what [`Control::leave`] takes.
    fn enter(&mut self, inside: Self) -> Self {
        let has_cut_loop = self.has_cut_loop || !self.loops.is_empty();
        mem::replace(self, Self { has_cut_loop, loops_made: self.loops_made, ..inside })
    }

    fn leave(&mut self, outside: Self) {
        *self = Self { loops_made: self.loops_made, ..outside };
    }
}

#[derive(Clone, Copy)]
struct OpenLoop {
    id: LoopId,
    label: Option<Name>,
    takes_value: bool,
}

impl Lowerer<'_> {
    pub(super) fn block(&mut self, id: ast::BlockId) -> ExprId {
        let block = &self.file[id];
        let kind = self.scoped(|this| {
            let scope = match this.loaded.block_scopes.get(&id) {
                Some(scope) => this.enter_block(*scope),
                None => this.open_scope(ScopeKind::Block(None)),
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
                    let (condition, known) = this.conditions(conditions);
                    (condition, known, this.branch(then, known != Some(false)))
                });
                let otherwise = otherwise.map(|branch| self.branch_expr(branch, known != Some(true)));
                ExprKind::If { condition, known, then, otherwise }
            }
            Written::Match { subject, ref arms } => self.match_expr(subject, arms),
            Written::While { label, ref conditions, body } => self.scoped(|this| {
                let (condition, known) = this.conditions(conditions);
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
            Written::Break { label, value } => self.break_expr(label, value, span),
            Written::Continue { label } => {
                self.target("continue", label, span).map_or(ExprKind::Error, |target| ExprKind::Continue(target.id))
            }
            Written::Return(value) => {
                let value = value.map(|value| self.expr(value));
                match self.check_can_return("`return`", span) {
                    true if self.is_script() && !self.variables.is_in_closure() => self.end_script(value, span),
                    true => ExprKind::Return(value),
                    false => ExprKind::Error,
                }
            }
            _ => ExprKind::Error,
        }
    }

    pub(super) fn check_can_return(&self, what: &str, span: Span) -> bool {
        if self.control.is_deferred {
            self.report(leaves_defer(what, span));
        } else if !self.control.can_return {
            self.report(
                Diagnostic::error(Code::Syntax, format!("{what} is outside any function"))
                    .label(span, "there is nothing to return from")
                    .help("move this code into a function, and call that"),
            );
        }
        self.control.can_return
    }

    /// Opens a block whose scope was made, with its items, when the file was read.
    fn enter_block(&mut self, scope: ScId) -> ScId {
        self.blocks.push(scope);
        self.entered.push((self.place(), self.scope));
        self.scope = scope;
        scope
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
        let itself = self.closure_variable(binding);
        let mut value = binding.value.map(|value| self.expr(value));
        if let Some(ExprKind::Closure(closure)) = value.map(|value| &mut self.code.exprs[value].kind) {
            closure.itself = itself;
        }
        let otherwise = binding.otherwise.map(|block| self.block(block));
        let first_local = self.code.locals.next_id();
        let (pattern, scope) = match (&self.file[binding.pattern].kind, value) {
            (ast::PatternKind::Name(name), None) => self.plain_binding(ident(*name)),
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
        self.share_constant(pattern);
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
                scope: self.scope,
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
        let outside = self.control.enter(Control { can_return: true, ..Control::default() });
        let (mut closure, captures) = self.capturing(|this| {
            let patterns = this.parameters(&params.items, Vec::new());
            let types = params.items.iter().map(|param| param.ty.map(|ty| this.ty(ty)));
            let params = patterns.into_iter().zip(types).collect();
            let result = result.map(|ty| this.ty(ty));
            Closure { scope: this.scope, params, result, body: this.expr(body), captures: Vec::new(), itself: None }
        });
        closure.captures = captures;
        self.control.leave(outside);
        if params.broken { ExprKind::Error } else { ExprKind::Closure(Box::new(closure)) }
    }

    fn deferred(&mut self, body: ast::ExprId, span: Span) -> ExprId {
        let outside = self.control.enter(Control { is_deferred: true, ..Control::default() });
        let ((scope, body), captures) = self.capturing(|this| {
            this.parameters(&[], Vec::new());
            (this.scope, this.expr(body))
        });
        self.control.leave(outside);
        let closure = Closure { scope, params: Vec::new(), result: None, body, captures, itself: None };
        self.add_expr(ExprKind::Closure(Box::new(closure)), span)
    }

    fn looping(
        &mut self,
        label: Option<ast::Ident>,
        takes_value: bool,
        body: impl FnOnce(&mut Self) -> ExprId,
    ) -> (LoopId, ExprId) {
        let id = LoopId(self.control.loops_made);
        self.control.loops_made += 1;
        self.control.loops.push(OpenLoop { id, label: label.map(|label| label.name), takes_value });
        let body = body(self);
        self.control.loops.pop();
        (id, body)
    }

    fn break_expr(&mut self, label: Option<ast::Ident>, value: Option<ast::ExprId>, span: Span) -> ExprKind {
        let value = value.map(|value| self.expr(value));
        match self.target("break", label, span) {
            Some(target) if value.is_none() || target.takes_value => ExprKind::Break { target: target.id, value },
            Some(_) => {
                self.report(
                    Diagnostic::error(Code::TypeMismatch, "only a `loop` can be left with a value")
                        .label(span, "this leaves a `while` or a `for`, which gives `()`")
                        .help("assign the value to a variable before `break`, or use `loop`"),
                );
                ExprKind::Error
            }
            None => ExprKind::Error,
        }
    }

    fn target(&self, keyword: &str, label: Option<ast::Ident>, span: Span) -> Option<OpenLoop> {
        let Control { loops, has_cut_loop, .. } = &self.control;
        let target = loops.iter().rfind(|open| label.is_none_or(|label| open.label == Some(label.name))).copied();
        if target.is_none() && self.control.is_deferred && *has_cut_loop {
            self.report(leaves_defer(&format!("`{keyword}`"), span));
        } else if target.is_none() {
            let diagnostic = match label {
                Some(label) => {
                    Diagnostic::error(Code::UnresolvedName, format!("no loop here is labelled `'{}`", label.name))
                        .label(label.span, "unknown label")
                }
                None => Diagnostic::error(Code::Syntax, format!("`{keyword}` is outside any loop"))
                    .label(span, "not in a loop"),
            };
            let labels = loops.iter().filter_map(|open| Some(open.label?.as_str()));
            self.report(match (label.and_then(|label| closest(&label.name, labels)), label) {
                (Some(near), _) => diagnostic.help(format!("did you mean `'{near}`?")),
                _ if *has_cut_loop => {
                    diagnostic.help("a closure cannot leave a loop around it; `return` leaves the closure")
                }
                (_, Some(label)) => diagnostic.help(format!("label the loop: `'{}: loop {{ … }}`", label.name)),
                _ => diagnostic.help("`return` leaves a function"),
            });
        }
        target
    }
}

fn leaves_defer(what: &str, span: Span) -> Diagnostic {
    let help = match what {
        "`?`" => "leave the `?` out to drop the error, or handle it with `match` or `!`",
        _ => "put what follows under an `if`, or move the code into a function and defer a call of that",
    };
    Diagnostic::error(Code::Syntax, format!("{what} cannot leave a `defer`"))
        .label(span, "this runs when the block is being left already")
        .help(help)
}

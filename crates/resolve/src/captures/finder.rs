//! Walks the text of an item scope by scope, dead branches included, and tells a [`Tracker`] what it meets.

use dino_arena::{Name, deep};
use dino_nir::DefId;
use dino_syntax::ast::*;

use super::Survey;
use super::tracker::Tracker;
use crate::context::Context;
use crate::definitions::LoadedFile;
use crate::walk::{self, Node};

pub(super) struct Finder<'a> {
    loaded: &'a LoadedFile,
    file: &'a File,
    tracker: Tracker<'a>,
}

impl<'a> Finder<'a> {
    pub fn new(cx: Context<'a>, loaded: &'a LoadedFile) -> Self {
        Self { loaded, file: &loaded.ast, tracker: Tracker::new(cx, loaded) }
    }

    pub fn finish(self) -> Survey {
        self.tracker.finish()
    }

    /// Walks an item that is no function in a block. Of a script, `main` comes first.
    pub fn item(&mut self, def: DefId) {
        let site = self.loaded.site(def);
        self.tracker.scopes = vec![site.items];
        match self.file.script_body().filter(|_| self.file.root.script == Some(site.item)) {
            Some(body) => self.script(site.item, body),
            None => self.body(site.item),
        }
    }

    fn script(&mut self, main: ItemId, body: BlockId) {
        let statements = &self.file[body].statements;
        self.tracker.items.push(main);
        // A function may be written before the variable that it captures.
        for statement in statements {
            if let StatementKind::Let(binding) = &statement.kind {
                self.tracker.declare_for_script(binding.pattern, statement.span.end);
            }
        }
        self.scoped(|finder| {
            for statement in statements {
                finder.tracker.script_statement = statement.span.end;
                finder.statement(statement);
            }
        });
        self.tracker.script_statement = 0;
        self.tracker.items.pop();
    }

    fn body(&mut self, item: ItemId) {
        self.tracker.items.push(item);
        self.scoped(|finder| match &finder.file[item].kind {
            ItemKind::Function(function) => {
                // The types of a signature belong to its header, which captures nothing.
                for param in &function.params.items {
                    param.default.into_iter().for_each(|default| finder.node(Node::Expr(default)));
                    finder.bind_params(std::slice::from_ref(param));
                }
                function.body.into_iter().for_each(|body| finder.node(Node::Block(body)));
            }
            ItemKind::Global(global) => {
                finder.tracker.bind_closure(global.name, global.value);
                finder.children(Node::Item(item));
            }
            _ => finder.children(Node::Item(item)),
        });
        self.tracker.items.pop();
    }

    fn node(&mut self, node: Node) {
        deep(|| match node {
            Node::Item(item) if matches!(self.file[item].kind, ItemKind::Function(_)) => {
                self.tracker.closures += 1;
                self.body(item);
                self.tracker.closures -= 1;
            }
            Node::Item(_) => {}
            Node::Block(block) => self.scoped(|finder| finder.block(block)),
            Node::Expr(expr) => self.expr(expr),
            Node::Pattern(_) | Node::Type(_) => self.children(node),
        });
    }

    fn children(&mut self, node: Node) {
        walk::each_child(self.file, node, &mut |child| self.node(child));
    }

    fn block(&mut self, id: BlockId) {
        let (block, around) = (&self.file[id], self.tracker.scopes.len());
        self.tracker.scopes.extend(self.loaded.block_scopes.get(&id));
        block.statements.iter().for_each(|statement| self.statement(statement));
        block.tail.into_iter().for_each(|tail| self.node(Node::Expr(tail)));
        self.tracker.scopes.truncate(around);
    }

    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Let(binding) => {
                self.scoped(|finder| {
                    if let (PatternKind::Name(name), Some(value), None) =
                        (&finder.file[binding.pattern].kind, binding.value, binding.otherwise)
                    {
                        finder.tracker.bind_closure(*name, value);
                    }
                    let parts =
                        [binding.ty.map(Node::Type), binding.value.map(Node::Expr), binding.otherwise.map(Node::Block)];
                    parts.into_iter().flatten().for_each(|part| finder.node(part));
                });
                self.pattern(binding.pattern);
            }
            StatementKind::Expr { expr, .. } => self.node(Node::Expr(*expr)),
            StatementKind::Defer { expr, .. } => {
                self.tracker.closures += 1;
                self.node(Node::Expr(*expr));
                self.tracker.closures -= 1;
            }
            StatementKind::Item(item) => self.node(Node::Item(*item)),
        }
    }

    fn expr(&mut self, id: ExprId) {
        let file = self.file;
        let is_nil = |expr| matches!(file[walk::unwrapped(file, expr)].kind, ExprKind::Literal(Literal::Nil));
        match &file[id].kind {
            ExprKind::Path(_) if let Some(name) = walk::lone_name(file, id) => {
                self.tracker.operand(name);
                self.children(Node::Expr(id));
            }
            ExprKind::Call { callee, args, .. } if let Some(name) = walk::lone_name(file, *callee) => {
                // `declared(x)` does not see what `x` could capture.
                if !self.tracker.callee(name) {
                    self.children(Node::Expr(walk::unwrapped(file, *callee)));
                    args.items.iter().for_each(|arg| self.node(Node::Expr(*arg)));
                }
            }
            ExprKind::Assign { target, .. } => {
                self.tracker.assign(*target);
                self.children(Node::Expr(id));
            }
            ExprKind::Is { operand, .. } => {
                self.tracker.test(*operand);
                self.children(Node::Expr(id));
            }
            ExprKind::Binary { op: BinaryOp::Eq | BinaryOp::Ne, left, right, .. }
                if is_nil(*left) || is_nil(*right) =>
            {
                self.tracker.test(if is_nil(*right) { *left } else { *right });
                self.children(Node::Expr(id));
            }
            ExprKind::Closure { params, result, body } => self.scoped(|finder| {
                finder.tracker.closures += 1;
                finder.bind_params(&params.items);
                let types = params.items.iter().filter_map(|param| param.ty).chain(*result);
                types.for_each(|ty| finder.node(Node::Type(ty)));
                finder.node(Node::Expr(*body));
                finder.tracker.closures -= 1;
            }),
            ExprKind::If { conditions, then, otherwise } => {
                self.guarded(conditions, *then);
                otherwise.iter().for_each(|branch| self.node(Node::Expr(*branch)));
            }
            ExprKind::While { conditions, body, .. } => self.guarded(conditions, *body),
            ExprKind::For { pattern, iterable, body, .. } => {
                self.guarded(&[Condition::Let { pattern: *pattern, value: *iterable }], *body);
            }
            ExprKind::Match { subject, arms } => {
                self.node(Node::Expr(*subject));
                for arm in &arms.items {
                    self.scoped(|finder| {
                        finder.pattern(arm.pattern);
                        arm.guard.into_iter().chain([arm.body]).for_each(|part| finder.node(Node::Expr(part)));
                    });
                }
            }
            _ => self.children(Node::Expr(id)),
        }
    }

    fn guarded(&mut self, conditions: &[Condition], body: BlockId) {
        self.scoped(|finder| {
            for &condition in conditions {
                let (Condition::Expr(value) | Condition::Let { value, .. }) = condition;
                finder.node(Node::Expr(value));
                if let Condition::Let { pattern, .. } = condition {
                    finder.pattern(pattern);
                }
            }
            finder.node(Node::Block(body));
        });
    }

    fn bind_params(&mut self, params: &[Param]) {
        for param in params {
            match param.kind {
                ParamKind::Receiver(span) => self.tracker.bind_name(Ident { name: Name::from("self"), span }),
                ParamKind::Pattern(pattern) => self.pattern(pattern),
            }
        }
    }

    fn pattern(&mut self, pattern: PatternId) {
        // A `typeof` in it sees only the variables from before.
        self.node(Node::Pattern(pattern));
        self.tracker.bind(pattern);
    }

    fn scoped(&mut self, walk: impl FnOnce(&mut Self)) {
        let mark = self.tracker.mark();
        walk(self);
        self.tracker.restore(mark);
    }
}

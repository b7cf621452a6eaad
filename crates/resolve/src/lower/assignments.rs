//! What the whole text of a body says, dead branches included: which variables it assigns, and which names it uses.

use dino_arena::{Name, deep};
use dino_syntax::ast::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::walk::{self, Node};

/// The variables that are assigned, each known by the offset of its name.
#[derive(Default)]
pub(super) struct Assignments {
    pub anywhere: FxHashSet<u32>,
    pub in_closure: FxHashSet<u32>,
}

pub(super) fn find(file: &File, item: ItemId) -> Assignments {
    let mut finder =
        Finder { file, visible: FxHashMap::default(), hidden: Vec::new(), closures: 0, found: Assignments::default() };
    if let ItemKind::Function(function) = &file[item].kind {
        finder.bind_params(&function.params.items);
    }
    finder.children(Node::Item(item));
    finder.found
}

/// Each name that is written in `node`, once, in written order.
pub(super) fn names_in(file: &File, node: Node) -> Vec<Name> {
    let mut names = Vec::new();
    walk::descend(file, node, &mut |node| {
        names.extend(walk::path_in(file, node).into_iter().flat_map(|path| &path.segments).map(|it| it.name.name));
        match node {
            Node::Expr(id) if let ExprKind::Field { name, .. } = file[id].kind => names.push(name.name),
            Node::Pattern(id) if let PatternKind::Name(name) = file[id].kind => names.push(name.name),
            Node::Item(id) if let ItemKind::Use(tree) = &file[id].kind => imported_names(tree, &mut names),
            _ => {}
        }
        true
    });
    let mut seen = FxHashSet::default();
    names.retain(|name| seen.insert(*name));
    names
}

fn imported_names(tree: &UseTree, names: &mut Vec<Name>) {
    names.extend(tree.path.iter().map(|segment| segment.name));
    if let UseKind::Group(group) = &tree.kind {
        group.items.iter().for_each(|inner| deep(|| imported_names(inner, names)));
    }
}

struct Finder<'a> {
    file: &'a File,
    visible: FxHashMap<Name, Binder>,
    /// What each visible variable took the place of, in order.
    hidden: Vec<(Name, Option<Binder>)>,
    closures: u32,
    found: Assignments,
}

#[derive(Clone, Copy)]
struct Binder {
    offset: u32,
    closures: u32,
}

impl Finder<'_> {
    fn node(&mut self, node: Node) {
        deep(|| match node {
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
        let block = &self.file[id];
        for statement in &block.statements {
            match &statement.kind {
                StatementKind::Let(binding) => {
                    let parts = [binding.value.map(Node::Expr), binding.otherwise.map(Node::Block)];
                    parts.into_iter().flatten().for_each(|part| self.node(part));
                    self.bind(binding.pattern);
                }
                StatementKind::Expr { expr, .. } => self.node(Node::Expr(*expr)),
                StatementKind::Item(_) => {}
            }
        }
        block.tail.into_iter().for_each(|tail| self.node(Node::Expr(tail)));
    }

    fn expr(&mut self, id: ExprId) {
        match &self.file[id].kind {
            ExprKind::Assign { target, .. } => {
                if let Some(binder) = walk::lone_name(self.file, *target).and_then(|it| self.visible.get(&it.name)) {
                    self.found.anywhere.insert(binder.offset);
                    self.found.in_closure.extend((binder.closures < self.closures).then_some(binder.offset));
                }
                self.children(Node::Expr(id));
            }
            ExprKind::Closure { params, body, .. } => self.scoped(|finder| {
                finder.closures += 1;
                finder.bind_params(&params.items);
                finder.node(Node::Expr(*body));
                finder.closures -= 1;
            }),
            ExprKind::If { condition, then, otherwise } => {
                self.guarded(*condition, *then);
                otherwise.iter().for_each(|branch| self.node(Node::Expr(*branch)));
            }
            ExprKind::While { condition, body, .. } => self.guarded(*condition, *body),
            ExprKind::For { pattern, iterable, body, .. } => {
                self.guarded(Condition::Let { pattern: *pattern, value: *iterable }, *body);
            }
            ExprKind::Match { subject, arms } => {
                self.node(Node::Expr(*subject));
                for arm in &arms.items {
                    self.scoped(|finder| {
                        finder.bind(arm.pattern);
                        arm.guard.into_iter().chain([arm.body]).for_each(|part| finder.node(Node::Expr(part)));
                    });
                }
            }
            _ => self.children(Node::Expr(id)),
        }
    }

    fn guarded(&mut self, condition: Condition, body: BlockId) {
        self.scoped(|finder| {
            let (Condition::Expr(value) | Condition::Let { value, .. }) = condition;
            finder.node(Node::Expr(value));
            if let Condition::Let { pattern, .. } = condition {
                finder.bind(pattern);
            }
            finder.node(Node::Block(body));
        });
    }

    fn bind_params(&mut self, params: &[Param]) {
        for param in params {
            match param.kind {
                ParamKind::Receiver(span) => self.bind_name(Ident { name: Name::from("self"), span }),
                ParamKind::Pattern(pattern) => self.bind(pattern),
            }
        }
    }

    fn bind(&mut self, pattern: PatternId) {
        let (file, start) = (self.file, self.file[pattern].span.start);
        walk::descend(file, Node::Pattern(pattern), &mut |node| {
            // The first alternative of `p | q` is the one that makes the variable.
            let is_new = |name: &Ident| self.visible.get(&name.name).is_none_or(|binder| binder.offset < start);
            walk::binder_in(file, node).filter(is_new).into_iter().for_each(|name| self.bind_name(name));
            matches!(node, Node::Pattern(_))
        });
    }

    fn bind_name(&mut self, name: Ident) {
        let before = self.visible.insert(name.name, Binder { offset: name.span.start, closures: self.closures });
        self.hidden.push((name.name, before));
    }

    fn scoped(&mut self, walk: impl FnOnce(&mut Self)) {
        let mark = self.hidden.len();
        walk(self);
        for (name, before) in self.hidden.drain(mark..).rev() {
            match before {
                Some(binder) => self.visible.insert(name, binder),
                None => self.visible.remove(&name),
            };
        }
    }
}

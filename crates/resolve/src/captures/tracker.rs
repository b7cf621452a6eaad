//! Knows which variable each name stands for as an item's text is walked, and notes what is done with it.

use dino_arena::Name;
use dino_nir::{Change, DefId, DefKind, Namespace, Role, ScId};
use dino_syntax::ast::*;
use rustc_hash::FxHashMap;

use super::handing::{self, Mention, Uses};
use super::{OuterName, Survey, Variable};
use crate::context::Context;
use crate::definitions::{LoadedFile, Place};
use crate::paths::Value;
use crate::shadowing::{Mark, Shadowing};
use crate::walk::{self, Node};

pub(super) struct Tracker<'a> {
    cx: Context<'a>,
    loaded: &'a LoadedFile,
    file: &'a File,
    visible: Shadowing<Binder>,
    /// The variables of a script in written order, each with the end of its `let`.
    of_script: FxHashMap<Name, Vec<(u32, Binder)>>,
    /// The item, and then the functions that are open in it.
    pub items: Vec<ItemId>,
    /// The scope that the item is in, and then the open blocks that have items.
    pub scopes: Vec<ScId>,
    /// How many closures and inner functions are open.
    pub closures: u32,
    /// The end of the statement of a script that is being walked, or 0.
    pub script_statement: u32,
    uses: Uses,
    found: Survey,
}

#[derive(Clone, Copy)]
struct Binder {
    variable: Variable,
    closures: u32,
    /// How many of [`Tracker::scopes`] are around it, and the last of those.
    scopes: (usize, ScId),
    /// It is the name of the closure that is being walked.
    is_of_closure: bool,
}

impl<'a> Tracker<'a> {
    pub fn new(cx: Context<'a>, loaded: &'a LoadedFile) -> Self {
        let (visible, of_script, items, scopes, closures, script_statement, uses, found) = Default::default();
        Self {
            cx,
            loaded,
            file: &loaded.ast,
            visible,
            of_script,
            items,
            scopes,
            closures,
            script_statement,
            uses,
            found,
        }
    }

    pub fn finish(mut self) -> Survey {
        self.found.handed = handing::handed(self.cx, self.loaded, &self.found, self.uses);
        Survey { script_names: self.of_script.into_keys().collect(), ..self.found }
    }

    pub fn mark(&self) -> Mark {
        self.visible.mark()
    }

    /// Ends the variables that have been bound since the mark.
    pub fn restore(&mut self, mark: Mark) {
        self.visible.restore(mark);
    }

    /// Shows the functions of a script the variables of a `let` that ends at this offset.
    pub fn declare_for_script(&mut self, pattern: PatternId, end: u32) {
        let mark = self.mark();
        self.bind(pattern);
        for mut binder in self.visible.since(mark) {
            binder.variable.of_script = true;
            self.of_script.entry(binder.variable.name).or_default().push((end, binder));
        }
        self.restore(mark);
    }

    pub fn bind(&mut self, pattern: PatternId) {
        let (file, start) = (self.file, self.file[pattern].span.start);
        walk::descend(file, Node::Pattern(pattern), &mut |node| {
            // The first alternative of `p | q` is the one that makes the variable.
            let is_new =
                |name: &Ident| self.visible.get(name.name).is_none_or(|binder| binder.variable.span.start < start);
            walk::binder_in(file, node).filter(is_new).into_iter().for_each(|name| self.bind_name(name));
            matches!(node, Node::Pattern(_))
        });
    }

    /// Lets a closure see the name of its `let`, if no other variable has that.
    pub fn bind_closure(&mut self, name: Ident, value: ExprId) {
        let is_closure = matches!(self.file[walk::unwrapped(self.file, value)].kind, ExprKind::Closure { .. });
        if is_closure && self.visible.get(name.name).is_none() && self.of_script(name.name).is_none() {
            self.visible.insert(name.name, Binder { is_of_closure: true, ..self.binder(name) });
        }
    }

    pub fn bind_name(&mut self, name: Ident) {
        self.visible.insert(name.name, self.binder(name));
    }

    fn binder(&self, name: Ident) -> Binder {
        let all = self.of_script.get(&name.name).map_or(&[][..], Vec::as_slice);
        let of_script = all.binary_search_by_key(&name.span, |(_, binder)| binder.variable.span).is_ok();
        let variable = Variable { name: name.name, span: name.span, owner: self.current(), of_script };
        let scopes = (self.scopes.len(), self.place().scope);
        Binder { variable, closures: self.closures, scopes, is_of_closure: false }
    }

    pub fn assign(&mut self, target: ExprId) {
        let (mut root, mut change) = (walk::unwrapped(self.file, target), Change::Reassigned);
        while let ExprKind::Field { receiver, .. }
        | ExprKind::TupleField { receiver, .. }
        | ExprKind::Index { receiver, .. } = self.file[root].kind
        {
            (root, change) = (walk::unwrapped(self.file, receiver), Change::InPlace);
        }
        let Some(binder) = walk::lone_name(self.file, root).and_then(|name| self.name(name, Role::Operand)) else {
            return;
        };
        let offset = binder.variable.span.start;
        let known = self.found.changes.entry(offset).or_default();
        *known = change.max(*known);
        if change == Change::Reassigned && (binder.closures < self.closures || binder.variable.owner != self.current())
        {
            self.found.reassigned_in_closure.insert(offset);
        }
    }

    /// Notes a test that may narrow a variable.
    pub fn test(&mut self, operand: ExprId) {
        let Some(name) = walk::lone_name(self.file, operand) else { return };
        let Some(Binder { variable, .. }) = self.name(name, Role::Operand) else { return };
        let first = self.uses.first_tests.entry(variable.span.start).or_insert(name.span.start);
        *first = name.span.start.min(*first);
        if variable.of_script && self.script_statement > 0 && self.closures == 0 {
            let tests = self.found.script_tests.entry(variable.span.start).or_default();
            tests.push((name.span.start, self.script_statement));
        }
    }

    pub fn operand(&mut self, name: Ident) {
        self.name(name, Role::Operand);
    }

    /// Notes a name that is called, and tells whether it is the language's own `declared`.
    pub fn callee(&mut self, name: Ident) -> bool {
        self.name(name, Role::Callee).is_none() && name.name == "declared" && self.item_named(name).is_none()
    }

    /// Notes a use of a name, and gives the variable that it stands for.
    fn name(&mut self, name: Ident, role: Role) -> Option<Binder> {
        let (user, binder) = (self.current(), self.visible.get(name.name).or_else(|| self.of_script(name.name)));
        let is_own = binder.is_some_and(|it| it.variable.owner == user && !it.is_of_closure);
        if self.items.len() > 1 {
            let outside = binder.filter(|_| is_own).map_or(1, |binder| binder.scopes.0);
            let (place, scopes) = (self.place(), self.scopes.len() - outside);
            self.uses.mentions.push(Mention { user, name, role, place, scopes });
        }
        let binder @ Binder { variable, .. } = binder?;
        if is_own {
            return Some(binder);
        }
        let paths = self.cx.paths(self.place(), None);
        // Only the variables of a script hide the names of the prelude.
        let scopes = if variable.of_script && !binder.is_of_closure {
            self.cx.defs.enclosing(self.place()).count()
        } else {
            usize::MAX
        };
        if let Some(item) = paths.lone_value(name, role, scopes).ok()?.filter(|it| !self.is_own_global(it, variable)) {
            let inner = paths.lone_value(name, role, self.scopes.len().saturating_sub(binder.scopes.0));
            if matches!(inner, Ok(None)) && !binder.is_of_closure && !self.is_pattern_constant(binder) {
                self.found.outer_names.insert(name.span.start, OuterName::Hides(variable, *item.defs().first()?));
            }
            return None;
        }
        self.found.outer_names.insert(name.span.start, OuterName::Variable(variable));
        self.found.recursive.extend(binder.is_of_closure.then_some(variable.span.start));
        if variable.owner != user {
            self.found.captured.insert(variable.span.start, variable);
            self.uses.variables.extend((self.items.len() > 1).then_some((user, variable)));
        }
        Some(binder)
    }

    /// The last `let` of a script before the function that is being walked, or else the first after.
    fn of_script(&self, name: Name) -> Option<Binder> {
        let all = self.of_script.get(&name).filter(|_| self.file.root.script != Some(self.current()))?;
        let before = all.partition_point(|(end, _)| *end <= self.file[self.current()].span.start);
        Some(all[before.saturating_sub(1)].1)
    }

    fn item_named(&self, name: Ident) -> Option<DefId> {
        let value = self.cx.paths(self.place(), None).lone_value(name, Role::Callee, usize::MAX);
        value.ok()??.defs().first().copied()
    }

    /// A name in a pattern matches a constant or a variant, and then it declares nothing.
    fn is_pattern_constant(&self, binder: Binder) -> bool {
        let place = Place { scope: binder.scopes.1, ..self.place() };
        let found = self.cx.lookups.lexical(place, binder.variable.name, Namespace::Variables).unwrap_or_default();
        found.defs.iter().any(|def| self.cx.defs.def(*def).kind != DefKind::Global)
    }

    /// Whether an item is the global that a closure is the value of, and sure to stay so as far as this file says.
    fn is_own_global(&self, item: &Value, variable: Variable) -> bool {
        let assigns_it = |expr: &Expr| match expr.kind {
            ExprKind::Assign { target, .. } => walk::path_in(self.file, Node::Expr(walk::unwrapped(self.file, target)))
                .is_some_and(|path| path.last().name.name == variable.name),
            _ => false,
        };
        matches!(item, Value::Item(def) if self.cx.defs.def(*def).span == variable.span)
            && !self.file.nodes.exprs.values().any(assigns_it)
    }

    fn current(&self) -> ItemId {
        self.items[self.items.len() - 1]
    }

    fn place(&self) -> Place {
        Place { package: self.loaded.module.package, scope: self.scopes[self.scopes.len() - 1] }
    }
}

//! The variables in scope, and what closures capture of them.

use dino_arena::{Arena, Name};
use dino_diagnostics::{Code, Diagnostic, Span};
use dino_nir::{DefId, DefKind, ExprId, Ident, Local, LocalId, Names, TypeId};
use dino_syntax::ast;
use rustc_hash::{FxHashMap, FxHashSet};

use super::assignments::Assignments;
use super::{Lowerer, generics_of};
use crate::lookup::{Miss, Wanted, Within};
use crate::walk::{self, Node};

#[derive(Default)]
pub(super) struct Variables {
    pub assignments: Assignments,
    pub all: Arena<LocalId, Variable>,
    pub visible: FxHashMap<Name, LocalId>,
    /// What each visible variable took the place of, in order.
    hidden: Vec<(Name, Option<LocalId>)>,
    /// One for each open closure, outermost first.
    closures: Vec<Captures>,
}

pub(super) struct Variable {
    /// How many blocks with items are around it: those opened later are looked in first.
    pub blocks: usize,
    closures: usize,
    /// Its value and annotation, if a plain `let` makes it and it is never reassigned.
    pub fixed: Option<(ExprId, Option<TypeId>)>,
}

#[derive(Default)]
struct Captures {
    in_order: Vec<LocalId>,
    all: FxHashSet<LocalId>,
}

impl Lowerer<'_> {
    /// A variable that is not yet visible.
    pub(super) fn new_variable(&mut self, Ident { name, span }: Ident) -> LocalId {
        let variables = &mut self.variables;
        variables.all.alloc(Variable { blocks: self.blocks.len(), closures: variables.closures.len(), fixed: None });
        self.code.locals.alloc(Local {
            name,
            span,
            reassigned: variables.assignments.anywhere.contains(&span.start),
            reassigned_in_closure: variables.assignments.in_closure.contains(&span.start),
            allow_unused: false,
        })
    }

    pub(super) fn make_visible(&mut self, local: LocalId) {
        let name = self.code.locals[local].name;
        let before = self.variables.visible.insert(name, local);
        self.variables.hidden.push((name, before));
    }

    /// Has each closure between the variable and here capture it.
    pub(super) fn capture(&mut self, local: LocalId) {
        let Variables { all, closures, .. } = &mut self.variables;
        for closure in closures[all[local].closures..].iter_mut().rev() {
            if !closure.all.insert(local) {
                break;
            }
            closure.in_order.push(local);
        }
    }

    /// Ends the scopes that `lower` opens, and their variables, when it returns.
    pub(super) fn scoped<R>(&mut self, lower: impl FnOnce(&mut Self) -> R) -> R {
        let (scope, blocks, mark) = (self.scope, self.blocks.len(), self.variables.hidden.len());
        let result = lower(self);
        self.scope = scope;
        self.blocks.truncate(blocks);
        for (name, before) in self.variables.hidden.drain(mark..).rev() {
            match before {
                Some(local) => self.variables.visible.insert(name, local),
                None => self.variables.visible.remove(&name),
            };
        }
        result
    }

    /// Lowers the inside of a closure, and gives what it captures.
    pub(super) fn capturing<R>(&mut self, lower: impl FnOnce(&mut Self) -> R) -> (R, Vec<LocalId>) {
        self.variables.closures.push(Captures::default());
        let result = self.scoped(lower);
        (result, self.variables.closures.pop().unwrap_or_default().in_order)
    }

    /// The variables or type parameters that a missing name may be a misspelling of.
    pub(super) fn nearby_names(&self, miss: &Miss) -> impl Iterator<Item = Name> {
        let wanted = match miss {
            Miss::NotFound { within: Within::Scope(place), wanted, .. } if *place == self.place() => Some(*wanted),
            _ => None,
        };
        let variables = self.variables.visible.keys().copied().filter(move |_| wanted == Some(Wanted::Value));
        variables.chain(self.generics.iter().map(|param| param.name).filter(move |_| wanted == Some(Wanted::Type)))
    }

    /// The error for a name that exists, but not for this item: `self`, or what belongs to a function around it.
    pub(super) fn misplaced(&self, miss: &Miss) -> Option<Diagnostic> {
        let Miss::NotFound { within: Within::Scope(_), name, wanted } = *miss else { return None };
        let resolver = self.resolver;
        let mut around =
            resolver.ancestry(self.def).skip(1).take_while(|def| resolver.def(*def).kind != DefKind::Module);
        if wanted != Wanted::Value {
            let param = around.find_map(|outer| {
                let (_, site) = resolver.site(outer)?;
                generics_of(&self.file[site.item].kind).iter().find(|param| param.name == name.name)
            })?;
            let message = format!("an item cannot use the type parameter `{}` of the item around it", name.name);
            let diagnostic = Diagnostic::error(Code::UnresolvedName, message).label(name.span, "used here");
            return Some(
                diagnostic.label(param.span, "declared here").help("give the inner item a parameter of its own"),
            );
        }
        match around.find_map(|outer| self.variable_of(outer, name.name)) {
            Some(variable) => {
                let help = match resolver.def(self.def).kind {
                    DefKind::Function => "pass it as a parameter, or write a closure: `let f = |…| …;`",
                    _ => "write `let` for a value that depends on a variable",
                };
                let message = format!("an item cannot use the variable `{}` of the function around it", name.name);
                let diagnostic = Diagnostic::error(Code::CapturedVariable, message).label(name.span, "used here");
                Some(diagnostic.label(variable, "a variable of the enclosing function").help(help))
            }
            None => (name.name == "self").then(|| {
                Diagnostic::error(Code::UnresolvedName, "there is no `self` here")
                    .label(name.span, "not in a method")
                    .help("a method is a function in an `impl` block whose first parameter is `self`")
            }),
        }
    }

    /// Where the item `outer` binds a variable of this name.
    fn variable_of(&self, outer: DefId, name: Name) -> Option<Span> {
        let (_, site) = self.resolver.site(outer)?;
        let collect = || {
            let mut variables = FxHashMap::default();
            if let ast::ItemKind::Function(function) = &self.file[site.item].kind
                && let Some(ast::Param { kind: ast::ParamKind::Receiver(span), .. }) = function.params.items.first()
            {
                variables.insert(Name::from("self"), *span);
            }
            walk::descend(self.file, Node::Item(site.item), &mut |node| {
                if let Some(binder) = walk::binder_in(self.file, node) {
                    variables.entry(binder.name).or_insert(binder.span);
                }
                !matches!(node, Node::Item(item) if item != site.item)
            });
            variables
        };
        self.resolver.misses.borrow_mut().variables.entry(outer).or_insert_with(collect).get(&name).copied()
    }
}

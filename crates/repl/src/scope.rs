//! Checks steps against those that were accepted before, and leaves no trace of one that fails.
//!
//! A variable such as `let xs = [];` is open: its value holds nothing yet, so the first step that says more about its
//! type fixes that, and the variable gets its value anew at that type.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use dino_diagnostics::{Diagnostic, Span};
use dino_hir::{InstanceId, Program, Ty};
use dino_nir::{Body, DefId, DefKind, ExprKind, HeaderKind, Literal, Names, PkgId, TypeKind};
use dino_resolve::{Draft, Prompt, Resolver};
use dino_syntax::ast;
use dino_typeck::{Checker, GlobalType, Queries, check_items, check_value};

use crate::advice::nevers_in;

pub type Errors = Vec<Diagnostic>;

pub struct Scope<'a> {
    pub resolver: &'a Resolver,
    pub prompt: Prompt<'a>,
    pub checker: Checker<'a>,
    pub queries: Queries<'a>,
    pub module: DefId,
    open: RefCell<BTreeSet<DefId>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lifetime {
    /// The step is an expression, whose code is done with when it has run.
    Passing,
    /// It defines items or variables.
    Lasting,
}

/// A step with no errors, to be accepted or discarded.
pub struct Checked {
    draft: Draft,
    /// Its globals, with the instances that give their values.
    pub values: Vec<(DefId, InstanceId)>,
    /// The open variables whose types it fixes.
    fixed: Vec<DefId>,
}

impl Checked {
    pub fn items(&self) -> &[DefId] {
        &self.draft.items
    }
}

impl<'a> Scope<'a> {
    pub fn new(resolver: &'a Resolver, checker: Checker<'a>, package: PkgId) -> Self {
        let prompt = resolver.open_prompt(package);
        Self {
            resolver,
            module: prompt.module(),
            prompt,
            queries: checker.queries(),
            checker,
            open: RefCell::default(),
        }
    }

    pub fn check(&self, ast: &Arc<ast::File>, items: &[ast::ItemId], lifetime: Lifetime) -> Result<Checked, Errors> {
        let mut fixed = Vec::new();
        let checked = self.check_and_fix(ast, items, lifetime, &mut fixed);
        if checked.is_err() {
            fixed.iter().for_each(|variable| self.set_type(*variable, GlobalType::Open));
        }
        checked.map(|checked| Checked { fixed, ..checked })
    }

    /// Makes the types that the step fixes final, since it is about to run.
    pub fn commit_types(&self, checked: &mut Checked) {
        checked.fixed.drain(..).for_each(|variable| _ = self.open.borrow_mut().remove(&variable));
    }

    pub fn accept(&self, mut checked: Checked, lifetime: Lifetime) {
        self.commit_types(&mut checked);
        let variables = checked.values.iter().map(|(global, _)| *global).filter(|_| lifetime == Lifetime::Lasting);
        self.open.borrow_mut().extend(variables.filter(|variable| self.is_open(*variable)));
        self.prompt.accept(checked.draft);
    }

    pub fn discard(&self, checked: Checked) {
        checked.fixed.iter().for_each(|variable| self.set_type(*variable, GlobalType::Open));
        let had_members = checked.draft.has_members();
        self.prompt.discard(checked.draft);
        if had_members {
            self.note_new_members();
        }
    }

    /// The overloads that an expression names, if it is only a name of functions.
    pub fn functions_named(&self, ast: &Arc<ast::File>, expression: ast::ItemId) -> Option<Vec<DefId>> {
        let ast::ItemKind::Global(binding) = &ast[expression].kind else { return None };
        let ast::ExprKind::Path(_) = ast[binding.value].kind else { return None };
        let draft = self.prompt.draft(ast, &[expression], |_, _| false);
        let body = self.resolver.body(draft.items[0]);
        self.prompt.discard(draft);
        // Checking it as any other expression finds them again.
        _ = self.take_errors();
        let ExprKind::Functions { set, .. } = &body.code.exprs[body.value].kind else { return None };
        Some(set.to_vec())
    }

    pub fn take_errors(&self) -> Result<(), Errors> {
        self.take_errors_with(Vec::new())
    }

    fn take_errors_with(&self, more: Errors) -> Result<(), Errors> {
        let mut found = [self.checker.take_diagnostics(), more, self.resolver.take_diagnostics()].concat();
        found.retain(Diagnostic::is_error);
        if found.is_empty() { Ok(()) } else { Err(found) }
    }

    pub fn type_of(&self, value: InstanceId) -> Ty {
        self.checker.instances().instance(value).result
    }

    /// With `_` for what is open.
    pub fn spell_type_of(&self, global: DefId) -> String {
        self.queries.type_of_global(global).0
    }

    fn is_open(&self, global: DefId) -> bool {
        self.queries.type_of_global(global).1
    }

    fn set_type(&self, global: DefId, ty: GlobalType) {
        self.checker.inputs().set_global_type(global, ty);
    }

    fn note_new_members(&self) {
        self.checker.inputs().note_new_members(self.module);
    }

    fn check_and_fix(
        &self,
        ast: &Arc<ast::File>,
        items: &[ast::ItemId],
        lifetime: Lifetime,
        fixed: &mut Vec<DefId>,
    ) -> Result<Checked, Errors> {
        loop {
            let checked = self.attempt(ast, items)?;
            let mut mentions = self.mentions(checked.items());
            mentions.retain(|it| self.open.borrow().contains(&it.global) && !fixed.contains(&it.global));
            // Each use of an open variable has had a type of its own, so once one is fixed the step is checked again.
            if let Some((variable, ty)) =
                mentions.iter().find_map(|it| Some((it.global, self.learned(it.global, &mentions)?)))
            {
                self.discard(checked);
                self.set_type(variable, GlobalType::Given(ty));
                fixed.push(variable);
                continue;
            }
            let outlives = |it: &&Mention| lifetime == Lifetime::Lasting || it.user != checked.items()[0];
            if let Some(error) = mentions.iter().find(outlives).map(|mention| self.still_open(mention)) {
                self.discard(checked);
                return Err(vec![error]);
            }
            for &(global, value) in checked.values.iter().filter(|_| lifetime == Lifetime::Lasting) {
                if self.is_open(global) && !holds_nothing(&self.resolver.body(global)) {
                    self.set_type(global, GlobalType::Given(self.type_of(value)));
                }
            }
            return Ok(checked);
        }
    }

    fn attempt(&self, ast: &Arc<ast::File>, items: &[ast::ItemId]) -> Result<Checked, Errors> {
        let draft = self.prompt.draft(ast, items, |new, old| self.queries.supersedes(new, old));
        if draft.has_members() {
            self.note_new_members();
        }
        let variables = || draft.items.iter().copied().filter(|item| self.is_variable(*item));
        variables().for_each(|variable| self.set_type(variable, GlobalType::Open));
        // A search of its own finds again an error that has made an earlier step fail.
        let mut search = self.checker.new_search();
        check_items(&mut search, &draft.items);
        let values = variables().filter_map(|variable| Some((variable, check_value(&mut search, variable)?))).collect();
        let checked = Checked { values, draft, fixed: Vec::new() };
        match self.take_errors_with(search.finish()) {
            Ok(()) => Ok(checked),
            Err(errors) => {
                let errors = errors.into_iter().map(|error| self.advise(error, checked.items())).collect();
                self.discard(checked);
                Err(errors)
            }
        }
    }

    /// The fullest type that the step gives an open variable, if that says anything new.
    fn learned(&self, variable: DefId, mentions: &[Mention]) -> Option<Ty> {
        let program = self.checker.instances();
        let before = self.type_of(program.initializer(variable));
        let users = mentions.iter().filter(|it| it.global == variable).flat_map(|it| self.queries.uses_of(it.user));
        let callees = users.flat_map(|user| user.callees.clone()).filter_map(|callee| program.item_of(callee));
        let types = callees.filter(|(def, ty)| *def == variable && *ty != before).map(|(_, ty)| ty);
        types.min_by_key(|ty| nevers_in(&program.type_name(*ty)))
    }

    pub fn is_variable(&self, def: DefId) -> bool {
        let def = self.resolver.def(def);
        def.kind == DefKind::Global && def.parent == Some(self.module)
    }

    pub fn mentions(&self, items: &[DefId]) -> Vec<Mention> {
        let mut mentions = Vec::new();
        for &user in items {
            let header = self.resolver.header(user);
            let has_body = match &header.kind {
                HeaderKind::Function(signature) => signature.link.is_none(),
                kind => matches!(kind, HeaderKind::Global { .. }),
            };
            let body = has_body.then(|| self.resolver.body(user));
            for expr in body.iter().map(|body| &body.code).chain([&header.code]).flat_map(|code| code.exprs.values()) {
                if let ExprKind::Global(global) = expr.kind {
                    mentions.push(Mention { user, global, span: expr.span });
                }
            }
        }
        mentions
    }
}

/// A place where an item of a step names a global.
pub struct Mention {
    user: DefId,
    pub global: DefId,
    pub span: Span,
}

/// Whether evaluating it has no effect, and gives a value that cannot change until its type is filled in.
fn holds_nothing(body: &Body) -> bool {
    let code = &body.code;
    match &code.exprs[body.value].kind {
        ExprKind::Literal(Literal::Nil) | ExprKind::Variant(_) | ExprKind::Closure(_) | ExprKind::Functions { .. } => {
            true
        }
        ExprKind::List(elements) => elements.is_empty(),
        ExprKind::Map(entries) => entries.is_empty(),
        ExprKind::Call { callee, args } if let ExprKind::Member { ty, .. } = code.exprs[*callee].kind => {
            args.is_empty() && matches!(code.types[ty].kind, TypeKind::Named { def, .. } if def.package.is_builtin())
        }
        _ => false,
    }
}

//! The variables that named functions capture.
//!
//! A function in a block has one more generic for each, which every use fills in. A script's variables have one type
//! each, which is found before the script is checked. While it is, they are handed from call to call in the same way.

use std::rc::Rc;

use dino_arena::Name;
use dino_diagnostics::Span;
use dino_nir::{
    Capture, Constant, DefId, ExprId, ExprKind, Header, LocalId, ModuleVariables, Slot, Statement, slot_of,
};
use dino_solver::{Constants, SignatureTerms};
use dino_types::{Head, Term};
use rustc_hash::FxHashMap;

use crate::walker::Walker;
use crate::{flow, variables};

#[derive(Default)]
pub struct Captured {
    /// What each use of this function hands to it.
    handed: FxHashMap<Slot, Term>,
    /// The variables that it captures, or that other functions capture of it.
    locals: FxHashMap<Span, LocalId>,
    module: Option<Rc<ModuleVariables>>,
}

impl Captured {
    pub fn local(&self, variable: Span) -> Option<LocalId> {
        self.locals.get(&variable).copied()
    }
}

/// Gives their types to the variables that the function captures.
pub fn receive(walker: &mut Walker, header: &Header, signature: &SignatureTerms) {
    let (code, item, names) = (walker.code, walker.scope.item, walker.solver.names);
    if signature.generic_count > header.generics.len() {
        walker.captured.handed = walker.solver.written(item).captured_in(signature).collect();
    }
    let shared = || code.locals.iter().filter(|(_, local)| local.shared.is_some());
    walker.captured.locals = shared().map(|(id, local)| (local.span, id)).collect();
    if walker.captured.handed.len() > header.captures().len() || shared().any(|(_, local)| local.is_of_script()) {
        walker.captured.module = names.module_variables(names.def(item).module);
    }
    for (id, local) in shared().filter(|_| !header.is_script()) {
        if local.is_of_script() || walker.captured.handed.contains_key(&slot_of(local.span)) {
            walker.tables.locals[id] = type_of(walker, slot_of(local.span));
        }
        if let Some(Constant::Int(value)) = local.constant {
            walker.constants.note(id, Constants::One(value));
        }
        if local.name == "self" {
            walker.variables.add_param(id, true);
        }
    }
    let module = walker.captured.module.clone().unwrap_or_default();
    let of_script = module.narrowed_for.get(&item).into_iter().flatten().map(|at| &module.all[*at]);
    let in_block = header.captures().iter().filter(|capture| capture.is_narrowed);
    for (variable, slot) in of_script.map(|it| (it.span, it.slot())).chain(in_block.map(|it| (it.variable, it.slot())))
    {
        if let Some(local) = walker.captured.local(variable) {
            let ty = type_of(walker, slot);
            flow::assume(walker, local, ty);
        }
    }
}

/// Of a variable that is handed to this function, or else belongs to its module.
pub fn type_of(walker: &mut Walker, slot: Slot) -> Term {
    let handed = walker.captured.handed.get(&slot).copied();
    handed.unwrap_or_else(|| walker.solver.module_variable(walker.solver.names.def(walker.scope.item).module, slot))
}

/// The type of a global, while its module is deciding that.
pub fn global(walker: &Walker, global: DefId) -> Option<Term> {
    walker.captured.module.as_ref()?;
    let span = Some(walker.solver.names.def(global).span).filter(|span| is_in_this_file(walker, *span))?;
    walker.captured.handed.get(&slot_of(span)).copied()
}

/// What [`dino_solver::Origin::captured`] is for the functions that an expression names.
pub fn handed_at(walker: &mut Walker, expr: ExprId) -> Term {
    if walker.captured.locals.is_empty() && walker.captured.handed.is_empty() {
        return Term::UNIT;
    }
    let code = walker.code;
    let unassigned = walker.flow.unassigned.iter().filter(|local| code.locals[**local].is_of_script());
    walker.tables.before_assignment.extend(unassigned.filter(|_| walker.flow.reachable).map(|local| (expr, *local)));
    let named = if let ExprKind::Call { callee, .. } = code.exprs[expr].kind { callee } else { expr };
    let mut fields = Vec::new();
    match &code.exprs[named].kind {
        ExprKind::Functions { set, .. } => {
            set.iter().for_each(|def| hand_to(walker, *def, code.exprs[named].span, &mut fields))
        }
        ExprKind::MethodCall { name, .. } | ExprKind::Field { name, .. } | ExprKind::Member { name, .. } => {
            fields.extend(handed_to_members(walker, name.name));
        }
        _ => {}
    }
    fields.sort_by_key(|(slot, _)| *slot);
    fields.dedup_by_key(|(slot, _)| *slot);
    if fields.is_empty() { Term::UNIT } else { walker.solver.store.record(Head::Record, fields) }
}

fn hand_to(walker: &mut Walker, function: DefId, used_at: Span, fields: &mut Vec<(Slot, Term)>) {
    let (names, def) = (walker.solver.names, walker.solver.names.def(function));
    if !is_in_this_file(walker, def.span) {
        return;
    }
    for capture in names.header(function).captures() {
        let Some(local) = walker.captured.local(capture.variable) else { continue };
        variables::require_assigned(walker, local, used_at, &format!("captured by `{}`", def.name));
        let ty = if capture.is_narrowed {
            narrowed_for(walker, function, capture, local, used_at)
        } else {
            walker.tables.locals[local]
        };
        fields.push((capture.slot(), ty));
    }
    if walker.captured.module.is_some() {
        let slots = walker.solver.written(function).captured.clone();
        fields.extend(slots.iter().filter_map(|slot| Some((*slot, *walker.captured.handed.get(slot)?))));
    }
}

fn handed_to_members(walker: &Walker, name: Name) -> impl Iterator<Item = (Slot, Term)> {
    let Captured { handed, module, .. } = &walker.captured;
    let used = module
        .iter()
        .flat_map(move |it| it.used_by_members.get(&name).into_iter().flatten().map(|at| it.all[*at].slot()));
    used.filter_map(|slot| Some((slot, *handed.get(&slot)?)))
}

/// A function sees the tests that hold both where it is written and where it is used.
fn narrowed_for(walker: &mut Walker, function: DefId, capture: &Capture, local: LocalId, used_at: Span) -> Term {
    let (code, def) = (walker.code, walker.solver.names.def(function));
    // The functions of a cycle have one type each, so they pass on what they were given.
    if let Some(handed) = walker.captured.handed.get(&capture.slot()).filter(|_| def.parent != Some(walker.scope.item))
    {
        return *handed;
    }
    // Children come before their parents, so this is the block that the function is written in.
    let block = code.exprs.values().find_map(|expr| match &expr.kind {
        ExprKind::Block { statements, .. } if expr.span.contains(def.span) => Some(statements),
        _ => None,
    });
    let steps = block.into_iter().flatten().filter_map(|statement| match statement {
        Statement::Let { value, .. } => Some(code.exprs[(*value)?].span),
        Statement::Expr(expr) | Statement::Defer(expr) => Some(code.exprs[*expr].span),
    });
    let around_use = steps.into_iter().find(|step| step.contains(used_at));
    flow::narrowed_before(walker, local, around_use.map_or(def.span.start, |step| step.start.min(def.span.start)))
}

fn is_in_this_file(walker: &Walker, span: Span) -> bool {
    span.file == walker.solver.names.def(walker.scope.item).span.file
}

//! The variables that a function captures, and those that it hands to the functions which it names.

use dino_diagnostics::{Code, Diagnostic, Span};
use dino_nir::{DefId, Expr, ExprId, ExprKind, Ident, LocalId, PatId, PatKind, Role, Statement};
use dino_syntax::ast;

use super::{Lowerer, idents};
use crate::captures::{OuterName, Variable};

pub(super) fn receive_captures(lowerer: &mut Lowerer) {
    for capture in lowerer.cx.surveys.handed_to(lowerer.cx, lowerer.def) {
        stand_in(lowerer, lowerer.names.variables.survey.captured[&capture.variable.start]);
    }
}

/// Notes the value of what a `let` has just declared, if that is a constant for the functions that capture it.
pub(super) fn share_constant(lowerer: &mut Lowerer, pattern: PatId) {
    let PatKind::Bind(local) = lowerer.code.pats[pattern].kind else { return };
    let Some((value, ty)) = lowerer.code.locals[local].shared.and(lowerer.folder.fixed(local)) else { return };
    // A compiled package is used with other versions of its dependencies, whose constants may differ.
    let is_named = |expr: &Expr| matches!(expr.kind, ExprKind::Const(_) | ExprKind::Member { .. });
    let may_change = || {
        !lowerer.cx.defs.sources().is_program(lowerer.def.package)
            && !lowerer.cx.defs.packages()[lowerer.def.package].dependencies.is_empty()
            && !matches!(lowerer.code.exprs[value].kind, ExprKind::Literal(_))
            && lowerer.code.exprs.values().any(is_named)
    };
    let constant = lowerer.fold().value_as(value, ty.map(|ty| &lowerer.code.types[ty].kind)).filter(|_| !may_change());
    lowerer.code.locals[local].constant = constant;
}

fn stand_in(lowerer: &mut Lowerer, Variable { name, span, owner, .. }: Variable) -> LocalId {
    let local = lowerer.names.variables.add_outer(&mut lowerer.code, Ident { name, span });
    let mut around = lowerer.cx.defs.ancestry(lowerer.def).chain(lowerer.loaded.script());
    let owner = around.find(|def| lowerer.cx.defs.site(*def).is_some_and(|(_, site)| site.item == owner));
    if let Some(owner) = owner.filter(|_| !lowerer.code.locals[local].reassigned) {
        let body = lowerer.cx.items.capturable_body(owner);
        let declared = body.code.locals.values().find(|declared| declared.span == span);
        lowerer.code.locals[local].constant = declared.and_then(|declared| declared.constant.clone());
    }
    local
}

/// The variable that a path stands for, if no scope of this function has it.
pub(super) fn captured_variable(lowerer: &mut Lowerer, path: &ast::Path) -> Option<LocalId> {
    let name = path.segments[0].name;
    match *lowerer.names.variables.survey.outer_names.get(&name.span.start)? {
        _ if lowerer.names.variable_named(&idents(path)).is_some() => None,
        OuterName::Variable(variable) => local_for(lowerer, variable),
        OuterName::Hides(variable, item) => {
            lowerer.report(hidden_variable(lowerer, name, variable, item));
            None
        }
    }
}

/// The variable of a `let`, made early for the closure that is its value and names it.
pub(super) fn closure_variable(lowerer: &mut Lowerer, binding: &ast::Let) -> Option<LocalId> {
    let ast::PatternKind::Name(name) = lowerer.file[binding.pattern].kind else { return None };
    let names_itself = lowerer.names.variables.survey.recursive.contains(&name.span.start);
    names_itself.then(|| lowerer.names.new_variable(&mut lowerer.code, name))
}

/// `{ let f = |…| …; f }`, for a global `f` whose closure names it.
pub(super) fn recursive_global(lowerer: &mut Lowerer, global: &ast::Binding) -> ExprId {
    let (name, span) = (global.name, lowerer.file[global.value].span);
    let (ty, itself) = (global.ty.map(|ty| lowerer.ty(ty)), lowerer.names.new_variable(&mut lowerer.code, name));
    let value = lowerer.expr(global.value);
    if let ExprKind::Closure(closure) = &mut lowerer.code.exprs[value].kind {
        closure.itself = Some(itself);
    }
    let (pattern, scope) = lowerer.plain_binding(name);
    let statements = vec![Statement::Let { scope, pattern, ty, value: Some(value), otherwise: None }];
    let tail = Some(lowerer.add_expr(ExprKind::Local(itself), name.span));
    lowerer.add_expr(ExprKind::Block { scope, statements, tail }, span)
}

/// Makes sure that what the functions capture is at hand here, or reports that it is not.
pub(super) fn hand_captures(lowerer: &mut Lowerer, set: &[DefId], used_at: Span) -> bool {
    if lowerer.loaded.block_scopes.is_empty() {
        return true;
    }
    for &function in set {
        for capture in lowerer.cx.surveys.handed_to(lowerer.cx, function) {
            let variable = lowerer.names.variables.survey.captured.get(&capture.variable.start).copied();
            let Some(local) = variable.and_then(|variable| local_for(lowerer, variable)) else {
                let is_own = variable.is_some_and(|variable| variable.owner == lowerer.site.item);
                lowerer.report(out_of_reach(lowerer, function, capture.variable, used_at, is_own));
                return false;
            };
            lowerer.names.variables.capture(local);
        }
    }
    true
}

fn local_for(lowerer: &mut Lowerer, variable: Variable) -> Option<LocalId> {
    let known = lowerer.names.variables.declared_at(variable.span);
    known.or_else(|| (variable.of_script && !lowerer.names.is_script).then(|| stand_in(lowerer, variable)))
}

fn out_of_reach(lowerer: &Lowerer, function: DefId, variable: Span, used_at: Span, is_own: bool) -> Diagnostic {
    let survey = lowerer.cx.surveys.around(lowerer.cx, lowerer.loaded, function);
    let (function, name) = (lowerer.cx.defs.def(function).name, survey.captured[&variable.start].name);
    if is_own {
        return Diagnostic::error(Code::Uninitialized, format!("`{function}` is used before `{name}` has its value"))
            .label(used_at, format!("this needs `{name}`"))
            .label(variable, "it gets its value here")
            .help(format!("move the `let` of `{name}` before this use"));
    }
    Diagnostic::error(Code::CapturedVariable, format!("`{function}` captures `{name}`, which this item cannot use"))
        .label(used_at, "used here")
        .label(variable, "a variable of the enclosing function")
        .help(format!("give `{function}` a parameter in place of `{name}`"))
}

fn hidden_variable(lowerer: &Lowerer, name: Ident, variable: Variable, item: DefId) -> Diagnostic {
    let (def, word) = (lowerer.cx.defs.def(item), name.name);
    let meaning = crate::errors::described(def.kind);
    let mut warning = Diagnostic::warning(Code::HiddenVariable, format!("`{word}` is not the variable of that name"))
        .label(name.span, format!("this is {meaning}"))
        .label(variable.span, "a function does not capture this, since the name has another meaning");
    if !item.package.is_builtin() {
        warning = warning.label(def.span, "it means this");
    }
    let names_item = |modules: &&[&str]| {
        let path: Vec<_> =
            modules.iter().map(|module| Ident { name: (*module).into(), ..name }).chain([name]).collect();
        lowerer.names.paths().named(&path, Role::Operand).is_ok_and(|defs| defs.contains(&item))
    };
    let paths: [&[&str]; 2] = [&["self"], &["std", "prelude"]];
    let Some(modules) = paths.into_iter().find(names_item) else {
        let start = lowerer.file[lowerer.site.item].span;
        let help = "rename the variable to capture it, or keep this meaning with `#[allow(hidden-variable)]`";
        return warning.help(help).fix(Span { end: start.start, ..start }, "#[allow(hidden-variable)] ");
    };
    let path = format!("{}::{word}", modules.join("::"));
    let is_shorthand = lowerer.file.nodes.exprs.values().any(|expr| match &expr.kind {
        ast::ExprKind::Record(fields) | ast::ExprKind::Struct { fields, .. } => {
            fields.items.iter().any(|field| field.name.span == name.span)
        }
        _ => false,
    });
    let warning = warning.help(format!("rename the variable to capture it, or keep this meaning with `{path}`"));
    warning.fix(name.span, if is_shorthand { format!("{word}: {path}") } else { path })
}
